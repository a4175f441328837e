//! What an agent is doing and why, and whether the state is sound.

use super::Ai;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::debug::{self, Explanation};
use crate::host::Value;
use crate::host::item::Item;
use crate::movement;
use crate::world::Engine;

impl Ai {
    /// Puts an event of the game's own in the recording that is being made, such as a player's shot or a death. A replay has it
    /// among the last step's. It changes nothing else.
    pub fn record_report(&mut self, report: &crate::host::Report) -> Result<(), Error> {
        self.command(super::Command::RecordReport(std::borrow::Cow::Borrowed(report))).map(drop)
    }

    /// Puts an actor's health in the recording that is being made, for the replay page. Call it when that changes. It changes
    /// nothing else.
    pub fn record_health(&mut self, actor: ActorId, health: f32, full: f32) -> Result<(), Error> {
        self.command(super::Command::RecordHealth(actor, health, full))?.body(actor).map(drop)
    }
    /// What an agent is doing and why. Actors are called by their entity ids, or else their handles.
    pub fn explain(&self, agent: ActorId) -> Result<Explanation, Error> {
        self.explain_with_names(agent, |actor| self.usual_name(actor))
    }

    /// What an agent is doing and why, with the game's own names for actors.
    pub fn explain_with_names(&self, agent: ActorId, name: impl Fn(ActorId) -> String) -> Result<Explanation, Error> {
        debug::explain(self.engine(), agent, &name)
    }

    pub(crate) fn usual_name(&self, actor: ActorId) -> String {
        self.entity(actor).ok().flatten().map_or_else(|| actor.to_string(), |entity| format!("entity {entity}"))
    }

    /// Text and shapes that show how an actor stands, for the game's own debug drawing. It costs nothing for those that
    /// are not asked about. `name` gives the game's name for any actor.
    pub fn inspect(&self, actor: ActorId, name: impl Fn(ActorId) -> String) -> Result<Vec<Item>, Error> {
        debug::inspect(self.engine(), actor, &name)
    }

    /// The value of an expression for an actor, where a test is 1 or 0. It is for tests and consoles: it is compiled at each
    /// call, and reads others as they really are. `names` gives the value of any name that is none of the actor's keys.
    pub fn evaluate(
        &self,
        actor: ActorId,
        expression: &str,
        names: impl Fn(&str) -> Option<Value>,
    ) -> Result<f32, Error> {
        debug::evaluate(self.engine(), actor, expression, &names)
    }

    /// Each door and lift, as the game has said that it stands.
    pub fn inspect_devices(&self) -> Vec<Item> {
        movement::describe::device_items(&self.engine().state.features.movement, &self.engine().space)
    }

    /// Each haze, and for each search, the places where its target could be.
    pub fn inspect_senses(&self) -> Vec<Item> {
        let Engine { state, space, .. } = self.engine();
        state.features.perception.clarity.items(space).chain(state.features.search.items(space)).collect()
    }

    /// Checks between steps that the whole state agrees with itself. It is slow, so it is for tests: an error is a fault in fireteam.
    pub fn validate(&self) -> Result<(), Error> {
        let Engine { state, library, .. } = self.engine();
        self.engine().check_between_steps()?;
        state.validate(library.0.agents.len()).map_err(Error::Inconsistent)?;
        state
            .validate_against(&library.0, |agent| Some((agent.def, agent.controller.clone())))
            .map_err(Error::Inconsistent)
    }
}
