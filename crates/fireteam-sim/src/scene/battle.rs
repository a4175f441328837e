//! A turn-based scene: its map, its teams, and the units on it.

use fireteam::tactics::{Battle, BattleDef, Map, Tile};
use fireteam::{Error, Library, Team};
use fireteam_kdl::{Fields, Place};

use super::Reader;
use super::spawns::Roster;

/// The parts of a scene that mean something in a battle.
const PARTS: [&str; 5] = ["battle", "spawn", "include", "expect", "tick-rate"];

#[derive(Debug)]
pub(crate) struct Setup {
    map: Map,
    def: BattleDef,
    /// Each team with its doctrine, in the order that they first play.
    teams: Vec<(Team, String)>,
    /// Whether the seed says which team begins.
    alternates: bool,
    units: Vec<UnitSetup>,
}

/// A unit as the scene gives it.
#[derive(Debug)]
pub(super) struct UnitSetup {
    pub(super) definition: String,
    pub(super) team: Team,
    pub(super) tile: Tile,
}

impl Setup {
    /// Sets the battle up. `on_added` gets the result of adding each team, and then each unit.
    fn build(&self, library: &Library, seed: u64, mut on_added: impl FnMut(Result<(), Error>)) -> Battle {
        let mut battle = Battle::new(library.clone(), self.map.clone(), self.def.clone().seed(seed));
        let first = if self.alternates { seed % self.teams.len().max(1) as u64 } else { 0 };
        for (team, doctrine) in self.teams.iter().cycle().skip(first as usize).take(self.teams.len()) {
            on_added(battle.add_team(*team, doctrine));
        }
        for unit in &self.units {
            on_added(battle.add_unit(&unit.definition, unit.team, unit.tile).map(drop));
        }
        battle
    }

    pub(crate) fn begin(&self, library: &Library, seed: u64) -> Battle {
        self.build(library, seed, |added| added.expect("the scene was checked when it was loaded"))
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
    let alternates = fields.flag("alternate") == Some(true);
    let nodes = fields.children(&[], &["row", "team"]);
    let each =
        |name: &'static str| nodes.iter().filter(move |node| node.name == name).map(|node| Fields::new(node, report));
    let rows = Vec::from_iter(
        each("row").filter_map(|mut row| Some((&row.node.place, row.text_arg("its tiles, in quotes")?))),
    );
    let map = Map::parse(rows.iter().map(|(_, row)| *row)).inspect_err(|error| {
        report.error(rows.get(error.row - 1).map_or(&fields.node.place, |(place, _)| place), error.to_string())
    });

    let mut places: Vec<&Place> = Vec::new();
    let mut teams: Vec<(Team, String)> = Vec::new();
    for mut team in each("team") {
        let doctrine = team.text("doctrine").unwrap_or("teamwork").to_owned();
        if let Some(name) = team.text_arg("a name") {
            teams.push((roster.add_team(name, &team.node.place, team.report), doctrine));
            places.push(&team.node.place);
        }
    }
    let written = reader
        .all(&["spawn"])
        .into_iter()
        .filter_map(|mut spawn| Some((&spawn.node.place, roster.read_unit(&mut spawn)?)));
    let (spawned, units): (Vec<&Place>, Vec<UnitSetup>) = written.unzip();
    let declared = teams.len();
    for (UnitSetup { team, .. }, place) in units.iter().zip(&spawned) {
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
    let mut setup = Setup { map: map.ok()?, def, teams, alternates: false, units };
    let mut places = places.into_iter().chain(spawned);
    setup.build(library?, 0, |added| {
        if let (Some(place), Err(error)) = (places.next(), added) {
            report.error(place, error.to_string());
        }
    });
    setup.alternates = alternates;
    Some(setup)
}
