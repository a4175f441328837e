//! One update of one flyer.
//!
//! A flyer never takes a velocity unless its *stopping line*, the straight line in which it could then stop, is clear
//! of the level and of other flyers' stopping lines. Braking stays within the last such line. So there is always a safe
//! choice, at any tick rate.

use super::flock::{FlyerNeighbours, FlyerState};
use super::follow::{ARRIVAL_OVERLAP, AT_CORNER, GOAL_DRIFT_SHARE, STALE_GOAL};
use super::mover::{DEADLINE_SECONDS, is_teleport};
use super::progress::WAITING_SHARE;
use super::spline;
use super::steering::REST_SPEED;
use super::{AvoidanceState, Destination, Gait, MoveEnd, Mover, Steering};
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::View;
use crate::nav::{Air, Corner};

/// A flyer that goes to an actor makes for this many metres above the actor's feet. Lower brings it down among floor
/// clutter.
const CHEST_HEIGHT: f32 = 1.3;
/// How many times a second a flyer checks its path, and looks round when it is idle. More cuts corners sooner, and
/// costs sweeps.
const CHECK_RATE: f32 = 10.0;
/// How far a flyer lets a turn carry it wide, in metres. With less, it slows more for each corner.
const CORNER_OVERSHOOT: f32 = 0.3;
/// Keeps the speed limit finite at a corner that does not bend.
const BEND_EPSILON: f32 = 1e-3;
/// A patrol follows the point of its spline that is this many seconds ahead. More is smoother, and cuts the curves.
const SPLINE_LOOK_AHEAD: f32 = 0.35;
/// The point that a patrol follows is at least this many metres ahead. With less, a slow flyer brakes for each sample.
const MIN_SPLINE_LOOK_AHEAD: f32 = 0.3;
/// A flyer tries swerves only below this share of its top speed. With more, it veers where it should brake.
const SWERVE_SPEED_SHARE: f32 = 0.3;
/// A velocity that is not safe is tried again divided by this. Nearer to 1, the second try is seldom safe either.
const CAUTIOUS_DIVISOR: f32 = 3.0;
/// Within this many metres of a corner, a flyer tries to skip the corner on every update. More costs sweeps.
const LOOK_PAST_DISTANCE: f32 = 2.0;
/// Below this share of its top speed, a flyer is taken to be braking, which counts for little against its deadline.
/// With less, a winding path times out.
const CRUISING_SHARE: f32 = 0.9;
/// A flyer has this many times its patience while others impede it. With less, a queue at a window ends as stuck.
const IMPEDED_PATIENCE: f32 = 10.0;
/// A goal that has moved by less than this many metres keeps its path. Less means more searches.
const GOAL_DRIFT: f32 = 0.4;

/// Where a flyer would go if it were alone.
struct FlightCourse {
    preferred_velocity: Vec3,
    /// The distance to the corner that the flyer steers for. It is infinite if there is none.
    to_steer_target: f32,
}

impl FlightCourse {
    const HOVER: Self = Self { preferred_velocity: Vec3::ZERO, to_steer_target: f32::INFINITY };
}

impl Steering<'_> {
    /// Works out a flyer's velocity. Returns what others will see, and when the next update is due on the agent's
    /// clock.
    pub(super) fn fly(
        &self,
        mover: &mut Mover,
        air: Option<Air<'_>>,
        view: &mut View<'_>,
    ) -> (AvoidanceState, FlyerState, Tick) {
        let here = view.me.position;
        let seconds = view.update_seconds();
        let had_trip = mover.trip.is_some();
        let velocity = Vec3::new(mover.velocity.x, mover.climb, mover.velocity.y);
        mover.gait = mover.trip.map_or(Gait::Walk, |trip| trip.def.gait);
        let max_speed = mover.capped(self.numbers[self.def.speeds[mover.gait as usize]]);
        let acceleration = self.numbers[self.def.acceleration];
        let max_travel = velocity.length() * mover.begin_update(view);
        let before = std::mem::replace(&mut mover.feet, here);
        if is_teleport(before.distance(here), max_travel, view.me.shape.radius) {
            mover.discard_path();
        }
        if let Some(trip) = &mut mover.trip {
            trip.wants_path |= air.is_none();
        }
        let FlightCourse { preferred_velocity, to_steer_target } = air
            .and_then(|air| self.follow_flight_path(mover, air, max_speed, acceleration, view))
            .unwrap_or(FlightCourse::HOVER);
        let feelers = mover.feelers.as_mut().filter(|_| self.def.adjusts_from_walls);
        let preferred_velocity = feelers
            .zip(air)
            .map_or(preferred_velocity, |(feelers, air)| feelers.steer(preferred_velocity, acceleration, air, view));

        let stopping_line = |velocity: Vec3| velocity * (seconds + velocity.length() / (2.0 * acceleration));
        let mut others = FlyerNeighbours::new();
        if self.def.avoids && !view.is_distant() {
            let top_speed =
                self.def.speeds.iter().fold(velocity.length(), |top, speed| math::max(top, self.numbers[*speed]));
            self.crowd.flyers(stopping_line(Vec3::X * top_speed).x, view, &mut others);
            if let Some(slot) = mover.chased_slot() {
                for other in &mut others {
                    other.note_chased(slot, |speed| stopping_line(Vec3::X * speed).x, view);
                }
            }
        }
        let wanted = others
            .iter()
            .fold(preferred_velocity, |wanted, other| {
                other.give_room(wanted, preferred_velocity, to_steer_target, view)
            })
            .clamp_length_max(max_speed);
        // A flyer that the game has left in a wall has to be let out.
        let is_free = |air: &Air<'_>| air.is_clear(here, here, view.me.shape.radius);
        let is_safe = |velocity: &Vec3| {
            others.iter().all(|other| other.allows(here + stopping_line(*velocity)))
                && air.is_none_or(|air| {
                    *velocity == Vec3::ZERO
                        || air.is_clear(here, here + stopping_line(*velocity), view.me.shape.radius)
                        || !is_free(&air)
                })
        };
        let towards = |wanted: Vec3| velocity + (wanted - velocity).clamp_length_max(acceleration * seconds);
        let (side, up) = wanted.normalize_or(Vec3::Y).any_orthonormal_pair();
        let swerves = [side, up, -side, -up].map(|aside| (wanted + aside * wanted.length()) / 2.0);
        let is_slow = velocity.length() < SWERVE_SPEED_SHARE * max_speed;
        let choices = [wanted, wanted / CAUTIOUS_DIVISOR].into_iter().chain(swerves.into_iter().filter(|_| is_slow));
        let velocity = choices.map(towards).find(is_safe).unwrap_or(towards(Vec3::ZERO));
        let velocity =
            if preferred_velocity == Vec3::ZERO && velocity.length() < REST_SPEED { Vec3::ZERO } else { velocity };
        let velocity = velocity * mover.boost_past_rounding(before, velocity.length(), seconds);
        mover.velocity = velocity.flat();
        mover.climb = velocity.y;

        let is_impeded = !others.is_empty() && wanted != preferred_velocity;
        if let Some(trip) = mover.trip.as_mut().filter(|_| to_steer_target.is_finite()) {
            let is_changing_speed = preferred_velocity.length() < CRUISING_SHARE * max_speed
                || preferred_velocity.distance(velocity) > acceleration * seconds;
            let share = trip.share_at(view.me.velocity(view.world.tick).length());
            trip.time_left -= seconds * if is_impeded || is_changing_speed { WAITING_SHARE } else { share };
            let is_moving = trip.from.distance(here) > self.least_progress(max_speed, view.me.shape.radius);
            if is_moving {
                trip.from = here;
                trip.progress.stalled_seconds = 0.0;
            } else {
                trip.progress.stalled_seconds += if is_impeded { seconds / IMPEDED_PATIENCE } else { seconds };
            }
            if let Some(why) = trip.failure(self.def.patience) {
                mover.end(why, view);
            }
        }
        let flyer = FlyerState {
            velocity,
            stopping_line: stopping_line(velocity) - velocity * seconds,
            preferred_velocity,
            to_steer_target,
        };
        let avoidance = AvoidanceState {
            is_flying: true,
            velocity: velocity.flat(),
            preferred_velocity: preferred_velocity.flat(),
            is_impeded,
            ..AvoidanceState::default()
        };
        let next = if had_trip || velocity != Vec3::ZERO { view.now.plus(1) } else { view.next_staggered(CHECK_RATE) };
        (avoidance, flyer, next)
    }

    /// Advances a flyer along its path, which may end the move. `None` if the flyer has nowhere to go.
    fn follow_flight_path(
        &self,
        mover: &mut Mover,
        air: Air<'_>,
        max_speed: f32,
        acceleration: f32,
        view: &mut View<'_>,
    ) -> Option<FlightCourse> {
        self.watch_flight_goal(mover, air, max_speed, view);
        let here = view.me.position;
        let seconds = view.update_seconds();
        let radius = view.me.shape.radius;
        let is_due = view.is_staggered_tick(CHECK_RATE);
        while let [.., (next, _), (corner, _)] = mover.corners[..] {
            let distance = corner.position.distance(here);
            let can_skip = || {
                (is_due || distance < LOOK_PAST_DISTANCE)
                    && air.is_clear(here, next.position, radius.midpoint(air.radius()))
            };
            if distance > AT_CORNER && !can_skip() {
                break;
            }
            mover.corners.pop();
        }
        let trip = mover.trip.as_mut()?;
        let &(corner, left) = mover.corners.last()?;
        let offset = corner.position - here;
        let is_last = mover.corners.len() == 1;
        let distance = offset.length();
        trip.allow(distance + left, max_speed);
        trip.wants_path |= is_due
            && distance > radius
            && !air.is_clear(here, corner.position, radius)
            && air.is_clear(here, here, radius);

        let is_patrol = trip.def.to == Destination::Patrol;
        // A flyer whose spline is all in one place hovers there.
        if is_patrol && is_last && distance <= AT_CORNER {
            return None;
        }
        let within = trip.stopping_distance(here);
        if distance + left <= within + AT_CORNER + math::resolution(here) && !is_patrol && (is_last || within > radius)
        {
            let is_current =
                !trip.wants_path && trip.planned.is_some_and(|planned| planned.distance(trip.goal) < STALE_GOAL);
            match trip.at_end.filter(|_| is_current) {
                Some(why) => mover.end(why, view),
                None => trip.wants_path = true,
            }
            return None;
        }
        // The flyer plans to brake with half of its acceleration, and keeps the rest for steering.
        let to_stop =
            if trip.def.brakes { distance + left - math::max(within - ARRIVAL_OVERLAP, 0.0) } else { f32::INFINITY };
        let chase = if is_last { trip.goal_recedes(here) } else { 0.0 };
        let stoppable = math::min((acceleration * to_stop).sqrt(), to_stop / seconds) + chase;
        let mut speed = math::min(math::min(max_speed, stoppable), distance / seconds);
        if let [.., (next, _), _] = mover.corners[..] {
            let bend = 1.0 - (next.position - corner.position).normalize_or_zero().dot(offset.normalize_or_zero());
            speed =
                math::min(speed, (acceleration * (distance + CORNER_OVERSHOOT / (4.0 * bend + BEND_EPSILON))).sqrt());
        }
        Some(FlightCourse { preferred_velocity: offset.normalize_or_zero() * speed, to_steer_target: distance })
    }

    /// Keeps up with where a flyer's goal is. A search is asked for only if the straight line to the goal is not clear.
    fn watch_flight_goal(&self, mover: &mut Mover, air: Air<'_>, max_speed: f32, view: &mut View<'_>) {
        let Some(trip) = &mut mover.trip else { return };
        let here = view.me.position;
        let goal = match trip.def.to {
            Destination::Patrol => mover.patrol.as_ref().and_then(|patrol| patrol.points()).and_then(|points| {
                let count = spline::samples(points);
                let nearest = || (0..count).min_by_key(|at| spline::at(points, *at).distance_squared(here).to_bits());
                let first = trip.sample.or_else(nearest)?;
                // Where the spline meets the level, the flyer makes for the next part that it can get to.
                let has_path_to = |point: Vec3| {
                    let ends = air.site(here).zip(air.site(point));
                    ends.is_some_and(|((_, own), (site, part))| site == point && own == part)
                };
                let is_ahead = |point: Vec3| {
                    point.distance(here) > math::max(SPLINE_LOOK_AHEAD * max_speed, MIN_SPLINE_LOOK_AHEAD)
                        && (Some(point) == trip.planned && !trip.wants_path
                            || has_path_to(point)
                            || air.is_clear(here, point, air.radius()))
                };
                let sample = (first..first + count)
                    .map(|at| at % count)
                    .find(|at| is_ahead(spline::at(points, *at)))
                    .unwrap_or(first % count);
                if trip.sample.replace(sample) != Some(sample) {
                    trip.time_left = math::max(trip.time_left, DEADLINE_SECONDS);
                }
                Some(spline::at(points, sample))
            }),
            to @ (Destination::Actor(_) | Destination::Player(_)) => {
                to.locate(self.memory, view).map(|feet| feet + Vec3::Y * CHEST_HEIGHT)
            }
            Destination::Point(point) => Some(point),
        };
        let Some(goal) = goal else { return mover.end(MoveEnd::TargetGone, view) };
        trip.goal_motion = trip.def.to.motion(self.memory, view);
        if std::mem::replace(&mut trip.goal, goal) == goal && trip.planned.is_some() {
            return;
        }
        // Only a patrol leads a flyer out of the airspaces.
        let may_go_straight = trip.def.to == Destination::Patrol || air.keeps_inside(here, goal);
        if may_go_straight && air.is_clear(here, goal, air.radius()) {
            trip.planned = Some(goal);
            trip.at_end = Some(MoveEnd::Arrived);
            trip.wants_path = false;
            trip.is_rerouted = true;
            mover.corners.clear();
            return mover.corners.push((Corner::at(goal), 0.0));
        }
        let left = mover.corners.last().map_or(0.0, |(corner, left)| left + corner.position.distance(here));
        trip.wants_path |= trip.def.to == Destination::Patrol
            || trip
                .planned
                .is_none_or(|planned| planned.distance(goal) > math::max(GOAL_DRIFT, GOAL_DRIFT_SHARE * left));
    }
}
