//! Where a barrel must point, from where it is mounted, to hit a target.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{AimDef, Trajectory, lead};
use crate::base::attribute::AttributeValues;
use crate::base::id::ActorId;
use crate::base::math::{self, Flat, Frame, Vec3};
use crate::host::{Body, Projectile, ProjectileKind, View};
use crate::perception::MemoryRecord;

/// The cosine and sine of the most that a body turns from its target to lead it. With more, the target leaves the sight
/// cone.
pub(super) const MAX_LEAD_TURN: Vec2 = Vec2::new(0.866, 0.5);
/// A barrel that is set off its pivot converges only on a target that is this many of its lengths away. With less, the
/// aim swings wildly at close range.
const CONVERGENCE_LENGTHS: f32 = 1.5;
/// A shot at someone who is within the barrel's length starts this many metres short of them. With less, rounding may
/// start it inside their body.
const POINT_BLANK_GAP: f32 = 0.05;

/// A projectile, and which of its two arcs it takes.
#[derive(Clone, Copy)]
pub(crate) struct Ballistics<'a> {
    pub(super) projectile: &'a Projectile,
    pub(super) lob: bool,
}

/// What a shot is meant for: a contact as the agent knows it, or a place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub(super) actor: Option<ActorId>,
    pub(super) point: Vec3,
    pub(super) velocity: Vec3,
    /// From the point to the surface that a shot meets.
    pub(super) radius: f32,
}

impl Target {
    pub(crate) fn place(point: Vec3) -> Self {
        Self { actor: None, point, velocity: Vec3::ZERO, radius: 0.0 }
    }

    /// Someone who is taken to stand still, with `point` as the place to hit them.
    pub(crate) fn standing(body: &Body, point: Vec3) -> Self {
        Self { actor: Some(body.id), point, velocity: Vec3::ZERO, radius: body.shape.radius }
    }

    pub(super) fn contact(record: &MemoryRecord, view: &View<'_>) -> Self {
        let (point, velocity) = record.track(view.now, view.world.rate);
        Self { actor: Some(record.actor), point, velocity, radius: record.radius }
    }
}

/// Where the barrel should point on this tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Goal {
    /// The pivot, moved on to the barrel's line.
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
    pub(crate) point: Vec3,
    /// Whether the projectile can get that far.
    pub(crate) reaches: bool,
    /// Whether the barrel leads its target by more than [`MAX_LEAD_TURN`].
    pub(super) leads_far: bool,
    /// Where the shot starts, from the pivot along the barrel's axes. That is the muzzle, except at point-blank range.
    pub(super) start: Vec3,
    /// The travel from the shot's start to the point, as a [`Trajectory`] counts it.
    travel: f32,
}

impl Goal {
    /// The trajectory of a shot that has no error.
    pub(super) fn trajectory(&self, projectile: &Projectile) -> Trajectory {
        Trajectory::new(self.origin + self.direction * self.start.z, self.direction, self.travel, projectile)
    }
}

/// An agent's `aim` section, placed on its body.
#[derive(Clone, Copy)]
pub(super) struct Gun {
    pub(super) mount: Frame,
    pub(super) pivot: Vec3,
    /// From the pivot, along the barrel's axes.
    pub(super) muzzle: Vec3,
    offset: Vec3,
    lead: f32,
}

impl Gun {
    pub(super) fn new(def: &AimDef, body: &Body, numbers: &AttributeValues) -> Self {
        let mount = body.frame();
        let scale = body.scale(def.body_height);
        let pivot = numbers.vector(def.pivot) * scale;
        Self {
            mount,
            pivot: body.above_feet(0.0) + mount.offset(pivot.with_y(body.scaled_for_crouch(pivot.y))),
            muzzle: numbers.vector(def.muzzle) * scale,
            offset: numbers.vector(def.offset),
            lead: numbers[def.lead],
        }
    }

    /// The gun as it would be if the body stood upright at `feet`, and faced a point.
    pub(super) fn standing_at(feet: Vec3, faces: Vec3, def: &AimDef, body: &Body, numbers: &AttributeValues) -> Self {
        let mount = Frame::new(body.up, (faces - feet).normalize_or(body.facing));
        let pivot = feet + mount.offset(numbers.vector(def.pivot) * body.scale(def.body_height));
        Self { mount, pivot, ..Self::new(def, body, numbers) }
    }

    /// The target as this projectile should go for it. A blow goes to the nearest part of a body, however tall the body
    /// is.
    pub(super) fn point_to_hit(&self, target: Target, projectile: &Projectile, view: &View<'_>) -> Target {
        if projectile.kind != ProjectileKind::Melee {
            return target;
        }
        let Some(body) = target.actor.and_then(|actor| view.world.living(actor)) else { return target };
        let known = target.point + body.up * (body.position - target.point).dot(body.up);
        Target { point: body.capsule_at(known).nearest_on_axis(self.pivot), ..target }
    }

    /// How far it is from the muzzle to the target's surface, once the barrel points that way.
    pub(super) fn gap_to(&self, target: &Target) -> f32 {
        self.pivot.distance(target.point) - self.muzzle.z - target.radius
    }

    /// Works out where the barrel should point. `barrel` gives its present axes. With none, it is taken to point
    /// straight at the target.
    pub(super) fn solve(
        &self,
        target: &Target,
        ballistics: Ballistics<'_>,
        barrel: impl FnOnce() -> Option<Frame>,
    ) -> Option<Goal> {
        let towards = || (target.point - self.pivot).normalize_or(self.mount.forward);
        let mut point = target.point;
        if self.offset != Vec3::ZERO {
            point += Frame::new(Vec3::Y, towards()).offset(self.offset);
        }
        let distance = self.pivot.distance(point);
        let mut start =
            if distance > CONVERGENCE_LENGTHS * self.muzzle.length() { self.muzzle } else { Vec3::Z * self.muzzle.z };
        start.z = math::min(start.z, math::max(distance - target.radius - POINT_BLANK_GAP, 0.0));
        let mut origin = self.pivot;
        if start.x != 0.0 || start.y != 0.0 {
            origin += barrel().unwrap_or_else(|| Frame::new(self.mount.up, towards())).offset(start.with_z(0.0));
        }
        let solution = lead::solve(point - origin, target.velocity * self.lead, start.z, ballistics)?;
        let straight = (point - origin).flat();
        let led = solution.direction.flat();
        Some(Goal {
            origin,
            direction: solution.direction,
            point: origin + solution.meeting,
            reaches: solution.reaches,
            leads_far: straight.perp_dot(led).abs() * MAX_LEAD_TURN.x > straight.dot(led) * MAX_LEAD_TURN.y,
            start,
            travel: solution.travel,
        })
    }
}
