//! Turns a goal into searches between two places.

use super::flight::{self, Air, FlightSearch};
use super::mesh::{Corner, Endpoint, Ground, NavLocation, Reachability, Search};
use super::path::Places;
use super::traveller::{BUDGET, QueryFilter};
use super::{Goal, Navigation, Path, PathPoint, PathStatus, Traveller, WorldGround};
use crate::base::error::Error;
use crate::base::math::{self, Vec3};
use crate::host::Space;

/// How many pickups one goal can have. Choosing among them takes searches with the cube of their number.
const MAX_PICKUPS: usize = 1024;
/// How far ahead an interception looks, in seconds. More trusts the target to keep its velocity for longer.
const HORIZON: f32 = 10.0;
/// How many times the time of an interception is bisected. Each takes a search, and halves the error.
const HALVINGS: usize = 7;

/// Finds paths. It holds the buffers that searches need, so keep one for each thread.
#[derive(Debug, Default)]
pub struct Pathfinder {
    search: Search,
    reachable: Reachability,
    flight: FlightSearch,
    stops: Vec<Stop>,
    candidates: Vec<Candidate>,
    /// The corners of the best leg so far.
    corners: Vec<Corner>,
    budget: u32,
    path: Path,
}

/// A place that the path must pass.
#[derive(Clone, Copy, Debug)]
struct Stop {
    end: Endpoint,
    /// Which of the goal's pickups is here.
    pickup: Option<usize>,
    /// The cost from the stop before, in metres.
    cost: f32,
}

/// A place that the path may end at.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    /// Candidates are tried in the order of this distance, in metres.
    distance: f32,
    /// Which of the goal's points the candidate is for.
    index: usize,
    end: Endpoint,
}

/// One of a goal's pickups, on the mesh.
#[derive(Clone, Copy)]
struct Pickup {
    end: Endpoint,
    index: usize,
    /// The longest detour that the pickup is worth, in metres.
    worth: f32,
}

/// A detour to a pickup, between two stops.
struct Detour {
    /// The pickup's place among those not yet taken.
    pickup: usize,
    /// The place among the stops that the pickup would take.
    stop: usize,
    /// The costs to the pickup and on from it, in metres.
    there: f32,
    onward: f32,
}

#[derive(Debug, thiserror::Error)]
#[error("the search ran out of nodes")]
struct OutOfBudget;

impl Pathfinder {
    /// A pathfinder with empty buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// The path from a point to a goal. Its cost is within 5% of the cheapest, or 10% if the two are over 100 m apart.
    ///
    /// An error means a bad argument. A path that cannot be found is a [`PathStatus`].
    pub fn find(
        &mut self,
        navigation: &Navigation,
        traveller: &Traveller,
        from: impl Into<[f32; 3]>,
        goal: &Goal,
    ) -> Result<&Path, Error> {
        let filter = QueryFilter::new(traveller, &navigation.def)?;
        let space = &navigation.def.space;
        let ground = Ground::new(navigation, &filter, traveller.reach);
        let from = space.point_in("from", from.into())?;
        self.corners.clear();
        self.budget = traveller.budget;
        self.path.cost = 0.0;
        self.path.goal = 0;
        self.path.status = match ground.end(from) {
            Some(start) => self.plan(&ground, traveller.accepts_partial, start, goal, space)?,
            None => PathStatus::StartOffMesh,
        };

        Ok(self.write(navigation, traveller.budget))
    }

    /// The path through the airspaces from one point to another, with their radius clear all along it. An end that is too
    /// near to a wall is moved out, on its own side. Of the traveller, only its `flight_radius`, its budget and `or_partial` count.
    pub fn fly(
        &mut self,
        navigation: &Navigation,
        traveller: &Traveller,
        from: impl Into<[f32; 3]>,
        to: impl Into<[f32; 3]>,
    ) -> Result<&Path, Error> {
        let space = &navigation.def.space;
        let air = Air::new(navigation, Error::check("flight_radius", traveller.flight_radius, 0.0..=f32::MAX)?);
        let problem =
            if navigation.has_air() { "its airspaces were baked for no flyer so large" } else { "it has no airspaces" };
        let air = air.ok_or_else(|| Error::invalid("navigation", problem))?;
        let from = space.point_in("from", from.into())?;
        let to = space.point_in("to", to.into())?;
        Ok(self.find_by_air(navigation, air, traveller, from, to))
    }

    /// The path through the air between two of the library's own points, in the game's terms.
    pub(crate) fn find_by_air(
        &mut self,
        navigation: &Navigation,
        air: Air<'_>,
        traveller: &Traveller,
        from: Vec3,
        to: Vec3,
    ) -> &Path {
        let (status, nodes) = self.flight.find(air, from, to, traveller.accepts_partial, traveller.budget);
        self.copy_flight_path();
        let length = flight::length(&self.flight.points);
        self.path.status = status;
        self.path.cost = length;
        self.path.goal = 0;
        self.budget = 0;
        self.write(navigation, nodes)
    }

    fn copy_flight_path(&mut self) {
        self.corners.clear();
        self.corners.extend(self.flight.points.iter().map(|point| Corner::at(*point)));
    }

    pub(crate) fn length_by_air(&mut self, air: Air<'_>, from: Vec3, to: Vec3) -> Option<f32> {
        let is_found = self.flight.find(air, from, to, false, BUDGET).0 == PathStatus::Found;
        is_found.then(|| flight::length(&self.flight.points))
    }

    /// The path through the air between two of the library's own points: its status, its corners, and the nodes taken.
    pub(crate) fn route_by_air(
        &mut self,
        air: Air<'_>,
        from: Vec3,
        to: Vec3,
        accepts_partial: bool,
    ) -> (PathStatus, &[Corner], u32) {
        let (status, nodes) = self.flight.find(air, from, to, accepts_partial, BUDGET);
        self.copy_flight_path();
        (status, &self.corners, nodes)
    }

    /// Turns the corners into the game's terms. `budget` is what the query began with.
    fn write(&mut self, navigation: &Navigation, budget: u32) -> &Path {
        let path = &mut self.path;
        let space = &navigation.def.space;
        path.points.clear();
        path.points.extend(self.corners.iter().map(|corner| PathPoint {
            position: space.point_out(corner.position),
            link: corner.link.map(|link| (link, navigation.link_kind(link))),
            arc: space.length_out(corner.arc()),
            needs: corner.needs,
            pickup: corner.pickup.map(usize::from),
        }));
        let length =
            self.corners.windows(2).fold(0.0, |length, pair| length + pair[0].position.distance(pair[1].position));
        path.length = space.length_out(length);
        path.cost = space.length_out(path.cost);
        path.nodes = budget - self.budget;
        path
    }

    /// The path on foot between two of the library's own points: its status, its corners, and the nodes taken.
    pub(crate) fn route(
        &mut self,
        world: &WorldGround<'_>,
        from: Vec3,
        goal: &Goal,
        accepts_partial: bool,
    ) -> (PathStatus, &[Corner], u32) {
        let ground = &world.local;
        let on_deck = world.pose.map(|pose| goal.on_deck(pose));
        let goal = on_deck.as_ref().unwrap_or(goal);
        self.corners.clear();
        self.budget = BUDGET;
        let plan =
            |start| self.plan(ground, accepts_partial, start, goal, &Space::Y_UP).unwrap_or(PathStatus::GoalOffMesh);
        let status = ground.end(world.point_in(from)).map_or(PathStatus::StartOffMesh, plan);
        world.corners_out(&mut self.corners);
        (status, &self.corners, BUDGET - self.budget)
    }

    /// A [`route`](Self::route) to a point, in the game's terms.
    pub(crate) fn find_on_foot(&mut self, world: &WorldGround<'_>, from: Vec3, to: Vec3) -> &Path {
        self.path.cost = 0.0;
        self.path.goal = 0;
        (self.path.status, ..) = self.route(world, from, &Goal::point(to), false);
        self.write(world.local.navigation, BUDGET)
    }

    pub(crate) fn reaches(&mut self, world: &WorldGround<'_>, from: NavLocation, to: NavLocation) -> bool {
        let ground = &world.local;
        self.reachable.start(ground, ground.end_at(from));
        self.reachable.includes(ground, ground.end_at(to))
    }

    /// The cost of the path between two locations, if a move would find one.
    pub(crate) fn length(&mut self, world: &WorldGround<'_>, from: NavLocation, to: NavLocation) -> Option<f32> {
        self.length_within(world, from, to, f32::INFINITY)
    }

    /// The same, but it need not find a path that costs more than `bound`.
    pub(crate) fn length_within(
        &mut self,
        world: &WorldGround<'_>,
        from: NavLocation,
        to: NavLocation,
        bound: f32,
    ) -> Option<f32> {
        let ground = &world.local;
        let start = ground.end_at(from);
        let goal = ground.end_at(to);
        let trace = ground.trace(from, ground.place(to));
        if trace.wall.is_none() && trace.max_cost <= 1.0 && ground.is_level_with(trace.end, goal.position.y) {
            return Some(start.distance(&goal));
        }
        if !self.reaches(world, from, to) {
            return None;
        }
        let (outcome, _) = self.search.run(ground, start, goal, bound, BUDGET);
        outcome.flatten()
    }

    fn plan(
        &mut self,
        ground: &Ground<'_>,
        accepts_partial: bool,
        start: Endpoint,
        goal: &Goal,
        space: &Space,
    ) -> Result<PathStatus, Error> {
        let (points, motion) = match &goal.places {
            Places::One(point) => (std::slice::from_ref(point), None),
            Places::Nearest(points) => (&points[..], None),
            Places::Moving { position, velocity, speed } => (
                std::slice::from_ref(position),
                Some((space.point_in("velocity", *velocity)?, space.length_in("speed", *speed)?)),
            ),
        };
        if goal.pickups.len() > MAX_PICKUPS {
            return Err(Error::invalid("pickup", format!("there are more than the limit of {MAX_PICKUPS}")));
        }
        let mut pickups = Vec::new();
        for (at, (point, worth)) in goal.pickups.iter().enumerate() {
            let point = space.point_in("pickup", *point)?;
            let worth = space.length_in("worth", *worth)?;
            pickups.extend(ground.end(point).map(|end| Pickup { end, index: at, worth }));
        }

        let mut status = if points.is_empty() { PathStatus::Unreachable } else { PathStatus::GoalOffMesh };
        self.candidates.clear();
        self.reachable.start(ground, start);
        for (at, point) in points.iter().enumerate() {
            let Some(end) = ground.end(space.point_in("goal", *point)?) else { continue };
            status = PathStatus::Unreachable;
            if self.reachable.includes(ground, end) {
                self.candidates.push(Candidate { distance: start.distance(&end), index: at, end });
            }
        }
        let is_whole = !self.candidates.is_empty();
        if !is_whole && accepts_partial {
            for (index, point) in points.iter().enumerate() {
                let point = space.point_in("goal", *point)?;
                let end = ground.nearest_reachable(point, start, &mut self.reachable);
                self.candidates.push(Candidate { distance: end.position.distance(point), index, end });
            }
        }
        self.candidates.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.index.cmp(&b.index)));
        if !is_whole {
            self.candidates.truncate(1);
        }

        let mut travel = || {
            let Some(mut end) = self.nearest(ground, start)? else { return Ok(status) };
            if let Some((velocity, speed)) = motion.filter(|_| is_whole) {
                end = self.intercept(ground, start, end, velocity, speed)?;
            }
            if !pickups.is_empty() {
                self.take_detours(ground, start, end, &mut pickups)?;
            }
            Ok(if is_whole { PathStatus::Found } else { PathStatus::Partial })
        };
        Ok(travel().unwrap_or_else(|OutOfBudget| {
            // A whole path that is not the best is of more use than a piece of one.
            if self.corners.is_empty() {
                self.path.cost = self.search.write(ground, &mut self.corners);
            }
            PathStatus::OutOfBudget
        }))
    }

    /// The cost between two places, if the cost is below `bound`. The search then holds the path.
    fn leg(
        &mut self,
        ground: &Ground<'_>,
        from: Endpoint,
        to: Endpoint,
        bound: f32,
    ) -> Result<Option<f32>, OutOfBudget> {
        let (outcome, nodes) = self.search.run(ground, from, to, bound, self.budget);
        self.budget = self.budget.saturating_sub(nodes);
        outcome.ok_or(OutOfBudget)
    }

    /// Makes a leg the path, if there is one below `bound`.
    fn adopt(&mut self, ground: &Ground<'_>, from: Endpoint, to: Endpoint, bound: f32) -> Result<bool, OutOfBudget> {
        let found = self.leg(ground, from, to, bound)?.is_some();
        if found {
            self.corners.clear();
            self.path.cost = self.search.write(ground, &mut self.corners);
        }
        Ok(found)
    }

    /// Tries the candidates, nearest first, until a straight line to the next is no shorter than the best path.
    fn nearest(&mut self, ground: &Ground<'_>, start: Endpoint) -> Result<Option<Endpoint>, OutOfBudget> {
        let mut best = None;
        let mut bound = f32::INFINITY;
        for at in 0..self.candidates.len() {
            let Candidate { distance, index, end } = self.candidates[at];
            if distance < bound && self.adopt(ground, start, end, bound)? {
                best = Some(end);
                bound = self.path.cost;
                self.path.goal = index;
            }
        }
        Ok(best)
    }

    /// Finds the first time at which the traveller can be where the target will be.
    fn intercept(
        &mut self,
        ground: &Ground<'_>,
        start: Endpoint,
        target: Endpoint,
        velocity: Vec3,
        speed: f32,
    ) -> Result<Endpoint, OutOfBudget> {
        let place = |seconds: f32| ground.walk(target, target.position + velocity * seconds);
        let mut early = 0.0;
        let mut late = HORIZON;
        // With no meeting in sight, make for where the target will be when the traveller could reach its present place.
        let mut fallback = Some(math::min(HORIZON, self.path.cost / math::max(speed, f32::EPSILON)));
        for _ in 0..HALVINGS {
            let time = (early + late) / 2.0;
            match self.leg(ground, start, place(time), speed * time)? {
                Some(_) => {
                    late = time;
                    fallback = None;
                }
                // Once the target has passed its nearest point and is getting away, waiting longer is no help.
                None if velocity.length() > speed && (place(time).position - start.position).dot(velocity) > 0.0 => {
                    late = time
                }
                None => early = time,
            }
        }
        let end = place(fallback.unwrap_or(late));
        Ok(if self.adopt(ground, start, end, f32::INFINITY)? { end } else { target })
    }

    /// Puts in the pickup that gains most, wherever it costs least, for as long as any gains.
    fn take_detours(
        &mut self,
        ground: &Ground<'_>,
        start: Endpoint,
        end: Endpoint,
        pickups: &mut Vec<Pickup>,
    ) -> Result<(), OutOfBudget> {
        self.stops.clear();
        self.stops.push(Stop { end: start, pickup: None, cost: 0.0 });
        self.stops.push(Stop { end, pickup: None, cost: self.path.cost });
        pickups.retain(|pickup| self.reachable.includes(ground, pickup.end));
        loop {
            let mut gain = 0.0;
            let mut best = None;
            for (pickup, &Pickup { end: place, worth, .. }) in pickups.iter().enumerate() {
                for stop in 1..self.stops.len() {
                    let before = self.stops[stop - 1].end;
                    let Stop { end: after, cost: direct, .. } = self.stops[stop];
                    let allowance = direct + worth - gain;
                    let Some(there) = self.leg(ground, before, place, allowance - place.distance(&after))? else {
                        continue;
                    };
                    let Some(onward) = self.leg(ground, place, after, allowance - there)? else { continue };
                    gain = direct + worth - there - onward;
                    best = Some(Detour { pickup, stop, there, onward });
                }
            }
            let Some(detour) = best else { break };
            let pickup = pickups.remove(detour.pickup);
            self.stops[detour.stop].cost = detour.onward;
            self.stops.insert(detour.stop, Stop { end: pickup.end, pickup: Some(pickup.index), cost: detour.there });
        }

        let mut corners = Vec::<Corner>::new();
        let mut cost = 0.0;
        for at in 1..self.stops.len() {
            let Stop { end: from, pickup, .. } = self.stops[at - 1];
            if self.leg(ground, from, self.stops[at].end, f32::INFINITY)?.is_none() {
                return Ok(());
            }
            // A pickup in the very place of the last one keeps its own point.
            corners.pop_if(|last| last.pickup.is_none());
            let first = corners.len();
            cost += self.search.write(ground, &mut corners);
            corners[first].pickup = pickup.map(|at| at as u16);
        }
        self.corners = corners;
        self.path.cost = cost;
        Ok(())
    }
}
