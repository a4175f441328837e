//! What one agent holds, or is waiting for.

use serde::{Deserialize, Serialize};

use super::FireLane;
use crate::base::id::{ActorId, Owner, Release};
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::host::{Claim, EventKind, View};

/// A lane is moved once its target has gone this many metres. With less, the table of spots is rebuilt more often.
const LANE_STEP: f32 = 0.4;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub(crate) position: Vec3,
    /// What is shot at from here, if it is a place to shoot from.
    pub(crate) firing: Option<Firing>,
    /// How far its holder may stray, once it has got there.
    pub(crate) leave: f32,
    pub(crate) is_reached: bool,
    pub(crate) owner: Owner,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Firing {
    pub(crate) muzzle_height: f32,
    pub(crate) target: Option<ActorId>,
    /// Where the spot's holder last knew the target to be.
    pub(crate) aim_point: Vec3,
}

impl Spot {
    pub(crate) fn lane(&self) -> Option<FireLane> {
        let Firing { muzzle_height, aim_point, .. } = self.firing?;
        Some(FireLane { from: self.position + Vec3::Y * muzzle_height, to: aim_point })
    }

    /// Has its lane follow what its holder knows of the target, as for teammates who call out where they are shooting. Returns
    /// whether the lane has moved.
    pub(crate) fn follow_target(&mut self, known_point: impl FnOnce(ActorId) -> Option<Vec3>) -> bool {
        let Some(firing) = &mut self.firing else { return false };
        let point = firing
            .target
            .and_then(known_point)
            .filter(|point| point.distance_squared(firing.aim_point) > LANE_STEP * LANE_STEP);
        firing.aim_point = point.unwrap_or(firing.aim_point);
        point.is_some()
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Permit {
    pub(crate) target: ActorId,
    /// How many of its team may hold one for that target.
    pub(super) most: u32,
    /// For how long it may be held while another waits.
    pub(super) hold_ticks: u32,
    pub(crate) is_held: bool,
    /// When it began to wait, or to hold, on the step's clock.
    pub(super) since: Tick,
    pub(crate) owner: Owner,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reservations {
    pub(crate) spot: Option<Spot>,
    pub(crate) permit: Option<Permit>,
}

impl Reservations {
    pub(crate) fn take_spot(&mut self, spot: Spot, view: &mut View<'_>) {
        self.release_spot(view);
        self.spot = Some(spot);
        announce(EventKind::Claimed(Claim::Spot(view.world.space.point_out(spot.position))), view);
    }

    pub(crate) fn release_spot(&mut self, view: &mut View<'_>) {
        if let Some(spot) = self.spot.take() {
            announce(EventKind::Released(Claim::Spot(view.world.space.point_out(spot.position))), view);
        }
    }

    /// Joins the queue for a permit. One who is in it already, or holds it, only changes the terms.
    pub(crate) fn request_permit(
        &mut self,
        target: ActorId,
        most: u32,
        hold_ticks: u32,
        owner: Owner,
        view: &mut View<'_>,
    ) {
        match &mut self.permit {
            Some(permit) if permit.target == target && permit.owner == owner => {
                view.pending.reservations_changed |= permit.most != most || permit.hold_ticks != hold_ticks;
                permit.most = most;
                permit.hold_ticks = hold_ticks;
            }
            _ => {
                self.release_permit(view);
                self.permit = Some(Permit { target, most, hold_ticks, is_held: false, since: view.world.tick, owner });
                view.pending.reservations_changed = true;
            }
        }
    }

    /// Grants the permit, or sends its holder to the back of the queue.
    pub(super) fn set_permit_held(&mut self, is_held: bool, view: &mut View<'_>) {
        let Some(permit) = self.permit.as_mut().filter(|permit| permit.is_held != is_held) else { return };
        permit.is_held = is_held;
        permit.since = view.world.tick;
        let claim = Claim::Permit(permit.target);
        announce(if is_held { EventKind::Claimed(claim) } else { EventKind::Released(claim) }, view);
    }

    pub(crate) fn release_permit(&mut self, view: &mut View<'_>) {
        self.set_permit_held(false, view);
        view.pending.reservations_changed |= self.permit.take().is_some();
    }

    pub(crate) fn release(&mut self, release: Release, view: &mut View<'_>) {
        let Self { spot, permit } = *self;
        if spot.is_some_and(|spot| release.includes(spot.owner)) {
            self.release_spot(view);
        }
        if permit.is_some_and(|permit| release.includes(permit.owner)) {
            self.release_permit(view);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        let Self { spot, permit } = self;
        spot.is_none() && permit.is_none()
    }

    /// Checks them for a world with this many slots.
    pub(crate) fn validate(&self, slots: usize) -> Checked {
        let Self { permit, spot: _ } = self;
        require(
            permit.is_none_or(|permit| permit.target.slot() < slots),
            "an agent knows of an actor that is not there",
        )
    }
}

fn announce(event: EventKind, view: &mut View<'_>) {
    view.emit(event);
    view.pending.wakes_brain = true;
    view.pending.reservations_changed = true;
}
