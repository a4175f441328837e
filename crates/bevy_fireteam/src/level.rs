//! The built-in level, and its navigation.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::Transform;
use fireteam::nav::{BakeDef, Navigation};
use fireteam::{Error, Level, Mesh};

use crate::{AiError, Fireteam};

/// Fixed triangles that block sight and are walked on, placed by the entity's transform. Adding, changing or removing one builds
/// the whole level again, and moving one does not.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct LevelGeometry(pub Mesh);

impl LevelGeometry {
    /// A box of this size about the origin, as Bevy's `Cuboid` is. One that is not finite has no triangles.
    pub fn cuboid(size: Vec3) -> Self {
        let mut mesh = Mesh::new();
        _ = mesh.add_box(size.abs() / -2.0, size.abs() / 2.0, Mesh::DEFAULT_LAYER);
        Self(mesh)
    }
}

/// With this resource, navigation is baked from the [`LevelGeometry`] whenever either changes. That holds up the frame, so for a
/// large level, load a bake file and call `set_navigation` yourself.
#[derive(Resource, Clone, Debug, Default)]
pub struct BakeSettings(pub BakeDef);

/// All the [`LevelGeometry`], for your own casts too.
#[derive(Resource, Debug, Default)]
pub struct BuiltInLevel(pub Level);

fn gather(parts: &Query<(Entity, Ref<LevelGeometry>)>, transforms: &TransformHelper) -> Result<Mesh, Error> {
    let mut whole = Mesh::new();
    let mut parts = Vec::from_iter(parts);
    parts.sort_by_key(|(entity, _)| entity.index_u32());
    for (entity, part) in parts {
        let placing = transforms.compute_global_transform(entity).unwrap_or_default().affine();
        whole.append(&part.0.transformed(
            |corner| placing.transform_point3(corner.into()).into(),
            placing.matrix3.determinant() < 0.0,
        )?)?;
    }
    Ok(whole)
}

/// `built_from` has the entities that are in the level. `RemovedComponents` cannot stand in for it, since that forgets a removal
/// after two frames, and many frames may pass between fixed updates.
pub(crate) fn rebuild(
    (mut ai, mut level): (ResMut<Fireteam>, ResMut<BuiltInLevel>),
    settings: Option<Res<BakeSettings>>,
    parts: Query<(Entity, Ref<LevelGeometry>)>,
    mut built_from: Local<EntityHashSet>,
    transforms: TransformHelper,
    mut errors: MessageWriter<AiError>,
) {
    let is_as_built = |(entity, part): (Entity, Ref<LevelGeometry>)| built_from.contains(&entity) && !part.is_changed();
    let is_changed = parts.iter().len() != built_from.len() || !parts.iter().all(is_as_built);
    if !is_changed && !settings.as_ref().is_some_and(|settings| settings.is_changed()) {
        return;
    }
    *built_from = parts.iter().map(|(entity, _)| entity).collect();
    let built = gather(&parts, &transforms).and_then(|mesh| {
        level.0 = Level::new(&mesh);
        match settings {
            Some(settings) if !parts.is_empty() => ai.set_navigation(Navigation::bake(&mesh, &settings.0)?),
            // The last part has gone, and its floor goes with it.
            Some(settings) if is_changed => ai.set_navigation(Navigation::without_mesh(&settings.0)?),
            _ => Ok(()),
        }
    });
    errors.write_batch(built.err().map(|error| AiError::logged(None, error)));
}
