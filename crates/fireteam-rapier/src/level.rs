//! A level's triangles, from its colliders.

use fireteam::{Error, Mesh};
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::{Collider, Pose, Shape, Vector};

/// How many sides a round shape is given. More is truer, and slower to bake.
const SIDES: u32 = 16;
/// How far a half-space's floor reaches beyond the other colliders, in metres.
const PLANE_MARGIN: f32 = 20.0;

type Triangles = (Vec<Vector>, Vec<[u32; 3]>);

/// The triangles of these colliders where they stand, for [`Navigation::bake`](fireteam::nav::Navigation::bake). Give it those
/// that do not move. Sensors, disabled colliders and lines are left out, and each keeps its layers.
///
/// A half-space becomes a square that reaches 20 m beyond the rest. A custom shape becomes its bounding box.
pub fn level_mesh<'a>(colliders: impl IntoIterator<Item = &'a Collider>) -> Result<Mesh, Error> {
    let solids =
        Vec::from_iter(colliders.into_iter().filter(|collider| collider.is_enabled() && !collider.is_sensor()));
    let bounded = solids.iter().filter(|collider| collider.shape().as_halfspace().is_none());
    let corners = Vec::from_iter(bounded.flat_map(|collider| collider.compute_aabb().vertices()));
    let mut mesh = Mesh::new();
    for collider in solids {
        let distances = corners.iter().map(|corner| corner.distance(collider.translation()));
        let reach = distances.max_by(f32::total_cmp).unwrap_or(0.0) + PLANE_MARGIN;
        add_shape(
            &mut mesh,
            collider.shape(),
            collider.position(),
            reach,
            collider.collision_groups().memberships.bits(),
        )?;
    }
    Ok(mesh)
}

fn add_shape(mesh: &mut Mesh, shape: &dyn Shape, pose: &Pose, reach: f32, layers: u32) -> Result<(), Error> {
    if let Some(compound) = shape.as_compound() {
        let mut parts = compound.shapes().iter();
        return parts.try_for_each(|(offset, part)| add_shape(mesh, &**part, &(*pose * *offset), reach, layers));
    }
    let (vertices, indices) = triangles(shape, reach);
    let vertices = Vec::from_iter(vertices.into_iter().map(|vertex| (*pose * vertex).to_array()));
    mesh.add_triangles(&vertices, &indices, layers)
}

/// A shape's own triangles. A half-space's go `reach` each way.
fn triangles(shape: &dyn Shape, reach: f32) -> Triangles {
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::Capsule(capsule) => capsule.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(SIDES),
        TypedShape::Cone(cone) => cone.to_trimesh(SIDES),
        TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
        TypedShape::HeightField(field) => field.to_trimesh(),
        TypedShape::Voxels(voxels) => voxels.to_trimesh(),
        TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
        TypedShape::Triangle(triangle) => (triangle.vertices().to_vec(), vec![[0, 1, 2]]),
        TypedShape::RoundTriangle(round) => triangles(&round.inner_shape, reach),
        TypedShape::RoundCylinder(round) => grown(round.inner_shape.to_trimesh(SIDES), shape),
        TypedShape::RoundCone(round) => grown(round.inner_shape.to_trimesh(SIDES), shape),
        TypedShape::RoundConvexPolyhedron(round) => grown(round.inner_shape.to_trimesh(), shape),
        TypedShape::HalfSpace(plane) => {
            let (u, _) = plane.normal.any_orthonormal_pair();
            let [u, v] = [u, plane.normal.cross(u)].map(|axis| axis * reach);
            (vec![u + v, v - u, -u - v, u - v], vec![[0, 1, 2], [0, 2, 3]])
        }
        TypedShape::Segment(_) | TypedShape::Polyline(_) => Triangles::default(),
        TypedShape::RoundCuboid(_) | TypedShape::Compound(_) | TypedShape::Custom(_) => {
            shape.compute_local_aabb().to_trimesh()
        }
    }
}

/// The triangles of a round shape's core, stretched to the box of the whole shape.
fn grown((vertices, indices): Triangles, whole: &dyn Shape) -> Triangles {
    let low = vertices.iter().copied().fold(Vector::MAX, Vector::min);
    let high = vertices.iter().copied().fold(Vector::MIN, Vector::max);
    let bounds = whole.compute_local_aabb();
    let scale = bounds.extents() / (high - low).max(Vector::splat(f32::EPSILON));
    (vertices.into_iter().map(|vertex| bounds.mins + (vertex - low) * scale).collect(), indices)
}
