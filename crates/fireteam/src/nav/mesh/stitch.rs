//! Joins polygons along their shared edges, within tiles and between them.
//!
//! Two tiles need not put their corners at the same places along their border, so edges there are cut where they
//! overlap. Afterwards every edge is a wall, or has exactly one twin.

use std::sync::Arc;

use glam::Vec2;

use super::NONE;
use super::navmesh::{Edge, Polygon, Vertex};
use crate::nav::BodyDef;
use crate::nav::tile::{Tile, TileKey};

/// An edge as it was baked.
struct BakedEdge {
    polygon: u32,
    ends: [[i32; 2]; 2],
    heights: [f32; 2],
}

impl BakedEdge {
    /// How many voxels along it a place on it is. For an edge on a border, that is its length.
    fn along(&self, place: [i32; 2]) -> i32 {
        (place[0] - self.ends[0][0]).abs() + (place[1] - self.ends[0][1]).abs()
    }

    fn height(&self, place: [i32; 2]) -> f32 {
        let span = self.along(place) as f32 / self.along(self.ends[1]).max(1) as f32;
        self.heights[0] + (self.heights[1] - self.heights[0]) * span
    }
}

/// A stretch of a raw edge that another shares. Those of one pair have numbers that differ in the lowest bit.
struct SharedSpan {
    baked: usize,
    ends: [[i32; 2]; 2],
    number: usize,
}

#[derive(Default)]
struct Stitcher {
    baked_edges: Vec<BakedEdge>,
    spans: Vec<SharedSpan>,
}

impl Stitcher {
    fn pair(&mut self, baked_edges: [usize; 2], [from, to]: [[i32; 2]; 2]) {
        let number = self.spans.len();
        self.spans.extend([
            SharedSpan { baked: baked_edges[0], ends: [from, to], number },
            SharedSpan { baked: baked_edges[1], ends: [to, from], number: number + 1 },
        ]);
    }

    /// Pairs the edges on one tile's side of a border, which come with their spans, with those on the other.
    fn pair_border(&mut self, edges: &[(Border, bool, usize)], tolerance: f32) {
        let axis = edges[0].0.along;
        let (backwards, forwards) = edges.split_at(edges.partition_point(|(_, forwards, _)| !forwards));
        let mut overlaps = Vec::new();
        for (&(.., a), &(.., b)) in forwards.iter().flat_map(|a| backwards.iter().map(move |b| (a, b))) {
            let (first, second) = (&self.baked_edges[a], &self.baked_edges[b]);
            let from = std::cmp::max_by_key(first.ends[0], second.ends[1], |end| end[axis]);
            let to = std::cmp::min_by_key(first.ends[1], second.ends[0], |end| end[axis]);
            let [near, far] = [from, to].map(|end| first.height(end) - second.height(end));
            // Each side only guesses at the floor between its own corners, so it is enough that they meet somewhere.
            let gap = if near * far < 0.0 { 0.0 } else { crate::base::math::min(near.abs(), far.abs()) };
            if from[axis] < to[axis] && gap <= tolerance {
                overlaps.push(((near.abs() + far.abs()).to_bits(), [a, b], [from, to]));
            }
        }
        overlaps.sort_unstable();
        let first = self.spans.len();
        for (_, baked_edges, [from, to]) in overlaps {
            let clashes = |span: &SharedSpan| {
                let [a, b] = span.ends.map(|end| end[axis]);
                baked_edges.contains(&span.baked) && a.min(b) < to[axis] && from[axis] < a.max(b)
            };
            if !self.spans[first..].iter().any(clashes) {
                self.pair(baked_edges, [from, to]);
            }
        }
    }
}

/// One side of one tile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Border {
    along: usize,
    /// Its coordinate on the other axis, and its tile's on this one.
    place: (i32, i32),
}

pub(super) fn join(
    keys: &[TileKey],
    tiles: &[Arc<Tile>],
    tile_cells: u16,
    body: &BodyDef,
) -> (Vec<Polygon>, Vec<Edge>) {
    let (mut stitcher, mut polygons, mut borders) = (Stitcher::default(), Vec::new(), Vec::new());
    for (index, (key, tile)) in keys.iter().zip(tiles).enumerate() {
        let mut inner = Vec::new();
        for (source, polygon) in tile.polygons.iter().enumerate() {
            for (at, &from) in polygon.corners.iter().enumerate() {
                let to = polygon.corners[(at + 1) % polygon.corners.len()];
                let (corners, baked) =
                    ([from, to].map(|corner| tile.vertices[usize::from(corner)]), stitcher.baked_edges.len());
                let ends = corners
                    .map(|(local, _)| [0, 1].map(|axis| key[axis] * i32::from(tile_cells) + i32::from(local[axis])));
                let is_border =
                    |across: &usize| ends[0][*across] == ends[1][*across] && corners[0].0[*across] % tile_cells == 0;
                if let Some(across) = (0..2).find(is_border) {
                    let along = 1 - across;
                    borders.push((
                        Border { along, place: (ends[0][across], key[along]) },
                        ends[0][along] < ends[1][along],
                        baked,
                    ));
                }
                inner.push(([from.min(to), from.max(to)], from < to, baked));
                stitcher.baked_edges.push(BakedEdge {
                    polygon: polygons.len() as u32,
                    ends,
                    heights: corners.map(|(_, height)| height),
                });
            }
            let mut heights = polygon.detail.as_flattened().iter().map(|point| point.y);
            let height = heights.next().filter(|first| heights.all(|other| other == *first));
            polygons.push(Polygon {
                edges: 0..0,
                height,
                area: polygon.area,
                is_dead_end: false,
                source: (index as u32, source as u32),
            });
        }
        inner.sort_unstable();
        for pair in inner.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            stitcher.pair([pair[0].2, pair[1].2], stitcher.baked_edges[pair[0].2].ends);
        }
    }
    let mut is_shared = vec![false; stitcher.baked_edges.len()];
    stitcher.spans.iter().for_each(|span| is_shared[span.baked] = true);
    borders.retain(|(.., baked)| !is_shared[*baked]);
    borders.sort_unstable();
    for border in borders.chunk_by(|a, b| a.0 == b.0) {
        stitcher.pair_border(border, body.step + body.cell);
    }

    let edges = cut(stitcher, &mut polygons);
    (polygons, edges)
}

/// Cuts each raw edge into its shared stretches and the walls between them.
fn cut(Stitcher { baked_edges, mut spans }: Stitcher, polygons: &mut [Polygon]) -> Vec<Edge> {
    spans.sort_unstable_by_key(|span| (span.baked, baked_edges[span.baked].along(span.ends[0])));
    let (mut edges, mut placed) = (Vec::new(), vec![(0, 0); spans.len()]);
    let mut spans = spans.iter().peekable();
    for (index, baked) in baked_edges.iter().enumerate() {
        let first = edges.len() as u32;
        let mut add = |from: [i32; 2], to: [i32; 2]| {
            let [from_at, to] = [from, to].map(|end| Vec2::from(end.map(|at| at as f32)));
            edges.push(Edge {
                from: from_at,
                to,
                height: baked.height(from),
                neighbour: NONE,
                twin: NONE,
                corner: NONE,
            });
            edges.len() as u32 - 1
        };
        let mut reached = None;
        while let Some(span) = spans.next_if(|span| span.baked == index) {
            if reached.unwrap_or(baked.ends[0]) != span.ends[0] {
                add(reached.unwrap_or(baked.ends[0]), span.ends[0]);
            }
            placed[span.number] = (add(span.ends[0], span.ends[1]), baked.polygon);
            reached = Some(span.ends[1]);
        }
        if reached != Some(baked.ends[1]) {
            add(reached.unwrap_or(baked.ends[0]), baked.ends[1]);
        }
        let range = &mut polygons[baked.polygon as usize].edges;
        *range = if range.start == range.end { first } else { range.start }..edges.len() as u32;
    }
    for (number, (edge, _)) in placed.iter().enumerate() {
        let edge = &mut edges[*edge as usize];
        (edge.twin, edge.neighbour) = placed[number ^ 1];
    }
    for polygon in polygons {
        polygon.is_dead_end = polygon.edges.clone().filter(|edge| edges[*edge as usize].neighbour != NONE).count() < 2;
    }
    edges
}

/// Finds the vertices that jut into the floor or are between two areas. A shortest path turns nowhere else.
pub(super) fn mark_corners(polygons: &[Polygon], edges: &mut [Edge]) -> Vec<Vertex> {
    let (mut corners, mut fan) = (Vec::new(), Vec::new());
    for (polygon, index) in polygons.iter().zip(0..) {
        let goes_on = |edge: &Edge| polygons.get(edge.neighbour as usize).filter(|next| next.area == polygon.area);
        for first in polygon.edges.clone() {
            let start = edges[first as usize];
            if goes_on(&start).is_some() {
                continue;
            }
            // Goes round the vertex, away from this edge, for as long as the area stays the same. Twins are in pairs,
            // so it cannot come back to an edge without first coming to this one's twin, which is in another area.
            let (mut at, mut around) = (first, polygon);
            let end = loop {
                fan.push(at);
                let before = edges[if at == around.edges.start { around.edges.end - 1 } else { at - 1 } as usize];
                let Some(next) = goes_on(&before) else { break before };
                (at, around) = (before.twin, next);
            };
            let is_walled = start.neighbour == NONE && end.neighbour == NONE;
            let walls = if is_walled { [start.to - start.from, end.from - start.from] } else { [Vec2::ZERO; 2] };
            let is_slit = walls[0].perp_dot(walls[1]) == 0.0 && walls[0].dot(walls[1]) > 0.0;
            if !is_walled || is_slit || walls[0].perp_dot(walls[1]) < 0.0 {
                fan.iter().for_each(|edge| edges[*edge as usize].corner = corners.len() as u32);
                corners.push(Vertex { at: start.from, polygon: index, walls });
            }
            fan.clear();
        }
    }
    corners
}
