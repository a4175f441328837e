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
    /// All of an enemy's health, and its death.
    pub(crate) damage: f32,
    pub(crate) kill: f32,
    /// The extra share for a target that stands on an objective, and for the subject of the unit's ticket.
    pub(crate) deny: f32,
    pub(crate) ticket: f32,
    pub(crate) heal: f32,
    /// The share of its worth that an action keeps when it is second.
    pub(crate) next: f32,
    /// All of the unit's own health.
    pub(crate) response: f32,
    /// The chance that an enemy who has to move first is taken to have.
    pub(crate) approach: f32,
    /// What holding is worth for each enemy that is near, and with none, so that it beats waiting.
    pub(crate) hold: f32,
    pub(crate) cover: f32,
    pub(crate) walls: f32,
    pub(crate) objective: f32,
    pub(crate) friends: f32,
    pub(crate) enemies: f32,
    /// The extra share that each stance gives to what it cares for.
    pub(crate) press: f32,
    pub(crate) protect: f32,
    /// The share of its health below which a unit protects itself.
    pub(crate) wary: f32,
}

/// How a team fights.
#[derive(Debug)]
pub(crate) struct Doctrine {
    pub(crate) name: Name,
    pub(crate) weights: Weights,
    /// The kinds that its board has.
    pub(crate) tickets: Vec<u16>,
}

/// All of a library that a battle needs. Each list is in order of name.
#[derive(Debug, Default)]
pub(crate) struct Playbook {
    pub(super) units: Vec<(Name, Arc<UnitKind>)>,
    pub(super) doctrines: Vec<Doctrine>,
    pub(super) tickets: Vec<TicketKind>,
    /// For recordings.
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
