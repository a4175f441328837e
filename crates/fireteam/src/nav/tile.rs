//! One square of one body's mesh, as it is baked and stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::math::{Vec3, is_sane};

/// How far from the origin a mesh can reach, in voxels. Within this, an `f32` holds each whole number exactly.
pub(super) const MAX_CELLS: i32 = 4_000_000;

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

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TilePolygon {
    /// Convex, with the inside to the left of each edge when X is taken as right and Z as up.
    pub(super) corners: Vec<u16>,
    pub(super) area: Area,
    /// The detail mesh, which is the floor's true shape. X and Z are voxels from the tile's corner, and Y is metres.
    #[serde(rename = "relief")]
    pub(super) detail: Vec<[Vec3; 3]>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tile {
    /// Each vertex's X and Z in voxels from the tile's corner, and its height in metres.
    pub(super) vertices: Vec<([u16; 2], f32)>,
    pub(super) polygons: Vec<TilePolygon>,
    /// The hash of the vertices and polygons.
    pub(super) hash: u64,
    /// Whether an obstacle was cut out of the tile.
    pub(super) is_carved: bool,
    /// Why the tile lacks floor, if it could not be baked.
    pub(super) failure: Option<String>,
}

impl Tile {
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
