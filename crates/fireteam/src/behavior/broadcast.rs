//! What a brain says to others. It is sent at the end of the step, and they act on it in the next.

use serde::{Deserialize, Serialize};

use super::{Agent, BrainEvent, Context, Number, Place, Shared, Who};
use crate::base::id::ActorId;
use crate::base::math::{LARGEST, Vec3};
use crate::base::tag::Tag;
use crate::host::{Audience, Body, EventKind, Relation, StimulusId, Team, Value};
use crate::schedule::{Pages, Step, Work};

#[derive(Clone, Debug)]
pub(crate) enum Message {
    Bark(crate::squad::Bark),
    Broadcast(Broadcast),
    /// A change to a key that the agent shares with its squad.
    Key(u16, KeyChange),
    /// Posts a stimulus of the kind with this index.
    Stimulus(u16, Vec3),
    /// Tells the squad that a stimulus has been dealt with.
    Dismiss(StimulusId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum KeyChange {
    Set(Value),
    /// It is kept apart so that all of those who add in one step count.
    Add(f32),
}

impl KeyChange {
    pub(crate) fn apply(self, old: Value) -> Value {
        match (self, old) {
            (Self::Set(new), _) => new,
            (Self::Add(amount), Value::Number(number)) => Value::Number((number + amount).clamp(-LARGEST, LARGEST)),
            (Self::Add(_), _) => old,
        }
    }
}

/// An event that has been raised for others. They must meet each of its conditions.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Broadcast {
    pub(super) event: BrainEvent,
    pub(super) raiser: Option<ActorId>,
    pub(super) squad: Option<u16>,
    pub(super) friends_of: Option<Team>,
    /// A centre and a radius.
    pub(super) reach: Option<(Vec3, f32)>,
}

/// A `raise` node.
pub(crate) struct Raise {
    pub(super) event: u16,
    pub(super) audience: Audience,
    pub(super) within: Option<Number>,
    pub(super) others_only: bool,
    /// Whether the raiser handles it only in its next think.
    pub(super) is_queued: bool,
    pub(super) who: Option<Who>,
    pub(super) place: Option<Place>,
    pub(super) amount: Number,
    pub(super) kind: Option<Tag>,
}

impl Raise {
    /// Tells the game and any others, and returns the event for the raiser to handle.
    pub(super) fn announce(&self, cx: &mut Context<'_>) -> BrainEvent {
        let me = cx.view.me;
        let event = BrainEvent {
            event: self.event,
            who: self.who.map_or(Some(me.id), |who| cx.actor(who)),
            place: self.place.map_or(Some(me.position), |place| cx.position_of(place).map(Vec3::from)),
            amount: cx.number(self.amount),
            kind: self.kind,
            momentum: None,
        };
        cx.view.emit(EventKind::Raised {
            event: cx.symbols.events[usize::from(self.event)].clone(),
            audience: self.audience,
            who: event.who,
            place: event.place.map(|place| cx.view.world.space.point_out(place)),
            amount: event.amount,
        });
        let is_for_squad = self.audience == Audience::Squad;
        if self.audience != Audience::Itself && (me.squad.is_some() || !is_for_squad) {
            cx.send(Message::Broadcast(Broadcast {
                event,
                raiser: Some(me.id),
                squad: me.squad.filter(|_| is_for_squad),
                friends_of: (self.audience == Audience::Friends).then_some(me.team),
                reach: self.within.map(|within| (me.position, cx.number(within))),
            }));
        }
        event
    }
}

impl Shared {
    pub(crate) fn broadcast(&mut self, broadcast: Broadcast) {
        self.broadcasts.push(broadcast);
    }
}

impl BrainEvent {
    /// Puts it in an agent's inbox, and wakes the brain if that has any use for it.
    pub(crate) fn deliver(self, pages: &mut Pages<Agent>, slot: usize) {
        if pages.agent_mut(slot).post(self) {
            pages.wake(Work::Think, slot);
        }
    }
}

pub(crate) fn deliver_broadcasts(step: &mut Step<'_, Agent>, shared: &mut Shared) {
    let world = step.world;
    for Broadcast { event, raiser, squad, friends_of, reach } in shared.broadcasts.drain(..) {
        let mut deliver = |body: &Body| {
            let is_addressed = Some(body.id) != raiser
                && friends_of.is_none_or(|team| world.relations.get(team, body.team) == Relation::Friend)
                && reach.is_none_or(|(centre, radius)| body.position.distance(centre) <= radius);
            if is_addressed {
                event.deliver(step.pages, body.id.slot());
            }
        };
        match squad.map(|squad| &world.squads[usize::from(squad)]) {
            Some(squad) => squad.members.iter().for_each(|member| deliver(&world.bodies[member.slot()])),
            None => world.bodies.iter().for_each(deliver),
        }
    }
}
