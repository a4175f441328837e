//! Reads an agent's numeric settings into attributes, giving each a name that effects can change it by.

use std::ops::RangeInclusive;

use fireteam_kdl::{Entry, Fact, Fields, Report, Setting};

use crate::base::attribute::{ANY, AttributeDef, MAX_TUNING, Operand, Slot};
use crate::base::value::Value;

/// The attributes that one agent's sections have declared so far. Its tuning numbers come first.
pub(crate) struct AttributeReader {
    pub(crate) defs: Vec<AttributeDef>,
}

impl AttributeReader {
    pub(crate) fn from_tuning(mut fields: Fields<'_>) -> Self {
        fields.help("names numbers, which other settings use as `$name` and effects can change");
        let mut reader = Self { defs: Vec::new() };
        for (index, prop) in fields.props().iter().enumerate() {
            if index == MAX_TUNING {
                fields.report.fatal(&prop.place, format!("there are more than the limit of {MAX_TUNING} numbers"));
                break;
            }
            if prop.name.contains('.') {
                let message =
                    format!("`{}` cannot be a tuning number: a name with a dot belongs to a section", prop.name);
                fields.report.error(&prop.place, message);
                continue;
            }
            reader.push(&prop.name, Operand::number(prop.number(fields.report, ANY).unwrap_or(1.0)), ANY);
        }
        reader
    }

    /// Reads a property that is a number or a `$tuning` name. Effects know it as `prefix.name`.
    pub(crate) fn read(
        &mut self,
        fields: &mut Fields<'_>,
        prefix: &str,
        setting: Setting<'_>,
        default: f32,
        range: RangeInclusive<f32>,
    ) -> Slot {
        fields.declare(setting, || Fact::default(default));
        self.read_or(fields, prefix, setting, Operand::number(default), range)
    }

    /// Reads a property that follows an earlier attribute unless it is given.
    pub(crate) fn read_or_follow(
        &mut self,
        fields: &mut Fields<'_>,
        prefix: &str,
        setting: Setting<'_>,
        earlier: Slot,
        range: RangeInclusive<f32>,
    ) -> Slot {
        fields.declare(setting, || Fact::default(&self.def(earlier).name));
        self.read_or(fields, prefix, setting, Operand::Tuning(earlier), range)
    }

    fn read_or(
        &mut self,
        fields: &mut Fields<'_>,
        prefix: &str,
        setting: Setting<'_>,
        default: Operand,
        range: RangeInclusive<f32>,
    ) -> Slot {
        fields.declare(setting, || Fact::Number(range.clone()));
        fields.declare(setting, || Fact::Tunable);
        let base = fields.prop(setting).and_then(|entry| match entry.as_text() {
            Some(text) if text.starts_with('$') => {
                find_tuning(entry, &self.defs, std::iter::empty(), &range, fields.report).map(Operand::Tuning)
            }
            Some(text) if text.contains(['+', '*', '/', '(']) => entry.mismatch(
                fields.report,
                "a number or a `$tuning` name, since only a brain's nodes and a query's `value` take expressions",
            ),
            _ => entry.quantity(fields.report, range.clone(), setting.unit()).map(Operand::number),
        });
        self.push(&format!("{prefix}.{}", setting.name()), base.unwrap_or(default), range)
    }

    /// Reports a pair of settings of which the second starts out below the first.
    pub(crate) fn check_order(&self, low: Slot, high: Slot, fields: &Fields<'_>) {
        if self.value(high) < self.value(low) {
            let [high, low] = [high, low].map(|slot| format!("`{}` ({})", self.def(slot).name, self.value(slot)));
            fields.report.error(&fields.node.place, format!("{high} is less than {low}"));
        }
    }

    fn def(&self, slot: Slot) -> &AttributeDef {
        &self.defs[usize::from(slot.0)]
    }

    fn value(&self, slot: Slot) -> f32 {
        self.def(slot).base.constant(|earlier| self.value(earlier)).unwrap_or(0.0)
    }

    fn push(&mut self, name: &str, base: Operand, range: RangeInclusive<f32>) -> Slot {
        self.defs.push(AttributeDef { name: name.into(), base, range });
        Slot(self.defs.len() as u16 - 1)
    }
}

/// The tuning number that an entry names with a `$`. `others` are further names that it might have meant.
pub(crate) fn find_tuning<'a>(
    entry: &Entry,
    numbers: &'a [AttributeDef],
    others: impl Iterator<Item = &'a str>,
    range: &RangeInclusive<f32>,
    report: &Report,
) -> Option<Slot> {
    let name = entry.as_text()?.strip_prefix('$')?;
    // Tuning comes first among the numbers, and only settings have a dot in their names.
    let tuning = numbers.iter().take_while(|number| !number.name.contains('.'));
    let Some(at) = tuning.clone().position(|number| number.name == name) else {
        report.unknown(&entry.place, "tuning number", name, tuning.map(|number| number.name.as_str()).chain(others));
        return None;
    };
    if let Operand::Literal(Value::Number(value)) = numbers[at].base
        && !range.contains(&value)
    {
        let setting = &entry.name;
        let low = range.start();
        let high = range.end();
        report.error(&entry.place, format!("`{setting}` needs a number from {low} to {high}, and `{name}` is {value}"));
    }
    Some(Slot(at as u16))
}
