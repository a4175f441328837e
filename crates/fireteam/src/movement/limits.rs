//! The limits on a velocity that are never broken: not into another body, and not off the mesh.
//!
//! Each of a pair may use half of the gap between them in a tick. So standing still always meets every limit, and
//! bodies that do as they are asked cannot come to overlap, however hard a crowd presses.

use glam::Vec2;
use smallvec::SmallVec;

use super::crowd::Neighbour;
use crate::base::math;
use crate::nav::{Ground, NavLocation};

/// How many walls one tick's move can be turned by.
const WALLS: usize = 3;
/// It leaves a wall that it slides along by this share of its speed, so that rounding cannot take it through.
const LIFT_OFF: f32 = 1e-3;

/// A unit vector, and the most that a velocity may have along it.
type Limit = (Vec2, f32);

/// The velocity within the limits that is nearest to `wanted`.
pub(super) fn restrain(
    wanted: Vec2,
    others: &[Neighbour<'_>],
    floor: Option<(&Ground<'_>, NavLocation)>,
    seconds: f32,
) -> Vec2 {
    // In a heap of bodies, every way out is into someone.
    let near = others
        .iter()
        .filter(|other| other.gap > -0.1)
        .map(|other| (other.direction, math::max(other.gap, 0.0) / (2.0 * seconds) + other.flees()));
    let speed = wanted.length();
    let mut limits = SmallVec::<[Limit; 16]>::new();
    near.filter(|(_, most)| *most < speed).for_each(|limit| limits.push(limit));
    let mut velocity = nearest_within(wanted, &limits);
    let mut lift = Vec2::ZERO;
    let Some((ground, location)) = floor.filter(|_| velocity != Vec2::ZERO) else { return velocity };
    let here = ground.place(location);
    for _ in 0..=WALLS {
        let Some((end, wall)) = ground.wall_along(location, velocity * seconds) else { return velocity };
        limits.push((wall, math::max((ground.place(end) - here).dot(wall), 0.0) / seconds));
        lift -= wall * LIFT_OFF;
        velocity = nearest_within(wanted, &limits);
        velocity += lift * velocity.length();
    }
    Vec2::ZERO
}

/// A linear programme, solved a limit at a time: if one is broken, the answer is on its line.
fn nearest_within(wanted: Vec2, limits: &[Limit]) -> Vec2 {
    let mut velocity = wanted;
    for (at, &(normal, most)) in limits.iter().enumerate() {
        if velocity.dot(normal) <= most {
            continue;
        }
        let base = normal * most;
        let along = normal.perp();
        let mut low = f32::NEG_INFINITY;
        let mut high = f32::INFINITY;
        for &(other, most) in &limits[..at] {
            let slope = along.dot(other);
            let room = most - base.dot(other);
            if slope > 1e-5 {
                high = math::min(high, room / slope);
            } else if slope < -1e-5 {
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
