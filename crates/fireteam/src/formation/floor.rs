//! What a formation is laid out on: the navmesh for walkers, and a level plane through the air for flyers.

use glam::Vec2;

use crate::base::math::{self, Flat, Vec3};
use crate::host::Body;
use crate::nav::{Air, WorldGround};

/// How many times the way to a wall in the air is halved. Each takes a cast.
const HALVINGS: usize = 5;

/// Flyers pass over what stands less than this many metres above a floor, such as a kerb or a step.
const CLEARANCE: f32 = 1.0;

#[derive(Clone, Copy)]
pub(crate) enum Floor<'a> {
    /// There is no navigation, so nothing is in the way.
    Open,
    Ground(&'a WorldGround<'a>),
    /// With the height of a flyer's centre above its feet.
    Air(Air<'a>, f32),
}

impl<'a> Floor<'a> {
    /// `air` is given only for a flyer.
    pub(crate) fn new(ground: Option<&'a WorldGround<'a>>, air: Option<Air<'a>>, body: &Body) -> Self {
        let air = air.map(|air| Self::Air(air, body.position.y - body.above_feet(0.0).y));
        air.or(ground.map(Self::Ground)).unwrap_or(Self::Open)
    }

    /// Where a straight walk from a point ends, at the end of its span or at a wall.
    pub(super) fn walk(self, from: Vec3, span: Vec2) -> Vec3 {
        let whole = Vec3::new(span.x, 0.0, span.y);
        match self {
            Self::Open => from + whole,
            Self::Ground(ground) => {
                ground.location(from).map_or(from + whole, |location| ground.feet(ground.walk(location, span).0))
            }
            Self::Air(air, lift) => {
                from + whole.clamp_length_max(room_in_air(air, cruising(air, from + Vec3::Y * lift), whole))
            }
        }
    }

    /// How far such a walk gets.
    pub(super) fn room(self, from: Vec3, span: Vec2) -> f32 {
        (self.walk(from, span) - from).flat().dot(span.normalize_or_zero())
    }

    pub(super) fn velocity_at(self, point: Vec3) -> Vec3 {
        if let Self::Ground(ground) = self { ground.velocity_at(point) } else { Vec3::ZERO }
    }
}

/// A point, raised if it is near a floor and there is room above it.
fn cruising(air: Air<'_>, point: Vec3) -> Vec3 {
    let rise = Vec3::Y * CLEARANCE;
    let is_low = !air.is_clear(point, point - rise, 0.0) && air.is_clear(point, point + rise, 0.0);
    if is_low { point + rise } else { point }
}

/// How far a flyer can go along a span. The casts are rays, since a sphere might start in the wall that its anchor stands by.
fn room_in_air(air: Air<'_>, from: Vec3, span: Vec3) -> f32 {
    let is_clear = |metres: f32| air.is_clear(from, from + span.normalize_or_zero() * metres, 0.0);
    let mut blocked = span.length() + air.radius();
    if is_clear(blocked) {
        return blocked;
    }
    let mut clear = 0.0;
    for _ in 0..HALVINGS {
        let middle = (clear + blocked) / 2.0;
        if is_clear(middle) { clear = middle } else { blocked = middle }
    }
    math::max(clear - air.radius(), 0.0)
}
