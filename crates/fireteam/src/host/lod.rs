//! Levels of detail.

use serde::{Deserialize, Serialize};

use crate::base::time::Rate;

/// How many turns a distant agent has in a second, and how many looks at most.
const TURNS: f32 = 2.0;
pub(super) const LOOKS: f32 = 0.5;
/// How many of its turns are added to a time limit, so that what it limits has a turn to start in and one to end in.
pub(super) const GRACE: u32 = 2;
/// How many times as seldom it checks its spot and tells friends of its target.
pub(super) const CHORES: f32 = 10.0;

/// An agent's level of detail: how much work it is worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Lod {
    /// All that its definition asks for.
    #[default]
    Full,
    /// It thinks, steers and aims twice a second, and keeps its velocity in between. It looks on every fourth of those
    /// turns, its position queries are coarser, and its memories and `timeout`s last a second longer. It keeps to the mesh or
    /// the airspace, but walks through others, and fires at most once in a turn.
    Distant,
    /// It stands still, senses nothing, and its clock stops, as in a pause. Others still sense it. The dead do not sleep.
    Asleep,
}

impl Lod {
    /// The ticks from one of its turns to the next.
    pub(crate) fn span(self, rate: Rate) -> u32 {
        if self == Self::Distant { rate.period(TURNS) } else { 1 }
    }
}
