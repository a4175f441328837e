//! Arithmetic that gives the same bits on every machine.
//!
//! Inside the library, lengths are metres, angles are radians, Y is up and the axes are right-handed.

pub(crate) use glam::Vec3;
pub(crate) use libm::{atan2f as atan2, cosf as cos, sincosf as sin_cos};

use std::f32::consts::{PI, TAU};

/// The largest size of any coordinate or setting. Products of three such numbers still fit in an `f32`.
pub(crate) const LARGEST: f32 = 1e9;

/// Two unit vectors are parallel if the square of the sine between them is no more than this.
const PARALLEL_SINE_SQUARED: f32 = 1e-6;

/// A direction whose tangent from the vertical is no more than this has no yaw. With less, rounding would swing the yaw about.
const VERTICAL_TANGENT: f32 = 1e-4;

/// `f32::min` may return either zero when given 0 and -0. This always returns the first.
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// See [`min`].
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// Whether the point is finite and within [`LARGEST`].
pub(crate) fn is_sane(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(LARGEST)).all()
}

/// At least the gap between neighbouring coordinates at a point, and at most twice that. It is 3.6 cm at 300 km.
pub(crate) fn resolution(point: Vec3) -> f32 {
    point.abs().to_array().into_iter().fold(0.0, max) * f32::EPSILON
}

/// The same angle within half a turn of zero, given one within a turn and a half.
pub(crate) fn wrap(angle: f32) -> f32 {
    match angle {
        _ if angle > PI => angle - TAU,
        _ if angle < -PI => angle + TAU,
        _ => angle,
    }
}

/// The angle between two vectors, which stays accurate when it is small.
pub(crate) fn angle_between(a: Vec3, b: Vec3) -> f32 {
    atan2(a.cross(b).length(), a.dot(b))
}

/// The positions of a mask's set bits, lowest first.
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// For seeing a point from above.
pub(crate) trait Flat {
    /// X and Z.
    fn flat(self) -> glam::Vec2;
}

impl Flat for Vec3 {
    fn flat(self) -> glam::Vec2 {
        glam::Vec2::new(self.x, self.z)
    }
}

/// Three perpendicular unit vectors.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(crate) right: Vec3,
    pub(crate) up: Vec3,
    pub(crate) forward: Vec3,
}

impl Frame {
    /// The frame with this `up` whose `forward` is nearest to `facing`. Both are unit vectors.
    pub(crate) fn new(up: Vec3, facing: Vec3) -> Self {
        if up == Vec3::Y && facing.y == 0.0 {
            return Self { right: Vec3::new(-facing.z, 0.0, facing.x), up, forward: facing };
        }
        // A mount that looks straight along its own axis has no forward of its own.
        let right = [facing, Vec3::Y]
            .map(|hint| hint.cross(up))
            .into_iter()
            .find(|right| right.length_squared() > PARALLEL_SINE_SQUARED);
        let right = right.unwrap_or_else(|| Vec3::NEG_Z.cross(up)).normalize();
        Self { right, up, forward: up.cross(right) }
    }

    /// The frame turned to the right by `yaw`, then upwards by `pitch`.
    pub(crate) fn turned(&self, yaw: f32, pitch: f32) -> Self {
        if yaw == 0.0 && pitch == 0.0 {
            return *self;
        }
        let (sin_yaw, cos_yaw) = sin_cos(yaw);
        let (sin_pitch, cos_pitch) = sin_cos(pitch);
        let level = self.forward * cos_yaw + self.right * sin_yaw;
        Self {
            right: self.right * cos_yaw - self.forward * sin_yaw,
            up: self.up * cos_pitch - level * sin_pitch,
            forward: level * cos_pitch + self.up * sin_pitch,
        }
    }

    /// The yaw and pitch that point along `direction`. Along `up` itself any yaw does, and the yaw is `None`.
    pub(crate) fn angles(&self, direction: Vec3) -> (Option<f32>, f32) {
        let right = direction.dot(self.right);
        let up = direction.dot(self.up);
        let forward = direction.dot(self.forward);
        let level = (right * right + forward * forward).sqrt();
        ((level > VERTICAL_TANGENT * up.abs()).then(|| atan2(right, forward)), atan2(up, level))
    }

    /// An offset given as right, up and forward.
    pub(crate) fn offset(&self, offset: Vec3) -> Vec3 {
        self.right * offset.x + self.up * offset.y + self.forward * offset.z
    }
}

/// The widest vector instructions that this machine has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Widest(pub(crate) fearless_simd::Level);

impl Default for Widest {
    fn default() -> Self {
        Self(fearless_simd::Level::new())
    }
}

/// A ray to a position goes this many metres above it, since a position is often on a floor, which would stop the ray.
pub(crate) const OFF_SURFACE: f32 = 0.1;

/// The speed below which an ally counts as standing still, in metres a second. With more, one who is only slowing down
/// would hold up a shot or a claim.
pub(crate) const STANDING: f32 = 0.5;

/// The height at `x` of the straight lines through some points. It is level before the first and after the last.
pub(crate) fn curve(x: f32, points: &[[f32; 2]]) -> f32 {
    match points.iter().position(|[next_x, _]| x < *next_x) {
        Some(0) => points[0][1],
        Some(next) => {
            let [[from_x, from_y], [to_x, to_y]] = [points[next - 1], points[next]];
            from_y + (to_y - from_y) * (x - from_x) / (to_x - from_x)
        }
        None => points[points.len() - 1][1],
    }
}
