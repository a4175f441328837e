//! A body in the reference world.

use fireteam::{ActorId, Ai, Error};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::controller::Controller;

/// A puppet or an agent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// Its name in the scene.
    pub name: String,
    /// Its team's name.
    pub team: String,
    /// Its handle in the AI.
    pub actor: ActorId,
    /// Where its feet are, or a flyer's middle.
    pub position: [f32; 3],
    /// What is left of its health. A brain with no body has none to lose, nor has a puppet that was given none.
    pub health: Option<f32>,
    /// All the damage that it has taken.
    pub damage_taken: f32,
    /// All the damage that it has dealt.
    pub damage_dealt: f32,
    /// How many enemies it has killed.
    pub kills: u32,
    /// How many times it has died.
    pub deaths: u32,
    /// One for each kill, and whatever its pickups were worth.
    pub score: f32,
    pub(crate) full_health: Option<f32>,
    pub(crate) died_at: f64,
    pub(crate) is_player: bool,
    /// What is left of a push on a flyer, in metres a second.
    pub(crate) push_velocity: Vec3,
    /// What rounding has left out of its position. Far from the origin that is as much as a tick's walk.
    pub(crate) rounding_error: Vec3,
    pub(crate) up: Vec3,
    pub(crate) radius: f32,
    pub(crate) height: f32,
    /// Whether it flies, so that its position is its middle.
    pub(crate) flies: bool,
    /// Only an agent that walks has a controller.
    pub(crate) controller: Option<Controller>,
    /// Whether a puppet has been put somewhere, and stands there.
    pub(crate) is_off_route: bool,
    /// While a puppet crouches, the height at which it stands.
    pub(crate) crouched_from: Option<f32>,
}

impl Character {
    /// Whether it is still in the fight.
    pub fn is_alive(&self) -> bool {
        self.health.is_none_or(|health| health > 0.0)
    }

    /// Whether it is alive, and has a body.
    pub(crate) fn is_in_play(&self) -> bool {
        self.is_alive() && (self.health.is_some() || self.height > 0.0)
    }

    /// Sets its health, and the agent's number key named `health` if it has one.
    pub(crate) fn set_health(&mut self, health: Option<f32>, ai: &mut Ai) -> Result<(), Error> {
        self.health = health;
        self.record_health(ai)?;
        match (health, ai.key(self.actor, "health")) {
            (Some(health), Ok(fireteam::Value::Number(_))) => ai.set_key(self.actor, "health", health),
            _ => Ok(()),
        }
    }

    pub(crate) fn record_health(&self, ai: &mut Ai) -> Result<(), Error> {
        self.health.zip(self.full_health).map_or(Ok(()), |(health, full)| ai.record_health(self.actor, health, full))
    }

    /// Gives it another full health, of which it keeps the same share.
    pub(crate) fn set_full_health(&mut self, full: f32, ai: &mut Ai) -> Result<(), Error> {
        let Some((left, before)) =
            self.health.zip(self.full_health).filter(|(_, before)| full > 0.0 && *before > 0.0 && *before != full)
        else {
            return Ok(());
        };
        self.full_health = Some(full);
        self.set_health(Some(left / before * full), ai)
    }

    /// Puts it somewhere else, off any link that it was on.
    pub(crate) fn teleport(&mut self, position: [f32; 3], ai: &mut Ai) -> Result<(), Error> {
        if let Some(controller) = &mut self.controller {
            controller.detach();
            ai.finish_link(self.actor, false)?;
        }
        self.is_off_route = true;
        self.position = position;
        ai.teleport(self.actor, position)
    }

    /// Gives it another size to stand at.
    pub(crate) fn resize(&mut self, radius: f32, height: f32, ai: &mut Ai) -> Result<(), Error> {
        ai.resize(self.actor, radius, height)?;
        self.crouched_from = None;
        self.radius = radius;
        self.height = height;
        if let Some(controller) = &mut self.controller {
            controller.standing_height = height;
        }
        Ok(())
    }

    /// Its position after a move by `span`. The rounding error is carried over to the next move.
    pub(crate) fn advanced(&mut self, span: Vec3) -> Vec3 {
        let from = Vec3::from(self.position);
        let to = from + (span + self.rounding_error);
        self.rounding_error += span - (to - from);
        to
    }

    pub(crate) fn centre(&self) -> Vec3 {
        Vec3::from(self.position) + self.up * if self.flies { 0.0 } else { self.height / 2.0 }
    }

    /// Its body is a capsule. This is how far the capsule's axis runs each way from the centre.
    fn half_axis(&self) -> f32 {
        (self.height / 2.0 - self.radius).clamp(0.0, f32::MAX)
    }

    /// How far a point is from its body.
    pub(crate) fn distance_to(&self, point: Vec3) -> f32 {
        let along = (point - self.centre()).dot(self.up).clamp(-self.half_axis(), self.half_axis());
        (point.distance(self.centre() + self.up * along) - self.radius).clamp(0.0, f32::MAX)
    }

    /// The fraction of `span` at which a sphere that starts at `from` first touches it.
    pub(crate) fn sweep_sphere(&self, from: Vec3, span: Vec3, radius: f32) -> Option<f32> {
        let offset = from - self.centre();
        let reach = self.radius + radius;
        let half = self.half_axis();
        let side = comes_within(offset.reject_from_normalized(self.up), span.reject_from_normalized(self.up), reach)?;
        let along = (offset + span * side).dot(self.up);
        if along.abs() <= half {
            Some(side)
        } else {
            comes_within(offset - self.up * half.copysign(along), span, reach)
        }
    }
}

/// The first fraction, up to 1, at which `offset + span * fraction` is no longer than `reach`.
fn comes_within(offset: Vec3, span: Vec3, reach: f32) -> Option<f32> {
    if offset.length_squared() <= reach * reach {
        return Some(0.0);
    }
    let nearest = -offset.dot(span) / span.length_squared();
    let spare = reach * reach - (offset + span * nearest).length_squared();
    Some(nearest - (spare / span.length_squared()).sqrt()).filter(|fraction| nearest > 0.0 && *fraction <= 1.0)
}
