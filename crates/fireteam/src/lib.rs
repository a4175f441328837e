#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

// Each group of modules uses only itself and the groups above it. See docs/architecture.md.
mod base;

mod collision;
mod defs;
mod host;

pub mod nav;
mod squad;

mod combat;
mod movement;
mod perception;
mod query;

mod behavior;
pub mod tactics;

mod nodes;

mod ai;
mod library;
pub mod record;
pub mod replicate;
pub mod trace;

pub use fireteam_kdl::{Diagnostic, LoadError};

pub use ai::{Ai, AiDef, Budget, Explanation, Intent, Notice, Patched, Snapshot, Stats, StepStatus, Upgrade};
pub use base::error::Error;
pub use base::id::{ActorId, Name};
pub use base::pacer::Pacer;
#[cfg(feature = "import")]
pub use collision::{ImportDef, UpAxis};
pub use collision::{Level, Mesh, Voxels};
pub use combat::Focus;
pub use host::{
    Action, ActionId, ActorDef, Audience, Axis, Cast, Claim, Detail, Event, EventKind, Hit, Host, Lod, MoveResult,
    Projectile, ProjectileKind, Relation, Report, Request, ScriptResult, Sense, Shot, Space, Team, Value,
};
pub use library::{Library, LibraryBuilder};
pub use movement::{Gait, MoveDef};
pub use perception::Contact;
pub use query::{Candidate, Probe, Question};

/// Two builds with the same number give the same bits for the same definitions, calls and hits. A recording can be played
/// again only by one that has its number.
pub const BEHAVIOUR_VERSION: u32 = 2;

/// For writing tree nodes in Rust. Start at [`Task`](node::Task).
pub mod node {
    pub use crate::base::tag::Tag;
    pub use crate::base::time::Tick;
    pub use crate::behavior::{Condition, Context, Finding, Key, KeyType, Number, Param, Params, Plain, Status, Task};
    pub use crate::combat::Effect;
}

/// The manual's Rust examples, as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/debugging.md")]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/determinism.md")]
#[doc = include_str!("../../../docs/levels.md")]
#[doc = include_str!("../../../docs/replication.md")]
#[doc = include_str!("../../../docs/squads.md")]
#[doc = include_str!("../../../docs/tactics.md")]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/navigation.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/moving.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/keeping.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/flight.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/devices.md"))]
mod manual {}
