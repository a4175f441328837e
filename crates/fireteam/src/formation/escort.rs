//! Where one who follows a leader should go: beside it and a little behind, at its pace, and never in its way.

use std::f32::consts::TAU;

use glam::Vec2;

use super::{Floor, LEAD_TIME};
use crate::base::math::{self, Flat, STANDING, Vec3};
use crate::base::time::Tick;
use crate::host::Body;

/// In how many directions from the leader a place is tried.
const BEARINGS: u8 = 16;
/// The best place is this many radians round from the way that the leader goes or faces.
const BEST_BEARING: f32 = 2.0;
/// The metres that are kept from the leader's middle, in passing and at rest.
const PERSONAL_SPACE: f32 = 1.3;
/// The leader's way is this many metres to each side of its line, and widens by the second number for each metre ahead.
const LANE_WIDTH: f32 = 1.0;
const LANE_SPREAD: f32 = 0.15;
/// A follower who is at rest stays so until it is this many metres further off than it should be. With less, it shuffles.
const SLACK: f32 = 1.2;
/// Within the first of these metres of its place, its pace differs from the leader's by at most the second, in metres a second.
const EASY_GAP: f32 = 2.5;
const EASY_PACE: f32 = 0.35;

/// What counts against a place. These are compared only with each other.
mod cost {
    /// Being on the far side of the leader, and being in its way.
    pub(super) const CROSSING: f32 = 40.0;
    pub(super) const IN_THE_WAY: f32 = 6.0;
    /// Each metre that it lacks of personal space, of its distance, and of room to go on with the leader.
    pub(super) const CRAMPED: f32 = 30.0;
    pub(super) const SHORT: f32 = 0.5;
    pub(super) const DEAD_END: f32 = 1.5;
    /// Each radian from the best bearing, and each metre from the follower.
    pub(super) const BEARING: f32 = 1.0;
    pub(super) const FAR: f32 = 0.25;
}

/// Where to make for, and how fast.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    pub(crate) goal: Vec3,
    pub(crate) pace: f32,
}

pub(crate) struct Escort<'a> {
    pub(crate) follower: &'a Body,
    pub(crate) leader: &'a Body,
    /// The metres that the follower likes to keep.
    pub(crate) distance: f32,
    /// How much is left of the follower's path, if it is on its way.
    pub(crate) remaining: Option<f32>,
    pub(crate) now: Tick,
}

impl Escort<'_> {
    /// The follower's course, unless it is well where it stands.
    pub(crate) fn course(&self, floor: Floor<'_>) -> Option<Course> {
        let feet = self.follower.above_feet(0.0);
        let centre = self.leader.above_feet(0.0);
        let velocity = (self.leader.velocity(self.now) - floor.velocity_at(centre)).flat();
        let velocity = if velocity.length() > STANDING { velocity } else { Vec2::ZERO };
        let facing = self.leader.facing.flat().normalize_or(Vec2::X);
        let forward = velocity.normalize_or(facing);
        let is_in_the_way = |place: Vec3| {
            let offset = (place - centre).flat();
            [facing, forward].iter().any(|line| {
                offset.dot(*line) > 0.0 && offset.perp_dot(*line).abs() < LANE_WIDTH + LANE_SPREAD * offset.dot(*line)
            })
        };

        let gap = feet.distance(centre);
        let is_beside = floor.walk(centre, (feet - centre).flat()).distance(feet) < 1.0;
        let is_near = gap <= self.distance + if self.remaining.is_some() { 0.0 } else { SLACK };
        let is_roomy = gap >= math::min(PERSONAL_SPACE, self.distance) * 0.8;
        if velocity == Vec2::ZERO && is_beside && is_near && is_roomy && !is_in_the_way(feet) {
            return None;
        }

        let travel = velocity * LEAD_TIME;
        let leaders_room = floor.room(centre, travel);
        let option = |bearing: u8| {
            let angle = math::wrap(f32::from(bearing) * TAU / f32::from(BEARINGS));
            let (sin, cos) = math::sin_cos(angle);
            let place = floor.walk(centre, forward.rotate(Vec2::new(cos, sin)) * self.distance);
            let goal = floor.walk(place, travel);
            let reach = place.distance(centre);
            let cost = cost::CROSSING
                * f32::from(passes(feet, place, centre) < math::min(0.7 * PERSONAL_SPACE, 0.9 * gap))
                + cost::IN_THE_WAY * f32::from(is_in_the_way(place))
                + cost::CRAMPED * math::max(math::min(PERSONAL_SPACE, self.distance) - reach, 0.0)
                + cost::SHORT * (self.distance - reach)
                + cost::DEAD_END * math::max(leaders_room - goal.distance(place), 0.0)
                + cost::BEARING * (angle.abs() - BEST_BEARING).abs()
                + cost::FAR * feet.distance(place);
            (cost, place, goal)
        };
        let (_, place, goal) = (0..BEARINGS).map(option).min_by(|a, b| a.0.total_cmp(&b.0))?;

        let error = math::max(feet.distance(place), self.remaining.unwrap_or(0.0) - travel.length() - 1.0);
        if velocity == Vec2::ZERO {
            let is_there = self.remaining.is_none() && error < SLACK / 2.0;
            let hurry = if is_in_the_way(feet) || !is_roomy { 3.0 } else { 1.0 };
            return (!is_there).then_some(Course { goal, pace: hurry * math::max(error, 1.0) });
        }
        let correction = math::min(error / 2.0, EASY_PACE) + math::max(error - EASY_GAP, 0.0);
        let pace = match (is_in_the_way(feet), error > EASY_GAP) {
            (true, _) => velocity.length() + 2.0 * math::max(self.distance - gap, EASY_PACE),
            (false, true) => velocity.length() + correction,
            (false, false) => (velocity + (place - feet).flat().normalize_or_zero() * correction).length(),
        };
        Some(Course { goal, pace })
    }
}

/// How near the straight way between two places comes to a point, seen from above.
fn passes(from: Vec3, to: Vec3, point: Vec3) -> f32 {
    let span = (to - from).flat();
    let offset = (point - from).flat();
    let share = offset.dot(span) / math::max(span.length_squared(), f32::EPSILON);
    offset.distance(span * share.clamp(0.0, 1.0))
}
