//! The polygons of all of a body's tiles, joined up.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::buckets::Buckets;
use super::components::Components;
use super::{NONE, side, stitch};
use crate::base::math::Vec3;
use crate::nav::BodyDef;
use crate::nav::tile::{Area, Tile, TileKey, Tiles};

#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct Edge {
    pub(in crate::nav) from: Vec2,
    pub(super) to: Vec2,
    /// At `from`, in metres.
    pub(in crate::nav) height: f32,
    /// The polygon across it and that one's edge here, or `NONE` for a wall.
    pub(super) neighbour: u32,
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
    /// One that it is on.
    pub(super) polygon: u32,
    /// Along the two walls that meet here. They are zero if it is on the edge of an area.
    pub(super) walls: [Vec2; 2],
}

impl Vertex {
    /// Whether a line through it in this direction has its walls wholly on the left, or on the right.
    pub(super) fn is_tangent(&self, direction: DVec2, on_left: bool) -> bool {
        let sign = if on_left { 1.0 } else { -1.0 };
        self.walls.iter().all(|wall| sign * direction.perp_dot(wall.as_dvec2()) >= -1e-6)
    }
}

#[derive(Clone, Debug)]
pub(in crate::nav) struct Polygon {
    pub(super) edges: Range<u32>,
    pub(super) area: Area,
    /// Whether it has only one neighbour, and so is on the way to nowhere.
    pub(super) is_dead_end: bool,
    /// Its height, if it is level.
    pub(super) height: Option<f32>,
    /// Its tile, and its place there.
    pub(super) source: (u32, u32),
}

#[derive(Debug, Default)]
pub(in crate::nav) struct NavMesh {
    /// Metres to a voxel, and voxels to a tile.
    pub(super) cell: f64,
    pub(super) tile_cells: f64,
    /// In order, for those tiles that have polygons.
    pub(super) keys: Vec<TileKey>,
    tiles: Vec<Arc<Tile>>,
    pub(super) buckets: Buckets,
    pub(in crate::nav) polygons: Vec<Polygon>,
    pub(super) edges: Vec<Edge>,
    /// Polygons of one area that are joined. Whoever can stand on one of a component's can get to them all.
    pub(super) components: Components,
    pub(in crate::nav) corners: Vec<Vertex>,
}

impl NavMesh {
    pub(in crate::nav) fn new(tiles: &Tiles, body: &BodyDef, tile_cells: u16) -> Self {
        let (keys, tiles) =
            tiles.iter().filter(|(_, tile)| !tile.polygons.is_empty()).map(|(key, tile)| (*key, tile.clone())).unzip();
        let mut navmesh =
            Self { cell: body.cell.into(), tile_cells: tile_cells.into(), keys, tiles, ..Self::default() };
        (navmesh.polygons, navmesh.edges) = stitch::join(&navmesh.keys, &navmesh.tiles, tile_cells, body);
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
        // The place may be just outside every triangle, so take the one that it is least outside of.
        let mut best = (f32::NEG_INFINITY, self.edges_of(polygon)[0].height);
        for corners in &self.tiles[tile as usize].polygons[index as usize].detail {
            let [a, b, c] = corners.map(|corner| Vec2::new(corner.x, corner.z) - at);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            if weights.element_sum().abs() < 1e-3 {
                continue;
            }
            let weights = weights / weights.element_sum();
            if weights.min_element() > best.0 {
                let inside = weights.max(Vec3::ZERO);
                best = (
                    weights.min_element(),
                    inside.dot(Vec3::from(corners.map(|corner| corner.y))) / inside.element_sum(),
                );
                if best.0 >= 0.0 {
                    break;
                }
            }
        }
        best.1
    }

    /// The area of each part that no walk joins to another, and a point on its largest polygon.
    pub(in crate::nav) fn islands(&self) -> Vec<(f32, Vec3)> {
        let islands = Components::islands(self);
        let mut found = vec![(0.0, -1.0, 0); islands.count()];
        for polygon in 0..self.polygons.len() as u32 {
            let (total, largest, which) = &mut found[islands.of(polygon) as usize];
            let area: f64 = self.fan(polygon).map(|(area, _)| area).sum();
            *total += area;
            if area > *largest {
                (*largest, *which) = (area, polygon);
            }
        }
        found.into_iter().map(|(area, _, polygon)| (area as f32, self.centre(polygon))).collect()
    }
}
