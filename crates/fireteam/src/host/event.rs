//! What happened in a step.

use serde::{Deserialize, Serialize};

use super::{Action, ActionId, Shot};
use crate::id::{ActorId, Name};

/// How an agent learnt of another actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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

/// How a link is crossed. Each kind but `Walk` needs the [`Moves`](crate::nav::Moves) of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
}

/// Why a move is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// The game should start one of its actions, and later call [`Ai::finish_action`](crate::Ai::finish_action).
    ActionStarted(Action),
    /// The game should stop an action that it has not finished.
    ActionAborted(ActionId),
}
