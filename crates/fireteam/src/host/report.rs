//! Any event as a kind and named details, for logs, traces and recordings.

use serde::{Deserialize, Serialize};

use super::{Claim, Request, Value};
use crate::base::id::{ActorId, Name};

/// One thing that a [`Report`] says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Detail {
    /// A name, or words for people.
    Text(Name),
    /// A flag, a number, an actor, or a point or a direction.
    Value(Value),
}

impl From<&str> for Detail {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&Name> for Detail {
    fn from(text: &Name) -> Self {
        Self::Text(text.clone())
    }
}

impl<T: Into<Value>> From<T> for Detail {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

/// Something that happened, in the one form that suits every kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    /// Who it happened to.
    pub actor: Option<ActorId>,
    /// Such as `fired` or `lost-sight`.
    pub kind: Name,
    /// Such as `target`.
    pub details: Vec<(Name, Detail)>,
}

impl Report {
    /// One with no details yet.
    pub fn new(actor: impl Into<Option<ActorId>>, kind: &str) -> Self {
        Self { actor: actor.into(), kind: kind.into(), details: Vec::new() }
    }

    /// Adds a detail.
    pub fn with(mut self, name: &str, detail: impl Into<Detail>) -> Self {
        self.details.push((name.into(), detail.into()));
        self
    }

    /// Adds a detail that is the name of a variant.
    pub(crate) fn with_word(self, name: &str, variant: impl Into<&'static str>) -> Self {
        self.with(name, variant.into())
    }

    pub(super) fn with_request(self, request: &Request) -> Self {
        match request {
            Request::Teleport(place) => self.with("teleport", *place),
            Request::Jump => self.with("jump", true),
            Request::Team(team) => self.with("team", team),
            Request::Spawn { definition, position, .. } => self.with("spawn", definition).with("at", *position),
        }
    }

    pub(super) fn with_claim(self, claim: Claim) -> Self {
        match claim {
            Claim::Spot(spot) => self.with("spot", spot),
            Claim::Permit(target) => self.with("permit", target),
            Claim::Device(device) => self.with("device", device.0 as f32),
            Claim::Ticket => self.with("ticket", true),
        }
    }
}
