//! What others can learn of an actor by watching it, besides its body.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::Value;
use crate::base::tag::Tag;

/// A copy of an actor's tags and published keys. It stays frozen while agents work in parallel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Published {
    pub(crate) tags: SmallVec<[Tag; 4]>,
    /// Each with its index among the library's published keys.
    pub(crate) keys: ThinVec<(u16, Value)>,
    /// How far it sees, which bounds the search for those who might see a stimulus.
    pub(crate) sight: f32,
}

impl Published {
    pub(crate) fn has(&self, tag: Tag) -> bool {
        self.tags.iter().any(|own| own.is_a(tag))
    }

    pub(crate) fn key(&self, index: u16) -> Option<Value> {
        self.keys.iter().find(|(known, _)| *known == index).map(|(_, value)| *value)
    }
}
