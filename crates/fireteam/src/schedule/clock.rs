//! An agent's own clock, which stops while the agent is paused or asleep.

use serde::{Deserialize, Serialize};

use super::AgentTimers;
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::host::Lod;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// How many ticks it is behind the step's clock, from earlier stops.
    lag: u32,
    /// The step's tick on which it stopped, while it is stopped.
    stopped_at: Option<Tick>,
    pub(crate) lod: Lod,
    /// Whether the game has paused the agent.
    pub(crate) is_paused: bool,
}

impl Clock {
    /// A running clock that shows `now` on the step's `tick`.
    pub(crate) fn showing(now: Tick, tick: Tick) -> Self {
        Self { lag: tick.since(now), ..Self::default() }
    }

    /// The time that it shows on this tick of the step.
    #[inline]
    pub(crate) fn now(&self, tick: Tick) -> Tick {
        Tick(self.stopped_at.unwrap_or(tick).0 - self.lag)
    }

    /// The step's tick on which it shows this time.
    #[inline]
    pub(crate) fn step_tick(&self, own: Tick) -> Tick {
        own.plus(self.lag)
    }

    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped_at.is_some()
    }

    /// Stops or restarts the clock and the agent's timers, after a change of `is_paused` or `lod`.
    pub(crate) fn sync(&mut self, tick: Tick, timers: &mut AgentTimers<'_>) {
        if self.is_paused || self.lod == Lod::Asleep {
            self.stopped_at.get_or_insert(tick);
            timers.page.pause(timers.index);
        } else if let Some(since) = self.stopped_at.take() {
            self.lag += tick.since(since);
            timers.page.resume(timers.index, tick.since(since));
        }
    }

    pub(crate) fn validate(&self, tick: Tick) -> Checked {
        require(self.lag <= self.stopped_at.unwrap_or(tick).min(tick).0, "an agent's clock is before the start")
    }
}
