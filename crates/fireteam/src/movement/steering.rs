//! One tick of one mover, from where the game has put it to the velocity and facing that it asks for.

use glam::Vec2;

use super::avoid::{Avoidance, WALL_HORIZON};
use super::crowd::{Neighbour, Neighbours};
use super::follow::Course;
use super::limits::restrain;
use super::{AvoidanceState, Crowd, DeviceState, Gait, MoveEnd, Mover, MoverDef};
use crate::base::attribute::AttributeValues;
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::View;
use crate::nav::{Ground, Moves};
use crate::perception::Memory;

/// How many times a second one who stands idle looks whether it is in anyone's way.
const IDLE_RATE: f32 = 10.0;
/// One who is in nobody's way looks round again after at most this many seconds, and before anyone who comes at this
/// many metres a second could touch it.
const GLANCE: f32 = 0.07;
const FASTEST_OTHER: f32 = 12.0;
/// What a second counts as against the deadline, if it is spent waiting for others or held back by its own acceleration.
pub(super) const WAITING: f32 = 0.1;
/// A queue in which nobody has got on for this many seconds is not worth waiting in.
const STANDSTILL: f32 = 3.0;
/// It crouches this many metres before the ceiling comes down.
const DUCK_AHEAD: f32 = 0.5;

/// What a mover needs of the rest of its agent, and of the world.
pub(crate) struct Steering<'a> {
    pub(crate) def: &'a MoverDef,
    pub(crate) numbers: &'a AttributeValues,
    pub(crate) memory: &'a Memory,
    pub(crate) ground: Option<&'a Ground<'a>>,
    pub(crate) crowd: Crowd<'a>,
    /// By device.
    pub(crate) device_states: &'a [DeviceState],
}

impl Steering<'_> {
    /// Works out the velocity. Returns what others will see, and when the next turn is due on the agent's clock.
    pub(crate) fn take(&self, mover: &mut Mover, view: &mut View<'_>) -> (AvoidanceState, Tick) {
        let (before, seconds) = (&self.crowd.avoidance_states[view.me.id.slot()], view.update_seconds());
        let mut avoidance = AvoidanceState {
            goal: before.goal,
            presses_until: before.presses_until,
            waits_until: before.waits_until,
            last_opposed: before.last_opposed,
            ..AvoidanceState::default()
        };
        let (had_trip, feet_before) = (mover.trip.is_some(), mover.feet);
        let Some((here, course)) = self.set_course(mover, view) else {
            (mover.velocity, avoidance.booking) = (Vec2::ZERO, mover.booking);
            return (
                avoidance,
                if had_trip || mover.crossing.is_some() { view.now.plus(1) } else { view.next_staggered(IDLE_RATE) },
            );
        };
        let (pace, acceleration) =
            (self.numbers[self.def.speeds[mover.gait as usize]], self.numbers[self.def.acceleration]);
        // It plans to brake at half the rate that it can, which leaves some over for steering.
        let stoppable = math::min((acceleration * course.to_stop).sqrt(), course.to_stop / seconds);
        // A goal that is going away has to be matched, and not stopped at.
        let chase = mover.trip.filter(|_| mover.corners.len() == 1).map_or(0.0, |trip| trip.goal_recedes(mover.feet));
        avoidance.preferred_velocity =
            course.heading * math::min(math::min(pace, stoppable + chase), course.to_mark / seconds);
        let avoids = self.def.avoids && !view.is_distant();
        let looks = avoids && view.now >= mover.alone_until;
        if let Some(trip) = mover.trip.as_ref().filter(|trip| !trip.is_paused || mover.is_aboard()) {
            let is_known = !looks && before.path_direction != Vec2::ZERO && !avoidance.is_idle();
            (avoidance.path_direction, avoidance.goal) = (
                if is_known {
                    before.path_direction
                } else if avoidance.is_idle() {
                    Vec2::ZERO
                } else if mover.is_aboard() {
                    course.heading
                } else {
                    mover.path_direction(here)
                },
                trip.goal.flat(),
            );
            let is_flowing = before.path_direction == Vec2::ZERO || mover.velocity.dot(course.heading) > 0.3 * pace;
            avoidance.last_flow = if is_flowing { view.world.tick } else { before.last_flow };
            (avoidance.turn, avoidance.last_change, avoidance.set_off) = match before.path_direction == Vec2::ZERO {
                // One who has just been moved aside comes last.
                true => (
                    (Tick::default(), if view.world.tick < before.waits_until { 0 } else { view.me.id.index + 1 }),
                    Tick::default(),
                    view.world.tick,
                ),
                false => (before.turn, before.last_change, before.set_off),
            };
        }

        (avoidance.booking, avoidance.is_in_line) = (mover.booking, mover.ride.is_some());
        let mut others = Neighbours::new();
        if looks {
            self.crowd.neighbours(view, &mut others);
            // Those who were added with it have shown nothing yet, and would all be taken for standing bodies.
            if view.world.tick <= before.until {
                mover.look_for_blockers(&others, self.def.patience, &self.crowd, view);
            }
            let quarry = mover.quarry();
            for other in &mut others {
                other.is_bypassed = mover.is_bypassing_slot(other.slot);
                other.is_quarry = quarry == Some(other.slot);
            }
        }
        let (floor, mut wanted) = (self.ground.zip(mover.location), avoidance.preferred_velocity);
        if !others.is_empty() {
            let on_mesh = |velocity: Vec2| {
                let Some((ground, location)) = floor else { return velocity };
                let span = velocity * WALL_HORIZON;
                let is_clear = ground.wall_along(location, span).is_none();
                if is_clear {
                    velocity
                } else {
                    (ground.place(ground.slide(location, here + span)) - here) / WALL_HORIZON
                }
            };
            let is_baffled = mover.trip.is_some_and(|trip| trip.progress.1 > 0.7);
            let horizon = if avoidance.is_idle() { f32::INFINITY } else { course.to_stop / pace };
            wanted = Avoidance { before, avoidance: &mut avoidance, pace, horizon, is_baffled }
                .steer(&others, on_mesh, view);
        }
        if looks && !avoidance.is_held && !avoidance.is_idle() {
            let room = others.iter().fold(f32::INFINITY, |room, other| math::min(room, other.gap)) - 0.3;
            mover.alone_until = view.now.plus((math::min(room / (pace + FASTEST_OTHER), GLANCE) / seconds) as u32);
        }
        let is_changing_speed = stoppable < pace || wanted.distance(mover.velocity) > acceleration * seconds;
        let wanted = mover.velocity + (wanted - mover.velocity).clamp_length_max(acceleration * seconds);
        mover.velocity = restrain(mover.keep_to_line(wanted, here, seconds), &others, floor, seconds);
        if mover.keep_to_line(mover.velocity, here, seconds).distance_squared(mover.velocity) > 1e-4 {
            mover.velocity = Vec2::ZERO;
        }
        if mover.velocity.length_squared() < 4e-4 && avoidance.preferred_velocity.length_squared() < 4e-4 {
            mover.velocity = Vec2::ZERO;
        }
        mover.leg.has_strayed |= mover.velocity.perp_dot(course.heading).abs() > 0.02 * pace;
        avoidance.velocity = mover.velocity;
        // A body that has been left just off the mesh is drawn back on to it.
        if mover.trip.is_some() && here.distance_squared(mover.feet.flat()) > 1e-4 {
            let back = (here - mover.feet.flat()) * math::min(8.0, 1.0 / seconds);
            mover.velocity = restrain((mover.velocity + back).clamp_length_max(pace), &others, None, seconds);
        }

        let boost = mover.boost_past_rounding(feet_before, mover.velocity.length(), seconds);
        mover.velocity *= boost;

        self.judge(mover, &avoidance, &others, is_changing_speed, view);
        let is_busy = had_trip || mover.velocity != Vec2::ZERO || avoidance.urgency > 0;
        let next = if is_busy { view.now.plus(1) } else { view.next_staggered(IDLE_RATE) };
        if avoids {
            avoidance.until = view.world.tick.plus(next.since(view.now));
        }
        (avoidance, next)
    }

    /// Where on the mesh it is, and where it would go from there. `None` while the game has its body.
    fn set_course(&self, mover: &mut Mover, view: &mut View<'_>) -> Option<(Vec2, Course)> {
        if mover.is_crossing(view) || mover.is_airborne {
            return None;
        }
        if mover.is_aboard() {
            return mover.course_aboard(view);
        }
        let stride = self.numbers[self.def.speeds[mover.gait as usize]] * mover.begin_update(view);
        match self.ground {
            Some(ground) => mover.track(ground, view, stride),
            None => mover.keep_up(stride, view),
        }
        mover.watch_goal(self.ground, self.memory, view);
        let Some(ground) = self.ground else {
            mover.gait = if !mover.crouched_by.is_empty() {
                Gait::Crouch
            } else {
                mover.trip.map_or(Gait::Walk, |trip| trip.def.gait)
            };
            return Some((
                mover.feet.flat(),
                mover.follow_given(self.numbers[self.def.speeds[mover.gait as usize]], view),
            ));
        };
        let here = mover.location.map_or(mover.feet.flat(), |location| ground.place(location));

        let mut needs = mover.location.map_or(mover.leg.needs, |location| ground.needs(location));
        if let Some(next) = mover.path().next().filter(|next| next.needs.contains(Moves::CROUCH))
            && next.position.flat().distance(here) < DUCK_AHEAD
        {
            needs = needs | Moves::CROUCH;
        }
        mover.gait = match mover.trip {
            _ if needs.contains(Moves::SWIM) => Gait::Swim,
            _ if needs.contains(Moves::CROUCH) || !mover.crouched_by.is_empty() => Gait::Crouch,
            trip => trip.map_or(Gait::Walk, |trip| trip.def.gait),
        };
        let pace = self.numbers[self.def.speeds[mover.gait as usize]];
        if ground.has_devices() {
            mover.look_for_device(ground, (here, pace), self.device_states, view);
        }
        if ground.has_links() && mover.waits_for_link(ground, (here, pace), &self.crowd, view) {
            return Some((here, Course::default()));
        }
        let mut course = mover.follow(ground, here, pace, view);
        if self.def.adjusts_from_walls {
            mover.skirt_wall(&mut course, ground, view);
        }
        mover.crossing.is_none().then_some((here, course))
    }

    /// How far it must get within its patience, not to be stuck. Even one that is slow, or slow to start, can cover this.
    pub(super) fn least_progress(&self, speed: f32, radius: f32) -> f32 {
        let patience = self.def.patience;
        let speed = math::min(speed, self.numbers[self.def.acceleration] * patience / 4.0);
        math::min(radius, speed * patience / 4.0)
    }

    /// Ends a move that is late, or stuck, or whose goal is taken.
    fn judge(
        &self,
        mover: &mut Mover,
        avoidance: &AvoidanceState,
        others: &[Neighbour<'_>],
        is_changing_speed: bool,
        view: &mut View<'_>,
    ) {
        let (here, seconds, radius) = (mover.feet.flat(), view.update_seconds(), view.me.shape.radius);
        let is_rooted = self.numbers[self.def.speeds[mover.gait as usize]] == 0.0;
        let (remaining, is_aboard) = (mover.remaining(here).unwrap_or(f32::INFINITY), mover.is_aboard());
        let Some(trip) =
            mover.trip.as_mut().filter(|trip| (!avoidance.is_idle() || is_rooted) && !trip.is_paused && !is_aboard)
        else {
            return;
        };
        let is_flowing = view.world.rate.seconds(view.world.tick.since(avoidance.last_flow)) < STANDSTILL;
        let is_queueing = avoidance.is_held
            && is_flowing
            && !others.iter().any(|other| other.avoidance.is_none() && other.gap < radius)
            && others.iter().any(|other| other.avoidance.is_some());
        let spent = if is_queueing || is_changing_speed { seconds * WAITING } else { seconds };
        trip.time_left -= spent;
        let enough = self.least_progress(avoidance.preferred_velocity.length(), radius);
        let moved = here - trip.progress.0;
        let gained = if avoidance.is_held && !is_queueing {
            moved.dot(avoidance.preferred_velocity.normalize_or_zero())
        } else {
            moved.length()
        };
        trip.progress = if gained > enough {
            (here, 0.0)
        } else {
            (trip.progress.0, trip.progress.1 + if is_queueing { 0.0 } else { seconds })
        };

        let standing = others.iter().filter(|other| {
            let stands = other.avoidance.map_or(other.velocity == Vec2::ZERO, AvoidanceState::is_idle);
            other.gap < radius && stands && other.direction.dot(avoidance.preferred_velocity) > 0.0
        });
        let covers_goal =
            |other: &Neighbour<'_>| (here + other.offset).distance(avoidance.goal) < other.offset.length() - other.gap;
        let is_rival = |other: &Neighbour<'_>| other.avoidance.is_some_and(|theirs| theirs.shares_goal_with(avoidance));
        let has_stalled =
            mover.velocity.dot(avoidance.preferred_velocity) < 0.1 * avoidance.preferred_velocity.length_squared();
        let is_taken = standing.clone().any(covers_goal) || has_stalled && standing.clone().any(is_rival);
        let is_in_sight_of_goal = remaining < here.distance(avoidance.goal) * 1.05;
        let why = match () {
            () if is_in_sight_of_goal && is_taken => MoveEnd::Crowded,
            () if trip.progress.1 > self.def.patience => MoveEnd::Stuck,
            () if trip.time_left <= 0.0 => MoveEnd::TimedOut,
            () => return,
        };
        mover.end(why, view);
    }

    /// Its facing after a tick's turn towards its focus, or else the way that it is going. `None` if that is as it was.
    pub(crate) fn turn(
        &self,
        mover: &Mover,
        avoidance: &AvoidanceState,
        focus: Option<Vec2>,
        view: &View<'_>,
    ) -> Option<Vec3> {
        // It looks where it means to go, so that a sidestep or a nudge does not spin it round.
        let travel = mover.velocity + avoidance.preferred_velocity;
        let wanted = focus.or((!avoidance.is_idle()).then_some(travel))?.try_normalize()?;
        let facing = view.me.facing.flat().normalize_or(wanted);
        let (sin, cos) = (facing.perp_dot(wanted), facing.dot(wanted));
        if cos > 0.0 && sin.abs() < 1e-3 {
            return None;
        }
        let most = self.numbers.radians(self.def.turn_rate) * view.update_seconds();
        // Up to a radian, a sine is more than four fifths of its angle.
        if cos > 0.0 && sin.abs() < 0.8 * math::min(most, 1.0) {
            return Some(Vec3::new(wanted.x, 0.0, wanted.y));
        }
        let (most_sin, most_cos) = math::sin_cos(math::min(most, std::f32::consts::PI));
        let turned = if cos >= most_cos { wanted } else { facing * most_cos + facing.perp() * most_sin.copysign(sin) };
        Some(Vec3::new(turned.x, 0.0, turned.y))
    }
}
