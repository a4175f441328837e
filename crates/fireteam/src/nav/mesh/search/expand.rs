//! Expands a corner along its edges in the visibility graph.

use fearless_simd::dispatch;

use super::{IS_ROOT, Key, ON_LINE, Root, Run};
use crate::base::math;
use crate::nav::mesh::NONE;
use crate::nav::mesh::visibility::{VisibilityEdge, Window};

/// Within this many voxels of the goal, a corner probably sees the goal, so its visible set is not worth fetching. More
/// expands more corners polygon by polygon.
const NEAR_GOAL: f64 = 150.0;
/// The corners that are added together have estimates within this many voxels of each other. More adds roots that are
/// never expanded, and less queues a corner again more often.
const WINDOW: f32 = 30.0;

impl Run<'_> {
    /// Adds the roots that a corner's edges lead to. Returns false if the corner must be expanded polygon by polygon.
    ///
    /// Most edges lead away from the goal, and would never be taken. So only the best are added, and the corner is
    /// queued again for the rest. This is partial-expansion A*.
    pub(super) fn expand_corner(&mut self, corner: u32, index: u32, root: &Root) -> bool {
        let to_go = root.at.distance(self.goal.at);
        let added = self.search.added[index as usize];
        let visible = (to_go >= NEAR_GOAL).then(|| self.search.visible_set(self.ground, corner)).flatten();
        let Some(visible) = visible.filter(|visible| added > 0.0 || !visible.sees_polygon_of(&self.goal)) else {
            return false;
        };
        let rate = self.rate(root);
        let ahead = root.at - self.search.roots[root.parent as usize].at;
        let sign = root.turn.map_or(0.0, |to_left| if to_left { 1.0 } else { -1.0 });
        let add = |run: &mut Self, VisibilityEdge { at, key, polygon, behind, turn }: VisibilityEdge| {
            let is_open = match key {
                Key::Crossing(..) => run.ground.is_open(polygon),
                Key::TakeOff(jump) => run.ground.can_take(jump),
                _ => true,
            };
            if is_open && sign * ahead.perp_dot(at - root.at) >= -ON_LINE {
                let cost = root.cost + root.at.distance(at) * rate;
                run.add_root(Root { at, cost, key, parent: index, polygon, behind, turn, link: NONE });
            }
        };
        if added < 0.0 {
            for edge in visible.others.iter() {
                add(self, *edge);
            }
        }

        let most = math::max(added.next_up(), (to_go * self.weight) as f32) + WINDOW;
        let window = Window {
            here: root.at.as_vec2(),
            goal: self.goal.at.as_vec2(),
            bend: (ahead.normalize_or_zero() * sign).as_vec2(),
            rate: rate as f32,
            weight: self.weight as f32,
            above: added,
            up_to: most,
        };
        let mut chosen = std::mem::take(&mut self.search.chosen);
        let least_left = dispatch!(self.search.simd.0, simd => visible.select(simd, root.turn, &window, &mut chosen));
        for at in chosen.drain(..) {
            add(self, visible.edge(at.into()));
        }
        self.search.chosen = chosen;
        if least_left.is_finite() {
            self.search.added[index as usize] = math::max(most, least_left.next_down());
            self.search.queue(IS_ROOT | index, root.cost + f64::from(least_left));
        }
        true
    }
}
