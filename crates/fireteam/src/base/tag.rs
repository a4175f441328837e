//! Hierarchical, counted tags.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::id::Name;

/// How many tags a library can have, their ancestors included.
pub(crate) const MAX_TAGS: usize = 60_000;
/// How many different tags the senses can filter by: each is one bit of [`TagMask`].
pub(crate) const MAX_MASKED_TAGS: usize = 64;

/// Which of the tags that senses filter by an actor has. This is all that agents know of each other's tags.
pub(crate) type TagMask = u64;

/// A tag of a library, such as `Weapon.Rocket`.
// Tags are numbered so that each one's descendants follow it, up to `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tag {
    id: u16,
    end: u16,
}

impl Tag {
    /// Its index among the library's tags.
    pub(crate) fn index(self) -> usize {
        self.id.into()
    }

    /// Whether this is `ancestor` or lies under it.
    pub(crate) fn is_a(self, ancestor: Self) -> bool {
        (ancestor.id..ancestor.end).contains(&self.id)
    }
}

#[derive(Debug, Default)]
pub(crate) struct TagTable {
    names: Vec<Name>,
    tags: Vec<Tag>,
    masked: Vec<Tag>,
}

impl TagTable {
    /// The table of these tags and their ancestors, or `None` if they are too many.
    pub(crate) fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let lineage = |name: &'a str| name.match_indices('.').map(|(at, _)| &name[..at]).chain([name]);
        let paths: BTreeSet<Vec<&str>> = names.into_iter().flat_map(lineage).map(|n| n.split('.').collect()).collect();
        let paths: Vec<Vec<&str>> = paths.into_iter().collect();
        if paths.len() > MAX_TAGS {
            return None;
        }
        let tag = |(id, path): (usize, &Vec<&str>)| {
            let family = paths[id..].partition_point(|other| other.starts_with(path));
            Tag { id: id as u16, end: (id + family) as u16 }
        };
        Some(Self {
            names: paths.iter().map(|path| path.join(".").as_str().into()).collect(),
            tags: paths.iter().enumerate().map(tag).collect(),
            masked: Vec::new(),
        })
    }

    pub(crate) fn find(&self, name: &str) -> Option<Tag> {
        self.names.binary_search_by(|known| known.split('.').cmp(name.split('.'))).ok().map(|id| self.tags[id])
    }

    pub(crate) fn name(&self, tag: Tag) -> &str {
        self.names.get(usize::from(tag.id)).map_or("", Name::as_str)
    }

    pub(crate) fn shared_name(&self, tag: Tag) -> Name {
        self.names.get(usize::from(tag.id)).cloned().unwrap_or_default()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(Name::as_str)
    }

    /// Gives the tag its bit in [`TagMask`], if one is left.
    pub(crate) fn assign_bit(&mut self, tag: Tag) -> Option<TagMask> {
        if !self.masked.contains(&tag) && self.masked.len() < MAX_MASKED_TAGS {
            self.masked.push(tag);
        }
        self.bit(tag)
    }

    /// The tags that have a bit in the mask, in order of their bits.
    pub(crate) fn masked(&self) -> &[Tag] {
        &self.masked
    }

    pub(crate) fn bit(&self, tag: Tag) -> Option<TagMask> {
        self.masked.iter().position(|masked| *masked == tag).map(|bit| 1 << bit)
    }

    pub(crate) fn tag_mask(&self, owned: &TagSet) -> TagMask {
        self.masked.iter().enumerate().map(|(bit, tag)| TagMask::from(owned.has(*tag)) << bit).sum()
    }
}

/// Tags with their counts, in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TagSet(SmallVec<[(Tag, u32); 3]>);

impl TagSet {
    pub(crate) fn remap(&mut self, remap: &crate::base::remap::Remap) {
        self.0.retain(|(tag, count)| *count > 0 && remap.tag(*tag).map(|new| *tag = new).is_some());
        self.0.sort_unstable();
    }

    pub(crate) fn add(&mut self, tag: Tag) {
        self.add_counts(tag, 1);
    }

    pub(crate) fn add_counts(&mut self, tag: Tag, count: u32) {
        match self.0.binary_search_by_key(&tag, |(owned, _)| *owned) {
            Ok(at) => self.0[at].1 = self.0[at].1.saturating_add(count),
            Err(at) if count > 0 => self.0.insert(at, (tag, count)),
            Err(_) => {}
        }
    }

    /// Takes one off the count of exactly this tag, and says whether there was one.
    pub(crate) fn remove(&mut self, tag: Tag) -> bool {
        let Some(at) = self.0.iter().position(|(owned, _)| *owned == tag) else { return false };
        self.0[at].1 -= 1;
        if self.0[at].1 == 0 {
            self.0.remove(at);
        }
        true
    }

    /// Whether the tag, or one under it, is owned.
    pub(crate) fn has(&self, tag: Tag) -> bool {
        self.0.iter().any(|(owned, _)| owned.is_a(tag))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Tag, u32)> {
        self.0.iter().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_is_each_of_its_ancestors_and_nothing_that_only_starts_alike() {
        let table = TagTable::new(["Gun.Heavy.Rocket", "Gun-Rack", "Gunner", "Gun.Light"]).unwrap();
        for name in table.names() {
            for other in table.names() {
                let is_under = name == other || name.starts_with(&format!("{other}."));
                assert_eq!(table.find(name).unwrap().is_a(table.find(other).unwrap()), is_under, "{name}, {other}");
            }
        }
        assert_eq!(table.names().count(), 6);
    }
}
