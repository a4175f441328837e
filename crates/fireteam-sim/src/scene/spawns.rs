//! A scene's puppets and agents, and their teams.

use std::collections::{BTreeMap, BTreeSet};

use fireteam::tactics::Tile;
use fireteam::{ActorDef, Ai, Error, Library, Team};
use fireteam_kdl::{Entry, Fields, Node, Place, Report};
use glam::Vec3;
use unicode_normalization::UnicodeNormalization;

use super::battle::UnitSetup;
use super::definitions::Agents;
use super::routes::{Act, Pace, read_puppet_route};
use super::{MAX_COORDINATE, MAX_SECONDS, Reader};
use crate::Character;
use crate::controller::Controller;
use crate::puppet::Gun;
use crate::route::Route;

const MAX_CHARACTERS: usize = 60_000;
/// The health of an agent whose definition has no `health` among its tuning.
const DEFAULT_HEALTH: f32 = 100.0;
/// How fast a puppet follows its route if the scene does not say, in metres a second: a person's run.
const DEFAULT_PUPPET_SPEED: f32 = 3.5;
/// A character whose `up` has less height than this is mounted on a wall. It is about the cosine of 45 degrees.
const WALL_MOUNT_LIMIT: f32 = 0.7;

/// A character as the scene gives it.
#[derive(Clone, Debug)]
pub(crate) struct Spawn {
    name: String,
    pub(super) place: Place,
    /// The name of its agent's definition, or `None` for a puppet.
    pub(crate) definition: Option<String>,
    /// Whether it is written as a real-time agent, even if of a kind that does not exist.
    pub(super) is_agent: bool,
    team: Team,
    team_name: String,
    facing: Vec3,
    up: Vec3,
    health: Option<f32>,
    pub(crate) route: Route,
    pub(crate) gun: Gun,
}

/// Adds one of each kind of agent that any of these can spawn in play, one through another.
pub(super) fn add_summonable(spawns: &mut Vec<Spawn>, library: &Library) {
    let mut known = BTreeSet::new();
    let mut next = 0;
    while let Some(summoner) = spawns.get(next) {
        next += 1;
        let Some(definition) = summoner.definition.clone().filter(|definition| known.insert(definition.clone())) else {
            continue;
        };
        let place = summoner.place.clone();
        for other in library.spawned_by(&definition).unwrap_or_default() {
            spawns.push(Spawn::stand_in(&other, &place));
        }
    }
}

/// The agents that a player can add to a fight: the scene's own kinds, and then the presets that fight on foot.
pub(super) fn placeable(library: &Library) -> Vec<String> {
    let presets = Library::builder().presets().build();
    let is_own = |name: &&str| presets.iter().all(|presets| presets.agents().all(|preset| preset != *name));
    let fighters = ["guard", "trooper", "brawler", "rifleman", "bot", "turret"];
    let fighters = fighters.into_iter().filter(|name| library.tuning(name).is_ok());
    library.agents().filter(is_own).chain(fighters).map(str::to_owned).collect()
}

impl Spawn {
    /// One of a kind that may be added in play, so that the navigation is baked for it.
    pub(super) fn stand_in(definition: &str, place: &Place) -> Self {
        Self {
            place: place.clone(),
            ..Self::summoned(String::new(), definition, (Team(0), ""), Vec3::ZERO, Vec3::NEG_Z)
        }
    }

    /// An agent that another has asked for. Its team comes with its name.
    pub(crate) fn summoned(
        name: String,
        definition: &str,
        (team, team_name): (Team, &str),
        at: Vec3,
        facing: Vec3,
    ) -> Self {
        Self {
            name,
            place: Node::nowhere("spawn").place,
            definition: Some(definition.to_owned()),
            is_agent: true,
            team,
            team_name: team_name.to_owned(),
            facing,
            up: Vec3::Y,
            health: None,
            route: Route::new(at),
            gun: Gun::default(),
        }
    }
    /// Adds it to an AI, with its index as its entity id.
    pub(crate) fn add_to(&self, index: usize, ai: &mut Ai) -> Result<Character, Error> {
        let position = self.route.start().into();
        let def = ActorDef::new(self.team).entity(index as u64).at(position).facing(self.facing).up(self.up);
        let actor = match &self.definition {
            Some(definition) => ai.add_agent(definition, def)?,
            None => ai.add_actor(def.player())?,
        };
        let (radius, height) = ai.size(actor)?;
        let is_mortal = self.definition.is_some() && (radius > 0.0 || height > 0.0);
        let health = self.health.or(is_mortal.then(|| ai.number(actor, "health").unwrap_or(DEFAULT_HEALTH)));
        ai.set_alive(actor, health.is_none_or(|health| health > 0.0))?;
        let mut character = Character {
            name: self.name.clone(),
            team: self.team_name.clone(),
            damage_dealt: 0.0,
            kills: 0,
            deaths: 0,
            score: 0.0,
            full_health: health,
            died_at: 0.0,
            is_off_route: false,
            crouched_from: None,
            is_player: ai.is_player(actor)?,
            push_velocity: Vec3::ZERO,
            rounding_error: Vec3::ZERO,
            actor,
            position,
            health,
            damage_taken: 0.0,
            up: self.up,
            radius,
            height,
            flies: ai.flies(actor)?,
            controller: (ai.number(actor, "move.run").is_ok() && !ai.flies(actor)?).then(|| Controller::new(height)),
        };
        character.set_health(health, ai).map(|()| character)
    }
}

#[derive(Default)]
pub(super) struct Roster<'a> {
    pub(super) spawns: Vec<Spawn>,
    /// The nodes in the characters' braces that stand for orders, such as `tags` and `patrol`.
    pub(super) initial_orders: Vec<(usize, &'a Node)>,
    /// The steps of the puppets' routes that stand for orders.
    pub(super) acts: Vec<Act<'a>>,
    names: BTreeMap<&'a str, usize>,
    pub(super) teams: BTreeMap<&'a str, Team>,
    /// How each team's name was first written, by its lower case.
    spellings: BTreeMap<String, &'a str>,
}

impl<'a> Roster<'a> {
    pub(super) fn read(reader: &Reader<'a>, agents: &Agents) -> Self {
        let mut roster = Self::default();
        for mut fields in reader.all(&["puppet", "spawn"]) {
            let spawn = roster.read_spawn(&mut fields, agents, reader.tick_rate);
            roster.spawns.push(spawn);
        }
        if let Some(extra) = roster.spawns.get(MAX_CHARACTERS) {
            reader.report.error(&extra.place, format!("a scene can have at most {MAX_CHARACTERS} characters"));
        }
        roster
    }

    /// A team that this entry may be the first to name.
    pub(super) fn add_team(&mut self, name: &'a str, place: &Place, report: &Report) -> Team {
        let looks = name.trim().nfkc().filter(|c| !matches!(c, '\u{200b}' | '\u{ad}')).flat_map(char::to_lowercase);
        let first = *self.spellings.entry(looks.collect()).or_insert(name);
        if first != name {
            let cause = if first.to_lowercase() == name.to_lowercase() {
                "the case of their letters differs"
            } else {
                "they look alike, but differ in a space, an invisible character or how an accent is stored"
            };
            report.error(place, format!("`{name}` would be another team than `{first}`: {cause}"));
        }
        let next = Team(self.teams.len() as u16);
        *self.teams.entry(name).or_insert(next)
    }

    pub(super) fn team(&self, entry: &Entry, report: &Report) -> Option<Team> {
        find(&self.teams, "team", entry, report)
    }

    /// Whether a name is a team's, and no character's.
    pub(super) fn is_team_alone(&self, name: &str) -> bool {
        self.teams.contains_key(name) && !self.names.contains_key(name)
    }

    pub(super) fn character(&self, entry: &Entry, report: &Report) -> Option<usize> {
        find(&self.names, "character", entry, report)
    }

    /// A character with its name and team, and the entry that says what it is.
    fn read_identity(&mut self, fields: &mut Fields<'a>) -> (Spawn, Option<(&'a Entry, &'a str)>) {
        let node = fields.node;
        let report = fields.report;
        let index = self.spawns.len();
        let name = fields.text_arg("a name");
        if let Some((name, first)) = name.and_then(|name| Some((name, self.names.insert(name, index)?))) {
            report.error(&node.place, format!("the name `{name}` is already taken at {}", self.spawns[first].place));
        }
        let mut required = |prop: &str| {
            let entry = fields.prop(prop);
            if entry.is_none() {
                report.error(&node.place, format!("`{}` needs `{prop}=`", node.name));
            }
            entry.and_then(|entry| Some((entry, entry.text(report)?)))
        };
        let (team, team_name) = required("team")
            .map_or(Default::default(), |(entry, name)| (self.add_team(name, &entry.place, report), name.to_owned()));
        let definition = if node.name == "puppet" { None } else { required("is") };
        let name = name.unwrap_or("").to_owned();
        let place = node.place.clone();
        let route = Route::new(Vec3::ZERO);
        let spawn = Spawn {
            name,
            place,
            definition: None,
            is_agent: false,
            team,
            team_name,
            facing: Vec3::NEG_Z,
            up: Vec3::Y,
            health: None,
            route,
            gun: Gun::default(),
        };
        (spawn, definition)
    }

    /// Adds a battle's unit, which is a plain actor to the AI.
    pub(super) fn read_unit(&mut self, fields: &mut Fields<'a>) -> Option<UnitSetup> {
        let (spawn, definition) = self.read_identity(fields);
        let report = fields.report;
        let team = spawn.team;
        self.spawns.push(spawn);
        let Some(node) = fields.children(&["tile"], &[]).pop() else {
            report.error(&fields.node.place, "in a battle, `spawn` needs `tile COLUMN ROW` in its braces");
            return None;
        };
        let mut tile = Fields::new(node, report);
        let mut coordinate = || tile.arg("a column and a row, from 0")?.count(report, 0..=10_000);
        let x = coordinate();
        let y = coordinate();
        Some(UnitSetup { definition: definition?.1.to_owned(), team, tile: Tile::new(x? as i16, y? as i16) })
    }

    fn read_spawn(&mut self, fields: &mut Fields<'a>, agents: &Agents, tick_rate: u32) -> Spawn {
        let node = fields.node;
        let report = fields.report;
        let index = self.spawns.len();
        let (spawn, definition) = self.read_identity(fields);
        let is_puppet = node.name == "puppet";
        if let Some((entry, name)) = definition.filter(|(_, name)| agents.surely_lacks(name)) {
            report.unknown(&entry.place, "agent", name, agents.names.iter().map(String::as_str));
        }

        let nodes = match is_puppet {
            true => fields.children(&["at", "look-at", "route", "gun", "squad"], &["tags"]),
            false => fields.children(
                &["at", "look-at", "up", "goal", "patrol", "script", "squad", "leader"],
                &["tags", "upgrade", "set"],
            ),
        };
        self.initial_orders.extend(
            nodes
                .iter()
                .filter(|node| !["at", "look-at", "up", "route", "gun"].contains(&node.name.as_str()))
                .map(|node| (index, *node)),
        );
        let child = |name: &str| nodes.iter().find(|node| node.name == name).map(|node| Fields::new(node, report));
        if child("at").map(|mut at| at.excuse()).is_none() && nodes.len() == node.children.len() {
            report.error(&node.place, format!("`{}` needs `at x y z` in its braces", node.name));
        }
        let at = child("at").and_then(|mut at| at.point(MAX_COORDINATE)).map(Vec3::from);
        let mut route = Route::new(at.unwrap_or_default());
        if is_puppet {
            let speed = fields.number("speed", 0.001..=1e4).unwrap_or(DEFAULT_PUPPET_SPEED);
            if let Some(steps) = child("route") {
                self.acts.extend(read_puppet_route(
                    steps,
                    index,
                    Pace { speed, tick_rate },
                    nodes.iter().all(|node| node.name != "look-at"),
                    &mut route,
                ));
            }
        }
        let up = child("up").and_then(|fields| direction(fields, Some(Vec3::ZERO), "a direction")).unwrap_or(Vec3::Y);
        let look = child("look-at").and_then(|fields| direction(fields, at, "a point other than `at`"));
        Spawn {
            definition: definition.map(|(_, name)| name.to_owned()).filter(|name| agents.names.contains(name)),
            is_agent: !is_puppet,
            // A character on a wall looks out from it.
            facing: look.unwrap_or(if up.y.abs() < WALL_MOUNT_LIMIT { up } else { Vec3::NEG_Z }),
            up,
            health: fields.number("health", 0.001..=1e9),
            gun: child("gun").map_or(Gun::default(), gun),
            route,
            ..spawn
        }
    }
}

pub(super) fn find<T: Copy>(known: &BTreeMap<&str, T>, kind: &str, entry: &Entry, report: &Report) -> Option<T> {
    let name = entry.text(report)?;
    let found = known.get(name).copied();
    if found.is_none() {
        report.unknown(&entry.place, kind, name, known.keys().copied());
    }
    found
}

/// The direction from `from` to a node's point.
fn direction(mut fields: Fields<'_>, from: Option<Vec3>, wanted: &str) -> Option<Vec3> {
    let direction = (Vec3::from(fields.point(MAX_COORDINATE)?) - from?).try_normalize();
    if direction.is_none() {
        fields.report.error(&fields.node.place, format!("`{}` needs {wanted}", fields.node.name));
    }
    direction
}

fn gun(mut fields: Fields<'_>) -> Gun {
    let usual = Gun::default();
    Gun {
        damage: fields.number("damage", 0.0..=1e9).unwrap_or(usual.damage),
        range: fields.number("range", 0.0..=MAX_COORDINATE).unwrap_or(usual.range),
        loudness: fields.number("loudness", 0.0..=1e6).unwrap_or(usual.loudness),
        error: fields.number("error", 0.0..=180.0).unwrap_or(usual.error),
        every: fields.number("every", 0.0..=MAX_SECONDS),
    }
}
