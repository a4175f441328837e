//! Doors and lifts: links that have to be called and waited for.

use serde::{Deserialize, Serialize};

use super::{LinkDef, LinkId, LinkKind, Navigation};
use crate::base::error::Error;
use crate::base::math::{Vec3, is_sane};
use crate::host::DeviceId;

/// How many stops a lift can have. A lift has a link for each pair of stops.
const MAX_STOPS: usize = 64;
/// How many agents can ride a lift at once.
const MAX_CAPACITY: u32 = 64;
/// What each metre of a ride counts as by default, in metres. The extra allows for the wait, and more favours stairs.
const LIFT_COST: f32 = 3.0;
/// What each metre through a door counts as, in metres. The extra allows for the wait, and more favours open doorways.
const DOOR_COST: f32 = 1.5;

/// A door, in the game's space. The mesh must not run through the doorway: leave it out, or put an obstacle there.
#[derive(Clone, Debug)]
#[must_use]
pub struct DoorDef {
    sides: [[f32; 3]; 2],
    buttons: [Option<[f32; 3]>; 2],
}

impl DoorDef {
    /// A door between two places to stand, one on each side of it.
    pub fn new(one_side: impl Into<[f32; 3]>, other_side: impl Into<[f32; 3]>) -> Self {
        Self { sides: [one_side.into(), other_side.into()], buttons: [None; 2] }
    }

    /// Where to stand to call it from each side. With none, it is called from in front of it.
    pub fn buttons(self, one_side: Option<[f32; 3]>, other_side: Option<[f32; 3]>) -> Self {
        Self { buttons: [one_side, other_side], ..self }
    }
}

/// A lift, in the game's space.
#[derive(Clone, Debug)]
#[must_use]
pub struct LiftDef {
    radius: f32,
    capacity: u32,
    cost: f32,
    stops: Vec<GivenStop>,
}

/// The platform and the landing, and then the button.
type GivenStop = ([[f32; 3]; 2], Option<[f32; 3]>);

impl LiftDef {
    /// A lift for one, with no stops yet, whose platform reaches this far from its middle.
    pub fn new(radius: f32) -> Self {
        Self { radius, capacity: 1, cost: LIFT_COST, stops: Vec::new() }
    }

    /// Adds a stop: the middle of the platform's top when it is there, the place to wait for it, which is clear of the
    /// shaft, and where to stand to call it if that is somewhere else. Stops are numbered from 0.
    pub fn stop(
        mut self,
        platform: impl Into<[f32; 3]>,
        landing: impl Into<[f32; 3]>,
        button: Option<[f32; 3]>,
    ) -> Self {
        self.stops.push(([platform.into(), landing.into()], button));
        self
    }

    /// How many ride at once.
    pub fn capacity(self, capacity: u32) -> Self {
        Self { capacity, ..self }
    }

    /// What each metre of a ride counts as on a path. The default is 3, which allows for the wait.
    pub fn cost(self, cost: f32) -> Self {
        Self { cost, ..self }
    }
}

/// A lift's stop, or a door's side.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stop {
    pub(crate) platform: Vec3,
    pub(crate) landing: Vec3,
    pub(crate) button: Option<Vec3>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Device {
    pub(crate) is_lift: bool,
    pub(crate) is_enabled: bool,
    pub(crate) radius: f32,
    pub(crate) capacity: u32,
    pub(crate) stops: Vec<Stop>,
}

impl Device {
    pub(super) fn is_sound(&self) -> bool {
        let mut points =
            self.stops.iter().flat_map(|stop| [stop.platform, stop.landing].into_iter().chain(stop.button));
        (2..=MAX_STOPS).contains(&self.stops.len())
            && (1..=MAX_CAPACITY).contains(&self.capacity)
            && self.radius.is_finite()
            && points.all(is_sane)
    }
}

/// The device that a link belongs to, and the stops that the link joins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Passage {
    pub(crate) device: DeviceId,
    pub(crate) from: u8,
    pub(crate) to: u8,
}

impl Navigation {
    /// Adds a door. Tell the AI how it stands with [`Ai::set_door`](crate::Ai::set_door).
    pub fn add_door(&mut self, door: &DoorDef) -> Result<DeviceId, Error> {
        let stops = [0, 1].map(|side| ([door.sides[side]; 2], door.buttons[side]));
        self.add_device(&LiftDef { cost: DOOR_COST, stops: stops.into(), ..LiftDef::new(0.0) }, LinkKind::Door)
    }

    /// Adds a lift. Tell the AI where it is with [`Ai::set_lift`](crate::Ai::set_lift).
    pub fn add_lift(&mut self, lift: &LiftDef) -> Result<DeviceId, Error> {
        self.add_device(lift, LinkKind::Lift)
    }

    fn add_device(&mut self, def: &LiftDef, kind: LinkKind) -> Result<DeviceId, Error> {
        let space = self.def.space;
        let id = DeviceId(self.network.devices.len() as u32);
        let stop = |&([platform, landing], button): &GivenStop| {
            let button = button.map(|button| space.point_in("button", button)).transpose()?;
            Ok(Stop {
                platform: space.point_in("platform", platform)?,
                landing: space.point_in("landing", landing)?,
                button,
            })
        };
        let device = Device {
            is_lift: kind == LinkKind::Lift,
            is_enabled: true,
            radius: space.length_in("radius", def.radius)?,
            capacity: def.capacity,
            stops: def.stops.iter().map(stop).collect::<Result<_, Error>>()?,
        };
        Error::check("cost", def.cost, 1.0..=super::traveller::MAX_COST)?;
        if !device.is_sound() {
            return Err(Error::invalid(
                "lift",
                format!("it needs from 2 to {MAX_STOPS} stops, and a capacity from 1 to {MAX_CAPACITY}"),
            ));
        }
        if let Some(at) = device
            .stops
            .iter()
            .position(|stop| stop.landing.with_y(0.0).distance(stop.platform.with_y(0.0)) < device.radius)
        {
            return Err(Error::invalid("landing", format!("that of stop {at} is in the shaft")));
        }
        let waypoints =
            def.stops.iter().map(|([_, landing], _)| self.add_waypoint(*landing)).collect::<Result<Vec<_>, _>>()?;
        self.network.devices.push(device);
        for (start, from) in waypoints.iter().zip(0..) {
            for (end, to) in waypoints.iter().zip(0..).filter(|(_, to)| *to != from) {
                let link = LinkDef::new(kind, *start, *end).one_way().cost(def.cost);
                self.add_link(LinkDef { passage: Some(Passage { device: id, from, to }), ..link })?;
            }
        }
        Ok(id)
    }

    /// Every door and lift, in the order that they were added, with its first side or landing.
    pub fn doors_and_lifts(&self) -> impl Iterator<Item = (DeviceId, [f32; 3])> + '_ {
        self.network
            .devices
            .iter()
            .zip(0..)
            .map(|(device, id)| (DeviceId(id), self.def.space.point_out(device.stops[0].landing)))
    }

    /// Switches a door or a lift off, or on again. Those who were waiting for it find another way.
    pub fn set_device_enabled(&mut self, device: DeviceId, enabled: bool) -> Result<(), Error> {
        let found = self.network.devices.get_mut(device.0 as usize);
        let found = found.ok_or_else(|| Error::invalid("device", "it belongs to another navigation"))?;
        found.is_enabled = enabled;
        for link in &mut self.network.links {
            if link.passage.is_some_and(|passage| passage.device == device) {
                link.enabled = enabled;
            }
        }
        Ok(())
    }

    pub(crate) fn devices(&self) -> &[Device] {
        &self.network.devices
    }

    pub(super) fn passage(&self, link: LinkId) -> Option<Passage> {
        self.network.links.get(link.0 as usize)?.passage
    }
}
