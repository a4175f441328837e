//! What others can learn of an actor by watching it, besides its body.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::Value;
use crate::base::math;
use crate::base::tag::Tag;
use crate::base::time::{Rate, Tick};

/// A copy of an actor's tags and published keys. It stays frozen while agents work in parallel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Published {
    pub(crate) tags: SmallVec<[Tag; 4]>,
    /// Each with its index among the library's published keys.
    pub(crate) keys: ThinVec<(u16, Value)>,
    /// How far it sees, which bounds the search for those who might see a stimulus.
    pub(crate) sight: f32,
    pub(crate) stress: Stress,
}

/// How hard pressed a player is.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stress {
    /// What it last rose to, and when, on the step's clock.
    pub(crate) peak: f32,
    pub(crate) risen_at: Tick,
}

impl Stress {
    /// Stress stays for the first of these seconds after it has risen, and then all of it would drain in the second's.
    const HOLD_TIME: f32 = 3.0;
    const DRAIN_TIME: f32 = 20.0;

    /// From 0 to 1.
    pub(crate) fn level(self, now: Tick, rate: Rate) -> f32 {
        let draining = math::max(rate.seconds(now.since(self.risen_at)) - Self::HOLD_TIME, 0.0);
        math::max(self.peak - draining / Self::DRAIN_TIME, 0.0)
    }

    pub(crate) fn add(&mut self, amount: f32, now: Tick, rate: Rate) {
        *self = Self { peak: (self.level(now, rate) + amount).clamp(0.0, 1.0), risen_at: now };
    }
}

impl Published {
    pub(crate) fn has(&self, tag: Tag) -> bool {
        self.tags.iter().any(|own| own.is_a(tag))
    }

    pub(crate) fn key(&self, index: u16) -> Option<Value> {
        self.keys.iter().find(|(known, _)| *known == index).map(|(_, value)| *value)
    }
}
