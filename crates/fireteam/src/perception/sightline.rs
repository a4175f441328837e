//! The lines of sight that a brain's conditions ask about, which go out with its looks.

use serde::{Deserialize, Serialize};

use super::BodyPoint;
use crate::base::math::{OFF_SURFACE, Vec3};
use crate::host::{Value, View};

/// The points that are tried on a body, each with the metres beyond which it is too small a thing to see.
const POINTS: [(BodyPoint, f32); 4] = [
    (BodyPoint { height: 0.5, side: 0.0 }, f32::INFINITY),
    (BodyPoint { height: 0.92, side: 0.0 }, 80.0),
    (BodyPoint { height: 0.6, side: 0.9 }, 30.0),
    (BodyPoint { height: 0.6, side: -0.9 }, 30.0),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Sightline {
    /// Its index among its tree's sightlines.
    index: u8,
    pub(super) entity: Option<u64>,
    /// The first is tried in the first batch, and the rest in the second if need be.
    pub(super) ends: [Option<Vec3>; POINTS.len()],
    is_in_cone: bool,
    pub(super) is_clear: bool,
}

impl Sightline {
    /// The line to an actor or a position, if `to` holds one. `is_in_cone` is given the offset from the eye.
    pub(super) fn new(
        index: u8,
        to: Value,
        eye: Vec3,
        is_in_cone: impl Fn(Vec3) -> bool,
        view: &View<'_>,
    ) -> Option<Self> {
        let mut ends = [None; POINTS.len()];
        let mut entity = None;
        match to {
            Value::Actor(actor) => {
                let body = view.world.living(actor?)?;
                entity = body.entity;
                ends = POINTS.map(|(point, reach)| {
                    (body.position.distance(eye) <= reach).then(|| point.on(&body.outline(), eye))
                });
            }
            Value::Position(point) => ends[0] = Some(Vec3::from(point?) + Vec3::Y * OFF_SURFACE),
            _ => return None,
        }
        Some(Self { index, entity, ends, is_in_cone: is_in_cone(ends[0]? - eye), is_clear: false })
    }
}

/// What one look found, with a bit for each of a tree's sightlines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SightlineBits {
    pub(crate) clear: u32,
    /// Those that are clear and in the sight cone too.
    pub(crate) in_view: u32,
}

impl SightlineBits {
    pub(super) fn of(lines: &[Sightline]) -> Self {
        let mut bits = Self::default();
        for line in lines.iter().filter(|line| line.is_clear) {
            bits.clear |= 1 << line.index;
            bits.in_view |= u32::from(line.is_in_cone) << line.index;
        }
        bits
    }
}
