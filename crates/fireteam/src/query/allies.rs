//! The tests that keep a candidate out of friends' way: reserved spots, spacing and fire lanes.

use super::context::QueryContext;
use super::generate::Site;
use super::{Measure, Test};
use crate::base::id::ActorId;
use crate::base::math::{self, LARGEST, STANDING, Vec3};
use crate::host::{Body, GridFilter, Relation, Shape};
use crate::squad::{FireLane, Spot};

/// How far from a candidate friends are looked for, at least, in metres. With less, a large friend's spot is missed.
/// More gathers more friends to test against.
const MIN_ALLY_RANGE: f32 = 3.0;

/// A friend's reserved spot, or where a friend with no spot is standing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ally {
    actor: ActorId,
    feet: Vec3,
    shape: Shape,
    lane: Option<FireLane>,
    is_reservation: bool,
}

impl Ally {
    pub(super) fn on(spot: &Spot, body: &Body) -> Self {
        Self { actor: body.id, feet: spot.position, shape: body.standing(), lane: spot.lane(), is_reservation: true }
    }
}

impl QueryContext<'_> {
    /// Finds the friends who could matter to any of these points.
    pub(super) fn gather_allies(&self, points: impl Iterator<Item = Vec3>, allies: &mut Vec<Ally>) {
        let view = self.asker.view;
        let table = self.asker.table;
        let mut reach = self.is_reservation.then_some(MIN_ALLY_RANGE);
        let mut has_lanes = false;
        for test in &self.query.tests {
            let limits = [
                test.min,
                test.max,
                test.score.as_ref().map(|score| score.best),
                test.score.as_ref().map(|score| score.worst),
            ];
            let furthest = limits
                .into_iter()
                .flatten()
                .fold(reach.unwrap_or(MIN_ALLY_RANGE), |most, limit| math::max(most, self.amount(limit) + test.slack));
            match test.measure {
                Measure::Spacing => reach = Some(furthest),
                Measure::Lanes { width, .. } => {
                    reach = Some(math::max(reach.unwrap_or(MIN_ALLY_RANGE), width + MIN_ALLY_RANGE));
                    has_lanes = true;
                }
                _ => {}
            }
        }
        let Some(reach) = reach else { return };
        let mut points = points.chain(self.firing().map(|firing| firing.aim_point));
        let Some(first) = points.next() else { return };
        let mut min = first;
        let mut max = first;
        for point in points {
            min = min.min(point);
            max = max.max(point);
        }
        let centre = min.midpoint(max);
        let radius = min.distance(max) / 2.0 + reach;
        let is_friend = |body: &Body| body.id != view.me.id && view.relation_to(body) == Relation::Friend;
        let within = |radius: f32| GridFilter::within(centre, radius).teams(view.world.relations.friends(view.me.team));
        // A reserved spot is not given up for a friend who shoots past it. That friend moves instead.
        let outside = if has_lanes && !self.is_recheck { table.longest_lane } else { 0.0 };
        let matters = |ally: &Ally| {
            ally.feet.distance_squared(centre) <= radius * radius
                || ally.lane.is_some_and(|lane| lane.passes(centre, radius))
        };
        table.spots.each_body(&within(radius + outside), view.world.bodies, |body| {
            let spot = table.by_slot[body.id.slot()].spot.as_ref().filter(|_| is_friend(body));
            allies.extend(spot.map(|spot| Ally::on(spot, body)).filter(matters));
        });
        let Some(grid) = view.world.grid else { return };
        grid.each_body(&within(radius).or_sample(view.draw()), view.world.bodies, |body| {
            let stands =
                table.by_slot[body.id.slot()].spot.is_none() && body.velocity(view.world.tick).length() < STANDING;
            if stands && is_friend(body) {
                allies.push(Ally {
                    actor: body.id,
                    feet: body.above_feet(0.0),
                    shape: body.standing(),
                    lane: None,
                    is_reservation: false,
                });
            }
        });
    }

    /// Measures spacing or fire lanes. `None` for any other measure, and for one that does not apply.
    pub(super) fn measure_among_allies(&self, test: &Test, point: Vec3, allies: &[Ally]) -> Option<f32> {
        let asker = self.asker;
        Some(match &test.measure {
            Measure::Spacing if self.is_recheck => return None,
            Measure::Spacing => allies
                .iter()
                .fold(LARGEST * LARGEST, |least, ally| math::min(least, ally.feet.distance_squared(point)))
                .sqrt(),
            Measure::Lanes { width, own } => {
                let margin = width / 2.0 + if self.is_recheck { 0.0 } else { test.slack };
                let mine = self.anchors[0]
                    .filter(|_| *own)
                    .map(|target| FireLane { from: point + Vec3::Y * asker.muzzle, to: target.aim_point });
                let target = self.anchors[0].and_then(|target| target.actor);
                let clashes = |ally: &Ally| {
                    Some(ally.actor) != target && mine.is_some_and(|lane| lane.meets(ally.feet, ally.shape, margin))
                        || !self.is_recheck
                            && ally.lane.is_some_and(|lane| lane.meets(point, asker.view.me.standing(), margin))
                };
                (!allies.iter().any(clashes)).into()
            }
            _ => return None,
        })
    }

    /// Whether the query is to reserve a spot, and a friend's reserved spot is in the way of this point.
    pub(super) fn is_taken(&self, point: Vec3, allies: &[Ally]) -> bool {
        self.is_reservation
            && allies.iter().any(|ally| {
                ally.is_reservation && ally.feet.distance(point) < ally.shape.radius + self.asker.view.me.shape.radius
            })
    }

    /// The first of these friends who keeps a candidate from being claimed.
    pub(super) fn rival(&self, site: Site, allies: &[Ally]) -> Option<ActorId> {
        let among = |is_in_the_way: &dyn Fn(&[Ally]) -> bool| allies.chunks(1).find(|ally| is_in_the_way(ally));
        among(&|ally| self.is_taken(site.point, ally))
            .or_else(|| among(&|ally| !self.suits(site, ally)))
            .map(|ally| ally[0].actor)
    }

    /// Whether a candidate still passes the tests of spacing and fire lanes with these further friends about.
    pub(super) fn suits(&self, site: Site, allies: &[Ally]) -> bool {
        let mut tests =
            self.query.tests.iter().filter(|test| matches!(test.measure, Measure::Spacing | Measure::Lanes { .. }));

        !self.is_taken(site.point, allies)
            && tests.all(|test| {
                self.measure_among_allies(test, site.point, allies).is_none_or(|value| self.passes(test, value))
            })
    }
}
