//! Who has won, and whether a run went as its scene expects.

use std::collections::BTreeMap;

use fireteam::{Event, EventKind, Relation};
use glam::Vec3;

use crate::{Character, World};

/// A character who stays within this many metres of one position is not moving. Less would let shuffling on the spot pass.
const STATIONARY_RADIUS: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Victory {
    LastStanding,
    Kills(f32),
    Score(f32),
}

/// What an `expect` line asks for. Characters are given by their indices.
#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Reaches {
        who: usize,
        place: Vec3,
        within: f32,
        by: f32,
    },
    Unharmed(usize),
    Survives(usize),
    /// While alive, the character never stays within [`STATIONARY_RADIUS`] of one place for this many seconds.
    KeepsMoving(usize, f32),
    Fires(usize),
    /// The character enters the state with this label.
    Enters(usize, String),
    Wins(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub(crate) condition: Condition,
    /// Its file and line, and then that line.
    pub(crate) text: String,
    /// The line alone, by which a save knows it.
    pub(crate) key: String,
}

/// How one expectation has fared so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Monitor {
    /// When the condition's event first happened, be that good or bad.
    pub(crate) happened_at: Option<f64>,
    /// Only `keeps-moving` uses this.
    pub(crate) stationary: Option<Stationary>,
}

/// A position that a character has stayed near, and since when.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stationary {
    pub(crate) position: Vec3,
    pub(crate) since: f64,
}

impl Monitor {
    pub(crate) fn update(&mut self, condition: &Condition, characters: &[Character], events: &[Event], time: f64) {
        if self.happened_at.is_some() {
            return;
        }
        let of = |who: usize| {
            events.iter().filter(move |event| event.actor == characters[who].actor).map(|event| &event.kind)
        };
        let has_happened = match *condition {
            Condition::Reaches { who, place, within, .. } => place.distance(characters[who].position.into()) <= within,
            Condition::Unharmed(who) => characters[who].damage_taken > 0.0,
            Condition::Survives(who) => characters[who].deaths > 0,
            Condition::KeepsMoving(who, seconds) => {
                let here = Vec3::from(characters[who].position);
                self.stationary
                    .take_if(|last| last.position.distance(here) > STATIONARY_RADIUS || !characters[who].is_alive());
                let stationary = self.stationary.get_or_insert(Stationary { position: here, since: time });
                time - stationary.since >= f64::from(seconds)
            }
            Condition::Fires(who) => of(who).any(|kind| matches!(kind, EventKind::Fired(_))),
            Condition::Enters(who, ref label) => {
                of(who).any(|kind| matches!(kind, EventKind::StateEntered { state, .. } if *state == label.as_str()))
            }
            Condition::Wins(_) => false,
        };
        self.happened_at = has_happened.then_some(time);
    }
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

    /// The scene's expectations that have not been met, each with its line and what happened.
    pub fn disappointments(&self) -> Vec<String> {
        let judge = |(Expectation { condition, text, .. }, monitor): (&Expectation, &Monitor)| {
            let what = match (condition, monitor.happened_at) {
                (Condition::Reaches { who, .. }, None) => {
                    let [x, y, z] = self.characters()[*who].position;
                    format!("it never got there, and is at [{x:.1}, {y:.1}, {z:.1}]")
                }
                (Condition::Reaches { by, .. }, Some(time)) if time > f64::from(*by) => {
                    format!("it got there at {time:.2} s")
                }
                (Condition::Fires(_) | Condition::Enters(..), None) => "it never did".into(),
                (Condition::Unharmed(_), Some(time)) => format!("it was hurt at {time:.2} s"),
                (Condition::Survives(_), Some(time)) => format!("it died at {time:.2} s"),
                (Condition::KeepsMoving(..), Some(time)) => format!("it had been standing about at {time:.2} s"),
                (Condition::Wins(team), _) if self.leader() != Some(team) => {
                    self.leader().map_or("it was a draw".into(), |team| format!("{team} won"))
                }
                _ => return None,
            };
            Some(format!("{text}: {what}"))
        };
        self.scene.expectations.iter().zip(&self.monitors).filter_map(judge).collect()
    }
}
