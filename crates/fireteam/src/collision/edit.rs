//! Changes a level in play: chunks that come and go, and regions whose triangles are replaced.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::part::{Bounds, Part, bounds_of, contains, touch};
use super::{Level, Mesh};
use crate::base::error::Error;
use crate::base::math::{LARGEST, Vec3, is_sane};

/// What replacements have done to one chunk, or to the level's own triangles.
pub(crate) struct Replaced<'a> {
    pub(crate) chunk: Option<&'a str>,
    pub(crate) cleared: &'a [Bounds],
    pub(crate) added: &'a [[Vec3; 3]],
}

impl Level {
    /// Adds another level's triangles under a name, in place of any that had it. That level can be built on another thread, and
    /// adding it copies nothing.
    pub fn add_chunk(&mut self, name: &str, chunk: &Self) {
        self.remove_chunk(name);
        let name = Some(Arc::from(name));
        let at = self.parts.partition_point(|part| part.chunk < name);
        self.parts.splice(at..at, chunk.parts.iter().map(|part| Part { chunk: name.clone(), ..part.clone() }));
    }

    /// Removes a chunk, with what has been put into it since. Returns whether there was one of this name.
    pub fn remove_chunk(&mut self, name: &str) -> bool {
        self.parts.extract_if(.., |part| part.chunk.as_deref() == Some(name)).count() > 0
    }

    /// Takes away the triangles that lie wholly inside the box between two corners, and adds these. If the box touches a chunk,
    /// the new triangles go when that chunk does.
    pub fn replace_triangles(
        &mut self,
        corner: impl Into<[f32; 3]>,
        opposite: impl Into<[f32; 3]>,
        mesh: &Mesh,
    ) -> Result<(), Error> {
        let [a, b] = [corner.into(), opposite.into()].map(Vec3::from);
        if !is_sane(a) || !is_sane(b) {
            return Err(Error::invalid("region", format!("a corner is not finite and within {LARGEST}")));
        }
        let region = [a.min(b), a.max(b)];
        let chunk = self.chunk_at(region);
        self.added(chunk.as_deref()).map_or(Ok(()), |added| added.check_capacity(mesh.triangles.len()))?;

        for part in self.parts.iter_mut().filter(|part| touch(part.tree.bounds, region)) {
            if !part.is_added {
                part.clear(region);
            } else if part.touching(region).any(|index| contains(region, part.triangle(index))) {
                let left = part.tree.mesh.filtered(|triangle| !contains(region, triangle));
                part.tree = Part::new(left).tree;
            }
        }
        self.parts.retain(|part| !part.is_added || !part.tree.mesh.triangles.is_empty());
        self.add_to(chunk, mesh)
    }

    /// Of the chunks that touch a region, the one that is nearest to its middle.
    fn chunk_at(&self, region: Bounds) -> Option<Arc<str>> {
        let middle = region[0].midpoint(region[1]);
        let distance = |[min, max]: Bounds| middle.max(min).min(max).distance_squared(middle).to_bits();
        let touching = self.parts.iter().filter(|part| part.chunk.is_some() && touch(part.tree.bounds, region));
        touching.min_by_key(|part| distance(part.tree.bounds))?.chunk.clone()
    }

    fn added_part(&self, chunk: Option<&str>) -> Option<usize> {
        self.parts.iter().position(|part| part.is_added && part.chunk.as_deref() == chunk)
    }

    fn added(&self, chunk: Option<&str>) -> Option<&Mesh> {
        self.added_part(chunk).map(|at| &self.parts[at].tree.mesh)
    }

    fn add_to(&mut self, chunk: Option<Arc<str>>, mesh: &Mesh) -> Result<(), Error> {
        if mesh.triangles.is_empty() {
            return Ok(());
        }
        let mut added = self.added(chunk.as_deref()).cloned().unwrap_or_default();
        added.append(mesh)?;
        if let Some(at) = self.added_part(chunk.as_deref()) {
            self.parts.remove(at);
        }
        let at = self.parts.partition_point(|part| part.chunk <= chunk);
        self.parts.insert(at, Part { chunk, is_added: true, ..Part::new(added) });
        Ok(())
    }

    /// What replacements have done, for [`replace_again`](Self::replace_again).
    pub(crate) fn replaced(&self) -> impl Iterator<Item = Replaced<'_>> {
        let changed = self.parts.iter().filter(|part| part.is_added || !part.removed.regions.is_empty());
        changed.map(|part| Replaced {
            chunk: part.chunk.as_deref(),
            cleared: &part.removed.regions,
            added: if part.is_added { &part.tree.mesh.triangles } else { &[] },
        })
    }

    /// Makes replacements again, on a level that has the same chunks. It is `None` if they are damaged.
    pub(crate) fn replace_again(&mut self, Replaced { chunk, cleared, added }: Replaced<'_>) -> Option<()> {
        let part = self.parts.iter_mut().find(|part| part.chunk.as_deref() == chunk)?;
        for region in cleared {
            region.iter().all(|corner| is_sane(*corner)).then(|| part.clear(*region))?;
        }
        let chunk = part.chunk.clone();
        self.add_to(chunk, &Mesh::from_triangles(added.to_vec())?).ok()
    }

    /// Boxes that hold every triangle that only one of two levels has.
    pub(crate) fn differences(&self, other: &Self) -> Vec<Bounds> {
        let mut boxes = Vec::new();
        for (own, other) in [(self, other), (other, self)] {
            for part in &own.parts {
                let first =
                    other.parts.partition_point(|twin| (&twin.chunk, twin.is_added) < (&part.chunk, part.is_added));
                let twin =
                    other.parts.get(first).filter(|twin| twin.chunk == part.chunk && twin.is_added == part.is_added);
                boxes.extend(part.differences(twin));
            }
        }
        boxes
    }

    /// Whether anything has been added or taken away in a box.
    pub(crate) fn is_edited(&self, bounds: Bounds) -> bool {
        self.parts[0].removed.regions.iter().any(|region| touch(*region, bounds))
            || self.parts[1..].iter().any(|part| part.touching(bounds).next().is_some())
    }
}

impl Part {
    /// Boxes round what this part has, or has had taken away, and its twin in another level has not.
    fn differences(&self, twin: Option<&Self>) -> Vec<Bounds> {
        let is_same_tree = twin.is_some_and(|twin| Arc::ptr_eq(&self.tree, &twin.tree));
        if let Some(twin) = twin.filter(|_| is_same_tree) {
            let regions = self.removed.regions.iter().filter(|_| !Arc::ptr_eq(&self.removed, &twin.removed));
            return regions.filter(|region| !twin.removed.regions.contains(region)).copied().collect();
        }
        if !self.is_added {
            return Vec::from_iter((!self.tree.mesh.triangles.is_empty()).then_some(self.tree.bounds));
        }
        let bits = |triangle: &[Vec3; 3]| triangle.map(|corner| corner.to_array().map(f32::to_bits));
        let shared = BTreeSet::from_iter(twin.iter().flat_map(|twin| &twin.tree.mesh.triangles).map(bits));
        let own = self.tree.mesh.triangles.iter().filter(|triangle| !shared.contains(&bits(triangle)));
        Vec::from_iter(own.copied().map(bounds_of).reduce(|[min, max], [low, high]| [min.min(low), max.max(high)]))
    }
}
