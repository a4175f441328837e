//! A plain character controller: does as an intent asks, stands on floors, slides along walls, falls, and crosses links.

use fireteam::nav::LinkKind;
use fireteam::{Ai, Cast, Error, Gait};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Character;
use crate::bodies::{self, Bodies, Momentum};
use crate::physics::Physics;
use crate::saves::validate::{is_in_range, is_size};

/// In metres a second each second.
pub(crate) const GRAVITY: f32 = 9.81;
/// The fastest fall, in metres a second. More lengthens the cast for the floor.
const TERMINAL_SPEED: f32 = 50.0;
/// The upward speed at the start of a jump, in metres a second. It clears about 0.8 m.
const JUMP_SPEED: f32 = 4.0;
/// The share of a body's radius that collides with walls and floors. It is thin, so that a fault in steering shows.
const COLLISION_RADIUS: f32 = 0.5;
/// The share of its height that a body steps up or down. More would let it walk up low walls.
const STEP_HEIGHT: f32 = 0.3;
/// The share of its height that a body crouches to.
pub(crate) const CROUCH_HEIGHT: f32 = 2.0 / 3.0;
/// The share of its height at which a body is tested against walls. Less would catch on steps, and more would miss low walls.
const CHEST_HEIGHT: f32 = 0.6;
/// A move into a wall by less than this many metres counts as along it, so that rounding does not stop a slide.
const WALL_TOLERANCE: f32 = 1e-5;
/// How far beyond its fall a body in the air looks for a floor, in metres. More makes it land early.
const LANDING_MARGIN: f32 = 0.05;
/// The least speed at which the feet follow the floor's height, in metres a second. Less is smoother on stairs, but a slow
/// body would lag behind a lift.
const MIN_SNAP_SPEED: f32 = 3.0;
/// The seconds that a body stands at a link before it crosses, as it would for an animation's wind-up.
const LINK_WIND_UP: f32 = 0.2;
/// The speed across a jump or a drop, in metres a second.
const LEAP_SPEED: f32 = 5.0;
/// The speed across any other link, in metres a second.
const CLIMB_SPEED: f32 = 1.5;
/// The height of a jump's arc, as a share of its length.
const JUMP_ARC: f32 = 0.25;
/// The height of a drop's arc, as a share of its length.
const DROP_ARC: f32 = 0.15;
/// The seconds that are added to every crossing, so that a link of no length does not divide by zero.
const MIN_CROSSING_TIME: f32 = 0.01;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Traversal {
    pub(crate) from: Vec3,
    pub(crate) to: Vec3,

    pub(crate) arc_height: f32,
    pub(crate) seconds: f32,
    /// The seconds since the crossing began, which are below zero during the wind-up.
    pub(crate) elapsed: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Controller {
    pub(crate) standing_height: f32,
    /// The height that it is standing at, which its feet follow smoothly. `None` in the air.
    pub(crate) floor_height: Option<f32>,
    /// Its velocity apart from what it asks for: a fall, or a push.
    pub(crate) external_velocity: Vec3,
    pub(crate) traversal: Option<Traversal>,
    /// It is at rest in a scene that has no `bodies`.
    pub(crate) momentum: Momentum,
}

/// What one tick of a controller takes place in.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) physics: Physics<'a>,
    pub(crate) bodies: Option<Bodies>,
    /// The solid bodies that it may run into.
    pub(crate) others: &'a [&'a Character],
    pub(crate) seconds: f32,
}

impl Controller {
    pub(crate) fn new(standing_height: f32) -> Self {
        Self {
            standing_height,
            floor_height: None,
            external_velocity: Vec3::ZERO,
            traversal: None,
            momentum: Momentum::default(),
        }
    }

    /// A generated link comes with the height of its `arc`, which the body flies along under gravity.
    pub(crate) fn begin_link(&mut self, kind: LinkKind, from: Vec3, to: Vec3, arc: f32) {
        let length = from.distance(to);
        let (seconds, arc_height) = match kind {
            _ if arc > 0.0 => ((8.0 * arc / GRAVITY).sqrt(), arc),
            LinkKind::Jump | LinkKind::Vault => (length / LEAP_SPEED, JUMP_ARC * length),
            LinkKind::Drop => (length / LEAP_SPEED, DROP_ARC * length),
            _ => (length / CLIMB_SPEED, 0.0),
        };
        self.traversal =
            Some(Traversal { from, to, arc_height, seconds: seconds + MIN_CROSSING_TIME, elapsed: -LINK_WIND_UP });
    }

    /// Moves a body for one tick, and tells the AI what it met.
    pub(crate) fn update(
        &mut self,
        body: &mut Character,
        surroundings: Surroundings<'_>,
        ai: &mut Ai,
    ) -> Result<(), Error> {
        if let Some(link) = &mut self.traversal {
            link.elapsed += surroundings.seconds;
            let share = (link.elapsed / link.seconds).clamp(0.0, 1.0);
            body.position =
                (link.from + (link.to - link.from) * share + Vec3::Y * (4.0 * link.arc_height * share * (1.0 - share)))
                    .into();
            if share == 1.0 {
                self.detach();
                ai.finish_link(body.actor, true)?;
            }
            return Ok(());
        }
        let intent = ai.intent(body.actor)?;
        let height = self.standing_height * if intent.gait == Gait::Crouch { CROUCH_HEIGHT } else { 1.0 };
        if body.height != height {
            body.height = height;
            ai.set_size(body.actor, body.radius, height)?;
        }
        let mut walls = Vec::new();
        if !self.advance(body, intent.velocity.into(), surroundings, &mut walls) {
            return Ok(());
        }
        walls.into_iter().try_for_each(|normal| ai.report_wall(body.actor, normal))?;
        ai.set_airborne(body.actor, self.floor_height.is_none())
    }

    /// Moves a body that asks for a velocity, and adds the normals of the walls that it meets. Returns whether it was not at rest.
    pub(crate) fn advance(
        &mut self,
        body: &mut Character,
        asked: Vec3,
        surroundings: Surroundings<'_>,
        walls: &mut Vec<Vec3>,
    ) -> bool {
        let Surroundings { physics, bodies, others, seconds } = surroundings;
        let height = body.height;
        let has_floor = self.floor_height.is_some();
        let own = bodies.map_or(asked, |bodies| self.momentum.follow(asked, has_floor, bodies, seconds));
        let velocity = own + self.external_velocity;
        let mut span = velocity.with_y(0.0) * seconds;
        span = bodies::slide_round_bodies(body, span, others, seconds, |normal| self.momentum.meet(normal));
        let is_at_rest = velocity == Vec3::ZERO && span == Vec3::ZERO;
        if is_at_rest && physics.is_still() && self.floor_height == Some(body.position[1]) {
            return false;
        }

        if bodies.is_some() {
            let floor = Vec3::from(body.position).with_y(self.floor_height.unwrap_or(body.position[1]));
            let mut wall = None;
            span = bodies::slide_along_walls(body, floor, STEP_HEIGHT * height, span, physics, |normal| {
                self.momentum.meet(normal);
                wall = Some(normal);
            });
            walls.extend(wall);
        }
        // The thin core of a full-size body stops it too, since one that starts a move in a wall feels only that wall.
        let collision_radius = body.radius * COLLISION_RADIUS;
        let chest = Vec3::from(body.position) + Vec3::Y * (CHEST_HEIGHT * height);
        for is_last in [false, true] {
            let hit = physics.cast(&Cast::sphere(chest, chest + span, collision_radius));
            let wall = hit.and_then(|hit| Vec3::from(hit.normal).with_y(0.0).try_normalize());
            if let Some(normal) = wall.filter(|normal| normal.dot(span) < -WALL_TOLERANCE) {
                span = if is_last { Vec3::ZERO } else { span.reject_from_normalized(normal) };
                walls.push(normal);
            }
        }
        let mut feet = body.advanced(span);
        self.snap_to_floor(&mut feet, velocity.length(), collision_radius, seconds, physics);
        body.position = feet.into();
        true
    }

    /// Brings the feet to the floor, or lets them fall.
    fn snap_to_floor(
        &mut self,
        feet: &mut Vec3,
        speed: f32,
        collision_radius: f32,
        seconds: f32,
        physics: Physics<'_>,
    ) {
        let step = STEP_HEIGHT * self.standing_height;
        let fall = self.external_velocity.y * seconds;
        let base = feet.with_y(self.floor_height.unwrap_or(feet.y) + collision_radius);
        let top = base + Vec3::Y * step;
        let bottom = base + Vec3::Y * if self.floor_height.is_some() { -step } else { fall - LANDING_MARGIN };
        let height = |radius: f32| {
            let hit = physics
                .cast(&Cast::sphere(top, bottom - Vec3::Y * (collision_radius - radius), radius))
                .filter(|hit| hit.fraction > 0.0)?;
            Some(top.y + (bottom.y - collision_radius + radius - top.y) * hit.fraction - radius)
        };
        self.floor_height =
            height(collision_radius).or_else(|| height(0.0)).filter(|_| self.external_velocity.y <= 0.0);
        match self.floor_height {
            Some(floor) => {
                let most = speed.clamp(MIN_SNAP_SPEED, TERMINAL_SPEED) * seconds;
                feet.y = if (floor - feet.y).abs() <= most { floor } else { feet.y + most.copysign(floor - feet.y) };
                // The floor takes a push's speed off at the rate of gravity.
                let slide = self.external_velocity.with_y(0.0);
                self.external_velocity = slide - slide.clamp_length_max(GRAVITY * seconds);
            }
            None => {
                feet.y += fall;
                self.external_velocity.y =
                    (self.external_velocity.y - GRAVITY * seconds).clamp(-TERMINAL_SPEED, f32::MAX);
            }
        }
    }

    /// Whether a controller from a save is safe to use.
    pub(crate) fn is_valid(&self) -> bool {
        let is_link = |link: &Traversal| {
            [link.from, link.to, Vec3::new(link.arc_height, link.seconds, link.elapsed)].into_iter().all(is_in_range)
                && link.seconds > 0.0
        };
        is_size(self.standing_height)
            && is_in_range(self.external_velocity)
            && self.floor_height.is_none_or(|floor| is_size(floor.abs()))
            && self.momentum.is_valid()
            && self.traversal.as_ref().is_none_or(is_link)
    }

    pub(crate) fn jump(&mut self) {
        if self.floor_height.take().is_some() {
            self.external_velocity.y = JUMP_SPEED;
        }
    }

    /// Knocks it off its feet, and off any link.
    pub(crate) fn push(&mut self, velocity: Vec3) {
        self.external_velocity += velocity;
        self.floor_height = None;
        self.traversal = None;
    }

    /// Forgets what it was standing on or crossing, as when it is put somewhere else.
    pub(crate) fn detach(&mut self) {
        self.floor_height = None;
        self.traversal = None;
        self.momentum = Momentum::default();
    }
}
