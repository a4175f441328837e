//! The limits on a velocity that are never broken: not into another body, and not off the mesh.
//!
//! Each of a pair may use half of the gap between them in a tick. So standing still always meets every limit, and
//! bodies that do as they are asked cannot come to overlap, however hard a crowd presses.

use glam::Vec2;
use smallvec::SmallVec;

use super::crowd::Neighbour;
use crate::base::math;
use crate::nav::{Ground, NavLocation};

/// How many walls can turn one update's move before the mover stops instead. More gets through tighter corners, and
/// costs raycasts.
const MAX_WALLS: usize = 3;
/// A mover leaves a wall that it slides along by this share of its speed, so that rounding cannot take it through. More
/// shows as a drift.
const LIFT_OFF: f32 = 1e-3;
/// A neighbour whose gap is less than this many metres sets no limit, since in a heap of bodies every way out is into
/// someone. Nearer to zero, a slight overlap lets bodies pass through each other.
const HEAP_GAP: f32 = -0.1;
/// Two limits are parallel if the sine between them is less than this. With less, rounding decides where they cross.
const PARALLEL_SIN: f32 = 1e-5;

/// A half-plane of allowed velocities, as in ORCA.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    /// A unit vector.
    pub(super) normal: Vec2,
    /// The most that a velocity may have along the normal.
    pub(super) max: f32,
}

/// The velocity within the limits that is nearest to `wanted`.
pub(super) fn limit_velocity(
    wanted: Vec2,
    others: &[Neighbour<'_>],
    floor: Option<(&Ground<'_>, NavLocation)>,
    seconds: f32,
) -> Vec2 {
    let speed = wanted.length();
    let mut limits = SmallVec::<[Limit; 16]>::new();
    for other in others.iter().filter(|other| other.gap > HEAP_GAP) {
        let max = math::max(other.gap, 0.0) / (2.0 * seconds) + other.escape_speed();
        if max < speed {
            limits.push(Limit { normal: other.direction, max });
        }
    }
    let mut velocity = nearest_within(wanted, &limits);
    let mut lift = Vec2::ZERO;
    let Some((ground, location)) = floor.filter(|_| velocity != Vec2::ZERO) else { return velocity };
    let here = ground.place(location);
    for _ in 0..=MAX_WALLS {
        let Some((end, wall)) = ground.wall_along(location, velocity * seconds) else { return velocity };
        limits.push(Limit { normal: wall, max: math::max((ground.place(end) - here).dot(wall), 0.0) / seconds });
        lift -= wall * LIFT_OFF;
        velocity = nearest_within(wanted, &limits);
        velocity += lift * velocity.length();
    }
    Vec2::ZERO
}

/// The velocity within all of the limits that is nearest to `wanted`. This is a linear programme, solved a limit at a
/// time: if a limit is broken, the answer so far is on that limit's line.
fn nearest_within(wanted: Vec2, limits: &[Limit]) -> Vec2 {
    debug_assert!(!limits.iter().any(|limit| limit.max < 0.0), "standing still meets every limit");
    let mut velocity = wanted;
    for (at, &Limit { normal, max }) in limits.iter().enumerate() {
        if velocity.dot(normal) <= max {
            continue;
        }
        let base = normal * max;
        let along = normal.perp();
        let mut low = f32::NEG_INFINITY;
        let mut high = f32::INFINITY;
        for earlier in &limits[..at] {
            let slope = along.dot(earlier.normal);
            let room = earlier.max - base.dot(earlier.normal);
            if slope > PARALLEL_SIN {
                high = math::min(high, room / slope);
            } else if slope < -PARALLEL_SIN {
                low = math::max(low, room / slope);
            }
        }
        if low > high {
            return Vec2::ZERO;
        }
        velocity = base + along * math::min(math::max(wanted.dot(along), low), high);
    }
    velocity
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::Flat;
    use crate::base::rng::Rng;
    use crate::nav::Moves;
    use crate::nav::test_map::{TestMap, with_ground};

    fn direction(rng: &mut Rng) -> Vec2 {
        let (sin, cos) = math::sin_cos(std::f32::consts::TAU * rng.unit());
        Vec2::new(cos, sin)
    }

    #[test]
    fn no_allowed_velocity_is_nearer_than_the_answer() {
        let mut rng = Rng::for_test();
        for _ in 0..200 {
            let limits = [(); 5].map(|()| Limit { normal: direction(&mut rng), max: 0.01 + 2.0 * rng.unit() });
            let wanted = direction(&mut rng) * 3.0;
            let excess = |velocity: Vec2| {
                limits.iter().map(|limit| velocity.dot(limit.normal) - limit.max).fold(-1.0, math::max)
            };
            let answer = nearest_within(wanted, &limits);
            assert!(excess(answer) < 1e-4);
            let grid = (-30..=30).flat_map(|x| (-30..=30).map(move |y| Vec2::new(x as f32, y as f32) / 10.0));
            for velocity in grid.filter(|velocity| excess(*velocity) <= 0.0) {
                assert!(answer.distance(wanted) <= velocity.distance(wanted) + 1e-4);
            }
        }
    }

    #[test]
    fn a_mover_uses_half_of_the_gap_and_keeps_its_sideways_speed() {
        let other = Neighbour::standing_at(Vec2::X * 0.8);
        let velocity = limit_velocity(Vec2::new(5.0, 2.0), &[other], None, 0.1);
        assert!(velocity.distance(Vec2::new(1.0, 2.0)) < 1e-4);
    }

    #[test]
    fn no_velocity_leads_off_the_floor() {
        let mut rng = Rng::for_test();
        let map = TestMap::random(&mut rng, 12, 10);
        with_ground(&map.navigation(), Moves::NONE, |ground| {
            for _ in 0..500 {
                let feet = map.random_point(&mut rng);
                let wanted = direction(&mut rng) * 10.0;
                let velocity = limit_velocity(wanted, &[], Some((ground, ground.location(feet).unwrap())), 0.1);
                let end = |velocity: Vec2| (feet.flat() + velocity * 0.1).as_dvec2();
                assert!(map.is_clear(end(Vec2::ZERO), end(velocity)), "{velocity} from {feet}");
            }
        });
    }

    #[test]
    fn a_mover_slides_along_a_wall() {
        with_ground(&TestMap::new(&["...."]).navigation(), Moves::NONE, |ground| {
            let location = ground.location([1.5, 0.0, 0.9].into()).unwrap();
            let velocity = limit_velocity(Vec2::new(3.0, 3.0), &[], Some((ground, location)), 0.1);
            assert!(velocity.distance(Vec2::new(3.0, 1.0)) < 0.02);
        });
    }
}
