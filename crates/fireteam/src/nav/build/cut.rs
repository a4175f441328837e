//! Cuts an obstacle out of a tile's polygons, with no voxels.
//!
//! The obstacle's outline is grown by the body's radius and rounded to whole voxels. What is left of each polygon is one or
//! more rings, which are split into convex parts again. Corners must be whole voxels too, so an edge bends a little where the
//! outline crosses it. Now and then that turns a sliver inside out, and the cut is tried with another margin.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use glam::{DVec2, Vec2};

use super::convex::{self, side};
use crate::base::math::{self, Flat};
use crate::nav::BodyDef;
use crate::nav::obstacle::{Obstacle, convex_hull, sides};
use crate::nav::tile::{Tile, TileKey, TilePolygon};

/// How far beyond the radius an outline is grown for each try, in voxels. The first makes up for rounding.
const MARGINS: [f64; 4] = [0.4, 1.1, -0.1, 1.8];
/// The cosine of the sharpest turn that a grown outline makes at one corner. More rounds corners better, and makes more polygons.
const MITRE: f64 = 0.7;
/// The outline is moved by this much, in voxels, to decide what is inside what. No corner is then exactly on an edge.
const NUDGE: DVec2 = DVec2::new(1.234_567e-4, 0.761_803e-4);
/// How far from its tile an outline can reach, in voxels, for the arithmetic to be exact.
const MAX_REACH: f64 = 1e5;

/// The tile without the floor that the body cannot be on for an obstacle. It is `None` where only voxels can say, as when
/// stairs climb from beside the obstacle to far over its top.
pub(super) fn cut(tile: &Tile, key: TileKey, cells: u16, body: &BodyDef, obstacle: &Obstacle) -> Option<Tile> {
    let origin = DVec2::from(key.map(f64::from)) * f64::from(cells);
    let (min, max) = obstacle.block().bounds();
    MARGINS.into_iter().find_map(|margin| {
        let outline = Vec::from_iter(grown(obstacle, body, margin).into_iter().map(|corner| corner - origin));
        if outline.len() < 3 || outline.iter().any(|corner| corner.abs().max_element() > MAX_REACH) {
            return None;
        }
        let mut cutter = Cutter {
            vertices: tile.vertices.clone(),
            outline: outline.into_iter().map(|corner| corner + NUDGE).collect(),
            weld: body.step + body.cell,
        };
        let overlaps = Vec::from_iter(tile.polygons.iter().map(|polygon| cutter.overlap(polygon)));
        let chosen = choose(&overlaps, min.y - body.crouched..=max.y - body.step, body.height)?;
        let mut polygons = Vec::new();
        for (index, (polygon, overlap)) in tile.polygons.iter().zip(&overlaps).enumerate() {
            if chosen.contains(&index) {
                polygons.extend(cutter.cut(polygon, overlap)?);
            } else {
                polygons.push(polygon.clone());
            }
        }
        let is_carved = tile.is_carved || !chosen.is_empty();
        Some(Tile { vertices: cutter.vertices, polygons, hash: 0, is_carved, failure: tile.failure.clone() })
    })
}

/// The polygons to cut: those with floor under the outline at these heights, and those that such floor goes on into. On a
/// hillside, that takes some floor that is a little above or below. It is `None` if any is further than `slack` from them.
fn choose(overlaps: &[Overlap], heights: RangeInclusive<f32>, slack: f32) -> Option<BTreeSet<usize>> {
    let is_blocked = |overlap: &Overlap| overlap.lowest <= *heights.end() && overlap.highest >= *heights.start();
    let mut pending = Vec::from_iter((0..overlaps.len()).filter(|index| is_blocked(&overlaps[*index])));
    let mut chosen = BTreeSet::new();
    while let Some(index) = pending.pop() {
        let overlap = &overlaps[index];
        if overlap.lowest < heights.start() - slack || overlap.highest > heights.end() + slack {
            return None;
        }
        if chosen.insert(index) {
            let shares_edge = |other: &usize| overlaps[*other].edges.iter().any(|edge| overlap.edges.contains(edge));
            pending.extend((0..overlaps.len()).filter(shares_edge));
        }
    }
    Some(chosen)
}

/// The outline that a body's middle must keep out of, in whole voxels from the origin.
fn grown(obstacle: &Obstacle, body: &BodyDef, margin: f64) -> Vec<DVec2> {
    let cell = f64::from(body.cell);
    let radius = f64::from(body.radius) + margin * cell;
    let corners = obstacle.corners();
    let normals = Vec::from_iter(sides(&corners).map(|(from, to)| (from - to).perp().normalize_or(DVec2::X)));
    let mut points = Vec::new();
    for ((before, after), corner) in sides(&normals).zip(corners.iter().cycle().skip(1)) {
        let mut turns = vec![before, after];
        while turns[0].dot(turns[1]) < MITRE {
            let halve = |pair: &[DVec2]| [pair[0], (pair[0] - pair[1]).perp().normalize_or(pair[0])];
            turns = turns.windows(2).flat_map(halve).chain([after]).collect();
        }
        points.extend(
            turns.windows(2).map(|pair| corner + (pair[0] + pair[1]) * (radius / (1.0 + pair[0].dot(pair[1])))),
        );
    }
    let block = obstacle.block();
    let centre = DVec2::new(block.centre.x.into(), block.centre.z.into());
    let heading = DVec2::new(block.cos.into(), block.sin.into());
    convex_hull(points.into_iter().map(|point| ((centre + heading.rotate(point)) / cell).round()).collect())
}

/// Where the outline crosses an edge of a polygon.
#[derive(Clone, Copy)]
struct Crossing {
    /// The edge, by its place in the polygon.
    edge: usize,
    /// The side of the outline.
    side: usize,
    /// Whether the edge goes into the outline here.
    is_entry: bool,
    at: DVec2,
    /// The height of the edge here.
    height: f32,
}

/// The part of a polygon that is inside the outline, seen from above.
struct Overlap {
    /// In order round the polygon. Entries and exits take turns.
    crossings: Vec<Crossing>,
    /// The edges that are at least partly inside, by their vertices with the lower first.
    edges: Vec<[u16; 2]>,
    /// Whether the whole outline is inside the polygon.
    is_hole: bool,
    /// The heights of the floor there. With no such part, the lowest is the higher.
    lowest: f32,
    highest: f32,
}

struct Cutter {
    vertices: Vec<([u16; 2], f32)>,
    outline: Vec<DVec2>,
    /// Vertices in one place are one if their heights are this near.
    weld: f32,
}

impl Cutter {
    fn place(&self, vertex: u16) -> DVec2 {
        DVec2::from(self.vertices[usize::from(vertex)].0.map(f64::from))
    }

    /// What is left of a polygon.
    fn cut(&mut self, polygon: &TilePolygon, overlap: &Overlap) -> Option<Vec<TilePolygon>> {
        let mut parts = Vec::new();
        if overlap.is_hole {
            let hole =
                self.outline.clone().into_iter().map(|corner| self.vertex(corner, self.floor(polygon, corner), &[]));
            let hole = hole.collect::<Option<Vec<_>>>()?;
            parts = convex::round_hole(&polygon.corners, &hole, &|vertex| self.place(vertex))?;
        }
        for (exit, entry) in sides(&overlap.crossings).filter(|(exit, _)| !exit.is_entry) {
            let ring = self.ring(polygon, exit, entry)?;
            if ring.len() >= 3 {
                parts.extend(convex::parts(ring, &|vertex| self.place(vertex))?);
            }
        }
        Some(parts.into_iter().map(|corners| self.part(polygon, corners)).collect())
    }

    fn floor(&self, polygon: &TilePolygon, at: DVec2) -> f32 {
        polygon.height(at.as_vec2()).unwrap_or(self.vertices[usize::from(polygon.corners[0])].1)
    }

    fn overlap(&self, polygon: &TilePolygon) -> Overlap {
        let mut crossings = Vec::new();
        let mut edges = Vec::new();
        for (edge, (start, end)) in sides(&polygon.corners).enumerate() {
            // The polygons on both sides of an edge must get the very same numbers.
            let is_forwards = start < end;
            let ends = [start.min(end), start.max(end)];
            let [from, to] = ends.map(|vertex| self.place(vertex));
            let [low, high] = ends.map(|vertex| self.vertices[usize::from(vertex)].1);
            let Some(shares) = self.clip(from, to) else { continue };
            edges.push(ends);
            let first = crossings.len();
            for (crossing, is_entry) in shares.into_iter().zip([is_forwards, !is_forwards]) {
                crossings.extend(crossing.map(|(share, side)| {
                    let height = low + (high - low) * share as f32;
                    Crossing { edge, side, is_entry, at: from + (to - from) * share, height }
                }));
            }
            if !is_forwards {
                crossings[first..].reverse();
            }
        }

        let corners = Vec::from_iter(polygon.corners.iter().map(|corner| self.place(*corner)));
        let is_hole = edges.is_empty() && is_inside(self.outline[0], &corners);
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        if is_hole || !edges.is_empty() {
            let covered = corners.iter().filter(|corner| is_inside(**corner, &self.outline));
            let inner = self.outline.iter().filter(|corner| is_inside(**corner, &corners));
            for at in crossings.iter().map(|crossing| &crossing.at).chain(covered).chain(inner) {
                lowest = math::min(lowest, self.floor(polygon, *at));
                highest = math::max(highest, self.floor(polygon, *at));
            }
            for point in polygon.detail.as_flattened() {
                let at = point.flat().as_dvec2();
                if is_inside(at, &self.outline) && is_inside(at, &corners) {
                    lowest = math::min(lowest, point.y);
                    highest = math::max(highest, point.y);
                }
            }
        }
        Overlap { crossings, edges, is_hole, lowest, highest }
    }

    /// Where a segment enters the outline and where it leaves, each as a share of the way and a side, unless it misses.
    fn clip(&self, from: DVec2, to: DVec2) -> Option<[Option<(f64, usize)>; 2]> {
        let mut entry = None::<(f64, usize)>;
        let mut exit = None::<(f64, usize)>;
        for (index, (a, b)) in sides(&self.outline).enumerate() {
            let [before, after] = [from, to].map(|end| side(a, b, end));
            let share = before / (before - after);
            match [before < 0.0, after < 0.0] {
                [true, true] => return None,
                [true, false] if entry.is_none_or(|(latest, _)| share > latest) => entry = Some((share, index)),
                [false, true] if exit.is_none_or(|(earliest, _)| share < earliest) => exit = Some((share, index)),
                _ => {}
            }
        }
        entry.zip(exit).is_none_or(|(entry, exit)| entry.0 < exit.0).then_some([entry, exit])
    }

    /// Goes round the polygon from where it leaves the outline to where it enters again, and back along the outline.
    fn ring(&mut self, polygon: &TilePolygon, exit: Crossing, entry: Crossing) -> Option<Vec<u16>> {
        let count = polygon.corners.len();
        let passed = (entry.edge + count - exit.edge - 1) % count + 1;
        let mut ring = vec![self.vertex(exit.at, exit.height, &polygon.corners)?];
        ring.extend((1..=passed).map(|step| polygon.corners[(exit.edge + step) % count]));
        ring.push(self.vertex(entry.at, entry.height, &polygon.corners)?);
        let mut side = entry.side;
        while side != exit.side {
            let corner = self.outline[side];
            ring.push(self.vertex(corner, self.floor(polygon, corner), &ring)?);
            side = (side + self.outline.len() - 1) % self.outline.len();
        }
        ring.dedup();
        if ring.len() > 1 && ring.first() == ring.last() {
            ring.pop();
        }
        Some(ring)
    }

    /// The vertex at the whole voxel nearest to a place. One of `own` that is there will do at any height.
    fn vertex(&mut self, at: DVec2, height: f32, own: &[u16]) -> Option<u16> {
        let place = at.round().to_array().map(|at| at as u16);
        if let Some(vertex) = own.iter().find(|vertex| self.vertices[usize::from(**vertex)].0 == place) {
            return Some(*vertex);
        }
        let found = self.vertices.iter().position(|other| other.0 == place && (other.1 - height).abs() <= self.weld);
        let index = found.unwrap_or_else(|| {
            self.vertices.push((place, height));
            self.vertices.len() - 1
        });
        index.try_into().ok()
    }

    /// A part of a polygon keeps the detail triangles that are near it.
    fn part(&self, polygon: &TilePolygon, corners: Vec<u16>) -> TilePolygon {
        let places = corners.iter().map(|corner| self.place(*corner).as_vec2());
        let (min, max) = places.fold((Vec2::MAX, Vec2::MIN), |(min, max), at| (min.min(at - 1.0), max.max(at + 1.0)));
        let near = polygon.detail.iter().filter(|triangle| {
            let [a, b, c] = triangle.map(|corner| Vec2::new(corner.x, corner.z));
            a.min(b).min(c).cmple(max).all() && a.max(b).max(c).cmpge(min).all()
        });
        TilePolygon { corners, area: polygon.area, detail: near.copied().collect() }
    }
}

fn is_inside(point: DVec2, outline: &[DVec2]) -> bool {
    sides(outline).all(|(from, to)| side(from, to, point) >= 0.0)
}
