//! The upper level of the hierarchy: finds which clusters a long path can pass through.
//!
//! Lengths between clusters are rough, so the best route among them need not hold the best path. The corridor is
//! therefore every cluster that is on some route that is not much longer than the best, and the exact search chooses.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::clusters::SPREAD;
use super::{End, Ground};

/// A route is kept if it is at most this many times as long as the best, and then this many clusters' spreads more.
const SLACK: (f32, f32) = (1.15, 3.0);

#[derive(Debug, Default)]
pub(in crate::nav) struct Corridor {
    /// By node of the clusters' graph.
    from_start: Vec<f32>,
    to_goal: Vec<f32>,
    /// Each step that was found on the way out, backwards: to, from, and its cost. Links may be one-way.
    steps: Vec<(u32, u32, f32)>,
    open: BinaryHeap<Reverse<(u32, u32)>>,
}

/// Takes the nearest node whose entry is not out of date.
fn pop(open: &mut BinaryHeap<Reverse<(u32, u32)>>, costs: &[f32]) -> Option<(f32, u32)> {
    std::iter::from_fn(|| open.pop())
        .map(|Reverse((cost, node))| (f32::from_bits(cost), node))
        .find(|(cost, node)| *cost <= costs[*node as usize])
}

fn offer(open: &mut BinaryHeap<Reverse<(u32, u32)>>, costs: &mut [f32], node: u32, cost: f32) {
    if cost < costs[node as usize] {
        costs[node as usize] = cost;
        open.push(Reverse((cost.to_bits(), node)));
    }
}

impl Corridor {
    /// Says whether there is one.
    pub(in crate::nav) fn find(&mut self, ground: &Ground<'_>, from: End, to: End) -> bool {
        let Self { from_start, to_goal, steps, open } = self;
        let clusters = &ground.surface.clusters;
        let (start, goal) = (ground.node(clusters, from), ground.node(clusters, to));
        for costs in [&mut *from_start, &mut *to_goal] {
            costs.clear();
            costs.resize(clusters.count() + ground.moorings.spots.len(), f32::INFINITY);
        }
        steps.clear();
        open.clear();

        let limit = |from_start: &[f32]| from_start[goal as usize] * SLACK.0 + SLACK.1 * SPREAD * ground.body.cell;
        offer(open, from_start, start, 0.0);
        while let Some((cost, node)) = pop(open, from_start).filter(|(cost, _)| *cost <= limit(from_start)) {
            ground.steps(clusters, node, |next, step| {
                steps.push((next, node, step));
                offer(open, from_start, next, cost + step);
            });
        }

        steps.sort_unstable_by_key(|(to, from, cost)| (*to, *from, cost.to_bits()));
        open.clear();
        offer(open, to_goal, goal, 0.0);
        while let Some((cost, node)) = pop(open, to_goal) {
            let into = steps[steps.partition_point(|(to, ..)| *to < node)..].iter().take_while(|(to, ..)| *to == node);
            for (_, before, step) in
                into.filter(|(_, before, step)| from_start[*before as usize] + step + cost <= limit(from_start))
            {
                offer(open, to_goal, *before, cost + step);
            }
        }
        to_goal[start as usize].is_finite()
    }

    pub(super) fn includes(&self, cluster: u32) -> bool {
        self.to_goal[cluster as usize].is_finite()
    }
}
