//! What happened in a step.

use serde::{Deserialize, Serialize};

use super::{Action, ActionId, Shot};
use crate::base::id::{ActorId, Name};

/// How an agent learnt of another actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Sense {
    /// It saw it.
    Sight,
    /// It heard it.
    Hearing,
    /// It was hurt by it.
    Damage,
    /// A friend told it, or the game did with [`Ai::reveal`](crate::Ai::reveal).
    Told,
}

/// A link of a [`Navigation`](crate::nav::Navigation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub(crate) u32);

/// A door or a lift of a [`Navigation`](crate::nav::Navigation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeviceId(pub(crate) u32);

/// Whom a brain raises an event for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Audience {
    Itself,
    Squad,
    Everyone,
}

/// Something that only the game can do for an agent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// Put it here.
    Teleport([f32; 3]),
    /// Make it jump, and say when it leaves the ground and lands.
    Jump,
    /// Move it to the team that the game knows by this name.
    Team(Name),
}

/// How a script came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ScriptResult {
    /// It got to its end, or left.
    Finished,
    /// A step failed or timed out, and had no `else`.
    Failed,
    /// It changed to another script.
    Changed,
    /// The game stopped or replaced it, or the agent was stunned or died.
    Aborted,
}

/// How a link is crossed. Each kind needs the [`Moves`](crate::nav::Moves) of the same name, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LinkKind {
    Walk,
    Jump,
    Drop,
    Ladder,
    Swim,
    Crouch,
    Special,
    Door,
    Lift,
}

/// Why a move is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum MoveResult {
    /// It is there, or as near as those who got there first allow.
    Arrived,
    /// There is no way that it can take.
    NoPath,
    /// Its body is not going where it asks.
    Stuck,
    /// It has taken far longer than its path should.
    TimedOut,
    /// The actor that it was going to has died, or been removed or forgotten.
    TargetGone,
    /// Its branch was aborted, or another order took its place.
    Aborted,
}

/// Something that only one agent, or only a few, can have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Claim {
    /// A place to stand.
    Spot([f32; 3]),
    /// Leave to attack this actor.
    Permit(ActorId),
    /// A place in a lift, or the turn to open a door.
    Device(DeviceId),
    /// A job from its team's board. [`Ai::ticket`](crate::Ai::ticket) says of what kind.
    Ticket,
}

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

/// What happened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// A shot left the muzzle. The game spawns the projectile, or traces it, and deals the damage.
    Fired(Shot),
    /// Time to play something.
    #[non_exhaustive]
    Cue {
        /// Such as `animation`, `sound` or `particles`.
        kind: Name,
        /// Which one.
        name: Name,
        /// If the agent is waiting for its end, what to give [`Ai::finish_action`](crate::Ai::finish_action) then.
        awaited: Option<ActionId>,
    },
    /// An ability began its wind-up.
    #[non_exhaustive]
    AbilityStarted {
        /// Its name.
        ability: Name,
    },
    /// An ability is over. Each start gets exactly one of these.
    #[non_exhaustive]
    AbilityEnded {
        /// Its name.
        ability: Name,
        /// Whether it was cut short.
        cancelled: bool,
    },
    /// No ability could start for the game's [`Ai::activate`](crate::Ai::activate).
    #[non_exhaustive]
    AbilityRefused {
        /// Why not, for people to read.
        reason: &'static str,
    },
    /// An ability's magazine is being changed.
    #[non_exhaustive]
    ReloadStarted {
        /// Its name.
        ability: Name,
    },
    /// An ability's magazine is full again.
    #[non_exhaustive]
    Reloaded {
        /// Its name.
        ability: Name,
    },
    /// An effect ran out of time.
    #[non_exhaustive]
    EffectExpired {
        /// Its name.
        effect: Name,
    },
    /// The agent now knows of another actor: it is a contact.
    #[non_exhaustive]
    Noticed {
        /// The contact.
        other: ActorId,
        /// The sense that its position comes from.
        sense: Sense,
    },
    /// A contact came into view.
    #[non_exhaustive]
    Sighted {
        /// The contact.
        other: ActorId,
    },
    /// A contact left view, and is remembered where it was last seen.
    #[non_exhaustive]
    LostSight {
        /// The contact.
        other: ActorId,
    },
    /// A contact is one no more. Each `Noticed` gets exactly one of these.
    #[non_exhaustive]
    Forgot {
        /// Who it was. The handle is stale if that actor was removed.
        other: ActorId,
    },
    /// The agent heard a noise.
    #[non_exhaustive]
    Heard {
        /// Where.
        position: [f32; 3],
        /// How loud it was there.
        loudness: f32,
        /// Who made it, if anyone did.
        source: Option<ActorId>,
    },
    /// A move is over. Each gets exactly one of these.
    #[non_exhaustive]
    MoveEnded {
        /// How it came out.
        result: MoveResult,
        /// The same in more detail, for people to read.
        reason: &'static str,
    },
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
    },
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
        /// The other.
        to: [f32; 3],
    },
    /// The game's [`Ai::ask`](crate::Ai::ask) has its answer.
    #[non_exhaustive]
    Answered {
        /// The query's name.
        query: Name,
        /// The place that was picked, if any passed.
        spot: Option<[f32; 3]>,
        /// Its score, from 0 to 1.
        score: f32,
    },
    /// The agent has been granted a claim.
    Claimed(Claim),
    /// It holds that no more. Each `Claimed` gets exactly one of these.
    Released(Claim),
    /// A branch that is labelled as a state began.
    #[non_exhaustive]
    StateEntered {
        /// The label.
        state: Name,
    },
    /// A branch that is labelled as a state is over.
    #[non_exhaustive]
    StateExited {
        /// The label.
        state: Name,
        /// Whether it was cut short from outside.
        aborted: bool,
    },
    /// A machine went from one state to another.
    #[non_exhaustive]
    Transition {
        /// The state that it left.
        from: Name,
        /// The one that it enters.
        to: Name,
        /// The `goto`'s reason, or else the event that it was handling.
        reason: Name,
    },
    /// A brain made more jumps in one tick than it may, and goes on in the next. A run of such ticks is reported once.
    #[non_exhaustive]
    Overflow {
        /// Those jumps, with their files and lines.
        trail: Name,
    },
    /// More events came for a brain between two of its thinks than can wait, and it will not be told of the last ones.
    #[non_exhaustive]
    EventsDropped {
        /// How many.
        count: u32,
    },
    /// A brain raised an event.
    #[non_exhaustive]
    Raised {
        /// Its name.
        event: Name,
        /// Who is to handle it. Others do so in the next step.
        audience: Audience,
    },
    /// A script took over.
    #[non_exhaustive]
    ScriptStarted {
        /// Its name.
        script: Name,
    },
    /// A script is over. Each start gets exactly one of these.
    #[non_exhaustive]
    ScriptEnded {
        /// Its name.
        script: Name,
        /// How it came out.
        result: ScriptResult,
        /// The same in more detail, for people to read.
        reason: &'static str,
    },
    /// The game should do something for the agent.
    Requested(Request),
    /// The agent now fights with the abilities that have this tag.
    #[non_exhaustive]
    WeaponChanged {
        /// The tag.
        tag: Name,
    },
    /// The game should open a door, or send a lift to a stop. It may be asked again each second.
    #[non_exhaustive]
    DeviceCalled {
        /// Which.
        device: DeviceId,
        /// The stop, or the side that the door is called from.
        stop: usize,
    },
    /// The door that the agent was waiting for has opened, or its lift has come to a stop where it gets on or off.
    #[non_exhaustive]
    DeviceArrived {
        /// Which.
        device: DeviceId,
    },
    /// The game should start one of its actions, and later call [`Ai::finish_action`](crate::Ai::finish_action).
    ActionStarted(Action),
    /// The game should stop an action that it has not finished.
    ActionAborted(ActionId),
}
