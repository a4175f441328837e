//! The game's own actions, which a brain starts and the game carries out.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Value;
use crate::base::id::{ActorId, Name};

/// How many values, text aside, a game's action can take. They travel inside the event, so that none allocates.
pub(crate) const MAX_ACTION_ARGS: usize = 6;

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
