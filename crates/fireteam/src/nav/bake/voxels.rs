//! One tile, through `rerecast`: triangles to voxels, to regions, to polygons.
#![allow(clippy::disallowed_types)] // `rerecast` takes `Vec3A`, and only adds and scales it here

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3A;
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, DetailNavmesh, HeightfieldBuilder, PolygonNavmesh,
};

use crate::math::{self, Vec3};
use crate::nav::def::Block;
use crate::nav::navigation::Geometry;
use crate::nav::tile::{Area, Tile, TileKey, TilePolygon};
use crate::nav::{BakeDef, BodyDef};

/// `rerecast` takes an area of zero as no floor, so ours all have this bit.
const FLOOR: u8 = 64;
/// How many voxels high a tile can be. What is above that is left out.
const MAX_LEVELS: f32 = 60_000.0;
const MAX_CORNERS: u16 = 12;
/// For each try at a tile: the area in voxels below which regions are merged, and how far in voxels an outline may
/// stray. `rerecast` now and then fails on one outline, and rarely on another of the same floor.
const TRIES: [(u16, f32); 4] = [(u16::MAX, 1.3), (400, 1.0), (0, 0.8), (0, 0.0)];

type Failure = Box<dyn Error>;

pub(super) fn floor_test(body: &BodyDef) -> impl Fn(&[Vec3; 3]) -> bool + use<> {
    // A ramp that was built at exactly the limit is within it.
    let least = math::cos(body.slope.to_radians()) - 1e-4;
    move |&[a, b, c]| (b - a).cross(c - a).try_normalize().is_some_and(|normal| normal.y >= least)
}

pub(super) struct Oven<'a> {
    pub(super) def: &'a BakeDef,
    pub(super) geometry: &'a Geometry,
    pub(super) obstacles: &'a [Block],
}

/// A tile's voxels. Its coordinates are from its own corner, border included, so that it is as exact far from the
/// origin as near it.
struct Grid<'a> {
    body: &'a BodyDef,
    origin: Vec3,
    cells: u16,
    border: u16,
    /// A voxel's height.
    level: f32,
}

impl Oven<'_> {
    /// A tile that cannot be baked is empty, and says why.
    pub(super) fn bake(&self, body: usize, key: TileKey) -> Tile {
        let mut failure = String::new();
        for (merge, stray) in TRIES {
            match catch_unwind(AssertUnwindSafe(|| self.try_bake(&self.def.bodies[body], key, merge, stray))) {
                Ok(Ok(tile)) => return tile,
                Ok(Err(error)) => failure = error.to_string(),
                Err(_) => failure = "the voxeliser gave up".to_owned(),
            }
        }
        Tile { failure: Some(failure), ..Tile::default() }
    }

    fn try_bake(&self, body: &BodyDef, key: TileKey, merge: u16, stray: f32) -> Result<Tile, Failure> {
        // A wall fills any voxel that it touches, which keeps the mesh half of one away already.
        let radius = math::max((body.radius / body.cell - 0.5).ceil(), 1.0) as u16;
        let (cells, border) = (self.def.tile_cells, radius + 3);
        let [x, z] = key.map(|at| (f64::from(at * i32::from(cells) - i32::from(border)) * f64::from(body.cell)) as f32);
        // A span's headroom is a byte, which must hold the body's height.
        let level = math::max(math::min(body.cell / 2.0, body.height / 16.0), body.height / 200.0);
        let mut grid = Grid { body, origin: Vec3::new(x, 0.0, z), cells, border, level };

        let Some(mut field) = grid.voxelise(self.geometry, self.def.is_navmesh)? else { return Ok(Tile::default()) };
        let (mut is_carved, berth) = (false, body.cell / 2.0 + if self.def.is_navmesh { body.radius } else { 0.0 });
        for block in self.obstacles {
            is_carved |= grid.paint(&mut field, block, (body.crouched, -body.step), berth, |_| 0);
        }
        if !self.def.is_navmesh {
            grid.erode(&mut field, radius);
        }
        for (at, area) in self.def.areas.iter().enumerate() {
            for block in area.volumes.iter().filter_map(|volume| volume.taken_in(&self.def.space).ok()) {
                grid.paint(&mut field, &block, (level, 2.0 * level), 0.0, |old| {
                    old & (FLOOR | Area::LOW) | (at as u8 + 1)
                });
            }
        }

        field.build_distance_field();
        field.build_regions(border, 4 * radius * radius, merge)?;
        let mut outlines = field.build_contours(stray, 0, BuildContoursFlags::empty());
        if !super::holes::join(&mut outlines.contours) {
            return Err("a hole in its floor could not be cut out".into());
        }
        let polygons = outlines.into_polygon_mesh(MAX_CORNERS)?;
        let relief = DetailNavmesh::new(&polygons, &field, 8.0 * body.cell, 2.0 * level)?;
        let tile = grid.tile(&polygons, &relief);
        let tile = Tile { is_carved, hash: crate::hash::hash(&(&tile.vertices, &tile.polygons)), ..tile };
        if tile.is_sound(key, cells) { Ok(tile) } else { Err("its polygons came out broken".into()) }
    }
}

impl Grid<'_> {
    /// Also sets the height of the grid's floor.
    fn voxelise(&mut self, geometry: &Geometry, is_navmesh: bool) -> Result<Option<CompactHeightfield>, Failure> {
        let (body, side) = (self.body, f32::from(self.cells + 2 * self.border) * self.body.cell);
        let (min, max) = (self.origin.with_y(f32::MIN), (self.origin + side).with_y(f32::MAX));
        let triangles: Vec<[Vec3; 3]> =
            geometry.level.within(min, max).into_iter().map(|at| geometry.mesh.triangles[at as usize]).collect();
        let is_floor = floor_test(body);
        let heights =
            triangles.iter().filter(|triangle| is_floor(triangle)).flatten().map(|corner| (corner.y, corner.y));
        let Some((low, high)) = heights.reduce(|a, b| (math::min(a.0, b.0), math::max(a.1, b.1))) else {
            return Ok(None);
        };
        // On the same steps in every tile, so that neighbours agree. The offset keeps round heights off those steps,
        // where rounding would send one floor to either side.
        self.origin.y = ((low / self.level).floor() - 1.9) * self.level;
        let top = math::min(high + 2.0 * body.height - self.origin.y, MAX_LEVELS * self.level);

        let aabb = Aabb3d { min: Vec3::ZERO, max: Vec3::new(side, top, side) };
        let mut field = HeightfieldBuilder { aabb, cell_size: body.cell, cell_height: self.level }.build()?;
        let (headroom, step) = (self.levels(body.crouched), (body.step / self.level + 1e-3) as u16);
        for triangle in &triangles {
            let area = AreaType(if is_floor(triangle) { FLOOR } else { 0 });
            field.rasterize_triangle(triangle.map(|corner| Vec3A::from(corner - self.origin)), area, step)?;
        }
        field.filter_low_hanging_walkable_obstacles(step);
        if !is_navmesh {
            field.filter_ledge_spans(headroom, step);
        }
        field.filter_walkable_low_height_spans(headroom);
        Ok(Some(field.into_compact(headroom, step)?))
    }

    /// The voxels of headroom that a height needs. A floor and a ceiling each lose part of one.
    fn levels(&self, height: f32) -> u16 {
        (height / self.level - 1.5).ceil() as u16
    }

    /// Changes the area of the floor in a block, which is grown downwards, upwards and sideways by these amounts.
    /// Returns whether there was any.
    fn paint(
        &self,
        field: &mut CompactHeightfield,
        block: &Block,
        (down, up): (f32, f32),
        sideways: f32,
        change: impl Fn(u8) -> u8,
    ) -> bool {
        let (cell, centre, (min, max)) = (self.body.cell, block.centre - self.origin, block.bounds());
        let range = |min: f32, max: f32| {
            ((min / cell - 1.0) as u16).min(field.width)..((max / cell + 2.0) as u16).min(field.width)
        };
        let (min, max, mut changed) = (min - self.origin, max - self.origin, false);
        for (x, z) in range(min.x, max.x).flat_map(|x| range(min.z, max.z).map(move |z| (x, z))) {
            let (dx, dz) = ((f32::from(x) + 0.5) * cell - centre.x, (f32::from(z) + 0.5) * cell - centre.z);
            let (across, along) = (dx * block.cos + dz * block.sin, dz * block.cos - dx * block.sin);
            if across.abs() > block.half.x + sideways || along.abs() > block.half.z + sideways {
                continue;
            }
            for span in field.cell_at(x, z).index_range() {
                let height = f32::from(field.spans[span].y) * self.level;
                if field.areas[span].0 != 0 && (min.y - down..=max.y + up).contains(&height) {
                    (field.areas[span].0, changed) = (change(field.areas[span].0), true);
                }
            }
        }
        changed
    }

    /// Keeps the floor that is a radius from any wall, and marks as low what is within a radius of a low ceiling.
    fn erode(&self, field: &mut CompactHeightfield, radius: u16) {
        let standing = self.levels(self.body.height);
        let is_low = |field: &CompactHeightfield, span: usize| {
            field.areas[span].0 != 0 && u16::from(field.spans[span].height()) < standing
        };
        if !(0..field.spans.len()).any(|span| is_low(field, span)) {
            return field.erode_walkable_area(radius);
        }
        let upright = (0..field.spans.len())
            .map(|span| if is_low(field, span) { AreaType(0) } else { field.areas[span] })
            .collect();
        field.erode_walkable_area(radius);
        let crouched = std::mem::replace(&mut field.areas, upright);
        field.erode_walkable_area(radius);
        for (area, crouched) in
            field.areas.iter_mut().zip(crouched).filter(|(area, crouched)| area.0 == 0 && crouched.0 != 0)
        {
            area.0 = crouched.0 | Area::LOW;
        }
    }

    fn tile(&self, mesh: &PolygonNavmesh, relief: &DetailNavmesh) -> Tile {
        let inset = f32::from(self.border);
        // `rerecast` lifts its relief by one voxel.
        let local = |point: Vec3| {
            Vec3::new(
                point.x / self.body.cell - inset,
                point.y + self.origin.y - self.level,
                point.z / self.body.cell - inset,
            )
        };
        let polygon = |((corners, area), part): ((&[u16], &AreaType), &rerecast::SubMesh)| {
            let triangles = &relief.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];
            let corner = |at: u8| local(relief.vertices[part.base_vertex_index as usize + usize::from(at)]);
            TilePolygon {
                corners: corners.iter().rev().copied().filter(|corner| *corner != PolygonNavmesh::NO_INDEX).collect(),
                area: Area(area.0 & !FLOOR),
                relief: triangles.iter().map(|triangle| triangle.map(corner)).collect(),
            }
        };
        Tile {
            vertices: mesh
                .vertices
                .iter()
                .map(|at| ([at.x, at.z], f32::from(at.y) * self.level + self.origin.y))
                .collect(),
            polygons: mesh
                .polygons
                .chunks(MAX_CORNERS.into())
                .zip(&mesh.areas)
                .zip(&relief.meshes)
                .map(polygon)
                .collect(),
            ..Tile::default()
        }
    }
}
