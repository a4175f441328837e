//! Closes gaps in a floor that are too narrow for a foot to fall into: between slats, bars and open treads.

use super::heightfield::{Heightfield, Span};

/// What a body can cross, in voxels.
#[derive(Clone, Copy)]
pub(super) struct Clearances {
    /// The widest gap that the body steps over.
    pub(super) gap: u16,
    /// The highest ledge that the body steps up or down.
    pub(super) step: u16,
    /// The lowest ceiling that the body fits under.
    pub(super) headroom: u16,
    /// How much a floor may rise between the cells on the two sides of one. With none, the floors are known to be safe.
    pub(super) steepest_rise: Option<u16>,
}

/// What a body finds in a column when it comes from a floor beside it.
enum Ahead {
    /// A floor that is level with the body's own, or a step below.
    Landing,
    /// Nothing to stand on, and nothing in the way.
    Gap,
    /// Something that rises above the body's own floor.
    Higher,
}

/// Extends the higher side of each narrow gap across it. `is_plain` is kept true of no cell whose neighbour has changed.
pub(super) fn bridge(field: &mut Heightfield, is_plain: &mut [bool], clearances: Clearances) {
    let side = field.side;
    // The second axis sees the first one's bridges, which closes the crossings between tiles or cobbles.
    for stride in [1, side] {
        let mut bridges = Vec::new();
        for cell in (0..side * side).filter(|cell| !is_plain[*cell]) {
            let along = if stride == 1 { cell % side } else { cell / side };
            for floor in field.column(cell).iter().filter(|span| span.is_floor) {
                for (step, room) in [(stride.cast_signed(), side - 1 - along), (-stride.cast_signed(), along)] {
                    let ahead = (1..room + 1).map(|count| cell.wrapping_add_signed(step * count.cast_signed()));
                    let width = gap_ahead(field, ahead.clone(), floor.max, clearances);
                    bridges.extend(ahead.take(width).map(|cell| (cell, floor.max)));
                }
            }
        }
        for (cell, top) in bridges {
            field.add(cell, Span { min: top - 1, max: top, is_floor: true });
            let around = [cell, cell + 1, cell + side, cell.saturating_sub(1), cell.saturating_sub(side)];
            around.into_iter().filter(|cell| *cell < side * side).for_each(|cell| is_plain[cell] = false);
        }
    }
}

/// How many cells lie between a floor and a landing that is near enough to step to. There are none if there is no such gap.
#[inline]
fn gap_ahead(field: &Heightfield, ahead: impl Iterator<Item = usize>, floor: u16, clearances: Clearances) -> usize {
    for (width, cell) in ahead.take(usize::from(clearances.gap) + 1).enumerate() {
        match look_ahead(field.column(cell), floor, clearances) {
            Ahead::Landing => return width,
            Ahead::Gap => {}
            Ahead::Higher => break,
        }
    }
    0
}

#[inline]
fn look_ahead(column: &[Span], floor: u16, clearances: Clearances) -> Ahead {
    let head = floor.saturating_add(clearances.headroom);
    match column.iter().rfind(|span| span.min < head) {
        Some(span) if span.max > floor => Ahead::Higher,
        Some(span) if span.is_floor && floor - span.max <= clearances.step => Ahead::Landing,
        _ => Ahead::Gap,
    }
}
