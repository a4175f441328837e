//! Small maps and battles for the unit tests.

use super::{Battle, BattleDef, Map, Tile, UnitId};
use crate::Library;
use crate::base::rng::Rng;
use crate::host::Team;

pub(super) fn map(rows: &[&str]) -> Map {
    Map::parse(rows.iter().copied()).unwrap()
}

/// A square map in which about a fifth of the tiles are walls.
pub(super) fn random_map(side: usize, rng: &mut Rng) -> Map {
    let mut row = |_| String::from_iter((0..side).map(|_| if rng.unit() < 0.2 { '#' } else { '.' }));
    let rows = Vec::from_iter((0..side).map(&mut row));
    Map::parse(rows.iter().map(String::as_str)).unwrap()
}

pub(super) fn all_tiles(map: &Map) -> Vec<Tile> {
    let (columns, rows) = map.size();
    (0..rows).flat_map(|y| (0..columns).map(move |x| Tile::new(x, y))).collect()
}

/// A battle without tickets. A lower-case letter is a unit of team 0, and a capital is one of team 1. `s` is a `soldier`, and
/// `q` is a soldier with a higher initiative. Units are numbered in reading order.
pub(super) fn battle(rows: &[&str], seed: u64) -> Battle {
    let kdl = "unit quick extends=soldier initiative=99";
    let library = Library::builder().presets().source("test.kdl", kdl).build().unwrap();
    let floors = Vec::from_iter(rows.iter().map(|row| row.replace(char::is_alphabetic, ".")));
    let map = Map::parse(floors.iter().map(String::as_str)).unwrap();
    let mut battle = Battle::new(library, map, BattleDef::default().seed(seed));
    battle.add_team(Team(0), "freelance").unwrap();
    battle.add_team(Team(1), "freelance").unwrap();
    for (row, y) in rows.iter().zip(0..) {
        for (letter, x) in row.chars().zip(0..).filter(|(letter, _)| letter.is_alphabetic()) {
            let kind = if letter.eq_ignore_ascii_case(&'q') { "quick" } else { "soldier" };
            battle.add_unit(kind, Team(letter.is_uppercase().into()), Tile::new(x, y)).unwrap();
        }
    }
    battle
}

pub(super) const FIRST: UnitId = UnitId(0);
