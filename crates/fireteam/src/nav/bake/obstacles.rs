//! Things that block the way for a while.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::voxels::Oven;
use crate::error::Error;
use crate::nav::def::Block;
use crate::nav::{Navigation, Volume};

/// An obstacle of a [`Navigation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObstacleId(u32);

impl Navigation {
    /// Adds something to be walked round, such as a crate or a shut door. Paths heed it once [`update`](Self::update)
    /// has rebuilt its tiles.
    pub fn add_obstacle(&mut self, volume: Volume) -> Result<ObstacleId, Error> {
        let block = volume.taken_in(&self.def.space)?;
        self.obstacles.added = self.obstacles.added.wrapping_add(1);
        self.obstacles.blocks.insert(self.obstacles.added, block);
        self.spoil_under(&block);
        Ok(ObstacleId(self.obstacles.added))
    }

    /// Moves, turns or resizes an obstacle.
    pub fn move_obstacle(&mut self, obstacle: ObstacleId, volume: Volume) -> Result<(), Error> {
        let block = volume.taken_in(&self.def.space)?;
        let old = std::mem::replace(self.obstacles.blocks.get_mut(&obstacle.0).ok_or_else(gone)?, block);
        if old != block {
            self.spoil_under(&old);
            self.spoil_under(&block);
        }
        Ok(())
    }

    /// Removes an obstacle. Once its tiles are rebuilt, the mesh is exactly as it would be had there never been one.
    pub fn remove_obstacle(&mut self, obstacle: ObstacleId) -> Result<(), Error> {
        let block = self.obstacles.blocks.remove(&obstacle.0).ok_or_else(gone)?;
        self.spoil_under(&block);
        Ok(())
    }

    fn spoil_under(&mut self, block: &Block) {
        for body in 0..self.layers.len() {
            self.tiles_under(body, block).into_iter().for_each(|key| self.spoil(body, key));
        }
    }

    /// Rebuilds up to this many of the tiles that obstacles have changed, oldest first, and returns how many are left.
    pub fn update(&mut self, tiles: usize) -> usize {
        let queue = &mut self.obstacles.queue;
        let mut jobs: Vec<_> = queue.drain(..tiles.min(queue.len())).collect();
        jobs.iter().for_each(|job| _ = self.obstacles.stale.remove(job));
        // One may have been unloaded while it waited.
        jobs.retain(|(body, key)| {
            self.layers.get(usize::from(*body)).is_some_and(|layer| layer.tiles.contains_key(key))
        });
        if !jobs.is_empty() {
            let obstacles: Vec<Block> = self.obstacles.blocks.values().copied().collect();
            let oven = Oven { def: &self.def, geometry: &self.geometry, obstacles: &obstacles };
            let mut changed = BTreeSet::new();
            for (&(body, key), tile) in jobs.iter().zip(super::each(&jobs, |&(body, key)| oven.bake(body.into(), key)))
            {
                let tiles = &mut self.layers[usize::from(body)].tiles;
                if *tiles[&key] != tile {
                    tiles.insert(key, Arc::new(tile));
                    changed.insert(body);
                }
            }
            changed.into_iter().for_each(|body| self.join_tiles(body.into()));
        }
        self.obstacles.queue.len()
    }
}

fn gone() -> Error {
    Error::invalid("obstacle", "it has been removed")
}
