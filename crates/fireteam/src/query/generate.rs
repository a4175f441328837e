//! The generators: they make a query's candidates, and project them on to the navigation.

use glam::Vec2;

use super::context::QueryContext;
use super::{Generator, GeneratorKind, doorways};
use crate::base::attribute::Operand;
use crate::base::math::{self, Flat, Vec3};
use crate::host::{GridFilter, Relation};
use crate::nav::NavLocation;

/// How far out from the mesh's edge a place in cover is, in metres. With more, less of the body is hidden. With none,
/// rounding may put the place off the mesh.
const COVER_OFFSET: f32 = 0.1;
/// A distant agent weighs one in this many of the points of a ring or a grid. More is cheaper, and finds worse spots.
const DISTANT_STEP: usize = 3;
/// A wall is no cover if the cosine between its normal and the way to the threat is above this. More offers walls that
/// are edge on to the threat, most of which fail their casts.
const FACES_THREAT_COS: f32 = 0.3;

/// Where in the navigation a site is.
#[derive(Clone, Copy, Debug)]
pub(super) enum SiteLocation {
    Floor(NavLocation),
    /// In this connected component of the flight graph.
    Air(u32),
}

/// A point, with its location in the navigation if it has one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub(super) point: Vec3,
    pub(super) location: Option<SiteLocation>,
}

impl QueryContext<'_> {
    /// Gives `add` each of a generator's candidates. `near` is a buffer.
    pub(super) fn generate(&self, generator: &Generator, near: &mut Vec<Vec3>, mut add: impl FnMut(Site)) {
        let Some(centre) =
            self.anchor(generator.around).map(|anchor| anchor.feet + Vec3::Y * self.amount(generator.lift))
        else {
            return;
        };
        let radius = self.amount(generator.radius);
        let at = |offset: Vec2| self.project_to_floor(centre + Vec3::new(offset.x, 0.0, offset.y));
        let every = if self.asker.view.is_distant() { DISTANT_STEP } else { 1 };
        near.clear();
        match &generator.kind {
            GeneratorKind::Here { .. } => return add(self.site(self.asker.origin)),
            GeneratorKind::Fan { inner, rings, points, spread, toward } => {
                let ahead = self.direction_to(centre, *toward);
                let spread = self.amount(*spread).to_radians();
                let inner = inner.map_or(radius / *rings as f32, |inner| self.amount(inner));
                for point in (0..*points).step_by(every) {
                    // Points go out from the middle, to one side and then the other.
                    let steps = point.div_ceil(2) as f32 * if point % 2 == 0 { -1.0 } else { 1.0 };
                    let (sin, cos) = math::sin_cos(steps * 2.0 * spread / *points as f32);
                    for ring in 0..*rings {
                        let share = ring as f32 / (*rings - 1).max(1) as f32;
                        add(at((ahead * cos + ahead.perp() * sin) * (radius + (inner - radius) * share)));
                    }
                }
            }
            GeneratorKind::Grid { side } => {
                let offset = |step: u32| radius * (2.0 * step as f32 + 1.0 - *side as f32) / (*side - 1).max(1) as f32;
                for cell in (0..side * side).step_by(every) {
                    add(at(Vec2::new(offset(cell % side), offset(cell / side))));
                }
            }
            GeneratorKind::Contacts => near.extend(self.asker.memory.contacts().map(|record| record.position)),
            GeneratorKind::Vacated => {
                let view = self.asker.view;
                let table = self.asker.table;
                table.vacancies.each(&GridFilter::within(centre, radius), |at| {
                    let spot = &table.vacated[at];
                    if view.world.relations.get(view.me.team, spot.team) == Relation::Friend {
                        near.push(spot.position);
                    }
                });
            }
            GeneratorKind::Places(name) => {
                near.extend(self.asker.places.get(name.as_str()).iter().flat_map(|points| points.iter()))
            }
            GeneratorKind::Doorways { inset } => {
                let Some(ground) = self.asker.ground else { return };
                for doorway in doorways::find(ground, centre, radius, self.asker.view.me.shape.radius) {
                    // A door's middle is off the mesh, so each side is found from a little way in.
                    let side = |inset: f32| {
                        let way = doorway.through() * inset;
                        let first = way.clamp_length_max(0.5);
                        let start = ground.location(doorway.middle() + Vec3::new(first.x, 0.0, first.y))?;
                        Some(ground.feet(ground.walk(start, doorway.middle().flat() + way - ground.place(start)).0))
                    };
                    near.extend([*inset, -*inset].into_iter().filter_map(side));
                }
            }
            GeneratorKind::Cover { spacing, from } => self.along_walls(centre, radius, *spacing, *from, near),
        }
        near.retain(|point| point.distance(centre) <= radius);
        near.sort_unstable_by_key(|point| {
            (point.distance_squared(centre).to_bits(), point.to_array().map(f32::to_bits))
        });
        near.dedup();
        for point in near.iter().take(generator.count as usize) {
            add(self.site(*point));
        }
    }

    /// Finds points along the mesh's edges that have their backs to a threat. Only a cast can tell whether a point
    /// really hides anybody.
    fn along_walls(&self, centre: Vec3, radius: f32, spacing: f32, from: Operand, found: &mut Vec<Vec3>) {
        let Some(ground) = self.asker.ground else { return };
        let threat = self.anchor(from).map(|anchor| anchor.feet);
        ground.walls_near(centre, radius, |start, end| {
            let span = end - start;
            let inward = (end - start).flat().perp().normalize_or_zero();
            if threat.is_some_and(|threat| inward.dot((threat - start).flat().normalize_or_zero()) > FACES_THREAT_COS) {
                return;
            }
            let count = (span.length() / spacing) as u32 + 1;
            let point = |step: u32| {
                start + span * ((step as f32 + 0.5) / count as f32) + Vec3::new(inward.x, 0.0, inward.y) * COVER_OFFSET
            };
            found.extend((0..count).map(point));
        });
    }

    /// The level direction from a place to an anchor, or else the asker's facing.
    pub(super) fn direction_to(&self, from: Vec3, to: Operand) -> Vec2 {
        let direction = self.anchor(to).and_then(|anchor| (anchor.feet - from).flat().try_normalize());
        direction.unwrap_or(self.asker.view.me.facing.flat().normalize_or(Vec2::X))
    }

    /// The site of a point that is meant to be somewhere that the asker can stand, or hover.
    pub(super) fn site(&self, point: Vec3) -> Site {
        if let Some(ground) = self.asker.ground
            && let Some(location) = ground.location(point)
        {
            return Site { point: ground.feet(location), location: Some(SiteLocation::Floor(location)) };
        }
        match self.asker.air.and_then(|air| air.site(point)) {
            Some((point, component)) => Site { point, location: Some(SiteLocation::Air(component)) },
            None => Site { point, location: None },
        }
    }

    /// The site of a point of a ring, a cone or a grid, which may be over a floor, under one, or neither.
    fn project_to_floor(&self, point: Vec3) -> Site {
        let Some(ground) = self.asker.ground else { return self.site(point) };
        let home = if let Some(SiteLocation::Floor(location)) = self.asker_location { Some(location) } else { None };
        match ground.floor_near(point, self.query.climb, home) {
            Some((feet, location)) => Site { point: feet, location: Some(SiteLocation::Floor(location)) },
            None => Site { point, location: None },
        }
    }
}
