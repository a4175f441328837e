//! Guesses at what is wrong with a level, from the ways that exports usually go wrong.

use crate::base::math::{self, Vec3};
use crate::collision::Mesh;
use crate::nav::BodyDef;

// Each threshold below trades missed mistakes against warnings about levels that are as they were meant to be.

/// A triangle is a stray if it is this many times further from the middle than nearly all the rest.
const STRAY: f32 = 20.0;
/// The share of the triangles that counts as nearly all.
const NEARLY_ALL: f32 = 0.9;
/// The least radius that a level is taken to have when looking for strays, in body heights.
const LEAST_RADIUS: f32 = 10.0;
/// A level may be in centimetres if its width, its height and its median edge all exceed these, in body heights.
const HUGE_WIDTH: f32 = 250.0;
const HUGE_HEIGHT: f32 = 50.0;
const HUGE_EDGE: f32 = 5.0;
/// A face looks along an axis if the cosine between its normal and the axis is above this, which is about 45°.
const FACING_COSINE: f32 = 0.7;
/// Z may be up if the area that looks along Z is this many times the area that looks up or down.
const Z_UP_MAJORITY: f32 = 1.5;
/// The faces may be reversed if the area that looks down is this many times the area that looks up.
const REVERSED_MAJORITY: f32 = 3.0;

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
    let usual = math::max(quantile(&mut distances.clone(), NEARLY_ALL), LEAST_RADIUS * body.height);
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
    let size = max - min;
    let edge = quantile(&mut measure(&|[a, b, _]| a.distance(*b)), 0.5);
    if size.max_element() > HUGE_WIDTH * body.height
        && size.y > HUGE_HEIGHT * body.height
        && edge > HUGE_EDGE * body.height
    {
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
        normals.filter(|normal| normal.dot(direction) > FACING_COSINE * normal.length()).map(Vec3::length).sum()
    };
    let [up, down, back] = [Vec3::Y, Vec3::NEG_Y, Vec3::Z].map(facing);
    if back > Z_UP_MAJORITY * math::max(up, down) && size.z < size.y {
        warnings.push("most of its faces look along Z: if Z is up in the file, say so when it is read".to_owned());
    } else if down > REVERSED_MAJORITY * up {
        warnings.push("most of its level faces look down: they may be reversed".to_owned());
    }
    warnings
}
