//! The life of a move: ordered, given a path, taken over links, and ended.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use thin_vec::ThinVec;

use super::blockers::{Blocker, Bypass};
use super::decision::Decision;
use super::feelers::Feelers;
use super::links::LinkReservation;
use super::order::{ARMS_LENGTH, GoalMotion, NEAR_ENOUGH, contact_distance};
use super::progress::Progress;
use super::response::Response;
use super::walls::Wall;
use super::{Destination, Gait, MoveDef, MoveEnd, Phase, Ride};
use crate::base::id::Owner;
use crate::base::id::Release;
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::{DeviceId, EventKind, View};
use crate::nav::{Changed, Corner, Moves, NavLocation};
use crate::perception::Memory;

/// A move may take this many times as long as its path does at full speed. With less, ordinary detours time out. With
/// more, a hopeless move is noticed late.
pub(super) const DEADLINE_FACTOR: f32 = 2.0;
/// The seconds that a move may take besides. With less, a short move times out while it waits for its path.
pub(super) const DEADLINE_SECONDS: f32 = 3.0;
/// A deadline allows for at least this many metres a second, which keeps it finite for a mover that has no speed.
const MIN_DEADLINE_SPEED: f32 = 0.01;
/// How many falls and teleports one move is given more time for. With more, a mover that keeps falling off a ledge
/// tries for longer.
const MAX_SETBACKS: u8 = 4;
/// A body has been teleported if it has moved this many times as far as it could by itself, plus the radii below. With
/// less, a shove discards the path.
const TELEPORT_FACTOR: f32 = 2.0;
/// The allowance for a body that is pushed while it stands, in radii. With more, a short teleport through a wall keeps
/// a useless path.
const TELEPORT_RADII: f32 = 4.0;

/// Whether a body that could have gone `max_travel` by itself, and has moved by `distance`, was put there by the game.
#[inline]
pub(super) fn is_teleport(distance: f32, max_travel: f32, radius: f32) -> bool {
    distance > TELEPORT_FACTOR * max_travel + TELEPORT_RADII * radius
}

/// A move that is under way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Trip {
    pub(crate) def: MoveDef,
    /// Where the move is going now.
    pub(crate) goal: Vec3,
    /// Where the goal was when the path was found.
    pub(super) planned: Option<Vec3>,
    /// The acceptance radius: how much of the path may be left when the mover has arrived.
    pub(super) within: f32,
    pub(crate) wants_path: bool,
    /// What to end with at the path's last corner. `None` is for a path that the search did not finish.
    pub(super) at_end: Option<MoveEnd>,
    /// The seconds to the move's deadline.
    pub(super) time_left: f32,
    /// The length of path that the deadline allows for, and the highest speed that it has reckoned with.
    pub(super) allowed: f32,
    pub(super) reckoned_speed: f32,
    /// Whether the path has changed since the deadline was last worked out.
    pub(super) is_rerouted: bool,
    /// How many times the move has been set back by a fall or a teleport.
    pub(super) setbacks: u8,
    pub(super) progress: Progress,
    /// For a flyer, where it last made progress. On a path from the game, where the present leg starts.
    pub(super) from: Vec3,
    /// The sample of its spline that a patrolling flyer is making for.
    pub(super) sample: Option<u32>,
    /// Where a door or a lift has the mover go first.
    pub(super) via: Option<Vec3>,
    /// Whether the mover is waiting at `via`.
    pub(super) is_paused: bool,
    /// How many times the mover has pressed a button since it last crossed a link.
    pub(super) presses: u8,
    /// While the game is finding the path, the deadline for its answer.
    pub(super) asked: Option<Tick>,
    pub(super) goal_motion: GoalMotion,
    /// Whether the path goes to where the goal will be.
    pub(super) is_leading: bool,
    /// How far from the goal the path ends, where the goal is on a prop.
    pub(super) shortfall: f32,
    pub(super) bypass: Bypass,
}

impl Trip {
    /// Notes the length of the way that is left, and extends the deadline if a new path has made the way longer.
    pub(super) fn allow(&mut self, left: f32, max_speed: f32) {
        let speed = math::max(max_speed, MIN_DEADLINE_SPEED);
        self.reckoned_speed = math::max(self.reckoned_speed, speed);
        // A mover that keeps being set back earns no more time.
        if std::mem::take(&mut self.is_rerouted) && self.setbacks <= MAX_SETBACKS {
            self.time_left += DEADLINE_FACTOR * math::max(left - self.allowed, 0.0) / speed;
        }
        self.allowed = left;
    }
}

/// The straight stretch of its path that a mover is on.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Leg {
    /// The next corner, or a place a little wide of that corner.
    pub(super) steer_target: Option<Vec2>,
    /// Whether the leg leaves the mesh, for a waypoint.
    pub(super) is_free: bool,
    /// For a link: where the link starts, and how far to each side the mover may stray.
    pub(super) line: Option<(Vec2, f32)>,
    pub(super) needs: Moves,
    /// Whether the mover has been turned aside since it last checked its way.
    pub(super) has_strayed: bool,
}

/// A link that the game is taking a body across.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Crossing {
    pub(super) deadline: Tick,
    pub(crate) result: Option<bool>,
    /// Whether the move that came to the link is over. The game still has the body.
    pub(super) is_orphaned: bool,
}

/// A loop of points. Few agents have one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Patrol {
    /// Empty once the patrol has been taken away.
    pub(crate) points: Arc<[Vec3]>,
    /// Counts the changes of points.
    pub(crate) version: u32,
    /// The point that the mover is making for, which outlasts an interruption. `None` until the mover has set out.
    pub(crate) next: Option<u32>,
}

impl Patrol {
    /// Its points, if it has any.
    pub(super) fn points(&self) -> Option<&[Vec3]> {
        Some(&*self.points).filter(|points| !points.is_empty())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mover {
    pub(crate) trip: Option<Trip>,
    pub(crate) velocity: Vec2,
    pub(crate) climb: f32,
    pub(crate) gait: Gait,
    /// The gait of moves that name none, and the node that keeps it.
    pub(crate) usual_gait: Option<(Gait, Owner)>,
    pub(super) response: Response,
    /// The index of the deck that the mover is on.
    pub(crate) deck: Option<u16>,
    /// Whether the game is moving the body, as with an animation.
    pub(crate) is_held: bool,
    /// Whether a vehicle is going away from where it is bound, to get room to turn.
    pub(super) is_making_room: bool,
    pub(super) leg: Leg,
    /// What is left of the path, last first, each with the length from there to the end.
    pub(super) corners: Vec<(Corner, f32)>,
    pub(super) location: Option<NavLocation>,
    /// Where the feet were at the last update.
    pub(super) feet: Vec3,
    /// The height of the feet when it was last checked against the floor.
    pub(super) checked_height: f32,
    /// The ticks that the last update covered.
    pub(super) span: u16,
    /// Until when nobody can come near enough to matter.
    pub(super) alone_until: Tick,
    pub(super) decision: Decision,
    pub(crate) crossing: Option<Crossing>,
    pub(super) link_reservation: Option<LinkReservation>,
    pub(crate) ride: Option<Box<Ride>>,
    /// A door or a lift that was no use, and until when paths leave it out.
    pub(crate) avoided_device: Option<(DeviceId, Tick)>,
    /// How many paths the mover has asked the game for.
    pub(crate) requests: u32,
    pub(super) wall: Option<Box<Wall>>,
    /// What a flyer has found in its way, once it has looked.
    pub(super) feelers: Option<Box<Feelers>>,
    pub(crate) is_airborne: bool,
    /// The nodes that are holding the mover in a crouch.
    pub(crate) crouched_by: ThinVec<Owner>,
    /// What the game says the mover can do, in place of what its definition says.
    pub(crate) moves: Option<Moves>,
    pub(crate) owner: Owner,
    /// How the last move ended, and when.
    pub(crate) last: Option<(MoveEnd, Tick)>,
    pub(crate) patrol: Option<Box<Patrol>>,
    /// The bodies that the mover has found standing in its way. They outlast a move, so that a blocked door is not
    /// tried again.
    pub(super) blockers: ThinVec<Blocker>,
    /// Where this move has passed its pickups.
    pub(super) visited: ThinVec<Vec3>,
    /// The metres that the mover has asked to go since its position last changed.
    pub(super) unmoved: f32,
}

impl Mover {
    /// Starts a move. A new destination from the owner of the present move only redirects that move.
    pub(crate) fn order(&mut self, def: MoveDef, owner: Owner, view: &mut View<'_>) {
        if std::mem::replace(&mut self.owner, owner) != owner || owner == Owner::Game {
            self.end(MoveEnd::Aborted, view);
        }
        let feet = view.me.above_feet(0.0);
        let within = def.within.unwrap_or(match def.to {
            Destination::Actor(other) | Destination::Player(other) => contact_distance(other, view) + ARMS_LENGTH,
            Destination::Point(_) | Destination::Patrol => NEAR_ENOUGH,
        });
        let fresh = Trip {
            def,
            goal: if let Destination::Point(point) = def.to { point } else { feet },
            planned: None,
            within,
            wants_path: matches!(def.to, Destination::Point(_)),
            at_end: None,
            time_left: DEADLINE_SECONDS,
            allowed: 0.0,
            reckoned_speed: 0.0,
            is_rerouted: false,
            setbacks: 0,
            progress: Progress::at(feet.flat()),
            from: feet,
            sample: None,
            via: None,
            is_paused: false,
            presses: 0,
            asked: None,
            goal_motion: GoalMotion::default(),
            is_leading: false,
            shortfall: 0.0,
            bypass: Bypass::default(),
        };
        self.trip = Some(Trip { def, within, ..self.trip.unwrap_or(fresh) });
    }

    /// Ends the move, if there is one.
    pub(crate) fn end(&mut self, why: MoveEnd, view: &mut View<'_>) {
        if matches!(why, MoveEnd::Arrived | MoveEnd::Crowded) && self.trip.is_some_and(|trip| trip.via.is_some()) {
            return self.pause();
        }
        let is_for_button = self.ride().is_some_and(|ride| ride.phase == Phase::Calling);
        if is_for_button && matches!(why, MoveEnd::Unreachable | MoveEnd::GoalOffMesh) {
            return self.give_up_device(view);
        }
        if self.trip.take().is_none() {
            return;
        }
        // Off the mesh, the waypoint that the mover was making for is its only way back.
        let kept = self.corners.pop().filter(|_| self.leg.is_free);
        self.corners.clear();
        self.corners.extend(kept);
        self.visited.clear();
        self.leg.steer_target = None;
        self.wall = None;
        self.last = Some((why, view.now));
        if let Some(crossing) = &mut self.crossing {
            crossing.is_orphaned = true;
        }
        let (result, reason) = why.describe();
        view.emit(EventKind::MoveEnded { result, reason });
        view.pending.wakes_brain = true;
    }

    /// A gait's speed, or the move's own top speed if that is less.
    #[inline]
    pub(super) fn capped(&self, speed: f32) -> f32 {
        self.trip
            .as_ref()
            .and_then(|trip| trip.def.top_speed)
            .map_or(speed, |most| math::min(speed, math::max(most, MIN_DEADLINE_SPEED)))
    }

    /// Returns the seconds for which the body may have kept its last velocity.
    pub(super) fn begin_update(&mut self, view: &View<'_>) -> f32 {
        let last_span = std::mem::replace(&mut self.span, view.span as u16);
        view.world.rate.seconds(view.span.max(last_span.into()))
    }

    /// What to multiply a velocity by, for it to move the body at all. Far from the origin, a game that adds a slow
    /// velocity to a position in single precision leaves the body where it was. `before` is the position at the last
    /// update.
    #[inline]
    pub(super) fn boost_past_rounding(&mut self, before: Vec3, speed: f32, seconds: f32) -> f32 {
        if before != self.feet || speed == 0.0 {
            self.unmoved = 0.0;
            return 1.0;
        }
        let resolution = math::resolution(self.feet);
        let step = speed * seconds;
        self.unmoved += step;
        if self.unmoved < 2.0 * resolution || step >= resolution || step == 0.0 {
            return 1.0;
        }
        self.unmoved = 0.0;
        resolution / step
    }

    /// Takes some seconds off the time that the move has used.
    pub(crate) fn extend_deadline(&mut self, seconds: f32) {
        if let Some(trip) = &mut self.trip {
            trip.time_left += seconds;
            trip.progress.stalled_seconds -= seconds;
        }
    }

    /// Ends the move of whoever is being released. After a stun or death, the mover also stops dead.
    pub(crate) fn release(&mut self, release: Release, memory: &Memory, view: &mut View<'_>) {
        if release.includes(self.owner) {
            // A node that is chasing someone is aborted when the agent forgets them, and the game should be told why.
            let is_gone = matches!(release, Release::Node(_))
                && self.trip.is_some_and(|trip| trip.def.to.locate(memory, view).is_none());
            self.end(if is_gone { MoveEnd::TargetGone } else { MoveEnd::Aborted }, view);
            self.owner = Owner::Game;
        }
        if release == Release::Everyone {
            return self.halt(view);
        }
        self.usual_gait.take_if(|(_, owner)| release.includes(*owner));
        if self.crouched_by.iter().any(|owner| release.includes(*owner)) {
            self.crouched_by.retain(|owner| !release.includes(*owner));
            view.pending.wakes_mover = true;
        }
    }

    fn halt(&mut self, view: &mut View<'_>) {
        self.stand_still();
        if !view.me.alive || !self.is_on_lift() {
            self.end_ride(view);
        }
        if !view.me.alive && self.crossing.take().is_some() {
            self.discard_path();
        }
    }

    pub(crate) fn stand_still(&mut self) {
        self.velocity = Vec2::ZERO;
        self.climb = 0.0;
        self.response.restart(Vec2::ZERO);
    }

    /// Has the mover look for neighbours at its next update.
    pub(crate) fn look_round(&mut self) {
        self.decision = Decision::default();
        self.alone_until = Tick::default();
    }

    /// Lends the body to the game, or takes it back at this velocity. The move waits meanwhile.
    pub(crate) fn set_held(&mut self, is_held: bool, feet: Vec3, velocity: Vec3) {
        if std::mem::replace(&mut self.is_held, is_held) == is_held {
            return;
        }
        self.stand_still();
        if is_held {
            return;
        }
        self.velocity = velocity.flat();
        self.climb = velocity.y;
        self.response.restart(self.velocity);
        if !self.leg.is_free {
            self.restart_from(feet);
        }
    }

    /// Has the mover find its way afresh, from a place that the game has put it in. Its move loses nothing by that.
    pub(crate) fn restart_from(&mut self, feet: Vec3) {
        let setbacks = self.trip.map_or(0, |trip| trip.setbacks);
        self.discard_path();
        self.feet = feet;
        self.wall = None;
        if let Some(trip) = &mut self.trip {
            trip.setbacks = setbacks;
            trip.progress = Progress::at(feet.flat());
            trip.from = feet;
            trip.asked = None;
        }
    }

    /// Starts afresh, but for what the game has said, since the agent now moves in another way or not at all.
    pub(crate) fn reset(&mut self, view: &mut View<'_>) {
        self.end(MoveEnd::Aborted, view);
        self.end_ride(view);
        let Self { patrol, is_held, deck, .. } = std::mem::take(self);
        *self = Self { patrol, is_held, deck, ..Self::default() };
    }

    /// A new mover to take this one's place, and its buffers. The handles of its paths stay stale.
    pub(crate) fn successor(&mut self) -> Self {
        self.corners.clear();
        self.blockers.clear();
        let Self { corners, blockers, requests, .. } = std::mem::take(self);
        Self { corners, blockers, requests, ..Self::default() }
    }

    /// The door or the lift that the mover has a place at.
    pub(crate) fn held_device(&self) -> Option<DeviceId> {
        self.ride().filter(|ride| ride.seat.is_some()).map(|ride| ride.passage.device)
    }

    /// Forgets the navmesh location and the path, but keeps the destination.
    pub(super) fn discard_path(&mut self) {
        self.corners.clear();
        self.leg = Leg::default();
        self.link_reservation = None;
        if let Some(trip) = &mut self.trip {
            trip.setbacks = trip.setbacks.saturating_add(1);
        }
        self.invalidate_path();
    }

    /// Asks for a new path, as when the mesh has changed. The mover follows the old path until the new one is found.
    pub(crate) fn invalidate_path(&mut self) {
        self.location = None;
        self.look_round();
        if let Some(trip) = &mut self.trip {
            trip.wants_path = !trip.is_paused;
        }
    }

    /// Whether a walker stands where the mesh has changed, or has a path through there. A path that stops short of its goal may be
    /// completed by a change anywhere.
    pub(super) fn is_touched_by(&self, changed: &Changed) -> bool {
        let points = || [self.feet].into_iter().chain(self.path().map(|corner| corner.position));
        let falls_short = |trip: &Trip| trip.at_end != Some(MoveEnd::Arrived) || trip.shortfall > 0.0;
        self.location.is_some_and(|location| changed.is_under(location))
            || changed.ground() && self.trip.as_ref().is_some_and(falls_short)
            || points().zip(points().skip(1)).any(|(from, to)| changed.is_crossed(from, to))
    }

    /// Whether a flyer has a path through air that has changed, or one that a change anywhere may complete.
    pub(super) fn is_flight_touched_by(&self, changed: &Changed) -> bool {
        let points = || [self.feet].into_iter().chain(self.path().map(|corner| corner.position));
        changed.air() && self.trip.is_some_and(|trip| trip.at_end != Some(MoveEnd::Arrived))
            || points().zip(points().skip(1)).any(|(from, to)| changed.is_flown_through(from, to))
    }

    pub(crate) fn prefetch_corner(&self) {
        if let Some(corner) = self.corners.last() {
            crate::base::cache::prefetch(corner);
        }
    }

    /// Whether the mover is waiting for a path, and is somewhere that a path can start from.
    pub(crate) fn needs_path(&self) -> bool {
        self.trip.is_some_and(|trip| trip.wants_path)
            && !self.is_airborne
            && !self.is_held
            && self.crossing.is_none()
            && !self.is_on_lift()
    }

    /// Notes whether the game says that the body has left the ground. Landing calls for a new path.
    pub(crate) fn set_airborne(&mut self, is_airborne: bool) {
        if std::mem::replace(&mut self.is_airborne, is_airborne) && !is_airborne && self.crossing.is_none() {
            if self.leg.is_free { self.invalidate_path() } else { self.discard_path() }
        }
    }

    /// The corners that are left, next first.
    pub(crate) fn path(&self) -> impl ExactSizeIterator<Item = &Corner> {
        let count = if self.trip.is_some() { self.corners.len() } else { 0 };
        self.corners[..count].iter().rev().map(|(corner, _)| corner)
    }

    /// The slot of the actor that the move is going to.
    pub(super) fn chased_slot(&self) -> Option<u32> {
        match self.trip?.def.to {
            Destination::Actor(actor) | Destination::Player(actor) => Some(actor.index),
            Destination::Point(_) | Destination::Patrol => None,
        }
    }

    /// Takes the next corner off the path.
    pub(super) fn pop_corner(&mut self) -> Option<Corner> {
        let (corner, _) = self.corners.pop()?;
        self.visited.extend(corner.is_pickup().then_some(corner.position));
        Some(corner)
    }

    /// The length of what is left of the path.
    pub(crate) fn remaining(&self, from: Vec2) -> Option<f32> {
        self.corners.last().map(|(corner, left)| from.distance(corner.position.flat()) + left)
    }
}
