//! Who has won.

use std::collections::BTreeMap;

use fireteam::Relation;

use crate::World;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Victory {
    LastStanding,
    Kills(f32),
    Score(f32),
}

impl World<'_> {
    /// Each team's count of whatever wins the scene.
    fn standings(&self, victory: Victory) -> BTreeMap<&str, f32> {
        let mut standings = BTreeMap::new();
        for character in self.characters().iter().filter(|character| character.health.is_some()) {
            *standings.entry(character.team.as_str()).or_insert(0.0) += match victory {
                Victory::LastStanding => f32::from(character.is_alive()),
                Victory::Kills(_) => character.kills as f32,
                Victory::Score(_) => character.score,
            };
        }
        standings
    }

    /// Whether any two who are alive, and can die, are enemies.
    fn has_enemies(&self) -> bool {
        let living = self.characters().iter().filter(|character| character.health.is_some() && character.is_alive());
        let mut teams = Vec::from_iter(living.filter_map(|character| self.ai().team(character.actor).ok()));
        teams.sort_unstable();
        let mut sides = teams.chunk_by(|a, b| a == b);
        let is_enemy = |a, b| self.ai().relation(a, b) == Relation::Enemy;
        let all = sides.clone();
        sides
            .any(|side| all.clone().any(|other| is_enemy(side[0], other[0]) && (side[0] != other[0] || side.len() > 1)))
    }

    pub(crate) fn is_won(&self) -> bool {
        self.scene.victory.is_some_and(|victory| match victory {
            Victory::LastStanding => {
                self.characters().iter().any(|character| character.deaths > 0) && !self.has_enemies()
            }
            Victory::Kills(enough) | Victory::Score(enough) => {
                self.standings(victory).into_values().any(|count| count >= enough)
            }
        })
    }

    /// Who has won, in words, once a scene that can be won is over.
    pub(crate) fn result(&self) -> Option<String> {
        let is_decided = self.is_over() && (self.scene.victory.is_some() || self.battle.is_some());
        is_decided.then(|| self.leader().map_or("It is a draw".to_owned(), |team| format!("Team {team} wins")))
    }

    /// The team that is ahead by the scene's `win` rule, which at the end is the winner. `None` is a draw, as it always is
    /// with no rule.
    pub fn leader(&self) -> Option<&str> {
        if let Some(battle) = &self.battle {
            return battle.leader().map(|team| self.team_name(team));
        }
        let mut standings = Vec::from_iter(self.standings(self.scene.victory?));
        standings.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (team, count) = *standings.first()?;
        standings.get(1).is_none_or(|(_, next)| *next < count).then_some(team)
    }
}
