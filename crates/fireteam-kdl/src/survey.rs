//! What the readers of nodes ask for, from which the manual's reference is made.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::Place;

/// One thing that has been learnt of a setting.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// That it exists.
    Asked,
    /// That it must be given, by name or as an argument.
    Required,
    /// That it is a number in this range.
    Number(RangeInclusive<f32>),
    /// That it takes these other values.
    Takes(String),
    /// That it may be a `$tuning` number.
    Tunable,
    /// What it is when it is left out.
    Default(String),
}

impl Fact {
    pub(crate) fn default(value: impl Display) -> Self {
        Self::Default(value.to_string())
    }
}

/// Each fact, with its node and the setting's name.
pub type Survey = Vec<(Place, String, Fact)>;
