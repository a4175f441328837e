//! Converts a battle's state to its save record and back.
//!
//! Every struct is taken apart in full, so that a new field fails to compile until it is saved.

use super::record;
use crate::base::error::Error;
use crate::base::rng::Rng;
use crate::host::Team;
use crate::squad::Ticket;
use crate::tactics::battle::{Options, State, TeamState};
use crate::tactics::driver::{Activation, Phase, Reactor};
use crate::tactics::{Action, Choice, Plan, Playbook, Posture, Reaction, Tile, Unit, UnitId};

pub(super) fn to_record(state: &State, playbook: &Playbook, map_hash: u64) -> record::Battle {
    let State { options, rng, tie_break_seed, teams, units, tickets, round, next_team, phase, activation, answer } =
        state;
    let Options { rounds, points, watch_paths } = *options;
    record::Battle {
        map_hash,
        max_rounds: rounds,
        points_to_win: points,
        watch_paths,
        random_state: rng.state(),
        tie_break_seed: *tie_break_seed,
        teams: teams.iter().map(|team| save_team(team, playbook)).collect(),
        units: units.iter().map(|unit| save_unit(unit, playbook)).collect(),
        tickets: tickets.iter().map(|ticket| save_ticket(*ticket, playbook)).collect(),
        round: *round,
        next_team: *next_team,
        activation: activation.as_ref().and_then(|activation| save_activation(activation, *phase)),
        answer: answer.map(save_choice),
    }
}

/// Fails if the playbook lacks a doctrine or a unit that the record names. Tickets of a kind that it lacks are dropped.
pub(super) fn from_record(record: record::Battle, playbook: &Playbook) -> Result<State, Error> {
    let record::Battle {
        map_hash: _,
        max_rounds,
        points_to_win,
        watch_paths,
        random_state,
        tie_break_seed,
        teams,
        units,
        tickets,
        round,
        next_team,
        activation,
        answer,
    } = record;
    let units = units.into_iter().zip(0..).map(|(unit, index)| load_unit(unit, UnitId(index), playbook));
    let (activation, phase) = activation.map(load_activation).unzip();
    Ok(State {
        options: Options { rounds: max_rounds, points: points_to_win, watch_paths },
        rng: Rng::from_state(random_state),
        tie_break_seed,
        teams: teams.into_iter().map(|team| load_team(team, playbook)).collect::<Result<_, _>>()?,
        units: units.collect::<Result<_, _>>()?,
        tickets: tickets.into_iter().filter_map(|ticket| load_ticket(ticket, playbook)).collect(),
        round,
        next_team,
        phase: phase.unwrap_or(Phase::Between),
        activation,
        answer: answer.map(load_choice),
    })
}

fn save_team(team: &TeamState, playbook: &Playbook) -> record::Team {
    let TeamState { team, doctrine, score, is_human } = *team;
    let doctrine = playbook.doctrines[usize::from(doctrine)].name.to_string();
    record::Team { number: team.0, doctrine, score, is_human }
}

fn load_team(team: record::Team, playbook: &Playbook) -> Result<TeamState, Error> {
    let record::Team { number, doctrine, score, is_human } = team;
    Ok(TeamState { team: Team(number), doctrine: playbook.find_doctrine(&doctrine)?, score, is_human })
}

fn save_unit(unit: &Unit, playbook: &Playbook) -> record::Unit {
    // The id is the unit's index, and the kind is found by the definition's name.
    let Unit { id: _, team, definition, kind: _, tile, health, posture, has_acted, ticket } = unit;
    record::Unit {
        definition: definition.to_string(),
        team: team.0,
        tile: save_tile(*tile),
        health: *health,
        posture: match posture {
            Posture::Standing => record::Posture::Standing,
            Posture::Hiding => record::Posture::Hiding,
            Posture::Holding => record::Posture::Holding,
        },
        has_acted: *has_acted,
        ticket: ticket.map(|ticket| save_ticket(ticket, playbook)),
    }
}

fn load_unit(unit: record::Unit, id: UnitId, playbook: &Playbook) -> Result<Unit, Error> {
    let record::Unit { definition, team, tile, health, posture, has_acted, ticket } = unit;
    let (definition, kind) = playbook.find_unit(&definition)?;
    Ok(Unit {
        id,
        team: Team(team),
        definition,
        kind,
        tile: load_tile(tile),
        health,
        posture: match posture {
            record::Posture::Standing => Posture::Standing,
            record::Posture::Hiding => Posture::Hiding,
            record::Posture::Holding => Posture::Holding,
        },
        has_acted,
        ticket: ticket.and_then(|ticket| load_ticket(ticket, playbook)),
    })
}

fn save_tile(Tile { x, y }: Tile) -> record::Tile {
    [x, y]
}

fn load_tile([x, y]: record::Tile) -> Tile {
    Tile { x, y }
}

fn save_ticket(ticket: Ticket, playbook: &Playbook) -> record::Ticket {
    let Ticket { team, kind, subject } = ticket;
    record::Ticket { kind: playbook.tickets[usize::from(kind)].name.to_string(), team: team.0, subject }
}

fn load_ticket(ticket: record::Ticket, playbook: &Playbook) -> Option<Ticket> {
    let record::Ticket { kind, team, subject } = ticket;
    let kind = playbook.tickets.iter().position(|known| known.name.as_str() == kind)?;
    Some(Ticket { team: Team(team), kind: kind as u16, subject })
}

fn save_activation(activation: &Activation, phase: Phase) -> Option<record::Activation> {
    let Activation { unit, plan, path, reactors } = activation;
    let phase = match phase {
        Phase::Between => return None,
        Phase::Declare => record::Phase::Declare,
        Phase::ChooseReaction(reactor) => record::Phase::ChooseReaction { reactor },
        Phase::Replan => record::Phase::Replan,
        Phase::First => record::Phase::FirstAction,
        Phase::React(reactor) => record::Phase::React { reactor },
        Phase::Second => record::Phase::SecondAction,
    };
    let save_reactor =
        |&Reactor { unit, reaction }| record::Reactor { unit: unit.0, reaction: reaction.map(save_reaction) };
    Some(record::Activation {
        unit: unit.0,
        phase,
        plan: plan.map(save_plan),
        path: path.iter().copied().map(save_tile).collect(),
        reactors: reactors.iter().map(save_reactor).collect(),
    })
}

fn load_activation(activation: record::Activation) -> (Activation, Phase) {
    let record::Activation { unit, phase, plan, path, reactors } = activation;
    let phase = match phase {
        record::Phase::Declare => Phase::Declare,
        record::Phase::ChooseReaction { reactor } => Phase::ChooseReaction(reactor),
        record::Phase::Replan => Phase::Replan,
        record::Phase::FirstAction => Phase::First,
        record::Phase::React { reactor } => Phase::React(reactor),
        record::Phase::SecondAction => Phase::Second,
    };
    let load_reactor =
        |record::Reactor { unit, reaction }| Reactor { unit: UnitId(unit), reaction: reaction.map(load_reaction) };
    let activation = Activation {
        unit: UnitId(unit),
        plan: plan.map(load_plan),
        path: path.into_iter().map(load_tile).collect(),
        reactors: reactors.into_iter().map(load_reactor).collect(),
    };
    (activation, phase)
}

fn save_plan(Plan { first, second }: Plan) -> record::Plan {
    record::Plan { first: save_action(first), second: save_action(second) }
}

fn load_plan(record::Plan { first, second }: record::Plan) -> Plan {
    Plan { first: load_action(first), second: load_action(second) }
}

fn save_action(action: Action) -> record::Action {
    match action {
        Action::Move(tile) => record::Action::Move(save_tile(tile)),
        Action::Shoot(unit) => record::Action::Shoot(unit.0),
        Action::Heal(unit) => record::Action::Heal(unit.0),
        Action::Hide => record::Action::Hide,
        Action::Hold => record::Action::Hold,
        Action::Wait => record::Action::Wait,
    }
}

fn load_action(action: record::Action) -> Action {
    match action {
        record::Action::Move(tile) => Action::Move(load_tile(tile)),
        record::Action::Shoot(unit) => Action::Shoot(UnitId(unit)),
        record::Action::Heal(unit) => Action::Heal(UnitId(unit)),
        record::Action::Hide => Action::Hide,
        record::Action::Hold => Action::Hold,
        record::Action::Wait => Action::Wait,
    }
}

fn save_reaction(reaction: Reaction) -> record::Reaction {
    match reaction {
        Reaction::None => record::Reaction::Pass,
        Reaction::Shoot => record::Reaction::Shoot,
        Reaction::Dodge => record::Reaction::Dodge,
    }
}

fn load_reaction(reaction: record::Reaction) -> Reaction {
    match reaction {
        record::Reaction::Pass => Reaction::None,
        record::Reaction::Shoot => Reaction::Shoot,
        record::Reaction::Dodge => Reaction::Dodge,
    }
}

fn save_choice(choice: Choice) -> record::Choice {
    match choice {
        Choice::Unit(unit) => record::Choice::Unit(unit.0),
        Choice::Plan(plan) => record::Choice::Plan(save_plan(plan)),
        Choice::Reaction(reaction) => record::Choice::Reaction(save_reaction(reaction)),
        Choice::Second(action) => record::Choice::SecondAction(save_action(action)),
    }
}

fn load_choice(choice: record::Choice) -> Choice {
    match choice {
        record::Choice::Unit(unit) => Choice::Unit(UnitId(unit)),
        record::Choice::Plan(plan) => Choice::Plan(load_plan(plan)),
        record::Choice::Reaction(reaction) => Choice::Reaction(load_reaction(reaction)),
        record::Choice::SecondAction(action) => Choice::Second(load_action(action)),
    }
}
