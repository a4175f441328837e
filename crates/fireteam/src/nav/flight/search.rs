//! A* over rooms, from both ends at once. Each room is entered at one point, which makes for the far end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Simd, dispatch, f32x8, i32x8, prelude::*};

use super::graph::BRIDGE;
use super::locate::FlightLocation;
use super::{Air, FlightGraph, Room};
use crate::base::math::{Vec3, Widest};
use crate::nav::PathStatus;

/// The factor on the distance left to go in the first search, as in weighted A*. More visits fewer rooms, and
/// shortening wins back most of the length that it loses.
const QUICK_WEIGHT: f32 = 1.6;
/// The factor on the distance left to go in the second search. Less finds shorter paths, and visits more rooms.
const CAREFUL_WEIGHT: f32 = 1.15;
/// A path that is more than this many times the straight line may be far from the best, and gets the second search.
/// Less gives more paths two searches.
const DETOUR: f32 = 1.22;
/// Added to the distances on both sides of a portal, in spacings, so that their ratio is defined when both are zero.
const DEPTH_BIAS: f32 = 1e-3;

/// How many edges are estimated at once.
const LANES: usize = 8;
/// Takes the place of the estimate of an edge that has been followed.
const USED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Visit {
    room: u32,
    /// Where the room is entered, in its lattice's coordinates.
    point: Vec3,
    /// The length of the path to `point`, in metres.
    cost: f32,
    /// The visit before, and its edge that leads here.
    parent: u32,
    edge: u32,
    /// Where this visit's entries start in the frontier's estimates.
    estimates: usize,
}

/// The search from one end.
#[derive(Debug, Default)]
struct Frontier {
    visits: Vec<Visit>,
    /// A bit for each room that has a visit.
    taken: Vec<u64>,
    /// For each edge of each visit: the bits of its estimate, until the edge is followed.
    estimates: Vec<u32>,
    /// Each visit's lowest estimate in the high half, and the visit's index in the low half.
    open: BinaryHeap<Reverse<u64>>,
    goal: Vec3,
    weight: f32,
    simd: Widest,
}

/// Where two rooms meet: the part that they share of the plane between their samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portal {
    /// The direction in which the portal is crossed.
    pub(super) normal: Vec3,
    min: Vec3,
    max: Vec3,
}

impl Portal {
    fn between(from: &Room, to: &Room) -> Self {
        let portal = Self::of(from.bounds(), to.bounds());
        Self { normal: portal.normal * (to.bounds().0 - from.bounds().0).signum(), ..portal }
    }

    /// The portal between two boxes. Its normal may be backwards.
    #[inline(always)]
    fn of((a, b): (Vec3, Vec3), (c, d): (Vec3, Vec3)) -> Self {
        let min = a.max(c);
        let max = b.min(d);
        // Along the axis that the boxes meet on, their overlap is inside out by one sample. Along the others it is not.
        let across = (min - max).max(Vec3::ZERO);
        Self { normal: across, min: min - across / 2.0, max: max + across / 2.0 }
    }

    /// The portal's nearest point to where the line between two points crosses its plane, or would if they were on
    /// opposite sides.
    #[inline(always)]
    fn guess(&self, from: Vec3, to: Vec3) -> Vec3 {
        let depth = |end: Vec3| (end - self.min).dot(self.normal).abs();
        self.share(from, to, depth(from), depth(to))
    }

    /// About the best point of the portal by which to go from one point to another.
    pub(super) fn crossing(&self, from: Vec3, to: Vec3) -> Vec3 {
        // If the line misses, the path bends at the portal's rim, and the share is by the distances to the bend.
        let point = self.guess(from, to);
        self.share(from, to, from.distance(point), to.distance(point))
    }

    #[inline(always)]
    fn share(&self, from: Vec3, to: Vec3, before: f32, after: f32) -> Vec3 {
        let share = (before + DEPTH_BIAS) / (before + after + 2.0 * DEPTH_BIAS);
        (from + (to - from) * share).max(self.min).min(self.max)
    }
}

/// The estimated cost from a room into each of some others, by way of [`Portal::guess`].
#[inline(always)]
fn estimates<S: Simd>(
    simd: S,
    (min, max): (Vec3, Vec3),
    others: &[Room; LANES],
    [from, to]: [Vec3; 2],
    weight: f32,
) -> f32x8<S> {
    let zero = f32x8::splat(simd, 0.0);
    let mut portal = [[zero; 2]; 3];
    let mut depths = [zero; 2];
    for axis in 0..3 {
        let mut low = [0; LANES];
        let mut high = [0; LANES];
        for (lane, other) in others.iter().enumerate() {
            low[lane] = other.ends().0[axis];
            high[lane] = other.ends().1[axis];
        }
        let low = i32x8::load_array(simd, low).to_float::<f32x8<S>>().max(min[axis]);
        let high = i32x8::load_array(simd, high).to_float::<f32x8<S>>().min(max[axis]);
        let across = (low - high).max(0.0);
        portal[axis] = [low - across * 0.5, high + across * 0.5];
        depths[0] += (portal[axis][0] - from[axis]) * across;
        depths[1] += (portal[axis][0] - to[axis]) * across;
    }
    let share = (depths[0].abs() + DEPTH_BIAS) / (depths[0].abs() + depths[1].abs() + 2.0 * DEPTH_BIAS);
    let mut before = zero;
    let mut after = zero;
    for (axis, [low, high]) in portal.into_iter().enumerate() {
        let point = (share * (to[axis] - from[axis]) + from[axis]).max(low).min(high);
        before += (point - from[axis]) * (point - from[axis]);
        after += (point - to[axis]) * (point - to[axis]);
    }
    before.sqrt() + after.sqrt() * weight
}

/// A point of a path in the making, in the coordinates of an airspace.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub(super) point: Vec3,
    pub(super) airspace: u16,
    /// The portal that the point can slide in.
    pub(super) portal: Option<Portal>,
}

impl Frontier {
    fn begin(&mut self, graph: &FlightGraph, from: FlightLocation, goal: Vec3, weight: f32) {
        self.taken.resize(self.taken.len().max(graph.rooms.len().div_ceil(64)), 0);
        for visit in self.visits.drain(..) {
            self.taken[visit.room as usize / 64] = 0;
        }
        self.open.clear();
        self.estimates.clear();
        self.goal = goal;
        self.weight = weight;
        let point = graph.lattice_of(from.room).local(from.point);
        self.enter(graph, Visit { room: from.room, point, cost: 0.0, parent: u32::MAX, edge: 0, estimates: 0 });
    }

    fn has(&self, room: u32) -> bool {
        self.taken[room as usize / 64] >> (room % 64) & 1 != 0
    }

    /// Visits a room, and makes a rough estimate for each of its edges. Most edges are never looked at again.
    fn enter(&mut self, graph: &FlightGraph, visit: Visit) {
        dispatch!(self.simd.0, simd => self.enter_with(simd, graph, visit));
    }

    #[inline(always)]
    fn enter_with<S: Simd>(&mut self, simd: S, graph: &FlightGraph, visit: Visit) {
        debug_assert!(!self.has(visit.room), "a frontier visits a room once");
        debug_assert_eq!(visit.estimates, self.estimates.len());
        self.taken[visit.room as usize / 64] |= 1 << (visit.room % 64);
        let lattice = graph.lattice_of(visit.room);
        let edges = graph.edges(visit.room);
        let (within, bridges) = edges.split_at(edges.partition_point(|edge| edge & BRIDGE == 0));
        let room = graph.rooms[visit.room as usize].0.bounds();
        let goal = lattice.local(self.goal);
        for edges in within.chunks(LANES) {
            let mut others = [graph.rooms[visit.room as usize].0; LANES];
            for (other, edge) in others.iter_mut().zip(edges) {
                *other = graph.rooms[*edge as usize].0;
            }
            let estimates =
                estimates(simd, room, &others, [visit.point, goal], self.weight) * lattice.spacing + visit.cost;
            // Copying every lane and then truncating is quicker than copying some lanes.
            self.estimates.extend_from_slice(&estimates.to_array().map(f32::to_bits));
            self.estimates.truncate(self.estimates.len() - LANES + edges.len());
        }
        self.estimates.extend(bridges.iter().map(|edge| {
            let bridge = &graph.bridges[(edge ^ BRIDGE) as usize];
            (visit.cost + bridge.length_from(lattice.world(visit.point)) + bridge.to.distance(self.goal) * self.weight)
                .to_bits()
        }));
        debug_assert_eq!(self.estimates.len(), visit.estimates + edges.len(), "each edge has one estimate");
        self.visits.push(visit);
        self.offer(graph, self.visits.len() - 1);
    }

    /// Puts a visit's cheapest unused edge on the heap.
    #[inline(always)]
    fn offer(&mut self, graph: &FlightGraph, at: usize) {
        let visit = &self.visits[at];
        let estimates = self.estimates[visit.estimates..][..graph.edges(visit.room).len()].iter();
        let cheapest = estimates.fold(USED, |least, estimate| least.min(*estimate));
        if cheapest != USED {
            self.open.push(Reverse(u64::from(cheapest) << 32 | at as u64));
        }
    }

    /// Follows the most promising edge, and returns the room that it leads to.
    fn step(&mut self, graph: &FlightGraph) -> Option<u32> {
        let (parent, edge) = loop {
            let Reverse(entry) = self.open.pop()?;
            let visit = self.visits[entry as u32 as usize];
            let at = self.estimates[visit.estimates..].iter().position(|estimate| *estimate == (entry >> 32) as u32)?;
            self.estimates[visit.estimates + at] = USED;
            self.offer(graph, entry as u32 as usize);
            let edge = graph.edges(visit.room)[at];
            if !self.has(graph.behind(edge)) {
                break (entry as u32, edge);
            }
        };
        let from = self.visits[parent as usize];
        let room = graph.behind(edge);
        let lattice = graph.lattice_of(from.room);
        let (point, length) = if edge & BRIDGE == 0 {
            let portal = Portal::between(&graph.rooms[from.room as usize].0, &graph.rooms[room as usize].0);
            let point = portal.crossing(from.point, lattice.local(self.goal));
            (point, point.distance(from.point) * lattice.spacing)
        } else {
            let bridge = &graph.bridges[(edge ^ BRIDGE) as usize];
            (graph.lattice_of(room).local(bridge.to), bridge.length_from(lattice.world(from.point)))
        };
        self.enter(
            graph,
            Visit { room, point, cost: from.cost + length, parent, edge, estimates: self.estimates.len() },
        );
        Some(room)
    }

    /// Adds the crossings from a room back to where this frontier began.
    fn trace(&self, graph: &FlightGraph, room: u32, crossings: &mut Vec<Crossing>) {
        let mut at = self.visits.iter().rposition(|visit| visit.room == room).unwrap_or(0);
        loop {
            let visit = &self.visits[at];
            let (room, airspace) = &graph.rooms[visit.room as usize];
            let parent = self.visits.get(visit.parent as usize).map(|parent| &graph.rooms[parent.room as usize]);
            let portal = parent.filter(|_| visit.edge & BRIDGE == 0).map(|(parent, _)| Portal::between(room, parent));
            crossings.push(Crossing { point: visit.point, airspace: *airspace, portal });
            let Some((_, airspace)) = parent else { return };
            if portal.is_none() {
                let point =
                    graph.lattices[usize::from(*airspace)].local(graph.bridges[(visit.edge ^ BRIDGE) as usize].from);
                crossings.push(Crossing { point, airspace: *airspace, portal: None });
            }
            at = visit.parent as usize;
        }
    }
}

/// The buffers of a search through the air.
#[derive(Debug, Default)]
pub(in crate::nav) struct FlightSearch {
    frontiers: [Frontier; 2],
    pub(super) crossings: Vec<Crossing>,
    pub(in crate::nav) points: Vec<Vec3>,
    pub(super) spare: Vec<Vec3>,
    /// The quick search's path, while the careful search runs.
    first_path: Vec<Vec3>,
}

impl FlightSearch {
    /// Leaves the path in `points`. Returns the path's status, and how many nodes the search took.
    pub(in crate::nav) fn find(
        &mut self,
        air: Air<'_>,
        from: Vec3,
        to: Vec3,
        accepts_partial: bool,
        budget: u32,
    ) -> (PathStatus, u32) {
        self.points.clear();
        let (start, goal) = air.locate_ends(from, to);
        let Some(start) = start else { return (PathStatus::StartOffMesh, 0) };
        let (goal, status) = match goal {
            Some(goal) if air.are_connected(start.room, goal.room) => (goal, PathStatus::Found),
            _ if accepts_partial => (air.nearest_connected(to, start), PathStatus::Partial),
            Some(_) => return (PathStatus::Unreachable, 0),
            None => return (PathStatus::GoalOffMesh, 0),
        };
        let from = if start.is_direct { from } else { start.point };
        let to = if goal.is_direct { to } else { goal.point };
        if air.is_open(from, to) {
            self.points.extend([from, to]);
            return (status, 1);
        }

        let (is_whole, mut nodes) = self.search(air, [(from, start), (to, goal)], QUICK_WEIGHT, budget);
        let first_length = length(&self.points);
        if is_whole && first_length > DETOUR * from.distance(to) {
            std::mem::swap(&mut self.points, &mut self.first_path);
            let (is_whole, more) =
                self.search(air, [(from, start), (to, goal)], CAREFUL_WEIGHT, budget.saturating_sub(nodes));
            nodes += more;
            if !is_whole || length(&self.points) > first_length {
                std::mem::swap(&mut self.points, &mut self.first_path);
            }
        }
        (if is_whole { status } else { PathStatus::OutOfBudget }, nodes)
    }

    /// Returns whether the path gets all the way, and how many nodes the search took.
    fn search(
        &mut self,
        air: Air<'_>,
        [(from, start), (to, goal)]: [(Vec3, FlightLocation); 2],
        weight: f32,
        budget: u32,
    ) -> (bool, u32) {
        let graph = air.graph;
        let mut nodes = 0;
        self.frontiers[0].begin(graph, start, goal.point, weight);
        self.frontiers[1].begin(graph, goal, start.point, weight);
        // An end that is shut in is quick to search out from, and slow to search for. Each side gets the same work.
        let mut meeting = Some(start.room).filter(|room| *room == goal.room);
        let mut last = start.room;
        while meeting.is_none() && nodes <= budget {
            let side = usize::from(self.frontiers[1].estimates.len() < self.frontiers[0].estimates.len());
            let Some(room) = self.frontiers[side].step(graph) else { break };
            if side == 0 {
                last = room;
            }
            nodes = (self.frontiers[0].estimates.len() + self.frontiers[1].estimates.len()) as u32;
            meeting = Some(room).filter(|room| self.frontiers[1 - side].has(*room));
        }
        self.crossings.clear();
        self.frontiers[0].trace(graph, meeting.unwrap_or(last), &mut self.crossings);
        self.crossings.reverse();
        for portal in self.crossings.iter_mut().filter_map(|crossing| crossing.portal.as_mut()) {
            portal.normal = -portal.normal;
        }
        if let Some(room) = meeting {
            self.frontiers[1].trace(graph, room, &mut self.crossings);
        }
        self.shorten(air, from, meeting.map(|_| to));
        (meeting.is_some(), nodes)
    }
}

pub(in crate::nav) fn length(points: &[Vec3]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}
