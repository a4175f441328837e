//! Drives a body that has a turning radius. It goes only along its facing, and turns only as it goes.
//!
//! It turns towards where it wants to go, at up to full lock. Where that arc is blocked it backs up on the other lock,
//! which keeps turning it the same way. One that cannot reverse turns the long way round, or drives on until it has room.

use std::f32::consts::TAU;

use glam::Vec2;

use super::crowd::Neighbour;
use super::inertia::Inertia;
use super::limits::Limit;
use crate::base::math;
use crate::nav::{NavLocation, WorldGround};

/// The share of its acceleration that a vehicle may spend on turning. With more, it cannot brake in a bend.
const TURNING_SHARE: f32 = 0.6;
/// A vehicle is at full lock until it is within this many radians of its course. With less, it weaves.
const FULL_LOCK_ANGLE: f32 = 0.2;
/// The most that a vehicle turns in one update, in radians. With more, a distant one cuts far inside its arc.
const MAX_TURN: f32 = 1.0;
/// An arc is tried against walls in chords of this many radians. More is quicker, and strays further inside the arc.
const CHORD_ANGLE: f32 = 0.25;
/// A vehicle with less than this many metres of its arc left has come to the end of it. With less, it creeps.
const END_OF_ARC: f32 = 0.05;
/// A wall that turns a vehicle aside by less than this share of the way is only grazed. With less, one that runs along a wall
/// can go neither on nor back.
const GRAZE_SHARE: f32 = 0.02;
/// A vehicle backs up until its target is this share of its turning radius outside of the turning circle. With less, it
/// has to back up again.
const CIRCLE_MARGIN: f32 = 1.25;
/// A vehicle that would miss its target by less than this many metres goes on. With less, it backs up for a hair's breadth.
const NEAR_MISS: f32 = 0.05;
/// A vehicle backs out of a lane in which it can move sideways by less than this many turning radii. With less, it takes a
/// dozen moves to turn round in one.
const NARROW_RADII: f32 = 0.6;
/// A vehicle backs all the way to a goal that is within this many turning radii behind it. With more, it reverses where it
/// could have turned.
const BACK_UP_RADII: f32 = 2.0;
/// A goal is behind if the cosine of its bearing is below this.
const BEHIND_COS: f32 = -0.7;
/// A body that is slower than this many metres a second is in a vehicle's way. A quicker one is waited for.
const STANDING_SPEED: f32 = 0.2;

/// One update of one vehicle.
pub(super) struct Vehicle<'a> {
    pub(super) turn_radius: f32,
    /// Its top speed in reverse.
    pub(super) reverse_speed: f32,
    pub(super) inertia: Inertia,
    /// A unit vector.
    pub(super) facing: Vec2,
    /// Its speed along its facing, which is below zero in reverse.
    pub(super) speed: f32,
    pub(super) floor: Option<(&'a WorldGround<'a>, NavLocation)>,
    pub(super) others: &'a [Neighbour<'a>],
    pub(super) limits: &'a [Limit],
}

/// Where a vehicle is going.
#[derive(Clone, Copy)]
pub(super) struct Target {
    /// The velocity that it would take if it could.
    pub(super) wanted: Vec2,
    /// How far that velocity is meant to take it.
    pub(super) distance: f32,
    /// Whether the move ends there.
    pub(super) is_goal: bool,
    /// Whether the way there may leave the mesh, by a link.
    pub(super) leaves_mesh: bool,
}

/// What a vehicle does with its wheel and its pedals.
#[derive(Clone, Copy, Default)]
struct Controls {
    /// Below zero in reverse.
    speed: f32,
    /// How much its facing turns to the right for each metre, forwards or backwards, in radians.
    curvature: f32,
}

impl Vehicle<'_> {
    /// Returns the next velocity and facing. `is_making_room` says whether it is going away from its target, to
    /// get room to turn.
    pub(super) fn drive(&self, target: Target, is_making_room: &mut bool) -> (Vec2, Vec2) {
        let controls = match target.wanted.try_normalize() {
            Some(course) => self.choose(course, target, is_making_room),
            None => Controls::default(),
        };
        let travel = self.facing * controls.speed.signum();
        let allowed = |most: f32, limit: &Limit| {
            let closing = limit.normal.dot(travel);
            if closing * most > limit.max { limit.max / closing } else { most }
        };
        let wanted = self.limits.iter().fold(controls.speed.abs(), allowed).copysign(controls.speed);

        // The acceleration goes first to the turn, and what is left of it to the speed.
        let Inertia { seconds, .. } = self.inertia;
        let budget = self.inertia.budget();
        let pace = self.speed.abs();
        let sharpest = if pace > 0.0 { math::min(TURNING_SHARE * budget / pace, MAX_TURN) } else { 0.0 };
        let turn = (controls.curvature * pace * seconds).clamp(-sharpest, sharpest);
        let sideways = turn * (pace + budget);
        let most = math::max(budget * budget - sideways * sideways, 0.0).sqrt();
        let speed = self.speed + (wanted - self.speed).clamp(-most, most);
        let facing = if turn == 0.0 {
            self.facing
        } else {
            rotated(self.facing, turn * math::min(speed.abs() / pace, 1.0)).normalize()
        };
        (facing * speed, facing)
    }

    fn choose(&self, course: Vec2, target: Target, is_making_room: &mut bool) -> Controls {
        let top_speed = target.wanted.length();
        let reverse_speed = math::min(self.reverse_speed, top_speed);
        let sin = self.facing.perp_dot(course);
        let cos = self.facing.dot(course);
        let bearing = math::atan2(sin, cos);
        let lock = bearing.signum() / self.turn_radius;
        let circle = self.turn_radius * if *is_making_room { CIRCLE_MARGIN } else { 1.0 };
        let from_centre = Vec2::new(target.distance * cos, target.distance * sin.abs() - circle).length();
        let is_inside_circle = from_centre < circle - if *is_making_room { 0.0 } else { NEAR_MISS };

        let is_near = target.is_goal && target.distance < BACK_UP_RADII * self.turn_radius && !is_inside_circle;
        if reverse_speed > 0.0 && cos < BEHIND_COS && (is_near || self.is_in_narrow_lane()) {
            let bearing = math::atan2(-sin, -cos);
            let room = self.room(-1.0, bearing, target.distance);
            if room == f32::INFINITY {
                return self.along(-reverse_speed, self.pursuit(bearing, target.distance), room);
            }
        }

        let ahead = math::min(self.room(1.0, bearing, target.distance), self.room_once_turned(course, target));
        let can_turn = ahead == f32::INFINITY && !is_inside_circle;
        *is_making_room = !can_turn && (*is_making_room || is_inside_circle || ahead < END_OF_ARC);
        if reverse_speed == 0.0 && !can_turn {
            let straight = self.room_straight_on(self.inertia.stopping_distance(top_speed) + END_OF_ARC);
            let long_way = bearing - TAU.copysign(bearing);
            let has_to_turn = !is_inside_circle || straight < self.turn_radius;
            if has_to_turn && self.room(1.0, long_way, f32::INFINITY) == f32::INFINITY {
                return self.along(top_speed, -lock, f32::INFINITY);
            }
            if straight > self.turn_radius || is_inside_circle {
                return self.along(top_speed, 0.0, straight);
            }
        }
        if *is_making_room && reverse_speed > 0.0 {
            let behind = self.room(-1.0, bearing.signum() * math::max(bearing.abs(), CHORD_ANGLE), f32::INFINITY);
            if behind >= END_OF_ARC {
                return self.along(
                    -reverse_speed,
                    if is_inside_circle { lock } else { self.pursuit(bearing, target.distance) },
                    behind,
                );
            }
            *is_making_room = false;
        }
        self.along(top_speed, self.pursuit(bearing, target.distance), ahead)
    }

    fn is_in_narrow_lane(&self) -> bool {
        let most = NARROW_RADII * self.turn_radius;
        let [left, right] = [-most, most].map(|side| self.room_along([self.facing.perp() * side].into_iter()));
        left + right < most
    }

    /// How far the vehicle can go on its course, as far as it has to look. It is infinite if that is clear.
    fn room_once_turned(&self, course: Vec2, target: Target) -> f32 {
        let length = math::max(self.inertia.stopping_distance(self.speed.abs()), self.turn_radius);
        let span = course * math::max(math::min(target.distance - END_OF_ARC, length), 0.0);
        let floor = self.floor.filter(|_| !target.leaves_mesh);
        Self { floor, ..*self }.room_along([span].into_iter())
    }

    /// The curvature that brings a target at this bearing and distance dead ahead.
    fn pursuit(&self, bearing: f32, distance: f32) -> f32 {
        let settling = math::min(FULL_LOCK_ANGLE * self.turn_radius, distance / 3.0);
        let settling = math::max(settling, self.speed.abs() * self.inertia.seconds);
        (bearing / math::max(settling, f32::EPSILON)).clamp(-1.0 / self.turn_radius, 1.0 / self.turn_radius)
    }

    /// Follows a curve at up to `speed`, and slowly enough to hold the curve and to stop within `room`.
    fn along(&self, speed: f32, curvature: f32, room: f32) -> Controls {
        let grip = (TURNING_SHARE * self.inertia.acceleration / curvature.abs()).sqrt();
        let most = math::min(grip, self.inertia.speed_to_stop_in(room));
        Controls { speed: speed.clamp(-most, most), curvature }
    }

    /// How far the vehicle can go at full lock before it meets a wall or a standing body. It is infinite if the vehicle can
    /// turn through `angle`, or go `length`. `gear` is 1 for forwards and -1 for backwards.
    fn room(&self, gear: f32, angle: f32, length: f32) -> f32 {
        let angle = math::min(angle.abs(), length / self.turn_radius).copysign(angle);
        let chords = (angle.abs() / CHORD_ANGLE) as u32 + 1;
        let turn = angle / chords as f32;
        let chord = turn.abs() * self.turn_radius;
        let spans = (0..chords).map(|at| rotated(self.facing, turn * (at as f32 + 0.5)) * (gear * chord));
        self.room_along(spans)
    }

    fn room_straight_on(&self, length: f32) -> f32 {
        self.room_along([self.facing * math::max(length, 2.0 * self.turn_radius)].into_iter())
    }

    fn room_along(&self, spans: impl Iterator<Item = Vec2>) -> f32 {
        let mut floor = self.floor;
        let mut offset = Vec2::ZERO;
        let mut gone = 0.0;
        for span in spans {
            let standing = self.others.iter().filter(|other| other.velocity.length() < STANDING_SPEED);
            let mut free =
                standing.fold(f32::INFINITY, |free, other| math::min(free, distance_to(other, offset, span)));
            if let Some((ground, location)) = &mut floor {
                let from = ground.place(*location);
                let (mut end, is_stopped) = ground.walk(*location, span);
                if is_stopped {
                    let slid = ground.slide(*location, from + span);
                    if ground.place(slid).distance(from + span) < GRAZE_SHARE * span.length() {
                        end = slid;
                    } else {
                        free = math::min(free, ground.place(end).distance(from));
                    }
                }
                *location = end;
            }
            if free <= span.length() {
                return gone + free;
            }
            offset += span;
            gone += span.length();
        }
        f32::INFINITY
    }
}

/// How far a mover goes from an offset, along a span's direction, before it touches a neighbour.
fn distance_to(other: &Neighbour<'_>, from: Vec2, span: Vec2) -> f32 {
    let touching = other.offset.length() - other.gap;
    let direction = span.normalize_or_zero();
    let along = (other.offset - from).dot(direction);
    let aside = (other.offset - from).perp_dot(direction);
    if along <= 0.0 || aside.abs() >= touching {
        return f32::INFINITY;
    }
    math::max(along - (touching * touching - aside * aside).sqrt(), 0.0)
}

/// A direction, turned to the right by some radians.
fn rotated(direction: Vec2, angle: f32) -> Vec2 {
    let (sin, cos) = math::sin_cos(angle);
    direction * cos + direction.perp() * sin
}
