//! Lays members out evenly on the parts of some rings that can be walked to from their middle.
//!
//! Members keep the order in which they stand round the middle, so no two cross.

use std::f32::consts::TAU;

use glam::Vec2;
use smallvec::SmallVec;

use super::{Anchor, Floor, Formation, LEAD_TIME, Member};
use crate::base::math::{self, Flat, Vec3};

/// In how many directions the room round the anchor is measured. More follows walls more closely, and costs raycasts.
const SAMPLES: usize = 32;
/// A direction has room for a ring if there is this share of its radius. With less, some stand much nearer than the rest.
const ENOUGH_ROOM: f32 = 0.8;
/// A ring that spins goes on past props that block up to this many directions. With more, it is cut by a wall and bunches there.
const SAMPLES_PASSED: usize = 9;
/// The most rings. Anyone for whom they have no room waits outside.
const MAX_RINGS: usize = 16;
/// A member is sent at most this many radians round at a time. With more, it cuts across the middle.
const LONGEST_SWEEP: f32 = 0.9;

fn bearing(offset: Vec2) -> f32 {
    math::atan2(offset.y, offset.x)
}

fn direction(bearing: f32) -> Vec2 {
    let (sin, cos) = math::sin_cos(bearing);
    Vec2::new(cos, sin)
}

struct Rings<'a> {
    formation: &'a Formation,
    anchor: Anchor,
    floor: Floor<'a>,
    /// The bearing at which the arc starts, and the radians that each sample stands for.
    start: f32,
    pitch: f32,
}

/// Gives each member its places. Those who come first get the inner rings.
pub(super) fn lay_out(
    formation: &Formation,
    anchor: Anchor,
    facing: Vec2,
    floor: Floor<'_>,
    mut members: &mut [Member],
) {
    let arc = formation.arc.to_radians();
    let start = if formation.arc < 360.0 { bearing(facing) + formation.bearing.to_radians() - arc / 2.0 } else { 0.0 };
    let rings = Rings { formation, anchor, floor, start, pitch: arc / SAMPLES as f32 };
    for ring in 0..MAX_RINGS {
        let radius = formation.radius + ring as f32 * formation.spacing;
        let has_room = |sample: &usize| {
            let span = direction(rings.bearing_at(*sample as f32 + 0.5)) * radius;
            floor.room(anchor.feet, span) >= ENOUGH_ROOM * radius
        };
        let open: SmallVec<[usize; SAMPLES]> = (0..SAMPLES).filter(has_room).collect();
        let capacity = (open.len() as f32 * rings.pitch * radius / formation.spacing) as usize;
        let count = capacity.max(open.len().min(1)).min(members.len());
        let (own, rest) = members.split_at_mut(count);
        let needed = if formation.spin == 0.0 { SAMPLES } else { SAMPLES - SAMPLES_PASSED };
        if open.len() >= needed && formation.arc >= 360.0 {
            rings.close_circle(radius, own);
        } else if count > 0 {
            rings.spread(radius, &open, own);
        }
        members = rest;
        if members.is_empty() {
            return;
        }
    }
}

impl Rings<'_> {
    fn bearing_at(&self, sample: f32) -> f32 {
        self.start + sample * self.pitch
    }

    fn bearing_of(&self, member: &Member) -> f32 {
        bearing((member.feet - self.anchor.feet).flat())
    }

    /// Sorts members by how far round they are from a bearing.
    fn sort_from(&self, first: f32, members: &mut [Member]) {
        members.sort_unstable_by_key(|member| {
            ((self.bearing_of(member) - first).rem_euclid(TAU).to_bits(), member.slot_of_agent)
        });
    }

    /// Spaces members round a whole ring, which is turned so that they have least far to go.
    fn close_circle(&self, radius: f32, members: &mut [Member]) {
        self.sort_from(0.0, members);
        let gap = TAU / members.len() as f32;
        let turns = members.iter().enumerate().map(|(at, member)| direction(self.bearing_of(member) - at as f32 * gap));
        let phase = bearing(turns.sum());
        for (at, member) in members.iter_mut().enumerate() {
            self.send(member, phase + at as f32 * gap, radius, self.formation.spin.to_radians() * LEAD_TIME);
        }
    }

    /// Spaces members along the `open` samples of a ring.
    fn spread(&self, radius: f32, open: &[usize], members: &mut [Member]) {
        // The row starts after the widest gap.
        let gap_before = |at: usize| match at {
            0 => TAU - (open[open.len() - 1] - open[0]) as f32 * self.pitch,
            _ => (open[at] - open[at - 1]) as f32 * self.pitch,
        };
        let first = (0..open.len()).max_by_key(|at| gap_before(*at).to_bits()).unwrap_or(0);
        self.sort_from(self.bearing_at(open[first] as f32 + 0.5) - gap_before(first) / 2.0, members);
        let share = open.len() as f32 / members.len() as f32;
        for (at, member) in members.iter_mut().enumerate() {
            let along = (at as f32 + 0.5) * share;
            let sample = open[(first + along as usize) % open.len()] as f32 + along.fract();
            self.send(member, self.bearing_at(sample), radius, 0.0);
        }
    }

    /// `spin` is how far round its slot is about to go.
    fn send(&self, member: &mut Member, bearing: f32, radius: f32, spin: f32) {
        let on_ring = |bearing: f32| self.floor.walk(self.anchor.feet, direction(bearing) * radius);
        let present = self.bearing_of(member);
        let sweep = math::wrap(bearing + spin - present);
        let on_the_way = on_ring(present + sweep.clamp(-LONGEST_SWEEP, LONGEST_SWEEP));
        let has_room = |point: Vec3| point.distance(self.anchor.feet) >= ENOUGH_ROOM * radius;
        // Where a prop is in the way, it makes for the first room beyond that.
        let beyond = |bearing: f32| {
            let onward =
                (0..=SAMPLES_PASSED).map(|passed| on_ring(bearing + (passed as f32 * self.pitch).copysign(spin)));
            onward
                .take(if spin == 0.0 { 1 } else { usize::MAX })
                .find(|point| has_room(*point))
                .unwrap_or(on_ring(bearing))
        };
        let next = if has_room(on_the_way) { on_the_way } else { beyond(bearing + spin) };
        member.places = Some([beyond(bearing), self.floor.walk(next, self.anchor.velocity * LEAD_TIME)]);
    }
}
