//! The limits on a velocity: not into another body, not off the mesh, and not off a link's line.
//!
//! Each is a half-plane, which allows no more speed towards the thing than the mover can shed before it gets there.
//! Standing still meets them all. Only the mover's acceleration outranks them.

use glam::Vec2;
use smallvec::SmallVec;

use super::crowd::Neighbour;
use super::inertia::Inertia;
use crate::base::math;
use crate::nav::{NavLocation, WorldGround};

/// How many walls can turn one update's move before the mover stops instead. More gets through tighter corners, and
/// costs raycasts.
const MAX_WALLS: usize = 3;
/// A mover leaves a wall that it slides along by this share of its speed, so that rounding cannot take it through. More
/// shows as a drift.
const LIFT_OFF: f32 = 1e-3;
/// A neighbour whose gap is less than this many metres sets no limit, since in a heap of bodies every way out is into
/// someone. Nearer to zero, a slight overlap lets bodies pass through each other.
pub(super) const HEAP_GAP: f32 = -0.1;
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

pub(super) type Limits = SmallVec<[Limit; 16]>;

/// Adds the limits that neighbours set on a mover that will have no more than this speed.
#[inline]
pub(super) fn add_neighbours(limits: &mut Limits, others: &[Neighbour<'_>], speed: f32, inertia: Inertia) {
    if others.is_empty() {
        return;
    }
    let reach = inertia.stopping_distance(speed);
    for other in others.iter().filter(|other| other.gap > HEAP_GAP) {
        // Each of a pair may use half of the gap in one update, so that two who do as they are asked cannot overlap.
        let mut max = math::max(other.gap, 0.0) / (2.0 * inertia.seconds);
        let room = other.gap + other.stopping_offset();
        if room < reach {
            // Between two neighbours it cannot swerve, so it must also be able to stop by braking alone.
            let straight = 2.0 * inertia.acceleration * math::max(room, 0.0) / speed;
            max = math::min(max, math::min(inertia.speed_to_stop_in(room), straight));
        }
        max += other.escape_speed();
        if max < speed {
            limits.push(Limit { normal: other.direction, max });
        }
    }
}

/// Where a mover is on the mesh.
#[derive(Clone, Copy)]
pub(super) struct Footprint<'a> {
    pub(super) ground: &'a WorldGround<'a>,
    pub(super) location: NavLocation,
    /// How far ahead the mover brakes for walls, in metres. One update's travel is always checked.
    pub(super) look_ahead: f32,
}

/// The velocity nearest to `wanted` that the mover can get to from `current`, and that keeps the limits and the mesh.
#[inline]
pub(super) fn limit_velocity(
    current: Vec2,
    wanted: Vec2,
    limits: &mut Limits,
    footprint: Option<Footprint<'_>>,
    inertia: Inertia,
) -> Vec2 {
    // Most movers are in the open, on a course that is known to be clear.
    let is_clear = |footprint: Footprint<'_>| {
        footprint.look_ahead == 0.0
            && footprint.ground.wall_along(footprint.location, wanted * inertia.seconds).is_none()
    };
    if limits.is_empty() && inertia.can_reach(current, wanted) && footprint.is_none_or(is_clear) {
        return wanted;
    }
    let mut within_limits = |next: Vec2| {
        let mut velocity = nearest_within(next, limits);
        let Some(footprint) = footprint.filter(|_| velocity != Vec2::ZERO) else { return velocity };
        if footprint.look_ahead > 0.0 && footprint.add_walls_ahead(limits, velocity, inertia) {
            velocity = nearest_within(next, limits);
        }
        footprint.keep_on_mesh(limits, velocity, next, inertia.seconds)
    };
    let turned = inertia.turn_first(current, wanted);
    let mut velocity = within_limits(turned);
    if velocity == turned {
        return velocity;
    }
    // One who slides along something must not spend its acceleration on turning back into it.
    let straight = inertia.accelerate(current, wanted);
    if straight != turned {
        velocity = within_limits(straight);
    }
    if inertia.can_reach(current, velocity) {
        return velocity;
    }
    inertia.furthest_towards(current, nearest_within(current, limits), velocity)
}

impl Footprint<'_> {
    /// Adds the wall that the mover would meet within its stopping distance, and those that it would then slide into.
    /// Returns whether there was any.
    fn add_walls_ahead(self, limits: &mut Limits, velocity: Vec2, inertia: Inertia) -> bool {
        let Self { ground, location, look_ahead } = self;
        let speed = velocity.length();
        let mut span = velocity * (math::min(inertia.stopping_distance(speed), look_ahead) / speed);
        let mut from = location;
        let before = limits.len();
        for _ in 0..MAX_WALLS {
            let Some((end, wall)) = ground.wall_along(from, span) else { break };
            let place = ground.place(end);
            limits.push(Limit {
                normal: wall,
                max: inertia.speed_to_stop_in((place - ground.place(location)).dot(wall)),
            });
            let along = (span - (place - ground.place(from))).dot(wall.perp());
            span = wall.perp() * along - wall * (along.abs() * LIFT_OFF);
            from = end;
        }
        limits.len() > before
    }

    /// Turns a velocity aside until one update of it ends on the mesh.
    #[inline]
    fn keep_on_mesh(self, limits: &mut Limits, mut velocity: Vec2, wanted: Vec2, seconds: f32) -> Vec2 {
        let Self { ground, location, .. } = self;
        let mut lift = Vec2::ZERO;
        for _ in 0..=MAX_WALLS {
            let Some((end, wall)) = ground.wall_along(location, velocity * seconds) else { return velocity };
            let distance = (ground.place(end) - ground.place(location)).dot(wall);
            limits.push(Limit { normal: wall, max: math::max(distance, 0.0) / seconds });
            lift -= wall * LIFT_OFF;
            velocity = nearest_within(wanted, limits);
            velocity += lift * velocity.length();
        }
        Vec2::ZERO
    }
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
    use crate::nav::test_map::{TestMap, with_world_ground};

    /// What is left of a velocity for a mover that can change its own at once.
    fn limited(wanted: Vec2, others: &[Neighbour<'_>], floor: Option<(&WorldGround<'_>, NavLocation)>) -> Vec2 {
        let inertia = Inertia { acceleration: 1e4, seconds: 0.1 };
        let mut limits = Limits::new();
        add_neighbours(&mut limits, others, wanted.length(), inertia);
        let footprint = floor.map(|(ground, location)| Footprint { ground, location, look_ahead: 0.0 });
        limit_velocity(wanted, wanted, &mut limits, footprint, inertia)
    }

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
        let velocity = limited(Vec2::new(5.0, 2.0), &[other], None);
        assert!(velocity.distance(Vec2::new(1.0, 2.0)) < 1e-4);
    }

    #[test]
    fn no_velocity_leads_off_the_floor() {
        let mut rng = Rng::for_test();
        let map = TestMap::random(&mut rng, 12, 10);
        with_world_ground(&map.navigation(), Moves::NONE, |ground| {
            for _ in 0..500 {
                let feet = map.random_point(&mut rng);
                let wanted = direction(&mut rng) * 10.0;
                let velocity = limited(wanted, &[], Some((ground, ground.location(feet).unwrap())));
                let end = |velocity: Vec2| (feet.flat() + velocity * 0.1).as_dvec2();
                assert!(map.is_clear(end(Vec2::ZERO), end(velocity)), "{velocity} from {feet}");
            }
        });
    }

    #[test]
    fn a_mover_slides_along_a_wall() {
        with_world_ground(&TestMap::new(&["...."]).navigation(), Moves::NONE, |ground| {
            let location = ground.location([1.5, 0.0, 0.9].into()).unwrap();
            let velocity = limited(Vec2::new(3.0, 3.0), &[], Some((ground, location)));
            assert!(velocity.distance(Vec2::new(3.0, 1.0)) < 0.02);
        });
    }
}
