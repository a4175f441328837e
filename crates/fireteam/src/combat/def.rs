//! Weapons, as compiled.

use serde::{Deserialize, Serialize};

use super::{Effect, EffectDef};
use crate::base::attribute::Slot;
use crate::base::id::Name;
use crate::base::tag::{Tag, TagTable};
use crate::host::Projectile;

/// The tags, effects, upgrades and projectiles that all of a library's agents share.
#[derive(Debug, Default)]
pub(crate) struct CombatDefs {
    pub(crate) tags: TagTable,
    /// The effects that are defined by name, and then the upgrades' own.
    pub(crate) effects: Vec<EffectDef>,
    pub(crate) named_effects: usize,
    pub(crate) upgrades: Vec<UpgradeDef>,
    /// The first has no name, and is what an ability fires if it names none.
    pub(crate) projectiles: Vec<ProjectileDef>,
}

impl CombatDefs {
    pub(crate) fn effect(&self, effect: Effect) -> &EffectDef {
        &self.effects[usize::from(effect.0)]
    }

    pub(crate) fn effect_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.effects[..self.named_effects].iter().map(|effect| effect.name.as_str())
    }

    pub(crate) fn find_effect(&self, name: &str) -> Option<Effect> {
        self.effect_names().position(|known| known == name).map(|at| Effect(at as u16))
    }

    pub(crate) fn projectile_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.projectiles.iter().map(|def| def.projectile.name.as_str())
    }
}

#[derive(Debug, Default)]
pub(crate) struct ProjectileDef {
    /// In metres.
    pub(crate) projectile: Projectile,
    /// Whether the projectile takes the higher of its two arcs.
    pub(crate) lob: bool,
}

/// The tags that an owner must have, and must not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Requirement {
    pub(crate) needs: Vec<Tag>,
    pub(crate) blocked_by: Vec<Tag>,
}

/// An effect that is offered in a menu, and gains a level each time that it is bought.
#[derive(Clone, Debug)]
pub(crate) struct UpgradeDef {
    pub(crate) effect: Effect,
    pub(crate) title: Name,
    pub(crate) description: Name,
    pub(crate) cost: f32,
    pub(crate) levels: u32,
    pub(crate) requirement: Requirement,
}

#[derive(Debug)]
pub(crate) struct AimDef {
    /// The height of the body that the pivot and the muzzle were written for.
    pub(crate) body_height: f32,
    pub(crate) yaw_rate: Slot,
    pub(crate) pitch_rate: Slot,
    pub(crate) yaw_limits: [Slot; 2],
    pub(crate) pitch_limits: [Slot; 2],
    pub(crate) tolerance: Slot,
    pub(crate) error: Slot,
    pub(crate) lead: Slot,
    /// From 0 to 1, for one who aims as a human does.
    pub(crate) skill: Option<Slot>,
    /// From the feet, along the mount's axes.
    pub(crate) pivot: [Slot; 3],
    /// From the pivot, along the barrel's axes.
    pub(crate) muzzle: [Slot; 3],
    /// From the point that is seen on the target, as the agent looks at it.
    pub(crate) offset: [Slot; 3],
    /// The effect that is active on each tick that the barrel is on its target.
    pub(crate) effect: Option<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum CueTime {
    Start,
    Shot,
    End,
    Reload,
    Commit,
}

#[derive(Debug)]
pub(crate) struct LungeDef {
    pub(crate) distance: Slot,
    pub(crate) speed: Slot,
}

#[derive(Debug)]
pub(crate) struct CueDef {
    pub(crate) kind: Name,
    pub(crate) name: Name,
    pub(crate) on: CueTime,
    pub(crate) delay: f32,
}

#[derive(Debug)]
pub(crate) struct AbilityDef {
    pub(crate) name: Name,
    pub(crate) tag: Tag,
    pub(crate) requirement: Requirement,
    /// The tags that the agent has while the ability is active.
    pub(crate) grants: Vec<Tag>,
    pub(crate) projectile: u16,
    /// How far from friends a shot must pass, and how far from them and from the shooter its blast must end.
    pub(crate) clearance: f32,
    /// Whether the ability holds fire when the level is in the way.
    pub(crate) avoids_walls: bool,
    /// Whether the ability holds fire when it would harm a friend.
    pub(crate) avoids_friends: bool,
    /// Whether the ability holds fire when it would harm the shooter.
    pub(crate) avoids_self: bool,
    pub(crate) damage: Slot,
    pub(crate) range: Slot,
    pub(crate) min_range: Option<Slot>,
    pub(crate) lunge: Option<LungeDef>,
    /// Whether the end of its tell is a commit point.
    pub(crate) commits: bool,
    pub(crate) loudness: Slot,
    /// Divides each of the times below.
    pub(crate) rate: Slot,
    pub(crate) tell: Option<Slot>,
    pub(crate) wind_up: Slot,
    pub(crate) burst: Slot,
    pub(crate) interval: Slot,
    pub(crate) recovery: Slot,
    pub(crate) cooldown: Slot,
    /// Zero for no limit.
    pub(crate) magazine: Slot,
    pub(crate) reload: Slot,
    pub(crate) game_releases: bool,
    pub(crate) game_ends: bool,
    /// How long the game is waited for.
    pub(crate) timeout: f32,
    pub(crate) cues: Vec<CueDef>,
}

#[derive(Debug)]
pub(crate) struct WeaponDef {
    pub(crate) aim: AimDef,
    /// In the order that they are tried.
    pub(crate) abilities: Vec<AbilityDef>,
}
