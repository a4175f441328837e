//! The level as it is in play: what was baked, with its chunks and its replaced triangles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::geometry::Geometry;
use super::tile::{MAX_CELLS, MAX_TILES, TileKey, between};
use super::{BakeDef, Chunk, Navigation};
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::base::math::Vec3;
use crate::collision::{Bounds, Level, Replaced, bounds_of};
use crate::portable;

#[derive(Clone, Debug)]
pub(super) struct Edits {
    pub(super) level: Level,
    pub(super) chunks: BTreeMap<String, Chunk>,
    pub(super) hash: u64,
}

impl Edits {
    pub(super) fn new(level: Level, chunks: BTreeMap<String, Chunk>) -> Self {
        let edits = Self { level, chunks, hash: 0 };
        Self { hash: hash_of(&edits.stored(|_| false)), ..edits }
    }

    pub(super) fn none(geometry: &Geometry) -> Self {
        Self::new(geometry.level.clone(), BTreeMap::new())
    }

    /// The edits as files hold them. A chunk that `needs_file` says no to is only named, by its hash.
    pub(super) fn stored(&self, needs_file: impl Fn(&Chunk) -> bool) -> portable::LevelEdits {
        let chunk = |chunk: &Chunk| portable::Chunk {
            hash: chunk.0.hash,
            file: if needs_file(chunk) { chunk.to_bytes() } else { Vec::new() }.into(),
        };
        let replacement = |replaced: Replaced<'_>| portable::Replacement {
            chunk: replaced.chunk.map(str::to_owned),
            cleared: replaced.cleared.iter().map(|region| region.map(Into::into)).collect(),
            added: replaced.added.iter().map(|triangle| triangle.map(Into::into)).collect(),
        };
        portable::LevelEdits {
            chunks: self.chunks.values().map(chunk).collect(),
            replacements: self.level.replaced().map(replacement).collect(),
        }
    }

    /// The edits that were stored, made to `geometry`. Chunks that are here already are not read again. It is `None` if the edits
    /// are damaged.
    pub(super) fn restored(&self, stored: &portable::LevelEdits, geometry: &Geometry, def: &BakeDef) -> Option<Self> {
        if hash_of(stored) == self.hash {
            return Some(self.clone());
        }
        let mut level = geometry.level.clone();
        let mut chunks = BTreeMap::new();
        for saved in &stored.chunks {
            let own = self.chunks.values().find(|chunk| chunk.0.hash == saved.hash).cloned();
            let chunk = own.or_else(|| Chunk::open(&saved.file).ok())?;
            level.add_chunk(chunk.name(), &chunk.0.level);
            chunks.insert(chunk.name().to_owned(), chunk);
        }
        for portable::Replacement { chunk, cleared, added } in &stored.replacements {
            let cleared = Vec::from_iter(cleared.iter().map(|region| region.map(Vec3::from)));
            let added = Vec::from_iter(added.iter().map(|triangle| triangle.map(Vec3::from)));
            level.replace_again(Replaced { chunk: chunk.as_deref(), cleared: &cleared, added: &added })?;
        }
        let are_in_range = chunks.values().all(|chunk| def.check_extent(chunk.0.level.mesh().bounds()).is_ok());
        are_in_range.then(|| Self::new(level, chunks))
    }
}

fn hash_of(stored: &portable::LevelEdits) -> u64 {
    hash(&(Vec::from_iter(stored.chunks.iter().map(|chunk| chunk.hash)), &stored.replacements))
}

impl BakeDef {
    /// The side of a body's tiles, in metres.
    pub(super) fn tile_side(&self, body: usize) -> f32 {
        self.bodies[body].cell * f32::from(self.tile_cells)
    }

    /// The keys of the tiles that a box's corners are in.
    pub(super) fn corner_keys(&self, body: usize, bounds: Bounds) -> [TileKey; 2] {
        bounds.map(|corner| [corner.x, corner.z].map(|at| (at / self.tile_side(body)).floor() as i32))
    }

    /// The keys of a body's tiles that triangles in a box bear on, unless they are too many or too far out.
    pub(super) fn keys_over(&self, body: usize, [min, max]: Bounds) -> Option<impl Iterator<Item = TileKey> + use<>> {
        let def = &self.bodies[body];
        let [first, last] = self.corner_keys(body, [min - def.border(), max + def.border()]);
        let is_near = min.abs().max(max.abs()).with_y(0.0).max_element() / def.cell <= MAX_CELLS as f32;
        let count = || (0..2).map(|axis| u64::from(last[axis].abs_diff(first[axis])) + 1).product::<u64>();
        let keys = (first[0]..=last[0]).flat_map(move |x| (first[1]..=last[1]).map(move |z| [x, z]));
        (is_near && count() <= MAX_TILES as u64).then_some(keys)
    }

    /// Checks the box round some triangles that are to be added.
    pub(super) fn check_extent(&self, bounds: Option<([f32; 3], [f32; 3])>) -> Result<(), Error> {
        let fits =
            |body: usize| bounds.is_none_or(|(min, max)| self.keys_over(body, [min.into(), max.into()]).is_some());
        if (0..self.bodies.len()).all(fits) {
            return Ok(());
        }
        Err(Error::invalid(
            "mesh",
            format!(
                "it spans more than the limit of {MAX_TILES} tiles, or lies over {MAX_CELLS} voxels from the origin"
            ),
        ))
    }

    /// The column whose triangles bear on a tile.
    pub(super) fn tile_bounds(&self, body: usize, key: TileKey) -> Bounds {
        let def = &self.bodies[body];
        let side = self.tile_side(body);
        let corner = Vec3::new(key[0] as f32, 0.0, key[1] as f32) * side;
        [(corner - def.border()).with_y(f32::MIN), (corner + side + def.border()).with_y(f32::MAX)]
    }

    /// Whether the box of any floor triangle is in a tile, which is when a bake has that tile.
    pub(super) fn has_floor(&self, level: &Level, body: usize, key: TileKey) -> bool {
        let is_floor = self.bodies[body].floor_test();
        let is_in_tile = |triangle: [Vec3; 3]| {
            let [first, last] = self.corner_keys(body, bounds_of(triangle));
            (0..2).all(|axis| (first[axis]..=last[axis]).contains(&key[axis]))
        };
        let mut triangles = level.touching(self.tile_bounds(body, key)).map(|face| face.corners());
        triangles.any(|triangle| is_floor(&triangle) && is_in_tile(triangle))
    }
}

impl Navigation {
    /// The chunks that are in play, in the order of their names.
    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.edits.chunks.values()
    }

    /// A hash of the chunks and the replacements, if there are any.
    pub(crate) fn edits_hash(&self) -> Option<u64> {
        (self.edits.hash != hash_of(&portable::LevelEdits::default())).then_some(self.edits.hash)
    }

    /// The tiles that the mesh lacks in some boxes, and that have floor in the second of two levels. One that has floor in the first
    /// too has been unloaded, and is left out.
    pub(super) fn missing_tiles(
        &self,
        body: usize,
        [before, after]: [&Level; 2],
        boxes: &[Bounds],
    ) -> BTreeSet<TileKey> {
        let keys = boxes.iter().filter_map(|bounds| self.def.keys_over(body, *bounds)).flatten();
        let absent = keys.filter(|key| !self.meshes[body].tiles.contains_key(key));
        absent.filter(|key| self.def.has_floor(after, body, *key) && !self.def.has_floor(before, body, *key)).collect()
    }

    /// Whether a tile may differ from how it was baked, obstacles aside.
    pub(super) fn is_edited(&self, body: usize, key: TileKey) -> bool {
        let bounds = self.def.tile_bounds(body, key);
        #[cfg(feature = "bake")]
        if self.level().opened_solids().any(|solid| crate::collision::touch(solid, bounds)) {
            return true;
        }
        self.level().is_edited(bounds)
    }

    /// Changes the level. What is found by casts follows at once, and the tiles and the air are queued to be rebuilt.
    pub(super) fn set_edits(&mut self, edits: Edits) {
        if edits.hash == self.edits.hash {
            return;
        }
        self.note_change();
        let old = std::mem::replace(&mut self.edits, Arc::new(edits));
        let changed = self.level().differences(&old.level);
        #[cfg(feature = "bake")]
        let solids = self.level().solid_differences(&old.level);
        #[cfg(not(feature = "bake"))]
        let solids = Vec::new();
        for body in 0..self.meshes.len() {
            let new = self.missing_tiles(body, [&old.level, self.level()], &changed);
            self.obstacles.arriving.extend(new.iter().map(|key| (body as u8, *key)));
            let border = self.def.bodies[body].border();
            let near =
                |&[min, max]: &Bounds| between(&self.meshes[body].tiles, self.keys_near(body, (min, max), border));
            let touched = Vec::from_iter(changed.iter().chain(&solids).flat_map(near).map(|(key, _)| key));
            for key in new.into_iter().chain(touched) {
                self.mark_dirty(body, key);
            }
            self.follow_level(body, &changed);
        }
        self.mark_air_dirty(&changed);
    }
}
