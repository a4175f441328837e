//! Guesses at what is wrong with a level, from the ways that exports usually go wrong.

use crate::base::math::{self, Vec3};
use crate::collision::Mesh;
use crate::nav::BodyDef;

/// A triangle is a stray if it is this many times further from the middle than nearly all the rest.
const STRAY: f32 = 20.0;

fn quantile(values: &mut [f32], share: f32) -> f32 {
    *values.select_nth_unstable_by(((values.len() - 1) as f32 * share) as usize, f32::total_cmp).1
}

pub(super) fn warnings(mesh: &Mesh, body: &BodyDef) -> Vec<String> {
    let triangles = &mesh.triangles;
    if triangles.is_empty() {
        return vec!["it has no triangles on the layers that are baked".to_owned()];
    }
    let measure = |of: &dyn Fn(&[Vec3; 3]) -> f32| triangles.iter().map(of).collect::<Vec<f32>>();
    let mut warnings = Vec::new();

    let middle = Vec3::from([0, 1, 2].map(|axis| quantile(&mut measure(&|corners| corners[0][axis]), 0.5)));
    let distances = measure(&|corners| corners.iter().map(|corner| corner.distance(middle)).fold(0.0, math::max));
    let usual = math::max(quantile(&mut distances.clone(), 0.9), 10.0 * body.height);
    let is_core = |at: &usize| distances[*at] <= STRAY * usual;
    // A ground plane reaches far out, but passes under the middle too.
    let spans_middle =
        |[a, b, c]: [Vec3; 3]| (middle - middle.clamp(a.min(b).min(c), a.max(b).max(c))).length() <= usual;
    let is_spike = |corners: [Vec3; 3]| corners.iter().any(|corner| corner.distance(middle) <= usual);
    let is_stray = |at: &usize| !is_core(at) && (!spans_middle(triangles[*at]) || is_spike(triangles[*at]));
    if let Some(at) = (0..triangles.len()).filter(is_stray).max_by_key(|at| distances[*at].to_bits()) {
        warnings.push(format!("triangle {at} is {:.0} m from the rest, and may be a stray", distances[at]));
    }

    let core = || (0..triangles.len()).filter(is_core).map(|at| triangles[at]);
    let (min, max) = core().flatten().fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let (size, edge) = (max - min, quantile(&mut measure(&|[a, b, _]| a.distance(*b)), 0.5));
    if size.max_element() > 250.0 * body.height && size.y > 50.0 * body.height && edge > 5.0 * body.height {
        warnings.push(format!(
            "it is {:.0} m across and {:.0} m high: if it is in centimetres, scale it by 0.01",
            size.max_element(),
            size.y
        ));
    }
    if size.max_element() < body.height {
        warnings.push(format!("it is only {:.2} m across: it may need to be scaled up", size.max_element()));
    }

    let facing = |direction: Vec3| -> f32 {
        let normals = core().map(|[a, b, c]| (b - a).cross(c - a));
        normals.filter(|normal| normal.dot(direction) > 0.7 * normal.length()).map(Vec3::length).sum()
    };
    let [up, down, back] = [Vec3::Y, Vec3::NEG_Y, Vec3::Z].map(facing);
    if back > 1.5 * math::max(up, down) && size.z < size.y {
        warnings.push("most of its faces look along Z: if Z is up in the file, say so when it is read".to_owned());
    } else if down > 3.0 * up {
        warnings.push("most of its level faces look down: they may be reversed".to_owned());
    }
    warnings
}
