//! Sight, hearing and damage, and the memory that they feed.

mod contact;
mod def;
mod memory;
mod sight;

pub use contact::Contact;
pub(crate) use contact::{Record, Sight};
pub(crate) use def::{BodyPoint, Filter, HearingDef, MAX_CONTACTS, MAX_POINTS, SenseDef, ShareDef, SightDef};
pub(crate) use memory::{Memory, Senses};
pub(crate) use sight::Check;
