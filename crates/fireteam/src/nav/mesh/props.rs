//! Tables, crates and the like, whose tops are islands of the mesh: getting down from one, and up to a goal on one.

use std::f32::consts::TAU;

use super::{Endpoint, Ground, NONE, Reachability};
use crate::base::math::OFF_SURFACE;
use crate::base::math::{self, Flat, Vec3};
use crate::host::Cast;
use crate::nav::Moves;

/// An island of more than this many square metres is a floor in its own right, which nobody leaves without a link.
/// A smaller one may be the top of a prop.
const PLATFORM: f32 = 100.0;
/// An island's polygons are counted up to this many.
const MAX_POLYGONS: usize = 256;
/// How far down anyone can hop, and how far one who can `drop` can, in heights of its body.
const HOP: f32 = 0.6;
const DROP: f32 = 1.5;
/// How far beyond the nearest possible place a landing is looked for, in metres, best first.
const LANDINGS: [f32; 3] = [0.25, 0.5, 0.9];
/// In how many directions one who is off the mesh looks for a landing.
const HOP_DIRECTIONS: u32 = 8;
/// How far beyond its own radius a body can reach over a prop, in metres.
const LEAN: f32 = 1.5;

impl Ground<'_> {
    /// The polygons that are joined to one and their area, unless that is more than `most` square metres.
    fn island(&self, polygon: u32, most: f32) -> Option<(Vec<u32>, f32)> {
        let (mut polygons, mut area) = (vec![polygon], 0.0);
        let mut at = 0;
        while let Some(&next) = polygons.get(at) {
            area += self.navmesh.fan(next).map(|(area, _)| area).sum::<f64>() as f32;
            if area > most || polygons.len() > MAX_POLYGONS {
                return None;
            }
            for edge in self.navmesh.portals(next) {
                if !polygons.contains(&edge.neighbour) {
                    polygons.push(edge.neighbour);
                }
            }
            at += 1;
        }
        Some((polygons, area))
    }

    /// For one who cannot get to a goal from an island: the place on its edge to step off from, and where that lands.
    ///
    /// The landing is on a larger floor, so nobody steps down into a pit.
    pub(crate) fn way_down(&self, from: Vec3, goal: Vec3) -> Option<[Vec3; 2]> {
        let start = self.end(from).filter(|start| start.polygon != NONE)?;
        let (polygons, area) = self.island(start.polygon, PLATFORM)?;
        let goal_end = self.end(goal);
        let mut best = None::<((bool, f32), [Vec3; 2])>;
        for polygon in polygons.into_iter().filter(|polygon| self.is_open(*polygon)) {
            for edge in self.navmesh.edges_of(polygon).iter().filter(|edge| edge.neighbour == NONE) {
                let (a, b) = edge.ends();
                let outward = -(edge.to - edge.from).perp().normalize_or_zero();
                let nearest = ((start.at - a).dot(b - a) / a.distance_squared(b)).clamp(0.1, 0.9);
                for at in [a + (b - a) * nearest, a.midpoint(b)].into_iter().filter(|at| at.is_finite()) {
                    let ledge = self.navmesh.point(at, self.navmesh.height(polygon, at));
                    let Some(landing) = self.landing(ledge, Vec3::new(outward.x, 0.0, outward.y)) else { continue };
                    if self.island(landing.polygon, area).is_some() {
                        continue;
                    }
                    let leads_there =
                        goal_end.is_some_and(|goal| Reachability::from(self, landing).includes(self, goal));
                    let rank = (!leads_there, start.position.distance(ledge) + landing.position.distance(goal));
                    if best.is_none_or(|(least, _)| rank < least) {
                        best = Some((rank, [ledge, landing.position]));
                    }
                }
            }
        }
        best.map(|(_, way)| way)
    }

    /// The nearest landing for one who stands on a prop that is too narrow to have any mesh on top.
    pub(super) fn hop_down(&self, feet: Vec3) -> Option<Endpoint> {
        let directions = (0..HOP_DIRECTIONS).map(|at| math::sin_cos(TAU * at as f32 / HOP_DIRECTIONS as f32));
        let landings = directions.filter_map(|(sin, cos)| self.landing(feet, Vec3::new(cos, 0.0, sin)));
        landings.min_by_key(|landing| landing.position.distance(feet).to_bits())
    }

    /// Where one who walks over the mesh's edge comes down, if that is not too far and nothing is in the way.
    fn landing(&self, ledge: Vec3, outward: Vec3) -> Option<Endpoint> {
        let body = self.body;
        let deepest = body.height * if self.filter.moves.contains(Moves::DROP) { DROP } else { HOP };
        let (feet, location) = LANDINGS.iter().find_map(|beyond| {
            let middle = ledge + outward * (2.0 * body.radius + beyond) - Vec3::Y * (deepest + body.step) / 2.0;
            self.floor_near(middle, (deepest - body.step) / 2.0 + body.cell, None)
        })?;
        let (level, core) = (&self.navigation.geometry.level, body.radius / 2.0);
        let over = feet.with_y(ledge.y);
        let knee = Vec3::Y * (body.step + core);
        let head = Vec3::Y * (body.height - body.cell - core);
        let sweeps = [(ledge + knee, over + knee), (ledge + head, over + head), (over + knee, feet + knee)];
        let is_clear = sweeps.into_iter().all(|(from, to)| !level.blocks(&Cast::sphere(from, to, core)));
        is_clear.then(|| self.end_at(location))
    }

    /// For a goal that cannot be stood at: the nearest place to it that can be reached, if that is near enough to count
    /// as there. It is if the goal is `within` so many metres, or is on a prop and within arm's reach.
    pub(crate) fn place_beside(&self, from: Vec3, goal: Vec3, within: f32) -> Option<Vec3> {
        let (navmesh, body) = (self.navmesh, self.body);
        let mut reach = Reachability::from(self, self.end(from)?);
        let on_mesh = self.end(goal).filter(|end| end.polygon != NONE);
        let is_at_prop = on_mesh.is_none_or(|end| self.island(end.polygon, PLATFORM).is_some());
        let arm = if is_at_prop { body.radius + LEAN } else { 0.0 };
        let at = navmesh.flat(goal);
        let mut best = None::<Vec3>;
        navmesh.near(at, f64::from(math::max(within, arm)) / navmesh.cell, |polygon| {
            if !reach.includes_polygon(self, polygon) {
                return;
            }
            let feet = self.on_mesh(navmesh.closest(polygon, at)).position;
            let (distance, offset) = (feet.distance(goal), goal - feet);
            let is_in_reach = offset.flat().length() <= arm && (body.step..=body.height).contains(&offset.y);
            let is_nearest = best.is_none_or(|best| distance < best.distance(goal));
            if (distance <= within || is_in_reach) && is_nearest && self.sees_prop(feet, goal) {
                best = Some(feet);
            }
        });
        best
    }

    /// Whether one who stands at a place sees a goal, or else the solid that the goal is inside. One in the next room is
    /// not near at all.
    fn sees_prop(&self, feet: Vec3, goal: Vec3) -> bool {
        let geometry = &self.navigation.geometry;
        let (eye, goal) = (feet + Vec3::Y * (0.9 * self.body.height), goal + Vec3::Y * OFF_SURFACE);
        let Some(hit) = geometry.level.cast(&Cast::ray(goal, eye)) else { return true };
        let Some([a, b, c]) = hit.triangle.map(|triangle| geometry.mesh.triangles[triangle as usize]) else {
            return false;
        };
        let is_way_out = (b - a).cross(c - a).dot(eye - goal) > 0.0;
        let outside = (goal + (eye - goal) * hit.fraction).move_towards(eye, self.body.cell / 4.0);
        is_way_out && !geometry.level.blocks(&Cast::ray(outside, eye))
    }
}
