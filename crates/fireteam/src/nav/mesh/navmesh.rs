//! The navmesh: the polygons of all of a body's tiles, joined up.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::buckets::Buckets;
use super::components::Components;
use super::{NONE, side, stitch};
use crate::base::math::Vec3;
use crate::nav::BodyDef;
use crate::nav::tile::{Area, Tile, TileKey, Tiles};

/// How far to the wrong side of a line a wall may point and still count as along it, in square voxels.
const TANGENT_TOLERANCE: f64 = 1e-6;
/// A detail triangle with less than half this area, in square voxels, is too thin to give a height.
const MIN_DETAIL_AREA: f32 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct Edge {
    pub(in crate::nav) from: Vec2,
    pub(super) to: Vec2,
    /// The floor's height at `from`, in metres.
    pub(in crate::nav) height: f32,
    /// The polygon across the edge, or `NONE` for a wall.
    pub(super) neighbour: u32,
    /// The neighbour's edge that runs the other way along this one, or `NONE` for a wall.
    pub(super) twin: u32,
    /// Which corner is at `from`, or `NONE`.
    pub(super) corner: u32,
}

impl Edge {
    pub(super) fn ends(&self) -> (DVec2, DVec2) {
        (self.from.into(), self.to.into())
    }
}

/// A corner: somewhere that a shortest path may turn.
#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct Vertex {
    pub(super) at: Vec2,
    /// One of the polygons that the corner is on.
    pub(super) polygon: u32,
    /// The directions of the two walls that meet here. Both are zero if the corner is on the border of an area.
    pub(super) walls: [Vec2; 2],
}

impl Vertex {
    /// Whether a line through the corner in this direction has both walls on its left, or both on its right.
    pub(super) fn is_tangent(&self, direction: DVec2, on_left: bool) -> bool {
        let sign = if on_left { 1.0 } else { -1.0 };
        self.walls.iter().all(|wall| sign * direction.perp_dot(wall.as_dvec2()) >= -TANGENT_TOLERANCE)
    }
}

#[derive(Clone, Debug)]
pub(in crate::nav) struct Polygon {
    pub(super) edges: Range<u32>,
    pub(super) area: Area,
    /// Whether the polygon has at most one neighbour, so that no path passes through it.
    pub(super) is_dead_end: bool,
    /// The floor's height, if the polygon is level.
    pub(super) height: Option<f32>,
    /// The index of the polygon's tile, and the polygon's index in that tile.
    pub(super) source: (u32, u32),
}

#[derive(Debug, Default)]
pub(in crate::nav) struct NavMesh {
    /// Metres to a voxel.
    pub(super) cell: f64,
    /// Voxels to a tile's side.
    pub(super) tile_cells: f64,
    /// The keys of the tiles that have polygons, in order.
    pub(super) keys: Vec<TileKey>,
    tiles: Vec<Arc<Tile>>,
    pub(super) buckets: Buckets,
    pub(in crate::nav) polygons: Vec<Polygon>,
    pub(super) edges: Vec<Edge>,
    /// Joined polygons of one area. Whoever can stand on one polygon of a component can get to all of them.
    pub(super) components: Components,
    pub(in crate::nav) corners: Vec<Vertex>,
}

impl NavMesh {
    pub(in crate::nav) fn new(tiles: &Tiles, body: &BodyDef, tile_cells: u16) -> Self {
        let (keys, tiles) =
            tiles.iter().filter(|(_, tile)| !tile.polygons.is_empty()).map(|(key, tile)| (*key, tile.clone())).unzip();
        let mut navmesh =
            Self { cell: body.cell.into(), tile_cells: tile_cells.into(), keys, tiles, ..Self::default() };
        let (polygons, edges) = stitch::join(&navmesh.keys, &navmesh.tiles, tile_cells, body);
        navmesh.polygons = polygons;
        navmesh.edges = edges;
        navmesh.buckets = Buckets::new(&navmesh);
        navmesh.components = Components::by_area(&navmesh);
        navmesh.corners = stitch::mark_corners(&navmesh.polygons, &mut navmesh.edges);
        navmesh
    }

    pub(super) fn origin(&self, tile: usize) -> DVec2 {
        DVec2::from(self.keys[tile].map(f64::from)) * self.tile_cells
    }

    pub(in crate::nav) fn edges_of(&self, polygon: u32) -> &[Edge] {
        let edges = &self.polygons[polygon as usize].edges;
        &self.edges[edges.start as usize..edges.end as usize]
    }

    /// The edges of a polygon that have another across them.
    pub(super) fn portals(&self, polygon: u32) -> impl Iterator<Item = &Edge> {
        self.edges_of(polygon).iter().filter(|edge| edge.neighbour != NONE)
    }

    pub(super) fn flat(&self, point: Vec3) -> DVec2 {
        DVec2::new(point.x.into(), point.z.into()) / self.cell
    }

    pub(in crate::nav) fn point(&self, at: DVec2, height: f32) -> Vec3 {
        Vec3::new((at.x * self.cell) as f32, height, (at.y * self.cell) as f32)
    }

    pub(super) fn bounds(&self, polygon: u32) -> (DVec2, DVec2) {
        let corners = self.edges_of(polygon).iter().map(|edge| DVec2::from(edge.from));
        corners.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)))
    }

    /// The triangles of a fan over a polygon, each with its area in square metres.
    pub(super) fn fan(&self, polygon: u32) -> impl Iterator<Item = (f64, [DVec2; 3])> {
        let edges = self.edges_of(polygon);
        let hub = DVec2::from(edges[0].from);
        edges
            .iter()
            .map(Edge::ends)
            .map(move |(a, b)| (side(hub, a, b).abs() * self.cell * self.cell / 2.0, [hub, a, b]))
    }

    /// A point inside a polygon, near its middle.
    pub(super) fn centre(&self, polygon: u32) -> Vec3 {
        let edges = self.edges_of(polygon);
        let at = edges.iter().map(|edge| DVec2::from(edge.from)).sum::<DVec2>() / edges.len() as f64;
        self.point(at, self.height(polygon, at))
    }

    /// The floor's height at a place on a polygon.
    pub(super) fn height(&self, polygon: u32, at: DVec2) -> f32 {
        let Polygon { source: (tile, index), height, .. } = self.polygons[polygon as usize];
        if let Some(height) = height {
            return height;
        }
        let at = (at - self.origin(tile as usize)).as_vec2();
        // The place may be just outside every triangle, so take the triangle that it is least outside of.
        let mut best_weight = f32::NEG_INFINITY;
        let mut height = self.edges_of(polygon)[0].height;
        for corners in &self.tiles[tile as usize].polygons[index as usize].detail {
            let [a, b, c] = corners.map(|corner| Vec2::new(corner.x, corner.z) - at);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            if weights.element_sum().abs() < MIN_DETAIL_AREA {
                continue;
            }
            let weights = weights / weights.element_sum();
            if weights.min_element() > best_weight {
                let inside = weights.max(Vec3::ZERO);
                best_weight = weights.min_element();
                height = inside.dot(Vec3::from(corners.map(|corner| corner.y))) / inside.element_sum();
                if best_weight >= 0.0 {
                    break;
                }
            }
        }
        height
    }

    /// The area of each part that no walk joins to another, and a point on its largest polygon.
    pub(in crate::nav) fn islands(&self) -> Vec<(f32, Vec3)> {
        #[derive(Clone)]
        struct Island {
            area: f64,
            largest_area: f64,
            largest_polygon: u32,
        }
        let islands = Components::islands(self);
        let mut found = vec![Island { area: 0.0, largest_area: -1.0, largest_polygon: 0 }; islands.count()];
        for polygon in 0..self.polygons.len() as u32 {
            let island = &mut found[islands.of(polygon) as usize];
            let area: f64 = self.fan(polygon).map(|(area, _)| area).sum();
            island.area += area;
            if area > island.largest_area {
                island.largest_area = area;
                island.largest_polygon = polygon;
            }
        }
        found.into_iter().map(|island| (island.area as f32, self.centre(island.largest_polygon))).collect()
    }
}
