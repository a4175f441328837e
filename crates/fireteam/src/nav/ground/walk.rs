//! Straight lines over the mesh.

use super::locate::Spot;
use super::{End, Ground, NONE, side};
use crate::math::Vec3;

impl Ground<'_> {
    /// Goes straight towards a point until it gets there or something stops it. Says where, and whether it got there.
    pub(in crate::nav) fn walk(&self, from: End, towards: Vec3) -> (End, bool) {
        if from.polygon == NONE {
            return (from, false);
        }
        self.walk_to(from, self.surface.flat(towards))
    }

    fn walk_to(&self, from: End, to: glam::DVec2) -> (End, bool) {
        let (mut polygon, mut entry, mut reached) = (from.polygon, NONE, 0.0);
        // A line crosses a polygon once, so only a damaged mesh can use up this count.
        for _ in 0..self.surface.polygons.len() {
            let exits = self.surface.polygons[polygon as usize].edges.clone().filter(|edge| *edge != entry).filter_map(
                |edge| {
                    let (edge, (a, b)) = (&self.surface.edges[edge as usize], self.surface.edges[edge as usize].ends());
                    let (before, after) = (side(a, b, from.at), side(a, b, to));
                    let is_crossed = after < -1e-6
                        && after < before
                        && side(from.at, to, a) <= 1e-6
                        && side(from.at, to, b) >= -1e-6;
                    is_crossed.then(|| (edge, before / (before - after)))
                },
            );
            // Through a vertex there are two ways out, and an open one is the one to take.
            let Some((edge, share)) =
                exits.max_by_key(|(edge, _)| edge.neighbour != NONE && self.is_open(edge.neighbour))
            else {
                reached = 1.0;
                break;
            };
            reached = share.clamp(0.0, 1.0 - f64::EPSILON);
            if edge.neighbour == NONE || !self.is_open(edge.neighbour) {
                break;
            }
            (polygon, entry) = (edge.neighbour, edge.twin);
        }
        let at = from.at + (to - from.at) * reached;
        (self.on_mesh(Spot { polygon, at, height: self.surface.height(polygon, at) }), reached == 1.0)
    }

    pub(in crate::nav) fn is_straight(&self, from: End, to: End) -> bool {
        if from.polygon == NONE || to.polygon == NONE {
            return from.waypoint == to.waypoint;
        }
        let (end, arrived) = self.walk_to(from, to.at);
        arrived && (end.position.y - to.position.y).abs() <= self.body.step + self.body.cell
    }
}
