//! Makes and frees squads, as actors join and leave them, and keeps the keys that their members share.

use super::State;
use crate::base::error::Error;
use crate::base::time::Rate;
use crate::behavior::{KeyChange, Message};
use crate::host::{Squad, SquadRemoval, StimulusId, Value};
use crate::library::Compiled;
use crate::schedule::Work;

const MAX_SQUADS: usize = 60_000;

impl State {
    /// The index of the squad with this name, which is made if there is none. It must then be given a member or a goal, or freed.
    pub(crate) fn squad_named(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(index) = self.squads_by_name.get(name) {
            return Ok(*index);
        }
        if self.squads.len() == MAX_SQUADS {
            return Err(Error::invalid("squad", format!("more than the limit of {MAX_SQUADS} have members or a goal")));
        }
        self.squads_by_name.insert(name.to_owned(), self.squads.len());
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

    /// Gives a member its squad's values of the keys that it shares. The squad takes the member's for any that it lacks.
    pub(crate) fn take_squad_keys(&mut self, slot: usize, library: &Compiled) {
        let Some(squad) = self.bodies[slot].squad else { return };
        let def = &library.agents[usize::from(self.pages.agent(slot).def)];
        let stored = &mut self.squads[usize::from(squad)].keys;
        let board = &mut self.pages.agent_mut(slot).brain.board;
        let mut has_changed = false;
        for (key, own) in def.blackboard().iter().zip(board).filter(|(key, _)| key.is_squads) {
            match stored.iter().find(|(name, value)| *name == key.name && value.same_type(own)) {
                Some((_, value)) => has_changed |= std::mem::replace(own, *value) != *value,
                None => stored.push((key.name.clone(), *own)),
            }
        }
        if has_changed {
            self.pages.wake(Work::Think, slot);
            self.publish_attributes(slot, library);
        }
    }

    /// Passes a member's change to a shared key on to its squad, if it has one.
    pub(crate) fn change_squad_key(&mut self, slot: usize, key: u16, change: KeyChange, library: &Compiled) {
        let Some(squad) = self.bodies[slot].squad.map(usize::from) else { return };
        let key = &library.agents[usize::from(self.pages.agent(slot).def)].keys[usize::from(key)];
        let is_it = |(name, value): &&mut (_, Value)| key.name == *name && value.same_type(&key.initial);
        if let Some((_, value)) = self.squads[squad].keys.iter_mut().find(is_it) {
            *value = change.apply(*value);
        }
        for member in 0..self.squads[squad].members.len() {
            self.take_squad_keys(self.squads[squad].members[member].slot(), library);
        }
    }

    /// Sends on what a brain has said to others in this step.
    pub(super) fn send_messages(&mut self, slot: usize, library: &Compiled, rate: Rate) {
        let mut messages = std::mem::take(&mut self.pages.agent_mut(slot).messages);
        for message in messages.drain(..) {
            match message {
                Message::Broadcast(broadcast) => self.features.behavior.broadcast(broadcast),
                Message::Key(key, change) => self.change_squad_key(slot, key, change, library),
                Message::Stimulus(kind, position) => {
                    let kind = &library.symbols.stimuli[usize::from(kind)];
                    let expires = kind.expiry(self.tick, rate);
                    self.features.perception.sources.post(kind, position, Some(&self.bodies[slot]), expires);
                }
                Message::Bark(bark) => self.features.squad.voices.ask(self.bodies[slot].id, bark, self.tick, rate),
                Message::Dismiss(id) => self.dismiss_stimulus(slot, id),
            }
        }
        self.pages.agent_mut(slot).messages = messages;
    }

    /// Tells an agent's squad that a stimulus has been dealt with.
    fn dismiss_stimulus(&mut self, slot: usize, id: StimulusId) {
        let Some(squad) = self.bodies[slot].squad else { return };
        for member in &self.squads[usize::from(squad)].members {
            self.features.perception.sources.dismiss(id, *member);
            if self.pages.agent_mut(member.slot()).memory.forget_stimulus(id) {
                self.pages.wake(Work::Think, member.slot());
            }
        }
    }

    /// Frees a squad if it has no members and no goal. The last squad takes its index.
    pub(crate) fn free_squad_if_unused(&mut self, index: usize) {
        let squad = &self.squads[index];
        if !squad.members.is_empty() || squad.goal.is_some() {
            return;
        }
        self.squads_by_name.remove(&self.squads.swap_remove(index).name);
        let removal = SquadRemoval { freed: index as u16, moved: self.squads.len() as u16 };
        if let Some(moved) = self.squads.get(index) {
            self.squads_by_name.insert(moved.name.clone(), index);
            for member in &moved.members {
                self.bodies[member.slot()].squad = Some(removal.freed);
            }
        }
        self.features.perception.remap_squads(removal);
        self.features.behavior.remap_squads(removal);
    }
}
