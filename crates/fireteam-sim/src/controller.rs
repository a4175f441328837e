//! A plain character controller: does as an intent asks, stands on floors, slides along walls, falls, and crosses links.

use fireteam::nav::LinkKind;
use fireteam::{Ai, Cast, Error, Gait};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Character;
use crate::physics::Physics;
use crate::saves::validate::{is_in_range, is_size};

const GRAVITY: f32 = 9.81;
const FASTEST_FALL: f32 = 50.0;
const JUMP: f32 = 4.0;
/// The share of its radius that meets walls and floors. It is thin, so that a fault in steering shows.
const CORE: f32 = 0.5;
/// The share of its height that it steps up or down, and that it crouches to.
const STEP: f32 = 0.3;
const CROUCHED: f32 = 2.0 / 3.0;
/// The seconds that it takes to get ready for a link.
const PREPARATION: f32 = 0.2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Traversal {
    pub(crate) from: Vec3,
    pub(crate) to: Vec3,
    /// How high it arcs.
    pub(crate) arc_height: f32,
    pub(crate) seconds: f32,
    /// Below zero while it gets ready.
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
}

impl Controller {
    pub(crate) fn new(standing_height: f32) -> Self {
        Self { standing_height, floor_height: None, external_velocity: Vec3::ZERO, traversal: None }
    }

    pub(crate) fn begin_link(&mut self, kind: LinkKind, from: Vec3, to: Vec3) {
        let (speed, arc_height) = match kind {
            LinkKind::Jump => (5.0, 0.25),
            LinkKind::Drop => (5.0, 0.15),
            _ => (1.5, 0.0),
        };
        let length = from.distance(to);
        self.traversal = Some(Traversal {
            from,
            to,
            arc_height: arc_height * length,
            seconds: length / speed + 0.01,
            elapsed: -PREPARATION,
        });
    }

    /// Moves a body for one tick, and tells the AI what it met.
    pub(crate) fn carry(
        &mut self,
        body: &mut Character,
        seconds: f32,
        level: Physics<'_>,
        ai: &mut Ai,
    ) -> Result<(), Error> {
        if let Some(link) = &mut self.traversal {
            link.elapsed += seconds;
            let share = (link.elapsed / link.seconds).clamp(0.0, 1.0);
            body.position =
                (link.from + (link.to - link.from) * share + Vec3::Y * (4.0 * link.arc_height * share * (1.0 - share)))
                    .into();
            if share == 1.0 {
                (self.traversal, self.floor_height) = (None, None);
                ai.finish_link(body.actor, true)?;
            }
            return Ok(());
        }
        let intent = ai.intent(body.actor)?;
        let height = self.standing_height * if intent.gait == Gait::Crouch { CROUCHED } else { 1.0 };
        if std::mem::replace(&mut body.height, height) != height {
            ai.set_size(body.actor, body.radius, height)?;
        }
        let (velocity, core) = (Vec3::from(intent.velocity) + self.external_velocity, body.radius * CORE);
        if velocity == Vec3::ZERO && level.boxes.is_empty() && self.floor_height == Some(body.position[1]) {
            return Ok(());
        }

        let mut span = velocity.with_y(0.0) * seconds;
        let chest = Vec3::from(body.position) + Vec3::Y * (0.6 * height);
        for is_last in [false, true] {
            let hit = level.cast(&Cast::sphere(chest, chest + span, core));
            let wall = hit.and_then(|hit| Vec3::from(hit.normal).with_y(0.0).try_normalize());
            if let Some(normal) = wall.filter(|normal| normal.dot(span) < -1e-5) {
                span = if is_last { Vec3::ZERO } else { span.reject_from_normalized(normal) };
                ai.report_wall(body.actor, normal)?;
            }
        }
        let mut feet = body.advanced(span);
        self.settle(&mut feet, velocity.length(), core, seconds, level);
        body.position = feet.into();
        ai.set_airborne(body.actor, self.floor_height.is_none())
    }

    /// Brings the feet to the floor, or lets them fall.
    fn settle(&mut self, feet: &mut Vec3, speed: f32, core: f32, seconds: f32, level: Physics<'_>) {
        let (step, fall) = (STEP * self.standing_height, self.external_velocity.y * seconds);
        let base = feet.with_y(self.floor_height.unwrap_or(feet.y) + core);
        let (top, bottom) =
            (base + Vec3::Y * step, base + Vec3::Y * if self.floor_height.is_some() { -step } else { fall - 0.05 });
        let height = |radius: f32| {
            let hit = level
                .cast(&Cast::sphere(top, bottom - Vec3::Y * (core - radius), radius))
                .filter(|hit| hit.fraction > 0.0)?;
            Some(top.y + (bottom.y - core + radius - top.y) * hit.fraction - radius)
        };
        self.floor_height = height(core).or_else(|| height(0.0)).filter(|_| self.external_velocity.y <= 0.0);
        match self.floor_height {
            Some(floor) => {
                let most = speed.clamp(3.0, FASTEST_FALL) * seconds;
                feet.y = if (floor - feet.y).abs() <= most { floor } else { feet.y + most.copysign(floor - feet.y) };
                // The floor takes a push's speed off at the rate of gravity.
                let slide = self.external_velocity.with_y(0.0);
                self.external_velocity = slide - slide.clamp_length_max(GRAVITY * seconds);
            }
            None => {
                feet.y += fall;
                self.external_velocity.y =
                    (self.external_velocity.y - GRAVITY * seconds).clamp(-FASTEST_FALL, f32::MAX);
            }
        }
    }

    /// Whether those from a save are safe to use.
    pub(crate) fn is_possible(&self) -> bool {
        let is_link = |link: &Traversal| {
            [link.from, link.to, Vec3::new(link.arc_height, link.seconds, link.elapsed)].into_iter().all(is_in_range)
                && link.seconds > 0.0
        };
        is_size(self.standing_height)
            && is_in_range(self.external_velocity)
            && self.floor_height.is_none_or(|floor| is_size(floor.abs()))
            && self.traversal.as_ref().is_none_or(is_link)
    }

    pub(crate) fn jump(&mut self) {
        if self.floor_height.take().is_some() {
            self.external_velocity.y = JUMP;
        }
    }

    /// Forgets what it was standing on or crossing, as when it is put somewhere else.
    pub(crate) fn lift(&mut self) {
        (self.floor_height, self.traversal) = (None, None);
    }
}
