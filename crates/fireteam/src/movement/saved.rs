//! Movement's part of a save: the portable record, and how a saved state is given the game's navigation.

use std::sync::Arc;

use super::mover::{Crossing, Patrol};
use super::{Destination, DeviceState, MoveDef, Mover, Phase, Ride, Shared};
use crate::base::id::Owner;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::host::{DeviceId, Space};
use crate::nav::{Image, Moves, Passage};
use crate::portable::{self, RideStage};

impl Mover {
    /// A path is not saved: the game's order is, and finds a new one.
    pub(crate) fn write_record(&self, saved: &mut portable::Actor) {
        let points = self.patrol.points.iter().flat_map(|points| points.iter());
        saved.legs = portable::Legs {
            patrol: points.map(|point| point.to_array()).collect(),
            next_patrol_point: self.patrol.next,
            moves: self.moves.map(Moves::bits),
            is_airborne: self.is_airborne,
            path_requests: self.requests,
            crossing: self
                .crossing
                .map(|crossing| portable::Crossing { deadline: crossing.deadline.0, result: crossing.result }),
            ride: self.ride.and_then(Ride::to_record),
        };
        let waiting = self.ride.filter(|ride| ride.seat.is_some() && saved.legs.ride.is_none());
        saved.unfinished.device = waiting.map(|ride| ride.passage.device.0);
        match self.trip {
            Some(trip) if self.owner == Owner::Game => {
                saved.orders.extend(trip.def.to_record().map(portable::Order::Move))
            }
            trip => saved.unfinished.has_move = trip.is_some(),
        }
    }

    /// `now` is on the agent's clock.
    pub(crate) fn from_record(saved: &portable::Legs, now: Tick) -> Self {
        let points = (!saved.patrol.is_empty()).then(|| saved.patrol.iter().copied().map(Vec3::from).collect());
        let mut mover = Self::default();
        mover.patrol = Patrol { version: points.is_some().into(), points, next: saved.next_patrol_point };
        mover.moves = saved.moves.map(Moves::from_bits);
        mover.is_airborne = saved.is_airborne;
        mover.requests = saved.path_requests;
        // The game still has the body, and will say when it is across.
        mover.crossing = saved.crossing.as_ref().map(|crossing| Crossing {
            deadline: Tick(crossing.deadline),
            result: crossing.result,
            is_orphaned: true,
        });
        mover.ride = saved.ride.as_ref().map(|ride| Ride::from_record(ride, now));
        mover
    }
}

impl Ride {
    fn to_record(self) -> Option<portable::Ride> {
        let stage = match self.phase {
            Phase::Queued | Phase::Calling | Phase::Waiting => return None,
            Phase::Boarding => RideStage::Boarding,
            Phase::Riding => RideStage::Riding,
            Phase::Leaving => RideStage::Leaving,
        };
        let Passage { device, from, to } = self.passage;
        Some(portable::Ride {
            device: device.0,
            from,
            to,
            seat: self.seat?,
            stage,
            walking_to: self.walking_to.into(),
            goal_height: self.goal_height,
        })
    }

    fn from_record(saved: &portable::Ride, now: Tick) -> Self {
        Self {
            passage: Passage { device: DeviceId(saved.device), from: saved.from, to: saved.to },
            phase: match saved.stage {
                RideStage::Boarding => Phase::Boarding,
                RideStage::Riding => Phase::Riding,
                RideStage::Leaving => Phase::Leaving,
            },
            seat: Some(saved.seat),
            walking_to: saved.walking_to.into(),
            goal_height: saved.goal_height,
            since: now,
            next_call: now,
        }
    }
}

impl MoveDef {
    pub(crate) fn to_record(self) -> Option<portable::Move> {
        let Self { to, within, gait, brakes, accepts_partial, intercepts, pickups } = self;
        let to = match to {
            Destination::Point(point) => portable::Subject::Point(point.into()),
            Destination::Actor(actor) | Destination::Player(actor) => portable::Subject::Actor(actor),
            Destination::Patrol => return None,
        };
        Some(portable::Move { to, within, gait, brakes, accepts_partial, intercepts, via: pickups })
    }

    pub(crate) fn from_record(saved: &portable::Move) -> Result<Self, &'static str> {
        let portable::Move { to, within, gait, brakes, accepts_partial, intercepts, via } = *saved;
        let to = match to {
            portable::Subject::Point(point) => Destination::Point(point.into()),
            portable::Subject::Actor(actor) => Destination::Actor(actor),
        };
        let order = Self { to, within, gait, brakes, accepts_partial, intercepts, pickups: via };
        order.taken_in(&Space::Y_UP).map_err(|_| "a move is out of range")
    }
}

impl Shared {
    pub(crate) fn write_record(&self, saved: &mut portable::Record) {
        let state = |state: &DeviceState| portable::DeviceState {
            is_open: state.is_open,
            platform: state.platform.map(Into::into),
            last_platform: state.last_platform.map(Into::into),
        };
        saved.has_game_paths = self.has_game_paths;
        saved.navigation = self.navigation.as_ref().map(|navigation| navigation.to_record(self.source_hash));
        saved.device_states = self.device_states.iter().map(state).collect();
    }

    /// A record's state, on the navigation of `present` with as much of the record's changes as still fits.
    pub(crate) fn from_record(saved: &portable::Record, present: &Self) -> Self {
        let state = |state: &portable::DeviceState| DeviceState {
            is_open: state.is_open,
            platform: state.platform.map(Into::into),
            last_platform: state.last_platform.map(Into::into),
        };
        let riders = saved.actors.iter().zip(0..).filter(|(actor, _)| actor.legs.ride.is_some()).map(|(_, slot)| slot);
        let mut shared = Self {
            has_game_paths: saved.has_game_paths,
            device_states: saved.device_states.iter().map(state).collect(),
            riders: riders.collect(),
            source_hash: present.source_hash,
            ..Self::default()
        };
        let Some(own) = &present.navigation else { return shared };
        let Some(edits) = &saved.navigation else {
            shared.forget_devices();
            shared.navigation = Some(own.clone());
            return shared;
        };
        let (navigation, has_same_devices) = own.with_record(edits, present.source_hash, saved.budget.tiles > 0);
        if !has_same_devices {
            shared.forget_devices();
        }
        shared.navigation = Some(Arc::new(navigation));
        shared
    }

    /// Gives a state from an exact image the navigation of `present`, with as much of the image's changes as still fits.
    pub(crate) fn adopt_navigation(&mut self, image: Option<Image>, present: &Self) {
        let Some(own) = &present.navigation else { return };
        let is_patched = present.source_hash != self.source_hash;
        let exact = image.clone().filter(|image| !is_patched || own.is(image)).and_then(|image| own.with_image(image));
        if let Some(exact) = exact {
            self.navigation = Some(Arc::new(exact));
            return;
        }
        if image.as_ref().is_none_or(|image| !own.has_devices_of(image)) {
            self.forget_devices();
        }
        self.navigation = Some(image.map_or(own.clone(), |image| Arc::new(own.with_changes_of(image))));
        self.source_hash = present.source_hash;
    }

    /// Gives a state from an exact image the navigation of `present`, just as that is.
    pub(crate) fn keep_navigation(&mut self, present: &Self) {
        self.navigation.clone_from(&present.navigation);
    }
}
