//! Makes the C interface and the C# package from one table: the safe Rust in `crates/fireteam-c/src/calls`.
//!
//! The head of that folder's `mod.rs` says how to write a row. `fireteam-c` calls [`Table::exports`] as it builds. The tests here
//! keep the header and the C# files current, and write them if `FIRETEAM_WRITE` is set.

mod csharp;
mod exports;
mod layout;
mod read;
mod table;

pub use table::Table;
