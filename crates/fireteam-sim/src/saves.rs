//! Snapshots, saves and recordings of a whole world.
//!
//! A save's body is a hand-written [`record`] that holds all of the world's own state, so a loaded run goes on bit for bit.
//! An older format version is migrated to that record first. The AI and the battle are in it as their own saves.

mod convert;
mod record;
mod v2;
pub(crate) mod validate;

use std::collections::BTreeMap;

use ciborium::Value;
use fireteam::record::Recording;
use fireteam::tactics::Battle;
use fireteam::{LoadError, Patched, Snapshot, Team};
use fireteam_kdl::{Format, file_error};
use glam::Vec3;

use crate::expectation::Monitor;
use crate::order::NavObjects;
use crate::projectile::Projectile;
use crate::props::PropState;
use crate::summons::MAX_SUMMONED;
use crate::tally::Tallies;
use crate::world::Cue;
use crate::{Character, World};

const FORMAT: Format = Format { magic: b"FTSCENE\n", version: 3, noun: "a save of a scene" };
const BETWEEN: &str = "a world is never in the middle of a step";

/// All of a world that changes, but for the AI and the battle.
#[derive(Clone, Debug)]
struct WorldState {
    characters: Vec<Character>,
    projectiles: Vec<Projectile>,
    nav_objects: NavObjects,
    device_boxes: Vec<[Vec3; 2]>,
    props: PropState,
    teams: BTreeMap<String, Team>,
    cues: Vec<Cue>,
    /// Each expectation's monitor, with the expectation's key.
    monitors: Vec<(String, Monitor)>,
    is_decided: bool,
    /// A save of version 1 has none.
    tallies: Option<Tallies>,
}

fn read_record(bytes: &[u8]) -> Result<record::Save, String> {
    let body = FORMAT.open(bytes)?;
    let record = match Format::version_of(bytes) {
        1 | 2 => ciborium::from_reader(body).map(v2::Save::migrate),
        _ => ciborium::from_reader(body),
    };
    record.map_err(|_| Format::DAMAGED.into())
}

/// A copy of a [`World`] in memory.
#[derive(Clone, Debug)]
pub struct WorldSnapshot {
    ai: Snapshot,
    battle: Option<Battle>,
    state: WorldState,
}

impl World<'_> {
    fn state(&self) -> WorldState {
        WorldState {
            characters: self.characters.clone(),
            projectiles: self.projectiles.clone(),
            nav_objects: self.nav_objects.clone(),
            device_boxes: self.device_boxes.clone(),
            props: self.props.clone(),
            teams: self.teams.clone(),
            cues: self.cues.clone(),
            monitors: self.expectation_keys().zip(self.monitors.iter().copied()).collect(),
            is_decided: self.is_decided,
            tallies: Some(self.tallies.clone()),
        }
    }

    fn expectation_keys(&self) -> impl Iterator<Item = String> {
        self.scene.expectations.iter().map(|expectation| expectation.key.clone())
    }

    /// Call this after the AI has been restored, since it reads the AI's tick.
    fn set_state(&mut self, state: WorldState) {
        let WorldState {
            characters,
            projectiles,
            nav_objects,
            device_boxes,
            props,
            teams,
            cues,
            monitors,
            is_decided,
            tallies,
        } = state;
        self.characters = characters;
        self.projectiles = projectiles;
        self.nav_objects = nav_objects;
        self.device_boxes = device_boxes;
        self.props = props;
        self.teams = teams;
        self.cues = cues;
        self.is_decided = is_decided;
        self.tallies = tallies.unwrap_or_else(|| Tallies::new(self.characters.len(), self.time()));
        let monitors = BTreeMap::from_iter(monitors);
        self.monitors = self.expectation_keys().map(|key| monitors.get(&key).copied().unwrap_or_default()).collect();
        let scene = self.scene;
        let tick = self.ai.tick();
        self.orders_given = scene.timeline.partition_point(|line| tick > 0 && scene.tick_at(line.time) <= tick);
        self.level.clone_from(&scene.level);
        // An order that is refused now was refused when it was given.
        scene.timeline[..self.orders_given].iter().for_each(|line| _ = line.order.change_level(&mut self.level));
        self.happenings.clear();
        self.battle_step = None;
    }

    /// Goes on with another world's fight, in a scene that differs from that one's only in its definitions.
    pub(crate) fn take_over(&mut self, other: &mut World<'_>) -> Result<Patched, fireteam::Error> {
        let patched = other.ai.reload(self.scene.library.clone())?;
        std::mem::swap(&mut self.ai, &mut other.ai);
        self.set_state(other.state());
        self.replacements_drawn = other.replacements_drawn;
        Ok(patched)
    }

    /// Copies it, for rollback.
    pub fn snapshot(&self) -> WorldSnapshot {
        WorldSnapshot { ai: self.ai.snapshot().expect(BETWEEN), battle: self.battle.clone(), state: self.state() }
    }

    /// Goes to a snapshot of a world of the same scene.
    pub fn restore(&mut self, snapshot: &WorldSnapshot) -> Result<(), fireteam::Error> {
        if !self.matches_scene(&snapshot.state) {
            return Err(fireteam::Error::ForeignSnapshot);
        }
        self.ai.restore(&snapshot.ai)?;
        self.battle.clone_from(&snapshot.battle);
        self.set_state(snapshot.state.clone());
        Ok(())
    }

    /// Whether a state has this world's characters and props.
    fn matches_scene(&self, state: &WorldState) -> bool {
        let is_same = |(saved, own): (&Character, &Character)| {
            saved.name == own.name && saved.actor == own.actor && saved.flies == own.flies
        };
        let own = self.scene.spawns.len();
        (own..=own + MAX_SUMMONED).contains(&state.characters.len())
            && state.characters.iter().zip(&self.characters[..own]).all(is_same)
            && state.props.count() == self.props.count()
            && state.projectiles.iter().all(|projectile| projectile.shooter < state.characters.len())
    }

    /// The name of the definition of each of the scene's own characters.
    fn definitions(&self) -> Vec<Option<String>> {
        match &self.battle {
            Some(battle) => battle.field().units.iter().map(|unit| Some(unit.definition.to_string())).collect(),
            None => self.characters[..self.scene.spawns.len()]
                .iter()
                .map(|character| self.ai.definition(character.actor).ok()?.map(str::to_owned))
                .collect(),
        }
    }

    /// The bytes of a save.
    pub fn save(&self) -> Vec<u8> {
        let save = record::Save {
            ai: Value::Bytes(self.ai.save().expect(BETWEEN)),
            battle: self.battle.as_ref().map(|battle| Value::Bytes(battle.save())),
            layout: convert::layout(self.scene),
            world: convert::to_record(self.state()),
        };
        let mut body = Vec::new();
        ciborium::into_writer(&save, &mut body).expect("memory takes any write");
        FORMAT.seal(&body)
    }

    /// Goes on from a save of the same scene, whose definitions, solids and timeline may have changed. `name` is what errors call it.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<Patched, LoadError> {
        let refuse = |cause: &str| file_error(name, None, cause);
        let inconsistent = |fault: &str| refuse(&format!("its contents are inconsistent: {fault}"));
        let foreign = || refuse("it is of another scene, or one with other characters, links, doors, lifts or props");

        let save = read_record(bytes).map_err(|cause| refuse(&cause))?;
        if save.layout != convert::layout(self.scene) || save.battle.is_some() != self.battle.is_some() {
            return Err(foreign());
        }
        let state = convert::from_record(save.world, self.scene).map_err(inconsistent)?;
        if !self.matches_scene(&state) {
            return Err(foreign());
        }
        state.validate(self.scene).map_err(inconsistent)?;

        let mut battle = self.battle.clone();
        if let Some(battle) = &mut battle
            && let Some(saved) = save.battle
        {
            battle.load(name, &saved.into_bytes().unwrap_or_default())?;
        }
        let before = self.snapshot();
        let definitions = self.definitions();
        let patched = self.ai.load(name, &save.ai.into_bytes().unwrap_or_default())?;
        self.battle = battle;
        if let Some(at) = self.definitions().iter().zip(&definitions).position(|(saved, own)| saved != own) {
            _ = self.restore(&before);
            return Err(refuse(&format!("`{}` was of another kind when it was saved", self.characters[at].name)));
        }
        if let Err(fault) = self.validate_ai(&state, &patched.restarted) {
            _ = self.restore(&before);
            return Err(inconsistent(fault));
        }
        self.set_state(state);

        // A restarted agent's definition may have changed its full health, or whether it walks.
        for (character, own) in self.characters.iter_mut().zip(before.state.characters).take(self.scene.spawns.len()) {
            if patched.restarted.contains(&character.actor) {
                character.full_health = own.full_health;
                character.controller = own.controller.map(|fresh| character.controller.take().unwrap_or(fresh));
            }
        }
        Ok(patched)
    }

    /// Starts to record, with the candidates of every position query.
    pub fn start_recording(&mut self) {
        for character in &self.characters {
            _ = self.ai.keep_candidates(character.actor, true);
        }
        match &self.battle {
            Some(battle) => self.recording = Some(Recording::of_battle(battle, self.scene.tick_rate)),
            None => self.ai.start_recording().expect(BETWEEN),
        }
        for character in self.characters.iter().filter(|_| self.battle.is_none()) {
            _ = character.record_health(&mut self.ai);
        }
    }

    /// Stops recording, and returns what there is, with the scene's names and level.
    pub fn stop_recording(&mut self) -> Option<Recording> {
        let recording = self.recording.take().or_else(|| self.ai.stop_recording())?;
        Some(self.with_names(recording))
    }

    pub(crate) fn with_names(&self, mut recording: Recording) -> Recording {
        self.characters.iter().for_each(|character| recording.set_name(character.actor, &character.name));
        self.teams.iter().for_each(|(name, team)| recording.set_team_name(*team, name));
        if self.scene.navigation.is_none() {
            recording.set_level(&self.scene.mesh);
        }
        recording
    }
}
