//! What passes between the game and the AI: actors in, casts out and back, events out.

mod action;
mod actor;
mod capsule;
mod cast;
mod describe;
mod event;
mod grid;
mod intent;
pub(crate) mod item;
mod kinds;
mod lod;
mod places;
mod published;
mod queue;
mod report;
mod shot;
mod space;
mod squad;
mod team;
#[cfg(test)]
pub(crate) mod testing;
mod velocity;
mod view;

pub use action::{Action, ActionId};
pub(crate) use action::{ActionCall, MAX_ACTION_ARGS};
pub use actor::ActorDef;
pub(crate) use actor::{Body, Form, Outline, Shape};
pub(crate) use capsule::Capsule;
pub use cast::{Cast, Hit, Host};
pub(crate) use describe::{Describer, Past};
pub use event::{Event, EventKind};
pub(crate) use grid::{Grid, GridEntry, GridFilter};
pub use intent::{Focus, Gait};
pub use kinds::{Audience, Claim, DeviceId, LinkId, LinkKind, MoveResult, Request, ScriptResult, Sense, StimulusId};
pub use lod::Lod;
pub(crate) use places::Places;
pub(crate) use published::{Published, Stress};
pub(crate) use queue::CastQueue;
pub use report::{Detail, Report};
pub use shot::{Projectile, ProjectileKind, Shot};
pub use space::{Axis, Space};
pub(crate) use squad::{Squad, SquadRemoval};
pub(crate) use team::Relations;
pub use team::{Relation, Team};
pub(crate) use velocity::{LONGEST_GAP, PositionHistory, TELEPORT_SPEED};
pub(crate) use view::{Pending, View, World};

pub use crate::base::value::Value;
