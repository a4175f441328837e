//! Reads a node's parameters, and resolves the names in them.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use fireteam_kdl::{Entry, Fact, Fields, Report, Value as Written};

use super::{Key, KeyDef, KeyType, Number, Operand, Referent};
use crate::base::attribute::{ANY, Base, NumberDef, Slot};
use crate::base::id::{ActorId, Name};
use crate::base::tag::Tag;
use crate::combat::{AbilityDef, Arsenal, Effect};
use crate::host::Value;

/// The names that one agent's tree can use.
pub(crate) struct Scope<'a> {
    pub(crate) report: &'a Report,
    pub(crate) arsenal: &'a Arsenal,
    pub(crate) numbers: &'a [NumberDef],
    pub(crate) abilities: &'a [AbilityDef],
    pub(crate) queries: &'a [crate::query::QueryDef],
    pub(crate) keys: Vec<KeyDef>,
    pub(crate) shared_keys: usize,
    /// Whether the agent has a `move` section, and a `sight`.
    pub(crate) moves: bool,
    pub(crate) sees: bool,
    pub(crate) flies: bool,
    pub(crate) mentions: RefCell<Mentions>,
    /// Set for a subtree that is checked with no agent, whose keys and tuning therefore cannot be known.
    pub(crate) detached: bool,
}

/// What nodes tell their tree of as they are loaded.
#[derive(Default)]
pub(crate) struct Mentions {
    pub(crate) sightlines: Vec<Referent>,
    pub(crate) scripts: Vec<u16>,
}

/// The names that one use of a subtree adds.
#[derive(Default)]
pub(crate) struct Frame<'a> {
    pub(crate) args: Vec<(&'a str, Bound<'a>)>,
    pub(crate) locals: Vec<(&'a str, u16)>,
}

impl<'a> Frame<'a> {
    /// Puts a subtree's argument in the place of its `$name`.
    pub(crate) fn resolve(frame: Option<&'a Self>, entry: &'a Entry) -> Bound<'a> {
        let name = entry.as_text().and_then(|text| text.strip_prefix('$'));
        let arg = frame.and_then(|frame| frame.args.iter().find(|(known, _)| Some(*known) == name));
        arg.map_or((entry, frame), |(_, bound)| *bound)
    }
}

/// A node's arguments and properties, as [`Task::load`](super::Task::load) is given them.
///
/// A parameter that is missing or wrong is reported with its file and line, and a stand-in is returned so that loading
/// can go on and find the other errors. Whatever is not asked for is reported as unknown.
pub struct Params<'a> {
    pub(crate) fields: Fields<'a>,
    pub(crate) scope: &'a Scope<'a>,
    pub(crate) frame: Option<&'a Frame<'a>>,
    /// The first key that was resolved.
    pub(crate) key: Option<u16>,
    /// Which of the tree's sightlines the node reads.
    pub(crate) sightline: Option<u8>,
}

/// An entry, and the frame that it was written in, which is where its names belong. `None` is the agent's own.
pub(crate) type Bound<'a> = (&'a Entry, Option<&'a Frame<'a>>);

mod sealed {
    /// One parameter, found but not yet read.
    pub struct Raw<'a, 'p>(pub(super) super::Bound<'a>, pub(super) &'p mut super::Params<'a>);

    pub trait Read: Sized {
        fn read(raw: Raw<'_, '_>) -> Option<Self>;
        fn stand_in() -> Self;
        fn kind() -> String;
    }
}

/// A type that a parameter can have: `bool`, [`Name`], [`Tag`], [`Effect`], [`Number`] or a [`Key`].
pub trait Param: sealed::Read {}

impl<T: sealed::Read> Param for T {}

macro_rules! params {
    ($($type:ty, $kind:literal, $stand_in:expr, |$bound:ident, $params:ident| $read:expr;)*) => {$(
        impl sealed::Read for $type {
            fn read(sealed::Raw($bound, $params): sealed::Raw<'_, '_>) -> Option<Self> {
                $read
            }

            fn stand_in() -> Self {
                $stand_in
            }

            fn kind() -> String {
                $kind.into()
            }
        }
    )*};
}

params! {
    bool, "a switch", false, |bound, params| bound.0.flag(params.scope.report);
    Name, "text", Name::default(), |bound, params| bound.0.text(params.scope.report).map(Name::from);
    Tag, "a tag", Tag::default(), |bound, params| find_tag(bound.0, params.scope.arsenal, params.scope.report);
    Effect, "an effect", Effect::default(), |bound, params| find_effect(bound.0, params.scope.arsenal, params.scope.report);
    Number, "a number", Number::literal(0.0), |bound, params| params.read_number(bound, ANY);
}

impl<T: KeyType> sealed::Read for Key<T> {
    fn read(sealed::Raw(bound, params): sealed::Raw<'_, '_>) -> Option<Self> {
        params.read_key(bound, T::NAME, |value| T::from_value(value).is_some()).map(Self::new)
    }

    fn stand_in() -> Self {
        Self::new(0)
    }

    fn kind() -> String {
        format!("a key of type {}", T::NAME)
    }
}

impl Number {
    pub(crate) fn literal(value: f32) -> Self {
        Self { source: Operand::Literal(Value::Number(value)), range: (value, value) }
    }
}

impl<'a> Params<'a> {
    /// A parameter that is given as `name=value`, or else as the next argument.
    pub fn required<T: Param>(&mut self, name: &str) -> T {
        self.fields.note(name, || Fact::Takes(T::kind()));
        self.needed(name).and_then(|bound| T::read(sealed::Raw(bound, self))).unwrap_or_else(T::stand_in)
    }

    /// A parameter that may be given as `name=value`.
    pub fn optional<T: Param>(&mut self, name: &str) -> Option<T> {
        self.fields.note(name, || Fact::Takes(T::kind()));
        T::read(sealed::Raw(self.named(name)?, self))
    }

    /// A number within a range. It is optional if it has a default, and required if not.
    pub fn number(&mut self, name: &str, default: Option<f32>, range: RangeInclusive<f32>) -> Number {
        self.note_number(name, &range);
        default.into_iter().for_each(|default| self.fields.note(name, || Fact::Default(default.to_string())));
        let bound = if default.is_some() { self.named(name) } else { self.needed(name) };
        bound.and_then(|bound| self.read_number(bound, range)).unwrap_or(Number::literal(default.unwrap_or(0.0)))
    }

    /// A parameter that may be given as `name=option`.
    pub fn choice<T: Copy>(&mut self, name: &str, options: &[(&str, T)]) -> Option<T> {
        self.fields.note_options(name, options);
        self.named(name)?.0.choice(self.scope.report, options)
    }

    pub(crate) fn choice_or<T: Copy + PartialEq>(&mut self, name: &str, options: &[(&str, T)], default: T) -> T {
        let usual = options.iter().find(|(_, option)| *option == default);
        usual.into_iter().for_each(|(usual, _)| self.fields.note(name, || Fact::Default((*usual).into())));
        self.choice(name, options).unwrap_or(default)
    }

    /// One that is off unless it is given.
    pub(crate) fn switch(&mut self, name: &str) -> bool {
        self.fields.note(name, || Fact::Default("#false".into()));
        self.optional(name).unwrap_or(false)
    }

    /// One that is `target` unless it is given.
    pub(crate) fn actor_key(&mut self, name: &str) -> Key<Option<ActorId>> {
        self.fields.note(name, || Fact::Default("target".into()));
        self.optional(name).unwrap_or(Key::TARGET)
    }

    pub(crate) fn optional_number(&mut self, name: &str, range: RangeInclusive<f32>) -> Option<Number> {
        self.note_number(name, &range);
        self.named(name).and_then(|bound| self.read_number(bound, range))
    }

    fn note_number(&self, name: &str, range: &RangeInclusive<f32>) {
        self.fields.note(name, || Fact::Number(range.clone()));
        self.fields.note(name, || Fact::Tunable);
    }

    /// Reports an error at this node.
    pub fn error(&mut self, message: &str) {
        self.scope.report.error(&self.fields.node.place, message);
    }

    pub(crate) fn named(&mut self, name: &str) -> Option<Bound<'a>> {
        self.fields.prop(name).and_then(|entry| self.bind(entry))
    }

    pub(crate) fn positional(&mut self) -> Option<Bound<'a>> {
        self.fields.optional_arg().and_then(|entry| self.bind(entry))
    }

    pub(crate) fn needed(&mut self, name: &str) -> Option<Bound<'a>> {
        self.fields.note(name, || Fact::Required);
        self.fields.prop(name).or_else(|| self.fields.arg(&format!("its `{name}`"))).and_then(|entry| self.bind(entry))
    }

    /// `None` for a subtree's parameter that has been given no value, which is reported where the subtree is run.
    pub(crate) fn bind(&self, entry: &'a Entry) -> Option<Bound<'a>> {
        let bound = Frame::resolve(self.frame, entry);
        let is_missing = bound.0.value == Written::Null && bound.1.is_none() && self.frame.is_some();
        (!is_missing).then_some(bound)
    }

    pub(crate) fn read_number(&mut self, bound: Bound<'a>, range: RangeInclusive<f32>) -> Option<Number> {
        let source = match bound.0.as_text() {
            None => Operand::Literal(Value::Number(bound.0.number(self.scope.report, range.clone())?)),
            Some(text) if text.starts_with('$') => {
                if self.scope.detached {
                    return None;
                }
                let args = bound.1.iter().flat_map(|frame| frame.args.iter().map(|(name, ..)| *name));
                Operand::Tuning(find_tuning(bound.0, self.scope.numbers, args, &range, self.scope.report)?)
            }
            Some(_) => Operand::Key(self.read_key(bound, f32::NAME, |value| f32::from_value(value).is_some())?),
        };
        Some(Number { source, range: range.into_inner() })
    }

    /// A literal, a `$tuning` number or a key, of the same type as `like`.
    pub(crate) fn read_operand(&mut self, bound: Bound<'a>, like: Value) -> Option<Operand> {
        match (&bound.0.value, like) {
            (_, Value::Number(_)) => self.read_number(bound, ANY).map(|number| number.source),
            (Written::Text(_), _) => {
                self.read_key(bound, like.type_name(), |held| held.same_type(&like)).map(Operand::Key)
            }
            (_, Value::Bool(_)) => bound.0.flag(self.scope.report).map(|flag| Operand::Literal(flag.into())),
            (Written::Null, _) => Some(Operand::Literal(like.cleared())),
            _ => bound.0.mismatch(self.scope.report, &format!("a key of type {}", like.type_name())),
        }
    }

    /// The keys that a name in this frame can mean. A local hides one of the agent's.
    pub(crate) fn visible_keys(&self, frame: Option<&'a Frame<'a>>) -> impl Iterator<Item = (&'a str, u16)> + use<'a> {
        let shared = self.scope.keys[..self.scope.shared_keys].iter().map(|key| key.name.as_str()).zip(0..);
        frame.into_iter().flat_map(|frame| frame.locals.iter().copied()).chain(shared)
    }

    /// The value that a key starts with, which gives its type.
    pub(crate) fn initial(&self, slot: u16) -> Value {
        self.scope.keys[usize::from(slot)].initial
    }

    pub(crate) fn read_key(
        &mut self,
        (entry, frame): Bound<'a>,
        wanted: &str,
        suits: impl Fn(Value) -> bool,
    ) -> Option<u16> {
        let report = self.scope.report;
        let name = entry.as_text().or_else(|| entry.mismatch(report, "the name of a key"))?;
        let Some((_, slot)) = self.visible_keys(frame).find(|(known, _)| *known == name) else {
            if !self.scope.detached {
                report.unknown(&entry.place, "key", name, self.visible_keys(frame).map(|(known, _)| known));
            }
            return None;
        };
        if !suits(self.initial(slot)) {
            let others =
                self.visible_keys(frame).filter(|(_, slot)| suits(self.initial(*slot))).map(|(known, _)| known);
            let (actual, hint) = (self.initial(slot).type_name(), fireteam_kdl::hint(name, others));
            report.error(&entry.place, format!("the key `{name}` has type {actual}, and this needs {wanted}{hint}"));
            return None;
        }
        self.key = self.key.or(Some(slot));
        Some(slot)
    }
}

pub(crate) fn find_tag(entry: &Entry, arsenal: &Arsenal, report: &Report) -> Option<Tag> {
    let name = entry.text(report)?;
    let tag = arsenal.tags.find(name);
    if tag.is_none() {
        let advice = match fireteam_kdl::nearest(name, arsenal.tags.names()) {
            Some(meant) => format!("; did you mean `{meant}`?"),
            None => ": nothing grants it, and no `tags` node declares it".to_owned(),
        };
        report.error(&entry.place, format!("unknown tag `{name}`{advice}"));
    }
    tag
}

pub(crate) fn find_effect(entry: &Entry, arsenal: &Arsenal, report: &Report) -> Option<Effect> {
    entry.position(report, "effect", arsenal.effect_names()).map(|at| Effect(at as u16))
}

/// The tuning number that an entry names with a `$`. `others` are further names that it might have meant.
pub(crate) fn find_tuning<'a>(
    entry: &Entry,
    numbers: &'a [NumberDef],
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
    if let Base::Literal(value) = numbers[at].base
        && !range.contains(&value)
    {
        let (setting, low, high) = (&entry.name, range.start(), range.end());
        report.error(&entry.place, format!("`{setting}` needs a number from {low} to {high}, and `{name}` is {value}"));
    }
    Some(Slot(at as u16))
}
