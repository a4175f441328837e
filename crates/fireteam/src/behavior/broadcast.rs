//! Events that a brain has raised for its squad or for everyone, which the others handle in the next step.

use serde::{Deserialize, Serialize};

use super::{Agent, BrainEvent, Shared, Symbols};
use crate::base::id::Name;
use crate::host::{Audience, Body};
use crate::schedule::{Pages, Step, Work};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Broadcast {
    pub(super) event: BrainEvent,
    /// With none, it is for everyone.
    pub(super) squad: Option<u16>,
}

impl Shared {
    /// Keeps an event that `raiser` has raised, if it is for anyone else.
    pub(crate) fn broadcast(&mut self, raiser: &Body, name: &Name, audience: Audience, symbols: &Symbols) {
        let squad = match audience {
            Audience::Everyone => None,
            Audience::Squad if raiser.squad.is_some() => raiser.squad,
            _ => return,
        };
        let event = symbols.events.iter().position(|known| known == name).unwrap_or(0) as u16;
        let event = BrainEvent { event, who: Some(raiser.id), place: Some(raiser.position), ..BrainEvent::default() };
        self.broadcasts.push(Broadcast { event, squad });
    }
}

impl BrainEvent {
    /// Puts it in an agent's inbox, and wakes the brain if that has any use for it.
    pub(crate) fn deliver(self, pages: &mut Pages<Agent>, slot: usize) {
        if pages.agent_mut(slot).post(self) {
            pages.wake(Work::Think, slot);
        }
    }
}

pub(crate) fn deliver_broadcasts(step: &mut Step<'_, Agent>, shared: &mut Shared) {
    for Broadcast { event, squad } in shared.broadcasts.drain(..) {
        for (slot, body) in step.world.bodies.iter().enumerate() {
            if Some(body.id) != event.who && (squad.is_none() || body.squad == squad) {
                event.deliver(step.pages, slot);
            }
        }
    }
}
