//! What the plugin does for the bodies that it moves: links, crouching and turning, and for kinematic ones, walking.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::Transform;
use fireteam::nav::LinkKind;
use fireteam::{ActorId, Ai, Error, EventKind, Gait};

use crate::devices::Platforms;
use crate::{ActorHandle, AiEvent, AiIntent, Fireteam};

/// The share of its height that a body crouches to, which is what a bake allows for.
const CROUCH: f32 = 2.0 / 3.0;
/// The speeds across a link that is leapt and one that is climbed, swum or crawled, in metres a second.
const LEAP_SPEED: f32 = 5.0;
const CLIMB_SPEED: f32 = 2.0;
/// The height of a leap that comes with no arc, as a share of its length.
const LEAP_ARC: f32 = 0.2;
/// In metres a second, each second.
const GRAVITY: f32 = 9.81;

/// Has the plugin move and turn an agent as it asks, with no physics. It follows the navigation's floor, crouches, crosses links,
/// and rides each [`Lift`](crate::Lift). It must have no parent.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(BodyState)]
pub struct Kinematic;

/// How far a body that the plugin moves is across a link, and whether it is crouching. Roll this back with its `Transform`, and
/// it goes on exactly as it did. Otherwise it takes the rest of a link in a straight line.
#[derive(Component, Clone, Debug, Default)]
pub struct BodyState {
    /// While it crouches, the height that it stands at.
    standing_height: Option<f32>,
    crossing: Option<Crossing>,
}

#[derive(Clone, Debug)]
struct Crossing {
    from: Vec3,
    to: Vec3,
    arc: f32,
    seconds: f32,
    /// How much of it is behind the body, from 0 to 1.
    share: f32,
}

impl Crossing {
    fn new(kind: LinkKind, from: Vec3, to: Vec3, arc: f32) -> Self {
        let length = from.distance(to);
        let (seconds, arc) = match kind {
            _ if arc > 0.0 => ((8.0 * arc / GRAVITY).sqrt().clamp(length / (2.0 * LEAP_SPEED), f32::INFINITY), arc),
            LinkKind::Jump | LinkKind::Vault | LinkKind::Drop => (length / LEAP_SPEED, LEAP_ARC * length),
            _ => (length / CLIMB_SPEED, 0.0),
        };
        Self { from, to, arc, seconds, share: 0.0 }
    }

    fn position(&self) -> Vec3 {
        self.from.lerp(self.to, self.share) + Vec3::Y * (4.0 * self.arc * self.share * (1.0 - self.share))
    }
}

impl BodyState {
    pub(crate) fn is_crossing(&self) -> bool {
        self.crossing.is_some()
    }

    /// Takes up from a load or a rollback, after which the agent may be crouching, or part of the way across a link.
    pub(crate) fn follow_jump(&mut self, ai: &Ai, agent: ActorId, position: Vec3) -> Result<(), Error> {
        let (_, height) = ai.size(agent)?;
        let known = self.standing_height.filter(|standing| standing * CROUCH == height);
        self.standing_height = (ai.intent(agent)?.gait == Gait::Crouch).then(|| known.unwrap_or(height / CROUCH));

        let (known, rise) = (self.crossing.take().filter(|crossing| crossing.position() == position), rise(ai, agent)?);
        let straight = |end| Crossing::new(LinkKind::Walk, position, Vec3::from(end) + rise, 0.0);
        self.crossing = ai.link_end(agent)?.map(|end| known.unwrap_or_else(|| straight(end)));
        Ok(())
    }

    fn crouch(&mut self, ai: &mut Ai, agent: ActorId, crouches: bool) -> Result<(), Error> {
        let (radius, height) = ai.size(agent)?;
        match (self.standing_height, crouches) {
            (None, true) => {
                self.standing_height = Some(height);
                ai.set_size(agent, radius, height * CROUCH)
            }
            (Some(standing), false) => {
                self.standing_height = None;
                ai.set_size(agent, radius, standing)
            }
            _ => Ok(()),
        }
    }

    fn cross(&mut self, ai: &mut Ai, agent: ActorId, position: &mut Vec3) -> Result<(), Error> {
        let Some(mut crossing) = self.crossing.take() else { return Ok(()) };
        // The game has put it somewhere else.
        if crossing.position().distance(*position) > 0.01 {
            return ai.finish_link(agent, false).map(drop);
        }
        crossing.share = (crossing.share + 1.0 / (ai.tick_rate() as f32 * crossing.seconds)).clamp(0.0, 1.0);
        *position = crossing.position();
        if crossing.share < 1.0 {
            self.crossing = Some(crossing);
            return Ok(());
        }
        ai.finish_link(agent, true).map(drop)
    }
}

/// From an actor's feet to its position.
pub(crate) fn rise(ai: &Ai, actor: ActorId) -> Result<Vec3, Error> {
    Ok(Vec3::from(ai.position(actor)?) - Vec3::from(ai.feet(actor)?))
}

/// Crouches, turns and crosses links. An agent that has just been removed is passed over.
pub(crate) fn pose(
    mut ai: ResMut<Fireteam>,
    mut events: MessageReader<AiEvent>,
    mut bodies: Query<(&mut BodyState, &mut Transform, &ActorHandle, &AiIntent)>,
) {
    for event in events.read() {
        if let EventKind::LinkReached { kind, to, arc, .. } = event.kind
            && let Ok((mut body, transform, ..)) = bodies.get_mut(event.entity)
        {
            let to = Vec3::from(to) + rise(&ai, event.actor).unwrap_or_default();
            body.crossing = Some(Crossing::new(kind, transform.translation, to, arc));
        }
    }
    for (mut body, mut transform, &ActorHandle(agent), intent) in &mut bodies {
        _ = body.crouch(&mut ai, agent, intent.gait == Gait::Crouch);
        if body.is_crossing() {
            _ = body.cross(&mut ai, agent, &mut transform.translation);
        }
        if transform.forward().distance_squared(intent.facing.into()) > 1e-10 {
            let up = transform.up();
            transform.look_to(Vec3::from(intent.facing), up);
        }
    }
}

pub(crate) fn carry(
    ai: Res<Fireteam>,
    platforms: Res<Platforms>,
    mut bodies: Query<(&BodyState, &mut Transform, &ActorHandle, &AiIntent), With<Kinematic>>,
) {
    for (_, mut transform, &ActorHandle(agent), intent) in bodies.iter_mut().filter(|(body, ..)| !body.is_crossing()) {
        let velocity = Vec3::from(intent.velocity);
        let mut position = transform.translation + velocity / ai.tick_rate() as f32;
        if let (Ok(false), Ok(rise)) = (ai.flies(agent), rise(&ai, agent)) {
            let feet = position - rise;
            let on_mesh = || Some(ai.nearest_floor(agent, feet).ok()??[1]);
            let floor = platforms.height_under(feet).or_else(|| (velocity != Vec3::ZERO).then(on_mesh)?);
            position.y = floor.map_or(position.y, |floor| floor + rise.y);
        }
        if position != transform.translation {
            transform.translation = position;
        }
    }
}
