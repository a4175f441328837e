//! glTF and GLB: walks the scene's nodes and places each mesh's triangles.

mod accessor;
mod buffer;
mod document;
mod files;
mod schema;
mod skin;

use std::path::Path;

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::{Fault, Sink};
use buffer::Buffers;
use document::get;
use schema::{Document, Mesh, Node, Primitive};
use skin::Pose;

/// The modes of a primitive that has faces. Those below them are points and lines.
const TRIANGLES: u64 = 4;
const TRIANGLE_STRIP: u64 = 5;
const TRIANGLE_FAN: u64 = 6;

pub(super) fn read(bytes: &[u8], folder: Option<&Path>, sink: &mut Sink) -> Result<(), Fault> {
    let (document, binary) = document::parse(bytes)?;
    let mut buffers = Buffers::new(&document, binary, folder);
    let mut meshes: Vec<Option<Vec<[DVec3; 3]>>> = vec![None; document.meshes.len()];
    let placed = walk(&document, scene_roots(&document)?)?;
    let has_skin = placed.iter().any(|(index, _)| document.nodes[*index].skin.is_some());
    let joint_transforms = if has_skin { every_transform(&document)? } else { Vec::new() };
    for (index, transform) in placed {
        let node = &document.nodes[index];
        let Some(at) = node.mesh.map(|mesh| mesh.index()) else { continue };
        let mesh = get(&document.meshes, at, "mesh")?;
        let in_mesh = |fault| format!("mesh {at}: {fault}");
        let in_node = |fault| format!("node {index}: {fault}");

        let has_joints = || mesh.primitives.iter().any(|primitive| primitive.attributes.contains_key("JOINTS_0"));
        if let Some(skin) = node.skin.filter(|_| has_joints()) {
            // A skinned mesh is placed by its joints alone.
            let pose = Pose::new(skin.index(), &joint_transforms, &mut buffers).map_err(in_node)?;
            let posed = triangles(mesh, Some(&pose), &mut buffers, sink).map_err(in_mesh)?;
            place(node, DAffine3::IDENTITY, &posed, &mut buffers, sink).map_err(in_node)?;
            continue;
        }
        let triangles = match &mut meshes[at] {
            Some(triangles) => triangles,
            unread => unread.insert(triangles(mesh, None, &mut buffers, sink).map_err(in_mesh)?),
        };
        place(node, transform, triangles, &mut buffers, sink).map_err(in_node)?;
    }
    Ok(())
}

/// The roots and all the nodes under them, depth first, each with its transform to the world.
fn walk(document: &Document, roots: Vec<usize>) -> Result<Vec<(usize, DAffine3)>, String> {
    let mut placed = Vec::new();
    let mut reached = vec![false; document.nodes.len()];
    let mut pending: Vec<(usize, DAffine3)> = roots.into_iter().rev().map(|at| (at, DAffine3::IDENTITY)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = get(&document.nodes, index, "node")?;
        if std::mem::replace(&mut reached[index], true) {
            return Err(format!("node {index} is its own ancestor, or has two parents"));
        }
        let transform = parent * local_transform(node);
        pending.extend(node.children().rev().map(|child| (child, transform)));
        placed.push((index, transform));
    }
    Ok(placed)
}

/// Each node's transform to the world, whether it is in the scene or not.
fn every_transform(document: &Document) -> Result<Vec<DAffine3>, String> {
    let mut transforms = vec![DAffine3::IDENTITY; document.nodes.len()];
    for (index, transform) in walk(document, parentless_nodes(document))? {
        transforms[index] = transform;
    }
    Ok(transforms)
}

/// The default scene's nodes, or else the first scene's, or else all that have no parent.
fn scene_roots(document: &Document) -> Result<Vec<usize>, String> {
    if document.scenes.is_empty() {
        return Ok(parentless_nodes(document));
    }
    let scene = get(&document.scenes, document.scene.unwrap_or_default().index(), "scene")?;
    Ok(scene.nodes.iter().map(|node| node.index()).collect())
}

fn parentless_nodes(document: &Document) -> Vec<usize> {
    let children: std::collections::BTreeSet<usize> = document.nodes.iter().flat_map(Node::children).collect();
    (0..document.nodes.len()).filter(|node| !children.contains(node)).collect()
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_array(rotation);
    // Quantized rotations are not quite of unit length, and some exporters write zeros for none.
    let rotation = if rotation.length_squared() == 0.0 { DQuat::IDENTITY } else { rotation.normalize() };
    DAffine3::from_scale_rotation_translation(scale.into(), rotation, translation.into())
}

fn local_transform(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from))),
        None => compose(
            node.translation.unwrap_or([0.0; 3]).map(f64::from),
            node.rotation.unwrap_or_default().map(f64::from),
            node.scale.unwrap_or([1.0; 3]).map(f64::from),
        ),
    }
}

/// Adds a node's triangles, once for each of its instances.
fn place(
    node: &Node,
    transform: DAffine3,
    triangles: &[[DVec3; 3]],
    buffers: &mut Buffers<'_>,
    sink: &mut Sink,
) -> Result<(), String> {
    if triangles.is_empty() {
        return Ok(());
    }
    let instancing = node.extensions.as_ref().and_then(|extensions| extensions.instancing.as_ref());
    let index = |name: &str| Some(instancing?.attributes.get(name)?.index());
    let translations = index("TRANSLATION").map(|at| accessor::read::<3>(buffers, at)).transpose()?;
    let rotations = index("ROTATION").map(|at| accessor::read::<4>(buffers, at)).transpose()?;
    let scales = index("SCALE").map(|at| accessor::read::<3>(buffers, at)).transpose()?;
    let counts = [translations.as_ref().map(Vec::len), rotations.as_ref().map(Vec::len), scales.as_ref().map(Vec::len)];
    let count = counts.into_iter().flatten().next().unwrap_or(1);
    if counts.into_iter().flatten().any(|other| other != count) {
        return Err("its instances' translations, rotations and scales differ in number".into());
    }
    sink.check_capacity(count.saturating_mul(triangles.len()))?;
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

fn triangles(
    mesh: &Mesh,
    pose: Option<&Pose>,
    buffers: &mut Buffers<'_>,
    sink: &Sink,
) -> Result<Vec<[DVec3; 3]>, String> {
    let mut triangles = Vec::new();
    for primitive in &mesh.primitives {
        let mode = primitive.mode.map_or(TRIANGLES, |mode| mode.0);
        if mode > TRIANGLE_FAN {
            return Err("a primitive has an unknown mode".into());
        }
        let Some(positions) = primitive.attributes.get("POSITION").filter(|_| mode >= TRIANGLES) else { continue };
        refuse_draco(primitive, positions.index(), buffers.document)?;
        let mut positions: Vec<DVec3> =
            accessor::read::<3>(buffers, positions.index())?.into_iter().map(DVec3::from).collect();
        let mirrored = pose.map(|pose| pose.apply(primitive, &mut positions, buffers)).transpose()?;
        let indices = primitive.indices.map(|indices| accessor::read::<1>(buffers, indices.index())).transpose()?;
        let vertex = |at: usize| {
            let index = indices.as_ref().map_or(at, |indices| indices[at][0] as usize);
            if index >= positions.len() {
                return Err(format!("the index {index} is beyond its {} vertices", positions.len()));
            }
            Ok(index)
        };
        let corners = indices.as_ref().map_or(positions.len(), Vec::len);
        let count = if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) };
        sink.check_capacity(triangles.len() + count)?;
        for at in 0..count {
            let [a, b, c] = match mode {
                TRIANGLE_STRIP => [at, at + 1 + at % 2, at + 2 - at % 2],
                TRIANGLE_FAN => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            let [a, b, c] = [vertex(a)?, vertex(b)?, vertex(c)?];
            let is_mirrored = mirrored.as_ref().is_some_and(|mirrored| mirrored[a]);
            triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| positions[vertex]));
        }
    }
    Ok(triangles)
}

/// A Draco file may keep plain copies of its meshes too, and those will do.
fn refuse_draco(primitive: &Primitive, positions: usize, document: &Document) -> Result<(), String> {
    let compressed = primitive.extensions.as_ref().is_some_and(|extensions| extensions.draco.is_some());
    if compressed && get(&document.accessors, positions, "accessor")?.buffer_view.is_none() {
        return Err("it is compressed with Draco, which is not read. Export again with compression off, \
                    or decompress it: `npx @gltf-transform/cli copy in.glb out.glb`"
            .into());
    }
    Ok(())
}
