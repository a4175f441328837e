//! An agent's own clock, which stops while the agent is paused or asleep.

use serde::{Deserialize, Serialize};

use super::AgentTimers;
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::host::Lod;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// How many ticks it is behind the step's clock, from earlier stops. One that has come from an older world is ahead.
    lag: i32,
    /// The step's tick on which it stopped, while it is stopped.
    stopped_at: Option<Tick>,
    pub(crate) lod: Lod,
    /// Whether the game has paused the agent.
    pub(crate) is_paused: bool,
}

impl Clock {
    /// A running clock that shows `now` on the step's `tick`.
    pub(crate) fn showing(now: Tick, tick: Tick) -> Self {
        Self {
            lag: (i64::from(tick.0) - i64::from(now.0)).clamp(i32::MIN.into(), i32::MAX.into()) as i32,
            ..Self::default()
        }
    }

    /// The time that it shows on this tick of the step.
    #[inline]
    pub(crate) fn now(&self, tick: Tick) -> Tick {
        Tick(self.stopped_at.unwrap_or(tick).0.saturating_sub_signed(self.lag))
    }

    /// The step's tick on which it shows this time.
    #[inline]
    pub(crate) fn step_tick(&self, own: Tick) -> Tick {
        if own == Tick::NEVER { own } else { Tick(own.0.saturating_add_signed(self.lag)) }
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
            self.lag = self.lag.saturating_add_unsigned(tick.since(since));
            timers.page.resume(timers.index, tick.since(since));
        }
    }

    pub(crate) fn validate(&self, tick: Tick) -> Checked {
        require(
            i64::from(self.lag) <= self.stopped_at.unwrap_or(tick).min(tick).0.into(),
            "an agent's clock is before the start",
        )
    }
}
