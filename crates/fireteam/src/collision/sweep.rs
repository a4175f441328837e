//! A moving sphere against triangles.
//!
//! Eight triangles' boxes are tested at once. The few that pass get an exact test in double precision, which
//! grazing contacts along long edges need.

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::DVec3;

use super::bvh::{Lanes, Leaf, Probe, Slabs, WIDTH};
use crate::base::math::{Vec3, bits};

pub(super) struct Sweep<S: Simd> {
    simd: S,
    slabs: Slabs<S>,
    sphere: Sphere,
}

struct Sphere {
    from: DVec3,
    span: DVec3,
    radius: f64,
}

impl<S: Simd> Sweep<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, slabs: Slabs<S>, from: Vec3, span: Vec3, radius: f32) -> Self {
        Self { simd, slabs, sphere: Sphere { from: from.into(), span: span.into(), radius: radius.into() } }
    }

    #[inline(always)]
    fn extent(&self, [a, b, c]: &[Lanes; 3]) -> [Lanes; 2] {
        let a = f32x8::load_array_ref(self.simd, a);
        let b = *b;
        let c = *c;
        [a.min(b).min(c).to_array(), a.max(b).max(c).to_array()]
    }
}

impl<S: Simd> Probe<S> for Sweep<S> {
    #[inline(always)]
    fn meet(&self, leaf: &Leaf) -> (u64, Lanes) {
        let [x, y, z] = &leaf.corners;
        let (near, _) = self.slabs.enter(&[self.extent(x), self.extent(y), self.extent(z)], 1.0);
        let mut met = 0;
        let mut fractions = [0.0; WIDTH];
        for lane in bits(near).filter(|lane| leaf.layers[*lane] != 0) {
            if let Some(fraction) = self.sphere.touch(leaf.triangle(lane).map(DVec3::from)) {
                debug_assert!((0.0..=1.0).contains(&fraction), "a sphere touches within its sweep");
                met |= 1 << lane;
                fractions[lane] = fraction as f32;
            }
        }
        (met, fractions)
    }

    fn normal(&self, triangle: [Vec3; 3], fraction: f32) -> Vec3 {
        let centre = self.sphere.from + self.sphere.span * f64::from(fraction);
        let away = centre - nearest_point(triangle.map(DVec3::from), centre);
        away.try_normalize().unwrap_or_else(|| (-self.sphere.span).normalize_or(DVec3::Y)).as_vec3()
    }
}

impl Sphere {
    /// The fraction at which the sphere first touches the triangle.
    fn touch(&self, triangle: [DVec3; 3]) -> Option<f64> {
        let [a, b, c] = triangle;
        if let Some(normal) = (b - a).cross(c - a).try_normalize() {
            let height = (self.from - a).dot(normal);
            let climb = self.span.dot(normal);
            let gap = height.abs() - self.radius;
            let closing = if height > 0.0 { -climb } else { climb };
            if gap > 0.0 && gap > closing {
                return None;
            }
            let fraction = if gap > 0.0 { gap / closing } else { 0.0 };
            if is_over(triangle, normal, self.from + self.span * fraction) {
                return Some(fraction);
            }
        }
        let rims = edges(triangle).map(|(start, end)| [self.touch_edge(start, end), self.touch_point(start)]);
        rims.into_iter().flatten().flatten().min_by(f64::total_cmp)
    }

    fn touch_point(&self, point: DVec3) -> Option<f64> {
        self.comes_within(self.from - point, self.span)
    }

    fn touch_edge(&self, start: DVec3, end: DVec3) -> Option<f64> {
        let along = (end - start).try_normalize()?;
        let offset = self.from - start;
        let fraction =
            self.comes_within(offset.reject_from_normalized(along), self.span.reject_from_normalized(along))?;
        (0.0..=start.distance(end)).contains(&(offset + self.span * fraction).dot(along)).then_some(fraction)
    }

    /// When `offset + span * fraction` first becomes as short as the radius.
    fn comes_within(&self, offset: DVec3, span: DVec3) -> Option<f64> {
        let excess = offset.length_squared() - self.radius * self.radius;
        let closing = -offset.dot(span);
        if excess <= 0.0 {
            return Some(0.0);
        }
        let discriminant = closing * closing - span.length_squared() * excess;
        (closing > 0.0 && discriminant >= 0.0).then(|| excess / (closing + discriminant.sqrt())).filter(|at| *at <= 1.0)
    }
}

fn edges([a, b, c]: [DVec3; 3]) -> [(DVec3, DVec3); 3] {
    [(a, b), (b, c), (c, a)]
}

/// Whether the point is straight above or below the triangle, whose own normal is given.
fn is_over(triangle: [DVec3; 3], normal: DVec3, point: DVec3) -> bool {
    edges(triangle).iter().all(|(start, end)| (end - start).cross(point - start).dot(normal) >= 0.0)
}

fn nearest_point(triangle: [DVec3; 3], point: DVec3) -> DVec3 {
    let [a, b, c] = triangle;
    if let Some(normal) = (b - a).cross(c - a).try_normalize().filter(|normal| is_over(triangle, *normal, point)) {
        return point - normal * (point - a).dot(normal);
    }
    let on_edges = edges(triangle).map(|(start, end)| {
        let along = (end - start).normalize_or_zero();
        start + along * (point - start).dot(along).clamp(0.0, start.distance(end))
    });
    on_edges.into_iter().min_by(|p, q| p.distance_squared(point).total_cmp(&q.distance_squared(point))).unwrap_or(a)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::collision::test_mesh::random_point;

    const TRIANGLE: [DVec3; 3] = [DVec3::ZERO, DVec3::new(4.0, 0.0, 0.0), DVec3::new(0.0, 0.0, 4.0)];

    #[test]
    fn a_falling_sphere_touches_the_face_an_edge_a_corner_or_nothing() {
        let drop = |x: f64, z: f64| {
            let sphere = Sphere { from: DVec3::new(x, 10.0, z), span: DVec3::NEG_Y * 10.0, radius: 1.0 };
            sphere.touch(TRIANGLE).map(|fraction| (fraction * 1000.0).round())
        };
        assert_eq!(drop(1.0, 1.0), Some(900.0));
        assert_eq!(drop(2.0, -0.6), Some(920.0));
        assert_eq!(drop(-0.48, -0.64), Some(940.0));
        assert_eq!(drop(-0.8, -0.8), None);
    }

    #[test]
    fn a_sphere_is_clear_until_it_touches_at_exactly_its_radius() {
        let mut rng = Rng::for_test();
        for _ in 0..500 {
            let [a, b, c, from, to] = [(); 5].map(|()| random_point(&mut rng, 3.0).as_dvec3());
            let sphere = Sphere { from, span: to - from, radius: 0.1 + f64::from(rng.unit()) };
            let gap = |fraction: f64| {
                let centre = from + sphere.span * fraction;
                nearest_point([a, b, c], centre).distance(centre) - sphere.radius
            };
            match sphere.touch([a, b, c]) {
                Some(0.0) => assert!(gap(0.0) < 1e-9),
                touch => {
                    assert!(touch.is_none_or(|fraction| gap(fraction).abs() < 1e-6));
                    assert!((0..100).all(|step| gap(touch.unwrap_or(1.0) * f64::from(step) / 100.0) > -1e-9));
                }
            }
        }
    }
}
