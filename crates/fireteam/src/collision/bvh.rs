//! An eight-wide bounding volume hierarchy, and the walk through it.
//!
//! Functions that take a `Simd` token are inlined into `dispatch!`, which is what compiles them for each width.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::ray::Ray;
use super::sweep::Sweep;
use crate::base::math::{LARGEST, Vec3, bits, is_sane};
use crate::host::{Cast, Hit};

/// How many children a node has, and how many triangles a leaf has: one for each lane of a vector.
pub(super) const WIDTH: usize = 8;
/// Set in a child's index when it is a leaf's.
pub(super) const LEAF: u32 = 1 << 31;
/// No node is deeper than this, which the builder ensures. More takes a larger stack for each cast.
pub(super) const MAX_DEPTH: usize = 24;
/// The most children that a cast can have waiting to be visited.
pub(super) const STACK: usize = MAX_DEPTH * (WIDTH - 1) + 1;
/// Stands in for the reciprocal of zero. It is finite, so that multiplying it by zero gives no NaN.
const STEEP: f32 = 1e25;
/// Widens a box's span of a cast by more than the rounding of three operations.
pub(super) const SLACK: f32 = 1.000_001;
/// A ray whose squared length is no more than this has no direction, and hits nothing.
const MIN_LENGTH_SQUARED: f32 = 1e-30;

pub(super) type Lanes = [f32; WIDTH];

/// The boxes of up to eight children. A spare lane has an inside-out box, which nothing enters.
#[derive(Debug)]
#[repr(align(32))]
pub(super) struct Node {
    /// The boxes' faces: by axis, then low and high.
    pub(super) planes: [[Lanes; 2]; 3],
    pub(super) children: [u32; WIDTH],
}

/// Up to eight triangles. A spare lane repeats the first, on no layer.
#[derive(Debug)]
#[repr(align(32))]
pub(super) struct Leaf {
    /// The triangles' coordinates: by axis, then corner.
    pub(super) corners: [[Lanes; 3]; 3],
    pub(super) layers: [u32; WIDTH],
    pub(super) triangles: [u32; WIDTH],
}

impl Leaf {
    /// Whether a lane's triangle is on these layers, and is not among the `removed`, which are in order.
    #[inline(always)]
    fn stops(&self, lane: usize, layers: u32, removed: &[u32]) -> bool {
        self.layers[lane] & layers != 0 && removed.binary_search(&self.triangles[lane]).is_err()
    }

    /// The first of the lanes that a probe met that stops it.
    #[inline(always)]
    pub(super) fn any_hit(&self, (met, fractions): (u64, Lanes), layers: u32, removed: &[u32]) -> Option<Hit> {
        let lane = bits(met).find(|lane| self.stops(*lane, layers, removed))?;
        Some(Hit { fraction: fractions[lane], normal: [0.0; 3], triangle: Some(self.triangles[lane]) })
    }

    pub(super) fn triangle(&self, lane: usize) -> [Vec3; 3] {
        [0, 1, 2].map(|corner| Vec3::from([0, 1, 2].map(|axis| self.corners[axis][corner][lane])))
    }
}

/// The hierarchy. Its root is the first node.
#[derive(Debug)]
pub(super) struct Bvh {
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
}

/// A thing that is cast.
pub(super) trait Probe<S: Simd> {
    /// The lanes whose triangles the probe meets, and at what fraction of its length.
    fn meet(&self, leaf: &Leaf) -> (u64, Lanes);

    /// The normal where the probe met this triangle.
    fn normal(&self, triangle: [Vec3; 3], fraction: f32) -> Vec3;
}

/// A cast, set up for testing against boxes that are grown by its radius.
#[derive(Clone, Copy)]
pub(super) struct Slabs<S: Simd> {
    simd: S,
    /// For each axis, whether the cast meets the high plane first.
    backwards: [bool; 3],
    near_origin: [f32; 3],
    far_origin: [f32; 3],
    slope: [f32; 3],
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, from: Vec3, span: Vec3, radius: f32) -> Self {
        let slope = span.recip().clamp(Vec3::splat(-STEEP), Vec3::splat(STEEP));
        let lead = Vec3::splat(radius).copysign(slope);
        Self {
            simd,
            backwards: [slope.x < 0.0, slope.y < 0.0, slope.z < 0.0],
            near_origin: (from + lead).into(),
            far_origin: (from - lead).into(),
            slope: slope.into(),
        }
    }

    /// Where the cast enters and leaves the slabs of one axis.
    #[inline(always)]
    fn axis(&self, planes: &[[Lanes; 2]; 3], axis: usize) -> (f32x8<S>, f32x8<S>) {
        let near = f32x8::load_array_ref(self.simd, &planes[axis][usize::from(self.backwards[axis])]);
        let far = f32x8::load_array_ref(self.simd, &planes[axis][usize::from(!self.backwards[axis])]);
        ((near - self.near_origin[axis]) * self.slope[axis], (far - self.far_origin[axis]) * self.slope[axis])
    }

    /// The boxes that the cast enters by fraction `limit`, and where.
    #[inline(always)]
    pub(super) fn enter(&self, planes: &[[Lanes; 2]; 3], limit: f32) -> (u64, f32x8<S>) {
        let x = self.axis(planes, 0);
        let y = self.axis(planes, 1);
        let z = self.axis(planes, 2);
        let entry = x.0.max(y.0).max(z.0.max(0.0));
        let exit = x.1.min(y.1).min(z.1.min(limit));
        (entry.simd_le(exit * SLACK).to_bitmask(), entry)
    }
}

/// A cast's start and its span, unless it is not finite or is a ray with no length.
#[inline(always)]
pub(super) fn ends(cast: &Cast) -> Option<(Vec3, Vec3)> {
    let from = Vec3::from(cast.from);
    let to = Vec3::from(cast.to);
    let has_size = cast.radius > 0.0 || from.distance_squared(to) > MIN_LENGTH_SQUARED;
    (is_sane(from) && is_sane(to) && cast.radius <= LARGEST && has_size).then_some((from, to - from))
}

impl Bvh {
    #[inline(always)]
    pub(super) fn cast<S: Simd>(&self, simd: S, cast: &Cast, removed: &[u32]) -> Option<Hit> {
        let (from, span) = ends(cast)?;
        if cast.radius > 0.0 {
            let slabs = Slabs::new(simd, from, span, cast.radius);
            self.search(&slabs, &Sweep::new(simd, slabs, from, span, cast.radius), cast, removed)
        } else {
            self.search(&Slabs::new(simd, from, span, 0.0), &Ray::new(simd, from, span), cast, removed)
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&self, slabs: &Slabs<S>, probe: &impl Probe<S>, cast: &Cast, removed: &[u32]) -> Option<Hit> {
        if cast.any_hit {
            self.any(slabs, probe, cast.layers, removed)
        } else {
            self.nearest(slabs, probe, cast.layers, removed)
        }
    }

    #[inline(always)]
    fn any<S: Simd>(&self, slabs: &Slabs<S>, probe: &impl Probe<S>, layers: u32, removed: &[u32]) -> Option<Hit> {
        let mut stack = [0; STACK];
        let mut height = 1;
        while height > 0 {
            height -= 1;
            let child = stack[height];
            if child & LEAF == 0 {
                let node = &self.nodes[child as usize];
                for lane in bits(slabs.enter(&node.planes, 1.0).0) {
                    stack[height] = node.children[lane];
                    height += 1;
                }
                continue;
            }
            let leaf = &self.leaves[(child ^ LEAF) as usize];
            if let Some(hit) = leaf.any_hit(probe.meet(leaf), layers, removed) {
                return Some(hit);
            }
        }
        None
    }

    #[inline(always)]
    fn nearest<S: Simd>(&self, slabs: &Slabs<S>, probe: &impl Probe<S>, layers: u32, removed: &[u32]) -> Option<Hit> {
        // Children that are still to be visited, with where the cast enters them. Of siblings, the nearest is on top.
        let mut stack = [(0, 0.0); STACK];
        let mut height = 1;
        let mut best = (1.0, u32::MAX);
        let mut place = None;
        while height > 0 {
            height -= 1;
            let (child, entry) = stack[height];
            if entry > best.0 * SLACK {
                continue;
            }
            if child & LEAF == 0 {
                let node = &self.nodes[child as usize];
                let (entered, entries) = slabs.enter(&node.planes, best.0);
                let floor = height;
                for lane in bits(entered) {
                    let mut at = height;
                    while at > floor && stack[at - 1].1 < entries[lane] {
                        stack[at] = stack[at - 1];
                        at -= 1;
                    }
                    stack[at] = (node.children[lane], entries[lane]);
                    height += 1;
                }
                continue;
            }
            let leaf = &self.leaves[(child ^ LEAF) as usize];
            let (met, fractions) = probe.meet(leaf);
            for lane in bits(met) {
                let found = (fractions[lane], leaf.triangles[lane]);
                if found < best && leaf.stops(lane, layers, removed) {
                    best = found;
                    place = Some((leaf, lane));
                }
            }
        }
        let (leaf, lane) = place?;
        Some(Hit { fraction: best.0, normal: probe.normal(leaf.triangle(lane), best.0).into(), triangle: Some(best.1) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::collision::test_mesh::{random_mesh, random_point, single};
    use crate::collision::{Level, Mesh};

    #[test]
    fn the_hierarchy_finds_what_testing_every_triangle_does() {
        let mut rng = Rng::for_test();
        let mesh = random_mesh(&mut rng, 300);
        let level = Level::new(&mesh);
        let alone = Vec::from_iter((0..300).map(|at| Level::new(&single(mesh.triangles[at], mesh.layers[at]))));
        let mut hits = 0;
        for at in 0..300 {
            let radius = [0.0, 0.4][at % 2];
            let cast = Cast::sphere(random_point(&mut rng, 12.0), random_point(&mut rng, 12.0), radius);
            let cast = cast.on_layers(1 + at as u32 % 3);
            let each =
                alone.iter().zip(0..).filter_map(|(level, at)| Some(Hit { triangle: Some(at), ..level.cast(&cast)? }));
            let nearest = each.min_by(|a, b| a.fraction.total_cmp(&b.fraction));
            assert_eq!(level.cast(&cast), nearest);
            assert_eq!(level.blocks(&cast), nearest.is_some());
            hits += usize::from(nearest.is_some());
        }
        assert!((50..290).contains(&hits), "{hits}");
    }

    #[test]
    fn of_many_triangles_in_one_place_the_first_wins() {
        let mut mesh = Mesh::new();
        for _ in 0..1000 {
            mesh.push([Vec3::ZERO, Vec3::X, Vec3::Z], 1);
        }
        let hit = Level::new(&mesh).cast(&Cast::ray([0.2, 1.0, 0.2], [0.2, -1.0, 0.2]));
        assert_eq!(hit.unwrap().triangle, Some(0));
    }
}
