//! Obstacles that move. Walkers steer round one while it does, and it is cut out of the mesh again once it has come to rest.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::def::Block;
use super::obstacle::Obstacle;
use super::{Ground, Navigation};
use crate::base::math::{self, Flat, Vec3};

/// An obstacle has shifted once a corner of it has gone this many metres. With less, one that trembles never comes to rest.
#[cfg(feature = "bake")]
const SHIFT: f32 = 0.1;
/// An obstacle is at rest after this many seconds without a shift. With less, a slow one is cut out again and again.
#[cfg(feature = "bake")]
const REST_SECONDS: f32 = 0.5;
/// The seconds over which a velocity is smoothed, since a game may not move an obstacle on every tick. More lags behind a turn.
#[cfg(feature = "bake")]
const SMOOTHING: f32 = 0.1;
/// The fastest that an obstacle is taken to go, in metres a second. Anything faster has been put somewhere else.
const MAX_SPEED: f32 = 50.0;

/// What is known of an obstacle that has been moved lately.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Motion {
    /// Where it was after its last shift, and the seconds since then.
    shifted_to: Block,
    since_shift: f32,
    shifts: u8,
    /// Its middle at the last step.
    place: Vec2,
    velocity: Vec2,
}

impl Motion {
    #[cfg(feature = "bake")]
    pub(super) fn starting_at(block: Block) -> Self {
        Self { shifted_to: block, since_shift: 0.0, shifts: 0, place: block.centre.flat(), velocity: Vec2::ZERO }
    }

    /// An obstacle that has shifted only once has been put somewhere else, and is cut out there at once.
    pub(super) fn is_moving(&self) -> bool {
        self.shifts >= 2
    }

    pub(super) fn is_sound(&self) -> bool {
        self.shifted_to.is_sound()
            && math::is_sane(self.place.extend(self.since_shift))
            && self.velocity.length() <= 2.0 * MAX_SPEED
    }

    #[cfg(feature = "bake")]
    fn advance(&mut self, block: Block, seconds: f32) {
        let measured = (block.centre.flat() - std::mem::replace(&mut self.place, block.centre.flat())) / seconds;
        let measured = if measured.length() > MAX_SPEED { self.velocity } else { measured };
        self.velocity += (measured - self.velocity) * math::min(seconds / SMOOTHING, 1.0);

        self.since_shift += seconds;
        let old = self.shifted_to;
        let has_gone = |side: f32| block.world(block.half * side).distance(old.world(old.half * side)) > SHIFT;
        if has_gone(-1.0) || has_gone(1.0) {
            self.shifted_to = block;
            self.since_shift = 0.0;
            self.shifts = self.shifts.saturating_add(1);
        }
    }
}

/// A circle that stands for part of a moving obstacle.
pub(crate) struct MovingDisc {
    pub(crate) centre: Vec2,
    pub(crate) radius: f32,
    pub(crate) velocity: Vec2,
}

impl Navigation {
    /// Whether any obstacle has been moved lately.
    #[cfg(feature = "bake")]
    pub(crate) fn has_motion(&self) -> bool {
        !self.obstacles.motions.is_empty()
    }

    /// Lets a step's time pass for the obstacles. The tiles under one that has set off or come to rest are queued to be rebuilt.
    #[cfg(feature = "bake")]
    pub(crate) fn advance_obstacles(&mut self, seconds: f32) {
        for (id, mut motion) in std::mem::take(&mut self.obstacles.motions) {
            let Some(block) = self.obstacles.by_id.get(&id).map(Obstacle::block) else { continue };
            let was_moving = motion.is_moving();
            motion.advance(block, seconds);
            let is_at_rest = motion.since_shift >= REST_SECONDS;
            if !is_at_rest {
                self.obstacles.motions.insert(id, motion);
            }
            if was_moving != (motion.is_moving() && !is_at_rest) {
                self.mark_dirty_under(&block);
            }
        }
    }

    /// Takes every obstacle to be at rest.
    pub(super) fn stop_obstacles(&mut self) {
        for (id, _) in std::mem::take(&mut self.obstacles.motions).into_iter().filter(|(_, motion)| motion.is_moving())
        {
            if let Some(block) = self.obstacles.by_id.get(&id).map(Obstacle::block) {
                self.mark_dirty_under(&block);
            }
        }
    }
}

impl Ground<'_> {
    /// Gives `visit` circles for each moving obstacle that is within `range` metres of a body's feet, and in its way. The first
    /// touches the outline at its nearest point. The others fill the obstacle's ends, so that a walker steers for one of those.
    #[inline]
    pub(crate) fn moving_obstacles(&self, feet: Vec3, range: f32, mut visit: impl FnMut(MovingDisc)) {
        let obstacles = &self.navigation.obstacles;
        for (id, motion) in obstacles.motions.iter().filter(|(_, motion)| motion.is_moving()) {
            let Some(obstacle) = obstacles.by_id.get(id) else { continue };
            let block = obstacle.block();
            let local = block.local(feet);
            let half = block.half.flat();
            let heights = -block.half.y - self.body.crouched..=block.half.y - self.body.step;
            if !heights.contains(&local.y) || (local.flat().abs() - half).max_element() > range {
                continue;
            }
            let radius = half.min_element();
            let (nearest, inward) = obstacle.nearest(local.flat());
            let ends = [half - radius, radius - half].into_iter().filter(|end| *end != Vec2::ZERO);
            for centre in [nearest + inward * radius].into_iter().chain(ends) {
                let centre = block.world(Vec3::new(centre.x, 0.0, centre.y)).flat();
                visit(MovingDisc { centre, radius, velocity: motion.velocity });
            }
        }
    }
}
