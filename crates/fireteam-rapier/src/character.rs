//! An agent's body: a capsule that rapier's kinematic character controller moves.

use fireteam::{ActorId, Ai, Error, Event, EventKind, Gait};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld, QueryFilter, SharedShape, Vector};

use crate::casts::CHARACTER;
use crate::sweep::Sweeper;

/// The gap that the controller keeps round the capsule, in metres. With less, it catches on the seams between triangles.
const SKIN: f32 = 0.02;
/// The share of its height that a body steps up, or is drawn down to the floor by. It is a little more than a bake's default.
const STEP: f32 = 0.3;
/// The steepest slope that a body climbs or stands on, in degrees. It is a little more than a bake's default.
const SLOPE: f32 = 55.0;
/// The least depth of a step's tread, in radii. With less, the capsule is set down on the very edge, and slips off.
const TREAD: f32 = 0.7;
/// The share of its height that a body crouches to.
const CROUCH: f32 = 2.0 / 3.0;
/// A body has left the ground once it has had no floor for this many seconds. With less, so has one that runs down stairs.
const AIRBORNE_SECONDS: f32 = 0.2;
/// A body has met a wall if it makes less than this share of its move. With more, so has one that brushes a corner.
const BLOCKED_SHARE: f32 = 0.5;
/// How much further the controller moves a body off what it has hit, for each metre from the origin. With less, rounding
/// leaves a distant body stuck in the floor.
const NUDGE_PER_METRE: f32 = 2e-6;
/// The speed across a link, in metres a second.
const LINK_SPEED: f32 = 4.0;

/// A link that a body is being taken across.
#[derive(Clone, Copy, Debug)]
struct Crossing {
    from: Vector,
    to: Vector,
    arc: f32,
    /// How much of the link is behind it, from 0 to 1.
    share: f32,
}

/// The body of an agent on foot. It walks, crouches, falls and crosses links, and tells the AI what it meets.
#[derive(Clone, Debug)]
pub struct Character {
    /// The controller, whose settings can be changed.
    pub controller: KinematicCharacterController,
    agent: ActorId,
    collider: ColliderHandle,
    feet: Vector,
    radius: f32,
    height: f32,
    standing_height: f32,
    velocity: Vector,
    seconds_in_air: f32,
    was_alive: bool,
    crossing: Option<Crossing>,
}

impl Character {
    /// Adds a capsule to the world, with the agent's place and size. The agent's position is its feet.
    pub fn new(ai: &Ai, agent: ActorId, world: &mut PhysicsWorld) -> Result<Self, Error> {
        let (radius, height) = ai.size(agent)?;
        let feet = Vector::from(ai.position(agent)?);
        let step = CharacterLength::Absolute(STEP * height);
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            autostep: Some(CharacterAutostep {
                max_height: step,
                min_width: CharacterLength::Absolute(TREAD * radius),
                include_dynamic_bodies: false,
            }),
            max_slope_climb_angle: SLOPE.to_radians(),
            min_slope_slide_angle: SLOPE.to_radians(),
            snap_to_ground: Some(step),
            ..KinematicCharacterController::default()
        };
        let capsule = ColliderBuilder::new(capsule(radius, height)).translation(feet + Vector::Y * height / 2.0);
        Ok(Self {
            controller,
            agent,
            collider: world.colliders.insert(capsule.user_data(CHARACTER)),
            feet,
            radius,
            height,
            standing_height: height,
            velocity: Vector::ZERO,
            seconds_in_air: 0.0,
            was_alive: true,
            crossing: None,
        })
    }

    /// Its collider, which is the game's to remove when the agent is.
    pub fn collider(&self) -> ColliderHandle {
        self.collider
    }

    /// The velocity that it had in the last tick.
    pub fn velocity(&self) -> Vector {
        self.velocity
    }

    /// Starts across a link, if this event says that its agent has reached one.
    pub fn handle(&mut self, event: &Event) {
        if let EventKind::LinkReached { to, arc, .. } = event.kind
            && event.actor == self.agent
        {
            self.crossing = Some(Crossing { from: self.feet, to: to.into(), arc, share: 0.0 });
        }
    }

    /// Moves it for one of the AI's ticks, as its intent asks.
    pub fn drive(&mut self, ai: &mut Ai, world: &mut PhysicsWorld) -> Result<(), Error> {
        self.drive_at(ai.velocity(self.agent)?.into(), ai, world)
    }

    /// Moves it for one of the AI's ticks at a level velocity of the game's own, such as a smoothed intent or an animation's.
    pub fn drive_at(&mut self, velocity: Vector, ai: &mut Ai, world: &mut PhysicsWorld) -> Result<(), Error> {
        let seconds = 1.0 / ai.tick_rate() as f32;
        self.fit_size(ai, world)?;
        let feet = match self.crossing {
            Some(crossing) => self.cross(crossing, seconds, ai)?,
            None => self.walk(velocity.with_y(0.0) * seconds, seconds, ai, world)?,
        };
        self.velocity = (feet - self.feet) / seconds;
        self.place(feet, world);
        // Agents do not steer round the dead, so a corpse must not block them.
        let is_alive = ai.is_alive(self.agent)?;
        if let Some(collider) = world.colliders.get_mut(self.collider).filter(|_| is_alive != self.was_alive) {
            collider.set_enabled(is_alive);
        }
        self.was_alive = is_alive;
        ai.set_position(self.agent, feet)
    }

    /// Puts it somewhere else, at rest and off any link.
    pub fn teleport(&mut self, feet: Vector, ai: &mut Ai, world: &mut PhysicsWorld) -> Result<(), Error> {
        ai.teleport(self.agent, feet)?;
        if self.crossing.take().is_some() {
            ai.finish_link(self.agent, false)?;
        }
        self.velocity = Vector::ZERO;
        self.seconds_in_air = 0.0;
        self.place(feet, world);
        Ok(())
    }

    fn place(&mut self, feet: Vector, world: &mut PhysicsWorld) {
        self.feet = feet;
        if let Some(collider) = world.colliders.get_mut(self.collider) {
            collider.set_translation(feet + Vector::Y * self.height / 2.0);
        }
    }

    /// Crouches or stands as the gait says, and follows any [`Ai::resize`].
    fn fit_size(&mut self, ai: &mut Ai, world: &mut PhysicsWorld) -> Result<(), Error> {
        let (radius, given_height) = ai.size(self.agent)?;
        if given_height != self.height {
            self.standing_height = given_height;
        }
        let height = self.standing_height * if ai.intent(self.agent)?.gait == Gait::Crouch { CROUCH } else { 1.0 };
        if (radius, height) == (self.radius, self.height) && height == given_height {
            return Ok(());
        }
        self.radius = radius;
        self.height = height;
        if let Some(collider) = world.colliders.get_mut(self.collider) {
            collider.set_shape(capsule(radius, height));
        }
        ai.set_size(self.agent, radius, height)
    }

    /// Returns where the feet are after some seconds more on a link.
    fn cross(&mut self, mut crossing: Crossing, seconds: f32, ai: &mut Ai) -> Result<Vector, Error> {
        let Crossing { from, to, arc, .. } = crossing;
        crossing.share = (crossing.share + seconds * LINK_SPEED / (from.distance(to) + arc)).clamp(0.0, 1.0);
        self.crossing = Some(crossing).filter(|crossing| crossing.share < 1.0);
        if self.crossing.is_none() {
            ai.finish_link(self.agent, true)?;
        }
        let share = crossing.share;
        Ok(from.lerp(to, share) + Vector::Y * (4.0 * arc * share * (1.0 - share)))
    }

    /// Returns where the feet are after a level move, under gravity.
    fn walk(&mut self, span: Vector, seconds: f32, ai: &mut Ai, world: &PhysicsWorld) -> Result<Vector, Error> {
        let Some(collider) = world.colliders.get(self.collider) else { return Ok(self.feet) };
        let filter =
            QueryFilter::new().exclude_sensors().exclude_collider(self.collider).groups(collider.collision_groups());
        let mut controller = self.controller;
        controller.normal_nudge_factor += NUDGE_PER_METRE * self.feet.abs().max_element();
        let sweeper = Sweeper {
            controller,
            queries: world.query_pipeline_with_filter(filter),
            shape: collider.shape(),
            rise: self.height / 2.0,
            seconds,
        };

        let step = STEP * self.standing_height;
        let had_floor = self.seconds_in_air == 0.0;
        let mut moved = sweeper.slide(self.feet, span + world.gravity * (self.seconds_in_air + seconds) * seconds);
        let mut wall =
            moved.wall.filter(|_| (moved.feet - self.feet).dot(span) < BLOCKED_SHARE * span.length_squared());
        if had_floor && !moved.has_floor {
            // The controller's own snap lets go at the crest of a hill.
            moved =
                Some(sweeper.slide(moved.feet, Vector::NEG_Y * step)).filter(|down| down.has_floor).unwrap_or(moved);
        } else if let Some(normal) = wall.filter(|_| had_floor)
            && let Some(above) = sweeper.step_up(moved.feet, normal, step, TREAD * self.radius)
        {
            moved = above;
            wall = None;
        }

        self.seconds_in_air = if moved.has_floor { 0.0 } else { self.seconds_in_air + seconds };
        ai.set_airborne(self.agent, self.seconds_in_air > AIRBORNE_SECONDS)?;
        wall.map_or(Ok(()), |normal| ai.report_wall(self.agent, normal))?;
        Ok(moved.feet)
    }
}

/// The capsule that comes to this size with its skin.
fn capsule(radius: f32, height: f32) -> SharedShape {
    let outer = radius.clamp(0.0, height / 2.0);
    SharedShape::capsule_y(height / 2.0 - outer, (outer - SKIN).clamp(outer / 2.0, outer))
}
