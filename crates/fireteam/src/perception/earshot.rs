//! The ways that a sound can take to an ear: straight, or with one bend over or round what is between.

use crate::base::math::OFF_SURFACE;
use crate::base::math::{self, Vec3};

/// Through a solid, a sound carries this share of its range in the open, and never more than this many metres. More would
/// let agents hear through thick walls.
const MUFFLED_SHARE: f32 = 0.25;
const MUFFLED_METRES: f32 = 1.5;
/// How far a way bends aside to pass a small thing, such as a pillar or a crate, in metres.
const SMALL_BEND: f32 = 1.2;

/// A sound that is near enough to an ear to be heard if nothing is between them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Earshot {
    pub(crate) ear: Vec3,
    pub(crate) source: Vec3,
    /// How much longer than the straight line its way may be.
    spare: f32,
    /// Whether it is so near that it is heard through anything.
    pub(crate) is_close: bool,
}

impl Earshot {
    /// `distance` is between the listener and the sound, and `range` is how far the listener hears it in the open.
    pub(crate) fn new(ear: Vec3, source: Vec3, distance: f32, range: f32) -> Self {
        // The sound of something that has hit a floor or a wall starts just clear of that.
        let source = (source + Vec3::Y * OFF_SURFACE).move_towards(ear, OFF_SURFACE);
        let is_close = distance <= math::min(MUFFLED_SHARE * range, MUFFLED_METRES);
        Self { ear, source, spare: range - distance, is_close }
    }

    /// The points at which it could bend and still be in range: over a low thing, round a small one, or round a corner. Each comes
    /// with whether it is a corner.
    pub(crate) fn bends(&self) -> impl Iterator<Item = (Vec3, bool)> {
        let middle = self.ear.midpoint(self.source);
        let direct = self.ear.distance(self.source);
        let side = (self.source - self.ear).cross(Vec3::Y).normalize_or(Vec3::X);
        let corner = side * (direct / 2.0);
        let offsets = [Vec3::Y * SMALL_BEND, side * SMALL_BEND, side * -SMALL_BEND, corner, -corner];
        let is_in_range =
            move |bend: &Vec3| bend.distance(self.ear) + bend.distance(self.source) <= direct + self.spare;
        let bends = offsets.map(|offset| middle + offset).into_iter().zip([false, false, false, true, true]);
        bends.filter(move |(bend, _)| is_in_range(bend))
    }
}
