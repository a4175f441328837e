//! What readers declare of their settings. The errors and the manual's reference are made from it.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::Place;

/// The name of a node's setting, with its unit and a line of help. A bare `&str` is a setting with neither.
///
/// The call that reads a setting gives its type, range and default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Setting<'a> {
    name: &'a str,
    unit: &'a str,
    help: &'a str,
}

impl<'a> Setting<'a> {
    /// A setting with no unit. `help` is a phrase that starts in lower case, such as "how many times it beeps".
    pub const fn new(name: &'a str, help: &'a str) -> Self {
        Self { name, unit: "", help }
    }

    /// A length.
    pub const fn metres(name: &'a str, help: &'a str) -> Self {
        Self::new(name, help).in_unit("metres")
    }

    /// A time.
    pub const fn seconds(name: &'a str, help: &'a str) -> Self {
        Self::new(name, help).in_unit("seconds")
    }

    /// An angle.
    pub const fn degrees(name: &'a str, help: &'a str) -> Self {
        Self::new(name, help).in_unit("degrees")
    }

    /// The same setting in another unit, which is written in the plural, such as "metres a second".
    pub const fn in_unit(self, unit: &'a str) -> Self {
        Self { unit, ..self }
    }

    /// What it is called in KDL.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// Its unit, or nothing.
    pub const fn unit(&self) -> &'a str {
        self.unit
    }

    /// What it means, or nothing.
    pub const fn help(&self) -> &'a str {
        self.help
    }
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Setting<'a> {
    fn from(name: &'a T) -> Self {
        Self::new(name.as_ref(), "")
    }
}

/// One thing that a reader has declared of a setting.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// What it means. For a setting with no name, what the node does.
    Help(String),
    /// The unit of its number.
    Unit(String),
    /// It must be given, by name or as an argument.
    Required,
    /// It is a number in this range.
    Number(RangeInclusive<f32>),
    /// It takes these other values.
    Takes(String),
    /// It may be a `$tuning` number.
    Tunable,
    /// Its value when it is left out.
    Default(String),
}

impl Fact {
    /// A default, as it would be written.
    pub fn default(value: impl Display) -> Self {
        Self::Default(value.to_string())
    }
}

/// Each fact, with its node and the setting's name.
pub type Schema = Vec<(Place, String, Fact)>;
