//! Reads a node's parameters, and resolves the names in them.

mod types;

use std::ops::RangeInclusive;

use fireteam_kdl::{Entry, Fact, Fields, Node, Setting, Value as Written};
pub use types::Param;
use types::sealed::Raw;

use super::compile::{Bound, Frame, Scope, unknown_name};
use super::expression::Wanted;
use super::{Argument, Key, KeyType, Number, Place, Who};
use crate::base::attribute::{ANY, Operand};
use crate::base::id::ActorId;
use crate::base::value::ValueType;
use crate::defs::{find_tuning, syntax};
use crate::host::Value;

/// A node's arguments and properties, as [`Task::load`](super::Task::load) is given them.
///
/// Each call declares one [`Setting`] and reads it. The declarations are the node's schema, from which errors are worded.
/// A parameter that is missing or wrong is reported with its file and line, and a stand-in is returned so that loading
/// can go on and find the other errors. Whatever is not asked for is reported as unknown.
pub struct Params<'a> {
    pub(super) fields: Fields<'a>,
    pub(super) scope: &'a Scope<'a>,
    frame: Option<&'a Frame<'a>>,
    /// The first key that was resolved.
    pub(super) key: Option<u16>,
    /// Which of the tree's sightlines the node reads.
    pub(super) sightline: Option<u8>,
    /// The last expression that was read, and whether any reads something that wakes no brain.
    pub(super) expression: Option<u32>,
    pub(super) is_polled: bool,
}

impl Params<'_> {
    /// A parameter that is given as `name=value`, or else as the next argument.
    pub fn required<'s, T: Param>(&mut self, setting: impl Into<Setting<'s>>) -> T {
        let setting = setting.into();
        self.fields.declare(setting, || Fact::Takes(T::kind()));
        self.needed(setting).and_then(|bound| T::read(Raw(bound, self))).unwrap_or_else(T::stand_in)
    }

    /// A parameter that may be given as `name=value`.
    pub fn optional<'s, T: Param>(&mut self, setting: impl Into<Setting<'s>>) -> Option<T> {
        let setting = setting.into();
        self.fields.declare(setting, || Fact::Takes(T::kind()));
        T::read(Raw(self.named(setting)?, self))
    }

    /// All the arguments that are left.
    pub fn rest<'s, T: Param>(&mut self, setting: impl Into<Setting<'s>>) -> Vec<T> {
        let setting = setting.into();
        self.fields.declare(setting, || Fact::Takes(format!("{}, as arguments", T::kind())));
        self.fields.declare(setting, || Fact::Help(setting.help().to_owned()));
        let mut all = Vec::new();
        for entry in self.fields.rest() {
            all.extend(self.bind(entry).and_then(|bound| T::read(Raw(bound, self))));
        }
        all
    }

    /// A number within a range. It is optional if it has a default, and required if not.
    pub fn number<'s>(
        &mut self,
        setting: impl Into<Setting<'s>>,
        default: Option<f32>,
        range: RangeInclusive<f32>,
    ) -> Number {
        let setting = setting.into();
        if let Some(default) = default {
            self.fields.declare(setting, || Fact::default(default));
            return self.optional_number(setting, range).unwrap_or(Number::literal(default));
        }
        self.declare_number(setting, &range);
        self.needed(setting)
            .and_then(|bound| self.read_number(bound, range, setting.unit()))
            .unwrap_or(Number::literal(0.0))
    }

    /// A number within a range that may be given as `name=value`, and has no default.
    pub fn optional_number<'s>(
        &mut self,
        setting: impl Into<Setting<'s>>,
        range: RangeInclusive<f32>,
    ) -> Option<Number> {
        let setting = setting.into();
        self.declare_number(setting, &range);
        self.named(setting).and_then(|bound| self.read_number(bound, range, setting.unit()))
    }

    /// A parameter that may be given as `name=option`.
    pub fn choice<'s, T: Copy>(&mut self, setting: impl Into<Setting<'s>>, options: &[(&str, T)]) -> Option<T> {
        let setting = setting.into();
        self.fields.declare_options(setting, options);
        self.named(setting)?.0.choice(self.scope.report, options)
    }

    /// An option that is given as `name=option`, or else as the next argument. It is `None` only after an error.
    pub fn required_choice<'s, T: Copy>(
        &mut self,
        setting: impl Into<Setting<'s>>,
        options: &[(&str, T)],
    ) -> Option<T> {
        let setting = setting.into();
        self.fields.declare_options(setting, options);
        self.needed(setting)?.0.choice(self.scope.report, options)
    }

    /// A switch that is off unless it is given.
    pub fn switch<'s>(&mut self, setting: impl Into<Setting<'s>>) -> bool {
        let setting = setting.into();
        self.fields.declare(setting, || Fact::default("#false"));
        self.optional(setting).unwrap_or(false)
    }

    /// An actor key that is `target` unless it is given.
    pub fn actor_key<'s>(&mut self, setting: impl Into<Setting<'s>>) -> Key<Option<ActorId>> {
        let setting = setting.into();
        self.fields.declare(setting, || Fact::default("target"));
        self.optional(setting).unwrap_or(Key::TARGET)
    }

    /// An actor that is `target` unless it is given.
    pub fn who<'s>(&mut self, setting: impl Into<Setting<'s>>) -> Who {
        let setting = setting.into();
        self.fields.declare(setting, || Fact::default("target"));
        self.optional(setting).unwrap_or(Who::TARGET)
    }

    /// An actor or position key, or `player`, that may be given as `name=key`.
    pub fn place_key<'s>(&mut self, setting: impl Into<Setting<'s>>) -> Option<Place> {
        let setting = setting.into();
        self.fields.declare(setting, || Fact::Takes("an actor or position key, or `player`".into()));
        self.named(setting).and_then(|bound| self.read_place_key(bound))
    }

    /// A required value of the same type as a key that this node has read.
    pub fn value_for<'s>(&mut self, setting: impl Into<Setting<'s>>, key: Key<Value>) -> Argument {
        let setting = setting.into();
        self.fields.declare(setting, || Fact::Takes("a value or a key".into()));
        // If the key was at fault, its type is not known.
        let bound = self.needed(setting).filter(|_| self.key.is_some());
        let argument = bound.and_then(|bound| self.read_argument(bound, self.initial(key.slot)));
        argument.unwrap_or(Argument { source: Operand::Key(key.slot), holds: ValueType::Actor })
    }

    /// Reports an error if the agent has no `move` section.
    pub fn require_legs(&mut self) {
        if self.scope.agent.mover.is_none() && !self.scope.is_detached {
            self.error("this agent cannot move: give it a `move` section");
        }
    }

    /// Reports an error if the agent has no ability.
    pub fn require_weapon(&mut self) {
        if self.scope.agent.weapon.abilities.is_empty() && !self.scope.is_detached {
            self.error("this agent has nothing to shoot with: give it an `ability`");
        }
    }

    /// Whether the agent is known to fly.
    pub fn flies(&self) -> bool {
        self.scope.agent.flies()
    }

    /// Reports an error at this node.
    pub fn error(&mut self, message: &str) {
        self.scope.report.error(&self.fields.node.place, message);
    }
}

impl<'a> Params<'a> {
    pub(super) fn new(node: &'a Node, scope: &'a Scope<'a>, frame: Option<&'a Frame<'a>>) -> Self {
        Self {
            fields: Fields::new(node, scope.report),
            scope,
            frame,
            key: None,
            sightline: None,
            expression: None,
            is_polled: false,
        }
    }

    /// A choice that has a default.
    pub(super) fn choice_or<T: Copy + PartialEq>(
        &mut self,
        setting: Setting<'_>,
        options: &[(&str, T)],
        default: T,
    ) -> T {
        if let Some((name, _)) = options.iter().find(|(_, option)| *option == default) {
            self.fields.declare(setting, || Fact::default(name));
        }
        self.choice(setting, options).unwrap_or(default)
    }

    pub(super) fn declare_number(&self, setting: Setting<'_>, range: &RangeInclusive<f32>) {
        self.fields.declare(setting, || Fact::Number(range.clone()));
        self.fields.declare(setting, || Fact::Tunable);
    }

    pub(super) fn named(&mut self, setting: Setting<'_>) -> Option<Bound<'a>> {
        self.fields.prop(setting).and_then(|entry| self.bind(entry))
    }

    pub(super) fn positional(&mut self) -> Option<Bound<'a>> {
        self.fields.optional_arg().and_then(|entry| self.bind(entry))
    }

    pub(super) fn needed(&mut self, setting: Setting<'_>) -> Option<Bound<'a>> {
        self.fields.required(setting).and_then(|entry| self.bind(entry))
    }

    /// `None` for a subtree's parameter that has been given no value, which is reported where the subtree is run.
    pub(super) fn bind(&self, entry: &'a Entry) -> Option<Bound<'a>> {
        let bound = Frame::resolve(self.frame, entry);
        let is_missing = bound.0.value == Written::Null && bound.1.is_none() && self.frame.is_some();
        (!is_missing).then_some(bound)
    }

    pub(super) fn read_number(&mut self, bound: Bound<'a>, range: RangeInclusive<f32>, unit: &str) -> Option<Number> {
        let (entry, frame) = bound;
        let source = match entry.as_text() {
            None => Operand::number(entry.quantity(self.scope.report, range.clone(), unit)?),
            Some(_) if self.is_expression(bound) => self.read_expression(bound, Wanted::Number)?,
            Some(text) if text.starts_with('$') => {
                if self.scope.is_detached {
                    return None;
                }
                let args = frame.iter().flat_map(|frame| frame.args.iter().map(|(name, ..)| *name));
                Operand::Tuning(find_tuning(entry, &self.scope.agent.numbers, args, &range, self.scope.report)?)
            }
            Some(_) => self.read_operand(bound, f32::NAME, |value| f32::from_value(value).is_some())?,
        };
        Some(Number { source, range: range.into_inner() })
    }

    fn read_place_key(&mut self, bound: Bound<'a>) -> Option<Place> {
        let is_place = |value| matches!(value, Value::Actor(_) | Value::Position(_));
        self.read_operand(bound, "actor or position", is_place).map(Place)
    }

    /// A name that is only read, and so may be `self`, `player` or another's key as well as a key.
    pub(super) fn read_operand(
        &mut self,
        bound: Bound<'a>,
        wanted: &str,
        suits: impl Fn(Value) -> bool,
    ) -> Option<Operand> {
        let (entry, frame) = bound;
        let Some(name) = entry.as_text().filter(|_| self.is_no_key(bound)) else {
            return self.read_key(bound, wanted, suits).map(Operand::Key);
        };
        let fault = match self.scope.find(name, frame)? {
            Ok((operand, like)) if suits(like) => {
                self.is_polled |= operand.is_polled();
                return Some(operand);
            }
            Ok((_, like)) => format!("`{name}` has type {}, and this needs {wanted}", like.type_name()),
            Err(fault) => fault,
        };
        self.scope.report.error(&entry.place, fault);
        None
    }

    /// Whether an entry is an expression. A key's or a tuning number's whole name is not, whatever is in it.
    pub(super) fn is_expression(&self, (entry, frame): Bound<'a>) -> bool {
        let is_named = |text: &str| match text.strip_prefix('$') {
            Some(tuning) => self.scope.agent.find_attribute(tuning).is_some(),
            None => self.scope.visible_keys(frame).any(|(key, _)| key == text),
        };
        entry.as_text().is_some_and(|text| syntax::is_expression(text) && !is_named(text))
    }

    /// Whether an entry is `self`, `player` or another's key.
    pub(super) fn is_no_key(&self, (entry, frame): Bound<'a>) -> bool {
        let found = entry.as_text().and_then(|name| self.scope.find(name, frame));
        !matches!(found, None | Some(Ok((Operand::Key(_), _))))
    }

    /// The point that starts with this entry, and goes on in the next two arguments.
    pub(super) fn read_point(&mut self, (entry, _): Bound<'a>) -> [f32; 3] {
        let mut next =
            || self.fields.arg("three numbers: x y z").and_then(|entry| self.bind(entry)).map(|(entry, _)| entry);
        let entries = [Some(entry), next(), next()];
        entries.map(|entry| entry.and_then(|entry| entry.number(self.scope.report, ANY)).unwrap_or(0.0))
    }

    /// A literal, a `$tuning` number, a key or an expression, of the same type as `like`.
    pub(super) fn read_argument(&mut self, bound: Bound<'a>, like: Value) -> Option<Argument> {
        let source = match (&bound.0.value, like) {
            (_, Value::Number(_)) => self.read_number(bound, ANY, "").map(|number| number.source),
            (_, Value::Bool(_)) if self.is_expression(bound) => self.read_expression(bound, Wanted::Test),

            (Written::Number(_), Value::Position(_)) => Some(Operand::Literal(self.read_point(bound).into())),
            (Written::Text(_), Value::Position(_)) => self.read_place_key(bound).map(|place| place.0),
            (Written::Text(_), _) => self.read_operand(bound, like.type_name(), |held| held.same_type(&like)),
            (_, Value::Bool(_)) => bound.0.flag(self.scope.report).map(|flag| Operand::Literal(flag.into())),
            (Written::Null, _) => Some(Operand::Literal(like.cleared())),
            _ => bound.0.mismatch(self.scope.report, &format!("a key of type {}", like.type_name())),
        };
        Some(Argument { source: source?, holds: like.value_type() })
    }

    /// The value that a key starts with, which gives its type.
    pub(super) fn initial(&self, slot: u16) -> Value {
        self.scope.keys[usize::from(slot)].initial
    }

    pub(super) fn read_key(
        &mut self,
        (entry, frame): Bound<'a>,
        wanted: &str,
        suits: impl Fn(Value) -> bool,
    ) -> Option<u16> {
        let report = self.scope.report;
        let name = entry.as_text().or_else(|| entry.mismatch(report, "the name of a key"))?;
        let Some((_, slot)) = self.scope.visible_keys(frame).find(|(known, _)| *known == name) else {
            if self.is_no_key((entry, frame)) {
                report.error(&entry.place, format!("this needs a key of the agent's own, and `{name}` is none"));
            } else if !self.scope.is_detached {
                report.error(
                    &entry.place,
                    unknown_name("key", name, self.scope.visible_keys(frame).map(|(known, _)| known)),
                );
            }
            return None;
        };
        if !suits(self.initial(slot)) {
            let others =
                self.scope.visible_keys(frame).filter(|(_, slot)| suits(self.initial(*slot))).map(|(known, _)| known);
            let actual = self.initial(slot).type_name();
            let hint = fireteam_kdl::hint(name, others);
            report.error(&entry.place, format!("the key `{name}` has type {actual}, and this needs {wanted}{hint}"));
            return None;
        }
        self.key = self.key.or(Some(slot));
        Some(slot)
    }
}
