//! Adds, moves and removes obstacles, and rebuilds the tiles that they are on.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cut::cut;
use super::tile_builder::TileBuilder;
use crate::base::error::Error;
use crate::nav::motion::Motion;
use crate::nav::obstacle::Obstacle;
use crate::nav::tile::{Tile, TileKey};
use crate::nav::{Navigation, ObstacleDef};

/// An obstacle of a [`Navigation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct ObstacleId(u32);

impl ObstacleId {
    /// The handle as a number, for a script or another language to hold.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The handle that [`to_bits`](Self::to_bits) gave this number for.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

impl Navigation {
    /// Adds something to be walked or flown round, such as a crate or a shut door. Paths heed it once [`update`](Self::update)
    /// has rebuilt its tiles.
    pub fn add_obstacle(&mut self, shape: impl Into<ObstacleDef>) -> Result<ObstacleId, Error> {
        let obstacle = shape.into().to_obstacle(&self.def.space)?;
        self.mark_dirty_under(&obstacle.block());
        self.obstacles.added = self.obstacles.added.wrapping_add(1);
        self.obstacles.by_id.insert(self.obstacles.added, obstacle);
        Ok(ObstacleId(self.obstacles.added))
    }

    /// Moves, turns or reshapes an obstacle. In an [`Ai`](crate::Ai), one that keeps moving is left out of the mesh and steered
    /// round, until it has been still for half a second.
    pub fn move_obstacle(&mut self, obstacle: ObstacleId, shape: impl Into<ObstacleDef>) -> Result<(), Error> {
        let new = shape.into().to_obstacle(&self.def.space)?;
        let old = std::mem::replace(self.obstacles.by_id.get_mut(&obstacle.0).ok_or_else(gone)?, new.clone());
        if old == new {
            return Ok(());
        }
        self.obstacles.motions.entry(obstacle.0).or_insert_with(|| Motion::starting_at(&old));
        self.obstacles.is_flight_graph_dirty = !self.def.airspaces.is_empty();
        if !self.obstacles.is_moving(obstacle.0) {
            self.mark_dirty_under(&old.block());
            self.mark_dirty_under(&new.block());
        }
        Ok(())
    }

    /// Removes an obstacle. Once its tiles are rebuilt, the mesh is exactly as it would be had there never been one.
    pub fn remove_obstacle(&mut self, obstacle: ObstacleId) -> Result<(), Error> {
        let old = self.obstacles.by_id.remove(&obstacle.0).ok_or_else(gone)?;
        self.mark_dirty_under(&old.block());
        Ok(())
    }

    /// Every obstacle, in the order that they were added, with its middle.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, [f32; 3])> + '_ {
        let middle = |obstacle: &Obstacle| self.def.space.point_out(obstacle.block().centre);
        self.obstacles.by_id.iter().map(move |(id, obstacle)| (ObstacleId(*id), middle(obstacle)))
    }

    /// Rebuilds up to this many of the tiles that obstacles have changed, oldest first, and returns how many are left. It has no
    /// clock, so it takes every obstacle to be at rest.
    pub fn update(&mut self, tiles: usize) -> usize {
        self.stop_obstacles();
        self.rebuild_tiles(tiles);
        self.stale_tiles()
    }

    pub(crate) fn rebuild_tiles(&mut self, tiles: usize) {
        if self.obstacles.is_flight_graph_dirty && tiles > 0 {
            self.note_change();
            self.rebuild_flight_graph();
        }
        let queue = &mut self.obstacles.queue;
        let mut jobs: Vec<_> = queue.drain(..tiles.min(queue.len())).collect();
        for job in &jobs {
            self.obstacles.dirty.remove(job);
        }
        // A tile may have been unloaded while it waited.
        jobs.retain(|(body, key)| self.meshes.get(usize::from(*body)).is_some_and(|mesh| mesh.tiles.contains_key(key)));
        let rebuilt = super::map_jobs(&jobs, |&(body, key)| self.rebuild(body.into(), key));

        let mut changes = vec![BTreeMap::new(); self.meshes.len()];
        for (&(body, key), [plain, tile]) in jobs.iter().zip(rebuilt) {
            self.meshes[usize::from(body)].set_plain(key, tile.is_carved.then_some(plain));
            changes[usize::from(body)].insert(key, Some(tile));
        }
        for (body, tiles) in changes.into_iter().enumerate() {
            self.replace_tiles(body, tiles);
        }
    }

    pub(in crate::nav) fn bake_tile(&self, body: usize, key: TileKey, obstacles: &[&Obstacle]) -> Arc<Tile> {
        Arc::new(TileBuilder { def: &self.def, geometry: &self.geometry, obstacles }.bake(body, key))
    }

    /// A tile with no obstacles, and with those that it has now.
    fn rebuild(&self, body: usize, key: TileKey) -> [Arc<Tile>; 2] {
        let plain = self.meshes[body].plain(key).unwrap_or_else(|| self.bake_tile(body, key, &[]));
        let obstacles = Vec::from_iter(self.obstacles_on(body, key));
        let cut_out = |tile: Arc<Tile>, obstacle: &&Obstacle| {
            cut(&tile, key, self.def.tile_cells, &self.def.bodies[body], obstacle).map(Tile::hashed).map(Arc::new)
        };
        let tile =
            obstacles.iter().try_fold(plain.clone(), cut_out).unwrap_or_else(|| self.bake_tile(body, key, &obstacles));
        let tile = if tile.is_carved { tile } else { plain.clone() };
        [plain, tile]
    }
}

fn gone() -> Error {
    Error::invalid("obstacle", "it has been removed")
}
