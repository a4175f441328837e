//! The life of a move: ordered, given a path, taken over links, and ended.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::blockers::{Blocker, Bypass};
use super::links::Booking;
use super::order::{ARMS_LENGTH, NEAR_ENOUGH, contact_distance};
use super::{Destination, Gait, MoveDef, MoveEnd, Phase, Ride};
use crate::base::id::Owner;
use crate::base::id::Release;
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::{DeviceId, EventKind, View};
use crate::nav::{Corner, Moves, NavLocation};
use crate::perception::Memory;
use smallvec::SmallVec;

/// A move may take this many times as long as its path does at full speed, and then this many seconds more.
pub(super) const ALLOWANCE: (f32, f32) = (2.0, 3.0);

/// How many falls and teleports one move is given more time for.
const MAX_SETBACKS: u8 = 4;

/// A move that is under way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Trip {
    pub(crate) def: MoveDef,
    /// Where it is going now, and where that was when the path was found.
    pub(crate) goal: Vec3,
    pub(super) planned: Option<Vec3>,
    pub(super) within: f32,
    pub(crate) wants_path: bool,
    /// What to end with at the path's last corner. `None` is for a path that the search did not finish.
    pub(super) at_end: Option<MoveEnd>,
    /// The seconds to its deadline, and the length of path that those allow for.
    pub(super) time_left: f32,
    pub(super) allowed: f32,
    /// Whether its path has changed since, and how many times it has been set back by a fall or a teleport.
    pub(super) is_rerouted: bool,
    pub(super) setbacks: u8,
    /// Where it last was when it was getting somewhere, and for how many seconds it has been trying since.
    pub(super) progress: (Vec2, f32),
    /// For a flyer: the same place with its height, and the sample of its spline that it is making for.
    pub(super) from: Vec3,
    pub(super) sample: Option<u32>,
    /// Where a door or a lift has it go first, and whether it is waiting there.
    pub(super) via: Option<Vec3>,
    pub(super) is_paused: bool,
    /// How many times it has pressed a button since it last crossed a link.
    pub(super) presses: u8,
    /// While it waits for the game to find its path, when it gives that up.
    pub(super) asked: Option<Tick>,
    /// How its goal was moving when that was last known, and how many seconds ago that was.
    pub(super) goal_velocity: Vec3,
    pub(super) goal_age: f32,
    /// Whether its path goes to where the goal will be.
    pub(super) is_leading: bool,
    /// How far from the goal its path ends, where the goal is on a prop.
    pub(super) shortfall: f32,
    pub(super) bypass: Bypass,
}

impl Trip {
    /// Notes the length of the way that is left.
    pub(super) fn allow(&mut self, left: f32, pace: f32) {
        // Only a way that has got longer earns more time, and not for one who keeps falling back.
        if std::mem::take(&mut self.is_rerouted) && self.setbacks <= MAX_SETBACKS {
            self.time_left += ALLOWANCE.0 * math::max(left - self.allowed, 0.0) / math::max(pace, 0.01);
        }
        self.allowed = left;
    }
}

/// The straight stretch that it is on.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Leg {
    /// Where it is steering for: the next corner, or a place a little wide of it.
    pub(super) mark: Option<Vec2>,
    /// Whether it leaves the mesh, for a waypoint.
    pub(super) is_free: bool,
    /// For a link: where that starts, and how far to each side it may stray.
    pub(super) line: Option<(Vec2, f32)>,
    pub(super) needs: Moves,
    /// Whether it has been turned aside since it last made sure of the way.
    pub(super) has_strayed: bool,
}

/// A link that the game is taking it across.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Crossing {
    pub(super) deadline: Tick,
    pub(crate) result: Option<bool>,
    /// Whether the move that came to it is over. The game still has the body.
    pub(super) is_orphaned: bool,
}

/// A wall that the game says it has met.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Wall {
    pub(super) normal: Vec2,
    /// The way that it is going round, once it has chosen.
    pub(super) along: Option<Vec2>,
    pub(super) touched: Tick,
}

/// A loop of points.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Patrol {
    pub(crate) points: Option<Arc<[Vec3]>>,
    /// Counts the changes of points.
    pub(crate) version: u32,
    /// The point that it is making for, which outlasts an interruption. `None` until it has set out.
    pub(crate) next: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mover {
    pub(crate) trip: Option<Trip>,
    pub(crate) velocity: Vec2,
    pub(crate) climb: f32,
    pub(crate) gait: Gait,
    /// The gait of moves that name none, and the node that keeps it.
    pub(crate) usual_gait: Option<(Gait, Owner)>,
    pub(super) leg: Leg,
    /// What is left of the path, last first, each with the length from there to the end.
    pub(super) corners: Vec<(Corner, f32)>,
    pub(super) location: Option<NavLocation>,
    /// Its feet at its last turn, and their height when that was last checked against the floor.
    pub(super) feet: Vec3,
    pub(super) checked_height: f32,
    /// The ticks that its last turn covered.
    span: u16,
    /// Until when nobody can come near enough to matter.
    pub(super) alone_until: Tick,
    pub(crate) crossing: Option<Crossing>,
    pub(super) booking: Option<Booking>,
    pub(crate) ride: Option<Ride>,
    /// A door or a lift that was no use, and until when its paths leave that out.
    pub(crate) avoided_device: Option<(DeviceId, Tick)>,
    /// How many paths it has asked the game for.
    pub(super) requests: u32,
    pub(super) wall: Option<Wall>,
    pub(crate) is_airborne: bool,
    /// The nodes that are holding it in a crouch.
    pub(crate) crouched_by: SmallVec<[Owner; 2]>,
    /// What the game says it can do, in place of its definition.
    pub(crate) moves: Option<Moves>,
    pub(crate) owner: Owner,
    /// How the last move ended, and when.
    pub(crate) last: Option<(MoveEnd, Tick)>,
    pub(crate) patrol: Patrol,
    /// Those that it has found standing in its way. They outlast a move, so that it does not try a blocked door again.
    pub(super) blockers: Vec<Blocker>,
    /// Where this move has passed its pickups.
    pub(super) visited: Vec<Vec3>,
    /// The metres that it has asked to go since its position last changed.
    unmoved: f32,
}

impl Mover {
    /// Starts a move. A new destination from the owner of the present move only redirects that.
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
            time_left: ALLOWANCE.1,
            allowed: 0.0,
            is_rerouted: false,
            setbacks: 0,
            progress: (feet.flat(), 0.0),
            from: feet,
            sample: None,
            via: None,
            is_paused: false,
            presses: 0,
            asked: None,
            goal_velocity: Vec3::ZERO,
            goal_age: 0.0,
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
        let is_for_button = self.ride.is_some_and(|ride| ride.phase == Phase::Calling);
        if is_for_button && matches!(why, MoveEnd::Unreachable | MoveEnd::GoalOffMesh) {
            return self.give_up_device(view);
        }
        if self.trip.take().is_none() {
            return;
        }
        // Off the mesh, the waypoint that it was making for is its only way back.
        let kept = self.corners.pop().filter(|_| self.leg.is_free);
        self.corners.clear();
        self.corners.extend(kept);
        self.visited.clear();
        (self.leg.mark, self.wall, self.last) = (None, None, Some((why, view.now)));
        self.crossing.iter_mut().for_each(|crossing| crossing.is_orphaned = true);
        let (result, reason) = why.describe();
        view.emit(EventKind::MoveEnded { result, reason });
        view.pending.wakes_brain = true;
    }

    /// Returns the seconds for which it may have kept its last velocity.
    pub(super) fn begin_update(&mut self, view: &View<'_>) -> f32 {
        view.world.rate.seconds(view.span.max(std::mem::replace(&mut self.span, view.span as u16).into()))
    }

    /// What to multiply a velocity by, for it to move the body at all. Far from the origin, a game that adds a slow
    /// one to a position in single precision is left where it was. `before` is its position at its last turn.
    pub(super) fn boost_past_rounding(&mut self, before: Vec3, speed: f32, seconds: f32) -> f32 {
        let (resolution, step) = (math::resolution(self.feet), speed * seconds);
        self.unmoved = if before == self.feet && step > 0.0 { self.unmoved + step } else { 0.0 };
        if self.unmoved < 2.0 * resolution || step >= resolution || step == 0.0 {
            return 1.0;
        }
        self.unmoved = 0.0;
        resolution / step
    }

    /// Takes some seconds off the time that its move has used.
    pub(crate) fn extend_deadline(&mut self, seconds: f32) {
        if let Some(trip) = &mut self.trip {
            (trip.time_left, trip.progress.1) = (trip.time_left + seconds, trip.progress.1 - seconds);
        }
    }

    /// Ends the move of whoever is being released. After a stun or death, it also stops dead.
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
        if !view.me.alive || !self.is_aboard() {
            self.end_ride(view);
        }
        if !view.me.alive && self.crossing.take().is_some() {
            self.discard_path();
        }
    }

    pub(super) fn stand_still(&mut self) {
        self.velocity = Vec2::ZERO;
        self.climb = 0.0;
    }

    /// Starts afresh, but for its patrol, since it now moves in another way or not at all.
    pub(crate) fn reset(&mut self, view: &mut View<'_>) {
        self.end(MoveEnd::Aborted, view);
        self.end_ride(view);
        self.patrol = std::mem::take(self).patrol;
    }

    /// Forgets where on the mesh it is and how it meant to go on, though not where to.
    pub(super) fn discard_path(&mut self) {
        self.corners.clear();
        (self.leg, self.booking) = (Leg::default(), None);
        self.trip.iter_mut().for_each(|trip| trip.setbacks = trip.setbacks.saturating_add(1));
        self.invalidate_path();
    }

    /// Goes on along its path while a new one is found, as when the mesh has changed.
    pub(crate) fn invalidate_path(&mut self) {
        (self.location, self.alone_until) = (None, Tick::default());
        if let Some(trip) = &mut self.trip {
            trip.wants_path = !trip.is_paused;
        }
    }

    pub(crate) fn prefetch_corner(&self) {
        self.corners.last().into_iter().for_each(crate::base::cache::prefetch);
    }

    /// Whether it is waiting for a path, and is somewhere that one can start from.
    pub(crate) fn needs_path(&self) -> bool {
        self.trip.is_some_and(|trip| trip.wants_path)
            && !self.is_airborne
            && self.crossing.is_none()
            && !self.is_aboard()
    }

    pub(crate) fn touch_wall(&mut self, normal: Vec2, now: Tick) {
        let along = self.wall.and_then(|wall| wall.along);
        self.wall = Some(Wall { normal, along, touched: now });
    }

    /// Whether the game says that it has left the ground. Landing calls for a new path.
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

    /// The slot of the actor that its move is going to.
    pub(super) fn quarry(&self) -> Option<u32> {
        match self.trip?.def.to {
            Destination::Actor(actor) | Destination::Player(actor) => Some(actor.index),
            Destination::Point(_) | Destination::Patrol => None,
        }
    }

    /// Takes the next corner off its path.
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
