//! Obstacles that move. Walkers steer round one while it does, and it is cut out of the mesh again once it has come to rest.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::obstacle::Obstacle;
use super::{Ground, NavLocation, Navigation};
use crate::base::math::{self, Flat, Vec3};

/// An obstacle has shifted once a side of the box round it has gone this many metres. With less, one that trembles never comes to rest.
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
/// How many seconds before an obstacle gets to it a standing body steps aside. With less, it is caught by a wide one.
const WARNING_SECONDS: f32 = 1.5;
/// How far it steps beyond where the obstacle would brush it, in metres. With less, one that weaves makes it step again.
const LANE_MARGIN: f32 = 0.15;

/// What is known of an obstacle that has been moved lately.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Motion {
    /// Its bounds after its last shift, and the seconds since then.
    shifted_to: [Vec3; 2],
    since_shift: f32,
    shifts: u8,
    /// Its middle at the last step.
    place: Vec2,
    velocity: Vec2,
}

impl Motion {
    #[cfg(feature = "bake")]
    pub(super) fn starting_at(obstacle: &Obstacle) -> Self {
        let [min, max] = obstacle.bounds();
        Self {
            shifted_to: [min, max],
            since_shift: 0.0,
            shifts: 0,
            place: min.midpoint(max).flat(),
            velocity: Vec2::ZERO,
        }
    }

    /// An obstacle that has shifted only once has been put somewhere else, and is cut out there at once.
    pub(super) fn is_moving(&self) -> bool {
        self.shifts >= 2
    }

    pub(super) fn is_sound(&self) -> bool {
        self.shifted_to.iter().all(|corner| corner.is_finite())
            && self.place.extend(self.since_shift).is_finite()
            && self.velocity.length() <= 2.0 * MAX_SPEED
    }

    #[cfg(feature = "bake")]
    fn advance(&mut self, [min, max]: [Vec3; 2], seconds: f32) {
        let place = min.midpoint(max).flat();
        let measured = (place - std::mem::replace(&mut self.place, place)) / seconds;
        let measured = if measured.length() > MAX_SPEED { self.velocity } else { measured };
        self.velocity += (measured - self.velocity) * math::min(seconds / SMOOTHING, 1.0);

        self.since_shift += seconds;
        let [old_min, old_max] = self.shifted_to;
        if (min - old_min).abs().max((max - old_max).abs()).max_element() > SHIFT {
            self.shifted_to = [min, max];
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
            let Some(obstacle) = self.obstacles.by_id.get(&id) else { continue };
            let block = obstacle.block();
            let was_moving = motion.is_moving();
            motion.advance(obstacle.bounds(), seconds);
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
    /// The moving obstacles that are within `range` metres of a body's feet, and at a height to be in its way.
    #[inline]
    fn moving_near(&self, feet: Vec3, range: f32) -> impl Iterator<Item = (&Obstacle, Vec2)> {
        let obstacles = &self.navigation.obstacles;
        obstacles.motions.iter().filter(|(_, motion)| motion.is_moving()).filter_map(move |(id, motion)| {
            let obstacle = obstacles.by_id.get(id)?;
            let block = obstacle.block();
            let local = block.local(feet);
            let heights = -block.half.y - self.body.crouched..=block.half.y - self.body.step;
            let is_near = (local.abs() - block.half).flat().max_element() <= range;
            (is_near && heights.contains(&local.y)).then_some((obstacle, motion.velocity))
        })
    }

    /// Gives `visit` circles for each moving obstacle near a body. The first touches the outline at its nearest point. The others
    /// fill the obstacle's ends, so that a walker steers for one of those.
    #[inline]
    pub(crate) fn moving_obstacles(&self, feet: Vec3, range: f32, mut visit: impl FnMut(MovingDisc)) {
        for (obstacle, velocity) in self.moving_near(feet, range) {
            let block = obstacle.block();
            let half = block.half.flat();
            let radius = half.min_element();
            let (nearest, inward) = obstacle.nearest(block.local(feet).flat());
            let ends = [half - radius, radius - half].into_iter().filter(|end| *end != Vec2::ZERO);
            for centre in [nearest + inward * radius].into_iter().chain(ends) {
                visit(MovingDisc { centre: block.world(Vec3::new(centre.x, 0.0, centre.y)).flat(), radius, velocity });
            }
        }
    }

    /// For a body that stands where a moving obstacle is about to be: the shorter step aside that no wall is in the way of.
    pub(crate) fn step_out_of_the_way(&self, location: NavLocation, feet: Vec3, radius: f32) -> Option<Vec2> {
        self.moving_near(feet, WARNING_SECONDS * MAX_SPEED).find_map(|(obstacle, velocity)| {
            let ahead = velocity.try_normalize()?;
            let block = obstacle.block();
            let heading = Vec2::new(block.cos, block.sin);
            let extent =
                |axis: Vec2| Vec2::new(heading.dot(axis), heading.perp_dot(axis)).abs().dot(block.half.flat()) + radius;
            let offset = (feet - block.centre).flat();
            let lane = extent(ahead.perp()) + LANE_MARGIN;
            let sideways = ahead.perp_dot(offset);
            let is_coming = (0.0..extent(ahead) + velocity.length() * WARNING_SECONDS).contains(&ahead.dot(offset));
            let steps = [1.0, -1.0].map(|side: f32| ahead.perp() * (lane.copysign(sideways * side) - sideways));
            let mut steps = steps.into_iter().filter(|_| is_coming && sideways.abs() < lane);
            steps.find(|step| self.wall_along(location, *step).is_none())
        })
    }
}
