//! A level's navigation: its tiles, and what is worked out from them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::BakeDef;
use super::def::Block;
use super::flight::{FlightGraph, Room};
use super::links::{LinkAttachments, Network};
use super::mesh::{Ground, NavMesh, Search, VisibilityGraph};
use super::tile::{Tile, TileKey, Tiles};
use super::traveller::QueryFilter;
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::collision::{Level, Mesh, Voxels, Winding};

/// How many corners' visible sets one task builds. Less spreads the work more evenly, and sets up more searches.
const CORNERS_PER_TASK: u32 = 256;
/// How far beyond a body's radius an obstacle can change a tile, in voxels. More rebuilds tiles that do not change.
const OBSTACLE_MARGIN: f32 = 5.0;

/// What navigation is baked from. A reference to a [`Mesh`] or to [`Voxels`] turns into one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Terrain<'a> {
    /// Triangles.
    Mesh(&'a Mesh),
    /// Cubes, which can only be flown among. They are in metres with Y up, whatever the game's space.
    Voxels(&'a Voxels),
}

impl<'a> From<&'a Mesh> for Terrain<'a> {
    fn from(mesh: &'a Mesh) -> Self {
        Self::Mesh(mesh)
    }
}

impl<'a> From<&'a Voxels> for Terrain<'a> {
    fn from(voxels: &'a Voxels) -> Self {
        Self::Voxels(voxels)
    }
}

/// The level's triangles, in the library's own space.
pub(super) struct Geometry {
    pub(super) mesh: Mesh,
    pub(super) level: Level,
    pub(super) voxels: Option<Voxels>,
    pub(super) hash: u64,
    /// The closed surfaces, which are found when a tile is first baked.
    #[cfg(feature = "bake")]
    pub(super) shells: std::sync::OnceLock<super::build::Shells>,
}

impl Geometry {
    pub(super) fn new(terrain: Terrain<'_>, def: &BakeDef) -> Result<Self, Error> {
        Ok(match terrain {
            Terrain::Mesh(mesh) => Self::from_parts(Self::convert(mesh, def)?, None),
            Terrain::Voxels(voxels) => Self::from_parts(Mesh::new(), Some(voxels.clone())),
        })
    }

    /// The triangles that are baked, in the library's own space, and counterclockwise from their fronts.
    pub(super) fn convert(given: &Mesh, def: &BakeDef) -> Result<Mesh, Error> {
        let mut mesh = Mesh::new();
        for (index, corners) in given.triangles().enumerate() {
            if given.layers[index] & def.layers == 0 {
                continue;
            }
            let [a, b, c] = corners.map(|corner| def.space.point_in("mesh", corner));
            let [a, b, c] = [a?, b?, c?];
            let is_reversed = match given.windings[index] {
                _ if def.is_navmesh => (b - a).cross(c - a).y < 0.0,
                Winding::CrossProduct => def.space.is_mirrored(),
                Winding::Game => def.space.is_clockwise(),
            };
            mesh.push(if is_reversed { [a, c, b] } else { [a, b, c] }, Mesh::DEFAULT_LAYER);
        }
        Ok(mesh)
    }

    pub(super) fn from_parts(mesh: Mesh, voxels: Option<Voxels>) -> Self {
        Self {
            level: Level::new(&mesh),
            hash: Self::hash_of(&mesh, voxels.as_ref()),
            voxels,
            mesh,
            #[cfg(feature = "bake")]
            shells: std::sync::OnceLock::new(),
        }
    }

    pub(super) fn hash_of(mesh: &Mesh, voxels: Option<&Voxels>) -> u64 {
        hash(&(&mesh.triangles, voxels))
    }
}

/// One body's mesh.
#[derive(Clone)]
pub(super) struct BodyMesh {
    pub(super) tiles: Tiles,
    pub(super) navmesh: Arc<NavMesh>,
    pub(super) attachments: LinkAttachments,
    /// The visibility graph depends on both the navmesh and the attachments.
    pub(super) visibility: Arc<VisibilityGraph>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Obstacles {
    pub(super) blocks: BTreeMap<u32, Block>,
    pub(super) added: u32,
    #[serde(rename = "is_sky_stale")]
    pub(super) is_flight_graph_dirty: bool,
    /// The tiles that are waiting to be rebuilt, each with its body.
    #[serde(rename = "stale")]
    pub(super) dirty: BTreeSet<(u8, TileKey)>,
    /// The dirty tiles, in the order that they will be rebuilt.
    pub(super) queue: std::collections::VecDeque<(u8, TileKey)>,
    /// The tiles that have been rebuilt, and are not in use yet.
    #[serde(skip)]
    pub(super) ready: BTreeMap<(u8, TileKey), Arc<Tile>>,
}

/// Where bodies of one or more sizes can go on a level.
///
/// Queries only read it, so any number of threads can ask at once. A clone shares the tiles, and is the way to keep
/// a state for rollback.
#[derive(Clone)]
pub struct Navigation {
    pub(super) def: BakeDef,
    pub(super) geometry: Arc<Geometry>,
    /// A hash of all that went into the tiles. Files keep it, since a later version may have more settings to hash.
    pub(super) origin: u64,
    /// One mesh for each body.
    pub(super) meshes: Vec<BodyMesh>,
    /// Each airspace's rooms, as they were baked.
    pub(super) rooms: Arc<Vec<Vec<Room>>>,
    pub(super) flight_graph: Arc<FlightGraph>,
    pub(super) network: Network,
    pub(super) obstacles: Obstacles,
    /// What looked wrong with the level when it was baked.
    pub(super) warnings: Vec<String>,
}

impl Navigation {
    /// Navigation with no mesh, for a level that has only waypoints.
    pub fn without_mesh(def: &BakeDef) -> Result<Self, Error> {
        def.check()?;
        let tiles = vec![Tiles::new(); def.bodies.len()];
        Ok(Self::assemble(
            def.clone(),
            Geometry::new((&Mesh::new()).into(), def)?,
            (tiles, vec![Vec::new(); def.airspaces.len()]),
            Network::default(),
            Obstacles::default(),
        ))
    }

    pub(super) fn assemble(
        def: BakeDef,
        geometry: Geometry,
        (tiles, rooms): (Vec<Tiles>, Vec<Vec<Room>>),
        network: Network,
        obstacles: Obstacles,
    ) -> Self {
        let meshes = tiles.into_iter().map(|tiles| BodyMesh {
            tiles,
            navmesh: Arc::default(),
            attachments: LinkAttachments::default(),
            visibility: Arc::default(),
        });
        let geometry = Arc::new(geometry);
        let rooms = Arc::new(rooms);
        let mut navigation = Self {
            origin: hash(&(&def, geometry.hash)),
            def,
            geometry,
            meshes: meshes.collect(),
            rooms,
            flight_graph: Arc::default(),
            network,
            obstacles,
            warnings: Vec::new(),
        };
        navigation.rebuild_flight_graph();
        for body in 0..navigation.meshes.len() {
            navigation.rebuild_navmesh(body);
            let filter = QueryFilter::any(body, &navigation.def);
            let corners = navigation.meshes[body].navmesh.corners.len() as u32;
            map_jobs(&Vec::from_iter((0..corners).step_by(CORNERS_PER_TASK as usize)), |&first| {
                let ground = Ground::new(&navigation, &filter, 0.0);
                Search::default().prepare(&ground, first..corners.min(first + CORNERS_PER_TASK));
            });
        }
        navigation
    }

    /// Works out again all that depends on the rooms and the obstacles.
    pub(super) fn rebuild_flight_graph(&mut self) {
        self.flight_graph = Arc::new(FlightGraph::new(self));
        self.obstacles.is_flight_graph_dirty = false;
    }

    /// Works out again all that depends on a body's tiles.
    pub(super) fn rebuild_navmesh(&mut self, body: usize) {
        let navmesh = NavMesh::new(&self.meshes[body].tiles, &self.def.bodies[body], self.def.tile_cells);
        let mut attachments = LinkAttachments::default();
        for waypoint in &self.network.waypoints {
            attachments.push(self.attachment(body, &navmesh, *waypoint));
        }
        let body_mesh = &mut self.meshes[body];
        body_mesh.navmesh = Arc::new(navmesh);
        body_mesh.attachments = attachments;
        body_mesh.visibility = Arc::default();
    }

    /// The tiles of a body's mesh that come within `margin` metres of a block, seen from above.
    pub(super) fn tiles_near(&self, body: usize, block: &Block, margin: f32) -> Vec<TileKey> {
        let (min, max) = block.bounds();
        let side = self.def.bodies[body].cell * f32::from(self.def.tile_cells);
        let [first, last] =
            [min - margin, max + margin].map(|corner| [corner.x, corner.z].map(|at| (at / side).floor() as i32));
        let columns = self.meshes[body].tiles.range(first..=last).map(|(key, _)| *key);
        columns.filter(|key| (first[1]..=last[1]).contains(&key[1])).collect()
    }

    /// The axes and units that it was baked with.
    pub fn space(&self) -> crate::host::Space {
        self.def.space
    }

    /// How many tiles are waiting to be rebuilt round obstacles. All the airspaces together count as one.
    pub fn stale_tiles(&self) -> usize {
        self.obstacles.queue.len() + usize::from(self.obstacles.is_flight_graph_dirty)
    }

    /// A hash of all that a path depends on.
    pub(crate) fn topology_hash(&self) -> u64 {
        let tiles =
            self.meshes.iter().enumerate().flat_map(|(body, body_mesh)| {
                body_mesh.tiles.iter().map(move |(key, tile)| hash(&(body, key, tile.hash)))
            });
        hash(&(
            &self.def,
            self.geometry.hash,
            &self.network,
            self.flight_graph.blocks_hash(),
            tiles.fold(0, u64::wrapping_add),
        ))
    }

    /// A hash of all that a path depends on, now or after the pending rebuilds.
    pub(crate) fn state_hash(&self) -> u64 {
        hash(&(self.topology_hash(), &self.obstacles, &self.obstacles.ready))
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

    /// The tiles that an obstacle bears on, which include those where it erodes the floor.
    pub(super) fn tiles_under(&self, body: usize, block: &Block) -> Vec<TileKey> {
        let def = &self.def.bodies[body];
        self.tiles_near(body, block, def.radius + OBSTACLE_MARGIN * def.cell)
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
    jobs.par_iter().map(work).collect()
}

/// Does each job, and returns the results in order.
#[cfg(not(feature = "parallel"))]
pub(super) fn map_jobs<J, T>(jobs: &[J], work: impl Fn(&J) -> T) -> Vec<T> {
    jobs.iter().map(work).collect()
}
