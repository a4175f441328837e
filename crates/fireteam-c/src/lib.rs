//! fireteam's C interface. `calls` is the table of all that it has, in safe Rust, and `boundary` is how things cross.
//!
//! The head of `include/fireteam.h` gives the conventions, which are also what each `unsafe` function here asks of its caller.
#![allow(unreachable_pub, missing_docs)] // all of it is reached through its symbols

#[allow(unsafe_code, clippy::missing_safety_doc)]
mod boundary;
mod calls;
mod workers;

#[allow(unsafe_code, unused, clippy::all)]
mod exports {
    use std::ffi::c_char;

    use crate::boundary::*;

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}

#[cfg(test)]
#[allow(unsafe_code)]
mod tests;
