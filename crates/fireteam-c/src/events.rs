//! The last step's events.

use std::ffi::c_char;

use fireteam::{Ai, Detail, Event, EventKind};

use crate::actors::{FtActor, FtValue, bits};
use crate::boundary::{
    Fault, FtResult, FtVec3, Growing, Outcome, give_struct, give_structs, give_text, guard, invalid, text,
};
use crate::handles::{FtHandle, with};
use crate::kinds::Numbered;

/// The events that a game has to act on. ft_event_text() and ft_event_value() have the details that are named here.
#[repr(u32)]
pub enum FtEventKind {
    /// Any other, which its `type` tells apart.
    Other = 0,
    /// A shot left `from` along the unit vector `to`, at `other`. It has `ability` and `projectile`.
    Fired = 1,
    /// Play the `name` of this `kind`. If `token` is not 0, call ft_agent_finish_action() when that is over.
    Cue = 2,
    /// Start the `action`, whose arguments are details too, and call ft_agent_finish_action() with the `token`.
    ActionStarted = 3,
    /// Stop the action with this `token`.
    ActionAborted = 4,
    /// Find a path from `from` to `to`, and call ft_agent_set_path() with the `token`.
    PathRequested = 5,
    /// Take it from `from` to `to` by a link of this `kind`, and call ft_agent_finish_link().
    LinkReached = 6,
}

/// Something that an agent did or noticed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtEvent {
    pub size: u32,
    /// An FtEventKind. Treat one that you do not know as "other".
    pub kind: u32,
    pub actor: FtActor,
    /// The game's id for that, or 0.
    pub entity: u64,
    pub other: FtActor,
    pub token: u32,
    pub from: FtVec3,
    pub to: FtVec3,
    /// A shot's. One with no speed arrives at once, up to its range.
    pub damage: f32,
    pub range: f32,
    pub speed: f32,
    pub gravity: f32,
    pub splash: f32,
    pub radius: f32,
    /// Seconds, and degrees a second.
    pub lifetime: f32,
    pub turn_rate: f32,
    /// Where it is expected to meet its target.
    pub aim_point: FtVec3,
    /// An FtProjectileKind.
    pub projectile_kind: u32,
    /// Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
    pub reserved: u32,
}

unsafe impl Growing for FtEvent {}

fn flattened(event: &Event) -> FtEvent {
    let of = |kind: FtEventKind, token: u32, [from, to]: [[f32; 3]; 2]| FtEvent {
        kind: kind as u32,
        actor: event.actor.to_bits(),
        entity: event.entity.unwrap_or(0),
        token,
        from: from.into(),
        to: to.into(),
        ..FtEvent::zeroed()
    };
    let nowhere = [[0.0; 3]; 2];
    match &event.kind {
        EventKind::Fired(shot) => FtEvent {
            other: bits(shot.target),
            damage: shot.damage,
            range: shot.range,
            speed: shot.projectile.speed,
            gravity: shot.projectile.gravity,
            splash: shot.projectile.splash,
            radius: shot.projectile.radius,
            lifetime: shot.projectile.lifetime,
            turn_rate: shot.projectile.turn_rate,
            aim_point: shot.aim_point.into(),
            projectile_kind: shot.projectile.kind.number(),
            ..of(FtEventKind::Fired, 0, [shot.origin, shot.direction])
        },
        EventKind::Cue { awaited, .. } => of(FtEventKind::Cue, awaited.map_or(0, |id| id.to_bits().1), nowhere),
        EventKind::ActionStarted(action) => of(FtEventKind::ActionStarted, action.id().to_bits().1, nowhere),
        EventKind::ActionAborted(id) => of(FtEventKind::ActionAborted, id.to_bits().1, nowhere),
        EventKind::PathRequested { request, from, to, .. } => of(FtEventKind::PathRequested, *request, [*from, *to]),
        EventKind::LinkReached { from, to, .. } => of(FtEventKind::LinkReached, 0, [*from, *to]),
        _ => of(FtEventKind::Other, 0, nowhere),
    }
}

/// The last step's events. Set the first one's `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_ai_events(
    ai: FtHandle,
    events: *mut FtEvent,
    capacity: usize,
    count: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| unsafe { give_structs(ai.events().iter().map(flattened), events, capacity, count) })
    })
}

fn detail(ai: FtHandle, index: usize, name: &str) -> Outcome<Detail> {
    let event = with(ai, |ai: &mut Ai| {
        ai.events().get(index).cloned().ok_or_else(|| invalid("index", "the last step had no such event"))
    })?;
    let report = event.report();
    let argument = match &event.kind {
        EventKind::ActionStarted(action) => {
            action.value(name).map(Detail::from).or(action.text(name).map(Detail::from))
        }
        _ => None,
    };
    let own = report.details.iter().find(|(known, _)| *known == name).map(|(_, detail)| detail.clone());
    let found = own.or(argument).or((name == "type").then(|| Detail::from(&report.kind)));
    found.ok_or_else(|| Fault(FtResult::Unknown, format!("a `{}` event has no `{name}`", report.kind)))
}

/// A detail of the event at this place in the list that is text. They are as in the log, so `type` is such as `lost-sight`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_event_text(
    ai: FtHandle,
    index: usize,
    name: *const c_char,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| match detail(ai, index, unsafe { text("name", name) }?)? {
        Detail::Text(words) => unsafe { give_text(&words, buffer, capacity, length) },
        _ => Err(invalid("name", "that detail is not text")),
    })
}

/// One that is not text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_event_value(
    ai: FtHandle,
    index: usize,
    name: *const c_char,
    value: *mut FtValue,
) -> FtResult {
    guard(|| match detail(ai, index, unsafe { text("name", name) }?)? {
        Detail::Value(own) => unsafe { give_struct(own.into(), value) },
        _ => Err(invalid("name", "that detail is text")),
    })
}
