//! A* over rooms, from both ends at once. Each room is entered at one point, which makes for the far end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ends::Perch;
use super::sky::BRIDGE;
use super::{Air, Room, Sky};
use crate::math::Vec3;
use crate::nav::PathStatus;

/// What is left to go counts this much more than what is behind. Shortening wins back most of what that loses.
const GREED: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default)]
struct Visit {
    search: u32,
    /// Where it is entered, in its lattice's coordinates, and the metres to there.
    point: Vec3,
    cost: f32,
    parent: u32,
    /// The parent's door that leads here.
    door: u32,
    is_closed: bool,
}

/// The search from one end.
#[derive(Debug, Default)]
struct Front {
    visits: Vec<Visit>,
    open: BinaryHeap<Reverse<u64>>,
    search: u32,
    goal: Vec3,
}

/// Where two rooms meet: the axis, the plane between their samples, and the box of it that they share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portal {
    pub(super) axis: usize,
    /// 1 if it is crossed along the axis, and -1 if against it.
    pub(super) sign: f32,
    min: Vec3,
    max: Vec3,
}

impl Portal {
    #[inline]
    fn between(from: &Room, to: &Room) -> Self {
        let ((a, b), (c, d)) = (from.bounds(), to.bounds());
        let (mut min, mut max) = (a.max(c), b.min(d));
        let axis = usize::from(min.y > max.y) + 2 * usize::from(min.z > max.z);
        (min[axis], max[axis]) = (min[axis] - 0.5, max[axis] + 0.5);
        Self { axis, sign: if c[axis] > a[axis] { 1.0 } else { -1.0 }, min, max }
    }

    /// About the best point by which to go from one point to another.
    #[inline]
    pub(super) fn crossing(&self, from: Vec3, to: Vec3) -> Vec3 {
        let depth = |end: Vec3| (end[self.axis] - self.min[self.axis]).abs() + 1e-3;
        let (before, after) = (depth(from), depth(to));
        let point = (from + (to - from) * (before / (before + after))).max(self.min).min(self.max);
        // If that missed, the way bends at an edge, and the share is by the distances to that.
        let (before, after) = (from.distance(point) + 1e-3, to.distance(point) + 1e-3);
        (from + (to - from) * (before / (before + after))).max(self.min).min(self.max)
    }
}

/// A point of a path in the making, in the coordinates of an airspace.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub(super) point: Vec3,
    pub(super) space: u16,
    /// What it can slide in.
    pub(super) portal: Option<Portal>,
}

impl Front {
    fn begin(&mut self, sky: &Sky, from: Perch, goal: Vec3) {
        self.search = self.search.wrapping_add(1).max(1);
        if self.search == 1 {
            self.visits.clear();
        }
        self.visits.resize(self.visits.len().max(sky.rooms.len()), Visit::default());
        let point = sky.lattices[usize::from(sky.rooms[from.room as usize].1)].local(from.point);
        self.visits[from.room as usize] =
            Visit { search: self.search, point, cost: 0.0, parent: u32::MAX, door: 0, is_closed: false };
        self.open.clear();
        self.open.push(Reverse(from.room.into()));
        self.goal = goal;
    }

    /// Takes the most promising room, and returns it.
    fn step(&mut self, sky: &Sky, nodes: &mut u32) -> Option<u32> {
        let at = std::iter::from_fn(|| self.open.pop())
            .map(|entry| entry.0 as u32)
            .find(|at| !self.visits[*at as usize].is_closed)?;
        self.visits[at as usize].is_closed = true;
        let (visit, (room, space)) = (self.visits[at as usize], &sky.rooms[at as usize]);
        let lattice = &sky.lattices[usize::from(*space)];
        let goal = lattice.local(self.goal);
        for &door in sky.doors.get(at) {
            let next = if door & BRIDGE == 0 { door } else { sky.bridges[(door ^ BRIDGE) as usize].room };
            let rival = Some(&self.visits[next as usize]).filter(|rival| rival.search == self.search);
            if rival.is_some_and(|rival| rival.is_closed) {
                continue;
            }
            let (other, other_space) = &sky.rooms[next as usize];
            let (point, cost, to_go) = if door & BRIDGE == 0 {
                let point = Portal::between(room, other).crossing(visit.point, goal);
                (point, point.distance(visit.point) * lattice.spacing, point.distance(goal) * lattice.spacing)
            } else {
                let bridge = &sky.bridges[(door ^ BRIDGE) as usize];
                let cost = lattice.world(visit.point).distance(bridge.from) + bridge.from.distance(bridge.to);
                (sky.lattices[usize::from(*other_space)].local(bridge.to), cost, bridge.to.distance(self.goal))
            };
            let (cost, other_lattice) = (visit.cost + cost, &sky.lattices[usize::from(*other_space)]);
            let other_goal = || if door & BRIDGE == 0 { goal } else { other_lattice.local(self.goal) };
            if rival.is_none_or(|rival| {
                cost + to_go < rival.cost + rival.point.distance(other_goal()) * other_lattice.spacing
            }) {
                self.visits[next as usize] =
                    Visit { search: self.search, point, cost, parent: at, door, is_closed: false };
                self.open.push(Reverse(u64::from((cost + to_go * GREED).to_bits()) << 32 | u64::from(next)));
                *nodes += 1;
            }
        }
        Some(at)
    }

    /// Adds the way from a room back to where this began.
    fn trace(&self, sky: &Sky, mut at: u32, stops: &mut Vec<Stop>) {
        loop {
            let (visit, (room, space)) = (&self.visits[at as usize], &sky.rooms[at as usize]);
            let parent = sky.rooms.get(visit.parent as usize);
            let portal = parent.filter(|_| visit.door & BRIDGE == 0).map(|(parent, _)| Portal::between(room, parent));
            stops.push(Stop { point: visit.point, space: *space, portal });
            let Some((_, space)) = parent else { return };
            if portal.is_none() {
                let point = sky.lattices[usize::from(*space)].local(sky.bridges[(visit.door ^ BRIDGE) as usize].from);
                stops.push(Stop { point, space: *space, portal: None });
            }
            at = visit.parent;
        }
    }
}

/// The buffers of a search through the air.
#[derive(Debug, Default)]
pub(in crate::nav) struct Flight {
    fronts: [Front; 2],
    pub(super) stops: Vec<Stop>,
    pub(in crate::nav) points: Vec<Vec3>,
    pub(super) spare: Vec<Vec3>,
}

impl Flight {
    /// Leaves the path in `points`. Returns how it came out, and how many nodes it took.
    pub(in crate::nav) fn find(
        &mut self,
        air: Air<'_>,
        from: Vec3,
        to: Vec3,
        accepts_partial: bool,
        budget: u32,
    ) -> (PathStatus, u32) {
        self.points.clear();
        let (start, goal, status) = match air.perches(from, to) {
            (None, _) => return (PathStatus::StartOffMesh, 0),
            (Some(start), Some(goal)) if air.are_joined(start.room, goal.room) => (start, goal, PathStatus::Found),
            (Some(start), _) if accepts_partial => (start, air.nearest_joined(to, start), PathStatus::Partial),
            (_, Some(_)) => return (PathStatus::Unreachable, 0),
            (_, None) => return (PathStatus::GoalOffMesh, 0),
        };
        let (from, to) =
            (if start.is_joined { from } else { start.point }, if goal.is_joined { to } else { goal.point });
        if air.is_open(from, to) {
            self.points.extend([from, to]);
            return (status, 1);
        }

        let (sky, mut nodes) = (air.sky, 0);
        self.fronts[0].begin(sky, start, goal.point);
        self.fronts[1].begin(sky, goal, start.point);
        // An end that is shut in is quick to search out from, and slow to search for. Each side gets the same work.
        let (mut spent, mut last) = ([0; 2], start.room);
        let meeting = loop {
            let side = usize::from(spent[1] < spent[0]);
            let Some(room) = self.fronts[side].step(sky, &mut spent[side]).filter(|_| nodes <= budget) else {
                break None;
            };
            (last, nodes) = (if side == 0 { room } else { last }, spent[0] + spent[1]);
            let other = &self.fronts[1 - side].visits[room as usize];
            if other.search == self.fronts[1 - side].search && other.is_closed {
                break Some(room);
            }
        };

        self.stops.clear();
        self.fronts[0].trace(sky, meeting.unwrap_or(last), &mut self.stops);
        self.stops.reverse();
        self.stops.iter_mut().filter_map(|stop| stop.portal.as_mut()).for_each(|portal| portal.sign = -portal.sign);
        meeting.into_iter().for_each(|room| self.fronts[1].trace(sky, room, &mut self.stops));
        self.shorten(air, from, meeting.map(|_| to));
        (if meeting.is_some() { status } else { PathStatus::OutOfBudget }, nodes)
    }
}
