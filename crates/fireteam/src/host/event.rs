//! The table of events: what the AI tells the game, and how each is written in logs, traces and recordings.

use super::{
    Action, ActionId, Audience, Claim, DeviceId, LinkId, LinkKind, MoveResult, Report, Request, ScriptResult, Sense,
    Shot, StimulusId,
};
use crate::base::id::{ActorId, Name};

/// Something that one actor did or noticed. An actor's events come in the order that they happened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Whose event it is. For the last events of a removed agent, this handle is already stale.
    pub actor: ActorId,
    /// The game's id for that actor, if it gave one.
    pub entity: Option<u64>,
    /// What happened.
    pub kind: EventKind,
}

impl Event {
    /// The event as a kind and details, for a log. This allocates.
    pub fn report(&self) -> Report {
        Report { actor: Some(self.actor), ..self.kind.report() }
    }
}

fn log(kind: &str) -> Report {
    Report::new(None, kind)
}

/// Each row is a variant of [`EventKind`], and after `=>`, its report.
macro_rules! events {
    ($(
        $(#[$doc:meta])*
        $variant:ident
        $(($payload:ident: $payload_type:ty))?
        $({ $($(#[$field_doc:meta])* $field:ident: $field_type:ty,)* })?
        => $report:expr;
    )*) => {
        /// What happened.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum EventKind {
            $(
                $(#[$doc])*
                $variant $(($payload_type))? $({ $($(#[$field_doc])* $field: $field_type,)* })?,
            )*
        }

        impl EventKind {
            #[allow(unused_variables)] // handles that mean nothing outside one run are left out
            fn report(&self) -> Report {
                match self {
                    $(Self::$variant $(($payload))? $({ $($field),* })? => $report,)*
                }
            }
        }
    };
}

events! {
    /// A shot left the muzzle. The game spawns the projectile, or traces it, and deals the damage.
    Fired(shot: Shot) => log("fired")
        .with("target", shot.target)
        .with("origin", shot.origin)
        .with("direction", shot.direction)
        .with("ability", &shot.ability)
        .with("projectile", &shot.projectile.name);

    /// Time to play something.
    #[non_exhaustive]
    Cue {
        /// Such as `animation`, `sound` or `particles`.
        kind: Name,
        /// Which one.
        name: Name,
        /// If the agent is waiting for its end, what to give [`Ai::finish_action`](crate::Ai::finish_action) then.
        awaited: Option<ActionId>,
    } => log("cue").with("kind", kind).with("name", name);

    /// An ability began its wind-up.
    #[non_exhaustive]
    AbilityStarted {
        /// Its name.
        ability: Name,
    } => log("ability-started").with("ability", ability);

    /// An ability is over. Each start gets exactly one of these.
    #[non_exhaustive]
    AbilityEnded {
        /// Its name.
        ability: Name,
        /// Whether it was cut short.
        cancelled: bool,
    } => log("ability-ended").with("ability", ability).with("cancelled", *cancelled);

    /// No ability could start for the game's [`Ai::activate`](crate::Ai::activate).
    #[non_exhaustive]
    AbilityRefused {
        /// Why not, for people to read.
        reason: &'static str,
    } => log("ability-refused").with("reason", *reason);

    /// An ability's magazine is being changed.
    #[non_exhaustive]
    ReloadStarted {
        /// Its name.
        ability: Name,
    } => log("reload-started").with("ability", ability);

    /// An ability's magazine is full again.
    #[non_exhaustive]
    Reloaded {
        /// Its name.
        ability: Name,
    } => log("reloaded").with("ability", ability);

    /// An effect ran out of time.
    #[non_exhaustive]
    EffectExpired {
        /// Its name.
        effect: Name,
    } => log("effect-expired").with("effect", effect);

    /// The agent now knows of another actor: it is a contact.
    #[non_exhaustive]
    Noticed {
        /// The contact.
        other: ActorId,
        /// The sense that its position comes from.
        sense: Sense,
    } => log("noticed").with("other", *other).with_word("sense", sense);

    /// A contact came into view.
    #[non_exhaustive]
    Sighted {
        /// The contact.
        other: ActorId,
    } => log("sighted").with("other", *other);

    /// A contact left view, and is remembered where it was last seen.
    #[non_exhaustive]
    LostSight {
        /// The contact.
        other: ActorId,
    } => log("lost-sight").with("other", *other);

    /// A contact is one no more. Each `Noticed` gets exactly one of these.
    #[non_exhaustive]
    Forgot {
        /// Who it was. The handle is stale if that actor was removed.
        other: ActorId,
    } => log("forgot").with("other", *other);

    /// The agent heard a noise.
    #[non_exhaustive]
    Heard {
        /// Where.
        position: [f32; 3],
        /// How loud it was there.
        loudness: f32,
        /// Who made it, if anyone did.
        source: Option<ActorId>,
    } => log("heard").with("position", *position).with("source", *source).with("loudness", *loudness);

    /// A move is over. Each gets exactly one of these.
    #[non_exhaustive]
    MoveEnded {
        /// How it came out.
        result: MoveResult,
        /// The result in more detail, for people to read.
        reason: &'static str,
    } => log("move-ended").with_word("result", result).with("reason", *reason);

    /// With [`AiDef::game_paths`](crate::AiDef::game_paths), the game should find a path, and give it to
    /// [`Ai::set_path`](crate::Ai::set_path) within five seconds.
    #[non_exhaustive]
    PathRequested {
        /// Which of this agent's requests it is.
        request: u32,
        /// Its feet.
        from: [f32; 3],
        /// Its goal.
        to: [f32; 3],
    } => log("path-requested").with("from", *from).with("to", *to);

    /// The agent is at a link, and has stopped. The game should prepare, take its body across, and call
    /// [`Ai::finish_link`](crate::Ai::finish_link).
    #[non_exhaustive]
    LinkReached {
        /// Which link.
        link: LinkId,
        /// How it is crossed.
        kind: LinkKind,
        /// This end.
        from: [f32; 3],
        /// The other end.
        to: [f32; 3],
        /// For a generated link, how far its arc is above the straight line at the middle, and otherwise 0. At the share `t` of the
        /// way, the feet are `4 * arc * t * (1 - t)` above that line.
        arc: f32,
    } => log("link-reached").with_word("kind", kind).with("from", *from).with("to", *to).with("arc", *arc);

    /// The game's [`Ai::ask`](crate::Ai::ask) has its answer.
    #[non_exhaustive]
    Answered {
        /// The query's name.
        query: Name,
        /// The place that was picked, if any passed.
        spot: Option<[f32; 3]>,
        /// Its score, from 0 to 1.
        score: f32,
    } => log("answered").with("query", query).with("spot", *spot).with("score", *score);

    /// The agent has been granted a claim.
    Claimed(claim: Claim) => log("claimed").with_claim(*claim);

    /// The agent has lost a claim, or given it up. Each `Claimed` gets exactly one of these.
    Released(claim: Claim) => log("released").with_claim(*claim);

    /// A branch that is labelled as a state began.
    #[non_exhaustive]
    StateEntered {
        /// The label.
        state: Name,
    } => log("state-entered").with("state", state);

    /// A branch that is labelled as a state is over.
    #[non_exhaustive]
    StateExited {
        /// The label.
        state: Name,
        /// Whether it was cut short from outside.
        aborted: bool,
    } => log("state-exited").with("state", state).with("aborted", *aborted);

    /// A machine went from one state to another.
    #[non_exhaustive]
    Transition {
        /// The state that it left.
        from: Name,
        /// The one that it enters.
        to: Name,
        /// The `goto`'s reason, or else the event that it was handling.
        reason: Name,
    } => log("transition").with("from", from).with("to", to).with("reason", reason);

    /// A brain made more jumps in one tick than it may, and goes on in the next. A run of such ticks is reported once.
    #[non_exhaustive]
    Overflow {
        /// Those jumps, with their files and lines.
        trail: Name,
    } => log("overflow").with("trail", trail);

    /// More events came for a brain between two of its thinks than can wait, and it will not be told of the last ones.
    #[non_exhaustive]
    EventsDropped {
        /// How many.
        count: u32,
    } => log("events-dropped").with("count", *count as f32);

    /// A brain raised an event.
    #[non_exhaustive]
    Raised {
        /// Its name.
        event: Name,
        /// Who is to handle it. Others do so in the next step.
        audience: Audience,
        /// Whom it is about.
        who: Option<ActorId>,
        /// Where it is about.
        place: Option<[f32; 3]>,
        /// The number that came with it.
        amount: f32,
    } => log("raised")
        .with("event", event)
        .with_word("to", audience)
        .with("who", *who)
        .with("where", *place)
        .with("amount", *amount);

    /// A script took over.
    #[non_exhaustive]
    ScriptStarted {
        /// Its name.
        script: Name,
    } => log("script-started").with("script", script);

    /// A script is over. Each start gets exactly one of these.
    #[non_exhaustive]
    ScriptEnded {
        /// Its name.
        script: Name,
        /// How it came out.
        result: ScriptResult,
        /// The result in more detail, for people to read.
        reason: &'static str,
    } => match result {
        ScriptResult::Finished => log("script-finished").with("script", script),
        _ => log("script-stopped").with("script", script).with_word("result", result).with("reason", *reason),
    };

    /// The game should do something for the agent.
    Requested(request: Request) => log("requested").with_request(request);

    /// The agent now fights with the abilities that have this tag.
    #[non_exhaustive]
    WeaponChanged {
        /// The tag.
        tag: Name,
    } => log("weapon-changed").with("tag", tag);

    /// The game should open a door, or send a lift to a stop. It may be asked again each second.
    #[non_exhaustive]
    DeviceCalled {
        /// The door or the lift.
        device: DeviceId,
        /// The stop, or the side that the door is called from.
        stop: usize,
    } => log("device-called").with("device", device.0 as f32).with("stop", *stop as f32);

    /// The door that the agent was waiting for has opened, or its lift has come to a stop where it gets on or off.
    #[non_exhaustive]
    DeviceArrived {
        /// The door or the lift.
        device: DeviceId,
    } => log("device-arrived").with("device", device.0 as f32);

    /// The game should start one of its actions, and later call [`Ai::finish_action`](crate::Ai::finish_action).
    ActionStarted(action: Action) => log("action-started").with("action", action.name());

    /// The game should stop an action that it has not finished.
    ActionAborted(action: ActionId) => log("action-aborted");

    /// An ability's tell is over. Its aim is fixed, and only a stun or death can stop it now.
    #[non_exhaustive]
    AbilityCommitted {
        /// Its name.
        ability: Name,
    } => log("ability-committed").with("ability", ability);

    /// The agent has been granted a token.
    #[non_exhaustive]
    TokenTaken {
        /// The name of its pool.
        pool: Name,
    } => log("token-taken").with("pool", pool);

    /// The agent holds a token no more. Each `TokenTaken` gets exactly one of these.
    #[non_exhaustive]
    TokenReturned {
        /// The name of its pool.
        pool: Name,
    } => log("token-returned").with("pool", pool);

    /// The agent has noticed a stimulus. It does so once for each.
    #[non_exhaustive]
    Stimulated {
        /// Which one.
        stimulus: StimulusId,
        /// The name of its kind.
        kind: Name,
        /// Where the agent takes it to be.
        position: [f32; 3],
        /// Who caused it, if anyone did.
        source: Option<ActorId>,
    } => log("stimulated").with("kind", kind).with("position", *position).with("source", *source);

    /// The agent's awareness of someone whom it has yet to notice has risen past one of its definition's thresholds.
    #[non_exhaustive]
    Suspected {
        /// Who it is.
        other: ActorId,
        /// The threshold's name.
        threshold: Name,
        /// Where the agent takes that one to be.
        position: [f32; 3],
    } => log("suspected").with("other", *other).with("threshold", threshold).with("position", *position);
}
