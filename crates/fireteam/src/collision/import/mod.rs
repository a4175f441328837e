//! Reads a level's triangles from OBJ, glTF or GLB. This is the only module that opens files.

mod gltf;
mod obj;
mod voxels;

use std::path::Path;

use fireteam_kdl::{LoadError, file_error, read_file, refuse_lfs_pointer};
use glam::DVec3;

use super::Mesh;
use crate::base::math::{LARGEST, is_sane};

/// How many bytes one import may read and decompress, all its files together.
const MAX_BYTES: u64 = 1 << 30;

/// Which of a file's axes points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// The triangles are not turned.
    #[default]
    Y,
    /// The triangles are turned about X until Z points along Y.
    Z,
}

/// How to read a level file.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ImportDef {
    scale: f32,
    up: UpAxis,
    layers: u32,
}

impl Default for ImportDef {
    fn default() -> Self {
        Self { scale: 1.0, up: UpAxis::Y, layers: Mesh::DEFAULT_LAYER }
    }
}

impl ImportDef {
    /// Multiplies every coordinate: 0.01 turns centimetres into metres.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Says which of the file's axes is up, so that the mesh comes out with Y up.
    pub fn up(self, up: UpAxis) -> Self {
        Self { up, ..self }
    }

    /// Puts the triangles on these layers.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Fault {
    line: Option<usize>,
    message: String,
}

impl<T: Into<String>> From<T> for Fault {
    fn from(message: T) -> Self {
        Self { line: None, message: message.into() }
    }
}

/// Where a reader puts its triangles.
struct Sink {
    def: ImportDef,
    mesh: Mesh,
}

impl Sink {
    fn check_capacity(&self, more: usize) -> Result<(), String> {
        self.mesh.check_capacity(more).map_err(|error| error.to_string())
    }

    fn push(&mut self, corners: [DVec3; 3]) -> Result<(), String> {
        self.check_capacity(1)?;
        let corners = corners.map(|corner| {
            let upright = if self.def.up == UpAxis::Z { DVec3::new(corner.x, corner.z, -corner.y) } else { corner };
            (upright * f64::from(self.def.scale)).as_vec3() + 0.0
        });
        if let Some(corner) = corners.iter().find(|corner| !is_sane(**corner)) {
            return Err(format!("the vertex {corner} is not finite and within {LARGEST}"));
        }
        self.mesh.push(corners, self.def.layers);
        Ok(())
    }
}

impl Mesh {
    /// Reads an OBJ, glTF or GLB file. Every triangle is kept, those with no area too.
    pub fn load(path: impl AsRef<Path>, def: ImportDef) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = read_file(path, MAX_BYTES).map_err(|message| file_error(&name, None, message))?;
        import(&name, &bytes, Some(path.parent().unwrap_or(Path::new(""))), def)
    }

    /// Reads such a file from memory. `name` is for errors, and no other file is opened, so a glTF must hold its
    /// own buffers.
    pub fn from_bytes(name: &str, bytes: &[u8], def: ImportDef) -> Result<Self, LoadError> {
        import(name, bytes, None, def)
    }
}

fn import(name: &str, bytes: &[u8], folder: Option<&Path>, def: ImportDef) -> Result<Mesh, LoadError> {
    let mut sink = Sink { def, mesh: Mesh::new() };
    read(name, bytes, folder, &mut sink).map_err(|fault| file_error(name, fault.line, fault.message))?;
    Ok(sink.mesh)
}

fn read(name: &str, bytes: &[u8], folder: Option<&Path>, sink: &mut Sink) -> Result<(), Fault> {
    if !(sink.def.scale > 0.0 && sink.def.scale.is_finite()) {
        return Err(format!("the scale must be a number above zero, not {}", sink.def.scale).into());
    }
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    refuse_lfs_pointer(bytes)?;
    match Path::new(name).extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        _ if bytes.starts_with(b"glTF") => gltf::read(bytes, folder, sink)?,
        Some("gltf" | "glb") => gltf::read(bytes, folder, sink)?,
        Some("3dmap") => return Err("a .3dmap has voxels and no triangles: it can only be baked for flight".into()),
        Some("obj") => obj::read(bytes, sink)?,
        _ => return Err("a level must be an .obj, .gltf or .glb file: export it as one of those".into()),
    }
    if sink.mesh.triangles.is_empty() {
        return Err("the file has no triangles: export the level's meshes with their faces".into());
    }
    Ok(())
}
