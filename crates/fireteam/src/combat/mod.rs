//! Effects, aiming, and abilities.

mod ability;
mod aim;
mod choice;
mod def;
mod effect;
mod gun;
mod hold;
mod lead;
mod probe;
mod safety;
mod shot;
mod trajectory;

pub(crate) use ability::{Progress, Weapon};
pub(crate) use aim::Aim;
pub use aim::Focus;
pub(crate) use choice::Loadout;
pub(crate) use def::{AbilityDef, AimDef, Arsenal, CueDef, CueTime, ProjectileDef, Requirement, UpgradeDef, WeaponDef};
pub use effect::Effect;
pub(crate) use effect::{Attributes, Change, EffectDef, MAX_LEVEL, Modifier};
pub(crate) use gun::{Ballistics, Target};
pub(crate) use hold::Hold;
pub(crate) use probe::{Probe, Probes};
pub(crate) use trajectory::Trajectory;

use crate::base::attribute::NumberDef;
pub(crate) use crate::base::id::Owner;
use crate::base::rng::Rng;
use crate::perception::Memory;

/// What aiming and firing need of the rest of an agent.
pub(crate) struct Shooter<'a> {
    pub(crate) arsenal: &'a Arsenal,
    pub(crate) def: &'a WeaponDef,
    pub(crate) number_defs: &'a [NumberDef],
    pub(crate) attributes: &'a mut Attributes,
    pub(crate) memory: &'a Memory,
    pub(crate) rng: &'a mut Rng,
}

impl Shooter<'_> {
    fn loadout<'a>(&'a self, weapon: &'a Weapon) -> Loadout<'a> {
        Loadout { weapon, def: self.def, attributes: self.attributes, arsenal: self.arsenal, memory: self.memory }
    }
}
