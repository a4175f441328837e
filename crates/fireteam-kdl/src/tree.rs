//! A parsed file. Each part knows its place, so it can be moved into another definition and still be blamed.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use crate::{Place, Report};

/// A KDL value. `2` and `2.0` are one number, and `red` and `"red"` one text.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => write!(f, "#null"),
            Self::Bool(value) => write!(f, "#{value}"),
            Self::Number(value) => write!(f, "{value}"),
            Self::Text(value) => write!(f, "{}", kdl::KdlValue::String(value.clone())),
        }
    }
}

/// An argument or a property.
#[derive(Clone, Debug)]
pub struct Entry {
    /// A property's name, or for an argument, its node's name.
    pub name: String,
    /// The value.
    pub value: Value,
    /// Where it starts.
    pub place: Place,
}

impl Entry {
    /// The text, if that is what the value is.
    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Reports that the value is not `wanted`, such as "a number".
    pub fn mismatch<T>(&self, report: &Report, wanted: &str) -> Option<T> {
        report.error(&self.place, format!("`{}` needs {wanted}, not {}", self.name, self.value));
        None
    }

    /// The value as text, or else an error.
    pub fn text(&self, report: &Report) -> Option<&str> {
        self.as_text().filter(|text| !text.is_empty()).or_else(|| self.mismatch(report, "a name"))
    }

    /// The value as a switch, or else an error.
    pub fn flag(&self, report: &Report) -> Option<bool> {
        match self.value {
            Value::Bool(value) => Some(value),
            _ => self.mismatch(report, "#true or #false"),
        }
    }

    /// The value as a finite number in the range, or else an error.
    pub fn number(&self, report: &Report, range: RangeInclusive<f32>) -> Option<f32> {
        self.quantity(report, range, "")
    }

    /// The value as a number in the range, or else an error that gives the range in its unit.
    pub fn quantity(&self, report: &Report, range: RangeInclusive<f32>, unit: &str) -> Option<f32> {
        match self.value {
            // Adding zero turns -0 into 0, so that the two spellings hash alike.
            Value::Number(value) if range.contains(&(value as f32)) => Some(value as f32 + 0.0),
            Value::Number(value) if value.is_finite() => {
                self.mismatch(report, format!("a number from {} to {} {unit}", range.start(), range.end()).trim_end())
            }
            Value::Number(_) => self.mismatch(report, "a finite number"),
            Value::Text(ref text) if text.starts_with('$') => self.mismatch(report, "a plain number here"),
            _ => self.mismatch(report, "a number"),
        }
    }

    /// The value as a whole number in the range, or else an error.
    pub fn count(&self, report: &Report, range: RangeInclusive<u32>) -> Option<u32> {
        match self.value {
            Value::Number(value) if f64::from(value as u32) == value && range.contains(&(value as u32)) => {
                Some(value as u32)
            }
            _ => self.mismatch(report, &format!("a whole number from {} to {}", range.start(), range.end())),
        }
    }

    /// The option that the value names, or else an error.
    pub fn choice<T: Copy>(&self, report: &Report, options: &[(&str, T)]) -> Option<T> {
        self.position(report, &self.name, options.iter().map(|(name, _)| *name)).map(|at| options[at].1)
    }

    /// Where the value is among the names of some `kind` of thing, or else an error.
    pub fn position<'a>(
        &self,
        report: &Report,
        kind: &str,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<usize> {
        let text = self.text(report)?;
        let found = names.clone().position(|name| name == text);
        if found.is_none() {
            report.unknown(&self.place, kind, text, names);
        }
        found
    }
}

/// A node. It displays as its own line, without its children.
#[derive(Clone, Debug)]
pub struct Node {
    /// The first word.
    pub name: String,
    /// Where it starts.
    pub place: Place,
    /// The values with no name, in order.
    pub args: Vec<Entry>,
    /// The named values. No name comes twice.
    pub props: Vec<Entry>,
    /// The nodes between its braces.
    pub children: Vec<Node>,
    pub(crate) end: usize,
}

impl Node {
    /// A node with nothing in it, from no file.
    pub fn nowhere(name: &str) -> Self {
        let place = Place::nowhere();
        Self { name: name.to_owned(), place, args: Vec::new(), props: Vec::new(), children: Vec::new(), end: 0 }
    }

    /// Whether another node is written inside this one's braces.
    pub fn encloses(&self, other: &Self) -> bool {
        self.place.file() == other.place.file() && (self.place.offset()..self.end).contains(&other.place.offset())
    }

    /// A copy with only its name and place.
    pub fn bare(&self) -> Self {
        Self { place: self.place.clone(), end: self.end, ..Self::nowhere(&self.name) }
    }

    /// A copy with its arguments, but no properties or children.
    pub fn emptied(&self) -> Self {
        Self { args: self.args.clone(), ..self.bare() }
    }

    /// Visits it, and then every node inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }

    /// About how much memory a copy of it takes.
    pub fn bytes(&self) -> usize {
        let entry = |entry: &Entry| size_of::<Entry>() + entry.name.len() + entry.as_text().map_or(0, str::len);
        let entries: usize = self.args.iter().chain(&self.props).map(entry).sum();
        size_of::<Self>() + self.name.len() + entries + self.children.iter().map(Self::bytes).sum::<usize>()
    }

    /// The first argument, which for a definition is its name.
    pub fn title(&self) -> Option<&str> {
        self.args.first()?.as_text()
    }

    /// The property of this name.
    pub fn prop(&self, name: &str) -> Option<&Entry> {
        self.props.iter().find(|entry| entry.name == name)
    }

    /// The bytes of the source that it covers, children included.
    pub fn span(&self) -> Range<usize> {
        self.place.offset()..self.end
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.name)?;
        self.args.iter().try_for_each(|arg| write!(f, " {}", arg.value))?;
        self.props.iter().try_for_each(|prop| write!(f, " {}={}", prop.name, prop.value))
    }
}
