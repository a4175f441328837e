//! Definitions as they are written, before any feature reads them: the files, `extends`, and the parts that every reader needs.

mod catalog;
mod merge;
mod read;
mod sources;

pub(crate) use catalog::{Catalog, KEYWORDS};
pub(crate) use read::{definition, find_tag, section, tags, tags_of};
pub(crate) use sources::{PRESETS, Sources, is_preset};
