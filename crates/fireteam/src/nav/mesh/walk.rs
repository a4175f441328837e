//! Straight lines over the mesh.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::navmesh::Edge;
use super::{Endpoint, Ground, NONE, side};
use crate::base::math::{self, Vec3};
use crate::nav::Moves;
use crate::nav::tile::{Area, TileKey};

/// A slide leaves its wall by this share of its length, so that rounding cannot take it back through.
const LIFT_OFF: f64 = 1e-4;
/// How many walls one slide can meet. With fewer a body stops short in a corner, and each takes a trace.
const SLIDES: usize = 3;
/// More than rounding loses in working out a location's clearance, in voxels. More makes more moves look at the mesh.
const ROUNDING: f32 = 0.01;
/// A point is on a line if the triangle that the two make is smaller than this, in square voxels.
const ON_LINE: f64 = 1e-6;
/// The limit on the square of a location's clearance, in square voxels. No tile has a polygon so large.
const MAX_CLEARANCE_SQUARED: f32 = 1e6;

/// A place on one polygon. A location means nothing once its tile has changed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct NavLocation {
    pub(super) polygon: u32,
    pub(super) at: DVec2,
    /// No edge of the polygon is nearer than this, in voxels. A shorter move need not look at the mesh. Zero is always right.
    #[serde(skip)]
    clearance: f32,
    /// The polygon's area, if that is at hand. On a large mesh, looking it up misses the cache.
    #[serde(skip)]
    area: Option<Area>,
}

impl NavLocation {
    pub(super) fn new(polygon: u32, at: DVec2) -> Self {
        Self { polygon, at, clearance: 0.0, area: None }
    }

    /// Whether the location is in a tile or on its border.
    pub(in crate::nav) fn is_on(&self, key: TileKey, tile_cells: u16) -> bool {
        let side = f64::from(tile_cells);
        let middle = (DVec2::from(key.map(f64::from)) + 0.5) * side;
        (self.at - middle).abs().max_element() <= side / 2.0 + 1.0
    }
}

/// How far a straight line got.
pub(crate) struct Trace {
    pub(crate) end: NavLocation,
    /// The wall that stopped the line, as a unit vector into the wall.
    pub(crate) wall: Option<Vec2>,
    /// The highest cost of any area that the line crossed.
    pub(crate) max_cost: f32,
    /// Whether the line kept to the area that it began in.
    pub(in crate::nav) is_one_area: bool,
}

/// Where a line leaves a polygon.
struct Exit<'a> {
    edge: &'a Edge,
    /// How far along the line the edge is.
    share: f64,
    /// Whether the traveller can go through the edge.
    is_open: bool,
}

impl Ground<'_> {
    /// The place on the mesh that a point stands for.
    pub(crate) fn location(&self, point: Vec3) -> Option<NavLocation> {
        self.end(point).and_then(|end| end.location())
    }

    /// A location's X and Z, in metres.
    pub(crate) fn place(&self, location: NavLocation) -> Vec2 {
        (location.at * self.navmesh.cell).as_vec2()
    }

    pub(crate) fn height(&self, location: NavLocation) -> f32 {
        self.navmesh.height(location.polygon, location.at)
    }

    /// Whether feet at this height are on a place's floor, and not on another storey.
    pub(crate) fn is_level_with(&self, location: NavLocation, height: f32) -> bool {
        (self.height(location) - height).abs() <= self.body.step + 2.0 * self.body.cell
    }

    /// The moves that a traveller needs to be at a location.
    #[inline]
    pub(crate) fn needs(&self, location: NavLocation) -> Moves {
        self.filter.needs(location.area.unwrap_or_else(|| self.navmesh.polygons[location.polygon as usize].area))
    }

    /// Goes straight towards a place, given in metres, as far as the place or the first wall.
    pub(crate) fn trace(&self, from: NavLocation, to: Vec2) -> Trace {
        self.trace_cells(from, to.as_dvec2() / self.navmesh.cell)
    }

    /// Where a span from a location meets a wall, and a unit vector into the wall. This stays exact far from the origin.
    #[inline]
    pub(crate) fn wall_along(&self, from: NavLocation, span: Vec2) -> Option<(NavLocation, Vec2)> {
        let clearance = from.clearance * self.navmesh.cell as f32;
        if span.length_squared() < clearance * clearance {
            return None;
        }
        let trace = self.trace_cells(from, from.at + span.as_dvec2() / self.navmesh.cell);
        Some((trace.end, trace.wall?))
    }

    /// A [`slide`](Self::slide) for a body that goes on in small steps.
    pub(crate) fn step(&self, from: NavLocation, to: Vec2) -> NavLocation {
        let at = to.as_dvec2() / self.navmesh.cell;
        let clearance = from.clearance - at.distance(from.at) as f32 - ROUNDING;
        if clearance > 0.0 {
            return NavLocation { at, clearance, ..from };
        }
        let end = self.slide(from, to);
        let gaps = self.navmesh.edges_of(end.polygon).iter().map(|edge| {
            let inside = side(edge.from.into(), edge.to.into(), end.at) as f32;
            inside * inside.abs() / (edge.from.distance_squared(edge.to) + ROUNDING)
        });
        let nearest_squared = math::max(gaps.fold(MAX_CLEARANCE_SQUARED, math::min), 0.0);
        let area = Some(self.navmesh.polygons[end.polygon as usize].area);
        NavLocation { clearance: math::max(nearest_squared.sqrt() - ROUNDING, 0.0), area, ..end }
    }

    /// Goes straight towards a place, given in metres, and goes on along any wall in the way.
    pub(crate) fn slide(&self, mut from: NavLocation, to: Vec2) -> NavLocation {
        let mut to = to.as_dvec2() / self.navmesh.cell;
        for _ in 0..SLIDES {
            let Trace { end, wall, .. } = self.trace_cells(from, to);
            let Some(wall) = wall.map(|wall| wall.as_dvec2()) else { return end };
            let along = (to - end.at).dot(wall.perp());
            from = end;
            to = end.at + wall.perp() * along - wall * (along.abs() * LIFT_OFF);
        }
        from
    }

    fn trace_cells(&self, from: NavLocation, to: DVec2) -> Trace {
        let navmesh = self.navmesh;
        let mut polygon = from.polygon;
        let mut entry = NONE;
        let mut max_cost = 1.0;
        let area = navmesh.polygons[polygon as usize].area;
        let mut is_one_area = true;
        // A line crosses a polygon once, so only a damaged mesh can use up this count.
        for _ in 0..navmesh.polygons.len() {
            max_cost = math::max(max_cost, self.filter.cost(navmesh.polygons[polygon as usize].area));
            is_one_area &= navmesh.polygons[polygon as usize].area == area;
            let mut exit = None;
            for (edge, index) in navmesh.edges_of(polygon).iter().zip(navmesh.polygons[polygon as usize].edges.start..)
            {
                let (a, b) = edge.ends();
                let after = side(a, b, to);
                if after >= -ON_LINE || index == entry {
                    continue;
                }
                let before = side(a, b, from.at);
                if after < before && side(from.at, to, a) <= ON_LINE && side(from.at, to, b) >= -ON_LINE {
                    let is_open = edge.neighbour != NONE && self.is_open(edge.neighbour);
                    exit = Some(Exit { edge, share: before / (before - after), is_open });
                    // A line through a vertex leaves by two edges, and should take an open one.
                    if is_open {
                        break;
                    }
                }
            }
            match exit {
                None => return Trace { end: NavLocation::new(polygon, to), wall: None, max_cost, is_one_area },
                Some(Exit { edge, is_open: true, .. }) => {
                    polygon = edge.neighbour;
                    entry = edge.twin;
                }
                Some(Exit { edge, share, is_open: false }) => {
                    let at = from.at + (to - from.at) * share.clamp(0.0, 1.0);
                    let wall = Some((edge.from - edge.to).perp().normalize_or(Vec2::X));
                    return Trace { end: NavLocation::new(polygon, at), wall, max_cost, is_one_area };
                }
            }
        }
        Trace { end: from, wall: Some(Vec2::X), max_cost, is_one_area }
    }

    /// Where going straight towards a point ends.
    pub(in crate::nav) fn walk(&self, from: Endpoint, towards: Vec3) -> Endpoint {
        let Some(location) = from.location() else { return from };
        self.end_at(self.trace_cells(location, self.navmesh.flat(towards)).end)
    }

    /// Whether a straight line joins two places over one area of the cheapest, so that no path can be better or need more corners.
    pub(super) fn is_straight_line_optimal(&self, from: Endpoint, to: Endpoint) -> bool {
        let is_one_component = || self.navmesh.components.of(from.polygon) == self.navmesh.components.of(to.polygon);
        let start = from.location().filter(|_| to.polygon != NONE && is_one_component());
        let trace = start.map(|start| self.trace_cells(start, to.at));
        trace.is_some_and(|trace| {
            trace.wall.is_none() && trace.is_one_area && trace.max_cost <= 1.0 && trace.end.polygon == to.polygon
        })
    }

    pub(in crate::nav) fn is_straight(&self, from: Endpoint, to: Endpoint) -> bool {
        let Some((start, _)) = from.location().zip(to.location()) else { return from.waypoint == to.waypoint };
        let trace = self.trace_cells(start, to.at);
        trace.wall.is_none() && self.is_level_with(trace.end, to.position.y)
    }
}

impl Endpoint {
    fn location(&self) -> Option<NavLocation> {
        (self.polygon != NONE).then_some(NavLocation::new(self.polygon, self.at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::Flat;
    use crate::base::rng::Rng;
    use crate::nav::test_map::{MUD_COST, TestMap, at, flat, with_ground};

    #[test]
    fn a_trace_stops_at_the_first_wall_and_nowhere_else() {
        let mut rng = Rng::for_test();
        let map = TestMap::random(&mut rng, 12, 8);
        with_ground(&map.navigation(), Moves::NONE, |ground| {
            for _ in 0..500 {
                let [from, to] = [(); 2].map(|()| map.random_point(&mut rng));
                let trace = ground.trace(ground.location(from).unwrap(), to.flat());
                let end = ground.place(trace.end).as_dvec2();
                assert!(map.is_clear(flat(from), end), "{from} to {to}");
                let Some(wall) = trace.wall else {
                    assert!(end.distance(flat(to)) < 1e-4);
                    continue;
                };
                assert!(wall.dot((to - from).flat()) > 0.0);
                // At a vertex, the floor may go on beside the wall that was met.
                let is_at_vertex = end.distance(end.round()) < 1e-3;
                assert!(is_at_vertex || !map.is_floor(end + wall.as_dvec2() * 0.01), "{from} to {to}");
            }
        });
    }

    #[test]
    fn a_trace_reports_the_highest_cost_and_stops_at_closed_water() {
        with_ground(&TestMap::new(&[".m.~."]).navigation(), Moves::NONE, |ground| {
            let trace = ground.trace(ground.location(at(0.5, 0.5)).unwrap(), Vec2::new(4.5, 0.5));
            assert_eq!(trace.max_cost, MUD_COST);
            assert_eq!(trace.wall, Some(Vec2::X));
            assert!(ground.place(trace.end).distance(Vec2::new(3.0, 0.5)) < 1e-4);
        });
    }

    #[test]
    fn a_slide_follows_a_wall_into_a_corner() {
        with_ground(&TestMap::new(&["...."; 2]).navigation(), Moves::NONE, |ground| {
            let slide = |to: Vec2| ground.place(ground.slide(ground.location(at(0.5, 0.5)).unwrap(), to));
            assert!(slide(Vec2::new(3.0, 5.0)).distance(Vec2::new(3.0, 2.0)) < 0.01);
            assert!(slide(Vec2::new(9.0, 9.0)).distance(Vec2::new(4.0, 2.0)) < 0.01);
        });
    }

    #[test]
    fn a_step_within_its_clearance_ends_where_a_slide_does() {
        let mut rng = Rng::for_test();
        let map = TestMap::random(&mut rng, 8, 4);
        with_ground(&map.navigation(), Moves::NONE, |ground| {
            let mut location = ground.location(map.random_point(&mut rng)).unwrap();
            for _ in 0..2000 {
                let to = ground.place(location) + (Vec2::new(rng.unit(), rng.unit()) - 0.5) * 0.4;
                let slid = ground.slide(location, to);
                location = ground.step(location, to);
                assert_eq!(location.polygon, slid.polygon);
                assert_eq!(location.at, slid.at);
                assert!(map.is_floor(ground.place(location).as_dvec2()));
            }
        });
    }
}
