//! Turns a chain of rooms into a short path, with the radius clear along all of it.

use super::locate::SAME_POINT_SQUARED;
use super::{Air, FlightSearch};
use crate::base::math::Vec3;

/// How many times each crossing is slid towards the line between its neighbours. More gains less each time.
const SLIDES: usize = 6;
/// The shares of its two legs by which a corner is cut off, in the order that they are tried. Each takes a sweep, and
/// above a half the cuts of neighbouring corners would cross.
const CUTS: [f32; 2] = [0.45, 0.15];
/// The least length that cutting a corner must save, in radii. Less adds points and sweeps for little gain.
const MIN_GAIN: f32 = 0.25;

impl FlightSearch {
    pub(super) fn shorten(&mut self, air: Air<'_>, from: Vec3, to: Option<Vec3>) {
        let crossings = &mut self.crossings;
        let inner = 1..crossings.len().saturating_sub(1);
        for at in (0..SLIDES / 2).flat_map(|_| inner.clone().chain(inner.clone().rev())) {
            if let Some(portal) = crossings[at].portal {
                crossings[at].point = portal.crossing(crossings[at - 1].point, crossings[at + 1].point);
            }
        }
        // A portal is between two planes of samples, and only up to those planes is each room known to be clear.
        self.spare.clear();
        self.spare.push(from);
        for crossing in crossings.iter() {
            let lattice = &air.graph.lattices[usize::from(crossing.airspace)];
            let half = crossing.portal.map(|portal| portal.normal / 2.0);
            self.spare.push(lattice.world(crossing.point - half.unwrap_or_default()));
            self.spare.extend(half.map(|half| lattice.world(crossing.point + half)));
        }
        self.spare.extend(to);
        self.spare.dedup_by(|a, b| a.distance_squared(*b) < SAME_POINT_SQUARED);
        pull(air, &self.spare, &mut self.points);
        cut_corners(air, &self.points, &mut self.spare);
        // From the other end, other points can be seen past.
        self.spare.reverse();
        pull(air, &self.spare, &mut self.points);
        self.points.reverse();
    }
}

/// Pulls the string: leaves out every point that can be seen past. Jumps double until one is blocked, and are then bisected.
fn pull(air: Air<'_>, points: &[Vec3], kept: &mut Vec<Vec3>) {
    kept.clear();
    let mut at = 0;
    let last = points.len() - 1;
    while at < last {
        kept.push(points[at]);
        let mut seen = at + 1;
        let mut hidden = last + 1;
        while seen + 1 < hidden {
            let probe = if hidden > last { (2 * seen - at + 1).min(last) } else { seen.midpoint(hidden) };
            if air.is_open(points[at], points[probe]) {
                seen = probe;
            } else {
                hidden = probe;
            }
        }
        debug_assert!(at < seen && seen <= last, "each jump goes forwards");
        at = seen;
    }
    kept.push(points[last]);
}

/// Puts two gentler turns in the place of each turn, where the line between them is clear.
fn cut_corners(air: Air<'_>, points: &[Vec3], cut: &mut Vec<Vec3>) {
    cut.clear();
    cut.push(points[0]);
    for three in points.windows(3) {
        let chord = |share: f32| (three[1] + (three[0] - three[1]) * share, three[1] + (three[2] - three[1]) * share);
        let is_better = |(before, after): &(Vec3, Vec3)| {
            let gain = before.distance(three[1]) + after.distance(three[1]) - before.distance(*after);
            gain > MIN_GAIN * air.radius() && air.is_open(*before, *after)
        };
        match CUTS.into_iter().map(chord).find(is_better) {
            Some((before, after)) => cut.extend([before, after]),
            None => cut.push(three[1]),
        }
    }
    cut.extend(points[1..].last());
}
