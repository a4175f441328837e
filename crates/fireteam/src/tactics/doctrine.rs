//! The library's definitions for turn-based play.

use std::sync::Arc;

use super::UnitKind;
use crate::base::error::Error;
use crate::base::id::Name;
use crate::defs::Sources;
use crate::squad::TicketKind;

/// What things are worth to a team. A stride towards the goal is worth `objective`, and the rest compare with that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weights {
    /// The worth of taking all of an enemy's health.
    pub(crate) damage: f32,
    /// The worth of killing an enemy.
    pub(crate) kill: f32,
    /// The extra share for a target that stands on an objective.
    pub(crate) deny: f32,
    /// The extra share for the subject of the unit's ticket.
    pub(crate) ticket: f32,
    /// The worth of giving a friend all of its health back.
    pub(crate) heal: f32,
    /// The share of its worth that an action keeps when it is second.
    pub(crate) next: f32,
    /// The cost of losing all of the unit's own health.
    pub(crate) response: f32,
    /// The hit chance that is assumed for an enemy who has to move before it can shoot.
    pub(crate) approach: f32,
    /// What holding is worth for each enemy that is near, and with none, so that it beats waiting.
    pub(crate) hold: f32,
    /// The worth of having cover from every nearby enemy.
    pub(crate) cover: f32,
    /// The worth of being out of every nearby enemy's sight.
    pub(crate) walls: f32,
    pub(crate) objective: f32,
    /// The worth of being close to a friend.
    pub(crate) friends: f32,
    /// The worth of being close to an enemy.
    pub(crate) enemies: f32,
    /// The extra share that a pressing unit gives to its actions and its goal.
    pub(crate) press: f32,
    /// The extra share that a protecting unit gives to its safety.
    pub(crate) protect: f32,
    /// The share of its health below which a unit protects itself.
    pub(crate) wary: f32,
}

/// How a team fights.
#[derive(Debug)]
pub(crate) struct Doctrine {
    pub(crate) name: Name,
    pub(crate) weights: Weights,
    /// The kinds of ticket on its team's board, as indices in [`Playbook::tickets`].
    pub(crate) tickets: Vec<u16>,
}

/// All of a library that a battle needs. Each list is in order of name.
#[derive(Debug, Default)]
pub(crate) struct Playbook {
    pub(super) units: Vec<(Name, Arc<UnitKind>)>,
    pub(super) doctrines: Vec<Doctrine>,
    pub(super) tickets: Vec<TicketKind>,
    /// The library's text, which a recording stores.
    pub(super) sources: Arc<Sources>,
}

impl Playbook {
    /// A doctrine's index.
    pub(super) fn find_doctrine(&self, name: &str) -> Result<u16, Error> {
        let names = self.doctrines.iter().map(|doctrine| doctrine.name.as_str());
        Ok(Error::find("doctrine", name, names)? as u16)
    }

    /// A kind of unit, with the library's own copy of its name.
    pub(super) fn find_unit(&self, name: &str) -> Result<(Name, Arc<UnitKind>), Error> {
        let names = self.units.iter().map(|(name, _)| name.as_str());
        Ok(self.units[Error::find("unit", name, names)?].clone())
    }
}
