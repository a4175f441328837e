//! Changes a level in play: chunks that come and go, and regions whose triangles are replaced.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::part::{Bounds, Part, bounds_of, touch, union};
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

    /// Takes away the triangles that lie wholly inside the box between two corners, and adds these. Each new triangle becomes
    /// part of the chunk that lost triangles nearest to it, and goes when that does.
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
        self.parts
            .iter()
            .filter(|part| part.is_added)
            .try_for_each(|part| part.tree.mesh.check_capacity(mesh.triangles.len()))?;

        let cleared = self.parts.iter_mut().filter_map(|part| Some((part.clear(region)?, part.chunk.clone())));
        let mut owners = Vec::from_iter(cleared);
        if owners.is_empty() {
            // Nothing was replaced, so the new triangles go with whatever they stand on.
            let touched = self.parts.iter().filter(|part| part.touching(region).next().is_some());
            owners.extend(touched.map(|part| (part.tree.bounds, part.chunk.clone())));
        }
        self.parts.retain(|part| !part.is_added || !part.tree.mesh.triangles.is_empty());

        let owner_of = |[a, b, c]: [Vec3; 3]| {
            let middle = (a + b + c) / 3.0;
            let distance = |[min, max]: Bounds| middle.max(min).min(max).distance_squared(middle).to_bits();
            owners.iter().min_by_key(|(bounds, _)| distance(*bounds)).and_then(|(_, chunk)| chunk.clone())
        };
        for chunk in BTreeSet::from_iter(mesh.triangles.iter().copied().map(owner_of)) {
            let own = mesh.filtered(|_, triangle| owner_of(triangle) == chunk);
            self.add_to(chunk, &own)?;
        }
        Ok(())
    }

    fn add_to(&mut self, chunk: Option<Arc<str>>, mesh: &Mesh) -> Result<(), Error> {
        if mesh.triangles.is_empty() {
            return Ok(());
        }
        let old = self.parts.iter().position(|part| part.is_added && part.chunk == chunk);
        let mut added = old.map(|at| self.parts[at].tree.mesh.clone()).unwrap_or_default();
        added.append(mesh)?;
        if let Some(at) = old {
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

    /// Each part of two levels, with the part that is in its place in the other.
    pub(super) fn twins<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Part, Option<&'a Part>)> {
        let place = |part: &'a Part| (&part.chunk, part.is_added);
        [(self, other), (other, self)].into_iter().flat_map(move |(own, other)| {
            let twin = move |part: &'a Part| other.parts.binary_search_by_key(&place(part), place).ok();
            own.parts.iter().map(move |part| (part, twin(part).map(|at| &other.parts[at])))
        })
    }

    /// Boxes that hold every triangle that only one of two levels has.
    pub(crate) fn differences(&self, other: &Self) -> Vec<Bounds> {
        self.twins(other).flat_map(|(part, twin)| part.differences(twin)).collect()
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
        let Some(twin) = twin else {
            return Vec::from_iter((!self.tree.mesh.triangles.is_empty()).then_some(self.tree.bounds));
        };
        let regions = self.removed.regions.iter().filter(|_| !Arc::ptr_eq(&self.removed, &twin.removed));
        let mut boxes = Vec::from_iter(regions.filter(|region| !twin.removed.regions.contains(region)).copied());
        if !Arc::ptr_eq(&self.tree, &twin.tree) {
            // An edit mostly leaves a long run of triangles before it and after it.
            let (own, others) = (&self.tree.mesh.triangles, &twin.tree.mesh.triangles);
            let head = own.iter().zip(others).take_while(|(a, b)| a == b).count();
            let tail = own[head..].iter().rev().zip(others[head..].iter().rev()).take_while(|(a, b)| a == b).count();
            let bits = |triangle: &[Vec3; 3]| triangle.map(|corner| corner.to_array().map(f32::to_bits));
            let shared =
                BTreeSet::from_iter(others[head..others.len() - tail].iter().filter(|_| self.is_added).map(bits));
            let changed = own[head..own.len() - tail].iter().filter(|triangle| !shared.contains(&bits(triangle)));
            boxes.extend(changed.copied().map(bounds_of).reduce(union));
        }
        boxes
    }
}
