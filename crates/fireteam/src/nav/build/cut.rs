//! Cuts an obstacle out of a tile's polygons, with no voxels.
//!
//! The obstacle's outline is grown by the body's radius and rounded to whole voxels. What is left of each polygon is one or
//! more rings, which are split into convex parts again. Corners must be whole voxels too, so an edge bends a little where the
//! outline crosses it. Now and then that turns a sliver inside out, and the cut is tried with another margin.

use std::collections::BTreeMap;

use glam::{DVec2, Vec2};

use super::convex::{self, side};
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

/// The tile without the floor that the body cannot be on for an obstacle. It is `None` where only voxels can say, as when a
/// slope runs out through the obstacle's top.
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
            heights: min.y - body.crouched..=max.y - body.step,
            weld: body.step + body.cell,
            crossed: BTreeMap::new(),
        };
        let mut polygons = Vec::new();
        let mut is_carved = tile.is_carved;
        for polygon in &tile.polygons {
            is_carved |= cutter.cut(polygon, &mut polygons)?;
        }
        Some(Tile { vertices: cutter.vertices, polygons, hash: 0, is_carved, failure: tile.failure.clone() })
    })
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

struct Cutter {
    vertices: Vec<([u16; 2], f32)>,
    outline: Vec<DVec2>,
    /// The heights of the floors that the obstacle is in the way on.
    heights: std::ops::RangeInclusive<f32>,
    /// Vertices in one place are one if their heights are this near.
    weld: f32,
    /// For each edge that the outline crosses, by its vertices: whether it was cut.
    crossed: BTreeMap<[u16; 2], bool>,
}

impl Cutter {
    fn place(&self, vertex: u16) -> DVec2 {
        DVec2::from(self.vertices[usize::from(vertex)].0.map(f64::from))
    }

    /// Adds what is left of a polygon to `left`, and returns whether it has lost anything.
    fn cut(&mut self, polygon: &TilePolygon, left: &mut Vec<TilePolygon>) -> Option<bool> {
        let corners = Vec::from_iter(polygon.corners.iter().map(|corner| self.place(*corner)));
        let crossings = self.crossings(polygon);
        let covered = Vec::from_iter(corners.iter().copied().filter(|corner| is_inside(*corner, &self.outline)));
        let inner = Vec::from_iter(self.outline.iter().copied().filter(|corner| is_inside(*corner, &corners)));

        let overlap = crossings.iter().map(|crossing| crossing.at).chain(covered).chain(inner.iter().copied());
        let verdicts = Vec::from_iter(overlap.map(|at| self.heights.contains(&self.floor(polygon, at))));
        let is_cut = verdicts.contains(&true);
        if is_cut && verdicts.contains(&false) {
            return None;
        }
        for crossing in &crossings {
            let [a, b] = [0, 1].map(|step| polygon.corners[(crossing.edge + step) % corners.len()]);
            if *self.crossed.entry([a.min(b), a.max(b)]).or_insert(is_cut) != is_cut {
                return None;
            }
        }
        if !is_cut {
            left.push(polygon.clone());
            return Some(false);
        }

        let mut parts = Vec::new();
        if crossings.is_empty() && !inner.is_empty() {
            let hole = inner.iter().map(|corner| self.vertex(*corner, self.floor(polygon, *corner), &[]));
            let hole = hole.collect::<Option<Vec<_>>>()?;
            parts = convex::round_hole(&polygon.corners, &hole, &|vertex| self.place(vertex))?;
        }
        for (exit, entry) in sides(&crossings).filter(|(exit, _)| !exit.is_entry) {
            let ring = self.ring(polygon, exit, entry)?;
            if ring.len() >= 3 {
                parts.extend(convex::parts(ring, &|vertex| self.place(vertex))?);
            }
        }
        left.extend(parts.into_iter().map(|corners| self.part(polygon, corners)));
        Some(true)
    }

    fn floor(&self, polygon: &TilePolygon, at: DVec2) -> f32 {
        polygon.height(at.as_vec2()).unwrap_or(self.vertices[usize::from(polygon.corners[0])].1)
    }

    /// In order round the polygon. Entries and exits take turns.
    fn crossings(&self, polygon: &TilePolygon) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        for (edge, (start, end)) in sides(&polygon.corners).enumerate() {
            // The polygons on both sides of an edge must get the very same numbers.
            let is_forwards = start < end;
            let ends = [start.min(end), start.max(end)];
            let [from, to] = ends.map(|vertex| self.place(vertex));
            let [low, high] = ends.map(|vertex| self.vertices[usize::from(vertex)].1);
            let Some(shares) = self.clip(from, to) else { continue };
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
        crossings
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
