//! Moves of one capsule by the character controller.

use rapier3d::control::KinematicCharacterController;
use rapier3d::prelude::{Pose, QueryPipeline, Shape, Vector};

use crate::casts::CHARACTER;

/// A surface is a wall if its normal has less than this upward or downward part.
const WALL_NORMAL: f32 = 0.7;
/// How far a body backs away from a step before it is lifted, in metres. With less, it scrapes the step on the way up.
const BACK_OFF: f32 = 0.03;
/// A body has got on to a step if it ends this many metres higher.
const LEAST_STEP: f32 = 0.05;

pub(crate) struct Sweeper<'a> {
    pub(crate) controller: KinematicCharacterController,
    pub(crate) queries: QueryPipeline<'a>,
    pub(crate) shape: &'a dyn Shape,
    /// From the feet to the shape's centre.
    pub(crate) rise: f32,
    pub(crate) seconds: f32,
}

/// Where a move has ended.
#[derive(Clone, Copy)]
pub(crate) struct Moved {
    pub(crate) feet: Vector,
    pub(crate) has_floor: bool,
    /// The normal of the last wall that it met. Agents avoid each other by themselves, so no character counts.
    pub(crate) wall: Option<Vector>,
}

impl Sweeper<'_> {
    pub(crate) fn slide(&self, feet: Vector, by: Vector) -> Moved {
        let pose = Pose::from_translation(feet + Vector::Y * self.rise);
        let mut wall = None;
        let movement = self.controller.move_shape(self.seconds, &self.queries, self.shape, &pose, by, |collision| {
            let is_character = self.queries.colliders[collision.handle].user_data == CHARACTER;
            if !is_character && collision.hit.normal1.y.abs() < WALL_NORMAL {
                wall = Some(collision.hit.normal1);
            }
        });
        Moved { feet: feet + movement.translation, has_floor: movement.grounded, wall }
    }

    /// Lifts a body on to a step of up to this height, if the wall with this normal is one. The controller's own autostep
    /// misses a step that the capsule is already touching.
    pub(crate) fn step_up(&self, feet: Vector, normal: Vector, height: f32, tread: f32) -> Option<Moved> {
        let outward = normal.with_y(0.0).try_normalize()?;
        let controller = KinematicCharacterController { autostep: None, snap_to_ground: None, ..self.controller };
        let plain = Self { controller, ..*self };
        let lifted = plain.slide(plain.slide(feet, outward * BACK_OFF).feet, Vector::Y * height);
        let over = plain.slide(lifted.feet, -outward * (BACK_OFF + tread));
        let down = plain.slide(over.feet, Vector::NEG_Y * height);
        let is_on_step = over.wall.is_none() && down.wall.is_none() && down.feet.y > feet.y + LEAST_STEP;
        (is_on_step && down.has_floor).then_some(down)
    }
}
