//! What casts can hit: the level, and the doors, lifts and decks where they are now.

use fireteam::{Cast, Hit, Host, Level};
use glam::Vec3;

use crate::deck::Deck;

#[derive(Clone, Copy)]
pub(crate) struct Physics<'a> {
    pub(crate) level: &'a Level,
    pub(crate) boxes: &'a [[Vec3; 2]],
    pub(crate) decks: &'a [Deck],
    /// The time that the decks are at.
    pub(crate) time: f64,
}

/// Casts against a box by the slab method. A sphere is taken for a cube, and one that starts inside a box passes out of it.
fn cast_box(cast: &Cast, [min, max]: [Vec3; 2]) -> Option<Hit> {
    let from = Vec3::from(cast.from);
    let span = Vec3::from(cast.to) - from;
    let mut enters = f32::NEG_INFINITY;
    let mut leaves = 1.0;
    let mut normal = Vec3::ZERO;
    for axis in 0..3 {
        let low = min[axis] - cast.radius - from[axis];
        let high = max[axis] + cast.radius - from[axis];
        if span[axis] == 0.0 {
            let is_inside_slab = low < 0.0 && high > 0.0;
            if !is_inside_slab {
                return None;
            }
            continue;
        }
        let [near, far] = if span[axis] > 0.0 { [low, high] } else { [high, low] }.map(|plane| plane / span[axis]);
        if near > enters {
            enters = near;
            normal = Vec3::AXES[axis] * -span[axis].signum();
        }
        leaves = if far < leaves { far } else { leaves };
    }
    (0.0 <= enters && enters <= leaves).then(|| Hit::new(enters, normal))
}

impl Physics<'_> {
    fn nearest(&self, cast: &Cast, on_level: Option<Hit>) -> Option<Hit> {
        let hits = self.boxes.iter().filter_map(|solid| cast_box(cast, *solid));
        let on_decks = self.decks.iter().filter_map(|deck| deck.cast(cast, self.time));
        on_level.into_iter().chain(hits).chain(on_decks).min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    pub(crate) fn cast(&self, cast: &Cast) -> Option<Hit> {
        self.nearest(cast, self.level.cast(cast))
    }

    /// Whether nothing in it moves.
    pub(crate) fn is_still(&self) -> bool {
        self.boxes.is_empty() && self.decks.is_empty()
    }

    pub(crate) fn blocks(&self, cast: &Cast) -> bool {
        self.cast(cast).is_some()
    }
}

impl Host for Physics<'_> {
    fn cast_batch(&mut self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        self.level.cast_batch(casts, hits);
        if !self.is_still() {
            for (cast, hit) in casts.iter().zip(hits) {
                *hit = self.nearest(cast, *hit);
            }
        }
    }
}
