//! What a node can know of others.

use super::Context;
use crate::base::id::ActorId;
use crate::base::math::is_sane;
use crate::behavior::{Message, Place, Sightline, StimulusKindId};
use crate::host::{Focus, Space, Value};
use crate::perception::Contact;

/// The share of its height at which a friend or a player who is out of view is aimed at.
const CHEST_HEIGHT: f32 = 0.7;

impl Context<'_> {
    /// Everyone that the agent knows of, oldest first.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> + '_ {
        self.agent.memory.contacts().map(|record| record.contact(self.view.now, self.view.world.rate, &Space::Y_UP))
    }

    /// What the agent knows of this actor.
    pub fn contact(&self, actor: ActorId) -> Option<Contact> {
        Some(self.agent.memory.contact(actor)?.contact(self.view.now, self.view.world.rate, &Space::Y_UP))
    }

    /// Forgets a contact now.
    pub fn forget(&mut self, actor: ActorId) {
        self.agent.sense(self.def, &mut self.view, |memory, _, view| memory.forget_actor(actor, view));
    }

    /// Where the last noise was, until it is forgotten.
    pub fn last_noise(&self) -> Option<[f32; 3]> {
        self.agent.memory.last_noise().map(Into::into)
    }

    /// Where the enemy is whom the agent is nearest to noticing, as it last glimpsed or heard that one.
    pub fn suspect(&self) -> Option<[f32; 3]> {
        self.agent.memory.suspect().map(|record| record.position.into())
    }

    /// Where the agent's eye is.
    pub fn eye(&self) -> [f32; 3] {
        self.def.senses.eye_of(self.view.me).into()
    }

    /// Whether an actor is still there and alive. Every agent is told of a death at once.
    pub fn is_alive(&self, actor: ActorId) -> bool {
        self.view.world.living(actor).is_some()
    }

    /// Whether this contact has hurt the agent in the last three seconds.
    pub fn is_attacker(&self, actor: ActorId) -> bool {
        self.agent.memory.contact(actor).is_some_and(|record| self.now() < record.attacker_until)
    }

    /// Words for whether a contact is in view, or why it is not, as for a [`Finding`](crate::node::Finding).
    pub fn describe_sight(&self, actor: ActorId) -> Option<&'static str> {
        Some(self.agent.memory.contact(actor)?.sight.describe())
    }

    /// The actor or the position that a place stands for now.
    pub fn resolve(&self, place: Place) -> Value {
        self.agent.read(place.0, &self.view)
    }

    /// Where a place is: a position, a contact's last known one, or the true one of a friend or of `player`.
    pub fn position_of(&self, place: Place) -> Option<[f32; 3]> {
        self.knowledge().position(place.0).map(Into::into)
    }

    /// A place as something to aim at, if [`position_of`](Self::position_of) knows where it is.
    pub fn focus_on(&self, place: Place) -> Option<Focus> {
        let actor = match self.resolve(place) {
            Value::Actor(actor) => actor?,
            Value::Position(point) => return point.map(Focus::Point),
            _ => return None,
        };
        let contact = self.agent.memory.contact(actor);
        if !contact.is_some_and(|record| record.is_visible())
            && let Some(body) = self.knowledge().familiar(place.0)
        {
            return Some(Focus::Point(body.above_feet(CHEST_HEIGHT * body.shape.height).into()));
        }
        contact.map(|_| Focus::Actor(actor))
    }

    /// A place as something to fire at. For a contact who is out of view, that is the point where it was last known to be.
    pub fn blind_focus_on(&self, place: Place) -> Option<Focus> {
        let hidden = self.knowledge().contact(place.0).filter(|record| !record.is_freshly_seen(self.now()));
        match self.focus_on(place)? {
            focus @ Focus::Actor(_) => Some(hidden.map_or(focus, |record| Focus::Point(record.aim_point.into()))),
            focus => Some(focus),
        }
    }

    /// Where the first stimulus of a kind is, of those that the agent has noticed and that are still there.
    pub fn stimulus(&self, kind: StimulusKindId) -> Option<[f32; 3]> {
        Some(self.agent.memory.stimulus(&self.symbols.stimuli[usize::from(kind.0)].name)?.position.into())
    }

    /// Forgets that [stimulus](Self::stimulus), and tells the squad that it has been dealt with.
    pub fn dismiss_stimulus(&mut self, kind: StimulusKindId) {
        let Some(known) = self.agent.memory.stimulus(&self.symbols.stimuli[usize::from(kind.0)].name) else { return };
        let id = known.id;
        self.view.pending.wakes_brain |= self.agent.memory.forget_stimulus(id);
        self.send(Message::Dismiss(id));
    }

    /// Posts a stimulus, which others can notice from the next step on.
    pub fn post_stimulus(&mut self, kind: StimulusKindId, position: [f32; 3]) {
        if is_sane(position.into()) {
            self.send(Message::Stimulus(kind.0, position.into()));
        }
    }

    /// Whether nothing was in the way of this line at the last look, whichever way the agent was facing.
    pub fn has_line_of_sight(&self, line: Sightline) -> bool {
        self.is_set(line) && self.agent.brain.sightlines.clear & line.bit != 0
    }

    /// Whether this line was clear at the last look, and in the sight cone too.
    pub fn can_see(&self, line: Sightline) -> bool {
        self.is_set(line) && self.agent.brain.sightlines.in_view & line.bit != 0
    }

    fn is_set(&self, line: Sightline) -> bool {
        !matches!(self.agent.read(line.to, &self.view), Value::Actor(None) | Value::Position(None))
    }
}
