//! Triangles, voxels, and the built-in level.

use fireteam::UpAxis;

use super::baking::Volume;
use crate::boundary::{List, Outcome, Point, invalid};
use crate::workers::on_bakers;

/// Triangles, each on some layers, to bake or to make a level of.
#[doc(alias = "LevelMesh")]
pub type Mesh = fireteam::Mesh;

/// Triangles that answer an AI's casts, for a game with no physics to ask. Both sides of each are solid.
pub type Level = fireteam::Level;

/// A box of cubes of one metre, with Y up, some of which are solid. It can be baked for flight.
pub type Voxels = fireteam::Voxels;

/// How to read a level's file.
pub struct ImportDef {
    /// Multiplies every coordinate. The default is 1.
    pub scale: Option<f32>,
    /// The file has Z up, and is turned to have Y up.
    pub z_up: bool,
    /// The layers to put the triangles on. The default is 1.
    pub layers: Option<u32>,
}

/// What a cast met.
pub struct Hit {
    /// Anything stopped it. If not, the rest means nothing.
    pub is_stopped: bool,
    /// How far it got: 0 at its start and 1 at its end.
    pub fraction: f32,
    pub normal: Point,
}

impl From<ImportDef> for fireteam::ImportDef {
    fn from(given: ImportDef) -> Self {
        let def = Self::default().up(if given.z_up { UpAxis::Z } else { UpAxis::Y });
        given.layers.into_iter().fold(given.scale.into_iter().fold(def, Self::scale), Self::layers)
    }
}

/// Makes a mesh with no triangles.
pub fn mesh_create() -> Outcome<Mesh> {
    Ok(Mesh::new())
}

/// Reads an OBJ, glTF or GLB file.
pub fn mesh_load(path: &str, def: ImportDef) -> Outcome<Mesh> {
    Ok(Mesh::load(path, def.into())?)
}

/// Reads such a file from memory. `name` is what errors call it.
#[doc(alias = "Load")]
pub fn mesh_from_bytes(name: &str, bytes: &[u8], def: ImportDef) -> Outcome<Mesh> {
    Ok(Mesh::from_bytes(name, bytes, def.into())?)
}

/// Adds triangles, each as three indices. A cast meets them if it shares a bit with `layers`, which is usually 1.
pub fn mesh_add_triangles(mesh: &mut Mesh, vertices: &[Point], indices: &[u32], layers: u32) -> Outcome {
    let (triangles, []) = indices.as_chunks() else {
        return Err(invalid("indices", "their count is not a multiple of 3"));
    };
    Ok(mesh.add_triangles(vertices, triangles, layers)?)
}

/// Adds a convex polygon, as a fan of triangles.
pub fn mesh_add_polygon(mesh: &mut Mesh, corners: &[Point], layers: u32) -> Outcome {
    Ok(mesh.add_polygon(corners, layers)?)
}

/// Adds a box along the axes. A cast meets it if it shares a bit with `layers`, which is usually 1.
pub fn mesh_add_box(mesh: &mut Mesh, min: Point, max: Point, layers: u32) -> Outcome {
    Ok(mesh.add_box(min, max, layers)?)
}

/// Adds another mesh's triangles.
pub fn mesh_append(mesh: &mut Mesh, other: &Mesh) -> Outcome {
    Ok(mesh.append(other)?)
}

/// The three corners of each triangle, in the order that they were added.
pub fn mesh_corners(mesh: &Mesh, corners: List<Point>) -> Outcome {
    corners.fill(mesh.triangles().flatten())
}

/// The box round its triangles. It is all zero if there are none.
pub fn mesh_bounds(mesh: &Mesh) -> Outcome<Volume> {
    let (min, max) = mesh.bounds().unwrap_or_default();
    Ok(Volume { min, max, turn: 0.0 })
}

/// Makes a level of a mesh's triangles.
pub fn level_create(mesh: &Mesh) -> Outcome<Level> {
    Ok(on_bakers(|| Level::new(mesh)))
}

/// The nearest hit of a ray, or with a radius, of a sphere.
pub fn level_cast(level: &Level, from: Point, to: Point, radius: f32, layers: u32) -> Outcome<Hit> {
    Ok(match level.cast(&fireteam::Cast::sphere(from, to, radius).on_layers(layers)) {
        Some(hit) => Hit { is_stopped: true, fraction: hit.fraction, normal: hit.normal },
        None => Hit { is_stopped: false, fraction: 1.0, normal: [0.0; 3] },
    })
}

/// Whether anything is in the way of a ray, or with a radius, of a sphere. That is quicker to find than what is nearest.
#[doc(alias = "Blocks")]
pub fn level_blocks(level: &Level, from: Point, to: Point, radius: f32, layers: u32) -> Outcome<bool> {
    Ok(level.blocks(&fireteam::Cast::sphere(from, to, radius).on_layers(layers)))
}

/// Adds another level's triangles under a name, in place of any that had it. That copies nothing.
pub fn level_add_chunk(level: &mut Level, name: &str, chunk: &Level) -> Outcome {
    level.add_chunk(name, chunk);
    Ok(())
}

/// Removes a chunk. Gives whether there was one of this name.
pub fn level_remove_chunk(level: &mut Level, name: &str) -> Outcome<bool> {
    Ok(level.remove_chunk(name))
}

/// Takes away the triangles that lie wholly inside a box, and adds these.
pub fn level_replace_triangles(level: &mut Level, min: Point, max: Point, mesh: &Mesh) -> Outcome {
    Ok(level.replace_triangles(min, max, mesh)?)
}

/// The triangles that it has now.
pub fn level_to_mesh(level: &Level) -> Outcome<Mesh> {
    Ok(level.to_mesh()?)
}

/// Makes a box of this many cubes along each axis, with none solid.
pub fn voxels_create(x: u32, y: u32, z: u32) -> Outcome<Voxels> {
    Ok(Voxels::new([x, y, z])?)
}

/// Reads a `.3dmap` file from memory. `name` is what errors call it.
#[doc(alias = "Load")]
pub fn voxels_from_bytes(name: &str, bytes: &[u8]) -> Outcome<Voxels> {
    Ok(Voxels::from_bytes(name, bytes)?)
}

/// Makes the cube with this lowest corner solid.
pub fn voxels_fill(voxels: &mut Voxels, x: u32, y: u32, z: u32) -> Outcome {
    Ok(voxels.fill([x, y, z])?)
}
