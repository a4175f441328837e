//! A level that is made of unit cubes.

use glam::IVec3;
use serde::{Deserialize, Serialize};

use crate::base::error::Error;
use crate::base::math::{self, Vec3};

/// How many cells a map can have. The index takes four bytes for each brick of them.
const MAX_CELLS: u64 = 1 << 30;
/// How many cells a map can have along one side, which is as many as an airspace can.
const MAX_SIDE: u32 = 60_000;
/// The side of a brick, in cells. A slice of a brick is one word.
const BRICK: i32 = 8;
/// The longest piece of a segment whose box is searched cell by cell, in cells. More puts more cells in each box that
/// the segment misses, and less makes more boxes.
const PIECE: f32 = 3.0;

/// A box of cells, some of which are solid. Cell `x y z` is the cube of one metre with that lowest corner, and Y is up.
///
/// It can be baked for flight. Only bricks of cells that have something in them take any memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voxels {
    size: [u32; 3],
    /// For each brick, zero or one more than its place in `bricks`.
    index: Vec<u32>,
    /// Each brick has a word for each Z, a byte for each Y and a bit for each X.
    bricks: Vec<[u64; 8]>,
}

impl Voxels {
    /// A map with nothing solid.
    pub fn new(size: [u32; 3]) -> Result<Self, Error> {
        let bricks = size.map(|side| u64::from(side).div_ceil(BRICK as u64));
        if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) || bricks.iter().product::<u64>() * 512 > MAX_CELLS {
            return Err(Error::invalid(
                "size",
                format!("{size:?} is not within the limits of {MAX_SIDE} a side and {MAX_CELLS} in all"),
            ));
        }
        Ok(Self { size, index: vec![0; bricks.iter().product::<u64>() as usize], bricks: Vec::new() })
    }

    /// Whether a map from a file is safe to use.
    pub(crate) fn is_sound(&self) -> bool {
        Self::new(self.size).is_ok_and(|empty| empty.index.len() == self.index.len())
            && self.index.iter().all(|at| *at as usize <= self.bricks.len())
    }

    /// The count of cells along each axis.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// Makes a cell solid.
    pub fn fill(&mut self, cell: [u32; 3]) -> Result<(), Error> {
        if (0..3).any(|axis| cell[axis] >= self.size[axis]) {
            return Err(Error::invalid("voxel", format!("{cell:?} is outside the map's size of {:?}", self.size)));
        }
        let cell = IVec3::from(cell.map(u32::cast_signed));
        let at = self.brick_at(cell / BRICK);
        if self.index[at] == 0 {
            self.bricks.push([0; 8]);
            self.index[at] = self.bricks.len() as u32;
        }
        let brick = &mut self.bricks[self.index[at] as usize - 1];
        brick[(cell.z % BRICK) as usize] |= 1 << (cell.y % BRICK * BRICK + cell.x % BRICK);
        Ok(())
    }

    #[inline]
    fn brick_at(&self, brick: IVec3) -> usize {
        let columns = self.size[0].div_ceil(BRICK as u32) as usize;
        let rows = self.size[1].div_ceil(BRICK as u32) as usize;
        (brick.z as usize * rows + brick.y as usize) * columns + brick.x as usize
    }

    /// The cells of the map that a box touches, if any.
    #[inline]
    fn cells(&self, min: Vec3, max: Vec3) -> Option<(IVec3, IVec3)> {
        let last = IVec3::new(self.size[0] as i32, self.size[1] as i32, self.size[2] as i32) - 1;
        let low = min.as_ivec3().max(IVec3::ZERO);
        let high = max.as_ivec3().min(last);
        low.cmple(high).all().then_some((low, high))
    }

    /// Whether `found` says yes of any brick that has something in it, among those of these cells.
    #[inline]
    fn any_brick(&self, (low, high): (IVec3, IVec3), mut found: impl FnMut(IVec3, &[u64; 8]) -> bool) -> bool {
        let low: IVec3 = low >> BRICK.ilog2();
        let high: IVec3 = high >> BRICK.ilog2();
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                let row = self.brick_at(IVec3::new(0, y, z));
                for x in low.x..high.x + 1 {
                    let brick = self.index[row + x as usize];
                    if brick != 0 && found(IVec3::new(x, y, z) * BRICK, &self.bricks[brick as usize - 1]) {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// Whether `found` says yes of the lowest corner of any solid cell that a box touches.
    pub(crate) fn any_solid(&self, min: Vec3, max: Vec3, mut found: impl FnMut(Vec3) -> bool) -> bool {
        let Some((low, high)) = self.cells(min, max) else { return false };
        self.any_brick((low, high), |corner, words| {
            let first = (low - corner).max(IVec3::ZERO);
            let last = (high - corner).min(IVec3::splat(BRICK - 1));
            let row = (0xFFu64 >> (7 - last.x + first.x) << first.x).wrapping_mul(0x0101_0101_0101_0101);
            let mask = row & (u64::MAX >> (8 * (7 - last.y + first.y)) << (8 * first.y));
            (first.z..last.z + 1).any(|z| {
                math::bits(words[z as usize] & mask)
                    .any(|bit| found((corner + IVec3::new(bit as i32 % BRICK, bit as i32 / BRICK, z)).as_vec3()))
            })
        })
    }

    /// Whether a cube that reaches `radius` each way meets anything on its way along a segment.
    pub(crate) fn blocks(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let size = Vec3::new(self.size[0] as f32, self.size[1] as f32, self.size[2] as f32);
        let (enters, leaves) = clip(from, to, Vec3::splat(-radius), size + radius);
        let start = from + (to - from) * enters;
        let span = (to - from) * (leaves - enters);
        // Most pieces of a brick's length are among empty bricks. The rest are cut up, to have few cells in their boxes.
        let pieces = |span: Vec3, longest: f32| (span.abs().max_element() / longest) as u32 + 1;
        let around = |start: Vec3, span: Vec3| (start.min(start + span) - radius, start.max(start + span) + radius);
        let long = span / pieces(span, BRICK as f32) as f32;
        let short = long / pieces(long, PIECE) as f32;
        let is_hit =
            |(min, max)| self.any_solid(min, max, |corner| crosses(from, to, corner - radius, corner + 1.0 + radius));
        enters < leaves
            && (0..pieces(span, BRICK as f32)).map(|at| start + long * at as f32).any(|start| {
                let (min, max) = around(start, long);
                self.cells(min, max).is_some_and(|cells| self.any_brick(cells, |_, _| true))
                    && (0..pieces(long, PIECE)).any(|at| is_hit(around(start + short * at as f32, short)))
            })
    }
}

/// The shares of a segment at which it enters and leaves a box. The first is the greater if it misses.
pub(crate) fn clip(from: Vec3, to: Vec3, min: Vec3, max: Vec3) -> (f32, f32) {
    (0..3).fold((0.0, 1.0), |(enters, leaves), axis| match to[axis] - from[axis] {
        0.0 if min[axis] < from[axis] && from[axis] < max[axis] => (enters, leaves),
        0.0 => (1.0, 0.0),
        span => {
            let a = (min[axis] - from[axis]) / span;
            let b = (max[axis] - from[axis]) / span;
            (math::max(enters, math::min(a, b)), math::min(leaves, math::max(a, b)))
        }
    })
}

pub(crate) fn crosses(from: Vec3, to: Vec3, min: Vec3, max: Vec3) -> bool {
    let (enters, leaves) = clip(from, to, min, max);
    enters < leaves
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::collision::test_mesh::random_point;

    /// A map whose sides are not whole bricks, and the lowest corners of its solid cells.
    fn random_map(rng: &mut Rng) -> (Voxels, Vec<Vec3>) {
        let size = [21, 13, 18];
        let mut voxels = Voxels::new(size).unwrap();
        let cells =
            std::collections::BTreeSet::from_iter((0..80).map(|_| size.map(|side| (rng.unit() * side as f32) as u32)));
        for cell in &cells {
            voxels.fill(*cell).unwrap();
        }
        (voxels, cells.iter().map(|cell| cell.map(|at| at as f32).into()).collect())
    }

    #[test]
    fn a_box_finds_each_solid_cell_that_it_touches_once() {
        let mut rng = Rng::for_test();
        let (voxels, solids) = random_map(&mut rng);
        for _ in 0..200 {
            let [a, b] = [(); 2].map(|()| random_point(&mut rng, 12.0) + 12.0);
            let mut found = Vec::new();
            voxels.any_solid(a.min(b), a.max(b), |corner| {
                found.push(corner);
                false
            });
            found.sort_by_key(|corner| corner.as_ivec3().to_array());
            let touched =
                solids.iter().filter(|corner| corner.cmple(a.max(b)).all() && (*corner + 1.0).cmpgt(a.min(b)).all());
            assert_eq!(found, Vec::from_iter(touched.copied()));
        }
    }

    #[test]
    fn a_segment_is_blocked_just_if_it_crosses_a_grown_cell() {
        let mut rng = Rng::for_test();
        let (voxels, solids) = random_map(&mut rng);
        for _ in 0..500 {
            let [from, to] = [(); 2].map(|()| random_point(&mut rng, 14.0) + 9.0);
            let radius = rng.unit();
            let expected = solids.iter().any(|corner| crosses(from, to, corner - radius, corner + 1.0 + radius));
            assert_eq!(voxels.blocks(from, to, radius), expected, "{from} to {to}");
        }
    }

    #[test]
    fn clipping_gives_the_shares_inside_a_box() {
        let unit = |from: [f32; 3], to: [f32; 3]| clip(from.into(), to.into(), Vec3::ZERO, Vec3::ONE);
        assert_eq!(unit([-1.0, 0.5, 0.5], [3.0, 0.5, 0.5]), (0.25, 0.5));
        assert_eq!(unit([0.5; 3], [0.5; 3]), (0.0, 1.0));
        // A segment along a face only grazes the box.
        assert!(!crosses(Vec3::new(-1.0, 1.0, 0.5), Vec3::new(3.0, 1.0, 0.5), Vec3::ZERO, Vec3::ONE));
    }
}
