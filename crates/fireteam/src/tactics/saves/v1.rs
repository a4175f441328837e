//! Migrates a battle's save from format version 1, which release 0.1.0 wrote.
//!
//! The types here mirror that release's internal state, under its names. They must never change.

use serde::Deserialize;

use super::record;

#[derive(Deserialize)]
pub(super) struct Save {
    map: u64,
    doctrines: Vec<String>,
    tickets: Vec<String>,
    state: State,
}

#[derive(Deserialize)]
struct State {
    terms: Terms,
    dice: u64,
    whim: u64,
    sides: Vec<Side>,
    units: Vec<Unit>,
    tickets: Vec<Ticket>,
    round: u32,
    turn: u32,
    phase: Phase,
    activation: Option<Activation>,
    answer: Option<Choice>,
}

#[derive(Deserialize)]
struct Terms {
    rounds: u32,
    points: u32,
    watch_paths: bool,
}

#[derive(Deserialize)]
struct Side {
    team: u16,
    /// An index in [`Save::doctrines`].
    doctrine: u16,
    score: u32,
    is_human: bool,
}

#[derive(Deserialize)]
struct Unit {
    id: u32,
    team: u16,
    definition: String,
    tile: Tile,
    health: f32,
    posture: Posture,
    has_acted: bool,
    ticket: Option<Ticket>,
}

#[derive(Deserialize)]
struct Tile {
    x: i16,
    y: i16,
}

#[derive(Deserialize)]
enum Posture {
    Standing,
    Hiding,
    Holding,
}

#[derive(Deserialize)]
struct Ticket {
    team: u16,
    /// An index in [`Save::tickets`].
    kind: u16,
    subject: u64,
}

#[derive(Deserialize)]
enum Phase {
    Between,
    Declare,
    ChooseReaction(u32),
    Replan,
    First,
    React(u32),
    Second,
}

#[derive(Deserialize)]
struct Activation {
    unit: u32,
    plan: Option<Plan>,
    path: Vec<Tile>,
    reactors: Vec<(u32, Option<Reaction>)>,
}

#[derive(Deserialize)]
struct Plan {
    first: Action,
    second: Action,
}

#[derive(Deserialize)]
enum Action {
    Move(Tile),
    Shoot(u32),
    Heal(u32),
    Hide,
    Hold,
    Wait,
}

#[derive(Deserialize)]
enum Reaction {
    None,
    Shoot,
    Dodge,
}

#[derive(Deserialize)]
enum Choice {
    Unit(u32),
    Plan(Plan),
    Reaction(Reaction),
    Second(Action),
}

impl Save {
    /// Returns `None` if the save contradicts itself.
    pub(super) fn migrate(self) -> Option<record::Battle> {
        let Self { map, doctrines, tickets: kinds, state } = self;
        let State { terms, dice, whim, sides, units, tickets, round, turn, phase, activation, answer } = state;
        if units.iter().zip(0..).any(|(unit, index)| unit.id != index) {
            return None;
        }
        let activation = match (activation, phase.migrate()) {
            (Some(activation), Some(phase)) => Some(activation.migrate(phase)),
            (None, None) => None,
            _ => return None,
        };
        Some(record::Battle {
            map_hash: map,
            max_rounds: terms.rounds,
            points_to_win: terms.points,
            watch_paths: terms.watch_paths,
            random_state: dice,
            tie_break_seed: whim,
            teams: sides.into_iter().map(|side| side.migrate(&doctrines)).collect::<Option<_>>()?,
            units: units.into_iter().map(|unit| unit.migrate(&kinds)).collect(),
            tickets: tickets.into_iter().filter_map(|ticket| ticket.migrate(&kinds)).collect(),
            round,
            next_team: turn,
            activation,
            answer: answer.map(Choice::migrate),
        })
    }
}

impl Side {
    fn migrate(self, doctrines: &[String]) -> Option<record::Team> {
        let Self { team, doctrine, score, is_human } = self;
        let doctrine = doctrines.get(usize::from(doctrine))?.clone();
        Some(record::Team { number: team, doctrine, score, is_human })
    }
}

impl Unit {
    fn migrate(self, ticket_kinds: &[String]) -> record::Unit {
        let Self { id: _, team, definition, tile, health, posture, has_acted, ticket } = self;
        let posture = match posture {
            Posture::Standing => record::Posture::Standing,
            Posture::Hiding => record::Posture::Hiding,
            Posture::Holding => record::Posture::Holding,
        };
        let ticket = ticket.and_then(|ticket| ticket.migrate(ticket_kinds));
        record::Unit { definition, team, tile: tile.migrate(), health, posture, has_acted, ticket }
    }
}

impl Tile {
    fn migrate(self) -> record::Tile {
        [self.x, self.y]
    }
}

impl Ticket {
    fn migrate(self, kinds: &[String]) -> Option<record::Ticket> {
        let Self { team, kind, subject } = self;
        Some(record::Ticket { kind: kinds.get(usize::from(kind))?.clone(), team, subject })
    }
}

impl Phase {
    /// Returns `None` between two activations.
    fn migrate(self) -> Option<record::Phase> {
        match self {
            Self::Between => None,
            Self::Declare => Some(record::Phase::Declare),
            Self::ChooseReaction(reactor) => Some(record::Phase::ChooseReaction { reactor }),
            Self::Replan => Some(record::Phase::Replan),
            Self::First => Some(record::Phase::FirstAction),
            Self::React(reactor) => Some(record::Phase::React { reactor }),
            Self::Second => Some(record::Phase::SecondAction),
        }
    }
}

impl Activation {
    fn migrate(self, phase: record::Phase) -> record::Activation {
        let Self { unit, plan, path, reactors } = self;
        let reactors = reactors
            .into_iter()
            .map(|(unit, reaction)| record::Reactor { unit, reaction: reaction.map(Reaction::migrate) });
        record::Activation {
            unit,
            phase,
            plan: plan.map(Plan::migrate),
            path: path.into_iter().map(Tile::migrate).collect(),
            reactors: reactors.collect(),
        }
    }
}

impl Plan {
    fn migrate(self) -> record::Plan {
        record::Plan { first: self.first.migrate(), second: self.second.migrate() }
    }
}

impl Action {
    fn migrate(self) -> record::Action {
        match self {
            Self::Move(tile) => record::Action::Move(tile.migrate()),
            Self::Shoot(unit) => record::Action::Shoot(unit),
            Self::Heal(unit) => record::Action::Heal(unit),
            Self::Hide => record::Action::Hide,
            Self::Hold => record::Action::Hold,
            Self::Wait => record::Action::Wait,
        }
    }
}

impl Reaction {
    fn migrate(self) -> record::Reaction {
        match self {
            Self::None => record::Reaction::Pass,
            Self::Shoot => record::Reaction::Shoot,
            Self::Dodge => record::Reaction::Dodge,
        }
    }
}

impl Choice {
    fn migrate(self) -> record::Choice {
        match self {
            Self::Unit(unit) => record::Choice::Unit(unit),
            Self::Plan(plan) => record::Choice::Plan(plan.migrate()),
            Self::Reaction(reaction) => record::Choice::Reaction(reaction.migrate()),
            Self::Second(action) => record::Choice::SecondAction(action.migrate()),
        }
    }
}
