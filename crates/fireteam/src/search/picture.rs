//! Where someone could be: cells on the floor, each with its chance.
//!
//! The cells make a tree, along the ways from the last sign. The chance spreads down it at the target's speed.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Sign;
use crate::base::math::{self, Flat, Vec3, is_sane};
use crate::base::time::{Rate, Tick};
use crate::base::validate::{Checked, require};
use crate::nav::{Flood, WorldGround};

/// The least metres between cells. Less finds smaller hiding places, and costs more casts.
const SPACING: f32 = 1.5;
/// A larger search has its cells further apart, so that there are at most this many from its middle to its rim.
const MAX_CELLS_ACROSS: f32 = 16.0;
/// The most cells in a picture. The nearest polygons have them.
const MAX_CELLS: usize = 2048;
/// A polygon that the lattice misses has a cell of its own, if the last on the way there is this share of the spacing away.
const NOOK_GAP: f32 = 0.8;
/// A cell that is less unseen than this has been searched.
const SEARCHED: f32 = 0.2;
/// The way that the target was going counts up to this many times as much as a way aside, and the way back as many times less.
const HEADING_FAVOUR: f32 = 2.5;
/// It counts in full at this speed, in metres a second.
const TELLING_SPEED: f32 = 2.5;
/// Which way a cell lies is judged at this many metres from the sign. Beyond that, the target may have turned any corner.
const HEADING_REACH: f32 = 5.0;
/// What a cell at the rim counts for, against one at the sign.
const RIM_WEIGHT: f32 = 0.5;
/// The share of the chance that gets past a cell which somebody is watching, and the least that is left after many.
const SLIP_PAST: f32 = 0.7;
const LEAST_ESCAPE: f32 = 0.35;
/// A cell is being watched if it was seen within these seconds.
const WATCH_TIME: f32 = 1.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Cell {
    pub(super) position: Vec3,
    /// The length of the way from the sign.
    pub(super) distance: f32,
    /// The index of the cell before it on that way. The first is its own.
    pub(super) parent: u16,
    /// How likely the target was to make for it.
    pub(super) weight: f32,
    /// The share of that which can have got here without being seen.
    pub(super) escape: f32,
    /// From 1, before anyone has looked at it, down to 0.
    pub(super) unseen: f32,
    pub(super) seen_at: Option<Tick>,
}

impl Cell {
    pub(super) fn is_open(&self) -> bool {
        self.unseen >= SEARCHED
    }

    /// The chance that the target is here, against the other cells'.
    pub(super) fn chance(&self) -> f32 {
        self.weight * self.escape * self.unseen
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Picture {
    /// Nearest to the sign first.
    pub(super) cells: Vec<Cell>,
    /// How many of them the target can have got to by now.
    pub(super) reached: u32,
}

/// The buffers that making a picture needs.
#[derive(Debug, Default)]
pub(super) struct Builder {
    /// In the order that they were made.
    cells: Vec<Cell>,
    /// For each of the flood's polygons, its cells, or else those of the last before it that has any.
    spans: Vec<Range<usize>>,
    /// The cells' indices by distance, and then each one's place in that order.
    order: Vec<u16>,
    ranks: Vec<u16>,
}

impl Builder {
    /// Lays cells on the floor that can be walked to from a sign. There are none if that is off the mesh.
    pub(super) fn build(&mut self, sign: &Sign, ground: &WorldGround<'_>, flood: &mut Flood, picture: &mut Picture) {
        picture.cells.clear();
        picture.reached = 0;
        let Some(start) = ground.location(sign.position) else { return };
        flood.run(ground, start, sign.radius, |link| link.is_usable.then_some(0.0));

        let spacing = math::max(SPACING, sign.radius / MAX_CELLS_ACROSS);
        let new = |position, distance| Cell {
            position,
            distance,
            parent: 0,
            weight: 1.0,
            escape: 1.0,
            unseen: 1.0,
            seen_at: None,
        };
        self.cells.clear();
        self.spans.clear();
        // The flood is in the mesh's own coordinates, which on a deck are not the world's.
        self.cells.push(new(ground.point_in(ground.feet(start)), 0.0));
        for patch in flood.patches() {
            let behind = patch.parent().map_or(0..1, |parent| self.spans[parent].clone());
            let first = self.cells.len();
            let add = |cells: &mut Vec<Cell>, position: Vec3| {
                let distance = patch.distance(position);
                cells.extend((distance <= sign.radius && cells.len() < MAX_CELLS).then(|| new(position, distance)));
            };
            patch.lattice(ground, spacing, sign.radius, |position| add(&mut self.cells, position));
            if self.cells.len() == first {
                let centre = patch.centre(ground);
                if self.cells[behind.clone()].iter().all(|cell| cell.position.distance(centre) > NOOK_GAP * spacing) {
                    add(&mut self.cells, centre);
                }
            }
            let own = first..self.cells.len();
            self.link(own.clone(), behind.clone(), spacing);
            self.spans.push(if own.is_empty() { behind } else { own });
        }
        self.sort_into(&mut picture.cells);
        picture.cells.iter_mut().for_each(|cell| cell.position = ground.point_out(cell.position));
        // One who was not seen moving has no velocity, not even the deck's.
        let floor = if sign.velocity == Vec3::ZERO { Vec3::ZERO } else { ground.velocity_at(sign.position) };
        weigh(&mut picture.cells, &Sign { velocity: sign.velocity - floor, ..*sign });
    }

    /// Gives each of one polygon's cells the parent that is best placed on the way to it.
    fn link(&mut self, own: Range<usize>, behind: Range<usize>, spacing: f32) {
        for at in own.clone() {
            let Cell { position, distance, .. } = self.cells[at];
            let mut best = (f32::INFINITY, behind.start);
            for other in own.clone().chain(behind.clone()) {
                let cell = &self.cells[other];
                let gap = cell.position.distance_squared(position);
                if cell.distance < distance - spacing / 2.0 && gap < best.0 {
                    best = (gap, other);
                }
            }
            self.cells[at].parent = best.1 as u16;
        }
    }

    fn sort_into(&mut self, sorted: &mut Vec<Cell>) {
        self.order.clear();
        self.order.extend(0..self.cells.len() as u16);
        self.order.sort_unstable_by_key(|at| (self.cells[usize::from(*at)].distance.to_bits(), *at));
        self.ranks.resize(self.cells.len(), 0);
        for (at, rank) in self.order.iter().zip(0..) {
            self.ranks[usize::from(*at)] = rank;
        }
        sorted.extend(self.order.iter().zip(0_u16..).map(|(at, rank)| {
            let cell = self.cells[usize::from(*at)];
            Cell { parent: self.ranks[usize::from(cell.parent)].min(rank.saturating_sub(1)), ..cell }
        }));
    }
}

/// Favours the cells that are near the sign, and those that lie the way that the target was going.
fn weigh(cells: &mut [Cell], sign: &Sign) {
    let heading = (sign.velocity.flat() / TELLING_SPEED).clamp_length_max(1.0);
    for at in 1..cells.len() {
        let parent = cells[usize::from(cells[at].parent)];
        let along = (cells[at].position - sign.position).flat().normalize_or_zero().dot(heading);
        let favour = 1.0 + (HEADING_FAVOUR - 1.0) * along.abs();
        let own = if along < 0.0 { 1.0 / favour } else { favour };
        cells[at].weight = if parent.distance > HEADING_REACH { parent.weight } else { own };
    }
    for cell in cells {
        cell.weight *= 1.0 - (1.0 - RIM_WEIGHT) * cell.distance / sign.radius;
    }
}

impl Picture {
    /// Lets the chance run on to where the target can have got to by `now`.
    pub(super) fn spread(&mut self, sign: &Sign, now: Tick, rate: Rate) {
        let front = sign.speed * rate.seconds(now.since(sign.tick));
        let is_watched = |cell: &Cell| cell.seen_at.is_some_and(|seen| rate.seconds(now.since(seen)) <= WATCH_TIME);
        while let Some(cell) = self.cells.get(self.reached as usize).copied().filter(|cell| cell.distance <= front) {
            let parent = &self.cells[usize::from(cell.parent)];
            let escape =
                if is_watched(parent) { math::max(parent.escape * SLIP_PAST, LEAST_ESCAPE) } else { parent.escape };
            // An old look says nothing of a place that the target has only now got to.
            let unseen = if is_watched(&cell) { cell.unseen } else { 1.0 };
            self.cells[self.reached as usize] = Cell { escape, unseen, ..cell };
            self.reached += 1;
        }
    }

    pub(super) fn is_spreading(&self) -> bool {
        (self.reached as usize) < self.cells.len()
    }

    /// The cells that the target could be in, with their indices.
    pub(super) fn open_cells(&self) -> impl Iterator<Item = (u16, &Cell)> {
        (0..).zip(&self.cells[..self.reached as usize]).filter(|(_, cell)| cell.is_open())
    }

    pub(super) fn is_exhausted(&self) -> bool {
        !self.is_spreading() && self.open_cells().next().is_none()
    }

    /// The indices of the cells that are within a radius of one, and not just on the other side of a wall.
    pub(super) fn around(&self, cell: u16, radius: f32) -> impl Iterator<Item = usize> + '_ {
        let Cell { position, distance, .. } = self.cells[usize::from(cell)];
        let [first, end] = [distance - radius, distance + radius]
            .map(|limit| self.cells.partition_point(|cell| cell.distance < limit));
        (first..end).filter(move |at| self.cells[*at].position.distance_squared(position) <= radius * radius)
    }

    /// Counts a cell and those right beside it as searched.
    pub(super) fn write_off(&mut self, cell: u16) {
        let Cell { position, distance, .. } = self.cells[usize::from(cell)];
        for other in &mut self.cells {
            if (other.distance - distance).abs() <= 2.0 * SPACING && other.position.distance(position) <= 1.1 * SPACING
            {
                other.unseen = 0.0;
            }
        }
    }

    pub(super) fn validate(&self) -> Checked {
        let is_sound = |(at, cell): (usize, &Cell)| {
            let numbers = [cell.distance, cell.weight, cell.escape, cell.unseen];
            usize::from(cell.parent) < at.max(1)
                && is_sane(cell.position)
                && numbers.iter().all(|number| (0.0..=1e6).contains(number))
        };
        let fits = self.cells.len() <= MAX_CELLS && self.reached as usize <= self.cells.len();
        require(fits && self.cells.iter().enumerate().all(is_sound), "a search's picture is impossible")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::test_map::{TestMap, at};

    const RATE: Rate = Rate(60.0);

    /// A picture of a corridor, with a room behind a wall, from one who ran east in the middle of it.
    fn corridor() -> (Picture, Sign) {
        let long = ".".repeat(24);
        let navigation = TestMap::new(&[&long, &long, &"#".repeat(24), &long]).navigation();
        let sign = Sign {
            subject: None,
            position: at(12.0, 1.0),
            velocity: Vec3::X * 4.0,
            tick: Tick(0),
            radius: 20.0,
            speed: 4.0,
        };
        let mut picture = Picture::default();
        navigation.with_open_ground(|ground| {
            Builder::default().build(&sign, ground.unwrap(), &mut Flood::default(), &mut picture)
        });
        picture.validate().unwrap();
        (picture, sign)
    }

    fn total(picture: &Picture, is_counted: impl Fn(Vec3) -> bool) -> f32 {
        picture.open_cells().filter(|(_, cell)| is_counted(cell.position)).map(|(_, cell)| cell.chance()).sum()
    }

    #[test]
    fn the_chance_spreads_at_the_targets_speed_and_favours_its_heading() {
        let (mut picture, sign) = corridor();
        picture.spread(&sign, Tick(60), RATE);
        assert!(total(&picture, |place| place.x > 14.0) > 0.0);
        assert_eq!(total(&picture, |place| place.distance(sign.position) > 4.0), 0.0);

        picture.spread(&sign, Tick(600), RATE);
        assert!(!picture.is_spreading());
        assert!(total(&picture, |place| place.x > 12.0) > 3.0 * total(&picture, |place| place.x < 12.0));
        assert_eq!(total(&picture, |place| place.z > 2.0), 0.0);
    }

    #[test]
    fn less_gets_past_a_place_that_is_watched() {
        let (mut free, sign) = corridor();
        let mut watched = free.clone();
        for cell in watched.cells.iter_mut().filter(|cell| (14.0..19.0).contains(&cell.position.x)) {
            cell.seen_at = Some(Tick(600));
        }
        let [free, watched] = [&mut free, &mut watched].map(|picture| {
            picture.spread(&sign, Tick(600), RATE);
            total(picture, |place| place.x > 20.0)
        });
        assert!(watched < 0.6 * free, "{watched} against {free}");
    }
}
