//! What a puppet does besides following its route: it crouches, turns and shoots.

use fireteam::{Ai, Cast, Error, Relation};
use glam::Vec3;

use crate::controller::CROUCH_HEIGHT;
use crate::physics::Physics;
use crate::projectile::Projectile;
use crate::{Character, Happening, World};

/// The share of its height that a puppet shoots from.
const MUZZLE_HEIGHT: f32 = 8.0 / 9.0;
/// The shares of another's height, above its middle, that a puppet aims at, best first: the chest, and then the head.
const AIM_HEIGHTS: [f32; 2] = [0.2, 0.42];
/// The radians between one shot's error and the next's. It is the golden angle, which spreads them evenly.
const ERROR_TURN: f32 = 2.399_963;

/// A puppet's `gun`, whose shots arrive at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gun {
    pub(crate) damage: f32,
    pub(crate) range: f32,
    pub(crate) loudness: f32,
    /// The half-angle of the cone that its shots spread over, in degrees.
    pub(crate) error: f32,
    /// The seconds between its shots at the nearest enemy in view. With none, it fires only when it is told to.
    pub(crate) every: Option<f32>,
}

impl Default for Gun {
    fn default() -> Self {
        Self { damage: 10.0, range: 50.0, loudness: 1.0, error: 0.0, every: None }
    }
}

/// What a puppet is told to shoot at.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mark {
    /// The character with this index.
    Character(usize),
    Point(Vec3),
}

impl Character {
    pub(crate) fn set_crouched(&mut self, is_crouched: bool, ai: &mut Ai) -> Result<(), Error> {
        let standing = self.crouched_from.take().unwrap_or(self.height);
        self.crouched_from = is_crouched.then_some(standing);
        self.height = if is_crouched { standing * CROUCH_HEIGHT } else { standing };
        ai.set_size(self.actor, self.radius, self.height)
    }

    /// Turns it to a point. One that is straight above or below it changes nothing.
    pub(crate) fn face(&self, point: Vec3, ai: &mut Ai) -> Result<(), Error> {
        let direction = (point - Vec3::from(self.position)).with_y(0.0).try_normalize();
        direction.map_or(Ok(()), |direction| ai.set_facing(self.actor, direction))
    }

    pub(crate) fn muzzle(&self) -> Vec3 {
        Vec3::from(self.position) + Vec3::Y * (MUZZLE_HEIGHT * self.height)
    }
}

impl World<'_> {
    /// The best point on another that a puppet has a line to.
    pub(crate) fn point_in_view(&self, puppet: &Character, other: &Character) -> Option<Vec3> {
        let physics =
            Physics { level: &self.level, boxes: &self.device_boxes, decks: &self.scene.decks, time: self.time() };
        let points = AIM_HEIGHTS.map(|share| other.centre() + other.up * (share * other.height));
        points.into_iter().find(|point| !physics.blocks(&Cast::ray(puppet.muzzle(), *point)))
    }

    /// Has each puppet whose gun is due fire at the nearest enemy that it has a line to.
    pub(crate) fn fire_guns(&mut self) -> Result<(), Error> {
        let scene = self.scene;
        for (at, spawn) in scene.spawns.iter().enumerate() {
            let Some(every) = spawn.gun.every else { continue };
            if !(self.ai.tick() + 1).is_multiple_of(scene.tick_at(every).max(1)) {
                continue;
            }
            let puppet = &self.characters[at];
            let team = self.ai.team(puppet.actor)?;
            let distance = |other: &Character| other.distance_to(puppet.muzzle());
            let is_target = |(index, other): &(usize, &Character)| {
                *index != at
                    && other.is_in_play()
                    && self.ai.team(other.actor).is_ok_and(|theirs| self.ai.relation(team, theirs) == Relation::Enemy)
                    && distance(other) <= spawn.gun.range
                    && self.point_in_view(puppet, other).is_some()
            };
            let nearest =
                self.characters.iter().enumerate().filter(is_target).min_by_key(|(_, other)| distance(other).to_bits());
            if let Some((target, _)) = nearest {
                self.shoot(at, Mark::Character(target))?;
            }
        }
        Ok(())
    }

    /// Has a puppet turn and fire one shot, if it is alive.
    pub(crate) fn shoot(&mut self, at: usize, mark: Mark) -> Result<(), Error> {
        let puppet = &self.characters[at];
        if !puppet.is_alive() {
            return Ok(());
        }
        let gun = self.scene.spawns[at].gun;
        let (point, target) = match mark {
            Mark::Point(point) => (point, None),
            Mark::Character(index) => {
                let other = &self.characters[index];
                (self.point_in_view(puppet, other).unwrap_or(other.centre()), Some(index))
            }
        };
        let origin = puppet.muzzle();
        let line = (point - origin).normalize_or(Vec3::NEG_Z);
        let shots = (self.tallies.by_character[at].shots % 1024) as f32;
        let (stray, stay) =
            libm::sincosf(gun.error.to_radians() * (shots * std::f32::consts::SQRT_2 + 0.5).fract().sqrt());
        let (sin, cos) = libm::sincosf(shots * ERROR_TURN);
        let (side, up) = line.any_orthonormal_pair();
        let direction = line * stay + (side * cos + up * sin) * stray;

        puppet.face(point, &mut self.ai)?;
        self.ai.report_noise(puppet.position, gun.loudness, Some(puppet.actor))?;
        let physics =
            Physics { level: &self.level, boxes: &self.device_boxes, decks: &self.scene.decks, time: self.time() };
        let reach = physics.cast(&Cast::ray(origin, origin + direction * gun.range)).map_or(1.0, |hit| hit.fraction)
            * gun.range;
        self.ai.report_shot(origin, origin + direction * reach, Some(puppet.actor))?;
        // A puppet has this key only if some agent publishes it.
        let target_key = fireteam::Value::Actor(target.map(|target| self.characters[target].actor));
        _ = self.ai.set_key(puppet.actor, "target", target_key);
        self.projectiles.push(Projectile::bullet(at, origin, direction, &gun));
        self.happenings.push(Happening::Fired { by: at, target, origin: origin.into(), direction: direction.into() });
        Ok(())
    }
}
