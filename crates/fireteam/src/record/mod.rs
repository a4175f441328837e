//! Recordings, which replay a fight with no game. Start at [`Ai::start_recording`].

mod replay;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;

use fireteam_kdl::{Format, LoadError, file_error};
use serde::{Deserialize, Serialize};

use crate::BEHAVIOUR_VERSION;
use crate::api::{Ai, Command, Tape};
use crate::base::hash::{encode, hash};
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::collision::Mesh;
use crate::defs::Sources;
use crate::host::{Report, Space, Team};
use crate::tactics::{Battle, Step};

pub use replay::{Replay, ReplayError};

const FORMAT: Format = Format { magic: b"FTRECORD", version: 1, noun: "a recording" };

/// The definitions, the navigation, the state at the start, every call and answer since, and the events.
// The file's body is this in postcard, deflated. Only the tape's commands are laid out by the behaviour version.
#[derive(Clone)]
pub struct Recording(Contents);

#[derive(Clone, Serialize, Deserialize)]
struct Contents {
    behaviour: u32,
    tick_rate: u32,
    space: Space,
    sources: Sources,
    /// A battle's.
    map: Option<String>,
    names: BTreeMap<ActorId, String>,
    teams: BTreeMap<Team, String>,
    level: Vec<[Vec3; 3]>,
    tape: Tape,
    /// How many steps a battle has played, and its hash after the last.
    #[serde(skip)]
    battle_steps: u32,
    #[serde(skip)]
    battle_hash: Option<u64>,
}

impl Ai {
    /// A copy of what has been recorded so far. The recording goes on.
    pub fn recording(&self) -> Option<Recording> {
        let (sources, tape) = self.copy_tape()?;
        Some(Recording::new(sources.as_ref().clone(), self.space(), self.tick_rate(), tape))
    }

    /// Stops recording, and returns what there is. [`Recording::is_full`] says whether its end is missing.
    pub fn stop_recording(&mut self) -> Option<Recording> {
        let (sources, tape) = self.take_tape()?;
        Some(Recording::new(sources.as_ref().clone(), self.space(), self.tick_rate(), tape))
    }
}

fn unit_hashes(battle: &Battle) -> impl Iterator<Item = (ActorId, u16)> {
    battle.field().units.iter().map(|unit| (unit.id.into(), hash(unit) as u16))
}

impl Recording {
    fn new(sources: Sources, space: Space, tick_rate: u32, tape: Tape) -> Self {
        Self(Contents {
            behaviour: BEHAVIOUR_VERSION,
            tick_rate,
            space,
            sources,
            map: None,
            names: BTreeMap::new(),
            teams: BTreeMap::new(),
            level: Vec::new(),
            tape,
            battle_steps: 0,
            battle_hash: None,
        })
    }

    /// Starts to record a battle, which must then be played by [`step_battle`](Self::step_battle).
    pub fn of_battle(battle: &Battle, steps_per_second: u32) -> Self {
        let mut recording =
            Self::new(battle.sources().clone(), Space::Y_UP, steps_per_second.clamp(1, 1000), Tape::default());
        recording.0.map = Some(battle.field().map.to_string());
        recording.note_changes(battle);
        recording
    }

    fn note_changes(&mut self, battle: &Battle) {
        if self.0.battle_hash.replace(battle.state_hash()) != self.0.battle_hash {
            self.0.tape.push(self.0.battle_steps, &Command::Restore(&battle.save()));
        }
    }

    /// Plays a battle's next step, and records that with whatever the game has done to it since the last.
    pub fn step_battle(&mut self, battle: &mut Battle) -> Step {
        self.0.tape.close_unless_room(0, self.0.battle_steps);
        self.note_changes(battle);
        let step = battle.step();
        if let Some(report) = battle.report(&step) {
            self.0.battle_steps = self.0.battle_steps.saturating_add(1);
            self.0.battle_hash = Some(battle.state_hash());
            let done = Command::StepDone(battle.state_hash(), unit_hashes(battle).map(|(_, hash)| hash).collect());
            self.0.tape.push(self.0.battle_steps, &done);
            self.0.tape.push_event(self.0.battle_steps, &report);
        }
        step
    }

    /// Names an actor, or a battle's unit.
    pub fn set_name(&mut self, actor: impl Into<ActorId>, name: &str) {
        self.0.names.insert(actor.into(), name.to_owned());
    }

    /// Names a team.
    pub fn set_team_name(&mut self, team: Team, name: &str) {
        self.0.teams.insert(team, name.to_owned());
    }

    /// Adds the level, for the replay page. Without it, that shows what the navigation was baked from.
    pub fn set_level(&mut self, level: &Mesh) {
        self.0.level.clone_from(&level.triangles);
    }

    /// The name that an actor was given.
    pub fn name(&self, actor: ActorId) -> Option<&str> {
        self.0.names.get(&actor).map(String::as_str)
    }

    /// Whether it reached its limit of 768 MiB, so that it lacks the end of the fight.
    pub fn is_full(&self) -> bool {
        self.0.tape.is_full()
    }

    /// How many ticks make a second.
    pub fn tick_rate(&self) -> u32 {
        self.0.tick_rate
    }

    /// The events as they were recorded, each with its tick. These can be read whatever version made them.
    pub fn events(&self) -> impl Iterator<Item = (u64, Report)> + '_ {
        let mut rest = &self.0.tape.events[..];
        std::iter::from_fn(move || {
            let ((tick, report), after) = postcard::take_from_bytes::<(u32, Report)>(rest).ok()?;
            rest = after;
            Some((tick.into(), report))
        })
    }

    /// The bytes of a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(&miniz_oxide::deflate::compress_to_vec(&encode(&self.0), 3))
    }

    /// Reads a file. `name` is what errors call it.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        let contents = FORMAT.open(bytes).and_then(|body| {
            let body = miniz_oxide::inflate::decompress_to_vec_with_limit(body, Format::MAX_BYTES as usize).ok();
            let contents = body.and_then(|body| postcard::from_bytes::<Contents>(&body).ok());
            contents
                .filter(|contents| contents.space.check().is_ok() && (1..=1000).contains(&contents.tick_rate))
                .ok_or(Format::DAMAGED.into())
        });
        let mut contents = contents.map_err(|cause| file_error(name, None, cause))?;
        contents.tape.reopen();
        Ok(Self(contents))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("behaviour", &self.0.behaviour).finish_non_exhaustive()
    }
}
