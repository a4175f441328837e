//! Any event as a kind and named details, for logs, traces and recordings.

use serde::{Deserialize, Serialize};

use super::{Claim, Event, EventKind, Request, ScriptResult, Value};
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

    /// The same with one more detail.
    pub fn with(mut self, name: &str, detail: impl Into<Detail>) -> Self {
        self.details.push((name.into(), detail.into()));
        self
    }

    /// The same with a detail that is the name of a variant.
    pub(crate) fn with_word(self, name: &str, variant: impl Into<&'static str>) -> Self {
        self.with(name, variant.into())
    }

    fn with_claim(self, claim: Claim) -> Self {
        match claim {
            Claim::Spot(spot) => self.with("spot", spot),
            Claim::Permit(target) => self.with("permit", target),
            Claim::Device(device) => self.with("device", device.0 as f32),
            Claim::Ticket => self.with("ticket", true),
        }
    }
}

impl Event {
    /// The event as a kind and details, for a log. This allocates.
    pub fn report(&self) -> Report {
        use EventKind::*;
        let of = |kind| Report::new(self.actor, kind);
        match &self.kind {
            Fired(shot) => of("fired")
                .with("target", shot.target)
                .with("origin", shot.origin)
                .with("direction", shot.direction)
                .with("ability", &shot.ability)
                .with("projectile", &shot.projectile.name),
            Cue { kind, name, .. } => of("cue").with("kind", kind).with("name", name),
            AbilityStarted { ability } => of("ability-started").with("ability", ability),
            AbilityEnded { ability, cancelled } => {
                of("ability-ended").with("ability", ability).with("cancelled", *cancelled)
            }
            AbilityRefused { reason } => of("ability-refused").with("reason", *reason),
            ReloadStarted { ability } => of("reload-started").with("ability", ability),
            Reloaded { ability } => of("reloaded").with("ability", ability),
            EffectExpired { effect } => of("effect-expired").with("effect", effect),
            Noticed { other, sense } => of("noticed").with("other", *other).with_word("sense", sense),
            Sighted { other } => of("sighted").with("other", *other),
            LostSight { other } => of("lost-sight").with("other", *other),
            Forgot { other } => of("forgot").with("other", *other),
            Heard { position, loudness, source } => {
                of("heard").with("position", *position).with("source", *source).with("loudness", *loudness)
            }
            MoveEnded { result, reason } => of("move-ended").with_word("result", result).with("reason", *reason),
            PathRequested { from, to, .. } => of("path-requested").with("from", *from).with("to", *to),
            LinkReached { kind, from, to, .. } => {
                of("link-reached").with_word("kind", kind).with("from", *from).with("to", *to)
            }
            Answered { query, spot, score } => {
                of("answered").with("query", query).with("spot", *spot).with("score", *score)
            }
            Claimed(claim) => of("claimed").with_claim(*claim),
            Released(claim) => of("released").with_claim(*claim),
            StateEntered { state } => of("state-entered").with("state", state),
            StateExited { state, aborted } => of("state-exited").with("state", state).with("aborted", *aborted),
            Transition { from, to, reason } => {
                of("transition").with("from", from).with("to", to).with("reason", reason)
            }
            Overflow { trail } => of("overflow").with("trail", trail),
            EventsDropped { count } => of("events-dropped").with("count", *count as f32),
            Raised { event, audience } => of("raised").with("event", event).with_word("to", audience),
            ScriptStarted { script } => of("script-started").with("script", script),
            ScriptEnded { script, result: ScriptResult::Finished, .. } => of("script-finished").with("script", script),
            ScriptEnded { script, result, reason } => {
                of("script-stopped").with("script", script).with_word("result", result).with("reason", *reason)
            }
            Requested(Request::Teleport(place)) => of("requested").with("teleport", *place),
            Requested(Request::Jump) => of("requested").with("jump", true),
            Requested(Request::Team(team)) => of("requested").with("team", team),
            WeaponChanged { tag } => of("weapon-changed").with("tag", tag),
            DeviceCalled { device, stop } => {
                of("device-called").with("device", device.0 as f32).with("stop", *stop as f32)
            }
            DeviceArrived { device } => of("device-arrived").with("device", device.0 as f32),
            ActionStarted(action) => of("action-started").with("action", action.name()),
            ActionAborted(_) => of("action-aborted"),
        }
    }
}
