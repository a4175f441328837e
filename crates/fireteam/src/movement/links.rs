//! Takes turns at links, and keeps to a link's line.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{AvoidanceState, Crowd, Mover};
use crate::base::math::{self, Flat};
use crate::base::time::Tick;
use crate::host::{DeviceId, LinkId, LinkKind, View};
use crate::nav::Ground;

/// How many radii short of a link it waits for its turn, which leaves room for whoever comes off it.
const STAND_BACK: f32 = 5.0;

/// One mover's place in the line for a link.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Booking {
    /// The two ways through a door are one.
    link: Result<LinkId, DeviceId>,
    /// Its own end.
    from: Vec2,
    since: Tick,
    /// Whether its turn has come.
    is_on: bool,
}

impl Mover {
    /// Whether it must stand back from the link ahead. The game takes one at a time across a link. One that is walked
    /// takes any number in one direction, or in both if it has room to pass.
    pub(super) fn waits_for_link(
        &mut self,
        ground: &Ground<'_>,
        (here, pace): (Vec2, f32),
        crowd: &Crowd<'_>,
        view: &View<'_>,
    ) -> bool {
        let radius = view.me.shape.radius;
        let ahead = self.path().take(2).find_map(|corner| Some((corner.link?, corner.position.flat())));
        let near = STAND_BACK * radius + view.extra_reach(pace);
        let ahead =
            ahead.filter(|(link, from)| from.distance(here) < near && ground.link_clearance(*link, radius) < radius);
        let Some((link, from)) =
            ahead.filter(|_| !self.leg.is_free || self.booking.is_none_or(|booking| !booking.is_on))
        else {
            self.booking.take_if(|_| !self.leg.is_free);
            return false;
        };
        let is_shared = ground.link_kind(link) == LinkKind::Walk;
        let link = ground.passage(link).map_or(Ok(link), |passage| Err(passage.device));
        let Some(mine) = self.booking.as_mut().filter(|booking| (booking.link, booking.from) == (link, from)) else {
            // Others have to see this for a tick before it can count. A longer turn would take it all the way there.
            self.booking = Some(Booking { link, from, since: view.world.tick, is_on: false });
            return view.is_distant();
        };
        let mut others =
            crowd.avoidance_states.iter().zip(0..).filter_map(|(avoidance, slot)| Some((avoidance.booking?, slot)));
        mine.is_on = mine.is_on
            || !others.any(|(theirs, slot)| {
                theirs.link == link
                    && !(is_shared && theirs.from == from)
                    && (theirs.is_on || (theirs.since, slot) < (mine.since, view.me.id.index))
            });
        !mine.is_on
    }

    /// Leaves the line for a link that it is not yet on, so that nobody waits for one whose clock has stopped.
    pub(crate) fn clear_avoidance(&mut self, avoidance: &mut AvoidanceState) {
        if !self.leg.is_free {
            self.booking = None;
            avoidance.booking = None;
        }
    }

    /// What is left of a velocity for one who may not stray far from the line of a leg that is off the mesh.
    pub(super) fn keep_to_line(&self, velocity: Vec2, here: Vec2, seconds: f32) -> Vec2 {
        let (Some((start, room)), Some((corner, _))) = (self.leg.line, self.corners.last()) else { return velocity };
        let side = (corner.position.flat() - start).normalize_or_zero().perp();
        let offset = (here - start).dot(side);
        let drift = velocity.dot(side);
        let allowed = math::min(
            math::max(drift, math::min(-room - offset, 0.0) / seconds),
            math::max(room - offset, 0.0) / seconds,
        );
        velocity + side * (allowed - drift)
    }
}
