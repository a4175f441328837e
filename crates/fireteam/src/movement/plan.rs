//! Finds the path that a move is waiting for.

use super::mover::Trip;
use super::{MoveEnd, Mover};
use crate::base::hash::hash;
use crate::base::math::{self, Flat, Vec3};
use crate::host::Places;
use crate::host::View;
use crate::nav::{Air, Corner, Goal, PathStatus, Pathfinder, WorldGround};

/// How many pickups one path weighs: those that are least out of the way as the crow flies. More makes the search
/// slower.
const MAX_PICKUPS: usize = 8;
/// A pickup has been visited if it is within this many metres of where the mover passed one. With more, its neighbours
/// are skipped too.
const SAME_PICKUP: f32 = 0.5;
/// Nearer than this many metres beyond its stopping distance, an interception becomes a plain chase. With less, a mover
/// runs on ahead of someone that it has already caught.
const CHASE_DISTANCE: f32 = 2.0;

/// What planning on foot needs of the rest of an agent, and of the world.
pub(crate) struct Planner<'a> {
    pub(crate) ground: &'a WorldGround<'a>,
    pub(crate) pathfinder: &'a mut Pathfinder,
    pub(crate) places: &'a Places,
    /// A buffer, which ends up with the path.
    pub(crate) corners: &'a mut Vec<Corner>,
    /// The speed of the move's gait.
    pub(crate) max_speed: f32,
    /// How many nodes the searches have taken.
    pub(crate) nodes: u32,
}

impl Planner<'_> {
    fn route(&mut self, from: Vec3, goal: &Goal, accepts_partial: bool) -> PathStatus {
        let (status, corners, nodes) = self.pathfinder.route(self.ground, from, goal, accepts_partial);
        self.corners.clear();
        self.corners.extend_from_slice(corners);
        self.nodes = self.nodes.saturating_add(nodes);
        status
    }

    /// Adds a move's pickups to a goal, but for the `visited` ones.
    fn with_pickups(&self, goal: Goal, trip: &Trip, from: Vec3, visited: &[Vec3]) -> Goal {
        let Some((set, worth)) = trip.def.pickups else { return goal };
        let points = self.places.iter().filter(|(name, _)| hash(name) == set).flat_map(|(_, points)| points.iter());
        let is_new = |point: &&Vec3| visited.iter().all(|place| (*place - **point).flat().length() > SAME_PICKUP);
        let mut points: Vec<Vec3> = points.filter(is_new).copied().collect();
        points.sort_by_key(|point| (from.distance(*point) + point.distance(trip.goal)).to_bits());
        points.into_iter().take(MAX_PICKUPS).fold(goal, |goal, point| goal.pickup(point, worth))
    }

    /// Leaves a path in `corners`. Returns what to end with at the last corner, or `None` if the move goes on from
    /// there.
    fn plan(&mut self, trip: &mut Trip, from: Vec3, visited: &[Vec3]) -> Option<MoveEnd> {
        trip.is_leading = trip.should_lead(from);
        let goal = if trip.is_leading {
            Goal::intercept(trip.goal, trip.goal_motion.velocity, self.max_speed)
        } else {
            Goal::point(trip.goal)
        };
        let goal = self.with_pickups(goal, trip, from, visited);
        trip.shortfall = 0.0;
        let failure = match self.route(from, &goal, trip.def.accepts_partial) {
            _ if self.ground.is_in_closed_water(trip.goal) => return Some(MoveEnd::InWater),
            PathStatus::Found => return (!trip.is_leading).then_some(MoveEnd::Arrived),
            PathStatus::OutOfBudget => return None,
            PathStatus::StartOffMesh => return Some(MoveEnd::StartOffMesh),
            PathStatus::GoalOffMesh => MoveEnd::GoalOffMesh,
            PathStatus::Partial | PathStatus::Unreachable => MoveEnd::Unreachable,
        };
        if let Some(beside) = self.ground.place_beside(from, trip.goal, trip.within).filter(|_| trip.via.is_none()) {
            trip.shortfall = beside.distance(trip.goal);
            return (self.route(from, &Goal::point(beside), false) == PathStatus::Found).then_some(MoveEnd::Arrived);
        }
        if let Some([ledge, landing]) = self.ground.step_off(from, trip.goal) {
            if self.route(from, &Goal::point(ledge), false) == PathStatus::Found {
                if let Some(last) = self.corners.last_mut() {
                    last.is_free = true;
                }
                self.corners.push(Corner::at(landing));
                return None;
            }
            self.corners.clear();
        }
        Some(failure)
    }
}

impl Mover {
    /// Finds the path that a walker is waiting for.
    pub(crate) fn find_path(&mut self, planner: &mut Planner<'_>, view: &mut View<'_>) {
        let needs_path = self.needs_path();
        let Some(trip) = self.trip.as_mut().filter(|_| needs_path) else { return };
        let ground = planner.ground;
        let feet = view.me.above_feet(0.0);
        let waypoint = self.corners.last().filter(|_| self.leg.is_free).map(|(corner, _)| corner.position);
        let recovery_point =
            (waypoint.is_none() && self.location.is_none()).then(|| ground.recovery_point(feet)).flatten();
        let waypoint = waypoint.or(recovery_point);
        trip.at_end = planner.plan(trip, waypoint.unwrap_or(feet), &self.visited);
        trip.wants_path = false;
        trip.planned = Some(trip.goal);
        trip.is_rerouted = true;
        let is_refused = trip.at_end == Some(MoveEnd::InWater) && !trip.def.accepts_partial;
        if let Some(why) = trip.at_end.filter(|_| planner.corners.is_empty() || is_refused) {
            return self.end(why, view);
        }

        let (bypass, nodes) = self.plan_round_blockers(ground, planner.corners, view);
        planner.nodes = planner.nodes.saturating_add(nodes);
        let corners = bypass.as_deref().unwrap_or(planner.corners);
        self.leg.is_free |= recovery_point.is_some();
        self.corners.clear();
        for corner in corners.iter().rev() {
            let left = match self.corners.last() {
                // A ladder or a lift is mostly height.
                Some((next, left)) if corner.link.is_some() => left + next.position.distance(corner.position),
                _ => self.remaining(corner.position.flat()).unwrap_or(0.0),
            };
            self.corners.push((*corner, left));
        }
        self.leg.steer_target = None;
        if waypoint.is_none() && self.corners.len() > 1 && !corners[0].is_free {
            self.corners.pop();
            self.leg.needs = corners[0].needs;
        }
    }

    /// Finds the path that a flyer is waiting for. Returns how many nodes the search took.
    pub(crate) fn find_flight(&mut self, air: Air<'_>, pathfinder: &mut Pathfinder, view: &mut View<'_>) -> u32 {
        let Some(trip) = self.trip.as_mut().filter(|trip| trip.wants_path) else { return 0 };
        let (status, corners, nodes) =
            pathfinder.route_by_air(air, view.me.position, trip.goal, trip.def.accepts_partial);
        trip.wants_path = false;
        trip.planned = Some(trip.goal);
        trip.is_rerouted = true;
        trip.at_end = match status {
            PathStatus::Found => Some(MoveEnd::Arrived),
            PathStatus::OutOfBudget => None,
            PathStatus::StartOffMesh | PathStatus::GoalOffMesh => Some(MoveEnd::OutsideAirspace),
            PathStatus::Partial | PathStatus::Unreachable => Some(MoveEnd::Unreachable),
        };
        self.corners.clear();
        for corner in corners.iter().rev() {
            let left = self.corners.last().map_or(0.0, |(next, left)| left + next.position.distance(corner.position));
            self.corners.push((*corner, left));
        }
        if let Some(why) = trip.at_end.filter(|_| corners.is_empty()) {
            self.end(why, view);
        }
        nodes
    }

    /// Ends a move that is waiting for a path, where there is no navigation that the mover can use.
    pub(crate) fn refuse_path(&mut self, why: MoveEnd, view: &mut View<'_>) {
        if self.needs_path() {
            self.end(why, view);
        }
    }

    /// Finds a new path if this one was planned by way of a set of places that has changed.
    pub(crate) fn invalidate_pickups(&mut self, name: &str) {
        if self.trip.and_then(|trip| trip.def.pickups).is_some_and(|(set, _)| set == hash(&name)) {
            self.invalidate_path();
        }
    }
}

impl Trip {
    /// Whether the path should go to where the goal will be.
    pub(super) fn should_lead(&self, from: Vec3) -> bool {
        self.def.intercepts
            && self.goal_motion.velocity != Vec3::ZERO
            && from.distance(self.goal) > self.within + CHASE_DISTANCE
    }

    /// How fast the goal is going away from a place, or zero if it is not.
    pub(super) fn goal_recedes(&self, from: Vec3) -> f32 {
        math::max(self.goal_motion.velocity.dot((self.goal - from).normalize_or_zero()), 0.0)
    }

    /// How much of the path may be left when the mover has arrived. Less may be left where the path itself stops short
    /// of the goal, or the goal has gone on since it was last seen.
    pub(super) fn stopping_distance(&self, from: Vec3) -> f32 {
        if self.at_end != Some(MoveEnd::Arrived) {
            return 0.0;
        }
        let age = self.goal_motion.age;
        let gone_on = if age > 0.0 { self.goal_recedes(from) * age } else { 0.0 };
        math::max(self.within - self.shortfall - gone_on, math::min(self.within, super::order::NEAR_ENOUGH))
    }
}
