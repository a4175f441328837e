//! What each pass asks for of the agents that it is coming to, so that their memory arrives while it works on others.

use crate::base::cache::prefetch;
use crate::behavior::Agent;

/// One pass's needs. They come in two stages, since where the second lie is written in the first.
pub(super) trait Needs {
    /// Parts of the agent itself.
    fn own(agent: &Agent);
    fn held(agent: &Agent);
}

pub(super) struct Looking;
pub(super) struct Thinking;
pub(super) struct Asking;
pub(super) struct Moving;
pub(super) struct Acting;

impl Needs for Looking {
    fn own(agent: &Agent) {
        prefetch(&agent.brain.sightlines);
        prefetch(&agent.memory);
        prefetch(&agent.aim);
    }

    fn held(agent: &Agent) {
        prefetch(agent.memory.records());
    }
}

impl Needs for Thinking {
    fn own(agent: &Agent) {
        agent.brain.prefetch();
    }

    fn held(agent: &Agent) {
        agent.brain.prefetch_spilled();
        if agent.brain.has_held {
            Acting::own(agent);
            Asking::own(agent);
            prefetch(&agent.mover.trip);
            agent.memory.prefetch_hinted();
        }
    }
}

impl Needs for Asking {
    fn own(agent: &Agent) {
        prefetch(&agent.memory);
        prefetch(&agent.reservations);
        prefetch(&agent.query_state);
        prefetch(&agent.mover.moves);
    }

    fn held(agent: &Agent) {
        agent.memory.prefetch_hinted();
    }
}

impl Needs for Moving {
    fn own(agent: &Agent) {
        prefetch(&agent.mover);
        prefetch(&agent.aim);
    }

    fn held(agent: &Agent) {
        agent.mover.prefetch_corner();
    }
}

impl Needs for Acting {
    fn own(agent: &Agent) {
        prefetch(&agent.attributes);
        prefetch(&agent.memory);
        prefetch(&agent.aim);
        prefetch(&agent.weapon);
    }

    fn held(agent: &Agent) {
        agent.memory.prefetch_hinted();
    }
}
