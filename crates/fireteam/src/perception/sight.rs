//! A look, in two halves: choosing whom to check, and taking in what the casts found.

use std::ops::Range;

use super::awareness::{Appearance, Eye, Factor};
use super::memory::Rank;
use super::{Clarity, Memory, MemoryRecord, Senses, Sight, SightDef};
use crate::base::cache::prefetch;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::base::rng::Rng;
use crate::base::time::Tick;
use crate::host::{Body, EventKind, Grid, GridFilter, Outline, Sense, View};

/// A look checks this many of the nearest strangers, and as many more in turn, so that a few behind a near wall
/// cannot hide the rest for good.
const STRANGERS_PER_LOOK: usize = 4;

/// A sighting can be fired on for this many seconds, or until the next look is due if that is later. Longer would
/// let it fire at one who has gone behind a wall.
const FRESH_TIME: f32 = 0.25;

/// One observer's question about one actor.
#[derive(Clone, Debug)]
pub(super) struct Check {
    pub(super) other: ActorId,
    /// `Blocked` until a cast gets through. The other ways of not being seen need no cast.
    pub(super) sight: Sight,
    /// Which of the body's points was seen.
    pub(super) point: u8,
    /// The points to try after the first.
    pub(super) other_points: Range<u8>,
    /// Whether those are tried even if the first is seen, and how many have been seen.
    pub(super) counts_points: bool,
    pub(super) points_shown: u8,
    /// Copies, so that making the casts need not go back to the body.
    pub(super) outline: Outline,
    pub(super) entity: Option<u64>,
}

impl Check {
    fn new(other: &Body, sight: Sight, other_points: Range<u8>, counts_points: bool) -> Self {
        Self {
            other: other.id,
            sight,
            point: 0,
            other_points,
            counts_points,
            points_shown: 0,
            outline: other.outline(),
            entity: other.entity,
        }
    }
}

/// The few lowest keys that it has been offered, whatever their order.
struct Lowest([u64; STRANGERS_PER_LOOK]);

impl Lowest {
    fn offer(&mut self, key: u32, slot: usize) {
        let mut entry = u64::from(key) << 32 | slot as u64;
        for kept in &mut self.0 {
            let higher = entry.max(*kept);
            *kept = entry.min(*kept);
            entry = higher;
        }
    }

    fn slots(&self) -> impl Iterator<Item = u32> {
        self.0.into_iter().filter(|entry| *entry != u64::MAX).map(|entry| entry as u32)
    }
}

impl SightDef {
    /// A test of whether a body is in the cone.
    pub(super) fn cone(&self, eye: Vec3, facing: Vec3, half_angle: f32) -> impl Fn(&Body) -> bool {
        let edge = math::cos(half_angle.to_radians());
        move |other| {
            let offset = self.points[0].on(&other.outline(), eye) - eye;
            half_angle >= 180.0 || offset.dot(facing) >= edge * offset.length()
        }
    }

    /// Why a body cannot be seen, or `Blocked` if it takes a cast to tell.
    pub(super) fn judge(&self, other: &Body, reach: f32, in_cone: impl Fn(&Body) -> bool, view: &View<'_>) -> Sight {
        if !self.filter.accepts(view, other) {
            Sight::Filtered
        } else if view.me.position.distance_squared(other.position) > reach * reach {
            Sight::TooFar
        } else if !in_cone(other) {
            Sight::OutsideCone
        } else {
            Sight::Blocked
        }
    }
}

impl Memory {
    /// Lists whom to check: everyone on record, and some strangers. Returns what the cursor becomes, if the look is made.
    pub(super) fn look(
        &self,
        sight: &SightDef,
        facing: Vec3,
        grid: &Grid,
        senses: &Senses<'_>,
        view: &View<'_>,
        checks: &mut Vec<Check>,
    ) -> u32 {
        let eye = senses.def.eye_of(view.me);
        let radius = senses.numbers[sight.radius];
        let half_angle = senses.numbers[sight.half_angle];
        let in_cone = sight.cone(eye, facing, half_angle);

        let counts_points = sight.curve(Factor::Exposure).is_some();
        let all_points = 1..sight.points.len() as u8;
        // An agent with its target in view only glances at those who are out of view, and so takes longer to spot a head. The
        // point is drawn at random, since a cycle could fall in step with the turns that strangers take.
        let glanced_points = if self.is_engaged(senses.target) && !counts_points && !all_points.is_empty() {
            let point = 1 + (Rng::new(view.now.0.into(), view.me.id).unit() * all_points.len() as f32) as u8;
            point..point + 1
        } else {
            all_points.clone()
        };
        let bodies = view.world.bodies;
        self.records.iter().for_each(|record| prefetch(&bodies[record.actor.slot()]));
        // A bit for each slot that is on record, shared with every 64th, saves looking most strangers up.
        let on_record = self.short_ids.iter().fold(0u64, |bits, id| bits | 1 << (id % 64));
        for record in &self.records {
            let Some(other) = view.world.living(record.actor) else { continue };
            let reach = if record.is_tracked { math::max(radius, senses.numbers[sight.lose_radius]) } else { radius };
            checks.push(Check::new(
                other,
                sight.judge(other, reach, &in_cone, view),
                if record.is_visible() { all_points.clone() } else { glanced_points.clone() },
                counts_points && !record.is_noticed,
            ));
        }

        // With a full memory, there is no use in looking at someone who would not be kept.
        let bar = (self.records.len() >= senses.def.capacity).then(|| self.weakest(senses, view).map(|(_, rank)| rank));
        let mut nearest = Lowest([u64::MAX; STRANGERS_PER_LOOK]);
        let mut in_turn = Lowest([u64::MAX; STRANGERS_PER_LOOK]);
        let teams = view.world.relations.teams(view.me.team, |relation| sight.filter.relations[relation as usize]);
        let mut filter = GridFilter::within(view.me.position, radius).teams(teams).or_sample(view.draw());
        if half_angle <= 90.0 {
            filter = filter.facing(facing, eye.distance(view.me.position) + 2.0 * grid.largest());
        }
        grid.each_body(&filter, bodies, |other| {
            let slot = other.id.slot();
            let wanted = sight.filter.accepts(view, other)
                && bar.is_none_or(|bar| Some(Rank::of_newcomer(view, other, true)) < bar)
                && in_cone(other)
                && (on_record >> (slot % 64) & 1 == 0 || self.find(other.id).is_none());
            if wanted {
                // One who has just changed sides must be checked now, however many are nearer.
                let distance = view.me.position.distance_squared(other.position);
                nearest.offer(if other.changed == view.world.tick { 0 } else { distance.to_bits() }, slot);
                in_turn.offer((slot as u32).wrapping_sub(self.cursor), slot);
            }
        });
        for slot in nearest.slots().chain(in_turn.slots().filter(|slot| nearest.slots().all(|near| near != *slot))) {
            checks.push(Check::new(&bodies[slot as usize], Sight::Blocked, glanced_points.clone(), counts_points));
        }
        in_turn.slots().last().map_or(self.cursor, |slot| slot + 1)
    }

    /// Takes in the answered checks of one look.
    pub(super) fn see(
        &mut self,
        sight: &SightDef,
        checks: &[Check],
        eye: Eye,
        clarity: &Clarity,
        senses: &Senses<'_>,
        view: &mut View<'_>,
    ) {
        let rate = view.world.rate;
        let now = view.now;
        let build_up = senses.numbers[sight.build_up];
        let period = rate.period(view.look_rate(sight.rate)) + view.span - 1;
        // The seconds since a record's last check. Looks need not come evenly.
        let elapsed = |record: &mut MemoryRecord| {
            let last = std::mem::replace(&mut record.checked_at, now);
            rate.seconds(if last == Tick::NEVER || record.sight == Sight::Stunned { period } else { now.since(last) })
        };

        let seen = checks.iter().filter(|check| check.sight == Sight::Visible);
        seen.for_each(|check| prefetch(&view.world.bodies[check.other.slot()]));
        for check in checks {
            let other = &view.world.bodies[check.other.slot()];
            let is_dimmed = check.sight == Sight::Visible && !clarity.is_perfect();
            let verdict = if is_dimmed && sight.is_too_faint(other, eye.position, clarity, view) {
                Sight::TooFaint
            } else {
                check.sight
            };
            if verdict != Sight::Visible {
                if let Some(at) = self.find(check.other) {
                    let seconds = elapsed(&mut self.records[at]);
                    self.miss(at, verdict, seconds, senses.def.fade.unwrap_or(build_up), senses, view);
                }
                continue;
            }
            let found = self.find(other.id);
            let Some(at) = found.or_else(|| self.admit(other, Rank::of_newcomer(view, other, true), senses, view))
            else {
                continue;
            };
            let is_alert = !self.records[at].is_noticed && self.is_alert(sight, view);
            let record = &mut self.records[at];
            let seconds = elapsed(record);
            if !record.is_visible() {
                record.appeared_at = now;
                record.is_handled = false;
                if record.is_noticed {
                    view.emit(EventKind::Sighted { other: other.id });
                }
            }
            record.fresh_until = now.plus(period.max(rate.ticks(FRESH_TIME)));
            record.sight = Sight::Visible;
            record.seen_at = now;
            record.is_tracked = true;
            record.aim_point = sight.points[usize::from(check.point)].on(&check.outline, eye.position);
            record.radius = other.shape.radius;
            record.velocity = other.velocity(view.world.tick);
            record.locate(other.position, Sense::Sight, senses.def, view);
            if !record.is_noticed {
                record.points_shown = check.points_shown;
                let keenness = sight.keenness(
                    &Appearance::new(other, check.points_shown, eye, sight, clarity, view),
                    is_alert,
                    senses,
                );
                let before = record.awareness;
                record.become_aware(if build_up > 0.0 { seconds / build_up * keenness } else { 1.0 }, senses, view);
                record.last_gain = record.awareness - before;
            }
        }
        // Positions have moved on, so a choice between contacts may come out differently.
        view.pending.wakes_brain |= self.contacts().next().is_some();
    }

    /// Notes that a look has not found the actor of a record, `seconds` after the last. A whole suspicion fades in `fade` seconds.
    fn miss(&mut self, at: usize, why: Sight, seconds: f32, fade: f32, senses: &Senses<'_>, view: &mut View<'_>) {
        let record = &mut self.records[at];
        record.lose(why, view);
        record.last_gain = 0.0;
        if record.awareness < 1.0 && view.seconds_since(record.sensed_at) >= senses.def.fade_delay {
            record.last_gain = if fade > 0.0 { -math::min(seconds / fade, 1.0) } else { -1.0 };
            record.awareness += record.last_gain;
            if record.awareness <= 0.0 {
                self.forget(at, view);
            }
        }
    }
}
