//! The lines of sight that a brain's conditions ask about, which go out with its looks.

use crate::base::math::OFF_SURFACE;
use crate::base::math::Vec3;
use crate::behavior::{Agent, Referent};
use crate::host::{Value, View};
use crate::perception::BodyPoint;

/// The points that are tried on a body, each with the metres beyond which it is too small a thing to see.
const POINTS: [(BodyPoint, f32); 4] = [
    (BodyPoint { height: 0.5, side: 0.0 }, f32::INFINITY),
    (BodyPoint { height: 0.92, side: 0.0 }, 80.0),
    (BodyPoint { height: 0.6, side: 0.9 }, 30.0),
    (BodyPoint { height: 0.6, side: -0.9 }, 30.0),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Sightline {
    /// Which of the tree's.
    pub(super) index: u8,
    pub(super) entity: Option<u64>,
    /// The first is tried in the first batch, and the rest in the second if need be.
    pub(super) ends: [Option<Vec3>; POINTS.len()],
    pub(super) is_in_cone: bool,
    pub(super) is_clear: bool,
}

impl Sightline {
    /// `is_in_cone` is given the offset from the eye.
    pub(super) fn new(
        index: u8,
        to: Referent,
        agent: &Agent,
        eye: Vec3,
        is_in_cone: impl Fn(Vec3) -> bool,
        view: &View<'_>,
    ) -> Option<Self> {
        let (entity, ends) = match to.value(agent, view) {
            Value::Actor(actor) => {
                let body = view.world.living(actor?)?;
                (
                    body.entity,
                    POINTS.map(|(point, reach)| {
                        (body.position.distance(eye) <= reach).then(|| point.on(&body.outline(), eye))
                    }),
                )
            }
            Value::Position(point) => (None, [Some(Vec3::from(point?) + Vec3::Y * OFF_SURFACE), None, None, None]),
            _ => return None,
        };
        Some(Self { index, entity, ends, is_in_cone: is_in_cone(ends[0]? - eye), is_clear: false })
    }
}
