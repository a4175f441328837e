//! Moves a deck, with all that those aboard have in mind.

use super::{Engine, State};
use crate::base::math::{Flat, Vec3};
use crate::nav::{Carry, Pose};
use crate::schedule::Work;

impl State {
    /// Puts an actor on the deck with this index, or on the level.
    pub(crate) fn board(&mut self, slot: usize, deck: Option<usize>) {
        let mover = &mut self.pages.agent_mut(slot).mover;
        if mover.deck.map(usize::from) != deck {
            self.features.movement.board(slot, mover, deck, self.bodies[slot].above_feet(0.0));
            self.pages.wake(Work::Move, slot);
        }
    }

    /// Takes along with its deck what an agent has in mind, and the way that it faces.
    pub(crate) fn carry(&mut self, slot: usize, carry: &Carry<'_>) {
        let body = &mut self.bodies[slot];
        if body.up == Vec3::Y {
            let mut facing = body.facing.flat();
            carry.turn(&mut facing);
            body.facing = Vec3::new(facing.x, body.facing.y, facing.y).normalize();
        } else {
            body.facing = carry.to.vector_out(carry.from.vector_in(body.facing)).normalize();
            body.up = carry.to.vector_out(carry.from.vector_in(body.up)).normalize();
        }
        let agent = self.pages.agent_mut(slot);
        agent.carry(carry);
        self.features.behavior.carry_orders(body.id, carry);
        self.features.movement.carry_avoidance(slot, carry, body.position.y);
        if agent.reservations.spot.is_some() {
            self.changes.carried_spots.push(slot as u32);
        }
        // The aim is relative to a body that has just turned.
        self.pages.hasten(Work::Act, slot);
    }
}

impl Engine {
    pub(crate) fn place_deck(&mut self, index: usize, to: Pose) {
        let state = &mut self.state;
        let deck = &mut state.features.movement.decks.0[index];
        let from = deck.place(to, state.tick.plus(1), self.rate);
        if from == to {
            return;
        }
        let mesh = deck.mesh().clone();
        let riders = std::mem::take(&mut deck.riders);
        let carry = Carry { mesh: &mesh, from, to };
        for slot in &riders {
            state.carry(*slot as usize, &carry);
        }
        state.features.search.carry(index, &carry);
        state.features.movement.decks.0[index].riders = riders;
    }

    /// Removes a deck, and leaves those aboard on the level. The last deck takes its index.
    pub(crate) fn remove_deck(&mut self, index: usize) {
        let state = &mut self.state;
        for slot in state.features.movement.decks.0[index].riders.clone() {
            state.board(slot as usize, None);
        }
        let decks = &mut state.features.movement.decks.0;
        decks.swap_remove(index);
        state.features.search.remove_deck(index, decks.len());
        for slot in decks.get(index).iter().flat_map(|deck| &deck.riders) {
            state.pages.agent_mut(*slot as usize).mover.deck = Some(index as u16);
        }
        self.scratch.features.movement.invalidate();
    }
}
