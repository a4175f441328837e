//! Events that the game raises, for brains to handle.

use serde::{Deserialize, Serialize};

use super::Ai;
use super::input::Input;
use super::schedule::Work;
use super::stimuli::Stimulus;
use crate::base::attribute::ANY;
use crate::base::error::Error;
use crate::base::id::{ActorId, Name};
use crate::behavior::{BrainEvent, BuiltIn};
use crate::host::Sense;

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

impl Ai {
    pub(super) fn find_event(&self, name: &str) -> Result<u16, Error> {
        Error::find("event", name, self.library.0.arsenal.events.iter().map(Name::as_str)).map(|at| at as u16)
    }

    fn take_in(&self, notice: Notice<'_>) -> Result<BrainEvent, Error> {
        Ok(BrainEvent {
            event: self.find_event(notice.event)?,
            who: notice.who,
            place: notice.place.map(|place| self.space.point_in("place", place)).transpose()?,
            amount: Error::check("amount", notice.amount, ANY)?,
            kind: notice.kind.map(|kind| self.find_tag(kind)).transpose()?,
            momentum: notice.momentum.map(|momentum| self.space.point_in("momentum", momentum)).transpose()?,
        })
    }

    pub(super) fn post(&mut self, slot: usize, brain_event: BrainEvent) {
        if self.state.agent_mut(slot).post(brain_event) {
            self.state.wake(Work::Think, slot);
        }
    }

    /// Raises an event for one actor's brain or script to handle in the next step. One that has no use for it ignores it.
    /// A `took-hit` that is [`by`](Notice::by) someone does all that [`report_damage`](Self::report_damage) does.
    pub fn notify(&mut self, actor: ActorId, notice: Notice<'_>) -> Result<(), Error> {
        self.note(Input::Notify(actor, notice));
        let (slot, brain_event) = (self.writable(actor)?, self.take_in(notice)?);
        if let Some(other) = brain_event.who.filter(|_| brain_event.event == BuiltIn::TookHit as u16) {
            self.state.stimuli.push(Stimulus::Sign { agent: actor, other, sense: Sense::Damage });
        }
        self.post(slot, brain_event);
        Ok(())
    }

    /// Raises an event for every agent, or for those with a tag.
    pub fn notify_all(&mut self, tag: Option<&str>, notice: Notice<'_>) -> Result<(), Error> {
        self.note(Input::NotifyAll(tag, notice));
        self.check_between_steps()?;
        let (tag, brain_event) = (tag.map(|tag| self.find_tag(tag)).transpose()?, self.take_in(notice)?);
        for slot in 0..self.state.bodies.len() {
            if tag.is_none_or(|tag| self.state.agent(slot).attributes.has(tag)) {
                self.post(slot, brain_event);
            }
        }
        Ok(())
    }

    /// Switches one event off for an agent, or on again, as the nodes `mute` and `unmute` do.
    pub fn set_muted(&mut self, agent: ActorId, event: &str, muted: bool) -> Result<(), Error> {
        self.note(Input::SetMuted(agent, event, muted));
        let (slot, event) = (self.writable_agent(agent)?, self.find_event(event)?);
        self.state.agent_mut(slot).mute(event, muted);
        Ok(())
    }
}
