//! Sight, hearing and damage, and the memory that they feed.

mod contact;
mod def;
mod memory;
mod sight;
mod sound;

pub use contact::Contact;
pub(crate) use contact::{MemoryRecord, Sight};
pub(crate) use def::{
    BodyPoint, DamageDef, Filter, HearingDef, MAX_CONTACTS, MAX_POINTS, SenseDef, ShareDef, SightDef,
};
pub(crate) use memory::{Memory, Senses};
pub(crate) use sight::Check;
pub(crate) use sound::Earshot;
