//! Wakes the agents who must notice a death or a change of sides at once.

use super::memory::short_id;
use super::{Buffers, Observer};
use crate::base::cache::prefetch;
use crate::schedule::{Step, Work};

/// With more changes of side than this in a step, everyone looks, which is quicker than finding who is near each.
const MANY_CHANGES: usize = 32;
/// How many agents ahead a memory is prefetched. Nearer leaves too little time for it to arrive.
const AHEAD: usize = 12;

/// Wakes the agents who have one of the dead on record, or as their target.
pub(crate) fn wake_for_deaths<A: Observer>(step: &mut Step<'_, A>, buffers: &mut Buffers, dead: &[u32]) {
    let slots = step.world.bodies.len();
    let has_died = &mut buffers.has_died;
    has_died.clear();
    has_died.resize(slots, false);
    for slot in dead {
        has_died[usize::from(short_id(*slot))] = true;
    }
    for slot in 0..slots {
        if slot + AHEAD < slots {
            prefetch(&step.agent(slot + AHEAD).memory().short_ids);
            step.agent(slot + AHEAD).prefetch_target_key();
        }
        let agent = step.agent(slot);
        let mut known =
            agent.memory().short_ids.iter().copied().chain(agent.target().map(|target| short_id(target.index)));
        if known.any(|id| has_died.get(usize::from(id)) == Some(&true)) {
            step.pages.wake(Work::Upkeep, slot);
        }
    }
}

/// Wakes the agents who may be affected by a change of relation. `changed` has the slots whose team or tags have changed.
pub(crate) fn wake_for_changes<A: Observer>(step: &mut Step<'_, A>, changed: &[u32], relations_changed: bool) {
    let everyone_looks = relations_changed || changed.len() > MANY_CHANGES;
    let bodies = step.world.bodies;
    for (slot, body) in bodies.iter().enumerate() {
        let (agent, mut timers) = step.pages.agent_and_timers(slot);
        let senses = agent.senses(&step.defs[usize::from(agent.def_index())]);
        if !agent.memory().records().is_empty() || senses.target.is_some() {
            timers.wake(Work::Upkeep);
        }
        let Some(sight) = &senses.def.sight else { continue };
        let is_in_range = |other: &u32| {
            let distance = bodies[*other as usize].position.distance(body.position);
            [sight.radius, sight.lose_radius].iter().any(|radius| distance <= senses.numbers[*radius])
        };
        if everyone_looks || changed.iter().any(is_in_range) {
            timers.wake(Work::Look);
        }
    }
}
