//! `fireteam new`.

use std::path::{Path, PathBuf};

use fireteam::nav::{BakeDef, Goal, Navigation, Pathfinder, Traveller};

use fireteam::{Cast, Level};

use crate::args::NewArgs;
use crate::output::Outputs;
use crate::terminal::{self, shown};
use crate::{Failure, Outcome, bake};

const YARD: &str = "box { min -16 -1 -16; max 16 0 16 }\nbox { min -4 0 -5; max 5 3 -4 }\nbox { min 7 0 2; max 9 2 4 }";
/// How far from the middle of a level's largest floor the characters are put, in metres. More may leave them out of each other's sight.
const SPREAD: f32 = 12.0;
/// How many random places are tried for each point of a route. More spreads the points further apart.
const CANDIDATES: usize = 8;

/// From how many points a floor is judged to be a roof. Solids are looked for from the first of these metres above and below
/// each, to the second.
const ROOF_SAMPLES: u64 = 24;
const HEADROOM: f32 = 1.8;
const FAR: f32 = 1000.0;
/// A floor with less than this share of the largest's area is too small to be chosen over a roof.
const LEAST_SHARE: f32 = 0.05;

/// Where a new scene has its characters.
struct Placement {
    /// The two ends of the guard's patrol.
    patrol: [[f32; 3]; 2],
    /// The puppet's route.
    route: Vec<[f32; 3]>,
}

impl Placement {
    fn yard() -> Self {
        let route = vec![
            [2.0, 0.0, -12.0],
            [-9.0, 0.0, -8.0],
            [-9.0, 0.0, -1.0],
            [-7.0, 0.0, -9.0],
            [11.0, 0.0, -9.0],
            [13.0, 0.0, 6.0],
        ];
        Self { patrol: [[4.0, 0.0, 9.0], [-6.0, 0.0, 7.0]], route }
    }

    /// Places the characters on a level's largest floor.
    fn on_level(level: &Path, args: &NewArgs) -> Result<Self, Failure> {
        let mesh = args.import.load(level)?;
        let walker = Traveller::default();
        let mut pathfinder = Pathfinder::new();
        let named = |error: String| format!("{}: {error}", shown(level));
        let baked = bake::with_bar(|progress| Navigation::bake_with_progress(&mesh, &BakeDef::default(), progress));
        let navigation = baked.map_err(|error| named(error.to_string()))?;
        let report = navigation.report();
        report.warnings.iter().for_each(|warning| terminal::warn(warning));
        let middle =
            main_floor(&navigation, &Level::new(&mesh)).ok_or_else(|| named("it has no floor to stand on".into()))?;
        // Each point is the furthest from the last among a few random places.
        let mut seeds = 0..;
        let mut next = |last: [f32; 3]| {
            let places = seeds
                .by_ref()
                .take(CANDIDATES)
                .filter_map(|seed| navigation.random_point(&walker, middle, SPREAD, seed).ok()?);
            let distance = |place: &[f32; 3]| (0..3).map(|axis| (place[axis] - last[axis]).abs()).sum::<f32>();
            places.max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(middle)
        };
        let patrol = [middle, next(middle)];
        let mut route = vec![next(middle)];
        for _ in 0..3 {
            let from = route[route.len() - 1];
            let path = pathfinder.find(&navigation, &walker, from, &Goal::point(next(from)))?;
            route.extend(path.points.iter().skip(1).map(|point| point.position));
        }
        Ok(Self { patrol, route })
    }

    fn scene(&self, level: &String) -> String {
        let point = |point: [f32; 3]| point.map(|part| ((part * 100.0).round() / 100.0 + 0.0).to_string()).join(" ");
        let route = Vec::from_iter(self.route[1..].iter().map(|to| format!("        to {}", point(*to)))).join("\n");
        let [patrol_start, patrol_end, start] = [self.patrol[0], self.patrol[1], self.route[0]].map(point);
        let parts = [
            ("@post@", &patrol_start),
            ("@beat@", &patrol_end),
            ("@start@", &start),
            ("@route@", &route),
            ("@level@", level),
        ];
        parts
            .into_iter()
            .fold(include_str!("../starter/scene.kdl").to_owned(), |text, (mark, part)| text.replace(mark, part))
    }
}

/// A point on a level's largest floor that is no roof. Most of a roof has open sky above it, and another floor well below.
fn main_floor(navigation: &Navigation, level: &Level) -> Option<[f32; 3]> {
    let islands = &navigation.report().bodies[0].islands;
    let has_solid =
        |[x, y, z]: [f32; 3], from: f32, to: f32| level.blocks(&Cast::ray([x, y + from, z], [x, y + to, z]));
    let share = |point: [f32; 3], test: &dyn Fn([f32; 3]) -> bool| {
        let samples = (0..ROOF_SAMPLES)
            .filter_map(|seed| navigation.random_point(&Traveller::default(), point, FAR, seed).ok()?);
        samples.filter(|sample| test(*sample)).count() as f32 / ROOF_SAMPLES as f32
    };
    let is_roof = |point| share(point, &|at| !has_solid(at, HEADROOM, FAR) && has_solid(at, -HEADROOM, -FAR)) > 0.5;
    let largest = islands.first()?;
    let large = islands.iter().take_while(|island| island.area >= LEAST_SHARE * largest.area);
    Some(large.map(|island| island.point).find(|point| !is_roof(*point)).unwrap_or(largest.point))
}

/// A file's path from a folder, so that the two can be moved together.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let mut climbs = folder.ancestors().enumerate();
    let found =
        climbs.find_map(|(up, ancestor)| Some(PathBuf::from("../".repeat(up)).join(file.strip_prefix(ancestor).ok()?)));
    found.unwrap_or_else(|| file.to_owned())
}

/// A path as it would be typed.
fn quoted(path: &Path) -> String {
    let text = shown(path);
    if text.chars().all(|c| c.is_alphanumeric() || "/\\._-:".contains(c)) { text } else { format!("\"{text}\"") }
}

pub(crate) fn new(args: &NewArgs) -> Outcome {
    let [scene, enemy] = ["scene.kdl", "enemy.kdl"].map(|name| args.folder.join(name));
    if let Some(taken) = [&scene, &enemy].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{}: this is there already: choose another folder", shown(taken)).into());
    }
    let placement =
        args.level.as_deref().map_or_else(|| Ok(Placement::yard()), |level| Placement::on_level(level, args))?;
    std::fs::create_dir_all(&args.folder)
        .map_err(|error| format!("{}: cannot make the folder: {error}", shown(&args.folder)))?;
    let level = match &args.level {
        Some(level) => {
            let path = relative(&dunce::canonicalize(level)?, &dunce::canonicalize(&args.folder)?);
            let path = serde_json::to_string(&path.to_string_lossy().replace('\\', "/"))?;
            format!("level {path}{}", args.import.properties())
        }
        None => YARD.into(),
    };
    let mut outputs = Outputs::new([]);
    outputs.add(&enemy, "enemy")?.write(include_bytes!("../starter/enemy.kdl"))?;
    outputs.add(&scene, "scene")?.write(placement.scene(&level).as_bytes())?;
    let [page, scene, enemy] = [scene.with_extension("html"), scene, enemy].map(|path| quoted(&path));
    Ok(format!(
        "Wrote {scene} and {enemy}. Edit them while you fight, or while you watch:\n  fireteam play {scene}\n  fireteam run {scene} --html {page} --watch\n"
    ))
}

#[test]
fn a_new_scene_starts_under_a_roof_that_is_larger_than_the_floor() {
    let mut mesh = fireteam::Mesh::new();
    mesh.add_box([-8.0, -1.0, -8.0], [8.0, 0.0, 8.0], 1).unwrap();
    mesh.add_box([-9.0, 4.0, -9.0], [9.0, 4.3, 9.0], 1).unwrap();
    let navigation = Navigation::bake(&mesh, &BakeDef::default()).unwrap();
    assert!(navigation.report().bodies[0].islands[0].point[1] > 4.0);
    assert!(main_floor(&navigation, &Level::new(&mesh)).unwrap()[1] < 1.0);
}
