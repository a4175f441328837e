//! Counts each character's shots and hits.

use fireteam::EventKind;
use serde::{Deserialize, Serialize};

use crate::battle::action_outcome;
use crate::{Happening, World};

/// What one character has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many shots it has fired.
    pub shots: u64,
    /// How many times it has hurt someone.
    pub hits: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Tallies {
    pub(crate) by_character: Vec<Tally>,
    /// When counting began, in seconds.
    pub(crate) since: f64,
}

impl Tallies {
    pub(crate) fn new(characters: usize, since: f64) -> Self {
        Self { by_character: vec![Tally::default(); characters], since }
    }
}

impl World<'_> {
    /// Each character's shots and hits, in the scene's order.
    pub fn tallies(&self) -> &[Tally] {
        &self.tallies.by_character
    }

    /// The time from which the [`tallies`](Self::tallies) are counted. It is zero, unless the run went on from a save of version 1, which has none.
    pub fn tallies_since(&self) -> f64 {
        self.tallies.since
    }

    /// Adds the last tick to the tallies.
    pub(crate) fn count_tallies(&mut self) {
        let tallies = &mut self.tallies.by_character;
        let fired = self.ai.events().iter().filter(|event| matches!(event.kind, EventKind::Fired(_)));
        let agents = fired.filter_map(|event| event.entity).map(|entity| entity as usize);
        let unit = self.battle_step.as_ref().and_then(action_outcome).filter(|(_, outcome)| outcome.chance > 0.0);
        for shooter in agents.chain(unit.map(|(unit, _)| unit.index())) {
            tallies[shooter].shots = tallies[shooter].shots.saturating_add(1);
        }
        for happening in &self.happenings {
            match *happening {
                Happening::Damaged { by, .. } => tallies[by].hits = tallies[by].hits.saturating_add(1),
                Happening::Fired { by, .. } => tallies[by].shots = tallies[by].shots.saturating_add(1),
                _ => {}
            }
        }
    }
}
