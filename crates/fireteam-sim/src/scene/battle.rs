//! A turn-based scene: its map, its teams, and the units on it.

use fireteam::tactics::{Battle, BattleDef, Map, Tile};
use fireteam::{Error, Library, Team};
use fireteam_kdl::{Fields, Place};

use super::Reader;
use super::roles::Roster;

/// The parts of a scene that mean something in a battle.
const PARTS: [&str; 5] = ["battle", "spawn", "include", "expect", "tick-rate"];

#[derive(Debug)]
pub(crate) struct Setup {
    map: Map,
    def: BattleDef,
    /// With their doctrines, in the order that they first play.
    teams: Vec<(Team, String)>,
    /// Whether the seed says which of those begins.
    alternates: bool,
    units: Vec<(String, Team, Tile)>,
}

impl Setup {
    /// `judge` is told how each team, and then each unit, was taken.
    fn muster(&self, library: &Library, seed: u64, mut judge: impl FnMut(Result<(), Error>)) -> Battle {
        let mut battle = Battle::new(library.clone(), self.map.clone(), self.def.clone().seed(seed));
        let first = if self.alternates { seed % self.teams.len().max(1) as u64 } else { 0 };
        for (team, doctrine) in self.teams.iter().cycle().skip(first as usize).take(self.teams.len()) {
            judge(battle.add_team(*team, doctrine));
        }
        self.units.iter().for_each(|(kind, team, tile)| judge(battle.add_unit(kind, *team, *tile).map(drop)));
        battle
    }

    pub(crate) fn begin(&self, library: &Library, seed: u64) -> Battle {
        self.muster(library, seed, |taken| taken.expect("the scene was rehearsed when it was loaded"))
    }
}

pub(super) fn read<'a>(
    mut fields: Fields<'a>,
    reader: &Reader<'a>,
    roster: &mut Roster<'a>,
    library: Option<&Library>,
) -> Option<Setup> {
    let report = reader.report;
    for node in reader.nodes.iter().filter(|node| ![&PARTS, Library::KEYWORDS].concat().contains(&node.name.as_str())) {
        report.error(&node.place, format!("`{}` has no place in a scene with a `battle`", node.name));
    }
    let def = BattleDef::default()
        .rounds(fields.count("rounds", 1..=10_000).unwrap_or(10))
        .points(fields.count("points", 1..=1_000_000_000).unwrap_or(u32::MAX))
        .watch_paths(fields.flag("watch-paths") == Some(true));
    let (alternates, nodes) = (fields.flag("alternate") == Some(true), fields.children(&[], &["row", "team"]));
    let each =
        |name: &'static str| nodes.iter().filter(move |node| node.name == name).map(|node| Fields::new(node, report));
    let rows = Vec::from_iter(
        each("row").filter_map(|mut row| Some((&row.node.place, row.text_arg("its tiles, in quotes")?))),
    );
    let map = Map::parse(rows.iter().map(|(_, row)| *row)).inspect_err(|error| {
        report.error(rows.get(error.row - 1).map_or(&fields.node.place, |(place, _)| place), error.to_string())
    });

    let (mut places, mut teams): (Vec<&Place>, Vec<(Team, String)>) = Default::default();
    for mut team in each("team") {
        let doctrine = team.text("doctrine").unwrap_or("teamwork").to_owned();
        if let Some(name) = team.text_arg("a name") {
            teams.push((roster.add_team(name, &team.node.place, team.report), doctrine));
            places.push(&team.node.place);
        }
    }
    let spawns =
        reader.all(&["spawn"]).into_iter().filter_map(|mut spawn| Some((&spawn.node.place, roster.piece(&mut spawn)?)));
    let (spawned, units): (Vec<&Place>, Vec<(String, Team, Tile)>) = spawns.unzip();
    let declared = teams.len();
    for ((_, team, _), place) in units.iter().zip(&spawned) {
        if declared > 0 && teams[..declared].iter().all(|(known, _)| known != team) {
            let names = |wanted: &dyn Fn(Team) -> bool| {
                Vec::from_iter(roster.teams.iter().filter(|(_, known)| wanted(**known)).map(|(name, _)| *name))
            };
            let known = names(&|known| teams[..declared].iter().any(|(own, _)| *own == known));
            report.unknown(place, "team", names(&|known| known == *team)[0], known);
        }
        if teams.iter().all(|(known, _)| known != team) {
            teams.push((*team, "teamwork".to_owned()));
            places.push(&fields.node.place);
        }
    }
    let (mut setup, mut places) =
        (Setup { map: map.ok()?, def, teams, alternates: false, units }, places.into_iter().chain(spawned));
    setup.muster(library?, 0, |taken| {
        if let (Some(place), Err(error)) = (places.next(), taken) {
            report.error(place, error.to_string());
        }
    });
    setup.alternates = alternates;
    Some(setup)
}
