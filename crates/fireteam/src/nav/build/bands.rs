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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::test_map::add_rectangle;
    use crate::nav::tile::Area;

    fn square(x: u16, height: f32) -> Tile {
        let mut tile = Tile::default();
        add_rectangle(&mut tile, [x, 0], [x + 10, 10], height, Area(0));
        tile
    }

    #[test]
    fn welding_shares_only_the_vertices_that_are_within_the_tolerance() {
        let mut tile = square(0, 0.0);
        weld(&mut tile, square(10, 0.05), 0.1).unwrap();
        weld(&mut tile, Tile { is_carved: true, ..square(0, 0.2) }, 0.1).unwrap();
        let corners = Vec::from_iter(tile.polygons.iter().map(|polygon| &polygon.corners[..]));
        assert_eq!(corners, [[0, 1, 2, 3], [1, 4, 5, 2], [6, 7, 8, 9]]);
        assert!(tile.is_carved);
    }

    #[test]
    fn too_many_vertices_are_an_error() {
        let mut tile = Tile { vertices: vec![([99, 99], 0.0); 65_534], ..Tile::default() };
        assert!(matches!(weld(&mut tile, square(0, 0.0), 0.1), Err(TileError::TooManyCorners)));
    }

    #[test]
    fn each_height_is_in_exactly_one_half_of_a_split() {
        let [below, above] = Band::WHOLE_TILE.split(5.0, None);
        for height in [-1e6, 4.99, 5.0, 1e6] {
            assert_eq!(below.heights.contains(&height), height < 5.0);
            assert_eq!(above.heights.contains(&height), height >= 5.0);
        }
    }
}
