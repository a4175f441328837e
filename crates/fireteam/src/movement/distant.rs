//! Keeps distant walkers apart, at a fraction of the cost of steering round each other.
//!
//! An update covers a long stride, and only its end is kept clear. A walker stays behind those who are ahead of it in its
//! stream, and stops short of or beyond those who stand. Two who are going opposite ways pass through each other.

use glam::Vec2;

use super::crowd::Neighbour;
use super::steering::Situation;
use super::{AvoidanceState, Mover};
use crate::base::math;
use crate::host::View;

/// The gap that a distant walker leaves, in metres. With less, a neighbour's turn ends in an overlap.
const GAP: f32 = 0.05;
/// One who stands clear of others looks again after this many seconds. Those who move do the avoiding.
const ALONE_SECONDS: f32 = 2.0;
/// One who has got nowhere for this many seconds stops queueing, in case the queue is a ring.
const QUEUE_SECONDS: f32 = 1.0;
/// The cosines and sines of the turns that are tried each way when the way ahead is taken: 25°, 50° and 75°.
const TURNS: [(f32, f32); 3] = [(0.906, 0.423), (0.643, 0.766), (0.259, 0.966)];
/// A turn must gain this many metres more than going straight. With less, a crowd at its goal never settles.
const WORTH_A_TURN: f32 = 0.05;

/// One distant walker's choice of stride.
struct Stride<'a> {
    own: &'a AvoidanceState,
    slot: u32,
    here: Vec2,
    others: &'a [Neighbour<'a>],
    seconds: f32,
    /// The stride at its top speed.
    longest: f32,
    /// Whether it waits behind those who have other goals.
    queues: bool,
}

impl Mover {
    /// The velocity that a distant walker would like among its neighbours.
    pub(super) fn keep_apart(
        &mut self,
        avoidance: &mut AvoidanceState,
        others: &[Neighbour<'_>],
        situation: &Situation<'_>,
        view: &View<'_>,
    ) -> Vec2 {
        let seconds = situation.inertia.seconds;
        // One who stands is not moved by those who pass through it.
        let is_parted_from = |other: &&Neighbour<'_>| {
            other.gap < 0.0 && (!avoidance.is_idle() || other.avoidance.is_none_or(AvoidanceState::is_idle))
        };
        let apart: Vec2 =
            others.iter().filter(is_parted_from).map(|other| other.direction * (other.gap - GAP) / 2.0).sum();
        let end = if avoidance.is_idle() {
            if apart == Vec2::ZERO && others.iter().all(|other| other.velocity == Vec2::ZERO) {
                self.alone_until = view.after(ALONE_SECONDS);
            }
            apart
        } else {
            let shown = others.iter().filter_map(|other| other.avoidance).filter(|theirs| !theirs.is_idle());
            avoidance.last_flow = shown.fold(avoidance.last_flow, |latest, theirs| latest.max(theirs.last_flow));
            let queues = self.trip.is_none_or(|trip| trip.progress.stalled_seconds < QUEUE_SECONDS);
            let longest = situation.max_speed * seconds;
            Stride { longest, own: avoidance, slot: view.me.id.index, here: situation.here, others, seconds, queues }
                .best(situation)
                + apart
        };
        avoidance.is_impeded = end != avoidance.preferred_velocity * seconds;
        if avoidance.is_impeded {
            (end / seconds).clamp_length_max(situation.max_speed)
        } else {
            avoidance.preferred_velocity
        }
    }
}

impl Stride<'_> {
    /// The clear stride that ends nearest to the steer target.
    fn best(&self, situation: &Situation<'_>) -> Vec2 {
        let whole = self.own.preferred_velocity * self.seconds;
        let length = whole.length();
        let ahead = whole / length;
        let straight = self.clear_length(ahead, length);
        if straight == length {
            return whole;
        }
        let target = ahead * math::min(situation.course.to_steer_target, 2.0 * length);
        let mut best = ahead * straight;
        let mut to_beat = best.distance(target) - WORTH_A_TURN;
        for (cos, sin) in TURNS.into_iter().flat_map(|(cos, sin)| [(cos, sin), (cos, -sin)]) {
            let direction = ahead * cos + ahead.perp() * sin;
            let most = self.own_share(direction, math::min(length, target.dot(direction)));
            let end = direction * self.clear_length(direction, most);
            let is_on_mesh =
                || situation.floor.is_none_or(|(ground, location)| ground.wall_along(location, end).is_none());
            if end.distance(target) < to_beat && is_on_mesh() {
                to_beat = end.distance(target);
                best = end;
            }
        }
        best
    }

    /// How much of a turned stride keeps to the walker's own half of the gap to each who moves. They cannot foresee the turn.
    fn own_share(&self, direction: Vec2, whole: f32) -> f32 {
        let moving = self.others.iter().filter(|other| other.avoidance.is_some_and(|theirs| !theirs.is_idle()));
        moving.fold(whole, |length, other| {
            let closing = other.direction.dot(direction);
            let room = math::max(other.gap, 0.0) / 2.0;
            if closing * length > room { room / closing } else { length }
        })
    }

    /// How much of a stride can be taken.
    fn clear_length(&self, direction: Vec2, whole: f32) -> f32 {
        let mut length = whole;
        // The furthest come first, since stopping short of one may end in a nearer one.
        for other in self.others.iter().rev() {
            let stride = other.avoidance.map_or(Vec2::ZERO, |theirs| theirs.preferred_velocity * self.seconds);
            let is_queued_behind = self.is_behind(other);
            if !is_queued_behind && stride != Vec2::ZERO {
                continue;
            }
            let reach = other.offset.length() - other.gap + GAP;
            for centre in [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| other.offset + stride * share) {
                let along = centre.dot(direction);
                let aside = centre.perp_dot(direction);
                if along <= 0.0 || aside.abs() >= reach {
                    continue;
                }
                let half_chord = (reach * reach - aside * aside).sqrt();
                // One who cannot be passed in one stride is walked through.
                let ends_inside = length < along + half_chord && 2.0 * half_chord < self.longest;
                if is_queued_behind || ends_inside {
                    length = math::min(length, math::max(along - half_chord, 0.0));
                }
            }
        }
        length
    }

    /// Whether the neighbour is ahead of this walker in its stream, or has got nearer to the same goal.
    fn is_behind(&self, other: &Neighbour<'_>) -> bool {
        let Some(theirs) = other.avoidance else { return false };
        let lead = if theirs.shares_goal_with(self.own) && theirs.is_idle() {
            1.0
        } else if theirs.path_direction.dot(self.own.path_direction) > 0.0 {
            other.offset.dot(theirs.path_direction + self.own.path_direction)
        } else if theirs.shares_goal_with(self.own) {
            self.here.distance(self.own.goal) - (self.here + other.offset).distance(theirs.goal)
        } else {
            return false;
        };
        (self.queues || theirs.shares_goal_with(self.own)) && (lead > 0.0 || lead == 0.0 && other.slot > self.slot)
    }
}
