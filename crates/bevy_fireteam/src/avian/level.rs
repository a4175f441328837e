//! The level, from the colliders of static bodies.

use avian3d::collision::collider::trimesh_builder::TrimeshBuilder;
use avian3d::prelude::{Collider, ColliderDisabled, ColliderOf, CollisionLayers, RigidBody, Sensor};
use bevy_ecs::prelude::*;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::GlobalTransform;
use fireteam::Mesh;

use crate::{Actor, AiError, Door, LevelGeometry, Lift};

/// Whether the level has changed since avian last stepped, so that its queries do not know of that yet.
#[derive(Resource, Default)]
pub(super) struct IsPhysicsBehind(pub(super) bool);

/// Marks geometry that was made from the entity's collider, with what it was made from.
#[derive(Component)]
pub(super) struct FromCollider {
    /// Holding it keeps another shape from having its address.
    collider: Collider,
    layers: u32,
    place: GlobalTransform,
}

type Candidate<'a> = (
    Entity,
    Option<(&'a Collider, &'a ColliderOf)>,
    Option<&'a CollisionLayers>,
    Option<Ref<'a, GlobalTransform>>,
    Option<&'a FromCollider>,
);
/// Geometry that the game has given an entity itself is left alone.
type Concerned = Or<(With<FromCollider>, (With<Collider>, Without<LevelGeometry>))>;
type Passable = Or<(With<Sensor>, With<ColliderDisabled>)>;
type Moving = Or<(With<Actor>, With<Door>, With<Lift>)>;

/// The triangles in the entity's own space, since its transform scales them.
fn triangles(collider: &Collider, layers: u32) -> Result<Mesh, Box<dyn std::error::Error>> {
    if collider.shape().as_halfspace().is_some() {
        return Err("a half-space has no end, so it cannot be baked: use a box".into());
    }
    let built = TrimeshBuilder::new(collider.shape().clone()).build()?;
    let mut mesh = Mesh::new();
    mesh.add_triangles(&Vec::from_iter(built.vertices.into_iter().map(Into::into)), &built.indices, layers)?;
    Ok(mesh)
}

pub(super) fn follow_colliders(
    colliders: Query<Candidate, Concerned>,
    (bodies, passable, moving): (Query<&RigidBody>, Query<(), Passable>, Query<(), Moving>),
    (transforms, parents): (TransformHelper, Query<&ChildOf>),
    mut is_behind: ResMut<IsPhysicsBehind>,
    mut commands: Commands,
) {
    is_behind.0 = false;
    for (entity, collider, layers, transform, made) in &colliders {
        let is_fixed = |of: &ColliderOf| {
            bodies.get(of.body).is_ok_and(RigidBody::is_static)
                && !passable.contains(entity)
                && ![entity].into_iter().chain(parents.iter_ancestors(entity)).any(|owner| moving.contains(owner))
        };
        let Some((collider, _)) = collider.filter(|(_, of)| is_fixed(of)) else {
            if made.is_some() {
                commands.entity(entity).try_remove::<(FromCollider, LevelGeometry)>();
            }
            continue;
        };
        let layers = layers.copied().unwrap_or_default().memberships.0;
        let place = || transforms.compute_global_transform(entity).unwrap_or_default();
        let is_current = |made: &FromCollider| {
            let has_moved = transform.as_ref().is_some_and(Ref::is_changed)
                && !made.place.affine().abs_diff_eq(place().affine(), 1e-3);
            std::sync::Arc::ptr_eq(&made.collider.shape().0, &collider.shape().0) && made.layers == layers && !has_moved
        };
        if !made.is_some_and(is_current) {
            let mesh = triangles(collider, layers).unwrap_or_else(|error| {
                commands.write_message(AiError::logged(Some(entity), error));
                Mesh::new()
            });
            commands
                .entity(entity)
                .try_insert((LevelGeometry(mesh), FromCollider { collider: collider.clone(), layers, place: place() }));
            is_behind.0 = true;
        }
    }
}
