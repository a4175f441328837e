//! What a weapon sends out, for the game to spawn.

use serde::{Deserialize, Serialize};

use super::Space;
use crate::base::id::{ActorId, Name};

/// How a projectile gets there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ProjectileKind {
    /// Hits the first thing along its line, at once.
    #[default]
    Instant,
    /// A blow: the same, within arm's reach and usually wide.
    Melee,
    /// Flies in a line.
    Straight,
    /// Flies in an arc under gravity.
    Ballistic,
    /// Steers towards its target.
    Homing,
    /// Flies in a line, and bursts at the shot's aim point if it has hit nothing sooner.
    Splash,
}

/// A kind of projectile, with its lengths in the game's units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Projectile {
    /// Its definition's name.
    pub name: Name,
    /// How it gets there.
    pub kind: ProjectileKind,
    /// Its speed at the muzzle, or zero if it arrives at once.
    pub speed: f32,
    /// Its downward acceleration.
    pub gravity: f32,
    /// How fast it can steer, in degrees a second.
    pub turn_rate: f32,
    /// How thick it is.
    pub radius: f32,
    /// How far from where it bursts it does harm, or zero if it harms only what it hits.
    pub splash: f32,
    /// How many seconds it flies before it is gone.
    pub lifetime: f32,
}

impl Projectile {
    pub(crate) fn in_space(&self, space: &Space) -> Self {
        let [speed, gravity, radius, splash] =
            [self.speed, self.gravity, self.radius, self.splash].map(|metres| space.length_out(metres));
        Self { speed, gravity, radius, splash, ..self.clone() }
    }
}

/// One shot leaving a muzzle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shot {
    /// The ability that fired it.
    pub ability: Name,
    /// That ability's tag.
    pub tag: Name,
    /// What to spawn.
    pub projectile: Projectile,
    /// Who it is meant for, unless it is aimed at a place.
    pub target: Option<ActorId>,
    /// The muzzle.
    pub origin: [f32; 3],
    /// A unit vector: the barrel's line, with the aim's error added.
    pub direction: [f32; 3],
    /// Where it is expected to meet its target.
    pub aim_point: [f32; 3],
    /// How far an instant shot or a blow reaches.
    pub range: f32,
    /// The ability's damage, effects included. The game deals it.
    pub damage: f32,
    /// How loud it is. Agents hear it by themselves on the next step.
    pub loudness: f32,
}
