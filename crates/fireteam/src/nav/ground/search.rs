//! The shortest way at any angle, after Polyanya (Cui, Harabor and Grastien, 2017).
//!
//! A node is a cone: the part of an edge that can be seen from a root, which is the last place where the path turned.
//! Taking a node carries its cone across the next polygon. Where the cone's side touches a corner, that corner becomes
//! a root for what lies behind it. So lengths are true lengths, and no string needs pulling afterwards.
//!
//! Where the area changes, the path may bend at any of a few points along the edge. Waypoints are roots too.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::surface::Edge;
use super::vista::{Sight, Vista};
use super::{End, Ground, NONE, side};
use crate::math::Vec3;
use crate::nav::{LinkId, Moves};

/// What is left to go counts this much more than what is behind. That bounds how far from the best a path can be,
/// and saves looking at the many ways over open ground that are nearly as good.
const GREED: f64 = 1.05;
/// A point is on a line if the triangle that it makes with it is smaller than this, in square voxels.
const ON_LINE: f64 = 1e-6;
/// Costs that differ by less than this, in voxels, are equal.
const TIE: f64 = 1e-3;
/// The points on an edge between two areas are at most this many voxels apart, unless that would make too many.
const CROSSING_GAP: f64 = 10.0;
const MAX_GAPS: usize = 14;
/// A corner that sees through more cones than this has no vista.
const MAX_CONES: usize = 1500;
/// How many polygons round one vertex are looked through.
const MAX_FAN: u32 = 64;

/// A corner of a finished path.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    /// Of the leg that starts here: its link, what it needs, and whether it is off the mesh.
    pub(crate) link: Option<LinkId>,
    pub(crate) needs: Moves,
    pub(crate) is_free: bool,
    /// 1 if it goes round a wall that is on the side of `perp`, -1 if on the other, and 0 if there is none.
    pub(crate) turn: i8,
    pub(in crate::nav) pickup: Option<u16>,
}

/// What a root is, for finding out that it has been reached more cheaply.
#[derive(Clone, Copy, Debug)]
pub(super) enum Key {
    Corner(u32),
    /// One of the points on an edge into another area.
    Crossing(u32, u8),
    Waypoint(u32),
    /// Where a waypoint joins the mesh.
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
    /// The polygon that the cone enters and its edge there, or `NONE` for a root that has yet to look round.
    polygon: u32,
    edge: u32,
    /// Points that the cone's sides pass through.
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
    nodes: Vec<Node>,
    /// An estimate's bits and then a node's index, so that the order is total.
    open: BinaryHeap<Reverse<u64>>,
    /// The best of the last node's children. It is usually the next to be taken, and so need not go through the heap.
    next: Option<u64>,
    /// For corners, crossings and waypoints.
    best: [Vec<Best>; 3],
    /// For working out vistas, and what that has found so far.
    surveyor: Option<Box<Self>>,
    sights: Vec<Sight>,
    polygons: Vec<u32>,
    searches: u32,
    /// The root that is the goal, or that came nearest to it, and how near.
    last: (u32, f64),
    ends: Option<(End, End)>,
}

struct Run<'a> {
    search: &'a mut Search,
    ground: &'a Ground<'a>,
    goal: End,
    bound: f64,
    /// Whether it is working out a vista, and so notes roots in place of following them.
    is_survey: bool,
}

impl Search {
    /// The cost in metres, `Some(None)` if there is no way below `bound`, or `None` at `limit` nodes. Then the count
    /// of nodes.
    pub(in crate::nav) fn run(
        &mut self,
        ground: &Ground<'_>,
        from: End,
        goal: End,
        bound: f32,
        limit: u32,
    ) -> (Option<Option<f32>>, u32) {
        self.roots.clear();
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
            Run { search: self, ground, goal, bound: f64::from(bound) / ground.surface.cell, is_survey: false };
        run.add_root(start);
        let outcome = run.finish(limit).map(|cost| cost.map(|cost| (cost * ground.surface.cell) as f32));
        (outcome, self.nodes.len().max(1) as u32)
    }

    /// Adds the corners of the last search's path, or of as much as it found, and returns its cost.
    pub(in crate::nav) fn write(&self, ground: &Ground<'_>, corners: &mut Vec<Corner>) -> f32 {
        let (Some((start, goal)), Some(last)) = (self.ends, self.roots.get(self.last.0 as usize)) else { return 0.0 };
        let (first, surface, mut link) = (corners.len(), ground.surface, None::<u32>);
        let is_same = |a: Vec3, b: Vec3| (a - b).with_y(0.0).length() < 1e-3 && (a.y - b.y).abs() <= ground.body.step;
        for root in std::iter::successors(Some(last), |root| self.roots.get(root.parent as usize)) {
            let position = match root.key {
                Key::Start => start.position,
                Key::Goal => goal.position,
                Key::Waypoint(waypoint) => ground.navigation.network.waypoints[waypoint as usize],
                Key::Corner(_) | Key::Crossing(..) | Key::Landing => {
                    surface.point(root.at, surface.height(root.polygon, root.at))
                }
            };
            let on_foot = surface
                .polygons
                .get(root.polygon as usize)
                .map_or(Moves::NONE, |polygon| ground.rules.needs(polygon.area));
            let needs = link.map_or(on_foot, |link| ground.navigation.network.links[link as usize].needs);
            let is_repeat =
                link.is_none() && corners[first..].last().is_some_and(|next| is_same(next.position, position));
            if !is_repeat {
                let (is_free, turn) =
                    (matches!(root.key, Key::Waypoint(_)), root.turn.map_or(0, |to_left| if to_left { 1 } else { -1 }));
                corners.push(Corner { position, link: link.map(LinkId), needs, is_free, turn, pickup: None });
            }
            // A waypoint that was walked to is reached from where it joins the mesh.
            if let Key::Waypoint(waypoint) = root.key
                && root.link == NONE
                && root.parent != NONE
                && let Some(position) =
                    ground.moorings.spots[waypoint as usize].map(|spot| surface.point(spot.at, spot.height))
                && corners.last().is_some_and(|next| !is_same(next.position, position))
            {
                corners.push(Corner { position, link: None, needs: on_foot, is_free: true, turn: 0, pickup: None });
            }
            link = Some(root.link).filter(|link| *link != NONE);
        }
        corners[first..].reverse();
        (last.cost * surface.cell) as f32
    }

    /// Works out the vistas of these corners ahead of need.
    pub(in crate::nav) fn prepare(&mut self, ground: &Ground<'_>, corners: std::ops::Range<u32>) {
        corners.for_each(|corner| _ = self.vista(ground, corner));
    }

    fn vista<'a>(&mut self, ground: &Ground<'a>, corner: u32) -> Option<&'a Vista> {
        ground
            .vistas
            .get(corner, ground.surface.corners.len(), || self.surveyor.get_or_insert_default().survey(ground, corner))
    }

    fn survey(&mut self, ground: &Ground<'_>, corner: u32) -> Option<Vista> {
        let vertex = ground.surface.corners[corner as usize];
        let (at, polygon) = (vertex.at.into(), vertex.polygon);
        let root = Root { at, cost: 0.0, key: Key::Start, parent: NONE, polygon, behind: NONE, turn: None, link: NONE };
        self.nodes.clear();
        self.sights.clear();
        self.polygons.clear();
        let goal = End { position: Vec3::ZERO, at, polygon: NONE, waypoint: NONE };
        let mut run = Run { search: self, ground, goal, bound: f64::INFINITY, is_survey: true };
        run.look_round(0, &root, polygon, NONE, 0);
        for _ in 0..MAX_CONES {
            let Some(node) = run.search.nodes.pop() else {
                // A path that leaves a corner in any other direction need not have come to it.
                self.sights.retain(|sight| {
                    [true, false].iter().any(|on_left| vertex.is_passed(sight.at - at, *on_left))
                        || matches!(sight.key, Key::Waypoint(_))
                });
                return Some(Vista::new(&self.sights, &mut self.polygons, ground.surface));
            };
            run.cross(&node, &root);
        }
        None
    }

    /// The cheapest root so far for a key, or a place to note it.
    fn best(&mut self, key: Key) -> Option<&mut Best> {
        let (table, at) = match key {
            Key::Corner(corner) => (0, corner as usize),
            Key::Crossing(edge, point) => (1, edge as usize * (MAX_GAPS + 2) + usize::from(point)),
            Key::Waypoint(waypoint) => (2, waypoint as usize),
            Key::Landing | Key::Start | Key::Goal => return None,
        };
        let table = &mut self.best[table];
        if table.len() <= at {
            table.resize(at + 1, Best::default());
        }
        Some(&mut table[at])
    }

    fn push(&mut self, node: Node, estimate: f64) {
        let entry = u64::from((estimate as f32).to_bits()) << 32 | self.nodes.len() as u64;
        self.nodes.push(node);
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
        Some(self.nodes[entry as u32 as usize])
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
            if self.search.nodes.len() > limit as usize {
                return None;
            }
            if self.search.best(root.key).is_some_and(|best| best.cost < root.cost - TIE) {
                continue;
            }
            match root.key {
                _ if node.polygon != NONE => self.cross(&node, &root),
                Key::Waypoint(waypoint) => self.leave_waypoint(waypoint, node.root, &root),
                Key::Corner(corner) if self.leave_corner(corner, node.root, &root) => {}
                _ => self.look_round(node.root, &root, root.polygon, root.behind, 0),
            }
        }
        Some(None)
    }

    /// What each voxel costs on the way out from a root.
    fn rate(&self, root: &Root) -> f64 {
        if self.is_survey {
            1.0
        } else {
            self.ground.rules.cost(self.ground.surface.polygons[root.polygon as usize].area).into()
        }
    }

    /// A root at a place that another can see.
    fn seen(&self, parent: u32, from: &Root, at: DVec2, key: Key) -> Root {
        let cost = from.cost + from.at.distance(at) * self.rate(from);
        Root { at, cost, key, parent, polygon: from.polygon, behind: NONE, turn: None, link: NONE }
    }

    fn add_root(&mut self, root: Root) {
        let search = &mut *self.search;
        if self.is_survey {
            let Root { at, cost, key, polygon, behind, turn, .. } = root;
            return search.sights.push(Sight { at, distance: cost as f32, key, polygon, behind, turn });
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
        search.roots.push(root);
        search.push(
            Node { root: index, polygon: NONE, edge: NONE, right: root.at, left: root.at },
            root.cost + to_go * GREED,
        );
    }

    /// Adds what a corner's vista holds. Returns false if the corner has to look round for itself.
    fn leave_corner(&mut self, corner: u32, index: u32, root: &Root) -> bool {
        let Some(vista) = self.search.vista(self.ground, corner).filter(|vista| !vista.shows(&self.goal)) else {
            return false;
        };
        let (rate, ahead) = (self.rate(root), root.at - self.search.roots[root.parent as usize].at);
        let sign = root.turn.map_or(0.0, |to_left| if to_left { 1.0 } else { -1.0 });
        for &Sight { at, distance, key, polygon, behind, turn } in &vista.sights {
            if sign * ahead.perp_dot(at - root.at) >= -ON_LINE
                && (!matches!(key, Key::Crossing(..)) || self.ground.is_open(polygon))
            {
                let (cost, searches) = (root.cost + f64::from(distance) * rate, self.search.searches);
                // Most have been reached more cheaply already.
                if self.search.best(key).is_none_or(|rival| rival.search != searches || rival.cost >= cost - TIE) {
                    self.add_root(Root { at, cost, key, parent: index, polygon, behind, turn, link: NONE });
                }
            }
        }
        true
    }

    fn leave_waypoint(&mut self, waypoint: u32, index: u32, root: &Root) {
        let ground = self.ground;
        if waypoint == self.goal.waypoint {
            return self.add_root(Root { key: Key::Goal, parent: index, link: NONE, ..*root });
        }
        for (link, to, cost) in ground.navigation.network.exits(waypoint, ground.rules) {
            let (at, cost) = (ground.at_waypoint(to).at, root.cost + f64::from(cost) / ground.surface.cell);
            self.add_root(Root { at, cost, key: Key::Waypoint(to), parent: index, polygon: NONE, link, ..*root });
        }
        // One that was walked to has nothing new to see.
        let is_arrival = root.link != NONE || root.parent == NONE;
        if let Some(spot) =
            ground.moorings.spots[waypoint as usize].filter(|spot| is_arrival && ground.is_open(spot.polygon))
        {
            let (cost, key) = (root.cost + root.at.distance(spot.at), Key::Landing);
            self.add_root(Root { at: spot.at, cost, key, parent: index, polygon: spot.polygon, link: NONE, ..*root });
        }
    }

    /// Adds the goal and the waypoints that are on a polygon and in view.
    fn find_stops(&mut self, index: u32, root: &Root, polygon: u32, is_in_view: impl Fn(DVec2) -> bool) {
        if self.is_survey {
            self.search.polygons.push(polygon);
        }
        if polygon == self.goal.polygon && is_in_view(self.goal.at) {
            self.add_root(self.seen(index, root, self.goal.at, Key::Goal));
        }
        let ground = self.ground;
        for (waypoint, spot) in ground.moorings.on(polygon).filter(|(_, spot)| is_in_view(spot.at)) {
            let (mut next, at) =
                (self.seen(index, root, spot.at, Key::Waypoint(waypoint)), ground.at_waypoint(waypoint).at);
            (next.at, next.cost) = (at, next.cost + at.distance(spot.at));
            self.add_root(next);
        }
    }

    /// Carries a cone across the polygon that it has come to.
    fn cross(&mut self, node: &Node, root: &Root) {
        let surface = self.ground.surface;
        let (right, left) = (node.right - root.at, node.left - root.at);
        let sides = |point: DVec2| (right.perp_dot(point - root.at), left.perp_dot(point - root.at));
        self.find_stops(node.root, root, node.polygon, |point| sides(point).0 >= -ON_LINE && sides(point).1 <= ON_LINE);

        let edges = surface.polygons[node.polygon as usize].edges.clone();
        for edge in edges.clone().filter(|edge| *edge != node.edge).map(|edge| &surface.edges[edge as usize]) {
            let (from, to) = edge.ends();
            if edge.neighbour != NONE && sides(to).0 > 0.0 && sides(from).1 < 0.0 {
                let right = if sides(from).0 >= 0.0 { from } else { node.right };
                let left = if sides(to).1 <= 0.0 { to } else { node.left };
                self.add_cone(node.root, root, edge, right, left);
            }
        }

        // The edge that it came in by runs from its left to its right.
        let entry = &surface.edges[node.edge as usize];
        let after = &surface.edges[if node.edge + 1 == edges.end { edges.start } else { node.edge + 1 } as usize];
        for (edge, limit, to_left) in [(entry, node.left, true), (after, node.right, false)] {
            if edge.corner != NONE
                && DVec2::from(edge.from) == limit
                && surface.corners[edge.corner as usize].is_passed(limit - root.at, to_left)
            {
                let turn = self.seen(node.root, root, limit, Key::Corner(edge.corner));
                self.add_root(Root { polygon: node.polygon, behind: entry.neighbour, turn: Some(to_left), ..turn });
            }
        }
    }

    /// Adds all that a root can see of a polygon that it is on, and of the others that it touches.
    fn look_round(&mut self, index: u32, root: &Root, polygon: u32, behind: u32, depth: u32) {
        let surface = self.ground.surface;
        self.find_stops(index, root, polygon, |_| true);
        let turn = root
            .turn
            .filter(|_| depth == 0)
            .map(|to_left| (to_left, 2.0 * root.at - self.search.roots[root.parent as usize].at));
        for edge in surface.portals(polygon) {
            let (from, to) = edge.ends();
            if side(from, to, root.at) > ON_LINE {
                match turn
                    .map(|(to_left, ahead)| (to_left, ahead, side(root.at, ahead, from), side(root.at, ahead, to)))
                {
                    None => self.add_cone(index, root, edge, from, to),
                    Some((true, ahead, of_from, of_to)) if of_to > 0.0 => {
                        self.add_cone(index, root, edge, if of_from >= 0.0 { from } else { ahead }, to);
                    }
                    Some((false, ahead, of_from, of_to)) if of_from < 0.0 => {
                        self.add_cone(index, root, edge, from, if of_to <= 0.0 { to } else { ahead });
                    }
                    Some(_) => {}
                }
            } else if edge.neighbour != behind && self.may_enter(edge.neighbour) {
                self.look_along(index, root, polygon, edge, depth);
            }
        }
    }

    /// Goes on through an edge whose line the root is on, and that it therefore sees as a point.
    fn look_along(&mut self, index: u32, root: &Root, polygon: u32, edge: &Edge, depth: u32) {
        let (surface, (from, to)) = (self.ground.surface, edge.ends());
        let touches = (from - root.at).dot(to - root.at) <= ON_LINE;
        let is_from_nearer = root.at.distance_squared(from) < root.at.distance_squared(to);
        let (at, corner) =
            if is_from_nearer { (from, edge.corner) } else { (to, surface.edges[edge.twin as usize].corner) };
        let is_same_area = surface.polygons[edge.neighbour as usize].area == surface.polygons[polygon as usize].area;
        let (at, key) = match (touches, is_same_area) {
            (true, true) if depth < MAX_FAN && edge.neighbour != root.polygon => {
                return self.look_round(index, root, edge.neighbour, polygon, depth + 1);
            }
            (false, true) if corner != NONE => (at, Key::Corner(corner)),
            (_, true) => return,
            (true, false) if at != root.at => (root.at, Key::Crossing(edge.twin, MAX_GAPS as u8 + 1)),
            (_, false) => (at, Key::Crossing(edge.twin, if is_from_nearer { 0 } else { MAX_GAPS as u8 })),
        };
        self.add_root(Root { polygon: edge.neighbour, behind: polygon, ..self.seen(index, root, at, key) });
    }

    fn may_enter(&self, polygon: u32) -> bool {
        let ground = self.ground;
        let leads_on = !ground.surface.polygons[polygon as usize].is_dead_end
            || polygon == self.goal.polygon
            || ground.moorings.on(polygon).next().is_some();
        self.is_survey || leads_on && ground.is_open(polygon)
    }

    /// Adds the part of an edge that lies between two lines from the root.
    fn add_cone(&mut self, index: u32, root: &Root, edge: &Edge, right: DVec2, left: DVec2) {
        let (polygons, (from, to)) = (&self.ground.surface.polygons, edge.ends());
        let depth = side(from, to, root.at);
        if depth <= 0.0 || !self.may_enter(edge.neighbour) {
            return;
        }
        if polygons[edge.neighbour as usize].area != polygons[root.polygon as usize].area {
            return self.add_crossings(index, root, edge, right, left);
        }
        if self.is_survey {
            return self.search.nodes.push(Node { root: index, polygon: edge.neighbour, edge: edge.twin, right, left });
        }
        // The shortest way through the cone to the goal, which is mirrored in the edge if it is on this side of it.
        let (mut goal, beyond) = (self.goal.at, side(from, to, self.goal.at));
        if beyond > 0.0 {
            goal -= (to - from).perp() * (2.0 * beyond / from.distance_squared(to));
        }
        let towards = if side(root.at, right, goal) < 0.0 {
            right
        } else if side(root.at, left, goal) > 0.0 {
            left
        } else {
            goal
        };
        let through = root.at + (towards - root.at) * (depth / (depth - side(from, to, towards)));
        let (cost, to_go) = (root.cost + root.at.distance(through) * self.rate(root), through.distance(goal));
        if cost + to_go < self.bound {
            self.search.push(
                Node { root: index, polygon: edge.neighbour, edge: edge.twin, right, left },
                cost + to_go * GREED,
            );
        }
    }

    fn add_crossings(&mut self, index: u32, root: &Root, edge: &Edge, right: DVec2, left: DVec2) {
        let (from, to) = edge.ends();
        let gaps = ((from.distance(to) / CROSSING_GAP) as usize + 1).min(MAX_GAPS);
        let behind = self.ground.surface.edges[edge.twin as usize].neighbour;
        for point in 0..=gaps {
            let (at, number) =
                if point == gaps { (to, MAX_GAPS) } else { (from + (to - from) * (point as f64 / gaps as f64), point) };
            if side(root.at, right, at) >= -ON_LINE && side(root.at, left, at) <= ON_LINE {
                self.add_root(Root {
                    polygon: edge.neighbour,
                    behind,
                    ..self.seen(index, root, at, Key::Crossing(edge.twin, number as u8))
                });
            }
        }
    }
}
