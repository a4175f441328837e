//! The way that a leader has come, which those behind it keep to.

use std::collections::VecDeque;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Anchor, Floor};
use crate::base::math::{Flat, STANDING, Vec3};

/// The metres between two marks. With more, a thin doorway falls between two, and is missed.
const MARK_GAP: f32 = 0.3;
/// The floor is narrow where the navmesh is less than this many metres across, so that two cannot go abreast.
const NARROW: f32 = 1.2;
/// A leader has doubled back if the cosine between its trail and its travel is below this.
const DOUBLED_BACK: f32 = -0.3;
/// A leader who has got this many metres from its last mark has been teleported.
const TELEPORT_DISTANCE: f32 = 5.0;
/// The most marks that are kept, which bounds the size of the state.
const MAX_MARKS: usize = 1024;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Mark {
    feet: Vec3,
    heading: Vec2,
    is_narrow: bool,
}

impl Mark {
    fn new(feet: Vec3, heading: Vec2, floor: Floor<'_>) -> Self {
        let side = heading.perp() * NARROW;
        Self { feet, heading, is_narrow: floor.room(feet, side) + floor.room(feet, -side) < NARROW }
    }
}

/// Marks that are evenly spaced, newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trail(VecDeque<Mark>);

impl Trail {
    /// Has it laid afresh, straight behind its leader.
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Brings it up to its leader, and keeps `length` metres. `seconds` have passed since the last call.
    pub(super) fn follow(&mut self, anchor: Anchor, facing: Vec2, length: f32, floor: Floor<'_>, seconds: f32) {
        let count = ((length / MARK_GAP) as usize + 2).min(MAX_MARKS);
        for mark in &mut self.0 {
            mark.feet += floor.velocity_at(mark.feet) * seconds;
        }
        let is_broken = |newest: &Mark| {
            let has_turned =
                anchor.velocity.length() > STANDING && anchor.velocity.normalize().dot(newest.heading) < DOUBLED_BACK;
            has_turned || newest.feet.distance(anchor.feet) > TELEPORT_DISTANCE
        };
        if self.0.front().is_none_or(is_broken) {
            self.0.clear();
            self.0.push_back(Mark::new(anchor.feet, facing, floor));
        }
        while let Some(newest) = self.0.front().filter(|newest| newest.feet.distance(anchor.feet) >= MARK_GAP) {
            let heading = (anchor.feet - newest.feet).flat().normalize_or(newest.heading);
            self.0.push_front(Mark::new(newest.feet.move_towards(anchor.feet, MARK_GAP), heading, floor));
        }
        self.0.truncate(count);
        while let Some(&oldest) = self.0.back().filter(|_| self.0.len() < count) {
            let feet = floor.walk(oldest.feet, -oldest.heading * MARK_GAP);
            if feet.distance(oldest.feet) < MARK_GAP / 2.0 {
                break;
            }
            self.0.push_back(Mark::new(feet, oldest.heading, floor));
        }
    }

    /// Whether any of the first so many metres is narrow.
    pub(super) fn is_narrow_within(&self, length: f32) -> bool {
        self.0.iter().take((length / MARK_GAP) as usize + 1).any(|mark| mark.is_narrow)
    }

    /// The point that is so many metres behind the leader, or before it if they are negative, and the heading there. It is
    /// `None` beyond the trail's end.
    pub(super) fn behind(&self, leader: Vec3, back: f32, floor: Floor<'_>) -> Option<(Vec3, Vec2)> {
        let newest = self.0.front()?;
        let along = back - leader.distance(newest.feet);
        if along <= 0.0 {
            return Some((floor.walk(leader, newest.heading * -back), newest.heading));
        }
        let marks = along / MARK_GAP;
        let [near, far] = [self.0.get(marks as usize)?, self.0.get(marks as usize + 1)?];
        Some((
            near.feet.lerp(far.feet, marks.fract()),
            near.heading.lerp(far.heading, marks.fract()).normalize_or(near.heading),
        ))
    }
}
