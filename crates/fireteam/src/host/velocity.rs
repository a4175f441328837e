//! Works a body's velocity out from the positions that the game gives.
//!
//! Most games give one position for each tick, or for every few, and the velocity is then their difference. A game that
//! gives one for each frame gives them unevenly: at 45 frames a second, three equal strides come 1, 1 and 2 ticks apart.
//! The direction of each stride is still right, so only the speed is smoothed.

use serde::{Deserialize, Serialize};

use crate::base::math::Vec3;
use crate::base::time::{Rate, Tick};

/// A move faster than this, in metres a second, is a jump to a new place and implies no velocity.
pub(crate) const TELEPORT_SPEED: f32 = 150.0;
/// The longest that a velocity is believed for when no new position comes, in seconds.
pub(crate) const LONGEST_GAP: f32 = 0.25;
/// For how many seconds after a sign of unevenness the speed is smoothed. At 59 frames a second there is one each second.
const UNEVEN: f32 = 3.0;
/// The time constant of each of the two smoothing stages, in seconds. More is steadier, and slower to follow a change.
const SMOOTHING: f32 = 0.12;

/// Running sums of a body's strides, in which older ones count for less.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Strides {
    /// The first stage, and then the second, which sums the first.
    metres: [f32; 2],
    seconds: [f32; 2],
}

impl Strides {
    /// As if it had gone at this speed for a long time, in strides of this many seconds.
    fn steady(speed: f32, seconds: f32) -> Self {
        let weight = (SMOOTHING + seconds) / seconds;
        let seconds = [seconds * weight, seconds * weight * weight];
        Self { metres: seconds.map(|seconds| speed * seconds), seconds }
    }

    fn plus(self, metres: f32, seconds: f32) -> Self {
        let kept = SMOOTHING / (SMOOTHING + seconds);
        let add = |[first, second]: [f32; 2], new: f32| [first * kept + new, (second + first) * kept + new];
        Self { metres: add(self.metres, metres), seconds: add(self.seconds, seconds) }
    }
}

/// What it takes to work a velocity out as positions come in, so that the step need not visit bodies that stand still.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PositionHistory {
    /// The position before the present one, and how many ticks earlier it was.
    before: (Vec3, u32),
    /// The last tick for which the game gave the velocity itself.
    pub(super) given: Tick,
    /// Until when its positions count as uneven.
    uneven_until: Tick,
    /// While they do, its strides up to the position before.
    strides: Strides,
}

impl PositionHistory {
    /// Moves on to a new tick, `gap` ticks after the one that the present `position` was for.
    #[inline]
    pub(super) fn advance(&mut self, position: Vec3, gap: u32, coming: Tick, rate: Rate) {
        // After a long silence the actor has only just set off.
        let has_rested = gap > 1 && gap > rate.ticks(LONGEST_GAP);
        let (earlier, last_gap) = std::mem::replace(&mut self.before, (position, if has_rested { 1 } else { gap }));
        let is_uneven = gap != last_gap && last_gap > 0 && !has_rested;
        if coming < self.uneven_until || is_uneven {
            self.add_stride(earlier.distance(position), rate.seconds(last_gap), has_rested, coming);
        }
        if is_uneven {
            self.uneven_until = coming.plus(rate.ticks(UNEVEN));
        }
    }

    fn add_stride(&mut self, metres: f32, seconds: f32, has_rested: bool, coming: Tick) {
        self.strides = if has_rested || metres == 0.0 || metres > TELEPORT_SPEED * seconds {
            Strides::default()
        } else if coming < self.uneven_until {
            self.strides.plus(metres, seconds)
        } else {
            Strides::steady(metres / seconds, seconds)
        };
    }

    /// Notes that a second position has come for one tick, as it does with more frames than ticks.
    pub(super) fn note_extra_position(&mut self, velocity: Vec3, coming: Tick, rate: Rate) {
        if coming >= self.uneven_until {
            let speed = velocity.length();
            self.strides = if speed > 0.0 { Strides::steady(speed, rate.seconds(1)) } else { Strides::default() };
        }
        self.uneven_until = coming.plus(rate.ticks(UNEVEN));
    }

    /// The velocity that a position for tick `coming` implies, and for how many ticks that holds.
    #[inline]
    pub(super) fn velocity(&self, position: Vec3, coming: Tick, rate: Rate) -> Option<(Vec3, u32)> {
        let (before, gap) = self.before;
        if self.given == coming || gap == 0 {
            return None;
        }
        let velocity = (position - before) * (rate.0 / gap as f32);
        if velocity.length_squared() > TELEPORT_SPEED * TELEPORT_SPEED {
            return Some((Vec3::ZERO, gap));
        }
        if coming >= self.uneven_until {
            return Some((velocity, gap));
        }
        let Strides { metres, seconds } = self.strides.plus(before.distance(position), rate.seconds(gap));
        Some((velocity.normalize_or_zero() * (metres[1] / seconds[1]), gap + 1))
    }
}
