//! The body of a battle's save, in format version 2.
//!
//! The names and shapes here are the file format, so they must not change. To store something else, raise the version,
//! freeze a copy of this file beside `v1.rs`, and migrate from it. This file uses no type from the rest of the crate,
//! which leaves those free to change.

use serde::{Deserialize, Serialize};

/// A unit's index in [`Battle::units`].
pub(super) type UnitIndex = u32;
/// A column and a row.
pub(super) type Tile = [i16; 2];

#[derive(Serialize, Deserialize)]
pub(super) struct Battle {
    /// The hash of the map's rows as text.
    pub(super) map_hash: u64,
    pub(super) max_rounds: u32,
    pub(super) points_to_win: u32,
    pub(super) watch_paths: bool,
    /// The state of the SplitMix64 stream that decides which shots hit.
    pub(super) random_state: u64,
    pub(super) tie_break_seed: u64,
    /// The teams, in the order that they play.
    pub(super) teams: Vec<Team>,
    pub(super) units: Vec<Unit>,
    /// The tickets on every team's board.
    pub(super) tickets: Vec<Ticket>,
    /// The current round, from 1.
    pub(super) round: u32,
    /// The index in `teams` of the next team to activate a unit.
    pub(super) next_team: u32,
    pub(super) activation: Option<Activation>,
    /// The game's answer to the current prompt, if no step has used it yet.
    pub(super) answer: Option<Choice>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Team {
    pub(super) number: u16,
    pub(super) doctrine: String,
    pub(super) score: u32,
    pub(super) is_human: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Unit {
    pub(super) definition: String,
    /// The team's number.
    pub(super) team: u16,
    pub(super) tile: Tile,
    pub(super) health: f32,
    pub(super) posture: Posture,
    pub(super) has_acted: bool,
    pub(super) ticket: Option<Ticket>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Posture {
    Standing,
    Hiding,
    Holding,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ticket {
    pub(super) kind: String,
    /// The team's number.
    pub(super) team: u16,
    /// The index of an objective or of a unit, depending on the kind.
    pub(super) subject: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Activation {
    pub(super) unit: UnitIndex,
    pub(super) phase: Phase,
    pub(super) plan: Option<Plan>,
    /// The tiles that the unit is on during its first action.
    pub(super) path: Vec<Tile>,
    /// The enemies who may react, in order of initiative.
    pub(super) reactors: Vec<Reactor>,
}

/// The next step of an activation. A `reactor` is an index in [`Activation::reactors`].
#[derive(Serialize, Deserialize)]
pub(super) enum Phase {
    Declare,
    ChooseReaction { reactor: u32 },
    Replan,
    FirstAction,
    React { reactor: u32 },
    SecondAction,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reactor {
    pub(super) unit: UnitIndex,
    /// `None` until the unit has chosen.
    pub(super) reaction: Option<Reaction>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) first: Action,
    pub(super) second: Action,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Action {
    Move(Tile),
    Shoot(UnitIndex),
    Heal(UnitIndex),
    Hide,
    Hold,
    Wait,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reaction {
    Pass,
    Shoot,
    Dodge,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Choice {
    Unit(UnitIndex),
    Plan(Plan),
    Reaction(Reaction),
    SecondAction(Action),
}
