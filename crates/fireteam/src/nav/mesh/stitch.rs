//! Joins polygons along their shared edges, within tiles and between them.
//!
//! Two tiles need not put their corners at the same places along their border, so edges there are cut where they
//! overlap. Afterwards every edge is a wall, or has exactly one twin.

use std::sync::Arc;

use glam::Vec2;

use super::navmesh::{Edge, MeshTile};
use super::{NONE, NavMesh};
use crate::nav::tile::Tile;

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

/// A stretch of a baked edge that another polygon shares.
struct SharedSpan {
    baked: usize,
    ends: [[i32; 2]; 2],
    neighbour: u32,
}

/// One tile's edges as they were baked, polygon by polygon.
pub(super) struct BakedEdges {
    tile: Arc<Tile>,
    /// The tile's corner in voxels, and its first polygon.
    origin: [i32; 2],
    first_polygon: u32,
    edges: Vec<BakedEdge>,
    /// The edges that two of the tile's own polygons share.
    inner_spans: Vec<SharedSpan>,
    /// The other edges that are on each of the tile's borders: by the axis that the border is across, the low side and the high.
    borders: [[Vec<usize>; 2]; 2],
}

impl BakedEdges {
    pub(super) fn new(navmesh: &NavMesh, MeshTile { key, tile, polygons, .. }: &MeshTile) -> Self {
        let cells = navmesh.tile_cells as i32;
        let origin = key.map(|at| at * cells);
        let mut edges = Vec::new();
        // Sorting these puts each edge beside its twin.
        let mut by_vertices = Vec::new();
        for (source, polygon) in tile.polygons.iter().zip(polygons.clone()) {
            for (at, &from) in source.corners.iter().enumerate() {
                let to = source.corners[(at + 1) % source.corners.len()];
                let corners = [from, to].map(|corner| tile.vertices[usize::from(corner)]);
                let ends = corners.map(|(local, _)| [0, 1].map(|axis| origin[axis] + i32::from(local[axis])));
                by_vertices.push(([from.min(to), from.max(to)], from < to, edges.len()));
                edges.push(BakedEdge { polygon, ends, heights: corners.map(|(_, height)| height) });
            }
        }

        by_vertices.sort_unstable();
        let mut inner_spans = Vec::new();
        let mut is_shared = vec![false; edges.len()];
        for &[(vertices, is_forwards, one), (other_vertices, is_other_forwards, other)] in by_vertices.array_windows() {
            if vertices == other_vertices && is_forwards != is_other_forwards {
                for (baked, twin) in [(one, other), (other, one)] {
                    inner_spans.push(SharedSpan { baked, ends: edges[baked].ends, neighbour: edges[twin].polygon });
                    is_shared[baked] = true;
                }
            }
        }

        let on_line = |axis: usize, line: i32| {
            let is_on_line = |at: &usize| !is_shared[*at] && edges[*at].ends.iter().all(|end| end[axis] == line);
            (0..edges.len()).filter(is_on_line).collect()
        };
        let borders = [0, 1].map(|axis| [0, cells].map(|offset| on_line(axis, origin[axis] + offset)));
        Self { tile: tile.clone(), origin, first_polygon: polygons.start, edges, inner_spans, borders }
    }

    /// The height of the detail mesh half way between two places on an edge.
    fn floor_between(&self, edge: usize, ends: [[i32; 2]; 2]) -> Option<f32> {
        let [from, to] = ends.map(|end| Vec2::from([0, 1].map(|axis| (end[axis] - self.origin[axis]) as f32)));
        self.tile.polygons[(self.edges[edge].polygon - self.first_polygon) as usize].height(from.midpoint(to))
    }

    /// Each edge with its polygon, cut where the neighbouring tiles' edges end. `neighbours` is in the order of `borders`.
    /// No edge has its twin or its corner yet.
    pub(super) fn stitch(&self, neighbours: [[Option<&Self>; 2]; 2], climb: f32) -> Vec<(u32, Edge)> {
        let mut border_spans = Vec::new();
        for (across, [low, high]) in neighbours.into_iter().enumerate() {
            if let Some(low) = low {
                border_spans.extend(pair_border(low, self, across, climb).into_iter().map(|[_, own]| own));
            }
            if let Some(high) = high {
                border_spans.extend(pair_border(self, high, across, climb).into_iter().map(|[own, _]| own));
            }
        }
        let mut spans = Vec::from_iter(self.inner_spans.iter().chain(&border_spans));
        spans.sort_unstable_by_key(|span| (span.baked, self.edges[span.baked].along(span.ends[0])));

        let mut edges = Vec::new();
        let mut spans = spans.into_iter().peekable();
        for (index, baked) in self.edges.iter().enumerate() {
            let mut add = |ends: [[i32; 2]; 2], neighbour: u32| {
                let [from, to] = ends.map(|end| Vec2::from(end.map(|at| at as f32)));
                let height = baked.height(ends[0]);
                edges.push((baked.polygon, Edge { from, to, height, neighbour, twin: NONE, corner: NONE }));
            };
            let mut reached = None;
            while let Some(span) = spans.next_if(|span| span.baked == index) {
                let from = reached.unwrap_or(baked.ends[0]);
                if from != span.ends[0] {
                    add([from, span.ends[0]], NONE);
                }
                add(span.ends, span.neighbour);
                reached = Some(span.ends[1]);
            }
            if reached != Some(baked.ends[1]) {
                add([reached.unwrap_or(baked.ends[0]), baked.ends[1]], NONE);
            }
        }
        edges
    }
}

/// The stretches that two tiles share along their border, each as the low tile has it and as the high one does.
fn pair_border(low: &BakedEdges, high: &BakedEdges, across: usize, climb: f32) -> Vec<[SharedSpan; 2]> {
    let axis = 1 - across;
    let pairs = low.borders[across][1].iter().flat_map(|a| high.borders[across][0].iter().map(move |b| [*a, *b]));
    let mut overlaps = Vec::new();
    for [a, b] in pairs {
        let is_low_forwards = low.edges[a].ends[0][axis] < low.edges[a].ends[1][axis];
        let [forwards, backwards] =
            if is_low_forwards { [&low.edges[a], &high.edges[b]] } else { [&high.edges[b], &low.edges[a]] };
        let from = std::cmp::max_by_key(forwards.ends[0], backwards.ends[1], |end| end[axis]);
        let to = std::cmp::min_by_key(forwards.ends[1], backwards.ends[0], |end| end[axis]);
        if from[axis] >= to[axis] {
            continue;
        }
        let [near, far] = [from, to].map(|end| forwards.height(end) - backwards.height(end));
        // Each side only guesses at the floor between its own corners, so it is enough that they meet somewhere.
        let gap = if near * far < 0.0 { 0.0 } else { crate::base::math::min(near.abs(), far.abs()) };
        // A long edge may pass far over a hollow, or under a hill, in which its neighbour has corners.
        let floors = || Some(low.floor_between(a, [from, to])? - high.floor_between(b, [from, to])?);
        if gap <= climb || floors().is_some_and(|step| step.abs() <= climb) {
            let [from, to] = if is_low_forwards { [from, to] } else { [to, from] };
            let spans = [
                SharedSpan { baked: a, ends: [from, to], neighbour: high.edges[b].polygon },
                SharedSpan { baked: b, ends: [to, from], neighbour: low.edges[a].polygon },
            ];
            overlaps.push((near.abs() + far.abs(), spans));
        }
    }

    // Where an edge overlaps several floors, the best match in height wins.
    overlaps.sort_by_key(|(mismatch, _)| mismatch.to_bits());
    let clash = |one: &SharedSpan, other: &SharedSpan| {
        let [[a, b], [c, d]] = [one, other].map(|span| span.ends.map(|end| end[axis]));
        one.baked == other.baked && a.min(b) < c.max(d) && c.min(d) < a.max(b)
    };
    let mut chosen = Vec::<[SharedSpan; 2]>::new();
    for (_, spans) in overlaps {
        if !chosen.iter().any(|other| clash(&spans[0], &other[0]) || clash(&spans[1], &other[1])) {
            chosen.push(spans);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::nav::test_map::{self, SQUARE, TILE, TestMap, add_rectangle};
    use crate::nav::tile::{Area, Tile};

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
