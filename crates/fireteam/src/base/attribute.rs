//! An agent's attributes: its tuning numbers, and each setting that an effect can change.

use std::ops::{Index, RangeInclusive};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::value::{Value, ValueType};
use crate::base::id::Name;
use crate::base::math::{LARGEST, Vec3};

/// How many tuning numbers one agent can have.
pub(crate) const MAX_TUNING: usize = 4096;

pub(crate) const ANY: RangeInclusive<f32> = -LARGEST..=LARGEST;
pub(crate) const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=LARGEST;

/// The index of one attribute among an agent's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot(pub(crate) u16);

/// Where the value of a setting or a parameter comes from. Sections, nodes and position queries all use this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Literal(Value),
    /// The present value of a `$tuning` number.
    Tuning(Slot),
    /// What a key holds. Key 0 is `target`.
    Key(u16),
    /// The agent itself.
    Myself,
    /// The nearest player, wherever that really is.
    Player,
    /// The expression with this index in the agent's tree. Only a node's context can work that out.
    Expression(u32),
    /// A key that another actor publishes.
    Published {
        /// The key that holds that actor. With none, it is the nearest player.
        owner: Option<u16>,
        /// The index among the library's published keys.
        key: u16,
        holds: ValueType,
    },
    /// The candidate that a position query is measuring.
    Candidate,
}

impl Operand {
    pub(crate) const TARGET: Self = Self::Key(0);

    pub(crate) fn number(value: f32) -> Self {
        Self::Literal(Value::Number(value))
    }

    /// Whether it can change without waking the brain.
    pub(crate) fn is_polled(self) -> bool {
        matches!(self, Self::Player | Self::Published { .. })
    }

    /// The number that a literal or a `$tuning` name stands for. Any other operand needs an agent to be read.
    #[inline]
    pub(crate) fn constant(self, tuning: impl FnOnce(Slot) -> f32) -> Option<f32> {
        match self {
            Self::Literal(Value::Number(value)) => Some(value),
            Self::Tuning(slot) => Some(tuning(slot)),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct AttributeDef {
    pub(crate) name: Name,
    /// Its value with no effects: a literal, or a tuning number that comes earlier.
    pub(crate) base: Operand,
    /// No effect takes the number out of this.
    pub(crate) range: RangeInclusive<f32>,
}

/// Present values, effects included. Agents share their definition's until an effect changes one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AttributeValues(Arc<[f32]>);

impl AttributeValues {
    /// The values with no effects.
    pub(crate) fn new(defs: &[AttributeDef]) -> Self {
        let mut numbers = Self::default();
        numbers.compute(defs, |_, base| base);
        numbers
    }

    /// Works out each number again. `modify` takes a number's name and its value before effects.
    pub(crate) fn compute(&mut self, defs: &[AttributeDef], modify: impl Fn(&str, f32) -> f32) {
        if self.0.len() != defs.len() {
            self.0 = vec![0.0; defs.len()].into();
        }
        for (at, def) in defs.iter().enumerate() {
            let base = def.base.constant(|slot| self[slot]).unwrap_or(0.0);
            let value = modify(&def.name, base).clamp(*def.range.start(), *def.range.end());
            if value.to_bits() != self.0[at].to_bits() {
                Arc::make_mut(&mut self.0)[at] = value;
            }
        }
    }

    /// Shares the memory of `other`, if its values are the same.
    pub(crate) fn share(&mut self, other: &Self) {
        if self.0.iter().map(|number| number.to_bits()).eq(other.0.iter().map(|number| number.to_bits())) {
            self.clone_from(other);
        }
    }

    /// A setting that is written in degrees.
    pub(crate) fn radians(&self, slot: Slot) -> f32 {
        self[slot].to_radians()
    }

    pub(crate) fn vector(&self, slots: [Slot; 3]) -> Vec3 {
        Vec3::from(slots.map(|slot| self[slot]))
    }
}

impl Index<Slot> for AttributeValues {
    type Output = f32;

    fn index(&self, slot: Slot) -> &f32 {
        &self.0[usize::from(slot.0)]
    }
}
