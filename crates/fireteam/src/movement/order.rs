//! An order to move, and how one ends.

use serde::{Deserialize, Serialize};

use crate::base::error::Error;
use crate::base::hash::hash;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::host::{Body, Gait, MoveResult, Relation, Space, View};
use crate::perception::Memory;

/// How near to a point counts as there, in metres, unless the order says. With less, a mover shuffles for longer at the
/// end.
pub(super) const NEAR_ENOUGH: f32 = 0.1;

/// The gap between two bodies at which one has come up to the other, in metres, unless the order says. With less,
/// avoidance may keep a mover from ever arriving.
pub(crate) const ARMS_LENGTH: f32 = 0.4;

/// How far apart the agent and another actor are when they touch.
pub(crate) fn contact_distance(other: ActorId, view: &View<'_>) -> f32 {
    view.me.shape.radius + view.world.living(other).unwrap_or(view.me).shape.radius
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Destination {
    Point(Vec3),
    Actor(ActorId),
    /// An actor, wherever it really is.
    Player(ActorId),
    /// Round and round a flyer's spline.
    Patrol,
}

/// How a goal was moving when that was last known.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct GoalMotion {
    pub(super) velocity: Vec3,
    /// How many seconds old the goal's position is.
    pub(super) age: f32,
}

impl Destination {
    /// Where the destination is, as far as the agent knows.
    pub(crate) fn locate(self, memory: &Memory, view: &View<'_>) -> Option<Vec3> {
        match self {
            Destination::Point(point) => Some(point),
            Destination::Patrol => Some(view.me.position),
            Destination::Player(actor) => view.world.living(actor).map(|other| other.above_feet(0.0)),
            Destination::Actor(actor) => view.world.living(actor).and_then(|other| match view.relation_to(other) {
                Relation::Friend => Some(other.above_feet(0.0)),
                _ => memory.contact(actor).map(|record| other.above_feet_at(record.position, 0.0)),
            }),
        }
    }

    /// How the destination is moving, as far as the agent knows.
    pub(super) fn motion(self, memory: &Memory, view: &View<'_>) -> GoalMotion {
        let (Destination::Actor(actor) | Destination::Player(actor)) = self else { return GoalMotion::default() };
        let is_known =
            |other: &&Body| self == Destination::Player(actor) || view.relation_to(other) == Relation::Friend;
        if let Some(other) = view.world.living(actor).filter(is_known) {
            return GoalMotion { velocity: other.velocity(view.world.tick), age: 0.0 };
        }
        let seen = memory.contact(actor).filter(|record| record.is_freshly_seen(view.now));
        seen.map_or(GoalMotion::default(), |record| GoalMotion {
            velocity: record.velocity,
            age: view.seconds_since(record.seen_at),
        })
    }
}

/// An order to go somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct MoveDef {
    pub(crate) to: Destination,
    pub(super) within: Option<f32>,
    pub(super) gait: Gait,
    pub(super) brakes: bool,
    pub(super) accepts_partial: bool,
    /// Whether the mover heads an actor off, in place of following.
    pub(crate) intercepts: bool,
    /// The hash of the name of a set of places to pass on the way, and how many metres more each is worth.
    pub(crate) pickups: Option<(u64, f32)>,
    pub(super) top_speed: Option<f32>,
}

impl MoveDef {
    /// Runs to a point, and stops there.
    pub fn to(point: impl Into<[f32; 3]>) -> Self {
        Self::new(Destination::Point(point.into().into()))
    }

    /// Runs up to an actor, wherever that goes. It must be a contact, whose last known position is used, or a friend.
    pub fn toward(actor: ActorId) -> Self {
        Self::new(Destination::Actor(actor))
    }

    pub(crate) fn new(to: Destination) -> Self {
        Self {
            to,
            within: None,
            gait: Gait::Run,
            brakes: true,
            accepts_partial: false,
            intercepts: false,
            pickups: None,
            top_speed: None,
        }
    }

    /// Stops with this much of the path left. The default is 0.1 m from a point, and arm's length from an actor.
    pub fn within(self, distance: f32) -> Self {
        Self { within: Some(distance), ..self }
    }

    /// Goes at this gait, except where it has to crouch or swim.
    pub fn gait(self, gait: Gait) -> Self {
        Self { gait, ..self }
    }

    /// Goes no faster than this, whatever its gait, as to keep pace with someone.
    pub fn at_most(self, speed: f32) -> Self {
        Self { top_speed: Some(speed), ..self }
    }

    /// Arrives at full speed, ready for the next order.
    pub fn without_braking(self) -> Self {
        Self { brakes: false, ..self }
    }

    /// Where there is no way, goes as near as it can before it says so.
    pub fn or_partial(self) -> Self {
        Self { accepts_partial: true, ..self }
    }

    /// Heads a moving actor off, in place of following it. It is for those on foot.
    pub fn intercept(self) -> Self {
        Self { intercepts: true, ..self }
    }

    /// Passes any of this set of [places](crate::Ai::set_places) that makes the way no more than `worth` longer. It is for those on foot.
    pub fn via(self, places: &str, worth: f32) -> Self {
        Self { pickups: Some((hash(&places), worth)), ..self }
    }

    /// Checks an order from the game, and brings it into the library's space.
    pub(crate) fn taken_in(self, space: &Space) -> Result<Self, Error> {
        let to = match self.to {
            Destination::Point(point) => Destination::Point(space.point_in("destination", point.into())?),
            other => other,
        };
        let within = self.within.map(|within| space.length_in("within", within)).transpose()?;
        let pickups = match self.pickups {
            Some((places, worth)) => Some((places, space.length_in("worth", worth)?)),
            None => None,
        };
        let top_speed = self.top_speed.map(|speed| space.length_in("speed", speed)).transpose()?;
        Ok(Self { to, within, pickups, top_speed, ..self })
    }
}

/// Why a move is over, in more detail than the game is told in a [`MoveResult`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MoveEnd {
    #[default]
    Arrived,
    Crowded,
    CannotMove,
    NoNavigation,
    TooLarge,
    NoAirspace,
    OutsideAirspace,
    StartOffMesh,
    GoalOffMesh,
    Unreachable,
    InWater,
    Stuck,
    LinkFailed,
    DeviceFailed,
    TimedOut,
    Unanswered,
    TargetGone,
    Aborted,
}

impl MoveEnd {
    pub(crate) fn describe(self) -> (MoveResult, &'static str) {
        match self {
            Self::Arrived => (MoveResult::Arrived, "it arrived"),
            Self::Crowded => (MoveResult::Arrived, "it is as near as those who got there first allow"),
            Self::CannotMove => (MoveResult::NoPath, "no path: it has no `move` section"),
            Self::NoAirspace => (MoveResult::NoPath, "no path: the navigation has no airspace"),
            Self::OutsideAirspace => (MoveResult::NoPath, "no path: there is no room to fly at its start or its goal"),
            Self::NoNavigation => (MoveResult::NoPath, "no path: the AI has been given no navigation"),
            Self::TooLarge => {
                (MoveResult::NoPath, "no path: its body is larger than any that the navigation was baked for")
            }
            Self::StartOffMesh => (MoveResult::NoPath, "no path: it is not on the mesh"),
            Self::GoalOffMesh => (MoveResult::NoPath, "no path: there is nowhere to stand at the goal"),
            Self::Unreachable => (MoveResult::NoPath, "no path: nothing that it can use leads to the goal"),
            Self::InWater => (MoveResult::NoPath, "no path: the goal is in water, and it cannot swim"),
            Self::Stuck => (MoveResult::Stuck, "stuck: it is getting nowhere"),
            Self::LinkFailed => (MoveResult::Stuck, "stuck: the game could not take it across a link"),
            Self::DeviceFailed => (MoveResult::TimedOut, "timed out: a door or a lift did not answer"),
            Self::TimedOut => (MoveResult::TimedOut, "timed out: it has taken far longer than its path should"),
            Self::Unanswered => (MoveResult::TimedOut, "timed out: the game did not answer its request for a path"),
            Self::TargetGone => (MoveResult::TargetGone, "the target is gone, or is neither a contact nor a friend"),
            Self::Aborted => (MoveResult::Aborted, "it was called off"),
        }
    }
}
