//! The engine behind an `Ai`: its actors, its state, and a step that is a list of passes.

mod actors;
mod decks;
mod passes;
mod pressure;
mod squads;
mod state;
mod step;
mod unfinished;
mod validate;

pub(crate) use unfinished::end_unfinished;

pub(crate) use state::{Features, State};
pub(crate) use step::Clock;

use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::time::Rate;
use crate::behavior::{Agent, AgentDef};
use crate::host::{Body, Event, Grid, Space, World};
use crate::library::Library;
use crate::schedule::{self, Step};
use crate::{combat, formation, movement, perception, query, search, squad};

pub(crate) struct Engine {
    pub(crate) library: Library,
    pub(crate) space: Space,
    pub(crate) rate: Rate,
    pub(crate) state: State,
    pub(crate) scratch: Scratch,
}

/// Buffers that are kept only to save allocating them. Dropping them between steps changes no later result.
#[derive(Default)]
pub(crate) struct Scratch {
    grid: Grid,
    pub(crate) grid_is_current: bool,
    pub(crate) schedule: schedule::Buffers,
    pub(crate) features: FeatureBuffers,
    progress: step::Progress,
    /// The events of the last step.
    pub(crate) events: Vec<Event>,
}

#[derive(Default)]
pub(crate) struct FeatureBuffers {
    pub(crate) perception: perception::Buffers,
    search: search::Buffers,
    combat: combat::Buffers,
    squad: squad::Buffers,
    pub(crate) movement: movement::Buffers,
    formation: formation::Buffers,
    pub(crate) query: query::Buffers,
}

impl Engine {
    pub(crate) fn new(library: Library, space: Space, rate: Rate, state: State) -> Self {
        Self { library, space, rate, state, scratch: Scratch::default() }
    }

    /// Whether a step is waiting for hits.
    #[inline]
    pub(crate) fn is_mid_step(&self) -> bool {
        !self.scratch.schedule.casts.asked.is_empty()
    }

    #[inline]
    pub(crate) fn check_between_steps(&self) -> Result<(), Error> {
        if self.is_mid_step() { Err(Error::MidStep) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn body(&self, actor: ActorId) -> Result<&Body, Error> {
        self.state
            .bodies
            .get(actor.slot())
            .filter(|body| body.id == actor && body.present)
            .ok_or(Error::StaleActor(actor))
    }

    /// An actor's own state and definition, whether or not it is an agent.
    #[inline]
    pub(crate) fn actor(&self, actor: ActorId) -> Result<(&Agent, &AgentDef), Error> {
        let agent = self.state.pages.agent(self.slot(actor)?);
        Ok((agent, &self.library.0.agents[usize::from(agent.def)]))
    }

    #[inline]
    pub(crate) fn agent(&self, actor: ActorId) -> Result<(&Agent, &AgentDef), Error> {
        let (agent, def) = self.actor(actor)?;
        if agent.def == 0 { Err(Error::NotAnAgent(actor)) } else { Ok((agent, def)) }
    }

    /// The slot of an actor that is there.
    #[inline]
    pub(crate) fn slot(&self, actor: ActorId) -> Result<usize, Error> {
        self.body(actor).map(|_| actor.slot())
    }

    #[inline]
    pub(crate) fn agent_slot(&self, actor: ActorId) -> Result<usize, Error> {
        self.agent(actor).map(|_| actor.slot())
    }

    pub(crate) fn agent_mut(&mut self, actor: ActorId) -> Result<&mut Agent, Error> {
        let slot = self.agent_slot(actor)?;
        Ok(self.state.pages.agent_mut(slot))
    }

    /// Every actor and agent, the dead too.
    pub(crate) fn actors(&self) -> impl Iterator<Item = ActorId> + '_ {
        self.state.bodies.iter().filter(|body| body.present).map(|body| body.id)
    }

    /// The world as it stands between steps.
    pub(crate) fn world(&self) -> World<'_> {
        let State { bodies, published, relations, players, squads, places, tick, .. } = &self.state;
        World {
            bodies,
            published,
            grid: None,
            relations,
            players,
            squads,
            places,
            space: &self.space,
            rate: self.rate,
            tick: *tick,
        }
    }

    /// Splits it into what a pass needs: the agents, and each feature's state and buffers.
    #[inline]
    pub(crate) fn split(&mut self) -> (Step<'_, Agent>, &mut Features, &mut FeatureBuffers) {
        let State { bodies, published, relations, players, squads, places, tick, budget, pages, features, .. } =
            &mut self.state;
        let Scratch { grid, schedule, features: buffers, .. } = &mut self.scratch;
        let world = World {
            bodies,
            published,
            grid: Some(grid),
            relations,
            players,
            squads,
            places,
            space: &self.space,
            rate: self.rate,
            tick: *tick,
        };
        let (library, budget) = (&self.library.0, budget.for_actors(pages.slots()));
        (
            Step { world, grid, defs: &library.agents, symbols: &library.symbols, budget, pages, buffers: schedule },
            features,
            buffers,
        )
    }

    /// Forgets the last step's events and all that was worked out from the state, as when that has been replaced.
    pub(crate) fn reset_scratch(&mut self) {
        let Scratch { grid_is_current, schedule, features, events, grid: _, progress: _ } = &mut self.scratch;
        *grid_is_current = false;
        schedule.clear();
        features.perception.invalidate();
        features.squad.invalidate();
        features.movement.invalidate();
        events.clear();
    }
}
