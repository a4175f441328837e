//! The units, and where they stand.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Map;
use super::Tile;
use crate::base::id::Name;
use crate::base::tag::Tag;
use crate::host::Team;
use crate::squad::Ticket;

/// A handle to a unit of a [`Battle`](super::Battle).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UnitId(pub(super) u32);

impl UnitId {
    /// How many units were added before it.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A `unit` of the library. Lengths are in tiles, and chances are from 0 to 1.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UnitKind {
    /// What it starts with.
    pub health: f32,
    /// How far one move takes it.
    pub stride: f32,
    /// How far it sees, for reacting.
    pub sight: f32,
    /// How far it shoots.
    pub range: f32,
    /// What a hit takes off.
    pub damage: f32,
    /// Its chance to hit, before anything lowers that.
    pub accuracy: f32,
    /// What each tile of distance takes off that.
    pub falloff: f32,
    /// The share of that which is left in a reaction, unless it is holding.
    pub reaction: f32,
    /// The share of the hits on it that cover stops.
    pub cover: f32,
    /// The share that hiding does.
    pub hide: f32,
    /// The share that a dodge does.
    pub dodge: f32,
    /// What it gives back to itself or to a friend on the next tile.
    pub heal: f32,
    /// The higher is activated first in its team, and reacts first.
    pub initiative: f32,
    pub(crate) tags: Vec<Tag>,
    pub(crate) tuning: Vec<(Name, f32)>,
}

impl UnitKind {
    /// One of its `tuning` numbers, which are for a game's own [`Rules`](super::Rules).
    pub fn tuning(&self, name: &str) -> Option<f32> {
        self.tuning.iter().find(|(known, _)| known == name).map(|(_, number)| *number)
    }
}

/// How a unit stands until it next moves, shoots or is activated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Posture {
    /// In no special way.
    #[default]
    Standing,
    /// It is harder to hit.
    Hiding,
    /// Its reactions are as accurate as its own shots.
    Holding,
}

/// One of those who fight.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unit {
    /// Its handle.
    pub id: UnitId,
    /// Its side. Every other team is its enemy.
    pub team: Team,
    /// The name of its kind.
    pub definition: Name,
    /// That kind's numbers.
    #[serde(skip)]
    pub kind: Arc<UnitKind>,
    /// Where it is, or fell.
    pub tile: Tile,
    /// What it has left.
    pub health: f32,
    /// How it stands.
    pub posture: Posture,
    /// Whether it has been activated in this round.
    pub has_acted: bool,
    pub(super) ticket: Option<Ticket>,
}

impl Unit {
    /// Whether it is still in the fight.
    pub fn is_alive(&self) -> bool {
        self.health > 0.0
    }

    pub(super) fn health_share(&self) -> f32 {
        self.health / self.kind.health
    }
}

/// The map and everyone on it, as [`Rules`](super::Rules) see them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field<'a> {
    /// The map.
    pub map: &'a Map,
    /// In order of [`UnitId::index`], the dead too.
    pub units: &'a [Unit],
    /// The round, from 1.
    pub round: u32,
}

impl<'a> Field<'a> {
    pub(super) fn living(self) -> impl Iterator<Item = &'a Unit> + Clone {
        self.units.iter().filter(|unit| unit.is_alive())
    }

    /// The living who stand on an objective.
    pub fn on_objective(self, objective: usize) -> impl Iterator<Item = &'a Unit> {
        self.living().filter(move |unit| self.map.objective_at(unit.tile) == Some(objective))
    }
}
