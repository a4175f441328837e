//! Using a door or a lift: queue, call it, wait, board, ride and step off.
//!
//! A mover joins the queue while it steers. All the rest is in a serial pass, in the order of that queue.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::follow::Course;
use super::mover::DEADLINE_SECONDS;
use super::progress::Progress;
use super::{MoveEnd, Mover};
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::{Claim, DeviceId, EventKind, View};
use crate::nav::{Device, Passage, WorldGround};

/// How many metres short of a device a mover joins the queue. With less, those who come out have no room.
const QUEUE_DISTANCE: f32 = 2.5;
/// A platform is at a stop if it is within this many metres. With less, a lift that the game stops roughly is never
/// boarded.
const STOP_TOLERANCE: f32 = 0.1;
/// A rider has got to a place that it walks straight to if it is within this many metres. With less, a full platform
/// takes long to settle.
const WALK_TOLERANCE: f32 = 0.15;
/// The seconds for which a mover waits for a device that does nothing. With less, it gives up on a slow one.
const WAIT_SECONDS: f32 = 20.0;
/// The seconds between a mover's calls to a device. Less sends the game more events.
const CALL_SECONDS: f32 = 1.0;
/// After this many presses that have not got it through, a mover gives a door up. More has it run to and fro for longer
/// at a door that shuts too soon.
const MAX_PRESSES: u8 = 2;
/// The seconds for which paths leave out a device that has been given up. With less, a mover soon goes back to a broken
/// one.
const AVOID_SECONDS: f32 = 30.0;
/// A rider that is out of the shaft has left once it is within this many radii of the landing. With less, someone who
/// stands on the landing holds the lift up.
const NEAR_LANDING_RADII: f32 = 2.5;
/// Riders' bodies keep within this share of the platform's radius. More spreads them out, and nearer to the edge.
const SEAT_RING: f32 = 0.8;

/// What the game has said of a device.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DeviceState {
    pub(crate) is_open: bool,
    /// Where a lift's platform is.
    pub(crate) platform: Option<Vec3>,
    /// Where the platform was at the last step.
    pub(crate) last_platform: Option<Vec3>,
}

impl DeviceState {
    /// The stop that a lift is standing at.
    pub(crate) fn stop(&self, device: &Device) -> Option<u8> {
        let platform = self.platform.filter(|_| !self.is_moving())?;
        device.stops.iter().position(|stop| stop.platform.distance(platform) <= STOP_TOLERANCE).map(|at| at as u8)
    }

    fn is_moving(&self) -> bool {
        self.platform != self.last_platform
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Phase {
    Queued,
    /// The mover is on its way to the button.
    Calling,
    Waiting,
    Boarding,
    Riding,
    Leaving,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Ride {
    pub(crate) passage: Passage,
    pub(crate) phase: Phase,
    /// Which place on the platform the mover has reserved.
    pub(crate) seat: Option<u8>,
    /// Where the mover is walking straight to, once it is off the mesh.
    pub(super) walking_to: Vec3,
    /// The height of the move's goal when the mover joined the queue.
    pub(super) goal_height: f32,
    /// When anything last happened.
    pub(super) since: Tick,
    /// When the mover may next call the device.
    pub(super) next_call: Tick,
}

/// What the others in a queue mean for one mover in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct QueueStatus {
    /// A place on the platform that the mover may take now.
    pub(crate) seat: Option<u8>,
    /// Whether this mover says where the lift goes. It does if nobody is getting on or off, and nobody before it does.
    pub(crate) is_driver: bool,
}

impl Mover {
    pub(super) fn ride(&self) -> Option<Ride> {
        self.ride.as_deref().copied()
    }

    /// Only the start of a ride allocates.
    fn set_ride(&mut self, ride: Ride) {
        **self.ride.get_or_insert_with(|| Box::new(ride)) = ride;
    }

    /// Joins the queue for a device that is just ahead, unless the device is an open door.
    pub(super) fn look_for_device(
        &mut self,
        ground: &WorldGround<'_>,
        here: Vec2,
        max_speed: f32,
        device_states: &[DeviceState],
        view: &View<'_>,
    ) {
        let Some(trip) = self.trip.filter(|_| self.ride.is_none()) else { return };
        let Some(whole) = self.remaining(here) else { return };
        // The move ends before it gets to a link that is this near to its goal.
        let within = if trip.via.is_some() { 0.0 } else { trip.stopping_distance(self.feet) };
        let near = self
            .corners
            .iter()
            .rev()
            .take_while(|(_, left)| *left > within && whole - left <= QUEUE_DISTANCE + view.extra_reach(max_speed));
        let is_shut = |passage: &Passage| {
            device_states.get(passage.device.0 as usize).is_none_or(|device_state| !device_state.is_open)
        };
        if let Some(passage) =
            near.filter_map(|(corner, _)| corner.link).next().and_then(|link| ground.passage(link)).filter(is_shut)
            && !trip.wants_path
        {
            self.start_ride(passage, Phase::Queued, trip.goal.y, view.now);
            self.detour_to(Some(self.feet));
            self.pause();
        }
    }

    fn start_ride(&mut self, passage: Passage, phase: Phase, goal_height: f32, now: Tick) {
        self.set_ride(Ride {
            passage,
            phase,
            seat: None,
            walking_to: self.feet,
            goal_height,
            since: now,
            next_call: now,
        });
    }

    /// Makes the move go somewhere else first and wait there, or with `None`, go on.
    fn detour_to(&mut self, via: Option<Vec3>) {
        if let Some(trip) = &mut self.trip {
            trip.via = via;
            trip.is_paused = false;
            trip.planned = None;
            trip.wants_path = true;
            trip.goal = via.unwrap_or(trip.goal);
            trip.progress = Progress::at(self.feet.flat());
            trip.time_left = math::max(trip.time_left, DEADLINE_SECONDS);
            trip.allowed = 0.0;
            self.corners.clear();
            self.leg = Default::default();
        }
    }

    pub(super) fn pause(&mut self) {
        if let Some(trip) = &mut self.trip {
            trip.is_paused = true;
            trip.wants_path = false;
        }
        self.corners.clear();
    }

    /// Whether the mover has left the mesh for a platform.
    pub(super) fn is_on_lift(&self) -> bool {
        self.ride().is_some_and(|ride| ride.phase >= Phase::Boarding)
    }

    /// The position and the course of a mover that is on a lift. `None` means that it stands still.
    pub(super) fn course_on_lift(&mut self, coast: Vec2, view: &View<'_>) -> Option<(Vec2, Course)> {
        self.feet = view.me.above_feet(0.0);
        self.location = None;
        let here = self.feet.flat() + coast;
        let offset = self.ride().filter(|ride| ride.phase != Phase::Riding)?.walking_to.flat() - here;
        let distance = offset.length();
        let course = Course {
            heading: offset.normalize_or_zero(),
            to_steer_target: distance,
            to_stop: distance,
            is_lined_up: true,
        };
        Some((here, course))
    }

    /// Sends a mover that is under a lift to a landing, whatever it was doing. Returns whether it was in no queue
    /// before.
    pub(crate) fn escape(&mut self, device: DeviceId, landing: Vec3, now: Tick) -> bool {
        let is_new = self.ride.is_none();
        if is_new {
            self.start_ride(Passage { device, from: 0, to: 0 }, Phase::Leaving, 0.0, now);
        }
        if let Some(ride) = self.ride.as_mut().filter(|ride| is_new || ride.phase < Phase::Boarding) {
            ride.phase = Phase::Leaving;
            ride.walking_to = landing;
            ride.since = now;
        }
        is_new
    }

    /// Leaves the queue, and finds a new path if the mover has anywhere to go.
    pub(crate) fn end_ride(&mut self, view: &mut View<'_>) {
        let Some(ride) = self.ride.take() else { return };
        if ride.seat.is_some() {
            view.emit(EventKind::Released(Claim::Device(ride.passage.device)));
        }
        self.detour_to(None);
        self.invalidate_path();
        // The mover's next update finds where its own goal is, and asks for the path.
        if let Some(trip) = &mut self.trip {
            trip.wants_path = false;
        }
    }

    /// Leaves the queue, and looks for a way that does without the device.
    pub(super) fn give_up_device(&mut self, view: &mut View<'_>) {
        self.avoided_device = self.ride().map(|ride| (ride.passage.device, view.after(AVOID_SECONDS)));
        if let Some(trip) = &mut self.trip {
            trip.presses = 0;
        }
        self.end_ride(view);
    }

    /// The device that the mover's paths leave out at this time.
    pub(crate) fn avoided_device(&self, now: Tick) -> Option<DeviceId> {
        self.avoided_device.filter(|(_, until)| now < *until).map(|(device, _)| device)
    }

    /// Stops the wait for a device from running out, while the mover is stunned on a platform.
    pub(crate) fn wait_in_place(&mut self, now: Tick) {
        if let Some(ride) = &mut self.ride {
            ride.since = now;
        }
    }

    /// Runs one tick of a mover's use of a device. `goal` is where its move leads now.
    pub(crate) fn go_on_riding(
        &mut self,
        device: &Device,
        device_state: &DeviceState,
        queue: QueueStatus,
        goal: Option<Vec3>,
        view: &mut View<'_>,
    ) {
        let Some(mut ride) = self.ride() else { return };
        let id = ride.passage.device;
        let feet = view.me.above_feet(0.0);
        let stop = device_state.stop(device);
        let [from, to] = [ride.passage.from, ride.passage.to].map(|stop| device.stops[usize::from(stop)]);
        let is_meant = self.trip.is_some_and(|trip| trip.via.is_some())
            && goal.is_some_and(|goal| !device.is_lift || (goal.y - ride.goal_height).abs() < view.me.shape.height);
        let is_wanted = is_meant && device.is_enabled;
        let is_there = (ride.walking_to - feet).flat().length() <= WALK_TOLERANCE;
        let is_paused = self.trip.is_some_and(|trip| trip.is_paused);
        let is_late = view.seconds_since(ride.since) > WAIT_SECONDS;
        let span = [from, to].map(|stop| stop.platform.distance(stop.landing));
        let is_far = |place: Vec3| place.distance(feet) > device.radius + QUEUE_DISTANCE + math::max(span[0], span[1]);
        let before = ride.phase;
        let mut call = None;
        match ride.phase {
            Phase::Queued | Phase::Calling | Phase::Waiting if !is_wanted || device_state.is_open => {
                if is_wanted {
                    view.emit(EventKind::DeviceArrived { device: id });
                }
                return self.end_ride(view);
            }
            Phase::Queued if self.trip.is_some_and(|trip| trip.presses >= MAX_PRESSES) => {
                return self.give_up_device(view);
            }
            Phase::Queued if queue.seat.is_some() => {
                ride.seat = queue.seat;
                ride.phase = Phase::Calling;
                view.emit(EventKind::Claimed(Claim::Device(id)));
                self.detour_to(Some(
                    from.button.filter(|_| stop != Some(ride.passage.from) && queue.is_driver).unwrap_or(from.landing),
                ));
            }
            Phase::Queued => {}
            Phase::Calling if is_paused => {
                ride.phase = Phase::Waiting;
                call = Some(ride.passage.from);
                if let Some(trip) = &mut self.trip {
                    trip.presses += u8::from(from.button.is_some() && !device.is_lift);
                }
                self.detour_to(Some(from.landing));
            }
            Phase::Calling => {}
            Phase::Waiting if stop == Some(ride.passage.from) && is_paused => {
                view.emit(EventKind::DeviceArrived { device: id });
                ride.phase = Phase::Boarding;
                ride.walking_to =
                    from.platform + seat(device, ride.seat.unwrap_or(0), from.platform - from.landing, view);
            }
            Phase::Waiting if is_late => {
                self.end(MoveEnd::DeviceFailed, view);
                return self.give_up_device(view);
            }
            // With a button, one press has to do.
            Phase::Waiting => {
                call = Some(ride.passage.from)
                    .filter(|_| from.button.is_none() && queue.is_driver && stop != Some(ride.passage.from))
            }
            // The game has put the body somewhere else.
            Phase::Boarding | Phase::Riding if device_state.platform.is_none_or(is_far) => return self.end_ride(view),
            Phase::Leaving if is_far(ride.walking_to) => return self.end_ride(view),
            Phase::Boarding if is_there => ride.phase = Phase::Riding,
            Phase::Boarding
                if stop != Some(ride.passage.from) && (from.platform - feet).flat().length() < device.radius =>
            {
                ride.phase = Phase::Riding
            }
            Phase::Boarding if !is_wanted || is_late || stop != Some(ride.passage.from) => {
                ride.phase = Phase::Leaving;
                ride.walking_to = from.landing;
            }
            Phase::Boarding => {}
            Phase::Riding => match stop.filter(|stop| *stop == ride.passage.to || !is_wanted || is_late) {
                Some(stop) => {
                    view.emit(EventKind::DeviceArrived { device: id });
                    if is_late && stop != ride.passage.to {
                        self.end(MoveEnd::DeviceFailed, view);
                    }
                    ride.phase = Phase::Leaving;
                    ride.walking_to = device.stops.get(usize::from(stop)).unwrap_or(&to).landing;
                }
                None if is_late => self.end(MoveEnd::DeviceFailed, view),
                None => call = Some(ride.passage.to).filter(|_| queue.is_driver),
            },
            // Someone may be standing on the landing, so being out of the shaft and next to the landing will do.
            Phase::Leaving => {
                let inward = (from.platform - feet).flat();
                let is_out = inward.length() > device.radius + view.me.shape.radius && self.velocity.dot(inward) <= 0.0;
                if is_there
                    || is_late
                    || is_out && (ride.walking_to - feet).flat().length() < NEAR_LANDING_RADII * view.me.shape.radius
                {
                    return self.end_ride(view);
                }
            }
        }
        debug_assert!(ride.phase >= before, "a ride never goes back a phase");
        if ride.phase != before || device_state.is_moving() {
            ride.since = view.now;
        }
        if let Some(stop) = call.filter(|_| view.now >= ride.next_call || ride.phase != before) {
            view.emit(EventKind::DeviceCalled { device: id, stop: stop.into() });
            ride.next_call = view.after(CALL_SECONDS);
        } else if ride.phase != before {
            ride.next_call = view.now;
        }
        self.set_ride(ride);
    }
}

/// The offset of a seat from the platform's middle. The first seat is at the back, so that later riders need not pass
/// it.
fn seat(device: &Device, seat: u8, inward: Vec3, view: &View<'_>) -> Vec3 {
    let steps = f32::from(seat.div_ceil(2)) * if seat.is_multiple_of(2) { 1.0 } else { -1.0 };
    let (sin, cos) = math::sin_cos(steps * std::f32::consts::TAU / device.capacity as f32);
    let reach =
        if device.capacity > 1 { math::max(SEAT_RING * device.radius - view.me.shape.radius, 0.0) } else { 0.0 };
    let offset = inward.flat().normalize_or(Vec2::X).rotate(Vec2::new(cos, sin)) * reach;
    Vec3::new(offset.x, 0.0, offset.y)
}
