//! Blackboard values, and the game's own actions, which carry them.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Space;
use crate::base::attribute::ANY;
use crate::base::error::Error;
use crate::base::id::{ActorId, Name};

/// How many values, text aside, a game's action can take. They travel inside the event, so that none allocates.
pub(crate) const MAX_ACTION_ARGS: usize = 6;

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
        match self {
            Self::Bool(_) => Self::Bool(false),
            Self::Number(_) => Self::Number(0.0),
            Self::Actor(_) => Self::Actor(None),
            Self::Position(_) => Self::Position(None),
        }
    }

    pub(crate) fn taken_in(self, space: &Space) -> Result<Self, Error> {
        Ok(match self {
            Self::Number(number) => Self::Number(Error::check("value", number, ANY)?),
            Self::Position(Some(point)) => Self::Position(Some(space.point_in("value", point)?.into())),
            other => other,
        })
    }

    pub(crate) fn given_out(self, space: &Space) -> Self {
        match self {
            Self::Position(Some(point)) => Self::Position(Some(space.point_out(point.into()))),
            other => other,
        }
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

/// A handle to one run of a game's action, for [`Ai::finish_action`](crate::Ai::finish_action).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActionId {
    pub(crate) actor: ActorId,
    pub(crate) serial: u32,
}

impl ActionId {
    /// The handle as two numbers, for a script or another language to hold.
    pub const fn to_bits(self) -> (u64, u32) {
        (self.actor.to_bits(), self.serial)
    }

    /// The handle that [`to_bits`](Self::to_bits) gave these numbers for.
    pub const fn from_bits((actor, serial): (u64, u32)) -> Self {
        Self { actor: ActorId::from_bits(actor), serial }
    }
}

/// What is the same in every run of one action node.
#[derive(Debug, PartialEq)]
pub(crate) struct ActionCall {
    pub(crate) name: Name,
    pub(crate) value_names: Vec<Name>,
    pub(crate) texts: Vec<(Name, Name)>,
}

/// One run of an action that the game carries out, with its arguments as they were when it started.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub(crate) id: ActionId,
    pub(crate) call: Arc<ActionCall>,
    pub(crate) values: [Value; MAX_ACTION_ARGS],
}

impl Action {
    /// The handle to report its result with.
    pub fn id(&self) -> ActionId {
        self.id
    }

    /// The name that its `action` definition gives it.
    pub fn name(&self) -> &str {
        &self.call.name
    }

    /// An argument that is not text.
    pub fn value(&self, name: &str) -> Option<Value> {
        self.call.value_names.iter().position(|known| known == name).map(|at| self.values[at])
    }

    /// The arguments that are not text, with their names.
    pub fn values(&self) -> impl Iterator<Item = (&str, Value)> {
        self.call.value_names.iter().map(Name::as_str).zip(self.values)
    }

    /// The `text` arguments, with their names.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.call.texts.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// A `text` argument.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.call.texts.iter().find(|(known, _)| known == name).map(|(_, text)| text.as_str())
    }
}
