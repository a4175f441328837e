//! How things cross between C and Rust. All the `unsafe` code is here.

mod basics;
mod buffers;
mod convert;
mod faults;
mod handles;

pub(crate) use basics::*;
pub(crate) use buffers::*;
pub(crate) use convert::*;
pub(crate) use faults::*;
pub(crate) use handles::*;
