//! Takes one measure of one candidate, and filters and scores by it.

use smallvec::SmallVec;

use super::allies::Ally;
use super::context::QueryContext;
use super::generate::{Site, SiteLocation};
use super::{Curve, Measure, Probe, Score, Test};
use crate::base::math::{self, Flat, LARGEST, Vec3};
use crate::nav::{Goal, PathStatus, Pathfinder};

impl QueryContext<'_> {
    /// Takes any measure that needs no cast. `None` if the measure refers to a key that is not set, and so does not apply.
    pub(super) fn measure(
        &self,
        test: &Test,
        Site { point, location }: Site,
        allies: &[Ally],
        pathfinder: &mut Pathfinder,
    ) -> Option<f32> {
        let asker = self.asker;
        Some(match &test.measure {
            measure if self.is_recheck && measure.is_from_asker() => return None,
            Measure::Distance(to) => point.distance(self.anchor(*to)?.feet),
            Measure::Angle(at, from) => {
                let corner = self.anchor(*at)?.feet;
                self.anchor(*from)?;
                let one = self.direction_to(corner, *from);
                let other = (point - corner).flat();
                math::atan2(one.perp_dot(other), one.dot(other)).abs().to_degrees()
            }
            Measure::Reachable | Measure::PathLength => {
                let is_length = matches!(test.measure, Measure::PathLength);
                let length = match (self.asker_location.zip(location), asker.ground, asker.air) {
                    (_, None, None) => Some(point.distance(asker.origin)),
                    (Some((SiteLocation::Floor(from), SiteLocation::Floor(to))), Some(ground), _) if is_length => {
                        pathfinder.length_within(ground, from, to, self.longest_of_interest(test))
                    }
                    (Some((SiteLocation::Floor(from), SiteLocation::Floor(to))), Some(ground), _) => {
                        pathfinder.reaches(ground, from, to).then_some(0.0)
                    }
                    (Some((SiteLocation::Air(from), SiteLocation::Air(to))), _, Some(air)) if from == to => {
                        if is_length { pathfinder.length_by_air(air, asker.origin, point) } else { Some(0.0) }
                    }
                    _ => None,
                };
                if is_length { length.unwrap_or(LARGEST) } else { length.is_some().into() }
            }
            Measure::Spacing | Measure::Lanes { .. } => return self.measure_among_allies(test, point, allies),
            Measure::User(measure) => {
                let me = asker.view.me;
                let target = self.anchors[0].map(|target| target.feet.into());
                let value = measure(&Probe { point: point.into(), asker: me.id, origin: asker.origin.into(), target });
                if value.is_nan() { 0.0 } else { value.clamp(-LARGEST, LARGEST) }
            }
            Measure::Danger => asker.memory.danger_at(point),
            Measure::Expression(index) => (asker.expression)(*index, point)?,
            Measure::DoorwayDistance => self
                .doorways()
                .iter()
                .fold(LARGEST, |least, doorway| math::min(least, doorway.middle().distance(point))),
            Measure::SameRoom(of) => {
                let way = self.way(self.anchor(*of)?.feet, point, pathfinder);
                let is_crossed =
                    |ends: &[Vec3]| self.doorways().iter().any(|doorway| doorway.is_crossed(ends[0], ends[1]));
                way.is_some_and(|way| !way.windows(2).any(is_crossed)).into()
            }
            Measure::Sees { .. }
            | Measure::CanHit { .. }
            | Measure::Covered { .. }
            | Measure::SinceSeen { .. }
            | Measure::InPlayersSight
            | Measure::Exposure { .. } => return None,
        })
    }

    /// The ends and the corners of the asker's path between two points. With no navmesh, the way is straight.
    pub(super) fn way(&self, from: Vec3, to: Vec3, pathfinder: &mut Pathfinder) -> Option<SmallVec<[Vec3; 16]>> {
        let Some(ground) = self.asker.ground else { return Some(SmallVec::from_slice(&[from, to])) };
        let (status, corners, _) = pathfinder.route(ground, from, &Goal::point(to), false);
        (status == PathStatus::Found)
            .then(|| [from].into_iter().chain(corners.iter().map(|corner| corner.position)).collect())
    }

    /// A length beyond which a test makes the same of every path.
    fn longest_of_interest(&self, test: &Test) -> f32 {
        let ends = test.score.iter().flat_map(|score| [score.best, score.worst]);
        let limits = test.min.into_iter().chain(test.max).chain(ends).map(|limit| self.amount(limit));
        limits.fold(0.0, math::max) + test.slack + 1.0
    }

    pub(super) fn passes(&self, test: &Test, value: f32) -> bool {
        let slack = if self.is_recheck || matches!(test.measure, Measure::Lanes { .. }) { 0.0 } else { test.slack };
        test.min.is_none_or(|min| value >= self.amount(min) + slack)
            && test.max.is_none_or(|max| value <= self.amount(max) - slack)
    }

    pub(super) fn weight(&self, test: &Test) -> f32 {
        test.score.as_ref().map_or(0.0, |score| self.amount(score.weight))
    }

    /// The score of a measured value, from 0 to 1.
    pub(super) fn score(&self, score: &Score, value: f32) -> f32 {
        let worst = self.amount(score.worst);
        let best = self.amount(score.best);
        score.curve.at(if best == worst {
            f32::from(value == best)
        } else {
            ((value - worst) / (best - worst)).clamp(0.0, 1.0)
        })
    }

    /// The best score that a test could give, before it is taken. No path is shorter than a straight line.
    pub(super) fn best_possible_score(&self, test: &Test, point: Vec3) -> f32 {
        match (&test.measure, &test.score) {
            (Measure::PathLength, Some(score))
                if self.amount(score.best) < self.amount(score.worst) && !matches!(score.curve, Curve::Peak) =>
            {
                self.score(score, (point - self.asker.view.me.position).flat().length())
            }
            _ => 1.0,
        }
    }
}
