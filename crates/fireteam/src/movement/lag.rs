//! Learns how far a body trails behind the velocities that are asked of it.
//!
//! A controller may act some ticks late, smooth its input, or have less grip than the definition says. In each case the
//! body goes on for a while after it has been told to stop. So a mover steers from where its body will then be.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::base::math;
use crate::nav::Carry;

/// The longest lag that is believed, in seconds. With more, a body that is jostled is taken for a sluggish one.
const MAX_LAG: f32 = 0.5;
/// The change of velocity over which the estimate mostly renews itself, in metres a second. With more, a body is still
/// unknown at its first corner. With less, a bump upsets the estimate.
const MEMORY: f32 = 1.5;
/// Velocities that differ by less than this many metres a second count as the same. With less, rounding teaches.
const SAME_VELOCITY: f32 = 0.04;
/// A lag of fewer seconds than this is not worth allowing for.
const SHORTEST_LAG: f32 = 0.008;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lag {
    seconds: f32,
    /// The body's velocity at the last update.
    observed: Vec2,
    /// The velocity that had then been asked of it.
    asked: Vec2,
}

impl Lag {
    /// Takes in the velocity that was asked for over the last `seconds`, and the one that the body had.
    ///
    /// While a body catches up, the distance that it loses is its lag times the velocity that it gains. Any other change
    /// is a bump or a push, and teaches nothing.
    #[inline]
    pub(super) fn observe(&mut self, asked: Vec2, observed: Vec2, seconds: f32) {
        let gain = observed - std::mem::replace(&mut self.observed, observed);
        let asked_change = asked - std::mem::replace(&mut self.asked, asked);
        let shortfall = asked - observed;
        let is_trailing = shortfall.length_squared() > SAME_VELOCITY * SAME_VELOCITY;
        if !is_trailing && self.seconds == 0.0 {
            return;
        }
        let gained = gain.length();
        let is_catching_up = is_trailing && shortfall.dot(gain) > 0.0;
        let is_keeping_up = !is_trailing && asked_change.length_squared() > SAME_VELOCITY * SAME_VELOCITY;
        if gained > 0.0 && (is_catching_up || is_keeping_up) {
            let sample = (shortfall.dot(gain) * seconds / (gained * gained)).clamp(0.0, MAX_LAG);
            self.seconds += (sample - self.seconds) * math::min(gained / MEMORY, 1.0);
        }
    }

    /// How far the body would still go if it were told to stand.
    #[inline]
    pub(super) fn coast(&self) -> Vec2 {
        if self.seconds < SHORTEST_LAG { Vec2::ZERO } else { self.observed * self.seconds }
    }

    /// Notes that the body has been given this velocity by something other than its mover.
    pub(super) fn restart(&mut self, velocity: Vec2) {
        self.observed = velocity;
        self.asked = velocity;
    }

    pub(super) fn carry(&mut self, carry: &Carry<'_>) {
        carry.turn(&mut self.observed);
        carry.turn(&mut self.asked);
    }

    pub(super) fn is_valid(&self) -> bool {
        (0.0..=MAX_LAG).contains(&self.seconds) && self.observed.is_finite() && self.asked.is_finite()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: f32 = 1.0 / 60.0;

    /// The lag that is learnt from a start and two seconds' run. `body` takes the velocities asked so far, and its own.
    fn learnt(body: impl Fn(&[f32], f32) -> f32) -> f32 {
        let mut lag = Lag::default();
        let mut asked = vec![0.0; 30];
        let mut speed = 0.0;
        for tick in 1..150 {
            asked.push(math::min(tick as f32 * 20.0 * TICK, 6.0));
            speed = body(&asked, speed);
            lag.observe(Vec2::X * asked[asked.len() - 1], Vec2::X * speed, TICK);
        }
        lag.seconds
    }

    #[test]
    fn it_learns_a_delay_a_smoothing_and_a_lack_of_grip() {
        assert_eq!(learnt(|asked, _| asked[asked.len() - 1]), 0.0);
        let delayed = learnt(|asked, _| asked[asked.len() - 4]);
        assert!((0.035..=0.05).contains(&delayed), "{delayed}");
        let smoothed = learnt(|asked, speed| speed + (asked[asked.len() - 1] - speed) * TICK / 0.2);
        assert!((0.16..=0.2).contains(&smoothed), "{smoothed}");
        let slipping = learnt(|asked, speed| math::min(speed + 8.0 * TICK, asked[asked.len() - 1]));
        assert!((0.15..=0.3).contains(&slipping), "{slipping}");
    }

    #[test]
    fn a_body_that_is_held_back_is_not_taken_to_lag() {
        assert_eq!(learnt(|_, _| 0.0), 0.0);
    }
}
