//! Works out a corner's vista, by following all of its cones to their ends.

use super::{Key, Root, Run, Search};
use crate::base::math::Vec3;
use crate::nav::mesh::vista::Vista;
use crate::nav::mesh::{End, Ground, NONE};

/// A corner that sees through more cones than this has no vista.
const MAX_CONES: usize = 1500;

impl Search {
    /// Works out the vistas of these corners ahead of need.
    pub(in crate::nav) fn prepare(&mut self, ground: &Ground<'_>, corners: std::ops::Range<u32>) {
        corners.for_each(|corner| _ = self.vista(ground, corner));
    }

    pub(super) fn vista<'a>(&mut self, ground: &Ground<'a>, corner: u32) -> Option<&'a Vista> {
        ground
            .vistas
            .get(corner, ground.surface.corners.len(), || self.surveyor.get_or_insert_default().survey(ground, corner))
    }

    fn survey(&mut self, ground: &Ground<'_>, corner: u32) -> Option<Vista> {
        let vertex = ground.surface.corners[corner as usize];
        let (at, polygon) = (vertex.at.into(), vertex.polygon);
        let root = Root { at, cost: 0.0, key: Key::Start, parent: NONE, polygon, behind: NONE, turn: None, link: NONE };
        self.nodes.clear();
        self.sights.clear();
        self.polygons.clear();
        let goal = End { position: Vec3::ZERO, at, polygon: NONE, waypoint: NONE };
        let mut run = Run { search: self, ground, goal, bound: f64::INFINITY, is_survey: true };
        run.look_round(0, &root, polygon, NONE, 0);
        for _ in 0..MAX_CONES {
            let Some(node) = run.search.nodes.pop() else {
                return Vista::new(&vertex, &mut self.sights, &mut self.polygons, ground.surface);
            };
            run.cross(&node, &root);
        }
        None
    }
}
