//! From a point to a place on the mesh.

use glam::DVec2;

use super::{Endpoint, Ground, NavMesh, Reachability, side};
use crate::base::math::{self, Vec3};
use crate::base::rng::Rng;
use crate::collision::Level;
use crate::host::Cast;
use crate::nav::BodyDef;

/// How many draws a random point gets at landing within its radius. With fewer, more calls fall back on the start.
const DRAWS: usize = 64;
/// How far below a floor's baked height its underside is taken to be, in voxel widths. With less, a ray up to the
/// underside would hit the floor that the feet have sunk into.
const FLOOR_THICKNESS: f32 = 1.5;
/// A floor below a point counts as this many times nearer than it is. More prefers a far drop to a near step aside.
const BELOW_DISCOUNT: f32 = 4.0;
/// The factor by which the search for the nearest reachable place widens each round. More tests more polygons in vain,
/// and less takes more rounds.
const RADIUS_GROWTH: f32 = 4.0;

/// A point on a polygon, with the floor's height there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::nav) struct MeshPoint {
    pub(in crate::nav) polygon: u32,
    pub(super) at: DVec2,
    pub(super) height: f32,
}

/// Whether nothing is between a point and a place to stand. The line clears what a body would step over.
pub(super) fn is_in_view(point: Vec3, feet: Vec3, body: &BodyDef, level: &Level) -> bool {
    let lift = body.step + body.cell;
    // A point in the air is taken as it is, since raising it might put it through a ceiling.
    let from = point.with_y(math::min(point.y + lift, math::max(point.y, feet.y + lift)));
    !level.blocks(&Cast::ray(from, feet + Vec3::Y * lift))
}

impl NavMesh {
    pub(super) fn contains(&self, polygon: u32, at: DVec2) -> bool {
        let mut sides = self.edges_of(polygon).iter().map(|edge| side(edge.from.into(), edge.to.into(), at));
        // A polygon with no area has every point of its line on no side.
        sides.try_fold(0.0, |sum, side| (side >= 0.0).then_some(sum + side)).is_some_and(|sum| sum > 0.0)
    }

    fn mesh_point(&self, polygon: u32, at: DVec2) -> MeshPoint {
        MeshPoint { polygon, at, height: self.height(polygon, at) }
    }

    /// The place on a polygon that is nearest, seen from above.
    pub(super) fn closest(&self, polygon: u32, at: DVec2) -> MeshPoint {
        if self.contains(polygon, at) {
            return self.mesh_point(polygon, at);
        }
        let on_edges = self.edges_of(polygon).iter().map(|edge| {
            let (from, to) = edge.ends();
            // The tiny term keeps an edge of no length from giving NaN.
            let share = (at - from).dot(to - from) / (from.distance_squared(to) + 1e-30);
            from + (to - from) * share.clamp(0.0, 1.0)
        });
        self.mesh_point(polygon, on_edges.min_by_key(|place| place.distance_squared(at).to_bits()).unwrap_or(at))
    }

    /// The nearest place on an open polygon that is within `reach` of the body's edge, and in plain view.
    pub(in crate::nav) fn locate(
        &self,
        point: Vec3,
        reach: f32,
        body: &BodyDef,
        level: &Level,
        is_open: impl Fn(u32) -> bool,
    ) -> Option<MeshPoint> {
        let at = self.flat(point);
        // Feet may have sunk into their floor a little, but not through a ceiling as well.
        let is_overhead = |mesh_point: &MeshPoint| {
            let underside = mesh_point.height - FLOOR_THICKNESS * body.cell;
            underside > point.y + body.cell
                && level.blocks(&Cast::ray(point + Vec3::Y * body.cell, point.with_y(underside)))
        };
        let mesh_points = self.under(at).filter(|polygon| self.contains(*polygon, at) && is_open(*polygon));
        let underfoot = mesh_points.map(|polygon| self.mesh_point(polygon, at)).find(|mesh_point| {
            (mesh_point.height - point.y).abs() <= body.step + body.cell && !is_overhead(mesh_point)
        });
        if underfoot.is_some() {
            return underfoot;
        }

        let reach = reach + body.radius;
        let mut best = None::<(f32, MeshPoint)>;
        self.near(at, f64::from(reach) / self.cell, |polygon| {
            let Some(mesh_point) = is_open(polygon).then(|| self.closest(polygon, at)) else { return };
            let feet = self.point(mesh_point.at, mesh_point.height);
            // A point is more often above its floor than below it: it may be a head, or in mid-jump.
            let across = (point - feet).with_y(0.0).length();
            let rise = point.y - feet.y;
            let distance = Vec3::new(across, if rise > 0.0 { rise / BELOW_DISCOUNT } else { rise }, 0.0).length();
            let distance = if is_overhead(&mesh_point) { distance + reach + body.height } else { distance };
            let is_within = across <= reach && (-reach..=reach + body.height).contains(&rise);
            if is_within && best.is_none_or(|(least, _)| distance < least) && is_in_view(point, feet, body, level) {
                best = Some((distance, mesh_point));
            }
        });
        best.map(|(_, mesh_point)| mesh_point)
    }
}

impl Ground<'_> {
    /// The place on the mesh that is nearest to a point, of those that can be reached from `start`.
    pub(in crate::nav) fn nearest_reachable(
        &self,
        point: Vec3,
        start: Endpoint,
        reachable: &mut Reachability,
    ) -> Endpoint {
        let at = self.navmesh.flat(point);
        let mut best = start;
        let mut radius = self.body.radius;
        // The box grows until it holds the sphere through the best so far.
        while radius < best.position.distance(point) {
            radius = math::min(radius * RADIUS_GROWTH, best.position.distance(point));
            self.navmesh.near(at, f64::from(radius) / self.navmesh.cell, |polygon| {
                if !reachable.includes_polygon(self, polygon) {
                    return;
                }
                let end = self.on_mesh(self.navmesh.closest(polygon, at));
                if end.position.distance(point) < best.position.distance(point) {
                    best = end;
                }
            });
        }
        best
    }

    pub(in crate::nav) fn random_point(&self, start: Endpoint, radius: f32, rng: &mut Rng) -> Vec3 {
        let navmesh = self.navmesh;
        let mut reachable = Reachability::from(self, start);
        let mut polygons = Vec::new();
        let cells = f64::from(radius) / navmesh.cell;
        navmesh.near(start.at, cells, |polygon| polygons.push(polygon));
        polygons.sort_unstable();
        polygons.dedup();
        polygons.retain(|polygon| reachable.includes_polygon(self, *polygon));
        polygons.sort_by_cached_key(|polygon| navmesh.key_of(*polygon));

        // Each polygon is weighted by its own area, or by that of the square round the circle if the square is smaller.
        // A point is drawn in the smaller of the two shapes, and kept if it is in both.
        let square = 4.0 * f64::from(radius) * f64::from(radius);
        let mut total = 0.0;
        let mut sums = Vec::new();
        for &polygon in &polygons {
            let area: f64 = navmesh.fan(polygon).map(|(area, _)| area).sum();
            total += if area < square { area } else { square };
            sums.push((total, area));
        }
        for _ in 0..DRAWS {
            let [which, part, u, v] = [(); 4].map(|()| f64::from(rng.unit()));
            let chosen = sums.partition_point(|(sum, _)| *sum <= which * total);
            let Some((&polygon, &(_, area))) = polygons.get(chosen).zip(sums.get(chosen)) else { break };
            let mut left = part * area;
            let triangle = navmesh.fan(polygon).find(|(area, _)| {
                left -= area;
                left < 0.0
            });
            let at = match triangle {
                Some((_, [a, b, c])) if area < square => a + (b - a) * u.sqrt() + (c - b) * u.sqrt() * v,
                _ => start.at + (DVec2::new(u, v) * 2.0 - 1.0) * cells,
            };
            let point = navmesh.point(at, navmesh.height(polygon, at));
            if navmesh.contains(polygon, at) && point.distance(start.position) <= radius {
                return point;
            }
        }
        start.position
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::Moves;
    use crate::nav::test_map::{self, TILE, TestMap, add_rectangle, at, with_ground};
    use crate::nav::tile::{Area, Tile};

    #[test]
    fn the_nearest_place_is_found_if_it_is_within_reach() {
        let mut rng = Rng::for_test();
        let map = TestMap::random(&mut rng, 12, 12);
        with_ground(&map.navigation(), Moves::NONE, |ground| {
            let reach = ground.reach + ground.body.radius;
            for _ in 0..500 {
                let point = at(rng.unit() * 16.0 - 2.0, rng.unit() * 16.0 - 2.0);
                let squares = map.floors().into_iter().map(|[x, z]| at(x as f32, z as f32));
                let distances = squares.map(|min| point.clamp(min, min + at(1.0, 1.0)).distance(point));
                let least = distances.fold(f32::MAX, math::min);
                match ground.end(point) {
                    Some(end) => assert!((end.position.distance(point) - least).abs() < 1e-3 && least < reach + 1e-3),
                    None => assert!(least > reach - 1e-3, "{point}"),
                }
            }
        });
    }

    #[test]
    fn a_point_between_storeys_belongs_to_the_one_below() {
        let mut tile = Tile::default();
        for height in [0.0, 3.0] {
            add_rectangle(&mut tile, [0, 0], [TILE, TILE], height, Area(0));
        }
        with_ground(&test_map::navigation([([0, 0], tile)]), Moves::NONE, |ground| {
            let floor = |y: f32| ground.end(Vec3::new(2.0, y, 2.0)).map(|end| end.position.y);
            assert_eq!([0.1, 2.1, 2.9, 4.0, 9.0].map(floor), [Some(0.0), Some(0.0), Some(3.0), Some(3.0), None]);
        });
    }

    #[test]
    fn the_nearest_reachable_place_is_on_the_starts_side_of_a_wall() {
        with_ground(&TestMap::new(&["......#.."; 3]).navigation(), Moves::NONE, |ground| {
            let start = ground.end(at(0.5, 0.5)).unwrap();
            let end = ground.nearest_reachable(at(8.5, 2.2), start, &mut Reachability::from(ground, start));
            assert!(end.position.distance(at(6.0, 2.2)) < 1e-3);
        });
    }
}
