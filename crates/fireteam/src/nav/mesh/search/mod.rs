//! The shortest path at any angle, after Polyanya (Cui, Harabor and Grastien, 2017).
//!
//! A node is an interval: the part of an edge that can be seen from a root, which is the last place where the path
//! turned. Expanding a node projects its interval across the next polygon. Where the interval's end touches a corner,
//! that corner becomes a root for what lies behind it. So lengths are true lengths, and no string needs pulling afterwards.
//!
//! Where the area changes, the path may bend at any of a few points along the edge. Waypoints are roots too, as are the
//! two ends of a generated link.

mod build_visibility;
mod corners;
mod expand;
mod intervals;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

pub(crate) use corners::Corner;
pub(super) use corners::SAME_PLACE;

use super::jumps::Jump;
use super::visibility::VisibilityEdge;
use super::{Endpoint, Ground, NONE};
use crate::nav::links::Exit;

/// The factor on the distance left to go, as in weighted A*. A path costs at most this factor more than the best. Less
/// looks at more of the many paths over open ground that are nearly as good.
const NEAR_WEIGHT: f64 = 1.05;
/// The same for a path whose ends are more than [`FAR`] metres apart. Its small losses average out over its many turns.
const FAR_WEIGHT: f64 = 1.1;
const FAR: f32 = 100.0;
/// Marks an entry of the open list that is a root's index, and not a node's.
const IS_ROOT: u32 = 1 << 31;
/// A point is on a line if the triangle that the two make is smaller than this, in square voxels.
const ON_LINE: f64 = 1e-6;
/// Costs that differ by less than this, in voxels, are equal. With less, rounding would expand some roots twice.
const TIE: f64 = 1e-3;
/// How many gaps there can be between the points on an edge between two areas. More gives cheaper paths across long
/// edges, and a larger table of best roots.
const MAX_GAPS: usize = 14;

/// Identifies a root's place, so that the search can tell when the place has been reached more cheaply.
#[derive(Clone, Copy, Debug)]
pub(in crate::nav::mesh) enum Key {
    Corner(u32),
    /// One of the points on an edge into another area.
    Crossing(u32, u8),
    Waypoint(u32),
    /// Where a waypoint joins the mesh.
    Attachment,
    /// The two ends of a generated link.
    TakeOff(u32),
    Landing,
    Start,
    Goal,
}

#[derive(Clone, Copy, Debug)]
struct Root {
    at: DVec2,
    /// The cost to here, in voxels.
    cost: f64,
    key: Key,
    parent: u32,
    /// The polygon that the root looks out over, which gives the cost of going on.
    polygon: u32,
    /// The polygon that the root has its back to.
    behind: u32,
    /// For a turn round a corner, whether the turn is to the left. The parent has seen all that is straight on or to
    /// the other side.
    turn: Option<bool>,
    /// The link that led here.
    link: u32,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    root: u32,
    /// The polygon that the interval enters and its edge there, or `NONE` for a root that has yet to be expanded.
    polygon: u32,
    edge: u32,
    /// Points on the lines from the root through the interval's two ends.
    right: DVec2,
    left: DVec2,
}

/// The cheapest root for a key, and the number of the search that found it.
#[derive(Clone, Copy, Debug, Default)]
struct Best {
    search: u32,
    root: u32,
    cost: f64,
}

#[derive(Debug, Default)]
pub(in crate::nav) struct Search {
    roots: Vec<Root>,
    /// By root: the estimate up to which its visibility edges have been added, or a negative number if none has.
    added: Vec<f32>,
    nodes: Vec<Node>,
    /// An estimate's bits and then a node's index, so that the order is total.
    open: BinaryHeap<Reverse<u64>>,
    /// The best of the last node's children. That child is usually expanded next, and so need not go through the heap.
    next: Option<u64>,
    /// The cheapest roots at corners, at crossings, at waypoints and at take-offs.
    best: [Vec<Best>; 4],
    /// The corners of a visible set that are being added.
    chosen: Vec<u16>,
    simd: crate::base::math::Widest,
    /// A second search, which builds visible sets while this one is under way.
    builder: Option<Box<Self>>,
    /// The edges and polygons of the visible set that is being built.
    found_edges: Vec<VisibilityEdge>,
    polygons: Vec<u32>,
    searches: u32,
    /// The root that is the goal or that came nearest to the goal, and its distance from the goal.
    last: (u32, f64),
    ends: Option<(Endpoint, Endpoint)>,
}

struct Run<'a> {
    search: &'a mut Search,
    ground: &'a Ground<'a>,
    goal: Endpoint,
    bound: f64,
    weight: f64,
    /// Whether the run builds a visible set, and so records roots in place of following them.
    is_building: bool,
}

impl Search {
    /// Returns the outcome and the count of nodes made. The outcome is the cost in metres, `Some(None)` if there is no
    /// path below `bound`, or `None` if the search reached `limit` nodes.
    pub(in crate::nav) fn run(
        &mut self,
        ground: &Ground<'_>,
        from: Endpoint,
        goal: Endpoint,
        bound: f32,
        limit: u32,
    ) -> (Option<Option<f32>>, u32) {
        self.roots.clear();
        self.added.clear();
        self.nodes.clear();
        self.open.clear();
        self.searches = self.searches.wrapping_add(1);
        if self.searches == 0 {
            self.best.iter_mut().for_each(Vec::clear);
            self.searches = 1;
        }
        self.next = None;
        self.last = (0, f64::INFINITY);
        self.ends = Some((from, goal));
        let key = if from.polygon == NONE { Key::Waypoint(from.waypoint) } else { Key::Start };
        let start = Root {
            at: from.at,
            cost: 0.0,
            key,
            parent: NONE,
            polygon: from.polygon,
            behind: NONE,
            turn: None,
            link: NONE,
        };
        let bound = f64::from(bound) / ground.navmesh.cell;
        let weight = if from.distance(&goal) > FAR { FAR_WEIGHT } else { NEAR_WEIGHT };
        let mut run = Run { search: self, ground, goal, bound, weight, is_building: false };
        run.add_root(start);
        if ground.is_straight_line_optimal(from, goal) && !run.search.roots.is_empty() {
            run.search.next = None;
            run.add_root(run.successor(0, &start, goal.at, Key::Goal));
        }
        let outcome = run.finish(limit).map(|cost| cost.map(|cost| (cost * ground.navmesh.cell) as f32));
        (outcome, self.count().max(1))
    }

    /// The entry for a key's cheapest root so far, if roots of its kind are compared.
    #[inline]
    fn best(&mut self, key: Key) -> Option<&mut Best> {
        let (table, at) = match key {
            Key::Corner(corner) => (0, corner as usize),
            Key::Crossing(edge, point) => (1, edge as usize * (MAX_GAPS + 2) + usize::from(point)),
            Key::Waypoint(waypoint) => (2, waypoint as usize),
            Key::TakeOff(jump) => (3, jump as usize),
            Key::Attachment | Key::Landing | Key::Start | Key::Goal => return None,
        };
        let table = &mut self.best[table];
        if table.len() <= at {
            table.resize(at + 1, Best::default());
        }
        Some(&mut table[at])
    }

    fn push(&mut self, node: Node, estimate: f64) {
        debug_assert!((node.root as usize) < self.roots.len(), "an interval is seen from a root");
        self.queue(self.nodes.len() as u32, estimate);
        self.nodes.push(node);
    }

    fn count(&self) -> u32 {
        (self.nodes.len() + self.roots.len()) as u32
    }

    fn queue(&mut self, index: u32, estimate: f64) {
        let entry = u64::from((estimate as f32).to_bits()) << 32 | u64::from(index);
        match self.next {
            Some(next) => {
                self.open.push(Reverse(next.max(entry)));
                self.next = Some(next.min(entry));
            }
            None => self.next = Some(entry),
        }
    }

    fn pop(&mut self) -> Option<Node> {
        let entry = match self.next.take() {
            None => self.open.pop()?.0,
            Some(next) => match self.open.peek_mut() {
                Some(mut top) if top.0 < next => std::mem::replace(&mut top.0, next),
                _ => next,
            },
        };
        let index = entry as u32;
        let nowhere = DVec2::ZERO;
        Some(match index & IS_ROOT {
            0 => self.nodes[index as usize],
            _ => Node { root: index & !IS_ROOT, polygon: NONE, edge: NONE, right: nowhere, left: nowhere },
        })
    }
}

impl Run<'_> {
    fn finish(&mut self, limit: u32) -> Option<Option<f64>> {
        while let Some(node) = self.search.pop() {
            let root = self.search.roots[node.root as usize];
            if let Key::Goal = root.key {
                self.search.last = (node.root, 0.0);
                return Some(Some(root.cost));
            }
            if self.search.count() > limit.min(IS_ROOT / 2) {
                return None;
            }
            if self.search.best(root.key).is_some_and(|best| best.cost < root.cost - TIE) {
                continue;
            }
            match root.key {
                _ if node.polygon != NONE => self.expand_interval(&node, &root),
                Key::Waypoint(waypoint) => self.expand_waypoint(waypoint, node.root, &root),
                Key::TakeOff(jump) => self.expand_take_off(jump, node.root, &root),
                Key::Corner(corner) if self.expand_corner(corner, node.root, &root) => {}
                _ => self.expand_root(node.root, &root, root.polygon, root.behind, 0),
            }
        }
        Some(None)
    }

    /// What each voxel costs on the way out from a root.
    fn rate(&self, root: &Root) -> f64 {
        if self.is_building {
            1.0
        } else {
            self.ground.filter.cost(self.ground.navmesh.polygons[root.polygon as usize].area).into()
        }
    }

    /// The root at a place that `from` can see.
    fn successor(&self, parent: u32, from: &Root, at: DVec2, key: Key) -> Root {
        let cost = from.cost + from.at.distance(at) * self.rate(from);
        Root { at, cost, key, parent, polygon: from.polygon, behind: NONE, turn: None, link: NONE }
    }

    fn add_root(&mut self, root: Root) {
        let search = &mut *self.search;
        if self.is_building {
            let Root { at, key, polygon, behind, turn, .. } = root;
            return search.found_edges.push(VisibilityEdge { at, key, polygon, behind, turn });
        }
        let searches = search.searches;
        let index = search.roots.len() as u32;
        if let Some(rival) = search.best(root.key).copied().filter(|rival| rival.search == searches) {
            // One line of sight can reach a corner along both sides of an edge, and the two roots turn different ways.
            let looks_alike = |rival: &Root| (rival.polygon, rival.turn) == (root.polygon, root.turn);
            if rival.cost < root.cost - TIE
                || rival.cost < root.cost + TIE && looks_alike(&search.roots[rival.root as usize])
            {
                return;
            }
        }
        let to_go = root.at.distance(self.goal.at);
        if root.cost + to_go >= self.bound {
            return;
        }
        if let Some(best) = search.best(root.key) {
            *best = Best { search: searches, root: index, cost: root.cost };
        }
        if to_go < search.last.1 {
            search.last = (index, to_go);
        }
        if let Key::Corner(corner) = root.key {
            self.ground.visibility.prefetch(corner);
            crate::base::cache::prefetch(&self.ground.navmesh.polygons[root.polygon as usize].area);
        }
        debug_assert!(root.parent == NONE || root.parent < index, "a root's parent comes before it");
        debug_assert_eq!(search.added.len(), search.roots.len());
        search.roots.push(root);
        search.added.push(-1.0);
        search.queue(IS_ROOT | index, root.cost + to_go * self.weight);
    }

    fn expand_take_off(&mut self, jump: u32, index: u32, root: &Root) {
        let Jump { to, cost, .. } = self.ground.navmesh.jumps[jump as usize];
        let cost = root.cost + f64::from(cost) / self.ground.navmesh.cell;
        self.add_root(Root { at: to.at, cost, key: Key::Landing, parent: index, polygon: to.polygon, ..*root });
    }

    fn expand_waypoint(&mut self, waypoint: u32, index: u32, root: &Root) {
        let ground = self.ground;
        if waypoint == self.goal.waypoint {
            return self.add_root(Root { key: Key::Goal, parent: index, link: NONE, ..*root });
        }
        for Exit { link, to, cost } in ground.navigation.network.exits(waypoint, ground.filter) {
            let at = ground.at_waypoint(to).at;
            let cost = root.cost + f64::from(cost) / ground.navmesh.cell;
            self.add_root(Root { at, cost, key: Key::Waypoint(to), parent: index, polygon: NONE, link, ..*root });
        }
        // A waypoint that was walked to has nothing new to see on the mesh.
        let is_arrival = root.link != NONE || root.parent == NONE;
        if let Some(mesh_point) = ground.attachments.mesh_points[waypoint as usize]
            .filter(|mesh_point| is_arrival && ground.is_open(mesh_point.polygon))
        {
            let cost = root.cost + root.at.distance(mesh_point.at);
            let key = Key::Attachment;
            self.add_root(Root {
                at: mesh_point.at,
                cost,
                key,
                parent: index,
                polygon: mesh_point.polygon,
                link: NONE,
                ..*root
            });
        }
    }
}
