//! Checks the whole state, so that stepping it cannot panic.
//!
//! Each index must be in range, and what is kept in two places must agree. Numbers that only tune a result are left alone.

use std::collections::BTreeSet;

use super::state::Changes;
use super::{Features, State};
use crate::base::validate::{Checked, require};
use crate::behavior::{Agent, Controller};
use crate::library::Compiled;
use crate::movement::Mobile;
use crate::nav::Walker;

impl State {
    /// Checks what holds whatever the navigation is, and whatever the definitions are if there are this many.
    pub(crate) fn validate(&self, definitions: usize) -> Checked {
        let slots = self.bodies.len();
        require(self.histories.len() == slots && self.published.len() == slots, "its tables differ in length")?;
        self.pages.validate(slots)?;
        require(
            self.bodies.iter().enumerate().all(|(slot, body)| body.id.slot() == slot),
            "an actor is in another's slot",
        )?;
        require(self.players.iter().all(|player| player.slot() < slots), "a player is not among its actors")?;
        self.validate_slots()?;
        self.validate_squads()?;

        let Features { behavior, perception, squad, movement, formation, search, query: _ } = &self.features;
        behavior.validate(slots, self.squads.len())?;
        perception.validate(slots, self.squads.len())?;
        squad.validate(slots)?;
        formation.validate(slots)?;
        search.validate(slots)?;
        movement.validate(slots)?;
        movement.decks.validate((0..slots).map(|slot| self.pages.agent(slot).mover.deck))?;

        for (slot, body) in self.bodies.iter().enumerate() {
            let agent = self.pages.agent(slot);
            body.validate()?;
            require(usize::from(agent.def) < definitions, "an agent has a definition that it does not list")?;
            agent.validate(slots, self.tick)?;
        }
        Ok(())
    }

    /// Checks the agents against a library and the navigation. `resumable_controller` gives an agent's definition and controller in that
    /// library, unless it has to restart, in which case it keeps neither its place in its tree nor its place on the mesh.
    pub(crate) fn validate_against(
        &self,
        library: &Compiled,
        resumable_controller: impl Fn(&Agent) -> Option<(u16, Controller)>,
    ) -> Checked {
        let mut movers = Vec::new();
        for (slot, body) in self.bodies.iter().enumerate() {
            let agent = self.pages.agent(slot);
            let Some((def, controller)) = resumable_controller(agent) else { continue };
            if let Some(tree) = controller.tree(&library.agents[usize::from(def)]) {
                agent.validate_brain(tree)?;
            }
            movers.push((&agent.mover, Walker { def, ..agent.walker(body) }));
        }
        self.features.movement.validate_rides(&self.pages)?;
        self.features.movement.validate_locations::<Agent>(&library.agents, movers.into_iter())
    }

    /// The lists of slots and of actors.
    fn validate_slots(&self) -> Checked {
        let body = |slot: &u32| self.bodies.get(*slot as usize);
        let Changes { sides, deaths, resets, carried_spots, .. } = &self.changes;
        let mut listed = sides.iter().chain(deaths).chain(carried_spots).chain(resets.iter().map(|reset| &reset.slot));
        require(listed.all(|slot| body(slot).is_some()), "a list has an actor that is not there")?;
        let mut vacant = BTreeSet::new();
        for slot in self.free_slots.iter().chain(&self.changes.removed) {
            require(
                body(slot).is_some_and(|body| !body.present) && vacant.insert(slot),
                "a slot is both free and in use",
            )?;
        }
        let can_be_reused = |slot: &u32| self.bodies[*slot as usize].id.generation < u32::MAX;
        require(self.free_slots.iter().all(can_be_reused), "a free slot has run out of generations")?;

        let present = self.bodies.iter().filter(|body| body.present);
        let mut entities = Vec::from_iter(present.filter_map(|body| Some((body.entity?, body.id))));
        entities.sort_unstable();
        let indexed = self.entities.iter().map(|(entity, actor)| (*entity, *actor));
        require(indexed.eq(entities), "its actors and its entities disagree")
    }

    fn validate_squads(&self) -> Checked {
        let misnamed = "its squads and their names disagree";
        require(self.squads_by_name.len() == self.squads.len(), misnamed)?;
        let mut members = Vec::new();
        for (index, squad) in self.squads.iter().enumerate() {
            require(self.squads_by_name.get(&squad.name) == Some(&index), misnamed)?;
            members.extend(squad.members.iter().map(|member| (*member, index)));
        }
        members.sort_unstable();
        let mut enrolled =
            Vec::from_iter(self.bodies.iter().filter_map(|body| Some((body.id, usize::from(body.squad?)))));
        enrolled.sort_unstable();
        require(members == enrolled, "its actors and its squads disagree")
    }
}
