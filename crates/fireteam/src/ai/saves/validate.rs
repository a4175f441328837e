//! Checks a state that has come from a save, so that stepping it cannot panic.
//!
//! Each index must be in range, and what is kept in two places must agree. Numbers that only tune a result are left alone.

use std::collections::BTreeSet;

use crate::ai::errands::Errand;
use crate::ai::patch::{is_unchanged, relinked};
use crate::ai::schedule::{LANES, Work};
use crate::ai::state::State;
use crate::ai::stimuli::Stimulus;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::base::validate::{Checked, LONGEST, is_place, require};
use crate::behavior::Agent;
use crate::host::Body;
use crate::library::{Compiled, Manifest};
use crate::nav::{FilterCache, Maps, OpenDoors, Walker};

/// How far from 1 the square of a direction's length may be. Rounding gives far less.
const UNIT_TOLERANCE: f32 = 0.1;

impl State {
    /// Checks what holds whatever the definitions and the navigation are.
    pub(super) fn validate(&self, manifest: &Manifest) -> Checked {
        self.validate_tables()?;
        self.validate_slots()?;
        self.validate_squads()?;
        for (slot, body) in self.bodies.iter().enumerate() {
            validate_body(body)?;
            self.validate_agent(slot, manifest)?;
        }
        Ok(())
    }

    /// The tables that are indexed by slot.
    fn validate_tables(&self) -> Checked {
        let count = self.bodies.len();
        let lengths = [self.avoidance_states.len(), self.stakes.len(), self.histories.len()];
        require(lengths == [count; 3] && self.pages.len() == count.div_ceil(LANES), "its tables differ in length")?;
        for (page, bodies) in self.pages.iter().zip(self.bodies.chunks(LANES)) {
            require(page.agents.len() == bodies.len(), "its tables differ in length")?;
            let mut timers = page.timers.clone();
            for work in Work::ALL {
                let ever_due = timers.due(work, Tick(Tick::NEVER.0 - 1), true);
                let lanes_in_use = (u64::BITS - ever_due.leading_zeros()) as usize;
                require(lanes_in_use <= bodies.len(), "a timer is set for an actor that is not there")?;
            }
        }
        require(
            self.bodies.iter().enumerate().all(|(slot, body)| body.id.slot() == slot),
            "an actor is in another's slot",
        )
    }

    fn has_slot(&self, actor: ActorId) -> bool {
        actor.slot() < self.bodies.len()
    }

    /// The lists of slots and of actors.
    fn validate_slots(&self) -> Checked {
        let body = |slot: &u32| self.bodies.get(*slot as usize);
        let mut listed = self.riders.iter().chain(&self.changes.sides);
        require(listed.all(|slot| body(slot).is_some()), "a list has an actor that is not there")?;
        for (agent, errand) in &self.errands {
            let has_target = !matches!(errand, Errand::WantPermit(target, ..) if !self.has_slot(*target));
            require(self.has_slot(*agent) && has_target, "an order names an actor that is not there")?;
        }

        let mut vacant = BTreeSet::new();
        for slot in self.free.iter().chain(&self.changes.removed) {
            require(
                body(slot).is_some_and(|body| !body.present) && vacant.insert(slot),
                "a slot is both free and in use",
            )?;
        }
        let can_be_reused = |slot: &u32| self.bodies[*slot as usize].id.generation < u32::MAX;
        require(self.free.iter().all(can_be_reused), "a free slot has run out of generations")?;

        let present = self.bodies.iter().filter(|body| body.present);
        let mut entities = Vec::from_iter(present.filter_map(|body| Some((body.entity?, body.id))));
        entities.sort_unstable();
        let indexed = self.entities.iter().map(|(entity, actor)| (*entity, *actor));
        require(indexed.eq(entities), "its actors and its entities disagree")
    }

    fn validate_squads(&self) -> Checked {
        let mut members = Vec::new();
        for (at, squad) in self.squads.iter().enumerate() {
            members.extend(squad.members.iter().map(|member| (*member, at)));
        }
        members.sort_unstable();
        let mut enrolled =
            Vec::from_iter(self.bodies.iter().filter_map(|body| Some((body.id, usize::from(body.squad?)))));
        enrolled.sort_unstable();
        require(members == enrolled, "its actors and its squads disagree")?;

        let raised = self.stimuli.iter().filter_map(|stimulus| match stimulus {
            Stimulus::Raised(_, squad) => *squad,
            _ => None,
        });
        let mut addressed = self.tips.iter().filter_map(|tip| tip.squad).chain(raised);
        require(
            addressed.all(|squad| usize::from(squad) < self.squads.len()),
            "a message is for a squad that is not there",
        )
    }

    fn validate_agent(&self, slot: usize, manifest: &Manifest) -> Checked {
        let agent = self.agent(slot);
        require(usize::from(agent.def) < manifest.agents.len(), "an agent has a definition that it does not list")?;
        require(
            agent.lag <= agent.paused_at.unwrap_or(self.tick).min(self.tick).0,
            "an agent's clock is before the start",
        )?;
        require(!agent.runs_own_tree || agent.controller.is_plain(), "an agent is running two brains")?;

        let contacts = agent.memory.records().iter().map(|record| record.actor);
        let permits = [&agent.reservations, &self.stakes[slot]]
            .into_iter()
            .filter_map(|reservations| Some(reservations.permit?.target));
        require(
            contacts.chain(permits).all(|actor| self.has_slot(actor)),
            "an agent knows of an actor that is not there",
        )?;
        agent.mover.validate()
    }

    /// Checks the agents against the definitions that they will run, and the state's navigation. One that has to restart keeps
    /// neither its place in its tree nor its place on the mesh.
    pub(super) fn validate_against(&self, manifest: &Manifest, library: &Compiled) -> Checked {
        let remap = manifest.remap(library);
        // On any other mesh than the one that was saved, everyone finds their footing again.
        let navigation = self.navigation.0.as_deref().filter(|navigation| navigation.topology_hash() == self.ways);
        let profiles = library.agents.iter().map(|def| {
            def.mover.as_ref().filter(|mover| !mover.flies).map(|mover| (def.shape, mover.moves, &mover.costs[..]))
        });
        let filters = navigation.map(|navigation| FilterCache::new(navigation, profiles));
        let maps = Maps { navigation: navigation.zip(filters.as_ref()), doors: &OpenDoors::default() };

        for (slot, body) in self.bodies.iter().enumerate() {
            let agent = self.agent(slot);
            self.validate_ride(agent, slot)?;
            let def = remap.agents.get(agent.def).unwrap_or(0);
            if !is_unchanged(agent, &manifest.agents[usize::from(agent.def)], def, library) {
                continue;
            }
            let (controller, _) = relinked(&agent.controller, def, library);
            if let Some(tree) = controller.tree(&library.agents[usize::from(def)]) {
                agent.validate_brain(tree)?;
            }
            let walker = Walker { def, shape: agent.own_shape(body), moves: agent.mover.moves, avoided_device: None };
            maps.with_ground(walker, |ground| agent.mover.validate_location(ground))?;
        }
        Ok(())
    }

    fn validate_ride(&self, agent: &Agent, slot: usize) -> Checked {
        let Some((ride, navigation)) = agent.mover.ride.zip(self.navigation.0.as_ref()) else { return Ok(()) };
        // The next step ends every ride on devices that have been replaced.
        if self.has_new_devices && self.riders.contains(&(slot as u32)) {
            return Ok(());
        }
        ride.validate(navigation.devices())
    }
}

fn validate_body(body: &Body) -> Checked {
    require(body.present || !body.alive, "an actor is both removed and alive")?;
    let is_unit = |direction: Vec3| (direction.length_squared() - 1.0).abs() < UNIT_TOLERANCE;
    require(is_place(body.position) && is_unit(body.up) && is_unit(body.facing), "an actor's pose is impossible")?;
    let sizes = [body.shape.radius, body.shape.height, body.standing_height];
    require(sizes.iter().all(|size| (0.0..=LONGEST).contains(size)), "an actor's size is impossible")
}
