#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

// Each folder uses only those above it, which `tests/api/layers.rs` checks. See docs/architecture.md.
mod base;

mod host;

mod portable;

mod defs;

mod schedule;

mod collision;

pub mod nav;

mod perception;

mod combat;

mod squad;

mod movement;

mod formation;

mod search;

mod query;

pub mod tactics;

mod behavior;

mod nodes;

mod library;

mod world;

mod persist;

mod debug;

mod api;

pub mod trace;

pub mod record;

pub mod replicate;

#[cfg(all(test, feature = "bake"))]
mod busy_game;

pub use api::{Ai, AiDef, Intent, Notice, Snapshot, StepStatus, Upgrade};
pub use base::error::Error;
pub use base::id::{ActorId, Name};
pub use base::pacer::Pacer;
#[cfg(feature = "parallel")]
pub use base::threads::use_global_pool;
#[cfg(feature = "import")]
pub use collision::{ImportDef, UpAxis};
pub use collision::{Level, Mesh, Voxels};
pub use debug::Explanation;
pub use fireteam_kdl::{Diagnostic, LoadError, NodeHelp, SettingHelp};
pub use host::{
    Action, ActionId, ActorDef, Audience, Axis, Cast, Claim, Detail, Event, EventKind, Focus, Gait, Hit, Host, Lod,
    MoveResult, Projectile, ProjectileKind, Relation, Report, Request, ScriptResult, Sense, Shot, Space, StimulusId,
    Team, Value,
};
pub use library::{Library, LibraryBuilder};
pub use movement::MoveDef;
pub use perception::{Contact, Haze};
pub use persist::Patched;
pub use query::{Candidate, Probe, Question};
pub use schedule::{Budget, Stats};

/// Two builds with the same number give the same bits for the same definitions, calls and hits. A recording can be played
/// again only by one that has its number.
pub const BEHAVIOUR_VERSION: u32 = 2;

/// For writing tree nodes in Rust. Start at [`Task`](node::Task). Every built-in node is written with just this.
pub mod node {
    pub use fireteam_kdl::Setting;

    pub use crate::base::tag::Tag;
    pub use crate::base::time::Tick;
    pub use crate::behavior::{
        Ability, AgentId, Argument, Condition, Context, Decorator, EventId, Finding, Key, KeyType, Number, Param,
        Params, Patrol, Place, Plain, QueryId, ScriptId, Sightline, Status, StimulusKindId, Task, Ticket, TicketId,
        TokenPool, TokenTerms, Who,
    };
    pub use crate::combat::Effect;
    pub use crate::formation::{Formation, FormationShape};
    pub use crate::query::Purpose;
    pub use crate::search::SearchOrders;
    pub use crate::squad::Bark;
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
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/streaming.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/moving.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/bodies.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/keeping.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/flight.md"))]
#[cfg_attr(feature = "bake", doc = include_str!("../../../docs/devices.md"))]
mod manual {}
