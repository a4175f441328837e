//! Queueing for off-mesh links, and keeping to a link's line.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::inertia::Inertia;
use super::limits::{Limit, Limits};
use super::{AvoidanceState, Crowd, DeviceState, Mover};
use crate::base::math::Flat;
use crate::base::time::Tick;
use crate::host::{DeviceId, LinkId, LinkKind, View};
use crate::nav::WorldGround;

/// How many radii short of a link a mover waits. With less, whoever comes off the link has no room.
const STAND_BACK_RADII: f32 = 5.0;

/// Two starts of a link within this many metres are the same end of it. With less, a deck's rounding tells them apart.
const SAME_END: f32 = 0.1;

/// A mover that has got nowhere for this many seconds at a shut door has been shut out. With less, so has one that is slipping
/// through as the door starts to close.
const SHUT_OUT_SECONDS: f32 = 0.5;

/// One mover's place in the queue for a link.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct LinkReservation {
    /// The link, or for a link through a door, the door: the two ways through a door share one queue.
    link: Result<LinkId, DeviceId>,
    /// The end of the link that the mover starts from.
    pub(super) from: Vec2,
    since: Tick,
    /// Whether the mover may go.
    is_granted: bool,
}

impl LinkReservation {
    fn starts_at(&self, place: Vec2) -> bool {
        self.from.distance(place) < SAME_END
    }
}

impl Mover {
    /// While the game has the body on a link: the far end, or with no move left to say where that is, `feet`.
    pub(crate) fn link_end(&self, feet: Vec3) -> Option<Vec3> {
        let crossing = self.crossing.filter(|crossing| crossing.result.is_none())?;
        Some(self.path().next().filter(|_| !crossing.is_orphaned).map_or(feet, |corner| corner.position))
    }

    /// Whether the mover must stand back from the link ahead. The game takes one body at a time across a link. A link
    /// that is walked takes any number in one direction, or in both if it has room to pass.
    pub(super) fn waits_for_link(
        &mut self,
        ground: &WorldGround<'_>,
        here: Vec2,
        max_speed: f32,
        crowd: &Crowd<'_>,
        view: &View<'_>,
    ) -> bool {
        let radius = view.me.shape.radius;
        let ahead = self.path().take(2).find_map(|corner| Some((corner.link?, corner.position.flat())));
        let near = STAND_BACK_RADII * radius + view.extra_reach(max_speed);
        let ahead =
            ahead.filter(|(link, from)| from.distance(here) < near && ground.link_clearance(*link, radius) < radius);
        let Some((link, from)) = ahead.filter(|_| {
            !self.leg.is_free || self.link_reservation.is_none_or(|link_reservation| !link_reservation.is_granted)
        }) else {
            self.link_reservation.take_if(|_| !self.leg.is_free);
            return false;
        };
        let is_shared = ground.link_kind(link) == LinkKind::Walk;
        let link = ground.passage(link).map_or(Ok(link), |passage| Err(passage.device));
        let Some(mine) = self
            .link_reservation
            .as_mut()
            .filter(|link_reservation| link_reservation.link == link && link_reservation.starts_at(from))
        else {
            // Others have to see a reservation for a tick before it can count. A distant mover's longer update would
            // take it all the way to the link, so that mover waits.
            self.link_reservation = Some(LinkReservation { link, from, since: view.world.tick, is_granted: false });
            return view.is_distant();
        };
        let mut others = crowd
            .avoidance_states
            .iter()
            .zip(0..)
            .filter_map(|(avoidance, slot)| Some((avoidance.link_reservation?, slot)));
        mine.is_granted = mine.is_granted
            || !others.any(|(theirs, slot)| {
                theirs.link == link
                    && !(is_shared && theirs.starts_at(from))
                    && (theirs.is_granted || (theirs.since, slot) < (mine.since, view.me.id.index))
            });
        !mine.is_granted
    }

    /// Has a mover that a door has shut on find its way afresh, which calls the door again.
    pub(super) fn notice_shut_door(&mut self, device_states: &[DeviceState]) {
        let Some(LinkReservation { link: Err(door), .. }) = self.link_reservation.filter(|_| self.leg.is_free) else {
            return;
        };
        let is_shut = device_states.get(door.0 as usize).is_none_or(|state| !state.is_open);
        if is_shut && self.trip.is_some_and(|trip| trip.progress.stalled_seconds > SHUT_OUT_SECONDS) {
            self.restart_from(self.feet);
        }
    }

    /// Leaves the queue for a link that the mover is not yet on, so that nobody waits for a mover whose clock has
    /// stopped.
    pub(crate) fn clear_avoidance(&mut self, avoidance: &mut AvoidanceState) {
        if !self.leg.is_free {
            self.link_reservation = None;
            avoidance.link_reservation = None;
        }
    }

    /// Adds the limits for a mover that may not stray far from the line of an off-mesh leg.
    #[inline]
    pub(super) fn keep_to_line(&self, limits: &mut Limits, here: Vec2, inertia: Inertia) {
        let Some((start, room)) = self.leg.line else { return };
        let Some((corner, _)) = self.corners.last() else { return };
        let side = (corner.position.flat() - start).normalize_or_zero().perp();
        for normal in [side, -side] {
            limits.push(Limit { normal, max: inertia.speed_to_stop_in(room - (here - start).dot(normal)) });
        }
    }
}
