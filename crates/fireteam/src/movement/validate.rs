//! Checks movement's state, so that stepping it cannot panic.

use super::{Buffers, Mobile, Mover, Ride, Shared};
use crate::base::math::Vec3;
use crate::base::time::{Rate, Tick};
use crate::base::validate::{Checked, is_place, require};
use crate::nav::{Device, Walker, WorldGround};
use crate::schedule::Pages;

impl Mover {
    /// Checks what holds of a mover on any navigation.
    pub(crate) fn validate(&self) -> Checked {
        let velocity = Vec3::new(self.velocity.x, self.climb, self.velocity.y);
        let is_in_range = is_place(velocity) && is_place(self.decision.velocity.extend(0.0));
        require(is_in_range && self.response.is_valid(), "a mover's velocity is out of range")?;

        let corners = self.corners.iter().map(|(corner, _)| corner.position);
        let goals = self.trip.iter().flat_map(|trip| [Some(trip.goal), trip.planned, trip.via]).flatten();
        require(corners.chain(goals).chain([self.feet]).all(is_place), "a mover's path is out of range")?;
        require(self.trip.is_none_or(|trip| trip.presses < u8::MAX), "a mover has pressed a button too often")?;

        let mut points = self.patrol.iter().flat_map(|patrol| patrol.points.iter());
        require(points.all(|point| is_place(*point)), "a patrol has a point out of range")
    }

    /// Checks the location of a mover that goes on over the mesh that it was saved on.
    fn validate_location(&self, ground: Option<&WorldGround<'_>>) -> Checked {
        let is_on_mesh = self.location.zip(ground).is_none_or(|(location, ground)| ground.has(location));
        require(is_on_mesh, "a mover stands on a polygon that the mesh does not have")
    }
}

impl Shared {
    /// Checks what holds on any navigation, for a world with this many slots.
    pub(crate) fn validate(&self, slots: usize) -> Checked {
        require(self.avoidance_states.len() == slots, "its tables differ in length")?;
        require(self.riders.iter().all(|slot| (*slot as usize) < slots), "a list has an actor that is not there")
    }

    /// Checks every ride against the navigation.
    pub(crate) fn validate_rides<A: Mobile>(&self, pages: &Pages<A>) -> Checked {
        let Some(navigation) = &self.navigation else { return Ok(()) };
        for slot in 0..self.avoidance_states.len() {
            let Some(ride) = pages.agent(slot).mover().ride() else { continue };
            // The next step ends every ride on devices that have been replaced.
            if !(self.has_new_devices && self.riders.contains(&(slot as u32))) {
                ride.validate(navigation.devices())?;
            }
        }
        Ok(())
    }

    /// Checks where on the mesh these movers are. Where the mesh has changed since they last stepped, they find that out again.
    pub(crate) fn validate_locations<'a, A: Mobile>(
        &self,
        defs: &[A::Def],
        movers: impl Iterator<Item = (&'a Mover, Walker)>,
    ) -> Checked {
        let navigation = self.navigation.as_deref();
        let changed = navigation.and_then(|navigation| navigation.changed_since(self.topology_hash));
        let is_kept = |(mover, _): &(&Mover, Walker)| {
            let is_unchanged = |location| changed.as_ref().is_some_and(|changed| !changed.is_under(location));
            mover.location.is_some_and(|location| mover.deck.is_some() || is_unchanged(location))
        };
        self.with_present_maps::<A, _>(&Buffers::default(), defs, (Tick::default(), Rate(1.0)), false, |maps| {
            movers
                .filter(is_kept)
                .try_for_each(|(mover, walker)| maps.with_ground(walker, |ground| mover.validate_location(ground)))
        })
    }
}

impl Ride {
    fn validate(&self, devices: &[Device]) -> Checked {
        let device =
            devices.get(self.passage.device.0 as usize).ok_or("a mover uses a door or a lift that is not there")?;
        let last_stop = self.passage.from.max(self.passage.to);
        require(usize::from(last_stop) < device.stops.len(), "a mover uses a stop that its lift does not have")?;
        // A patch may lower a lift's capacity under those who are on it, so only the limit for any lift is checked.
        require(self.seat.is_none_or(|seat| u32::from(seat) < u64::BITS), "a mover has a place that no lift has")
    }
}
