//! The floors of a heightfield that a body fits on, and which of them it can step between.

use rerecast::{AreaType, CompactCell, CompactHeightfield, CompactSpan};

use super::gaps::Clearances;
use super::grid::FLOOR;
use super::heightfield::{Heightfield, Span};

/// Stands for a neighbour that cannot be stepped to.
pub(super) const NO_LINK: u32 = u32::MAX;
/// The directions towards lower X and lower Z, as `rerecast` numbers them. Each one's opposite is two on.
pub(super) const WEST: usize = 0;
pub(super) const NORTH: usize = 3;
/// How many floors `rerecast` can tell apart in one column.
const MAX_FLOORS: usize = 60;
/// What a step along an axis and a diagonal one count as, in half voxels.
const STRAIGHT: u16 = 2;
const DIAGONAL: u16 = 3;

pub(super) struct Floors {
    pub(super) field: CompactHeightfield,
    /// For each span of the field, its neighbour in each direction.
    pub(super) links: Vec<[u32; 4]>,
}

impl Floors {
    /// Fills in the cells, the spans and the areas of an empty field. It is `None` if a column has too many floors.
    pub(super) fn new(
        solid: &Heightfield,
        is_plain: &[bool],
        clearances: Clearances,
        mut field: CompactHeightfield,
    ) -> Option<Self> {
        let side = solid.side;
        let mut unlinked = CompactSpan::default();
        (0..4).for_each(|direction| unlinked.set_con(direction, None));
        field.cells.reserve(side * side);
        field.spans.reserve(2 * side * side);
        for (x, z) in (0..side).flat_map(|z| (0..side).map(move |x| (x, z))) {
            let first = field.spans.len();
            let cell = z * side + x;
            // What lies beyond the rim of the grid is not known, so the rim is a ledge.
            let is_rim = x == 0 || z == 0 || x == side - 1 || z == side - 1;
            let column = if is_rim { &[] } else { solid.column(cell) };
            for (at, span) in column.iter().enumerate().filter(|(_, span)| span.is_floor) {
                let ceiling = ceiling_over(column, at);
                let fits = ceiling - span.max >= clearances.headroom;
                if fits && (is_plain[cell] || !is_ledge(solid, cell, [span.max, ceiling], clearances)) {
                    let mut floor = CompactSpan { y: span.max, ..unlinked.clone() };
                    floor.set_height((ceiling - span.max).min(u8::MAX.into()) as u8);
                    field.spans.push(floor);
                }
            }
            let count = Some(field.spans.len() - first).filter(|count| *count <= MAX_FLOORS)?;
            let mut floors = CompactCell::default();
            floors.set_index(first as u32);
            floors.set_count(count as u8);
            field.cells.push(floors);
        }
        field.areas = vec![AreaType(FLOOR); field.spans.len()];

        let mut floors = Self { links: vec![[NO_LINK; 4]; field.spans.len()], field };
        for z in 0..side {
            for cell in z * side..(z + 1) * side {
                if cell > z * side {
                    floors.link::<WEST>(cell, cell - 1, clearances);
                }
                if z > 0 {
                    floors.link::<NORTH>(cell, cell - side, clearances);
                }
            }
        }
        Some(floors)
    }

    /// Links the floors of two cells, both ways.
    #[inline]
    fn link<const DIRECTION: usize>(&mut self, cell: usize, other: usize, clearances: Clearances) {
        let (own, others) = (self.field.cells[cell].index_range(), self.field.cells[other].index_range());
        let spans = &mut self.field.spans;
        let opening = |span: &CompactSpan| (i32::from(span.y), i32::from(span.y) + i32::from(span.height()));
        for span in own.clone() {
            let (floor, ceiling) = opening(&spans[span]);
            let is_open = |other: &usize| {
                let (other_floor, other_ceiling) = opening(&spans[*other]);
                (floor - other_floor).abs() <= clearances.step.into()
                    && ceiling.min(other_ceiling) - floor.max(other_floor) >= clearances.headroom.into()
            };
            let back = (DIRECTION + 2) % 4;
            if let Some(neighbour) = others.clone().find(is_open)
                && self.links[neighbour][back] == NO_LINK
            {
                spans[span].set_con(DIRECTION as u8, (neighbour - others.start) as u8);
                spans[neighbour].set_con(back as u8, (span - own.start) as u8);
                self.links[span][DIRECTION] = neighbour as u32;
                self.links[neighbour][back] = span as u32;
            }
        }
    }

    /// For each span, whether it is less than `radius` voxels from an edge of the floor, or from floor that is closed.
    pub(super) fn near_edges(&self, radius: u16, is_closed: impl Fn(usize) -> bool) -> Vec<bool> {
        let limit = STRAIGHT * radius;
        let mut distances = vec![limit; self.links.len()];
        // By distance. Only the spans that are near an edge are ever visited.
        let mut pending = vec![Vec::new(); limit.into()];
        let mut reach = |pending: &mut [Vec<u32>], span: u32, distance: u16| {
            if let Some(least) = distances.get_mut(span as usize).filter(|least| distance < **least) {
                *least = distance;
                pending[usize::from(distance)].push(span);
            }
        };
        for (span, links) in self.links.iter().enumerate() {
            if is_closed(span) {
                links.iter().chain([&(span as u32)]).for_each(|span| reach(&mut pending, *span, 0));
            } else if links.contains(&NO_LINK) {
                reach(&mut pending, span as u32, 0);
            }
        }
        for distance in 0..limit - STRAIGHT {
            for span in std::mem::take(&mut pending[usize::from(distance)]) {
                for (direction, &neighbour) in self.links[span as usize].iter().enumerate() {
                    let Some(beyond) = self.links.get(neighbour as usize) else { continue };
                    reach(&mut pending, neighbour, distance + STRAIGHT);
                    reach(&mut pending, beyond[(direction + 1) % 4], distance + DIAGONAL);
                }
            }
        }
        distances.iter().map(|distance| *distance < limit).collect()
    }

    /// Parts the floor from that which has been taken away.
    pub(super) fn unlink_closed(&mut self) {
        for (span, links) in self.field.spans.iter_mut().zip(&self.links) {
            for (direction, neighbour) in (0..).zip(links) {
                if self.field.areas.get(*neighbour as usize).is_some_and(|area| !area.is_walkable()) {
                    span.set_con(direction, None);
                }
            }
        }
    }
}

#[inline]
fn ceiling_over(column: &[Span], at: usize) -> u16 {
    column.get(at + 1).map_or(u16::MAX, |above| above.min)
}

/// Whether a body on a floor could fall off it into a cell beside it, or the floors on its two sides are too far apart in height.
fn is_ledge(solid: &Heightfield, cell: usize, [floor, ceiling]: [u16; 2], clearances: Clearances) -> bool {
    let Some(rise) = clearances.steepest_rise else { return false };
    let side = solid.side;
    let is_open = |bottom: u16, top: u16| ceiling.min(top).saturating_sub(floor.max(bottom)) >= clearances.headroom;
    let (mut lowest, mut highest) = (floor, floor);
    for neighbour in [cell - 1, cell + 1, cell - side, cell + side] {
        let column = solid.column(neighbour);
        if is_open(0, column.first().map_or(u16::MAX, |span| span.min)) {
            return true;
        }
        for (at, span) in column.iter().enumerate() {
            if span.max <= floor.saturating_add(rise) && is_open(span.max, ceiling_over(column, at)) {
                (lowest, highest) = (lowest.min(span.max), highest.max(span.max));
            }
        }
    }
    highest - lowest > rise
}
