//! Finds the polygons that are near a place.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;

use super::navmesh::MeshTile;
use super::{NONE, NavMesh};
use crate::nav::tile::{TileKey, between};

/// Each tile lists its polygons in this many buckets each way. More makes shorter lists, and lists a polygon more often.
const BUCKETS: usize = 4;
/// The most entries that a table of tiles may have for each tile. A sparser level saves the memory, and searches a tree.
const SPARSEST: i64 = 16;

/// The least and greatest corners of a box, in 256ths of its tile.
type TileBox = [[u8; 2]; 2];

/// One tile's polygons, by where they are.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Buckets {
    /// Where each bucket's entries start, and where the last one's end.
    starts: [u32; BUCKETS * BUCKETS + 1],
    entries: Arc<[(u32, TileBox)]>,
}

/// The buckets that a box touches.
fn touched([first, last]: TileBox) -> impl Iterator<Item = usize> {
    let along =
        move |axis: usize| usize::from(first[axis]) * BUCKETS / 256..usize::from(last[axis]) * BUCKETS / 256 + 1;
    along(0).flat_map(move |x| along(1).map(move |z| x * BUCKETS + z))
}

impl Buckets {
    pub(super) fn new(navmesh: &NavMesh, key: TileKey, polygons: Range<u32>) -> Self {
        let mut listed = Vec::new();
        for polygon in polygons {
            let (min, max) = navmesh.bounds(polygon);
            let corners = [min, max].map(|corner| navmesh.on_tile(key, corner));
            listed.extend(touched(corners).map(|bucket| (bucket, (polygon, corners))));
        }
        listed.sort_unstable();
        Self {
            starts: std::array::from_fn(|bucket| listed.partition_point(|(other, _)| *other < bucket) as u32),
            entries: listed.into_iter().map(|(_, entry)| entry).collect(),
        }
    }

    fn of(&self, bucket: usize) -> &[(u32, TileBox)] {
        &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

/// Says which of a navmesh's tiles has a key.
#[derive(Clone, Debug, Default)]
pub(super) struct TileIndex {
    by_key: BTreeMap<TileKey, u32>,
    /// The indices of tiles that have been removed.
    unused: Vec<u32>,
    table: Option<TileTable>,
}

/// Finds a tile by its key, without a search.
#[derive(Clone, Debug)]
struct TileTable {
    least: TileKey,
    /// The count of keys along each axis.
    size: [i64; 2],
    /// Each key's tile, or `NONE`.
    tiles: Vec<u32>,
}

impl TileTable {
    fn new(by_key: &BTreeMap<TileKey, u32>) -> Option<Self> {
        let along = |axis: usize| by_key.keys().map(move |key| key[axis]);
        let least = [along(0).min()?, along(1).min()?];
        let most = [along(0).max()?, along(1).max()?];
        let size = [0, 1].map(|axis| i64::from(most[axis]) - i64::from(least[axis]) + 1);
        let entries = size[0].checked_mul(size[1]).filter(|count| *count <= SPARSEST * by_key.len() as i64)?;
        let mut table = Self { least, size, tiles: vec![NONE; entries as usize] };
        for (key, tile) in by_key {
            let at = table.entry(*key)?;
            table.tiles[at] = *tile;
        }
        Some(table)
    }

    #[inline]
    fn entry(&self, key: TileKey) -> Option<usize> {
        let [x, z] = [0, 1].map(|axis| i64::from(key[axis]) - i64::from(self.least[axis]));
        let is_inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&z);
        is_inside.then(|| (x * self.size[1] + z) as usize)
    }
}

impl TileIndex {
    #[inline]
    pub(super) fn get(&self, key: TileKey) -> Option<usize> {
        let tile = match &self.table {
            Some(table) => table.tiles[table.entry(key)?],
            None => *self.by_key.get(&key)?,
        };
        (tile != NONE).then_some(tile as usize)
    }

    /// Every tile, in the order of their keys.
    pub(super) fn all(&self) -> impl Iterator<Item = usize> {
        self.by_key.values().map(|tile| *tile as usize)
    }

    /// Gives a new key an index that is not in use. [`refit`](Self::refit) should follow the last.
    pub(super) fn insert(&mut self, key: TileKey) -> usize {
        let tile = self.unused.pop().unwrap_or(self.by_key.len() as u32);
        self.by_key.insert(key, tile);
        self.set_entry(key, tile);
        tile as usize
    }

    pub(super) fn remove(&mut self, key: TileKey) {
        self.unused.extend(self.by_key.remove(&key));
        self.set_entry(key, NONE);
    }

    /// A key outside the table does away with the table.
    fn set_entry(&mut self, key: TileKey, tile: u32) {
        match self.table.as_mut().and_then(|table| Some((table.entry(key)?, table))) {
            Some((at, table)) => table.tiles[at] = tile,
            None => self.table = None,
        }
    }

    /// Makes a table, if there is none and the tiles are dense enough.
    pub(super) fn refit(&mut self) {
        if self.table.is_none() {
            self.table = TileTable::new(&self.by_key);
        }
    }
}

impl NavMesh {
    /// A place in 256ths of a tile, clamped to the tile.
    fn on_tile(&self, key: TileKey, at: DVec2) -> [u8; 2] {
        ((at - self.origin(key)) * (256.0 / self.tile_cells)).to_array().map(|at| at as u8)
    }

    pub(super) fn key_at(&self, at: DVec2) -> TileKey {
        // `floor` is a slow call on plain x86-64.
        (at / self.tile_cells).to_array().map(|at| (at as i32).saturating_sub((at < f64::from(at as i32)).into()))
    }

    /// The polygons whose boxes a place is in.
    pub(super) fn under(&self, at: DVec2) -> impl Iterator<Item = u32> {
        let (entries, [x, z]) = self.tile(self.key_at(at)).map_or((&[][..], [0; 2]), |tile| {
            let place = self.on_tile(tile.key, at);
            let [x, z] = place.map(|part| usize::from(part) * BUCKETS / 256);
            (tile.buckets.of(x * BUCKETS + z), place)
        });
        let holds = move |[min, max]: &TileBox| (min[0] <= x) & (x <= max[0]) & (min[1] <= z) & (z <= max[1]);
        entries.iter().filter(move |(_, corners)| holds(corners)).map(|(polygon, _)| *polygon)
    }

    /// Gives `visit` each polygon that may be within `radius` voxels, perhaps more than once.
    pub(super) fn near(&self, at: DVec2, radius: f64, mut visit: impl FnMut(u32)) {
        let corners = [at - radius, at + radius];
        let [first, last] = corners.map(|corner| self.key_at(corner));
        let mut visit_tile = |tile: &MeshTile| {
            let buckets = touched(corners.map(|corner| self.on_tile(tile.key, corner)));
            buckets.flat_map(|bucket| tile.buckets.of(bucket)).for_each(|(polygon, _)| visit(*polygon));
        };
        if radius < self.tile_cells {
            let keys = (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |z| [x, z]));
            keys.filter_map(|key| self.tile(key)).for_each(visit_tile);
        } else {
            between(&self.index.by_key, [first, last]).for_each(|(_, tile)| visit_tile(&self.tiles[*tile as usize]));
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
            assert_eq!(navmesh.index.table.is_some(), far == 1);
            for _ in 0..300 {
                let at = (DVec2::new(rng.unit().into(), rng.unit().into()) - 0.5) * 3.0 * f64::from(TILE);
                let mut near = Vec::new();
                let radius = rng.unit() as f64 * 60.0;
                navmesh.near(at, radius, |polygon| near.push(polygon));
                for polygon in navmesh.live_polygons() {
                    let (min, max) = navmesh.bounds(polygon);
                    let distance = at.clamp(min, max).distance(at);
                    assert!(distance >= radius || near.contains(&polygon));
                    let is_inside = at.cmpgt(min).all() && at.cmplt(max).all();
                    assert!(!is_inside || navmesh.under(at).any(|found| found == polygon));
                }
            }
        }
    }
}
