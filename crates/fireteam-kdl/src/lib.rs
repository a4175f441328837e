//! Reads KDL for `fireteam`'s definitions and `fireteam-sim`'s scenes, and frames their binary files, so that both
//! report errors alike.
//!
//! This crate is internal. Of its items, only those that `fireteam` re-exports are stable.

mod edit;
mod error;
mod fields;
mod file;
mod format;
mod outline;
mod parse;
mod plain;
mod reference;
mod report;
mod schema;
mod slips;
mod source;
mod suggest;
mod text;
mod tree;
mod unread;

pub use error::{Diagnostic, LoadError, file_error};
pub use fields::Fields;
pub use file::{read_file, refuse_lfs_pointer};
pub use format::Format;
pub use outline::MAX_DEPTH;
pub use parse::parse;
pub use reference::{NodeHelp, SettingHelp};
pub use report::Report;
pub use schema::{Fact, Schema, Setting};
pub use source::{MAX_BYTES, Place, Source};
pub use suggest::{hint, nearest, needs_escape, printable};
pub use text::{NOT_UTF8, decode, lines};
pub use tree::{Entry, Node, Value};
