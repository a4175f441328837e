//! Keeps the ledger: copies agents' stakes to it, notices spots that are left, and hands permits round.

use super::Ai;
use crate::base::id::ActorId;
use crate::base::math;
use crate::base::time::Tick;
use crate::host::{Body, GridEntry, Team};
use crate::squad::Permit;

/// For how many seconds a spot that was given up is offered to others.
const VACANCY: f32 = 2.0;
/// How many times a second the longest fire lane is found.
const SURVEYS: f32 = 5.0;

/// A place in the line for one team's permits on one target: holders first, and then by how long it has been.
pub(super) type Place = ((Team, ActorId), bool, Tick, u32);

impl Ai {
    pub(super) fn copy_stakes(&mut self) {
        let state = &mut self.state;
        for slot in
            self.scratch.outboxes.iter_mut().flat_map(|outbox| outbox.restaked.drain(..)).map(|slot| slot as usize)
        {
            let (reservations, world) = (state.agent(slot).reservations, state.world(&self.space, self.rate, None));
            let lane =
                reservations.spot.and_then(|spot| spot.lane(&world)).map_or(0.0, |lane| lane.from.distance(lane.to));
            state.has_lapses |= reservations.permit.is_some_and(|permit| world.living(permit.target).is_none());
            let [old, new] = [std::mem::replace(&mut state.stakes[slot], reservations), reservations]
                .map(|reservations| reservations.spot.map(|spot| spot.position));
            state.vacated.extend(old.filter(|_| new.is_none()).map(|old| (old, state.bodies[slot].team, state.tick)));
            self.scratch.spots_are_current &= old == new;
            (state.has_stakes, state.longest_lane) = (true, math::max(state.longest_lane, lane));
        }
    }

    /// Releases the spots of those who have left them, and the permits on those who are dead.
    pub(super) fn review_claims(&mut self) {
        let (now, rate) = (self.state.tick, self.rate);
        self.state.vacated.retain(|(.., when)| now.since(*when) <= rate.ticks(VACANCY));
        if !std::mem::take(&mut self.state.has_stakes) {
            return;
        }
        if now.0.is_multiple_of(rate.period(SURVEYS)) {
            self.survey_lanes();
        }
        let has_lapses = std::mem::take(&mut self.state.has_lapses);
        for slot in 0..self.state.stakes.len() {
            let (reservations, bodies) = (&self.state.stakes[slot], &self.state.bodies);
            self.state.has_stakes |=
                reservations.spot.is_some() || reservations.permit.is_some() || reservations.job.is_some();
            let is_there = |spot: &crate::squad::Spot| {
                let within = if spot.is_reached { spot.leave } else { math::min(spot.leave / 2.0, 0.5) };
                spot.position.distance_squared(bodies[slot].above_feet(0.0)) <= within * within
            };
            let has_changed = reservations.spot.as_ref().is_some_and(|spot| is_there(spot) != spot.is_reached);
            let is_gone = |target: ActorId| bodies[target.slot()].id != target || !bodies[target.slot()].alive;
            let has_lapsed = has_lapses && reservations.permit.is_some_and(|permit| is_gone(permit.target));
            if has_changed || has_lapsed {
                self.visit(slot, |turn| {
                    let (reservations, view) = (&mut turn.cx.agent.reservations, &mut turn.cx.view);
                    if reservations
                        .spot
                        .as_mut()
                        .is_some_and(|spot| has_changed && std::mem::replace(&mut spot.is_reached, true))
                    {
                        reservations.release_spot(view);
                    }
                    if has_lapsed {
                        reservations.release_permit(view);
                    }
                    view.reservations_changed = true;
                });
            }
        }
    }

    pub(super) fn index_spots(&mut self) {
        if std::mem::replace(&mut self.scratch.spots_are_current, true) {
            return;
        }
        let spots = self.state.stakes.iter().zip(&self.state.bodies).filter_map(|(reservations, body)| {
            Some(GridEntry { position: reservations.spot.as_ref()?.position, slot: body.id.index, team: body.team })
        });
        self.scratch.spots.rebuild(self.state.stakes.len(), spots);
    }

    /// Lanes follow their targets, so their lengths change.
    fn survey_lanes(&mut self) {
        let world = self.state.world(&self.space, self.rate, None);
        let lanes = self.state.stakes.iter().filter_map(|reservations| reservations.spot.as_ref()?.lane(&world));
        self.state.longest_lane =
            lanes.fold(0.0, |longest, lane| math::max(longest, lane.from.distance_squared(lane.to))).sqrt();
    }

    /// Grants permits in order of waiting. While anyone waits, a holder whose turn is up goes to the back.
    pub(super) fn deal_permits(&mut self) {
        if !self.state.has_stakes {
            return;
        }
        let (mut line, now) = (std::mem::take(&mut self.scratch.line), self.state.tick);
        // Holders matter only to those who have a cap.
        let permits = || {
            self.state
                .stakes
                .iter()
                .zip(&self.state.bodies)
                .filter_map(|(reservations, body)| Some((reservations.permit.as_ref()?, body)))
        };
        let place = |(permit, body): (&Permit, &Body)| {
            ((body.team, permit.target), !permit.is_held, permit.since, body.id.index)
        };
        let mut is_capped = false;
        line.extend(
            permits()
                .inspect(|(permit, _)| is_capped |= permit.most != u32::MAX)
                .filter(|(permit, _)| !permit.is_held)
                .map(place),
        );
        if is_capped {
            line.extend(permits().filter(|(permit, _)| permit.is_held).map(place));
        }
        line.sort_unstable();
        for rivals in line.chunk_by(|a, b| a.0 == b.0) {
            let (mut holders, waiters) = rivals.split_at(rivals.partition_point(|(_, is_waiting, ..)| !is_waiting));
            let mut held = holders.len() as u32;
            let terms = |ai: &Self, slot: u32| {
                ai.state.stakes[slot as usize].permit.map_or((0, 0), |permit| (permit.most, permit.turn))
            };
            // The cap may have been lowered.
            while let [(.., holder), rest @ ..] = holders
                && held > terms(self, *holder).0
            {
                self.visit(*holder as usize, |turn| {
                    turn.cx.agent.reservations.set_permit_held(false, &mut turn.cx.view)
                });
                (holders, held) = (rest, held - 1);
            }
            for &(.., slot) in waiters {
                let most = terms(self, slot).0;
                while let [(_, _, since, holder), rest @ ..] = holders
                    && held >= most
                    && now.since(*since) >= terms(self, *holder).1
                {
                    self.visit(*holder as usize, |turn| {
                        turn.cx.agent.reservations.set_permit_held(false, &mut turn.cx.view)
                    });
                    (holders, held) = (rest, held - 1);
                }
                // One who is paused keeps its place, and holds nobody up.
                if held < most && self.state.agent(slot as usize).paused_at.is_none() {
                    self.visit(slot as usize, |turn| {
                        turn.cx.agent.reservations.set_permit_held(true, &mut turn.cx.view)
                    });
                    held += 1;
                }
            }
        }
        line.clear();
        self.scratch.line = line;
    }
}
