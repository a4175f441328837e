//! Changes to one actor's record, for when it goes to another world or starts again.

use super::{Actor, Move, Mover, Order, Subject, Unfinished};
use crate::base::id::ActorId;
use crate::host::{Focus, Value};

impl Actor {
    /// Replaces each handle that it holds of any actor. What is about one that `new` has no handle for is dropped.
    pub(crate) fn map_actors(&mut self, mut new: impl FnMut(ActorId) -> Option<ActorId>) {
        let mut keep = |actor: &mut ActorId| new(*actor).map(|mapped| *actor = mapped).is_some();
        let keys = self
            .keys
            .iter_mut()
            .filter_map(|(_, value)| if let Value::Actor(held) = value { Some(held) } else { None });
        for held in keys.chain(self.brain.inbox.iter_mut().map(|notice| &mut notice.who)) {
            held.take_if(|actor| !keep(actor));
        }
        self.memory.contacts.retain_mut(|contact| keep(&mut contact.actor));
        if let Focus::Actor(actor) = &mut self.weapon.focus
            && !keep(actor)
        {
            self.weapon.focus = Focus::None;
        }
        self.orders.retain_mut(|order| match order {
            Order::Move(Move { to: Subject::Actor(actor), .. }) | Order::RequestPermit { target: actor, .. } => {
                keep(actor)
            }
            Order::Ask(question) => match &mut question.about {
                Some(Subject::Actor(actor)) => keep(actor),
                _ => true,
            },
            Order::Move(_) | Order::Stop | Order::ReleaseSpot | Order::ReleasePermit => true,
        });
    }

    /// Drops what only its own world can give it or finish for it: claims, a link, a lift, and a hold by the game.
    pub(crate) fn leave_world(&mut self) {
        self.spot = None;
        self.permit = None;
        self.unfinished = Unfinished::default();
        self.memory.stimuli.clear();
        self.mover.crossing = None;
        self.mover.ride = None;
        self.mover.is_held = false;
        self.mover.is_airborne = false;
    }

    /// Drops every place that it has in mind.
    pub(crate) fn forget_places(&mut self) {
        self.memory.contacts.clear();
        self.memory.noise = None;
        self.keys.retain(|(name, value)| !matches!(value, Value::Position(_)) && *name != "target");
        self.weapon.focus = Focus::None;
        self.brain.inbox.clear();
        self.orders.clear();
        self.mover = Mover { moves: self.mover.moves, ..Mover::default() };
    }
}

impl Unfinished {
    /// Adds what `other` has.
    pub(crate) fn absorb(&mut self, other: Self) {
        let Self { actions, ability, has_ticket, spot, permit, has_move, device, tokens } = other;
        self.tokens.extend(tokens);
        self.actions.extend(actions);
        self.ability = self.ability.take().or(ability);
        self.has_ticket |= has_ticket;
        self.spot = self.spot.or(spot);
        self.permit = self.permit.or(permit);
        self.has_move |= has_move;
        self.device = self.device.or(device);
    }
}
