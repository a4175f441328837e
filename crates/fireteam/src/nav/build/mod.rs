//! Bakes a level tile by tile, and rebuilds tiles round obstacles.

mod bands;
mod chunks;
mod convex;
mod cut;
mod diagnose;
mod flat;
mod floors;
mod gaps;
mod grid;
mod heightfield;
mod obstacles;
mod rebuild;
mod regions;
mod sheet;
mod tile_builder;
mod winding;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

pub use obstacles::ObstacleId;

use super::edits::Edits;
use super::flight::{Lattice, voxelise};
use super::geometry::Geometry;
use super::links::Network;
use super::navigation::map_jobs;
use super::tile::{MAX_CELLS, MAX_TILES, Tile, TileKey, Tiles};
use super::{BakeDef, Navigation, Terrain};
use crate::base::error::Error;
use crate::collision::{Mesh, bounds_of};
use tile_builder::TileBuilder;

const INSIDE_OUT: &str = "it is inside out: its faces are reversed, so its floors look down. Flip its normals before \
    exporting it. For triangles from an engine, bake in that engine's `Space`, and for Godot's, set `clockwise`";

impl Navigation {
    /// Works out where each body can walk, and where there is room to fly. A floor is a triangle whose front faces up,
    /// and the [`Space`](crate::Space) says which side is the front.
    ///
    /// A level that is inside out, on which no body can stand, or that is too large, is an error that names the likely
    /// cause. Lesser doubts are in the [`report`](Self::report).
    pub fn bake<'a>(terrain: impl Into<Terrain<'a>>, def: &BakeDef) -> Result<Self, Error> {
        Self::bake_with_progress(terrain, def, |_, _| {})
    }

    /// Bakes as [`bake`](Self::bake) does, telling `progress` how many tiles are done and how many there are.
    /// `progress` may be called from any thread.
    pub fn bake_with_progress<'a>(
        terrain: impl Into<Terrain<'a>>,
        def: &BakeDef,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Self, Error> {
        Self::bake_unless_cancelled(terrain, def, progress, &AtomicBool::new(false))
    }

    /// Bakes as [`bake_with_progress`](Self::bake_with_progress) does. Once any thread has set `cancel`, no more tiles or
    /// airspaces are begun, and the result is [`Error::Cancelled`].
    pub fn bake_unless_cancelled<'a>(
        terrain: impl Into<Terrain<'a>>,
        def: &BakeDef,
        progress: impl Fn(usize, usize) + Sync,
        cancel: &AtomicBool,
    ) -> Result<Self, Error> {
        def.check()?;
        let geometry = Geometry::new(terrain.into(), def)?;
        let level = &geometry.level;
        if winding::is_inside_out(level, level, def) {
            return Err(Error::invalid("level", INSIDE_OUT));
        }
        let warnings = def.bodies.first().map_or(Vec::new(), |body| diagnose::warnings(level.mesh(), body));
        let refuse =
            |problem: &str| Error::invalid("level", [&[problem.to_owned()], &warnings[..]].concat().join("; "));

        let mut jobs = Vec::new();
        for body in 0..def.bodies.len() {
            let keys = tiles_with_floor(level.mesh(), def, body);
            let too_large = || {
                refuse(&format!(
                    "it needs more than the limit of {MAX_TILES} tiles, or lies over {MAX_CELLS} voxels from the origin"
                ))
            };
            jobs.extend(keys.ok_or_else(too_large)?.into_iter().map(|key| (body, key)));
        }
        let baked = bake_tiles(&TileBuilder { def, level, obstacles: &[] }, &jobs, progress, cancel)?;
        if !def.bodies.is_empty() && baked.iter().all(|tile| tile.polygons.is_empty()) {
            return Err(refuse("there is nowhere on it to stand"));
        }
        let lattices = Lattice::all(def);
        let sizes = def.flight_sizes().flat_map(|radius| lattices.iter().map(move |lattice| (lattice, radius)));
        let rooms = map_until(cancel, &Vec::from_iter(sizes), |&(lattice, radius)| {
            voxelise(lattice, lattice.whole(), radius, level, geometry.voxels.as_ref())
        })?;
        if !rooms.is_empty() && rooms.iter().all(Vec::is_empty) {
            return Err(refuse("there is no room to fly in any airspace: try a smaller spacing or radius"));
        }
        let mut tiles = vec![Tiles::new(); def.bodies.len()];
        for ((body, key), tile) in jobs.into_iter().zip(baked) {
            tiles[body].insert(key, tile);
        }
        let edits = Edits::none(&geometry);
        Ok(Self {
            warnings,
            ..Self::assemble(def.clone(), (geometry, edits), (tiles, rooms), Network::default(), Default::default())
        })
    }
}

/// Bakes each of these tiles for its body. Tiles that hold only the same level planes share one bake.
fn bake_tiles(
    builder: &TileBuilder<'_>,
    jobs: &[(usize, TileKey)],
    progress: impl Fn(usize, usize) + Sync,
    cancel: &AtomicBool,
) -> Result<Vec<Arc<Tile>>, Error> {
    let planes = map_until(cancel, jobs, |&(body, key)| builder.planes_alone(body, key))?;
    let mut distinct = Vec::new();
    let mut first_with_planes = BTreeMap::new();
    // For each job, its place in `distinct`.
    let mut sources = Vec::new();
    for (&(body, key), planes) in jobs.iter().zip(planes) {
        let next = distinct.len();
        let source = planes.map_or(next, |planes| *first_with_planes.entry((body, planes)).or_insert(next));
        if source == next {
            distinct.push((body, key));
        }
        sources.push(source);
    }

    let done = AtomicUsize::new(0);
    let baked = map_until(cancel, &distinct, |&(body, key)| {
        let tile = Arc::new(builder.bake(body, key));
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, distinct.len());
        tile
    })?;
    Ok(sources.into_iter().map(|source| baked[source].clone()).collect())
}

/// Does each job, unless the bake is cancelled before the last has begun.
fn map_until<J: Sync, T: Send>(
    cancel: &AtomicBool,
    jobs: &[J],
    work: impl Fn(&J) -> T + Sync + Send,
) -> Result<Vec<T>, Error> {
    let results = map_jobs(jobs, |job| (!cancel.load(Ordering::Relaxed)).then(|| work(job)));
    results.into_iter().collect::<Option<_>>().ok_or(Error::Cancelled)
}

/// The tiles that the box of some floor triangle touches, unless they are too many or too far out.
fn tiles_with_floor(mesh: &Mesh, def: &BakeDef, body: usize) -> Option<BTreeSet<TileKey>> {
    let is_floor = def.bodies[body].floor_test();
    let mut keys = BTreeSet::new();
    for &triangle in mesh.triangles.iter().filter(|triangle| is_floor(triangle)) {
        let [min, max] = bounds_of(triangle);
        if min.abs().max(max.abs()).with_y(0.0).max_element() / def.bodies[body].cell > MAX_CELLS as f32 {
            return None;
        }
        let [first, last] = def.corner_keys(body, [min, max]);
        for key in (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |z| [x, z])) {
            if keys.insert(key) && keys.len() > MAX_TILES {
                return None;
            }
        }
    }
    Some(keys)
}
