//! An agent's numbers: its tuning, and each setting that an effect can change.

use std::ops::{Index, RangeInclusive};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::id::Name;
use crate::math::{LARGEST, Vec3};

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

/// Present values, effects included.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Numbers(SmallVec<[f32; 48]>);

impl Numbers {
    /// Works out each number again. `modify` takes a number's name and its value before effects.
    pub(crate) fn compute(&mut self, defs: &[NumberDef], modify: impl Fn(&str, f32) -> f32) {
        self.0.clear();
        for def in defs {
            let base = match def.base {
                Base::Literal(value) => value,
                Base::Follows(slot) => self[slot],
            };
            self.0.push(modify(&def.name, base).clamp(*def.range.start(), *def.range.end()));
        }
    }

    pub(crate) fn touch(&self) -> u32 {
        self.0.iter().step_by(16).chain(self.0.last()).fold(0, |sum, number| sum ^ number.to_bits())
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
