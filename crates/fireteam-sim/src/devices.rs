//! Doors and lifts: they move when they are called, and tell the AI how they stand.

use fireteam::nav::DeviceId;
use fireteam::{Ai, Error, Name};
use glam::Vec3;

use crate::Character;

/// How thick a lift's platform is, in metres.
const PLATFORM_THICKNESS: f32 = 0.2;
/// A body within this many metres of an open door keeps it open. Less would shut it on someone who is passing through.
const DOOR_SENSOR_RANGE: f32 = 0.5;
/// The seconds that a lift stands at a stop before it answers another call. Less leaves a rider no time to step off.
const DWELL: f32 = 0.2;

/// From how many metres a player can use a door or a lift.
const REACH: f32 = 2.5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mechanism {
    /// A door that slides up.
    Door {
        /// The box that it fills when it is shut.
        bounds: [Vec3; 2],
        seconds_to_open: f32,
        seconds_open: f32,
        /// An event that opens it, when any brain raises that.
        opens_on: Option<Name>,
        /// From 0, which is shut, to 1.
        openness: f32,
        /// The seconds until it starts to shut.
        held_for: f32,
    },
    Lift {
        half_width: f32,
        speed: f32,
        stops: Vec<Vec3>,
        platform: Vec3,
        /// The stops that it has been called to, oldest first.
        calls: Vec<usize>,
        /// The seconds until it answers the next call.
        rests_for: f32,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Device {
    pub(crate) id: DeviceId,
    pub(crate) mechanism: Mechanism,
    pub(crate) is_enabled: bool,
}

impl Device {
    pub(crate) fn call(&mut self, stop: usize) {
        match &mut self.mechanism {
            Mechanism::Door { held_for, seconds_to_open, seconds_open, .. } => {
                *held_for = *seconds_to_open + *seconds_open
            }
            Mechanism::Lift { calls, stops, .. } if stop < stops.len() && !calls.contains(&stop) => calls.push(stop),
            Mechanism::Lift { .. } => {}
        }
    }

    /// What one who stands here would call it to, and how far off that is. A rider sends a lift to its next stop.
    pub(crate) fn within_reach(&self, feet: Vec3) -> Option<(usize, f32)> {
        let (stop, distance) = match &self.mechanism {
            Mechanism::Door { bounds: [min, max], .. } => (0, feet.clamp(*min, *max).distance(feet)),
            Mechanism::Lift { half_width, stops, platform, .. } => {
                let (at, nearest) = stops.iter().enumerate().min_by_key(|(_, stop)| stop.distance(feet).to_bits())?;
                let is_aboard = nearest == platform && (feet - *platform).abs().max_element() <= *half_width;
                ((at + usize::from(is_aboard)) % stops.len(), nearest.distance(feet) - half_width)
            }
        };
        (distance <= REACH && self.is_enabled).then_some((stop, distance))
    }

    /// Opens a door that is set to open on this event.
    pub(crate) fn on_event(&mut self, event: &str) {
        if matches!(&self.mechanism, Mechanism::Door { opens_on: Some(own), .. } if own == event) {
            self.call(0);
        }
    }

    /// Moves it for one tick. A lift that is switched off still finishes the trip that it is on.
    pub(crate) fn update(&mut self, tick: f32, characters: &[Character], ai: &mut Ai) -> Result<(), Error> {
        match &mut self.mechanism {
            Mechanism::Door { bounds: [min, max], seconds_to_open, openness, held_for, .. } => {
                let is_near = |body: &Character| {
                    body.is_in_play()
                        && body.centre().clamp(*min, *max).distance(body.centre()) < DOOR_SENSOR_RANGE + body.radius
                };
                let is_held = *openness == 1.0 && characters.iter().any(is_near);
                *held_for -= tick;
                let opens = is_held || *held_for > 0.0 && self.is_enabled;
                *openness = (*openness + tick / *seconds_to_open * if opens { 1.0 } else { -1.0 }).clamp(0.0, 1.0);
                ai.set_door(self.id, *openness == 1.0)
            }
            Mechanism::Lift { speed, stops, platform, calls, rests_for, .. } => {
                *rests_for -= tick;
                if !self.is_enabled && stops.contains(platform) {
                    calls.clear();
                }
                if let Some(goal) = calls.first().map(|stop| stops[*stop]).filter(|_| *rests_for <= 0.0) {
                    *platform = platform.move_towards(goal, *speed * tick);
                    if *platform == goal {
                        *rests_for = DWELL;
                        calls.remove(0);
                    }
                }
                ai.set_lift(self.id, *platform)
            }
        }
    }

    /// The box that it fills now.
    pub(crate) fn solid(&self) -> [Vec3; 2] {
        match &self.mechanism {
            Mechanism::Door { bounds: [min, max], openness, .. } => {
                [min.with_y(min.y + (max.y - min.y) * openness), *max]
            }
            Mechanism::Lift { half_width, platform, .. } => [
                *platform - Vec3::new(*half_width, PLATFORM_THICKNESS, *half_width),
                *platform + Vec3::new(*half_width, 0.0, *half_width),
            ],
        }
    }
}
