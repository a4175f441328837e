//! Picks a velocity by sampling, as DetourCrowd does: each candidate has a penalty for straying from the preferred
//! velocity and another for how soon it would collide, and the lowest total wins.

use glam::Vec2;

use super::crowd::Neighbour;
use crate::base::math;

/// The gap that a mover tries to leave in passing, in metres. More looks politer, and makes narrow gaps seem shut.
const PASSING_MARGIN: f32 = 0.1;
/// Inside the passing margin, coming this many metres nearer counts as a collision. With less, a mover could not slide
/// along a neighbour.
const CLOSING_TOLERANCE: f32 = 0.03;
/// The seconds that are added to every time to collision. With less, a collision that is about to happen outweighs
/// every other penalty.
pub(super) const COLLISION_TIME_BIAS: f32 = 0.1;
/// The weight of a change from the current velocity, where straying from the preferred velocity weighs 1. More is
/// smoother, and slower to react.
const CURRENT_VELOCITY_WEIGHT: f32 = 0.4;
/// The weight of retreating ahead of oncoming neighbours, where straying from the preferred velocity weighs 1. With
/// less, a mover is herded down a corridor when it could step aside.
const RETREAT_WEIGHT: f32 = 1.0;
/// The weight of a liking for the right, which settles the side to pass on. With more, movers take the long way round.
const SIDE_WEIGHT: f32 = 0.02;
/// Penalties are scaled by the top speed, which is taken to be at least this many metres a second to keep them finite.
const MIN_SPEED: f32 = 0.01;
/// The cosines and sines of the turns that are tried each way: 10°, 22°, 38°, 58°, 85°, 115° and 150°. More turns find
/// narrower gaps, and cost time for each obstacle.
const TURNS: [(f32, f32); 7] =
    [(0.985, 0.174), (0.927, 0.375), (0.788, 0.616), (0.53, 0.848), (0.087, 0.996), (-0.423, 0.906), (-0.866, 0.5)];
/// How many candidates are not turns: stopping, the preferred velocity and half of it, the current one, back and ahead.
const FIXED_CANDIDATES: usize = 6;
/// Each turn is tried to both sides, at full and at half speed.
const CANDIDATES: usize = 4 * TURNS.len() + FIXED_CANDIDATES;

const _: () =
    assert!(CANDIDATES.is_multiple_of(2) && CANDIDATES <= 64, "candidates are taken in pairs, and have a bit each");

/// The velocity obstacle of a neighbour that the mover must steer clear of.
pub(super) struct Obstacle {
    offset: Vec2,
    velocity: Vec2,
    /// The square of the distance to the neighbour, less the square of the nearest that the mover should come.
    room: f32,
}

impl Obstacle {
    /// `velocity` is what the neighbour is expected to do.
    #[inline]
    pub(super) fn new(other: &Neighbour<'_>, velocity: Vec2) -> Self {
        let distance = other.offset.length();
        let nearest = math::max(math::min(distance - other.gap + PASSING_MARGIN, distance - CLOSING_TOLERANCE), 0.0);
        Self { offset: other.offset, velocity, room: distance * distance - nearest * nearest }
    }

    /// One over the biased time to collision at this velocity, or zero if there is no collision.
    #[inline]
    pub(super) fn collision_penalty(&self, velocity: Vec2) -> f32 {
        let relative = velocity - self.velocity;
        let closing = relative.dot(self.offset);
        let discriminant = closing * closing - relative.length_squared() * self.room;
        let root = math::max(discriminant, 0.0).sqrt();
        // With no branch round the division, many velocities can be tried at once.
        let penalty = (closing + root) / (self.room + COLLISION_TIME_BIAS * (closing + root));
        if (closing > 0.0) & (discriminant > 0.0) { penalty } else { 0.0 }
    }
}

/// What one mover's choices of velocity have in common, during one update.
pub(super) struct Sampler<'a> {
    /// There is at least one by the time that a velocity is sampled.
    pub(super) obstacles: &'a [Obstacle],
    pub(super) current_velocity: Vec2,
    pub(super) preferred_velocity: Vec2,
    pub(super) max_speed: f32,
    /// The penalty of a collision at the time horizon. Later collisions are no worse than none.
    pub(super) horizon_penalty: f32,
}

impl Sampler<'_> {
    /// The candidate with the lowest penalty. `desired` is the preferred velocity, or zero for a mover that is waiting.
    /// `on_mesh` says what walls leave of a velocity.
    pub(super) fn best_velocity(&self, desired: Vec2, on_mesh: impl Fn(Vec2) -> Vec2) -> Vec2 {
        let Self { obstacles, current_velocity, preferred_velocity, max_speed, horizon_penalty } = *self;
        debug_assert!(!obstacles.is_empty(), "velocities are sampled only among obstacles");
        let scale = 1.0 / math::max(max_speed, MIN_SPEED);
        // A mover that has nowhere to go lays its candidates out along the way that the nearest obstacle is going.
        let ahead = desired.try_normalize().or(obstacles[0].velocity.try_normalize()).unwrap_or(Vec2::X) * max_speed;
        let mut candidates = [Vec2::ZERO; CANDIDATES];
        candidates[1..FIXED_CANDIDATES].copy_from_slice(&[desired, current_velocity, desired / 2.0, -ahead, ahead]);
        for (four, (cos, sin)) in candidates[FIXED_CANDIDATES..].chunks_exact_mut(4).zip(TURNS) {
            let right = ahead * cos + ahead.perp() * sin;
            let left = ahead * cos - ahead.perp() * sin;
            four.copy_from_slice(&[right, right / 2.0, left, left / 2.0]);
        }

        let oncoming = obstacles.iter().map(|obstacle| obstacle.velocity).sum::<Vec2>().normalize_or_zero();
        let oncoming = if oncoming.dot(preferred_velocity) > 0.0 { Vec2::ZERO } else { oncoming };
        let steering_penalty = |velocity: Vec2| {
            let straying = velocity.distance(desired);
            let retreat = RETREAT_WEIGHT * math::max(velocity.dot(oncoming), 0.0);
            let change = CURRENT_VELOCITY_WEIGHT * velocity.distance(current_velocity);
            let side = SIDE_WEIGHT * ahead.perp_dot(velocity) * scale;
            (straying + retreat + change - side) * scale
        };
        let mut collision_penalties = [horizon_penalty; CANDIDATES];
        for obstacle in obstacles {
            for (penalty, velocity) in collision_penalties.iter_mut().zip(&candidates) {
                *penalty = math::max(*penalty, obstacle.collision_penalty(*velocity));
            }
        }
        let mut penalties: [f32; CANDIDATES] =
            std::array::from_fn(|at| steering_penalty(candidates[at]) + collision_penalties[at]);

        // Walls are costly to ask about, so only a candidate that would otherwise win is tried against them.
        // Standing still, which is the first candidate, needs no such trial.
        let mut tried = 1u64;
        loop {
            let best = position_of_least(&penalties);
            if tried >> best & 1 != 0 {
                return candidates[best];
            }
            let velocity = on_mesh(candidates[best]);
            let collision_penalty = obstacles
                .iter()
                .fold(horizon_penalty, |worst, obstacle| math::max(worst, obstacle.collision_penalty(velocity)));
            candidates[best] = velocity;
            penalties[best] = steering_penalty(velocity) + collision_penalty;
            tried |= 1 << best;
        }
    }
}

/// The first of the lowest penalties. The minimum is taken two SIMD lanes at a time.
#[inline]
fn position_of_least(penalties: &[f32; CANDIDATES]) -> usize {
    let (pairs, _) = penalties.as_chunks::<2>();
    let [even, odd] = pairs.iter().fold([f32::INFINITY; 2], |[a, b], [c, d]| [math::min(a, *c), math::min(b, *d)]);
    let least = math::min(even, odd);
    penalties.iter().position(|penalty| *penalty == least).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn obstacle_at(offset: Vec2) -> Obstacle {
        Obstacle::new(&Neighbour::standing_at(offset), Vec2::ZERO)
    }

    #[test]
    fn the_penalty_is_one_over_the_biased_time_to_collision() {
        // The bodies and the margin take up 0.7 m, which leaves 2 m to go.
        let obstacle = obstacle_at(Vec2::X * 2.7);
        assert!((obstacle.collision_penalty(Vec2::X * 4.0) - 1.0 / (0.5 + COLLISION_TIME_BIAS)).abs() < 1e-4);
        assert_eq!(obstacle.collision_penalty(Vec2::NEG_X), 0.0);
        assert_eq!(obstacle.collision_penalty(Vec2::new(2.7, 0.75)), 0.0);
        assert!(obstacle.collision_penalty(Vec2::new(2.7, 0.7)) > 0.0);
    }

    #[test]
    fn an_obstacle_dead_ahead_is_passed_on_the_right_unless_a_wall_is_there() {
        let obstacles = [obstacle_at(Vec2::X * 1.5)];
        let ahead = Vec2::X * 3.0;
        let sampler = Sampler {
            obstacles: &obstacles,
            current_velocity: ahead,
            preferred_velocity: ahead,
            max_speed: 3.0,
            horizon_penalty: 0.77,
        };
        let in_the_open = sampler.best_velocity(ahead, |velocity| velocity);
        let by_a_wall = sampler.best_velocity(ahead, |velocity| velocity.with_y(math::min(velocity.y, 0.0)));
        assert!(in_the_open.x > 1.5 && in_the_open.y > 0.0);
        assert_eq!(by_a_wall, in_the_open.with_y(-in_the_open.y));
        assert_eq!(obstacles[0].collision_penalty(in_the_open), 0.0);
    }
}
