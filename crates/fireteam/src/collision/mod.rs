//! A level's triangles, and casts against them, for games that have no physics of their own to ask.

mod build;
mod bvh;
mod edit;
#[cfg(feature = "import")]
mod import;
mod mesh;
mod packet;
mod part;
mod ray;
#[cfg(feature = "bake")]
mod shells;
#[cfg(feature = "bake")]
mod solids;
mod sweep;
#[cfg(test)]
mod test_mesh;
mod validate;
mod voxels;

use fearless_simd::dispatch;

pub(crate) use edit::Replaced;
#[cfg(feature = "import")]
pub use import::{ImportDef, UpAxis};
pub use mesh::Mesh;
pub(crate) use mesh::Winding;
pub(crate) use part::{Bounds, Face, bounds_of, touch, union};
#[cfg(feature = "bake")]
pub(crate) use shells::{Shell, Shells};
#[cfg(feature = "bake")]
pub(crate) use solids::crossing;
pub use voxels::Voxels;
pub(crate) use voxels::{clip, crosses};

use crate::base::error::Error;
use crate::base::math::Vec3;
use crate::host::{Cast, Hit, Host};
use part::Part;

/// Batches are shared between threads in pieces of this many casts. Less spreads the work more evenly, and makes more tasks.
#[cfg(feature = "parallel")]
const CASTS_PER_TASK: usize = 256;

/// Triangles that answer casts. Both sides of each are solid. The default level is empty, and a clone shares the triangles.
///
/// It has no axes or units of its own: give it triangles and casts in the game's.
#[derive(Clone, Debug)]
pub struct Level {
    /// The level's own triangles, and then each chunk's in the order of their names.
    parts: Vec<Part>,
    /// The widest instructions that this processor has. Every width gives the same bits.
    simd: fearless_simd::Level,
}

impl Level {
    /// Builds the level's search tree.
    pub fn new(mesh: &Mesh) -> Self {
        Self::from_mesh(mesh.clone())
    }

    pub(crate) fn from_mesh(mesh: Mesh) -> Self {
        Self { parts: vec![Part::new(mesh)], simd: fearless_simd::Level::new() }
    }

    /// The triangles that it was built from.
    pub(crate) fn mesh(&self) -> &Mesh {
        &self.parts[0].tree.mesh
    }

    /// The triangles that it has now, as for [`Trace::set_level`](crate::trace::Trace::set_level).
    pub fn to_mesh(&self) -> Result<Mesh, Error> {
        let mut whole = Mesh::new();
        for part in &self.parts {
            whole.append(
                &part.tree.mesh.filtered(|at, _| part.removed.triangles.binary_search(&(at as u32)).is_err()),
            )?;
        }
        Ok(whole)
    }

    /// The box round every triangle that it has had, but in chunks that are gone.
    #[cfg(feature = "bake")]
    pub(crate) fn bounds(&self) -> Bounds {
        let boxes = self.parts.iter().map(|part| part.tree.bounds);
        boxes.fold([Vec3::MAX, Vec3::MIN], union)
    }

    /// Whether it has never had a triangle, but in chunks that are gone.
    pub(crate) fn is_empty(&self) -> bool {
        self.parts.len() == 1 && self.mesh().triangles.is_empty()
    }

    /// The nearest hit, or any hit if the cast allows that. Of equally near triangles, the first in the mesh wins.
    ///
    /// A sphere that starts in contact hits at fraction 0. A cast that is not finite hits nothing.
    pub fn cast(&self, cast: &Cast) -> Option<Hit> {
        match &self.parts[..] {
            [only] => self.cast_at(only, cast),
            _ => self.cast_for_face(cast).map(|(hit, _)| hit),
        }
    }

    #[inline]
    fn cast_at(&self, part: &Part, cast: &Cast) -> Option<Hit> {
        dispatch!(self.simd, simd => part.tree.bvh.cast(simd, cast, &part.removed.triangles))
    }

    /// As [`cast`](Self::cast), with the triangle that was hit.
    pub(crate) fn cast_for_face(&self, cast: &Cast) -> Option<(Hit, Face<'_>)> {
        let [from, to] = [cast.from, cast.to].map(Vec3::from);
        let swept = [from.min(to) - cast.radius.abs(), from.max(to) + cast.radius.abs()];
        let mut hits = self.parts.iter().filter(|part| touch(part.tree.bounds, swept)).filter_map(|part| {
            let hit = self.cast_at(part, cast)?;
            Some((hit, Face { part, index: hit.triangle? }))
        });
        if cast.any_hit { hits.next() } else { hits.min_by(|a, b| a.0.fraction.total_cmp(&b.0.fraction)) }
    }

    /// Whether anything is in the way, which is quicker to find than what is nearest.
    pub fn blocks(&self, cast: &Cast) -> bool {
        self.cast(&Cast { any_hit: true, ..*cast }).is_some()
    }

    /// Checks that the level's search tree agrees with itself: each triangle is in it once, inside every box above it.
    ///
    /// This is for tests, and reads every triangle. An [`Error::Inconsistent`] means a fault in fireteam.
    pub fn validate(&self) -> Result<(), Error> {
        self.parts.iter().try_for_each(|part| part.tree.bvh.validate()).map_err(Error::Inconsistent)
    }

    /// The triangles whose boxes touch a box, in no order.
    pub(crate) fn touching(&self, bounds: Bounds) -> impl Iterator<Item = Face<'_>> {
        self.parts.iter().flat_map(move |part| part.touching(bounds).map(move |index| Face { part, index }))
    }

    /// The triangles whose boxes touch a box, in the order that they were given.
    #[cfg(feature = "bake")]
    pub(crate) fn within(&self, bounds: Bounds) -> Vec<Face<'_>> {
        let mut faces = Vec::new();
        for part in &self.parts {
            let first = faces.len();
            faces.extend(part.touching(bounds).map(|index| Face { part, index }));
            faces[first..].sort_unstable_by_key(|face| face.index);
        }
        faces
    }

    fn cast_each(&self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        match &self.parts[..] {
            [only] if casts.len() >= packet::MIN_CASTS && only.removed.triangles.is_empty() => {
                dispatch!(self.simd, simd => only.tree.bvh.cast_packets(simd, casts, hits));
            }
            _ => casts.iter().zip(hits).for_each(|(cast, hit)| *hit = self.cast(cast)),
        }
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
        if casts.len() > CASTS_PER_TASK && crate::base::threads::has_workers() {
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
