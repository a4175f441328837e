//! Combat's part of the portable record. What a library no longer has a name for is dropped.

use super::ability::AbilityState;
use super::{Aim, Attributes, CombatDefs, Effect, Focus, MAX_LEVEL, Progress, Weapon, WeaponDef};
use crate::base::attribute::AttributeDef;
use crate::base::id::{Name, Owner};
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::portable;

impl Attributes {
    /// The tags that the definition and the game have given, with their counts.
    pub(crate) fn saved_tags(&self, defs: &CombatDefs) -> Vec<(Name, u32)> {
        self.own.iter().map(|(tag, count)| (defs.tags.shared_name(tag), count)).collect()
    }

    pub(crate) fn saved_effects(&self, defs: &CombatDefs) -> Vec<portable::Effect> {
        let lasting = self.effects().iter().filter(|active| matches!(active.owner, Owner::Game | Owner::Upgrade));
        let save = |active: &super::effect::ActiveEffect| portable::Effect {
            name: defs.effect(active.effect).name.clone(),
            is_upgrade: active.owner == Owner::Upgrade,
            level: active.level,
            until: active.until.0,
        };
        lasting.map(save).collect()
    }

    /// Takes a record's tags and effects, in place of those that a new agent has from its definition.
    pub(crate) fn read_record(
        &mut self,
        saved: &portable::Actor,
        defs: &CombatDefs,
        attribute_defs: &[AttributeDef],
    ) -> Checked {
        let defined = std::mem::take(&mut self.own);
        for (name, count) in &saved.tags.owned {
            if let Some(tag) = defs.tags.find(name) {
                self.own.add_counts(tag, *count);
            }
        }
        let was_defined = Vec::from_iter(saved.tags.defined.iter().filter_map(|name| defs.tags.find(name)));
        let is_defined =
            Vec::from_iter(defined.iter().flat_map(|(tag, count)| std::iter::repeat_n(tag, count as usize)));
        self.swap_defined_tags(&was_defined, &is_defined);

        for (name, value) in &saved.numbers {
            require(value.is_finite(), "a number is out of range")?;
            if attribute_defs.iter().any(|def| def.name == *name) {
                self.set_number(name, Some(*value), defs, attribute_defs);
            }
        }
        for active in &saved.effects {
            require((0.0..=MAX_LEVEL).contains(&active.level), "an effect's level is out of range")?;
            let mut kind =
                if active.is_upgrade { defs.named_effects..defs.effects.len() } else { 0..defs.named_effects };
            let Some(index) = kind.find(|index| defs.effects[*index].name == active.name) else { continue };
            let owner = if active.is_upgrade { Owner::Upgrade } else { Owner::Game };
            self.apply(Effect(index as u16), owner, active.level, Tick(active.until), defs, attribute_defs);
        }
        Ok(())
    }
}

impl Weapon {
    /// The record of a weapon and its aim, but for what the agent wields.
    pub(crate) fn to_record(&self, aim: &Aim, def: &WeaponDef, defs: &CombatDefs) -> portable::Weapon {
        let Self {
            owner,
            progress,
            abilities,
            // These belong to the ability that is under way, which ends, or are worked out again.
            last_order: _,
            probed_target: _,
            obstructed_since: _,
            next_probe: _,
            cleared_to_fire: _,
            aimed_for: _,
            cues: _,
            queued: _,
            starts_from: _,
            lunge: _,
        } = self;
        let Aim { focus, owner: aim_owner, yaw, pitch, goal: _, aligned: _, is_locked: _, has_strayed: _, hand: _ } =
            *aim;
        let abilities = def.abilities.iter().zip(abilities).map(|(ability, state)| {
            let AbilityState { ready, reloaded, spent, projectile, obstruction: _, takes_other_arc: _ } = *state;
            portable::Ability {
                name: ability.name.clone(),
                rounds_spent: spent,
                ready_at: ready.0,
                reloaded_at: reloaded.map(|tick| tick.0),
                projectile: projectile.map(|index| defs.projectiles[usize::from(index)].projectile.name.clone()),
            }
        });
        portable::Weapon {
            yaw,
            pitch,
            focus: if aim_owner == Owner::Game { focus } else { Focus::None },
            abilities: abilities.collect(),
            ordered: match *progress {
                Progress::Waiting(tag) if *owner == Owner::Game => Some(defs.tags.shared_name(tag)),
                _ => None,
            },
            wielded: None,
        }
    }

    /// Gives a new weapon and its aim a record's magazines, cooldowns and orders.
    pub(crate) fn read_record(
        &mut self,
        aim: &mut Aim,
        saved: &portable::Weapon,
        def: &WeaponDef,
        defs: &CombatDefs,
    ) -> Checked {
        let angles = -std::f32::consts::TAU..=std::f32::consts::TAU;
        require(angles.contains(&saved.yaw) && angles.contains(&saved.pitch), "an aim is out of range")?;
        aim.yaw = saved.yaw;
        aim.pitch = saved.pitch;
        aim.focus = saved.focus;
        for (ability, state) in def.abilities.iter().zip(&mut self.abilities) {
            let Some(saved) = saved.abilities.iter().find(|saved| saved.name == ability.name) else { continue };
            state.spent = saved.rounds_spent;
            state.ready = Tick(saved.ready_at);
            state.reloaded = saved.reloaded_at.map(Tick);
            let projectile =
                saved.projectile.as_ref().and_then(|name| defs.projectile_names().position(|known| *name == known));
            state.projectile = projectile.map(|index| index as u16);
        }
        if let Some(tag) = saved.ordered.as_ref().and_then(|name| defs.tags.find(name)) {
            self.order(tag, Owner::Game);
        }
        Ok(())
    }
}
