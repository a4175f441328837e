//! `fireteam bake`.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use fireteam::nav::{AirspaceDef, BakeDef, BodyDef, Navigation, Terrain, Volume};
use fireteam::{Mesh, Voxels};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{BakeArgs, BodyArgs, LevelArgs};
use crate::output::{Output, Outputs};
use crate::terminal::shown;
use crate::{Failure, Outcome, load_scene, scene_files};

/// Where there is no terminal, a bake reports this often. A quicker one says nothing.
const REPORT_SECONDS: u64 = 10;

pub(crate) fn bake(args: &BakeArgs) -> Outcome {
    let source = args.level.level.as_path();
    let path = args.out.clone().unwrap_or_else(|| source.with_extension("ftbake"));
    if source.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("kdl")) {
        let file = Outputs::new(scene_files(source)).add(&path, "bake")?;
        let scene = load_scene(source)?;
        let nothing = || format!("{}: nobody in the scene moves, and it has no areas or links", source.display());
        return write(scene.navigation().ok_or_else(nothing)?, &file);
    }
    let file = Outputs::new(Mesh::source_files(source)).add(&path, "bake")?;
    let navigation = Loaded::read(&args.level, &args.body)?.bake(&args.level, &args.body, &args.also)?;
    write(&navigation, &file)
}

fn write(navigation: &Navigation, file: &Output) -> Outcome {
    let bytes = navigation.to_bytes();
    file.write(&bytes)?;
    Ok(format!("{}Wrote {}, {} KB\n", navigation.report(), shown(file.path()), bytes.len().div_ceil(1000)))
}

/// A level, of either kind.
pub(crate) enum Loaded {
    Mesh(Mesh),
    Voxels(Voxels),
}

impl Loaded {
    pub(crate) fn read(level: &LevelArgs, body: &BodyArgs) -> Result<Self, Failure> {
        if !(level.is_voxels() && body.fly) {
            return Ok(Self::Mesh(level.load()?));
        }
        if !level.import.properties().is_empty() {
            return Err(format!("{}: a .3dmap cannot be scaled or turned", level.level.display()).into());
        }
        Ok(Self::Voxels(Voxels::load(&level.level)?))
    }

    pub(crate) fn terrain(&self) -> Terrain<'_> {
        match self {
            Self::Mesh(mesh) => mesh.into(),
            Self::Voxels(voxels) => voxels.into(),
        }
    }

    pub(crate) fn bake(&self, level: &LevelArgs, body: &BodyArgs, others: &[BodyDef]) -> Result<Navigation, Failure> {
        let (min, max) = match self {
            Self::Mesh(mesh) => mesh.bounds().unwrap_or_default(),
            Self::Voxels(voxels) => ([0.0; 3], voxels.size().map(|side| side as f32)),
        };
        let for_flyer = || {
            BakeDef::new(others.iter().cloned())
                .flight_radius(body.radius)
                .airspace(AirspaceDef::new(Volume::new(min, max), body.spacing))
        };
        let def = if body.fly { for_flyer() } else { body.def(others) };
        let baked = with_bar(|progress| Navigation::bake_with_progress(self.terrain(), &def, progress));
        Ok(baked.map_err(|error| format!("{}: {error}", level.level.display()))?)
    }
}

/// Shows a bake's progress on standard error: as a bar on a terminal, and elsewhere as a line now and then.
pub(crate) fn with_bar<T>(work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T) -> T {
    let style = ProgressStyle::with_template("Baking {wide_bar} {pos}/{len} tiles");
    let bar = ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let began = Instant::now();
    let reported = AtomicU64::new(0);
    let result = work(&|done, tiles| {
        bar.set_length(tiles as u64);
        bar.inc(1);
        let due = began.elapsed().as_secs() / REPORT_SECONDS;
        if bar.is_hidden() && reported.fetch_max(due, Ordering::Relaxed) < due {
            // A bake is worth finishing even if nobody can be told of it.
            _ = writeln!(std::io::stderr(), "Baking: {done} of {tiles} tiles");
        }
    });
    bar.finish_and_clear();
    result
}
