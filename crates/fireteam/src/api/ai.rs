//! The `Ai` itself, and the one way in which a call can get to change it.

use std::fmt;

use super::Command;
use super::recorder::Recorder;
use crate::base::error::Error;
use crate::base::time::Rate;
use crate::host::{Hit, Space};
use crate::library::Library;
use crate::schedule::Budget;
use crate::world::{Clock, Engine, State};

/// The settings of an [`Ai`].
#[derive(Clone, Debug)]
#[must_use]
pub struct AiDef {
    seed: u64,
    tick_rate: u32,
    space: Space,
    budget: Budget,
    game_paths: bool,
}

impl Default for AiDef {
    fn default() -> Self {
        Self { seed: 0, tick_rate: 60, space: Space::Y_UP, budget: Budget::default(), game_paths: false }
    }
}

impl AiDef {
    /// Where all random choices come from. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many steps make a second, held to between 1 and 1000. The default is 60.
    pub fn tick_rate(self, ticks_per_second: u32) -> Self {
        Self { tick_rate: ticks_per_second.clamp(1, 1000), ..self }
    }

    /// The game's axes and units.
    pub fn space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// Leaves paths on foot to the game, which gets a [`PathRequested`](crate::EventKind::PathRequested) for each. Any navigation
    /// then serves only position queries and flight.
    pub fn game_paths(self, game_paths: bool) -> Self {
        Self { game_paths, ..self }
    }

    /// The most work that one step may do. The default limits only queries, paths and tiles.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }
}

/// All the actors and agents of one game world.
///
/// Each tick, tell it what is where, call [`step`](Self::step), and then read its [`events`](Self::events) and each
/// agent's [`intent`](Self::intent). It never moves a body and never deals damage.
pub struct Ai {
    /// It is private to this file, so that no call can change it without naming a [`Command`].
    engine: Engine,
    pub(super) recorder: Option<Recorder>,
    /// A buffer for the host's answers.
    pub(super) hits: Vec<Option<Hit>>,
}

impl Ai {
    /// An AI with no actors.
    pub fn new(library: Library, def: AiDef) -> Self {
        let mut state = State::default();
        state.seed = def.seed;
        state.budget = def.budget;
        state.features.movement.has_game_paths = def.game_paths;
        Self {
            engine: Engine::new(library, def.space, Rate(def.tick_rate as f32), state),
            recorder: None,
            hits: Vec::new(),
        }
    }

    /// Its definitions.
    pub fn library(&self) -> &Library {
        &self.engine.library
    }

    /// The game's axes and units.
    pub fn space(&self) -> Space {
        self.engine.space
    }

    /// How many steps make a second.
    pub fn tick_rate(&self) -> u32 {
        self.engine.rate.0 as u32
    }

    /// Where its random choices come from. After a [`load`](Self::load), that is the save's seed.
    pub fn seed(&self) -> u64 {
        self.engine.state.seed
    }

    #[inline]
    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Records a command, and gives the engine to carry it out on. It is refused in the middle of a step.
    #[inline]
    pub(super) fn command(&mut self, command: Command<'_>) -> Result<&mut Engine, Error> {
        self.engine.check_between_steps()?;
        self.record(&command);
        Ok(&mut self.engine)
    }

    /// Gives the engine for a change that is recorded in some other way: as hits, as a difference or as a whole state.
    pub(super) fn engine_for_bulk_change(&mut self) -> &mut Engine {
        &mut self.engine
    }

    #[inline]
    pub(super) fn record(&mut self, command: &Command<'_>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.record(command, &self.engine);
        }
    }

    /// Lends the recorder, if there is one that has room.
    pub(super) fn with_recorder(&mut self, work: impl FnOnce(&mut Recorder, &Engine)) {
        if let Some(recorder) = self.recorder.as_mut().filter(|recorder| !recorder.tape.is_full()) {
            work(recorder, &self.engine);
        }
    }

    pub(super) fn set_clock(&mut self, clock: Option<Clock>) {
        self.engine.set_clock(clock);
    }
}

impl fmt::Debug for Ai {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ai").field("tick", &self.tick()).field("actors", &self.actors().count()).finish_non_exhaustive()
    }
}
