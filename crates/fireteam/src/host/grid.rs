//! Finds the living actors, or the claimed spots, near a point.

use std::ops::Range;

use fearless_simd::{Simd, dispatch, f32x8, mask32x8, prelude::*, u32x8};

use super::{Body, Team};
use crate::base::math::{self, Vec3};

/// The side of a cell in metres: about half a usual sight radius. Smaller cells mean more rows to visit, and larger ones more
/// entries to test.
const CELL: f32 = 8.0;

/// How many entries are tested at once.
const WIDTH: usize = 8;

/// How many slots are handed over at once.
const BATCH: usize = 32;

/// The most entries of one row of cells that a sample tests. It bounds the cost of a search in a heap of bodies.
const SAMPLE_TESTS: usize = 2048;

/// A sample stops once it has this many from a row. That is more than can stand within arm's reach of each other.
const SAMPLE_SIZE: usize = 192;

/// A square of cells over the ground plane that wraps round, so that its size follows the number of actors and
/// not their spread.
#[derive(Debug)]
pub(crate) struct Grid {
    /// A power of two.
    side: usize,
    /// Where each cell's entries start, row by row, and where the last cell's end.
    starts: Vec<u32>,
    /// X, Y, Z and team, and then slots. Each has a vector's worth to spare at the end.
    columns: [Vec<f32>; 4],
    slots: Vec<u32>,
    /// The entries as they were given, each with its cell.
    given: Vec<(u32, GridEntry)>,
    largest: f32,
    widest: f32,
    simd: fearless_simd::Level,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GridEntry {
    pub(crate) position: Vec3,
    pub(crate) slot: u32,
    pub(crate) team: Team,
}

/// What to find.
#[derive(Clone, Copy)]
pub(crate) struct GridFilter {
    centre: Vec3,
    radius: f32,
    /// A direction, and the least that an entry's offset may have along it.
    front: (Vec3, f32),
    /// A team, whether its own are wanted, and whether the rest are.
    teams: (Team, bool, bool),
    sample: Option<u32>,
}

impl GridFilter {
    pub(crate) fn within(centre: Vec3, radius: f32) -> Self {
        Self { centre, radius, front: (Vec3::ZERO, 0.0), teams: (Team(0), true, true), sample: None }
    }

    /// Leaves out those that are more than `slack` behind the centre.
    pub(crate) fn facing(self, direction: Vec3, slack: f32) -> Self {
        Self { front: (direction, -slack), ..self }
    }

    /// See [`Relations::teams`](super::Relations::teams).
    pub(crate) fn teams(self, teams: (Team, bool, bool)) -> Self {
        Self { teams, ..self }
    }

    /// Bounds the work where bodies are heaped on each other, by taking some of them. `draw` decides which.
    pub(crate) fn or_sample(self, draw: u32) -> Self {
        Self { sample: Some(draw), ..self }
    }
}

fn cell(coordinate: f32) -> i64 {
    // Offset so that truncating is flooring, which is a slow call on plain x86-64.
    (f64::from(coordinate / CELL) + 1e12) as i64
}

impl Default for Grid {
    fn default() -> Self {
        let columns = Default::default();
        let simd = fearless_simd::Level::new();
        Self {
            side: 1,
            starts: vec![0; 2],
            columns,
            slots: Vec::new(),
            given: Vec::new(),
            largest: 0.0,
            widest: 0.0,
            simd,
        }
    }
}

/// Slots that have been found and not yet handed over.
struct Found<'a> {
    slots: [u32; BATCH + WIDTH],
    count: usize,
    take: &'a mut dyn FnMut(&[u32]) -> bool,
}

impl Found<'_> {
    fn hand_over(&mut self) -> bool {
        self.count > 0 && (self.take)(&self.slots[..std::mem::take(&mut self.count)])
    }
}

impl Grid {
    pub(crate) fn index(&mut self, bodies: &[Body]) {
        let mut largest = 0.0;
        let mut widest = 0.0;
        let entries = bodies.iter().filter(|body| body.is_in_play()).map(|body| {
            largest = math::max(largest, body.shape.radius + body.shape.height);
            widest = math::max(widest, body.shape.radius);
            GridEntry { position: body.position, slot: body.id.index, team: body.team }
        });
        self.rebuild(bodies.len(), entries);
        self.largest = largest;
        self.widest = widest;
    }

    /// Takes about `count` entries.
    pub(crate) fn rebuild(&mut self, count: usize, entries: impl Iterator<Item = GridEntry>) {
        let side = (count / 2).isqrt().next_power_of_two();
        let index =
            |position: Vec3| (cell(position.z) as usize & (side - 1)) * side + (cell(position.x) as usize & (side - 1));
        self.side = side;
        self.given.clear();
        self.given.extend(entries.map(|entry| (index(entry.position) as u32, entry)));
        self.starts.clear();
        self.starts.resize(side * side + 1, 0);
        self.given.iter().for_each(|(cell, _)| self.starts[*cell as usize] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.slots.resize(total as usize + WIDTH, 0);
        self.columns.iter_mut().for_each(|column| column.resize(total as usize + WIDTH, 0.0));
        let [xs, ys, zs, teams] = self.columns.each_mut().map(Vec::as_mut_slice);
        for (cell, GridEntry { position, slot, team }) in &self.given {
            self.starts[*cell as usize] -= 1;
            let at = self.starts[*cell as usize] as usize;
            xs[at] = position.x;
            ys[at] = position.y;
            zs[at] = position.z;
            teams[at] = team.0.into();
            self.slots[at] = *slot;
        }
    }

    /// How far the largest body reaches from its position.
    pub(crate) fn largest(&self) -> f32 {
        self.largest
    }

    /// The largest radius of any body.
    pub(crate) fn widest(&self) -> f32 {
        self.widest
    }

    /// Gives `visit` the slot of each that the filter lets through.
    pub(crate) fn each(&self, filter: &GridFilter, mut visit: impl FnMut(usize)) {
        self.search(filter, &mut |slots| {
            slots.iter().for_each(|slot| visit(*slot as usize));
            false
        });
    }

    /// Gives `visit` each body that the filter lets through. They are prefetched together before any is visited.
    pub(crate) fn each_body<'a>(&self, filter: &GridFilter, bodies: &'a [Body], mut visit: impl FnMut(&'a Body)) {
        self.search(filter, &mut |slots| {
            slots.iter().for_each(|slot| crate::base::cache::prefetch(&bodies[*slot as usize].id));
            slots.iter().for_each(|slot| visit(&bodies[*slot as usize]));
            false
        });
    }

    /// Gives `take` the slots some at a time, until it returns true. Returns whether it did.
    pub(crate) fn search(&self, filter: &GridFilter, take: &mut dyn FnMut(&[u32]) -> bool) -> bool {
        let mut found = Found { slots: [0; _], count: 0, take };
        dispatch!(self.simd, simd => self.search_rows(simd, filter, &mut found)) || found.hand_over()
    }

    #[inline(always)]
    fn search_rows<S: Simd>(&self, simd: S, filter: &GridFilter, found: &mut Found<'_>) -> bool {
        let span = |middle: f32| {
            let first = cell(middle - filter.radius);
            let count = cell(middle + filter.radius).saturating_sub(first).saturating_add(1);
            (first as usize & (self.side - 1), count.clamp(0, self.side as i64) as usize)
        };
        let (column, columns) = span(filter.centre.x);
        let (first_row, rows) = span(filter.centre.z);
        let unwrapped = columns.min(self.side - column);
        for row in (first_row..first_row + rows).map(|row| (row & (self.side - 1)) * self.side) {
            for (from, to) in [(row + column, row + column + unwrapped), (row, row + columns - unwrapped)] {
                let from = self.starts[from] as usize;
                let to = self.starts[to] as usize;
                if from == to {
                    continue;
                }
                let (mut room, runs) = match filter.sample.filter(|_| to - from > SAMPLE_SIZE) {
                    None => (usize::MAX, [from..to, 0..0]),
                    Some(draw) => {
                        let start = from + draw as usize % (to - from);
                        let end = start + SAMPLE_TESTS.min(to - from);
                        (SAMPLE_SIZE, [start..end.min(to), from..from + end.saturating_sub(to)])
                    }
                };
                for run in runs {
                    if self.search_run(simd, filter, run, &mut room, found) {
                        return true;
                    }
                }
            }
        }
        false
    }

    #[inline(always)]
    fn search_run<S: Simd>(
        &self,
        simd: S,
        filter: &GridFilter,
        run: Range<usize>,
        room: &mut usize,
        found: &mut Found<'_>,
    ) -> bool {
        let GridFilter { centre, radius, front: (ahead, least), teams: (team, own, others), .. } = *filter;
        let mut at = run.start;
        while at < run.end && *room > 0 {
            let [xs, ys, zs, teams] = &self.columns;
            let x = f32x8::from_slice(simd, &xs[at..at + WIDTH]) - centre.x;
            let y = f32x8::from_slice(simd, &ys[at..at + WIDTH]) - centre.y;
            let z = f32x8::from_slice(simd, &zs[at..at + WIDTH]) - centre.z;
            let is_near = (x * x + y * y + z * z).simd_le(radius * radius);
            let is_ahead = (x * ahead.x + y * ahead.y + z * ahead.z).simd_ge(least);
            let is_own = f32x8::from_slice(simd, &teams[at..at + WIDTH]).simd_eq(f32::from(team.0)).to_bitmask();
            let is_wanted = if own { is_own } else { 0 } | if others { !is_own } else { 0 };
            let mask = (is_near & is_ahead).to_bitmask() & is_wanted & ((1 << WIDTH.min(run.end - at)) - 1);
            let slots = u32x8::from_slice(simd, &self.slots[at..at + WIDTH]);
            slots.compress(mask32x8::from_bitmask(simd, mask)).store_slice(&mut found.slots[found.count..][..WIDTH]);
            found.count += mask.count_ones() as usize;
            if found.count >= BATCH && found.hand_over() {
                return true;
            }
            at += WIDTH;
            *room = room.saturating_sub(mask.count_ones() as usize);
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::id::ActorId;
    use crate::base::rng::Rng;
    use crate::base::time::Tick;
    use crate::host::{ActorDef, Shape, Space};

    #[test]
    fn finds_each_actor_in_range_once() {
        let mut rng = Rng::for_test();
        for (count, spread) in [(1, 10.0), (7, 50.0), (300, 100.0), (300, 5000.0)] {
            let mut point = || Vec3::from([(); 3].map(|()| (rng.unit() - 0.5) * spread));
            let body = |index| {
                let id = ActorId { index, generation: 1 };
                ActorDef::new(Team(0)).at(point()).body(id, Shape::default(), &Space::Y_UP, Tick(0)).unwrap()
            };
            let bodies: Vec<Body> = (0..count).map(body).collect();
            let mut grid = Grid::default();
            grid.index(&bodies);
            for radius in [0.0, 0.05, 0.2, 0.6, 1e6].map(|share| share * spread) {
                let centre = point();
                let mut found = Vec::new();
                grid.each(&GridFilter::within(centre, radius), |slot| found.push(slot));
                found.sort_unstable();
                let within = |slot: &usize| bodies[*slot].position.distance(centre) <= radius;
                assert_eq!(found, (0..bodies.len()).filter(within).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn samples_of_a_heap_are_small_and_come_to_everyone() {
        let mut grid = Grid::default();
        let mut found = [false; 5000];
        grid.rebuild(5000, (0..5000).map(|slot| GridEntry { position: Vec3::ONE, slot, team: Team(0) }));
        for draw in 0..50 {
            let mut count = 0;
            grid.each(&GridFilter::within(Vec3::ONE, 0.5).or_sample(draw * 101), |slot| {
                (found[slot], count) = (true, count + 1)
            });
            assert!((SAMPLE_SIZE..SAMPLE_SIZE + WIDTH).contains(&count), "{count}");
        }
        assert!(!found.contains(&false));
    }
}
