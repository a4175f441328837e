//! Levels of detail.

use serde::{Deserialize, Serialize};

use crate::base::time::Rate;

/// How many times a second a distant agent is updated. Fewer is cheaper, and lets it stray further between updates.
const DISTANT_UPDATE_RATE: f32 = 2.0;

/// The most times a second that a distant agent looks. Fewer is cheaper, and slower to notice anyone.
pub(super) const DISTANT_LOOK_RATE: f32 = 0.5;

/// How many of a distant agent's updates are added to a time limit, so that a task has one to start in and one to end in.
pub(super) const GRACE_UPDATES: u32 = 2;

/// How many times less often a distant agent checks its spot and tells friends of its target.
const DISTANT_SLOWDOWN: f32 = 10.0;

/// An agent's level of detail: how much work it is worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Lod {
    /// All that its definition asks for.
    #[default]
    Full,
    /// It thinks, steers and aims twice a second, and keeps its velocity in between. It looks on every fourth of those
    /// turns, its position queries are coarser, and its memories and `timeout`s last a second longer. It is slower to
    /// hear, to check its spot, to retry a query and to tell friends of its target. It keeps to the mesh or the airspace,
    /// queues but does not steer round others, and fires at most once in a turn.
    Distant,
    /// It stands still, senses nothing, and its clock stops, as in a pause. Others still sense it. The dead do not sleep.
    Asleep,
}

impl Lod {
    /// The seconds between two routine checks, which a distant agent makes less often.
    pub(crate) fn slowed(self, seconds: f32) -> f32 {
        if self == Self::Distant { seconds * DISTANT_SLOWDOWN } else { seconds }
    }

    /// The ticks from one of its updates to the next.
    pub(crate) fn span(self, rate: Rate) -> u32 {
        if self == Self::Distant { rate.period(DISTANT_UPDATE_RATE) } else { 1 }
    }
}
