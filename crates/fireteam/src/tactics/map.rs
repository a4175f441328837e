//! The tiles, and what can be seen from where.

use std::fmt;

use serde::{Deserialize, Serialize};

const MAX_SIDE: usize = 4096;
/// Each objective keeps its distance from every tile.
const MAX_DISTANCES: usize = 1 << 26;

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
        let (x, y) = (f32::from(self.x) - f32::from(other.x), f32::from(self.y) - f32::from(other.y));
        (x * x + y * y).sqrt()
    }

    pub(super) fn moved(self, x: i16, y: i16) -> Self {
        Self::new(self.x.saturating_add(x), self.y.saturating_add(y))
    }

    /// Those that share a side, and then those that share a corner.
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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapError {
    /// The row, counted from 1.
    pub row: usize,
    /// The character, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub problem: String,
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}: {}", self.row, self.column, self.problem)
    }
}

impl std::error::Error for MapError {}

/// A rectangle of tiles. All beyond it is wall. It displays as its rows.
#[derive(Clone, Debug)]
pub struct Map {
    width: usize,
    grounds: Vec<Ground>,
    objectives: Vec<Vec<Tile>>,
    /// By tile: which objective it is a part of, if it is.
    parts: Vec<u16>,
}

impl Map {
    /// Reads rows of the characters that [`Ground`] lists.
    pub fn parse<'a>(rows: impl IntoIterator<Item = &'a str>) -> Result<Self, MapError> {
        let fault = |y: usize, x: usize, problem: String| MapError { row: y + 1, column: x + 1, problem };
        let (mut width, mut grounds) = (0, Vec::new());
        for (y, row) in rows.into_iter().enumerate() {
            let length = row.chars().count();
            width = if y == 0 { length } else { width };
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
        let mut map = Self { width, parts: vec![u16::MAX; grounds.len()], grounds, objectives: Vec::new() };
        for at in 0..map.grounds.len() {
            if map.grounds[at] == Ground::Objective && map.parts[at] == u16::MAX {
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

    fn gather_objective(&mut self, first: Tile) {
        let (mut tiles, mut pending) = (Vec::new(), vec![first]);
        while let Some(tile) = pending.pop() {
            if let Some(at) = self.index(tile).filter(|at| self.grounds[*at] == Ground::Objective)
                && self.parts[at] == u16::MAX
            {
                self.parts[at] = self.objectives.len() as u16;
                tiles.push(tile);
                pending.extend(&tile.neighbours()[..4]);
            }
        }
        self.objectives.push(tiles);
    }

    fn index(&self, tile: Tile) -> Option<usize> {
        let (x, y) = (usize::try_from(tile.x).ok()?, usize::try_from(tile.y).ok()?);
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

    /// Which of those a tile is a part of.
    pub fn objective_at(&self, tile: Tile) -> Option<usize> {
        Some(self.parts[self.index(tile)?]).filter(|part| *part != u16::MAX).map(usize::from)
    }

    /// Whether the line between two tiles' middles is clear of walls. It is the same both ways, and in a mirror. A line
    /// may graze one wall's corner, but not pass between two that touch.
    pub fn sees(&self, from: Tile, to: Tile) -> bool {
        let is_wall = |tile: Tile| self.ground(tile) == Ground::Wall;
        if is_wall(from) || is_wall(to) {
            return false;
        }
        let (across, down) = (to.x - from.x, to.y - from.y);
        let (x, y, wide, tall) = (across.signum(), down.signum(), i32::from(across.abs()), i32::from(down.abs()));
        // Positive when the line next leaves its tile by a side, negative by the top or bottom, and zero by a corner.
        let (mut tile, mut lean) = (from, wide - tall);
        while tile != to {
            (tile, lean) = match lean {
                1.. => (tile.moved(x, 0), lean - 2 * tall),
                ..0 => (tile.moved(0, y), lean + 2 * wide),
                0 if is_wall(tile.moved(x, 0)) && is_wall(tile.moved(0, y)) => return false,
                0 => (tile.moved(x, y), 2 * (wide - tall)),
            };
            if is_wall(tile) {
                return false;
            }
        }
        true
    }

    /// Whether a tile has cover or a wall beside it, on a side that faces `threat`.
    pub fn is_covered(&self, tile: Tile, threat: Tile) -> bool {
        let (x, y) = (i32::from(threat.x) - i32::from(tile.x), i32::from(threat.y) - i32::from(tile.y));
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
