//! The closed Catmull-Rom curve that a flyer's patrol follows.

use crate::base::math::Vec3;

/// How many samples there are from each point to the next. More is smoother, and makes the search for the nearest
/// sample slower.
const STEPS: u32 = 16;

/// How many samples the whole loop has.
pub(crate) fn samples(points: &[Vec3]) -> u32 {
    points.len() as u32 * STEPS
}

/// The position of a sample. Sample 0 is the first point.
pub(crate) fn at(points: &[Vec3], sample: u32) -> Vec3 {
    let first = (sample / STEPS) as usize + points.len() - 1;
    let t = (sample % STEPS) as f32 / STEPS as f32;
    let [a, b, c, d] = [0, 1, 2, 3].map(|step| points[(first + step) % points.len()]);
    b + ((c - a) + ((a * 2.0 - b * 5.0 + c * 4.0 - d) + ((b - c) * 3.0 + d - a) * t) * t) * (t / 2.0)
}
