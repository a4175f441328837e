//! Things that block the way for a while.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::tile_builder::TileBuilder;
use crate::base::error::Error;
use crate::nav::def::Block;
use crate::nav::{Navigation, Volume};

/// How many rebuilt tiles wait for more before the navmesh is stitched again. Less shows changes sooner, and stitches
/// more often, which is slow.
const BATCH: usize = 16;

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
    pub fn add_obstacle(&mut self, volume: Volume) -> Result<ObstacleId, Error> {
        let block = volume.to_block(&self.def.space)?;
        self.obstacles.added = self.obstacles.added.wrapping_add(1);
        self.obstacles.blocks.insert(self.obstacles.added, block);
        self.mark_dirty_under(&block);
        Ok(ObstacleId(self.obstacles.added))
    }

    /// Moves, turns or resizes an obstacle.
    pub fn move_obstacle(&mut self, obstacle: ObstacleId, volume: Volume) -> Result<(), Error> {
        let block = volume.to_block(&self.def.space)?;
        let old = std::mem::replace(self.obstacles.blocks.get_mut(&obstacle.0).ok_or_else(gone)?, block);
        if old != block {
            self.mark_dirty_under(&old);
            self.mark_dirty_under(&block);
        }
        Ok(())
    }

    /// Removes an obstacle. Once its tiles are rebuilt, the mesh is exactly as it would be had there never been one.
    pub fn remove_obstacle(&mut self, obstacle: ObstacleId) -> Result<(), Error> {
        let block = self.obstacles.blocks.remove(&obstacle.0).ok_or_else(gone)?;
        self.mark_dirty_under(&block);
        Ok(())
    }

    /// Every obstacle, in the order that they were added, with its middle.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, [f32; 3])> + '_ {
        self.obstacles.blocks.iter().map(|(id, block)| (ObstacleId(*id), self.def.space.point_out(block.centre)))
    }

    pub(in crate::nav) fn bake_plain(
        &self,
        body: usize,
        key: crate::nav::tile::TileKey,
    ) -> Arc<crate::nav::tile::Tile> {
        Arc::new(TileBuilder { def: &self.def, geometry: &self.geometry, obstacles: &[] }.bake(body, key))
    }

    /// Rebuilds up to this many of the tiles that obstacles have changed, oldest first, and returns how many are left.
    ///
    /// They come into use together: when none is left, when sixteen are ready, or when the next has changed again since
    /// it was rebuilt. So an obstacle that never stops moving holds up no other change.
    pub fn update(&mut self, tiles: usize) -> usize {
        if self.obstacles.is_flight_graph_dirty && tiles > 0 {
            self.rebuild_flight_graph();
        }
        let queue = &mut self.obstacles.queue;
        let mut jobs: Vec<_> = queue.drain(..tiles.min(queue.len())).collect();
        for job in &jobs {
            self.obstacles.dirty.remove(job);
        }
        // A tile may have been unloaded while it waited.
        jobs.retain(|(body, key)| {
            self.meshes.get(usize::from(*body)).is_some_and(|body_mesh| body_mesh.tiles.contains_key(key))
        });
        if !jobs.is_empty() {
            let obstacles: Vec<Block> = self.obstacles.blocks.values().copied().collect();
            let builder = TileBuilder { def: &self.def, geometry: &self.geometry, obstacles: &obstacles };
            let tiles = super::map_jobs(&jobs, |&(body, key)| Arc::new(builder.bake(body.into(), key)));
            self.obstacles.ready.extend(jobs.into_iter().zip(tiles));
        }
        // The queue is first in, first out. If its next tile is ready already, every tile queued with it before is too.
        let is_round_done = self.obstacles.queue.front().is_none_or(|next| self.obstacles.ready.contains_key(next));
        if is_round_done || self.obstacles.ready.len() >= BATCH {
            let mut changed = BTreeSet::new();
            for ((body, key), tile) in std::mem::take(&mut self.obstacles.ready) {
                if let Some(old) = self.meshes[usize::from(body)].tiles.get_mut(&key).filter(|old| **old != tile) {
                    *old = tile;
                    changed.insert(body);
                }
            }
            for body in changed {
                self.rebuild_navmesh(body.into());
            }
        }
        self.stale_tiles()
    }
}

fn gone() -> Error {
    Error::invalid("obstacle", "it has been removed")
}
