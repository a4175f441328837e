//! Time, which is whole ticks.

use serde::{Deserialize, Serialize};

/// A moment on an agent's own clock, which stands still while the agent is paused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tick(pub(crate) u32);

impl Tick {
    /// Later than any moment that comes.
    pub const NEVER: Self = Self(u32::MAX);

    /// This many ticks later.
    #[must_use]
    pub const fn plus(self, ticks: u32) -> Self {
        Self(self.0.saturating_add(ticks))
    }

    /// How many ticks this is after `earlier`, or zero if it is not after it.
    pub const fn since(self, earlier: Self) -> u32 {
        self.0.saturating_sub(earlier.0)
    }

    /// The next tick of some work that comes every `period` ticks. Agents with different `phase`s fall on different ticks,
    /// which spreads the work.
    pub(crate) fn next_staggered(self, period: u32, phase: u32) -> Self {
        self.plus(period - (self.0 % period + phase % period) % period)
    }
}

/// Ticks a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rate(pub(crate) f32);

impl Rate {
    /// The nearest whole number of ticks. A negative time is none.
    pub(crate) fn ticks(self, seconds: f32) -> u32 {
        (seconds * self.0 + 0.5) as u32
    }

    pub(crate) fn seconds(self, ticks: u32) -> f32 {
        ticks as f32 / self.0
    }

    /// The ticks between two runs of something that happens this many times a second.
    pub(crate) fn period(self, per_second: f32) -> u32 {
        self.ticks(1.0 / per_second).max(1)
    }
}
