//! Notices that a move is getting nowhere, is late, or has found its goal taken.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::crowd::Neighbour;
use super::mover::Trip;
use super::{AvoidanceState, MoveEnd, Mover, Steering};
use crate::base::math::{self, Flat};
use crate::host::View;

/// What a second counts as against the deadline, if it is spent waiting for others or held back by the mover's own
/// acceleration. With more, the back of a long queue times out.
pub(super) const WAITING_SHARE: f32 = 0.1;
/// A queue in which nobody has made progress for this many seconds is not worth waiting in. With less, a pause at a
/// door ends moves as stuck.
const STANDSTILL_SECONDS: f32 = 3.0;
/// A mover must cover this share of what it could within its patience. With more, one that is slow to start is taken
/// for stuck.
const PROGRESS_SHARE: f32 = 0.25;
/// A mover has stalled behind others at its goal if it makes less than this share of its preferred velocity. With more,
/// a crowd gathers loosely.
const STALLED_SHARE: f32 = 0.1;
/// A vehicle whose body is faster than this many metres a second is not stuck. With less, one that shivers is not.
const DRIVING_SPEED: f32 = 0.3;
/// A path is straight if it is less than this many times the distance to its goal. With more, a mover takes a crowd
/// behind a wall for having arrived.
const STRAIGHT_PATH: f32 = 1.05;

/// Where a walker last made progress, and how long ago.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) place: Vec2,
    /// The seconds for which the mover has been trying since.
    pub(super) stalled_seconds: f32,
}

impl Progress {
    pub(super) fn at(place: Vec2) -> Self {
        Self { place, stalled_seconds: 0.0 }
    }
}

impl Trip {
    /// What a second at this speed counts as against the deadline. One who is slowed, by an effect or by mud, is not lost.
    pub(super) fn share_at(&self, speed: f32) -> f32 {
        if speed < self.reckoned_speed { math::max(speed / self.reckoned_speed, WAITING_SHARE) } else { 1.0 }
    }

    /// Why the move should be given up, if it is stuck or late.
    pub(super) fn failure(&self, patience: f32) -> Option<MoveEnd> {
        if self.progress.stalled_seconds > patience {
            Some(MoveEnd::Stuck)
        } else if self.time_left <= 0.0 {
            Some(MoveEnd::TimedOut)
        } else {
            None
        }
    }
}

impl Steering<'_> {
    /// How far a mover must get within its patience, not to be stuck. Even one that is slow, or slow to start, can cover
    /// this distance.
    pub(super) fn least_progress(&self, speed: f32, radius: f32) -> f32 {
        let patience = self.def.patience;
        let speed = math::min(speed, self.numbers[self.def.acceleration] * patience * PROGRESS_SHARE);
        math::min(radius, speed * patience * PROGRESS_SHARE)
    }

    /// Ends a move that is late, or stuck, or whose goal is taken.
    pub(super) fn check_progress(
        &self,
        mover: &mut Mover,
        avoidance: &AvoidanceState,
        others: &[Neighbour<'_>],
        is_changing_speed: bool,
        view: &mut View<'_>,
    ) {
        let here = mover.feet.flat();
        let seconds = view.update_seconds();
        let radius = view.me.shape.radius;
        let is_rooted = self.numbers[self.def.speeds[mover.gait as usize]] == 0.0;
        let next_corner = mover.corners.last().copied();
        let speed = self.crowd.velocity_of(view.me, view).length();
        // A vehicle in a three-point turn gets somewhere by turning.
        let is_driving = self.is_vehicle() && speed > DRIVING_SPEED;
        let is_on_lift = mover.is_on_lift();
        let wall = mover.wall.as_deref().copied();
        let Some(trip) =
            mover.trip.as_mut().filter(|trip| (!avoidance.is_idle() || is_rooted) && !trip.is_paused && !is_on_lift)
        else {
            return;
        };
        let is_flowing = view.world.rate.seconds(view.world.tick.since(avoidance.last_flow)) < STANDSTILL_SECONDS;
        let is_queueing = avoidance.is_impeded
            && is_flowing
            && (trip.bypass.has_way() || !others.iter().any(|other| other.avoidance.is_none() && other.gap < radius))
            && others.iter().any(|other| other.avoidance.is_some());
        let is_waiting = is_queueing || is_changing_speed && wall.is_none();
        // One who is held up by others or by a wall is not merely slow.
        let share = if avoidance.is_impeded || wall.is_some() { 1.0 } else { trip.share_at(speed) };
        trip.time_left -= seconds * if is_waiting { WAITING_SHARE } else { share };
        let enough = self.least_progress(avoidance.preferred_velocity.length(), radius);
        let moved = here - trip.progress.place;
        let gained = if let Some(step) = wall.filter(|wall| wall.is_step) {
            -moved.dot(step.normal)
        } else if avoidance.is_impeded && !is_queueing {
            moved.dot(avoidance.preferred_velocity.normalize_or_zero())
        } else {
            moved.length()
        };
        if gained > enough || is_driving {
            trip.progress = Progress::at(here);
        } else {
            trip.progress.stalled_seconds += if is_queueing { 0.0 } else { seconds };
        }

        let standing = others.iter().filter(|other| {
            let stands = other.avoidance.map_or(other.velocity == Vec2::ZERO, AvoidanceState::is_idle);
            other.gap < radius && stands && other.direction.dot(avoidance.preferred_velocity) > 0.0
        });
        let covers_goal =
            |other: &Neighbour<'_>| (here + other.offset).distance(avoidance.goal) < other.offset.length() - other.gap;
        let is_rival = |other: &Neighbour<'_>| {
            other.avoidance.is_some_and(|theirs| theirs.shares_goal_with(avoidance) && !theirs.awaits_path)
        };
        let has_stalled = mover.velocity.dot(avoidance.preferred_velocity)
            < STALLED_SHARE * avoidance.preferred_velocity.length_squared();
        let is_taken = standing.clone().any(covers_goal) || has_stalled && standing.clone().any(is_rival);
        let is_in_sight_of_goal = || {
            let remaining = next_corner.map(|(corner, left)| here.distance(corner.position.flat()) + left);
            remaining.is_some_and(|remaining| remaining < here.distance(avoidance.goal) * STRAIGHT_PATH)
        };
        let end =
            if is_taken && is_in_sight_of_goal() { Some(MoveEnd::Crowded) } else { trip.failure(self.def.patience) };
        if let Some(why) = end {
            mover.end(why, view);
        }
    }
}
