//! What an expression can read. Of others, it reads only what the agent knows.

use crate::base::attribute::Operand;
use crate::base::id::ActorId;
use crate::base::math::{self, Flat, LARGEST, Vec3};
use crate::base::tag::Tag;
use crate::behavior::{Context, Place};
use crate::host::{Body, Relation, Sense, Value};
use crate::perception::MemoryRecord;

/// A distance or a time that is not known. It is more than any that is, so `distance(target) < 10` fails with no target.
const UNKNOWN: f32 = LARGEST;
/// An angle that is not known, in degrees. It is the widest that there is.
const UNKNOWN_ANGLE: f32 = 180.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Reading {
    /// A number, or whether a switch is on or an actor or a position is set.
    Value(Operand),
    /// Whether two actors or two positions are the same.
    Same(Operand, Operand),
    Distance(Operand, Operand),
    /// How far from the first's facing the second is.
    Angle(Operand, Operand),
    Speed(Operand),
    Awareness(Operand),
    Sees(Operand),
    SinceSeen(Operand),
    CanHit(Operand),
    Enemies(Operand),
    Squadmates(Operand),
    HasTag(Tag),
    CanFire(Tag),
    Ammo(Tag),
}

impl Reading {
    /// Whether it can change without waking the brain.
    pub(super) fn is_polled(self) -> bool {
        match self {
            Self::Value(one) | Self::Sees(one) => one == Operand::Player,
            Self::Same(one, other) => [one, other].contains(&Operand::Player),
            Self::HasTag(_) => false,
            _ => true,
        }
    }

    pub(super) fn read(self, cx: &Context<'_>) -> f32 {
        let value = |operand| cx.agent.read(operand, &cx.view);
        let is_within = |range, position: [f32; 3]| matches!(value(range), Value::Number(range) if cx.view.me.position.distance(position.into()) <= range);
        match self {
            Self::Value(operand) => match value(operand) {
                Value::Number(number) => number,
                other => f32::from(other != other.cleared()),
            },
            Self::Same(one, other) => f32::from(value(one) == value(other)),
            Self::Distance(from, to) => {
                position(from, cx).zip(position(to, cx)).map_or(UNKNOWN, |(from, to)| from.distance(to))
            }
            Self::Angle(from, to) => angle(from, to, cx).unwrap_or(UNKNOWN_ANGLE),
            Self::Speed(who) => watched(who, cx).map_or(0.0, |body| body.velocity(cx.view.world.tick).length()),
            Self::Awareness(who) => {
                let record = actor(who, cx).and_then(|actor| cx.agent.memory.find(actor));
                record.map_or(0.0, |at| cx.agent.memory.records()[at].awareness)
            }
            Self::Sees(who) => f32::from(contact(who, cx).is_some_and(MemoryRecord::is_visible)),
            Self::SinceSeen(who) => match contact(who, cx).filter(|record| record.has_sensed(Sense::Sight)) {
                Some(record) if record.is_visible() => 0.0,
                Some(record) => cx.seconds_since(record.seen_at),
                None => UNKNOWN,
            },
            Self::CanHit(who) => f32::from(actor(who, cx).is_some_and(|actor| cx.can_hit(actor))),
            Self::Enemies(range) => {
                let enemies = cx.contacts().filter(|contact| contact.relation == Relation::Enemy && contact.visible);
                enemies.filter(|contact| is_within(range, contact.position)).count() as f32
            }
            Self::Squadmates(range) => {
                cx.squadmates().filter(|(_, position)| is_within(range, *position)).count() as f32
            }
            Self::HasTag(tag) => f32::from(cx.has_tag(tag)),
            Self::CanFire(tag) => f32::from(cx.can_activate(tag)),
            Self::Ammo(tag) => {
                let abilities = cx.def.weapon.abilities.iter().enumerate().filter(|(_, ability)| ability.tag.is_a(tag));
                let rounds = abilities.map(|(at, ability)| cx.agent.weapon.rounds(at, ability, &cx.agent.attributes));
                rounds.map(|rounds| rounds.map_or(LARGEST, |rounds| rounds as f32)).sum()
            }
        }
    }
}

fn actor(who: Operand, cx: &Context<'_>) -> Option<ActorId> {
    if let Value::Actor(actor) = cx.agent.read(who, &cx.view) { actor } else { None }
}

fn contact<'a>(who: Operand, cx: &'a Context<'_>) -> Option<&'a MemoryRecord> {
    cx.agent.memory.contact(actor(who, cx)?)
}

/// The body of the agent itself or of a friend, whose whereabouts it always knows.
fn friend<'a>(who: Operand, cx: &Context<'a>) -> Option<&'a Body> {
    let body = cx.view.world.living(actor(who, cx)?)?;
    (body.id == cx.me() || cx.view.relation_to(body) == Relation::Friend).then_some(body)
}

/// The body of a friend, or of a contact that is in view.
fn watched<'a>(who: Operand, cx: &Context<'a>) -> Option<&'a Body> {
    let in_view = || contact(who, cx).filter(|record| record.is_freshly_seen(cx.now()));
    friend(who, cx).or_else(|| cx.view.world.living(in_view()?.actor))
}

fn position(place: Operand, cx: &Context<'_>) -> Option<Vec3> {
    friend(place, cx).map(|body| body.position).or_else(|| cx.position_of(Place(place)).map(Vec3::from))
}

/// In degrees, seen from above.
fn angle(from: Operand, to: Operand, cx: &Context<'_>) -> Option<f32> {
    let body = watched(from, cx)?;
    let facing = body.facing.flat();
    let offset = (position(to, cx)? - body.position).flat();
    Some(math::atan2(facing.perp_dot(offset).abs(), facing.dot(offset)).to_degrees())
}
