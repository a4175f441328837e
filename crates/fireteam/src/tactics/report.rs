//! A battle's steps as reports, and its units and tiles as actors and points.

use super::{Action, Battle, Outcome, Step, Tile, UnitId};
use crate::base::id::ActorId;
use crate::host::Report;

/// What stands for a unit in reports, traces and recordings.
impl From<UnitId> for ActorId {
    fn from(unit: UnitId) -> Self {
        Self { index: unit.0, generation: 1 }
    }
}

/// A tile's middle, where a tile is a metre wide, Y is up and rows run along Z.
impl From<Tile> for [f32; 3] {
    fn from(tile: Tile) -> Self {
        [tile.x.into(), 0.0, tile.y.into()]
    }
}

fn with_action(report: Report, name: &str, action: Action) -> Report {
    let at = format!("{name}-at");
    match action {
        Action::Move(tile) => report.with(name, "move").with(&at, <[f32; 3]>::from(tile)),
        Action::Shoot(unit) => report.with(name, "shoot").with(&at, ActorId::from(unit)),
        Action::Heal(unit) => report.with(name, "heal").with(&at, ActorId::from(unit)),
        Action::Hide | Action::Hold | Action::Wait => report.with_word(name, action),
    }
}

fn with_outcome(report: Report, outcome: &Outcome) -> Report {
    if outcome.chance > 0.0 {
        report.with("chance", outcome.chance).with("damage", outcome.damage)
    } else if outcome.healing > 0.0 {
        report.with("healing", outcome.healing)
    } else {
        report
    }
}

impl Battle {
    /// The step that it has just played as a kind and details, for a log. There is none if nothing happened.
    pub fn report(&self, step: &Step) -> Option<Report> {
        let of = |unit: &UnitId, kind| Report::new(ActorId::from(*unit), kind);
        Some(match step {
            Step::Activated { unit } => match self.ticket(*unit) {
                Some(ticket) => of(unit, "activated").with("ticket", &ticket.kind),
                None => of(unit, "activated"),
            },
            Step::Declared { unit, plan } => {
                with_action(with_action(of(unit, "declared"), "first", plan.first), "second", plan.second)
            }
            Step::ReactionChosen { unit, reaction } => of(unit, "reaction-chosen").with_word("reaction", reaction),
            Step::Replanned { unit, second } => with_action(of(unit, "replanned"), "second", *second),
            Step::Acted { unit, action, outcome } => {
                with_outcome(with_action(of(unit, "acted"), "action", *action), outcome)
            }
            Step::Reacted { unit, reaction, outcome } => {
                with_outcome(of(unit, "reacted").with_word("reaction", reaction), outcome)
            }
            Step::RoundEnded { round, .. } => Report::new(None, "round-ended").with("round", *round as f32),
            Step::Waiting(_) | Step::Over => return None,
        })
    }
}
