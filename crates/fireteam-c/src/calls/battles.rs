//! Turn-based battles under the default rules: setting one up, and reading how it stands.

use fireteam::tactics::{self, Ground, Map, Posture, Subject, UnitId};
use fireteam::{Name, Team};

use super::library::Library;
use crate::boundary::{Fault, FtResult, List, Outcome, Place, invalid};

/// A turn-based fight between teams. Add the teams and their units, and step it until it is over.
pub type Battle = tactics::Battle;

/// A battle's settings.
pub struct BattleDef {
    /// The default is 10.
    pub rounds: Option<u32>,
    pub seed: u64,
    /// The score that ends it sooner.
    pub points: Option<u32>,
    /// An enemy may react to any tile of a move.
    pub watch_paths: bool,
}

/// A column and a row of a battle's map, from 0.
#[doc(alias = "BattleTile")]
pub struct Tile {
    pub x: i16,
    pub y: i16,
}

/// A unit as it is now.
#[doc(alias = "BattleUnit")]
pub struct Unit<'a> {
    pub team: Team,
    pub x: i16,
    pub y: i16,
    pub health: f32,
    pub posture: Posture,
    /// It has been activated in this round.
    pub has_acted: bool,
    pub definition: &'a str,
    pub full_health: f32,
}

/// One ticket on a team's board.
#[doc(alias = "BattleTicket")]
pub struct Ticket {
    pub team: Team,
    pub kind: Name,
    /// The unit that it is for, or -1.
    pub unit: i32,
    /// The objective that it is for, or -1.
    pub objective: i32,
    /// A higher one is taken first.
    pub priority: u32,
    /// How many may hold it.
    pub cap: u32,
    /// How many do.
    pub holders: u32,
}

pub(super) fn unit_of(battle: &Battle, unit: u32) -> Outcome<UnitId> {
    let found = battle.field().units.get(unit as usize);
    found.map(|unit| unit.id).ok_or_else(|| Fault(FtResult::Stale, format!("there is no unit {unit}")))
}

/// Makes a battle with nobody in it. The map is lines of `.` floor, `#` wall, `+` cover and `*` objective.
pub fn battle_create(library: &Library, map: &str, def: BattleDef) -> Outcome<Battle> {
    let mut settings = tactics::BattleDef::default().seed(def.seed).watch_paths(def.watch_paths);
    settings = def.rounds.into_iter().fold(settings, tactics::BattleDef::rounds);
    settings = def.points.into_iter().fold(settings, tactics::BattleDef::points);
    let map = Map::parse(map.lines()).map_err(|error| invalid("map", &error.to_string()))?;
    Ok(Battle::new(library.clone(), map, settings))
}

/// Copies a battle, to keep or to try something on.
pub fn battle_clone(battle: &Battle) -> Outcome<Battle> {
    Ok(battle.clone())
}

/// Gives the random numbers a new seed, so that a copy can try a plan without learning which real shots will hit.
pub fn battle_reseed(battle: &mut Battle, seed: u64) -> Outcome {
    battle.reseed(seed);
    Ok(())
}

/// Adds a team with a doctrine such as `teamwork`, and says whether a human makes its choices.
pub fn battle_add_team(battle: &mut Battle, team: Team, doctrine: &str, human: bool) -> Outcome {
    battle.add_team(team, doctrine)?;
    battle_set_human(battle, team, human)
}

/// Says whether a human makes a team's choices.
pub fn battle_set_human(battle: &mut Battle, team: Team, human: bool) -> Outcome {
    Ok(battle.set_human(team, human)?)
}

/// Adds a unit such as `soldier`. Units are numbered in the order that they are added.
#[doc(hidden)]
pub fn battle_add_unit(
    battle: &mut Battle,
    definition: &str,
    team: Team,
    x: i16,
    y: i16,
    unit: Option<Place<UnitId>>,
) -> Outcome {
    let added = battle.add_unit(definition, team, tactics::Tile::new(x, y))?;
    if let Some(unit) = unit {
        unit.set(added);
    }
    Ok(())
}

/// Every unit, the dead too.
pub fn battle_units<'a>(battle: &'a Battle, units: List<Unit<'a>>) -> Outcome {
    units.fill(battle.field().units.iter().map(|unit| Unit {
        team: unit.team,
        x: unit.tile.x,
        y: unit.tile.y,
        health: unit.health,
        posture: unit.posture,
        has_acted: unit.has_acted,
        definition: &unit.definition,
        full_health: unit.kind.health,
    }))
}

/// What a tile is. All beyond the map is wall.
pub fn battle_ground(battle: &Battle, tile: Tile) -> Outcome<Ground> {
    Ok(battle.field().map.ground(tile.into()))
}

/// Whether the line between two tiles is clear of walls.
#[doc(alias = "Sees")]
pub fn battle_sees(battle: &Battle, from: Tile, to: Tile) -> Outcome<bool> {
    Ok(battle.field().map.sees(from.into(), to.into()))
}

/// Whether a tile has cover on a side that faces a threat.
pub fn battle_is_covered(battle: &Battle, tile: Tile, threat: Tile) -> Outcome<bool> {
    Ok(battle.field().map.is_covered(tile.into(), threat.into()))
}

/// The round that is being played.
pub fn battle_round(battle: &Battle) -> Outcome<u32> {
    Ok(battle.field().round)
}

/// Whether the rounds are up, a team has enough points, or only one has anyone left.
pub fn battle_is_over(battle: &Battle) -> Outcome<bool> {
    Ok(battle.is_over())
}

/// A team's points, and whether it is ahead, which at the end is having won.
pub fn battle_score(battle: &Battle, team: Team, points: Place<u32>, leads: Option<Place<bool>>) -> Outcome {
    let (_, own) =
        battle.scores().find(|(known, _)| *known == team).ok_or_else(|| invalid("team", "it has not been added"))?;
    points.set(own);
    if let Some(leads) = leads {
        leads.set(battle.leader() == Some(team));
    }
    Ok(())
}

/// Every team's tickets.
pub fn battle_tickets(battle: &Battle, tickets: List<Ticket>) -> Outcome {
    tickets.fill(battle.tickets().map(|row| {
        let (unit, objective) = match row.subject {
            Subject::Unit(unit) => (unit.index() as i32, -1),
            Subject::Objective(objective) => (-1, objective as i32),
            _ => (-1, -1),
        };
        let tactics::TicketRow { team, kind, priority, cap, holders, .. } = row;
        Ticket { team, kind, unit, objective, priority, cap, holders: holders.len() as u32 }
    }))
}

/// The kind of the ticket that a unit holds.
pub fn battle_ticket(battle: &Battle, unit: u32) -> Outcome<Option<String>> {
    Ok(battle.ticket(unit_of(battle, unit)?).map(|row| row.kind.to_string()))
}

/// A hash of all that affects its future.
pub fn battle_state_hash(battle: &Battle) -> Outcome<u64> {
    Ok(battle.state_hash())
}

/// The bytes of a save.
pub fn battle_save(battle: &Battle, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&battle.save())
}

/// Takes a save of a battle on the same map.
pub fn battle_load(battle: &mut Battle, bytes: &[u8]) -> Outcome {
    Ok(battle.load("the save", bytes)?)
}

impl From<Tile> for tactics::Tile {
    fn from(Tile { x, y }: Tile) -> Self {
        Self::new(x, y)
    }
}
