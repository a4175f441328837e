//! Nodes and their settings in words, for the manual and for editors.

use crate::Fact;

/// The largest number that a setting can have, which stands for no limit.
const LARGEST: f32 = 1e9;

/// What there is to say of one kind of node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeHelp {
    /// What it stands in: the name of its parent, or `top`, or for a brain `branch`, `test` or `task`, or for a query `generator` or
    /// `measure`.
    pub within: &'static str,
    /// Its name, and then any setting that it must have for this to hold, as in `projectile kind=melee`.
    pub title: String,
    /// What it does.
    pub help: String,
    /// Those that are required may be given as arguments, in this order.
    pub settings: Vec<SettingHelp>,
}

/// What there is to say of one setting. A part that does not apply is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SettingHelp {
    /// What it is called.
    pub name: String,
    /// What it means.
    pub help: String,
    /// The values that it takes, with any keywords in backticks.
    pub takes: String,
    /// Whether it takes a `$tuning` number too.
    pub is_tunable: bool,
    /// The unit of its number.
    pub unit: String,
    /// Its value in backticks, or `required`, or `no limit`.
    pub default: String,
}

impl NodeHelp {
    /// A node with no settings yet.
    pub fn new(within: &'static str, title: &str, help: &str) -> Self {
        Self { within, title: title.into(), help: help.into(), settings: Vec::new() }
    }
}

impl SettingHelp {
    /// Gathers what has been declared of a setting. The first of each kind of fact holds.
    pub fn new<'a>(name: &str, facts: impl DoubleEndedIterator<Item = &'a Fact>) -> Self {
        let mut setting = Self { name: name.into(), takes: "a name".into(), ..Self::default() };
        for fact in facts.rev() {
            match fact {
                Fact::Help(text) | Fact::Unit(text) if text.is_empty() => {}
                Fact::Help(help) => setting.help.clone_from(help),
                Fact::Unit(unit) => setting.unit.clone_from(unit),
                Fact::Takes(words) => setting.takes.clone_from(words),
                Fact::Number(range) if *range.start() <= -LARGEST => setting.takes = "any number".into(),
                Fact::Number(range) if *range.end() >= LARGEST => setting.takes = format!("{} or more", range.start()),
                Fact::Number(range) => setting.takes = format!("{} to {}", range.start(), range.end()),
                Fact::Tunable => setting.is_tunable = true,
                Fact::Required => setting.default = "required".into(),
                Fact::Default(value)
                    if value.parse().is_ok_and(|value: f32| value >= LARGEST && value < u32::MAX as f32) =>
                {
                    setting.default = "no limit".into()
                }
                Fact::Default(value) => setting.default = format!("`{value}`"),
            }
        }
        setting
    }
}
