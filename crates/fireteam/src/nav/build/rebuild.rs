//! Works through the queue of tiles whose obstacles or triangles have changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cut::cut;
use super::tile_builder::TileBuilder;
use crate::nav::Navigation;
use crate::nav::obstacle::Obstacle;
use crate::nav::tile::{Tile, TileKey};

/// A tile with no obstacles.
enum Uncut {
    AsBaked(Arc<Tile>),
    /// With the hash of what it was baked from.
    Edited(u64, Arc<Tile>),
}

impl Navigation {
    /// Rebuilds up to this many of the tiles that have changed, oldest first, and as many blocks of air. Returns how many are left.
    /// It has no clock, so it takes every obstacle to be at rest.
    pub fn update(&mut self, tiles: usize) -> usize {
        self.stop_obstacles();
        self.rebuild_tiles(tiles);
        self.stale_tiles()
    }

    pub(crate) fn rebuild_tiles(&mut self, tiles: usize) {
        self.rebuild_air(tiles);
        let obstacles = &mut self.obstacles;
        let mut jobs = Vec::from_iter(obstacles.queue.drain(..tiles.min(obstacles.queue.len())));
        jobs.retain(|job @ (body, key)| {
            obstacles.dirty.remove(job);
            let is_arriving = obstacles.arriving.remove(job);
            // A tile may have been unloaded while it waited.
            self.meshes.get(usize::from(*body)).is_some_and(|mesh| is_arriving || mesh.tiles.contains_key(key))
        });
        let rebuilt = super::map_jobs(&jobs, |&(body, key)| self.rebuild(body.into(), key));

        let mut changes = vec![BTreeMap::new(); self.meshes.len()];
        for (&(body, key), rebuilt) in jobs.iter().zip(rebuilt) {
            let mesh = &mut self.meshes[usize::from(body)];
            let (uncut, tile) = rebuilt.unzip();
            let (plain, edited) = match uncut {
                Some(Uncut::AsBaked(plain)) => (Some(plain), None),
                Some(Uncut::Edited(input, edited)) => (mesh.plain(key), Some((input, edited))),
                None => (mesh.plain(key), None),
            };
            mesh.set_plain(key, plain.filter(|_| tile.as_ref().is_none_or(|tile| tile.is_carved)));
            match edited {
                Some(edited) => mesh.edited.insert(key, edited),
                None => mesh.edited.remove(&key),
            };
            changes[usize::from(body)].insert(key, tile);
        }
        for (body, tiles) in changes.into_iter().enumerate() {
            self.replace_tiles(body, tiles);
        }
    }

    /// Bakes a tile from the level as that was first given.
    pub(in crate::nav) fn bake_plain(&self, body: usize, key: TileKey) -> Arc<Tile> {
        Arc::new(TileBuilder { def: &self.def, level: &self.geometry.level, obstacles: &[] }.bake(body, key))
    }

    /// The tile that some chunk has for this place and this hash of its input.
    pub(super) fn cached_tile(&self, id: (TileKey, u64)) -> Option<Arc<Tile>> {
        let mut fitting = self.chunks().filter(|chunk| chunk.0.header.def.tile_cells == self.def.tile_cells);
        fitting.find_map(|chunk| chunk.0.tiles.get(&id)).cloned()
    }

    /// A tile with no obstacles, and with those that it has now, unless the level has no floor there.
    fn rebuild(&self, body: usize, key: TileKey) -> Option<(Uncut, Arc<Tile>)> {
        let uncut = self.uncut(body, key)?;
        let (Uncut::AsBaked(whole) | Uncut::Edited(_, whole)) = &uncut;
        let obstacles = Vec::from_iter(self.obstacles_on(body, key));
        let cut_out = |tile: Arc<Tile>, obstacle: &&Obstacle| {
            cut(&tile, key, self.def.tile_cells, &self.def.bodies[body], obstacle).map(Tile::hashed).map(Arc::new)
        };
        let bake =
            || Arc::new(TileBuilder { def: &self.def, level: self.level(), obstacles: &obstacles }.bake(body, key));
        let tile = obstacles.iter().try_fold(whole.clone(), cut_out).unwrap_or_else(bake);
        let tile = if tile.is_carved { tile } else { whole.clone() };
        Some((uncut, tile))
    }

    fn uncut(&self, body: usize, key: TileKey) -> Option<Uncut> {
        let mesh = &self.meshes[body];
        if !self.is_edited(body, key) {
            let bake = || self.def.has_floor(self.level(), body, key).then(|| self.bake_plain(body, key));
            return mesh.plain(key).or_else(bake).map(Uncut::AsBaked);
        }
        if !self.def.has_floor(self.level(), body, key) {
            return None;
        }
        let builder = TileBuilder { def: &self.def, level: self.level(), obstacles: &[] };
        let input = builder.input_hash(body, key);
        let last = mesh.edited.get(&key).filter(|(last, _)| *last == input).map(|(_, tile)| tile.clone());
        let known = last.or_else(|| self.cached_tile((key, input)));
        Some(Uncut::Edited(input, known.unwrap_or_else(|| builder.bake_edited(body, key))))
    }
}
