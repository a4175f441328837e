//! The shortest way at any angle, after Polyanya (Cui, Harabor and Grastien, 2017).
//!
//! A node is an interval: the part of an edge that can be seen from a root, which is the last place where the path turned.
//! Taking a node carries its interval across the next polygon. Where the interval's side touches a corner, that corner becomes
//! a root for what lies behind it. So lengths are true lengths, and no string needs pulling afterwards.
//!
//! Where the area changes, the path may bend at any of a few points along the edge. Waypoints are roots too.

mod build_visibility;
mod corners;
mod expand;
mod intervals;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

pub(crate) use corners::Corner;

use super::visibility::VisibilityEdge;
use super::{Endpoint, Ground, NONE};

/// What is left to go counts this much more than what is behind. That bounds how far from the best a path can be,
/// and saves looking at the many ways over open ground that are nearly as good.
const HEURISTIC_WEIGHT: f64 = 1.05;
/// Marks an entry of the open list that is a root's index, and not a node's.
const IS_ROOT: u32 = 1 << 31;
/// A point is on a line if the triangle that it makes with it is smaller than this, in square voxels.
const ON_LINE: f64 = 1e-6;
/// Costs that differ by less than this, in voxels, are equal.
const TIE: f64 = 1e-3;
/// How many gaps there can be between the points on an edge between two areas.
const MAX_GAPS: usize = 14;

/// What a root is, for finding out that it has been reached more cheaply.
#[derive(Clone, Copy, Debug)]
pub(in crate::nav::mesh) enum Key {
    Corner(u32),
    /// One of the points on an edge into another area.
    Crossing(u32, u8),
    Waypoint(u32),
    /// Where a waypoint joins the mesh.
    Attachment,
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
    /// The polygon that it looks out over, which gives the cost of going on, and the one that it has its back to.
    polygon: u32,
    behind: u32,
    /// For a turn round a corner, whether that is to the left. What is straight on or the other way is seen already.
    turn: Option<bool>,
    /// The link that led here.
    link: u32,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    root: u32,
    /// The polygon that the interval enters and its edge there, or `NONE` for a root that has yet to look round.
    polygon: u32,
    edge: u32,
    /// Points that the interval's sides pass through.
    right: DVec2,
    left: DVec2,
}

/// The cheapest root for a key, and which search that was in.
#[derive(Clone, Copy, Debug, Default)]
struct Best {
    search: u32,
    root: u32,
    cost: f64,
}

#[derive(Debug, Default)]
pub(in crate::nav) struct Search {
    roots: Vec<Root>,
    /// By root: the sights of its visible set have been added up to this estimate from it.
    added: Vec<f32>,
    nodes: Vec<Node>,
    /// An estimate's bits and then a node's index, so that the order is total.
    open: BinaryHeap<Reverse<u64>>,
    /// The best of the last node's children. It is usually the next to be taken, and so need not go through the heap.
    next: Option<u64>,
    /// For corners, crossings and waypoints.
    best: [Vec<Best>; 3],
    /// Those of a visible set's corners that are being added.
    chosen: Vec<u16>,
    simd: crate::base::math::Widest,
    /// For working out visible sets, and what that has found so far.
    builder: Option<Box<Self>>,
    found_edges: Vec<VisibilityEdge>,
    polygons: Vec<u32>,
    searches: u32,
    /// The root that is the goal, or that came nearest to it, and how near.
    last: (u32, f64),
    ends: Option<(Endpoint, Endpoint)>,
}

struct Run<'a> {
    search: &'a mut Search,
    ground: &'a Ground<'a>,
    goal: Endpoint,
    bound: f64,
    /// Whether it is working out a visible set, and so notes roots in place of following them.
    is_building: bool,
}

impl Search {
    /// The cost in metres, `Some(None)` if there is no way below `bound`, or `None` at `limit` nodes. Then the count
    /// of nodes.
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
        (self.next, self.last, self.ends) = (None, (0, f64::INFINITY), Some((from, goal)));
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
        let mut run =
            Run { search: self, ground, goal, bound: f64::from(bound) / ground.navmesh.cell, is_building: false };
        run.add_root(start);
        if ground.is_straight_line_optimal(from, goal) && !run.search.roots.is_empty() {
            run.search.next = None;
            run.add_root(run.successor(0, &start, goal.at, Key::Goal));
        }
        let outcome = run.finish(limit).map(|cost| cost.map(|cost| (cost * ground.navmesh.cell) as f32));
        (outcome, self.count().max(1))
    }

    /// The cheapest root so far for a key, or a place to note it.
    #[inline]
    fn best(&mut self, key: Key) -> Option<&mut Best> {
        let (table, at) = match key {
            Key::Corner(corner) => (0, corner as usize),
            Key::Crossing(edge, point) => (1, edge as usize * (MAX_GAPS + 2) + usize::from(point)),
            Key::Waypoint(waypoint) => (2, waypoint as usize),
            Key::Attachment | Key::Start | Key::Goal => return None,
        };
        let table = &mut self.best[table];
        if table.len() <= at {
            table.resize(at + 1, Best::default());
        }
        Some(&mut table[at])
    }

    fn push(&mut self, node: Node, estimate: f64) {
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
        let (index, nowhere) = (entry as u32, DVec2::ZERO);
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

    /// A root at a place that another can see.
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
        let (searches, index) = (search.searches, search.roots.len() as u32);
        if let Some(rival) = search.best(root.key).copied().filter(|rival| rival.search == searches) {
            // One line of sight can reach a corner along both sides of an edge, and the two look round different ways.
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
        search.roots.push(root);
        search.added.push(-1.0);
        search.queue(IS_ROOT | index, root.cost + to_go * HEURISTIC_WEIGHT);
    }

    fn expand_waypoint(&mut self, waypoint: u32, index: u32, root: &Root) {
        let ground = self.ground;
        if waypoint == self.goal.waypoint {
            return self.add_root(Root { key: Key::Goal, parent: index, link: NONE, ..*root });
        }
        for (link, to, cost) in ground.navigation.network.exits(waypoint, ground.filter) {
            let (at, cost) = (ground.at_waypoint(to).at, root.cost + f64::from(cost) / ground.navmesh.cell);
            self.add_root(Root { at, cost, key: Key::Waypoint(to), parent: index, polygon: NONE, link, ..*root });
        }
        // One that was walked to has nothing new to see.
        let is_arrival = root.link != NONE || root.parent == NONE;
        if let Some(mesh_point) = ground.attachments.mesh_points[waypoint as usize]
            .filter(|mesh_point| is_arrival && ground.is_open(mesh_point.polygon))
        {
            let (cost, key) = (root.cost + root.at.distance(mesh_point.at), Key::Attachment);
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
