//! Actors: anything that can be sensed.

use serde::{Deserialize, Serialize};

use super::{Capsule, PositionHistory, Space, Team};
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::math::{Frame, Vec3};
use crate::base::tag::TagMask;
use crate::base::time::{Rate, Tick};
use crate::base::validate::{Checked, LONGEST, is_place, require};

/// How an actor or an agent starts. Points and lengths are in the game's [`Space`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct ActorDef {
    team: Team,
    entity: Option<u64>,
    position: [f32; 3],
    facing: Option<[f32; 3]>,
    up: Option<[f32; 3]>,
    size: Option<(f32, f32)>,
    centred: bool,
    is_player: bool,
}

impl ActorDef {
    /// An actor of this team, upright at the origin and facing forward.
    pub fn new(team: Team) -> Self {
        Self {
            team,
            entity: None,
            position: [0.0; 3],
            facing: None,
            up: None,
            size: None,
            centred: false,
            is_player: false,
        }
    }

    /// The game's own id for it, which events and casts then carry. No two actors may share one.
    pub fn entity(self, entity: u64) -> Self {
        Self { entity: Some(entity), ..self }
    }

    /// Where its feet are, or the base of its mount.
    pub fn at(self, position: impl Into<[f32; 3]>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// The direction that it, or its mount, faces.
    pub fn facing(self, direction: impl Into<[f32; 3]>) -> Self {
        Self { facing: Some(direction.into()), ..self }
    }

    /// The direction from its feet to its head: for a turret on a wall or a ceiling, the surface's normal.
    pub fn up(self, direction: impl Into<[f32; 3]>) -> Self {
        Self { up: Some(direction.into()), ..self }
    }

    /// The size of its body. The default is its definition's, or else a radius of 0.3 m and a height of 1.8 m.
    ///
    /// Its eye and muzzle are scaled with its height, and it walks on the mesh of the smallest baked body that it fits in.
    pub fn size(self, radius: f32, height: f32) -> Self {
        Self { size: Some((radius, height)), ..self }
    }

    /// Says that its position is the middle of its body and not its feet, as with a flyer or many engines' capsules.
    pub fn centred(self) -> Self {
        Self { centred: true, ..self }
    }

    /// Makes it a player: seeing it is `saw-player`, and scripts can go to it.
    pub fn player(self) -> Self {
        Self { is_player: true, ..self }
    }

    pub(crate) fn body(&self, id: ActorId, shape: Shape, space: &Space, now: Tick) -> Result<Body, Error> {
        let (radius, height) = match self.size {
            Some((radius, height)) => (space.length_in("radius", radius)?, space.length_in("height", height)?),
            None => (shape.radius, shape.height),
        };
        Ok(Body {
            id,
            entity: self.entity,
            team: self.team,
            is_player: self.is_player,
            squad: None,
            present: true,
            alive: true,
            life: 0,
            position: space.point_in("position", self.position)?,
            facing: self.facing.map_or(Ok(Vec3::NEG_Z), |facing| space.direction_in("facing", facing))?,
            up: self.up.map_or(Ok(Vec3::Y), |up| space.direction_in("up", up))?,
            shape: Shape { radius, height },
            standing_height: height,
            form: if self.centred { Form::Centred } else { Form::Standing },
            velocity: Vec3::ZERO,
            expires: Tick::default(),
            moved: now,
            tag_mask: 0,
            removed_tags: 0,
            hearing: 0.0,
            changed: Tick::default(),
        })
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) radius: f32,
    pub(crate) height: f32,
}

impl Default for Shape {
    fn default() -> Self {
        Self { radius: 0.3, height: 1.8 }
    }
}

/// Just enough of a body to place points on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outline {
    pub(crate) feet: Vec3,
    /// From there to the top of its head.
    pub(crate) rise: Vec3,
    pub(crate) radius: f32,
}

/// What an actor's position is the position of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Form {
    /// Its feet.
    Standing,
    /// The middle of its body.
    Centred,
    /// A brain alone, which nobody can sense, hit or bump into.
    Bodiless,
}

/// What every agent may read of an actor. It stays frozen while agents work in parallel.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C, align(64))] // two cache lines, of which the first is all that a glance reads
pub(crate) struct Body {
    pub(crate) id: ActorId,
    pub(crate) tag_mask: TagMask,
    pub(crate) position: Vec3,
    pub(crate) up: Vec3,
    pub(crate) shape: Shape,
    /// The last tick on which its team or tag mask changed.
    pub(crate) changed: Tick,
    pub(crate) team: Team,
    /// Counts its deaths, so that one is noticed even if it is revived before the next step.
    pub(crate) life: u16,
    pub(crate) squad: Option<u16>,
    pub(crate) is_player: bool,
    /// False once it is removed.
    pub(crate) present: bool,
    pub(crate) alive: bool,
    pub(crate) form: Form,

    pub(crate) entity: Option<u64>,
    /// The tags that the game has removed from it, which its friends then no longer presume.
    pub(crate) removed_tags: TagMask,
    pub(crate) facing: Vec3,
    velocity: Vec3,
    /// The first tick on which `velocity` no longer holds.
    expires: Tick,
    /// The tick that `position` is for.
    moved: Tick,
    /// Its height when it does not crouch.
    pub(crate) standing_height: f32,
    /// How far it hears a noise of loudness 1.
    pub(crate) hearing: f32,
}

impl Body {
    /// Whether it is alive, and has a body to be sensed by.
    pub(crate) fn is_in_play(&self) -> bool {
        self.alive && self.form != Form::Bodiless
    }

    /// The point that is `height` metres above its feet.
    pub(crate) fn above_feet(&self, height: f32) -> Vec3 {
        self.above_feet_at(self.position, height)
    }

    /// That point, if its position were the one that someone remembers. Not even the rounding depends on where it really is.
    pub(crate) fn above_feet_at(&self, position: Vec3, height: f32) -> Vec3 {
        position + self.up * (height - if self.form == Form::Centred { self.shape.height / 2.0 } else { 0.0 })
    }

    /// Whether the game has made it shorter than it stands.
    pub(crate) fn is_crouched(&self) -> bool {
        self.shape.height < self.standing_height
    }

    /// What a height on its body comes to, when it has been made shorter.
    pub(crate) fn scaled_for_crouch(&self, height: f32) -> f32 {
        if self.is_crouched() { height * self.shape.height / self.standing_height } else { height }
    }

    /// Its shape at its full height, to which one who crouches may come back at any moment.
    pub(crate) fn standing(&self) -> Shape {
        Shape { height: crate::base::math::max(self.shape.height, self.standing_height), ..self.shape }
    }

    /// How many times as large it began as a definition's body of this height.
    pub(crate) fn scale(&self, defined_height: f32) -> f32 {
        if defined_height > 0.0 { self.standing_height / defined_height } else { 1.0 }
    }

    pub(crate) fn capsule(&self) -> Capsule {
        self.capsule_at(self.position)
    }

    /// Its capsule, if its position were this.
    pub(crate) fn capsule_at(&self, position: Vec3) -> Capsule {
        self.capsule_of(position, self.shape)
    }

    /// Its capsule at its full height.
    pub(crate) fn standing_capsule(&self) -> Capsule {
        self.capsule_of(self.position, self.standing())
    }

    fn capsule_of(&self, position: Vec3, Shape { radius, height }: Shape) -> Capsule {
        let cap = crate::base::math::min(radius, height / 2.0);
        Capsule { base: self.above_feet_at(position, cap), top: self.above_feet_at(position, height - cap), radius }
    }

    pub(crate) fn frame(&self) -> Frame {
        Frame::new(self.up, self.facing)
    }

    pub(crate) fn outline(&self) -> Outline {
        Outline { feet: self.above_feet(0.0), rise: self.up * self.shape.height, radius: self.shape.radius }
    }

    pub(crate) fn velocity(&self, now: Tick) -> Vec3 {
        if now < self.expires { self.velocity } else { Vec3::ZERO }
    }

    /// Checks that its pose and size can be worked with.
    pub(crate) fn validate(&self) -> Checked {
        /// How far from 1 the square of a direction's length may be. Rounding gives far less.
        const UNIT_TOLERANCE: f32 = 0.1;

        require(self.present || !self.alive, "an actor is both removed and alive")?;
        let is_unit = |direction: Vec3| (direction.length_squared() - 1.0).abs() < UNIT_TOLERANCE;
        require(is_place(self.position) && is_unit(self.up) && is_unit(self.facing), "an actor's pose is impossible")?;
        let sizes = [self.shape.radius, self.shape.height, self.standing_height];
        require(sizes.iter().all(|size| (0.0..=LONGEST).contains(size)), "an actor's size is impossible")
    }

    /// Sets the position for tick `coming`.
    #[inline]
    pub(crate) fn move_to(&mut self, position: Vec3, history: &mut PositionHistory, coming: Tick, rate: Rate) {
        if self.moved != coming {
            history.advance(self.position, coming.since(self.moved), coming, rate);
            self.moved = coming;
        } else if self.position != position && self.expires > coming {
            history.note_extra_position(self.velocity, coming, rate);
        }
        if let Some((velocity, ticks)) = history.velocity(position, coming, rate) {
            self.velocity = velocity;
            self.expires = coming.plus(ticks);
        }
        self.position = position;
    }

    /// Sets the position for tick `coming`, with no velocity and no past.
    pub(crate) fn teleport(&mut self, position: Vec3, history: &mut PositionHistory, coming: Tick) {
        *history = PositionHistory::default();
        self.position = position;
        self.velocity = Vec3::ZERO;
        self.expires = Tick::default();
        self.moved = coming;
    }

    /// Sets the velocity for tick `coming`, whatever the positions imply.
    pub(crate) fn set_velocity(&mut self, velocity: Vec3, history: &mut PositionHistory, coming: Tick) {
        self.velocity = velocity;
        self.expires = coming.plus(1);
        history.given = coming;
    }
}
