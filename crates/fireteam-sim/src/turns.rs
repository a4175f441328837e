//! Plays a turn-based scene, a step to a tick, and keeps the characters as its units are.

use fireteam::Team;
use fireteam::tactics::{Action, Battle, Outcome, Reaction, Step, Tile, UnitId};

use crate::{Happening, World};

/// A tile's middle in the world, where a tile is a metre wide.
pub(crate) fn place(tile: Tile) -> [f32; 3] {
    [tile.x.into(), 0.0, tile.y.into()]
}

/// Who did something in a step, and what came of it.
pub(crate) fn deed(step: &Step) -> Option<(UnitId, &Outcome)> {
    match step {
        Step::Acted { unit, outcome, .. } | Step::Reacted { unit, outcome, .. } => Some((*unit, outcome)),
        _ => None,
    }
}

pub(crate) fn reaction_name(reaction: Reaction) -> &'static str {
    match reaction {
        Reaction::Shoot => "shoot",
        Reaction::Dodge => "dodge",
        _ => "none",
    }
}

impl World<'_> {
    /// The battle of a turn-based scene. A unit's index is its character's.
    pub fn battle(&self) -> Option<&Battle> {
        self.battle.as_ref()
    }

    /// What the battle did in the last tick.
    pub fn battle_step(&self) -> Option<&Step> {
        self.battle_step.as_ref()
    }

    /// The scene's name for a team.
    pub fn team_name(&self, team: Team) -> &str {
        self.teams.iter().find(|(_, known)| **known == team).map_or("", |(name, _)| name)
    }

    /// An action in words, such as `shoot ada`.
    pub fn describe(&self, action: Action) -> String {
        match action {
            Action::Move(tile) => format!("move to {tile}"),
            Action::Shoot(unit) => format!("shoot {}", self.characters[unit.index()].name),
            Action::Heal(unit) => format!("heal {}", self.characters[unit.index()].name),
            other => format!("{other:?}").to_lowercase(),
        }
    }

    pub(crate) fn play_turn(&mut self, step: Step) {
        if let Some((by, outcome)) = deed(&step).filter(|(_, outcome)| outcome.damage > 0.0)
            && let Some(victim) = outcome.target.map(UnitId::index)
        {
            let (by, amount, kills) = (by.index(), outcome.damage, u32::from(outcome.is_kill));
            self.happenings.push(Happening::Damaged { victim, by, amount });
            self.happenings.extend(outcome.is_kill.then_some(Happening::Died { victim, by }));
            self.characters[victim].damage_taken += amount;
            self.characters[victim].deaths += kills;
            self.characters[by].damage_dealt += amount;
            self.characters[by].kills += kills;
        }
        if let (Step::RoundEnded { scored, .. }, Some(battle)) = (&step, &self.battle) {
            for (objective, _, points) in scored {
                let holder = battle.field().on_objective(*objective).next();
                holder.into_iter().for_each(|unit| self.characters[unit.id.index()].score += *points as f32);
            }
        }
        self.battle_step = Some(step);
        self.copy_units();
    }

    pub(crate) fn copy_units(&mut self) {
        for (character, unit) in
            self.characters.iter_mut().zip(self.battle.iter().flat_map(|battle| battle.field().units))
        {
            (character.position, character.health, character.full_health) =
                (place(unit.tile), Some(unit.health), Some(unit.kind.health));
        }
    }
}
