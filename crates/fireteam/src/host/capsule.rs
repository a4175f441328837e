//! A body's volume, as shots see it.

use crate::base::math::{self, Vec3};

/// All that is within `radius` of the segment from `base` to `top`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capsule {
    pub(crate) base: Vec3,
    pub(crate) top: Vec3,
    pub(crate) radius: f32,
}

/// How far along a segment a point is nearest to it, from 0 to 1.
fn share_along(from: Vec3, to: Vec3, point: Vec3) -> f32 {
    let span = to - from;
    ((point - from).dot(span) / math::max(span.length_squared(), f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

impl Capsule {
    /// The point of its axis that is nearest to another.
    pub(crate) fn nearest_on_axis(&self, point: Vec3) -> Vec3 {
        self.base + (self.top - self.base) * share_along(self.base, self.top, point)
    }

    /// How far a point is outside it. Inside, that is negative.
    pub(crate) fn gap_to(&self, point: Vec3) -> f32 {
        self.nearest_on_axis(point).distance(point) - self.radius
    }

    /// How far along a segment it is nearest, from 0 to 1, and the gap there.
    pub(crate) fn closest(&self, from: Vec3, to: Vec3) -> (f32, f32) {
        // Seen along the axis, the capsule is a disc. Start from the segment's nearest point to that.
        let axis = (self.top - self.base).normalize_or_zero();
        let across = |point: Vec3| (point - self.base).reject_from_normalized(axis);
        let first_guess = from + (to - from) * share_along(across(from), across(to), Vec3::ZERO);
        let share = share_along(from, to, self.nearest_on_axis(first_guess));
        (share, self.gap_to(from + (to - from) * share))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    #[test]
    fn the_closest_point_of_a_segment_is_as_near_as_any_sample_of_it() {
        let mut rng = Rng::for_test();
        for _ in 0..500 {
            let [base, top, from, to] = [(); 4].map(|()| Vec3::from([(); 3].map(|()| rng.unit() * 6.0)));
            let capsule = Capsule { base, top, radius: 0.3 };
            let samples = (0..=400).map(|step| capsule.gap_to(from + (to - from) * (step as f32 / 400.0)));
            let least = samples.fold(f32::INFINITY, math::min);
            assert!((capsule.closest(from, to).1 - least).abs() < 0.01);
        }
    }
}
