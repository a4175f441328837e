//! Moving: orders, following a path, and keeping out of each other's way.
//!
//! A `Vec2` here is X and Z, in metres. Its `perp` is to its right.

mod avoid;
mod blockers;
mod crowd;
mod flight;
mod flock;
mod follow;
mod given;
mod limits;
mod links;
mod mover;
mod order;
mod plan;
mod ride;
pub(crate) mod spline;
mod steering;
mod validate;

pub(crate) use crowd::{AvoidanceState, Crowd};
pub(crate) use mover::Mover;
pub(crate) use order::{ARMS_LENGTH, Destination, MoveEnd, MoverDef, contact_distance};
pub use order::{Gait, MoveDef};
pub(crate) use plan::Planner;
pub(crate) use ride::{DeviceState, Phase, QueueStatus, Ride};
pub(crate) use steering::Steering;
