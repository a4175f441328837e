//! Makes a scene ready to be played, by rewriting its text: its first puppet becomes the player, and its time has no end.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fireteam::nav::Traveller;
use fireteam::{ActorDef, Ai, AiDef, Library, LoadError, Team};
use fireteam_kdl::{Entry, Fields, MAX_BYTES, Node, Report, Source, file_error, read_file};
use glam::Vec3;

use super::{Tuning, word, words};
use crate::Scene;
use crate::scene::{self, ACTS, MAX_SECONDS, PlayerDef, Purpose};

/// The name and the team of the player in a scene that has no puppet.
const NEWCOMER: &str = "you";
/// That one starts at the place that is furthest from the others, among so many within these metres of the first of them.
const START_TRIES: u64 = 16;
const START_RADIUS: f32 = 25.0;

/// A scene that has been made ready to play.
#[derive(Debug)]
pub struct Stage {
    pub(super) scene: Scene,
    /// The index of the player's character.
    pub(super) player: usize,
    pub(super) player_def: PlayerDef,
    /// Hashes of all but the definitions, and of just the characters as they start.
    pub(super) setting: u64,
    pub(super) roster: u64,
    pub(super) script: Script,
    /// The scene's file and those that it includes, as they were read. A built-in scene has none.
    pub(super) files: Vec<(PathBuf, Vec<u8>)>,
}

/// A scene's text, as it was written.
#[derive(Debug)]
pub(super) struct Script {
    source: Arc<Source>,
    nodes: Vec<Node>,
    pub(super) folder: PathBuf,
    /// Where the player starts, if there is no puppet.
    start: Option<Vec3>,
}

fn child<'a>(node: &'a Node, name: &str) -> Option<&'a Node> {
    node.children.iter().find(|child| child.name == name)
}

fn point(node: &Node) -> Option<Vec3> {
    Fields::new(node, &Report::default()).point(scene::MAX_COORDINATE).map(Vec3::from)
}

impl Script {
    pub(super) fn name(&self) -> &str {
        self.source.name()
    }

    /// The line that says how a kept scene came about.
    pub(super) fn heading(&self) -> String {
        let name = Path::new(self.name()).file_name().unwrap_or_default().to_string_lossy();
        format!("// A fight that was played on {}. Keep this beside that file, whose paths it has.\n", word(&name))
    }

    fn first(&self, name: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.name == name)
    }

    fn player_def(&self) -> PlayerDef {
        scene::player(&mut Fields::new(self.first("player").unwrap_or(&Node::nowhere("player")), &Report::default()))
    }

    /// The player's node. It is on one line, but for the steps of its `route`.
    fn player_node(&self, route: &str) -> Option<String> {
        let PlayerDef { health, damage, loudness, .. } = self.player_def();
        let puppet = self.first("puppet");
        let (identity, at) = match puppet {
            Some(puppet) => (
                format!("{} team={}", puppet.args.first()?.value, puppet.prop("team")?.value),
                point(child(puppet, "at")?)?,
            ),
            None => (format!("{NEWCOMER} team={NEWCOMER}"), self.start?),
        };
        // It faces as the puppet does, or else the way that the puppet sets out, or else the first agent.
        let sights = [
            puppet.and_then(|puppet| child(puppet, "look-at")),
            puppet.and_then(|puppet| child(child(puppet, "route")?, "to")),
            self.first("spawn").and_then(|spawn| child(spawn, "at")),
        ];
        let mut sights = sights.into_iter().flatten().filter_map(point).map(|sight| sight.with_y(at.y));
        let sight = sights.find(|sight| sight.distance(at) > 0.1).unwrap_or(at + Vec3::NEG_Z);
        let kept = puppet
            .iter()
            .flat_map(|puppet| &puppet.children)
            .filter(|node| ["squad", "tags"].contains(&node.name.as_str()));
        let kept = String::from_iter(kept.map(|node| format!("{node}; ")));
        let gun = format!("gun damage={damage} loudness={loudness} range=200");
        Some(format!(
            "puppet {identity} health={health} {{ at {}; look-at {}; {kept}{gun}; route {{{route}}} }}",
            words(at),
            words(sight)
        ))
    }

    /// Whether an order of the timeline stands in for something that the player would do.
    fn is_players_own(&self, order: &Node) -> bool {
        let Some(player) = self.first("puppet").and_then(Node::title) else { return false };
        match order.name.as_str() {
            "hurt" => order.prop("by").and_then(Entry::as_text) == Some(player),
            name => (name == "teleport" || ACTS.contains(&name)) && order.title() == Some(player),
        }
    }

    /// The text, with a player who follows `route` for so many seconds. What is left out is commented out, so that with no route
    /// each line keeps its number.
    pub(super) fn text(&self, route: &str, seconds: &str) -> String {
        let player = self.player_node(route);
        let mut insertions = Vec::new();
        for node in &self.nodes {
            let moments = node.children.iter().filter(|_| node.name == "timeline");
            let orders = moments.flat_map(|moment| &moment.children).filter(|order| self.is_players_own(order));
            let own = ["seconds", "expect"].contains(&node.name.as_str()).then_some(node);
            insertions.extend(orders.chain(own).map(|node| (node.span().start, "/-".to_owned())));
        }
        let mut text = self.source.text().to_owned();
        match (self.first("puppet"), player) {
            (Some(puppet), Some(player)) => {
                insertions.push((puppet.span().start, player + if route.is_empty() { "; /-" } else { "\n/-" }))
            }
            (_, player) => text += &format!("\n{}", player.unwrap_or_default()),
        }
        insertions.sort();
        for (at, insertion) in insertions.iter().rev() {
            text.insert_str(*at, insertion);
        }
        text + &format!("\nseconds {seconds}\n")
    }

    fn read(&self) -> Result<Scene, LoadError> {
        let text = self.text("", &MAX_SECONDS.to_string());
        Scene::read(self.name(), text.as_bytes(), &self.folder, Purpose::Play, &|_, _| {})
    }
}

/// A place for a player, on the floor that the first agent is on.
fn start(scene: &Scene) -> Vec3 {
    let others = Vec::from_iter(scene.spawns.iter().map(|spawn| spawn.route.start()));
    let first = others.first().copied().unwrap_or_default();
    let draw = |seed| scene.navigation()?.random_point(&Traveller::default(), first, START_RADIUS, seed).ok()?;
    let clearance = |place: &Vec3| others.iter().map(|other| other.distance(*place).to_bits()).min();
    (0..START_TRIES).filter_map(draw).map(Vec3::from).max_by_key(clearance).unwrap_or(first + Vec3::Z)
}

impl Stage {
    /// The names of the built-in scenes that can be played.
    pub fn demos() -> impl Iterator<Item = &'static str> {
        Scene::demos().filter(|name| Scene::demo_text(name).is_ok_and(|text| !text.contains("\nbattle ")))
    }

    /// A built-in scene.
    pub fn demo(name: &str) -> Result<Self, LoadError> {
        Self::new(&format!("demo:{name}"), Scene::demo_text(name)?.as_bytes(), Path::new(""), Vec::new())
    }

    /// Reads a scene file, and the files that it names.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let name = path.display().to_string();
        let bytes = read_file(path, MAX_BYTES as u64).map_err(|message| file_error(&name, None, message))?;
        // They are read before they are loaded, so that a change in between counts as one that has not been seen.
        let included = Scene::included_files(path)
            .into_iter()
            .filter_map(|path| Some((read_file(&path, MAX_BYTES as u64).ok()?, path)));
        let files =
            [(path.to_owned(), bytes.clone())].into_iter().chain(included.map(|(bytes, path)| (path, bytes))).collect();
        Self::new(&name, &bytes, path.parent().unwrap_or(Path::new("")), files)
    }

    fn new(name: &str, bytes: &[u8], folder: &Path, files: Vec<(PathBuf, Vec<u8>)>) -> Result<Self, LoadError> {
        let source = Source::new(name, bytes)?;
        let report = Report::default();
        let nodes = fireteam_kdl::parse(&source, &report);
        if let Some(battle) = nodes.iter().find(|node| node.name == "battle") {
            report.error(&battle.place, "a turn-based scene cannot be played: watch it with `fireteam run --html`");
        }
        report.finish()?;

        let mut script = Script { source, nodes, folder: folder.to_owned(), start: None };
        if script.first("puppet").is_none() {
            script.start = Some(start(&script.read()?));
        }
        let scene = script.read()?;
        let player = scene.spawns.iter().position(|spawn| spawn.definition.is_none()).unwrap_or_default();

        let hash = |is_wanted: fn(&str) -> bool| {
            let mut hasher = DefaultHasher::new();
            for node in script.nodes.iter().filter(|node| is_wanted(&node.name)) {
                node.walk(&mut |node| (node.to_string(), node.children.len()).hash(&mut hasher));
            }
            hasher
        };
        let roster = hash(|name| ["spawn", "puppet"].contains(&name)).finish();
        let mut setting = hash(|name| !Library::KEYWORDS.contains(&name));
        scene.navigation().map(|navigation| navigation.to_bytes()).hash(&mut setting);
        Ok(Self { scene, player, player_def: script.player_def(), setting: setting.finish(), roster, script, files })
    }

    /// Its file's name, or `demo:NAME`.
    pub fn title(&self) -> &str {
        Path::new(self.script.name()).file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The index of the player among a world's characters.
    pub fn player(&self) -> usize {
        self.player
    }

    /// The kinds of agent that can be placed in a fight.
    pub fn placeable(&self) -> &[String] {
        &self.scene.placeable
    }

    /// The tuning numbers of a kind of agent, as the files have them.
    pub fn tuning(&self, definition: &str) -> impl Iterator<Item = (&str, f32)> + use<'_> {
        self.scene.library.tuning(definition).into_iter().flatten()
    }

    /// The radius and the height of a kind of agent.
    pub(super) fn size(&self, definition: &str) -> Option<(f32, f32)> {
        let mut ai = Ai::new(self.scene.library.clone(), AiDef::default());
        let agent = ai.add_agent(definition, ActorDef::new(Team(0))).ok()?;
        ai.size(agent).ok()
    }

    /// What is left of some sliders' values, once those numbers are dropped that this has changed since an `earlier` stage.
    pub fn still_tuned(&self, earlier: &Self, tuning: &Tuning) -> Tuning {
        let mut tuning = tuning.clone();
        for (definition, numbers) in &mut tuning {
            let written = |stage: &Self, number: &str| {
                stage.tuning(definition).find(|(name, _)| *name == number).map(|(_, value)| value)
            };
            numbers
                .retain(|number, _| written(self, number).is_some_and(|value| Some(value) == written(earlier, number)));
        }
        tuning
    }
}
