//! Expands roots and intervals across polygons.

use glam::DVec2;

use super::{Key, MAX_GAPS, Node, ON_LINE, Root, Run};
use crate::base::cache::prefetch;
use crate::nav::mesh::navmesh::Edge;
use crate::nav::mesh::{NONE, side};

/// The points on an edge between two areas are at most this many voxels apart, unless that would make too many. Less
/// gives cheaper paths across areas, and more roots.
const CROSSING_GAP: f64 = 10.0;
/// How many polygons round one vertex are looked through. The limit ends the recursion on a damaged mesh.
const MAX_FAN: u32 = 64;

impl Run<'_> {
    /// Adds the goal, the waypoints and the take-offs that are on a polygon and in view.
    fn add_targets(&mut self, index: u32, root: &Root, polygon: u32, is_in_view: impl Fn(DVec2) -> bool) {
        if self.is_building {
            self.search.polygons.push(polygon);
        }
        if polygon == self.goal.polygon && is_in_view(self.goal.at) {
            self.add_root(self.successor(index, root, self.goal.at, Key::Goal));
        }
        let ground = self.ground;
        for (waypoint, mesh_point) in ground.attachments.on(polygon).filter(|(_, mesh_point)| is_in_view(mesh_point.at))
        {
            let mut next = self.successor(index, root, mesh_point.at, Key::Waypoint(waypoint));
            next.at = ground.at_waypoint(waypoint).at;
            next.cost += next.at.distance(mesh_point.at);
            self.add_root(next);
        }
        for jump in ground.navmesh.polygons[polygon as usize].jumps.clone() {
            let at = ground.navmesh.jumps[jump as usize].from.at;
            if is_in_view(at) && (self.is_building || ground.can_take(jump)) {
                self.add_root(Root { polygon, ..self.successor(index, root, at, Key::TakeOff(jump)) });
            }
        }
    }

    /// Projects an interval across the polygon that it enters.
    pub(super) fn expand_interval(&mut self, node: &Node, root: &Root) {
        let navmesh = self.ground.navmesh;
        navmesh.portals(node.polygon).for_each(|edge| prefetch(&navmesh.polygons[edge.neighbour as usize]));
        let right = node.right - root.at;
        let left = node.left - root.at;
        let of_right = |point: DVec2| right.perp_dot(point - root.at);
        let of_left = |point: DVec2| left.perp_dot(point - root.at);
        self.add_targets(node.root, root, node.polygon, |point| {
            of_right(point) >= -ON_LINE && of_left(point) <= ON_LINE
        });

        let edges = navmesh.polygons[node.polygon as usize].edges.clone();
        for edge in edges.clone().filter(|edge| *edge != node.edge).map(|edge| &navmesh.edges[edge as usize]) {
            let (from, to) = edge.ends();
            if edge.neighbour != NONE && of_right(to) > 0.0 && of_left(from) < 0.0 {
                let right = if of_right(from) >= 0.0 { from } else { node.right };
                let left = if of_left(to) <= 0.0 { to } else { node.left };
                self.add_interval(node.root, root, edge, right, left);
            }
        }

        // The entry edge runs from the interval's left to its right.
        let entry = &navmesh.edges[node.edge as usize];
        let after = &navmesh.edges[if node.edge + 1 == edges.end { edges.start } else { node.edge + 1 } as usize];
        for to_left in [true, false] {
            let edge = if to_left { entry } else { after };
            let limit = if to_left { node.left } else { node.right };
            if edge.corner != NONE
                && DVec2::from(edge.from) == limit
                && navmesh.corners[edge.corner as usize].is_tangent(limit - root.at, to_left)
            {
                let corner = self.successor(node.root, root, limit, Key::Corner(edge.corner));
                self.add_root(Root { polygon: node.polygon, behind: entry.neighbour, turn: Some(to_left), ..corner });
            }
        }
    }

    /// Adds all that a root can see of a polygon that it is on, and of the other polygons that the root touches.
    pub(super) fn expand_root(&mut self, index: u32, root: &Root, polygon: u32, behind: u32, depth: u32) {
        let navmesh = self.ground.navmesh;
        self.add_targets(index, root, polygon, |_| true);
        let turn = root
            .turn
            .filter(|_| depth == 0)
            .map(|to_left| (to_left, 2.0 * root.at - self.search.roots[root.parent as usize].at));
        for edge in navmesh.portals(polygon) {
            let (from, to) = edge.ends();
            if side(from, to, root.at) > ON_LINE {
                let Some((to_left, ahead)) = turn else {
                    self.add_interval(index, root, edge, from, to);
                    continue;
                };
                let of_from = side(root.at, ahead, from);
                let of_to = side(root.at, ahead, to);
                if to_left && of_to > 0.0 {
                    self.add_interval(index, root, edge, if of_from >= 0.0 { from } else { ahead }, to);
                } else if !to_left && of_from < 0.0 {
                    self.add_interval(index, root, edge, from, if of_to <= 0.0 { to } else { ahead });
                }
            } else if edge.neighbour != behind && self.may_enter(edge.neighbour) {
                self.expand_collinear(index, root, polygon, edge, depth);
            }
        }
    }

    /// Goes on through an edge that is in line with the root, which therefore sees the edge as a point.
    fn expand_collinear(&mut self, index: u32, root: &Root, polygon: u32, edge: &Edge, depth: u32) {
        let navmesh = self.ground.navmesh;
        let (from, to) = edge.ends();
        let touches = (from - root.at).dot(to - root.at) <= ON_LINE;
        let is_from_nearer = root.at.distance_squared(from) < root.at.distance_squared(to);
        let (at, corner) =
            if is_from_nearer { (from, edge.corner) } else { (to, navmesh.edges[edge.twin as usize].corner) };
        let is_same_area = navmesh.polygons[edge.neighbour as usize].area == navmesh.polygons[polygon as usize].area;
        let (at, key) = match (touches, is_same_area) {
            (true, true) if depth < MAX_FAN && edge.neighbour != root.polygon => {
                return self.expand_root(index, root, edge.neighbour, polygon, depth + 1);
            }
            (false, true) if corner != NONE => (at, Key::Corner(corner)),
            (_, true) => return,
            (true, false) if at != root.at => (root.at, Key::Crossing(edge.twin, MAX_GAPS as u8 + 1)),
            (_, false) => (at, Key::Crossing(edge.twin, if is_from_nearer { 0 } else { MAX_GAPS as u8 })),
        };
        self.add_root(Root { polygon: edge.neighbour, behind: polygon, ..self.successor(index, root, at, key) });
    }

    fn may_enter(&self, polygon: u32) -> bool {
        let ground = self.ground;
        let leads_on = !ground.navmesh.polygons[polygon as usize].is_dead_end
            || polygon == self.goal.polygon
            || !ground.navmesh.jumps_of(polygon).is_empty()
            || ground.attachments.on(polygon).next().is_some();
        self.is_building || leads_on && ground.is_open(polygon)
    }

    /// Adds the part of an edge that lies between two lines from the root.
    fn add_interval(&mut self, index: u32, root: &Root, edge: &Edge, right: DVec2, left: DVec2) {
        let polygons = &self.ground.navmesh.polygons;
        let (from, to) = edge.ends();
        let depth = side(from, to, root.at);
        if depth <= 0.0 || !self.may_enter(edge.neighbour) {
            return;
        }
        if polygons[edge.neighbour as usize].area != polygons[root.polygon as usize].area {
            return self.add_crossings(index, root, edge, right, left);
        }
        if self.is_building {
            return self.search.nodes.push(Node { root: index, polygon: edge.neighbour, edge: edge.twin, right, left });
        }
        prefetch(self.ground.navmesh.edges_of(edge.neighbour));
        // The shortest path through the interval to the goal. A goal on this side of the edge is mirrored in the edge.
        let mut goal = self.goal.at;
        let beyond = side(from, to, self.goal.at);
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
        let cost = root.cost + root.at.distance(through) * self.rate(root);
        let to_go = through.distance(goal);
        if cost + to_go < self.bound {
            self.search.push(
                Node { root: index, polygon: edge.neighbour, edge: edge.twin, right, left },
                cost + to_go * self.weight,
            );
        }
    }

    fn add_crossings(&mut self, index: u32, root: &Root, edge: &Edge, right: DVec2, left: DVec2) {
        let (from, to) = edge.ends();
        let gaps = ((from.distance(to) / CROSSING_GAP) as usize + 1).min(MAX_GAPS);
        let behind = self.ground.navmesh.edges[edge.twin as usize].neighbour;
        for point in 0..=gaps {
            let (at, number) =
                if point == gaps { (to, MAX_GAPS) } else { (from + (to - from) * (point as f64 / gaps as f64), point) };
            if side(root.at, right, at) >= -ON_LINE && side(root.at, left, at) <= ON_LINE {
                self.add_root(Root {
                    polygon: edge.neighbour,
                    behind,
                    ..self.successor(index, root, at, Key::Crossing(edge.twin, number as u8))
                });
            }
        }
    }
}
