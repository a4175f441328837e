//! An agent's bid for tickets, and the ticket that it holds.

use serde::{Deserialize, Serialize};

use super::{Holdings, Ticket};
use crate::base::id::{ActorId, Owner, Release};
use crate::base::math::Vec3;
use crate::base::remap::Remap;
use crate::host::{Claim, EventKind, View};

/// An agent's bid for tickets.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Bid {
    /// A bit for each kind that it would take.
    pub(super) kinds: u64,
    pub(super) held: Option<Assignment>,
    owner: Owner,
}

/// A ticket that an agent holds, with its subject as the agent knows it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub(crate) ticket: Ticket,
    pub(crate) who: Option<ActorId>,
    pub(crate) place: Vec3,
}

impl Holdings {
    /// Starts to bid for tickets. Returns false if another owner is bidding.
    pub(crate) fn request_tickets(&mut self, kinds: u64, owner: Owner, view: &mut View<'_>) -> bool {
        view.pending.reservations_changed |= self.bid.is_none();
        self.bid.get_or_insert_with(|| Box::new(Bid { kinds, held: None, owner })).owner == owner
    }

    pub(crate) fn assignment(&self) -> Option<Assignment> {
        self.bid.as_ref()?.held
    }

    /// Gives it a ticket or none, or tells it where the subject of the one that it has is now.
    pub(super) fn assign(&mut self, new: Option<Assignment>, view: &mut View<'_>) {
        let Some(bid) = self.bid.as_mut().filter(|bid| bid.held != new) else { return };
        let old = std::mem::replace(&mut bid.held, new);
        view.pending.wakes_brain = true;
        if old.map(|held| held.ticket) == new.map(|held| held.ticket) {
            return;
        }
        if old.is_some() {
            view.emit(EventKind::Released(Claim::Ticket));
        }
        if new.is_some() {
            view.emit(EventKind::Claimed(Claim::Ticket));
        }
    }

    pub(super) fn release_bid(&mut self, release: Release, view: &mut View<'_>) {
        if self.bid.as_ref().is_some_and(|bid| release.includes(bid.owner)) {
            self.assign(None, view);
            self.bid = None;
        }
    }

    pub(crate) fn remap(&mut self, remap: &Remap) {
        // Tokens and roles are known by their names.
        let Self { bid, tokens: _, roles: _ } = self;
        if let Some(bid) = bid {
            bid.kinds = remap.tickets.bits(bid.kinds);
            bid.held.take_if(|held| !remap.tickets.apply(&mut held.ticket.kind));
        }
    }
}
