//! The built-in level, which is kept in cubes so that a change rebuilds only its own.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::Transform;
use fireteam::{Error, Level, Mesh};

use crate::AiError;

/// The side of a cell, in metres. More makes fewer chunks for a cast to look at, each of which takes longer to build.
const CELL: f32 = 64.0;
/// How the name of each cell's chunk begins.
pub(crate) const PREFIX: &str = "bevy ";

/// Fixed triangles that block sight and are walked on, placed by the entity's transform. Adding, changing or removing one builds
/// the level again round it, and moving one does not.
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

/// All the [`LevelGeometry`], for your own casts too.
#[derive(Resource, Debug, Default)]
pub struct BuiltInLevel(pub Level);

/// A cube of the world. It has the entities whose middles are in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell([i32; 3]);

impl Cell {
    fn of(mesh: &Mesh) -> Self {
        let (min, max) = mesh.bounds().unwrap_or_default();
        Self((Vec3::from(min).midpoint(max.into()) / CELL).round().as_ivec3().into())
    }

    pub(crate) fn name(self) -> String {
        format!("{PREFIX}{:?}", self.0)
    }

    pub(crate) fn corners(self) -> [Vec3; 2] {
        [-0.5, 0.5].map(|offset| (Vec3::from(self.0.map(|at| at as f32)) + offset) * CELL)
    }
}

#[derive(Resource, Default)]
pub(crate) struct Cells {
    /// The entities that are in the level. `RemovedComponents` cannot stand in for this, since that forgets a removal after two
    /// frames, and many frames may pass between fixed updates.
    homes: EntityHashMap<Cell>,
    /// Each entity's triangles where they were placed, by the entity's index.
    parts: BTreeMap<Cell, BTreeMap<u32, Mesh>>,
    /// The cells that the navigation has yet to follow.
    pub(crate) unbaked: BTreeSet<Cell>,
}

impl Cells {
    pub(crate) fn all(&self) -> impl Iterator<Item = Cell> {
        self.parts.keys().copied()
    }

    /// A cell's triangles, if it has any entity.
    pub(crate) fn mesh(&self, cell: Cell) -> Result<Option<Mesh>, Error> {
        let Some(parts) = self.parts.get(&cell) else { return Ok(None) };
        let mut whole = Mesh::new();
        parts.values().try_for_each(|part| whole.append(part))?;
        Ok(Some(whole))
    }
}

fn placed(mesh: &Mesh, entity: Entity, transforms: &TransformHelper) -> Result<Mesh, Error> {
    let placing = transforms.compute_global_transform(entity).unwrap_or_default().affine();
    mesh.transformed(|corner| placing.transform_point3(corner.into()).into(), placing.matrix3.determinant() < 0.0)
}

pub(crate) fn rebuild(
    mut level: ResMut<BuiltInLevel>,
    mut cells: ResMut<Cells>,
    geometry: Query<(Entity, Ref<LevelGeometry>)>,
    transforms: TransformHelper,
    mut errors: MessageWriter<AiError>,
) {
    let Cells { homes, parts, .. } = &mut *cells;
    let mut changed = BTreeSet::new();
    for (entity, cell) in homes.extract_if(|entity, _| !geometry.get(*entity).is_ok_and(|(_, part)| !part.is_changed()))
    {
        parts.entry(cell).or_default().remove(&entity.index_u32());
        changed.insert(cell);
    }
    for (entity, part) in &geometry {
        homes.entry(entity).or_insert_with(|| {
            let mesh = placed(&part.0, entity, &transforms).unwrap_or_else(|error| {
                errors.write(AiError::logged(Some(entity), error));
                Mesh::new()
            });
            let cell = Cell::of(&mesh);
            parts.entry(cell).or_default().insert(entity.index_u32(), mesh);
            changed.insert(cell);
            cell
        });
    }
    parts.retain(|_, parts| !parts.is_empty());

    for cell in changed {
        cells.unbaked.insert(cell);
        match cells.mesh(cell) {
            Ok(Some(mesh)) => level.0.add_chunk(&cell.name(), &Level::new(&mesh)),
            Ok(None) => _ = level.0.remove_chunk(&cell.name()),
            Err(error) => _ = errors.write(AiError::logged(None, error)),
        }
    }
}
