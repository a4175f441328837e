//! Maps the indices that one library gives to names on to those of another, for a reload.

use crate::base::tag::{Tag, TagMask};

/// For each old number, the new one, unless that name is gone.
#[derive(Debug)]
pub(crate) struct Table(Vec<Option<u16>>);

impl Table {
    pub(crate) fn new<T: Ord>(old: &[T], new: &[T]) -> Self {
        let places: std::collections::BTreeMap<&T, u16> = new.iter().zip(0..).collect();
        Self(old.iter().map(|name| places.get(name).copied()).collect())
    }

    pub(crate) fn get(&self, old: u16) -> Option<u16> {
        *self.0.get(usize::from(old))?
    }

    /// Changes a number in place, and says whether it still stands for anything.
    pub(crate) fn apply(&self, number: &mut u16) -> bool {
        self.get(*number).map(|new| *number = new).is_some()
    }

    /// Maps a set that has a bit for each index.
    pub(crate) fn bits(&self, old: TagMask) -> TagMask {
        crate::base::math::bits(old).filter_map(|bit| 1u64.checked_shl(self.get(bit as u16)?.into())).sum()
    }
}

#[derive(Debug)]
pub(crate) struct Remap {
    /// By the old tag's index.
    pub(crate) tags: Vec<Option<Tag>>,
    pub(crate) tag_mask: Table,
    pub(crate) effects: Table,
    pub(crate) events: Table,
    pub(crate) projectiles: Table,
    pub(crate) tickets: Table,
    pub(crate) queries: Table,
    pub(crate) agents: Table,
}

impl Remap {
    pub(crate) fn tag(&self, old: Tag) -> Option<Tag> {
        *self.tags.get(old.index())?
    }
}
