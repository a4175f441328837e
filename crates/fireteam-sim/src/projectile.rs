//! Moves projectiles, and finds whom they damage.

use fireteam::{ActorId, Cast, Name, ProjectileKind, Shot};
use glam::Vec3;

use crate::Character;
use crate::broad_phase::BroadPhase;
use crate::physics::Physics;
use crate::puppet::Gun;
use crate::saves::validate::{is_direction, is_size};

/// A burst is judged from this far short of what it hit, in metres, so that the surface does not shield everyone.
const STAND_OFF: f32 = 0.02;

/// How a projectile travels, and when it does damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    /// An instant shot or a blow, which covers its whole range in one tick.
    Hitscan,
    /// It travels until it hits something, or its time runs out.
    Travelling,
    /// It travels, and bursts in the air if its time runs out.
    Fused,
}

/// A shot on its way. Lengths are in metres.
#[derive(Clone, Debug)]
pub(crate) struct Projectile {
    /// The index of the character who fired it.
    pub(crate) shooter: usize,
    pub(crate) target: Option<ActorId>,
    /// The tag of the ability that fired it.
    pub(crate) tag: Name,
    pub(crate) motion: Motion,
    pub(crate) damage: f32,
    /// The direction that it was fired in.
    pub(crate) direction: Vec3,
    /// How far a hitscan shot reaches.
    pub(crate) range: f32,
    pub(crate) speed: f32,
    pub(crate) gravity: f32,
    /// How fast it steers towards its target, in degrees a second.
    pub(crate) turn_rate: f32,
    pub(crate) radius: f32,
    pub(crate) splash_radius: f32,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) seconds_left: f32,
}

/// Where a projectile hit or burst.
pub(crate) struct Impact {
    pub(crate) position: Vec3,
    /// The character that it struck.
    pub(crate) struck: Option<usize>,
}

impl Projectile {
    pub(crate) fn new(shooter: usize, shot: &Shot) -> Self {
        let def = &shot.projectile;
        let motion = match def.kind {
            ProjectileKind::Instant | ProjectileKind::Melee => Motion::Hitscan,
            ProjectileKind::Splash => Motion::Fused,
            _ => Motion::Travelling,
        };
        let position = Vec3::from(shot.origin);
        let direction = Vec3::from(shot.direction);
        let fuse = position.distance(shot.aim_point.into()) / def.speed;
        Self {
            shooter,
            target: shot.target,
            tag: shot.tag.clone(),
            motion,
            damage: shot.damage,
            direction,
            range: shot.range,
            speed: def.speed,
            gravity: def.gravity,
            turn_rate: def.turn_rate,
            radius: def.radius,
            splash_radius: def.splash,
            position,
            velocity: direction * def.speed,
            seconds_left: if motion == Motion::Fused && fuse < def.lifetime { fuse } else { def.lifetime },
        }
    }

    /// A shot from a puppet's gun.
    pub(crate) fn bullet(shooter: usize, position: Vec3, direction: Vec3, gun: &Gun) -> Self {
        Self {
            shooter,
            target: None,
            tag: Name::default(),
            motion: Motion::Hitscan,
            damage: gun.damage,
            direction,
            range: gun.range,
            speed: 0.0,
            gravity: 0.0,
            turn_rate: 0.0,
            radius: 0.0,
            splash_radius: 0.0,
            position,
            velocity: Vec3::ZERO,
            seconds_left: 0.0,
        }
    }

    /// Whether a projectile from a save is safe to advance.
    pub(crate) fn is_valid(&self) -> bool {
        let sizes = [self.range, self.speed, self.turn_rate, self.radius, self.splash_radius, self.seconds_left];
        sizes.into_iter().chain([self.damage.abs(), self.gravity.abs()]).all(is_size)
            && is_direction(self.direction)
            && self.position.is_finite()
            && self.velocity.is_finite()
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.seconds_left <= 0.0
    }

    /// Moves it for one tick. `find` gives an actor's index among the characters.
    pub(crate) fn advance(
        &mut self,
        seconds: f32,
        physics: Physics<'_>,
        characters: &[Character],
        broad_phase: &BroadPhase,
        find: impl Fn(ActorId) -> Option<usize>,
    ) -> Option<Impact> {
        let seconds = seconds.clamp(0.0, self.seconds_left);
        self.seconds_left -= seconds;
        if let Some(target) = self.target.and_then(find).map(|at| &characters[at]).filter(|target| target.is_alive()) {
            self.steer(target.centre(), seconds);
        }
        let fall = Vec3::NEG_Y * self.gravity * seconds;
        let span = match self.motion {
            Motion::Hitscan => self.direction * self.range,
            Motion::Travelling | Motion::Fused => (self.velocity + fall / 2.0) * seconds,
        };
        self.velocity += fall;

        // A projectile's thickness is for hitting characters. Walls stop its centre, as they do the sight that aimed it.
        let from = self.position;
        let wall = physics.cast(&Cast::ray(from, from + span)).map(|hit| (hit.fraction, None));
        let near = broad_phase.near(from, span, self.radius).into_iter();
        let others = near.filter(|at| *at != self.shooter && characters[*at].is_in_play());
        let bodies = others.filter_map(|at| Some((characters[at].sweep_sphere(from, span, self.radius)?, Some(at))));
        let first = wall.into_iter().chain(bodies).min_by(|a, b| a.0.total_cmp(&b.0));
        self.position = from + span * first.map_or(1.0, |(fraction, _)| fraction);
        let bursts_in_air = self.motion == Motion::Fused && self.is_spent();
        if first.is_none() && !bursts_in_air {
            return None;
        }
        self.seconds_left = 0.0;
        Some(Impact {
            position: self.position - span.normalize_or_zero() * STAND_OFF,
            struck: first.and_then(|(_, at)| at),
        })
    }

    fn steer(&mut self, goal: Vec3, seconds: f32) {
        let speed = self.speed;
        let max_angle = self.turn_rate.to_radians() * seconds;
        let Some(heading) = self.velocity.try_normalize() else { return };
        let Some(wanted) = (goal - self.position).try_normalize() else { return };
        if max_angle > 0.0 {
            let (sin, cos) = libm::sincosf(max_angle.clamp(0.0, std::f32::consts::PI));
            let side =
                wanted.reject_from_normalized(heading).try_normalize().unwrap_or(heading.any_orthonormal_vector());
            self.velocity = speed * if wanted.dot(heading) >= cos { wanted } else { heading * cos + side * sin };
        }
    }
}

impl Impact {
    /// The indices, in order, of all who may take a share of the damage.
    pub(crate) fn victims(&self, splash: f32, broad_phase: &BroadPhase) -> Vec<usize> {
        let mut victims = broad_phase.near(self.position, Vec3::ZERO, splash);
        if let Some(struck) = self.struck
            && let Err(at) = victims.binary_search(&struck)
        {
            victims.insert(at, struck);
        }
        victims
    }

    /// What share of the shot's damage a character takes: all of it if struck, and of a burst, less with distance.
    pub(crate) fn share(&self, at: usize, character: &Character, splash: f32, physics: Physics<'_>) -> f32 {
        if self.struck == Some(at) {
            return 1.0;
        }
        let gap = character.distance_to(self.position);
        if gap < splash && !physics.blocks(&Cast::ray(self.position, character.centre())) {
            1.0 - gap / splash
        } else {
            0.0
        }
    }
}
