//! The events that a brain handles, as against those that it sends to the game.

use serde::{Deserialize, Serialize};

use super::{Agent, Context, Key, Symbols};
use crate::base::id::{ActorId, Name};
use crate::base::math::Vec3;
use crate::base::tag::Tag;
use crate::host::{Claim, EventKind, Sense, View};

/// How many events can wait for one think. Later ones are dropped and counted, so that a paused agent's cannot fill the memory.
pub(super) const MAX_WAITING: usize = 4096;

/// The events that every library has. Each one's number is its place here, and a library's own come after them.
#[derive(Clone, Copy)]
pub(crate) enum BuiltIn {
    SawPlayer,
    SawCreature,
    EnemyNotVisible,
    HeardNoise,
    TookHit,
    PrepareLink,
    MoverFinished,
    Done,
    Failed,
    NearMiss,
}

impl BuiltIn {
    /// The last three are the game's to raise.
    pub(crate) const NAMES: [&str; 13] = [
        "saw-player",
        "saw-creature",
        "enemy-not-visible",
        "heard-noise",
        "took-hit",
        "prepare-link",
        "mover-finished",
        "done",
        "failed",
        "near-miss",
        "got-item",
        "startled",
        "triggered",
    ];

    fn saw(other: ActorId, view: &View<'_>) -> Self {
        if view.world.living(other).is_some_and(|body| body.is_player) { Self::SawPlayer } else { Self::SawCreature }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BrainEvent {
    pub(crate) event: u16,
    pub(crate) who: Option<ActorId>,
    pub(crate) place: Option<Vec3>,
    pub(crate) amount: f32,
    pub(crate) kind: Option<Tag>,
    pub(crate) momentum: Option<Vec3>,
}

impl BrainEvent {
    /// Moves it to another library, and says whether that has its event.
    pub(crate) fn remap(&mut self, remap: &crate::base::remap::Remap) -> bool {
        self.kind = self.kind.and_then(|kind| remap.tag(kind));
        remap.events.apply(&mut self.event)
    }
}

impl From<BuiltIn> for BrainEvent {
    fn from(event: BuiltIn) -> Self {
        Self { event: event as u16, ..Self::default() }
    }
}

/// What a handler or a `wait-for` listens for, and the keys that it writes the details to.
pub(crate) struct EventFilter {
    pub(crate) event: u16,
    pub(crate) kind: Option<Tag>,
    pub(crate) who: Option<Key<Option<ActorId>>>,
    pub(crate) place: Option<Key<Option<[f32; 3]>>>,
    pub(crate) amount: Option<Key<f32>>,
    pub(crate) momentum: Option<Key<Option<[f32; 3]>>>,
}

impl EventFilter {
    /// Writes the details, if this is the event.
    pub(super) fn takes(&self, brain_event: &BrainEvent, cx: &mut Context<'_>) -> bool {
        if self.event != brain_event.event
            || self.kind.is_some_and(|kind| brain_event.kind.is_none_or(|own| !own.is_a(kind)))
        {
            return false;
        }
        let who = brain_event.who.filter(|who| cx.view.world.living(*who).is_some());
        if let Some(key) = self.who {
            cx.set(key, who);
        }
        if let Some(key) = self.amount {
            cx.set(key, brain_event.amount);
        }
        if let Some(key) = self.place {
            cx.set(key, brain_event.place.map(Into::into));
        }
        if let Some(key) = self.momentum {
            cx.set(key, brain_event.momentum.map(Into::into));
        }
        true
    }
}

impl Agent {
    /// Keeps an event for the next think. Returns whether there is any use in that.
    pub(crate) fn post(&mut self, brain_event: BrainEvent) -> bool {
        let is_wanted = self.listens && !self.halted;
        if is_wanted && self.inbox.len() < MAX_WAITING {
            self.inbox.push(brain_event);
        } else if is_wanted {
            self.dropped = self.dropped.saturating_add(1);
        }
        is_wanted
    }

    /// Posts what the events from `first` on, which it has just sent to the game, mean to its own brain.
    pub(crate) fn overhear(&mut self, first: usize, symbols: &Symbols, view: &mut View<'_>) {
        let point = |point: &[f32; 3]| view.world.space.point_in("", *point).ok();
        let named = |name: &Name| symbols.events.iter().position(|known| known == name).unwrap_or(0) as u16;
        for event in &view.events[first..] {
            let last_seen = |other: &ActorId| self.memory.contact(*other).map(|record| record.position);
            let amount = if let EventKind::Heard { loudness, .. } = event.kind { loudness } else { 0.0 };
            let (event, who, place) = match &event.kind {
                EventKind::Sighted { other } => (BuiltIn::saw(*other, view) as u16, Some(*other), last_seen(other)),
                EventKind::LostSight { other } if self.target() == Some(*other) => {
                    (BuiltIn::EnemyNotVisible as u16, Some(*other), last_seen(other))
                }
                EventKind::Heard { position, source, .. } => (BuiltIn::HeardNoise as u16, *source, point(position)),
                EventKind::LinkReached { to, .. } => (BuiltIn::PrepareLink as u16, None, point(to)),
                EventKind::Claimed(Claim::Device(_)) => (BuiltIn::PrepareLink as u16, None, None),
                EventKind::DeviceArrived { .. } => (BuiltIn::MoverFinished as u16, None, None),
                EventKind::Stimulated { kind, position, source, .. } => (named(kind), *source, point(position)),
                EventKind::Suspected { other, threshold, position } => {
                    (named(threshold), Some(*other), point(position))
                }
                _ => continue,
            };
            view.pending.wakes_brain |= self.post(BrainEvent { event, who, place, amount, ..BrainEvent::default() });
        }
    }

    /// The event that still holds for the record at this place in its memory, unless the brain has handled that.
    pub(super) fn unhandled(&self, at: usize, view: &View<'_>) -> Option<BrainEvent> {
        let record = self.memory.records().get(at).filter(|record| record.is_noticed && !record.is_handled)?;
        let event = if record.is_visible() {
            BuiltIn::saw(record.actor, view)
        } else {
            (record.has_sensed(Sense::Sight) && self.target() == Some(record.actor))
                .then_some(BuiltIn::EnemyNotVisible)?
        };
        Some(BrainEvent { who: Some(record.actor), place: Some(record.position), ..event.into() })
    }

    /// Notes that a handler has had an event, so that it is not raised again.
    pub(super) fn note_handled(&mut self, brain_event: &BrainEvent, view: &View<'_>) {
        let Some(at) = brain_event.who.and_then(|who| self.memory.find(who)) else { return };
        if self.unhandled(at, view).is_some_and(|standing| standing.event == brain_event.event) {
            self.memory.set_handled(at, true);
        }
    }

    /// Switches an event off, or on again.
    pub(crate) fn mute(&mut self, event: u16, is_muted: bool) {
        let others = self.muted.iter().copied().filter(|other| *other != event);
        self.muted = others.chain(is_muted.then_some(event)).collect();
    }
}
