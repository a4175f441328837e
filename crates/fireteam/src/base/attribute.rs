//! An agent's numbers: its tuning, and each setting that an effect can change.

use std::ops::{Index, RangeInclusive};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::id::Name;
use crate::base::math::{LARGEST, Vec3};

/// How many tuning numbers one agent can have.
pub(crate) const MAX_NUMBERS: usize = 4096;

pub(crate) const ANY: RangeInclusive<f32> = -LARGEST..=LARGEST;
pub(crate) const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=LARGEST;

/// The place of one number among an agent's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot(pub(crate) u16);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Base {
    Literal(f32),
    /// The present value of a tuning number, which comes earlier.
    Follows(Slot),
}

#[derive(Debug)]
pub(crate) struct NumberDef {
    pub(crate) name: Name,
    pub(crate) base: Base,
    /// No effect takes the number out of this.
    pub(crate) range: RangeInclusive<f32>,
}

/// Present values, effects included. Agents share their definition's until an effect changes one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Numbers(Arc<[f32]>);

impl Numbers {
    /// With no effects.
    pub(crate) fn new(defs: &[NumberDef]) -> Self {
        let mut numbers = Self::default();
        numbers.compute(defs, |_, base| base);
        numbers
    }

    /// Works out each number again. `modify` takes a number's name and its value before effects.
    pub(crate) fn compute(&mut self, defs: &[NumberDef], modify: impl Fn(&str, f32) -> f32) {
        if self.0.len() != defs.len() {
            self.0 = vec![0.0; defs.len()].into();
        }
        for (at, def) in defs.iter().enumerate() {
            let base = match def.base {
                Base::Literal(value) => value,
                Base::Follows(slot) => self[slot],
            };
            let value = modify(&def.name, base).clamp(*def.range.start(), *def.range.end());
            if value.to_bits() != self.0[at].to_bits() {
                Arc::make_mut(&mut self.0)[at] = value;
            }
        }
    }

    /// Shares another's, if they are the same.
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

impl Index<Slot> for Numbers {
    type Output = f32;

    fn index(&self, slot: Slot) -> &f32 {
        &self.0[usize::from(slot.0)]
    }
}
