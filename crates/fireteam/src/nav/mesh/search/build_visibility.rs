//! Builds a corner's edges in the visibility graph, by following all of its intervals to their ends.

use super::{Key, Root, Run, Search};
use crate::base::math::Vec3;
use crate::nav::mesh::visibility::VisibleSet;
use crate::nav::mesh::{Endpoint, Ground, NONE};

/// A corner that sees through more intervals than this has no visible set, and is expanded polygon by polygon. More
/// speeds up searches over wide open ground, and takes more memory.
const MAX_INTERVALS: usize = 1500;

impl Search {
    /// Builds the visible sets of these corners ahead of need.
    pub(in crate::nav) fn prepare(&mut self, ground: &Ground<'_>, corners: std::ops::Range<u32>) {
        for corner in corners {
            self.visible_set(ground, corner);
        }
    }

    pub(super) fn visible_set<'a>(&mut self, ground: &Ground<'a>, corner: u32) -> Option<&'a VisibleSet> {
        let build = || self.builder.get_or_insert_default().build_visible_set(ground, corner);
        ground.visibility.get(corner, build)
    }

    fn build_visible_set(&mut self, ground: &Ground<'_>, corner: u32) -> Option<VisibleSet> {
        let vertex = ground.navmesh.corners[corner as usize];
        let at = vertex.at.into();
        let polygon = vertex.polygon;
        let root = Root { at, cost: 0.0, key: Key::Start, parent: NONE, polygon, behind: NONE, turn: None, link: NONE };
        self.nodes.clear();
        self.found_edges.clear();
        self.polygons.clear();
        let goal = Endpoint { position: Vec3::ZERO, at, polygon: NONE, waypoint: NONE };
        let mut run = Run { search: self, ground, goal, bound: f64::INFINITY, weight: 1.0, is_building: true };
        run.expand_root(0, &root, polygon, NONE, 0);
        let mut is_complete = false;
        for _ in 0..MAX_INTERVALS {
            let Some(node) = run.search.nodes.pop() else {
                is_complete = true;
                break;
            };
            run.expand_interval(&node, &root);
        }

        self.polygons.sort_unstable();
        self.polygons.dedup();
        let beyond =
            self.found_edges.iter().filter(|edge| matches!(edge.key, Key::Crossing(..))).map(|edge| edge.polygon);
        ground.visibility.watch(corner, self.polygons.iter().copied().chain(beyond), ground.navmesh);
        if is_complete { VisibleSet::new(&vertex, &mut self.found_edges, &self.polygons, ground.navmesh) } else { None }
    }
}
