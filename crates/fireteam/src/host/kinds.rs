//! The small enums and handles that events carry.

use serde::{Deserialize, Serialize};

use crate::base::id::{ActorId, Name, as_bits};

/// How an agent learnt of another actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Sense {
    /// The agent saw the other.
    Sight,
    /// The agent heard the other.
    Hearing,
    /// The other hurt the agent.
    Damage,
    /// A friend told the agent, or the game did with [`Ai::reveal`](crate::Ai::reveal).
    Told,
}

/// A link of a [`Navigation`](crate::nav::Navigation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub(crate) u32);

as_bits!(LinkId, u32);

impl LinkId {
    /// The kinds of generated link. The top two bits of such a link's id count through these from one.
    const GENERATED: [LinkKind; 3] = [LinkKind::Jump, LinkKind::Drop, LinkKind::Vault];

    /// Generated links come and go, so the id of one holds its kind and a hash of where it is, and not an index.
    pub(crate) fn generated(kind: LinkKind, hash: u64) -> Self {
        let number = Self::GENERATED.iter().position(|other| *other == kind).unwrap_or(0) as u32 + 1;
        Self(number << 30 | hash as u32 >> 2)
    }

    pub(crate) fn generated_kind(self) -> Option<LinkKind> {
        Some(Self::GENERATED[(self.0 >> 30).checked_sub(1)? as usize])
    }
}

/// A door or a lift of a [`Navigation`](crate::nav::Navigation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeviceId(pub(crate) u32);

as_bits!(DeviceId, u32);

/// Whom a brain raises an event for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Audience {
    Itself,
    Squad,
    Everyone,
    Friends,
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
    /// Add an agent to its team and its squad.
    #[non_exhaustive]
    Spawn {
        /// What [`Ai::add_agent`](crate::Ai::add_agent) takes.
        definition: Name,
        /// Where the newcomer's feet are to be, or a flyer's middle.
        position: [f32; 3],
        /// The way that the newcomer is to face.
        facing: [f32; 3],
        /// The target of the agent that asks, which the newcomer should be [told of](crate::Ai::reveal).
        target: Option<ActorId>,
    },
}

/// A stimulus that has been [posted](crate::Ai::post_stimulus).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StimulusId(pub(crate) u64);

as_bits!(StimulusId, u64);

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
    /// A jump over a low wall, which needs `Moves::JUMP`.
    Vault,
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

impl Sense {
    /// Every sense. A contact has a bit for each.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [Self::Sight, Self::Hearing, Self::Damage, Self::Told].into_iter()
    }
}
