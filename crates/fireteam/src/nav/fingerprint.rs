//! A summary of a level's triangles that survives an engine's import.
//!
//! An engine reorders triangles and their corners, drops those with no area, and rounds the rest as it converts them.
//! That changes a hash. It hardly changes a sum of smooth functions of the corners, while moving a crate does. On a large level the
//! rounding adds up to as much as a crate, so each region has sums of its own too.

use std::collections::BTreeMap;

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

/// The same for a region. There are many, and none may fail by chance.
const REGION_TOLERANCE: f64 = 16.0;
/// A level has regions if its sums may differ by more than this. Moving a crate by a few centimetres changes them by as much.
const COARSE: f64 = 0.05;
/// The metres between the middles of regions. Less notices smaller edits, and makes a larger file.
const REGION_SIZE: f64 = 32.0;

type Sums = [f64; WAVES.len()];

#[derive(Serialize, Deserialize)]
pub(super) struct Fingerprint {
    sums: Sums,
    /// How much rounding the corners is expected to change each sum.
    rounding: f64,
    /// By column and row. A small level has none.
    #[serde(default)]
    regions: BTreeMap<[i32; 2], Region>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Region {
    sums: Sums,
    triangles: u32,
}

impl Fingerprint {
    pub(super) fn new(triangles: impl ExactSizeIterator<Item = [Vec3; 3]> + Clone) -> Self {
        // The errors of separate triangles mostly cancel, as the steps of a random walk do.
        let rounding = resolution(triangles.clone()) * (triangles.len() as f64).sqrt();
        let regions = if TOLERANCE * rounding > COARSE { regions(triangles.clone()) } else { BTreeMap::new() };
        Self { sums: total(triangles), rounding, regions }
    }

    /// Whether other triangles are the same as this fingerprint's, but for order and rounding.
    pub(super) fn matches(&self, triangles: impl Iterator<Item = [Vec3; 3]> + Clone) -> bool {
        are_within(self.sums, total(triangles.clone()), TOLERANCE * self.rounding)
            && (self.regions.is_empty() || self.matches_regions(triangles))
    }

    fn matches_regions(&self, triangles: impl Iterator<Item = [Vec3; 3]> + Clone) -> bool {
        let resolution = resolution(triangles.clone());
        let others = regions(triangles);
        self.regions.keys().chain(others.keys()).all(|key| {
            let [own, other] = [&self.regions, &others].map(|regions| regions.get(key).copied().unwrap_or_default());
            let rounding = resolution * f64::from(own.triangles.max(other.triangles)).sqrt();
            are_within(own.sums, other.sums, REGION_TOLERANCE * rounding)
        })
    }
}

fn are_within(one: Sums, other: Sums, tolerance: f64) -> bool {
    one.iter().zip(other).all(|(one, other)| (one - other).abs() <= tolerance)
}

/// The metres by which a corner may have been rounded.
fn resolution(triangles: impl Iterator<Item = [Vec3; 3]>) -> f64 {
    let extent = triangles.flatten().fold(1.0, |extent, corner| math::max(extent, corner.abs().max_element()));
    f64::from(extent * f32::EPSILON)
}

fn add(sums: &mut Sums, triangle: [Vec3; 3], weight: f64) {
    for corner in triangle {
        for (sum, wave) in sums.iter_mut().zip(WAVES) {
            let phase = corner.as_dvec3().dot(DVec3::from(wave));
            *sum += weight * (phase - phase.floor() - 0.5).abs();
        }
    }
}

fn total(triangles: impl Iterator<Item = [Vec3; 3]>) -> Sums {
    let mut sums = Sums::default();
    triangles.for_each(|triangle| add(&mut sums, triangle, weight(triangle)));
    sums
}

/// Each triangle is shared among the four regions round it, so that no rounding tips it from one into another.
fn regions(triangles: impl Iterator<Item = [Vec3; 3]>) -> BTreeMap<[i32; 2], Region> {
    let mut regions = BTreeMap::<_, Region>::new();
    for triangle in triangles {
        let mut sums = Sums::default();
        add(&mut sums, triangle, weight(triangle));
        let centre = triangle.iter().map(|corner| corner.as_dvec3()).sum::<DVec3>() / (3.0 * REGION_SIZE);
        for [x, z] in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] {
            let middle = centre.floor() + DVec3::new(x, 0.0, z);
            let shares = DVec3::ONE - (centre - middle).abs();
            let region = regions.entry([middle.x as i32, middle.z as i32]).or_default();
            region.sums.iter_mut().zip(sums).for_each(|(total, sum)| *total += shares.x * shares.z * sum);
            region.triangles += 1;
        }
    }
    regions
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::collision::Mesh;

    /// Rough ground two kilometres square, with a crate on it.
    fn country(crate_x: f32) -> Vec<[Vec3; 3]> {
        let mut rng = Rng::seeded(1);
        let mut mesh = Mesh::new();
        mesh.add_box([crate_x, 1.0, 700.0], [crate_x + 1.0, 2.0, 701.0], 1).unwrap();
        for at in 0..400 * 400 {
            let corner = Vec3::new((at % 400) as f32 * 5.0 + rng.unit(), rng.unit(), (at / 400) as f32 * 5.0);
            mesh.triangles.push([corner, corner + Vec3::Z * 5.1, corner + Vec3::X * 5.1]);
        }
        mesh.triangles
    }

    #[test]
    fn a_large_level_matches_itself_as_an_engine_rounds_it_but_not_with_one_crate_moved() {
        let baked = Fingerprint::new(country(900.0).into_iter());
        let imported = country(900.0).into_iter().rev().map(|[a, b, c]| [b, c, a].map(|corner| corner * 100.0 * 0.01));
        assert!(baked.matches(imported));

        let edited = country(900.1).into_iter();
        assert!(are_within(baked.sums, total(edited.clone()), TOLERANCE * baked.rounding), "only a region can tell");
        assert!(!baked.matches(edited));
    }
}
