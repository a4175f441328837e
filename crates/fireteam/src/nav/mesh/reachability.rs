//! What can be reached at all, from the components and links alone.

use super::{Endpoint, Ground};

/// The components and waypoints that can be reached from one place. The flood fill goes only as far as the
/// questions so far have needed.
#[derive(Debug, Default)]
pub(in crate::nav) struct Reachability {
    start: u32,
    reached: Vec<bool>,
    pending: Vec<u32>,
}

impl Reachability {
    pub(in crate::nav) fn from(ground: &Ground<'_>, start: Endpoint) -> Self {
        Self { start: ground.node(start), ..Self::default() }
    }

    pub(in crate::nav) fn start(&mut self, ground: &Ground<'_>, start: Endpoint) {
        self.start = ground.node(start);
        self.reached.clear();
        self.pending.clear();
    }

    pub(in crate::nav) fn includes(&mut self, ground: &Ground<'_>, end: Endpoint) -> bool {
        self.includes_node(ground, ground.node(end))
    }

    pub(super) fn includes_polygon(&mut self, ground: &Ground<'_>, polygon: u32) -> bool {
        self.includes_node(ground, ground.navmesh.components.of(polygon))
    }

    fn includes_node(&mut self, ground: &Ground<'_>, node: u32) -> bool {
        if node == self.start {
            return true;
        }
        if self.reached.is_empty() {
            self.reached.resize(ground.navmesh.components.count() + ground.attachments.mesh_points.len(), false);
            self.reached[self.start as usize] = true;
            self.pending.push(self.start);
        }
        while !self.reached[node as usize]
            && let Some(from) = self.pending.pop()
        {
            ground.visit_neighbours(from, |to| {
                if !std::mem::replace(&mut self.reached[to as usize], true) {
                    self.pending.push(to);
                }
            });
        }
        self.reached[node as usize]
    }
}
