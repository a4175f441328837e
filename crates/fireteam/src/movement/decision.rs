//! What a walker has decided to do about its neighbours, which it keeps to for a few ticks.
//!
//! Finding neighbours and choosing a way among them is most of a crowd's cost, and need not be done on every tick. The limits
//! that keep bodies apart are still worked out on every tick, from where the nearest neighbours are by then.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::AvoidanceState;
use super::crowd::{Neighbour, OBSTACLE_SLOT};
use super::inertia::Inertia;
use crate::base::time::Tick;
use crate::host::View;

/// How many times a second a walker decides. Fewer is cheaper, and makes a queue surge and stop.
const DECISION_RATE: f32 = 20.0;
/// How many neighbours a decision can watch. As many equal bodies can touch one. With more so near, the walker decides on every tick.
const MAX_WATCHED: usize = 6;
/// The speed that a neighbour is allowed for gaining before the next decision, in metres a second. More watches more neighbours.
const SPEED_ALLOWANCE: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Decision {
    /// When the next is due, on the agent's clock.
    until: Tick,
    /// The velocity that was chosen. It counts only if neighbours kept the walker from its preferred one.
    pub(super) velocity: Vec2,
    /// The slots of the neighbours who may set a limit before then, and of the nearest agent, who shows that it is in a queue.
    watched: [u32; MAX_WATCHED],
    count: u8,
}

impl Decision {
    /// `None` if there are too many neighbours to watch.
    pub(super) fn new(
        velocity: Vec2,
        others: &[Neighbour<'_>],
        max_speed: f32,
        inertia: Inertia,
        view: &View<'_>,
    ) -> Option<Self> {
        let until = view.next_staggered(DECISION_RATE);
        let seconds = view.world.rate.seconds(until.since(view.now));
        let own_reach = inertia.stopping_distance(max_speed) + (max_speed + SPEED_ALLOWANCE) * seconds;
        let nearest_agent = others.iter().find(|other| other.avoidance.is_some()).map(|other| other.slot);
        let matters = |other: &&Neighbour<'_>| {
            let approach = -other.velocity.dot(other.direction) * seconds;
            let may_limit = other.gap + other.stopping_offset() < own_reach + approach;
            may_limit && other.slot != OBSTACLE_SLOT || Some(other.slot) == nearest_agent
        };
        let mut decision = Self { until, velocity, ..Self::default() };
        for other in others.iter().filter(matters) {
            *decision.watched.get_mut(usize::from(decision.count))? = other.slot;
            decision.count += 1;
        }
        Some(decision)
    }

    /// Whether the next is not yet due. One from a damaged save may claim to last for longer than any can.
    pub(super) fn stands(&self, view: &View<'_>) -> bool {
        view.now < self.until && view.world.rate.seconds(self.until.since(view.now)) < 2.0 / DECISION_RATE
    }

    pub(super) fn watched(&self) -> &[u32] {
        &self.watched[..MAX_WATCHED.min(self.count.into())]
    }

    /// Shows others what the walker did when it decided, and returns the velocity that it wants now.
    pub(super) fn keep_to(&self, avoidance: &mut AvoidanceState, before: &AvoidanceState) -> Vec2 {
        avoidance.urgency = before.urgency;
        avoidance.is_impeded = before.is_impeded;
        avoidance.last_flow = avoidance.last_flow.max(before.last_flow);
        if before.is_impeded { self.velocity } else { avoidance.preferred_velocity }
    }
}
