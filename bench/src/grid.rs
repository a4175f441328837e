//! Plain A* on a voxel map: 26 neighbours, no cutting of corners, the octile heuristic, and ties to the deeper node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use cpu_time::ThreadTime;

const CUT_OFF: Duration = Duration::from_secs(1);

/// A step along one, two and three axes. Whole numbers make ties exact, and the heap's keys quick to compare.
const COSTS: [u32; 4] = [0, 10_000, 14_142, 17_321];

struct Step {
    offset: isize,
    by: [i32; 3],
    cost: u32,
    /// The neighbours that must be open, a bit for each.
    sweeps: u32,
}

pub(crate) struct Grid {
    /// With a solid border.
    size: [usize; 3],
    open: Vec<bool>,
    /// For each cell: the last query to reach it, and at what cost.
    visits: Vec<(u16, u32)>,
    query: u16,
    steps: Vec<Step>,
    heap: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Grid {
    pub(crate) fn new(size: [u32; 3], solids: &[[u32; 3]]) -> Self {
        let padded = size.map(|side| side as usize + 2);
        let step = |at: i32| {
            let by = [at % 3 - 1, at / 3 % 3 - 1, at / 9 - 1];
            let corner = |axes: i32| 13 + (axes & 1) * by[0] + (axes >> 1 & 1) * by[1] * 3 + (axes >> 2) * by[2] * 9;
            Step {
                offset: (by[2] as isize * padded[1] as isize + by[1] as isize) * padded[0] as isize + by[0] as isize,
                by,
                cost: COSTS[by.iter().filter(|by| **by != 0).count()],
                sweeps: (0..8).fold(0, |sweeps, axes| sweeps | 1 << corner(axes)),
            }
        };
        let cells = padded.iter().product();
        let mut grid = Self {
            size: padded,
            open: vec![false; cells],
            // Not zero, so that the pages are touched before any timing.
            visits: vec![(0, u32::MAX); cells],
            query: 0,
            steps: (0..27).map(step).collect(),
            heap: BinaryHeap::new(),
        };
        for (y, z) in (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| (y, z))) {
            let row = grid.cell([0, y, z]);
            grid.open[row..][..size[0] as usize].fill(true);
        }
        for solid in solids {
            let cell = grid.cell(*solid);
            grid.open[cell] = false;
        }
        grid
    }

    fn cell(&self, [x, y, z]: [u32; 3]) -> usize {
        ((z as usize + 1) * self.size[1] + y as usize + 1) * self.size[0] + x as usize + 1
    }

    /// The length of the shortest path, if one is found in time.
    pub(crate) fn search(&mut self, from: [u32; 3], to: [u32; 3]) -> Option<f32> {
        let (began, start, goal) = (ThreadTime::now(), self.cell(from), self.cell(to));
        self.query += 1;
        self.visits[start] = (self.query, 0);
        self.heap.clear();
        self.heap.push(Reverse((u32::MAX.into(), start as u32)));
        for pops in 1u32.. {
            let Reverse((key, cell)) = self.heap.pop()?;
            let (cell, cost) = (cell as usize, !(key as u32));
            if cell == goal {
                return Some(cost as f32 / COSTS[1] as f32);
            }
            if pops % 4096 == 0 && began.elapsed() > CUT_OFF {
                break;
            }
            if cost == self.visits[cell].1 {
                self.expand(cell, cost, to);
            }
        }
        None
    }

    fn expand(&mut self, cell: usize, cost: u32, goal: [u32; 3]) {
        let is_open = |step: &Step| u32::from(self.open[cell.wrapping_add_signed(step.offset)]);
        let around = self.steps.iter().rfold(0, |around, step| around << 1 | is_open(step));
        let here = [cell % self.size[0], cell / self.size[0] % self.size[1], cell / self.size[0] / self.size[1]];
        let [x, y, z] = [0, 1, 2].map(|axis| here[axis] as i32 - 1 - goal[axis] as i32);
        for step in self.steps.iter().filter(|step| around & step.sweeps == step.sweeps) {
            let (next, cost) = (cell.wrapping_add_signed(step.offset), cost + step.cost);
            if self.visits[next].0 != self.query || cost < self.visits[next].1 {
                self.visits[next] = (self.query, cost);
                let total = cost + octile(x + step.by[0], y + step.by[1], z + step.by[2]);
                self.heap.push(Reverse((u64::from(total) << 32 | u64::from(!cost), next as u32)));
            }
        }
    }
}

fn octile(x: i32, y: i32, z: i32) -> u32 {
    let (x, y, z) = (x.unsigned_abs(), y.unsigned_abs(), z.unsigned_abs());
    let (most, least) = (x.max(y).max(z), x.min(y).min(z));
    most * COSTS[1] + (x + y + z - most - least) * (COSTS[2] - COSTS[1]) + least * (COSTS[3] - COSTS[2])
}
