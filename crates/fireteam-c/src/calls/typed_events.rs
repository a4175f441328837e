//! A struct for each kind of event, and the call that reads it.

use fireteam::nav::{DeviceId, LinkId, LinkKind};
use fireteam::{
    ActionId, ActorId, Audience, Claim, EventKind, MoveResult, Name, ProjectileKind, Request, ScriptResult, Sense,
    StimulusId,
};

use super::Ai;
use super::events::event_at;
use super::kinds::{ClaimKind, RequestKind};
use crate::boundary::{Fault, Outcome, Point, invalid};

fn other_kind(kind: &EventKind) -> Fault {
    invalid("index", &format!("that event is of the kind {:?}", super::kinds::EventKind::from(kind)))
}

/// Each row has a variant of the library's, the call that reads it, and its struct, with the variant's fields.
macro_rules! events {
    ($(
        $(#[$doc:meta])*
        $variant:ident => $call:ident -> $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }
    )*) => {$(
        pub struct $name { $(pub $field: $type),* }

        pub fn $call(ai: &Ai, index: usize) -> Outcome<$name> {
            match &event_at(ai, index)?.kind {
                EventKind::$variant { $($field,)* .. } => Ok($name { $($field: Clone::clone($field).into()),* }),
                other => Err(other_kind(other)),
            }
        }
    )*};
}

events! {
    /// It is time to play something.
    Cue => event_cue -> CueEvent {
        /// Unless this is 0, the agent is waiting: give it to ft_agent_finish_action() when the cue is over.
        awaited: Option<ActionId>,
        /// Such as `animation`, `sound` or `bark`.
        kind: Name,
        name: Name,
    }

    /// An ability began its wind-up.
    AbilityStarted => event_ability_started -> AbilityStartedEvent { ability: Name, }

    /// An ability's tell is over. Its aim is fixed, and only a stun or death can stop it now.
    AbilityCommitted => event_ability_committed -> AbilityCommittedEvent { ability: Name, }

    /// An ability is over. Each start gets exactly one of these.
    AbilityEnded => event_ability_ended -> AbilityEndedEvent {
        /// It was cut short.
        cancelled: bool,
        ability: Name,
    }

    /// No ability could start for ft_agent_activate().
    AbilityRefused => event_ability_refused -> AbilityRefusedEvent {
        /// Why not, for people to read.
        reason: String,
    }

    /// An ability's magazine is being changed.
    ReloadStarted => event_reload_started -> ReloadStartedEvent { ability: Name, }

    /// An ability's magazine is full again.
    Reloaded => event_reloaded -> ReloadedEvent { ability: Name, }

    /// The agent now fights with the abilities that have this tag.
    WeaponChanged => event_weapon_changed -> WeaponChangedEvent { tag: Name, }

    /// An effect ran out of time.
    EffectExpired => event_effect_expired -> EffectExpiredEvent { effect: Name, }

    /// The agent's awareness of someone whom it has yet to notice has risen past a threshold.
    Suspected => event_suspected -> SuspectedEvent {
        /// Where the agent takes that one to be.
        position: Point,
        other: ActorId,
        threshold: Name,
    }

    /// The agent now knows of another actor: it is a contact.
    Noticed => event_noticed -> NoticedEvent { sense: Sense, other: ActorId, }

    /// A contact came into view.
    Sighted => event_sighted -> SightedEvent { other: ActorId, }

    /// A contact left view, and is remembered where it was last seen.
    LostSight => event_lost_sight -> LostSightEvent { other: ActorId, }

    /// A contact is one no more. Its id is stale if it was removed.
    Forgot => event_forgot -> ForgotEvent { other: ActorId, }

    /// The agent heard a noise.
    Heard => event_heard -> HeardEvent {
        position: Point,
        /// Who made it, if anyone did.
        source: Option<ActorId>,
        loudness: f32,
    }

    /// The agent has noticed a stimulus. It does so once for each.
    Stimulated => event_stimulated -> StimulatedEvent {
        /// Where the agent takes it to be.
        position: Point,
        stimulus: StimulusId,
        /// Who caused it, if anyone did.
        source: Option<ActorId>,
        kind: Name,
    }

    /// A move is over. Each gets exactly one of these.
    MoveEnded => event_move_ended -> MoveEndedEvent {
        result: MoveResult,
        /// The result in more detail, for people to read.
        reason: String,
    }

    /// Find a path, and give it to ft_agent_set_path() with the `request` within five seconds.
    PathRequested => event_path_requested -> PathRequestedEvent { request: u32, from: Point, to: Point, }

    /// The agent is at a link, and has stopped. Take its body across, and call ft_agent_finish_link().
    LinkReached => event_link_reached -> LinkReachedEvent {
        link: LinkId,
        kind: LinkKind,
        from: Point,
        to: Point,
        /// At the share `t` of the way, the feet are `4 * arc * t * (1 - t)` above the straight line.
        arc: f32,
    }

    /// Open a door, or send a lift to a stop. It may be asked again each second.
    DeviceCalled => event_device_called -> DeviceCalledEvent {
        device: DeviceId,
        /// The stop, or the side that the door is called from.
        stop: usize,
    }

    /// The door that the agent was waiting for has opened, or its lift has come to a stop where it gets on or off.
    DeviceArrived => event_device_arrived -> DeviceArrivedEvent { device: DeviceId, }

    /// The answer to ft_agent_ask().
    Answered => event_answered -> AnsweredEvent {
        /// From 0 to 1.
        score: f32,
        /// The place that was picked, if any passed.
        spot: Option<Point>,
        query: Name,
    }

    /// The agent has been granted a token of a pool.
    TokenTaken => event_token_taken -> TokenTakenEvent { pool: Name, }

    /// The agent holds a token no more.
    TokenReturned => event_token_returned -> TokenReturnedEvent { pool: Name, }

    /// A branch that is labelled as a state began.
    StateEntered => event_state_entered -> StateEnteredEvent { state: Name, }

    /// A branch that is labelled as a state is over.
    StateExited => event_state_exited -> StateExitedEvent {
        /// It was cut short from outside.
        aborted: bool,
        state: Name,
    }

    /// A machine went from one state to another.
    Transition => event_transition -> TransitionEvent { from: Name, to: Name, reason: Name, }

    /// A brain raised an event.
    Raised => event_raised -> RaisedEvent {
        audience: Audience,
        /// Whom it is about.
        who: Option<ActorId>,
        /// Where it is about.
        place: Option<Point>,
        amount: f32,
        event: Name,
    }

    /// A script took over.
    ScriptStarted => event_script_started -> ScriptStartedEvent { script: Name, }

    /// A script is over. Each start gets exactly one of these.
    ScriptEnded => event_script_ended -> ScriptEndedEvent {
        result: ScriptResult,
        script: Name,
        /// The result in more detail, for people to read.
        reason: String,
    }

    /// A brain made more jumps in one tick than it may, and goes on in the next.
    Overflow => event_overflow -> OverflowEvent {
        /// Those jumps, with their files and lines.
        trail: Name,
    }

    /// More events came for a brain between two of its thinks than can wait, and it will not be told of the last ones.
    EventsDropped => event_events_dropped -> EventsDroppedEvent { count: u32, }
}

/// A shot left the muzzle. The game spawns the projectile, or traces it, and deals the damage.
pub struct FiredEvent<'a> {
    pub projectile_kind: ProjectileKind,
    /// Whom it is meant for, unless it is aimed at a place.
    pub target: Option<ActorId>,
    /// The muzzle.
    pub origin: Point,
    /// A unit vector, with the aim's error in it.
    pub direction: Point,
    /// Where it is expected to meet its target.
    pub aim_point: Point,
    /// The ability's, effects included.
    pub damage: f32,
    /// How far an instant shot or a blow reaches.
    pub range: f32,
    /// Agents hear it by themselves.
    pub loudness: f32,
    /// Zero if it arrives at once.
    pub speed: f32,
    /// Its downward acceleration.
    pub gravity: f32,
    /// How fast it can steer, in degrees a second.
    pub turn_rate: f32,
    /// How thick it is.
    pub radius: f32,
    /// How far from where it bursts it does harm.
    pub splash: f32,
    /// How long it flies before it is gone.
    pub lifetime: f32,
    pub ability: &'a str,
    /// That ability's tag.
    pub tag: &'a str,
    pub projectile: &'a str,
}

/// Reads an FT_EVENT_KIND_FIRED.
pub fn event_fired(ai: &Ai, index: usize) -> Outcome<FiredEvent<'_>> {
    match &event_at(ai, index)?.kind {
        EventKind::Fired(shot) => Ok(FiredEvent {
            projectile_kind: shot.projectile.kind,
            target: shot.target,
            origin: shot.origin,
            direction: shot.direction,
            aim_point: shot.aim_point,
            damage: shot.damage,
            range: shot.range,
            loudness: shot.loudness,
            speed: shot.projectile.speed,
            gravity: shot.projectile.gravity,
            turn_rate: shot.projectile.turn_rate,
            radius: shot.projectile.radius,
            splash: shot.projectile.splash,
            lifetime: shot.projectile.lifetime,
            ability: &shot.ability,
            tag: &shot.tag,
            projectile: &shot.projectile.name,
        }),
        other => Err(other_kind(other)),
    }
}

/// Start one of the game's own actions, and later call ft_agent_finish_action() with the `token`. The event gives its arguments
/// by name.
pub struct ActionStartedEvent<'a> {
    /// Which run of it this is.
    pub token: ActionId,
    /// The name of its `action` definition.
    pub action: &'a str,
}

/// Reads an FT_EVENT_KIND_ACTION_STARTED. ft_event_value() and ft_event_text() give its arguments.
pub fn event_action_started(ai: &Ai, index: usize) -> Outcome<ActionStartedEvent<'_>> {
    match &event_at(ai, index)?.kind {
        EventKind::ActionStarted(action) => Ok(ActionStartedEvent { token: action.id(), action: action.name() }),
        other => Err(other_kind(other)),
    }
}

/// Stop an action that has not been finished.
pub struct ActionAbortedEvent {
    pub token: ActionId,
}

/// Reads an FT_EVENT_KIND_ACTION_ABORTED.
pub fn event_action_aborted(ai: &Ai, index: usize) -> Outcome<ActionAbortedEvent> {
    match &event_at(ai, index)?.kind {
        &EventKind::ActionAborted(token) => Ok(ActionAbortedEvent { token }),
        other => Err(other_kind(other)),
    }
}

/// The agent has been granted a claim. Its kind says which other field counts.
pub struct ClaimedEvent {
    pub kind: ClaimKind,
    pub target: Option<ActorId>,
    pub spot: Point,
    pub device: DeviceId,
}

/// The agent has lost a claim, or given it up. Its kind says which other field counts.
pub struct ReleasedEvent {
    pub kind: ClaimKind,
    pub target: Option<ActorId>,
    pub spot: Point,
    pub device: DeviceId,
}

fn claimed(claim: &Claim) -> ClaimedEvent {
    let plain = ClaimedEvent { kind: claim.into(), target: None, spot: [0.0; 3], device: DeviceId::from_bits(0) };
    match *claim {
        Claim::Spot(spot) => ClaimedEvent { spot, ..plain },
        Claim::Permit(target) => ClaimedEvent { target: Some(target), ..plain },
        Claim::Device(device) => ClaimedEvent { device, ..plain },
        _ => plain,
    }
}

/// Reads an FT_EVENT_KIND_CLAIMED.
pub fn event_claimed(ai: &Ai, index: usize) -> Outcome<ClaimedEvent> {
    match &event_at(ai, index)?.kind {
        EventKind::Claimed(claim) => Ok(claimed(claim)),
        other => Err(other_kind(other)),
    }
}

/// Reads an FT_EVENT_KIND_RELEASED.
pub fn event_released(ai: &Ai, index: usize) -> Outcome<ReleasedEvent> {
    match &event_at(ai, index)?.kind {
        EventKind::Released(claim) => {
            let ClaimedEvent { kind, target, spot, device } = claimed(claim);
            Ok(ReleasedEvent { kind, target, spot, device })
        }
        other => Err(other_kind(other)),
    }
}

/// The game should do something for the agent. Its kind says which other fields count.
pub struct RequestedEvent<'a> {
    pub kind: RequestKind,
    pub target: Option<ActorId>,
    pub position: Point,
    pub facing: Point,
    pub name: &'a str,
}

/// Reads an FT_EVENT_KIND_REQUESTED.
pub fn event_requested(ai: &Ai, index: usize) -> Outcome<RequestedEvent<'_>> {
    let request = match &event_at(ai, index)?.kind {
        EventKind::Requested(request) => request,
        other => return Err(other_kind(other)),
    };
    let plain = RequestedEvent { kind: request.into(), target: None, position: [0.0; 3], facing: [0.0; 3], name: "" };
    Ok(match *request {
        Request::Teleport(position) => RequestedEvent { position, ..plain },
        Request::Team(ref name) => RequestedEvent { name, ..plain },
        Request::Spawn { ref definition, position, facing, target, .. } => {
            RequestedEvent { target, position, facing, name: definition, ..plain }
        }
        _ => plain,
    })
}
