//! Effects, aiming, and abilities.

mod ability;
mod aim;
mod def;
mod effect;
mod hold;
mod lead;

pub(crate) use ability::{Progress, Weapon};
pub(crate) use aim::Aim;
pub use aim::Focus;
pub(crate) use def::{AbilityDef, AimDef, Arsenal, CueDef, CueTime, ProjectileDef, Requirement, UpgradeDef, WeaponDef};
pub use effect::Effect;
pub(crate) use effect::{Change, EffectDef, MAX_LEVEL, Modifier, Traits};
pub(crate) use hold::Hold;

pub(crate) use crate::id::Owner;
use crate::number::NumberDef;
use crate::rng::Rng;
use crate::sense::Memory;

/// What aiming and firing need of the rest of an agent.
pub(crate) struct Kit<'a> {
    pub(crate) arsenal: &'a Arsenal,
    pub(crate) def: &'a WeaponDef,
    pub(crate) number_defs: &'a [NumberDef],
    pub(crate) traits: &'a mut Traits,
    pub(crate) memory: &'a Memory,
    pub(crate) rng: &'a mut Rng,
}
