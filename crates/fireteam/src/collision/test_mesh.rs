//! Random geometry for unit tests.

use super::Mesh;
use crate::base::math::Vec3;
use crate::base::rng::Rng;

/// A point in the cube that reaches `half` each way from the origin.
pub(super) fn random_point(rng: &mut Rng, half: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| (2.0 * rng.unit() - 1.0) * half))
}

/// Small triangles within about 10 m of the origin, on layers 1 and 2 by turns.
pub(super) fn random_mesh(rng: &mut Rng, triangles: u32) -> Mesh {
    let mut mesh = Mesh::new();
    for at in 0..triangles {
        let middle = random_point(rng, 10.0);
        mesh.push([(); 3].map(|()| middle + random_point(rng, 2.0)), 1 << (at % 2));
    }
    mesh
}

/// A mesh of one triangle.
pub(super) fn single(triangle: [Vec3; 3], layers: u32) -> Mesh {
    let mut mesh = Mesh::new();
    mesh.push(triangle, layers);
    mesh
}
