//! The upper level of the search: for each corner, all that a shortest path can go straight on to from there.
//!
//! With this a long path goes from corner to corner, and meets polygons only near its two ends. A vista holds nothing
//! of any traveller or query. After a change of mesh, each is worked out again when it is first needed.

use std::cmp::Ordering;
use std::sync::OnceLock;

use glam::{DVec2, Vec2};

use super::search::Key;
use super::surface::Vertex;
use super::{End, Surface};

/// A corner, a point on another area's edge, or a waypoint, as it is seen from a corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    pub(super) at: DVec2,
    /// As for a root of the search.
    pub(super) key: Key,
    pub(super) polygon: u32,
    pub(super) behind: u32,
    pub(super) turn: Option<bool>,
}

/// The sight of a corner, in less than half the room. A long search spends most of its time waiting to read these.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glimpse {
    pub(super) at: Vec2,
    /// The corner, above two bits for the turn.
    packed: u32,
    polygon: u32,
    behind: u32,
}

impl Glimpse {
    fn of(sight: &Sight) -> Option<Self> {
        let Key::Corner(corner) = sight.key else { return None };
        let packed = corner << 2 | sight.turn.map_or(0, |to_left| 2 | u32::from(to_left));
        Some(Self { at: sight.at.as_vec2(), packed, polygon: sight.polygon, behind: sight.behind })
    }

    pub(super) fn sight(&self) -> Sight {
        let (key, turn) = (Key::Corner(self.packed >> 2), (self.packed & 2 != 0).then_some(self.packed & 1 != 0));
        Sight { at: self.at.into(), key, polygon: self.polygon, behind: self.behind, turn }
    }
}

#[derive(Debug)]
pub(super) struct Vista {
    /// First those that only a turn to the left leads to, and last those that only a turn to the right does.
    corners: Box<[Glimpse]>,
    /// Where the first of those end, and the last start.
    sides: [u16; 2],
    /// The sights that are not of corners.
    pub(super) others: Box<[Sight]>,
    /// All that are partly in view.
    polygons: Box<[u32]>,
    /// The box round those.
    bounds: (Vec2, Vec2),
}

impl Vista {
    pub(super) fn new(
        corner: &Vertex,
        sights: &mut Vec<Sight>,
        polygons: &mut Vec<u32>,
        surface: &Surface,
    ) -> Option<Self> {
        // A path that leaves a corner in any other direction need not have come to it.
        let side = |at: DVec2| match [true, false].map(|left| corner.is_passed(at - corner.at.as_dvec2(), left)) {
            [false, false] => None,
            [left, right] => Some(right.cmp(&left)),
        };
        sights.retain(|sight| side(sight.at).is_some() || matches!(sight.key, Key::Waypoint(_)));
        sights.sort_by_key(|sight| side(sight.at));
        polygons.sort_unstable();
        polygons.dedup();
        let corners: Box<[_]> = sights.iter().filter_map(Glimpse::of).collect();
        let start = |from| u16::try_from(corners.partition_point(|glimpse| side(glimpse.at.into()) < Some(from))).ok();
        let bounds =
            polygons.iter().map(|polygon| surface.bounds(*polygon)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Some(Self {
            sides: [start(Ordering::Equal)?, start(Ordering::Greater)?],
            corners,
            others: sights.iter().filter(|sight| Glimpse::of(sight).is_none()).copied().collect(),
            polygons: polygons[..].into(),
            bounds: bounds.map_or_else(Default::default, |(min, max)| (min.as_vec2() - 1.0, max.as_vec2() + 1.0)),
        })
    }

    /// The corners that a turn to the left, or to the right, can lead to.
    pub(super) fn after(&self, turn: Option<bool>) -> &[Glimpse] {
        let [left, right] = self.sides.map(usize::from);
        turn.map_or(&self.corners, |to_left| if to_left { &self.corners[..right] } else { &self.corners[left..] })
    }

    pub(super) fn shows(&self, end: &End) -> bool {
        // Reading them all is quicker than a binary search, whose reads wait on each other.
        end.at.as_vec2().cmpge(self.bounds.0).all()
            && end.at.as_vec2().cmple(self.bounds.1).all()
            && self.polygons.iter().fold(false, |found, polygon| found | (*polygon == end.polygon))
    }
}

/// By corner. `None` is for one that sees too much to keep.
#[derive(Debug, Default)]
pub(in crate::nav) struct Vistas(OnceLock<Box<[OnceLock<Option<Vista>>]>>);

impl Vistas {
    /// Reads a little of a corner's, to bring it into the cache.
    pub(super) fn touch(&self, corner: u32) -> Option<u32> {
        Some(self.0.get()?[corner as usize].get()?.as_ref()?.sides[0].into())
    }

    pub(super) fn get(&self, corner: u32, corners: usize, survey: impl FnOnce() -> Option<Vista>) -> Option<&Vista> {
        let all = self.0.get_or_init(|| std::iter::repeat_with(OnceLock::new).take(corners).collect());
        all[corner as usize].get_or_init(survey).as_ref()
    }
}
