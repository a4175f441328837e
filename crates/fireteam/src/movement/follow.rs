//! Follows a path on the navmesh: tracks the mover's location, picks its *steer target*, and notices when it has
//! arrived or is lost.
//!
//! The steer target is the next corner of the path, or a place a little wide of that corner.

use glam::Vec2;

use super::mover::{Crossing, DEADLINE_FACTOR, Leg, is_teleport};
use super::order::GoalMotion;
use super::{Destination, MoveEnd, Mover};
use crate::base::math::{self, Flat, Vec3};
use crate::host::{EventKind, View};
use crate::nav::{LinkKind, NavLocation, WorldGround};
use crate::perception::Memory;

/// How wide of a corner a mover would like to pass, in radii, best first. Wider looks more natural, and makes the way
/// longer.
const CORNER_OFFSETS: [f32; 2] = [0.8, 0.25];
/// The same for a mover that keeps right in two-way traffic, at a corner that is on its left. Narrower has both ways queue for one
/// point, and wider makes a long detour.
const OUTER_LANE_OFFSETS: [f32; 2] = [12.0, 6.0];
/// A larger body's outer lane is as for one of this radius, in metres. With more, a giant swings right across a room.
const MAX_LANE_RADIUS: f32 = 0.4;
/// Within this many metres of its steer target, a mover looks past the corner on every update. More rounds corners
/// sooner, and costs raycasts.
const LOOK_PAST_DISTANCE: f32 = 0.8;
/// A vehicle looks past a corner from this many turning radii. With less, it starts its turn late.
const VEHICLE_LOOK_PAST: f32 = 2.0;
/// A vehicle passes a corner as wide as a body would whose radius is this share of its turning radius.
const VEHICLE_BERTH: f32 = 0.5;
/// A vehicle lines up with a link from this many turning radii. With less, it comes in at a slant and has to back up.
const RUN_UP_RADII: f32 = 4.0;
/// It then steers for a point this many turning radii further along the link's line. With less, it weaves.
const RUN_UP_LOOK_AHEAD: f32 = 0.6;
/// It is lined up within this many of its body's radii. It must be less than the half radius at which a link starts.
const LINED_UP_RADII: f32 = 0.35;
/// How many times a second a mover that has been turned aside checks its way. More recovers sooner, and costs raycasts.
const CHECK_RATE: f32 = 10.0;
/// A goal that has moved by less than this many metres keeps its path. Less means more searches.
pub(super) const STALE_GOAL: f32 = 0.5;
/// A goal that has moved by less than this share of the way left keeps its path too. With more, a chaser runs further
/// the wrong way.
pub(super) const GOAL_DRIFT_SHARE: f32 = 0.2;
/// How far along the path the path direction is taken, in metres. With less, a stream breaks up at each corner.
const PATH_DIRECTION_DISTANCE: f32 = 6.0;
/// The seconds that the game has for a link, beyond the usual allowance for its length. With less, a slow animation
/// times out.
const LINK_SECONDS: f32 = 10.0;
/// The allowance for a link's length is for at least this many metres a second. With less, a slow mover waits very long
/// for a game that never answers.
const MIN_LINK_SPEED: f32 = 0.5;
/// A mover within this many metres of a corner is at the corner. With less, it may circle a point that it cannot hit.
pub(super) const AT_CORNER: f32 = 0.05;
/// A mover that brakes has arrived this many metres short of its stopping distance. With less, it creeps for longer at
/// the end.
pub(super) const ARRIVAL_TOLERANCE: f32 = 0.01;
/// A mover brakes for a point up to this many metres inside its stopping distance, so that it gets there with some
/// speed left. More stops it abruptly.
pub(super) const ARRIVAL_OVERLAP: f32 = 0.1;
/// A mover is at its steer target if the square of the metres to it is less than this. With less, it can overshoot and
/// turn back.
const AT_STEER_TARGET_SQUARED: f32 = 1e-3;
/// A straight walk that meets a wall within this many metres of its end still gets there. With less, corners on the
/// mesh's edge seem out of view.
const EDGE_TOLERANCE: f32 = 0.02;

/// Where a mover would go if it were alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Course {
    /// A unit vector to the steer target, or zero if the mover has nowhere to go.
    pub(super) heading: Vec2,
    pub(super) to_steer_target: f32,
    /// The distance along the path to where the mover must stop.
    pub(super) to_stop: f32,
    /// Whether a vehicle is on the line of the link ahead, and so can drive off the mesh along it.
    pub(super) is_lined_up: bool,
}

/// A mover, as far as following a path goes.
pub(super) struct Follower<'a> {
    pub(super) ground: &'a WorldGround<'a>,
    /// Where it steers from, and that place on the mesh.
    pub(super) here: Vec2,
    pub(super) location: Option<NavLocation>,
    pub(super) max_speed: f32,
    /// Zero for a mover that can turn on the spot.
    pub(super) turn_radius: f32,
    /// Whether its part of the crowd is held up by traffic that goes the other way.
    pub(super) keeps_right: bool,
}

impl Mover {
    /// Moves the navmesh location to where the game has put the body. `max_travel` is the furthest that the body could
    /// have gone by itself.
    pub(super) fn track(&mut self, ground: &WorldGround<'_>, view: &View<'_>, max_travel: f32) {
        let feet = view.me.above_feet(0.0);
        let radius = view.me.shape.radius;
        let before = std::mem::replace(&mut self.feet, feet);
        if is_teleport(before.distance(feet), max_travel, radius) && (self.location.is_some() || self.leg.is_free) {
            self.discard_path();
        }
        if self.leg.is_free || before == feet && self.location.is_some() {
            return;
        }
        if let Some(location) = self.location.map(|location| ground.step(location, feet)) {
            let has_climbed = (feet.y - self.checked_height).abs() > radius;
            if ground.place(location).distance_squared(feet.flat()) <= radius * radius
                && (!has_climbed || ground.is_level_with(location, feet))
            {
                if has_climbed {
                    self.checked_height = feet.y;
                }
                self.location = Some(location);
                return;
            }
        }
        self.location = ground.location(feet);
        self.checked_height = feet.y;
        self.leg.has_strayed = true;
    }

    /// Keeps up with where the goal is, and asks for a path if that matters.
    pub(super) fn watch_goal(&mut self, ground: Option<&WorldGround<'_>>, memory: &Memory, view: &mut View<'_>) {
        let Some(trip) = &mut self.trip else { return };
        let Some(goal) = trip.def.to.locate(memory, view) else { return self.end(MoveEnd::TargetGone, view) };
        if trip.is_paused {
            return;
        }
        let goal = trip.via.unwrap_or(goal);
        trip.goal_motion = if trip.via.is_none() { trip.def.to.motion(memory, view) } else { GoalMotion::default() };
        if let Some(ground) = ground.filter(|_| trip.goal_motion.velocity != Vec3::ZERO) {
            trip.goal_motion.velocity -= ground.velocity_at(goal);
        }
        if std::mem::replace(&mut trip.goal, goal) != goal
            && ground.is_some_and(|ground| ground.is_in_closed_water(goal))
        {
            trip.wants_path = true;
        }
        let Some(planned) = trip.planned else {
            trip.wants_path = true;
            return;
        };
        trip.wants_path |= ground.is_some() && trip.is_leading != trip.should_lead(self.feet);
        if planned == goal {
            return;
        }
        // On the last leg, a goal that is still in plain view only moves the end of the path.
        if let [(last, _)] = &mut self.corners[..]
            && let Some((ground, location)) = ground.zip(self.location)
            && !self.leg.is_free
            && !trip.is_leading
            && straight_walk_cost(ground, location, goal.flat(), goal.y).is_some_and(|max_cost| max_cost <= 1.0)
        {
            last.position = goal;
            self.leg.steer_target = Some(goal.flat());
            trip.planned = Some(goal);
            trip.at_end = Some(MoveEnd::Arrived);
            trip.is_rerouted = true;
            trip.shortfall = 0.0;
            return;
        }
        let left = self.corners.last().map_or(0.0, |(corner, left)| left + corner.position.distance(self.feet));
        if planned.distance(goal) > math::max(STALE_GOAL, GOAL_DRIFT_SHARE * left) {
            trip.wants_path = true;
        }
    }

    /// Advances along the path, which may end the move or hand the body to the game for a link.
    pub(super) fn follow(&mut self, follower: &Follower<'_>, view: &mut View<'_>) -> Course {
        let Follower { ground, here, max_speed, .. } = *follower;
        // A longer update is cut short at a corner, so only a tick's travel counts for having got to one.
        let max_travel = max_speed * view.update_seconds();
        let step = max_speed * view.world.rate.seconds(1);
        let rounding = math::resolution(self.feet);
        while let Some(trip) = &mut self.trip
            && let Some(&(corner, left)) = self.corners.last()
        {
            let distance = here.distance(corner.position.flat());
            let is_last = self.corners.len() == 1;
            trip.allow(distance + left, max_speed);
            let is_to_device = trip.via.is_some() && trip.at_end == Some(MoveEnd::Arrived);
            let within = if is_to_device { view.me.shape.radius } else { trip.stopping_distance(self.feet) };
            let slack = rounding + if trip.def.brakes { ARRIVAL_TOLERANCE } else { max_travel };
            let may_stop_short = (is_last || !corner.is_free || corner.link.is_some()) && !self.leg.is_free;
            // A link that starts within the stopping distance is not taken, and its device is not called.
            let is_end = is_last || corner.link.is_some() && left <= within;
            if distance + left <= within + slack && may_stop_short
                || is_end && distance <= math::max(if is_last { within } else { 0.0 }, AT_CORNER) + rounding
            {
                let has_drifted = trip.planned.is_some_and(|planned| {
                    // A point that has moved at all may have gone through a wall. If it were in view, the path would end at it.
                    let is_point = matches!(trip.def.to, Destination::Point(_));
                    planned.distance(trip.goal) > if is_point && is_last { 0.0 } else { STALE_GOAL }
                });
                self.leg.is_free &= !is_end;
                match trip.at_end.filter(|_| !has_drifted && !trip.wants_path) {
                    Some(why) => self.end(why, view),
                    None => trip.wants_path = true,
                }
                break;
            }
            let reach = if corner.is_free { math::max(view.me.shape.radius / 2.0, step) } else { step / 2.0 };
            if !is_end && distance <= reach + rounding {
                if self.pass_corner(ground, max_speed, view) {
                    break;
                }
                continue;
            }
            let brakes = trip.def.brakes || trip.via.is_some();
            if self.update_steer_target(follower, view) {
                continue;
            }
            let run_up = self.run_up(follower, view.me.shape.radius);
            let to_steer_target =
                run_up.map(|(point, _)| point).or(self.leg.steer_target).unwrap_or(corner.position.flat()) - here;
            let hands_over = corner.link.is_some_and(|link| ground.link_kind(link) != LinkKind::Walk);
            let to_stop = if hands_over {
                distance
            } else if brakes {
                let short = 0.5 * math::min(within, ARRIVAL_OVERLAP) + math::max(within - ARRIVAL_OVERLAP, 0.0);
                // Where it may not stop, as in a doorway, it goes on to the corner.
                let least = if is_last || may_stop_short { f32::MIN } else { distance + ARRIVAL_OVERLAP };
                math::max(distance + left - short, least)
            } else {
                f32::INFINITY
            };
            return Course {
                heading: to_steer_target.normalize_or_zero(),
                to_steer_target: to_steer_target.length(),
                to_stop,
                is_lined_up: run_up.is_none_or(|(_, is_lined_up)| is_lined_up),
            };
        }
        Course::default()
    }

    /// For a vehicle that is near a link that is walked, such as a doorway: a point on the link's line to steer for, so that it
    /// comes in straight, and whether it is on that line.
    #[inline]
    fn run_up(&self, follower: &Follower<'_>, radius: f32) -> Option<(Vec2, bool)> {
        let Follower { ground, here, location, turn_radius, .. } = *follower;
        let [.., (end, _), (start, _)] = self.corners[..] else { return None };
        if turn_radius == 0.0 || start.link.is_none_or(|link| ground.link_kind(link) != LinkKind::Walk) {
            return None;
        }
        let direction = (end.position - start.position).flat().try_normalize()?;
        let offset = start.position.flat() - here;
        let ahead = offset.dot(direction) - RUN_UP_LOOK_AHEAD * turn_radius;
        let point = start.position.flat() - direction * ahead;
        let on_mesh = if ahead > 0.0 { point } else { start.position.flat() - direction * AT_CORNER };
        let is_near = offset.length() < RUN_UP_RADII * turn_radius;
        (is_near && ground.wall_along(location?, on_mesh - here).is_none())
            .then_some((point, offset.perp_dot(direction).abs() < LINED_UP_RADII * radius))
    }

    /// Starts on the leg after the next corner. Returns whether the game has to take the body along that leg.
    fn pass_corner(&mut self, ground: &WorldGround<'_>, max_speed: f32, view: &mut View<'_>) -> bool {
        let Some(corner) = self.pop_corner() else { return false };
        let Some((next, _)) = self.corners.last() else { return false };
        let line = corner.link.map(|link| (corner.position.flat(), ground.link_clearance(link, view.me.shape.radius)));
        self.leg = Leg { steer_target: None, line, is_free: corner.is_free, needs: corner.needs, has_strayed: false };
        if corner.link.is_some()
            && let Some(trip) = &mut self.trip
        {
            trip.presses = 0;
        }
        self.location = if corner.is_free { None } else { self.location.or_else(|| ground.location(self.feet)) };
        let Some(link) = corner.link.filter(|link| ground.link_kind(*link) != LinkKind::Walk) else { return false };
        let seconds = DEADLINE_FACTOR * corner.position.distance(next.position) / math::max(max_speed, MIN_LINK_SPEED)
            + LINK_SECONDS;
        self.crossing = Some(Crossing { deadline: view.after(seconds), result: None, is_orphaned: false });
        let [from, to] = [corner.position, next.position].map(|point| view.world.space.point_out(point));
        let arc = view.world.space.length_out(corner.arc());
        view.emit(EventKind::LinkReached { link, kind: ground.link_kind(link), from, to, arc });
        true
    }

    /// Goes on from a link that the game has finished with. Returns whether the game still has the body.
    pub(super) fn is_crossing(&mut self, view: &mut View<'_>) -> bool {
        let Some(crossing) = self.crossing else { return false };
        match crossing.result {
            None if view.now < crossing.deadline => return true,
            _ if crossing.is_orphaned => {}
            None => self.end(MoveEnd::TimedOut, view),
            Some(false) => self.end(MoveEnd::LinkFailed, view),
            Some(true) => {}
        }
        // The game may have set the body down anywhere near the far end.
        self.crossing = None;
        self.discard_path();
        // Discarding the path has counted as a setback, which a link is not.
        if let Some(trip) = &mut self.trip {
            trip.setbacks -= 1;
        }
        false
    }

    /// Sets the steer target. Returns whether the next corner has been cut out of the path.
    fn update_steer_target(&mut self, follower: &Follower<'_>, view: &View<'_>) -> bool {
        let Follower { here, turn_radius, .. } = *follower;
        let Some(location) = self.location.map(|own| follower.location.unwrap_or(own)) else { return false };
        let Some(&(corner, _)) = self.corners.last() else { return false };
        let is_due = self.leg.has_strayed && view.is_staggered_tick(CHECK_RATE);
        let look_past = math::max(LOOK_PAST_DISTANCE, VEHICLE_LOOK_PAST * turn_radius);
        let is_close = self
            .leg
            .steer_target
            .is_some_and(|steer_target| steer_target.distance_squared(here) < look_past * look_past);
        let at = self.corners.len() - 1;
        let radius = view.me.shape.radius;
        let berth = math::max(radius, VEHICLE_BERTH * turn_radius);
        if at > 0 && !corner.is_free && (is_due || is_close) {
            // A short cut from afar might be through something that the path goes round on purpose.
            let is_there = here.distance(corner.position.flat()) < radius;
            let (after, _) = self.corners[at - 1];
            let height = after.position.y;
            let is_fair = |(steer_target, max_cost): &(Vec2, f32)| {
                (is_there || *max_cost <= 1.0 && !corner.is_pickup())
                    && !self.cuts_into_blocker(Vec3::new(steer_target.x, height, steer_target.y))
            };
            if let Some((steer_target, _)) = self.find_steer_target(at - 1, follower, location, berth).filter(is_fair) {
                self.pop_corner();
                self.leg = Leg {
                    steer_target: Some(steer_target),
                    line: None,
                    is_free: false,
                    needs: corner.needs,
                    has_strayed: false,
                };
                return true;
            }
        }
        let is_at_steer_target = self
            .leg
            .steer_target
            .is_none_or(|steer_target| steer_target.distance_squared(here) < AT_STEER_TARGET_SQUARED);
        if is_due || is_at_steer_target {
            // A mover that has got to its steer target, and still cannot see on, has to hug the corner.
            let offset = if is_at_steer_target && self.leg.steer_target.is_some() { 0.0 } else { berth };
            let found = self.find_steer_target(at, follower, location, offset);
            if let Some(trip) = self.trip.as_mut().filter(|_| found.is_none() && is_due) {
                trip.wants_path = true;
            }
            self.leg.steer_target = Some(found.map_or(corner.position.flat(), |(steer_target, _)| steer_target));
            self.leg.has_strayed = found.is_none();
        }
        false
    }

    /// The best place to steer for at a corner that is in plain view, with the highest cost on the way there.
    fn find_steer_target(
        &self,
        at: usize,
        follower: &Follower<'_>,
        location: NavLocation,
        berth: f32,
    ) -> Option<(Vec2, f32)> {
        let ground = follower.ground;
        let (corner, _) = self.corners[at];
        let place = corner.position.flat();
        let next = at.checked_sub(1).filter(|_| !corner.is_free).map(|next| self.corners[next]);
        let next = next.map(|(next, _)| next.position.flat());
        let outward = next.and_then(|next| {
            let from = (place - ground.place(location)).normalize_or_zero();
            let on = (next - place).normalize_or_zero();
            // The wall is on the inside of the turn as it was planned, wherever the agent has got to since.
            Some((from + on).try_normalize()?.perp() * -f32::from(corner.turn))
        });
        let in_view =
            |steer_target| Some((steer_target, straight_walk_cost(ground, location, steer_target, corner.position.y)?));
        if let Some(outward) = outward.filter(|_| follower.keeps_right && corner.turn < 0) {
            let lane = OUTER_LANE_OFFSETS.map(|offset| place + outward * offset * math::min(berth, MAX_LANE_RADIUS));
            // The path may hug this corner so as to keep off something.
            let is_safe = |(steer_target, max_cost): &(Vec2, f32)| {
                *max_cost <= 1.0
                    && !self.cuts_into_blocker(Vec3::new(steer_target.x, corner.position.y, steer_target.y))
            };
            if let Some(found) = lane.into_iter().filter_map(in_view).find(is_safe) {
                return Some(found);
            }
        }
        let wide =
            outward.into_iter().flat_map(|outward| CORNER_OFFSETS.map(|offset| place + outward * offset * berth));
        wide.chain([place]).find_map(in_view)
    }

    /// The direction to a place some way along the path.
    pub(super) fn path_direction(&self, here: Vec2) -> Vec2 {
        let mut from = here;
        let mut left = PATH_DIRECTION_DISTANCE;
        for to in self.corners.iter().rev().map(|(corner, _)| corner.position.flat()) {
            let length = from.distance(to);
            if length >= left {
                return (from + (to - from) * (left / length) - here).normalize_or_zero();
            }
            from = to;
            left -= length;
        }
        (from - here).normalize_or_zero()
    }
}

/// The highest cost on the straight way to a place, if there is such a way.
fn straight_walk_cost(ground: &WorldGround<'_>, from: NavLocation, place: Vec2, height: f32) -> Option<f32> {
    let point = Vec3::new(place.x, height, place.y);
    let trace = ground.trace(from, point);
    // A corner is on the mesh's very edge, and rounding may put it outside.
    let is_near =
        || ground.place(trace.end).distance(place) < EDGE_TOLERANCE + 2.0 * math::resolution(place.extend(0.0));
    let arrives = trace.wall.is_none() || is_near();
    (arrives && ground.is_level_with(trace.end, point)).then_some(trace.max_cost)
}
