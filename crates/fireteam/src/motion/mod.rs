//! Moving: orders, following a path, and keeping out of each other's way.
//!
//! A `Vec2` here is X and Z, in metres. Its `perp` is to its right.

mod avoid;
mod crowd;
mod flight;
mod flock;
mod follow;
mod given;
mod limits;
mod links;
mod mover;
mod order;
mod ride;
pub(crate) mod spline;
mod stride;

pub(crate) use crowd::{Crowd, Signal};
pub(crate) use mover::Mover;
pub(crate) use order::{Destination, MoveEnd, MoverDef};
pub use order::{Gait, MoveDef};
pub(crate) use ride::{Bearing, Company, Phase, Ride};
pub(crate) use stride::Stride;
