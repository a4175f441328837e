//! The answers to a brain's `line-of-sight` and `can-see`, and whether they are still about what is being asked.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::{Agent, AgentDef};
use crate::base::attribute::Operand;
use crate::base::math::Vec3;
use crate::host::{Value, View};
use crate::perception::SightlineBits;

/// An answer holds for a position that has moved by up to this many metres since. Less asks for more looks.
const DRIFT: f32 = 0.1;
/// The metres of drift that are allowed for an answer of this very tick that the brain was waiting for, so that a position which moves on every
/// tick gets one.
const DRIFT_IN_A_TICK: f32 = 2.5;

/// What a brain's lines of sight led to at its last look.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Subjects {
    /// By the tree's sightlines. It is empty before the first look.
    values: ThinVec<Value>,
    /// Whether the brain has asked for a look, and then whether that has been made and not yet thought about.
    is_asked_for: bool,
    is_new: bool,
    /// Whether the first event in the inbox is waiting for that look.
    holds_event: bool,
}

impl Subjects {
    pub(crate) fn clear(&mut self) {
        self.values.clear();
        self.is_asked_for = false;
        self.is_new = false;
        self.holds_event = false;
    }

    pub(super) fn hold_event(&mut self) {
        self.holds_event = true;
    }

    /// If an event is being held, whether the look that it waits for is still to come. Otherwise it is let go.
    pub(super) fn resume_event(&mut self) -> Option<bool> {
        let was_held = self.holds_event;
        self.holds_event &= self.is_asked_for;
        was_held.then_some(self.holds_event)
    }
}

impl Agent {
    /// Whether the last look answers for the tree's sightline `index`, which leads `to` something.
    pub(crate) fn has_sightline(&self, index: usize, to: Operand, view: &View<'_>) -> bool {
        let subjects = &self.brain.subjects;
        match (subjects.values.get(index), self.read(to, view)) {
            (_, Value::Actor(None) | Value::Position(None)) => true,
            (Some(Value::Position(Some(then))), Value::Position(Some(now))) => {
                let drift = if subjects.is_new { DRIFT_IN_A_TICK * view.span as f32 } else { DRIFT };
                Vec3::from(*then).distance(now.into()) <= drift
            }
            (then, now) => then == Some(&now),
        }
    }

    /// Notes what a look has found, and what it was for.
    pub(super) fn note_sightlines(&mut self, answers: SightlineBits, def: &AgentDef, view: &mut View<'_>) {
        view.pending.wakes_brain |= std::mem::replace(&mut self.brain.sightlines, answers) != answers;
        if self.tree(def).is_none_or(|tree| tree.sightlines.is_empty()) {
            return;
        }
        let mut values = std::mem::take(&mut self.brain.subjects.values);
        values.clear();
        values.extend(self.tree(def).iter().flat_map(|tree| &tree.sightlines).map(|to| self.read(*to, view)));
        let is_new = self.brain.subjects.is_asked_for;
        self.brain.subjects = Subjects { values, is_asked_for: false, is_new, ..self.brain.subjects };
        view.pending.wakes_brain |= is_new;
    }

    /// Ends a think, and returns whether it needs a look before it can answer for all of these.
    pub(crate) fn ask_for_sightlines(&mut self, lines: &[Operand], view: &View<'_>) -> bool {
        self.brain.subjects.is_new = false;
        let is_stale = lines.iter().enumerate().any(|(index, to)| !self.has_sightline(index, *to, view));
        self.brain.subjects.is_asked_for = is_stale;
        is_stale
    }
}
