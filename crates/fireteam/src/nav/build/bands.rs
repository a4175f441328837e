//! Bakes a very tall tile in horizontal bands, and welds them into one tile.
//!
//! `rerecast` holds about 60 floors over one cell, and 65,535 voxels of height. A tile that needs more is cut in half
//! by height until each band fits. A band is baked with a margin of the floor above and below it, so that a staircase
//! erodes as if it were whole, and then the polygons in the margin are dropped.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tile_builder::TileError;
use crate::nav::tile::Tile;

/// The floors of one tile that lie between two heights.
#[derive(Clone)]
pub(super) struct Band {
    /// The band's lowest and highest heights, in metres.
    pub(super) heights: Range<f32>,
    /// The height of the voxel grid's bottom, if it is shared with the neighbouring bands so that they round alike.
    pub(super) grid_bottom: Option<f32>,
}

impl Band {
    pub(super) const WHOLE_TILE: Self = Self { heights: f32::MIN..f32::MAX, grid_bottom: None };

    /// The parts below and above a height.
    pub(super) fn split(&self, height: f32, grid_bottom: Option<f32>) -> [Self; 2] {
        [self.heights.start..height, height..self.heights.end].map(|heights| Self { heights, grid_bottom })
    }
}

/// Adds a band's polygons to its tile. Vertices in one place, and within `tolerance` metres in height, become one.
pub(super) fn weld(tile: &mut Tile, band: Tile, tolerance: f32) -> Result<(), TileError> {
    let mut by_place = BTreeMap::<[u16; 2], Vec<usize>>::new();
    for (index, (place, _)) in tile.vertices.iter().enumerate() {
        by_place.entry(*place).or_default().push(index);
    }

    let mut new_indices = Vec::new();
    for (place, height) in band.vertices {
        let mut stacked = by_place.get(&place).into_iter().flatten().copied();
        let shared = stacked.find(|index| (tile.vertices[*index].1 - height).abs() <= tolerance);
        let index = shared.unwrap_or(tile.vertices.len());
        new_indices.push(u16::try_from(index).map_err(|_| TileError::TooManyCorners)?);
        if shared.is_none() {
            tile.vertices.push((place, height));
        }
    }

    for mut polygon in band.polygons {
        for corner in &mut polygon.corners {
            *corner = new_indices[usize::from(*corner)];
        }
        tile.polygons.push(polygon);
    }
    tile.is_carved |= band.is_carved;
    Ok(())
}
