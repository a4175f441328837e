//! A node's parameters, as it holds them once their names are resolved.

use std::marker::PhantomData;

use super::compile::Scope;
use super::{Agent, AgentDef};
use crate::base::attribute::Operand;
use crate::base::id::{ActorId, Name};
use crate::base::tag::Tag;
use crate::base::value::ValueType;
use crate::host::{Published, Value, View};
use crate::squad::Amount;

#[derive(Clone, Debug)]
pub(crate) struct KeyDef {
    pub(crate) name: Name,
    /// Its first value, which also gives its type.
    pub(crate) initial: Value,
    /// Whether the agent's squad has one value of it.
    pub(crate) is_squads: bool,
    /// Its index among the library's published keys, if others may read it.
    pub(crate) published: Option<u16>,
}

impl KeyDef {
    pub(super) fn new(name: &str, initial: Value) -> Self {
        Self { name: name.into(), initial, is_squads: false, published: None }
    }

    pub(super) fn target() -> Self {
        Self::new("target", Value::Actor(None))
    }

    pub(crate) fn parts(&self) -> (&str, Value) {
        (&self.name, self.initial)
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A type that a blackboard key can have. [`Value`] stands for a key of any type.
pub trait KeyType: Into<Value> + sealed::Sealed {
    /// The word that declares such a key.
    #[doc(hidden)]
    const NAME: &'static str;

    #[doc(hidden)]
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! key_types {
    ($($type:ty, $name:literal, $pattern:pat => $value:expr;)*) => {$(
        impl sealed::Sealed for $type {}

        impl KeyType for $type {
            const NAME: &'static str = $name;

            #[allow(irrefutable_let_patterns)]
            fn from_value(value: Value) -> Option<Self> {
                if let $pattern = value { Some($value) } else { None }
            }
        }
    )*};
}

key_types! {
    bool, "bool", Value::Bool(value) => value;
    f32, "number", Value::Number(value) => value;
    Option<ActorId>, "actor", Value::Actor(value) => value;
    Option<[f32; 3]>, "position", Value::Position(value) => value;
    Value, "any", value => value;
}

/// A blackboard key that holds a `T`.
#[derive(Debug)]
pub struct Key<T> {
    pub(crate) slot: u16,
    holds: PhantomData<fn() -> T>,
}

impl<T> Key<T> {
    pub(crate) const fn new(slot: u16) -> Self {
        Self { slot, holds: PhantomData }
    }
}

impl Key<Option<ActorId>> {
    /// `target`, which every agent has. It is cleared when that contact is forgotten.
    pub const TARGET: Self = Self::new(0);
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

/// A numeric parameter: a literal, a `$tuning` number, a key or an expression. Read it with [`Context::number`](super::Context::number).
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub(super) source: Operand,
    pub(super) range: (f32, f32),
}

impl Number {
    pub(super) fn literal(value: f32) -> Self {
        Self { source: Operand::number(value), range: (value, value) }
    }
}

/// A parameter that is a literal, a `$tuning` number or a key, of any type. Read it with [`Context::value`](super::Context::value).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument {
    pub(super) source: Operand,
    /// The type that its value is given as. An expression can give a switch, and an actor a position.
    pub(super) holds: ValueType,
}

/// A parameter that says who: an actor key, `player`, `self`, or another's key. Read it with [`Context::actor`](super::Context::actor).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Who(pub(super) Operand);

impl Who {
    /// The agent's `target`.
    pub const TARGET: Self = Self(Operand::TARGET);
}

impl From<Who> for Place {
    fn from(who: Who) -> Self {
        Self(who.0)
    }
}

/// A parameter that says where to go or look: a key that holds an actor or a position, `player`, or three numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place(pub(super) Operand);

impl Place {
    /// The agent's `target`.
    pub const TARGET: Self = Self(Operand::TARGET);

    /// Whether it is `player`, who is known wherever it is.
    pub fn is_player(self) -> bool {
        self.0 == Operand::Player
    }
}

/// A [`Place`] that the agent checks a line of sight to whenever it looks. Only a [`Condition`](super::Condition) can wait for that.
#[derive(Clone, Copy, Debug)]
pub struct Sightline {
    pub(super) to: Operand,
    /// Its bit in the answers.
    pub(super) bit: u32,
}

/// A parameter that is the tag of one of the agent's abilities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ability(pub(super) Tag);

impl Ability {
    /// The tag.
    pub fn tag(self) -> Tag {
        self.0
    }
}

/// A parameter that names one of the library's events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventId(pub(super) u16);

/// A parameter that names one of the library's scripts. The script is checked for the agent when the library is built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScriptId(pub(super) u16);

/// A parameter that names one of the library's position queries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueryId(pub(super) u16);

/// A parameter that names one of the library's kinds of ticket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TicketId(pub(super) u16);

/// A parameter that names one of the library's agents, for the game to spawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AgentId(pub(super) u16);

/// A parameter that names one of the library's kinds of stimulus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StimulusKindId(pub(super) u16);

/// A parameter that names one of the library's pools of tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TokenPool {
    pub(super) index: u16,
    pub(super) size: Operand,
    pub(super) cooldown: Operand,
}

impl TokenPool {
    /// The pool with this index, with the agent's own tuning numbers for any that it names.
    pub(super) fn new(index: usize, scope: &Scope<'_>) -> Result<Self, String> {
        let def = &scope.symbols.pools[index];
        let operand = |amount: &Amount| match amount {
            Amount::Tuning(name) if !scope.is_detached => {
                let lack =
                    || format!("the pool `{}` needs the tuning number `{name}`, which this agent lacks", def.name);
                scope.agent.find_attribute(name).map(Operand::Tuning).ok_or_else(lack)
            }
            Amount::Tuning(_) => Ok(Operand::number(0.0)),
            Amount::Number(number) => Ok(Operand::number(*number)),
        };
        Ok(Self { index: index as u16, size: operand(&def.size)?, cooldown: operand(&def.cooldown)? })
    }
}

impl Agent {
    /// An operand's present value.
    #[inline]
    pub(super) fn read(&self, operand: Operand, view: &View<'_>) -> Value {
        match operand {
            Operand::Literal(value) => value,
            Operand::Tuning(slot) => Value::Number(self.attributes.numbers[slot]),
            Operand::Key(slot) => self.brain.board[usize::from(slot)],
            Operand::Myself => view.me.id.into(),
            Operand::Player => nearest_player(view).into(),
            Operand::Published { owner, key, holds } => self.read_published(owner, key, view).unwrap_or(holds.unset()),
            Operand::Expression(_) | Operand::Candidate => unreachable!("only an expression or a context reads these"),
        }
    }

    #[cold]
    fn read_published(&self, owner: Option<u16>, key: u16, view: &View<'_>) -> Option<Value> {
        let owner = owner.map_or(Operand::Player, Operand::Key);
        let body = self.watched(owner, self.read(owner, view).actor()?, view)?;
        view.world.published[body.id.slot()].key(key)
    }

    /// Each key that it publishes, with its index among the library's.
    pub(super) fn published_keys<'a>(&'a self, def: &'a AgentDef) -> impl Iterator<Item = (u16, Value)> + 'a {
        def.blackboard().iter().zip(&self.brain.board).filter_map(|(key, value)| Some((key.published?, *value)))
    }

    /// Copies what others can learn by watching it.
    pub(crate) fn publish(&self, def: &AgentDef, published: &mut Published) {
        published.sight = def.senses.sight.as_ref().map_or(0.0, |sight| self.attributes.numbers[sight.radius]);
        published.tags.clear();
        published.tags.extend(self.attributes.tags().map(|(tag, _)| tag));
        if def.publishes || !published.keys.is_empty() {
            published.keys.clear();
            published.keys.extend(self.published_keys(def));
        }
    }
}

#[cold]
fn nearest_player(view: &View<'_>) -> Option<ActorId> {
    let players = view.world.players.iter().filter_map(|player| view.world.living(*player));
    let others = players.filter(|player| player.id != view.me.id);
    others.min_by_key(|player| player.position.distance_squared(view.me.position).to_bits()).map(|player| player.id)
}
