//! Props such as tables and crates, whose tops are islands of the mesh: getting down from one, and up to a goal on one.

use std::f32::consts::TAU;

use glam::Vec2;

use super::NavLocation;
use super::{Endpoint, Ground, NONE, Reachability};
use crate::base::math::OFF_SURFACE;
use crate::base::math::{self, Flat, Vec3};
use crate::host::Cast;
use crate::nav::Moves;

/// An island of more than this many square metres is a floor in its own right, which nobody leaves without a link.
/// A smaller island may be the top of a prop.
const MAX_PROP_AREA: f32 = 100.0;
/// An island with more polygons than this is no prop. The flood fill takes time with the square of the count.
const MAX_POLYGONS: usize = 256;
/// How far down anyone can hop, in heights of its body. More lets agents off ledges that the game may not.
const HOP: f32 = 0.6;
/// How far down a traveller with [`Moves::DROP`] can go, in heights of its body.
const DROP: f32 = 1.5;
/// How far beyond the nearest possible place a landing is looked for, in metres, best first. More makes longer jumps.
const LANDINGS: [f32; 3] = [0.25, 0.5, 0.9];
/// In how many directions a traveller who is off the mesh looks for a landing. Each takes up to three sweeps.
const HOP_DIRECTIONS: u32 = 8;
/// How far past a prop's surface a line of sight starts again, in cells. More may skip a thin wall behind that surface.
const PAST_SURFACE: f32 = 0.25;
/// How far beyond its own radius a body can reach over a prop, in metres. More counts it as there from further off.
const LEAN: f32 = 1.5;
/// The part of an edge that a traveller may step off from, as shares of its length. The ends are beside other edges.
const STEP_OFF: std::ops::RangeInclusive<f64> = 0.1..=0.9;
/// The height of the eyes that must see a prop, as a share of the body's height.
const EYE_HEIGHT: f32 = 0.9;
/// A step is looked for this many metres above the feet. With less, a bump in the floor is taken for one.
const TOE_HEIGHT: f32 = 0.05;
/// A face is the front of a step if its normal has less than this upward part. With more, so is a ramp.
const RISER_UP: f32 = 0.7;

impl Ground<'_> {
    /// The polygons of a polygon's island and their area, unless the area is more than `most` square metres.
    fn island(&self, polygon: u32, most: f32) -> Option<(Vec<u32>, f32)> {
        let mut polygons = vec![polygon];
        let mut area = 0.0;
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

    /// For a traveller who cannot get to a goal from an island: the place on its edge to step off from, and the landing.
    ///
    /// The landing is on a larger floor, so nobody steps down into a pit.
    pub(crate) fn step_off(&self, from: Vec3, goal: Vec3) -> Option<[Vec3; 2]> {
        let start = self.end(from).filter(|start| start.polygon != NONE)?;
        let (polygons, area) = self.island(start.polygon, MAX_PROP_AREA)?;
        let goal_end = self.end(goal);
        let mut best = None::<((bool, f32), [Vec3; 2])>;
        for polygon in polygons.into_iter().filter(|polygon| self.is_open(*polygon)) {
            for edge in self.navmesh.edges_of(polygon).iter().filter(|edge| edge.neighbour == NONE) {
                let (a, b) = edge.ends();
                let outward = -(edge.to - edge.from).perp().normalize_or_zero();
                let nearest =
                    ((start.at - a).dot(b - a) / a.distance_squared(b)).clamp(*STEP_OFF.start(), *STEP_OFF.end());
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
        best.map(|(_, ends)| ends)
    }

    /// Whether what is just ahead of these feet is a step of the level's own, which the mesh goes on over.
    pub(crate) fn is_step_ahead(&self, location: NavLocation, feet: Vec3, direction: Vec2) -> bool {
        let body = self.body;
        let level = self.navigation.level();
        let reach = Vec3::new(direction.x, 0.0, direction.y) * (body.radius + body.cell);
        let ray = |height: f32| Cast::ray(feet + Vec3::Y * height, feet + Vec3::Y * height + reach);
        let has_riser = level.cast(&ray(TOE_HEIGHT)).is_some_and(|hit| hit.normal[1] < RISER_UP);
        has_riser
            && !level.blocks(&ray(body.step + body.cell))
            && self.wall_along(location, direction * body.cell).is_none()
    }

    /// The nearest landing for a traveller on a prop that is too narrow to have any mesh on top.
    pub(super) fn hop_down(&self, feet: Vec3) -> Option<Endpoint> {
        let directions = (0..HOP_DIRECTIONS).map(|at| math::sin_cos(TAU * at as f32 / HOP_DIRECTIONS as f32));
        let landings = directions.filter_map(|(sin, cos)| self.landing(feet, Vec3::new(cos, 0.0, sin)));
        landings.min_by_key(|landing| landing.position.distance(feet).to_bits())
    }

    /// Where a traveller who walks over the mesh's edge comes down, if the drop is not too far and nothing is in the way.
    fn landing(&self, ledge: Vec3, outward: Vec3) -> Option<Endpoint> {
        let body = self.body;
        let deepest = body.height * if self.filter.moves.contains(Moves::DROP) { DROP } else { HOP };
        let (feet, location) = LANDINGS.iter().find_map(|beyond| {
            let middle = ledge + outward * (2.0 * body.radius + beyond) - Vec3::Y * (deepest + body.step) / 2.0;
            self.floor_near(middle, (deepest - body.step) / 2.0 + body.cell, None)
        })?;
        let level = self.navigation.level();
        let core = body.radius / 2.0;
        let over = feet.with_y(ledge.y);
        let knee = Vec3::Y * (body.step + core);
        let head = Vec3::Y * (body.height - body.cell - core);
        let sweeps = [(ledge + knee, over + knee), (ledge + head, over + head), (over + knee, feet + knee)];
        let is_clear = sweeps.into_iter().all(|(from, to)| !level.blocks(&Cast::sphere(from, to, core)));
        is_clear.then(|| self.end_at(location))
    }

    /// For a goal that cannot be stood at: the nearest reachable place, if that place is near enough to count as there.
    /// Near enough is `within` so many metres, or within arm's reach of a goal on a prop.
    pub(crate) fn place_beside(&self, from: Vec3, goal: Vec3, within: f32) -> Option<Vec3> {
        let navmesh = self.navmesh;
        let body = self.body;
        let mut reachable = Reachability::from(self, self.end(from)?);
        let on_mesh = self.end(goal).filter(|end| end.polygon != NONE);
        let is_at_prop = on_mesh.is_none_or(|end| self.island(end.polygon, MAX_PROP_AREA).is_some());
        let arm = if is_at_prop { body.radius + LEAN } else { 0.0 };
        let at = navmesh.flat(goal);
        let mut best = None::<Vec3>;
        navmesh.near(at, f64::from(math::max(within, arm)) / navmesh.cell, |polygon| {
            if !reachable.includes_polygon(self, polygon) {
                return;
            }
            let feet = self.on_mesh(navmesh.closest(polygon, at)).position;
            let distance = feet.distance(goal);
            let offset = goal - feet;
            let is_in_reach = offset.flat().length() <= arm && (body.step..=body.height).contains(&offset.y);
            let is_nearest = best.is_none_or(|best| distance < best.distance(goal));
            if (distance <= within || is_in_reach) && is_nearest && self.sees_prop(feet, goal) {
                best = Some(feet);
            }
        });
        best
    }

    /// Whether a traveller at a place sees a goal, or else the solid that the goal is inside. A traveller on the other
    /// side of a wall is not near at all.
    fn sees_prop(&self, feet: Vec3, goal: Vec3) -> bool {
        let level = self.navigation.level();
        let eye = feet + Vec3::Y * (EYE_HEIGHT * self.body.height);
        let goal = goal + Vec3::Y * OFF_SURFACE;
        let Some((hit, face)) = level.cast_for_face(&Cast::ray(goal, eye)) else { return true };
        let [a, b, c] = face.corners();
        let leaves_solid = (b - a).cross(c - a).dot(eye - goal) > 0.0;
        let outside = (goal + (eye - goal) * hit.fraction).move_towards(eye, self.body.cell * PAST_SURFACE);
        leaves_solid && !level.blocks(&Cast::ray(outside, eye))
    }
}
