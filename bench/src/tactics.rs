//! The time that an activation takes in a small battle, and in one with ten times the tiles and the units.

use fireteam::tactics::{Battle, BattleDef, Map, Step, Tile};
use fireteam::{Library, Team};

use crate::Error;
use crate::race::{Outcome, best_times};

const SIDE: i16 = 32;
const UNITS: [&str; 6] = ["scout", "soldier", "soldier", "soldier", "marksman", "medic"];

/// A row of fields, each with its own objective and its own six a side.
fn battle(fields: i16) -> Result<Battle, Error> {
    let letter = |x: i16, y: i16| match (x, y) {
        (15..=16, 15..=16) => '*',
        (_, 3..29) if (x * 7 + y * 13) % 23 == 0 => '#',
        (_, 3..29) if (x * 5 + y * 3) % 19 == 0 => '+',
        _ => '.',
    };
    let rows = Vec::from_iter((0..SIDE).map(|y| String::from_iter((0..SIDE * fields).map(|x| letter(x % SIDE, y)))));
    let map = Map::parse(rows.iter().map(String::as_str))?;
    let mut battle = Battle::new(Library::builder().presets().build()?, map, BattleDef::default().rounds(4));
    for (team, row) in [(Team(0), 1), (Team(1), SIDE - 2)] {
        battle.add_team(team, "teamwork")?;
        for field in 0..fields {
            for (unit, x) in UNITS.into_iter().zip(13..) {
                battle.add_unit(unit, team, Tile::new(field * SIDE + x, row))?;
            }
        }
    }
    Ok(battle)
}

/// Returns how many activations that took.
fn play(mut battle: Battle) -> f64 {
    let steps = std::iter::from_fn(|| Some(battle.step()).filter(|step| *step != Step::Over));
    steps.filter(|step| matches!(step, Step::Activated { .. })).count() as f64
}

pub(crate) fn race() -> Result<Outcome, Error> {
    let (small, large) = (battle(1)?, battle(10)?);
    let times = best_times([&mut || _ = play(small.clone()), &mut || _ = play(large.clone())]);
    let (small, large) = (times[0] / play(small), times[1] / play(large));
    let notes = vec![format!(
        "{:.0} µs an activation, and {:.0} µs with ten times the tiles and units",
        small / 1e3,
        large / 1e3
    )];
    Ok(Outcome { peer: "itself at a tenth of the size", speedup: small / large, peer_time: small, notes })
}
