//! The game's orders that make events, and so wait for the next step.

use serde::{Deserialize, Serialize};

use super::{Agent, Shared};
use crate::base::id::{ActorId, Owner};
use crate::movement::{MoveDef, MoveEnd};
use crate::nav::Carry;
use crate::query::{Purpose, Request};
use crate::schedule::{Step, Update};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Order {
    Move(MoveDef),
    Stop,
    Ask(Request),
    ReleaseSpot,
    RequestPermit { target: ActorId, most: u32, hold_ticks: u32 },
    ReleasePermit,
}

impl Shared {
    /// Keeps an order for the next step.
    pub(crate) fn defer(&mut self, agent: ActorId, order: Order) {
        self.orders.push((agent, order));
    }

    /// Drops the orders that wait for an agent, and says whether one was a move.
    pub(crate) fn cancel_orders(&mut self, agent: ActorId) -> bool {
        let cancelled = self.orders.extract_if(.., |(own, _)| *own == agent);
        // Counting goes on to the end, which is what removes them all.
        cancelled.filter(|(_, order)| matches!(order, Order::Move(_))).count() > 0
    }

    /// Carries the places in the orders that wait for an agent on a deck.
    pub(crate) fn carry_orders(&mut self, agent: ActorId, carry: &Carry<'_>) {
        for (_, order) in self.orders.iter_mut().filter(|(own, _)| *own == agent) {
            match order {
                Order::Move(order) => order.carry(carry),
                Order::Ask(request) => request.carry(carry),
                Order::Stop | Order::ReleaseSpot | Order::RequestPermit { .. } | Order::ReleasePermit => {}
            }
        }
    }
}

pub(crate) fn deliver_orders(step: &mut Step<'_, Agent>, shared: &mut Shared, has_game_paths: bool) {
    for (agent, order) in shared.orders.drain(..) {
        step.update(agent.slot(), |update| carry_out(order, update, has_game_paths));
    }
}

fn carry_out(order: Order, update: &mut Update<'_, Agent>, has_game_paths: bool) {
    let Update { agent, def, view, .. } = update;
    view.pending.wakes_mover = matches!(order, Order::Move(_) | Order::Stop);
    match order {
        Order::Move(order) if has_game_paths && !def.flies() && agent.mover.deck.is_none() => {
            agent.mover.reorder(order, view)
        }
        Order::Move(order) => agent.mover.order(order, Owner::Game, view),
        Order::Stop => agent.mover.end(MoveEnd::Aborted, view),
        Order::Ask(request) => {
            agent.query_state.request = Some(request);
            agent.query_state.owner = Owner::Game;
            agent.query_state.is_unread = false;
            view.pending.wakes_query = true;
            view.pending.wakes_brain = true;
        }
        Order::ReleaseSpot => {
            if agent.query_state.owner == Owner::Game
                && let Some(request) = &mut agent.query_state.request
            {
                request.purpose = Purpose::Find;
            }
            agent.reservations.release_spot(view);
        }
        Order::RequestPermit { target, most, hold_ticks } => {
            agent.reservations.request_permit(target, most, hold_ticks, Owner::Game, view)
        }
        Order::ReleasePermit => agent.reservations.release_permit(view),
    }
}
