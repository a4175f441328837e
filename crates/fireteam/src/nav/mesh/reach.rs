//! What can be reached at all, from the zones and links alone.

use super::{End, Ground};

/// The zones and waypoints that can be reached from one place. They are only worked out if a question goes beyond the
/// zone that it starts in.
#[derive(Debug, Default)]
pub(in crate::nav) struct Reach {
    start: u32,
    reached: Vec<bool>,
    pending: Vec<u32>,
}

impl Reach {
    pub(in crate::nav) fn from(ground: &Ground<'_>, start: End) -> Self {
        Self { start: ground.node(start), ..Self::default() }
    }

    pub(in crate::nav) fn start(&mut self, ground: &Ground<'_>, start: End) {
        self.start = ground.node(start);
        self.reached.clear();
    }

    pub(in crate::nav) fn includes(&mut self, ground: &Ground<'_>, end: End) -> bool {
        self.includes_node(ground, ground.node(end))
    }

    pub(super) fn includes_polygon(&mut self, ground: &Ground<'_>, polygon: u32) -> bool {
        self.includes_node(ground, ground.surface.zones.of(polygon))
    }

    fn includes_node(&mut self, ground: &Ground<'_>, node: u32) -> bool {
        if node == self.start {
            return true;
        }
        if self.reached.is_empty() {
            self.reached.resize(ground.surface.zones.count() + ground.moorings.spots.len(), false);
            self.reached[self.start as usize] = true;
            self.pending.push(self.start);
            while let Some(from) = self.pending.pop() {
                ground.steps(from, |to| {
                    if !std::mem::replace(&mut self.reached[to as usize], true) {
                        self.pending.push(to);
                    }
                });
            }
        }
        self.reached[node as usize]
    }
}
