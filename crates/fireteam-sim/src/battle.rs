//! Plays a turn-based scene, a step to a tick, and keeps the characters as its units are.

use fireteam::Team;
use fireteam::tactics::{Battle, Outcome, Step, UnitId};

use crate::{Happening, World};

/// Who did something in a step, and what came of it.
pub(crate) fn action_outcome(step: &Step) -> Option<(UnitId, &Outcome)> {
    match step {
        Step::Acted { unit, outcome, .. } | Step::Reacted { unit, outcome, .. } => Some((*unit, outcome)),
        _ => None,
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

    /// Brings the characters up to date with a step that the battle has played.
    pub(crate) fn apply_battle_step(&mut self, step: Step) {
        if let Some((by, outcome)) = action_outcome(&step).filter(|(_, outcome)| outcome.damage > 0.0)
            && let Some(victim) = outcome.target.map(UnitId::index)
        {
            let by = by.index();
            let amount = outcome.damage;
            let kills = u32::from(outcome.is_kill);
            self.happenings.push(Happening::Damaged { victim, by, amount });
            if outcome.is_kill {
                self.happenings.push(Happening::Died { victim, by });
            }
            self.characters[victim].damage_taken += amount;
            self.characters[victim].deaths += kills;
            self.characters[by].damage_dealt += amount;
            self.characters[by].kills += kills;
        }
        if let (Step::RoundEnded { scored, .. }, Some(battle)) = (&step, &self.battle) {
            for fireteam::tactics::Scored { objective, points, .. } in scored {
                if let Some(holder) = battle.field().on_objective(*objective).next() {
                    self.characters[holder.id.index()].score += *points as f32;
                }
            }
        }
        self.battle_step = Some(step);
        self.copy_units();
    }

    pub(crate) fn copy_units(&mut self) {
        for (character, unit) in
            self.characters.iter_mut().zip(self.battle.iter().flat_map(|battle| battle.field().units))
        {
            character.position = unit.tile.into();
            character.health = Some(unit.health);
            character.full_health = Some(unit.kind.health);
        }
    }
}
