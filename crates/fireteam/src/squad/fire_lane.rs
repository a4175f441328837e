//! The line that a shot takes, and who is in it.

use crate::base::math::{Flat, Vec3};
use crate::host::Shape;

/// Keeps a share finite where a lane has no length, seen from above.
const EPSILON: f32 = 1e-6;

/// The quick test for a miss is this much more cautious than the exact one, so that rounding cannot make them disagree.
const QUICK_TEST_MARGIN: f32 = 1.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct FireLane {
    pub(crate) from: Vec3,
    pub(crate) to: Vec3,
}

impl FireLane {
    /// Whether a body that stood here would come within `margin` of it, in front of the muzzle.
    pub(crate) fn meets(&self, feet: Vec3, shape: Shape, margin: f32) -> bool {
        let span = (self.to - self.from).flat();
        let offset = (feet - self.from).flat();
        let reach = shape.radius + margin;
        // Most are well to one side, which takes no root to tell.
        if span.perp_dot(offset) * span.perp_dot(offset) > QUICK_TEST_MARGIN * reach * reach * span.length_squared() {
            return false;
        }
        let length = span.length() + EPSILON;
        let along = span.dot(offset) / length;
        let across = span.perp_dot(offset) / length;
        if across.abs() >= reach || along <= 0.0 || along > length + shape.radius {
            return false;
        }
        // A steep lane may come in over its head and leave under its feet.
        let height = |along: f32| self.from.y + (self.to.y - self.from.y) * (along / length).clamp(0.0, 1.0) - feet.y;
        let entry = height(along - reach);
        let exit = height(along + reach);
        (entry > 0.0 || exit > 0.0) && (entry < shape.height + margin || exit < shape.height + margin)
    }

    /// Whether it comes within `radius` of a point, seen from above.
    pub(crate) fn passes(&self, point: Vec3, radius: f32) -> bool {
        let span = (self.to - self.from).flat();
        let offset = (point - self.from).flat();
        let share = (span.dot(offset) / (span.length_squared() + EPSILON)).clamp(0.0, 1.0);
        offset.distance_squared(span * share) <= radius * radius
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_in_a_lane_only_between_its_ends_and_at_its_height() {
        let lane = FireLane { from: Vec3::new(0.0, 1.6, 0.0), to: Vec3::new(10.0, 1.2, 0.0) };
        let meets = |feet: [f32; 3]| lane.meets(feet.into(), Shape::default(), 0.2);
        assert!(meets([5.0, 0.0, 0.45]));
        for clear in [[5.0, 0.0, 0.55], [-1.0, 0.0, 0.0], [11.0, 0.0, 0.0], [5.0, 2.0, 0.0], [5.0, -1.0, 0.0]] {
            assert!(!meets(clear), "{clear:?}");
        }
    }
}
