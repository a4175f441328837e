//! A tile's solid voxels, as spans in columns, and how triangles are drawn into them.
//!
//! Everything here is measured in voxels from the grid's corner.

use glam::Vec2;
use smallvec::SmallVec;

use crate::base::math::{self, Vec3};

/// The solid voxels from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub(super) min: u16,
    pub(super) max: u16,
    /// Whether its top is flat enough to stand on.
    pub(super) is_floor: bool,
}

pub(super) struct Heightfield {
    pub(super) side: usize,
    /// Whatever is higher than this is left out.
    top: f32,
    /// The highest ledge that the body steps up.
    step: u16,
    /// Row by row. Each has its spans from the bottom up, with gaps between them.
    columns: Vec<SmallVec<[Span; 4]>>,
    /// The lowest and highest that the triangle in hand gets in each column of one row.
    heights: Vec<[f32; 2]>,
}

impl Heightfield {
    pub(super) fn new(side: u16, top: f32, step: u16) -> Self {
        let side = usize::from(side);
        let columns = std::iter::repeat_with(SmallVec::new).take(side * side).collect();
        Self { side, top, step, columns, heights: vec![[0.0; 2]; side] }
    }

    #[inline]
    pub(super) fn column(&self, cell: usize) -> &[Span] {
        &self.columns[cell]
    }

    /// Fills every voxel that a triangle touches.
    pub(super) fn draw(&mut self, [a, b, c]: [Vec3; 3], is_floor: bool) {
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        if max.y < 0.0 || min.y > self.top {
            return;
        }
        let level = self
            .span([min.y, max.y], is_floor)
            .filter(|span| span.max - span.min == 1 && min.y >= 0.0 && max.y <= self.top);
        let edges = [Edge::new(a, b), Edge::new(b, c), Edge::new(c, a)];
        let mut corners = [Vec2::ZERO; 6];
        for z in self.cells(min.z, max.z) {
            let outline = between_lines(&edges, f32::from(z as u16), &mut corners);
            let ends = outline.iter().map(|point| [point.x; 2]);
            let [left, right] = ends.fold([f32::MAX, f32::MIN], widen);
            let cells = self.cells(left, right);
            if level.is_none() && !cells.is_empty() {
                self.measure(outline, cells.clone());
            }
            for x in cells {
                if let Some(span) = level.or_else(|| self.span(self.heights[x], is_floor)) {
                    self.add(z * self.side + x, span);
                }
            }
        }
    }

    /// The cells of the grid between two places along an axis. A stretch that ends on a line stays out of the cell beyond.
    #[inline]
    fn cells(&self, min: f32, max: f32) -> std::ops::Range<usize> {
        let (min, max) = (math::min(min, self.side as f32), math::min(max, self.side as f32));
        let first = min as u32 as usize;
        if max < 0.0 { 0..0 } else { first..round_up(max).max(first + 1).min(self.side) }
    }

    /// Finds the heights of a convex outline in some cells of its row. In each cell, those are on the outline's edges.
    fn measure(&mut self, outline: &[Vec2], cells: std::ops::Range<usize>) {
        self.heights[cells.clone()].fill([f32::MAX, f32::MIN]);
        if cells.len() == 1
            && outline.iter().all(|point| (0.0..=1.0).contains(&(point.x - f32::from(cells.start as u16))))
        {
            self.heights[cells.start] = outline.iter().map(|point| [point.y; 2]).fold([f32::MAX, f32::MIN], widen);
            return;
        }
        let mut previous = outline[outline.len() - 1];
        for &point in outline {
            let (from, to) = if previous.x <= point.x { (previous, point) } else { (point, previous) };
            previous = point;
            if from == to {
                continue;
            }
            let own = self.cells(from.x, to.x);
            let slope = (to.y - from.y) / (to.x - from.x);
            for x in own.start.max(cells.start)..own.end.min(cells.end) {
                let left = f32::from(x as u16);
                let enters = if left <= from.x { from.y } else { from.y + (left - from.x) * slope };
                let leaves = if left + 1.0 >= to.x { to.y } else { from.y + (left + 1.0 - from.x) * slope };
                self.heights[x] = widen(widen(self.heights[x], [enters; 2]), [leaves; 2]);
            }
        }
    }

    #[inline]
    fn span(&self, [low, high]: [f32; 2], is_floor: bool) -> Option<Span> {
        let min = low as u16;
        let max = (round_up(math::min(high, self.top)) as u16).max(min.saturating_add(1));
        (high >= 0.0 && low <= self.top).then_some(Span { min, max, is_floor })
    }

    /// Adds a span to a column, and merges it with those that it touches. A floor stays one if it is within a step of the new top.
    #[inline(always)]
    pub(super) fn add(&mut self, cell: usize, mut new: Span) {
        let column = &mut self.columns[cell];
        let spans = column.as_mut_slice();
        let Some(first) = spans.iter().position(|old| old.max >= new.min) else { return column.push(new) };
        let mut end = first;
        for old in &spans[first..] {
            if old.min > new.max {
                break;
            }
            let max = old.max.max(new.max);
            let is_floor = old.is_floor & (max - old.max <= self.step) | new.is_floor & (max - new.max <= self.step);
            new = Span { min: old.min.min(new.min), max, is_floor };
            end += 1;
        }
        if end == first {
            return column.insert(first, new);
        }
        spans[first] = new;
        if end > first + 1 {
            column.drain(first + 1..end);
        }
    }

    /// Makes a floor of whatever is within a step above one, such as a kerb.
    pub(super) fn step_on_to_kerbs(&mut self) {
        for column in &mut self.columns {
            let column = &mut column[..];
            for at in (1..column.len()).rev() {
                column[at].is_floor |= column[at - 1].is_floor && column[at].max - column[at - 1].max <= self.step;
            }
        }
    }

    /// Whether two columns are the same, or are open ground that is nearly level. There is then no gap or ledge between them.
    #[inline]
    fn are_alike(&self, one: &[Span], other: &[Span]) -> bool {
        match (one, other) {
            ([one], [other]) if one.is_floor && other.is_floor => one.max.abs_diff(other.max) <= self.step / 2,
            _ => one == other,
        }
    }

    /// For each cell, whether its column is like the four beside it. Most are, and need no look at their neighbours.
    pub(super) fn plain_cells(&self) -> Vec<bool> {
        let side = self.side;
        let mut is_plain = vec![false; side * side];
        // Whether each column of the row in hand is like the one in the row before.
        let mut is_like_north = vec![false; side];
        for z in 0..side - 1 {
            let mut is_like_west = false;
            for (x, is_like_north) in is_like_north[..side - 1].iter_mut().enumerate() {
                let cell = z * side + x;
                let column = self.column(cell);
                let is_like_east = self.are_alike(column, self.column(cell + 1));
                let is_like_south = self.are_alike(column, self.column(cell + side));
                is_plain[cell] = is_like_west & is_like_east & *is_like_north & is_like_south;
                (is_like_west, *is_like_north) = (is_like_east, is_like_south);
            }
        }
        is_plain
    }
}

#[inline]
fn widen([low, high]: [f32; 2], [min, max]: [f32; 2]) -> [f32; 2] {
    [math::min(low, min), math::max(high, max)]
}

/// `f32::ceil` is a call on processors that cannot be assumed to have it.
#[inline]
fn round_up(value: f32) -> usize {
    let whole = value as u32;
    whole as usize + usize::from((whole as f32) < value)
}

struct Edge {
    from: Vec3,
    to: Vec3,
    /// How X and Y change with Z.
    slope: Vec2,
}

impl Edge {
    #[inline]
    fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, to, slope: (to - from).truncate() / (to.z - from.z) }
    }

    /// The X and Y at which an end is brought into the row that starts at `z`.
    #[inline]
    fn clipped(&self, end: Vec3, z: f32) -> Vec2 {
        let line = math::min(math::max(end.z, z), z + 1.0);
        if line == end.z { end.truncate() } else { self.from.truncate() + self.slope * (line - self.from.z) }
    }
}

/// The outline, in X and Y, of the part of a triangle that is in the row which starts at `z`.
#[inline]
fn between_lines<'a>(edges: &[Edge; 3], z: f32, corners: &'a mut [Vec2; 6]) -> &'a [Vec2] {
    let mut count = 0;
    for edge @ Edge { from, to, .. } in edges {
        if math::max(from.z, to.z) >= z && math::min(from.z, to.z) <= z + 1.0 {
            corners[count] = edge.clipped(*from, z);
            corners[count + 1] = edge.clipped(*to, z);
            count += 2;
        }
    }
    &corners[..count]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    #[test]
    fn a_triangle_fills_the_voxels_that_its_points_are_in_and_none_far_from_it() {
        let mut rng = Rng::for_test();
        for round in 0..200 {
            let mut triangle = [(); 3].map(|()| Vec3::new(rng.unit(), rng.unit(), rng.unit()) * 14.0 - 1.0);
            // Some are walls, and some are level.
            if let Some(axis) = [0, 1, 2].get(round % 6) {
                (triangle[1][*axis], triangle[2][*axis]) = (triangle[0][*axis], triangle[0][*axis]);
            }
            let mut field = Heightfield::new(12, 20.0, 1);
            field.draw(triangle, false);

            let [a, b, c] = triangle;
            let shares = (0..=100).flat_map(|u| (0..=100 - u).map(move |v| (u as f32 / 100.0, v as f32 / 100.0)));
            let points = Vec::from_iter(shares.map(|(u, v)| a + (b - a) * u + (c - a) * v));
            for point in points.iter().filter(|point| point.min_element() > 0.0 && point.max_element() < 12.0) {
                let column = field.column(point.z as usize * 12 + point.x as usize);
                let holds = |span: &Span| (f32::from(span.min) - 1e-3..f32::from(span.max) + 1e-3).contains(&point.y);
                let is_on_line = [point.x, point.z].iter().any(|at| (at - at.round()).abs() < 1e-3);
                assert!(is_on_line || column.iter().any(holds), "{point} of {triangle:?}");
            }
            for cell in 0..144 {
                for y in field.column(cell).iter().flat_map(|span| [span.min, span.max - 1]) {
                    let middle = Vec3::new((cell % 12) as f32, y.into(), (cell / 12) as f32) + 0.5;
                    assert!(points.iter().any(|point| (*point - middle).abs().max_element() < 0.8), "{middle}");
                }
            }
        }
    }

    #[test]
    fn a_floor_is_lost_under_whatever_rises_more_than_a_step_above_it_in_either_order() {
        let floor = Span { min: 0, max: 1, is_floor: true };
        for (max, is_floor) in [(3, true), (4, false)] {
            let wall = Span { min: 1, max, is_floor: false };
            for spans in [[floor, wall], [wall, floor]] {
                let mut field = Heightfield::new(1, 20.0, 2);
                spans.into_iter().for_each(|span| field.add(0, span));
                assert_eq!(field.column(0), [Span { min: 0, max, is_floor }]);
            }
        }
    }
}
