//! The words in which an agent says how it moves and what it aims at.

use serde::{Deserialize, Serialize};

use crate::base::id::ActorId;

/// How fast, and in what posture. Each has its speed in the agent's `move` section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Gait {
    Walk,
    #[default]
    Run,
    Sprint,
    Crouch,
    Swim,
}

/// What an agent turns its aim to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Focus {
    /// Nothing: the aim stays as it is on its mount.
    #[default]
    None,
    /// Its mount's facing.
    Rest,
    /// A contact, or its last known position. The aim stays as it is for an actor that is not a contact.
    Actor(ActorId),
    /// A place.
    Point([f32; 3]),
}
