//! Finds the polygons that are near a place.

use glam::DVec2;

use super::{NONE, NavMesh};
use crate::base::validate::{Checked, require};
use crate::nav::tile::TileKey;

/// Each tile lists its polygons in this many buckets each way. More makes shorter lists, and lists a polygon more often.
const BUCKETS: usize = 4;
/// The most slots that a table of tiles may have for each tile. A sparser level saves the memory, and takes a binary search.
const SPARSEST: i64 = 16;

#[derive(Debug, Default)]
pub(super) struct Buckets {
    /// Where each bucket's entries start, tile by tile, and where the last one's end.
    starts: Vec<u32>,
    /// A polygon, and the least and greatest corners of its box in 256ths of its tile.
    entries: Vec<(u32, [[u8; 2]; 2])>,
    table: Option<TileTable>,
}

/// Finds a tile by its key, without a search.
#[derive(Debug)]
struct TileTable {
    least: TileKey,
    /// The count of keys along each axis.
    size: [i64; 2],
    /// Each key's tile, or `NONE`.
    tiles: Vec<u32>,
}

/// The buckets of a tile that a box touches.
fn touched(tile: usize, [first, last]: [[u8; 2]; 2]) -> impl Iterator<Item = usize> {
    let along =
        move |axis: usize| usize::from(first[axis]) * BUCKETS / 256..usize::from(last[axis]) * BUCKETS / 256 + 1;
    along(0).flat_map(move |x| along(1).map(move |z| (tile * BUCKETS + x) * BUCKETS + z))
}

impl Buckets {
    pub(super) fn new(navmesh: &NavMesh) -> Self {
        let boxes = Vec::from_iter(navmesh.polygons.iter().zip(0..).map(|(polygon, index)| {
            let tile = polygon.source.0 as usize;
            let (min, max) = navmesh.bounds(index);
            (tile, [min, max].map(|corner| navmesh.on_tile(tile, corner)))
        }));
        let mut starts = vec![0; navmesh.keys.len() * BUCKETS * BUCKETS + 1];
        for (tile, corners) in &boxes {
            touched(*tile, *corners).for_each(|bucket| starts[bucket] += 1);
        }
        for bucket in 1..starts.len() {
            starts[bucket] += starts[bucket - 1];
        }
        let mut entries = vec![Default::default(); starts[starts.len() - 1] as usize];
        for (polygon, (tile, corners)) in boxes.into_iter().enumerate().rev() {
            touched(tile, corners).for_each(|bucket| {
                starts[bucket] -= 1;
                entries[starts[bucket] as usize] = (polygon as u32, corners);
            });
        }
        debug_assert_eq!(starts[0], 0, "every entry that was counted has been filled");
        Self { starts, entries, table: Self::table(&navmesh.keys) }
    }

    fn table(keys: &[TileKey]) -> Option<TileTable> {
        let along = |axis: usize| keys.iter().map(move |key| key[axis]);
        let least = [along(0).min()?, along(1).min()?];
        let most = [along(0).max()?, along(1).max()?];
        let offset = |key: TileKey| [0, 1].map(|axis| i64::from(key[axis]) - i64::from(least[axis]));
        let size = offset(most).map(|last| last + 1);
        let slots = size[0].checked_mul(size[1]).filter(|count| *count <= SPARSEST * keys.len() as i64)?;
        let mut tiles = vec![NONE; slots as usize];
        for (key, tile) in keys.iter().zip(0..) {
            let [x, z] = offset(*key);
            tiles[(x * size[1] + z) as usize] = tile;
        }
        Some(TileTable { least, size, tiles })
    }

    pub(super) fn validate(&self, navmesh: &NavMesh) -> Checked {
        require(self.starts.len() == navmesh.keys.len() * BUCKETS * BUCKETS + 1, "a tile has no buckets")?;
        let is_whole = self.starts.is_sorted() && self.starts.last() == Some(&(self.entries.len() as u32));
        require(is_whole, "the buckets do not cover their entries")?;
        for (tile, key) in navmesh.keys.iter().enumerate() {
            require(navmesh.tile(*key) == Some(tile), "a tile is not found by its key")?;
        }
        for (polygon, index) in navmesh.polygons.iter().zip(0..) {
            let tile = polygon.source.0 as usize;
            let (min, max) = navmesh.bounds(index);
            let corners = [min, max].map(|corner| navmesh.on_tile(tile, corner));
            let is_listed = touched(tile, corners).all(|bucket| self.of(bucket).contains(&(index, corners)));
            require(is_listed, "a polygon is missing from a bucket")?;
        }
        Ok(())
    }

    fn of(&self, bucket: usize) -> &[(u32, [[u8; 2]; 2])] {
        &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

impl NavMesh {
    /// A place in 256ths of a tile, clamped to the tile.
    fn on_tile(&self, tile: usize, at: DVec2) -> [u8; 2] {
        ((at - self.origin(tile)) * (256.0 / self.tile_cells)).to_array().map(|at| at as u8)
    }

    fn key_at(&self, at: DVec2) -> TileKey {
        // `floor` is a slow call on plain x86-64.
        (at / self.tile_cells).to_array().map(|at| (at as i32).saturating_sub((at < f64::from(at as i32)).into()))
    }

    fn tile(&self, key: TileKey) -> Option<usize> {
        let Some(TileTable { least, size, tiles }) = &self.buckets.table else {
            return self.keys.binary_search(&key).ok();
        };
        let [x, z] = [0, 1].map(|axis| i64::from(key[axis]) - i64::from(least[axis]));
        let is_inside = (0..size[0]).contains(&x) && (0..size[1]).contains(&z);
        is_inside.then(|| tiles[(x * size[1] + z) as usize]).filter(|tile| *tile != NONE).map(|tile| tile as usize)
    }

    /// The polygons whose boxes a place is in.
    pub(super) fn under(&self, at: DVec2) -> impl Iterator<Item = u32> {
        let (entries, [x, z]) = self.tile(self.key_at(at)).map_or((&[][..], [0; 2]), |tile| {
            let place = self.on_tile(tile, at);
            let [x, z] = place.map(|part| usize::from(part) * BUCKETS / 256);
            (self.buckets.of((tile * BUCKETS + x) * BUCKETS + z), place)
        });
        let holds = move |[min, max]: &[[u8; 2]; 2]| (min[0] <= x) & (x <= max[0]) & (min[1] <= z) & (z <= max[1]);
        entries.iter().filter(move |(_, corners)| holds(corners)).map(|(polygon, _)| *polygon)
    }

    /// Gives `visit` each polygon that may be within `radius` voxels, perhaps more than once.
    pub(super) fn near(&self, at: DVec2, radius: f64, mut visit: impl FnMut(u32)) {
        let corners = [at - radius, at + radius];
        let [first, last] = corners.map(|corner| self.key_at(corner));
        let from = self.keys.partition_point(|key| *key < first);
        for (tile, key) in self.keys.iter().enumerate().skip(from).take_while(|(_, key)| **key <= last) {
            if (first[1]..=last[1]).contains(&key[1]) {
                let buckets = touched(tile, corners.map(|corner| self.on_tile(tile, corner)));
                buckets.flat_map(|bucket| self.buckets.of(bucket)).for_each(|(polygon, _)| visit(*polygon));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::nav::test_map::{self, TILE, add_rectangle};
    use crate::nav::tile::{Area, Tile};

    #[test]
    fn no_polygon_under_or_near_a_place_is_missed_with_or_without_a_table() {
        let mut rng = Rng::for_test();
        for far in [1, 1000] {
            let tiles = [[-1, -1], [-1, 0], [0, -1], [0, 0], [far, 0]].map(|key| {
                let mut tile = Tile::default();
                for storey in 0..8u8 {
                    let min = [(); 2].map(|()| (rng.unit() * f32::from(TILE - 1)) as u16);
                    let max = min.map(|at| at + 1 + (rng.unit() * f32::from(TILE - at)) as u16);
                    add_rectangle(&mut tile, min, max, 3.0 * f32::from(storey), Area(0));
                }
                (key, tile)
            });
            let navigation = test_map::navigation(tiles);
            let navmesh = &navigation.meshes[0].navmesh;
            assert_eq!(navmesh.buckets.table.is_some(), far == 1);
            for _ in 0..300 {
                let at = (DVec2::new(rng.unit().into(), rng.unit().into()) - 0.5) * 3.0 * f64::from(TILE);
                let mut near = Vec::new();
                navmesh.near(at, 7.0, |polygon| near.push(polygon));
                for polygon in 0..navmesh.polygons.len() as u32 {
                    let (min, max) = navmesh.bounds(polygon);
                    let distance = at.clamp(min, max).distance(at);
                    assert!(distance >= 7.0 || near.contains(&polygon));
                    let is_inside = at.cmpgt(min).all() && at.cmplt(max).all();
                    assert!(!is_inside || navmesh.under(at).any(|found| found == polygon));
                }
            }
        }
    }
}
