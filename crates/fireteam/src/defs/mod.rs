//! Definitions as they are written, before any feature reads them: the files, `extends`, and the parts that every reader needs.

mod attributes;
mod catalog;
mod merge;
mod read;
mod sources;
mod symbols;
pub(crate) mod syntax;

pub(crate) use attributes::{AttributeReader, find_tuning};
pub(crate) use catalog::{Catalog, KEYWORDS};
pub(crate) use merge::is_replacement;
pub(crate) use read::{BodySection, definition, find_tag, section, tags, tags_of};
pub(crate) use sources::{PRESETS, Sources, is_preset};

pub(crate) use symbols::{declare_events, declare_tags};
