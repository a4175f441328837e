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
    /// How many voxels along the edge a place is, counted along the axes. On a tile's border that is the true distance.
    fn along(&self, place: [i32; 2]) -> i32 {
        (place[0] - self.ends[0][0]).abs() + (place[1] - self.ends[0][1]).abs()
    }

    fn height(&self, place: [i32; 2]) -> f32 {
        let share = self.along(place) as f32 / self.along(self.ends[1]).max(1) as f32;
        self.heights[0] + (self.heights[1] - self.heights[0]) * share
    }
}

/// A stretch of a baked edge that another edge shares. The two spans of a pair have numbers that differ in the lowest bit.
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
        debug_assert!(number.is_multiple_of(2), "spans are added in pairs");
        self.spans.extend([
            SharedSpan { baked: baked_edges[0], ends: [from, to], number },
            SharedSpan { baked: baked_edges[1], ends: [to, from], number: number + 1 },
        ]);
    }

    /// Pairs the edges on one tile's side of a border with the edges on the other side. `edges` is sorted.
    fn pair_border(&mut self, edges: &[BorderEdge], tolerance: f32) {
        /// The order of the fields puts the best match in height first.
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        struct Overlap {
            mismatch_bits: u32,
            baked_edges: [usize; 2],
            ends: [[i32; 2]; 2],
        }
        let axis = edges[0].border.along;
        let (backwards, forwards) = edges.split_at(edges.partition_point(|edge| !edge.is_forwards));
        let mut overlaps = Vec::new();
        for (a, b) in forwards.iter().flat_map(|a| backwards.iter().map(move |b| (a.baked, b.baked))) {
            let first = &self.baked_edges[a];
            let second = &self.baked_edges[b];
            let from = std::cmp::max_by_key(first.ends[0], second.ends[1], |end| end[axis]);
            let to = std::cmp::min_by_key(first.ends[1], second.ends[0], |end| end[axis]);
            let [near, far] = [from, to].map(|end| first.height(end) - second.height(end));
            // Each side only guesses at the floor between its own corners, so it is enough that they meet somewhere.
            let gap = if near * far < 0.0 { 0.0 } else { crate::base::math::min(near.abs(), far.abs()) };
            if from[axis] < to[axis] && gap <= tolerance {
                let mismatch_bits = (near.abs() + far.abs()).to_bits();
                overlaps.push(Overlap { mismatch_bits, baked_edges: [a, b], ends: [from, to] });
            }
        }
        overlaps.sort_unstable();
        let first = self.spans.len();
        for Overlap { baked_edges, ends: [from, to], .. } in overlaps {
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
    /// The border's coordinate on the other axis, and its tile's key on the axis `along`.
    place: (i32, i32),
}

/// A baked edge that lies on a tile's border. Sorting groups these by border, and then by direction.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BorderEdge {
    border: Border,
    is_forwards: bool,
    baked: usize,
}

/// A baked edge, by its tile's vertices. Sorting puts it beside its twin in that tile.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct InnerEdge {
    /// The lower index first.
    vertices: [u16; 2],
    is_forwards: bool,
    baked: usize,
}

pub(super) fn join(
    keys: &[TileKey],
    tiles: &[Arc<Tile>],
    tile_cells: u16,
    body: &BodyDef,
) -> (Vec<Polygon>, Vec<Edge>) {
    let mut stitcher = Stitcher::default();
    let mut polygons = Vec::new();
    let mut borders = Vec::new();
    for (index, (key, tile)) in keys.iter().zip(tiles).enumerate() {
        let mut inner = Vec::new();
        for (source, polygon) in tile.polygons.iter().enumerate() {
            for (at, &from) in polygon.corners.iter().enumerate() {
                let to = polygon.corners[(at + 1) % polygon.corners.len()];
                let corners = [from, to].map(|corner| tile.vertices[usize::from(corner)]);
                let baked = stitcher.baked_edges.len();
                let ends = corners
                    .map(|(local, _)| [0, 1].map(|axis| key[axis] * i32::from(tile_cells) + i32::from(local[axis])));
                let is_border =
                    |across: &usize| ends[0][*across] == ends[1][*across] && corners[0].0[*across] % tile_cells == 0;
                if let Some(across) = (0..2).find(is_border) {
                    let along = 1 - across;
                    let border = Border { along, place: (ends[0][across], key[along]) };
                    borders.push(BorderEdge { border, is_forwards: ends[0][along] < ends[1][along], baked });
                }
                inner.push(InnerEdge { vertices: [from.min(to), from.max(to)], is_forwards: from < to, baked });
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
        for [one, other] in inner.array_windows() {
            if one.vertices == other.vertices && one.is_forwards != other.is_forwards {
                stitcher.pair([one.baked, other.baked], stitcher.baked_edges[one.baked].ends);
            }
        }
    }
    let mut is_shared = vec![false; stitcher.baked_edges.len()];
    for span in &stitcher.spans {
        is_shared[span.baked] = true;
    }
    borders.retain(|edge| !is_shared[edge.baked]);
    borders.sort_unstable();
    for border in borders.chunk_by(|a, b| a.border == b.border) {
        stitcher.pair_border(border, body.step + body.cell);
    }

    let edges = cut(stitcher, &mut polygons);
    (polygons, edges)
}

/// Cuts each baked edge into its shared spans and the walls between them.
fn cut(Stitcher { baked_edges, mut spans }: Stitcher, polygons: &mut [Polygon]) -> Vec<Edge> {
    spans.sort_unstable_by_key(|span| (span.baked, baked_edges[span.baked].along(span.ends[0])));
    let mut edges = Vec::new();
    let mut placed = vec![(0, 0); spans.len()];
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
        if range.start == range.end {
            range.start = first;
        }
        range.end = edges.len() as u32;
    }
    for (number, (edge, _)) in placed.iter().enumerate() {
        let edge = &mut edges[*edge as usize];
        let (twin, neighbour) = placed[number ^ 1];
        edge.twin = twin;
        edge.neighbour = neighbour;
    }
    for polygon in polygons {
        polygon.is_dead_end = polygon.edges.clone().filter(|edge| edges[*edge as usize].neighbour != NONE).count() < 2;
    }
    edges
}

/// Finds the vertices that jut into the floor or are between two areas. A shortest path turns nowhere else.
pub(super) fn mark_corners(polygons: &[Polygon], edges: &mut [Edge]) -> Vec<Vertex> {
    let mut corners = Vec::new();
    let mut fan = Vec::new();
    for (polygon, index) in polygons.iter().zip(0..) {
        let goes_on = |edge: &Edge| polygons.get(edge.neighbour as usize).filter(|next| next.area == polygon.area);
        for first in polygon.edges.clone() {
            let start = edges[first as usize];
            if goes_on(&start).is_some() {
                continue;
            }
            // Goes round the vertex, away from this edge, for as long as the area stays the same. Twins are in pairs,
            // so the loop cannot come back to an edge without first meeting this edge's twin, which is in another area.
            let mut at = first;
            let mut around = polygon;
            let end = loop {
                fan.push(at);
                let before = edges[if at == around.edges.start { around.edges.end - 1 } else { at - 1 } as usize];
                let Some(next) = goes_on(&before) else { break before };
                at = before.twin;
                around = next;
            };
            let is_walled = start.neighbour == NONE && end.neighbour == NONE;
            let walls = if is_walled { [start.to - start.from, end.from - start.from] } else { [Vec2::ZERO; 2] };
            let is_slit = walls[0].perp_dot(walls[1]) == 0.0 && walls[0].dot(walls[1]) > 0.0;
            if !is_walled || is_slit || walls[0].perp_dot(walls[1]) < 0.0 {
                for edge in &fan {
                    edges[*edge as usize].corner = corners.len() as u32;
                }
                corners.push(Vertex { at: start.from, polygon: index, walls });
            }
            fan.clear();
        }
    }
    corners
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::nav::test_map::{self, SQUARE, TILE, TestMap, add_rectangle};
    use crate::nav::tile::Area;

    /// The polygon across each edge that the first polygon has on the border between two tiles, and the edge's Z.
    /// The second tile has a rectangle for each of these stretches of Z and heights.
    fn border(rectangles: &[([u16; 2], f32)]) -> Vec<(u32, [f32; 2])> {
        let mut west = Tile::default();
        add_rectangle(&mut west, [0, 0], [TILE, TILE], 0.0, Area(0));
        let mut east = Tile::default();
        for ([from, to], height) in rectangles {
            add_rectangle(&mut east, [0, *from], [TILE, *to], *height, Area(0));
        }
        let navigation = test_map::navigation([([0, 0], west), ([1, 0], east)]);
        let edges = navigation.meshes[0].navmesh.edges_of(0).iter();
        let on_border = edges.filter(|edge| edge.from.x == f32::from(TILE) && edge.to.x == f32::from(TILE));
        on_border.map(|edge| (edge.neighbour, [edge.from.y, edge.to.y])).collect()
    }

    #[test]
    fn a_border_edge_is_cut_where_the_other_tiles_edges_end() {
        let expected = [(NONE, [0.0, 5.0]), (1, [5.0, 15.0]), (NONE, [15.0, 25.0]), (2, [25.0, 40.0])];
        assert_eq!(border(&[([5, 15], 0.0), ([25, 40], 0.0)]), expected);
    }

    #[test]
    fn an_edge_joins_only_the_nearest_floor_within_a_step() {
        assert_eq!(border(&[([0, 40], 0.6)]), [(NONE, [0.0, 40.0])]);
        assert_eq!(border(&[([0, 40], 0.4), ([0, 40], -0.1)]), [(2, [0.0, 40.0])]);
    }

    #[test]
    fn the_corners_are_the_vertices_that_jut_into_the_floor() {
        let map = TestMap::random(&mut Rng::for_test(), 20, 20);
        let navigation = map.navigation();
        let corners = navigation.meshes[0].navmesh.corners.iter();
        let mut found = Vec::from_iter(corners.map(|corner| corner.at.as_dvec2() / f64::from(SQUARE)));
        found.sort_by_key(|at| (at.y as i32, at.x as i32));
        assert_eq!(found, map.corners());
    }
}
