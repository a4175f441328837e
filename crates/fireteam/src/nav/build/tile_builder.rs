//! One tile: triangles to voxels, to floors, to regions, and then through `rerecast` to outlines and polygons.

use std::collections::BTreeSet;
use std::error::Error;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rerecast::{BuildContoursFlags, Contour, DetailNavmesh};

use super::bands::{self, Band};
use super::flat::{self, Plane};
use super::floors::Floors;
use super::grid::{FLOOR, Grid, MAX_CORNERS, OTHER_BAND};
use super::regions::{self, RegionDef};
use crate::base::hash::hash;
use crate::base::math::{self, Vec3};
use crate::collision::{Bounds, Face, Level, touch};
use crate::nav::BakeDef;
use crate::nav::def::Block;
use crate::nav::obstacle::{Obstacle, sides};
use crate::nav::tile::{Area, Tile, TileKey};

/// How many voxels high one band can be. `rerecast` keeps heights in 16 bits.
const MAX_BAND_VOXELS: f32 = 60_000.0;
/// How far a grid's bottom is below its lowest floor, in voxels. The fraction keeps round heights off the boundaries
/// between voxels, where rounding would send one floor to either side.
const BOTTOM_OFFSET: f32 = 1.9;
/// Where in a voxel a band is split, as a share of its height. Floors lie a tenth of a voxel above each whole number of
/// voxels, so this is as far from any floor as can be.
const SPLIT_OFFSET: f32 = 0.6;
/// The smallest region that is kept, in square radii. Less keeps ledges that nobody can use.
const MIN_REGION_AREA: u32 = 4;
/// How far apart the detail mesh samples the floor, in voxel widths. Less follows bumps better, and takes more triangles.
const DETAIL_SPACING: f32 = 8.0;
/// How far the detail mesh may be from the floor, in voxel heights. Less takes more triangles.
pub(super) const DETAIL_ERROR: f32 = 2.0;
/// For each try at a tile: the area in voxels below which regions are merged, and how far in voxels an outline may
/// stray. `rerecast` now and then fails on one outline, and rarely on another of the same floor. Later tries make more
/// polygons.
const TRIES: [(u32, f32); 4] = [(u32::MAX, 1.3), (400, 1.0), (0, 0.8), (0, 0.0)];

/// Why a tile lacks some or all of its floor. The tile keeps the message.
#[derive(Debug, thiserror::Error)]
pub(super) enum TileError {
    #[error("the voxeliser gave up")]
    Panicked,
    #[error("its polygons came out broken")]
    BrokenPolygons,
    #[error("it has too many floors close above each other")]
    TooManyFloors,
    #[error("it has over 65,536 corners: use smaller tiles")]
    TooManyCorners,
    #[error(transparent)]
    Recast(Box<dyn Error>),
}

impl TileError {
    pub(super) fn recast(error: impl Error + 'static) -> Self {
        Self::Recast(Box::new(error))
    }
}

/// All that a tile is baked from.
pub(super) struct TileBuilder<'a> {
    pub(super) def: &'a BakeDef,
    pub(super) level: &'a Level,
    pub(super) obstacles: &'a [&'a Obstacle],
}

/// What came of baking a band.
enum Outcome {
    Baked(Tile),
    /// The band does not fit in one grid, and these halves take its place.
    Split([Band; 2]),
}

impl TileBuilder<'_> {
    /// Bakes one tile. A tile that cannot be baked, wholly or in part, says why.
    pub(super) fn bake(&self, body: usize, key: TileKey) -> Tile {
        let grid = Grid::new(&self.def.bodies[body], key, self.def.tile_cells);
        let bounds = self.def.tile_bounds(body, key);
        let triangles = Vec::from_iter(self.level.within(bounds).iter().map(Face::corners));
        let is_bare = self.obstacles.is_empty() && !self.has_area(bounds);
        if let Some(tile) = is_bare.then(|| super::sheet::tile(&grid, &triangles, self.level)).flatten() {
            return tile.hashed();
        }

        let mut tile = Tile::default();
        let mut pending = vec![Band::WHOLE_TILE];
        while let Some(band) = pending.pop() {
            match self.bake_band(grid, key, &triangles, &band) {
                Ok(Outcome::Baked(part)) => {
                    if let Err(cause) = bands::weld(&mut tile, part, 2.0 * grid.cell_height) {
                        tile.failure = Some(cause.to_string());
                    }
                }
                Ok(Outcome::Split(halves)) => pending.extend(halves),
                Err(cause) => tile.failure = Some(cause.to_string()),
            }
        }
        tile.hashed()
    }

    /// The level planes that a tile holds, if it holds nothing else and no area touches it.
    pub(super) fn planes_alone(&self, body: usize, key: TileKey) -> Option<BTreeSet<Plane>> {
        let bounds = self.def.tile_bounds(body, key);
        if self.has_area(bounds) { None } else { flat::planes(self.level, bounds) }
    }

    /// Bakes a tile whose triangles have changed in play.
    pub(super) fn bake_edited(&self, body: usize, key: TileKey) -> Arc<Tile> {
        Arc::new(Tile { is_carved: true, ..self.bake(body, key) })
    }

    /// A hash of all that a tile with no obstacles is baked from.
    pub(super) fn input_hash(&self, body: usize, key: TileKey) -> u64 {
        let BakeDef { bodies, tile_cells, is_navmesh, .. } = self.def;
        let faces = self.level.hash_within(self.def.tile_bounds(body, key));
        hash(&(&bodies[body], tile_cells, is_navmesh, Vec::from_iter(self.area_blocks()), faces))
    }

    fn has_area(&self, bounds: Bounds) -> bool {
        self.area_blocks().any(|(_, block)| touch(block.bounds().into(), bounds))
    }

    /// Each area's volumes, with the number that the floor in them gets.
    fn area_blocks(&self) -> impl Iterator<Item = (u8, Block)> {
        let volumes = self
            .def
            .areas
            .iter()
            .zip(1..)
            .flat_map(|(area, number)| area.volumes.iter().map(move |volume| (number, volume)));
        volumes.filter_map(|(number, volume)| Some((number, volume.to_block(&self.def.space).ok()?)))
    }

    fn bake_band(
        &self,
        grid: Grid<'_>,
        key: TileKey,
        triangles: &[[Vec3; 3]],
        band: &Band,
    ) -> Result<Outcome, TileError> {
        let mut failure = TileError::Panicked;
        for (merge_area, max_error) in TRIES {
            match catch_unwind(AssertUnwindSafe(|| self.try_band(grid, triangles, band, merge_area, max_error))) {
                Ok(Ok(Outcome::Baked(tile))) if !tile.is_sound(key, self.def.tile_cells) => {
                    failure = TileError::BrokenPolygons;
                }
                Ok(Ok(outcome)) => return Ok(outcome),
                Ok(Err(error)) => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }

    fn try_band(
        &self,
        mut grid: Grid<'_>,
        triangles: &[[Vec3; 3]],
        band: &Band,
        merge_area: u32,
        max_error: f32,
    ) -> Result<Outcome, TileError> {
        let body = grid.body;
        // The floor can climb a step in each voxel of the border, and must still have its ceiling there.
        let margin = f32::from(grid.border) * body.step + 2.0 * body.height;
        let reach = band.heights.start - margin..band.heights.end + margin;
        let is_in_reach =
            |[a, b, c]: &[Vec3; 3]| a.max(*b).max(*c).y >= reach.start && a.min(*b).min(*c).y <= reach.end;
        let triangles: Vec<[Vec3; 3]> = triangles.iter().copied().filter(is_in_reach).collect();
        let Some(floors) = floor_heights(&grid, &triangles, &reach) else { return Ok(Outcome::Baked(Tile::default())) };

        // The bottom is a whole number of voxels from the same height in every tile, so that neighbours agree.
        let bottom = ((floors.start / grid.cell_height).floor() - BOTTOM_OFFSET) * grid.cell_height;
        grid.origin.y = band.grid_bottom.unwrap_or(bottom);
        let height = floors.end - grid.origin.y + 2.0 * body.height;
        if height > MAX_BAND_VOXELS * grid.cell_height {
            return halve(&grid, band, &floors, None);
        }
        let solid = grid.voxelise(&triangles, height);
        let Some(mut found) = grid.floors(solid, height, self.def.is_navmesh) else {
            return halve(&grid, band, &floors, Some(grid.origin.y));
        };
        let is_carved = self.mark_floor(&grid, &mut found);
        let has_seam = mark_other_bands(&grid, &mut found, band);
        let min_island = MIN_REGION_AREA * u32::from(grid.radius).pow(2);
        let def = RegionDef { border: grid.border, min_island, merge_below: merge_area };
        let is_in_solid = |cell, height| !self.def.is_navmesh && grid.is_in_solid(cell, height, self.level);
        if !regions::divide(&mut found, &def, is_in_solid) {
            return Err(TileError::TooManyCorners);
        }
        let tile = polygonise(&grid, &found, has_seam, max_error)?;
        Ok(Outcome::Baked(Tile { is_carved, ..tile }))
    }

    /// Takes away the floor that the body cannot be on, and gives the rest its areas. Returns whether an obstacle took any.
    fn mark_floor(&self, grid: &Grid<'_>, floors: &mut Floors) -> bool {
        let body = grid.body;
        let clearance = body.cell / 2.0 + if self.def.is_navmesh { body.radius } else { 0.0 };
        let mut is_carved = false;
        for obstacle in self.obstacles {
            is_carved |= grid.paint(&mut floors.field, obstacle, (body.crouched, -body.step), clearance, |_| 0);
        }
        if !self.def.is_navmesh {
            grid.erode(floors);
        }
        for (number, block) in self.area_blocks() {
            grid.paint(
                &mut floors.field,
                &Obstacle::new(block, Vec::new()),
                (grid.cell_height, 2.0 * grid.cell_height),
                0.0,
                |old| old & (FLOOR | Area::LOW) | number,
            );
        }
        is_carved
    }
}

/// From the lowest floor over the grid to the highest, of those within `reach`.
fn floor_heights(grid: &Grid<'_>, triangles: &[[Vec3; 3]], reach: &Range<f32>) -> Option<Range<f32>> {
    let is_floor = grid.body.floor_test();
    let floors = triangles.iter().filter(|triangle| is_floor(triangle));
    floors
        .map(|triangle| overlap(&grid.floor_heights(*triangle), reach))
        .filter(|heights| heights.start <= heights.end)
        .reduce(|a, b| math::min(a.start, b.start)..math::max(a.end, b.end))
}

fn overlap(a: &Range<f32>, b: &Range<f32>) -> Range<f32> {
    math::max(a.start, b.start)..math::min(a.end, b.end)
}

/// Splits a band in the middle of its floors.
fn halve(grid: &Grid<'_>, band: &Band, floors: &Range<f32>, grid_bottom: Option<f32>) -> Result<Outcome, TileError> {
    let own = overlap(floors, &band.heights);
    let middle = ((own.start.midpoint(own.end) / grid.cell_height).floor() + SPLIT_OFFSET) * grid.cell_height;
    if !(own.start < middle && middle < own.end) {
        return Err(TileError::TooManyFloors);
    }
    Ok(Outcome::Split(band.split(middle, grid_bottom)))
}

/// Gives the floor above and below a band an area of its own. Returns whether there is any.
fn mark_other_bands(grid: &Grid<'_>, floors: &mut Floors, band: &Band) -> bool {
    let mut has_seam = false;
    for (span, area) in floors.field.spans.iter().zip(&mut floors.field.areas) {
        if area.is_walkable() && !band.heights.contains(&grid.height(span.y)) {
            *area = OTHER_BAND;
            has_seam = true;
        }
    }
    if has_seam {
        // `rerecast` takes the edge of eroded floor for one between areas, and would leave it as jagged as the seam.
        floors.unlink_closed();
    }
    has_seam
}

/// Turns the regions that belong to a band into polygons.
fn polygonise(grid: &Grid<'_>, floors: &Floors, has_seam: bool, max_error: f32) -> Result<Tile, TileError> {
    // Two bands meet corner to corner only if neither smooths the seam between them.
    let flags = if has_seam { BuildContoursFlags::TESSELLATE_AREA_EDGES } else { BuildContoursFlags::empty() };
    let mut outlines = floors.field.build_contours(max_error, 1, flags);
    outlines.contours.retain(|outline| outline.area != OTHER_BAND && !is_inside_out(outline));
    let polygons = outlines.into_polygon_mesh(MAX_CORNERS).map_err(TileError::recast)?;
    let detail =
        DetailNavmesh::new(&polygons, &floors.field, DETAIL_SPACING * grid.body.cell, DETAIL_ERROR * grid.cell_height);
    let detail = detail.map_err(TileError::recast)?;
    Ok(grid.tile(&polygons, &detail))
}

/// Smoothing can do this to the outline of a sliver of floor.
fn is_inside_out(outline: &Contour) -> bool {
    let corners = Vec::from_iter(outline.vertices.iter().map(|(at, _)| [at.x, at.z].map(i64::from)));
    sides(&corners).map(|(from, to)| from[1] * to[0] - from[0] * to[1]).sum::<i64>() < 0
}
