//! Takes one measure of one candidate.

use smallvec::SmallVec;

use super::generate::{Site, Standing};
use super::{Asker, Curve, Measure, Probe, Purpose, QueryDef, Request, Score, Subject, Test};
use crate::base::attribute::Operand;
use crate::base::id::ActorId;
use crate::base::math::OFF_SURFACE;
use crate::base::math::STANDING;
use crate::base::math::{self, Flat, LARGEST, Vec3};
use crate::host::{Body, GridFilter, Relation, Shape};
use crate::nav::{Ground, Pathfinder};
use crate::squad::Firing;
use crate::squad::{FireLane, Spot};

/// How far off friends are looked for, at least, to measure spacing.
const NEAR: f32 = 3.0;
/// A position is on the floor if it is within this many metres of the mesh.
const ON_FLOOR: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) feet: Vec3,
    /// What to shoot at, and where its own shots come from.
    pub(super) mark: Vec3,
    pub(super) eye: Vec3,
    pub(super) actor: Option<ActorId>,
}

impl Place {
    /// A position that is on the floor is where someone might stand, so cover from it is from a standing eye.
    fn at(point: Vec3, asker: &Asker<'_>) -> Self {
        let is_on = |ground: &Ground<'_>| ground.floor_near(point, ON_FLOOR, None).is_some();
        let mark = point + Vec3::Y * OFF_SURFACE;
        let eye = if asker.ground.is_some_and(is_on) { point + Vec3::Y * (0.9 * asker.standing) } else { mark };
        Self { feet: point, mark, eye, actor: None }
    }
}

/// A friend's claimed spot, or where one with none is standing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ally {
    actor: ActorId,
    feet: Vec3,
    shape: Shape,
    lane: Option<FireLane>,
    is_claim: bool,
}

impl Ally {
    pub(super) fn on(spot: &Spot, body: &Body, world: &crate::host::World<'_>) -> Self {
        Self { actor: body.id, feet: spot.position, shape: body.standing(), lane: spot.lane(world), is_claim: true }
    }
}

/// A query with its names looked up for one asker.
pub(super) struct Setting<'a> {
    pub(super) query: &'a QueryDef,
    pub(super) asker: &'a Asker<'a>,
    pub(super) is_recheck: bool,
    is_claim: bool,
    pub(super) standing: Option<Standing>,
    tuning: SmallVec<[f32; 8]>,
    /// The target, and then the keys.
    places: SmallVec<[Option<Place>; 3]>,
}

impl<'a> Setting<'a> {
    pub(super) fn new(query: &'a QueryDef, request: &Request, asker: &'a Asker<'a>) -> Self {
        let tuning = query.tuning.iter().map(|(name, range)| (asker.number)(name).clamp(*range.start(), *range.end()));
        let subjects = std::iter::once(request.subject).chain(query.keys.iter().map(|key| (asker.key)(key)));
        let place = |subject| match subject {
            Subject::Point(point) => Some(Place::at(point, asker)),
            Subject::Actor(actor) => {
                let body = asker.view.world.living(actor)?;
                let known =
                    asker.memory.contact(actor).map(|record| (record.position - body.position, record.aim_point));
                let friend = (asker.view.relation_to(body) == Relation::Friend)
                    .then(|| (Vec3::ZERO, body.above_feet(0.7 * body.shape.height)));
                let (shift, mark) = friend.or(known)?;
                Some(Place {
                    feet: body.above_feet(0.0) + shift,
                    mark,
                    eye: body.above_feet(0.9 * body.shape.height) + shift,
                    actor: Some(actor),
                })
            }
        };
        let setting = Self {
            query,
            asker,
            is_recheck: request.purpose == Purpose::Recheck,
            is_claim: matches!(request.purpose, Purpose::Claim(_)),
            standing: None,
            tuning: tuning.collect(),
            places: subjects.map(|subject| place(subject?)).collect(),
        };
        Self { standing: setting.site(asker.origin).1, ..setting }
    }

    pub(super) fn amount(&self, amount: Operand) -> f32 {
        amount.constant(|slot| self.tuning[usize::from(slot.0)]).unwrap_or(0.0)
    }

    pub(super) fn place(&self, anchor: Operand) -> Option<Place> {
        match anchor {
            Operand::Myself => {
                let (feet, eye) = (self.asker.origin, self.asker.origin + Vec3::Y * self.asker.muzzle);
                Some(Place { feet, mark: eye, eye, actor: None })
            }
            Operand::Key(at) => self.places[usize::from(at)],
            _ => None,
        }
    }

    /// What a spot that this query claims shoots at.
    pub(super) fn firing(&self) -> Option<Firing> {
        let shoots = self.query.tests.iter().any(|test| matches!(test.measure, Measure::Lanes { own: true, .. }));
        self.places[0].filter(|_| shoots).map(|target| Firing {
            muzzle_height: self.asker.muzzle,
            target: target.actor,
            aim_point: target.mark,
        })
    }

    /// Finds the friends who could matter to any of these points.
    pub(super) fn gather_allies(&self, points: impl Iterator<Item = Vec3>, allies: &mut Vec<Ally>) {
        let (view, table) = (self.asker.view, self.asker.table);
        let (mut reach, mut has_lanes) = (self.is_claim.then_some(NEAR), false);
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
                .fold(reach.unwrap_or(NEAR), |most, limit| math::max(most, self.amount(limit) + test.slack));
            match test.measure {
                Measure::Spacing => reach = Some(furthest),
                Measure::Lanes { width, .. } => {
                    (reach, has_lanes) = (Some(math::max(reach.unwrap_or(NEAR), width + NEAR)), true)
                }
                _ => {}
            }
        }
        let corners = points.chain(self.firing().map(|firing| firing.aim_point)).map(|point| (point, point));
        let (Some(reach), Some((min, max))) = (reach, corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))) else {
            return;
        };
        let (centre, radius) = (min.midpoint(max), min.distance(max) / 2.0 + reach);
        let is_friend = |body: &Body| body.id != view.me.id && view.relation_to(body) == Relation::Friend;
        let within = |radius: f32| GridFilter::within(centre, radius).teams(view.world.relations.friends(view.me.team));
        // A spot that is held is not given up for someone who shoots past it. That one moves.
        let outside = if has_lanes && !self.is_recheck { table.longest_lane } else { 0.0 };
        let matters = |ally: &Ally| {
            ally.feet.distance_squared(centre) <= radius * radius
                || ally.lane.is_some_and(|lane| lane.passes(centre, radius))
        };
        table.spots.each_body(&within(radius + outside), view.world.bodies, |body| {
            let spot = table.by_slot[body.id.slot()].spot.as_ref().filter(|_| is_friend(body));
            allies.extend(spot.map(|spot| Ally::on(spot, body, view.world)).filter(matters));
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
                    is_claim: false,
                });
            }
        });
    }

    /// Any measure that needs no cast. `None` if it speaks of a key that is not set, and so does not apply.
    pub(super) fn measure(
        &self,
        test: &Test,
        (point, standing): Site,
        allies: &[Ally],
        pathfinder: &mut Pathfinder,
    ) -> Option<f32> {
        let asker = self.asker;
        Some(match &test.measure {
            measure if self.is_recheck && measure.is_from_asker() => return None,
            Measure::Distance(to) => point.distance(self.place(*to)?.feet),
            Measure::Angle(at, from) => {
                let (corner, _) = (self.place(*at)?.feet, self.place(*from)?);
                let (one, other) = (self.bearing(corner, *from), (point - corner).flat());
                math::atan2(one.perp_dot(other), one.dot(other)).abs().to_degrees()
            }
            Measure::Reachable | Measure::PathLength => {
                let is_length = matches!(test.measure, Measure::PathLength);
                let length = match (self.standing.zip(standing), asker.ground, asker.air) {
                    (_, None, None) => Some(point.distance(asker.origin)),
                    (Some((Standing::Floor(from), Standing::Floor(to))), Some(ground), _) if is_length => {
                        pathfinder.length(ground, from, to)
                    }
                    (Some((Standing::Floor(from), Standing::Floor(to))), Some(ground), _) => {
                        pathfinder.reaches(ground, from, to).then_some(0.0)
                    }
                    (Some((Standing::Air(from), Standing::Air(to))), _, Some(air)) if from == to => {
                        if is_length {
                            pathfinder.length_by_air(air, asker.origin, point)
                        } else {
                            Some(0.0)
                        }
                    }
                    _ => None,
                };
                if is_length { length.unwrap_or(LARGEST) } else { length.is_some().into() }
            }
            Measure::Spacing | Measure::Lanes { .. } => return self.among(test, point, allies),
            Measure::User(measure) => {
                let (me, target) = (asker.view.me, self.places[0].map(|target| target.feet.into()));
                let value = measure(&Probe { point: point.into(), asker: me.id, origin: asker.origin.into(), target });
                if value.is_nan() { 0.0 } else { value.clamp(-LARGEST, LARGEST) }
            }
            Measure::Sees { .. } | Measure::CanHit { .. } | Measure::Covered { .. } => return None,
        })
    }

    fn among(&self, test: &Test, point: Vec3, allies: &[Ally]) -> Option<f32> {
        let asker = self.asker;
        Some(match &test.measure {
            Measure::Spacing if self.is_recheck => return None,
            Measure::Spacing => allies
                .iter()
                .fold(LARGEST * LARGEST, |least, ally| math::min(least, ally.feet.distance_squared(point)))
                .sqrt(),
            Measure::Lanes { width, own } => {
                let margin = width / 2.0 + if self.is_recheck { 0.0 } else { test.slack };
                let mine = self.places[0]
                    .filter(|_| *own)
                    .map(|target| FireLane { from: point + Vec3::Y * asker.muzzle, to: target.mark });
                let target = self.places[0].and_then(|target| target.actor);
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

    /// Whether it is for a claim, and a friend's is in the way.
    pub(super) fn is_taken(&self, point: Vec3, allies: &[Ally]) -> bool {
        self.is_claim
            && allies.iter().any(|ally| {
                ally.is_claim && ally.feet.distance(point) < ally.shape.radius + self.asker.view.me.shape.radius
            })
    }

    /// Whether a candidate still passes the tests of spacing and lanes with these further friends about.
    pub(super) fn suits(&self, site: Site, allies: &[Ally]) -> bool {
        let mut tests =
            self.query.tests.iter().filter(|test| matches!(test.measure, Measure::Spacing | Measure::Lanes { .. }));

        !self.is_taken(site.0, allies)
            && tests.all(|test| self.among(test, site.0, allies).is_none_or(|value| self.passes(test, value)))
    }

    pub(super) fn passes(&self, test: &Test, value: f32) -> bool {
        let slack = if self.is_recheck || matches!(test.measure, Measure::Lanes { .. }) { 0.0 } else { test.slack };
        test.min.is_none_or(|min| value >= self.amount(min) + slack)
            && test.max.is_none_or(|max| value <= self.amount(max) - slack)
    }

    pub(super) fn weight(&self, test: &Test) -> f32 {
        test.score.as_ref().map_or(0.0, |score| self.amount(score.weight))
    }

    /// From 0 to 1.
    pub(super) fn score(&self, score: &Score, value: f32) -> f32 {
        let (worst, best) = (self.amount(score.worst), self.amount(score.best));
        score.curve.at(if best == worst {
            f32::from(value == best)
        } else {
            ((value - worst) / (best - worst)).clamp(0.0, 1.0)
        })
    }

    /// The best score that a test could give, before it is taken. No path is shorter than a straight line.
    pub(super) fn hope(&self, test: &Test, point: Vec3) -> f32 {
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
