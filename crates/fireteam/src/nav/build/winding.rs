//! Tells whether a level is inside out, by looking along the normals of its largest faces.
//!
//! A face that is the right way round has room in front of it, and often a solid's far side close behind it. One that
//! is reversed has these the other way round. A face with room on both sides seldom says anything: one thick box that
//! is inside out is exactly a sealed room.

use std::cmp::Reverse;

use crate::base::math::{self, Vec3};
use crate::collision::{Level, Shell, Shells};
use crate::host::Cast;
use crate::nav::{BakeDef, BodyDef};

/// How many faces are looked at. Each takes up to 16 rays, and fewer may miss every thin solid.
const FACES: usize = 2048;
/// Where on a face the rays start, as shares of the two edges from its first corner.
const SAMPLES: [[f32; 2]; 4] = [[0.33, 0.36], [0.15, 0.17], [0.68, 0.15], [0.17, 0.68]];
/// A face is level if its normal's vertical part is at least this, which is a slope of about 45°.
const LEVEL_NORMAL: f32 = 0.7;
/// Reversed faces must outweigh the right ones by these factors, in area and in number. In real levels that are the right
/// way out, slits and overlapping props reach about 0.5 in both.
const AREA_MAJORITY: f32 = 2.0;
const COUNT_MAJORITY: f32 = 1.25;
/// The share of the area that reversed faces must have. With less, the ducts of an indoor level could be enough.
const LEAST_SHARE: f32 = 0.2;
/// The share of the area that reversed faces over reversed ground must have. An indoor level's thin walls and slabs are
/// such faces.
const LEAST_SHARE_INDOORS: f32 = 0.005;
/// A duct over a ceiling looks like a reversed slab, so slabs count only if this many samples or more are on them.
const LEAST_SLAB_SAMPLES: f32 = 128.0;
/// How far off a face a ray starts, in metres, and as a share of the distance from the origin.
const SKIN: f32 = 1e-3;
const RELATIVE_SKIN: f32 = 1e-6;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    /// The face has room in front, and a solid's far side close behind.
    ThinSolid,
    /// The face looks up at the sky.
    OpenGround,
    /// The face looks up at a ceiling that a body fits under.
    IndoorFloor,
    /// The face has room behind, and another face's front close in front.
    Reversed,
    /// The face is reversed, and so is the ground under the space behind it.
    ReversedIndoors,
    /// The face looks down, with nothing above it and no floor below it: reversed ground, or else a sky or a canopy.
    LoneCeiling,
    Unknown,
}

struct Sample {
    verdict: Verdict,
    area: f32,
    height: f32,
    is_level: bool,
}

/// How many samples there are of some kind, and the area of their faces.
struct Tally {
    count: f32,
    area: f32,
}

impl Tally {
    fn new(samples: &[Sample], includes: impl Fn(&Sample) -> bool) -> Self {
        let included = samples.iter().filter(|sample| includes(sample));
        Self { count: included.clone().count() as f32, area: included.map(|sample| sample.area).sum() }
    }

    fn outweighs(&self, other: &Self, least_area: f32) -> bool {
        self.count > COUNT_MAJORITY * other.count && self.area > AREA_MAJORITY * other.area && self.area > least_area
    }
}

/// Judges the faces of `own`, among the triangles of `whole`, which has them too.
pub(super) fn is_inside_out(own: &Level, whole: &Level, def: &BakeDef) -> bool {
    use Verdict::{IndoorFloor, LoneCeiling, OpenGround, Reversed, ReversedIndoors, ThinSolid};
    let smallest = def.bodies.iter().min_by(|a, b| a.crouched.total_cmp(&b.crouched));
    // Flight and a game's own polygons do not depend on which side is the front.
    let Some(body) = smallest.filter(|_| !def.is_navmesh) else { return false };
    let samples = sample_faces(own, whole, body);
    let whole_area = Tally::new(&samples, |_| true).area;

    let grounded = samples.iter().filter(|sample| matches!(sample.verdict, ThinSolid | OpenGround | IndoorFloor));
    let sky_height = grounded.map(|sample| sample.height + body.height).reduce(math::max).unwrap_or(f32::MAX);
    let right = Tally::new(&samples, |sample| matches!(sample.verdict, ThinSolid | OpenGround));
    let reversed = Tally::new(&samples, |sample| match sample.verdict {
        Reversed | ReversedIndoors => true,
        LoneCeiling => sample.height < sky_height,
        _ => false,
    });

    // The ceilings of an indoor level pass for open ground when it is reversed, so there only thin solids can tell.
    let right_indoors = Tally::new(&samples, |sample| sample.verdict == ThinSolid);
    let slabs = Tally::new(&samples, |sample| sample.verdict == ReversedIndoors && sample.is_level);
    let counts = |sample: &Sample| !sample.is_level || slabs.count >= LEAST_SLAB_SAMPLES;
    let reversed_indoors = Tally::new(&samples, |sample| sample.verdict == ReversedIndoors && counts(sample));
    reversed.outweighs(&right, LEAST_SHARE * whole_area)
        || reversed_indoors.outweighs(&right_indoors, LEAST_SHARE_INDOORS * whole_area)
}

fn sample_faces(own: &Level, whole: &Level, body: &BodyDef) -> Vec<Sample> {
    let triangles = &own.mesh().triangles;
    let [min, max] = whole.bounds();
    let probe = Probe { level: whole, body, level_height: max.y - min.y + body.height };
    let hollows_are_solids = hollows_lean_on_each_other(own.shells());

    let mut by_area: Vec<(Reverse<u32>, u32)> =
        triangles.iter().map(|triangle| Reverse(area_normal(*triangle).length().to_bits())).zip(0..).collect();
    by_area.sort_unstable();
    let mut samples = Vec::new();
    for (_, index) in by_area.into_iter().filter(|(_, index)| !own.shells().is_double_sided(*index)).take(FACES) {
        let [a, b, c] = triangles[index as usize];
        let Some(normal) = area_normal([a, b, c]).try_normalize() else { continue };
        let area = area_normal([a, b, c]).length();
        let shell = own.shells().of(index);
        for [towards_b, towards_c] in SAMPLES {
            let point = a + (b - a) * towards_b + (c - a) * towards_c;
            let verdict = match probe.judge(point, normal) {
                _ if hollows_are_solids && shell.is_some_and(Shell::is_closed_hollow) => Verdict::Reversed,
                // This is a slit between two thick solids.
                Verdict::Reversed | Verdict::ReversedIndoors if shell.is_some_and(Shell::faces_outwards) => {
                    Verdict::Unknown
                }
                verdict => verdict,
            };
            samples.push(Sample { verdict, area, height: point.y, is_level: normal.y.abs() >= LEVEL_NORMAL });
        }
    }
    samples
}

/// Whether there are more hollows than solids, and the largest has another against its outside. Solids stand on each
/// other, and sealed rooms seldom do.
fn hollows_lean_on_each_other(shells: &Shells) -> bool {
    let hollows = || shells.all().filter(|shell| shell.is_closed_hollow());
    let Some(largest) = hollows().max_by_key(|shell| shell.bounds_volume().to_bits()) else { return false };
    let solids = shells.all().filter(|shell| shell.faces_outwards()).count();
    // The largest may be a skybox.
    hollows().count() - 1 > solids
        && hollows().any(|other| {
            let touches = other.min.cmple(largest.max + SKIN).all() && other.max.cmpge(largest.min - SKIN).all();
            touches && !largest.bounds_contain(other.min.midpoint(other.max))
        })
}

/// A vector along the triangle's normal, twice as long as the triangle's area.
fn area_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// The side of a face that a ray meets.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Front,
    Back,
    /// The face is part of a surface that has a face on each side.
    Both,
}

struct Probe<'a> {
    level: &'a Level,
    body: &'a BodyDef,
    /// A vertical ray of this length leaves the level.
    level_height: f32,
}

impl Probe<'_> {
    fn judge(&self, point: Vec3, normal: Vec3) -> Verdict {
        let is_level = normal.y.abs() >= LEVEL_NORMAL;
        let room = if is_level { self.body.crouched } else { 2.0 * self.body.radius };
        match (self.look(point, normal * room), self.look(point, -normal * room)) {
            (None, Some(Side::Back)) => Verdict::ThinSolid,
            (Some(Side::Front), None) => {
                match self.look(point - normal * room / 2.0, Vec3::NEG_Y * self.level_height) {
                    Some(Side::Back) => Verdict::ReversedIndoors,
                    _ => Verdict::Reversed,
                }
            }
            (None, None) if is_level => self.judge_by_sky(point, normal.y > 0.0),
            _ => Verdict::Unknown,
        }
    }

    fn judge_by_sky(&self, point: Vec3, faces_up: bool) -> Verdict {
        let up = Vec3::Y * self.level_height;
        let is_under_sky = self.look(point, up).is_none();
        match (faces_up, is_under_sky) {
            (true, true) => Verdict::OpenGround,
            (true, false) => Verdict::IndoorFloor,
            (false, true) if matches!(self.look(point, -up), None | Some(Side::Back)) => Verdict::LoneCeiling,
            (false, _) => Verdict::Unknown,
        }
    }

    /// What is first in the way from a point on a face.
    fn look(&self, point: Vec3, reach: Vec3) -> Option<Side> {
        let skin = SKIN + RELATIVE_SKIN * point.abs().max_element();
        let (_, face) = self.level.cast_for_face(&Cast::ray(point + reach.normalize() * skin, point + reach))?;
        if face.is_double_sided() {
            return Some(Side::Both);
        }
        let normal = area_normal(face.corners());
        Some(if normal.dot(reach) < 0.0 { Side::Front } else { Side::Back })
    }
}
