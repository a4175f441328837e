//! Who is in which squad.

use serde::{Deserialize, Serialize};

use super::Value;
use crate::base::id::{ActorId, Name};
use crate::base::math::Vec3;
use crate::base::time::Tick;

/// A named group with a shared enemy and goal. Each member's body has the squad's index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Squad {
    pub(crate) name: String,
    pub(crate) members: Vec<ActorId>,
    pub(crate) goal: Option<Vec3>,
    /// Whom it is after, and when a member last reported that actor.
    pub(crate) enemy: Option<(ActorId, Tick)>,
    /// The keys that its members share. Each member that has one keeps a copy.
    pub(crate) keys: Vec<(Name, Value)>,
}

/// Says that the squad at `freed` is gone, and that the one at `moved` has taken its index.
#[derive(Clone, Copy)]
pub(crate) struct SquadRemoval {
    pub(crate) freed: u16,
    pub(crate) moved: u16,
}

impl SquadRemoval {
    /// A squad's index from now on, unless it is the one that is gone.
    pub(crate) fn apply(self, squad: u16) -> Option<u16> {
        let index = if squad == self.moved { self.freed } else { squad };
        (squad != self.freed).then_some(index)
    }
}

impl Squad {
    /// The index of the squad with this name.
    pub(crate) fn find(squads: &[Self], name: &str) -> Option<u16> {
        squads.iter().position(|squad| squad.name == name).map(|index| index as u16)
    }
}
