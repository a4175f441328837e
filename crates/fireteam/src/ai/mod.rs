//! The AI itself: its state, what the game tells it and asks it, and the step.

mod actors;
mod claims;
mod clocks;
mod control;
mod devices;
mod errands;
mod explain;
mod goals;
mod hearing;
pub(crate) mod input;
mod inspect;
mod looks;
mod moves;
mod notices;
mod orders;
mod pass;
mod patch;
mod queries;
mod questions;
mod reports;
mod saves;
mod schedule;
mod shots;
mod shows;
mod sightlines;
mod snapshot;
mod squads;
mod state;
mod step;
mod stimuli;
mod tickets;
mod tips;
mod travel;
mod turns;
mod warm;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use explain::Explanation;
pub use notices::Notice;
pub use patch::Patched;
pub use reports::{Intent, Upgrade};
pub use snapshot::Snapshot;
pub use step::StepStatus;

use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::time::Rate;
use crate::behavior::{Agent, AgentDef};
use crate::host::{Body, Event, Space};
use crate::library::Library;
use input::Input;
use state::State;
use step::Scratch;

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

/// The most work that one step may do. Work that does not fit waits its turn, and at least one agent is always
/// served, so none starves. A lower limit evens out the step's time and makes agents slower to react.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Budget {
    looks: u32,
    casts: u32,
    thinks: u32,
    candidates: u32,
    path_nodes: u32,
    tiles: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { looks: u32::MAX, casts: u32::MAX, thinks: u32::MAX, candidates: 1200, path_nodes: 4000, tiles: 1 }
    }
}

impl Budget {
    /// How many agents may look.
    pub fn looks(self, looks: u32) -> Self {
        Self { looks, ..self }
    }

    /// How many casts their looks may need, if every point that they check is hidden.
    pub fn casts(self, casts: u32) -> Self {
        Self { casts, ..self }
    }

    /// How many agents may think.
    pub fn thinks(self, thinks: u32) -> Self {
        Self { thinks, ..self }
    }

    /// How many candidates position queries may make. The default is 1,200, which is half a millisecond or so.
    pub fn candidates(self, candidates: u32) -> Self {
        Self { candidates, ..self }
    }

    /// After how many search nodes no more paths are started. The default is 4,000, which is half a millisecond or so.
    pub fn path_nodes(self, path_nodes: u32) -> Self {
        Self { path_nodes, ..self }
    }

    /// How many tiles are rebuilt round obstacles, at about 10 ms each. The default is 1. With 0, that is left to
    /// the game.
    pub fn tiles(self, tiles: u32) -> Self {
        Self { tiles, ..self }
    }
}

/// The work of the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Agents that looked.
    pub looks: u32,
    /// Agents that were due to look, and that the budget put off.
    pub looks_deferred: u32,
    /// Casts that were sent to the host.
    pub casts: u32,
    /// Agents that thought.
    pub thinks: u32,
    /// Agents that were due to think, and that the budget put off.
    pub thinks_deferred: u32,
    /// Position queries that were run.
    pub queries: u32,
    /// Agents that had one, and that the budget put off.
    pub queries_deferred: u32,
    /// Paths that were searched for.
    pub paths: u32,
    /// Agents that wanted one, and that the budget put off.
    pub paths_deferred: u32,
    /// Tiles that are still to be rebuilt.
    pub tiles_deferred: u32,
    /// Agents that worked out a velocity.
    pub moves: u32,
    /// Agents that turned their aim or worked their weapon.
    pub acts: u32,
    /// Times that a full memory dropped a contact or turned one away. `memory contacts=` sets its size.
    pub contacts_crowded_out: u32,
}

/// All the actors and agents of one game world.
///
/// Each tick, tell it what is where, call [`step`](Self::step), and then read its [`events`](Self::events) and each
/// agent's [`intent`](Self::intent). It never moves a body and never deals damage.
pub struct Ai {
    library: Library,
    space: Space,
    rate: Rate,
    state: State,
    scratch: Scratch,
    /// While it is recording.
    pub(crate) tape: Option<input::Tape>,
    /// What the library was when that began.
    pub(crate) taped_texts: Option<crate::defs::Sources>,
}

impl Ai {
    /// An AI with no actors.
    pub fn new(library: Library, def: AiDef) -> Self {
        let state = State { seed: def.seed, budget: def.budget, has_game_paths: def.game_paths, ..State::default() };
        Self {
            library,
            space: def.space,
            rate: Rate(def.tick_rate as f32),
            state,
            scratch: Scratch::default(),
            tape: None,
            taped_texts: None,
        }
    }

    /// Its definitions.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The game's axes and units.
    pub fn space(&self) -> Space {
        self.space
    }

    /// How many steps make a second.
    pub fn tick_rate(&self) -> u32 {
        self.rate.0 as u32
    }

    /// How many steps it has begun.
    pub fn tick(&self) -> u64 {
        self.state.tick.0.into()
    }

    /// What happened in the last step.
    pub fn events(&self) -> &[Event] {
        &self.scratch.events
    }

    /// How much work the last step did.
    pub fn stats(&self) -> Stats {
        self.scratch.stats
    }

    /// Changes the budget from the next step on.
    pub fn set_budget(&mut self, budget: Budget) -> Result<(), Error> {
        self.note(Input::SetBudget(budget));
        self.check_between_steps()?;
        self.state.budget = budget;
        Ok(())
    }

    #[inline]
    fn check_between_steps(&self) -> Result<(), Error> {
        if self.scratch.casts.is_empty() { Ok(()) } else { Err(Error::MidStep) }
    }

    #[inline]
    fn body(&self, actor: ActorId) -> Result<&Body, Error> {
        self.state
            .bodies
            .get(actor.slot())
            .filter(|body| body.id == actor && body.present)
            .ok_or(Error::StaleActor(actor))
    }

    /// An actor's own state and definition, whether or not it is an agent.
    #[inline]
    fn actor(&self, actor: ActorId) -> Result<(&Agent, &AgentDef), Error> {
        self.body(actor)?;
        let agent = self.state.agent(actor.slot());
        Ok((agent, &self.library.0.agents[usize::from(agent.def)]))
    }

    #[inline]
    fn agent(&self, actor: ActorId) -> Result<(&Agent, &AgentDef), Error> {
        self.actor(actor).and_then(|found| if found.0.def == 0 { Err(Error::NotAnAgent(actor)) } else { Ok(found) })
    }

    /// The slot of an actor that may be changed now.
    #[inline]
    fn writable(&self, actor: ActorId) -> Result<usize, Error> {
        self.check_between_steps()?;
        self.body(actor).map(|_| actor.slot())
    }

    #[inline]
    fn writable_agent(&self, actor: ActorId) -> Result<usize, Error> {
        self.agent(actor).and_then(|_| self.writable(actor))
    }
}

impl fmt::Debug for Ai {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ai").field("tick", &self.tick()).field("actors", &self.actors().count()).finish_non_exhaustive()
    }
}
