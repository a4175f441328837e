//! The values of keys and parameters.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::id::ActorId;

/// What a blackboard key holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// A `bool` key.
    Bool(bool),
    /// A `number` key.
    Number(f32),
    /// An `actor` key, which may be unset.
    Actor(Option<ActorId>),
    /// A `position` key, which may be unset.
    Position(Option<[f32; 3]>),
}

/// The type of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueType {
    Bool,
    Number,
    Actor,
    Position,
}

impl ValueType {
    /// The false, zero or unset value of this type.
    pub(crate) fn unset(self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Number => Value::Number(0.0),
            Self::Actor => Value::Actor(None),
            Self::Position => Value::Position(None),
        }
    }
}

impl Value {
    /// The word that declares a key of this type.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Bool(_) => "bool",
            Self::Number(_) => "number",
            Self::Actor(_) => "actor",
            Self::Position(_) => "position",
        }
    }

    pub(crate) fn same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// The false, zero or unset value of the same type.
    pub(crate) fn cleared(&self) -> Self {
        self.value_type().unset()
    }

    pub(crate) fn value_type(&self) -> ValueType {
        match self {
            Self::Bool(_) => ValueType::Bool,
            Self::Number(_) => ValueType::Number,
            Self::Actor(_) => ValueType::Actor,
            Self::Position(_) => ValueType::Position,
        }
    }

    /// The actor that it holds, if any.
    pub(crate) fn actor(self) -> Option<ActorId> {
        if let Self::Actor(actor) = self { actor } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(value) => write!(f, "{value}"),
            Self::Actor(Some(actor)) => write!(f, "{actor}"),
            Self::Position(Some([x, y, z])) => write!(f, "({x:.1}, {y:.1}, {z:.1})"),
            Self::Actor(None) | Self::Position(None) => write!(f, "unset"),
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, f32 => Number, ActorId => Actor, Option<ActorId> => Actor);
value_from!([f32; 3] => Position, Option<[f32; 3]> => Position);
