//! Moving: orders, following a path, doors and lifts, and keeping out of each other's way.
//!
//! A `Vec2` here is X and Z, in metres. Its `perp` is to its right.

mod avoid;
mod blockers;
mod crowd;
mod decision;
mod decks;
mod def;
pub(crate) mod describe;
mod devices;
mod distant;
mod facing;
mod feelers;
mod flight;
mod flock;
mod follow;
mod game_path;
mod inertia;
mod limits;
mod links;
mod lunge;
mod mover;
mod order;
mod pass;
mod plan;
mod progress;
pub(crate) mod read;
mod response;
mod ride;
mod sampling;
mod saved;
mod shared;
pub(crate) mod spline;
mod steering;
#[cfg(test)]
mod tests;
mod validate;
mod vehicle;
mod walls;

use crowd::{AvoidanceState, Crowd};
pub(crate) use decks::Decks;
pub(crate) use def::MoverDef;
pub(crate) use devices::work_devices;
pub(crate) use feelers::{cast_ahead, cast_fans, choose_detours};
pub(crate) use mover::Mover;
pub use order::MoveDef;
pub(crate) use order::{ARMS_LENGTH, Destination, MoveEnd, contact_distance};
pub(crate) use pass::{find_paths, steer, turn_bodies, update_decks, update_navigation};
use ride::{DeviceState, Phase, QueueStatus, Ride};
pub(crate) use shared::{Buffers, Shared};
use steering::Steering;

use crate::base::attribute::AttributeValues;
use crate::combat::{Aim, Weapon};
use crate::host::{Body, Gait, Shape};
use crate::nav::Walker;
use crate::perception::Memory;
use crate::schedule::Scheduled;

/// The parts of an agent that movement may touch.
pub(crate) trait Mobile: Scheduled {
    fn mover_def(def: &Self::Def) -> Option<&MoverDef>;

    /// The size that an agent's definition gives it.
    fn shape(def: &Self::Def) -> Shape;

    fn mover(&self) -> &Mover;

    fn legs(&mut self) -> Legs<'_>;

    fn walker(&self, body: &Body) -> Walker;

    /// Whether neither a brain nor a script is in charge of the agent, as while a player drives it.
    fn is_unattended(&self) -> bool;

    /// Prefetches the parts that `legs` gives.
    fn prefetch_legs(&self);
}

/// A mover, with what it needs of the rest of its agent.
pub(crate) struct Legs<'a> {
    pub(crate) mover: &'a mut Mover,
    pub(crate) numbers: &'a AttributeValues,
    pub(crate) memory: &'a Memory,
    /// The body turns to face the aim's goal, and the aim keeps its direction as the body turns.
    pub(crate) aim: &'a mut Aim,
    /// An ability may have the body lunge.
    pub(crate) weapon: &'a Weapon,
}
