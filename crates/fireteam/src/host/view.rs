//! What one agent is given to work with during a pass.

use super::{Body, Cast, Event, EventKind, Grid, Places, Published, Relation, Relations, Space, Squad};
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::{Rate, Tick};

/// The part of the state that all agents read and none writes.
#[derive(Clone, Copy)]
pub(crate) struct World<'a> {
    pub(crate) bodies: &'a [Body],
    /// By slot, as the bodies are.
    pub(crate) published: &'a [Published],
    /// `None` between steps, when it may be out of date.
    pub(crate) grid: Option<&'a Grid>,
    pub(crate) relations: &'a Relations,
    pub(crate) players: &'a [ActorId],
    pub(crate) squads: &'a [Squad],
    pub(crate) places: &'a Places,
    pub(crate) space: &'a Space,
    pub(crate) rate: Rate,
    /// The step's tick, which no pause stops.
    pub(crate) tick: Tick,
}

impl<'a> World<'a> {
    /// The body of an actor that is still there and alive.
    pub(crate) fn living(&self, actor: ActorId) -> Option<&'a Body> {
        self.bodies.get(actor.slot()).filter(|body| body.id == actor && body.alive)
    }
}

/// The world, from one agent's place in it.
pub(crate) struct View<'a> {
    pub(crate) world: &'a World<'a>,
    pub(crate) me: &'a Body,
    /// The time on this agent's clock.
    pub(crate) now: Tick,
    /// The ticks that one update of its moving or aiming covers: one, unless it is distant.
    pub(crate) span: u32,
    pub(crate) events: &'a mut Vec<Event>,
    pub(crate) pending: Pending,
}

/// What an agent's update has changed, which the schedule acts on once that update is over.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pending {
    /// Something has changed that the brain may be waiting for.
    pub(crate) wakes_brain: bool,
    /// The aim or the weapon has something new to do.
    pub(crate) wakes_weapon: bool,
    /// The legs have something new to do.
    pub(crate) wakes_mover: bool,
    /// A position query has been asked.
    pub(crate) wakes_query: bool,
    pub(crate) reservations_changed: bool,
    /// The brain has raised an event for others, or written a key of its squad's.
    pub(crate) has_messages: bool,
    /// How many times a full memory has had to drop or turn away a contact.
    pub(crate) crowded_out: u32,
}

impl View<'_> {
    pub(crate) fn emit(&mut self, kind: EventKind) {
        self.events.push(Event { actor: self.me.id, entity: self.me.entity, kind });
    }

    pub(crate) fn after(&self, seconds: f32) -> Tick {
        self.now.plus(self.world.rate.ticks(seconds))
    }

    pub(crate) fn is_distant(&self) -> bool {
        self.span > 1
    }

    /// The seconds that one update of its moving or aiming covers.
    pub(crate) fn update_seconds(&self) -> f32 {
        self.world.rate.seconds(self.span)
    }

    /// How much further than a tick's worth one update takes it, at this pace.
    pub(crate) fn extra_reach(&self, pace: f32) -> f32 {
        pace * self.world.rate.seconds(self.span - 1)
    }

    /// A time limit in ticks. A distant agent gets longer, so that its brain has updates within the limit.
    pub(crate) fn limit(&self, seconds: f32) -> u32 {
        self.world.rate.ticks(seconds).saturating_add(if self.is_distant() {
            super::lod::GRACE_UPDATES * self.span
        } else {
            0
        })
    }

    /// The looks in a second, for a sight that has this rate.
    pub(crate) fn look_rate(&self, rate: f32) -> f32 {
        if self.is_distant() { crate::base::math::min(rate, super::lod::DISTANT_LOOK_RATE) } else { rate }
    }

    /// The seconds between two routine checks, which a distant agent makes less often.
    pub(crate) fn slowed(&self, seconds: f32) -> f32 {
        if self.is_distant() { super::Lod::Distant.slowed(seconds) } else { seconds }
    }

    pub(crate) fn seconds_since(&self, earlier: Tick) -> f32 {
        self.world.rate.seconds(self.now.since(earlier))
    }

    /// This agent's next tick for something that it does this many times a second. Agents are staggered, to spread the work.
    pub(crate) fn next_staggered(&self, per_second: f32) -> Tick {
        if per_second >= self.world.rate.0 {
            return self.now.plus(1);
        }
        self.now.next_staggered(self.world.rate.period(per_second), self.me.id.index)
    }

    /// Whether this is one of this agent's ticks for something that it does this many times a second.
    pub(crate) fn is_staggered_tick(&self, per_second: f32) -> bool {
        self.is_distant()
            || self.now.0.wrapping_add(self.me.id.index).is_multiple_of(self.world.rate.period(per_second))
    }

    /// A seed for [`GridFilter::or_sample`](super::GridFilter::or_sample), which differs from agent to agent and from tick to tick.
    pub(crate) fn draw(&self) -> u32 {
        (self.me.id.index ^ self.world.tick.0 << 16).wrapping_mul(0x9E37_79B9).rotate_left(16)
    }

    /// A ray that asks only whether anything is in the way, but for this agent and the entity that it is about.
    pub(crate) fn sight_cast(&self, from: Vec3, to: Vec3, layers: u32, other: Option<u64>) -> Cast {
        let ray = Cast::ray(self.world.space.point_out(from), self.world.space.point_out(to));
        Cast { layers, any_hit: true, ignore: [self.me.entity, other], ..ray }
    }

    /// Whether it knows all about another with no sense, as a brain with no body does of the players.
    pub(crate) fn always_knows(&self, other: &Body) -> bool {
        other.is_player && self.me.form == super::Form::Bodiless
    }

    pub(crate) fn relation_to(&self, other: &Body) -> Relation {
        self.world.relations.get(self.me.team, other.team)
    }
}
