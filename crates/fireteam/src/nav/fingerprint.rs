//! A summary of a level's triangles that survives an engine's import.
//!
//! An engine reorders triangles and their corners, drops those with no area, and rounds the rest as it converts them.
//! That changes a hash. It hardly changes a sum of smooth functions of the corners, while moving a crate does.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::base::math::{self, Vec3};

/// The direction and frequency of each wave that is summed, in cycles per metre. No round distance is a whole number
/// of cycles. Higher frequencies notice smaller moves, and more of the rounding.
const WAVES: [[f64; 3]; 6] = [
    [0.4142, 0.0731, 0.1327],
    [-0.1181, 0.3819, 0.0577],
    [0.0863, -0.1459, 0.4472],
    [0.2361, 0.1732, -0.3166],
    [-0.0314, 0.0449, 0.0271],
    [0.0707, -0.0223, -0.0618],
];
/// How many times the expected rounding two sums may differ by. More would let small edits to a large level pass.
const TOLERANCE: f64 = 8.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Fingerprint {
    sums: [f64; WAVES.len()],
    /// How much rounding the corners is expected to change each sum.
    rounding: f64,
}

impl Fingerprint {
    pub(super) fn new(triangles: impl ExactSizeIterator<Item = [Vec3; 3]>) -> Self {
        let count = triangles.len() as f64;
        let mut sums = [0.0; WAVES.len()];
        let mut extent = 1.0;
        for triangle in triangles {
            let weight = weight(triangle);
            for corner in triangle {
                extent = math::max(extent, corner.abs().max_element());
                for (sum, wave) in sums.iter_mut().zip(WAVES) {
                    let phase = corner.as_dvec3().dot(DVec3::from(wave));
                    *sum += weight * (phase - phase.floor() - 0.5).abs();
                }
            }
        }
        // The errors of separate triangles mostly cancel, as the steps of a random walk do.
        Self { sums, rounding: f64::from(extent * f32::EPSILON) * count.sqrt() }
    }

    /// Whether other triangles are the same as this fingerprint's, but for order and rounding.
    pub(super) fn matches(&self, other: &Self) -> bool {
        self.sums.iter().zip(other.sums).all(|(own, other)| (own - other).abs() <= TOLERANCE * self.rounding)
    }
}

/// A triangle's weight in the sums: its width up to a metre, so that a sliver counts for nothing. A triangle that faces
/// up weighs more, so that the winding counts.
fn weight(triangle: [Vec3; 3]) -> f64 {
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
    let normal = (b - a).cross(c - a);
    let Some(facing) = normal.try_normalize() else { return 0.0 };
    let width = 2.0 * normal.length() / (a.distance(b) + b.distance(c) + c.distance(a));
    width.clamp(0.0, 1.0) * (1.0 + facing.y / 2.0)
}
