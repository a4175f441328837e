//! Aiming, abilities, and the effects that change an actor's tags and attributes.

mod ability;
mod aim;
mod choice;
mod commit;
mod def;
pub(crate) mod describe;
mod effect;
mod gun;
mod lead;
mod pass;
mod probe;
mod read_agent;
mod read_shared;
mod refusal;
mod safety;
mod saved;
mod shot;
mod skill;
#[cfg(test)]
mod tests;
mod trajectory;

pub(crate) use ability::{Progress, Weapon};
pub(crate) use aim::Aim;
pub(crate) use choice::Loadout;
pub(crate) use commit::Lunge;
pub(crate) use def::{
    AbilityDef, AimDef, CombatDefs, CueDef, CueTime, ProjectileDef, Requirement, UpgradeDef, WeaponDef,
};
pub use effect::Effect;
pub(crate) use effect::{Attributes, Change, EffectDef, MAX_LEVEL, Modifier, ProjectileSwap};
pub(crate) use gun::{Ballistics, Target};
pub(crate) use pass::{Buffers, aim, fire};
pub(crate) use read_agent::{SECTIONS, read_upgrades, read_weapon};
pub(crate) use read_shared::{check_modifiers, find_effect};
pub(crate) use refusal::Refusal;
pub(crate) use trajectory::Trajectory;

use crate::base::attribute::AttributeDef;
use crate::base::id::Owner;
use crate::base::math::Vec3;
use crate::base::rng::Rng;
use crate::host::{Body, Focus};
use crate::nav::NavQueries;
use crate::perception::Memory;
use crate::schedule::Scheduled;

/// The parts of an agent that aiming and firing may touch.
pub(crate) trait Combatant: Scheduled {
    /// Splits off the aim and the weapon from what they work with.
    fn arms<'a>(
        &'a mut self,
        def: &'a Self::Def,
        symbols: &'a Self::Symbols,
    ) -> (&'a mut Aim, &'a mut Weapon, Shooter<'a>);

    fn memory_mut(&mut self) -> &mut Memory;

    /// Whether it could walk to a point without turning. With no navmesh, it could.
    fn can_go_straight(&self, to: Vec3, maps: NavQueries<'_>, body: &Body) -> bool;

    /// Whether an agent's body can come round after its aim.
    fn can_turn(def: &Self::Def) -> bool;

    /// The layers that stop an agent's shots.
    fn layers(def: &Self::Def) -> u32;

    /// How many times a second it looks, or zero if it has no sight.
    fn look_rate(def: &Self::Def) -> f32;

    /// Prefetches the parts that `arms` gives.
    fn prefetch_arms(&self);

    fn prefetch_target(&self);
}

/// What aiming and firing need of the rest of an agent.
pub(crate) struct Shooter<'a> {
    pub(crate) combat_defs: &'a CombatDefs,
    pub(crate) def: &'a WeaponDef,
    pub(crate) attribute_defs: &'a [AttributeDef],
    pub(crate) attributes: &'a mut Attributes,
    pub(crate) memory: &'a Memory,
    pub(crate) rng: &'a mut Rng,
}

impl Shooter<'_> {
    fn loadout<'a>(&'a self, weapon: &'a Weapon) -> Loadout<'a> {
        Loadout {
            weapon,
            def: self.def,
            attributes: self.attributes,
            combat_defs: self.combat_defs,
            memory: self.memory,
        }
    }
}
