//! Claims: spots to stand on, permits to attack, and tickets.
//!
//! An agent holds its own [`Reservations`], and can give a claim up in any pass. Only the step's serial passes grant one.
//! Others read the copies in the [`ReservationTable`].

mod fire_lane;
pub(crate) mod read;
mod ticket;

use serde::{Deserialize, Serialize};

pub(crate) use fire_lane::FireLane;
pub(crate) use ticket::{About, Bidder, Fit, MAX_TICKET_KINDS, Offer, Ticket, TicketKind, make_offers};

use crate::base::id::ActorId;
use crate::base::id::Owner;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::host::{Claim, EventKind, Grid, Team, View, World};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub(crate) position: Vec3,
    /// If it is a place to shoot from: how high the muzzle is, what it shoots at, and where that was.
    pub(crate) lane: Option<(f32, Option<ActorId>, Vec3)>,
    /// How far its holder may stray, once it has got there.
    pub(crate) leave: f32,
    pub(crate) is_reached: bool,
    pub(crate) owner: Owner,
}

impl Spot {
    /// The lane follows its target, as it would for teammates who call out where they are shooting.
    pub(crate) fn lane(&self, world: &World<'_>) -> Option<FireLane> {
        let (muzzle, target, mark) = self.lane?;
        let mark = target
            .and_then(|target| world.living(target))
            .map_or(mark, |body| body.above_feet(0.7 * body.shape.height));
        Some(FireLane { from: self.position + Vec3::Y * muzzle, to: mark })
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Permit {
    pub(crate) target: ActorId,
    /// How many of its team may hold one for that target, and for how many ticks while another waits.
    pub(crate) most: u32,
    pub(crate) turn: u32,
    pub(crate) is_held: bool,
    /// When it began to wait, or to hold, on the step's clock.
    pub(crate) since: Tick,
    pub(crate) owner: Owner,
}

/// An agent's bid for tickets.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    /// A bit for each kind that it would take.
    pub(crate) kinds: u64,
    /// With who its subject is, and where.
    pub(crate) held: Option<(Ticket, Option<ActorId>, Vec3)>,
    pub(crate) owner: Owner,
}

/// What one agent holds or is waiting for.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reservations {
    pub(crate) spot: Option<Spot>,
    pub(crate) permit: Option<Permit>,
    pub(crate) job: Option<Job>,
}

impl Reservations {
    pub(crate) fn take_spot(&mut self, spot: Spot, view: &mut View<'_>) {
        self.release_spot(view);
        self.spot = Some(spot);
        announce(true, Claim::Spot(view.world.space.point_out(spot.position)), view);
    }

    pub(crate) fn release_spot(&mut self, view: &mut View<'_>) {
        if let Some(spot) = self.spot.take() {
            announce(false, Claim::Spot(view.world.space.point_out(spot.position)), view);
        }
    }

    /// Joins the line for a permit. One who is in it already, or holds it, only changes the terms.
    pub(crate) fn want_permit(&mut self, target: ActorId, most: u32, turn: u32, owner: Owner, view: &mut View<'_>) {
        match &mut self.permit {
            Some(permit) if (permit.target, permit.owner) == (target, owner) => {
                view.reservations_changed |= (permit.most, permit.turn) != (most, turn);
                (permit.most, permit.turn) = (most, turn);
            }
            _ => {
                self.release_permit(view);
                self.permit = Some(Permit { target, most, turn, is_held: false, since: view.world.tick, owner });
                view.reservations_changed = true;
            }
        }
    }

    /// Grants the permit, or sends its holder to the back of the line.
    pub(crate) fn set_permit_held(&mut self, is_held: bool, view: &mut View<'_>) {
        if let Some(permit) = self.permit.as_mut().filter(|permit| permit.is_held != is_held) {
            (permit.is_held, permit.since) = (is_held, view.world.tick);
            announce(is_held, Claim::Permit(permit.target), view);
        }
    }

    pub(crate) fn release_permit(&mut self, view: &mut View<'_>) {
        self.set_permit_held(false, view);
        view.reservations_changed |= self.permit.take().is_some();
    }

    /// Starts to ask for tickets. Returns false if another owner is asking.
    pub(crate) fn want_tickets(&mut self, kinds: u64, owner: Owner, view: &mut View<'_>) -> bool {
        view.reservations_changed |= self.job.is_none();
        self.job.get_or_insert(Job { kinds, held: None, owner }).owner == owner
    }

    pub(crate) fn ticket(&self) -> Option<Ticket> {
        Some(self.job?.held?.0)
    }

    /// Gives it a ticket or none, or tells it where the subject of the one that it has is now.
    pub(crate) fn set_ticket(&mut self, held: Option<(Ticket, Option<ActorId>, Vec3)>, view: &mut View<'_>) {
        let (before, after) = (self.ticket(), held.map(|(ticket, ..)| ticket));
        if let Some(job) = self.job.as_mut().filter(|job| job.held != held) {
            (job.held, view.wakes_brain, view.reservations_changed) = (held, true, true);
            if before != after {
                before.into_iter().for_each(|_| announce(false, Claim::Ticket, view));
                after.into_iter().for_each(|_| announce(true, Claim::Ticket, view));
            }
        }
    }

    pub(crate) fn release(&mut self, is_released: impl Fn(Owner) -> bool, view: &mut View<'_>) {
        if self.job.is_some_and(|job| is_released(job.owner)) {
            self.set_ticket(None, view);
            (self.job, view.reservations_changed) = (None, true);
        }
        if self.spot.is_some_and(|spot| is_released(spot.owner)) {
            self.release_spot(view);
        }
        if self.permit.is_some_and(|permit| is_released(permit.owner)) {
            self.release_permit(view);
        }
    }
}

fn announce(is_granted: bool, claim: Claim, view: &mut View<'_>) {
    view.emit(if is_granted { EventKind::Claimed(claim) } else { EventKind::Released(claim) });
    (view.wakes_brain, view.reservations_changed) = (true, true);
}

/// Everyone's stakes, with an index of their spots.
#[derive(Clone, Copy)]
pub(crate) struct ReservationTable<'a> {
    /// By slot.
    pub(crate) stakes: &'a [Reservations],
    pub(crate) spots: &'a Grid,
    /// The spots that were given up lately: whose, and when.
    pub(crate) vacated: &'a [(Vec3, Team, Tick)],
    /// No lane is longer.
    pub(crate) longest_lane: f32,
}
