//! The navmesh: the polygons of all of a body's tiles, joined up.
//!
//! Polygons, edges, corners and jumps are in flat arrays, which have gaps where a tile has been replaced. Their indices depend on
//! the order of those changes, so no answer may depend on an index.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::buckets::{Buckets, TileIndex};
use super::components::Components;
use super::jumps::Jump;
use super::ranges::{Pool, Ranges};
use super::{NONE, side};
use crate::base::math::Vec3;
use crate::nav::tile::{Area, Tile, TileKey};

/// How far to the wrong side of a line a wall may point and still count as along it, in square voxels.
const TANGENT_TOLERANCE: f64 = 1e-6;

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
pub(super) struct Vertex {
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

#[derive(Clone, Debug, Default)]
pub(super) struct Polygon {
    /// Empty if the polygon has been removed.
    pub(super) edges: Range<u32>,
    /// The generated links that take off from the polygon.
    pub(super) jumps: Range<u32>,
    pub(super) area: Area,
    /// Whether the polygon has at most one neighbour, so that no path passes through it.
    pub(super) is_dead_end: bool,
    /// The tiles that the polygon's box is in or touches, as bits that [`key_around`] gives the meaning of.
    pub(super) touches: u16,
    /// The floor's height, if the polygon is level.
    pub(super) height: Option<f32>,
    /// The index of the polygon's tile, and the polygon's index in that tile.
    pub(super) source: (u32, u32),
}

/// One of the nine keys that are round a key, or the key itself.
pub(super) fn key_around([x, z]: TileKey, bit: usize) -> TileKey {
    [x + bit as i32 / 3 - 1, z + bit as i32 % 3 - 1]
}

/// A tile that is part of a navmesh.
#[derive(Clone, Debug)]
pub(super) struct MeshTile {
    pub(super) key: TileKey,
    pub(super) tile: Arc<Tile>,
    pub(super) polygons: Range<u32>,
    pub(super) buckets: Buckets,
}

#[derive(Clone, Debug, Default)]
pub(in crate::nav) struct NavMesh {
    /// Metres to a voxel.
    pub(super) cell: f64,
    /// Voxels to a tile's side.
    pub(super) tile_cells: f64,
    /// How far apart in height the edges of two tiles may be and still join, in metres.
    pub(super) climb: f32,
    /// The tiles that have polygons. Those that `index` does not name have been removed.
    pub(super) tiles: Vec<MeshTile>,
    pub(super) index: TileIndex,
    pub(super) polygons: Vec<Polygon>,
    pub(super) polygon_ranges: Ranges,
    pub(super) edges: Pool<Edge>,
    pub(super) corners: Pool<Vertex>,
    pub(super) jumps: Pool<Jump>,
    /// Joined polygons of one area. Whoever can stand on one polygon of a component can get to all of them.
    pub(super) components: Components,
}

impl NavMesh {
    pub(super) fn origin(&self, key: TileKey) -> DVec2 {
        DVec2::from(key.map(f64::from)) * self.tile_cells
    }

    pub(super) fn tile(&self, key: TileKey) -> Option<&MeshTile> {
        self.index.get(key).map(|tile| &self.tiles[tile])
    }

    pub(in crate::nav) fn key_of(&self, polygon: u32) -> TileKey {
        self.tiles[self.polygons[polygon as usize].source.0 as usize].key
    }

    /// The tiles, in the order of their keys.
    pub(super) fn live_tiles(&self) -> impl Iterator<Item = &MeshTile> {
        self.index.all().map(|tile| &self.tiles[tile])
    }

    /// Every polygon, in an order that does not depend on their indices.
    pub(in crate::nav) fn live_polygons(&self) -> impl Iterator<Item = u32> {
        self.live_tiles().flat_map(|tile| tile.polygons.clone())
    }

    pub(in crate::nav) fn corner_count(&self) -> usize {
        self.corners.len()
    }

    #[inline]
    pub(in crate::nav) fn edges_of(&self, polygon: u32) -> &[Edge] {
        self.edges.slice(&self.polygons[polygon as usize].edges)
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
        let MeshTile { key, tile, .. } = &self.tiles[tile as usize];
        let height = tile.polygons[index as usize].height((at - self.origin(*key)).as_vec2());
        height.unwrap_or_else(|| self.edges_of(polygon)[0].height)
    }

    /// The area of each part that no walk joins to another, and a point on its largest polygon.
    pub(in crate::nav) fn islands(&self) -> Vec<(f32, Vec3)> {
        let area = |polygon: u32| self.fan(polygon).map(|(area, _)| area).sum::<f64>();
        let mut is_visited = vec![false; self.polygons.len()];
        let mut islands = Vec::new();
        for seed in self.live_polygons() {
            let mut total = 0.0;
            let mut largest = seed;
            let mut pending = vec![seed];
            if is_visited[seed as usize] {
                continue;
            }
            while let Some(polygon) = pending.pop() {
                if std::mem::replace(&mut is_visited[polygon as usize], true) {
                    continue;
                }
                total += area(polygon);
                if area(polygon) > area(largest) {
                    largest = polygon;
                }
                pending.extend(self.portals(polygon).map(|edge| edge.neighbour));
            }
            islands.push((total as f32, self.centre(largest)));
        }
        islands
    }
}
