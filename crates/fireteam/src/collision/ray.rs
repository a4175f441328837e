//! A ray against eight triangles at once.
//!
//! Space is sheared until the ray runs along an axis, which leaves a test in two dimensions. An edge's sum is then
//! exactly opposite in the two triangles that share it, so no ray slips between them.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::bvh::{Lanes, Leaf, Probe};
use crate::base::math::Vec3;

#[derive(Clone, Copy)]
pub(super) struct Ray<S: Simd> {
    simd: S,
    span: Vec3,
    /// The axes, with the one that the ray most follows last. The next two fields are in this order.
    axes: [u8; 3],
    origin: [f32; 3],
    shear: [f32; 3],
}

/// Where a ray's line meets the planes of eight triangles. Each fraction is `dividend / divisor`.
struct Piercing<S: Simd> {
    /// The lanes whose triangles the line passes through.
    inside: mask32x8<S>,
    dividend: f32x8<S>,
    divisor: f32x8<S>,
}

impl<S: Simd> Ray<S> {
    /// `span` must not be zero.
    #[inline(always)]
    pub(super) fn new(simd: S, from: Vec3, span: Vec3) -> Self {
        debug_assert!(span != Vec3::ZERO, "a ray has a direction");
        let from = from.to_array();
        let parts = span.to_array();
        let size = span.abs();
        // Worked out with no branch, since rays come in all directions.
        let is_z = (size.z > size.x) & (size.z > size.y);
        let main = usize::from(is_z) * 2 + usize::from(!is_z & (size.y > size.x));
        let (a, b) = [(1, 2), (2, 0), (0, 1)][main];
        Self {
            simd,
            span,
            axes: [a as u8, b as u8, main as u8],
            origin: [from[a], from[b], from[main]],
            shear: [parts[a] / parts[main], parts[b] / parts[main], 1.0 / parts[main]],
        }
    }

    /// One corner of each triangle: its offset across the ray, and how far it lies along the main axis.
    #[inline(always)]
    fn corner(&self, leaf: &Leaf, corner: usize) -> [f32x8<S>; 3] {
        let x = f32x8::load_array_ref(self.simd, &leaf.corners[usize::from(self.axes[0])][corner]) - self.origin[0];
        let y = f32x8::load_array_ref(self.simd, &leaf.corners[usize::from(self.axes[1])][corner]) - self.origin[1];
        let z = f32x8::load_array_ref(self.simd, &leaf.corners[usize::from(self.axes[2])][corner]) - self.origin[2];
        [x - z * self.shear[0], y - z * self.shear[1], z]
    }

    #[inline(always)]
    fn pierce(&self, leaf: &Leaf) -> Piercing<S> {
        let a = self.corner(leaf, 0);
        let b = self.corner(leaf, 1);
        let c = self.corner(leaf, 2);
        let u = c[0] * b[1] - c[1] * b[0];
        let v = a[0] * c[1] - a[1] * c[0];
        let w = b[0] * a[1] - b[1] * a[0];
        let inside = u.min(v).min(w).simd_ge(0.0) | u.max(v).max(w).simd_le(0.0);
        Piercing { inside, dividend: (u * a[2] + v * b[2] + w * c[2]) * self.shear[2], divisor: u + v + w }
    }

    /// The lanes that [`meet`](Probe::meet) may give. Most leaves have none, and this finds that out sooner.
    #[inline(always)]
    pub(super) fn crosses(&self, leaf: &Leaf) -> u64 {
        self.pierce(leaf).inside.to_bitmask()
    }
}

impl<S: Simd> Probe<S> for Ray<S> {
    #[inline(always)]
    fn meet(&self, leaf: &Leaf) -> (u64, Lanes) {
        let Piercing { inside, dividend, divisor } = self.pierce(leaf);
        // A triangle that is seen edge on gives 0 / 0, which fails both comparisons.
        let fraction = dividend / divisor + 0.0;
        ((inside & fraction.simd_ge(0.0) & fraction.simd_le(1.0)).to_bitmask(), fraction.to_array())
    }

    fn normal(&self, [a, b, c]: [Vec3; 3], _fraction: f32) -> Vec3 {
        let normal = (b - a).cross(c - a).normalize_or(self.span.normalize());
        if normal.dot(self.span) > 0.0 { -normal } else { normal }
    }
}

#[cfg(test)]
mod tests {
    use crate::base::rng::Rng;
    use crate::collision::test_mesh::{random_point, single};
    use crate::collision::{Level, Mesh};
    use crate::host::Cast;

    #[test]
    fn a_ray_hits_just_where_it_passes_through_a_triangle() {
        let mut rng = Rng::for_test();
        for _ in 0..2000 {
            let [a, b, c, direction] = [(); 4].map(|()| random_point(&mut rng, 5.0));
            let [u, v, fraction] = [(); 3].map(|()| 1.4 * rng.unit() - 0.2);
            let normal = (b - a).cross(c - a);
            let margins = [u, v, 1.0 - u - v, fraction, 1.0 - fraction];
            let is_grazing = normal.length() < 2.0 || normal.normalize().dot(direction).abs() < 0.5;
            if is_grazing || margins.iter().any(|margin| margin.abs() < 0.01) {
                continue;
            }
            let from = a + (b - a) * u + (c - a) * v - direction * fraction;
            let hit = Level::new(&single([a, b, c], 1)).cast(&Cast::ray(from, from + direction));
            assert_eq!(hit.is_some(), margins.iter().all(|margin| *margin > 0.0));
            if let Some(hit) = hit {
                assert!((hit.fraction - fraction).abs() < 1e-3);
                let facing = -normal.normalize() * normal.dot(direction).signum();
                assert!(facing.distance(hit.normal.into()) < 1e-3);
            }
        }
    }

    #[test]
    fn no_ray_gets_out_of_a_box_through_an_edge() {
        let mut rng = Rng::for_test();
        let mut mesh = Mesh::new();
        mesh.add_box([-1.3; 3], [1.7; 3], 1).unwrap();
        let level = Level::new(&mesh);
        for [a, b, c] in mesh.triangles.repeat(50) {
            let from = random_point(&mut rng, 1.0);
            for (start, end) in [(a, b), (b, c), (c, a)] {
                let on_edge = start + (end - start) * rng.unit();
                assert!(level.blocks(&Cast::ray(from, from + (on_edge - from) * 2.0)));
            }
        }
    }
}
