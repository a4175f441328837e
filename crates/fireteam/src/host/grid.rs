//! Finds the living actors, or the claimed spots, near a point.

use super::Body;
use crate::math::{self, Vec3, bits};

/// About half a usual sight radius, in metres.
const CELL: f32 = 8.0;

/// A square of cells over the ground plane that wraps round, so that its size follows the number of actors and
/// not their spread. Callers must not depend on the order of the results.
#[derive(Debug, Default)]
pub(crate) struct Grid {
    /// A power of two.
    side: usize,
    /// Where each cell's actors start in `actors`, row by row, and where the last cell's end.
    starts: Vec<u32>,
    actors: Vec<(Vec3, u32)>,
    largest: f32,
}

fn cell(coordinate: f32) -> i64 {
    // Offset so that truncating is flooring, which is a slow call on plain x86-64.
    (f64::from(coordinate / CELL) + 1e12) as i64
}

impl Grid {
    pub(crate) fn index(&mut self, bodies: &[Body]) {
        let living = bodies.iter().filter(|body| body.alive);
        self.rebuild(
            bodies.len(),
            living.map(|body| (body.position, body.id.index, body.shape.radius + body.shape.height)),
        );
    }

    /// Takes about `count` things, each as its position, its slot and how far it reaches from that position.
    pub(crate) fn rebuild(&mut self, count: usize, things: impl Iterator<Item = (Vec3, u32, f32)> + Clone) {
        let side = (count / 2).isqrt().next_power_of_two();
        let index =
            |position: Vec3| (cell(position.z) as usize & (side - 1)) * side + (cell(position.x) as usize & (side - 1));
        (self.side, self.largest) = (side, 0.0);
        self.starts.clear();
        self.starts.resize(side * side + 1, 0);
        for (position, _, size) in things.clone() {
            self.starts[index(position)] += 1;
            self.largest = math::max(self.largest, size);
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.actors.resize(total as usize, (Vec3::ZERO, 0));
        for (position, slot, _) in things {
            let start = &mut self.starts[index(position)];
            *start -= 1;
            self.actors[*start as usize] = (position, slot);
        }
    }

    /// How far the largest thing reaches.
    pub(crate) fn largest(&self) -> f32 {
        self.largest
    }

    /// Gives `visit` the slot and position of each actor that is within `radius`.
    pub(crate) fn near(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(usize, Vec3)) {
        let span = |middle: f32| {
            let first = cell(middle - radius);
            (first as usize & (self.side - 1), (cell(middle + radius) - first + 1).min(self.side as i64) as usize)
        };
        let ((column, columns), (first_row, rows)) = (span(centre.x), span(centre.z));
        let unwrapped = columns.min(self.side - column);
        for row in (first_row..first_row + rows).map(|row| (row & (self.side - 1)) * self.side) {
            for (from, to) in [(row + column, row + column + unwrapped), (row, row + columns - unwrapped)] {
                // Testing a batch before visiting any of it saves a branch that cannot be predicted.
                for batch in self.actors[self.starts[from] as usize..self.starts[to] as usize].chunks(64) {
                    let is_near =
                        |(position, _): &(Vec3, u32)| u64::from(position.distance_squared(centre) <= radius * radius);
                    let mask = batch.iter().rfold(0, |mask, actor| mask << 1 | is_near(actor));
                    bits(mask).for_each(|at| visit(batch[at].1 as usize, batch[at].0));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{ActorDef, Shape, Space, Team};
    use crate::id::ActorId;
    use crate::rng::Rng;
    use crate::time::Tick;

    #[test]
    fn finds_each_actor_in_range_once() {
        let mut rng = Rng::default();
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
                let (centre, mut found) = (point(), Vec::new());
                grid.near(centre, radius, |slot, _| found.push(slot));
                found.sort_unstable();
                let within = |slot: &usize| bodies[*slot].position.distance(centre) <= radius;
                assert_eq!(found, (0..bodies.len()).filter(within).collect::<Vec<_>>());
            }
        }
    }
}
