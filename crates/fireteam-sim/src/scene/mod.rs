//! A scene: a level, the characters in it, and what happens to them when.

mod battle;
mod definitions;
mod files;
mod fixtures;
mod geometry;
mod lint;
mod roles;
mod rules;
mod timeline;
mod ways;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fireteam::nav::{BodyDef, Navigation};
use fireteam::{Level, Library, LoadError, Mesh, Team};
use fireteam_kdl::{Fields, Node, Place, Report, Source, file_error};
use glam::Vec3;

use crate::expectation::{Expectation, Victory};
use crate::order::{NavObjects, Order, Scheduled};
use crate::props::Prop;
use roles::{Role, Roster};
pub(crate) use ways::Gate;
use ways::Ways;

/// How far from the origin anything in a scene can be, in metres.
const REACH: f32 = 1e6;
const LONGEST: f32 = 86_400.0;
/// How far below the level it is death to fall, in metres.
const DEADLY_FALL: f32 = 50.0;
const DEMOS: [(&str, &str); 8] = [
    ("turret", include_str!("../../scenes/turret.kdl")),
    ("squad", include_str!("../../scenes/squad.kdl")),
    ("drone", include_str!("../../scenes/drone.kdl")),
    ("script", include_str!("../../scenes/script.kdl")),
    ("lift", include_str!("../../scenes/lift.kdl")),
    ("bots", include_str!("../../scenes/bots.kdl")),
    ("tactics", include_str!("../../scenes/tactics.kdl")),
    ("tickets-vs-none", include_str!("../../scenes/tickets-vs-none.kdl")),
];
const SETTINGS: [&str; 6] = ["battle", "win", "respawn", "seconds", "tick-rate", "friendly-fire"];
const PARTS: [&str; 20] = [
    "door",
    "lift",
    "trigger",
    "avoid",
    "pickup",
    "expect",
    "squad-goal",
    "level",
    "box",
    "airspace",
    "place",
    "area",
    "waypoint",
    "link",
    "obstacle",
    "include",
    "puppet",
    "spawn",
    "relation",
    "timeline",
];

/// Is told how many tiles are baked, and how many there are.
type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// A scene that has been read and checked, ready for any number of [`World`](crate::World)s.
#[derive(Debug)]
pub struct Scene {
    pub(crate) library: Library,
    pub(crate) mesh: Mesh,
    pub(crate) level: Level,
    /// Whoever falls below this height dies.
    pub(crate) abyss: f32,
    pub(crate) battle: Option<battle::Setup>,
    pub(crate) navigation: Option<Arc<Navigation>>,
    pub(crate) nav_objects: NavObjects,
    pub(crate) seconds: f32,
    pub(crate) tick_rate: u32,
    pub(crate) friendly_fire: bool,
    pub(crate) roles: Vec<Role>,
    pub(crate) teams: BTreeMap<String, Team>,
    pub(crate) props: Vec<Prop>,
    pub(crate) victory: Option<Victory>,
    pub(crate) expectations: Vec<Expectation>,
    /// After how many seconds the dead come back, and where if not where they began.
    pub(crate) respawn: Option<f32>,
    pub(crate) respawn_places: Vec<Vec3>,
    /// In order of time. How the scene starts out is in it too, at time zero.
    pub(crate) timeline: Vec<Scheduled>,
    files: Vec<PathBuf>,
    /// Where each door is written, and its width.
    doorways: Vec<(Place, f32)>,
    /// Where each of the props is.
    prop_places: Vec<Place>,
}

impl Scene {
    /// The names of the built-in scenes.
    pub fn demos() -> impl Iterator<Item = &'static str> {
        DEMOS.iter().map(|(name, _)| *name)
    }

    /// A built-in scene.
    pub fn demo(name: &str) -> Result<Self, LoadError> {
        let label = format!("demo:{name}");
        let unknown =
            || file_error(&label, None, format!("there is no such scene{}", fireteam_kdl::hint(name, Self::demos())));
        Self::parse(&label, DEMOS.iter().find(|(known, _)| *known == name).ok_or_else(unknown)?.1, "")
    }

    /// Reads a scene file, and the files that it names. A file of definitions alone is a scene with nobody in it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::load_with_progress(path, |_, _| {})
    }

    /// The same, telling `progress` how many tiles of its navigation are baked, and how many there are.
    pub fn load_with_progress(
        path: impl AsRef<Path>,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = fireteam_kdl::read_file(path, fireteam_kdl::MAX_BYTES as u64)
            .map_err(|message| file_error(&name, None, message))?;
        let mut scene = Self::read(&name, &bytes, path.parent().unwrap_or(Path::new("")), &progress)?;
        scene.files.push(path.to_owned());
        Ok(scene)
    }

    /// Reads a scene from its text. `name` is what errors call it, and its paths are relative to `folder`.
    pub fn parse(name: &str, kdl: impl AsRef<[u8]>, folder: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::read(name, kdl.as_ref(), folder.as_ref(), &|_, _| {})
    }

    fn read(name: &str, kdl: &[u8], folder: &Path, progress: Progress<'_>) -> Result<Self, LoadError> {
        let (source, report) = (Source::new(name, kdl)?, Report::default());
        let mut root = Node::nowhere("scene");
        root.children = fireteam_kdl::parse(&source, &report);
        let nodes = Fields::new(&root, &report).children(&SETTINGS, &[&PARTS[..], Library::KEYWORDS].concat());
        let mut reader = Reader { nodes, report: &report, folder, files: Vec::new() };

        let (library, agents) = reader.library(&source);
        let mesh = reader.mesh();
        let (mut roster, mut battle) = (Roster::default(), None);
        match reader.all(&["battle"]).pop() {
            Some(fields) => battle = battle::read(fields, &reader, &mut roster, library.as_ref().ok()),
            None => roster = Roster::read(&reader, &agents),
        }
        let (mut ways, props) = (Ways::read(&reader), fixtures::props(&reader));
        ways.areas.extend(fixtures::dreaded(&props));
        let timeline = timeline::read(&reader, &mut roster, &ways);
        let seconds = reader.setting("seconds", |fields| fields.number_arg("a length of time", 0.0..=LONGEST));
        let tick_rate =
            reader.setting("tick-rate", |fields| fields.arg("a number of ticks a second")?.count(&report, 1..=1000));
        let friendly_fire = reader.setting("friendly-fire", |fields| fields.arg("#true or #false")?.flag(&report));
        let (victory, expectations) =
            (reader.setting("win", rules::victory), rules::expectations(&reader, &roster, library.as_ref().ok()));
        let respawn = reader.setting("respawn", |fields| fields.number_arg("a length of time", 0.0..=LONGEST));
        let respawn_places = timeline.iter().find_map(|line| match &line.order {
            Order::Places(name, points) if name == "respawn" => Some(points.iter().copied().map(Vec3::from).collect()),
            _ => None,
        });
        library.iter().for_each(|library| fixtures::rehearse(&props, library, &report));
        let rehearsal = library.as_ref().inspect_err(|error| report.absorb((*error).clone()));
        let characters =
            rehearsal.map_or(Vec::new(), |library| timeline::rehearse(&timeline, &roster.roles, library, &report).1);

        let (mut sizes, mut bodies, mut first) = (Vec::new(), Vec::new(), None);
        let mut flyer = None;
        for (role, character) in roster
            .roles
            .iter()
            .zip(&characters)
            .filter(|(_, character)| character.controller.is_some() || character.flies)
        {
            first = first.or(Some(&role.place));
            if character.flies {
                flyer = flyer.filter(|largest| *largest > character.radius).or(Some(character.radius));
            } else if !sizes.contains(&(character.radius, character.height)) {
                sizes.push((character.radius, character.height));
                bodies.push(BodyDef::new(role.definition.as_deref().unwrap_or(""), character.radius, character.height));
            }
        }
        let place = first.or(reader.nodes.first().map(|node| &node.place).filter(|_| !ways.is_empty()));
        let baked = place
            .filter(|_| report.is_clean())
            .and_then(|place| ways.bake(&mesh, (bodies, flyer), progress, (place, &report)));
        let (navigation, nav_objects) =
            baked.map(|(navigation, nav_objects)| (Arc::new(navigation), nav_objects)).unzip();
        let teams = roster.teams.iter().map(|(name, team)| ((*name).to_owned(), *team)).collect();
        let (props, prop_places) = props.into_iter().map(|(prop, place)| (prop, place.clone())).unzip();
        let doorways = ways.fixtures.iter().filter_map(fixtures::Fixture::doorway).collect();

        let (roles, files) = (roster.roles, reader.files);
        report.finish()?;
        Ok(Self {
            library: library?,
            level: Level::new(&mesh),
            abyss: mesh.bounds().map_or(f32::MIN, |(min, _)| min[1] - DEADLY_FALL),
            mesh,
            doorways,
            prop_places,
            navigation,
            nav_objects: nav_objects.unwrap_or_default(),
            teams,
            props,
            victory,
            expectations,
            respawn,
            respawn_places: respawn_places.unwrap_or_default(),
            seconds: seconds.unwrap_or(if battle.is_some() { LONGEST } else { 30.0 }),
            tick_rate: tick_rate.unwrap_or(if battle.is_some() { 4 } else { 60 }),
            battle,
            friendly_fire: friendly_fire.unwrap_or(false),
            roles,
            timeline,
            files,
        })
    }

    /// Its navigation, without its obstacles. There is none unless someone moves, or it has areas or links.
    pub fn navigation(&self) -> Option<&Navigation> {
        self.navigation.as_deref()
    }

    /// How long it lasts, unless it is won sooner.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The files that it was read from, but for a level's own buffers.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// The seconds in a tick.
    pub(crate) fn tick(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    pub(crate) fn tick_at(&self, seconds: f32) -> u64 {
        (f64::from(seconds) * f64::from(self.tick_rate) + 0.5) as u64
    }
}

/// A scene file's top-level nodes, being read.
struct Reader<'a> {
    nodes: Vec<&'a Node>,
    report: &'a Report,
    folder: &'a Path,
    files: Vec<PathBuf>,
}

impl<'a> Reader<'a> {
    /// The nodes with any of these names, in the file's order.
    fn all(&self, names: &[&str]) -> Vec<Fields<'a>> {
        self.nodes
            .iter()
            .filter(|node| names.contains(&node.name.as_str()))
            .map(|node| Fields::new(node, self.report))
            .collect()
    }

    fn setting<T>(&self, name: &str, read: impl FnOnce(&mut Fields<'a>) -> Option<T>) -> Option<T> {
        read(&mut self.all(&[name]).pop()?)
    }

    /// The file that a node's next argument names. Scenes travel between systems, so either slash will do.
    fn path(&mut self, fields: &mut Fields<'_>) -> Option<PathBuf> {
        let written = fields.text_arg("a file's path, in quotes")?;
        if written.contains(char::is_control) {
            self.report
                .error(&fields.node.place, "in quotes, `\\n`, `\\t` and the like are escapes: write the path with `/`");
            return None;
        }
        let path = self.folder.join(written.replace('\\', "/"));
        self.files.push(path.clone());
        Some(path)
    }
}
