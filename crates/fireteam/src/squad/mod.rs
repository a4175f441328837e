//! What teammates reserve so as to keep out of each other's way: spots to stand on, permits to attack, and tickets.
//!
//! An agent holds its own [`Reservations`], and can give one up in any pass. Only a serial pass grants one. Others read the
//! copies in the [`ReservationTable`]. The game knows a reservation as a `Claim`.

mod board;
pub(crate) mod describe;
mod fire_lane;
mod permit;
pub(crate) mod read;
mod reservations;
mod saved;
mod table;
mod ticket;

use serde::{Deserialize, Serialize};

pub(crate) use board::assign_tickets;
pub(crate) use fire_lane::FireLane;
pub(crate) use permit::assign_permits;
pub(crate) use reservations::{Firing, Reservations, Spot};
pub(crate) use table::{ReservationTable, review_reservations, sync_table};
pub(crate) use ticket::{About, Bidder, Fit, MAX_TICKET_KINDS, Offer, Ticket, TicketKind, make_offers};

use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::remap::Remap;
use crate::base::tag::Tag;
use crate::base::validate::{Checked, require};
use crate::host::Grid;
use crate::schedule::Scheduled;

/// The parts of an agent that reservations may touch.
pub(crate) trait Teammate: Scheduled {
    fn reservations(&self) -> &Reservations;

    fn reservations_mut(&mut self) -> &mut Reservations;

    fn ticket_kinds(symbols: &Self::Symbols) -> &[TicketKind];

    /// The share of its health that it has left.
    fn health(&self, def: &Self::Def) -> f32;

    fn has_tag(&self, tag: Tag) -> bool;

    /// Where it last knew a contact to be.
    fn known_position(&self, other: ActorId) -> Option<Vec3>;
}

/// What reservations keep for all agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shared {
    /// A copy of each agent's own, by slot.
    table: Vec<Reservations>,
    /// Whether any of those may have something in it.
    is_in_use: bool,
    /// Whether a permit's target may have died or gone.
    may_have_lapsed: bool,
    /// No fire lane was longer when it was granted, or when they were last measured.
    longest_lane: f32,
    vacated: Vec<table::VacatedSpot>,
    /// The tickets that are raised, in order.
    tickets: Vec<Ticket>,
}

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    /// The reserved spots, by where they are.
    spots: Grid,
    spots_are_current: bool,
    permit_queue: Vec<permit::Waiter>,
    board: board::Board,
}

impl Buffers {
    /// Notes that the index of spots must be made again, as after a change of team.
    pub(crate) fn invalidate(&mut self) {
        self.spots_are_current = false;
    }
}

impl Shared {
    /// Makes room for an actor that has been added.
    pub(crate) fn add_slot(&mut self, slot: usize) {
        if slot == self.table.len() {
            self.table.push(Reservations::default());
        }
    }

    pub(crate) fn note_death(&mut self) {
        self.may_have_lapsed = true;
    }

    pub(crate) fn remap(&mut self, remap: &Remap) {
        let Self { table, tickets, is_in_use: _, may_have_lapsed: _, longest_lane: _, vacated: _ } = self;
        table.iter_mut().for_each(|copy| copy.remap(remap));
        tickets.retain_mut(|ticket| remap.tickets.apply(&mut ticket.kind));
    }

    pub(crate) fn validate(&self, slots: usize) -> Checked {
        require(self.table.len() == slots, "its tables differ in length")?;
        self.table.iter().try_for_each(|copy| copy.validate(slots))
    }
}
