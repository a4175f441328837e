//! Learns how a body responds to the velocities that are asked of it.
//!
//! A controller may act some ticks late, or smooth its input. That is its *lag*: the body goes on for a while after it has
//! been told to stop, so a mover steers from where its body will then be. It may also have less *grip* than the
//! definition's acceleration, and a mover then plans with what it has.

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
/// A body may be slipping if it gains less than this share of what is added to the velocity asked of it.
const SLIPPING_SHARE: f32 = 0.75;
/// A body that gains a little more on each tick is smoothing, and not slipping. Its gain grows by at least this share of
/// what it falls behind by.
const SMOOTHING_GROWTH: f32 = 0.02;
/// A slipping body gains along its shortfall, to within this cosine. One that is sliding round something does not.
const SLIPPING_COS: f32 = 0.95;
/// How much of the way the grip goes to what a slipping body shows, in one update. With more, one bump costs it its grip.
const GRIP_LEARNING: f32 = 0.4;
/// The least grip that is believed, as a share of the definition's acceleration.
const MIN_GRIP_SHARE: f32 = 0.15;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Response {
    /// In seconds.
    lag: f32,
    /// In metres a second each second. It is zero unless the body has been seen to slip.
    grip: f32,
    /// The body's velocity at the last update, and how much that had changed.
    observed: Vec2,
    gained: f32,
    /// The velocity that had then been asked of it.
    asked: Vec2,
}

impl Response {
    /// Takes in the velocity that was asked for over the last `seconds`, and the one that the body had.
    #[inline]
    pub(super) fn observe(&mut self, asked: Vec2, observed: Vec2, seconds: f32) {
        let gain = observed - std::mem::replace(&mut self.observed, observed);
        let asked_gain = asked - std::mem::replace(&mut self.asked, asked);
        let shortfall = asked - observed;
        let is_trailing = shortfall.length_squared() > SAME_VELOCITY * SAME_VELOCITY;
        if !is_trailing && self.lag == 0.0 && self.grip == 0.0 {
            return;
        }
        let gained = gain.length();
        let last_gained = std::mem::replace(&mut self.gained, gained);
        let is_catching_up = is_trailing && shortfall.dot(gain) > 0.0;
        let is_keeping_up = !is_trailing && asked_gain.length_squared() > SAME_VELOCITY * SAME_VELOCITY;
        // Any other change is a bump or a push, and teaches nothing.
        if gained == 0.0 || !is_catching_up && !is_keeping_up {
            return;
        }

        // While a body catches up, the distance that it loses is its lag times the velocity that it gains.
        let behind = shortfall.dot(gain) / gained;
        let lag = (behind * seconds / gained).clamp(0.0, MAX_LAG);
        let added = asked_gain.dot(gain) / gained;
        // Once no more is asked, the shortfall dwindles whatever the lag is.
        if added > 0.0 || lag > self.lag {
            self.lag += (lag - self.lag) * math::min(gained / LAG_MEMORY, 1.0);
        }

        let is_slipping = gained < SLIPPING_SHARE * added
            && (gained - last_gained).abs() < SMOOTHING_GROWTH * (added - gained)
            && behind > SLIPPING_COS * shortfall.length();
        if is_slipping {
            let known = if self.grip == 0.0 { added / seconds } else { self.grip };
            self.grip = known + (gained / seconds - known) * GRIP_LEARNING;
        }
        if self.grip > 0.0 {
            // A single jolt shows no grip.
            self.grip = math::max(self.grip, math::min(gained, last_gained) / seconds);
        }
    }

    /// The acceleration to plan with, for a mover whose definition has this one.
    #[inline]
    pub(super) fn acceleration(&self, defined: f32) -> f32 {
        if self.grip == 0.0 { defined } else { (GRIP_HEADROOM * self.grip).clamp(MIN_GRIP_SHARE * defined, defined) }
    }

    /// How far the body would still go if it were told to stand.
    #[inline]
    pub(super) fn coast(&self) -> Vec2 {
        if self.lag < SHORTEST_LAG { Vec2::ZERO } else { self.observed * self.lag }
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
        (0.0..=MAX_LAG).contains(&self.lag) && is_size(self.grip) && self.observed.is_finite() && self.asked.is_finite()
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
            response.observe(Vec2::X * asked[asked.len() - 1], Vec2::X * speed, TICK);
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
        assert_eq!(learnt(|_, _| 0.0), (0.0, 20.0));
    }
}
