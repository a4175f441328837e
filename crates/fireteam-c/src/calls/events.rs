//! The list of the last step's events.

use fireteam::{ActorId, Detail, EventKind as Happened, ProjectileKind};

use super::Ai;
use super::brains::Value;
use super::kinds::EventKind;
use crate::boundary::{Fault, FtResult, List, Outcome, Point, invalid};

/// Something that an agent did or noticed. The call of its kind's name, such as ft_event_cue(), gives all its details by its
/// place in the list. The fields after `entity` repeat those that most games act on.
#[doc(hidden)]
#[doc(alias = "EventHead")]
pub struct Event {
    pub kind: EventKind,
    pub actor: ActorId,
    /// The game's id for that, or 0.
    pub entity: Option<u64>,
    /// Whom a shot is meant for.
    pub other: Option<ActorId>,
    /// That of an action, an awaited cue or a request for a path.
    pub token: u32,
    /// A shot's origin, or the start of a path or a link.
    pub from: Point,
    /// A shot's direction, or the end of a path or a link.
    pub to: Point,
    /// The rest are as in FtFiredEvent.
    pub damage: f32,
    pub range: f32,
    pub speed: f32,
    pub gravity: f32,
    pub splash: f32,
    pub radius: f32,
    pub lifetime: f32,
    pub turn_rate: f32,
    pub aim_point: Point,
    pub projectile_kind: ProjectileKind,
}

fn flattened(event: &fireteam::Event) -> Event {
    let plain = Event {
        kind: (&event.kind).into(),
        actor: event.actor,
        entity: event.entity,
        other: None,
        token: 0,
        from: [0.0; 3],
        to: [0.0; 3],
        damage: 0.0,
        range: 0.0,
        speed: 0.0,
        gravity: 0.0,
        splash: 0.0,
        radius: 0.0,
        lifetime: 0.0,
        turn_rate: 0.0,
        aim_point: [0.0; 3],
        projectile_kind: ProjectileKind::Instant,
    };
    match &event.kind {
        Happened::Fired(shot) => Event {
            other: shot.target,
            from: shot.origin,
            to: shot.direction,
            damage: shot.damage,
            range: shot.range,
            speed: shot.projectile.speed,
            gravity: shot.projectile.gravity,
            splash: shot.projectile.splash,
            radius: shot.projectile.radius,
            lifetime: shot.projectile.lifetime,
            turn_rate: shot.projectile.turn_rate,
            aim_point: shot.aim_point,
            projectile_kind: shot.projectile.kind,
            ..plain
        },
        Happened::Cue { awaited: Some(id), .. } | Happened::ActionAborted(id) => {
            Event { token: id.to_bits().1, ..plain }
        }
        Happened::ActionStarted(action) => Event { token: action.id().to_bits().1, ..plain },
        &Happened::PathRequested { request, from, to, .. } => Event { token: request, from, to, ..plain },
        &Happened::LinkReached { from, to, .. } => Event { from, to, ..plain },
        _ => plain,
    }
}

pub(super) fn event_at(ai: &Ai, index: usize) -> Outcome<&fireteam::Event> {
    ai.events().get(index).ok_or_else(|| invalid("index", "the last step had no such event"))
}

fn detail(ai: &Ai, index: usize, name: &str) -> Outcome<Detail> {
    let event = event_at(ai, index)?;
    if let Happened::ActionStarted(action) = &event.kind
        && let Some(argument) = action.value(name).map(Detail::from).or(action.text(name).map(Detail::from))
    {
        return Ok(argument);
    }
    let report = event.report();
    let own = report.details.iter().find(|(known, _)| *known == name).map(|(_, detail)| detail.clone());
    let found = own.or((name == "type").then(|| Detail::from(&report.kind)));
    found.ok_or_else(|| {
        Fault(FtResult::Unknown, {
            match &event.kind {
                Happened::ActionStarted(action) => {
                    let names = Vec::from_iter(
                        action.values().map(|(name, _)| name).chain(action.texts().map(|(name, _)| name)),
                    );
                    format!("the action `{}` has no `{name}`; it has: {}", action.name(), names.join(", "))
                }
                _ => format!("the event `{}` has no `{name}`", report.kind),
            }
        })
    })
}

/// The last step's events. An actor's come in the order that they happened.
#[doc(hidden)]
pub fn ai_events(ai: &Ai, events: List<Event>) -> Outcome {
    events.fill(ai.events().iter().map(flattened))
}

/// An action's `text` argument, or a detail of any event as it is in the log, where `type` is such as `lost-sight`.
pub fn event_text(ai: &Ai, index: usize, name: &str) -> Outcome<fireteam::Name> {
    match detail(ai, index, name)? {
        Detail::Text(words) => Ok(words),
        _ => Err(invalid("name", "that is a value, so ask for it as one")),
    }
}

/// An argument or a detail that is not text.
pub fn event_value(ai: &Ai, index: usize, name: &str) -> Outcome<Value> {
    match detail(ai, index, name)? {
        Detail::Value(value) => Ok(value.into()),
        _ => Err(invalid("name", "that is text, so ask for it as text")),
    }
}
