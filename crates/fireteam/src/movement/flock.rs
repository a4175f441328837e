//! How flyers keep clear of each other, and of those on foot.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Crowd;
use crate::base::math::{self, Vec3};
use crate::host::{GridFilter, View};

/// How far it looks, in metres, beyond twice its longest stopping line: another's is taken to be no longer.
const RANGE: f32 = 2.0;
/// The gap that one who gives way keeps, in metres, and how fast gaps are closed or opened, in gaps a second.
const COMFORT: f32 = 0.4;
const EASE: f32 = 3.0;

/// Of two streams that meet, the one that heads more this way goes first. It is along no likely corridor.
const RIGHT_OF_WAY: Vec3 = Vec3::new(0.81, 0.23, 0.54);

/// What a flyer showed at its last turn.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Wing {
    pub(super) velocity: Vec3,
    /// From where that will have taken it, to where it could stop.
    pub(super) stop: Vec3,
    pub(super) preferred_velocity: Vec3,
    /// Of two who are making for one gap, the nearer goes first.
    pub(super) to_mark: f32,
}

pub(super) struct Other {
    slot: u32,
    /// A unit vector towards its body, and the space between the two.
    direction: Vec3,
    gap: f32,
    /// The plane halfway between the two stopping lines, less a radius: a unit vector, and the most allowed along it.
    limit: (Vec3, f32),
    wing: Option<Wing>,
    /// If it is on foot and is being chased, how fast it is going away.
    flees: Option<f32>,
}

impl Other {
    /// Lets a chaser come up to one on foot, who is taken to need as long to stop as the chaser does.
    pub(super) fn mark_as_quarry(&mut self, slot: u32, stopping_distance: impl Fn(f32) -> f32, view: &View<'_>) {
        if self.slot == slot && self.wing.is_none() {
            let velocity = view.world.bodies[slot as usize].velocity(view.world.tick);
            let flees = math::max(velocity.dot(self.direction), 0.0);
            self.flees = Some(flees);
            self.limit.1 += stopping_distance(flees);
        }
    }

    pub(super) fn allows(&self, stop: Vec3) -> bool {
        stop.dot(self.limit.0) <= self.limit.1
    }

    /// What is left of a velocity after making room for it.
    pub(super) fn give_room(&self, mut wanted: Vec3, preferred_velocity: Vec3, to_mark: f32, view: &View<'_>) -> Vec3 {
        if let Some(flees) = self.flees {
            let most = flees + math::max(self.gap, 0.0) * EASE;
            return wanted - self.direction * math::max(wanted.dot(self.direction) - most, 0.0);
        }
        let (velocity, theirs) =
            self.wing.map_or((Vec3::ZERO, Vec3::ZERO), |wing| (wing.velocity, wing.preferred_velocity));
        let is_first = |wing: Wing| match wing.preferred_velocity.dot(preferred_velocity) < 0.0 {
            true => (wing.preferred_velocity - preferred_velocity).dot(RIGHT_OF_WAY) > 0.0,
            false => wing.preferred_velocity != Vec3::ZERO && (wing.to_mark, self.slot) < (to_mark, view.me.id.index),
        };
        let receding = velocity.dot(self.direction);
        let most = match self.wing.map_or(preferred_velocity != Vec3::ZERO, is_first) {
            true => receding + (self.gap - COMFORT) * EASE,
            false => math::max(receding, 0.0) + (self.gap - 0.1) * EASE,
        };
        let excess = wanted.dot(self.direction) - most;
        if excess > 0.0 {
            wanted -= self.direction * excess;
            // One that is dead ahead, and not going the same way, is passed on the right.
            if theirs.dot(preferred_velocity) <= 0.0 && preferred_velocity.normalize_or_zero().dot(self.direction) > 0.9
            {
                let aside = preferred_velocity.reject_from_normalized(self.direction)
                    + self.direction.cross(Vec3::Y).normalize_or(Vec3::X * self.direction.y)
                        * 0.1
                        * preferred_velocity.length();
                wanted += aside.normalize_or_zero() * math::min(excess, preferred_velocity.length() / 2.0);
            }
        }
        wanted
    }
}

impl Crowd<'_> {
    /// Those who are near enough to matter, furthest first.
    pub(super) fn flyers(&self, reach: f32, view: &View<'_>, found: &mut SmallVec<[Other; 12]>) {
        let me = view.me;
        let line = |slot: usize| self.avoidance_states[slot].wing.map_or(Vec3::ZERO, |wing| wing.stop);
        self.grid.each(&GridFilter::within(me.position, 2.0 * reach + RANGE).or_sample(view.draw()), |slot| {
            let body = &view.world.bodies[slot];
            let wing = self.avoidance_states[slot].wing;
            let position = body.position;
            let [from, to] = match wing {
                Some(_) => [position, position + line(slot)],
                None => {
                    [body.shape.radius, body.shape.height - body.shape.radius].map(|height| body.above_feet(height))
                }
            };
            let radii = me.shape.radius + body.shape.radius;
            let parting = Vec3::X * if slot < me.id.slot() { -1.0 } else { 1.0 };
            let (mine, theirs) = nearest_points([me.position, me.position + line(me.id.slot())], [from, to]);
            let offset =
                if wing.is_some() { position } else { nearest_points([me.position; 2], [from, to]).1 } - me.position;
            let normal = (theirs - mine).normalize_or(parting);
            let room = math::max(mine.distance(theirs) - radii - 0.02, 0.0);
            if slot != me.id.slot() {
                let limit = (normal, mine.dot(normal) + room / 2.0 + 1e-5);
                found.push(Other {
                    slot: slot as u32,
                    direction: offset.normalize_or(parting),
                    gap: offset.length() - radii,
                    limit,
                    wing,
                    flees: None,
                });
            }
        });
        found.sort_unstable_by(|a, b| b.gap.total_cmp(&a.gap).then(a.slot.cmp(&b.slot)));
    }
}

/// Of two segments.
fn nearest_points([a, b]: [Vec3; 2], [c, d]: [Vec3; 2]) -> (Vec3, Vec3) {
    let one = b - a;
    let other = d - c;
    let on = |start: Vec3, span: Vec3, point: Vec3| {
        start + span * ((point - start).dot(span) / (span.length_squared() + 1e-12)).clamp(0.0, 1.0)
    };
    let normal = one.cross(other);
    let share = ((c - a).cross(other).dot(normal) / (normal.length_squared() + 1e-12)).clamp(0.0, 1.0);
    let theirs = on(c, other, a + one * share);
    let mine = on(a, one, theirs);
    (mine, on(c, other, mine))
}
