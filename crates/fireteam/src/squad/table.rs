//! Keeps the table of everyone's reservations, and releases those that have lapsed.

use serde::{Deserialize, Serialize};

use super::{Buffers, Reservations, Shared, Spot, Teammate};
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::{Body, Grid, GridEntry, Team, World};
use crate::schedule::Step;

/// For how many seconds a spot that was given up is offered to others. Longer sends them to where the fight no longer is.
const VACANCY_TIME: f32 = 2.0;

/// How many times a second the longest fire lane is measured. In between, it may be too short by how far targets have moved.
const MEASURE_RATE: f32 = 5.0;

/// A spot is reached within this many metres of it, or half of its `leave` if that is less. With more, one who only passed
/// by would count as having come and gone.
const REACHED_WITHIN: f32 = 0.5;

/// A spot that was given up lately.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct VacatedSpot {
    pub(crate) position: Vec3,
    pub(crate) team: Team,
    when: Tick,
}

/// Everyone's reservations, as a position query reads them.
#[derive(Clone, Copy)]
pub(crate) struct ReservationTable<'a> {
    pub(crate) by_slot: &'a [Reservations],
    pub(crate) spots: &'a Grid,
    pub(crate) vacated: &'a [VacatedSpot],
    /// The same by place. Each entry's slot is an index of `vacated`.
    pub(crate) vacancies: &'a Grid,
    /// No fire lane is longer.
    pub(crate) longest_lane: f32,
}

impl Shared {
    pub(crate) fn table<'a>(&'a self, buffers: &'a Buffers) -> ReservationTable<'a> {
        ReservationTable {
            by_slot: &self.table,
            spots: &buffers.spots,
            vacated: &self.vacated,
            vacancies: &buffers.vacancies,
            longest_lane: self.longest_lane,
        }
    }

    /// Brings the indices of spots up to date.
    pub(crate) fn index_spots(&self, bodies: &[Body], buffers: &mut Buffers) {
        let entry = |(spot, slot): (&VacatedSpot, u32)| GridEntry { position: spot.position, slot, team: spot.team };
        buffers.vacancies.rebuild(self.vacated.len(), self.vacated.iter().zip(0..).map(entry));
        if std::mem::replace(&mut buffers.spots_are_current, true) {
            return;
        }
        let spots = self.table.iter().zip(bodies).filter_map(|(reservations, body)| {
            Some(GridEntry { position: reservations.spot.as_ref()?.position, slot: body.id.index, team: body.team })
        });
        buffers.spots.rebuild(self.table.len(), spots);
    }

    /// Shows others a spot that has just been granted, ahead of [`sync_table`].
    pub(crate) fn note_grant(&mut self, slot: usize, reservations: Reservations, buffers: &mut Buffers) {
        self.table[slot] = reservations;
        buffers.invalidate();
    }

    /// Copies one agent's reservations to the table.
    pub(crate) fn copy(&mut self, slot: usize, new: Reservations, world: &World<'_>, buffers: &mut Buffers) {
        let lane = new.spot.and_then(|spot| spot.lane()).map_or(0.0, |lane| lane.from.distance(lane.to));
        self.longest_lane = math::max(self.longest_lane, lane);
        self.may_have_lapsed |= new.permit.is_some_and(|permit| world.living(permit.target).is_none());
        self.is_in_use = true;

        let old_spot = std::mem::replace(&mut self.table[slot], new).spot.map(|spot| spot.position);
        let new_spot = new.spot.map(|spot| spot.position);
        buffers.spots_are_current &= old_spot == new_spot;
        if let (Some(position), None) = (old_spot, new_spot) {
            self.vacated.push(VacatedSpot { position, team: world.bodies[slot].team, when: world.tick });
        }
    }
}

/// Copies to the table the reservations that have changed since it was last called.
pub(crate) fn sync_table<A: Teammate>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    for outbox in &mut step.buffers.outboxes {
        for slot in outbox.reservations_changed.drain(..).map(|slot| slot as usize) {
            let agent = step.pages.agent(slot);
            shared.copy(slot, *agent.reservations(), &step.world, buffers);
            if agent.has_holdings()
                && let Err(at) = shared.holders.binary_search(&(slot as u32))
            {
                shared.holders.insert(at, slot as u32);
            }
        }
    }
}

/// Releases the spots of those who have left them, and the permits on those who are dead.
pub(crate) fn review_reservations<A: Teammate>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    sync_table(step, shared, buffers);
    let world = step.world;
    shared.vacated.retain(|spot| world.tick.since(spot.when) <= world.rate.ticks(VACANCY_TIME));
    if !std::mem::take(&mut shared.is_in_use) {
        return;
    }
    if world.tick.0.is_multiple_of(world.rate.period(MEASURE_RATE)) {
        shared.longest_lane = longest_lane(&shared.table);
    }

    let may_have_lapsed = std::mem::take(&mut shared.may_have_lapsed);
    for (slot, copy) in shared.table.iter().enumerate() {
        shared.is_in_use |= !copy.is_empty();
        let has_come_or_gone =
            copy.spot.as_ref().is_some_and(|spot| is_at(spot, &world.bodies[slot]) != spot.is_reached);
        let has_lapsed = may_have_lapsed && copy.permit.is_some_and(|permit| world.living(permit.target).is_none());
        if !has_come_or_gone && !has_lapsed {
            continue;
        }
        step.update(slot, |update| {
            let own = update.agent.reservations_mut();
            match &mut own.spot {
                Some(spot) if has_come_or_gone && !spot.is_reached => spot.is_reached = true,
                Some(_) if has_come_or_gone => own.release_spot(&mut update.view),
                _ => {}
            }
            if has_lapsed {
                own.release_permit(&mut update.view);
            }
            update.view.pending.reservations_changed = true;
        });
    }
}

fn is_at(spot: &Spot, body: &Body) -> bool {
    let within = if spot.is_reached { spot.leave } else { math::min(spot.leave / 2.0, REACHED_WITHIN) };
    spot.position.distance_squared(body.above_feet(0.0)) <= within * within
}

/// Lanes follow their targets, so their lengths change.
fn longest_lane(table: &[Reservations]) -> f32 {
    let lanes = table.iter().filter_map(|reservations| reservations.spot.as_ref()?.lane());
    lanes.fold(0.0, |longest, lane| math::max(longest, lane.from.distance_squared(lane.to))).sqrt()
}
