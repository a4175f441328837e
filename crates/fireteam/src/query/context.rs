//! What a query runs against: the asker, and the anchors and numbers that its names stand for. EQS calls these contexts.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::doorways::{self, Doorway};
use super::generate::SiteLocation;
use super::viewpoints::Viewpoints;
use super::{Measure, Purpose, QueryDef, Request, Subject};
use crate::base::attribute::Operand;
use crate::base::id::ActorId;
use crate::base::math::{OFF_SURFACE, Vec3};
use crate::combat::Loadout;
use crate::host::{Places, Relation, View};
use crate::nav::{Air, WorldGround};
use crate::perception::Memory;
use crate::squad::{Firing, ReservationTable};

/// A position is on the floor if it is within this many metres of the mesh. With more, a point on a low wall is taken
/// for someone standing there.
const ON_FLOOR: f32 = 0.25;
/// An anchor's eye is at this share of a body's height. Lower lets lower walls count as cover.
const EYE_SHARE: f32 = 0.9;
/// The aim point on a friend is at this share of its height. Lower needs a clearer view of it.
const CHEST_SHARE: f32 = 0.7;

/// The tests of rooms know of the doorways within this many metres of the asker, or of the place whose room counts. More costs time.
const DOORWAY_RANGE: f32 = 30.0;

/// What a query needs of the agent that asks, and of the world.
pub(crate) struct Asker<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) memory: &'a Memory,
    pub(crate) loadout: Loadout<'a>,
    pub(crate) ground: Option<&'a WorldGround<'a>>,
    pub(crate) air: Option<Air<'a>>,
    /// The asker's feet, or its middle if it flies.
    pub(crate) origin: Vec3,
    pub(crate) table: ReservationTable<'a>,
    pub(crate) places: &'a Places,
    /// The height of the asker's muzzle above its origin.
    pub(crate) muzzle: f32,
    pub(crate) standing_height: f32,
    /// The layers that stop the asker's sight.
    pub(crate) layers: u32,
    /// Looks up one of the asker's tuning numbers.
    pub(crate) number: &'a dyn Fn(&str) -> f32,
    /// Looks up one of the asker's keys.
    pub(crate) key: &'a dyn Fn(&str) -> Option<Subject>,
    /// Works out one of the query's expressions at a point.
    pub(crate) expression: &'a dyn Fn(usize, Vec3) -> Option<f32>,
    pub(crate) viewpoints: &'a Viewpoints,
    pub(crate) reserved_spot: Option<Vec3>,
    pub(crate) keeps_candidates: bool,
}

/// An actor or a position that a generator or a test refers to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub(super) feet: Vec3,
    /// What to shoot at.
    pub(super) aim_point: Vec3,
    /// Where the anchor's own shots come from.
    pub(super) eye: Vec3,
    pub(super) actor: Option<ActorId>,
}

impl Anchor {
    /// The anchor for a position. A position on the floor is where someone might stand, so cover from it is cover from
    /// a standing eye.
    fn at(point: Vec3, asker: &Asker<'_>) -> Self {
        let is_on = |ground: &WorldGround<'_>| ground.floor_near(point, ON_FLOOR, None).is_some();
        let aim_point = point + Vec3::Y * OFF_SURFACE;
        let eye = if asker.ground.is_some_and(is_on) {
            point + Vec3::Y * (EYE_SHARE * asker.standing_height)
        } else {
            aim_point
        };
        Self { feet: point, aim_point, eye, actor: None }
    }
}

/// A query with its names looked up for one asker.
pub(super) struct QueryContext<'a> {
    pub(super) query: &'a QueryDef,
    pub(super) asker: &'a Asker<'a>,
    pub(super) is_recheck: bool,
    pub(super) is_reservation: bool,
    pub(super) asker_location: Option<SiteLocation>,
    tuning: SmallVec<[f32; 8]>,
    /// The target, and then the keys.
    pub(super) anchors: SmallVec<[Option<Anchor>; 3]>,
    doorways: OnceCell<Vec<Doorway>>,
}

impl<'a> QueryContext<'a> {
    pub(super) fn new(query: &'a QueryDef, request: &Request, asker: &'a Asker<'a>) -> Self {
        let tuning = query.tuning.iter().map(|(name, range)| (asker.number)(name).clamp(*range.start(), *range.end()));
        let subjects = std::iter::once(request.subject).chain(query.keys.iter().map(|key| (asker.key)(key)));
        let anchor = |subject| match subject {
            Subject::Point(point) => Some(Anchor::at(point, asker)),
            Subject::Actor(actor) | Subject::Player(actor) => {
                let body = asker.view.world.living(actor)?;
                // A friend or `player` is where it really is. Anyone else is where the asker remembers.
                let mut position = body.position;
                let aim_point = if asker.view.relation_to(body) == Relation::Friend || subject == Subject::Player(actor)
                {
                    body.above_feet(CHEST_SHARE * body.shape.height)
                } else {
                    let record = asker.memory.contact(actor)?;
                    position = record.position;
                    record.aim_point
                };
                Some(Anchor {
                    feet: body.above_feet_at(position, 0.0),
                    aim_point,
                    eye: body.above_feet_at(position, EYE_SHARE * body.shape.height),
                    actor: Some(actor),
                })
            }
        };
        let context = Self {
            query,
            asker,
            is_recheck: request.purpose == Purpose::Recheck,
            is_reservation: matches!(request.purpose, Purpose::Claim(_)),
            asker_location: None,
            doorways: OnceCell::new(),
            tuning: tuning.collect(),
            anchors: subjects.map(|subject| anchor(subject?)).collect(),
        };
        Self { asker_location: context.site(asker.origin).location, ..context }
    }

    pub(super) fn doorways(&self) -> &[Doorway] {
        self.doorways.get_or_init(|| {
            let Asker { ground, origin, view, .. } = *self.asker;
            let rooms = self.query.tests.iter().filter_map(|test| match test.measure {
                Measure::SameRoom(of) => self.anchor(of),
                _ => None,
            });
            let furthest = rooms.fold(0.0, |most, anchor| crate::base::math::max(most, anchor.feet.distance(origin)));
            ground.map_or(Vec::new(), |ground| {
                doorways::find(ground, origin, furthest + DOORWAY_RANGE, view.me.shape.radius)
            })
        })
    }

    pub(super) fn amount(&self, amount: Operand) -> f32 {
        amount.constant(|slot| self.tuning[usize::from(slot.0)]).unwrap_or(0.0)
    }

    pub(super) fn anchor(&self, operand: Operand) -> Option<Anchor> {
        match operand {
            Operand::Myself => {
                let feet = self.asker.origin;
                let eye = self.asker.origin + Vec3::Y * self.asker.muzzle;
                Some(Anchor { feet, aim_point: eye, eye, actor: None })
            }
            Operand::Key(at) => self.anchors[usize::from(at)],
            _ => None,
        }
    }

    /// What a spot that this query reserves shoots at.
    pub(super) fn firing(&self) -> Option<Firing> {
        let shoots = self.query.tests.iter().any(|test| matches!(test.measure, Measure::Lanes { own: true, .. }));
        self.anchors[0].filter(|_| shoots).map(|target| Firing {
            muzzle_height: self.asker.muzzle,
            target: target.actor,
            aim_point: target.aim_point,
        })
    }
}
