//! Keys and numbers, as nodes hold them once they are resolved.

use std::marker::PhantomData;

use super::Agent;
use crate::base::attribute::Slot;
use crate::base::id::{ActorId, Name};
use crate::host::{Value, View};

#[derive(Clone, Debug)]
pub(crate) struct KeyDef {
    pub(crate) name: Name,
    /// Its first value, which also gives its type.
    pub(crate) initial: Value,
}

impl KeyDef {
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

/// Where a parameter's value comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    Literal(Value),
    Tuning(Slot),
    Key(u16),
}

/// A numeric parameter: a literal, a `$tuning` number or a key. Read it with [`Context::number`](super::Context::number).
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub(crate) source: Operand,
    pub(crate) range: (f32, f32),
}

/// What a node goes to or looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Referent {
    /// One that holds an actor or a position.
    Key(u16),
    Point([f32; 3]),
    /// The nearest one, wherever it really is.
    Player,
}

impl Referent {
    pub(crate) fn value(self, agent: &Agent, view: &View<'_>) -> Value {
        match self {
            Self::Key(slot) => agent.brain.board[usize::from(slot)],
            Self::Point(point) => point.into(),
            Self::Player => {
                let players = view.world.players.iter().filter_map(|player| view.world.living(*player));
                let others = players.filter(|player| player.id != view.me.id);
                others
                    .min_by_key(|player| player.position.distance_squared(view.me.position).to_bits())
                    .map(|player| player.id)
                    .into()
            }
        }
    }
}
