//! The cost of getting to each tile from some others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Map, Tile};
use crate::base::math;

/// It covers only the square that its limit allows, so its cost does not depend on the map's size.
#[derive(Clone, Debug)]
pub(super) struct Flood {
    corner: Tile,
    width: usize,
    costs: Vec<f32>,
}

impl Flood {
    /// `step` gives the cost from a tile to its neighbour. One below 1 counts as 1.
    pub(super) fn new(map: &Map, sources: &[Tile], limit: f32, step: impl Fn(Tile, Tile) -> Option<f32>) -> Self {
        let (reach, (columns, rows)) = (limit as i16, map.size());
        let span = |part: fn(&Tile) -> i16, size: i16| {
            let (low, high) = (sources.iter().map(part).min(), sources.iter().map(part).max());
            (low.unwrap_or(0).saturating_sub(reach).max(0), high.unwrap_or(0).saturating_add(reach).min(size - 1))
        };
        let ((left, right), (top, bottom)) = (span(|tile| tile.x, columns), span(|tile| tile.y, rows));
        let [width, height] = [right - left, bottom - top].map(|side| (side + 1).max(1) as usize);
        let mut flood = Self { corner: Tile::new(left, top), width, costs: vec![f32::INFINITY; width * height] };
        let mut open = BinaryHeap::new();
        sources.iter().for_each(|source| flood.lower(*source, 0.0, &mut open));
        while let Some(Reverse((bits, tile))) = open.pop() {
            let cost = f32::from_bits(bits);
            if cost > flood.cost(tile) {
                continue;
            }
            for next in tile.neighbours() {
                if flood.cost(next) > cost + 1.0
                    && let Some(total) =
                        price(&step, tile, next).map(|step| cost + step).filter(|total| *total <= limit)
                {
                    flood.lower(next, total, &mut open);
                }
            }
        }
        flood
    }

    fn lower(&mut self, tile: Tile, cost: f32, open: &mut BinaryHeap<Reverse<(u32, Tile)>>) {
        if let Some(at) = self.index(tile).filter(|at| cost < self.costs[*at]) {
            self.costs[at] = cost;
            open.push(Reverse((cost.to_bits(), tile)));
        }
    }

    fn index(&self, tile: Tile) -> Option<usize> {
        let offset = tile.moved(-self.corner.x, -self.corner.y);
        let (x, y) = (usize::try_from(offset.x).ok()?, usize::try_from(offset.y).ok()?);
        Some(y * self.width + x).filter(|at| x < self.width && *at < self.costs.len())
    }

    /// Infinite for a tile that it did not reach.
    pub(super) fn cost(&self, tile: Tile) -> f32 {
        self.index(tile).map_or(f32::INFINITY, |at| self.costs[at])
    }

    /// Those that it reached, row by row.
    pub(super) fn tiles(&self) -> impl Iterator<Item = Tile> {
        let reached = self.costs.iter().enumerate().filter(|(_, cost)| cost.is_finite());
        reached.map(|(at, _)| self.corner.moved((at % self.width) as i16, (at / self.width) as i16))
    }

    /// The tiles from a source to `goal`, both included.
    pub(super) fn path(&self, goal: Tile, step: impl Fn(Tile, Tile) -> Option<f32>) -> Vec<Tile> {
        let back = |tile: &Tile| {
            let earlier = tile.neighbours().into_iter().filter(|other| self.cost(*other) < self.cost(*tile));
            let ways = earlier.filter_map(|other| Some((self.cost(other) + price(&step, other, *tile)?, other)));
            ways.min_by_key(|(cost, other)| (cost.to_bits(), other.distance(goal).to_bits())).map(|(_, other)| other)
        };
        let mut path = Vec::from_iter(std::iter::successors(self.cost(goal).is_finite().then_some(goal), back));
        path.reverse();
        path
    }
}

fn price(step: impl Fn(Tile, Tile) -> Option<f32>, from: Tile, to: Tile) -> Option<f32> {
    step(from, to).filter(|cost| cost.is_finite()).map(|cost| math::max(cost, 1.0))
}
