//! A path round bodies that stand on the usual path, or by another route if they fill it.
//!
//! The any-angle search cannot find one, since its visibility graph was built with nobody there. This search is A* over
//! points: some along each edge between two polygons, and a ring round each body. Polygons are convex, so any two points
//! of one polygon are joined unless a body is between them. The path is then pulled straight.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::search::SAME_PLACE;
use super::{Corner, Ground, NONE, NavLocation};
use crate::base::math::{self, Flat, Vec3};
use crate::nav::links::Exit;
use crate::nav::{LinkId, Moves};

/// The clearance that a path leaves beside a body, in metres. More closes gaps that could be got through.
const MARGIN: f32 = 0.05;
/// How far outside the margin the points of a ring are, in metres. Less needs more points.
const RING_SLACK: f32 = 0.03;
/// The points on an edge are at most this many metres apart. Less gives shorter paths, and more points.
const EDGE_SPACING: f32 = 1.0;
/// The most gaps between the points on one edge. More gives shorter paths across long edges, and more points.
const MAX_EDGE_GAPS: u32 = 6;
/// The end points of an edge are kept this many metres from the wall, so that rounding leaves them on the mesh.
const INSET: f32 = 0.005;
/// The factor on the distance left to go, as in weighted A*. More saves points on open ground, and allows longer paths.
const HEURISTIC_WEIGHT: f32 = 1.1;
/// How many points one search may make before it gives up. This many take a few milliseconds.
const MAX_POINTS: usize = 8000;

/// A body that a walker must go round, grown by the walker's own radius.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Disc {
    pub(crate) feet: Vec3,
    pub(crate) radius: f32,
    /// How far below and above the body's feet a walker's feet can be, for the two to touch.
    pub(crate) below: f32,
    pub(crate) above: f32,
}

impl Disc {
    /// Whether a walker who goes straight from one place to another runs into the body.
    pub(crate) fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        let span = (to - from).flat();
        let share = (self.feet - from).flat().dot(span) / math::max(span.length_squared(), f32::MIN_POSITIVE);
        let offset = (from - self.feet) + (to - from) * share.clamp(0.0, 1.0);
        offset.flat().length_squared() < self.radius * self.radius && (-self.below..self.above).contains(&offset.y)
    }

    /// The radius of the circle that the points round the body are on.
    fn ring_radius(&self) -> f32 {
        self.radius + MARGIN + RING_SLACK
    }
}

#[derive(Clone, Copy, Debug)]
struct Point {
    position: Vec3,
    /// The polygons that the point is on, or `NONE`.
    polygons: [u32; 2],
    /// For a point on no polygon, the waypoint that it is. For any other, the waypoint attached here, or `NONE`.
    waypoint: u32,
    cost: f32,
    parent: u32,
    /// The link that led here.
    link: Option<LinkId>,
    is_closed: bool,
}

impl Point {
    fn is_waypoint(&self) -> bool {
        self.polygons[0] == NONE
    }
}

struct Search<'a> {
    ground: &'a Ground<'a>,
    /// The bodies as they were given.
    bodies: &'a [Disc],
    /// The bodies with their margins.
    discs: Vec<Disc>,
    goal: Vec3,
    /// No path may cost more than this, in metres.
    bound: f32,
    points: Vec<Point>,
    /// The points that have been made so far: on each edge, inside each polygon, and for each waypoint and its attachment.
    on_edges: BTreeMap<u32, Range<u32>>,
    inside: BTreeMap<u32, Vec<u32>>,
    waypoints: BTreeMap<u32, u32>,
    attachments: BTreeMap<u32, u32>,
    open: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Ground<'_> {
    /// Returns the corners of a path between two places that keeps clear of these bodies, if there is one that costs
    /// about `bound` or less. Also returns how many points the search made.
    pub(crate) fn bypass(
        &self,
        from: NavLocation,
        to: NavLocation,
        bodies: &[Disc],
        bound: f32,
    ) -> (Option<Vec<Corner>>, u32) {
        let start = self.feet(from);
        let goal = self.feet(to);
        let with_margin = |body: &Disc| {
            // An end that is inside the margin already must not be shut out by the margin.
            let ends =
                [start, goal].into_iter().filter(|end| (-body.below..body.above).contains(&(end.y - body.feet.y)));
            let clearances = ends.map(|end| (end - body.feet).flat().length() - INSET);
            Disc { radius: clearances.fold(body.radius + MARGIN, math::min), ..*body }
        };
        let mut search = Search {
            ground: self,
            bodies,
            discs: bodies.iter().map(with_margin).collect(),
            goal,
            bound,
            points: Vec::new(),
            on_edges: BTreeMap::new(),
            inside: BTreeMap::new(),
            waypoints: BTreeMap::new(),
            attachments: BTreeMap::new(),
            open: BinaryHeap::new(),
        };
        let first = search.add_inside(start, from.polygon);
        let last = search.add_inside(goal, to.polygon);
        search.add_rings();
        let corners = search.run(first, last).then(|| search.corners(last));
        (corners, search.points.len() as u32)
    }
}

impl Search<'_> {
    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        !self.discs.iter().any(|disc| disc.blocks(from, to))
    }

    fn add(&mut self, position: Vec3, polygons: [u32; 2], waypoint: u32) -> u32 {
        let cost = f32::INFINITY;
        self.points.push(Point { position, polygons, waypoint, cost, parent: NONE, link: None, is_closed: false });
        self.points.len() as u32 - 1
    }

    fn add_inside(&mut self, position: Vec3, polygon: u32) -> u32 {
        let point = self.add(position, [polygon, NONE], NONE);
        self.inside.entry(polygon).or_default().push(point);
        point
    }

    fn add_rings(&mut self) {
        for body in self.bodies {
            let radius = body.ring_radius();
            // With this many points, the line between two neighbours stays outside the margin.
            let count = (PI * (radius / (2.0 * RING_SLACK)).sqrt()) as u32 + 2;
            for step in 0..count {
                let (sin, cos) = math::sin_cos(TAU * step as f32 / count as f32);
                let place = body.feet + Vec3::new(cos, 0.0, sin) * radius;
                if let Some((feet, location)) = self.ground.floor_near(place, math::max(body.below, body.above), None)
                    && self.is_clear(feet, feet)
                {
                    self.add_inside(feet, location.polygon);
                }
            }
        }
    }

    /// The points on the edge at `index` of a polygon. They are made when either side first needs them.
    fn edge_points(&mut self, polygon: u32, index: u32) -> Range<u32> {
        let navmesh = self.ground.navmesh;
        let edge = &navmesh.edges[index as usize];
        if let Some(points) = self.on_edges.get(&index.min(edge.twin)) {
            return points.clone();
        }
        let (from, to) = edge.ends();
        let start = navmesh.point(from, 0.0).flat();
        let span = ((to - from) * navmesh.cell).as_vec2();
        let length = span.length();
        let along = span.normalize_or(Vec2::X);
        let gaps = ((length / EDGE_SPACING) as u32 + 1).min(MAX_EDGE_GAPS);
        let even = (0..=gaps).map(|step| INSET + (length - 2.0 * INSET) * (step as f32 / gaps as f32));
        let on_rings = self.bodies.iter().flat_map(|body| {
            let offset = body.feet.flat() - start;
            let half_chord =
                (body.ring_radius() * body.ring_radius() - along.perp_dot(offset) * along.perp_dot(offset)).sqrt();
            [along.dot(offset) - half_chord, along.dot(offset) + half_chord]
        });
        let first = self.points.len() as u32;
        // A ring that misses the edge gives NaN, which is in no range.
        for distance in even.chain(on_rings).filter(|distance| (0.0..=length).contains(distance)) {
            let at = from + (to - from) * f64::from(distance / length);
            let position = navmesh.point(at, navmesh.height(polygon, at));
            if self.is_clear(position, position) {
                self.add(position, [polygon, edge.neighbour], NONE);
            }
        }
        self.on_edges.insert(index.min(edge.twin), first..self.points.len() as u32);
        first..self.points.len() as u32
    }

    fn waypoint(&mut self, waypoint: u32) -> u32 {
        if !self.waypoints.contains_key(&waypoint) {
            let point = self.add(self.ground.at_waypoint(waypoint).position, [NONE; 2], waypoint);
            self.waypoints.insert(waypoint, point);
        }
        self.waypoints[&waypoint]
    }

    /// The point where a waypoint is attached to the mesh, if it is.
    fn attachment(&mut self, waypoint: u32) -> Option<u32> {
        let mesh_point = self.ground.attachments.mesh_points[waypoint as usize]
            .filter(|mesh_point| self.ground.is_open(mesh_point.polygon))?;
        if !self.attachments.contains_key(&waypoint) {
            let point = self.add(self.ground.on_mesh(mesh_point).position, [mesh_point.polygon, NONE], waypoint);
            self.attachments.insert(waypoint, point);
        }
        Some(self.attachments[&waypoint])
    }

    /// Goes straight from one point to another at this cost, if the line is clear and gives the best path there so far.
    fn relax(&mut self, from: u32, to: u32, cost: f32, link: Option<LinkId>) {
        let source = self.points[from as usize];
        let target = self.points[to as usize];
        debug_assert!(source.is_closed, "only a point whose cost is final is gone on from");
        let cost = source.cost + cost;
        let to_go = (self.goal - target.position).flat().length();
        let is_better = !target.is_closed && cost < target.cost && cost + to_go <= self.bound;
        if is_better && self.is_clear(source.position, target.position) {
            self.points[to as usize] = Point { cost, parent: from, link, ..target };
            self.open.push(Reverse(((cost + HEURISTIC_WEIGHT * to_go).to_bits(), to)));
        }
    }

    fn walk(&mut self, from: u32, to: u32, rate: f32) {
        let length = (self.points[to as usize].position - self.points[from as usize].position).flat().length();
        self.relax(from, to, length * rate, None);
    }

    fn cross_polygon(&mut self, from: u32, polygon: u32) {
        let ground = self.ground;
        let navmesh = self.ground.navmesh;
        let rate = ground.filter.cost(navmesh.polygons[polygon as usize].area);
        for index in navmesh.polygons[polygon as usize].edges.clone() {
            let neighbour = navmesh.edges[index as usize].neighbour;
            if neighbour != NONE && ground.is_open(neighbour) {
                for to in self.edge_points(polygon, index) {
                    self.walk(from, to, rate);
                }
            }
        }
        for at in 0..self.inside.get(&polygon).map_or(0, Vec::len) {
            self.walk(from, self.inside[&polygon][at], rate);
        }
        for (waypoint, _) in ground.attachments.on(polygon) {
            if let Some(to) = self.attachment(waypoint) {
                self.walk(from, to, rate);
            }
        }
    }

    fn expand_waypoint(&mut self, from: u32, waypoint: u32) {
        for Exit { link, to: other, cost } in self.ground.navigation.network.exits(waypoint, self.ground.filter) {
            let to = self.waypoint(other);
            self.relax(from, to, cost, Some(LinkId(link)));
        }
        if let Some(to) = self.attachment(waypoint) {
            self.walk(from, to, 1.0);
        }
    }

    /// Returns whether the search got to the point `last`.
    fn run(&mut self, first: u32, last: u32) -> bool {
        self.points[first as usize].cost = 0.0;
        self.open.push(Reverse((0, first)));
        while let Some(Reverse((_, at))) = self.open.pop().filter(|_| self.points.len() < MAX_POINTS) {
            let point = self.points[at as usize];
            if at == last {
                return true;
            }
            if point.is_closed {
                continue;
            }
            self.points[at as usize].is_closed = true;
            for polygon in point.polygons.into_iter().filter(|polygon| *polygon != NONE) {
                self.cross_polygon(at, polygon);
            }
            if point.is_waypoint() {
                self.expand_waypoint(at, point.waypoint);
            } else if point.waypoint != NONE {
                let to = self.waypoint(point.waypoint);
                self.walk(at, to, 1.0);
            }
        }
        false
    }

    /// Whether a walker can go straight between two points, over no area that costs extra.
    fn is_straight(&self, from: &Point, to: &Point) -> bool {
        let ground = self.ground;
        let from_side = |polygon: u32| {
            let trace = ground.trace(NavLocation::new(polygon, ground.navmesh.flat(from.position)), to.position.flat());
            trace.wall.is_none() && trace.max_cost <= 1.0 && ground.is_level_with(trace.end, to.position.y)
        };
        !from.is_waypoint()
            && !to.is_waypoint()
            && self.is_clear(from.position, to.position)
            && from_side(from.polygons[0])
    }

    /// The path to the point `last`, without the points that a straight line can skip.
    fn corners(&self, last: u32) -> Vec<Corner> {
        let backwards =
            std::iter::successors(self.points.get(last as usize), |point| self.points.get(point.parent as usize));
        let mut chain: Vec<&Point> = backwards.collect();
        chain.reverse();
        let mut corners = Vec::new();
        let mut at = 0;
        while let Some(next) = chain.get(at + 1) {
            let point = chain[at];
            let is_free = point.is_waypoint() || next.is_waypoint();
            let needs = match next.link {
                Some(link) => self.ground.navigation.network.links[link.0 as usize].needs,
                None => self.needs_between(point, next),
            };
            let is_repeat = next.link.is_none() && point.position.distance(next.position) < SAME_PLACE;
            if !is_repeat {
                corners.push(Corner { link: next.link, needs, is_free, ..Corner::at(point.position) });
            }
            at += 1;
            while !is_free && chain.get(at + 1).is_some_and(|further| self.is_straight(point, further)) {
                at += 1;
            }
        }
        corners.push(Corner::at(self.goal));
        corners
    }

    /// The moves needed to cross the polygon that two points share.
    fn needs_between(&self, one: &Point, other: &Point) -> Moves {
        let shared = one.polygons.into_iter().find(|polygon| *polygon != NONE && other.polygons.contains(polygon));
        shared.map_or(Moves::NONE, |polygon| {
            self.ground.filter.needs(self.ground.navmesh.polygons[polygon as usize].area)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::test_map::{TestMap, at, flat, with_ground};

    /// The length of the bypass round one body, which is checked to be clear of the body and of the walls.
    fn bypass(map: &TestMap, [from, to]: [Vec3; 2], feet: Vec3, radius: f32, bound: f32) -> Option<f32> {
        let disc = Disc { feet, radius, below: 1.0, above: 1.0 };
        let (corners, _) = with_ground(&map.navigation(), Moves::NONE, |ground| {
            ground.bypass(ground.location(from).unwrap(), ground.location(to).unwrap(), &[disc], bound)
        });
        let points = Vec::from_iter(corners?.iter().map(|corner| corner.position));
        assert!(points[0].distance(from) < 1e-3 && points[points.len() - 1].distance(to) < 1e-3);
        for [start, end] in points.array_windows() {
            assert!(map.is_clear(flat(*start), flat(*end)));
            assert!((0..=50u8).all(|step| (start + (end - start) * (f32::from(step) / 50.0)).distance(feet) >= radius));
        }
        Some(points.windows(2).map(|leg| leg[0].distance(leg[1])).sum())
    }

    #[test]
    fn a_body_in_the_open_is_passed_closely() {
        let map = TestMap::new(&["........."; 5]);
        let ends = [at(0.5, 2.5), at(8.5, 2.5)];
        // Two tangents from 4 m away to a circle of 1 m, and the arc between them.
        let shortest = 2.0 * 15.0_f32.sqrt() + 0.5054;
        let length = bypass(&map, ends, at(4.5, 2.5), 1.0, 100.0).unwrap();
        assert!((shortest..shortest * 1.05).contains(&length), "{length}");
        assert_eq!(bypass(&map, ends, at(4.5, 2.5), 1.0, 8.1), None);
    }

    #[test]
    fn a_body_that_fills_a_corridor_leaves_another_route_or_none() {
        let ends = [at(0.5, 0.5), at(6.5, 0.5)];
        let ring = TestMap::new(&[".......", ".#####.", "......."]);
        let length = bypass(&ring, ends, at(3.5, 0.5), 0.6, 100.0).unwrap();
        assert!((8.1..9.0).contains(&length), "{length}");
        assert_eq!(bypass(&TestMap::new(&["......."]), ends, at(3.5, 0.5), 0.6, 100.0), None);
    }

    #[test]
    fn a_body_on_another_storey_blocks_nothing() {
        let disc = Disc { feet: Vec3::new(1.0, 3.0, 0.0), radius: 0.5, below: 1.8, above: 1.8 };
        assert!(!disc.blocks(at(0.0, 0.0), at(2.0, 0.0)));
        assert!(disc.blocks(Vec3::Y * 2.0, Vec3::new(2.0, 2.0, 0.0)));
    }
}
