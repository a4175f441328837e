//! The upper level of the search: for each corner, all that a shortest path can go straight on to from there.
//!
//! With this a long path goes from corner to corner, and meets polygons only near its two ends. A vista holds nothing
//! of any traveller or query. After a change of mesh, each is worked out again when it is first needed.

use std::sync::OnceLock;

use glam::DVec2;

use super::search::Key;
use super::{End, Surface};

/// A corner, a point on another area's edge, or a waypoint, as it is seen from a corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    pub(super) at: DVec2,
    /// In voxels.
    pub(super) distance: f32,
    /// As for a root of the search.
    pub(super) key: Key,
    pub(super) polygon: u32,
    pub(super) behind: u32,
    pub(super) turn: Option<bool>,
}

#[derive(Debug)]
pub(super) struct Vista {
    pub(super) sights: Box<[Sight]>,
    /// All that are partly in view, in order.
    polygons: Box<[u32]>,
    /// The box round those.
    bounds: (DVec2, DVec2),
}

impl Vista {
    pub(super) fn new(sights: &[Sight], polygons: &mut Vec<u32>, surface: &Surface) -> Self {
        polygons.sort_unstable();
        polygons.dedup();
        let bounds =
            polygons.iter().map(|polygon| surface.bounds(*polygon)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Self { sights: sights.into(), polygons: polygons[..].into(), bounds: bounds.unwrap_or_default() }
    }

    pub(super) fn shows(&self, end: &End) -> bool {
        end.at.cmpge(self.bounds.0 - 1.0).all()
            && end.at.cmple(self.bounds.1 + 1.0).all()
            && self.polygons.binary_search(&end.polygon).is_ok()
    }
}

/// By corner. `None` is for one that sees too much to keep.
#[derive(Debug, Default)]
pub(in crate::nav) struct Vistas(OnceLock<Box<[OnceLock<Option<Vista>>]>>);

impl Vistas {
    pub(super) fn get(&self, corner: u32, corners: usize, survey: impl FnOnce() -> Option<Vista>) -> Option<&Vista> {
        let all = self.0.get_or_init(|| std::iter::repeat_with(OnceLock::new).take(corners).collect());
        all[corner as usize].get_or_init(survey).as_ref()
    }
}
