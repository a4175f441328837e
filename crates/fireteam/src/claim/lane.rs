//! The line that a shot takes, and who is in it.

use crate::host::{Body, Relation, Shape, View};
use crate::math::{Flat, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane {
    pub(crate) from: Vec3,
    pub(crate) to: Vec3,
}

impl Lane {
    /// Whether a body that stood here would come within `margin` of it, in front of the muzzle.
    pub(crate) fn meets(&self, feet: Vec3, shape: Shape, margin: f32) -> bool {
        let (span, offset, reach) = ((self.to - self.from).flat(), (feet - self.from).flat(), shape.radius + margin);
        let length = span.length() + 1e-6;
        let (along, across) = (span.dot(offset) / length, span.perp_dot(offset) / length);
        if across.abs() >= reach || along <= 0.0 || along > length + shape.radius {
            return false;
        }
        // A steep lane may come in over its head and leave under its feet.
        let height = |along: f32| self.from.y + (self.to.y - self.from.y) * (along / length).clamp(0.0, 1.0) - feet.y;
        let (entry, exit) = (height(along - reach), height(along + reach));
        (entry > 0.0 || exit > 0.0) && (entry < shape.height + margin || exit < shape.height + margin)
    }

    pub(crate) fn meets_body(&self, body: &Body, margin: f32) -> bool {
        self.meets(body.above_feet(0.0), body.standing(), margin)
    }

    /// Whether a friend of the one who looks, other than its target, is within `margin` of it now.
    pub(crate) fn has_friend(&self, margin: f32, target: Option<crate::id::ActorId>, view: &View<'_>) -> bool {
        let is_in_it = |body: &Body| {
            body.id != view.me.id
                && Some(body.id) != target
                && view.relation_to(body) == Relation::Friend
                && self.meets_body(body, margin)
        };
        let Some(grid) = view.world.grid else {
            return view.world.bodies.iter().any(|body| body.alive && is_in_it(body));
        };
        let (radius, mut found) = (self.from.distance(self.to) / 2.0 + margin + grid.largest(), false);
        grid.near(self.from.midpoint(self.to), radius, |slot, _| found |= is_in_it(&view.world.bodies[slot]));
        found
    }
}
