//! Checks a place on the mesh that has come from a save.

use super::{Ground, NavLocation};
use crate::nav::tile::MAX_CELLS;

impl Ground<'_> {
    /// Whether a location could be on this mesh.
    pub(crate) fn has(&self, location: NavLocation) -> bool {
        // The last tile may start at the limit.
        let is_in_range = location.at.abs().max_element() <= 2.0 * f64::from(MAX_CELLS);
        is_in_range && (location.polygon as usize) < self.navmesh.polygons.len()
    }
}
