//! Gets a walker past a wall that the game says its body has met.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Mover;
use super::follow::Course;
use crate::base::time::Tick;
use crate::host::View;
use crate::nav::WorldGround;

/// The seconds for which a mover follows a wall after the game last reported it. With less, it turns back into the wall
/// between reports.
const WALL_MEMORY: f32 = 0.25;
/// How hard a mover leans on a wall that it follows, as a share of its speed along the wall. More finds the end sooner,
/// and loses speed.
const WALL_LEAN: f32 = 0.3;
/// The way along a wall is shut if the mesh allows less than this share of a radius. With more, a mover turns back at a
/// slight bend.
const DEAD_END_SHARE: f32 = 0.25;
/// The seconds for which a mover tries to climb a step that its body has caught on. With more, it has patience for only one
/// try.
const STEP_SECONDS: f32 = 0.7;
/// The seconds for which it then edges along the step. With more, it seems to have lost its way.
const EDGING_SECONDS: f32 = 0.3;
/// A body that has risen by this many metres has got up the step that it had caught on.
const CLIMBED: f32 = 0.1;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Wall {
    pub(super) normal: Vec2,
    /// The way that the mover is going round the wall, once it has chosen.
    pub(super) along: Option<Vec2>,
    /// Whether it is a step that the mesh goes on over.
    pub(super) is_step: bool,
    /// When the mover met it, and the height of the feet then. Each step of a flight is met anew.
    met: Tick,
    height: f32,
    /// When the game last reported it.
    touched: Tick,
}

impl Mover {
    pub(crate) fn touch_wall(&mut self, normal: Vec2, now: Tick) {
        let fresh = Wall { normal, along: None, is_step: false, met: now, height: self.feet.y, touched: now };
        let wall = self.wall.get_or_insert_with(|| Box::new(fresh));
        if self.feet.y > wall.height + CLIMBED {
            **wall = fresh;
        }
        wall.normal = normal;
        wall.touched = now;
    }

    /// Turns a course along a wall that the game has reported, for as long as the course leads into that wall.
    pub(super) fn follow_wall(&mut self, course: &mut Course, ground: &WorldGround<'_>, view: &View<'_>) {
        self.wall.take_if(|wall| view.seconds_since(wall.touched) > WALL_MEMORY);
        let Some(wall) = self.wall.as_mut().filter(|wall| course.heading.dot(wall.normal) < 0.0) else { return };
        let radius = view.me.shape.radius;
        // A controller that has caught on a step gets up it best when it comes straight on. Between tries, the mover edges
        // along the step.
        wall.is_step = self.location.is_some_and(|location| ground.is_step_ahead(location, self.feet, -wall.normal));
        if wall.is_step && view.seconds_since(wall.met) % (STEP_SECONDS + EDGING_SECONDS) < STEP_SECONDS {
            course.heading = -wall.normal;
            self.leg.has_strayed = true;
            return;
        }
        let side = wall.normal.perp();
        let mut along = side * 1f32.copysign(side.dot(wall.along.unwrap_or(course.heading)));
        let is_shut = |location| {
            let here = ground.place(location);
            ground.place(ground.slide(location, here + along * radius)).distance(here) < radius * DEAD_END_SHARE
        };
        if self.location.is_some_and(is_shut) {
            along = -along;
        }
        wall.along = Some(along);
        // Leaning on the wall is how the mover finds the wall's end.
        course.heading = (along - wall.normal * WALL_LEAN).normalize();
        course.to_steer_target = f32::INFINITY;
        self.leg.has_strayed = true;
    }
}
