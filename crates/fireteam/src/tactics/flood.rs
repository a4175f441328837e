//! A flood fill: Dijkstra's search from some source tiles, which gives the cost of getting to every other tile.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Map, Tile};
use crate::base::math;

/// The costs in one rectangle of the map. The rectangle is no larger than the limit allows, so a small fill on a large map
/// is cheap.
#[derive(Clone, Debug)]
pub(super) struct Flood {
    /// The rectangle's tile with the lowest column and row.
    corner: Tile,
    width: usize,
    /// Row by row, and infinite where the fill did not reach.
    costs: Vec<f32>,
}

impl Flood {
    /// Fills up to a cost of `limit`. `step` gives the cost from a tile to its neighbour, and a cost below 1 counts as 1.
    pub(super) fn new(map: &Map, sources: &[Tile], limit: f32, step: impl Fn(Tile, Tile) -> Option<f32>) -> Self {
        let reach = limit as i16;
        let (columns, rows) = map.size();
        let span = |part: fn(&Tile) -> i16, size: i16| {
            let low = sources.iter().map(part).min().unwrap_or(0);
            let high = sources.iter().map(part).max().unwrap_or(0);
            (low.saturating_sub(reach).max(0), high.saturating_add(reach).min(size - 1))
        };
        let (left, right) = span(|tile| tile.x, columns);
        let (top, bottom) = span(|tile| tile.y, rows);
        let [width, height] = [right - left, bottom - top].map(|side| (side + 1).max(1) as usize);
        let mut flood = Self { corner: Tile::new(left, top), width, costs: vec![f32::INFINITY; width * height] };
        let mut open = BinaryHeap::new();
        for source in sources {
            flood.lower(*source, 0.0, &mut open);
        }
        while let Some(Reverse((bits, tile))) = open.pop() {
            let cost = f32::from_bits(bits);
            if cost > flood.cost(tile) {
                continue;
            }
            for next in tile.neighbours() {
                if flood.cost(next) > cost + 1.0
                    && let Some(total) =
                        clamped_cost(&step, tile, next).map(|step| cost + step).filter(|total| *total <= limit)
                {
                    flood.lower(next, total, &mut open);
                }
            }
        }
        flood
    }

    /// Lowers a tile's cost and queues the tile, if `cost` is an improvement.
    fn lower(&mut self, tile: Tile, cost: f32, open: &mut BinaryHeap<Reverse<(u32, Tile)>>) {
        debug_assert!(cost >= 0.0, "the heap orders costs by their bits, which needs them not to be negative");
        if let Some(at) = self.index(tile).filter(|at| cost < self.costs[*at]) {
            self.costs[at] = cost;
            open.push(Reverse((cost.to_bits(), tile)));
        }
    }

    fn index(&self, tile: Tile) -> Option<usize> {
        let offset = tile.moved(-self.corner.x, -self.corner.y);
        let x = usize::try_from(offset.x).ok()?;
        let y = usize::try_from(offset.y).ok()?;
        Some(y * self.width + x).filter(|at| x < self.width && *at < self.costs.len())
    }

    /// The cost of getting to a tile, which is infinite if the fill did not reach it.
    pub(super) fn cost(&self, tile: Tile) -> f32 {
        self.index(tile).map_or(f32::INFINITY, |at| self.costs[at])
    }

    /// The tiles that the fill reached, row by row.
    pub(super) fn tiles(&self) -> impl Iterator<Item = Tile> {
        let reached = self.costs.iter().enumerate().filter(|(_, cost)| cost.is_finite());
        reached.map(|(at, _)| self.corner.moved((at % self.width) as i16, (at / self.width) as i16))
    }

    /// The tiles from a source to `goal`, both included. There are none if the fill did not reach `goal`.
    pub(super) fn path(&self, goal: Tile, step: impl Fn(Tile, Tile) -> Option<f32>) -> Vec<Tile> {
        let back = |tile: &Tile| {
            let earlier = tile.neighbours().into_iter().filter(|other| self.cost(*other) < self.cost(*tile));
            let steps =
                earlier.filter_map(|other| Some((self.cost(other) + clamped_cost(&step, other, *tile)?, other)));
            steps.min_by_key(|(cost, other)| (cost.to_bits(), other.distance(goal).to_bits())).map(|(_, other)| other)
        };
        let mut path = Vec::from_iter(std::iter::successors(self.cost(goal).is_finite().then_some(goal), back));
        path.reverse();
        path
    }
}

fn clamped_cost(step: impl Fn(Tile, Tile) -> Option<f32>, from: Tile, to: Tile) -> Option<f32> {
    step(from, to).filter(|cost| cost.is_finite()).map(|cost| math::max(cost, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::tactics::testing::{all_tiles, map, random_map};
    use crate::tactics::{Rules, StandardRules};

    /// Every tile's cost from `source`, found by relaxing all steps until none improves.
    fn brute_force(map: &Map, source: Tile) -> Vec<(Tile, f32)> {
        let mut costs =
            std::collections::BTreeMap::from_iter(all_tiles(map).into_iter().map(|tile| (tile, f32::INFINITY)));
        costs.insert(source, 0.0);
        let mut has_improved = true;
        while has_improved {
            has_improved = false;
            for from in all_tiles(map) {
                for to in from.neighbours() {
                    if let Some(step) = StandardRules.step_cost(map, from, to)
                        && costs[&from] + step < costs[&to]
                    {
                        costs.insert(to, costs[&from] + step);
                        has_improved = true;
                    }
                }
            }
        }
        costs.into_iter().collect()
    }

    #[test]
    fn costs_and_paths_are_the_cheapest_up_to_the_limit() {
        let mut rng = Rng::for_test();
        for limit in [0.0, 1.0, 2.5, 4.0, 7.5, f32::MAX].repeat(5) {
            let map = random_map(12, &mut rng);
            let open = Vec::from_iter(all_tiles(&map).into_iter().filter(|tile| map.is_open(*tile)));
            let source = open[(rng.unit() * open.len() as f32) as usize];
            let step = |from, to| StandardRules.step_cost(&map, from, to);
            let flood = Flood::new(&map, &[source], limit, step);
            for (tile, cost) in brute_force(&map, source) {
                let path = flood.path(tile, step);
                if cost > limit {
                    assert_eq!((flood.cost(tile), path.len()), (f32::INFINITY, 0), "{tile} from {source} on\n{map}");
                    continue;
                }
                assert_eq!(flood.cost(tile), cost, "{tile} from {source} on\n{map}");
                assert_eq!((path[0], path[path.len() - 1]), (source, tile));
                assert_eq!(path.windows(2).map(|pair| step(pair[0], pair[1]).unwrap()).sum::<f32>(), cost);
            }
        }
    }

    #[test]
    fn each_tile_takes_the_nearest_source_and_a_step_costs_at_least_one() {
        let map = map(&["......"]);
        let flood = Flood::new(&map, &[Tile::new(0, 0), Tile::new(5, 0)], 9.0, |_, _| Some(-3.0));
        assert_eq!(Vec::from_iter(flood.tiles().map(|tile| flood.cost(tile))), [0.0, 1.0, 2.0, 2.0, 1.0, 0.0]);
    }

    #[test]
    fn a_small_fill_on_a_large_map_stores_only_its_own_square() {
        let row = ".".repeat(200);
        let flood = Flood::new(&map(&[row.as_str(); 200]), &[Tile::new(90, 90)], 3.0, |_, _| Some(1.0));
        assert_eq!((flood.costs.len(), flood.tiles().count()), (49, 49));
    }
}
