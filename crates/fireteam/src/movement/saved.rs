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
        let Self {
            trip,
            owner,
            patrol,
            moves,
            is_airborne,
            requests,
            crossing,
            ride,
            is_held,
            // The caller knows its name.
            deck: _,
            // Nodes hold these, and end with their brain.
            usual_gait: _,
            crouched_by: _,
            last: _,
            // These belong to the path, or are worked out again on the way.
            velocity: _,
            climb: _,
            gait: _,
            response: _,
            is_making_room: _,
            leg: _,
            corners: _,
            location: _,
            feet: _,
            checked_height: _,
            span: _,
            alone_until: _,
            decision: _,
            link_reservation: _,
            avoided_device: _,
            wall: _,
            feelers: _,
            blockers: _,
            visited: _,
            unmoved: _,
        } = self;
        let points = patrol.iter().flat_map(|patrol| patrol.points.iter());
        saved.mover = portable::Mover {
            patrol: points.map(|point| point.to_array()).collect(),
            next_patrol_point: patrol.as_ref().and_then(|patrol| patrol.next),
            moves: moves.map(Moves::to_bits),
            is_airborne: *is_airborne,
            path_requests: *requests,
            crossing: crossing
                .map(|crossing| portable::Crossing { deadline: crossing.deadline.0, result: crossing.result }),
            ride: ride.as_deref().copied().and_then(Ride::to_record),
            is_held: *is_held,
            deck: None,
        };
        let waiting = ride.as_deref().filter(|ride| ride.seat.is_some() && saved.mover.ride.is_none());
        saved.unfinished.device = waiting.map(|ride| ride.passage.device.0);
        match trip {
            Some(trip) if *owner == Owner::Game => saved.orders.extend(trip.def.to_record().map(portable::Order::Move)),
            _ => saved.unfinished.has_move = trip.is_some(),
        }
    }

    /// `now` is on the agent's clock.
    pub(crate) fn from_record(saved: &portable::Mover, now: Tick) -> Self {
        let points = (!saved.patrol.is_empty()).then(|| saved.patrol.iter().copied().map(Vec3::from).collect());
        Self {
            patrol: points.map(|points| Box::new(Patrol { version: 1, points, next: saved.next_patrol_point })),
            moves: saved.moves.map(Moves::from_bits),
            is_airborne: saved.is_airborne,
            is_held: saved.is_held,
            requests: saved.path_requests,
            // The game still has the body, and will say when it is across.
            crossing: saved.crossing.as_ref().map(|crossing| Crossing {
                deadline: Tick(crossing.deadline),
                result: crossing.result,
                is_orphaned: true,
            }),
            ride: saved.ride.as_ref().map(|ride| Box::new(Ride::from_record(ride, now))),
            ..Self::default()
        }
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
        let Self { to, within, gait, brakes, accepts_partial, intercepts, pickups, top_speed } = self;
        let to = match to {
            Destination::Point(point) => portable::Subject::Point(point.into()),
            Destination::Actor(actor) | Destination::Player(actor) => portable::Subject::Actor(actor),
            Destination::Patrol => return None,
        };
        Some(portable::Move { to, within, gait, brakes, accepts_partial, intercepts, via: pickups, top_speed })
    }

    pub(crate) fn from_record(saved: &portable::Move) -> Result<Self, &'static str> {
        let portable::Move { to, within, gait, brakes, accepts_partial, intercepts, via, top_speed } = *saved;
        let to = match to {
            portable::Subject::Point(point) => Destination::Point(point.into()),
            portable::Subject::Actor(actor) => Destination::Actor(actor),
        };
        let order = Self { to, within, gait, brakes, accepts_partial, intercepts, pickups: via, top_speed };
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
        let riders = saved.actors.iter().zip(0..).filter(|(actor, _)| actor.mover.ride.is_some()).map(|(_, slot)| slot);
        let mut shared = Self {
            has_game_paths: saved.has_game_paths,
            device_states: saved.device_states.iter().map(state).collect(),
            riders: riders.collect(),
            source_hash: present.source_hash,
            given_network: present.given_network.clone(),
            ..Self::default()
        };
        let Some(own) = &present.navigation else { return shared };
        let Some(edits) = &saved.navigation else {
            shared.forget_devices();
            shared.navigation = Some(own.clone());
            return shared;
        };
        let given = present.given_network.clone().unwrap_or_default();
        let (navigation, has_same_devices) = own.with_record(edits, &given, saved.budget.tiles > 0);
        if !has_same_devices {
            shared.forget_devices();
        }
        shared.navigation = Some(Arc::new(navigation));
        shared
    }

    /// Gives a state from an exact image the navigation of `present`, with as much of the image's changes as still fits.
    pub(crate) fn adopt_navigation(&mut self, image: Option<Image>, present: &Self) {
        self.given_network.clone_from(&present.given_network);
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
        self.given_network.clone_from(&present.given_network);
    }
}
