//! Snapshots, saves and recordings of a whole world.

use std::collections::BTreeMap;

use ciborium::Value;
use fireteam::record::Recording;
use fireteam::tactics::Battle;
use fireteam::{ActionId, LoadError, Patched, Snapshot, Team};
use fireteam_kdl::{Format, file_error};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::order::Gates;
use crate::projectile::Flight;
use crate::props::Props;
use crate::verdict::Watch;
use crate::{Character, World};

const FORMAT: Format = Format { magic: b"FTSCENE\n", version: 1, noun: "a save of a scene" };
const BETWEEN: &str = "a world is never in the middle of a step";

/// All of a world that changes, but for the AI and the battle.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stage {
    characters: Vec<Character>,
    flights: Vec<Flight>,
    gates: Gates,
    solids: Vec<[Vec3; 2]>,
    props: Props,
    teams: BTreeMap<String, Team>,
    cues: Vec<(u64, ActionId)>,
    watches: Vec<Watch>,
    is_decided: bool,
}

/// Those two are their own saves' bytes.
#[derive(Serialize, Deserialize)]
struct Save {
    ai: Value,
    battle: Option<Value>,
    stage: Stage,
}

/// A copy of a [`World`] in memory.
#[derive(Clone, Debug)]
pub struct WorldSnapshot {
    ai: Snapshot,
    battle: Option<Battle>,
    stage: Stage,
}

impl World<'_> {
    fn stage(&self) -> Stage {
        Stage {
            characters: self.characters.clone(),
            flights: self.flights.clone(),
            gates: self.gates.clone(),
            solids: self.solids.clone(),
            props: self.props.clone(),
            teams: self.teams.clone(),
            cues: self.cues.clone(),
            watches: self.watches.clone(),
            is_decided: self.is_decided,
        }
    }

    /// The AI must have been set first.
    fn set_stage(&mut self, stage: Stage) {
        Stage {
            characters: self.characters,
            flights: self.flights,
            gates: self.gates,
            solids: self.solids,
            props: self.props,
            teams: self.teams,
            cues: self.cues,
            watches: self.watches,
            is_decided: self.is_decided,
        } = stage;
        self.watches.resize(self.scene.expectations.len(), Watch::default());
        let (scene, tick) = (self.scene, self.ai.tick());
        self.orders_given = scene.timeline.partition_point(|line| tick > 0 && scene.tick_at(line.time) <= tick);
        (self.happenings, self.battle_step) = Default::default();
    }

    /// Copies it, for rollback.
    pub fn snapshot(&self) -> WorldSnapshot {
        WorldSnapshot { ai: self.ai.snapshot().expect(BETWEEN), battle: self.battle.clone(), stage: self.stage() }
    }

    /// Goes to a snapshot of a world of the same scene.
    pub fn restore(&mut self, snapshot: &WorldSnapshot) -> Result<(), fireteam::Error> {
        if !self.suits(&snapshot.stage) {
            return Err(fireteam::Error::ForeignSnapshot);
        }
        self.ai.restore(&snapshot.ai)?;
        self.battle.clone_from(&snapshot.battle);
        self.set_stage(snapshot.stage.clone());
        Ok(())
    }

    fn suits(&self, stage: &Stage) -> bool {
        let cast = |character: &Character| (character.name.clone(), character.actor, character.flies);
        stage.characters.iter().map(cast).eq(self.characters.iter().map(cast))
            && (stage.gates.counts(), stage.props.count()) == (self.gates.counts(), self.props.count())
            && stage.flights.iter().all(|flight| flight.shooter < self.characters.len())
    }

    /// The bytes of a save.
    pub fn save(&self) -> Vec<u8> {
        let (ai, mut body) = (Value::Bytes(self.ai.save().expect(BETWEEN)), Vec::new());
        let save =
            Save { ai, battle: self.battle.as_ref().map(|battle| Value::Bytes(battle.save())), stage: self.stage() };
        ciborium::into_writer(&save, &mut body).expect("memory takes any write");
        FORMAT.seal(&body)
    }

    /// Goes on from a save of the same scene, whose definitions and timeline may have changed. `name` is what errors call it.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<Patched, LoadError> {
        let refuse = |cause: &str| file_error(name, None, cause);
        let body = FORMAT.open(bytes).map_err(|cause| refuse(&cause))?;
        let save: Save = ciborium::from_reader(body).map_err(|_| refuse(Format::DAMAGED))?;
        if !self.suits(&save.stage) || save.battle.is_some() != self.battle.is_some() {
            return Err(refuse("it is of another scene, or one with other characters, links, doors, lifts or props"));
        }
        let (mut battle, bytes) = (self.battle.clone(), |part: Value| part.into_bytes().unwrap_or_default());
        battle.iter_mut().zip(save.battle).try_for_each(|(battle, part)| battle.load(name, &bytes(part)))?;
        let (before, is_agent) =
            (self.snapshot(), |world: &Self, character: &Character| world.ai.intent(character.actor).is_ok());
        let agents = Vec::from_iter(self.characters.iter().map(|character| is_agent(self, character)));
        let patched = self.ai.load(name, &bytes(save.ai))?;
        if let Some((lost, _)) =
            self.characters.iter().zip(agents).find(|(character, was)| is_agent(self, character) != *was)
        {
            let error = refuse(&format!("`{}` was of a kind that the scene no longer has", lost.name));
            _ = self.restore(&before);
            return Err(error);
        }
        self.battle = battle;
        self.set_stage(save.stage);
        Ok(patched)
    }

    /// Starts to record, with the candidates of every position query.
    pub fn start_recording(&mut self) {
        self.characters.iter().for_each(|character| _ = self.ai.keep_candidates(character.actor, true));
        match &self.battle {
            Some(battle) => self.recording = Some(Recording::of_battle(battle, self.scene.tick_rate)),
            None => self.ai.start_recording().expect(BETWEEN),
        }
    }

    /// Stops recording, and returns what there is, with the scene's names and level.
    pub fn stop_recording(&mut self) -> Option<Recording> {
        let mut recording = self.recording.take().or_else(|| self.ai.stop_recording())?;
        self.characters.iter().for_each(|character| recording.set_name(character.actor, &character.name));
        self.teams.iter().for_each(|(name, team)| recording.set_team_name(*team, name));
        if self.scene.navigation.is_none() {
            recording.set_level(&self.scene.mesh);
        }
        Some(recording)
    }
}
