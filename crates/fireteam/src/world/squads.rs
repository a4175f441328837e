//! Makes and frees squads, as actors join and leave them.

use super::State;
use crate::base::error::Error;
use crate::host::{Squad, SquadRemoval};

const MAX_SQUADS: usize = 60_000;

impl State {
    /// The index of the squad with this name, which is made if there is none. It must then be given a member or a goal, or freed.
    pub(crate) fn squad_named(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(index) = self.squads.iter().position(|squad| squad.name == name) {
            return Ok(index);
        }
        if self.squads.len() == MAX_SQUADS {
            return Err(Error::invalid("squad", format!("more than the limit of {MAX_SQUADS} have members or a goal")));
        }
        self.squads.push(Squad { name: name.to_owned(), ..Squad::default() });
        Ok(self.squads.len() - 1)
    }

    pub(crate) fn set_squad(&mut self, slot: usize, new: Option<usize>) {
        let actor = self.bodies[slot].id;
        let old = std::mem::replace(&mut self.bodies[slot].squad, new.map(|index| index as u16)).map(usize::from);
        if let Some(old) = old {
            self.squads[old].members.retain(|member| *member != actor);
        }
        if let Some(new) = new {
            self.squads[new].members.push(actor);
        }
        if let Some(old) = old {
            self.free_squad_if_unused(old);
        }
    }

    /// Frees a squad if it has no members and no goal. The last squad takes its index.
    pub(crate) fn free_squad_if_unused(&mut self, index: usize) {
        let squad = &self.squads[index];
        if !squad.members.is_empty() || squad.goal.is_some() {
            return;
        }
        self.squads.swap_remove(index);
        let removal = SquadRemoval { freed: index as u16, moved: self.squads.len() as u16 };
        for member in self.squads.get(index).iter().flat_map(|squad| &squad.members) {
            self.bodies[member.slot()].squad = Some(removal.freed);
        }
        self.features.perception.remap_squads(removal);
        self.features.behavior.remap_squads(removal);
    }
}
