//! Paths that the game finds: asking for one, and following it with no mesh.

use glam::Vec2;

use super::follow::{ARRIVAL_TOLERANCE, AT_CORNER, Course};
use super::mover::is_teleport;
use super::{MoveDef, MoveEnd, Mover};
use crate::base::id::Owner;
use crate::base::math::{self, Flat, Vec3};
use crate::host::{EventKind, View};
use crate::nav::Corner;

/// The seconds that the game has to answer. With less, a game that finds paths slowly sees moves time out.
const ANSWER_SECONDS: f32 = 5.0;
/// A path that ends further than this many metres from its goal is partial. With less, a goal that the game has snapped
/// to its own mesh seems unreachable.
const END_TOLERANCE: f32 = 1.5;
/// A mover that has been pushed this many radii from its leg asks again. With more, it may walk into a wall that the
/// path went round.
const STRAY_RADII: f32 = 3.0;
/// A mover brakes for a point this many metres inside its stopping distance, so that it gets there with some speed
/// left. More stops it abruptly.
const BRAKING_OVERLAP: f32 = 0.05;

impl Mover {
    /// Asks the game for a path, unless the last request is still unanswered.
    pub(crate) fn ask_for_path(&mut self, view: &mut View<'_>) {
        let needs_path = self.needs_path();
        let Some(trip) = self.trip.as_mut().filter(|trip| needs_path && trip.asked.is_none()) else { return };
        self.requests = self.requests.wrapping_add(1);
        trip.wants_path = false;
        trip.planned = Some(trip.goal);
        trip.asked = Some(view.after(ANSWER_SECONDS));
        let [from, to] = [view.me.above_feet(0.0), trip.goal].map(|point| view.world.space.point_out(point));
        view.emit(EventKind::PathRequested { request: self.requests, from, to });
    }

    /// Takes the game's next order, and goes on along the last order's path while a new path is found.
    pub(crate) fn reorder(&mut self, order: MoveDef, view: &mut View<'_>) {
        let old = self.trip.filter(|_| self.owner == Owner::Game);
        let corners = self.corners.clone();
        self.order(order, Owner::Game, view);
        if let Some((new, old)) = self.trip.as_mut().zip(old) {
            new.planned = old.planned;
            new.wants_path = old.wants_path;
            new.at_end = old.at_end;
            new.asked = old.asked;
            new.from = old.from;
            new.is_rerouted = true;
            self.corners = corners;
        }
    }

    /// Takes the position of the feet from the game. After a teleport, the path is discarded.
    pub(super) fn track_without_mesh(&mut self, max_travel: f32, view: &View<'_>) {
        let before = std::mem::replace(&mut self.feet, view.me.above_feet(0.0));
        if let Some(trip) = self.trip.as_mut().filter(|trip| trip.at_end.is_some())
            && is_teleport(before.distance(self.feet), max_travel, view.me.shape.radius)
        {
            trip.wants_path = true;
            trip.asked = None;
            self.discard_path();
        }
    }

    /// Takes a path from the game. Returns whether the mover was waiting for this answer.
    pub(crate) fn take_path(&mut self, request: u32, points: &[Vec3], feet: Vec3) -> bool {
        let Some(trip) = self.trip.as_mut().filter(|trip| trip.asked.is_some() && request == self.requests) else {
            return false;
        };
        let is_whole = points.last().zip(trip.planned).is_some_and(|(last, goal)| last.distance(goal) <= END_TOLERANCE);
        trip.asked = None;
        trip.is_rerouted = true;
        trip.from = feet;
        trip.at_end = Some(if is_whole { MoveEnd::Arrived } else { MoveEnd::Unreachable });
        let points = if is_whole || trip.def.accepts_partial { points } else { &[] };
        // The mover may have walked on while it waited, and should not go back to the start.
        let is_behind = |pair: &[Vec3]| {
            pair[0].distance(feet) < END_TOLERANCE && (feet - pair[0]).flat().dot((pair[1] - pair[0]).flat()) >= 0.0
        };
        self.corners.clear();
        for position in points[usize::from(points.get(..2).is_some_and(is_behind))..].iter().rev().copied() {
            self.corners.push((Corner::at(position), self.remaining(position.flat()).unwrap_or(0.0)));
        }
        true
    }

    /// Advances along the game's path, which may end the move.
    pub(super) fn follow_game_path(&mut self, here: Vec2, max_speed: f32, view: &mut View<'_>) -> Course {
        let max_travel = max_speed * view.update_seconds();
        let radius = view.me.shape.radius;
        let Some(trip) = &mut self.trip else { return Course::default() };
        let reach = math::max(radius / 2.0, max_speed * view.world.rate.seconds(1));
        let is_passed = |(corner, _): &(Corner, f32)| here.distance(corner.position.flat()) <= reach;
        while self.corners.len() > 1
            && let Some((corner, _)) = self.corners.pop_if(|next| is_passed(next))
        {
            trip.from = corner.position;
        }
        let is_settled = trip.asked.is_none() && !trip.wants_path;
        let end = match self.corners.last() {
            _ if trip.asked.is_some_and(|deadline| view.now >= deadline) => Some(MoveEnd::Unanswered),
            None => trip.at_end.filter(|_| is_settled),
            Some(&(corner, left)) => {
                let offset = corner.position.flat() - here;
                let within = trip.stopping_distance(self.feet);
                let whole = offset.length() + left;
                let side = (corner.position - trip.from).flat().perp().normalize_or_zero();
                trip.allow(whole, max_speed);
                trip.wants_path |= is_settled && offset.dot(side).abs() > STRAY_RADII * radius;
                let slack = if trip.def.brakes { ARRIVAL_TOLERANCE } else { max_travel };
                if whole > math::max(within, AT_CORNER) + math::resolution(self.feet) + slack {
                    let to_stop =
                        if trip.def.brakes { whole - math::max(within - BRAKING_OVERLAP, 0.0) } else { f32::INFINITY };
                    return Course {
                        heading: offset.normalize_or_zero(),
                        to_steer_target: offset.length(),
                        to_stop,
                        is_lined_up: true,
                    };
                }
                let is_elsewhere =
                    left == 0.0 && (corner.position.y - self.feet.y).abs() > view.me.shape.height + within;
                trip.wants_path |= is_settled
                    && (is_elsewhere || trip.planned.is_some_and(|planned| planned.distance(trip.goal) > radius));
                trip.at_end.filter(|_| is_settled && !trip.wants_path)
            }
        };
        if let Some(why) = end {
            self.end(why, view);
        }
        Course::default()
    }
}
