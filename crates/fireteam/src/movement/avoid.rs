//! Who gives way to whom, and how.
//!
//! Those who are going the same way are a stream, and queue. Of two streams that meet, the one whose turn began later
//! goes on, and the other keeps out of its lane. One who has been held up for a whole turn begins a new one, which
//! spreads through its stream. In a passage, all keep to the right.
//! Those who stand idle are walked round, and step aside only when that cannot be done.

use glam::Vec2;
use smallvec::SmallVec;

use super::crowd::{AvoidanceState, Neighbour};
use crate::base::math;
use crate::base::rng::Rng;
use crate::base::time::Tick;
use crate::host::View;

/// How long a stream keeps the right of way against another, in seconds.
const TURN: f32 = 15.0;
/// After this many seconds in which nobody has got on, a turn is not worth keeping.
const JAM: f32 = 1.0;
/// A passage is a place where the mesh is less than this many radii wide.
const PASSAGE: f32 = 7.0;
/// Two are in one stream if the cosine between their general directions is above this.
const SAME_WAY: f32 = 0.5;
/// Below this they are opposed. In between, they are in one stream if they were already.
const HEAD_ON: f32 = -0.3;
/// The seconds for which the way must be clear before one who has stood aside sets off again.
const LULL: f32 = 0.5;
/// How far ahead a collision matters, in seconds.
const HORIZON: f32 = 1.2;
/// How far ahead a way of getting round someone must be clear of walls, in seconds.
pub(super) const WALL_HORIZON: f32 = 0.25;
/// The space that it tries to leave in passing, in metres.
const MARGIN: f32 = 0.1;
/// One who gives way backs off to the first of these gaps, and closes up to the second. Between them it can rest.
const COMFORT: (f32, f32) = (0.08, 0.16);
/// Two whose gap is less than this push each other apart.
const OVERLAP: f32 = -0.01;
/// Two whose gap is less than this are touching.
const TOUCHING: f32 = 0.02;
/// The seconds in which a gap is closed or opened.
const EASE: f32 = 0.12;
/// One who is being pushed is wedged if walls let it yield less than this share of what is asked.
const WEDGED: f32 = 0.5;
/// The urgency of one who is in the lane of another with the right of way.
const URGENT: u8 = 24;
/// What a change of velocity costs, beside a departure from the wish. More is smoother, and slower to react.
const INERTIA: f32 = 0.4;
/// What backing away down the lane of those who are coming costs, likewise.
const FLIGHT: f32 = 1.0;
/// The cosines and sines of the turns that are tried each way: 10°, 22°, 38°, 58°, 85°, 115° and 150°.
const TURNS: [(f32, f32); 7] =
    [(0.985, 0.174), (0.927, 0.375), (0.788, 0.616), (0.53, 0.848), (0.087, 0.996), (-0.423, 0.906), (-0.866, 0.5)];
const CANDIDATES: usize = 4 * TURNS.len() + 6;

/// Someone to steer clear of.
struct Threat {
    offset: Vec2,
    velocity: Vec2,
    /// The square of the distance, less that of the nearest that it should come.
    room: f32,
}

impl Threat {
    fn new(other: &Neighbour<'_>, velocity: Vec2) -> Self {
        let distance = other.offset.length();
        // Inside the margin, it is coming any nearer that counts.
        let nearest = math::max(math::min(distance - other.gap + MARGIN, distance - 0.03), 0.0);
        Self { offset: other.offset, velocity, room: distance * distance - nearest * nearest }
    }

    /// One over the seconds to a collision, or zero.
    fn imminence(&self, velocity: Vec2) -> f32 {
        let relative = velocity - self.velocity;
        let closing = relative.dot(self.offset);
        let spare = closing * closing - relative.length_squared() * self.room;
        let root = math::max(spare, 0.0).sqrt();
        // With no branch round the division, many velocities can be tried at once.
        let imminence = (closing + root) / (self.room + 0.1 * (closing + root));
        if (closing > 0.0) & (spare > 0.0) { imminence } else { 0.0 }
    }
}

/// One mover's choice of velocity, for one tick.
pub(super) struct Avoidance<'a> {
    /// What it showed last, and what it will show now. That has its wish.
    pub(super) before: &'a AvoidanceState,
    pub(super) avoidance: &'a mut AvoidanceState,
    pub(super) pace: f32,
    /// The seconds before it stops.
    pub(super) horizon: f32,
    /// Whether it has been casting about for a way past someone for long enough, and should stand and wait.
    pub(super) is_baffled: bool,
}

impl Avoidance<'_> {
    /// The velocity that it would like among these neighbours. `on_mesh` says what walls leave of a velocity.
    pub(super) fn steer(&mut self, others: &[Neighbour<'_>], on_mesh: impl Fn(Vec2) -> Vec2, view: &View<'_>) -> Vec2 {
        self.keep_right(others, &on_mesh, view);
        let now = view.world.tick;
        let preferred_velocity = self.avoidance.preferred_velocity;
        let bar = 1.0 / (math::min(self.horizon, HORIZON) + 0.1);
        let mut threats = SmallVec::<[Threat; 10]>::new();
        let mut meets_idle = false;
        let mut is_opposed = false;
        for other in others {
            if let Some(theirs) = other.avoidance {
                self.avoidance.last_change = self.avoidance.last_change.max(theirs.last_change);
                if other.gap < 1.5 {
                    self.avoidance.last_flow = self.avoidance.last_flow.max(theirs.last_flow);
                }
                // Two who walk along either side of a wall to one door go the same way, and are no stream.
                let is_joined = || on_mesh(other.offset / WALL_HORIZON) == other.offset / WALL_HORIZON;
                if theirs.turn > self.avoidance.turn && self.is_in_stream_with(theirs) && is_joined() {
                    self.avoidance.turn = theirs.turn;
                }
            }
            let Some(velocity) = self.threat(other, view) else { continue };
            let threat = Threat::new(other, velocity);
            if threat.imminence(preferred_velocity) > bar {
                self.avoidance.is_held = true;
                meets_idle |=
                    other.avoidance.is_some_and(|theirs| theirs.is_idle() && !theirs.shares_goal_with(self.avoidance));
                is_opposed |= other
                    .avoidance
                    .is_some_and(|theirs| theirs.path_direction.dot(self.avoidance.path_direction) < HEAD_ON);
            }
            if threat.imminence(Vec2::ZERO) > 1.5 {
                self.avoidance.urgency = URGENT;
            }
            threats.push(threat);
        }

        let mut velocity = if self.avoidance.is_held {
            self.best_of_many(preferred_velocity, &threats, bar, &on_mesh)
        } else {
            preferred_velocity
        };
        let is_stopped = velocity.dot(preferred_velocity) < 0.5 * preferred_velocity.length_squared();
        if is_stopped && (is_opposed || self.is_baffled) {
            self.avoidance.waits_until = now.plus(view.world.rate.ticks(LULL));
        }
        if self.avoidance.is_idle() && self.avoidance.is_held {
            self.avoidance.waits_until = now.plus(view.world.rate.ticks(3.0 * LULL));
        }
        if now < self.avoidance.waits_until && !threats.is_empty() {
            velocity = self.best_of_many(Vec2::ZERO, &threats, bar, &on_mesh);
            self.avoidance.is_held = true;
        }
        let in_the_way = |other: &Neighbour<'_>| {
            other.avoidance.is_some_and(AvoidanceState::is_idle)
                && other.gap < 1.0
                && Threat::new(other, Vec2::ZERO).imminence(preferred_velocity) > bar
        };
        // A gap that looks wide enough may turn out not to be.
        let has_stalled = self.before.velocity.dot(preferred_velocity) < 0.15 * preferred_velocity.length_squared()
            && view.world.rate.seconds(now.since(self.avoidance.set_off)) > 0.5;
        let is_wedged_on = |other: &Neighbour<'_>| {
            let is_idle =
                other.avoidance.is_some_and(|theirs| theirs.is_idle() && !theirs.shares_goal_with(self.avoidance));
            is_idle && other.gap < TOUCHING && other.direction.dot(preferred_velocity) > 0.0
        };
        meets_idle |= has_stalled && others.iter().any(is_wedged_on);
        if meets_idle && (is_stopped || has_stalled) || now < self.before.presses_until && others.iter().any(in_the_way)
        {
            self.avoidance.presses_until = now.plus(view.world.rate.ticks(0.6));
        }
        let is_standing = self.before.velocity.length() < 0.2 * self.pace;
        let waited = view.world.rate.seconds(now.since(self.avoidance.last_change.max(self.avoidance.set_off)));
        let is_turn_up = is_stopped && is_standing && is_opposed && waited > TURN;
        if is_turn_up || self.breaks_jam(others, view) {
            self.avoidance.turn = (now, view.me.id.index);
            self.avoidance.last_change = now;
        }
        // Trying to break a jam does not count as getting on, so one that cannot be broken ends its moves as stuck.
        if is_turn_up {
            self.avoidance.last_flow = now;
        }

        let overlapping = others.iter().filter(|other| other.gap < OVERLAP);
        let parting: Vec2 = overlapping.map(|other| other.direction * ((other.gap - 0.03) / EASE)).sum();
        if parting != Vec2::ZERO {
            self.avoidance.urgency = URGENT;
        }
        self.keep_distance(velocity + parting, others, &on_mesh, view).clamp_length_max(self.pace)
    }

    /// In a passage that is used both ways, bears to the right, so that lanes form if there is room for two.
    fn keep_right(&mut self, others: &[Neighbour<'_>], on_mesh: impl Fn(Vec2) -> Vec2, view: &View<'_>) {
        let now = view.world.tick;
        let preferred_velocity = self.avoidance.preferred_velocity;
        let avoidance = &mut *self.avoidance;
        for theirs in others.iter().filter_map(|other| other.avoidance) {
            let is_opposed = theirs.path_direction.dot(avoidance.path_direction) < HEAD_ON;
            avoidance.last_opposed = avoidance.last_opposed.max(if is_opposed { now } else { theirs.last_opposed });
        }
        if avoidance.is_idle()
            || avoidance.last_opposed == Tick::default()
            || view.world.rate.seconds(now.since(avoidance.last_opposed)) > 2.0
        {
            return;
        }
        let across = preferred_velocity.normalize().perp() * (PASSAGE * view.me.shape.radius / WALL_HORIZON);
        let room = |way: Vec2| on_mesh(way).dot(way) / way.length_squared();
        let right = room(across);
        if right < 1.0 && right + room(-across) < 1.0 {
            avoidance.preferred_velocity = (preferred_velocity
                + preferred_velocity.perp() * math::min(4.0 * right, 0.6))
            .clamp_length_max(preferred_velocity.length());
        }
    }

    /// Where those who are in each other's way have all come to a stop, each in turn tries taking the lead.
    fn breaks_jam(&self, others: &[Neighbour<'_>], view: &View<'_>) -> bool {
        let began = self.avoidance.last_flow.max(self.avoidance.last_change);
        let jammed = view.world.rate.seconds(view.world.tick.since(began));
        let is_crossed = |other: &Neighbour<'_>| {
            other.gap < 0.5
                && self.avoidance.preferred_velocity.dot(other.direction) > 0.0
                && other.avoidance.is_some_and(|theirs| theirs.preferred_velocity.dot(other.direction) < 0.0)
        };
        let draw = || Rng::new(began.0.into(), view.me.id).unit();
        !self.avoidance.is_idle() && jammed > JAM && jammed > JAM + draw() && others.iter().any(is_crossed)
    }

    /// What is left of a velocity after queueing behind, and being pushed by, those who are near.
    fn keep_distance(
        &mut self,
        wanted: Vec2,
        others: &[Neighbour<'_>],
        on_mesh: impl Fn(Vec2) -> Vec2,
        view: &View<'_>,
    ) -> Vec2 {
        // The nearest comes last, and so counts most.
        let near = others.iter().rev().filter(|other| (OVERLAP..1.0).contains(&other.gap));
        let mut limits = SmallVec::<[_; 10]>::new();
        near.for_each(|other| limits.push((other.direction, self.approach(other, view))));
        let obey = |velocity: Vec2| {
            limits.iter().chain(&limits).fold(velocity, |velocity, (direction, most)| {
                velocity - *direction * math::max(velocity.dot(*direction) - most, 0.0)
            })
        };
        let allowed = obey(wanted);
        if allowed == wanted {
            return wanted;
        }
        self.avoidance.is_held = true;
        // One who is pushed against a door post has to back along it. Pressing on would wedge both in the doorway.
        let pushed = obey(Vec2::ZERO);
        if pushed != Vec2::ZERO && on_mesh(allowed).dot(pushed) < WEDGED * pushed.length_squared() {
            return pushed;
        }
        if !others
            .iter()
            .any(|other| other.gap < 1.0 && other.avoidance.is_some_and(|theirs| self.is_behind(other, theirs, view)))
        {
            return allowed;
        }
        // Edging sideways for little gain is what makes a crowd seethe.
        let gain = (allowed - pushed).dot(wanted) / (wanted.length() * (allowed - pushed).length() + 1e-6);
        pushed + (allowed - pushed) * (3.0 * gain - 0.8).clamp(0.0, 1.0)
    }

    /// Whether it, and not the other, has only just begun a turn. `None` if neither has.
    fn leads(&self, other: &Neighbour<'_>, theirs: &AvoidanceState, view: &View<'_>) -> Option<bool> {
        let (began, by) = self.before.turn.max(theirs.turn);
        let is_new = began != Tick::default() && view.world.rate.seconds(view.world.tick.since(began)) < JAM;
        (is_new && (by == view.me.id.index || by == other.slot)).then_some(by != other.slot)
    }

    fn is_in_stream_with(&self, theirs: &AvoidanceState) -> bool {
        let agreement = self.avoidance.path_direction.dot(theirs.path_direction);
        if self.before.turn == theirs.turn && !theirs.is_idle() {
            return agreement > HEAD_ON;
        }
        // At a hairpin, two whose general direction is the same can be face to face.
        agreement > SAME_WAY && self.before.preferred_velocity.dot(theirs.preferred_velocity) > 0.0
    }

    fn is_behind(&self, other: &Neighbour<'_>, theirs: &AvoidanceState, view: &View<'_>) -> bool {
        // Two who close on a door from either side have wishes that cancel out.
        let device_state = |avoidance: &AvoidanceState| {
            avoidance.preferred_velocity.normalize_or_zero() + avoidance.path_direction / 2.0
        };
        let lead = other.offset.dot(device_state(self.before) + device_state(theirs));
        self.is_in_stream_with(theirs)
            && self
                .leads(other, theirs, view)
                .map_or(lead > 0.0 || lead == 0.0 && other.slot > view.me.id.index, |leads| !leads)
    }

    /// For two who are not in one stream.
    fn has_right_of_way(&self, other: &Neighbour<'_>, theirs: &AvoidanceState, view: &View<'_>) -> bool {
        // Within one turn, any fixed direction will do to tell two streams apart.
        let device_state = |avoidance: &AvoidanceState| avoidance.path_direction.dot(Vec2::new(0.92, 0.39));
        self.leads(other, theirs, view).unwrap_or(
            (self.before.turn, device_state(self.before), view.me.id.index)
                > (theirs.turn, device_state(theirs), other.slot),
        )
    }

    /// The velocity to expect of someone whom it must steer clear of.
    fn threat(&self, other: &Neighbour<'_>, view: &View<'_>) -> Option<Vec2> {
        let now = view.world.tick;
        let is_idle = self.avoidance.is_idle();
        match other.avoidance {
            _ if other.is_bypassed && other.velocity == Vec2::ZERO => None,
            None => (!is_idle || !other.is_enemy && other.gap < 0.5).then_some(other.velocity),
            Some(theirs) if is_idle => (now < theirs.presses_until && !theirs.is_idle())
                .then(|| theirs.preferred_velocity.clamp_length_max(0.7 * self.pace)),
            Some(theirs) if theirs.is_idle() => (now >= self.before.presses_until).then_some(other.velocity),
            Some(theirs) if self.is_in_stream_with(theirs) => {
                let is_slower = theirs.preferred_velocity.length() < 0.8 * self.avoidance.preferred_velocity.length();
                (is_slower && other.offset.dot(self.avoidance.preferred_velocity) > 0.0).then_some(other.velocity)
            }
            Some(theirs) => (!self.has_right_of_way(other, theirs, view)).then_some(theirs.preferred_velocity),
        }
    }

    /// The fastest that it should close on someone near. Below zero, it is being pushed away.
    fn approach(&mut self, other: &Neighbour<'_>, view: &View<'_>) -> f32 {
        let is_idle = self.avoidance.is_idle();
        let receding = other.velocity.dot(other.direction);
        let comfort = other.avoidance.and_then(|theirs| match (is_idle, theirs.is_idle()) {
            // The one with the right of way leaves some room too, or it could wedge the other in a doorway.
            (false, false) if !self.is_in_stream_with(theirs) => {
                Some(if self.has_right_of_way(other, theirs, view) { (0.05, 0.05) } else { (COMFORT.1, 0.2) })
            }
            (true, false) if view.world.tick < theirs.presses_until => Some(COMFORT),
            (false, true) if view.world.tick < self.before.presses_until => None,
            _ if theirs.urgency != self.before.urgency => (theirs.urgency > self.before.urgency).then_some(COMFORT),
            (false, false) => self.is_behind(other, theirs, view).then_some(COMFORT),
            _ => None,
        });
        let Some(((least, most), theirs)) = comfort.zip(other.avoidance) else {
            return math::max(receding, 0.0) + (other.gap - OVERLAP) / EASE;
        };
        if other.gap < most {
            self.avoidance.urgency = self.avoidance.urgency.max(theirs.urgency.saturating_sub(1));
        }
        math::max(receding + (other.gap - most) / EASE, math::min(receding + (other.gap - least) / EASE, 0.0))
    }

    fn best_of_many(
        &self,
        preferred_velocity: Vec2,
        threats: &[Threat],
        bar: f32,
        on_mesh: impl Fn(Vec2) -> Vec2,
    ) -> Vec2 {
        let present = self.before.velocity;
        let scale = 1.0 / math::max(self.pace, 0.01);
        // One who has nowhere to go takes its bearings from whoever is coming.
        let ahead =
            preferred_velocity.try_normalize().or(threats[0].velocity.try_normalize()).unwrap_or(Vec2::X) * self.pace;
        let mut candidates = [Vec2::ZERO; CANDIDATES];
        candidates[1..6].copy_from_slice(&[preferred_velocity, present, preferred_velocity / 2.0, -ahead, ahead]);
        for (four, (cos, sin)) in candidates[6..].chunks_exact_mut(4).zip(TURNS) {
            let right = ahead * cos + ahead.perp() * sin;
            let left = ahead * cos - ahead.perp() * sin;
            four.copy_from_slice(&[right, right / 2.0, left, left / 2.0]);
        }
        let oncoming = threats.iter().map(|threat| threat.velocity).sum::<Vec2>().normalize_or_zero();
        let oncoming = if oncoming.dot(self.avoidance.preferred_velocity) > 0.0 { Vec2::ZERO } else { oncoming };
        let effort = |velocity: Vec2| {
            // Running on ahead of someone is a last resort. A slight liking for the right settles which side to pass on.
            (velocity.distance(preferred_velocity)
                + FLIGHT * math::max(velocity.dot(oncoming), 0.0)
                + INERTIA * velocity.distance(present)
                - 0.02 * ahead.perp_dot(velocity) * scale)
                * scale
        };
        let mut dangers = [bar; CANDIDATES];
        for threat in threats {
            for (danger, velocity) in dangers.iter_mut().zip(&candidates) {
                *danger = math::max(*danger, threat.imminence(*velocity));
            }
        }
        let mut costs: [f32; CANDIDATES] = std::array::from_fn(|at| effort(candidates[at]) + dangers[at]);

        // Walls are dear to ask about, so only a candidate that would otherwise win is tried against them.
        let mut tried = 1u64;
        loop {
            let least = costs
                .as_chunks::<2>()
                .0
                .iter()
                .fold([f32::INFINITY; 2], |[a, b], [c, d]| [math::min(a, *c), math::min(b, *d)]);
            let best = costs.iter().position(|cost| *cost == math::min(least[0], least[1])).unwrap_or(0);
            if tried >> best & 1 != 0 {
                return candidates[best];
            }
            let velocity = on_mesh(candidates[best]);
            let danger = threats.iter().fold(bar, |danger, threat| math::max(danger, threat.imminence(velocity)));
            candidates[best] = velocity;
            costs[best] = effort(velocity) + danger;
            tried = tried | 1 << best;
        }
    }
}
