//! A character controller. Its capsule slides along walls a step's height above the ground, and a probe beneath finds the floor.

use std::time::Duration;

use avian3d::prelude::{
    Collider, ColliderDisabled, ColliderOf, CollisionLayers, Gravity, MoveAndSlide, MoveAndSlideConfig,
    MoveAndSlideHitResponse, RigidBody, RigidBodyColliders, ShapeCastConfig, SpatialQueryFilter,
};
use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Quat, Vec3};
use bevy_transform::prelude::Transform;
use fireteam::{ActorId, Error};

use super::level::IsPhysicsBehind;
use crate::bodies::{BodyState, rise};
use crate::{Actor, ActorHandle, AiIntent, Fireteam};

/// The share of its height that a body steps up, or is drawn down to the floor by. It is a little more than a bake's default.
const STEP: f32 = 0.3;
/// The upward part of the normal of the steepest slope that a body climbs, which is 55°. A bake's default is 45°.
const STEEPEST: f32 = 0.57;
/// The probe's radius, as a share of the body's. With less, it drops into the gap round a lift.
const PROBE: f32 = 0.5;
/// A body has left the ground once it has had no floor for this many seconds.
const AIRBORNE_SECONDS: f32 = 0.2;
/// A body has met a wall if it makes less than this share of its move. With more, so has one that brushes a corner.
const BLOCKED_SHARE: f32 = 0.5;

/// Has the plugin move an [`Actor`] through avian's colliders. It slides along walls, climbs steps, falls, and rides lifts. An
/// agent goes as it asks, crouches and crosses links, and the AI is told what it meets. Any other actor goes at `velocity`.
///
/// The plugin gives it a collider of its actor's size, which is disabled while it is dead. It must have no parent.
#[derive(Component, Clone, Debug, Default)]
#[require(BodyState, RigidBody::Kinematic)]
pub struct Character {
    /// The level velocity that an actor which is no agent wants, such as a player.
    pub velocity: Vec3,
    seconds_in_air: f32,
    shapes: Option<Shapes>,
}

#[derive(Clone, Debug)]
struct Shapes {
    /// The radius and the height that they were made for.
    size: (f32, f32),
    /// The body above the height of a step, with its feet at the origin.
    slider: Collider,
    probe: Collider,
}

/// An upright capsule between two heights, which is a ball if they are too close.
fn capsule(radius: f32, bottom: f32, top: f32) -> Collider {
    let radius = radius.clamp(0.0, (top - bottom) / 2.0);
    Collider::capsule_endpoints(radius, Vec3::Y * (bottom + radius), Vec3::Y * (top - radius))
}

pub(super) fn fit_colliders(
    ai: Res<Fireteam>,
    mut characters: Query<(Entity, &mut Character, &Actor, &ActorHandle, Has<ColliderDisabled>)>,
    mut commands: Commands,
) {
    for (entity, mut character, actor, &ActorHandle(handle), is_disabled) in &mut characters {
        let (Ok(size @ (radius, height)), Ok(rise)) = (ai.size(handle), rise(&ai, handle)) else { continue };
        if character.shapes.as_ref().is_none_or(|shapes| shapes.size != size) && radius > 0.0 {
            let step = if ai.flies(handle) == Ok(true) { 0.0 } else { STEP * height };
            character.shapes =
                Some(Shapes { size, slider: capsule(radius, step, height), probe: Collider::sphere(PROBE * radius) });
            commands.entity(entity).try_insert(capsule(radius, -rise.y, height - rise.y));
        }
        match (actor.alive, is_disabled) {
            (true, true) => _ = commands.entity(entity).try_remove::<ColliderDisabled>(),
            (false, false) => _ = commands.entity(entity).try_insert(ColliderDisabled),
            _ => {}
        }
    }
}

/// One tick's moves of one body.
struct Mover<'a> {
    physics: &'a MoveAndSlide<'a, 'a>,
    shapes: &'a Shapes,
    filter: SpatialQueryFilter,
    is_character: &'a dyn Fn(Entity) -> bool,
    seconds: f32,
}

impl Mover<'_> {
    /// Where the feet get to, and the normal of any wall that has held them up. Agents avoid characters by themselves.
    fn slide(&self, feet: Vec3, velocity: Vec3, stays_level: bool) -> (Vec3, Option<Vec3>) {
        let (config, time, mut wall) = (MoveAndSlideConfig::default(), Duration::from_secs_f32(self.seconds), None);
        let moved = self.physics.move_and_slide(
            &self.shapes.slider,
            feet,
            Quat::IDENTITY,
            velocity,
            time,
            &config,
            &self.filter,
            |hit| {
                if stays_level && let Ok(level) = Dir3::new(hit.normal.with_y(0.0)) {
                    *hit.normal = level;
                }
                wall = wall.or((!(self.is_character)(hit.entity)).then_some(**hit.normal));
                MoveAndSlideHitResponse::Accept
            },
        );
        let end = if stays_level { moved.position.with_y(feet.y) } else { moved.position };
        (end, wall.filter(|_| (end - feet).dot(velocity) < BLOCKED_SHARE * velocity.length_squared() * self.seconds))
    }

    fn is_ground(&self, entity: Entity) -> bool {
        self.physics.colliders.contains(entity) && !(self.is_character)(entity)
    }

    /// The height of the floor, if that is between a step above the feet and `depth` below them.
    fn floor(&self, feet: Vec3, depth: f32) -> Option<f32> {
        let (radius, step) = (PROBE * self.shapes.size.0, STEP * self.shapes.size.1);
        let (start, config) = (feet + Vec3::Y * (step + radius), ShapeCastConfig::from_max_distance(step + depth));
        let is_ground = |entity| self.is_ground(entity);
        let query = &self.physics.spatial_query;
        let hit = query.cast_shape_predicate(
            &self.shapes.probe,
            start,
            Quat::IDENTITY,
            Dir3::NEG_Y,
            &config,
            &self.filter,
            &is_ground,
        )?;
        // One that starts in contact is beside a wall, and says nothing of the floor.
        Some(if hit.distance > 0.0 { feet.y + step - hit.distance } else { feet.y })
    }

    /// The normal of the ground under the feet, if that is too steep to climb.
    fn cliff(&self, feet: Vec3) -> Option<Vec3> {
        let (step, is_ground) = (STEP * self.shapes.size.1, |entity| self.is_ground(entity));
        let hit = self.physics.spatial_query.cast_ray_predicate(
            feet + Vec3::Y * step,
            Dir3::NEG_Y,
            2.0 * step,
            false,
            &self.filter,
            &is_ground,
        )?;
        (hit.normal.y < STEEPEST).then_some(hit.normal)
    }

    /// Where the feet get to on foot, any wall that they met, and whether they are on the floor.
    fn walk(&self, feet: Vec3, velocity: Vec3, fall: Option<f32>) -> (Vec3, Option<Vec3>, bool) {
        let (end, wall) = self.slide(feet, velocity.with_y(0.0), true);
        let depth = fall.unwrap_or(STEP * self.shapes.size.1);
        match self.floor(end, depth) {
            Some(floor) => match (floor > feet.y).then(|| self.cliff(end.with_y(floor))).flatten() {
                Some(cliff) if cliff.dot(end - feet) < 0.0 => (feet, Some(cliff), true),
                _ => (end.with_y(floor), wall, true),
            },
            None => (end - Vec3::Y * fall.unwrap_or(0.0), wall, false),
        }
    }
}

type Walker<'a> = (
    Entity,
    &'a mut Character,
    &'a BodyState,
    &'a mut Transform,
    &'a ActorHandle,
    Option<&'a AiIntent>,
    Option<&'a CollisionLayers>,
);

pub(super) fn walk(
    mut ai: ResMut<Fireteam>,
    mut characters: Query<Walker>,
    (all, owners, parts): (Query<(), With<Character>>, Query<&ColliderOf>, Query<&RigidBodyColliders>),
    physics: MoveAndSlide,
    (gravity, is_behind): (Res<Gravity>, Res<IsPhysicsBehind>),
) {
    let seconds = 1.0 / ai.tick_rate() as f32;
    for (entity, mut character, body, mut transform, &ActorHandle(actor), intent, layers) in &mut characters {
        let Character { velocity, seconds_in_air, shapes } = &mut *character;
        let (Some(shapes), Ok(rise), false) = (shapes, rise(&ai, actor), body.is_crossing()) else { continue };
        let filter = SpatialQueryFilter::from_mask(layers.copied().unwrap_or_default().filters)
            .with_excluded_entities(parts.relationship_sources(entity));
        let is_character = |collider| owners.get(collider).is_ok_and(|of| all.contains(of.body));
        let mover = Mover { physics: &physics, shapes, filter, is_character: &is_character, seconds };
        let (feet, velocity) =
            (transform.translation - rise, intent.map_or(*velocity, |intent| intent.velocity.into()));
        let (end, wall) = if ai.flies(actor) == Ok(true) {
            mover.slide(feet, velocity, false)
        } else {
            // A new floor has to be there before anyone can fall past it.
            let fall = (*seconds_in_air > 0.0).then_some(if is_behind.0 {
                0.0
            } else {
                -gravity.0.y * *seconds_in_air * seconds
            });
            let (end, wall, has_floor) = mover.walk(feet, velocity, fall);
            *seconds_in_air = if has_floor { 0.0 } else { *seconds_in_air + seconds };
            (end, wall)
        };
        // The probe's answer wavers by less than this, and a body at rest should not.
        if end.distance(feet) > 1e-4 {
            transform.translation = end + rise;
        }
        if intent.is_some() {
            _ = tell(&mut ai, actor, *seconds_in_air > AIRBORNE_SECONDS, wall);
        }
    }
}

fn tell(ai: &mut Fireteam, agent: ActorId, is_airborne: bool, wall: Option<Vec3>) -> Result<(), Error> {
    ai.set_airborne(agent, is_airborne)?;
    wall.map_or(Ok(()), |normal| ai.report_wall(agent, normal))
}
