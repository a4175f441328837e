//! The built-in level, and its navigation.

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
    let (mut whole, mut parts) = (Mesh::new(), Vec::from_iter(parts));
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

pub(crate) fn rebuild(
    (mut ai, mut level): (ResMut<Fireteam>, ResMut<BuiltInLevel>),
    settings: Option<Res<BakeSettings>>,
    parts: Query<(Entity, Ref<LevelGeometry>)>,
    mut removed: RemovedComponents<LevelGeometry>,
    transforms: TransformHelper,
    mut errors: MessageWriter<AiError>,
) {
    let is_changed = removed.read().count() > 0 || parts.iter().any(|(_, part)| part.is_changed());
    if !is_changed && !settings.as_ref().is_some_and(|settings| settings.is_changed()) {
        return;
    }
    let built = gather(&parts, &transforms).and_then(|mesh| {
        level.0 = Level::new(&mesh);
        settings
            .filter(|_| !parts.is_empty())
            .map_or(Ok(()), |settings| ai.set_navigation(Navigation::bake(&mesh, &settings.0)?))
    });
    errors.write_batch(built.err().map(|error| AiError::logged(None, error)));
}
