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

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: [Vec3; 4] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z];

    #[test]
    fn the_curve_goes_through_each_point_and_bulges_between_them() {
        for (index, point) in (0..).zip(SQUARE) {
            assert_eq!(at(&SQUARE, index * STEPS), point);
        }
        // Halfway, Catmull-Rom weighs the four points by -1/16, 9/16, 9/16 and -1/16.
        assert!(at(&SQUARE, STEPS / 2).distance(Vec3::new(0.625, 0.0, 0.625)) < 1e-6);
    }

    #[test]
    fn the_loop_has_no_kink_even_where_it_closes() {
        let count = samples(&SQUARE);
        let heading = |sample: u32| (at(&SQUARE, (sample + 1) % count) - at(&SQUARE, sample % count)).normalize();
        for sample in 0..count {
            assert!(heading(sample).dot(heading(sample + 1)) > 0.95);
        }
    }

    #[test]
    fn a_loop_of_one_point_stays_there() {
        assert_eq!(at(&[Vec3::Y], STEPS / 2), Vec3::Y);
    }
}
