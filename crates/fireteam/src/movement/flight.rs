//! One tick of one flyer.
//!
//! It never takes a velocity unless the straight line in which it could then stop is clear, of the level and of the
//! lines of other flyers. Braking stays within the last such line. So there is always a safe choice, at any tick rate.

use smallvec::SmallVec;

use super::flock::{Other, Wing};
use super::spline;
use super::steering::WAITING;
use super::{AvoidanceState, Destination, Gait, MoveEnd, Mover, Steering};
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::View;
use crate::nav::{Air, Corner};

/// It flies at the chest of someone that it goes to: this many metres above the feet.
const CHEST: f32 = 1.3;
/// How many times a second it makes sure of its way, and looks round when it is idle.
const REVIEWS: f32 = 10.0;
/// How far it would let a turn carry it wide, in metres.
const SWING: f32 = 0.3;
/// It follows a point of its spline that is this many seconds ahead.
const LEAD: f32 = 0.35;

impl Steering<'_> {
    /// As [`take`](Self::take), for one who flies.
    pub(crate) fn fly(&self, mover: &mut Mover, air: Option<Air<'_>>, view: &mut View<'_>) -> (AvoidanceState, Tick) {
        let here = view.me.position;
        let seconds = view.update_seconds();
        let had_trip = mover.trip.is_some();
        let velocity = Vec3::new(mover.velocity.x, mover.climb, mover.velocity.y);
        mover.gait = mover.trip.map_or(Gait::Walk, |trip| trip.def.gait);
        let pace = self.numbers[self.def.speeds[mover.gait as usize]];
        let thrust = self.numbers[self.def.acceleration];
        let stride = velocity.length() * mover.begin_update(view);
        let before = std::mem::replace(&mut mover.feet, here);
        if before.distance(here) > 2.0 * stride + 4.0 * view.me.shape.radius {
            mover.discard_path();
        }
        mover.trip.iter_mut().for_each(|trip| trip.wants_path |= air.is_none());
        let (preferred_velocity, to_mark) =
            air.and_then(|air| self.course(mover, air, pace, thrust, view)).unwrap_or((Vec3::ZERO, f32::INFINITY));

        let stop = |velocity: Vec3| velocity * (seconds + velocity.length() / (2.0 * thrust));
        let mut others = SmallVec::<[Other; 12]>::new();
        if self.def.avoids && !view.is_distant() {
            let top_speed =
                self.def.speeds.iter().fold(velocity.length(), |top, speed| math::max(top, self.numbers[*speed]));
            self.crowd.flyers(stop(Vec3::X * top_speed).x, view, &mut others);
            if let Some(slot) = mover.quarry() {
                others.iter_mut().for_each(|other| other.mark_as_quarry(slot, |speed| stop(Vec3::X * speed).x, view));
            }
        }
        let wanted = others
            .iter()
            .fold(preferred_velocity, |wanted, other| other.give_room(wanted, preferred_velocity, to_mark, view))
            .clamp_length_max(pace);
        // One that the game has left in a wall has to be let out.
        let is_free = |air: &Air<'_>| air.is_clear(here, here, view.me.shape.radius);
        let is_safe = |velocity: &Vec3| {
            others.iter().all(|other| other.allows(here + stop(*velocity)))
                && air.is_none_or(|air| {
                    *velocity == Vec3::ZERO
                        || air.is_clear(here, here + stop(*velocity), view.me.shape.radius)
                        || !is_free(&air)
                })
        };
        let towards = |wanted: Vec3| velocity + (wanted - velocity).clamp_length_max(thrust * seconds);
        let (side, up) = wanted.normalize_or(Vec3::Y).any_orthonormal_pair();
        let swerves = [side, up, -side, -up].map(|aside| (wanted + aside * wanted.length()) / 2.0);
        let is_slow = velocity.length() < 0.3 * pace;
        let choices = [wanted, wanted / 3.0].into_iter().chain(swerves.into_iter().filter(|_| is_slow));
        let velocity = choices.map(towards).find(is_safe).unwrap_or(towards(Vec3::ZERO));
        let velocity = if preferred_velocity == Vec3::ZERO && velocity.length() < 0.02 { Vec3::ZERO } else { velocity };
        let velocity = velocity * mover.boost_past_rounding(before, velocity.length(), seconds);
        (mover.velocity, mover.climb) = (velocity.flat(), velocity.y);

        let is_held = !others.is_empty() && wanted != preferred_velocity;
        if let Some(trip) = mover.trip.as_mut().filter(|_| to_mark.is_finite()) {
            let is_changing_speed =
                preferred_velocity.length() < 0.9 * pace || preferred_velocity.distance(velocity) > thrust * seconds;
            trip.time_left -= if is_held || is_changing_speed { seconds * WAITING } else { seconds };
            let is_moving = trip.from.distance(here) > self.least_progress(pace, view.me.shape.radius);
            (trip.from, trip.progress.1) = if is_moving {
                (here, 0.0)
            } else {
                (trip.from, trip.progress.1 + if is_held { seconds / 10.0 } else { seconds })
            };
            let why = (trip.progress.1 > self.def.patience)
                .then_some(MoveEnd::Stuck)
                .or((trip.time_left <= 0.0).then_some(MoveEnd::TimedOut));
            why.into_iter().for_each(|why| mover.end(why, view));
        }
        let wing = Wing { velocity, stop: stop(velocity) - velocity * seconds, preferred_velocity, to_mark };
        let avoidance = AvoidanceState {
            wing: Some(wing),
            velocity: velocity.flat(),
            preferred_velocity: preferred_velocity.flat(),
            is_held,
            ..AvoidanceState::default()
        };
        (avoidance, if had_trip || velocity != Vec3::ZERO { view.now.plus(1) } else { view.next_staggered(REVIEWS) })
    }

    /// The velocity that it would have if it were alone, and how far it is to what it steers for.
    fn course(
        &self,
        mover: &mut Mover,
        air: Air<'_>,
        pace: f32,
        thrust: f32,
        view: &mut View<'_>,
    ) -> Option<(Vec3, f32)> {
        self.watch(mover, air, pace, view);
        let here = view.me.position;
        let seconds = view.update_seconds();
        let radius = view.me.shape.radius;
        let is_due = view.is_staggered_tick(REVIEWS);
        while let [.., (next, _), (corner, _)] = mover.corners[..] {
            let distance = corner.position.distance(here);
            if distance > 0.05
                && !((is_due || distance < 2.0) && air.is_clear(here, next.position, radius.midpoint(air.radius())))
            {
                break;
            }
            mover.corners.pop();
        }
        let (trip, &(corner, left)) = mover.trip.as_mut().zip(mover.corners.last())?;
        let offset = corner.position - here;
        let is_last = mover.corners.len() == 1;
        let distance = offset.length();
        trip.allow(distance + left, pace);
        trip.wants_path |= is_due
            && distance > radius
            && !air.is_clear(here, corner.position, radius)
            && air.is_clear(here, here, radius);

        let is_patrol = trip.def.to == Destination::Patrol;
        // A spline that is all in one place is a post.
        if is_patrol && is_last && distance <= 0.05 {
            return None;
        }
        let within = trip.stopping_distance(here);
        if distance + left <= within + 0.05 + math::resolution(here) && !is_patrol && (is_last || within > radius) {
            match trip
                .at_end
                .filter(|_| !trip.wants_path && trip.planned.is_some_and(|planned| planned.distance(trip.goal) < 0.5))
            {
                Some(why) => mover.end(why, view),
                None => trip.wants_path = true,
            }
            return None;
        }
        // It plans on half of its thrust, and keeps the rest for steering.
        let to_stop = if trip.def.brakes { distance + left - math::max(within - 0.1, 0.0) } else { f32::INFINITY };
        let chase = if is_last { trip.goal_recedes(here) } else { 0.0 };
        let stoppable = math::min((thrust * to_stop).sqrt(), to_stop / seconds) + chase;
        let mut speed = math::min(math::min(pace, stoppable), distance / seconds);
        if let [.., (next, _), _] = mover.corners[..] {
            let bend = 1.0 - (next.position - corner.position).normalize_or_zero().dot(offset.normalize_or_zero());
            speed = math::min(speed, (thrust * (distance + SWING / (4.0 * bend + 1e-3))).sqrt());
        }
        Some((offset.normalize_or_zero() * speed, distance))
    }

    /// Keeps up with where the goal is. It searches only for one that is not in a straight line.
    fn watch(&self, mover: &mut Mover, air: Air<'_>, pace: f32, view: &mut View<'_>) {
        let (Some(trip), here) = (&mut mover.trip, view.me.position) else { return };
        let goal = match trip.def.to {
            Destination::Patrol => mover.patrol.points.as_deref().and_then(|points| {
                let count = spline::samples(points);
                let nearest = || (0..count).min_by_key(|at| spline::at(points, *at).distance_squared(here).to_bits());
                let first = trip.sample.or_else(nearest)?;
                // Where the spline meets something, it makes for the next part that it can get to.
                let has_path_to = |point: Vec3| {
                    let ends = air.site(here).zip(air.site(point));
                    ends.is_some_and(|((_, own), (site, part))| site == point && own == part)
                };
                let is_ahead = |point: Vec3| {
                    point.distance(here) > math::max(LEAD * pace, 0.3)
                        && (Some(point) == trip.planned && !trip.wants_path
                            || has_path_to(point)
                            || air.is_clear(here, point, air.radius()))
                };
                let sample = (first..first + count)
                    .map(|at| at % count)
                    .find(|at| is_ahead(spline::at(points, *at)))
                    .unwrap_or(first % count);
                if trip.sample.replace(sample) != Some(sample) {
                    trip.time_left = math::max(trip.time_left, super::mover::ALLOWANCE.1);
                }
                Some(spline::at(points, sample))
            }),
            to @ (Destination::Actor(_) | Destination::Player(_)) => {
                to.locate(self.memory, view).map(|feet| feet + Vec3::Y * CHEST)
            }
            Destination::Point(point) => Some(point),
        };
        let Some(goal) = goal else { return mover.end(MoveEnd::TargetGone, view) };
        (trip.goal_velocity, trip.goal_age) = trip.def.to.motion(self.memory, view);
        if std::mem::replace(&mut trip.goal, goal) == goal && trip.planned.is_some() {
            return;
        }
        // Only a patrol leads it out of the airspaces, but once it is out it may go straight anywhere.
        let may_go_straight =
            trip.def.to == Destination::Patrol || air.is_inside(here, goal) || !air.is_inside(here, here);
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
            || trip.planned.is_none_or(|planned| planned.distance(goal) > math::max(0.4, 0.2 * left));
    }
}
