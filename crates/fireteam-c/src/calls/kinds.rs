//! Ids and enums. A variant's number is its place in the list, so only ever add to the end of one.

use fireteam::nav::{DeviceId, LinkId, LinkKind, ObstacleId, PathStatus, WaypointId};
use fireteam::tactics::{Ground, Posture};
use fireteam::trace::Topic;
use fireteam::{ActorId, Audience, Gait, Lod, MoveResult, ProjectileKind, Relation, ScriptResult, Sense, StimulusId};

use crate::boundary::{crossings, invalid};

macro_rules! ids {
    ($($(#[$doc:meta])* type $id:ident = $bits:ty;)*) => {
        crossings! { $($id as $bits { from |_, raw| Ok($id::from_bits(raw)); to |own, _| own.to_bits(); })* }
    };
}

/// Numbers enums that are the library's.
macro_rules! choices {
    ($($(#[$doc:meta])* enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? })*) => {
        crossings! {$(
            $name as u32 {
                from |field, raw| [$($name::$variant),*].get(raw as usize).copied().ok_or_else(|| {
                    invalid(field, &format!("{raw} is no {}", stringify!($name)))
                });
                to |own, _| [$($name::$variant),*].iter().position(|known| *known == own).unwrap_or(0) as u32;
            }
        )*}
    };
}

/// Defines and numbers enums of this interface's own. One that is `of` an enum of the library's names that one's variants, and has
/// its first for any other.
macro_rules! kinds {
    (#[of($library:ty)] $(#[$doc:meta])* enum $name:ident {
        $(#[$other_doc:meta])* $other:ident, $($(#[$variant_doc:meta])* $variant:ident),* $(,)?
    }) => {
        kinds! { enum $name { $other, $($variant),* } }

        impl From<&$library> for $name {
            fn from(value: &$library) -> Self {
                type Library = $library;
                match value {
                    $(Library::$variant { .. } => Self::$variant,)*
                    _ => Self::$other,
                }
            }
        }
    };
    ($($(#[$doc:meta])* enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? })*) => {
        $(
            #[derive(Clone, Copy, Debug, Default, PartialEq)]
            pub enum $name {
                #[default]
                $($variant),*
            }
        )*
        choices! { $(enum $name { $($variant),* })* }
    };
}

ids! {
    /// An actor or an agent of one AI. 0 is nobody.
    type ActorId = u64;
    /// A door or a lift of a navigation.
    type DeviceId = u32;
    /// A link of a navigation.
    type LinkId = u32;
    /// An obstacle of a navigation. Saves keep it.
    type ObstacleId = u32;
    /// A stimulus that has been posted.
    type StimulusId = u64;
    /// A place that links join.
    type WaypointId = u32;
}

/// Ways to move beyond walking, as bits. The top sixteen mean what the game says, such as having a key.
#[allow(dead_code)] // the library's `Moves` has these bits
pub enum Moves {
    None = 0,
    /// Jumps and vaults.
    Jump = 1,
    Drop = 2,
    Ladder = 4,
    Swim = 8,
    Crouch = 16,
    Special = 32,
}

choices! {
    /// How fast, and in what posture, an agent moves.
    enum Gait { Walk, Run, Sprint, Crouch, Swim }

    /// How one team regards another.
    enum Relation { Enemy, Neutral, Friend }

    /// An agent's level of detail.
    enum Lod {
        Full,
        /// It thinks, steers and aims twice a second.
        Distant,
        /// It stands still, senses nothing, and its clock stops.
        Asleep,
    }

    /// How a link is crossed.
    enum LinkKind { Walk, Jump, Drop, Ladder, Swim, Crouch, Special, Door, Lift, Vault }

    /// How a shot travels.
    enum ProjectileKind {
        /// It hits the first thing along its line, at once.
        Instant,
        /// A blow: the same, within arm's reach.
        Melee,
        Straight,
        /// In an arc under gravity.
        Ballistic,
        /// It steers towards its target.
        Homing,
        /// It flies in a line, and bursts at the aim point if it has hit nothing sooner.
        Splash,
    }

    /// How an agent learnt of another actor.
    enum Sense {
        Sight,
        Hearing,
        Damage,
        /// By a friend, or by ft_agent_reveal().
        Told,
    }

    /// Why a move is over.
    enum MoveResult {
        Arrived,
        NoPath,
        /// Its body is not going where it asks.
        Stuck,
        TimedOut,
        /// The actor that it was going to is dead, removed or forgotten.
        TargetGone,
        Aborted,
    }

    /// How a script came out.
    enum ScriptResult {
        Finished,
        Failed,
        /// It changed to another script.
        Changed,
        Aborted,
    }

    /// Whom a brain raises an event for.
    enum Audience { Itself, Squad, Everyone, Friends }

    /// How the search for a path came out.
    enum PathStatus {
        Found,
        /// The goal cannot be reached, and the path gets as near as it can.
        Partial,
        Unreachable,
        StartOffMesh,
        GoalOffMesh,
        /// The path leads to the most promising place so far.
        OutOfBudget,
    }

    /// What a debugging item is about.
    enum Topic { Body, Aim, Sight, Contacts, Moving, Claims, Keys, Tags, Why, Devices, Shots, Game, Hearing, Search }

    /// How a battle's unit stands.
    enum Posture { Standing, Hiding, Holding }

    /// What a battle's tile is.
    enum Ground { Floor, Wall, Cover, Objective }
}

kinds! {
    #[of(fireteam::EventKind)]
    /// What happened. Each kind has a struct of its name with the details. Treat one that you do not know as "other".
    enum EventKind {
        Other, Fired, Cue, ActionStarted, ActionAborted, PathRequested, LinkReached, AbilityStarted, AbilityCommitted,
        AbilityEnded, AbilityRefused, ReloadStarted, Reloaded, WeaponChanged, EffectExpired, Suspected, Noticed, Sighted,
        LostSight, Forgot, Heard, Stimulated, MoveEnded, DeviceCalled, DeviceArrived, Answered, Claimed, Released, TokenTaken,
        TokenReturned, StateEntered, StateExited, Transition, Raised, ScriptStarted, ScriptEnded, Requested, Overflow,
        EventsDropped,
    }
}

kinds! {
    #[of(fireteam::Claim)]
    /// Something that only one agent, or only a few, can have.
    enum ClaimKind {
        Other,
        /// A place to stand.
        Spot,
        /// Leave to attack an actor.
        Permit,
        /// A place in a lift, or the turn to open a door.
        Device,
        /// A job from its team's board.
        Ticket,
    }
}

kinds! {
    #[of(fireteam::Request)]
    /// Something that only the game can do for an agent.
    enum RequestKind {
        Other,
        /// Put it at the `position`.
        Teleport,
        /// Make it jump, and say when it leaves the ground and lands.
        Jump,
        /// Move it to the team that the game knows by the `name`.
        Team,
        /// Add an agent of the definition in `name` to its team and its squad, and reveal any `target` to that.
        Spawn,
    }
}

kinds! {
    /// Which field of an FtValue counts.
    enum ValueKind {
        /// It is in `flag`.
        Bool,
        Number,
        Actor,
        /// It is unset unless `flag` is set too.
        Position,
    }

    /// What an agent turns its aim to.
    enum FocusKind {
        /// Nothing: the aim stays as it is on its mount.
        None,
        /// Its mount's facing.
        Rest,
        /// A contact, or its last known position.
        Actor,
        Point,
    }

    /// What there is to draw.
    enum ShapeKind {
        None,
        /// A dot at `from`.
        Point,
        /// From `from` to `to`.
        Line,
        /// A level circle of the `radius` round `from`.
        Disc,
        /// A box along the axes, between `from` and `to`.
        Box,
        /// From its apex at `from`, within `half_angle` of the `direction`, out to the `radius`.
        Cone,
        /// A capsule of the `radius`, with its feet at `from` and its top at `to`, that faces in the `direction`.
        Body,
    }

    /// What an agent did, as a client is told.
    enum ActKind { Other, AbilityStarted, Fired, AbilityEnded, AbilityCancelled, ReloadStarted, Cue }

    /// What a battle's unit can do, and how it can react: by waiting, shooting or dodging.
    #[doc(alias = "BattleActionKind")]
    enum ActionKind { Wait, Move, Shoot, Heal, Hide, Hold, Dodge }

    /// What a battle's step did. An action or a reaction is in `first`, and a second action that is planned is in `second`.
    #[doc(alias = "BattleStepKind")]
    enum StepKind {
        Over, RoundEnded, Activated, Declared, ReactionChosen, Replanned, Acted, Reacted,
        /// A human has to answer with a `unit` of the `team`.
        WaitingForUnit,
        /// With `first` and `second`.
        WaitingForPlan,
        /// With `first`.
        WaitingForReaction,
        /// With `second`.
        WaitingForSecond,
    }
}
