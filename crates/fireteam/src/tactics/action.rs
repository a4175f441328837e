//! What passes between a game and a battle: choices in, steps out.

use serde::{Deserialize, Serialize};

use super::{Tile, UnitId};
use crate::host::Team;

/// One of the two things that a unit does in an activation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// Go to a free tile within its stride. It may pass friends, and not enemies.
    Move(Tile),
    /// Shoot an enemy.
    Shoot(UnitId),
    /// Heal a friend, or itself.
    Heal(UnitId),
    /// Take up [`Posture::Hiding`](super::Posture::Hiding).
    Hide,
    /// Take up [`Posture::Holding`](super::Posture::Holding).
    Hold,
    /// Do nothing. That is always legal.
    Wait,
}

/// What a unit declares. It is bound to the first action, and may think again about the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Plan {
    pub first: Action,
    pub second: Action,
}

/// What a unit does about an enemy's activation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Reaction {
    /// Nothing.
    None,
    /// Shoot at it, after its first action.
    Shoot,
    /// Be harder for it to hit, in both of its actions.
    Dodge,
}

/// A choice that the next step needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Prompt {
    /// Which of this team's units to activate.
    Unit(Team),
    /// What this unit declares.
    Plan(UnitId),
    /// How this unit reacts.
    Reaction(UnitId),
    /// This unit's second action, now that it knows the reactions, or that the one it chose is no longer legal.
    Second(UnitId),
}

/// The answer to the [`Prompt`] of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Choice {
    Unit(UnitId),
    Plan(Plan),
    Reaction(Reaction),
    Second(Action),
}

impl Action {
    /// The action in words, for an error.
    fn describe(self) -> String {
        match self {
            Self::Move(tile) => format!("move to {tile}"),
            Self::Shoot(unit) | Self::Heal(unit) => format!("{} unit {}", <&str>::from(self), unit.index()),
            Self::Hide | Self::Hold | Self::Wait => <&str>::from(self).to_owned(),
        }
    }
}

impl Prompt {
    /// What the prompt asks for, in words, for an error.
    pub(super) fn describe(self) -> String {
        match self {
            Self::Unit(team) => format!("a unit of team {}", team.0),
            Self::Plan(unit) => format!("the plan of unit {}", unit.index()),
            Self::Reaction(unit) => format!("the reaction of unit {}", unit.index()),
            Self::Second(unit) => format!("the second action of unit {}", unit.index()),
        }
    }
}

impl Choice {
    /// The choice in words, for an error.
    pub(super) fn describe(self) -> String {
        match self {
            Self::Unit(unit) => format!("activating unit {}", unit.index()),
            Self::Plan(plan) => format!("the plan `{}, then {}`", plan.first.describe(), plan.second.describe()),
            Self::Reaction(reaction) => format!("the reaction `{}`", <&str>::from(reaction)),
            Self::Second(action) => format!("the second action `{}`", action.describe()),
        }
    }
}

/// What came of an action or a reaction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// For a move, its tiles from first to last. For a shot, the shooter's and the one that it was aimed at.
    pub path: Vec<Tile>,
    /// Who was shot at or healed.
    pub target: Option<UnitId>,
    /// The chance that a shot had.
    pub chance: f32,
    /// The health that the target lost, which is none for a miss.
    pub damage: f32,
    /// The health that it got back.
    pub healing: f32,
    /// Whether it died.
    pub is_kill: bool,
}

/// What one call of [`Battle::step`](super::Battle::step) did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Step {
    /// A unit's turn began, and it took a ticket if there was one for it.
    #[non_exhaustive]
    Activated { unit: UnitId },
    /// It built its heat map, and said what it means to do.
    #[non_exhaustive]
    Declared { unit: UnitId, plan: Plan },
    /// An enemy who sees it chose what to do about that.
    #[non_exhaustive]
    ReactionChosen { unit: UnitId, reaction: Reaction },
    /// It chose its second action again.
    #[non_exhaustive]
    Replanned { unit: UnitId, second: Action },
    /// It carried out one of its actions.
    #[non_exhaustive]
    Acted { unit: UnitId, action: Action, outcome: Outcome },
    /// An enemy carried out its reaction.
    #[non_exhaustive]
    Reacted { unit: UnitId, reaction: Reaction, outcome: Outcome },
    /// Everyone has been activated. It has each objective that scored.
    #[non_exhaustive]
    RoundEnded { round: u32, scored: Vec<Scored> },
    /// Nothing happened, because a human has to [`answer`](super::Battle::answer).
    Waiting(Prompt),
    /// Nothing happened, because the battle is over.
    Over,
}

/// What a team gained by holding an objective through a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scored {
    /// Its place among [`Map::objectives`](super::Map::objectives).
    pub objective: usize,
    /// Who held it.
    pub team: Team,
    /// What that was worth.
    pub points: u32,
}
