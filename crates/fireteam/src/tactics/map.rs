//! The tiles, and what can be seen from where.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most columns or rows. Coordinates are `i16`, and sums of them must not overflow.
const MAX_SIDE: usize = 4096;
/// The most objectives times tiles. Each objective keeps its distance from every tile, so this caps those at 256 MB.
const MAX_DISTANCES: usize = 1 << 26;

/// In [`Map::objective_of_tile`], a tile that is in no objective.
const NO_OBJECTIVE: u16 = u16::MAX;

/// A place on a [`Map`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tile {
    /// Its column, from 0.
    pub x: i16,
    /// Its row, from 0.
    pub y: i16,
}

impl Tile {
    /// The tile in this column and row.
    pub const fn new(x: i16, y: i16) -> Self {
        Self { x, y }
    }

    /// How many tiles it is to another, as the crow flies.
    pub fn distance(self, other: Self) -> f32 {
        let x = f32::from(self.x) - f32::from(other.x);
        let y = f32::from(self.y) - f32::from(other.y);
        (x * x + y * y).sqrt()
    }

    pub(super) fn moved(self, x: i16, y: i16) -> Self {
        Self::new(self.x.saturating_add(x), self.y.saturating_add(y))
    }

    /// The four tiles that share a side with this one, and then the four that share a corner.
    pub(super) fn neighbours(self) -> [Self; 8] {
        [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)].map(|(x, y)| self.moved(x, y))
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// What a tile is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ground {
    /// `.`
    Floor,
    /// `#`, which stops feet and sight.
    Wall,
    /// `+`, which stops feet, and shelters whoever is next to it.
    Cover,
    /// `*`, a floor that scores. Those that share a side are one objective.
    Objective,
}

const LETTERS: [(char, Ground); 4] =
    [('.', Ground::Floor), ('#', Ground::Wall), ('+', Ground::Cover), ('*', Ground::Objective)];

/// What is wrong with a map's rows, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("row {row}, column {column}: {problem}")]
#[non_exhaustive]
pub struct MapError {
    /// The row, counted from 1.
    pub row: usize,
    /// The character, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub problem: String,
}

/// A rectangle of tiles. All beyond it is wall. It displays as its rows.
#[derive(Clone, Debug)]
pub struct Map {
    width: usize,
    grounds: Vec<Ground>,
    objectives: Vec<Vec<Tile>>,
    /// For each tile, the index of its objective, or [`NO_OBJECTIVE`].
    objective_of_tile: Vec<u16>,
}

impl Map {
    /// Reads rows of the characters that [`Ground`] lists.
    pub fn parse<'a>(rows: impl IntoIterator<Item = &'a str>) -> Result<Self, MapError> {
        let fault = |y: usize, x: usize, problem: String| MapError { row: y + 1, column: x + 1, problem };
        let mut width = 0;
        let mut grounds = Vec::new();
        for (y, row) in rows.into_iter().enumerate() {
            let length = row.chars().count();
            if y == 0 {
                width = length;
            }
            if length > MAX_SIDE || y == MAX_SIDE {
                return Err(fault(y, 0, format!("a map can be at most {MAX_SIDE} tiles each way")));
            }
            for (x, letter) in row.chars().enumerate() {
                let unknown = || format!("{letter:?} is no tile: write . for floor, # wall, + cover or * objective");
                let known = LETTERS.iter().find(|(known, _)| *known == letter);
                grounds.push(known.ok_or_else(|| fault(y, x, unknown()))?.1);
            }
            if length != width {
                return Err(fault(
                    y,
                    length.min(width),
                    format!("this row has {length} tiles, and the first has {width}"),
                ));
            }
        }
        if grounds.is_empty() {
            return Err(fault(0, 0, "the map has no tiles".to_owned()));
        }
        let mut map =
            Self { width, objective_of_tile: vec![NO_OBJECTIVE; grounds.len()], grounds, objectives: Vec::new() };
        for at in 0..map.grounds.len() {
            if map.grounds[at] == Ground::Objective && map.objective_of_tile[at] == NO_OBJECTIVE {
                if (map.objectives.len() + 1) * map.grounds.len() > MAX_DISTANCES {
                    let most = map.objectives.len();
                    return Err(fault(
                        at / width,
                        at % width,
                        format!("a map of this size can have {most} objectives"),
                    ));
                }
                map.gather_objective(Tile::new((at % width) as i16, (at / width) as i16));
            }
        }
        Ok(map)
    }

    /// Adds the objective that is made of `first` and all the objective tiles that are joined to it by a side.
    fn gather_objective(&mut self, first: Tile) {
        let mut tiles = Vec::new();
        let mut pending = vec![first];
        while let Some(tile) = pending.pop() {
            if let Some(at) = self.index(tile).filter(|at| self.grounds[*at] == Ground::Objective)
                && self.objective_of_tile[at] == NO_OBJECTIVE
            {
                self.objective_of_tile[at] = self.objectives.len() as u16;
                tiles.push(tile);
                pending.extend(&tile.neighbours()[..4]);
            }
        }
        self.objectives.push(tiles);
    }

    fn index(&self, tile: Tile) -> Option<usize> {
        let x = usize::try_from(tile.x).ok()?;
        let y = usize::try_from(tile.y).ok()?;
        Some(y * self.width + x).filter(|at| x < self.width && *at < self.grounds.len())
    }

    /// How many columns and rows it has.
    pub fn size(&self) -> (i16, i16) {
        (self.width as i16, (self.grounds.len() / self.width) as i16)
    }

    /// What a tile is.
    pub fn ground(&self, tile: Tile) -> Ground {
        self.index(tile).map_or(Ground::Wall, |at| self.grounds[at])
    }

    /// Whether a tile can be stood on.
    pub fn is_open(&self, tile: Tile) -> bool {
        matches!(self.ground(tile), Ground::Floor | Ground::Objective)
    }

    /// Each objective's tiles, in the order that they are met in reading the rows.
    pub fn objectives(&self) -> impl ExactSizeIterator<Item = &[Tile]> {
        self.objectives.iter().map(Vec::as_slice)
    }

    /// The index among [`objectives`](Self::objectives) of the one that a tile is a part of.
    pub fn objective_at(&self, tile: Tile) -> Option<usize> {
        Some(self.objective_of_tile[self.index(tile)?]).filter(|part| *part != NO_OBJECTIVE).map(usize::from)
    }

    /// Whether the line between two tiles' middles is clear of walls. It is the same both ways, and in a mirror. A line
    /// may graze one wall's corner, but not pass between two that touch.
    pub fn sees(&self, from: Tile, to: Tile) -> bool {
        let is_wall = |tile: Tile| self.ground(tile) == Ground::Wall;
        if is_wall(from) || is_wall(to) {
            return false;
        }
        let step_x = (to.x - from.x).signum();
        let step_y = (to.y - from.y).signum();
        let width = i32::from((to.x - from.x).abs());
        let height = i32::from((to.y - from.y).abs());
        // As in Bresenham's algorithm, the error is positive when the line next leaves its tile by a side, negative by the top or
        // bottom, and zero by a corner.
        let mut error = width - height;
        let mut tile = from;
        while tile != to {
            if error > 0 {
                tile = tile.moved(step_x, 0);
                error -= 2 * height;
            } else if error < 0 {
                tile = tile.moved(0, step_y);
                error += 2 * width;
            } else if is_wall(tile.moved(step_x, 0)) && is_wall(tile.moved(0, step_y)) {
                return false;
            } else {
                tile = tile.moved(step_x, step_y);
                error = 2 * (width - height);
            }
            if is_wall(tile) {
                return false;
            }
        }
        true
    }

    /// Whether a tile has cover or a wall beside it, on a side that faces `threat`.
    pub fn is_covered(&self, tile: Tile, threat: Tile) -> bool {
        let x = i32::from(threat.x) - i32::from(tile.x);
        let y = i32::from(threat.y) - i32::from(tile.y);
        let faces = |along: i32, across: i32| along.abs() > 1 && 2 * along.abs() >= across.abs();
        faces(x, y) && !self.is_open(tile.moved(x.signum() as i16, 0))
            || faces(y, x) && !self.is_open(tile.moved(0, y.signum() as i16))
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |ground: &Ground| LETTERS[*ground as usize].0;
        self.grounds.chunks(self.width).try_for_each(|row| writeln!(f, "{}", String::from_iter(row.iter().map(letter))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::tactics::testing::{all_tiles, map, random_map};

    /// Line of sight by geometry: no wall's inside meets the segment, and no corner on the segment has a wall on both sides.
    fn sees_by_geometry(map: &Map, from: Tile, to: Tile) -> bool {
        let is_wall = |tile: Tile| map.ground(tile) == Ground::Wall;
        let span = Tile::new(to.x - from.x, to.y - from.y);
        let is_between =
            |tile: &Tile| (tile.x - from.x) * (tile.x - to.x) <= 0 && (tile.y - from.y) * (tile.y - to.y) <= 0;
        let blocks = |wall: Tile| {
            // The wall's offset from the line, in units where its corner is at `corner`.
            let offset = 2 * ((wall.x - from.x) * span.y - (wall.y - from.y) * span.x);
            let corner = span.x.abs() + span.y.abs();
            let side = offset.signum();
            let opposite = wall.moved(-side * span.y.signum(), side * span.x.signum());
            offset == 0 || offset.abs() < corner || offset.abs() == corner && is_wall(opposite)
        };
        !all_tiles(map).into_iter().filter(is_between).filter(|tile| is_wall(*tile)).any(blocks)
    }

    #[test]
    fn line_of_sight_agrees_with_geometry() {
        let mut rng = Rng::for_test();
        for _ in 0..8 {
            let map = random_map(8, &mut rng);
            for from in all_tiles(&map) {
                for to in all_tiles(&map) {
                    assert_eq!(map.sees(from, to), sees_by_geometry(&map, from, to), "{from} to {to} on\n{map}");
                }
            }
        }
    }

    #[test]
    fn sight_passes_cover_and_one_corner_but_not_two() {
        let sees = |rows| map(rows).sees(Tile::new(0, 0), Tile::new(1, 1));
        assert!(sees(&[".#", ".."]) && sees(&["..", "#."]) && sees(&[".+", "+."]));
        assert!(!sees(&[".#", "#."]));
    }

    #[test]
    fn cover_shelters_only_from_the_side_that_it_is_on() {
        let map = map(&[".......", ".......", "...+...", ".......", "......."]);
        let is_covered = |x, y| map.is_covered(Tile::new(2, 2), Tile::new(x, y));
        assert!(is_covered(6, 2) && is_covered(4, 0));
        assert!(!is_covered(0, 2) && !is_covered(2, 0) && !is_covered(3, 1));
    }

    #[test]
    fn objective_tiles_join_by_a_side_and_not_by_a_corner() {
        let map = map(&["**.", "..*", "..*"]);
        assert_eq!(Vec::from_iter(map.objectives().map(<[Tile]>::len)), [2, 2]);
        let objectives = [Tile::new(1, 0), Tile::new(2, 2), Tile::new(0, 2)].map(|tile| map.objective_at(tile));
        assert_eq!(objectives, [Some(0), Some(1), None]);
    }
}
