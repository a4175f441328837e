//! One update of one walker, from where the game has put its body to the velocity that it asks for.

use glam::Vec2;

use super::avoid::{Avoidance, WALL_HORIZON};
use super::crowd::{Neighbours, RightOfWay, add_moving_obstacles};
use super::follow::Course;
use super::limits::limit_velocity;
use super::{AvoidanceState, Crowd, DeviceState, Gait, Mover, MoverDef};
use crate::base::attribute::AttributeValues;
use crate::base::math::{self, Flat};
use crate::base::time::Tick;
use crate::host::View;
use crate::nav::{Ground, Moves};
use crate::perception::Memory;

/// How many times a second an idle agent looks whether it is in anyone's way. More steps aside sooner, and costs time
/// for every idle agent.
const IDLE_RATE: f32 = 10.0;
/// A mover that is in nobody's way looks for neighbours again after at most this many seconds. More saves searches, and
/// starts to avoid later.
const MAX_ALONE_SECONDS: f32 = 0.07;
/// A mover also looks again before anyone who comes at this many metres a second could be near. With less, a faster
/// body can run into it unseen.
const FASTEST_OTHER: f32 = 12.0;
/// The share of its speed at which a standing mover gets out of a moving obstacle's way. More looks startled.
const DODGE_SHARE: f32 = 0.6;
/// A mover looks on every update while a neighbour's gap is less than this many metres. More costs searches in a loose
/// crowd.
const ALONE_GAP: f32 = 0.3;
/// A mover crouches this many metres before the ceiling comes down. With less, the game's animation has no time to
/// duck.
const CROUCH_AHEAD: f32 = 0.5;
/// A mover is making progress, as far as its crowd is concerned, above this share of its top speed. With less, a jam
/// that shuffles is never broken.
const FLOWING_SHARE: f32 = 0.3;
/// A mover that has got nowhere for this many seconds stands and waits. With more, it dithers for longer.
const BLOCKED_SECONDS: f32 = 0.7;
/// A mover that wants and has less than this many metres a second stands still. With less, it creeps.
pub(super) const REST_SPEED: f32 = 0.02;
/// The square of [`REST_SPEED`].
const REST_SPEED_SQUARED: f32 = 4e-4;
/// A mover on a link stops if the limits have pushed its velocity off the link's line by more than the root of this, in
/// metres a second. With less, rounding stops it.
const OFF_LINE_SQUARED: f32 = 1e-4;
/// A mover has been turned aside if its sideways speed is above this share of its top speed. Less checks the way more
/// often.
const STRAY_SHARE: f32 = 0.02;
/// A body is off the mesh if the square of the metres to the mesh is above this. With less, rounding tugs at it.
const OFF_MESH_SQUARED: f32 = 1e-4;
/// How fast a body that is off the mesh is drawn back, in gaps a second. More fights the game's physics harder.
const RETURN_RATE: f32 = 8.0;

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
    /// Works out a walker's velocity. Returns what others will see, and when the next update is due on the agent's
    /// clock.
    pub(crate) fn walk(&self, mover: &mut Mover, view: &mut View<'_>) -> (AvoidanceState, Tick) {
        let before = &self.crowd.avoidance_states[view.me.id.slot()];
        let seconds = view.update_seconds();
        let mut avoidance = AvoidanceState {
            goal: before.goal,
            pushes_until: before.pushes_until,
            waits_until: before.waits_until,
            last_opposed: before.last_opposed,
            ..AvoidanceState::default()
        };
        let had_trip = mover.trip.is_some();
        let feet_before = mover.feet;
        let Some((here, course)) = self.set_course(mover, view) else {
            mover.velocity = Vec2::ZERO;
            avoidance.link_reservation = mover.link_reservation;
            let is_busy = had_trip || mover.crossing.is_some();
            let next = if is_busy { view.now.plus(1) } else { view.next_staggered(IDLE_RATE) };
            return (avoidance, next);
        };
        let max_speed = self.numbers[self.def.speeds[mover.gait as usize]];
        let acceleration = self.numbers[self.def.acceleration];
        // The mover plans to brake at half the rate that it can, which leaves some over for steering.
        let stoppable = math::min((acceleration * course.to_stop).sqrt(), course.to_stop / seconds);
        // A goal that is going away has to be matched, and not stopped at.
        let chase = mover.trip.filter(|_| mover.corners.len() == 1).map_or(0.0, |trip| trip.goal_recedes(mover.feet));
        avoidance.preferred_velocity =
            course.heading * math::min(math::min(max_speed, stoppable + chase), course.to_steer_target / seconds);
        let avoids = self.def.avoids && !view.is_distant();
        let looks = avoids && view.now >= mover.alone_until;
        if let Some(trip) = mover.trip.as_ref().filter(|trip| !trip.is_paused || mover.is_aboard()) {
            let is_known = !looks && before.path_direction != Vec2::ZERO && !avoidance.is_idle();
            avoidance.path_direction = if is_known {
                before.path_direction
            } else if avoidance.is_idle() {
                Vec2::ZERO
            } else if mover.is_aboard() {
                course.heading
            } else {
                mover.path_direction(here)
            };
            avoidance.goal = trip.goal.flat();
            let is_flowing =
                before.path_direction == Vec2::ZERO || mover.velocity.dot(course.heading) > FLOWING_SHARE * max_speed;
            avoidance.last_flow = if is_flowing { view.world.tick } else { before.last_flow };
            if before.path_direction == Vec2::ZERO {
                // A mover that sets off has the lowest right of way, and lowest of all if it has just been moved aside.
                let rank = if view.world.tick < before.waits_until { 0 } else { view.me.id.index + 1 };
                avoidance.right_of_way = RightOfWay { since: Tick::default(), taken_by: rank };
                avoidance.started_at = view.world.tick;
            } else {
                avoidance.right_of_way = before.right_of_way;
                avoidance.last_handover = before.last_handover;
                avoidance.started_at = before.started_at;
            }
        }

        avoidance.link_reservation = mover.link_reservation;
        avoidance.is_using_device = mover.ride.is_some();
        let mut others = Neighbours::new();
        if looks {
            self.crowd.neighbours(view, &mut others);
            // Agents that were added with this one have shown nothing yet, and would all be taken for standing bodies.
            if view.world.tick <= before.until {
                mover.look_for_blockers(&others, self.def.patience, &self.crowd, view);
            }
            let chased_slot = mover.chased_slot();
            for other in &mut others {
                other.is_bypassed = mover.is_bypassing_slot(other.slot);
                other.is_chased = chased_slot == Some(other.slot);
            }
            if let Some(ground) = self.ground {
                add_moving_obstacles(ground, view, &mut others);
            }
        }
        let floor = self.ground.zip(mover.location);
        let mut wanted = avoidance.preferred_velocity;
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
            let is_blocked = mover.trip.is_some_and(|trip| trip.progress.stalled_seconds > BLOCKED_SECONDS);
            let horizon = if avoidance.is_idle() { f32::INFINITY } else { course.to_stop / max_speed };
            wanted = Avoidance { before, state: &mut avoidance, max_speed, horizon, is_blocked }
                .steer(&others, on_mesh, view);
        }
        // Sampling would have one who stands run along ahead of a cart.
        if let Some((ground, location)) = floor.filter(|_| looks && avoidance.is_idle())
            && let Some(step) = ground.step_out_of_the_way(location, mover.feet, view.me.shape.radius)
        {
            wanted = step.normalize_or_zero() * max_speed * DODGE_SHARE;
        }
        if looks && !avoidance.is_impeded && !avoidance.is_idle() {
            let room = others.iter().fold(f32::INFINITY, |room, other| math::min(room, other.gap)) - ALONE_GAP;
            mover.alone_until =
                view.now.plus((math::min(room / (max_speed + FASTEST_OTHER), MAX_ALONE_SECONDS) / seconds) as u32);
        }
        let is_changing_speed = stoppable < max_speed || wanted.distance(mover.velocity) > acceleration * seconds;
        let wanted = mover.velocity + (wanted - mover.velocity).clamp_length_max(acceleration * seconds);
        mover.velocity = limit_velocity(mover.keep_to_line(wanted, here, seconds), &others, floor, seconds);
        if mover.keep_to_line(mover.velocity, here, seconds).distance_squared(mover.velocity) > OFF_LINE_SQUARED {
            mover.velocity = Vec2::ZERO;
        }
        if mover.velocity.length_squared() < REST_SPEED_SQUARED
            && avoidance.preferred_velocity.length_squared() < REST_SPEED_SQUARED
        {
            mover.velocity = Vec2::ZERO;
        }
        mover.leg.has_strayed |= mover.velocity.perp_dot(course.heading).abs() > STRAY_SHARE * max_speed;
        avoidance.velocity = mover.velocity;
        // A body that has been left just off the mesh is drawn back on to it.
        if mover.trip.is_some() && here.distance_squared(mover.feet.flat()) > OFF_MESH_SQUARED {
            let back = (here - mover.feet.flat()) * math::min(RETURN_RATE, 1.0 / seconds);
            mover.velocity =
                limit_velocity((mover.velocity + back).clamp_length_max(max_speed), &others, None, seconds);
        }

        let boost = mover.boost_past_rounding(feet_before, mover.velocity.length(), seconds);
        mover.velocity *= boost;

        self.check_progress(mover, &avoidance, &others, is_changing_speed, view);
        let is_busy = had_trip || mover.velocity != Vec2::ZERO || avoidance.urgency > 0;
        let next = if is_busy { view.now.plus(1) } else { view.next_staggered(IDLE_RATE) };
        if avoids {
            avoidance.until = view.world.tick.plus(next.since(view.now));
        }
        (avoidance, next)
    }

    /// Where on the mesh the mover is, and where it would go from there. `None` while the game has its body.
    fn set_course(&self, mover: &mut Mover, view: &mut View<'_>) -> Option<(Vec2, Course)> {
        if mover.is_crossing(view) || mover.is_airborne {
            return None;
        }
        if mover.is_aboard() {
            return mover.course_aboard(view);
        }
        let max_travel = self.numbers[self.def.speeds[mover.gait as usize]] * mover.begin_update(view);
        match self.ground {
            Some(ground) => mover.track(ground, view, max_travel),
            None => mover.track_without_mesh(max_travel, view),
        }
        mover.watch_goal(self.ground, self.memory, view);
        let Some(ground) = self.ground else {
            mover.gait = if !mover.crouched_by.is_empty() {
                Gait::Crouch
            } else {
                mover.trip.map_or(Gait::Walk, |trip| trip.def.gait)
            };
            let here = mover.feet.flat();
            let max_speed = self.numbers[self.def.speeds[mover.gait as usize]];
            return Some((here, mover.follow_game_path(max_speed, view)));
        };
        let here = mover.location.map_or(mover.feet.flat(), |location| ground.place(location));

        let mut needs = mover.location.map_or(mover.leg.needs, |location| ground.needs(location));
        if let Some(next) = mover.path().next().filter(|next| next.needs.contains(Moves::CROUCH))
            && next.position.flat().distance(here) < CROUCH_AHEAD
        {
            needs = needs | Moves::CROUCH;
        }
        mover.gait = match mover.trip {
            _ if needs.contains(Moves::SWIM) => Gait::Swim,
            _ if needs.contains(Moves::CROUCH) || !mover.crouched_by.is_empty() => Gait::Crouch,
            trip => trip.map_or(Gait::Walk, |trip| trip.def.gait),
        };
        let max_speed = self.numbers[self.def.speeds[mover.gait as usize]];
        if ground.has_devices() {
            mover.look_for_device(ground, here, max_speed, self.device_states, view);
        }
        if ground.has_links() && mover.waits_for_link(ground, here, max_speed, &self.crowd, view) {
            return Some((here, Course::default()));
        }
        let mut course = mover.follow(ground, here, max_speed, view);
        if self.def.adjusts_from_walls {
            mover.follow_wall(&mut course, ground, view);
        }
        mover.crossing.is_none().then_some((here, course))
    }
}
