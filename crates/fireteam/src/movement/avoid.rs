//! Local avoidance on foot: who gives way to whom, and how.
//!
//! Movers who are going the same way are a *stream*, and queue behind each other. When two streams meet, the one that
//! took the *right of way* later goes on, and the other keeps clear of it. A mover that has been held up for long enough
//! takes the right of way, which then spreads through its stream. In a passage, everyone keeps to the right. Idle agents
//! are walked round, and step aside only when that cannot be done. A far smaller body gives way to a larger in every case.
//!
//! This file decides which neighbours are obstacles. `sampling.rs` picks a velocity among those obstacles, and
//! `limits.rs` then makes sure that no bodies overlap.

use glam::Vec2;
use smallvec::SmallVec;

use super::crowd::{AvoidanceState, MAX_NEIGHBOURS, Neighbour, OBSTACLE_SLOT, RightOfWay};
use super::limits::{HEAP_GAP, Limit};
use super::sampling::{COLLISION_TIME_BIAS, Obstacle, Sampler};
use crate::base::math;
use crate::base::rng::Rng;
use crate::base::time::Tick;
use crate::host::View;

// Streams and the right of way.

/// How long a stream keeps the right of way against another, in seconds. With less, a door spends more of its time
/// changing direction. With more, the other stream waits longer.
const RIGHT_OF_WAY_SECONDS: f32 = 15.0;
/// After this many seconds in which nobody has made progress, a crowd is jammed and the right of way is up for taking.
/// With less, it changes hands before a jam has had time to clear.
const JAM_SECONDS: f32 = 1.0;
/// Two movers join one stream if the cosine between their path directions is above this. Less merges streams that
/// cross.
const SAME_WAY_COS: f32 = 0.5;
/// Two movers are opposed if the cosine between their path directions is below this. Above it, two who are in one
/// stream stay so. More breaks a stream up at a bend.
const OPPOSED_COS: f32 = -0.3;
/// Of two streams with the same right of way, the one that heads more this way goes first. Any direction will do that
/// is square to no likely corridor.
const TIE_BREAK_DIRECTION: Vec2 = Vec2::new(0.92, 0.39);
/// The time of the last progress is passed on between neighbours whose gap is less than this many metres. With more,
/// a stream that goes by hides a jam.
const FLOW_GAP: f32 = 1.5;
/// Two who walk into each other can be the cause of a jam if their gap is less than this many metres. With more,
/// bystanders take the right of way too.
const JAM_GAP: f32 = 0.5;

// Keeping right.

/// A passage is a place where the mesh is less than this many radii wide. With more, movers hug the walls of rooms.
const PASSAGE_RADII: f32 = 7.0;
/// A mover keeps right for this many seconds after its part of the crowd last met opposing traffic. With less, it
/// drifts back to the middle between two oncoming movers.
const KEEP_RIGHT_SECONDS: f32 = 2.0;
/// The sideways speed for keeping right, as a share of the forward speed, for each passage's width of room on the
/// right. More gets to the wall sooner, and brushes it.
const KEEP_RIGHT_GAIN: f32 = 4.0;
/// The most that the sideways speed for keeping right can be, as a share of the forward speed. More costs headway.
const KEEP_RIGHT_MAX: f32 = 0.6;

// Looking ahead.

/// How far ahead a collision matters, in seconds. More gives way earlier, and to neighbours who would have missed.
const TIME_HORIZON: f32 = 1.2;
/// How far ahead a way round a neighbour must be clear of walls, in seconds. More rules out ways that bend.
pub(super) const WALL_HORIZON: f32 = 0.25;
/// A mover overtakes a member of its stream who wants less than this share of its speed. With more, equals jostle.
const OVERTAKE_SHARE: f32 = 0.8;
/// An idle agent steps aside for a friend that is no agent if their gap is less than this many metres. With more, it
/// fidgets whenever the player walks by.
const STEP_ASIDE_GAP: f32 = 0.5;
/// An idle or a small agent expects whoever is pushing it to come at no more than this share of its own top speed. With more, it
/// may find no velocity that gets clear.
const PUSHER_SPEED_SHARE: f32 = 0.7;

// Waiting and pushing.

/// A mover has been stopped if avoidance leaves it less than this share of its preferred velocity. With more, it gives
/// up on ways round that are merely slow.
const STOPPED_SHARE: f32 = 0.5;
/// A mover has stalled if it really makes less than this share of its preferred velocity. With more, it pushes idle
/// agents that it could squeeze past.
const STALLED_SHARE: f32 = 0.15;
/// A mover cannot have stalled in this many seconds after it starts. With less, speeding up is taken for a stall.
const START_SECONDS: f32 = 0.5;
/// A mover is standing if it has less than this share of its top speed. With more, it takes the right of way while it
/// is still getting through.
const STANDING_SHARE: f32 = 0.2;
/// The seconds for which the way must be clear before a mover that has stood aside sets off again. With less, it darts
/// into each gap in the other stream.
const WAIT_SECONDS: f32 = 0.5;
/// The seconds for which an idle agent stays aside. With less, it is back in the way before the next mover comes.
const IDLE_WAIT_SECONDS: f32 = 1.5;
/// The seconds for which a request to step aside lasts. It must outlast the time between an idle agent's updates, and
/// more moves agents who are no longer in the way.
const PUSH_SECONDS: f32 = 0.6;
/// The urgency of a mover that is in the way of one with the right of way. It is also how many bodies deep a crowd
/// makes room, so more disturbs more of the crowd.
const URGENT: u8 = 24;
/// A mover is urgent if standing still has more than this collision penalty, which is one over seconds. With less, a
/// crowd makes room for collisions that are still far off.
const URGENT_PENALTY: f32 = 1.5;
/// A mover that is being pushed is wedged if walls let it yield less than this share of what is asked. With less, two
/// stay stuck in a doorway for longer.
const WEDGED_SHARE: f32 = 0.5;

// Separation.

/// A neighbour is near, and so is queued behind or pushed, if the gap is less than this many metres. With less, a queue
/// brakes late.
const NEAR_GAP: f32 = 1.0;
/// Two whose gap is less than this many metres are touching. With more, an idle agent is pushed without having been
/// met.
const TOUCHING_GAP: f32 = 0.02;
/// Two whose gap is less than this many metres overlap, and push each other apart. At zero, rounding would set that
/// off.
const OVERLAP_GAP: f32 = -0.01;
/// The gap that two who overlap make for, in metres. With less, they take longer over the last of the overlap.
const SEPARATION_GAP: f32 = 0.03;
/// The seconds in which a gap is closed or opened. Less is stiffer, and overshoots at low tick rates.
const GAP_SECONDS: f32 = 0.12;
/// The gaps that a mover keeps in a queue, or when it is pushed. Wider ones pass fewer through a door in a second.
const QUEUE_GAPS: Gaps = Gaps { min: 0.08, max: 0.16 };
/// The gaps that a mover keeps from a stream that it gives way to. Narrower ones leave that stream no room to pass.
const YIELDING_GAPS: Gaps = Gaps { min: 0.16, max: 0.2 };
/// The gaps that a mover with the right of way keeps from another stream. With none, it could wedge the other in a
/// doorway.
const RIGHT_OF_WAY_GAPS: Gaps = Gaps { min: 0.05, max: 0.05 };
/// A queueing mover keeps `SIDESTEP_SLOPE * cos - SIDESTEP_OFFSET` of a sidestep, by the cosine between the sidestep
/// and the way that it wants to go. A lower slope damps sidesteps that would have helped.
const SIDESTEP_SLOPE: f32 = 3.0;
/// With this offset, a sidestep of more than about 75° is dropped whole. With less, a crowd seethes.
const SIDESTEP_OFFSET: f32 = 0.8;
/// Keeps a cosine finite where one of its vectors is zero.
const COS_EPSILON: f32 = 1e-6;

/// A mover backs off to the `min` gap and closes up to the `max` gap, in metres. Between the two it can rest.
#[derive(Clone, Copy)]
struct Gaps {
    min: f32,
    max: f32,
}

/// One mover's choice of velocity, for one update.
pub(super) struct Avoidance<'a> {
    /// The state that the mover showed after its last update.
    pub(super) before: &'a AvoidanceState,
    /// The state that the mover will show next. Its preferred velocity is already set.
    pub(super) state: &'a mut AvoidanceState,
    pub(super) max_speed: f32,
    /// The seconds before the mover stops at the end of its path.
    pub(super) horizon: f32,
    /// Whether the mover has looked for a way past someone for long enough, and should stand and wait.
    pub(super) is_blocked: bool,
}

impl Avoidance<'_> {
    /// The velocity that the mover would like among these neighbours. `on_mesh` says what walls leave of a velocity.
    pub(super) fn steer(&mut self, others: &[Neighbour<'_>], on_mesh: impl Fn(Vec2) -> Vec2, view: &View<'_>) -> Vec2 {
        self.keep_right(others, &on_mesh, view);
        let now = view.world.tick;
        let rate = view.world.rate;
        let preferred_velocity = self.state.preferred_velocity;
        let horizon_penalty = 1.0 / (math::min(self.horizon, TIME_HORIZON) + COLLISION_TIME_BIAS);

        // Find the obstacles.
        let mut obstacles = SmallVec::<[Obstacle; MAX_NEIGHBOURS]>::new();
        let mut meets_idle = false;
        let mut is_opposed = false;
        for other in others {
            self.learn_from(other, &on_mesh);
            let Some(velocity) = self.obstacle_velocity(other, view) else { continue };
            let obstacle = Obstacle::new(other, velocity);
            if obstacle.collision_penalty(preferred_velocity) > horizon_penalty {
                self.state.is_impeded = true;
                meets_idle |= self.may_push(other);
                is_opposed |= other.avoidance.is_some_and(|theirs| theirs.is_opposed_to(self.state));
            }
            if obstacle.collision_penalty(Vec2::ZERO) > URGENT_PENALTY {
                self.state.urgency = URGENT;
            }
            obstacles.push(obstacle);
        }

        // Go round the obstacles, or stand aside and wait.
        let sampler = Sampler {
            obstacles: &obstacles,
            current_velocity: self.before.velocity,
            preferred_velocity,
            max_speed: self.max_speed,
            horizon_penalty,
        };
        let mut velocity = if self.state.is_impeded {
            sampler.best_velocity(preferred_velocity, &on_mesh)
        } else {
            preferred_velocity
        };
        let is_stopped = velocity.dot(preferred_velocity) < STOPPED_SHARE * preferred_velocity.length_squared();
        if is_stopped && (is_opposed || self.is_blocked) {
            self.state.waits_until = now.plus(rate.ticks(WAIT_SECONDS));
        }
        if self.state.is_idle() && self.state.is_impeded {
            self.state.waits_until = now.plus(rate.ticks(IDLE_WAIT_SECONDS));
        }
        if now < self.state.waits_until && !obstacles.is_empty() {
            velocity = sampler.best_velocity(Vec2::ZERO, &on_mesh);
            self.state.is_impeded = true;
        }

        // Ask idle agents to step aside if there is no way round. A gap that looks wide enough may turn out not to be.
        let is_idle_in_the_way = |other: &Neighbour<'_>| {
            other.avoidance.is_some_and(AvoidanceState::is_idle)
                && other.gap < NEAR_GAP
                && Obstacle::new(other, Vec2::ZERO).collision_penalty(preferred_velocity) > horizon_penalty
        };
        let is_wedged_on = |other: &Neighbour<'_>| {
            self.may_push(other) && other.gap < TOUCHING_GAP && other.direction.dot(preferred_velocity) > 0.0
        };
        let has_stalled = self.before.velocity.dot(preferred_velocity)
            < STALLED_SHARE * preferred_velocity.length_squared()
            && rate.seconds(now.since(self.state.started_at)) > START_SECONDS;
        meets_idle |= has_stalled && others.iter().any(is_wedged_on);
        let starts_pushing = meets_idle && (is_stopped || has_stalled);
        if starts_pushing || now < self.before.pushes_until && others.iter().any(is_idle_in_the_way) {
            self.state.pushes_until = now.plus(rate.ticks(PUSH_SECONDS));
        }

        // Take the right of way after a long wait, or to break a jam.
        let is_standing = self.before.velocity.length() < STANDING_SHARE * self.max_speed;
        let waited = rate.seconds(now.since(self.state.last_handover.max(self.state.started_at)));
        let has_waited_enough = is_stopped && is_standing && is_opposed && waited > RIGHT_OF_WAY_SECONDS;
        if has_waited_enough || self.breaks_jam(others, view) {
            self.state.right_of_way = RightOfWay { since: now, taken_by: view.me.id.index };
            self.state.last_handover = now;
        }
        // Trying to break a jam does not count as progress, so a jam that cannot be broken ends its moves as stuck.
        if has_waited_enough {
            self.state.last_flow = now;
        }

        // Get out of any overlap, and keep a gap from the rest.
        let overlapping = others.iter().filter(|other| other.gap < OVERLAP_GAP);
        let separation: Vec2 =
            overlapping.map(|other| other.direction * ((other.gap - SEPARATION_GAP) / GAP_SECONDS)).sum();
        if separation != Vec2::ZERO {
            self.state.urgency = URGENT;
        }
        self.keep_distance(velocity + separation, others, &on_mesh, view).clamp_length_max(self.max_speed)
    }

    /// Takes over what spreads through a crowd: the last handover, the last progress, and the stream's right of way.
    #[inline]
    fn learn_from(&mut self, other: &Neighbour<'_>, on_mesh: impl Fn(Vec2) -> Vec2) {
        let Some(theirs) = other.avoidance else { return };
        self.state.last_handover = self.state.last_handover.max(theirs.last_handover);
        if other.gap < FLOW_GAP {
            self.state.last_flow = self.state.last_flow.max(theirs.last_flow);
        }
        // Two who walk along either side of a wall to one door go the same way, and are no stream.
        let has_no_wall_between = || on_mesh(other.offset / WALL_HORIZON) == other.offset / WALL_HORIZON;
        if theirs.right_of_way > self.state.right_of_way && self.is_in_stream_with(theirs) && has_no_wall_between() {
            self.state.right_of_way = theirs.right_of_way;
        }
    }

    /// Whether a neighbour can be asked to step aside: it is idle, and did not just get to the same goal first.
    #[inline]
    fn may_push(&self, other: &Neighbour<'_>) -> bool {
        other.avoidance.is_some_and(|theirs| theirs.is_idle() && !theirs.shares_goal_with(self.state))
    }

    /// In a passage that is used both ways, bends the preferred velocity to the right, so that two files form if there
    /// is room for them.
    fn keep_right(&mut self, others: &[Neighbour<'_>], on_mesh: impl Fn(Vec2) -> Vec2, view: &View<'_>) {
        let now = view.world.tick;
        let state = &mut *self.state;
        let preferred_velocity = state.preferred_velocity;
        for theirs in others.iter().filter_map(|other| other.avoidance) {
            let last_opposed = if theirs.is_opposed_to(state) { now } else { theirs.last_opposed };
            state.last_opposed = state.last_opposed.max(last_opposed);
        }
        if state.is_idle() || !state.has_met_traffic(view) {
            return;
        }
        let across = preferred_velocity.normalize().perp() * (PASSAGE_RADII * view.me.shape.radius / WALL_HORIZON);
        let clear_share = |way: Vec2| on_mesh(way).dot(way) / way.length_squared();
        let right = clear_share(across);
        if right < 1.0 && right + clear_share(-across) < 1.0 {
            let sideways = preferred_velocity.perp() * math::min(KEEP_RIGHT_GAIN * right, KEEP_RIGHT_MAX);
            state.preferred_velocity = (preferred_velocity + sideways).clamp_length_max(preferred_velocity.length());
        }
    }

    /// Whether the mover should take the right of way because it is in a jam. Each mover in the jam waits a random time
    /// first, so that they try one after another.
    fn breaks_jam(&self, others: &[Neighbour<'_>], view: &View<'_>) -> bool {
        let began = self.state.last_flow.max(self.state.last_handover);
        let jammed = view.world.rate.seconds(view.world.tick.since(began));
        let is_head_on = |other: &Neighbour<'_>| {
            other.gap < JAM_GAP
                && self.state.preferred_velocity.dot(other.direction) > 0.0
                && other.avoidance.is_some_and(|theirs| theirs.preferred_velocity.dot(other.direction) < 0.0)
        };
        let random_delay = || Rng::new(began.0.into(), view.me.id).unit();
        !self.state.is_idle()
            && jammed > JAM_SECONDS
            && jammed > JAM_SECONDS + random_delay()
            && others.iter().any(is_head_on)
    }

    /// What is left of a velocity after queueing behind near neighbours, and being pushed by them.
    fn keep_distance(
        &mut self,
        wanted: Vec2,
        others: &[Neighbour<'_>],
        on_mesh: impl Fn(Vec2) -> Vec2,
        view: &View<'_>,
    ) -> Vec2 {
        if others.first().is_none_or(|nearest| nearest.gap >= NEAR_GAP) {
            return wanted;
        }
        // The nearest neighbour comes last, and so counts most.
        let mut limits = SmallVec::<[Limit; MAX_NEIGHBOURS]>::new();
        for other in others.iter().rev().filter(|other| (HEAP_GAP..NEAR_GAP).contains(&other.gap)) {
            limits.push(Limit { normal: other.direction, max: self.max_closing_speed(other, view) });
        }
        let obey = |velocity: Vec2| {
            limits.iter().chain(&limits).fold(velocity, |velocity, limit| {
                velocity - limit.normal * math::max(velocity.dot(limit.normal) - limit.max, 0.0)
            })
        };
        let allowed = obey(wanted);
        if allowed == wanted {
            return wanted;
        }
        self.state.is_impeded = true;

        // A mover that is pushed against a door post has to back along it. Pressing on would wedge both in the doorway.
        let pushed = obey(Vec2::ZERO);
        if pushed != Vec2::ZERO && on_mesh(allowed).dot(pushed) < WEDGED_SHARE * pushed.length_squared() {
            return pushed;
        }
        let is_ahead_in_queue = |other: &Neighbour<'_>| {
            other.gap < NEAR_GAP && other.avoidance.is_some_and(|theirs| self.is_behind(other, theirs, view))
        };
        if !others.iter().any(is_ahead_in_queue) {
            return allowed;
        }
        // Edging sideways for little gain is what makes a crowd seethe.
        let sidestep = allowed - pushed;
        let cos = sidestep.dot(wanted) / (wanted.length() * sidestep.length() + COS_EPSILON);
        pushed + sidestep * (SIDESTEP_SLOPE * cos - SIDESTEP_OFFSET).clamp(0.0, 1.0)
    }

    /// Whether this mover, and not the neighbour, has only just taken the right of way. `None` if neither has.
    fn has_just_taken_over(&self, other: &Neighbour<'_>, theirs: &AvoidanceState, view: &View<'_>) -> Option<bool> {
        let RightOfWay { since, taken_by } = self.before.right_of_way.max(theirs.right_of_way);
        let is_new = since != Tick::default() && view.world.rate.seconds(view.world.tick.since(since)) < JAM_SECONDS;
        (is_new && (taken_by == view.me.id.index || taken_by == other.slot)).then_some(taken_by != other.slot)
    }

    fn is_in_stream_with(&self, theirs: &AvoidanceState) -> bool {
        let cos = self.state.path_direction.dot(theirs.path_direction);
        if self.before.right_of_way == theirs.right_of_way && !theirs.is_idle() {
            return cos > OPPOSED_COS;
        }
        // At a hairpin, two whose path direction is the same can be face to face.
        cos > SAME_WAY_COS && self.before.preferred_velocity.dot(theirs.preferred_velocity) > 0.0
    }

    /// Whether the neighbour is in this mover's stream, and ahead of it in the queue.
    fn is_behind(&self, other: &Neighbour<'_>, theirs: &AvoidanceState, view: &View<'_>) -> bool {
        // The preferred velocities of two who close on a door from either side cancel out, so their paths count too.
        let heading =
            |state: &AvoidanceState| state.preferred_velocity.normalize_or_zero() + state.path_direction / 2.0;
        let their_lead = other.offset.dot(heading(self.before) + heading(theirs));
        let is_further_back = their_lead > 0.0 || their_lead == 0.0 && other.slot > view.me.id.index;
        self.is_in_stream_with(theirs)
            && self.has_just_taken_over(other, theirs, view).map_or(is_further_back, |goes_first| !goes_first)
    }

    /// Whether this mover goes before a neighbour that is in another stream.
    fn has_right_of_way(&self, other: &Neighbour<'_>, theirs: &AvoidanceState, view: &View<'_>) -> bool {
        let priority = |state: &AvoidanceState, slot| Priority {
            right_of_way: state.right_of_way,
            heading: state.path_direction.dot(TIE_BREAK_DIRECTION),
            slot,
        };
        self.has_just_taken_over(other, theirs, view)
            .unwrap_or(priority(self.before, view.me.id.index) > priority(theirs, other.slot))
    }

    /// The velocity to expect of a neighbour, or `None` if this mover need not steer clear of it.
    fn obstacle_velocity(&self, other: &Neighbour<'_>, view: &View<'_>) -> Option<Vec2> {
        let now = view.world.tick;
        let is_idle = self.state.is_idle();
        if other.is_bypassed && other.velocity == Vec2::ZERO {
            return None;
        }
        match other.avoidance {
            None if other.slot == OBSTACLE_SLOT => Some(other.velocity),
            None => (!is_idle || !other.is_enemy && other.gap < STEP_ASIDE_GAP).then_some(other.velocity),
            // The small keep out of the way of the large, whoever has the right of way.
            Some(theirs) if other.size.is_gt() && !theirs.is_idle() => {
                Some(theirs.preferred_velocity.clamp_length_max(PUSHER_SPEED_SHARE * self.max_speed))
            }
            Some(_) if other.size.is_lt() => None,
            Some(theirs) if is_idle => (now < theirs.pushes_until && !theirs.is_idle())
                .then(|| theirs.preferred_velocity.clamp_length_max(PUSHER_SPEED_SHARE * self.max_speed)),
            Some(theirs) if theirs.is_idle() => (now >= self.before.pushes_until).then_some(other.velocity),
            Some(theirs) if self.is_in_stream_with(theirs) => {
                let own = self.state.preferred_velocity;
                let is_slower = theirs.preferred_velocity.length() < OVERTAKE_SHARE * own.length();
                (is_slower && other.offset.dot(own) > 0.0).then_some(other.velocity)
            }
            Some(theirs) => (!self.has_right_of_way(other, theirs, view)).then_some(theirs.preferred_velocity),
        }
    }

    /// The gaps to keep from a neighbour that is an agent, or `None` if this mover may come right up to it.
    #[inline]
    fn gaps_from(&self, other: &Neighbour<'_>, theirs: &AvoidanceState, view: &View<'_>) -> Option<Gaps> {
        match (self.state.is_idle(), theirs.is_idle()) {
            _ if other.size.is_lt() => None,
            (_, false) if other.size.is_gt() => Some(YIELDING_GAPS),
            (false, false) if !self.is_in_stream_with(theirs) => {
                Some(if self.has_right_of_way(other, theirs, view) { RIGHT_OF_WAY_GAPS } else { YIELDING_GAPS })
            }
            (true, false) if view.world.tick < theirs.pushes_until => Some(QUEUE_GAPS),
            (false, true) if view.world.tick < self.before.pushes_until => None,
            _ if theirs.urgency != self.before.urgency => (theirs.urgency > self.before.urgency).then_some(QUEUE_GAPS),
            (false, false) => self.is_behind(other, theirs, view).then_some(QUEUE_GAPS),
            _ => None,
        }
    }

    /// The fastest that this mover should close on a near neighbour. Below zero, it is being pushed away.
    fn max_closing_speed(&mut self, other: &Neighbour<'_>, view: &View<'_>) -> f32 {
        let receding = other.velocity.dot(other.direction);
        let gaps = other.avoidance.and_then(|theirs| self.gaps_from(other, theirs, view));
        let Some((gaps, theirs)) = gaps.zip(other.avoidance) else {
            return math::max(receding, 0.0) + (other.gap - OVERLAP_GAP) / GAP_SECONDS;
        };
        if other.gap < gaps.max {
            self.state.urgency = self.state.urgency.max(theirs.urgency.saturating_sub(1));
        }
        let closing_up = receding + (other.gap - gaps.max) / GAP_SECONDS;
        let backing_off = receding + (other.gap - gaps.min) / GAP_SECONDS;
        math::max(closing_up, math::min(backing_off, 0.0))
    }
}

/// Of two movers in different streams, the one with the greater priority goes first. The fields are compared in order.
#[derive(PartialEq, PartialOrd)]
struct Priority {
    right_of_way: RightOfWay,
    /// How much the mover's path heads along [`TIE_BREAK_DIRECTION`].
    heading: f32,
    slot: u32,
}

impl AvoidanceState {
    /// Whether anyone in the mover's part of the crowd has lately met someone who was going the other way.
    #[inline]
    fn has_met_traffic(&self, view: &View<'_>) -> bool {
        self.last_opposed != Tick::default()
            && view.world.rate.seconds(view.world.tick.since(self.last_opposed)) <= KEEP_RIGHT_SECONDS
    }
    /// Whether the mover is held up where there is traffic that goes the other way.
    #[inline]
    pub(super) fn is_in_two_way_queue(&self, view: &View<'_>) -> bool {
        self.is_impeded
            && self.velocity.dot(self.preferred_velocity) < STOPPED_SHARE * self.preferred_velocity.length_squared()
            && self.has_met_traffic(view)
    }

    #[inline]
    fn is_opposed_to(&self, other: &Self) -> bool {
        self.path_direction.dot(other.path_direction) < OPPOSED_COS
    }
}

#[cfg(test)]
mod tests;
