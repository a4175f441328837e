//! What everything else is built from: maths, handles, time, random numbers, hashing, tags and errors.

pub(crate) mod attribute;
pub(crate) mod cache;
pub(crate) mod error;
pub(crate) mod hash;
pub(crate) mod id;
pub(crate) mod math;
pub(crate) mod pacer;
pub(crate) mod remap;
pub(crate) mod rng;
pub(crate) mod save;
#[cfg(feature = "bake")]
pub(crate) mod sets;
pub(crate) mod tag;
pub(crate) mod time;

pub(crate) mod validate;

#[cfg(feature = "parallel")]
pub(crate) mod threads;
pub(crate) mod value;
