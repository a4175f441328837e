//! Generated links: jumps across gaps, up and down ledges, and over low walls.
//!
//! Each wall of a tile is sampled. From each sample, floors are looked for straight outwards. A floor gets a link unless walking
//! there is as quick, a link nearby does the same job, or the body hits something on every arc that is tried.
//!
//! A tile's links depend only on the tiles and the obstacles within [`JumpDef::reach`], so they are not stored.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::DVec2;

use super::navmesh::Edge;
use super::{MeshPoint, NONE, NavMesh};
use crate::base::hash::hash;
use crate::base::math::{self, Flat, Vec3};
use crate::collision::{Level, crosses};
use crate::host::Cast;
use crate::nav::def::Block;
use crate::nav::tile::TileKey;
use crate::nav::traveller::QueryFilter;
use crate::nav::{BodyDef, JumpDef, LinkId, LinkKind, Moves};

/// How far apart a wall is sampled, in radii. Less finds narrower openings, and takes longer.
const SAMPLE_SPACING: f32 = 2.5;
/// Two links do the same job if both pairs of ends are within a walk of this many radii. More leaves fewer links, and longer walks to them.
const LINK_SPACING: f32 = 10.0;
/// How many landings on one floor are tried, each a radius further in. More lets a body drop past a wider plinth.
const LANDINGS: u32 = 4;
/// How far back from the wall a body takes off, in radii, best first. It needs the longer one to get over what is just in front of it.
const RUN_UPS: [f32; 2] = [0.15, 1.7];
/// How far the top of a jump's arc is above its higher end, in radii, best first.
const JUMP_CLEARANCES: [f32; 2] = [1.0, 1.7];
/// How far a body hops up as it steps off a ledge, in radii, best first. With less, its heels catch on the edge of a deep drop.
const DROP_CLEARANCES: [f32; 2] = [0.3, 1.0];
/// A drop lands within this many radii of its ledge. A link that goes further is a jump.
const DROP_REACH: f32 = 6.0;
/// In how many straight pieces an arc is swept. More follows it closer, and takes more casts.
const PIECES: u32 = 8;
/// The share of its radius that the body is swept with. The mesh may come a little nearer to a wall than the whole radius.
const SWEPT_RADIUS: f32 = 0.9;
/// How far the body is lifted for the sweep, in radii, so that it does not start in a sloping floor.
const LIFT: f32 = 0.1;
/// The most that the spheres of a body are apart, in radii. With more, a thin bar could pass between two.
const SPHERE_SPACING: f32 = 1.5;
/// In metres a second each second.
const GRAVITY: f32 = 9.81;
/// The seconds that stopping, winding up and recovering add to a jump. With less, bodies jump to save a step or two.
const JUMP_DELAY: f32 = 0.6;

/// A generated link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::nav) struct Jump {
    pub(super) from: MeshPoint,
    pub(super) to: MeshPoint,
    kind: LinkKind,
    pub(super) needs: Moves,
    /// How far the arc is above the straight line at its middle, in centimetres.
    pub(super) arc: u16,
    /// How far the body could walk in the time that the link takes, in metres.
    pub(super) cost: f32,
}

pub(super) fn arc_metres(centimetres: u16) -> f32 {
    f32::from(centimetres) / 100.0
}

impl Jump {
    /// The same for as long as the link's ends stay where they are.
    pub(super) fn id(&self) -> LinkId {
        LinkId::generated(self.kind, hash(&(self.from.at, self.to.at, self.from.height)))
    }
}

impl JumpDef {
    /// The highest that an arc's top can be above its take-off.
    fn apex(&self, body: &BodyDef) -> f32 {
        self.up + body.cell + JUMP_CLEARANCES[1] * body.radius
    }

    /// How far from the edge of the mesh the nearest part of a floor can be. The mesh keeps a radius from each side of a gap.
    fn range(&self, body: &BodyDef) -> f32 {
        self.across + 2.0 * (body.radius + body.cell)
    }

    /// The cost of an arc whose top is these heights above its two ends.
    fn cost(&self, ascent: f32, descent: f32) -> f32 {
        ((2.0 * ascent / GRAVITY).sqrt() + (2.0 * descent / GRAVITY).sqrt() + JUMP_DELAY) * self.speed
    }

    /// How far outside its tile a link can take any part of the body, in metres.
    pub(in crate::nav) fn arc_reach(&self, body: &BodyDef) -> f32 {
        self.range(body) + (LANDINGS + 1) as f32 * body.radius
    }

    /// How far outside a tile a change of the mesh can change the tile's links, in metres.
    pub(in crate::nav) fn reach(&self, body: &BodyDef) -> f32 {
        let longest = self.arc_reach(body) + LINK_SPACING * body.radius;
        math::max(longest, self.cost(self.apex(body), self.apex(body) + self.down + body.cell)) + body.radius
    }
}

impl NavMesh {
    #[inline]
    pub(super) fn jumps_of(&self, polygon: u32) -> &[Jump] {
        self.jumps.slice(&self.polygons[polygon as usize].jumps)
    }

    /// Every generated link, with its kind, its ends and the height of its arc.
    pub(in crate::nav) fn links(&self) -> impl Iterator<Item = (LinkId, LinkKind, [Vec3; 2], f32)> {
        self.live_polygons().flat_map(|polygon| self.jumps_of(polygon)).map(|jump| {
            (jump.id(), jump.kind, [jump.from, jump.to].map(|end| self.point(end.at, end.height)), arc_metres(jump.arc))
        })
    }

    /// Replaces a tile's links. Returns whether any has come, gone or moved.
    pub(in crate::nav) fn set_jumps(&mut self, key: TileKey, jumps: &[Jump]) -> bool {
        let mut is_changed = false;
        let mut components = std::mem::take(&mut self.components);
        for polygon in self.tile(key).map_or(0..0, |tile| tile.polygons.clone()) {
            let new = Vec::from_iter(jumps.iter().filter(|jump| jump.from.polygon == polygon).copied());
            let range = self.polygons[polygon as usize].jumps.clone();
            let shape = |jump: &Jump| (jump.id(), jump.arc);
            if self.jumps_of(polygon).iter().map(shape).eq(new.iter().map(shape)) {
                // The polygons that they land on may be new.
                self.jumps[range.start as usize..range.end as usize].copy_from_slice(&new);
            } else {
                self.jumps.remove(range);
                self.polygons[polygon as usize].jumps = self.jumps.add(&new);
                is_changed = true;
            }
            components.update_gate(self, polygon);
        }
        self.components = components;
        is_changed
    }
}

/// All that one tile's links are found from.
pub(in crate::nav) struct JumpFinder<'a> {
    pub(in crate::nav) navmesh: &'a NavMesh,
    pub(in crate::nav) level: &'a Level,
    pub(in crate::nav) obstacles: &'a [Block],
    pub(in crate::nav) body: &'a BodyDef,
    pub(in crate::nav) def: &'a JumpDef,
    /// Says which floors need more than walking.
    pub(in crate::nav) filter: &'a QueryFilter,
}

impl JumpFinder<'_> {
    /// The links that take off from a tile.
    pub(in crate::nav) fn find(&self, key: TileKey) -> Vec<Jump> {
        let navmesh = self.navmesh;
        let mut jumps = Vec::new();
        for polygon in navmesh.tile(key).map_or(0..0, |tile| tile.polygons.clone()) {
            for (from, to) in navmesh.edges_of(polygon).iter().filter(|edge| edge.neighbour == NONE).map(Edge::ends) {
                let Some(along) = (to - from).try_normalize() else { continue };
                let samples = (from.distance(to) / self.voxels(SAMPLE_SPACING)) as u32 + 1;
                for sample in 0..samples {
                    let at = from + (to - from) * ((f64::from(sample) + 0.5) / f64::from(samples));
                    let ledge = MeshPoint { polygon, at, height: navmesh.height(polygon, at) };
                    self.look_out(ledge, -along.perp(), &mut jumps);
                }
            }
        }
        jumps
    }

    /// So many radii, in voxels.
    fn voxels(&self, radii: f32) -> f64 {
        f64::from(radii * self.body.radius) / self.navmesh.cell
    }

    fn position(&self, point: MeshPoint) -> Vec3 {
        self.navmesh.point(point.at, point.height)
    }

    fn floors_at(&self, at: DVec2) -> impl Iterator<Item = MeshPoint> {
        let polygons = self.navmesh.under(at).filter(move |polygon| self.navmesh.contains(*polygon, at));
        polygons.map(move |polygon| MeshPoint { polygon, at, height: self.navmesh.height(polygon, at) })
    }

    /// The floors beyond a place on a wall that are within the body's reach, each as its nearest few landings.
    fn floors_beyond(&self, ledge: MeshPoint, outward: DVec2) -> Vec<Vec<MeshPoint>> {
        let Self { body, def, .. } = *self;
        let rises = -(def.down + body.cell)..=def.up + body.cell;
        let steps = (def.range(body) / body.radius).ceil() as u32;
        let stride = f64::from(def.range(body)) / self.navmesh.cell / f64::from(steps);
        let mut floors = Vec::<Vec<MeshPoint>>::new();
        for step in 1..steps + LANDINGS {
            let at = ledge.at + outward * stride * f64::from(step);
            for landing in self.floors_at(at).filter(|landing| rises.contains(&(landing.height - ledge.height))) {
                let is_level = |other: &MeshPoint| (other.height - landing.height).abs() <= body.step;
                match floors.iter_mut().find(|floor| floor.last().is_some_and(is_level)) {
                    Some(floor) => floor.push(landing),
                    None if step <= steps => floors.push(vec![landing]),
                    None => {}
                }
            }
        }
        floors.iter_mut().for_each(|floor| floor.truncate(LANDINGS as usize));
        floors
    }

    /// Adds a link to each floor beyond a place on a wall that needs one. More travellers can take a drop, so that is tried first.
    fn look_out(&self, ledge: MeshPoint, outward: DVec2, jumps: &mut Vec<Jump>) {
        for landings in self.floors_beyond(ledge, outward) {
            if jumps.iter().any(|jump| self.does_same_job(jump, ledge, landings[0])) {
                continue;
            }
            let link = |is_drop| landings.iter().find_map(|landing| self.link(ledge, outward, *landing, is_drop));
            let found = link(true).or_else(|| link(false));
            jumps.extend(found.filter(|jump| !self.walks_within(jump.from, jump.to, jump.cost)));
        }
    }

    fn does_same_job(&self, jump: &Jump, ledge: MeshPoint, landing: MeshPoint) -> bool {
        let spacing = LINK_SPACING * self.body.radius;
        let ends = [(jump.from, ledge), (jump.to, landing)];
        ends.iter().all(|(own, other)| self.position(*own).distance(self.position(*other)) <= spacing)
            && ends.iter().all(|(own, other)| self.walks_within(*own, *other, spacing))
    }

    /// Whether a walk of about this many metres, over floor that needs no moves, joins two places.
    fn walks_within(&self, from: MeshPoint, to: MeshPoint, metres: f32) -> bool {
        let navmesh = self.navmesh;
        let limit = f64::from(metres) / navmesh.cell;
        // Each polygon is entered once, at the point of a portal that is nearest to the straight way.
        let mut entries = vec![(from.polygon, from.at, 0.0)];
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        let mut closed = BTreeSet::new();
        while let Some(Reverse((_, entry))) = open.pop() {
            let (polygon, at, walked) = entries[entry];
            if polygon == to.polygon {
                return true;
            }
            if !closed.insert(polygon) {
                continue;
            }
            for edge in navmesh.portals(polygon) {
                let (a, b) = edge.ends();
                let sides = (b - a).perp_dot(to.at - at);
                let share = if sides.abs() > f64::EPSILON { (at - a).perp_dot(to.at - at) / sides } else { 0.5 };
                let through = |point: &DVec2| at.distance(*point) + point.distance(to.at);
                let points = [a, b, a + (b - a) * share.clamp(0.0, 1.0)];
                let point = points.into_iter().min_by_key(|point| through(point).to_bits()).unwrap_or(a);
                let estimate = walked + through(&point);
                let is_plain = self.filter.needs(navmesh.polygons[edge.neighbour as usize].area) == Moves::NONE;
                if estimate <= limit && (is_plain || edge.neighbour == to.polygon) {
                    open.push(Reverse((estimate.to_bits(), entries.len())));
                    entries.push((edge.neighbour, point, walked + at.distance(point)));
                }
            }
        }
        false
    }

    /// The link with the shortest run-up and the lowest arc that is clear.
    fn link(&self, ledge: MeshPoint, outward: DVec2, landing: MeshPoint, is_drop: bool) -> Option<Jump> {
        let Self { navmesh, body, def, .. } = *self;
        let to = self.position(landing);
        if is_drop && (to.y > ledge.height - body.step || ledge.at.distance(landing.at) > self.voxels(DROP_REACH)) {
            return None;
        }
        // Nothing is cleared that is higher than the body can jump on to. This also refuses a plain wall with one ray.
        let is_open_at = |height: f32| {
            let start = self.position(ledge) + Vec3::Y * height;
            self.is_clear(start, to.with_y(start.y), 0.0)
        };
        let highest = def.up + 2.0 * body.cell;
        let is_open_above = is_open_at(highest);
        if !(is_open_above || highest > body.height && is_open_at(body.height / 2.0)) {
            return None;
        }

        for run_up in RUN_UPS {
            let is_same_floor = |floor: &MeshPoint| {
                (floor.height - ledge.height).abs() <= body.step
                    && navmesh.key_of(floor.polygon) == navmesh.key_of(ledge.polygon)
            };
            let Some(take_off) = self.floors_at(ledge.at - outward * self.voxels(run_up)).find(is_same_floor) else {
                continue;
            };
            let from = self.position(take_off);
            let rise = to.y - from.y;
            let distance = (to - from).flat().length();
            let clearances = if is_drop { DROP_CLEARANCES } else { JUMP_CLEARANCES };
            let over_ends = clearances.map(|clearance| math::max(rise, 0.0) + clearance * body.radius);
            let over_walls = (is_open_above && !is_drop).then(|| def.apex(body));
            for ascent in over_ends.into_iter().chain(over_walls).filter(|ascent| *ascent > rise) {
                let root = (ascent.sqrt() + (ascent - rise).sqrt()) / 2.0;
                let arc = (root * root * 100.0).round() as u16;
                if !self.is_arc_clear(from, to, arc_metres(arc)) {
                    continue;
                }
                let (kind, needs) = if is_drop {
                    (LinkKind::Drop, Moves::DROP)
                } else if rise.abs() <= body.step && !is_open_at(body.step + body.cell) {
                    (LinkKind::Vault, Moves::JUMP)
                } else if -rise > def.up + body.cell {
                    (LinkKind::Jump, Moves::JUMP | Moves::DROP)
                } else {
                    (LinkKind::Jump, Moves::JUMP)
                };
                let cost = math::max(def.cost(ascent, ascent - rise), distance);
                return Some(Jump { from: take_off, to: landing, kind, needs, arc, cost });
            }
        }
        None
    }

    /// Sweeps the body, as a column of spheres, along an arc.
    fn is_arc_clear(&self, from: Vec3, to: Vec3, arc: f32) -> bool {
        let body = self.body;
        let radius = math::min(body.radius, body.height / 2.0);
        let column = body.height - 2.0 * radius;
        let gaps = ((column / (SPHERE_SPACING * radius)).ceil() as u32).max(1);
        let feet = |piece: u32| {
            let share = piece as f32 / PIECES as f32;
            from + (to - from) * share + Vec3::Y * (4.0 * arc * share * (1.0 - share))
        };
        (0..=gaps).all(|sphere| {
            let up = Vec3::Y * ((1.0 + LIFT) * radius + (column - LIFT * radius) * (sphere as f32 / gaps as f32));
            (0..PIECES).all(|piece| self.is_clear(feet(piece) + up, feet(piece + 1) + up, SWEPT_RADIUS * radius))
        })
    }

    fn is_clear(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let hits =
            |block: &Block| crosses(block.local(from), block.local(to), -block.half - radius, block.half + radius);
        !self.obstacles.iter().any(hits) && !self.level.blocks(&Cast::sphere(from, to, radius))
    }
}
