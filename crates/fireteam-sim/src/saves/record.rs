//! The body of a scene's save, in format version 3.
//!
//! The names and shapes here are the file format, so they must not change. To store something else, raise the version,
//! freeze a copy of this file beside `v2.rs`, and migrate from it. This file uses no type from the rest of the crate or
//! from `fireteam`, which leaves those free to change. Lengths are in metres, and times in seconds.

use serde::{Deserialize, Serialize};

pub(super) type Vector = [f32; 3];
/// The bytes of another save, as a CBOR byte string.
pub(super) type Bytes = ciborium::Value;
/// What `ActorId::to_bits` gives.
pub(super) type Actor = u64;
/// An index in [`World::characters`].
pub(super) type CharacterIndex = u32;

#[derive(Serialize, Deserialize)]
pub(super) struct Save {
    pub(super) ai: Bytes,
    pub(super) battle: Option<Bytes>,
    pub(super) layout: Layout,
    pub(super) world: World,
}

/// What a scene has at its start. A scene with another layout refuses the save.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    pub(super) link_count: u32,
    pub(super) devices: Vec<Device>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct World {
    pub(super) characters: Vec<Character>,
    pub(super) projectiles: Vec<Projectile>,
    /// The obstacles that are in place.
    pub(super) obstacles: Vec<Obstacle>,
    /// The doors and lifts, in the scene's order.
    pub(super) devices: Vec<Device>,
    /// The box that each device filled in the last tick. There are none before the first.
    pub(super) device_boxes: Vec<Bounds>,
    pub(super) props: Props,
    pub(super) teams: Vec<Team>,
    pub(super) cues: Vec<Cue>,
    pub(super) expectations: Vec<Expectation>,
    /// Whether the scene has been won.
    pub(super) is_decided: bool,
    /// `None` after a migration from version 1, which had no tallies.
    pub(super) tallies: Option<Tallies>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Character {
    pub(super) name: String,
    pub(super) team: String,
    pub(super) actor: Actor,
    pub(super) is_player: bool,
    pub(super) flies: bool,
    pub(super) position: Vector,
    /// What rounding has left out of the position.
    pub(super) rounding_error: Vector,
    /// What is left of a push on a flyer.
    pub(super) push_velocity: Vector,
    pub(super) up: Vector,
    pub(super) radius: f32,
    pub(super) height: f32,
    pub(super) controller: Option<Controller>,
    pub(super) health: Option<f32>,
    pub(super) full_health: Option<f32>,
    pub(super) died_at: f64,
    pub(super) damage_taken: f32,
    pub(super) damage_dealt: f32,
    pub(super) kills: u32,
    pub(super) deaths: u32,
    pub(super) score: f32,
    /// For a puppet: whether it has left its route, and while it crouches, the height at which it stands.
    #[serde(default)]
    pub(super) is_off_route: bool,
    #[serde(default)]
    pub(super) crouched_from: Option<f32>,
}

/// The character controller of one who walks.
#[derive(Serialize, Deserialize)]
pub(super) struct Controller {
    pub(super) standing_height: f32,
    /// `None` in the air.
    pub(super) floor_height: Option<f32>,
    /// The velocity of a fall or a push.
    pub(super) external_velocity: Vector,
    pub(super) traversal: Option<Traversal>,
    /// In a scene with `bodies`: its own velocity, and those that it has yet to act on, oldest first.
    #[serde(default)]
    pub(super) velocity: Vector,
    #[serde(default)]
    pub(super) asked: Vec<Vector>,
}

/// A link that is being crossed.
#[derive(Serialize, Deserialize)]
pub(super) struct Traversal {
    pub(super) from: Vector,
    pub(super) to: Vector,
    pub(super) arc_height: f32,
    pub(super) seconds: f32,
    pub(super) elapsed: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Projectile {
    pub(super) shooter: CharacterIndex,
    pub(super) target: Option<Actor>,
    /// The tag of the ability that fired it.
    pub(super) tag: String,
    pub(super) motion: Motion,
    pub(super) damage: f32,
    /// The direction that it was fired in.
    pub(super) direction: Vector,
    pub(super) range: f32,
    pub(super) speed: f32,
    pub(super) gravity: f32,
    /// In degrees a second.
    pub(super) turn_rate: f32,
    pub(super) radius: f32,
    pub(super) splash_radius: f32,
    pub(super) position: Vector,
    pub(super) velocity: Vector,
    pub(super) seconds_left: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Motion {
    Hitscan,
    Travelling,
    Fused,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Obstacle {
    /// Its index among the scene's `link` and `obstacle` nodes together.
    pub(super) index: u32,
    /// What `ObstacleId::to_bits` gives.
    pub(super) handle: u32,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Bounds {
    pub(super) min: Vector,
    pub(super) max: Vector,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Device {
    pub(super) is_enabled: bool,
    pub(super) mechanism: Mechanism,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) enum Mechanism {
    Door {
        /// The box that it fills when it is shut.
        bounds: Bounds,
        seconds_to_open: f32,
        seconds_open: f32,
        /// An event that opens it.
        opens_on: Option<String>,
        /// From 0 to 1.
        openness: f32,
        /// The time until it starts to shut.
        held_for: f32,
    },
    Lift {
        half_width: f32,
        speed: f32,
        stops: Vec<Vector>,
        platform: Vector,
        /// Indices in `stops`, oldest first.
        calls: Vec<u32>,
        /// The time until it answers the next call.
        rests_for: f32,
    },
}

/// The state of the triggers, avoid markers and pickups.
#[derive(Serialize, Deserialize)]
pub(super) struct Props {
    /// For each prop, the time from which it is active.
    pub(super) ready_at: Vec<f64>,
    pub(super) overlaps: Vec<Overlap>,
    /// How many pickups the AI was last told of, or `None` if it must be told again.
    pub(super) listed_pickups: Option<u32>,
}

/// A character who was inside a prop in the last tick.
#[derive(Serialize, Deserialize)]
pub(super) struct Overlap {
    pub(super) prop: u32,
    pub(super) character: CharacterIndex,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Team {
    pub(super) name: String,
    pub(super) number: u16,
}

/// A cue that an agent is waiting for. `actor` and `serial` are what `ActionId::to_bits` gives.
#[derive(Serialize, Deserialize)]
pub(super) struct Cue {
    pub(super) end_tick: u64,
    pub(super) actor: Actor,
    pub(super) serial: u32,
}

/// How one of the scene's `expect` lines has fared.
#[derive(Serialize, Deserialize)]
pub(super) struct Expectation {
    pub(super) line: String,
    pub(super) happened_at: Option<f64>,
    pub(super) stationary: Option<Stationary>,
    #[serde(default)]
    pub(super) count: u32,
}

/// A position that a character has stayed near, and since when.
#[derive(Serialize, Deserialize)]
pub(super) struct Stationary {
    pub(super) position: Vector,
    pub(super) since: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tallies {
    pub(super) by_character: Vec<Tally>,
    /// When counting began.
    pub(super) since: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tally {
    pub(super) shots: u64,
    pub(super) hits: u64,
}
