//! Casts, the level and characters from `avian3d`.

#![allow(clippy::disallowed_types)] // avian takes a `Quat`, and is only ever given the identity

mod character;
mod level;

use avian3d::prelude::{Collider, ColliderOf, Sensor, ShapeCastConfig, SpatialQuery, SpatialQueryFilter};
use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Quat, Vec3};
pub use character::Character;
use fireteam::{Cast, Hit};

use crate::{BuiltInLevel, CastBatch, FireteamApp, FireteamSystems, bodies};

/// Add this beside [`FireteamPlugin`](crate::FireteamPlugin) and avian's `PhysicsPlugins`.
///
/// - Colliders stop the AI's casts, by their layers' memberships. Sensors and [`Character`]s do not.
/// - Those of static bodies are the [`LevelGeometry`](crate::LevelGeometry), which navigation is baked from.
/// - It moves each [`Character`].
#[derive(Clone, Copy, Debug, Default)]
pub struct FireteamAvianPlugin;

impl Plugin for FireteamAvianPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<level::IsPhysicsBehind>()
            .set_ai_physics(answer)
            .add_systems(
                FixedUpdate,
                level::follow_colliders.before(crate::level::rebuild).in_set(FireteamSystems::Sync),
            )
            .add_systems(
                FixedUpdate,
                (character::walk, character::fit_colliders).chain().after(bodies::carry).in_set(FireteamSystems::Apply),
            );
    }
}

fn answer(
    InMut(batch): InMut<CastBatch>,
    physics: SpatialQuery,
    (sensors, characters): (Query<(), With<Sensor>>, Query<(), With<Character>>),
    (bodies, parents): (Query<&ColliderOf>, Query<&ChildOf>),
    (level, is_behind): (Res<BuiltInLevel>, Res<level::IsPhysicsBehind>),
) {
    batch.answer(|cast, ignored| {
        let stops = |collider: Entity| {
            let body = bodies.get(collider).map(|of| of.body);
            let mut owners = [collider].into_iter().chain(body).chain(parents.iter_ancestors(collider));
            !sensors.contains(collider)
                && !owners.any(|owner| characters.contains(owner) || ignored.contains(&Some(owner)))
        };
        hit(&physics, cast, &stops).or_else(|| is_behind.0.then(|| level.0.cast(cast))?)
    });
}

fn hit(physics: &SpatialQuery, cast: &Cast, stops: &dyn Fn(Entity) -> bool) -> Option<Hit> {
    let (from, filter) = (Vec3::from(cast.from), SpatialQueryFilter::from_mask(cast.layers));
    let (direction, length) = Dir3::new_and_length(Vec3::from(cast.to) - from).unwrap_or((Dir3::Y, f32::EPSILON));
    let (distance, normal) = if cast.radius == 0.0 {
        let hit = physics.cast_ray_predicate(from, direction, length, true, &filter, stops)?;
        (hit.distance, hit.normal)
    } else {
        let (ball, config) = (Collider::sphere(cast.radius), ShapeCastConfig::from_max_distance(length));
        let hit = physics.cast_shape_predicate(&ball, from, Quat::IDENTITY, direction, &config, &filter, stops)?;
        (hit.distance, hit.normal1)
    };
    Some(Hit::new(distance / length, normal))
}
