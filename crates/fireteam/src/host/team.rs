//! Teams, and how they regard each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A side. The numbers are the game's to choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Team(pub u16);

/// How two teams regard each other. Until the game says otherwise, a team is its own friend and every other's enemy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Relation {
    Enemy,
    Neutral,
    Friend,
}

/// The relations that differ from the usual ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Relations(BTreeMap<(Team, Team), Relation>);

fn usual(a: Team, b: Team) -> Relation {
    if a == b { Relation::Friend } else { Relation::Enemy }
}

impl Relations {
    #[inline]
    pub(crate) fn get(&self, a: Team, b: Team) -> Relation {
        if self.0.is_empty() { usual(a, b) } else { self.look_up(a, b) }
    }

    /// A team, whether its own members have a `wanted` relation to it, and whether any other team's may.
    pub(crate) fn teams(&self, team: Team, wanted: impl Fn(Relation) -> bool) -> (Team, bool, bool) {
        let mut special = self.0.iter().filter(|((a, b), _)| a != b && (*a == team || *b == team));
        (team, wanted(self.get(team, team)), wanted(Relation::Enemy) || special.any(|(_, relation)| wanted(*relation)))
    }

    /// [`teams`](Self::teams) for a team's friends.
    pub(crate) fn friends(&self, team: Team) -> (Team, bool, bool) {
        self.teams(team, |relation| relation == Relation::Friend)
    }

    /// The pairs of teams whose relation is not the usual one.
    pub(crate) fn unusual(&self) -> impl Iterator<Item = (Team, Team, Relation)> {
        self.0.iter().map(|((a, b), relation)| (*a, *b, *relation))
    }

    fn look_up(&self, a: Team, b: Team) -> Relation {
        self.0.get(&(a.min(b), a.max(b))).copied().unwrap_or(usual(a, b))
    }

    pub(crate) fn set(&mut self, a: Team, b: Team, relation: Relation) {
        if relation == usual(a, b) {
            self.0.remove(&(a.min(b), a.max(b)));
        } else {
            self.0.insert((a.min(b), a.max(b)), relation);
        }
    }
}
