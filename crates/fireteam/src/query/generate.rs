//! Makes a query's candidates, and stands them on the floor.

use glam::Vec2;

use super::measure::Setting;
use super::{Generator, Pattern};
use crate::base::attribute::Operand;
use crate::base::math::{self, Flat, Vec3};
use crate::nav::NavLocation;

/// How far out from the mesh's edge a place in cover is, in metres.
const STAND_OUT: f32 = 0.1;
/// A distant agent weighs one in this many of the points of a ring or a grid.
const SPARSE: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) enum Standing {
    Floor(NavLocation),
    /// In which connected part.
    Air(u32),
}

/// A point, with its place in the navigation if it has one.
pub(super) type Site = (Vec3, Option<Standing>);

impl Setting<'_> {
    /// `near` is a buffer.
    pub(super) fn generate(&self, generator: &Generator, near: &mut Vec<Vec3>, mut add: impl FnMut(Site)) {
        let Some(centre) = self.place(generator.around).map(|place| place.feet + Vec3::Y * self.amount(generator.lift))
        else {
            return;
        };
        let radius = self.amount(generator.radius);
        let at = |offset: Vec2| self.on_floor(centre + Vec3::new(offset.x, 0.0, offset.y));
        let every = if self.asker.view.is_distant() { SPARSE } else { 1 };
        near.clear();
        match &generator.pattern {
            Pattern::Here { .. } => return add(self.site(self.asker.origin)),
            Pattern::Fan { inner, rings, points, spread, toward } => {
                let (ahead, spread) = (self.bearing(centre, *toward), self.amount(*spread).to_radians());
                let inner = inner.map_or(radius / *rings as f32, |inner| self.amount(inner));
                for point in (0..*points).step_by(every) {
                    // Out from the middle, to each side in turn.
                    let steps = point.div_ceil(2) as f32 * if point % 2 == 0 { -1.0 } else { 1.0 };
                    let (sin, cos) = math::sin_cos(steps * 2.0 * spread / *points as f32);
                    for ring in 0..*rings {
                        let share = ring as f32 / (*rings - 1).max(1) as f32;
                        add(at((ahead * cos + ahead.perp() * sin) * (radius + (inner - radius) * share)));
                    }
                }
            }
            Pattern::Grid { side } => {
                let offset = |step: u32| radius * (2.0 * step as f32 + 1.0 - *side as f32) / (*side - 1).max(1) as f32;
                (0..side * side)
                    .step_by(every)
                    .for_each(|cell| add(at(Vec2::new(offset(cell % side), offset(cell / side)))));
            }
            Pattern::Contacts => near.extend(self.asker.memory.contacts().map(|record| record.position)),
            Pattern::Vacated => {
                let is_friendly = |team| {
                    self.asker.view.world.relations.get(self.asker.view.me.team, team) == crate::host::Relation::Friend
                };
                near.extend(
                    self.asker.table.vacated.iter().filter(|spot| is_friendly(spot.team)).map(|spot| &spot.position),
                );
            }
            Pattern::Places(name) => {
                near.extend(self.asker.places.get(name.as_str()).iter().flat_map(|points| points.iter()))
            }
            Pattern::Cover { spacing, from } => self.along_walls(centre, radius, *spacing, *from, near),
        }
        near.retain(|point| point.distance(centre) <= radius);
        near.sort_unstable_by_key(|point| {
            (point.distance_squared(centre).to_bits(), point.to_array().map(f32::to_bits))
        });
        near.dedup();
        near.iter().take(generator.count as usize).for_each(|point| add(self.site(*point)));
    }

    /// Points along the mesh's edges that have their backs to a threat. Whether one really hides anybody is for a cast.
    fn along_walls(&self, centre: Vec3, radius: f32, spacing: f32, from: Operand, found: &mut Vec<Vec3>) {
        let (Some(ground), threat) = (self.asker.ground, self.place(from).map(|place| place.feet)) else { return };
        ground.walls_near(centre, radius, |start, end| {
            let (span, inward) = (end - start, (end - start).flat().perp().normalize_or_zero());
            if threat.is_some_and(|threat| inward.dot((threat - start).flat().normalize_or_zero()) > 0.3) {
                return;
            }
            let count = (span.length() / spacing) as u32 + 1;
            let point = |step: u32| {
                start + span * ((step as f32 + 0.5) / count as f32) + Vec3::new(inward.x, 0.0, inward.y) * STAND_OUT
            };
            found.extend((0..count).map(point));
        });
    }

    /// The level direction from a place to an anchor, or else the asker's facing.
    pub(super) fn bearing(&self, from: Vec3, to: Operand) -> Vec2 {
        let direction = self.place(to).and_then(|place| (place.feet - from).flat().try_normalize());
        direction.unwrap_or(self.asker.view.me.facing.flat().normalize_or(Vec2::X))
    }

    /// For a point that is meant to be somewhere that one can stand, or hover.
    pub(super) fn site(&self, point: Vec3) -> Site {
        let on_foot = self.asker.ground.and_then(|ground| {
            ground.location(point).map(|location| (ground.feet(location), Standing::Floor(location)))
        });
        let found = on_foot.or_else(|| self.asker.air?.site(point).map(|(point, part)| (point, Standing::Air(part))));
        found.map_or((point, None), |(point, standing)| (point, Some(standing)))
    }

    /// For a point of a pattern, which may be over a floor, under one, or neither.
    fn on_floor(&self, point: Vec3) -> Site {
        let Some(ground) = self.asker.ground else { return self.site(point) };
        let home = if let Some(Standing::Floor(location)) = self.standing { Some(location) } else { None };
        ground
            .floor_near(point, self.query.climb, home)
            .map_or((point, None), |(feet, location)| (feet, Some(Standing::Floor(location))))
    }
}
