//! Events that the game raises, for brains to handle.

use serde::{Deserialize, Serialize};

use super::combat::find_tag;
use super::{Ai, Command};
use crate::base::attribute::ANY;
use crate::base::error::Error;
use crate::base::id::{ActorId, Name};
use crate::behavior::{BrainEvent, BuiltIn};
use crate::host::Sense;
use crate::perception::Stimulus;
use crate::world::Engine;

/// An event for [`Ai::notify`], with the details that a handler can ask for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Notice<'a> {
    event: &'a str,
    who: Option<ActorId>,
    place: Option<[f32; 3]>,
    amount: f32,
    #[serde(borrow)]
    kind: Option<&'a str>,
    momentum: Option<[f32; 3]>,
}

impl<'a> Notice<'a> {
    /// A built-in event such as `took-hit`, `got-item`, `startled` or `triggered`, or one that the library declares.
    pub fn new(event: &'a str) -> Self {
        Self { event, who: None, place: None, amount: 0.0, kind: None, momentum: None }
    }

    /// Who caused it.
    pub fn by(self, who: ActorId) -> Self {
        Self { who: Some(who), ..self }
    }

    /// Where it happened.
    pub fn at(self, place: impl Into<[f32; 3]>) -> Self {
        Self { place: Some(place.into()), ..self }
    }

    /// How much, such as of damage.
    pub fn amount(self, amount: f32) -> Self {
        Self { amount, ..self }
    }

    /// What sort, as a tag such as `Damage.Fire`.
    pub fn kind(self, tag: &'a str) -> Self {
        Self { kind: Some(tag), ..self }
    }

    /// The push that came with it.
    pub fn momentum(self, momentum: impl Into<[f32; 3]>) -> Self {
        Self { momentum: Some(momentum.into()), ..self }
    }
}

fn find_event(engine: &Engine, name: &str) -> Result<u16, Error> {
    Error::find("event", name, engine.library.0.symbols.events.iter().map(Name::as_str)).map(|at| at as u16)
}

fn take_in(engine: &Engine, notice: Notice<'_>) -> Result<BrainEvent, Error> {
    Ok(BrainEvent {
        event: find_event(engine, notice.event)?,
        who: notice.who,
        place: notice.place.map(|place| engine.space.point_in("place", place)).transpose()?,
        amount: Error::check("amount", notice.amount, ANY)?,
        kind: notice.kind.map(|kind| find_tag(engine, kind)).transpose()?,
        momentum: notice.momentum.map(|momentum| engine.space.point_in("momentum", momentum)).transpose()?,
    })
}

impl Ai {
    /// Raises an event for one actor's brain or script to handle in the next step. One that has no use for it ignores it.
    /// A `took-hit` that is [`by`](Notice::by) someone does all that [`report_damage`](Self::report_damage) does.
    pub fn notify(&mut self, actor: ActorId, notice: Notice<'_>) -> Result<(), Error> {
        let engine = self.command(Command::Notify(actor, notice))?;
        let slot = engine.slot(actor)?;
        let event = take_in(engine, notice)?;
        if let Some(other) = event.who.filter(|_| event.event == BuiltIn::TookHit as u16) {
            engine.state.features.perception.post(Stimulus::Reveal { agent: actor, other, sense: Sense::Damage });
        }
        if event.event == BuiltIn::TookHit as u16 {
            engine.state.feel_hit(slot, event.amount, engine.rate);
        }
        event.deliver(&mut engine.state.pages, slot);
        Ok(())
    }

    /// Raises an event for every agent, or for those with a tag.
    pub fn notify_all(&mut self, tag: Option<&str>, notice: Notice<'_>) -> Result<(), Error> {
        let engine = self.command(Command::NotifyAll(tag, notice))?;
        let tag = tag.map(|tag| find_tag(engine, tag)).transpose()?;
        let event = take_in(engine, notice)?;
        let state = &mut engine.state;
        for slot in 0..state.bodies.len() {
            if tag.is_none_or(|tag| state.pages.agent(slot).attributes.has(tag)) {
                event.deliver(&mut state.pages, slot);
            }
        }
        Ok(())
    }

    /// Switches one event off for an agent, or on again, as the nodes `mute` and `unmute` do.
    pub fn set_muted(&mut self, agent: ActorId, event: &str, muted: bool) -> Result<(), Error> {
        let engine = self.command(Command::SetMuted(agent, event, muted))?;
        let slot = engine.agent_slot(agent)?;
        let event = find_event(engine, event)?;
        engine.state.pages.agent_mut(slot).mute(event, muted);
        Ok(())
    }
}
