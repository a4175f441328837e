//! Using a door or a lift: queue, call it, wait, board, ride and step off.
//!
//! A mover joins the line in its own stride. All the rest is in a serial pass, in the order of that line.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::follow::Course;
use super::{MoveEnd, Mover};
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::{Claim, DeviceId, EventKind, View};
use crate::nav::{Device, Ground, Passage};

/// How many metres short of a device it joins the line, which leaves room for those who come out.
const QUEUE_AT: f32 = 2.5;

/// How near a platform must be to a stop, and a body to a place that it walks straight to, in metres.
const LEVEL: f32 = 0.1;
const THERE: f32 = 0.15;

/// The seconds for which it waits for a device that does nothing, and between its calls.
const PATIENCE: f32 = 20.0;
const RECALL: f32 = 1.0;
/// After this many presses that have not got it through, it leaves a device out of its paths for this many seconds.
const MAX_PRESSES: u8 = 2;
const SHUN: f32 = 30.0;

/// What the game has said of a device.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DeviceState {
    pub(crate) is_open: bool,
    /// A lift's platform, now and at the last step.
    pub(crate) platform: Option<Vec3>,
    pub(crate) before: Option<Vec3>,
}

impl DeviceState {
    /// The stop that a lift is standing at.
    pub(crate) fn stop(&self, device: &Device) -> Option<u8> {
        let platform = self.platform.filter(|_| !self.is_moving())?;
        device.stops.iter().position(|stop| stop.platform.distance(platform) <= LEVEL).map(|at| at as u8)
    }

    fn is_moving(&self) -> bool {
        self.platform != self.before
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Phase {
    Queued,
    /// On its way to the button.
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
    /// Which place on the platform it has claimed.
    pub(crate) seat: Option<u8>,
    /// Where it is walking straight to, once it is off the mesh.
    pub(super) mark: Vec3,
    /// The height of its goal when it joined.
    pub(super) storey: f32,
    /// When anything last happened, and when it may next call.
    pub(super) since: Tick,
    pub(super) recall: Tick,
}

/// What the others in the line mean for one of them.
#[derive(Clone, Copy, Default)]
pub(crate) struct QueueStatus {
    /// A place that it may take now.
    pub(crate) seat: Option<u8>,
    /// Whether it is the one to say where the lift goes, since nobody is getting on or off and nobody else is.
    pub(crate) is_driver: bool,
}

impl Mover {
    /// Joins the line for a device that is just ahead, unless that is a door that is open.
    pub(super) fn look_for_device(
        &mut self,
        ground: &Ground<'_>,
        (here, pace): (Vec2, f32),
        device_states: &[DeviceState],
        view: &View<'_>,
    ) {
        let (Some(trip), Some(whole), None) = (self.trip, self.remaining(here), self.ride) else { return };
        let near = self.corners.iter().rev().take_while(|(_, left)| whole - left <= QUEUE_AT + view.extra_reach(pace));
        let is_shut = |passage: &Passage| {
            device_states.get(passage.device.0 as usize).is_none_or(|device_state| !device_state.is_open)
        };
        if let Some(passage) =
            near.filter_map(|(corner, _)| corner.link).next().and_then(|link| ground.passage(link)).filter(is_shut)
            && !trip.wants_path
        {
            self.start_ride(passage, Phase::Queued, trip.goal.y, view.now);
            self.go_by(Some(self.feet));
            self.pause();
        }
    }

    fn start_ride(&mut self, passage: Passage, phase: Phase, storey: f32, now: Tick) {
        self.ride = Some(Ride { passage, phase, seat: None, mark: self.feet, storey, since: now, recall: now });
    }

    /// Makes the move go somewhere else first and wait there, or with `None`, go on.
    fn go_by(&mut self, via: Option<Vec3>) {
        if let Some(trip) = &mut self.trip {
            (trip.via, trip.is_paused, trip.planned, trip.wants_path) = (via, false, None, true);
            (trip.goal, trip.progress) = (via.unwrap_or(trip.goal), (self.feet.flat(), 0.0));
            trip.time_left = math::max(trip.time_left, super::mover::ALLOWANCE.1);
            trip.allowed = 0.0;
            self.corners.clear();
            self.leg = Default::default();
        }
    }

    pub(super) fn pause(&mut self) {
        self.trip.iter_mut().for_each(|trip| (trip.is_paused, trip.wants_path) = (true, false));
        self.corners.clear();
    }

    /// Whether it has left the mesh for a platform.
    pub(super) fn is_aboard(&self) -> bool {
        self.ride.is_some_and(|ride| ride.phase >= Phase::Boarding)
    }

    /// For one who is aboard. `None` is to stand still.
    pub(super) fn course_aboard(&mut self, view: &View<'_>) -> Option<(Vec2, Course)> {
        (self.feet, self.location) = (view.me.above_feet(0.0), None);
        let offset = (self.ride.filter(|ride| ride.phase != Phase::Riding)?.mark - self.feet).flat();
        Some((
            self.feet.flat(),
            Course { heading: offset.normalize_or_zero(), to_mark: offset.length(), to_stop: offset.length() },
        ))
    }

    /// Sends one who is under a lift to a landing, whatever it was doing. Returns whether it was not in a line before.
    pub(crate) fn escape(&mut self, device: DeviceId, landing: Vec3, now: Tick) -> bool {
        let is_new = self.ride.is_none();
        if is_new {
            self.start_ride(Passage { device, from: 0, to: 0 }, Phase::Leaving, 0.0, now);
        }
        if let Some(ride) = self.ride.as_mut().filter(|ride| is_new || ride.phase < Phase::Boarding) {
            (ride.phase, ride.mark, ride.since) = (Phase::Leaving, landing, now);
        }
        is_new
    }

    /// Leaves the line, and finds a new path if it has anywhere to go.
    pub(crate) fn end_ride(&mut self, view: &mut View<'_>) {
        let Some(ride) = self.ride.take() else { return };
        if ride.seat.is_some() {
            view.emit(EventKind::Released(Claim::Device(ride.passage.device)));
        }
        self.go_by(None);
        self.invalidate_path();
        // Its next stride finds where its own goal is, and asks for the path.
        self.trip.iter_mut().for_each(|trip| trip.wants_path = false);
    }

    /// Leaves the line, and looks for a way that does without the device.
    pub(super) fn give_up_device(&mut self, view: &mut View<'_>) {
        self.avoided_device = self.ride.map(|ride| (ride.passage.device, view.after(SHUN)));
        self.trip.iter_mut().for_each(|trip| trip.presses = 0);
        self.end_ride(view);
    }

    /// Stops its patience from running out, while it is stunned on a platform.
    pub(crate) fn wait_in_place(&mut self, now: Tick) {
        self.ride.iter_mut().for_each(|ride| ride.since = now);
    }

    /// One tick of its dealings with a device. `goal` is where its move leads now.
    pub(crate) fn go_on_riding(
        &mut self,
        device: &Device,
        device_state: &DeviceState,
        queue: QueueStatus,
        goal: Option<Vec3>,
        view: &mut View<'_>,
    ) {
        let Some(mut ride) = self.ride else { return };
        let (id, feet, stop) = (ride.passage.device, view.me.above_feet(0.0), device_state.stop(device));
        let [from, to] = [ride.passage.from, ride.passage.to].map(|stop| device.stops[usize::from(stop)]);
        let is_meant = self.trip.is_some_and(|trip| trip.via.is_some())
            && goal.is_some_and(|goal| !device.is_lift || (goal.y - ride.storey).abs() < view.me.shape.height);
        let (is_wanted, is_there) = (is_meant && device.is_enabled, (ride.mark - feet).flat().length() <= THERE);
        let (is_paused, is_late) =
            (self.trip.is_some_and(|trip| trip.is_paused), view.seconds_since(ride.since) > PATIENCE);
        let span = [from, to].map(|stop| stop.platform.distance(stop.landing));
        let is_far = |place: Vec3| place.distance(feet) > device.radius + QUEUE_AT + math::max(span[0], span[1]);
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
                (ride.seat, ride.phase) = (queue.seat, Phase::Calling);
                view.emit(EventKind::Claimed(Claim::Device(id)));
                self.go_by(Some(
                    from.button.filter(|_| stop != Some(ride.passage.from) && queue.is_driver).unwrap_or(from.landing),
                ));
            }
            Phase::Queued => {}
            Phase::Calling if is_paused => {
                (ride.phase, call) = (Phase::Waiting, Some(ride.passage.from));
                self.trip
                    .iter_mut()
                    .for_each(|trip| trip.presses += u8::from(from.button.is_some() && !device.is_lift));
                self.go_by(Some(from.landing));
            }
            Phase::Calling => {}
            Phase::Waiting if stop == Some(ride.passage.from) && is_paused => {
                view.emit(EventKind::DeviceArrived { device: id });
                (ride.phase, ride.mark) = (
                    Phase::Boarding,
                    from.platform + seat(device, ride.seat.unwrap_or(0), from.platform - from.landing, view),
                );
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
            // The game has put it somewhere else.
            Phase::Boarding | Phase::Riding if device_state.platform.is_none_or(is_far) => return self.end_ride(view),
            Phase::Leaving if is_far(ride.mark) => return self.end_ride(view),
            Phase::Boarding if is_there => ride.phase = Phase::Riding,
            Phase::Boarding
                if stop != Some(ride.passage.from) && (from.platform - feet).flat().length() < device.radius =>
            {
                ride.phase = Phase::Riding
            }
            Phase::Boarding if !is_wanted || is_late || stop != Some(ride.passage.from) => {
                (ride.phase, ride.mark) = (Phase::Leaving, from.landing)
            }
            Phase::Boarding => {}
            Phase::Riding => match stop.filter(|stop| *stop == ride.passage.to || !is_wanted || is_late) {
                Some(stop) => {
                    view.emit(EventKind::DeviceArrived { device: id });
                    if is_late && stop != ride.passage.to {
                        self.end(MoveEnd::DeviceFailed, view);
                    }
                    (ride.phase, ride.mark) =
                        (Phase::Leaving, device.stops.get(usize::from(stop)).unwrap_or(&to).landing);
                }
                None if is_late => self.end(MoveEnd::DeviceFailed, view),
                None => call = Some(ride.passage.to).filter(|_| queue.is_driver),
            },
            // Someone may be standing on the landing, so being out of the shaft and next to that will do.
            Phase::Leaving => {
                let is_out = (from.platform - feet).flat().length() > device.radius + view.me.shape.radius;
                if is_there || is_late || is_out && (ride.mark - feet).flat().length() < 2.5 * view.me.shape.radius {
                    return self.end_ride(view);
                }
            }
        }
        if ride.phase != before || device_state.is_moving() {
            ride.since = view.now;
        }
        if let Some(stop) = call.filter(|_| view.now >= ride.recall || ride.phase != before) {
            view.emit(EventKind::DeviceCalled { device: id, stop: stop.into() });
            ride.recall = view.after(RECALL);
        } else if ride.phase != before {
            ride.recall = view.now;
        }
        self.ride = Some(ride);
    }
}

/// The offset of a place from the platform's middle. The first is at the back, so that the rest need not pass it.
fn seat(device: &Device, seat: u8, inward: Vec3, view: &View<'_>) -> Vec3 {
    let steps = f32::from(seat.div_ceil(2)) * if seat.is_multiple_of(2) { 1.0 } else { -1.0 };
    let (sin, cos) = math::sin_cos(steps * std::f32::consts::TAU / device.capacity as f32);
    let reach = if device.capacity > 1 { math::max(0.8 * device.radius - view.me.shape.radius, 0.0) } else { 0.0 };
    let offset = inward.flat().normalize_or(Vec2::X).rotate(Vec2::new(cos, sin)) * reach;
    Vec3::new(offset.x, 0.0, offset.y)
}
