//! What passes between the game and the AI: actors in, casts out and back, events out.

mod actor;
mod capsule;
mod cast;
mod event;
mod grid;
pub(crate) mod item;
mod lod;
mod report;
mod shot;
mod space;
mod team;
mod value;
mod velocity;
mod view;

pub use actor::ActorDef;
pub(crate) use actor::{Body, Outline, Shape};
pub(crate) use capsule::Capsule;
pub use cast::{Cast, Hit, Host};
pub use event::{
    Audience, Claim, DeviceId, Event, EventKind, LinkId, LinkKind, MoveResult, Request, ScriptResult, Sense,
};
pub(crate) use grid::{Grid, GridEntry, GridFilter};
pub use lod::Lod;
pub use report::{Detail, Report};
pub use shot::{Projectile, ProjectileKind, Shot};
pub use space::{Axis, Space};
pub use team::{Relation, Team};
pub(crate) use team::{Relations, Squad};
pub use value::{Action, ActionId, Value};
pub(crate) use value::{ActionCall, MAX_ACTION_ARGS};
pub(crate) use velocity::PositionHistory;
pub(crate) use view::{View, World};
