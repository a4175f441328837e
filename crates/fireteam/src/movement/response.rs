//! Learns how a body responds to the velocities that are asked of it.
//!
//! A controller may act some ticks late, or smooth its input. That is its *lag*: the body goes on for a while after it has
//! been told to stop, so a mover steers from where its body will then be. It may also have less *grip* than the
//! definition's acceleration, and a mover then plans with what it has.

use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::base::math;
use crate::nav::Carry;

/// The longest lag that is believed, in seconds. With more, a body that is jostled is taken for a sluggish one.
const MAX_LAG: f32 = 0.5;
/// A lag of fewer seconds than this is not worth allowing for.
const SHORTEST_LAG: f32 = 0.008;
/// The change of velocity over which the lag is mostly learnt anew, in metres a second. With more, a body is still
/// unknown at its first corner. With less, a bump upsets the estimate.
const LAG_MEMORY: f32 = 1.5;
/// Velocities that differ by less than this many metres a second count as the same. With less, rounding teaches.
const SAME_VELOCITY: f32 = 0.04;
/// A mover asks for this many times the grip that it knows of, so that it finds out when there is more.
const GRIP_HEADROOM: f32 = 1.1;
/// A body may be slipping if it gains a share of what is asked of it that is in this range. Below it, the body has yet to
/// start.
const SLIPPING_SHARES: Range<f32> = 0.1..0.75;
/// A body that gains a little more on each tick is smoothing, and not slipping. Its gain grows by at least this share of
/// what it falls behind by.
const SMOOTHING_GROWTH: f32 = 0.02;
/// A slipping body gains along its shortfall, to within this cosine. One that is sliding round something does not.
const SLIPPING_COS: f32 = 0.95;
/// A body that has shown more grip before must slip for this many seconds beyond its lag. With less, a body that is still
/// acting on a gentler intent seems to slip.
const SLIP_SECONDS: f32 = 0.1;
/// A change of velocity that is this many times what the definition's acceleration gives is a push or a crash.
const JOLT: f32 = 2.0;
/// The seconds after a jolt or a slip in which the body's shortfall says nothing of its lag.
const UPSET_SECONDS: f32 = 1.0;
/// The least grip that is believed, as a share of the definition's acceleration.
const MIN_GRIP_SHARE: f32 = 0.15;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Response {
    /// In seconds.
    lag: f32,
    /// For how many seconds more nothing is learnt of the lag.
    upset: f32,
    /// The highest acceleration that the body has shown, or that it has now if it has been seen to slip.
    grip: f32,
    has_slipped: bool,
    /// For how many seconds it has seemed to slip.
    slipping: f32,
    /// The body's velocity at the last update, and its acceleration.
    observed: Vec2,
    observed_rate: f32,
    /// The velocity that had then been asked of it.
    asked: Vec2,
}

/// What a body did in one update, along the way that its velocity changed.
struct Sample {
    seconds: f32,
    /// Its acceleration, and that of the update before.
    rate: f32,
    last_rate: f32,
    /// The acceleration of what was asked of it.
    asked_rate: f32,
    /// How far its velocity is behind what was asked, and the same in any direction.
    behind: f32,
    shortfall: f32,
}

impl Response {
    /// Takes in the velocity that was asked for over the last `seconds`, and the one that the body had. `defined` is the
    /// definition's acceleration.
    #[inline]
    pub(super) fn observe(&mut self, asked: Vec2, observed: Vec2, defined: f32, seconds: f32) {
        let change = observed - std::mem::replace(&mut self.observed, observed);
        let asked_change = asked - std::mem::replace(&mut self.asked, asked);
        let shortfall = asked - observed;
        let is_trailing = shortfall.length_squared() > SAME_VELOCITY * SAME_VELOCITY;
        if !is_trailing && self.lag == 0.0 && !self.has_slipped {
            return;
        }
        let direction = change.normalize_or_zero();
        let rate = change.length() / seconds;
        let sample = Sample {
            seconds,
            rate,
            last_rate: std::mem::replace(&mut self.observed_rate, rate),
            asked_rate: asked_change.dot(direction) / seconds,
            behind: shortfall.dot(direction),
            shortfall: shortfall.length(),
        };
        let is_jolted = rate > JOLT * defined && sample.behind < 0.0;
        self.upset = if is_jolted { UPSET_SECONDS } else { math::max(self.upset - seconds, 0.0) };
        let is_following = if is_trailing { sample.behind > 0.0 } else { sample.asked_rate * seconds > SAME_VELOCITY };
        if is_following && rate > 0.0 {
            self.learn_grip(&sample);
            self.learn_lag(&sample);
        } else {
            self.slipping = 0.0;
        }
    }

    /// A body slips if its acceleration stays the same, and well short of what is asked.
    fn learn_grip(&mut self, sample: &Sample) {
        let Sample { seconds, rate, last_rate, asked_rate, behind, shortfall } = *sample;
        let seems_to_slip = SLIPPING_SHARES.contains(&(rate / asked_rate))
            && (rate - last_rate).abs() < SMOOTHING_GROWTH * (asked_rate - rate)
            && behind > SLIPPING_COS * shortfall;
        self.slipping = if seems_to_slip { self.slipping + seconds } else { 0.0 };
        let has_shown_no_more = self.grip < GRIP_HEADROOM * rate;
        if seems_to_slip && has_shown_no_more || self.slipping > self.lag + SLIP_SECONDS {
            self.grip = rate;
            self.has_slipped = true;
            self.upset = UPSET_SECONDS;
        }
        // A single jolt shows no grip.
        self.grip = math::max(self.grip, math::min(rate, last_rate));
    }

    /// While a body speeds up, it is behind by its lag times its acceleration.
    fn learn_lag(&mut self, sample: &Sample) {
        let lag = (sample.behind / sample.rate).clamp(0.0, MAX_LAG);
        // Once no more is asked, the shortfall dwindles whatever the lag is.
        if self.upset == 0.0 && self.slipping == 0.0 && (sample.asked_rate > 0.0 || lag > self.lag) {
            self.lag += (lag - self.lag) * math::min(sample.rate * sample.seconds / LAG_MEMORY, 1.0);
        }
    }

    /// The acceleration to plan with, for a mover whose definition has this one.
    #[inline]
    pub(super) fn acceleration(&self, defined: f32) -> f32 {
        if self.has_slipped { (GRIP_HEADROOM * self.grip).clamp(MIN_GRIP_SHARE * defined, defined) } else { defined }
    }

    /// In seconds.
    #[inline]
    pub(super) fn lag(&self) -> f32 {
        self.lag
    }

    /// How far the body would still go if it were told to stand.
    #[inline]
    pub(super) fn coast(&self) -> Vec2 {
        if self.lag < SHORTEST_LAG {
            return Vec2::ZERO;
        }
        // It is on its way to the velocity that was asked, unless something holds it back.
        let catching_up = (self.asked - self.observed).clamp_length_max(self.observed_rate * self.lag);
        (self.observed + catching_up / 2.0) * self.lag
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

    /// What it has learnt, if anything, for an explanation.
    pub(super) fn describe(&self, defined: f32) -> Option<String> {
        let lag = (self.lag >= SHORTEST_LAG).then(|| format!("lags by {:.2} s", self.lag));
        let grip = (self.acceleration(defined) < defined).then(|| format!("has a grip of {:.1} m/s²", self.grip));
        let found = Vec::from_iter(lag.into_iter().chain(grip));
        (!found.is_empty()).then(|| format!("its body {}", found.join(" and ")))
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_size = |number: f32| (0.0..=f32::MAX).contains(&number);
        (0.0..=MAX_LAG).contains(&self.lag)
            && is_size(self.grip)
            && is_size(self.observed_rate)
            && self.observed.is_finite()
            && self.asked.is_finite()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: f32 = 1.0 / 60.0;

    /// Starts, runs and stops at up to 20 m/s². `body` takes the speeds that have been asked so far, and its own.
    fn run(response: &mut Response, body: impl Fn(&[f32], f32) -> f32) -> (f32, f32) {
        let mut asked = vec![0.0f32; 30];
        let mut speed = 0.0;
        for tick in 0..360 {
            let (last, most) = (asked[asked.len() - 1], response.acceleration(20.0) * TICK);
            asked.push(last + (if tick < 180 { 6.0 } else { 0.0 } - last).clamp(-most, most));
            speed = body(&asked, speed);
            let noise = (tick * 7 % 5) as f32 * 1e-5;
            response.observe(Vec2::X * asked[asked.len() - 1], Vec2::X * (speed + noise), 20.0, TICK);
        }
        (response.lag, response.acceleration(20.0))
    }

    fn learnt(body: impl Fn(&[f32], f32) -> f32) -> (f32, f32) {
        run(&mut Response::default(), body)
    }

    #[test]
    fn a_delay_and_a_smoothing_are_lag_and_cost_no_grip() {
        assert_eq!(learnt(|asked, _| asked[asked.len() - 1]), (0.0, 20.0));
        let (lag, acceleration) = learnt(|asked, _| asked[asked.len() - 4]);
        assert!((0.035..=0.051).contains(&lag) && acceleration == 20.0, "{lag} {acceleration}");
        let (lag, acceleration) = learnt(|asked, speed| speed + (asked[asked.len() - 1] - speed) * TICK / 0.2);
        assert!((0.16..=0.2).contains(&lag) && acceleration == 20.0, "{lag} {acceleration}");
    }

    #[test]
    fn a_lack_of_grip_is_learnt_and_forgotten_once_it_ends() {
        let mut response = Response::default();
        let (_, on_ice) =
            run(&mut response, |asked, speed| speed + (asked[asked.len() - 4] - speed).clamp(-5.0 * TICK, 5.0 * TICK));
        assert!((5.0..6.5).contains(&on_ice), "{on_ice}");
        let (_, ashore) = run(&mut response, |asked, _| asked[asked.len() - 1]);
        assert_eq!(ashore, 20.0);
    }

    #[test]
    fn a_body_that_is_held_back_teaches_nothing() {
        let (lag, acceleration) = learnt(|_, _| 0.0);
        assert!(lag < SHORTEST_LAG && acceleration == 20.0);
    }
}
