//! An actor's life: added, paused, killed and removed.

use std::collections::BTreeMap;

use super::state::Reset;
use super::{Engine, State};
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::time::Tick;
use crate::behavior::Agent;
use crate::host::{ActorDef, Body, Form, Lod, PositionHistory, Published, Stress};
use crate::library::Compiled;
use crate::schedule::Work;

impl State {
    /// The handle that the next actor will have.
    pub(crate) fn next_id(&self) -> ActorId {
        match self.free_slots.last() {
            Some(&index) => ActorId { index, generation: self.bodies[index as usize].id.generation + 1 },
            None => ActorId { index: self.bodies.len() as u32, generation: 1 },
        }
    }

    /// Uses up what [`next_id`](Self::next_id) gave.
    pub(crate) fn take_id(&mut self, id: ActorId) {
        self.free_slots.pop_if(|slot| *slot == id.index);
    }

    /// Refuses an entity id that belongs to any actor but this one.
    pub(crate) fn check_entity(&self, entity: Option<u64>, actor: ActorId) -> Result<(), Error> {
        match entity.and_then(|entity| self.entities.get_key_value(&entity)) {
            Some((entity, other)) if *other != actor => {
                Err(Error::invalid("entity", format!("{entity} already belongs to {other}")))
            }
            _ => Ok(()),
        }
    }

    /// Gives each actor that is present the entity id that `new_entity` has for its old one.
    pub(crate) fn map_entities(&mut self, mut new_entity: impl FnMut(u64) -> Option<u64>) -> Result<(), String> {
        let mut old_entities = BTreeMap::new();
        for (old, actor) in std::mem::take(&mut self.entities) {
            let new = new_entity(old);
            self.bodies[actor.slot()].entity = new;
            let Some(new) = new else { continue };
            if let Some(other) = old_entities.insert(new, old) {
                return Err(format!("the mapping gives its entities {other} and {old} the same id, {new}"));
            }
            self.entities.insert(new, actor);
        }
        Ok(())
    }

    /// Takes an actor out of every list.
    fn withdraw(&mut self, slot: usize) {
        self.set_squad(slot, None);
        self.board(slot, None);
        self.features.perception.clarity.forget(self.bodies[slot].id);
        let body = &mut self.bodies[slot];
        body.present = false;
        self.players.retain(|player| *player != body.id);
        if let Some(entity) = body.entity {
            self.entities.remove(&entity);
        }
    }

    /// Puts an actor in the slot of its handle, which is a free one or the one after the last. It sets no timer.
    pub(crate) fn insert(&mut self, mut body: Body, agent: Agent, library: &Compiled) {
        let slot = body.id.slot();
        body.tag_mask = agent.tag_mask(&library.agents[usize::from(agent.def)], &body, &library.symbols);
        if body.present {
            self.entities.extend(body.entity.map(|entity| (entity, body.id)));
            self.players.extend(body.is_player.then_some(body.id));
        }
        if slot == self.bodies.len() {
            self.bodies.push(body);
            self.histories.push(PositionHistory::default());
            self.published.push(Published::default());
        } else {
            debug_assert!(!self.bodies[slot].present);
            self.bodies[slot] = body;
            self.histories[slot] = PositionHistory::default();
            self.published[slot].stress = Stress::default();
        }
        self.pages.insert(slot, agent);
        self.features.movement.reset_slot(slot);
        self.features.squad.add_slot(slot);
        self.fit_form(slot, library);
        self.publish_attributes(slot, library);
        self.fit_difficulty(slot, None, library);
    }

    /// Stops or restarts an agent's clock, after a change of its pause or its level of detail.
    pub(crate) fn sync_clock(&mut self, slot: usize) {
        let (agent, mut timers) = self.pages.agent_and_timers(slot);
        agent.clock.sync(self.tick, &mut timers);
        if agent.clock.is_stopped() {
            self.features.movement.stop_avoiding(slot, agent);
        }
    }

    /// Frees the slots of those who were removed before this step, now that they have wound down.
    pub(super) fn free_removed(&mut self) {
        while let Some(slot) = self.changes.removed.pop() {
            let mut timers = self.pages.timers(slot as usize);
            for work in Work::ALL {
                timers.set(work, Tick::NEVER);
            }
            self.features.movement.reset_slot(slot as usize);
            // A slot that has run out of generations is never used again.
            if self.bodies[slot as usize].id.generation < u32::MAX {
                self.free_slots.push(slot);
            }
        }
    }
}

impl Engine {
    /// Adds an actor with the definition of this index.
    pub(crate) fn add(&mut self, index: usize, def: &ActorDef) -> Result<ActorId, Error> {
        let id = self.state.next_id();
        let body = self.new_body(id, index, def)?;
        self.state.take_id(id);
        let agent = Agent::new(index as u16, &self.library.0.agents[index], &body, self.state.seed);
        self.start(body, agent);
        Ok(id)
    }

    /// Makes an actor as it would be if it had just been added, under the same handle.
    pub(crate) fn reset(&mut self, slot: usize, def: &ActorDef) -> Result<(), Error> {
        let old = &self.state.bodies[slot];
        let index = usize::from(self.state.pages.agent(slot).def);
        let mut body = self.new_body(old.id, index, def)?;
        // Others forget it, as they do one who has died.
        body.life = old.life.wrapping_add(1);

        let Self { state, library, .. } = self;
        let agent_def = &library.0.agents[index];
        let agent = state.pages.agent(slot);
        let mut unfinished = agent.unfinished(agent_def);
        unfinished.has_move |= state.features.behavior.cancel_orders(body.id);
        let script = agent.controller.script.as_ref().map(|script| script.name.clone());
        state.changes.resets.push(Reset { slot: slot as u32, unfinished, script });
        state.changes.deaths.push(slot as u32);

        self.resume(slot);
        self.clear_body(slot);
        self.state.withdraw(slot);
        let successor = self.state.pages.agent_mut(slot).successor(&self.library.0.agents[index], &body);
        self.start(body, successor);
        Ok(())
    }

    fn new_body(&self, id: ActorId, index: usize, def: &ActorDef) -> Result<Body, Error> {
        let agent_def = &self.library.0.agents[index];
        let def = if agent_def.flies() { &def.clone().centred() } else { def };
        let mut body = def.body(id, agent_def.shape, &self.space, self.state.tick.plus(1))?;
        body.is_player |= agent_def.is_player;
        self.state.check_entity(body.entity, id).map(|()| body)
    }

    /// Puts a new agent in its slot, and sets its timers.
    fn start(&mut self, body: Body, agent: Agent) {
        let id = body.id;
        let state = &mut self.state;
        let agent_def = &self.library.0.agents[usize::from(agent.def)];
        state.insert(body, agent, &self.library.0);
        let sight = agent_def.senses.sight.as_ref();
        let first_look =
            sight.map_or(Tick::NEVER, |sight| state.tick.next_staggered(self.rate.period(sight.rate), id.index));
        let mut timers = state.pages.timers(id.slot());
        timers.set_distant(false);
        timers.set(Work::Look, first_look);
        timers.set(Work::Move, if agent_def.mover.is_some() { Tick::default() } else { Tick::NEVER });
        timers.set(Work::Think, if agent_def.tree.is_some() { Tick::default() } else { Tick::NEVER });
        self.scratch.grid_is_current = false;
    }

    pub(crate) fn remove(&mut self, slot: usize) {
        self.resume(slot);
        self.set_alive(slot, false);
        self.clear_body(slot);
        let state = &mut self.state;
        state.withdraw(slot);
        state.pages.wake(Work::Upkeep, slot);
        state.changes.removed.push(slot as u32);
    }

    pub(crate) fn set_alive(&mut self, slot: usize, is_alive: bool) {
        if std::mem::replace(&mut self.state.bodies[slot].alive, is_alive) == is_alive {
            return;
        }
        if !is_alive {
            self.resume(slot);
            let life = &mut self.state.bodies[slot].life;
            *life = life.wrapping_add(1);
            self.state.pages.agent_mut(slot).has_died = true;
            self.state.changes.deaths.push(slot as u32);
            self.state.feel_death(slot, self.rate);
            let (step, features, _) = self.split();
            let body = &step.world.bodies[slot];
            if body.form != Form::Bodiless {
                features.perception.sources.leave_body(body, &step.symbols.stimuli, &step.world);
            }
        } else {
            self.clear_body(slot);
        }
        self.state.pages.wake(Work::Upkeep, slot);
        self.scratch.grid_is_current = false;
    }

    /// Ends the stimuli that an actor left when it died.
    fn clear_body(&mut self, slot: usize) {
        self.state.features.perception.sources.clear_body(self.state.bodies[slot].id, &self.library.0.symbols.stimuli);
    }

    pub(crate) fn set_paused(&mut self, slot: usize, is_paused: bool) {
        let clock = &mut self.state.pages.agent_mut(slot).clock;
        let was_paused = std::mem::replace(&mut clock.is_paused, is_paused);
        let is_distant = clock.lod == Lod::Distant;
        self.state.sync_clock(slot);
        if was_paused && !is_paused && is_distant {
            // Its velocity would otherwise have to last until whenever its page is next updated.
            self.set_lod(slot, Lod::Distant);
        }
    }

    pub(crate) fn set_lod(&mut self, slot: usize, lod: Lod) {
        let agent = self.state.pages.agent_mut(slot);
        let was_distant = std::mem::replace(&mut agent.clock.lod, lod) == Lod::Distant;
        if lod == Lod::Distant {
            // Its first update comes at once, and is counted as a whole one.
            agent.mover.extend_deadline(self.rate.seconds(lod.span(self.rate)));
        }
        self.state.sync_clock(slot);
        let mut timers = self.state.pages.timers(slot);
        timers.set_distant(false);
        timers.wake(Work::Move);
        if was_distant {
            self.state.pages.agent_mut(slot).mover.look_round();
            self.state.pages.wake(Work::Look, slot);
        }
    }

    /// Ends a pause and a sleep, for one who has to wind down.
    fn resume(&mut self, slot: usize) {
        let clock = &mut self.state.pages.agent_mut(slot).clock;
        clock.is_paused = false;
        match clock.lod {
            Lod::Asleep => self.set_lod(slot, Lod::Full),
            _ => self.state.sync_clock(slot),
        }
    }
}
