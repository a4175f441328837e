//! Follows a path: keeps track of the floor, picks what to steer for, and notices that it is there or lost.

use glam::Vec2;

use super::mover::{ALLOWANCE, Crossing, Leg};
use super::{Destination, MoveEnd, Mover};
use crate::base::math::{self, Flat, Vec3};
use crate::host::{EventKind, View};
use crate::nav::{Ground, LinkKind, NavLocation};
use crate::perception::Memory;

/// How wide of a corner it would like to pass, in radii, best first.
const BERTHS: [f32; 2] = [0.8, 0.25];
/// Within this many metres of a corner, it looks past it on every tick.
const LOOK_PAST: f32 = 0.8;
/// One that has been turned aside makes sure of its way this many times a second.
const REVIEWS: f32 = 10.0;
/// A goal that has moved by less than this many metres, or this share of the way left, keeps its path.
const DRIFT: (f32, f32) = (0.5, 0.2);
/// How far along the path the general direction of travel is taken, in metres.
const ONWARD: f32 = 6.0;
/// The seconds that the game has for a link, beyond the usual allowance for its length.
const LINK_SECONDS: f32 = 10.0;

/// Where it would go if it were alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Course {
    /// A unit vector to its mark, or zero if it has nowhere to go.
    pub(super) heading: Vec2,

    /// The distance to its mark, and to where it must stop.
    pub(super) to_mark: f32,
    pub(super) to_stop: f32,
}

impl Mover {
    /// Moves its footing to where the game has put it. `stride` is the furthest that it could have gone by itself.
    pub(super) fn track(&mut self, ground: &Ground<'_>, view: &View<'_>, stride: f32) {
        let feet = view.me.above_feet(0.0);
        let radius = view.me.shape.radius;
        let before = std::mem::replace(&mut self.feet, feet);
        if before.distance(feet) > 2.0 * stride + 4.0 * radius && (self.location.is_some() || self.leg.is_free) {
            self.discard_path();
        }
        if self.leg.is_free || before == feet && self.location.is_some() {
            return;
        }
        if let Some(location) = self.location.map(|location| ground.step(location, feet.flat())) {
            let has_climbed = (feet.y - self.checked_height).abs() > radius;
            if ground.place(location).distance_squared(feet.flat()) <= radius * radius
                && (!has_climbed || ground.is_level_with(location, feet.y))
            {
                self.checked_height = if has_climbed { feet.y } else { self.checked_height };
                self.location = Some(location);
                return;
            }
        }
        self.location = ground.location(feet);
        self.checked_height = feet.y;
        self.leg.has_strayed = true;
    }

    /// Keeps up with where the goal is, and asks for a path if that matters.
    pub(super) fn watch_goal(&mut self, ground: Option<&Ground<'_>>, memory: &Memory, view: &mut View<'_>) {
        let Some(trip) = &mut self.trip else { return };
        let Some(goal) = trip.def.to.locate(memory, view) else { return self.end(MoveEnd::TargetGone, view) };
        if trip.is_paused {
            return;
        }
        let goal = trip.via.unwrap_or(goal);
        (trip.goal_velocity, trip.goal_age) =
            if trip.via.is_none() { trip.def.to.motion(memory, view) } else { Default::default() };
        if std::mem::replace(&mut trip.goal, goal) != goal
            && ground.is_some_and(|ground| ground.is_in_closed_water(goal))
        {
            trip.wants_path = true;
        }
        let Some(planned) = trip.planned else { return trip.wants_path = true };
        trip.wants_path |= ground.is_some() && trip.is_leading != trip.should_lead(self.feet);
        if planned == goal {
            return;
        }
        if let ([(last, _)], Some((ground, location))) = (&mut self.corners[..], ground.zip(self.location))
            && !self.leg.is_free
            && !trip.is_leading
            && sees(ground, location, goal.flat(), goal.y).is_some_and(|max_cost| max_cost <= 1.0)
        {
            last.position = goal;
            self.leg.mark = Some(goal.flat());
            trip.planned = Some(goal);
            trip.at_end = Some(MoveEnd::Arrived);
            trip.is_rerouted = true;
            trip.shortfall = 0.0;
            return;
        }
        let left = self.corners.last().map_or(0.0, |(corner, left)| left + corner.position.distance(self.feet));
        if planned.distance(goal) > math::max(DRIFT.0, DRIFT.1 * left) {
            trip.wants_path = true;
        }
    }

    /// Gets on along the path from `here`, which may end the move or hand it over for a link.
    pub(super) fn follow(&mut self, ground: &Ground<'_>, here: Vec2, pace: f32, view: &mut View<'_>) -> Course {
        // A longer turn is cut short at a corner, so only a tick's worth counts for having got to one.
        let stride = pace * view.update_seconds();
        let step = pace * view.world.rate.seconds(1);
        let rounding = math::resolution(self.feet);
        while let (Some(trip), Some(&(corner, left))) = (&mut self.trip, self.corners.last()) {
            let distance = here.distance(corner.position.flat());
            let is_last = self.corners.len() == 1;
            trip.allow(distance + left, pace);
            let is_to_device = trip.via.is_some() && trip.at_end == Some(MoveEnd::Arrived);
            let within = if is_to_device { view.me.shape.radius } else { trip.stopping_distance(self.feet) };
            let slack = rounding + if trip.def.brakes { 0.01 } else { stride };
            if distance + left <= within + slack && (is_last || !corner.is_free) && !self.leg.is_free
                || is_last && distance <= math::max(within, 0.05) + rounding
            {
                let has_drifted = trip.planned.is_some_and(|planned| {
                    // A point that has moved at all may have gone through a wall. If it were in view, the path would end at it.
                    let is_point = matches!(trip.def.to, Destination::Point(_));
                    planned.distance(trip.goal) > if is_point && is_last { 0.0 } else { DRIFT.0 }
                });
                self.leg.is_free &= !is_last;
                match trip.at_end.filter(|_| !has_drifted && !trip.wants_path) {
                    Some(why) => self.end(why, view),
                    None => trip.wants_path = true,
                }
                break;
            }
            let reach = if corner.is_free { math::max(view.me.shape.radius / 2.0, step) } else { step / 2.0 };
            if !is_last && distance <= reach + rounding {
                if self.pass_corner(ground, pace, view) {
                    break;
                }
                continue;
            }
            let brakes = trip.def.brakes || trip.via.is_some();
            if self.aim(ground, here, view) {
                continue;
            }
            let to_mark = self.leg.mark.unwrap_or(corner.position.flat()) - here;
            let hands_over = corner.link.is_some_and(|link| ground.link_kind(link) != LinkKind::Walk);
            return Course {
                heading: to_mark.normalize_or_zero(),

                to_mark: to_mark.length(),
                to_stop: match () {
                    () if hands_over => distance,
                    () if brakes => distance + left - 0.5 * math::min(within, 0.1) - math::max(within - 0.1, 0.0),
                    () => f32::INFINITY,
                },
            };
        }
        Course::default()
    }

    /// Starts on the leg after the next corner. Returns whether the game has to take it along that.
    fn pass_corner(&mut self, ground: &Ground<'_>, pace: f32, view: &mut View<'_>) -> bool {
        let (Some(corner), Some((next, _))) = (self.pop_corner(), self.corners.last()) else { return false };
        let line = corner.link.map(|link| (corner.position.flat(), ground.link_clearance(link, view.me.shape.radius)));
        self.leg = Leg { mark: None, line, is_free: corner.is_free, needs: corner.needs, has_strayed: false };
        self.trip.iter_mut().filter(|_| corner.link.is_some()).for_each(|trip| trip.presses = 0);
        self.location = match corner.is_free {
            true => None,
            false => self.location.or_else(|| ground.location(self.feet)),
        };
        let Some(link) = corner.link.filter(|link| ground.link_kind(*link) != LinkKind::Walk) else { return false };
        let seconds = ALLOWANCE.0 * corner.position.distance(next.position) / math::max(pace, 0.5) + LINK_SECONDS;
        self.crossing = Some(Crossing { deadline: view.after(seconds), result: None, is_orphaned: false });
        let [from, to] = [corner.position, next.position].map(|point| view.world.space.point_out(point));
        view.emit(EventKind::LinkReached { link, kind: ground.link_kind(link), from, to });
        true
    }

    /// Goes on from a link that the game has finished with. Returns whether it is still waiting for that.
    pub(super) fn is_crossing(&mut self, view: &mut View<'_>) -> bool {
        let Some(crossing) = self.crossing else { return false };
        match crossing.result {
            None if view.now < crossing.deadline => return true,
            _ if crossing.is_orphaned => {}
            None => self.end(MoveEnd::TimedOut, view),
            Some(false) => self.end(MoveEnd::LinkFailed, view),
            Some(true) => {}
        }
        // The game may have set it down anywhere near the far end.
        self.crossing = None;
        self.discard_path();
        self.trip.iter_mut().for_each(|trip| trip.setbacks -= 1);
        false
    }

    /// Sets the mark. Returns whether it has cut the next corner out of the path.
    fn aim(&mut self, ground: &Ground<'_>, here: Vec2, view: &View<'_>) -> bool {
        let (Some(location), Some(&(corner, _))) = (self.location, self.corners.last()) else { return false };
        let is_due = self.leg.has_strayed && view.is_staggered_tick(REVIEWS);
        let is_close = self.leg.mark.is_some_and(|mark| mark.distance_squared(here) < LOOK_PAST * LOOK_PAST);
        let at = self.corners.len() - 1;
        let radius = view.me.shape.radius;
        if at > 0 && !corner.is_free && (is_due || is_close) {
            // A short cut from afar might be through something that the path goes round on purpose.
            let is_there = here.distance(corner.position.flat()) < radius;
            let height = self.corners[at - 1].0.position.y;
            let is_fair = |(mark, max_cost): &(Vec2, f32)| {
                (is_there || *max_cost <= 1.0 && !corner.is_pickup())
                    && !self.cuts_into_blocker(Vec3::new(mark.x, height, mark.y))
            };
            if let Some((mark, _)) = self.mark(at - 1, ground, location, radius).filter(is_fair) {
                self.pop_corner();
                self.leg =
                    Leg { mark: Some(mark), line: None, is_free: false, needs: corner.needs, has_strayed: false };
                return true;
            }
        }
        let is_at_mark = self.leg.mark.is_none_or(|mark| mark.distance_squared(here) < 1e-3);
        if is_due || is_at_mark {
            // One that has got to its mark, and still cannot see on, has to hug the corner.
            let found =
                self.mark(at, ground, location, if is_at_mark && self.leg.mark.is_some() { 0.0 } else { radius });
            if let Some(trip) = self.trip.as_mut().filter(|_| found.is_none() && is_due) {
                trip.wants_path = true;
            }
            self.leg.mark = Some(found.map_or(corner.position.flat(), |(mark, _)| mark));
            self.leg.has_strayed = found.is_none();
        }
        false
    }

    /// The best place to steer for at a corner that is in plain view, with the highest cost on the way there.
    fn mark(&self, at: usize, ground: &Ground<'_>, location: NavLocation, radius: f32) -> Option<(Vec2, f32)> {
        let corner = self.corners[at].0;
        let place = corner.position.flat();
        let next = at.checked_sub(1).filter(|_| !corner.is_free).map(|next| self.corners[next].0.position.flat());
        let outward = next.and_then(|next| {
            let from = (place - ground.place(location)).normalize_or_zero();
            let on = (next - place).normalize_or_zero();
            // The wall is on the inside of the turn as it was planned, wherever the agent has got to since.
            Some((from + on).try_normalize()?.perp() * -f32::from(corner.turn))
        });
        let wide = outward.into_iter().flat_map(|outward| BERTHS.map(|berth| place + outward * berth * radius));
        wide.chain([place]).find_map(|mark| Some((mark, sees(ground, location, mark, corner.position.y)?)))
    }

    /// The direction to a place some way along the path.
    pub(super) fn path_direction(&self, here: Vec2) -> Vec2 {
        let mut from = here;
        let mut left = ONWARD;
        for to in self.corners.iter().rev().map(|(corner, _)| corner.position.flat()) {
            let length = from.distance(to);
            if length >= left {
                return (from + (to - from) * (left / length) - here).normalize_or_zero();
            }
            from = to;
            left = left - length;
        }
        (from - here).normalize_or_zero()
    }

    /// Turns a course along a wall that the game has reported, for as long as it leads into that.
    pub(super) fn skirt_wall(&mut self, course: &mut Course, ground: &Ground<'_>, view: &View<'_>) {
        self.wall.take_if(|wall| view.seconds_since(wall.touched) > 0.25);
        let Some(wall) = self.wall.as_mut().filter(|wall| course.heading.dot(wall.normal) < 0.0) else { return };
        let side = wall.normal.perp();
        let mut along = side * 1f32.copysign(side.dot(wall.along.unwrap_or(course.heading)));
        let is_shut = |location| {
            let here = ground.place(location);
            let radius = view.me.shape.radius;
            ground.place(ground.slide(location, here + along * radius)).distance(here) < radius / 4.0
        };
        if self.location.is_some_and(is_shut) {
            along = -along;
        }
        // Leaning on the wall is how it finds the end.
        (wall.along, course.heading) = (Some(along), (along - wall.normal * 0.3).normalize());
        course.to_mark = f32::INFINITY;
        self.leg.has_strayed = true;
    }
}

/// The highest cost on the straight way to a place, if there is such a way.
fn sees(ground: &Ground<'_>, from: NavLocation, place: Vec2, height: f32) -> Option<f32> {
    let trace = ground.trace(from, place);
    // A corner is on the mesh's very edge, and rounding may put it outside.
    let is_near = || ground.place(trace.end).distance(place) < 0.02 + 2.0 * math::resolution(place.extend(0.0));
    let arrives = trace.wall.is_none() || is_near();
    (arrives && ground.is_level_with(trace.end, height)).then_some(trace.max_cost)
}
