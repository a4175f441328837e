//! One tile's voxel grid: its measures, and the passes over its floor.

use std::ops::Range;

use glam::Vec2;
use rerecast::{Aabb3d, AreaType, CompactHeightfield, DetailNavmesh, PolygonNavmesh};

use super::floors::Floors;
use super::gaps::{self, Clearances};
use super::heightfield::Heightfield;
use crate::base::math::{self, Vec3};
use crate::collision::Level;
use crate::nav::BodyDef;
use crate::nav::obstacle::{Obstacle, sides};
use crate::nav::tile::{Area, Tile, TileKey, TilePolygon};

/// `rerecast` takes an area of zero as no floor, so ours all have this bit.
pub(super) const FLOOR: u8 = 64;
/// The area of floor that belongs to the band above or below.
pub(super) const OTHER_BAND: AreaType = AreaType(128);
/// How many corners a polygon can have. More makes fewer polygons, each of which takes longer to cross in a search.
pub(super) const MAX_CORNERS: u16 = 12;
/// A step's voxels add up to this much more than the step, so that rounding never makes one at the limit too high.
const STEP_SLACK: f32 = 1.001;
/// The most voxels to a body's height. A span's headroom is a byte, which must hold the height.
const MAX_BODY_VOXELS: f32 = 200.0;
/// The fewest voxels to a body's height that are aimed for. More measures ceilings more finely, and makes taller grids.
const MIN_BODY_VOXELS: f32 = 16.0;
/// How much headroom rasterising takes from between a floor and a ceiling, in voxels. More lets a body under lower ceilings.
const HEADROOM_LOSS: f32 = 1.5;

/// A tile's voxels. Coordinates are from the grid's own corner, border included, so that a tile is as exact far from
/// the origin as near it.
#[derive(Clone, Copy)]
pub(super) struct Grid<'a> {
    pub(super) body: &'a BodyDef,
    pub(super) origin: Vec3,
    pub(super) cells: u16,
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
        let [radius, gap, border] = body.widths();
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

    /// Voxelises the triangles up to `height` metres above the grid's bottom.
    pub(super) fn voxelise(&self, triangles: &[[Vec3; 3]], height: f32) -> Heightfield {
        let mut field = Heightfield::new(self.cells + 2 * self.border, height / self.cell_height, self.step);
        let is_floor = self.body.floor_test();
        let voxel = Vec3::new(self.body.cell, self.cell_height, self.body.cell);
        for triangle in triangles {
            field.draw(triangle.map(|corner| (corner - self.origin) / voxel), is_floor(triangle));
        }
        field.step_on_to_kerbs();
        field
    }

    /// How many voxels a floor may rise between the cells on the two sides of one. Stairs at the body's slope rise by
    /// that slope and one step, so a limit of a step alone would take narrow treads for a cliff.
    fn steepest_rise(&self) -> u16 {
        let (sin, cos) = math::sin_cos(self.body.slope.to_radians());
        let along_slope = (2.0 * self.body.cell * sin / cos / self.cell_height).ceil() as u16;
        self.step + along_slope.min(self.step)
    }

    /// Finds where the body can stand among voxels that are `height` metres high. It is `None` if there are too many floors.
    pub(super) fn floors(&self, mut solid: Heightfield, height: f32, is_navmesh: bool) -> Option<Floors> {
        let headroom = self.headroom_voxels(self.body.crouched);
        let steepest_rise = (!is_navmesh).then(|| self.steepest_rise());
        let clearances = Clearances { gap: self.gap, step: self.step, headroom, steepest_rise };
        let mut is_plain = solid.plain_cells();
        if !is_navmesh {
            gaps::bridge(&mut solid, &mut is_plain, clearances);
        }
        let empty = CompactHeightfield {
            width: solid.side as u16,
            height: solid.side as u16,
            walkable_height: headroom,
            walkable_climb: self.step,
            aabb: Aabb3d { min: Vec3::ZERO, max: Vec3::new(self.side(), height + self.body.height, self.side()) },
            cell_size: self.body.cell,
            cell_height: self.cell_height,
            ..CompactHeightfield::default()
        };
        Floors::new(&solid, &is_plain, clearances, empty)
    }

    /// The height of a floor in the level, in metres.
    pub(super) fn height(&self, voxels: u16) -> f32 {
        f32::from(voxels) * self.cell_height + self.origin.y
    }

    /// Whether a body on the floor at this height of a cell would be inside a solid.
    pub(super) fn is_in_solid(&self, [x, z]: [u16; 2], height: u16, level: &Level) -> bool {
        let middle = Vec3::new(f32::from(x) + 0.5, 0.0, f32::from(z) + 0.5) * self.body.cell;
        level.is_in_solid((self.origin + middle).with_y(self.height(height)), self.body.crouched / 2.0)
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
    pub(super) fn erode(&self, floors: &mut Floors) {
        let CompactHeightfield { spans, areas, .. } = &floors.field;
        let standing = self.headroom_voxels(self.body.height);
        let is_low = |span: usize| u16::from(spans[span].height()) < standing;
        let near_wall = floors.near_edges(self.radius, |span| !areas[span].is_walkable());
        let near_low = (0..spans.len()).any(is_low).then(|| floors.near_edges(self.radius, is_low));
        for (span, area) in floors.field.areas.iter_mut().enumerate() {
            if near_wall[span] {
                *area = AreaType::NOT_WALKABLE;
            } else if near_low.as_ref().is_some_and(|near_low| near_low[span]) {
                area.0 |= Area::LOW;
            }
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
