//! The level that a navigation was baked from.

use super::BakeDef;
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::collision::{Level, Mesh, Voxels, Winding};

/// What navigation is baked from. A reference to a [`Mesh`] or to [`Voxels`] turns into one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Terrain<'a> {
    /// Triangles.
    Mesh(&'a Mesh),
    /// Cubes, which can only be flown among. They are in metres with Y up, whatever the game's space.
    Voxels(&'a Voxels),
}

impl<'a> From<&'a Mesh> for Terrain<'a> {
    fn from(mesh: &'a Mesh) -> Self {
        Self::Mesh(mesh)
    }
}

impl<'a> From<&'a Voxels> for Terrain<'a> {
    fn from(voxels: &'a Voxels) -> Self {
        Self::Voxels(voxels)
    }
}

/// The level's triangles, in the library's own space.
#[derive(Debug)]
pub(super) struct Geometry {
    pub(super) level: Level,
    pub(super) voxels: Option<Voxels>,
    pub(super) hash: u64,
}

impl Geometry {
    pub(super) fn new(terrain: Terrain<'_>, def: &BakeDef) -> Result<Self, Error> {
        Ok(match terrain {
            Terrain::Mesh(mesh) => Self::from_parts(Self::convert(mesh, def)?, None),
            Terrain::Voxels(voxels) => Self::from_parts(Mesh::new(), Some(voxels.clone())),
        })
    }

    /// The triangles that are baked, in the library's own space, and counterclockwise from their fronts.
    pub(super) fn convert(given: &Mesh, def: &BakeDef) -> Result<Mesh, Error> {
        let mut mesh = Mesh::new();
        for (index, corners) in given.triangles().enumerate() {
            if given.layers[index] & def.layers == 0 {
                continue;
            }
            let [a, b, c] = corners.map(|corner| def.space.point_in("mesh", corner));
            let [a, b, c] = [a?, b?, c?];
            let is_reversed = match given.windings[index] {
                _ if def.is_navmesh => (b - a).cross(c - a).y < 0.0,
                Winding::CrossProduct => def.space.is_mirrored(),
                Winding::Game => def.space.is_clockwise(),
            };
            mesh.push(if is_reversed { [a, c, b] } else { [a, b, c] }, Mesh::DEFAULT_LAYER);
        }
        Ok(mesh)
    }

    pub(super) fn from_parts(mesh: Mesh, voxels: Option<Voxels>) -> Self {
        Self { hash: Self::hash_of(&mesh, voxels.as_ref()), level: Level::from_mesh(mesh), voxels }
    }

    pub(super) fn hash_of(mesh: &Mesh, voxels: Option<&Voxels>) -> u64 {
        hash(&(&mesh.triangles, voxels))
    }
}
