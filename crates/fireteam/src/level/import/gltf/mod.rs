//! glTF and GLB: walks the scene's nodes and places each mesh's triangles.

mod accessor;
mod buffer;
mod document;

use std::path::Path;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;

use super::{Fault, Sink};
use buffer::Buffers;
use document::{Document, get};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const DRACO: &str = "KHR_draco_mesh_compression";

pub(super) fn read(bytes: &[u8], folder: Option<&Path>, sink: &mut Sink) -> Result<(), Fault> {
    let (document, binary) = document::parse(bytes)?;
    let mut buffers = Buffers::new(&document, binary, folder);
    let mut meshes: Vec<Option<Vec<[DVec3; 3]>>> = vec![None; document.meshes.len()];
    let mut reached = vec![false; document.nodes.len()];
    let mut pending: Vec<(usize, DAffine3)> =
        roots(&document)?.into_iter().rev().map(|at| (at, DAffine3::IDENTITY)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = get(&document.nodes, index, "node")?;
        if std::mem::replace(&mut reached[index], true) {
            return Err(format!("node {index} is its own ancestor, or has two parents").into());
        }
        let transform = parent * local_transform(node);
        pending.extend(node.children.iter().flatten().rev().map(|child| (child.value(), transform)));

        let Some(at) = node.mesh.map(|mesh| mesh.value()) else { continue };
        let mesh = get(&document.meshes, at, "mesh")?;
        let triangles = match &mut meshes[at] {
            Some(triangles) => triangles,
            unread => {
                unread.insert(triangles(mesh, &mut buffers, sink).map_err(|fault| format!("mesh {at}: {fault}"))?)
            }
        };
        if !triangles.is_empty() {
            // A skinned mesh is placed by its joints, and stands as modelled when they are at rest.
            let transform = if node.skin.is_some() { DAffine3::IDENTITY } else { transform };
            place(node, transform, triangles, &mut buffers, sink).map_err(|fault| format!("node {index}: {fault}"))?;
        }
    }
    Ok(())
}

/// The default scene's nodes, or else the first scene's, or else all that have no parent.
fn roots(document: &Document) -> Result<Vec<usize>, String> {
    if document.scenes.is_empty() {
        let children = document.nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children: std::collections::BTreeSet<usize> = children.map(|child| child.value()).collect();
        return Ok((0..document.nodes.len()).filter(|node| !children.contains(node)).collect());
    }
    Ok(get(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone())
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_array(rotation);
    // Quantized rotations are not quite of unit length, and some exporters write zeros for none.
    let rotation = if rotation.length_squared() == 0.0 { DQuat::IDENTITY } else { rotation.normalize() };
    DAffine3::from_scale_rotation_translation(scale.into(), rotation, translation.into())
}

fn local_transform(node: &gltf_json::Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from))),
        None => compose(
            node.translation.unwrap_or([0.0; 3]).map(f64::from),
            node.rotation.unwrap_or_default().0.map(f64::from),
            node.scale.unwrap_or([1.0; 3]).map(f64::from),
        ),
    }
}

/// Adds a node's triangles, once for each of its instances.
fn place(
    node: &gltf_json::Node,
    transform: DAffine3,
    triangles: &[[DVec3; 3]],
    buffers: &mut Buffers<'_>,
    sink: &mut Sink,
) -> Result<(), String> {
    let instancing = node.extensions.as_ref().and_then(|extensions| extensions.others.get(INSTANCING));
    let index = |name: &str| Some(instancing?["attributes"][name].as_u64()? as usize);
    let translations = index("TRANSLATION").map(|at| accessor::read::<3>(buffers, at)).transpose()?;
    let rotations = index("ROTATION").map(|at| accessor::read::<4>(buffers, at)).transpose()?;
    let scales = index("SCALE").map(|at| accessor::read::<3>(buffers, at)).transpose()?;
    let counts = [translations.as_ref().map(Vec::len), rotations.as_ref().map(Vec::len), scales.as_ref().map(Vec::len)];
    let count = counts.into_iter().flatten().next().unwrap_or(1);
    if counts.into_iter().flatten().any(|other| other != count) {
        return Err("its instances' translations, rotations and scales differ in number".into());
    }
    sink.check_room(count.saturating_mul(triangles.len()))?;
    for at in 0..count {
        let instance = transform
            * compose(
                translations.as_ref().map_or([0.0; 3], |all| all[at]),
                rotations.as_ref().map_or([0.0; 4], |all| all[at]),
                scales.as_ref().map_or([1.0; 3], |all| all[at]),
            );
        let mirrored = instance.matrix3.determinant() < 0.0;
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| instance.transform_point3(corner));
            sink.push(if mirrored { [a, c, b] } else { [a, b, c] })?;
        }
    }
    Ok(())
}

fn triangles(mesh: &gltf_json::Mesh, buffers: &mut Buffers<'_>, sink: &Sink) -> Result<Vec<[DVec3; 3]>, String> {
    let mut triangles = Vec::new();
    for primitive in &mesh.primitives {
        let Valid(mode) = primitive.mode else { return Err("a primitive has an unknown mode".into()) };
        let Some(positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else { continue };
        if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            continue;
        }
        refuse_draco(primitive, positions.value(), buffers.document)?;
        let positions = accessor::read::<3>(buffers, positions.value())?;
        let indices = primitive.indices.map(|indices| accessor::read::<1>(buffers, indices.value())).transpose()?;
        let corner = |at: usize| {
            let index = indices.as_ref().map_or(at, |indices| indices[at][0] as usize);
            let position = positions.get(index).map(|position| DVec3::from(*position));
            position.ok_or_else(|| format!("the index {index} is beyond its {} vertices", positions.len()))
        };
        let corners = indices.as_ref().map_or(positions.len(), Vec::len);
        let count = if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) };
        sink.check_room(triangles.len() + count)?;
        for at in 0..count {
            let [a, b, c] = match mode {
                Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
                Mode::TriangleFan => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            triangles.push([corner(a)?, corner(b)?, corner(c)?]);
        }
    }
    Ok(triangles)
}

/// A Draco file may keep plain copies of its meshes too, and those will do.
fn refuse_draco(primitive: &Primitive, positions: usize, document: &Document) -> Result<(), String> {
    let compressed = primitive.extensions.as_ref().is_some_and(|extensions| extensions.others.contains_key(DRACO));
    if compressed && get(&document.accessors, positions, "accessor")?.buffer_view.is_none() {
        return Err("it is compressed with Draco, which is not read. Export again with compression off, \
                    or decompress it: `npx @gltf-transform/cli copy in.glb out.glb`"
            .into());
    }
    Ok(())
}
