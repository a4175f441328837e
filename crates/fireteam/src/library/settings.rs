//! Reads an agent's numeric settings, giving each a name that effects can change it by.

use std::ops::RangeInclusive;

use fireteam_kdl::{Fact, Fields, Node, Report};

use crate::base::attribute::{ANY, Base, MAX_NUMBERS, NumberDef, Slot};
use crate::behavior::find_tuning;

/// Stands for a section that was left out, so that it is read like any other and gets its defaults.
pub(super) fn section<'a>(nodes: &[&'a Node], name: &str, absent: &'a Node, report: &'a Report) -> Fields<'a> {
    Fields::new(nodes.iter().find(|node| node.name == name).unwrap_or(&absent), report)
}

pub(super) struct Settings {
    pub(super) numbers: Vec<NumberDef>,
}

impl Settings {
    pub(super) fn from_tuning(mut fields: Fields<'_>) -> Self {
        let mut settings = Self { numbers: Vec::new() };
        for (index, prop) in fields.props().iter().enumerate() {
            if index == MAX_NUMBERS {
                fields.report.error(&prop.place, format!("there are more than the limit of {MAX_NUMBERS} numbers"));
                break;
            }
            if prop.name.contains('.') {
                let message =
                    format!("`{}` cannot be a tuning number: a name with a dot belongs to a section", prop.name);
                fields.report.error(&prop.place, message);
                continue;
            }
            settings.push(&prop.name, Base::Literal(prop.number(fields.report, ANY).unwrap_or(1.0)), ANY);
        }
        settings
    }

    /// A property that is a number or a `$tuning` name. Effects know it as `prefix.name`.
    pub(super) fn read(
        &mut self,
        fields: &mut Fields<'_>,
        prefix: &str,
        name: &str,
        default: f32,
        range: RangeInclusive<f32>,
    ) -> Slot {
        self.read_or(fields, prefix, name, Base::Literal(default), range)
    }

    pub(super) fn read_or(
        &mut self,
        fields: &mut Fields<'_>,
        prefix: &str,
        name: &str,
        default: Base,
        range: RangeInclusive<f32>,
    ) -> Slot {
        fields.note(name, || Fact::Number(range.clone()));
        fields.note(name, || Fact::Tunable);
        fields.note(name, || match default {
            Base::Literal(value) => Fact::Default(value.to_string()),
            Base::Follows(other) => Fact::Default(self.numbers[usize::from(other.0)].name.to_string()),
        });
        let base = fields.prop(name).and_then(|entry| match entry.as_text() {
            Some(text) if text.starts_with('$') => {
                find_tuning(entry, &self.numbers, std::iter::empty(), &range, fields.report).map(Base::Follows)
            }
            _ => entry.number(fields.report, range.clone()).map(Base::Literal),
        });
        self.push(&format!("{prefix}.{name}"), base.unwrap_or(default), range)
    }

    /// Reports a pair of settings of which the second starts out below the first.
    pub(super) fn check_order(&self, low: Slot, high: Slot, fields: &Fields<'_>) {
        let [low, high] = [low, high].map(|slot| (&self.numbers[usize::from(slot.0)].name, self.value(slot)));
        if high.1 < low.1 {
            fields
                .report
                .error(&fields.node.place, format!("`{}` ({}) is less than `{}` ({})", high.0, high.1, low.0, low.1));
        }
    }

    fn value(&self, slot: Slot) -> f32 {
        match self.numbers[usize::from(slot.0)].base {
            Base::Literal(value) => value,
            Base::Follows(earlier) => self.value(earlier),
        }
    }

    fn push(&mut self, name: &str, base: Base, range: RangeInclusive<f32>) -> Slot {
        self.numbers.push(NumberDef { name: name.into(), base, range });
        Slot(self.numbers.len() as u16 - 1)
    }
}
