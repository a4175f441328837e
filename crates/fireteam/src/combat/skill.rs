//! Human aim: a reaction time, a cone that settles, a lag behind a target that turns, and misses that a player notices.

use serde::{Deserialize, Serialize};

use super::aim::STILL_RATE;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::{Body, View};
use crate::perception::{Memory, MemoryRecord};

/// Each pair is for a skill of 0 and of 1: the seconds to react, the degrees that the first shots stray by, and the seconds
/// that it takes to see that a target has changed its course.
const REACTION: [f32; 2] = [0.6, 0.15];
const OPENING_ERROR: [f32; 2] = [20.0, 0.5];
const LAG: [f32; 2] = [0.45, 0.05];
/// The share of the opening error that is left once the aim has settled.
const SETTLED_SHARE: f32 = 0.25;
/// The seconds in which unsteadiness falls to about a third. Less punishes a player sooner for staying in view.
const SETTLING_TIME: f32 = 0.8;
/// What that time is multiplied by for one who crouches.
const CROUCHED: f32 = 0.5;
/// A target that is out of view for less than the first of these seconds was never lost. After the second, anyone is a surprise.
const BLINK: f32 = 0.3;
const OFF_GUARD: f32 = 4.0;
/// What the reaction time is multiplied by for a surprise, and for a target that comes out where it was expected.
const SURPRISED: f32 = 1.5;
const EXPECTANT: f32 = 0.6;
/// The unsteadiness, where 1 is that of a first shot: on finding a target again, at a run, on being hit, and under fire.
const ON_FINDING_AGAIN: f32 = 0.7;
const AT_A_RUN: f32 = 0.6;
const ON_BEING_HIT: f32 = 1.0;
const UNDER_FIRE: f32 = 0.5;
/// A run, in metres a second.
const RUN: f32 = 3.5;
/// For how many seconds a hit or a near miss keeps the aim from settling.
const FLINCH_TIME: f32 = 0.15;
/// A miss passes between these metres from its target's side. Nearer, a target who moves walks into it.
const MISS_GAPS: [f32; 2] = [0.3, 0.9];
/// A miss that is low strikes the floor this many metres before its target's feet.
const SHORT_BY: f32 = 1.5;

fn by_skill([clumsy, expert]: [f32; 2], skill: f32) -> f32 {
    clumsy + (expert - clumsy) * skill
}

/// How a human's aim stands.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Hand {
    /// The slot of the last target that it had in view, and when that was. The tick is 0 if there has been none.
    subject: u32,
    engaged_at: Tick,
    updated_at: Tick,
    /// When its reaction time is over.
    ready_at: Tick,
    unsteadiness: f32,
    /// How it takes the target to be moving.
    velocity: Vec3,
}

impl Hand {
    /// Takes in one update. `target` is the contact that is aimed at, if that is in view.
    pub(super) fn update(&mut self, skill: f32, target: Option<&MemoryRecord>, memory: &Memory, view: &View<'_>) {
        let elapsed = view.seconds_since(std::mem::replace(&mut self.updated_at, view.now));
        let seconds = math::max(math::min(elapsed, 1.0 / STILL_RATE), view.update_seconds());
        let is_fresh = |tick: Option<Tick>| tick.is_some_and(|tick| view.seconds_since(tick) <= FLINCH_TIME + seconds);
        let running = AT_A_RUN * math::min(view.me.velocity(view.world.tick).length() / RUN, 1.5);
        let upset =
            if is_fresh(memory.hit_at) { ON_BEING_HIT } else { UNDER_FIRE * f32::from(is_fresh(memory.shot_at)) };
        // It does not begin to settle until it has reacted.
        let settling_time = SETTLING_TIME * if view.me.is_crouched() { CROUCHED } else { 1.0 };
        let kept = if view.now < self.ready_at { 1.0 } else { math::max(1.0 - seconds / settling_time, 0.0) };
        self.unsteadiness = math::max(self.unsteadiness * kept, math::max(running, upset));

        let Some(target) = target else { return };
        let gap =
            if self.engaged_at == Tick::default() { f32::MAX } else { view.seconds_since(self.engaged_at) - seconds };
        let is_same = self.subject == target.actor.index;
        if !is_same || gap > BLINK {
            let (delay, unsteadiness) = match (gap > OFF_GUARD, is_same) {
                (true, _) => (SURPRISED, 1.0),
                (false, false) => (1.0, 1.0),
                (false, true) => (EXPECTANT, ON_FINDING_AGAIN),
            };
            self.ready_at = view.after(delay * by_skill(REACTION, skill));
            self.unsteadiness = math::max(self.unsteadiness, unsteadiness);
            self.velocity = target.velocity;
        }
        self.subject = target.actor.index;
        self.engaged_at = view.now;
        self.velocity = self.velocity.lerp(target.velocity, math::min(seconds / by_skill(LAG, skill), 1.0));
    }

    pub(super) fn is_reacting_to(&self, target: Option<ActorId>, now: Tick) -> bool {
        target.is_some_and(|target| target.index == self.subject) && now < self.ready_at
    }

    /// The half-angle of the cone that shots now spread over, in degrees.
    pub(super) fn error(&self, skill: f32) -> f32 {
        // The square keeps the middle of the scale playable.
        let opening = by_skill(OPENING_ERROR, 1.0 - (1.0 - skill) * (1.0 - skill));
        opening * (SETTLED_SHARE + (1.0 - SETTLED_SHARE) * self.unsteadiness)
    }

    /// From a target to where the agent takes it to be, having yet to see its change of course.
    pub(super) fn lag(&self, skill: f32, target: &MemoryRecord) -> Vec3 {
        (self.velocity - target.velocity) * by_skill(LAG, skill)
    }
}

/// The direction of a shot from `origin`, moved if it would miss: to pass by the target's head, on the side that the target faces,
/// or to strike the floor before it. `goal` is the point that a true shot would hit, and `aimed_height` how far up the body that is.
pub(super) fn show_miss(origin: Vec3, direction: Vec3, goal: Vec3, aimed_height: f32, target: &Body) -> Vec3 {
    let line = (goal - origin).normalize_or(direction);
    let side = line.cross(target.up).normalize_or(Vec3::X);
    let stray = origin + direction * (origin.distance(goal) / math::max(direction.dot(line), 0.1)) - goal;

    let across = stray.dot(side);
    let height = aimed_height + stray.dot(target.up);
    if across.abs() <= target.shape.radius && (0.0..=target.shape.height).contains(&height) {
        return direction;
    }

    let faced = target.facing.dot(side);
    let gap = target.shape.radius + (across.abs() - target.shape.radius).clamp(MISS_GAPS[0], MISS_GAPS[1]);
    let beside = goal + side * gap.copysign(if faced.abs() > 0.5 { faced } else { across });
    let point = if height < aimed_height / 2.0 {
        beside - target.up * aimed_height - line * math::min(SHORT_BY, origin.distance(goal) / 2.0)
    } else {
        beside + target.up * (0.9 * target.shape.height - aimed_height)
    };
    (point - origin).normalize_or(direction)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{ActorDef, Shape, Space, Team};

    #[test]
    fn the_first_shots_stray_by_20_degrees_with_no_skill_and_by_half_of_one_with_all() {
        let startled = Hand { unsteadiness: 1.0, ..Hand::default() };
        assert_eq!([0.0, 1.0].map(|skill| startled.error(skill)), [20.0, 0.5]);
        assert_eq!(Hand::default().error(0.0), 5.0);
    }

    #[test]
    fn a_hit_is_left_alone_and_a_wild_miss_passes_before_the_targets_eyes() {
        let id = ActorId { index: 0, generation: 1 };
        let target = ActorDef::new(Team(0)).at([0.0, 0.0, -10.0]).facing([1.0, 0.0, 0.0]);
        let target = target.body(id, Shape::default(), &Space::Y_UP, Tick(1)).unwrap();
        let eye = Vec3::Y * 1.6;
        let chest = Vec3::new(0.0, 1.3, -10.0);
        let lands = |point: Vec3| {
            let direction = show_miss(eye, (point - eye).normalize(), chest, chest.y, &target);
            eye + direction * (10.0 / -direction.z)
        };
        assert!(lands(Vec3::new(0.2, 0.5, -10.0)).distance(Vec3::new(0.2, 0.5, -10.0)) < 1e-3);
        assert!(lands(Vec3::new(-3.0, 4.0, -10.0)).distance(Vec3::new(1.2, 1.62, -10.0)) < 1e-2);
        assert!(lands(Vec3::new(-3.0, -1.0, -10.0)).y < 0.0);
    }
}
