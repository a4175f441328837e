//! Bodies as a game's physics has them: full size, with inertia and lag, and in each other's way.

use std::collections::VecDeque;

use fireteam::Cast;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Character;
use crate::physics::Physics;
use crate::saves::validate::is_in_range;

/// The longest latency that a scene can have, in ticks.
pub(crate) const MAX_LATENCY: u32 = 1000;
/// A body stops this many metres short of a wall. With less, rounding has its next move start in the wall.
const SKIN: f32 = 0.004;
/// How many walls one move can slide along. With fewer, a body stops short in a corner.
const MAX_SLIDES: usize = 3;
/// A surface is a floor or a ceiling, and no wall, if its normal has more than this upward or downward part.
const FLOOR_NORMAL: f32 = 0.7;
/// The share of its height at the top of a body that passes under a ceiling, as a head would duck.
const DUCK: f32 = 0.06;
/// The fastest that a body is squeezed out of another that has come into it, in metres a second. More looks like a kick.
const SQUEEZE_SPEED: f32 = 4.0;

/// A scene's `bodies` node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bodies {
    /// In metres a second each second.
    pub(crate) acceleration: f32,
    /// How many ticks late a body acts on an intent.
    pub(crate) latency: u32,
    /// Whether bodies collide with each other.
    pub(crate) is_solid: bool,
}

/// What a body with inertia keeps from tick to tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Momentum {
    pub(crate) velocity: Vec3,
    /// The velocities that it has been asked for and has yet to act on, oldest first.
    pub(crate) asked: VecDeque<Vec3>,
}

impl Momentum {
    /// Takes this tick's intent, and gives the body's velocity. With no floor it has no grip, and keeps what it has.
    pub(crate) fn follow(&mut self, intent: Vec3, has_floor: bool, bodies: Bodies, seconds: f32) -> Vec3 {
        self.asked.push_back(intent);
        let due = self.asked.len().saturating_sub(bodies.latency as usize);
        let wanted = self.asked.drain(..due).next_back().unwrap_or_default();
        if has_floor {
            self.velocity += (wanted - self.velocity).clamp_length_max(bodies.acceleration * seconds);
        }
        self.velocity
    }

    /// Loses what it has into a surface with this normal.
    pub(crate) fn meet(&mut self, normal: Vec3) {
        self.velocity = without_part_into(self.velocity, normal);
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.asked.len() <= MAX_LATENCY as usize && self.asked.iter().copied().chain([self.velocity]).all(is_in_range)
    }
}

fn without_part_into(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * vector.dot(normal).clamp(f32::MIN, 0.0)
}

/// What is left of a level move after sliding round other bodies, which are never pushed. `meet` is given each one's normal.
pub(crate) fn slide_round_bodies(
    body: &Character,
    mut span: Vec3,
    others: &[&Character],
    seconds: f32,
    mut meet: impl FnMut(Vec3),
) -> Vec3 {
    // Each contact has a normal, and the most that the move may have along that normal's opposite.
    let contact = |other: &&Character| {
        let offset = body.centre() - other.centre();
        let gap = offset.with_y(0.0).length() - body.radius - other.radius;
        let normal = offset.with_y(0.0).normalize_or(if body.name < other.name { Vec3::X } else { Vec3::NEG_X });
        let is_level = offset.y.abs() < (body.height + other.height) / 2.0;
        is_level.then_some((normal, gap.clamp(-SQUEEZE_SPEED * seconds, f32::MAX)))
    };
    let contacts = Vec::from_iter(others.iter().filter_map(contact));
    for (normal, room) in contacts.iter().cycle().take(MAX_SLIDES * contacts.len()) {
        let excess = -span.dot(*normal) - room;
        if excess > 0.0 {
            span += *normal * excess;
            meet(*normal);
        }
    }
    span
}

/// What is left of a level move after sliding along walls. The body's floor is at `feet`, and it steps over what is lower than
/// `step`. `meet` is given each wall's normal.
pub(crate) fn slide_along_walls(
    body: &Character,
    feet: Vec3,
    step: f32,
    mut span: Vec3,
    physics: Physics<'_>,
    mut meet: impl FnMut(Vec3),
) -> Vec3 {
    let top = body.height * (1.0 - DUCK);
    // A body that is wider than it is tall has smaller spheres, at its leading edge.
    let radius = ((top - step) / 2.0).clamp(0.0, body.radius);
    let mut moved = Vec3::ZERO;
    for _ in 0..MAX_SLIDES {
        let Some(direction) = span.try_normalize() else { break };
        let reach = span + direction * (body.radius - radius);
        let wall_at = |height: f32| {
            let from = feet + moved + Vec3::Y * height;
            let hit = physics.cast(&Cast::sphere(from, from + reach, radius))?;
            let normal = Vec3::from(hit.normal);
            let level = normal.with_y(0.0).try_normalize().filter(|_| normal.y.abs() < FLOOR_NORMAL)?;
            let free = hit.fraction * reach.length() - (body.radius - radius);
            (level.dot(span) < 0.0).then_some((free, level))
        };
        let walls = [step + radius, top - radius].into_iter().filter_map(wall_at);
        let Some((free, normal)) = walls.min_by(|a, b| a.0.total_cmp(&b.0)) else { return moved + span };
        let travel = direction * free.clamp(0.0, f32::MAX);
        moved += travel + normal * SKIN;
        span = without_part_into(span - travel, normal);
        meet(normal);
    }
    moved
}
