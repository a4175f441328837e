//! What an expression can read. Of others, it reads only what the agent knows.

use super::Expression;
use crate::base::attribute::Operand;
use crate::base::id::Name;
use crate::base::math::{self, Flat, LARGEST, Vec3};
use crate::base::tag::Tag;
use crate::behavior::{Knowledge, TokenPool};
use crate::host::{Relation, Sense, Value};
use crate::perception::MemoryRecord;

/// A distance or a time that is not known. It is more than any that is, so `distance(target) < 10` fails with no target.
const UNKNOWN: f32 = LARGEST;
/// An angle that is not known, in degrees. It is the widest that there is.
const UNKNOWN_ANGLE: f32 = 180.0;

#[derive(Debug)]
pub(super) enum Reading {
    /// A number, or whether a switch is on or an actor or a position is set.
    Value(Operand),
    /// Whether two actors or two positions are the same.
    Same(Operand, Operand),
    Distance(Operand, Operand),
    PathDistance(Operand, Operand),
    /// How far from the first's facing the second is.
    Angle(Operand, Operand),
    /// How far the second is above the first.
    Height(Operand, Operand),
    Speed(Operand),
    Crouches(Operand),
    Awareness(Operand),
    /// The highest awareness of an enemy who is not noticed yet.
    Suspicion,
    Sees(Operand),
    SinceSeen(Operand),
    SinceHit,
    SinceShotAt,
    Alive(Operand),
    Stress(Operand),
    CanHit(Operand),
    /// How many are within a radius.
    Enemies(Expression),
    Squadmates(Expression),
    Friends(Expression),
    HasTag(Operand, Tag),
    CanFire(Tag),
    Ammo(Tag),
    TokenFree(TokenPool),
    Noticed(Name),
    Danger(Operand),
}

impl Reading {
    /// Whether it can change without waking the brain.
    pub(super) fn is_polled(&self) -> bool {
        match *self {
            Self::Value(one) | Self::Sees(one) => one.is_polled(),
            Self::Same(one, other) => one.is_polled() || other.is_polled(),
            Self::HasTag(who, _) => who != Operand::Myself,
            Self::Noticed(_) => false,
            _ => true,
        }
    }

    pub(super) fn is_test(&self) -> bool {
        use Reading::{Alive, CanFire, CanHit, Crouches, HasTag, Noticed, Same, Sees, TokenFree};
        matches!(
            self,
            Same(..)
                | Alive(_)
                | Crouches(_)
                | Sees(_)
                | CanHit(_)
                | HasTag(..)
                | CanFire(_)
                | TokenFree(_)
                | Noticed(_)
        )
    }

    pub(super) fn read(&self, known: &Knowledge<'_>) -> f32 {
        let Knowledge { agent, def, view, .. } = *known;
        let ends = |from, to| known.position(from).zip(known.position(to));
        match *self {
            Self::Value(operand) => match known.value(operand) {
                Value::Number(number) => number,
                other => f32::from(other != other.cleared()),
            },
            Self::Same(one, other) => f32::from(known.value(one) == known.value(other)),
            Self::Distance(from, to) => ends(from, to).map_or(UNKNOWN, |(from, to)| from.distance(to)),
            Self::PathDistance(from, to) => {
                ends(from, to).and_then(|(from, to)| known.path_distance(from, to)).unwrap_or(UNKNOWN)
            }
            Self::Angle(from, to) => angle(from, to, known).unwrap_or(UNKNOWN_ANGLE),
            Self::Height(from, to) => ends(from, to).map_or(0.0, |(from, to)| to.y - from.y),
            Self::Speed(who) => known.watched(who).map_or(0.0, |body| body.velocity(view.world.tick).length()),
            Self::Crouches(who) => f32::from(known.watched(who).is_some_and(|body| body.is_crouched())),
            Self::Awareness(who) => {
                let record = known.actor(who).and_then(|actor| agent.memory.find(actor));
                record.map_or(0.0, |at| agent.memory.records()[at].awareness)
            }
            Self::Suspicion => agent.memory.suspect().map_or(0.0, |record| record.awareness),
            Self::Sees(who) => f32::from(known.contact(who).is_some_and(MemoryRecord::is_visible)),
            Self::SinceSeen(who) => match known.contact(who).filter(|record| record.has_sensed(Sense::Sight)) {
                Some(record) if record.is_visible() => 0.0,
                Some(record) => view.seconds_since(record.seen_at),
                None => UNKNOWN,
            },
            Self::SinceHit => agent.memory.hit_at.map_or(UNKNOWN, |tick| view.seconds_since(tick)),
            Self::SinceShotAt => agent.memory.shot_at.map_or(UNKNOWN, |tick| view.seconds_since(tick)),
            Self::Alive(who) => f32::from(known.actor(who).is_some_and(|actor| view.world.living(actor).is_some())),
            Self::Stress(who) => known.watched(who).map_or(0.0, |body| {
                view.world.published[body.id.slot()].stress.level(view.world.tick, view.world.rate)
            }),
            Self::Friends(ref radius) => {
                let others = view.world.bodies.iter().filter(|body| body.is_in_play() && body.id != view.me.id);
                count_within(
                    radius,
                    others.filter(|body| view.relation_to(body) == Relation::Friend).map(|body| body.position),
                    known,
                )
            }
            Self::CanHit(who) => f32::from(known.actor(who).is_some_and(|actor| known.can_hit(actor))),
            Self::Enemies(ref radius) => {
                let enemies =
                    agent.memory.contacts().filter(|record| record.relation == Relation::Enemy && record.is_visible());
                count_within(radius, enemies.map(|record| record.position), known)
            }
            Self::Squadmates(ref radius) => count_within(radius, known.squadmates().map(|body| body.position), known),
            Self::HasTag(Operand::Myself, tag) => f32::from(agent.attributes.has(tag)),
            Self::HasTag(who, tag) => {
                f32::from(known.watched(who).is_some_and(|body| view.world.published[body.id.slot()].has(tag)))
            }
            Self::CanFire(tag) => f32::from(known.can_fire(tag)),
            Self::Ammo(tag) => {
                let abilities = def.weapon.abilities.iter().enumerate().filter(|(_, ability)| ability.tag.is_a(tag));
                let rounds = abilities.map(|(at, ability)| agent.weapon.rounds(at, ability, &agent.attributes));
                rounds.map(|rounds| rounds.map_or(LARGEST, |rounds| rounds as f32)).sum()
            }
            Self::TokenFree(pool) => f32::from(known.is_token_free(pool, known.actor(Operand::TARGET))),
            Self::Noticed(ref kind) => f32::from(agent.memory.stimulus(kind).is_some()),
            Self::Danger(place) => known.position(place).map_or(0.0, |point| agent.memory.danger_at(point)),
        }
    }
}

fn count_within(radius: &Expression, points: impl Iterator<Item = Vec3>, known: &Knowledge<'_>) -> f32 {
    let radius = radius.value(known);
    points.filter(|point| known.view.me.position.distance(*point) <= radius).count() as f32
}

/// In degrees, seen from above.
fn angle(from: Operand, to: Operand, known: &Knowledge<'_>) -> Option<f32> {
    let body = known.watched(from)?;
    let facing = body.facing.flat();
    let offset = (known.position(to)? - body.position).flat();
    Some(math::atan2(facing.perp_dot(offset).abs(), facing.dot(offset)).to_degrees())
}
