//! Voxelises an airspace: marks the samples that are too near to anything, and merges the rest into rooms.

use glam::IVec3;

use super::lattice::{Samples, corners, overlap};
use super::{Lattice, Room};
use crate::base::math::Vec3;
use crate::collision::{Level, Voxels};

/// The sides of the cubes that rooms are grown from, in samples. Large seeds go first, so that open space becomes fat
/// rooms and only what is left by the walls becomes thin ones. A larger first seed would seldom fit.
const SEED_SIDES: [i32; 7] = [64, 32, 16, 8, 4, 2, 1];
/// How far a sample's cube is grown against triangles and shrunk against voxels, in spacings. It must exceed rounding,
/// and more closes gaps that the flyer fits through.
const TOLERANCE: f32 = 1e-3;

/// A bit for each sample, set if it is blocked or already in a room.
struct Taken {
    words: Vec<u64>,
    size: IVec3,
}

impl Taken {
    /// The words of a block of samples, each with the mask of its part.
    fn spans(size: IVec3, (min, max): (IVec3, IVec3)) -> impl Iterator<Item = (usize, u64)> {
        let rows = (min.z..max.z + 1).flat_map(move |z| {
            (min.y..max.y + 1).map(move |y| (z as usize * size.y as usize + y as usize) * size.x as usize)
        });
        rows.flat_map(move |row| {
            let first = row + min.x as usize;
            let last = row + max.x as usize;
            (first / 64..last / 64 + 1).map(move |word| {
                let from_first = u64::MAX << first.saturating_sub(word * 64);
                let up_to_last = u64::MAX >> (word * 64 + 63).saturating_sub(last);
                (word, from_first & up_to_last)
            })
        })
    }

    fn is_free(&self, block: (IVec3, IVec3)) -> bool {
        block.0.min_element() >= 0
            && block.1.cmplt(self.size).all()
            && Self::spans(self.size, block).all(|(word, mask)| self.words[word] & mask == 0)
    }

    fn take(&mut self, block: (IVec3, IVec3)) {
        Self::spans(self.size, block).for_each(|(word, mask)| self.words[word] |= mask);
    }

    /// Takes the samples of a block whose cubes a triangle touches.
    fn mark(&mut self, triangle: &[Vec3; 3], (min, max): (IVec3, IVec3), clearance: f32) {
        let centre = (min + max).as_vec3() / 2.0;
        let span = max - min;
        if !touches(triangle.map(|corner| corner - centre), span.as_vec3() / 2.0 + clearance) {
            return;
        }
        if span == IVec3::ZERO {
            return self.take((min, max));
        }
        let axis = span.max_position();
        let mut below = max;
        let mut above = min;
        below[axis] = min[axis] + span[axis] / 2;
        above[axis] = below[axis] + 1;
        self.mark(triangle, (min, below), clearance);
        self.mark(triangle, (above, max), clearance);
    }

    /// Pushes each of a block's six faces out in turn, for as long as any can go.
    fn grow(&self, (mut min, mut max): (IVec3, IVec3)) -> (IVec3, IVec3) {
        let mut faces = 0b11_1111u64;
        while faces != 0 {
            for face in crate::base::math::bits(faces) {
                let axis = face / 2;
                let mut low = min;
                let mut high = max;
                low[axis] = if face % 2 == 0 { min[axis] - 1 } else { max[axis] + 1 };
                high[axis] = low[axis];
                if self.is_free((low, high)) {
                    min = min.min(low);
                    max = max.max(high);
                } else {
                    faces &= !(1 << face);
                }
            }
        }
        (min, max)
    }
}

/// Whether a triangle meets a box about the origin, by the separating axis test on thirteen axes.
fn touches(triangle: [Vec3; 3], half: Vec3) -> bool {
    let edges = [0, 1, 2].map(|at| triangle[(at + 1) % 3] - triangle[at]);
    let across = Vec3::AXES.into_iter().flat_map(|axis| edges.map(|edge| edge.cross(axis)));
    [edges[0].cross(edges[1])].into_iter().chain(Vec3::AXES).chain(across).all(|axis| {
        let along = Vec3::from(triangle.map(|corner| corner.dot(axis)));
        let reach = half.dot(axis.abs());
        along.min_element() <= reach && along.max_element() >= -reach
    })
}

/// The rooms among some of an airspace's samples.
pub(in crate::nav) fn voxelise(
    lattice: &Lattice,
    region @ (first, last): Samples,
    radius: f32,
    level: &Level,
    voxels: Option<&Voxels>,
) -> Vec<Room> {
    let size = last - first + 1;
    let clearance = lattice.clearance(radius);
    let mut taken = Taken { words: vec![0; (size.x as usize * size.y as usize * size.z as usize).div_ceil(64)], size };
    let bounds @ [min, max] = lattice.bounds(region, clearance + 1.0);
    let in_region =
        |block @ (low, high): Samples| overlap(block, region).then(|| (low.max(first) - first, high.min(last) - first));
    // A triangle has no inside, so one that lies just between two cubes must block them both. A voxel need not.
    for triangle in level.touching(bounds).map(|face| face.corners()) {
        if let Some(block) = lattice.samples(triangle, clearance + 2.0 * TOLERANCE).and_then(in_region) {
            taken.mark(&triangle.map(|corner| lattice.local(corner) - first.as_vec3()), block, clearance + TOLERANCE);
        }
    }
    if let Some(voxels) = voxels {
        voxels.any_solid(min, max, |corner| {
            if let Some(block) =
                lattice.samples(corners(corner, corner + 1.0), clearance - TOLERANCE).and_then(in_region)
            {
                taken.take(block);
            }
            false
        });
    }

    let mut rooms = Vec::new();
    for side in SEED_SIDES {
        let steps = |length: i32| (0..length).step_by(side as usize);
        for (y, z) in steps(size.z).flat_map(|z| steps(size.y).map(move |y| (y, z))) {
            let row = (IVec3::new(0, y, z), IVec3::new(size.x - 1, y, z));
            if Taken::spans(size, row).all(|(word, mask)| taken.words[word] & mask == mask) {
                continue;
            }
            for seed in steps(size.x).map(|x| IVec3::new(x, y, z)).map(|corner| (corner, corner + (side - 1))) {
                if taken.is_free(seed) {
                    let room = taken.grow(seed);
                    debug_assert!(taken.is_free(room), "a room grows only over free samples");
                    taken.take(room);
                    rooms.push(Room::new((room.0 + first, room.1 + first)));
                }
            }
        }
    }
    rooms
}
