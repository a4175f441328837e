//! What teammates reserve so as to keep out of each other's way: spots to stand on, permits to attack, tokens, roles and tickets.
//!
//! An agent holds its own [`Reservations`], and can give one up in any pass. Only a serial pass grants one. Others read the
//! copies in the [`ReservationTable`]. The game knows a reservation as a `Claim`.

mod barks;
mod bid;
mod board;
pub(crate) mod describe;
mod fire_lane;
mod holdings;
mod permit;
pub(crate) mod read;
mod reservations;
mod roles;
mod saved;
mod table;
mod ticket;
mod tokens;

use serde::{Deserialize, Serialize};

pub use barks::Bark;
pub(crate) use barks::speak;
pub(crate) use board::assign_tickets;
pub(crate) use fire_lane::FireLane;
pub(crate) use holdings::{Holdings, RoleBid, Terms};
pub(crate) use permit::assign_permits;
pub(crate) use reservations::{Firing, Reservations, Spot};
pub(crate) use roles::assign_roles;
pub(crate) use table::{ReservationTable, review_reservations, sync_table};
pub(crate) use ticket::{About, Bidder, Fit, MAX_TICKET_KINDS, Offer, Ticket, TicketKind, make_offers};
pub(crate) use tokens::{Amount, PoolDef, PoolKey, assign_tokens};

use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::remap::Remap;
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::host::{Grid, View};
use crate::schedule::Scheduled;

/// The parts of an agent that reservations may touch.
pub(crate) trait Teammate: Scheduled {
    fn reservations(&self) -> &Reservations;

    fn reservations_mut(&mut self) -> &mut Reservations;

    fn holdings(&self) -> &Holdings;

    fn holdings_mut(&mut self) -> &mut Holdings;

    /// Whether it has or wants a token, a ticket, a role, or a slot in a formation.
    fn has_holdings(&self) -> bool;

    /// Whether one of its abilities is under way.
    fn is_attacking(&self) -> bool;

    /// Keeps any ability from starting before its brain has learnt that it has lost a token or a permit.
    fn hold_fire(&mut self, view: &View<'_>);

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
    pub(crate) voices: barks::Voices,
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
    /// The slots of those who have or want a token, a ticket, a role or a slot in a formation, in order.
    holders: Vec<u32>,
    /// The pool of each token that is held.
    tokens_held: Vec<PoolKey>,
    /// The pool of each token that is out of use, and until when.
    cooling: Vec<(PoolKey, Tick)>,
}

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    /// The reserved spots, by where they are.
    spots: Grid,
    spots_are_current: bool,
    vacancies: Grid,
    permit_queue: Vec<permit::Waiter>,
    board: board::Board,
    token_queue: Vec<tokens::Entry>,
    casting: roles::Casting,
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

    pub(crate) fn holders(&self) -> &[u32] {
        &self.holders
    }

    pub(crate) fn note_death(&mut self) {
        self.may_have_lapsed = true;
    }

    pub(crate) fn remap(&mut self, remap: &Remap) {
        let Self {
            tickets,
            voices: _,
            table: _,
            is_in_use: _,
            may_have_lapsed: _,
            longest_lane: _,
            vacated: _,
            holders: _,
            tokens_held: _,
            cooling: _,
        } = self;

        tickets.retain_mut(|ticket| remap.tickets.apply(&mut ticket.kind));
    }

    pub(crate) fn validate(&self, slots: usize) -> Checked {
        require(self.table.len() == slots, "its tables differ in length")?;
        let is_in_order = self.holders.is_sorted_by(|a, b| a < b);
        require(
            is_in_order && self.holders.iter().all(|slot| (*slot as usize) < slots),
            "a list has an actor that is not there",
        )?;
        self.table.iter().try_for_each(|copy| copy.validate(slots))
    }
}
