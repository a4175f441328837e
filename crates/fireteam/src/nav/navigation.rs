//! A level's navigation: its tiles, and what is worked out from them.

use std::fmt;
use std::sync::Arc;

use super::BakeDef;
use super::body_mesh::BodyMesh;
use super::changes::Changes;
use super::def::Block;
use super::edits::Edits;
use super::flight::{Airspaces, Lattice, Room};
use super::geometry::Geometry;
use super::links::Network;
use super::mesh::{Ground, NavMesh, Search};
use super::obstacle::{Obstacle, Obstacles};
use super::tile::{TileKey, Tiles, between};
use super::traveller::QueryFilter;
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::base::math::Vec3;
use crate::collision::{Level, Mesh};

/// How many corners' visible sets one task builds. Less spreads the work more evenly, and sets up more searches.
const CORNERS_PER_TASK: u32 = 256;
/// How far beyond a body's radius an obstacle can change a tile, in voxels. More rebuilds tiles that do not change.
const OBSTACLE_MARGIN: f32 = 5.0;

/// Where bodies of one or more sizes can go on a level.
///
/// Queries only read it, so any number of threads can ask at once. A clone shares the tiles, and is the way to keep
/// a state for rollback.
#[derive(Clone)]
pub struct Navigation {
    pub(super) def: BakeDef,
    pub(super) geometry: Arc<Geometry>,
    pub(super) edits: Arc<Edits>,
    /// A hash of all that went into the tiles. Files keep it, since a later version may have more settings to hash.
    pub(super) origin: u64,
    /// One mesh for each body.
    pub(super) meshes: Vec<BodyMesh>,
    pub(super) air: Airspaces,
    pub(super) network: Network,
    pub(super) obstacles: Obstacles,
    /// What has changed since movers were last told.
    pub(super) changes: Option<Changes>,
    /// What looked wrong with the level when it was baked.
    pub(super) warnings: Vec<String>,
}

impl Navigation {
    /// Navigation with no mesh, for a level that has only waypoints, or that is all in [chunks](super::Chunk).
    pub fn without_mesh(def: &BakeDef) -> Result<Self, Error> {
        def.check()?;
        let tiles = vec![Tiles::new(); def.bodies.len()];
        let geometry = Geometry::new((&Mesh::new()).into(), def)?;
        let rooms = def.flight_sizes().flat_map(|_| Lattice::all(def)).map(|lattice| vec![lattice.as_room()]).collect();
        let edits = Edits::none(&geometry);
        Ok(Self::assemble(def.clone(), (geometry, edits), (tiles, rooms), Network::default(), Obstacles::default()))
    }

    pub(super) fn assemble(
        def: BakeDef,
        (geometry, edits): (Geometry, Edits),
        (tiles, rooms): (Vec<Tiles>, Vec<Vec<Room>>),
        network: Network,
        obstacles: Obstacles,
    ) -> Self {
        let body_mesh = |(tiles, body): (Tiles, _)| BodyMesh::new(NavMesh::new(&tiles, body, def.tile_cells), tiles);
        let meshes = tiles.into_iter().zip(&def.bodies).map(body_mesh).collect();
        let (geometry, edits) = (Arc::new(geometry), Arc::new(edits));
        let mut navigation = Self {
            origin: hash(&(&def, geometry.hash)),
            air: Airspaces::new(&def, &rooms, &geometry, &edits),
            def,
            geometry,
            edits,
            meshes,
            network,
            obstacles,
            changes: None,
            warnings: Vec::new(),
        };
        navigation.cut_obstacles_from_air();
        for body in 0..navigation.meshes.len() {
            navigation.link_up(body);
            let filter = QueryFilter::any(body, &navigation.def);
            let corners = navigation.meshes[body].navmesh.corner_count() as u32;
            map_jobs(&Vec::from_iter((0..corners).step_by(CORNERS_PER_TASK as usize)), |&first| {
                let ground = Ground::new(&navigation, &filter, 0.0);
                Search::default().prepare(&ground, first..corners.min(first + CORNERS_PER_TASK));
            });
        }
        navigation.changes = None;
        navigation
    }

    /// The level's triangles as they are now.
    pub(super) fn level(&self) -> &Level {
        &self.edits.level
    }

    /// The first and last keys of a body's tiles that come within `margin` metres of a box, seen from above.
    pub(super) fn keys_near(&self, body: usize, (min, max): (Vec3, Vec3), margin: f32) -> [TileKey; 2] {
        self.def.corner_keys(body, [min - margin, max + margin])
    }

    /// The tiles of a body's mesh that come within `margin` metres of a block, seen from above.
    pub(super) fn tiles_near(&self, body: usize, block: &Block, margin: f32) -> Vec<TileKey> {
        between(&self.meshes[body].tiles, self.keys_near(body, block.bounds(), margin)).map(|(key, _)| key).collect()
    }

    /// The axes and units that it was baked with.
    pub fn space(&self) -> crate::host::Space {
        self.def.space
    }

    /// How many tiles and blocks of air are waiting to be rebuilt. The obstacles in the air together count as one.
    pub fn stale_tiles(&self) -> usize {
        self.obstacles.queue.len() + self.obstacles.dirty_air.len() + usize::from(self.obstacles.is_flight_graph_dirty)
    }

    /// Queues a tile to be rebuilt.
    pub(super) fn mark_dirty(&mut self, body: usize, key: TileKey) {
        if self.obstacles.dirty.insert((body as u8, key)) {
            self.obstacles.queue.push_back((body as u8, key));
        }
    }

    /// Queues all that an obstacle bears on to be rebuilt: its tiles, and the flight graph.
    pub(super) fn mark_dirty_under(&mut self, block: &Block) {
        self.obstacles.is_flight_graph_dirty = !self.def.airspaces.is_empty();
        for body in 0..self.meshes.len() {
            for key in self.tiles_under(body, block) {
                self.mark_dirty(body, key);
            }
        }
    }

    /// The tiles that an obstacle bears on.
    pub(super) fn tiles_under(&self, body: usize, block: &Block) -> Vec<TileKey> {
        self.tiles_near(body, block, self.obstacle_margin(body))
    }

    /// The obstacles at rest that bear on a tile.
    pub(super) fn obstacles_on(&self, body: usize, key: TileKey) -> impl Iterator<Item = &Obstacle> {
        let margin = self.obstacle_margin(body);
        let at_rest = self.obstacles.by_id.iter().filter(|(id, _)| !self.obstacles.is_moving(**id));
        at_rest.map(|(_, obstacle)| obstacle).filter(move |obstacle| {
            let [first, last] = self.keys_near(body, obstacle.block().bounds(), margin);
            (0..2).all(|axis| (first[axis]..=last[axis]).contains(&key[axis]))
        })
    }

    /// How far outside a tile an obstacle can take floor from it, or be in the way of one of its generated links, in metres.
    pub(super) fn obstacle_margin(&self, body: usize) -> f32 {
        let def = &self.def.bodies[body];
        def.jumps.map_or(def.radius, |jumps| jumps.arc_reach(def)) + OBSTACLE_MARGIN * def.cell
    }
}

impl fmt::Debug for Navigation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Navigation").field("bodies", &self.def.bodies).finish_non_exhaustive()
    }
}

/// Does each job, on the caller's thread pool, and returns the results in order.
#[cfg(feature = "parallel")]
pub(super) fn map_jobs<J: Sync, T: Send>(jobs: &[J], work: impl Fn(&J) -> T + Sync + Send) -> Vec<T> {
    use rayon::prelude::*;
    if crate::base::threads::has_workers() {
        jobs.par_iter().map(work).collect()
    } else {
        jobs.iter().map(work).collect()
    }
}

/// Does each job, and returns the results in order.
#[cfg(not(feature = "parallel"))]
pub(super) fn map_jobs<J, T>(jobs: &[J], work: impl Fn(&J) -> T) -> Vec<T> {
    jobs.iter().map(work).collect()
}
