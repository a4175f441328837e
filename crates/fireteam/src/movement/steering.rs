//! One update of one walker, from where the game has put its body to the velocity that it asks for.

use glam::Vec2;

use super::avoid::{Avoidance, WALL_HORIZON};
use super::crowd::{Neighbour, Neighbours, RightOfWay, add_moving_obstacles};
use super::decision::Decision;
use super::follow::{Course, Follower};
use super::inertia::Inertia;
use super::limits::{self, Footprint, Limits, limit_velocity};
use super::vehicle::{Target, Vehicle};
use super::{AvoidanceState, Crowd, DeviceState, Gait, Mover, MoverDef};
use crate::base::attribute::AttributeValues;
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::View;
use crate::nav::{Moves, NavLocation, WorldGround};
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
    pub(crate) ground: Option<&'a WorldGround<'a>>,
    pub(crate) crowd: Crowd<'a>,
    /// By device.
    pub(crate) device_states: &'a [DeviceState],
}

/// What one update of a walker comes to.
pub(super) struct Walked {
    /// What others will see.
    pub(super) avoidance: AvoidanceState,
    /// When the next update is due, on the agent's clock.
    pub(super) next: Tick,
    /// For a vehicle, the way that it now points.
    pub(super) facing: Option<Vec3>,
}

/// How much heed one update pays to a walker's neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Attention {
    Alone,
    /// It only brakes for those that its [`Decision`] watches.
    KeepsDecision,
    Decides,
}

/// What the parts of one update share.
pub(super) struct Situation<'a> {
    /// Where the mover steers from: the place that its body will have got to, once it has caught up.
    pub(super) here: Vec2,
    pub(super) floor: Option<(&'a WorldGround<'a>, NavLocation)>,
    pub(super) course: Course,
    pub(super) max_speed: f32,
    pub(super) inertia: Inertia,
}

impl<'a> Steering<'a> {
    /// Works out a walker's velocity.
    pub(super) fn walk(&self, mover: &mut Mover, view: &mut View<'_>) -> Walked {
        let before = &self.crowd.avoidance_states[view.me.id.slot()];
        let acceleration = mover.response.acceleration(self.numbers[self.def.acceleration]);
        let inertia = Inertia { acceleration, seconds: view.update_seconds() };
        let mut avoidance = AvoidanceState {
            goal: before.goal,
            pushes_until: before.pushes_until,
            waits_until: before.waits_until,
            last_opposed: before.last_opposed,
            sluggishness: 1.0 / inertia.acceleration,
            ..AvoidanceState::default()
        };
        let had_trip = mover.trip.is_some();
        let feet_before = mover.feet;
        let Some(situation) = self.set_course(mover, inertia, view) else {
            mover.velocity = inertia.accelerate(mover.velocity, Vec2::ZERO);
            avoidance.link_reservation = mover.link_reservation;
            let is_busy = had_trip || mover.crossing.is_some() || mover.velocity != Vec2::ZERO;
            let next = if is_busy { view.now.plus(1) } else { view.next_staggered(IDLE_RATE) };
            return Walked { avoidance, next, facing: None };
        };
        let Situation { here, course, max_speed, .. } = situation;

        let speed = self.preferred_speed(mover, &situation, view);
        let would_pass_target = speed * inertia.seconds > course.to_steer_target;
        avoidance.preferred_velocity =
            course.heading * if would_pass_target { course.to_steer_target / inertia.seconds } else { speed };
        avoidance.coast = if view.is_distant() { Vec2::ZERO } else { mover.response.coast() };
        avoidance.link_reservation = mover.link_reservation;
        avoidance.is_using_device = mover.ride.is_some();
        let attention = self.attention(mover, &avoidance, before, view);
        join_stream(mover, &mut avoidance, before, &situation, attention == Attention::Decides, view);

        let mut others = Neighbours::new();
        let mut wanted = match attention {
            Attention::Alone => avoidance.preferred_velocity,
            Attention::KeepsDecision => {
                self.crowd.recall(mover.decision.watched(), avoidance.coast, view, &mut others);
                self.complete_neighbours(mover, &mut others, view);
                mover.decision.keep_to(&mut avoidance, before).clamp_length_max(max_speed)
            }
            Attention::Decides => {
                let stopping_distance = inertia.stopping_distance(mover.velocity.length());
                self.crowd.neighbours(avoidance.coast, stopping_distance, view, &mut others);
                if view.is_distant() {
                    mover.keep_apart(&mut avoidance, &others, &situation, view)
                } else {
                    self.avoid(mover, &mut avoidance, &mut others, &situation, view)
                }
            }
        };
        // A body that has been left just off the mesh is drawn back on to it.
        let on_mesh = self.ground.zip(mover.location).map_or(here, |(ground, location)| ground.place(location));
        if mover.trip.is_some()
            && mover.location.is_some()
            && on_mesh.distance_squared(mover.feet.flat()) > OFF_MESH_SQUARED
        {
            let back = (on_mesh - mover.feet.flat()) * math::min(RETURN_RATE, 1.0 / inertia.seconds);
            wanted = (wanted + back).clamp_length_max(max_speed);
        }

        let is_changing_speed = speed < max_speed || !inertia.can_reach(mover.velocity, wanted);
        let near = if view.is_distant() { &[] } else { &others[..] };
        let facing = self.accelerate(mover, wanted, avoidance.is_idle(), near, &situation, view);
        mover.leg.has_strayed |= mover.velocity.perp_dot(course.heading).abs() > STRAY_SHARE * max_speed;
        avoidance.velocity = mover.velocity;
        let boost = mover.boost_past_rounding(feet_before, mover.velocity.length(), inertia.seconds);
        mover.velocity *= boost;

        self.check_progress(mover, &avoidance, &others, is_changing_speed, view);
        let is_busy = had_trip || mover.velocity != Vec2::ZERO || avoidance.urgency > 0;
        let next = if is_busy { view.now.plus(1) } else { view.next_staggered(IDLE_RATE) };
        // Others take a vehicle for a body that will not give way.
        if self.def.avoids && !self.is_vehicle() {
            avoidance.until = view.world.tick.plus(next.since(view.now).max(view.span));
        }
        Walked { avoidance, next, facing }
    }

    #[inline]
    fn attention(
        &self,
        mover: &Mover,
        avoidance: &AvoidanceState,
        before: &AvoidanceState,
        view: &View<'_>,
    ) -> Attention {
        let is_idle = avoidance.is_idle();
        let is_alone = view.now < mover.alone_until && (is_idle || !view.is_distant());
        // A vehicle that stands cannot step aside.
        if !self.def.avoids || is_alone || self.is_vehicle() && is_idle {
            Attention::Alone
        } else if !is_idle && !before.is_idle() && !view.is_distant() && mover.decision.stands(view) {
            Attention::KeepsDecision
        } else {
            Attention::Decides
        }
    }

    pub(super) fn is_vehicle(&self) -> bool {
        self.numbers[self.def.turn_radius] > 0.0
    }

    /// The speed at which a mover that was alone could make the corners ahead, and stop at the end.
    #[inline]
    fn preferred_speed(&self, mover: &Mover, situation: &Situation<'_>, view: &View<'_>) -> f32 {
        let Situation { here, course, max_speed, inertia, .. } = *situation;
        let mut speed = max_speed;
        // The mover plans to brake at half the rate that it can, which leaves some over for steering. One who lags has to
        // come in more gently still, or it would swing round its goal.
        let reaction = math::max(inertia.seconds, mover.response.lag());
        if course.to_stop * inertia.acceleration < max_speed * max_speed || course.to_stop < max_speed * reaction {
            let stoppable = math::min((inertia.acceleration * course.to_stop).sqrt(), course.to_stop / reaction);
            // A goal that is going away has to be matched, and not stopped at.
            let chase =
                mover.trip.filter(|_| mover.corners.len() == 1).map_or(0.0, |trip| trip.goal_recedes(mover.feet));
            speed = math::min(max_speed, stoppable + chase);
        }
        mover.cornering_speed(here, course.heading, speed, view.me.shape.radius, inertia)
    }

    /// The velocity that the mover would like among its neighbours, to which this adds any moving obstacles.
    #[inline]
    fn avoid(
        &self,
        mover: &mut Mover,
        avoidance: &mut AvoidanceState,
        others: &mut Neighbours<'a>,
        situation: &Situation<'_>,
        view: &View<'_>,
    ) -> Vec2 {
        let Situation { here, floor, course, max_speed, inertia } = *situation;
        let before = &self.crowd.avoidance_states[view.me.id.slot()];
        // Agents that were added with this one have shown nothing yet, and would all be taken for standing bodies.
        if view.world.tick <= before.until || self.is_vehicle() && before.path_direction != Vec2::ZERO {
            mover.look_for_blockers(others, self.def.patience, &self.crowd, view);
        }
        self.complete_neighbours(mover, others, view);
        let unbent = avoidance.preferred_velocity;
        let mut wanted = unbent;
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
            wanted =
                Avoidance { before, state: avoidance, max_speed, horizon, is_blocked }.steer(others, on_mesh, view);
        }
        // A vehicle cannot sidestep, so one that is held up makes its own room.
        if self.is_vehicle()
            && avoidance.is_impeded
            && (mover.is_making_room || mover.trip.is_some_and(|trip| trip.progress.stalled_seconds > BLOCKED_SECONDS))
        {
            wanted = avoidance.preferred_velocity;
        }
        // Sampling would have one who stands run along ahead of a cart.
        if let Some((ground, location)) = floor.filter(|_| avoidance.is_idle())
            && let Some(step) = ground.step_out_of_the_way(location, mover.feet, view.me.shape.radius)
        {
            wanted = step.normalize_or_zero() * max_speed * DODGE_SHARE;
        }
        if !avoidance.is_impeded && !avoidance.is_idle() {
            let room = others.iter().fold(f32::INFINITY, |room, other| math::min(room, other.gap)) - ALONE_GAP;
            let seconds = math::min(room / (max_speed + FASTEST_OTHER), MAX_ALONE_SECONDS);
            mover.alone_until = view.now.plus((seconds / inertia.seconds) as u32);
        }
        // A bend in the preferred velocity, as for keeping right, is worked out on each tick.
        let can_keep = !self.is_vehicle() && (avoidance.is_impeded || wanted == unbent);
        let decision = can_keep.then(|| Decision::new(wanted, others, max_speed, inertia, view));
        mover.decision = decision.flatten().unwrap_or_default();
        wanted
    }

    /// Notes what each neighbour is to the mover, and adds the moving obstacles.
    #[inline]
    fn complete_neighbours(&self, mover: &Mover, others: &mut Neighbours<'a>, view: &View<'_>) {
        let chased_slot = mover.chased_slot();
        for other in others.iter_mut() {
            other.is_bypassed = mover.is_bypassing_slot(other.slot);
            other.is_chased = chased_slot == Some(other.slot);
        }
        if let Some(ground) = self.ground {
            add_moving_obstacles(ground, view, others);
        }
    }

    /// Brings the mover's velocity as near to `wanted` as its body and the limits allow. Returns a vehicle's new facing.
    #[inline]
    pub(super) fn accelerate(
        &self,
        mover: &mut Mover,
        wanted: Vec2,
        is_idle: bool,
        others: &[Neighbour<'_>],
        situation: &Situation<'_>,
        view: &View<'_>,
    ) -> Option<Vec3> {
        let Situation { here, floor, course, max_speed, inertia } = *situation;
        let current = mover.velocity;
        let facing = view.me.facing.flat();
        let reverse_speed = self.numbers[self.def.reverse];
        let speed = current.length();
        let mut limits = Limits::new();
        limits::add_neighbours(&mut limits, others, speed + inertia.budget(), inertia);
        // The mesh's edge is no wall where the path leaves by it.
        let leaves_mesh = mover.corners.last().is_some_and(|(corner, _)| corner.is_free);

        if self.is_vehicle() {
            let facing = facing.normalize_or(Vec2::NEG_Y);
            let turn_radius = self.numbers[self.def.turn_radius];
            let speed = current.dot(facing);
            let vehicle =
                Vehicle { turn_radius, reverse_speed, inertia, facing, speed, floor, others, limits: &limits };
            let target = Target {
                wanted,
                distance: course.to_steer_target,
                is_goal: mover.corners.len() == 1,
                leaves_mesh: leaves_mesh && course.is_lined_up,
            };
            let (velocity, turned) = vehicle.drive(target, &mut mover.is_making_room);
            mover.velocity = velocity;
            return (turned != facing).then_some(Vec3::new(turned.x, 0.0, turned.y));
        }

        let backwards = -wanted.dot(facing);
        let wanted = if backwards > reverse_speed { wanted * (reverse_speed / backwards) } else { wanted };
        mover.keep_to_line(&mut limits, here, inertia);
        let is_along = |velocity: Vec2| {
            velocity.perp_dot(course.heading).abs() <= STRAY_SHARE * max_speed && velocity.dot(course.heading) >= 0.0
        };
        let is_on_course =
            is_along(current) && is_along(wanted) && course.heading != Vec2::ZERO && !mover.leg.has_strayed;
        let look_ahead = if is_on_course && (leaves_mesh || course.to_steer_target > inertia.stopping_distance(speed)) {
            0.0
        } else if leaves_mesh {
            course.to_steer_target
        } else {
            f32::INFINITY
        };
        let footprint = floor.map(|(ground, location)| Footprint { ground, location, look_ahead });
        mover.velocity = limit_velocity(current, wanted, &mut limits, footprint, inertia);
        if is_idle && mover.velocity.length_squared() < REST_SPEED_SQUARED && speed <= inertia.budget() {
            mover.velocity = Vec2::ZERO;
        }
        None
    }

    /// Where the mover is, and where it would go from there. `None` while the game has its body.
    #[inline]
    fn set_course(&self, mover: &mut Mover, inertia: Inertia, view: &mut View<'_>) -> Option<Situation<'a>> {
        let observed = self.crowd.velocity_of(view.me, view);
        if mover.is_crossing(view) || mover.is_airborne {
            mover.response.restart(observed);
            return None;
        }
        let mut coast = Vec2::ZERO;
        if !view.is_distant() {
            mover.response.observe(mover.velocity, observed, self.numbers[self.def.acceleration], inertia.seconds);
            coast = mover.response.coast();
        }
        let gait_speed = |mover: &Mover| self.numbers[self.def.speeds[mover.gait as usize]];
        if mover.is_on_lift() {
            let (here, course) = mover.course_on_lift(coast, view)?;
            return Some(Situation { here, floor: None, course, max_speed: gait_speed(mover), inertia });
        }
        mover.notice_shut_door(self.device_states);
        let max_travel = gait_speed(mover) * mover.begin_update(view);
        match self.ground {
            Some(ground) => mover.track(ground, view, max_travel),
            None => mover.track_without_mesh(max_travel, view),
        }
        mover.watch_goal(self.ground, self.memory, view);
        let Some(ground) = self.ground else {
            mover.choose_gait(Moves::NONE);
            let here = mover.feet.flat() + coast;
            let max_speed = mover.capped(gait_speed(mover));
            return Some(Situation {
                here,
                floor: None,
                course: mover.follow_game_path(here, max_speed, view),
                max_speed,
                inertia,
            });
        };
        let coasted = |location| {
            if coast == Vec2::ZERO { location } else { ground.slide(location, ground.place(location) + coast) }
        };
        let location = mover.location.map(coasted);
        let here = location.map_or(mover.feet.flat() + coast, |location| ground.place(location));

        let mut needs = mover.location.map_or(mover.leg.needs, |location| ground.needs(location));
        if let Some(next) = mover.path().next().filter(|next| next.needs.contains(Moves::CROUCH))
            && next.position.flat().distance(here) < CROUCH_AHEAD
        {
            needs = needs | Moves::CROUCH;
        }
        if coast != Vec2::ZERO
            && let Some(location) = location
        {
            needs = needs | ground.needs(location);
        }
        mover.choose_gait(needs);
        let max_speed = mover.capped(gait_speed(mover));
        if ground.has_devices() {
            mover.look_for_device(ground, here, max_speed, self.device_states, view);
        }
        let mut course = Course::default();
        if !ground.has_links() || !mover.waits_for_link(ground, here, max_speed, &self.crowd, view) {
            let turn_radius = self.numbers[self.def.turn_radius];
            let keeps_right =
                turn_radius == 0.0 && self.crowd.avoidance_states[view.me.id.slot()].is_in_two_way_queue(view);
            course = mover.follow(&Follower { ground, here, location, max_speed, turn_radius, keeps_right }, view);
            if self.def.adjusts_from_walls && turn_radius == 0.0 {
                mover.follow_wall(&mut course, ground, view);
            }
        }
        // Passing a corner may have taken the mover off the mesh, or back on to it.
        let floor = mover.location.map(|own| (ground, location.unwrap_or(own)));
        mover.crossing.is_none().then_some(Situation { here, floor, course, max_speed, inertia })
    }
}

/// Fills in the stream that a mover on its way belongs to. One that does not look round keeps its last direction.
#[inline]
fn join_stream(
    mover: &Mover,
    avoidance: &mut AvoidanceState,
    before: &AvoidanceState,
    situation: &Situation<'_>,
    looks: bool,
    view: &View<'_>,
) {
    let Some(trip) = mover.trip.as_ref().filter(|trip| !trip.is_paused || mover.is_on_lift()) else { return };
    let Situation { here, course, max_speed, .. } = *situation;
    let is_setting_off = before.path_direction == Vec2::ZERO;
    avoidance.path_direction = if avoidance.is_idle() {
        Vec2::ZERO
    } else if !looks && !is_setting_off {
        before.path_direction
    } else if mover.is_on_lift() {
        course.heading
    } else {
        mover.path_direction(here)
    };
    avoidance.goal = trip.goal.flat();
    avoidance.awaits_path = mover.corners.is_empty();
    let is_flowing = is_setting_off || mover.velocity.dot(course.heading) > FLOWING_SHARE * max_speed;
    avoidance.last_flow = if is_flowing { view.world.tick } else { before.last_flow };
    if is_setting_off {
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

impl Mover {
    /// Takes the gait that the floor calls for, or else the move's own.
    fn choose_gait(&mut self, needs: Moves) {
        self.gait = match self.trip {
            _ if needs.contains(Moves::SWIM) => Gait::Swim,
            _ if needs.contains(Moves::CROUCH) || !self.crouched_by.is_empty() => Gait::Crouch,
            trip => trip.map_or(Gait::Walk, |trip| trip.def.gait),
        };
    }
}
