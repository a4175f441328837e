//! What each pass reads of an agent ahead of working on it.
//!
//! With thousands of agents, a turn is mostly spent waiting for memory. These reads do not wait on each other, so their cache
//! misses overlap, where the work's would come one after another. Their sums mean nothing.

use crate::brain::Agent;

pub(super) fn for_looking(agent: &Agent) -> u32 {
    agent.lag ^ agent.brain.touch() ^ agent.memory.touch() ^ agent.aim.yaw.to_bits()
}

pub(super) fn for_thinking(agent: &Agent) -> u32 {
    let holdings = || {
        let flags =
            [agent.stake.permit.is_some(), agent.mover.owner == agent.inquiry.owner, agent.mover.trip.is_some()];
        for_acting(agent) ^ for_asking(agent) ^ flags.map(u32::from).iter().sum::<u32>()
    };
    agent.lag ^ agent.brain.touch() ^ if agent.brain.has_held { holdings() } else { 0 }
}

pub(super) fn for_moving(agent: &Agent) -> u32 {
    agent.lag ^ agent.mover.touch() ^ agent.aim.yaw.to_bits()
}

pub(super) fn for_acting(agent: &Agent) -> u32 {
    agent.lag ^ agent.traits.touch() ^ agent.aim.yaw.to_bits() ^ agent.weapon.touch() ^ agent.memory.touch_favourite()
}

pub(super) fn for_asking(agent: &Agent) -> u32 {
    let flags = [agent.stake.spot.is_some(), agent.inquiry.request.is_some(), agent.mover.moves.is_some()];
    agent.lag ^ agent.memory.touch_favourite() ^ flags.map(u32::from).iter().sum::<u32>()
}
