//! A scene: a level, the characters in it, and what happens to them when.

mod battle;
mod decks;
mod definitions;
mod devices;
mod files;
mod geometry;
mod help;
mod lines;
mod lint;
mod navigation;
mod props;
mod routes;
mod rules;
mod spawns;
mod timeline;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fireteam::nav::Navigation;
use fireteam::{Level, Library, LoadError, Mesh, Team};
use fireteam_kdl::{Fields, Node, Place, Report, Source, file_error};
use glam::Vec3;

use crate::bodies::Bodies;
use crate::deck::Deck;
use crate::expectation::Expectation;
use crate::order::{NavObjects, Order, Scheduled};
use crate::props::Prop;
use crate::victory::Victory;
pub(crate) use navigation::Switchable;
use navigation::{Movers, NavSetup};
pub(crate) use routes::ACTS;
pub(crate) use rules::{PlayerDef, player};
use spawns::Roster;
pub(crate) use spawns::Spawn;

/// How far from the origin anything in a scene can be, in metres.
pub(crate) const MAX_COORDINATE: f32 = 1e6;
/// The longest length of time that a scene can give, in seconds: a day.
pub(crate) const MAX_SECONDS: f32 = 86_400.0;
/// How far below the level a character dies, in metres. Less might kill one who is only being thrown about.
const KILL_DEPTH: f32 = 50.0;
/// How long a real-time scene lasts if it does not say, in seconds.
const DEFAULT_SECONDS: f32 = 30.0;
/// The ticks in a second of a real-time scene that does not say.
const DEFAULT_TICK_RATE: u32 = 60;
/// The steps in a second of a battle that does not say. It only sets the pace at which the battle is shown.
const DEFAULT_BATTLE_TICK_RATE: u32 = 4;
const DEMOS: [(&str, &str); 14] = [
    ("turret", include_str!("../../scenes/turret.kdl")),
    ("squad", include_str!("../../scenes/squad.kdl")),
    ("stealth", include_str!("../../scenes/stealth.kdl")),
    ("troopers", include_str!("../../scenes/troopers.kdl")),
    ("pack", include_str!("../../scenes/pack.kdl")),
    ("companion", include_str!("../../scenes/companion.kdl")),
    ("boss", include_str!("../../scenes/boss.kdl")),
    ("director", include_str!("../../scenes/director.kdl")),
    ("drone", include_str!("../../scenes/drone.kdl")),
    ("script", include_str!("../../scenes/script.kdl")),
    ("lift", include_str!("../../scenes/lift.kdl")),
    ("bots", include_str!("../../scenes/bots.kdl")),
    ("tactics", include_str!("../../scenes/tactics.kdl")),
    ("tickets-vs-none", include_str!("../../scenes/tickets-vs-none.kdl")),
];
const SETTINGS: [&str; 10] =
    ["player", "difficulty", "battle", "bodies", "jumps", "win", "respawn", "seconds", "tick-rate", "friendly-fire"];
const PARTS: [&str; 23] = [
    "shade",
    "haze",
    "deck",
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

/// A callback that is told how many tiles are baked, and how many there are.
type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// What a scene is read for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Run,
    /// Its navigation is baked for whoever a player may add too.
    Play,
    /// Only its errors are wanted, at once, so no level is read and nothing is baked. The function gives an editor's text of a file.
    Check(&'a dyn Fn(&Path) -> Option<Vec<u8>>),
}

impl Purpose<'_> {
    fn unsaved(self, path: &Path) -> Option<Vec<u8>> {
        if let Self::Check(unsaved) = self { unsaved(path) } else { None }
    }
}

/// A scene that has been read and checked, ready for any number of [`World`](crate::World)s.
#[derive(Debug)]
pub struct Scene {
    pub(crate) library: Library,
    pub(crate) mesh: Mesh,
    pub(crate) level: Level,
    /// Whoever falls below this height dies.
    pub(crate) kill_height: f32,
    pub(crate) battle: Option<battle::Setup>,
    pub(crate) navigation: Option<Arc<Navigation>>,
    pub(crate) nav_objects: NavObjects,
    pub(crate) decks: Vec<Deck>,
    /// With none, a body is thin, takes any velocity at once, and passes through others.
    pub(crate) bodies: Option<Bodies>,
    pub(crate) seconds: f32,
    pub(crate) tick_rate: u32,
    pub(crate) friendly_fire: bool,
    pub(crate) spawns: Vec<Spawn>,
    pub(crate) teams: BTreeMap<String, Team>,
    pub(crate) props: Vec<Prop>,
    pub(crate) victory: Option<Victory>,
    pub(crate) expectations: Vec<Expectation>,
    /// After how many seconds the dead come back.
    pub(crate) respawn: Option<f32>,
    /// Where the dead come back. With no places, each comes back where it began.
    pub(crate) respawn_places: Vec<Vec3>,
    /// The orders, sorted by time. How the scene starts out is in it too, at time zero.
    pub(crate) timeline: Vec<Scheduled>,
    /// The agents that a player can add.
    pub(crate) placeable: Vec<String>,
    files: Vec<PathBuf>,
    /// Where each door is written, and its width.
    doorways: Vec<(Place, f32)>,
    /// Where each of the props is written.
    prop_places: Vec<Place>,
}

impl Scene {
    /// The names of the built-in scenes.
    pub fn demos() -> impl Iterator<Item = &'static str> {
        DEMOS.iter().map(|(name, _)| *name)
    }

    /// A built-in scene.
    pub fn demo(name: &str) -> Result<Self, LoadError> {
        Self::parse(&format!("demo:{name}"), Self::demo_text(name)?, "")
    }

    pub(crate) fn demo_text(name: &str) -> Result<&'static str, LoadError> {
        let cause = || format!("there is no such scene{}", fireteam_kdl::hint(name, Self::demos()));
        let found = DEMOS.iter().find(|(known, _)| *known == name);
        found.map(|(_, text)| *text).ok_or_else(|| file_error(&format!("demo:{name}"), None, cause()))
    }

    /// Reads a scene file, and the files that it names. A file of definitions alone is a scene with nobody in it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::load_with_progress(path, |_, _| {})
    }

    /// Reads a scene file as [`load`](Self::load) does, telling `progress` how many tiles of its navigation are baked, and how many there are.
    pub fn load_with_progress(
        path: impl AsRef<Path>,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = fireteam_kdl::read_file(path, fireteam_kdl::MAX_BYTES as u64)
            .map_err(|message| file_error(&name, None, message))?;
        let mut scene = Self::read(&name, &bytes, path.parent().unwrap_or(Path::new("")), Purpose::Run, &progress)?;
        scene.files.push(path.to_owned());
        Ok(scene)
    }

    /// Reads a scene from its text. `name` is what errors call it, and its paths are relative to `folder`.
    pub fn parse(name: &str, kdl: impl AsRef<[u8]>, folder: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::read(name, kdl.as_ref(), folder.as_ref(), Purpose::Run, &|_, _| {})
    }

    /// Finds the errors in a scene's text quickly, for an editor: all but those in its levels and in its bake. `unsaved` gives the text
    /// of any included file that is being edited.
    pub fn check(path: &Path, kdl: &str, unsaved: &dyn Fn(&Path) -> Option<Vec<u8>>) -> Result<(), LoadError> {
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::read(&path.display().to_string(), kdl.as_bytes(), folder, Purpose::Check(unsaved), &|_, _| {}).map(drop)
    }

    pub(crate) fn read(
        name: &str,
        kdl: &[u8],
        folder: &Path,
        purpose: Purpose<'_>,
        progress: Progress<'_>,
    ) -> Result<Self, LoadError> {
        let source = Source::new(name, kdl)?;
        let report = Report::default();
        let mut root = Node::nowhere("scene");
        root.children = fireteam_kdl::parse(&source, &report);
        let nodes = Fields::new(&root, &report).children(&SETTINGS, &[&PARTS[..], Library::KEYWORDS].concat());
        let mut reader = Reader::new(nodes, &report, folder, purpose);
        let tick_rate =
            reader.setting("tick-rate", |fields| fields.arg("a number of ticks a second")?.count(&report, 1..=1000));
        reader.tick_rate = tick_rate.unwrap_or(DEFAULT_TICK_RATE);
        reader.setting("player", |fields| Some(rules::player(fields)));

        let (library, agents) = reader.library(&source);
        let mesh = reader.mesh();
        let mut roster = Roster::default();
        let mut battle = None;
        match reader.all(&["battle"]).pop() {
            Some(fields) => battle = battle::read(fields, &reader, &mut roster, library.as_ref().ok()),
            None => roster = Roster::read(&reader, &agents),
        }
        let mut nav_setup = NavSetup::read(&reader);
        let props = props::read(&reader);
        nav_setup.areas.extend(props::avoid_area(&props));
        let timeline = timeline::read(&reader, &mut roster, &nav_setup);
        let seconds = reader.setting("seconds", |fields| fields.number_arg("a length of time", 0.0..=MAX_SECONDS));
        let friendly_fire = reader.setting("friendly-fire", |fields| fields.arg("#true or #false")?.flag(&report));
        let bodies = reader.setting("bodies", |fields| Some(rules::bodies(fields)));
        let victory = reader.setting("win", rules::victory);

        let respawn = reader.setting("respawn", |fields| fields.number_arg("a length of time", 0.0..=MAX_SECONDS));
        let respawn_places = timeline.iter().find_map(|line| match &line.order {
            Order::Places(name, points) if name == "respawn" => Some(points.iter().copied().map(Vec3::from).collect()),
            _ => None,
        });
        // The navigation is baked for those who may be spawned in play too.
        let mut cast = roster.spawns.clone();
        let mut start = None;
        let mut placeable = Vec::new();
        match &library {
            Ok(library) => {
                props::dry_run(&props, library, &report);
                timeline::dry_run(&timeline, &roster.spawns, library, &report);
                if matches!(purpose, Purpose::Play) {
                    placeable = spawns::placeable(library);
                }
                let ordered = timeline.iter().filter_map(|line| match &line.order {
                    Order::Spawn { definition, .. } => Some(definition),
                    _ => None,
                });
                let place = reader.nodes.first().map_or(&root.place, |node| &node.place);
                let newcomers = ordered.chain(&placeable).filter(|name| agents.names.contains(*name));
                cast.extend(newcomers.map(|definition| Spawn::stand_in(definition, place)));
                spawns::add_summonable(&mut cast, library);
                start = Some(timeline::dry_run(&[], &cast, library, &Report::default()));
            }
            Err(error) => report.absorb(error.clone()),
        }

        let expectations = rules::expectations(&reader, &roster, start.as_ref());
        let movers = Movers::new(&cast, start.as_ref().map_or(&[], |(_, characters)| characters), &timeline);
        let decks = decks::read(&reader, &movers.bodies);
        let place = movers.first.or(reader.nodes.first().map(|node| &node.place).filter(|_| !nav_setup.is_empty()));
        let baked = place
            .filter(|_| report.is_clean() && !matches!(purpose, Purpose::Check(_)))
            .and_then(|place| nav_setup.bake(&mesh, movers, progress, place, &report));
        let (navigation, nav_objects) =
            baked.map(|(navigation, nav_objects)| (Arc::new(navigation), nav_objects)).unzip();
        let teams = roster.teams.iter().map(|(name, team)| ((*name).to_owned(), *team)).collect();
        let (props, prop_places) = props.into_iter().map(|(prop, place)| (prop, place.clone())).unzip();
        let doorways = nav_setup.devices.iter().filter_map(devices::DeviceSetup::doorway).collect();

        let spawns = roster.spawns;
        let files = reader.files;
        report.finish()?;
        Ok(Self {
            library: library?,
            level: Level::new(&mesh),
            kill_height: mesh.bounds().map_or(f32::MIN, |(min, _)| min[1] - KILL_DEPTH),
            mesh,
            decks,
            bodies,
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
            seconds: seconds.unwrap_or(if battle.is_some() { MAX_SECONDS } else { DEFAULT_SECONDS }),
            tick_rate: tick_rate.unwrap_or(if battle.is_some() { DEFAULT_BATTLE_TICK_RATE } else { DEFAULT_TICK_RATE }),
            battle,
            friendly_fire: friendly_fire.unwrap_or(false),
            spawns,
            timeline,
            placeable,
            files,
        })
    }

    /// Its navigation, without its obstacles. There is none unless someone moves, or it has areas or links.
    pub fn navigation(&self) -> Option<&Navigation> {
        self.navigation.as_deref()
    }

    /// Its solids, as they are at the start.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// How long it lasts, unless it is won sooner.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The files that it was read from, but for a level's own buffers.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// Whether the character with this index is a puppet.
    pub(crate) fn is_puppet(&self, character: usize) -> bool {
        self.spawns.get(character).is_some_and(|spawn| spawn.definition.is_none())
    }

    /// The seconds in a tick.
    pub(crate) fn tick(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    pub(crate) fn time_at(&self, tick: u64) -> f64 {
        tick as f64 / f64::from(self.tick_rate)
    }

    /// The deck that a point is on at a time.
    pub(crate) fn deck_under(&self, point: Vec3, time: f64) -> Option<&Deck> {
        self.decks.iter().find(|deck| deck.holds(point, time))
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
    purpose: Purpose<'a>,
    tick_rate: u32,
}

impl<'a> Reader<'a> {
    fn new(nodes: Vec<&'a Node>, report: &'a Report, folder: &'a Path, purpose: Purpose<'a>) -> Self {
        Self { nodes, report, folder, files: Vec::new(), purpose, tick_rate: DEFAULT_TICK_RATE }
    }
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
