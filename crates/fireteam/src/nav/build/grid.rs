//! One tile's voxel grid: its measures, and the passes over its floor.
#![allow(clippy::disallowed_types)] // `rerecast` takes `Vec3A`, and only adds and scales it here

use std::ops::Range;

use glam::{Vec2, Vec3A};
use rerecast::{Aabb3d, AreaType, CompactHeightfield, DetailNavmesh, Heightfield, HeightfieldBuilder, PolygonNavmesh};

use super::gaps::{self, Clearances};
use super::tile_builder::TileError;
use crate::base::math::{self, Vec3};
use crate::nav::BodyDef;
use crate::nav::navigation::Geometry;
use crate::nav::obstacle::{Obstacle, sides};
use crate::nav::tile::{Area, Tile, TileKey, TilePolygon};

/// `rerecast` takes an area of zero as no floor, so ours all have this bit.
pub(super) const FLOOR: u8 = 64;
/// The area of floor that belongs to the band above or below.
pub(super) const OTHER_BAND: AreaType = AreaType(128);
/// How many corners a polygon can have. More makes fewer polygons, each of which takes longer to cross in a search.
pub(super) const MAX_CORNERS: u16 = 12;
/// The widest gap in a floor that is always walked over, as a share of the body's radius: 0.21 m for a person. More
/// would let a foot through.
const FOOT_SHARE: f32 = 0.7;
/// A step's voxels add up to this much more than the step, so that rounding never makes one at the limit too high.
const STEP_SLACK: f32 = 1.001;
/// How far the cosine of a floor's slope may fall below the limit, so that a ramp built at exactly the limit is floor.
const SLOPE_TOLERANCE: f32 = 1e-4;
/// How many voxels a tile's border has beyond the radius and the widest gap. Recast needs three.
const BORDER_PADDING: u16 = 3;
/// The most voxels to a body's height. A span's headroom is a byte, which must hold the height.
const MAX_BODY_VOXELS: f32 = 200.0;
/// The fewest voxels to a body's height that are aimed for. More measures ceilings more finely, and makes taller grids.
const MIN_BODY_VOXELS: f32 = 16.0;
/// How much headroom rasterising takes from between a floor and a ceiling, in voxels. More lets a body under lower ceilings.
const HEADROOM_LOSS: f32 = 1.5;

pub(super) fn floor_test(body: &BodyDef) -> impl Fn(&[Vec3; 3]) -> bool + use<> {
    let least = math::cos(body.slope.to_radians()) - SLOPE_TOLERANCE;
    move |&[a, b, c]| (b - a).cross(c - a).try_normalize().is_some_and(|normal| normal.y >= least)
}

/// A tile's voxels. Coordinates are from the grid's own corner, border included, so that a tile is as exact far from
/// the origin as near it.
#[derive(Clone, Copy)]
pub(super) struct Grid<'a> {
    pub(super) body: &'a BodyDef,
    pub(super) origin: Vec3,
    cells: u16,
    pub(super) border: u16,
    /// The body's radius, in voxels.
    pub(super) radius: u16,
    /// The widest gap and the highest ledge that the body walks over, in voxels.
    gap: u16,
    step: u16,
    /// A voxel's height, in metres.
    pub(super) cell_height: f32,
}

impl<'a> Grid<'a> {
    /// A grid whose bottom is at height zero.
    pub(super) fn new(body: &'a BodyDef, key: TileKey, cells: u16) -> Self {
        // A wall fills any voxel that it touches, which keeps the mesh half of one away already.
        let radius = math::max((body.radius / body.cell - 0.5).ceil(), 1.0) as u16;
        let gap = (FOOT_SHARE * body.radius / body.cell) as u16;
        let border = radius + gap + BORDER_PADDING;
        let [x, z] = key.map(|at| (f64::from(at * i32::from(cells) - i32::from(border)) * f64::from(body.cell)) as f32);

        let thinnest = body.height / MAX_BODY_VOXELS;
        let usual = math::max(math::min(body.cell / 2.0, body.height / MIN_BODY_VOXELS), thinnest);
        // A step is a whole number of voxels, so that it is as many wherever it starts.
        let step = math::min((body.step / usual).ceil(), (body.step / thinnest).floor());
        let cell_height = if step > 0.0 { STEP_SLACK * body.step / step } else { usual };
        Self { body, origin: Vec3::new(x, 0.0, z), cells, border, radius, gap, step: step as u16, cell_height }
    }

    /// The length of a side, border included, in metres.
    pub(super) fn side(&self) -> f32 {
        f32::from(self.cells + 2 * self.border) * self.body.cell
    }

    /// The lowest and highest that a floor triangle can be over the grid. A long ramp reaches much further.
    pub(super) fn floor_heights(&self, [a, b, c]: [Vec3; 3]) -> Range<f32> {
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3());
        let half_side = f64::from(self.side()) / 2.0;
        let to_middle = (self.origin.as_dvec3() + half_side - a.as_dvec3()).with_y(0.0);
        let middle = f64::from(a.y) - normal.dot(to_middle) / normal.y;
        let rise = half_side * (normal.x.abs() + normal.z.abs()) / normal.y;
        let own_lowest = a.min(b).min(c).y;
        let own_highest = a.max(b).max(c).y;
        let within_own = |height: f64| math::min(math::max(height as f32, own_lowest), own_highest);
        within_own(middle - rise)..within_own(middle + rise)
    }

    /// Voxelises the triangles up to `height` metres above the grid's bottom, and marks where the body can stand.
    pub(super) fn voxelise(
        &self,
        triangles: &[[Vec3; 3]],
        height: f32,
        is_navmesh: bool,
    ) -> Result<Heightfield, TileError> {
        let aabb = Aabb3d { min: Vec3::ZERO, max: Vec3::new(self.side(), height, self.side()) };
        let builder = HeightfieldBuilder { aabb, cell_size: self.body.cell, cell_height: self.cell_height };
        let mut field = builder.build().map_err(TileError::recast)?;
        let is_floor = floor_test(self.body);
        for triangle in triangles {
            let area = AreaType(if is_floor(triangle) { FLOOR } else { 0 });
            let corners = triangle.map(|corner| Vec3A::from(corner - self.origin));
            field.rasterize_triangle(corners, area, self.step).map_err(TileError::recast)?;
        }
        let headroom = self.headroom_voxels(self.body.crouched);
        field.filter_low_hanging_walkable_obstacles(self.step);
        if !is_navmesh {
            gaps::bridge(&mut field, Clearances { gap: self.gap, step: self.step, headroom })?;
            field.filter_ledge_spans(headroom, self.steepest_rise());
        }
        field.filter_walkable_low_height_spans(headroom);
        Ok(field)
    }

    /// How many voxels a floor may rise between the cells on the two sides of one. Stairs at the body's slope rise by
    /// that slope and one step, so a limit of a step alone would take narrow treads for a cliff.
    fn steepest_rise(&self) -> u16 {
        let (sin, cos) = math::sin_cos(self.body.slope.to_radians());
        let along_slope = (2.0 * self.body.cell * sin / cos / self.cell_height).ceil() as u16;
        self.step + along_slope.min(self.step)
    }

    /// Keeps only the floors, and links each to the neighbours that the body can step to.
    pub(super) fn compact(&self, field: Heightfield) -> Result<CompactHeightfield, TileError> {
        field.into_compact(self.headroom_voxels(self.body.crouched), self.step).map_err(TileError::recast)
    }

    /// The height of a floor in the level, in metres.
    pub(super) fn height(&self, voxels: u16) -> f32 {
        f32::from(voxels) * self.cell_height + self.origin.y
    }

    /// Removes the floor that is inside solids. A connected floor is wholly inside one or not at all, so one point of
    /// each is tested.
    pub(super) fn remove_floor_in_solids(&self, field: &mut CompactHeightfield, geometry: &Geometry) {
        let mut is_visited = vec![false; field.spans.len()];
        let mut connected = Vec::new();
        for (x, z) in (0..field.height).flat_map(|z| (0..self.cells + 2 * self.border).map(move |x| (x, z))) {
            for span in field.cell_at(x, z).index_range() {
                if is_visited[span] || !field.areas[span].is_walkable() {
                    continue;
                }
                flood(field, SpanPlace { x: x.into(), z: z.into(), span }, &mut is_visited, &mut connected);
                let middle = Vec3::new(f32::from(x) + 0.5, 0.0, f32::from(z) + 0.5) * self.body.cell;
                let feet = (self.origin + middle).with_y(self.height(field.spans[span].y));
                let lift = self.body.crouched / 2.0;
                if geometry.shells().is_in_solid(feet, lift, &geometry.mesh.triangles, &geometry.level) {
                    for place in &connected {
                        field.areas[place.span] = AreaType::NOT_WALKABLE;
                    }
                }
            }
        }
    }

    /// The voxels of headroom that a height needs.
    fn headroom_voxels(&self, height: f32) -> u16 {
        (height / self.cell_height - HEADROOM_LOSS).ceil() as u16
    }

    /// Changes the area of the floor in a prism, which is grown downwards, upwards and sideways by these amounts.
    /// Returns whether the prism held any floor.
    pub(super) fn paint(
        &self,
        field: &mut CompactHeightfield,
        prism: &Obstacle,
        (down, up): (f32, f32),
        sideways: f32,
        change: impl Fn(u8) -> u8,
    ) -> bool {
        let cell = self.body.cell;
        let block = prism.block();
        let centre = block.centre - self.origin;
        let (min, max) = block.bounds();
        let range = |min: f32, max: f32| {
            ((min / cell - 1.0) as u16).min(field.width)..((max / cell + 2.0) as u16).min(field.width)
        };
        let min = min - self.origin;
        let max = max - self.origin;
        let mut changed = false;
        for (x, z) in range(min.x, max.x).flat_map(|x| range(min.z, max.z).map(move |z| (x, z))) {
            let dx = (f32::from(x) + 0.5) * cell - centre.x;
            let dz = (f32::from(z) + 0.5) * cell - centre.z;
            let across = dx * block.cos + dz * block.sin;
            let along = dz * block.cos - dx * block.sin;
            let is_beyond = |(from, to): (Vec2, Vec2)| {
                (to - from).normalize_or_zero().perp_dot(Vec2::new(across, along) - from) < -sideways
            };
            if across.abs() > block.half.x + sideways
                || along.abs() > block.half.z + sideways
                || sides(&prism.outline).any(is_beyond)
            {
                continue;
            }
            for span in field.cell_at(x, z).index_range() {
                let height = f32::from(field.spans[span].y) * self.cell_height;
                if field.areas[span].0 != 0 && (min.y - down..=max.y + up).contains(&height) {
                    field.areas[span].0 = change(field.areas[span].0);
                    changed = true;
                }
            }
        }
        changed
    }

    /// Keeps the floor that is a radius from any wall, and marks as low what is within a radius of a low ceiling.
    pub(super) fn erode(&self, field: &mut CompactHeightfield) {
        let radius = self.radius;
        let standing = self.headroom_voxels(self.body.height);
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

    pub(super) fn tile(&self, mesh: &PolygonNavmesh, detail: &DetailNavmesh) -> Tile {
        let inset = f32::from(self.border);
        // `rerecast` lifts its detail mesh by one voxel.
        let local = |point: Vec3| {
            Vec3::new(
                point.x / self.body.cell - inset,
                point.y + self.origin.y - self.cell_height,
                point.z / self.body.cell - inset,
            )
        };
        let polygon = |((corners, area), part): ((&[u16], &AreaType), &rerecast::SubMesh)| {
            let triangles = &detail.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];
            let corner = |at: u8| local(detail.vertices[part.base_vertex_index as usize + usize::from(at)]);
            TilePolygon {
                corners: corners.iter().rev().copied().filter(|corner| *corner != PolygonNavmesh::NO_INDEX).collect(),
                area: Area(area.0 & !FLOOR),
                detail: triangles.iter().map(|triangle| triangle.map(corner)).collect(),
            }
        };
        Tile {
            vertices: mesh.vertices.iter().map(|at| ([at.x, at.z], self.height(at.y))).collect(),
            polygons: mesh
                .polygons
                .chunks(MAX_CORNERS.into())
                .zip(&mesh.areas)
                .zip(&detail.meshes)
                .map(polygon)
                .collect(),
            ..Tile::default()
        }
    }
}

/// A span's column, its row, and its index in the field.
#[derive(Clone, Copy)]
struct SpanPlace {
    x: i32,
    z: i32,
    span: usize,
}

/// Replaces `connected` with the floor that can be walked to from `start`, and marks that floor as visited.
fn flood(field: &CompactHeightfield, start: SpanPlace, is_visited: &mut [bool], connected: &mut Vec<SpanPlace>) {
    connected.clear();
    connected.push(start);
    is_visited[start.span] = true;
    let mut done = 0;
    while let Some(&SpanPlace { x, z, span }) = connected.get(done) {
        for direction in 0..4 {
            let Some(link) = field.spans[span].con(direction) else { continue };
            let (x, z, neighbour) = field.con_indices(x, z, direction, link);
            if !is_visited[neighbour] && field.areas[neighbour].is_walkable() {
                is_visited[neighbour] = true;
                connected.push(SpanPlace { x, z, span: neighbour });
            }
        }
        done += 1;
    }
}
