//! Recognises tiles that hold nothing but level planes from edge to edge, as on a large backdrop.
//!
//! All tiles with the same planes bake to the same polygons, so only one of them needs to be baked.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, Vec3Swizzles};

use crate::collision::{Bounds, Level};

/// A level surface that covers a whole tile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Plane {
    height_bits: u32,
    faces_up: bool,
    /// A hash of the shell that the plane is part of, which decides whether a floor is inside a solid.
    shell: u64,
}

/// The planes over the square between two corners, or `None` if there is anything else over it.
pub(super) fn planes(level: &Level, bounds: Bounds) -> Option<BTreeSet<Plane>> {
    let square = bounds.map(|corner| corner.xz().as_dvec2());
    let mut planes = BTreeSet::new();
    // For each edge over the square: how many more triangles of its plane are on one side of it than on the other.
    let mut imbalances = BTreeMap::<_, i32>::new();
    for face in level.touching(bounds) {
        let triangle = face.corners();
        let [a, b, c] = triangle.map(|corner| corner.xz().as_dvec2());
        let edges = [[a, b], [b, c], [c, a]];
        let sides = edges.map(|edge| side(edge, square[0]));
        let covers_corner = sides.iter().all(|side| *side > 0.0) || sides.iter().all(|side| *side < 0.0);
        if !covers_corner && !edges.iter().any(|edge| touches(*edge, square)) {
            continue;
        }
        if triangle.iter().any(|corner| corner.y != triangle[0].y) || side([a, b], c) == 0.0 {
            return None;
        }

        let shell = crate::base::hash::hash(&face.shell());
        let plane = Plane { height_bits: triangle[0].y.to_bits(), faces_up: side([a, b], c) < 0.0, shell };
        planes.insert(plane);
        for edge in edges.into_iter().filter(|edge| touches(*edge, square)) {
            let [from, to] = edge.map(|end| end.to_array().map(f64::to_bits));
            *imbalances.entry((plane, from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
        }
    }
    imbalances.values().all(|imbalance| *imbalance == 0).then_some(planes)
}

fn side([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    (to - from).perp_dot(point - from)
}

pub(super) fn touches(edge: [DVec2; 2], [min, max]: [DVec2; 2]) -> bool {
    let bounds_overlap = edge[0].min(edge[1]).cmple(max).all() && edge[0].max(edge[1]).cmpge(min).all();
    let sides = [min, max, min.with_x(max.x), max.with_x(min.x)].map(|corner| side(edge, corner));
    bounds_overlap && sides.iter().any(|side| *side >= 0.0) && sides.iter().any(|side| *side <= 0.0)
}
