//! Bakes a tile of open ground with no voxels.
//!
//! Where one unbroken sheet of floor covers a tile, with nothing on it or over it, the whole tile is one square polygon. All that is
//! left to find is its detail mesh.

use glam::Vec3Swizzles;

use super::flat::touches;
use super::grid::Grid;
use super::tile_builder::DETAIL_ERROR;
use crate::base::math::{self, Vec3};
use crate::collision::{Level, crossing};
use crate::host::Cast;
use crate::nav::tile::{Area, Tile, TilePolygon};

/// Into how many steps each side is cut, to sample the floor. For a person, a step is about half a metre.
const STEPS: usize = 24;
/// The numbers of squares along a side that the detail mesh is tried with. Each divides `STEPS`. Rougher ground is voxelised.
const DIVISIONS: [usize; 7] = [1, 2, 3, 4, 6, 8, 12];
/// The point at which sheets are counted, as shares of the grid's sides. It is on no edge of a regular mesh.
const PROBE: Vec3 = Vec3::new(0.381_966, 0.0, 0.414_214);
/// How far above and below the floor the rays that sample it reach, in metres.
const RAY_MARGIN: f32 = 1.0;

/// The tile, if these triangles are one sheet of floor over the whole grid, and anything else is under it.
pub(super) fn tile(grid: &Grid<'_>, triangles: &[[Vec3; 3]], level: &Level) -> Option<Tile> {
    let (floors, others): (Vec<_>, Vec<_>) = triangles.iter().copied().partition(grid.body.floor_test());
    let heights = |triangles: &[[Vec3; 3]]| {
        let heights = triangles.as_flattened().iter().map(|corner| corner.y);
        heights.fold((f32::MAX, f32::MIN), |(low, high), y| (math::min(low, y), math::max(high, y)))
    };
    let (lowest, highest) = heights(&floors);
    if heights(&others).1 > lowest || !is_one_sheet(grid, &floors) {
        return None;
    }

    let cells = f32::from(grid.cells);
    let mut samples = Vec::with_capacity((STEPS + 1) * (STEPS + 1));
    for (x, z) in square(STEPS + 1) {
        let place = Vec3::new(x as f32, 0.0, z as f32) * cells / STEPS as f32;
        let at = grid.origin + (place + f32::from(grid.border)) * grid.body.cell;
        let (_, face) =
            level.cast_for_face(&Cast::ray(at.with_y(highest + RAY_MARGIN), at.with_y(lowest - RAY_MARGIN)))?;
        samples.push(place.with_y(height_on(face.corners(), at)));
    }
    let sample = |x: usize, z: usize| samples[z * (STEPS + 1) + x];
    let fits =
        |step: &usize| square(STEPS + 1).all(|(x, z)| error(&sample, *step, [x, z]) <= DETAIL_ERROR * grid.cell_height);
    let step = DIVISIONS.iter().map(|count| STEPS / count).find(fits)?;

    let detail = square(STEPS / step).flat_map(|(x, z)| {
        let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[dx, dz]| sample((x + dx) * step, (z + dz) * step));
        [[a, c, b], [a, d, c]]
    });
    let corners = [[0, 0], [STEPS, 0], [STEPS, STEPS], [0, STEPS]].map(|[x, z]| sample(x, z));
    Some(Tile {
        vertices: corners.iter().map(|corner| ([corner.x, corner.z].map(|at| at.round() as u16), corner.y)).collect(),
        polygons: vec![TilePolygon { corners: vec![0, 1, 2, 3], area: Area(0), detail: detail.collect() }],
        ..Tile::default()
    })
}

fn square(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side).flat_map(move |z| (0..side).map(move |x| (x, z)))
}

/// Whether floor triangles cover every point of the grid once, with no step between them, and none too steep for its voxels.
fn is_one_sheet(grid: &Grid<'_>, floors: &[[Vec3; 3]]) -> bool {
    let probe = grid.origin + PROBE * grid.side();
    let is_gentle = |&[a, b, c]: &[Vec3; 3]| {
        let normal = (b - a).cross(c - a);
        (normal.x.abs() + normal.z.abs()) * grid.body.cell <= normal.y * grid.body.step
    };
    if floors.iter().filter(|floor| crossing(**floor, probe).is_some()).count() != 1 || !floors.iter().all(is_gentle) {
        return false;
    }
    // The count is the same everywhere if each edge over the grid is followed as often one way as the other.
    let square = [grid.origin, grid.origin + grid.side()].map(|corner| corner.xz().as_dvec2());
    let edges = floors.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let over_grid = edges.filter(|edge| touches(edge.map(|end| end.xz().as_dvec2()), square));
    let mut forwards = Vec::from_iter(over_grid.map(|edge| edge.map(|end| (end + 0.0).to_array().map(f32::to_bits))));
    let mut backwards = Vec::from_iter(forwards.iter().map(|&[from, to]| [to, from]));
    forwards.sort_unstable();
    backwards.sort_unstable();
    forwards == backwards
}

/// The height of a triangle's plane over a point.
fn height_on(triangle: [Vec3; 3], point: Vec3) -> f32 {
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
    let normal = (b - a).cross(c - a);
    (a.y - normal.xz().dot((point.as_dvec3() - a).xz()) / normal.y) as f32
}

/// How far a sample is from a detail mesh whose squares are `step` samples wide.
fn error(sample: &impl Fn(usize, usize) -> Vec3, step: usize, [x, z]: [usize; 2]) -> f32 {
    let [left, near] = [x, z].map(|at| at.min(STEPS - 1) / step * step);
    let [across, along] = [x - left, z - near].map(|offset| offset as f32 / step as f32);
    let [first, last] = [sample(left, near).y, sample(left + step, near + step).y];
    let height = if across >= along {
        let corner = sample(left + step, near).y;
        first + (corner - first) * across + (last - corner) * along
    } else {
        let corner = sample(left, near + step).y;
        first + (corner - first) * along + (last - corner) * across
    };
    (height - sample(x, z).y).abs()
}
