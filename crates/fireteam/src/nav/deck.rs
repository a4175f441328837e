//! A deck: a navigation of its own, which moves and turns in the world.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Navigation;
use crate::base::hash::hash;
use crate::base::math::{Flat, Frame, Vec3};
use crate::base::validate::is_place;

/// The cosine of the most that a deck can tilt. Much beyond 45°, its floor cannot be walked as seen from above.
pub(crate) const MIN_DECK_UP: f32 = 0.7;
/// How far outside the box of a deck's triangles a place still goes along with the deck, in metres. With more, a train picks up
/// places on the platform.
const MARGIN: Vec3 = Vec3::splat(0.05);
/// The same, for a place above the deck.
const HEADROOM: f32 = 3.0;
/// A carried place is rounded to this many parts of a metre on its deck. It then comes out the same after every move, so
/// it never drifts. With more, rounding far from the origin can tip it into the next part.
const PARTS_PER_METRE: f32 = 256.0;

/// The images of the origin and of the three axes, or how fast those are changing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Transform {
    origin: Vec3,
    axes: [Vec3; 3],
}

impl Transform {
    fn vector(&self, local: Vec3) -> Vec3 {
        self.axes[0] * local.x + self.axes[1] * local.y + self.axes[2] * local.z
    }

    fn point(&self, local: Vec3) -> Vec3 {
        self.origin + self.vector(local)
    }
}

/// Where a deck is, and how it is moving.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pose {
    place: Transform,
    rate: Transform,
}

impl Pose {
    /// A deck at rest. `up` and `facing` are unit vectors.
    pub(crate) fn new(origin: Vec3, up: Vec3, facing: Vec3) -> Self {
        let Frame { right, up, forward } = Frame::new(up, facing);
        Self { place: Transform { origin, axes: [right, up, -forward] }, rate: Transform::default() }
    }

    /// A pose from the [`parts`](Self::parts) in a file.
    pub(crate) fn from_record(parts: [[f32; 3]; 3]) -> Result<Self, &'static str> {
        let [origin, up, facing] = parts.map(Vec3::from);
        let pose = (up.is_normalized() && facing.is_normalized()).then(|| Self::new(origin, up, facing));
        pose.filter(Self::is_valid).ok_or("a deck's pose is impossible")
    }

    /// What [`new`](Self::new) takes.
    pub(crate) fn parts(&self) -> [Vec3; 3] {
        [self.place.origin, self.place.axes[1], -self.place.axes[2]]
    }

    /// The same place, having got there from `before` in this many seconds.
    pub(crate) fn coming_from(self, before: &Self, seconds: f32) -> Self {
        let origin = (self.place.origin - before.place.origin) / seconds;
        let axes = [0, 1, 2].map(|axis| (self.place.axes[axis] - before.place.axes[axis]) / seconds);
        Self { rate: Transform { origin, axes }, ..self }
    }

    pub(crate) fn at_rest(self) -> Self {
        Self { rate: Transform::default(), ..self }
    }

    pub(crate) fn point_out(&self, local: Vec3) -> Vec3 {
        self.place.point(local)
    }

    pub(crate) fn point_in(&self, point: Vec3) -> Vec3 {
        self.vector_in(point - self.place.origin)
    }

    pub(crate) fn vector_out(&self, local: Vec3) -> Vec3 {
        self.place.vector(local)
    }

    pub(crate) fn vector_in(&self, vector: Vec3) -> Vec3 {
        Vec3::from(self.place.axes.map(|axis| axis.dot(vector)))
    }

    /// A span along the deck's floor, as it is seen from above in the world.
    pub(crate) fn span_out(&self, local: Vec2) -> Vec2 {
        self.place.axes[0].flat() * local.x + self.place.axes[2].flat() * local.y
    }

    /// The inverse of [`span_out`](Self::span_out).
    pub(crate) fn span_in(&self, span: Vec2) -> Vec2 {
        let [x, _, z] = self.place.axes.map(|axis| axis.flat());
        Vec2::new(span.perp_dot(z), x.perp_dot(span)) / x.perp_dot(z)
    }

    /// The velocity of the part of the deck that is at a point.
    pub(crate) fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.rate.point(self.point_in(point))
    }

    pub(crate) fn is_valid(&self) -> bool {
        let [origin, up, facing] = self.parts();
        let is_square = || {
            let square = Self::new(origin, up, facing);
            (0..3).all(|axis| square.place.axes[axis].abs_diff_eq(self.place.axes[axis], 0.01))
        };
        is_place(origin)
            && up.is_normalized()
            && facing.is_normalized()
            && up.y >= MIN_DECK_UP
            && is_square()
            && self.rate.axes.into_iter().chain([self.rate.origin]).all(Vec3::is_finite)
    }
}

/// A deck's navigation, which never changes.
#[derive(Debug)]
pub(crate) struct DeckMesh {
    pub(crate) navigation: Navigation,
    /// What it was opened from, for saves.
    pub(crate) file: Vec<u8>,
    pub(crate) hash: u64,
    /// The box in which places go along with the deck.
    bounds: [Vec3; 2],
}

impl DeckMesh {
    /// Opens what [`Navigation::with_level_to_bytes`] gave, or says why that cannot be a deck.
    pub(crate) fn open(file: &[u8]) -> Result<Arc<Self>, &'static str> {
        let (navigation, _) = Navigation::bake_from_recording(file).ok_or("a deck's navigation is damaged")?;
        if !navigation.devices().is_empty() {
            return Err("a deck cannot have doors or lifts");
        }
        let (min, max) = navigation.triangles().bounds().ok_or("a deck needs triangles")?;
        let space = navigation.space();
        let [a, b] = [min, max].map(|corner| space.point_in("navigation", corner).unwrap_or_default());
        let bounds = [a.min(b) - MARGIN, a.max(b) + MARGIN.with_y(HEADROOM)];
        Ok(Arc::new(Self { navigation, file: file.to_vec(), hash: hash(&file), bounds }))
    }
}

/// One move of a deck, for taking along what those aboard have in mind.
pub(crate) struct Carry<'a> {
    pub(crate) mesh: &'a DeckMesh,
    pub(crate) from: Pose,
    pub(crate) to: Pose,
}

impl Carry<'_> {
    /// Moves a point with the deck, wherever it is.
    pub(crate) fn point(&self, point: &mut Vec3) {
        let local = (self.from.point_in(*point) * PARTS_PER_METRE).round() / PARTS_PER_METRE;
        *point = self.to.point_out(local);
    }

    /// Moves a point with the deck if it is on the deck. A place ashore stays where it is.
    pub(crate) fn place(&self, point: &mut Vec3) {
        let local = self.from.point_in(*point);
        if local.cmpge(self.mesh.bounds[0]).all() && local.cmple(self.mesh.bounds[1]).all() {
            self.point(point);
        }
    }

    /// [`place`](Self::place), for a point that is kept as an array.
    pub(crate) fn array(&self, point: &mut [f32; 3]) {
        let mut moved = Vec3::from(*point);
        self.place(&mut moved);
        *point = moved.into();
    }

    /// Moves a point that is seen from above, and is at about this height.
    pub(crate) fn flat_point(&self, point: &mut Vec2, height: f32) {
        *point = self.to.point_out(self.from.point_in(Vec3::new(point.x, height, point.y))).flat();
    }

    /// Turns a level vector with the deck, and keeps its length.
    pub(crate) fn turn(&self, vector: &mut Vec2) {
        *vector = self.to.span_out(self.from.span_in(*vector)).normalize_or_zero() * vector.length();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilted_pose_undoes_itself_and_knows_how_fast_each_part_goes() {
        let up = Vec3::new(0.1, 1.0, -0.05).normalize();
        let before = Pose::new(Vec3::new(100.0, 2.0, 0.0), up, Vec3::X);
        let pose =
            Pose::new(Vec3::new(101.0, 2.0, 0.0), up, Vec3::new(1.0, 0.0, 0.1).normalize()).coming_from(&before, 0.5);
        let local = Vec3::new(3.0, 1.0, -7.0);
        let point = pose.point_out(local);
        assert!(pose.is_valid() && pose.point_in(point).distance(local) < 1e-4);
        assert!(pose.span_in(pose.span_out(local.flat())).distance(local.flat()) < 1e-4);
        assert!(pose.velocity_at(point).distance((point - before.point_out(local)) / 0.5) < 1e-3);
    }
}
