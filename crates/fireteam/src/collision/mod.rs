//! A level's triangles, and casts against them, for games that have no physics of their own to ask.

mod build;
mod bvh;
#[cfg(feature = "import")]
mod import;
mod mesh;
mod packet;
mod ray;
mod sweep;
#[cfg(test)]
mod test_mesh;
mod validate;
mod voxels;

use fearless_simd::dispatch;

#[cfg(feature = "import")]
pub use import::{ImportDef, UpAxis};
pub use mesh::Mesh;
pub(crate) use mesh::Winding;
pub use voxels::Voxels;
pub(crate) use voxels::{clip, crosses};

use crate::base::error::Error;
use crate::host::{Cast, Hit, Host};
use bvh::Bvh;

/// Batches are shared between threads in pieces of this many casts. Less spreads the work more evenly, and makes more tasks.
#[cfg(feature = "parallel")]
const CASTS_PER_TASK: usize = 256;

/// Fixed geometry that answers casts. Both sides of a triangle are solid. The default level is empty.
///
/// It has no axes or units of its own: give it triangles and casts in the game's.
#[derive(Debug)]
pub struct Level {
    bvh: Bvh,
    /// The widest instructions that this processor has. Every width gives the same bits.
    simd: fearless_simd::Level,
}

impl Level {
    /// Builds the level's search tree.
    pub fn new(mesh: &Mesh) -> Self {
        Self { bvh: build::build(mesh), simd: fearless_simd::Level::new() }
    }

    /// The nearest hit, or any hit if the cast allows that. Of equally near triangles, the first in the mesh wins.
    ///
    /// A sphere that starts in contact hits at fraction 0. A cast that is not finite hits nothing.
    pub fn cast(&self, cast: &Cast) -> Option<Hit> {
        dispatch!(self.simd, simd => self.bvh.cast(simd, cast))
    }

    /// Whether anything is in the way, which is quicker to find than what is nearest.
    pub fn blocks(&self, cast: &Cast) -> bool {
        self.cast(&Cast { any_hit: true, ..*cast }).is_some()
    }

    /// Checks that the level's search tree agrees with itself: each triangle is in it once, inside every box above it.
    ///
    /// This is for tests, and reads every triangle. An [`Error::Inconsistent`] means a fault in fireteam.
    pub fn validate(&self) -> Result<(), Error> {
        self.bvh.validate().map_err(Error::Inconsistent)
    }

    /// In order, the triangles that may touch a box.
    #[cfg(feature = "bake")]
    pub(crate) fn within(&self, min: crate::base::math::Vec3, max: crate::base::math::Vec3) -> Vec<u32> {
        let mut found = Vec::new();
        let mut pending = vec![0];
        while let Some(child) = pending.pop() {
            if child & bvh::LEAF != 0 {
                found.extend(self.bvh.leaves[(child ^ bvh::LEAF) as usize].triangles);
                continue;
            }
            let node = &self.bvh.nodes[child as usize];
            let touches = |lane: &usize| {
                (0..3).all(|axis| node.planes[axis][0][*lane] <= max[axis] && node.planes[axis][1][*lane] >= min[axis])
            };
            pending.extend((0..bvh::WIDTH).filter(touches).map(|lane| node.children[lane]));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn cast_each(&self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        if casts.len() < packet::MIN_CASTS {
            for (cast, hit) in casts.iter().zip(hits) {
                *hit = self.cast(cast);
            }
            return;
        }
        dispatch!(self.simd, simd => self.bvh.cast_packets(simd, casts, hits));
    }
}

impl Default for Level {
    fn default() -> Self {
        Self::new(&Mesh::new())
    }
}

impl Host for &Level {
    fn cast_batch(&mut self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        #[cfg(feature = "parallel")]
        if casts.len() > CASTS_PER_TASK && rayon::current_num_threads() > 1 {
            use rayon::prelude::*;
            let tasks = casts.par_chunks(CASTS_PER_TASK).zip(hits.par_chunks_mut(CASTS_PER_TASK));
            return tasks.for_each(|(casts, hits)| self.cast_each(casts, hits));
        }
        self.cast_each(casts, hits);
    }
}

impl Host for Level {
    fn cast_batch(&mut self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        (&*self).cast_batch(casts, hits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        let mut rng = Rng::for_test();
        let mut point = |size: f32| [(); 3].map(|()| rng.unit() * size);
        let mut mesh = Mesh::new();
        for _ in 0..300 {
            let low = point(30.0);
            let size = point(3.0);
            mesh.add_box(low, [0, 1, 2].map(|axis| low[axis] + size[axis]), 1).unwrap();
        }
        let widest = Level::new(&mesh);
        let plainest = Level { simd: fearless_simd::Level::baseline(), ..Level::new(&mesh) };
        for radius in [0.0, 0.3].repeat(1000) {
            let cast = Cast::sphere(point(30.0), point(30.0), radius);
            assert_eq!(widest.cast(&cast), plainest.cast(&cast));
        }
    }
}
