//! Adds, moves and removes obstacles.

use crate::base::error::Error;
use crate::base::id::as_bits;
use crate::nav::motion::Motion;
use crate::nav::obstacle::Obstacle;
use crate::nav::{Navigation, ObstacleDef};

/// An obstacle of a [`Navigation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct ObstacleId(u32);

as_bits!(ObstacleId, u32);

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
}

fn gone() -> Error {
    Error::invalid("obstacle", "it has been removed")
}
