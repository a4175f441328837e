//! What anyone who was looking could tell of an actor, for replication.

use super::Ai;
use crate::base::time::Tick;
use crate::behavior::{Agent, AgentDef};
use crate::host::Body;

impl Ai {
    /// Every actor that is present, in order of slot, with the time on its clock.
    pub(crate) fn shows(&self) -> impl Iterator<Item = (&Body, &Agent, &AgentDef, Tick)> {
        self.state.bodies.iter().filter(|body| body.present).map(|body| {
            let agent = self.state.agent(body.id.slot());
            (body, agent, &self.library.0.agents[usize::from(agent.def)], agent.clock(self.state.tick))
        })
    }

    pub(crate) fn show(&self, actor: crate::ActorId) -> Option<(&Agent, &AgentDef)> {
        self.actor(actor).ok()
    }
}
