//! What a limit on acceleration allows: how soon a mover can stop, how fast it can corner, and its next velocity.

use glam::Vec2;

use super::Mover;
use crate::base::math::{self, Flat};

/// The share of its acceleration with which a mover plans to stop short of a wall or a body. With more, it has nothing
/// over for a second one.
pub(super) const BRAKING_SHARE: f32 = 0.7;
/// The share of its acceleration with which a mover plans to slow for a corner, and to turn it. With more, it brakes
/// later and has less over for steering.
const CORNERING_SHARE: f32 = 0.5;
/// How far a mover lets a corner carry it wide, in radii. With less, it slows more for each corner.
const CORNER_OVERSHOOT: f32 = 2.0;
/// The same for a corner that leads off the mesh, as into a doorway or along a beam, where no edge is known.
const LINK_OVERSHOOT: f32 = 0.15;
/// While a mover turns, it speeds up at no more than this share of the rate at which it turns. With more, it swings
/// wider out of a corner.
const SPEED_UP_SHARE: f32 = 0.5;
/// A leg that is shorter than this many metres has no direction worth slowing for.
const SHORTEST_LEG: f32 = 0.01;

/// One mover's acceleration, over one update.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inertia {
    pub(super) acceleration: f32,
    pub(super) seconds: f32,
}

impl Inertia {
    /// The most by which the velocity can change.
    #[inline]
    pub(super) fn budget(self) -> f32 {
        self.acceleration * self.seconds
    }

    /// How far ahead a mover at this speed has to be sure of the way.
    #[inline]
    pub(super) fn stopping_distance(self, speed: f32) -> f32 {
        speed * math::max(self.seconds, self.seconds / 2.0 + speed / (2.0 * BRAKING_SHARE * self.acceleration))
    }

    /// The speed that has this [stopping distance](Self::stopping_distance).
    #[inline]
    pub(super) fn speed_to_stop_in(self, distance: f32) -> f32 {
        let distance = math::max(distance, 0.0);
        let half_step = BRAKING_SHARE * self.budget() / 2.0;
        let braked = (half_step * half_step + 2.0 * BRAKING_SHARE * self.acceleration * distance).sqrt() - half_step;
        math::min(distance / self.seconds, math::max(braked, 0.0))
    }

    /// Whether one update can take one velocity to another.
    #[inline]
    pub(super) fn can_reach(self, current: Vec2, wanted: Vec2) -> bool {
        current.distance_squared(wanted) <= self.budget() * self.budget()
    }

    /// The velocity after one update, on the way from `current` to `wanted`.
    #[inline]
    pub(super) fn accelerate(self, current: Vec2, wanted: Vec2) -> Vec2 {
        if self.can_reach(current, wanted) {
            wanted
        } else {
            current + (wanted - current).clamp_length_max(self.budget())
        }
    }

    /// The same, but turning comes before speeding up.
    #[inline]
    pub(super) fn turn_first(self, current: Vec2, wanted: Vec2) -> Vec2 {
        if self.can_reach(current, wanted) {
            return wanted;
        }
        let budget = self.budget();
        let mut change = wanted - current;
        let ahead = wanted.normalize_or_zero();
        if current.dot(ahead) >= 0.0 {
            let most = math::max(SPEED_UP_SHARE * ahead.perp_dot(change).abs(), budget);
            change -= ahead * math::max(change.dot(ahead) - most, 0.0);
        }
        current + change.clamp_length_max(budget)
    }

    /// The last velocity on the line from `safe` to `wanted` that one update can reach from `current`. If it cannot even
    /// reach `safe`, it gets as near to that as it can.
    pub(super) fn furthest_towards(self, current: Vec2, safe: Vec2, wanted: Vec2) -> Vec2 {
        let start = safe - current;
        let spare = self.budget() * self.budget() - start.length_squared();
        if spare <= 0.0 {
            return current + start.clamp_length_max(self.budget());
        }
        let direction = (wanted - safe).normalize_or_zero();
        let along = start.dot(direction);
        safe + direction * math::min((along * along + spare).sqrt() - along, safe.distance(wanted))
    }
}

impl Mover {
    /// The highest speed, up to `max_speed`, from which the mover can slow in time for each corner ahead. Each leg is
    /// compared with the present heading, so that a bend of many small corners counts as one sharp one.
    #[inline]
    pub(super) fn cornering_speed(
        &self,
        here: Vec2,
        heading: Vec2,
        max_speed: f32,
        radius: f32,
        inertia: Inertia,
    ) -> f32 {
        let [.., _, (next, after_next)] = self.corners[..] else { return max_speed };
        let twice_rate = 2.0 * CORNERING_SHARE * inertia.acceleration;
        let mut speed_squared = max_speed * max_speed;
        if twice_rate * twice_rate * here.distance_squared(next.position.flat()) >= speed_squared * speed_squared {
            return max_speed;
        }
        let whole = here.distance(next.position.flat()) + after_next;
        for pair in self.corners.windows(2).rev() {
            let [(to, beyond), (corner, left)] = [pair[0], pair[1]];
            let braking = twice_rate * (whole - left);
            if braking >= speed_squared {
                break;
            }
            if left - beyond < SHORTEST_LEG {
                continue;
            }
            let cos = math::max(heading.dot((to.position - corner.position).flat()) / (left - beyond), 0.0);
            let overshoot = radius * if corner.is_free { LINK_OVERSHOOT } else { CORNER_OVERSHOOT };
            let turning = twice_rate * overshoot / math::max(1.0 - cos * cos, f32::EPSILON);
            speed_squared = math::min(speed_squared, turning + braking);
        }
        // A turn that takes less than one update needs no braking.
        math::min(math::max(speed_squared.sqrt(), inertia.budget() / 2.0), max_speed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAVY: Inertia = Inertia { acceleration: 8.0, seconds: 1.0 / 60.0 };

    #[test]
    fn one_who_keeps_to_the_stopping_speed_stops_at_the_mark_within_its_acceleration() {
        let mut left = HEAVY.stopping_distance(6.0);
        let mut speed = 6.0;
        for _ in 0..120 {
            let next = HEAVY.speed_to_stop_in(left);
            assert!((speed - next).abs() <= HEAVY.budget());
            speed = next;
            left -= speed * HEAVY.seconds;
        }
        assert!(left.abs() < 1e-4 && speed < 1e-3);
    }

    #[test]
    fn a_turn_comes_before_speeding_up() {
        let mut velocity = Vec2::X * 2.0;
        let mut wide = 0.0;
        for _ in 0..60 {
            let next = HEAVY.turn_first(velocity, Vec2::Y * 6.0);
            assert!(next.distance(velocity) <= HEAVY.budget() * 1.001);
            velocity = next;
            wide += velocity.x * HEAVY.seconds;
        }
        assert!(wide < 0.3 && velocity == Vec2::Y * 6.0, "{wide} {velocity}");
    }
}
