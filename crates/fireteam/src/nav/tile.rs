//! One square of one body's mesh, as it is baked and stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::base::math::{Vec3, is_sane};

/// How far from the origin a mesh can reach, in voxels. Within this, an `f32` holds each whole number exactly.
pub(super) const MAX_CELLS: i32 = 4_000_000;
/// How many tiles one body's mesh can be baked with. For a person, that is about four kilometres square.
pub(super) const MAX_TILES: usize = 100_000;
/// A detail triangle with less than half this area, in square voxels, is too thin to give a height.
const MIN_DETAIL_AREA: f32 = 1e-3;

/// A tile's column and row.
pub(super) type TileKey = [i32; 2];
pub(super) type Tiles = BTreeMap<TileKey, Arc<Tile>>;

/// What kind of floor a polygon is: which named area, if any, and whether it has a low ceiling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Area(pub(super) u8);

impl Area {
    pub(super) const MAX_NAMED: usize = 31;
    pub(super) const LOW: u8 = 32;

    /// One more than the area's place among the bake's areas, or zero if it has no name.
    pub(super) fn named(self) -> usize {
        usize::from(self.0) & Self::MAX_NAMED
    }

    pub(super) fn is_low(self) -> bool {
        self.0 & Self::LOW != 0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TilePolygon {
    /// Convex, with the inside to the left of each edge when X is taken as right and Z as up.
    pub(super) corners: Vec<u16>,
    pub(super) area: Area,
    /// The detail mesh, which is the floor's true shape. X and Z are voxels from the tile's corner, and Y is metres.
    #[serde(rename = "relief")]
    pub(super) detail: Vec<[Vec3; 3]>,
}

impl TilePolygon {
    /// The floor's height at a place, given in voxels from the tile's corner, unless every detail triangle is too thin.
    pub(super) fn height(&self, at: Vec2) -> Option<f32> {
        // The place may be just outside every triangle, so take the triangle that it is least outside of.
        let mut best_weight = f32::NEG_INFINITY;
        let mut height = None;
        for corners in &self.detail {
            let [a, b, c] = corners.map(|corner| Vec2::new(corner.x, corner.z) - at);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            if weights.element_sum().abs() < MIN_DETAIL_AREA {
                continue;
            }
            let weights = weights / weights.element_sum();
            if weights.min_element() > best_weight {
                let inside = weights.max(Vec3::ZERO);
                best_weight = weights.min_element();
                height = Some(inside.dot(Vec3::from(corners.map(|corner| corner.y))) / inside.element_sum());
                if best_weight >= 0.0 {
                    break;
                }
            }
        }
        height
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tile {
    /// Each vertex's X and Z in voxels from the tile's corner, and its height in metres.
    pub(super) vertices: Vec<([u16; 2], f32)>,
    pub(super) polygons: Vec<TilePolygon>,
    /// The hash of the vertices and polygons.
    pub(super) hash: u64,
    /// Whether an obstacle was cut out of the tile, or it was baked from triangles that have changed in play.
    pub(super) is_carved: bool,
    /// Why the tile lacks floor, if it could not be baked.
    pub(super) failure: Option<String>,
}

/// The entries of a map whose keys lie between two corners, in order. Its time does not grow with what is outside them.
pub(super) fn between<T>(
    map: &BTreeMap<TileKey, T>,
    [first, last]: [TileKey; 2],
) -> impl Iterator<Item = (TileKey, &T)> {
    let column_from = move |x: i32| map.range([x, i32::MIN]..).next().map(|(key, _)| key[0]).filter(|x| *x <= last[0]);
    let columns = std::iter::successors(column_from(first[0]), move |x| column_from(x.checked_add(1)?));
    columns.flat_map(move |x| map.range([x, first[1]]..=[x, last[1]])).map(|(key, value)| (*key, value))
}

impl Tile {
    /// The tile with its hash brought up to date.
    pub(super) fn hashed(self) -> Self {
        Self { hash: crate::base::hash::hash(&(&self.vertices, &self.polygons)), ..self }
    }

    /// Whether a tile from a file is safe to use.
    pub(super) fn is_sound(&self, key: TileKey, cells: u16) -> bool {
        let is_polygon = |polygon: &TilePolygon| {
            (3..=255).contains(&polygon.corners.len())
                && polygon.corners.iter().all(|corner| usize::from(*corner) < self.vertices.len())
                && polygon.detail.as_flattened().iter().all(|point| is_sane(*point))
        };
        key.iter().all(|at| at.unsigned_abs() <= MAX_CELLS as u32 / u32::from(cells) + 1)
            && self.vertices.iter().all(|(at, height)| at[0].max(at[1]) <= cells && is_sane(Vec3::splat(*height)))
            && self.polygons.iter().all(is_polygon)
    }
}
