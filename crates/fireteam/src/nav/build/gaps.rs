//! Closes gaps in a floor that are too narrow for a foot to fall into: between slats, bars and open treads.
#![allow(clippy::disallowed_types)] // `rerecast` takes `Vec3A`, and only adds and scales it here

use glam::Vec3A;
use rerecast::{AreaType, Heightfield, Span};

use super::tile_builder::TileError;

/// What a body can cross, in voxels.
#[derive(Clone, Copy)]
pub(super) struct Clearances {
    /// The widest gap that the body steps over.
    pub(super) gap: u16,
    /// The highest ledge that the body steps up or down.
    pub(super) step: u16,
    /// The lowest ceiling that the body fits under.
    pub(super) headroom: u16,
}

/// What a body finds in a column when it comes from a floor beside it.
#[derive(PartialEq)]
enum Ahead {
    /// A floor that is level with the body's own, or a step below.
    Landing,
    /// Nothing to stand on, and nothing in the way.
    Gap,
    /// Something that rises above the body's own floor.
    Higher,
}

/// A voxel of floor to be added in a gap.
struct Filler {
    cell: [u16; 2],
    top: u16,
    area: AreaType,
}

/// A column's spans, from the bottom up.
pub(super) fn spans(field: &Heightfield, x: u16, z: u16) -> impl Iterator<Item = &Span> {
    std::iter::successors(field.span_at(x, z), |span| span.next.map(|next| field.span(next)))
}

/// Extends the higher side of each narrow gap across it.
pub(super) fn bridge(field: &mut Heightfield, clearances: Clearances) -> Result<(), TileError> {
    // The second axis sees the first one's bridges, which closes the crossings between tiles or cobbles.
    for directions in [[[1, 0], [-1, 0]], [[0, 1], [0, -1]]] {
        let mut bridges = Vec::new();
        for z in 0..field.height {
            for x in 0..field.width {
                for floor in spans(field, x, z).filter(|span| span.area.is_walkable()) {
                    for direction in directions {
                        let gap = gap_beside(field, [x, z], floor.max, direction, clearances);
                        bridges.extend(gap.into_iter().map(|cell| Filler { cell, top: floor.max, area: floor.area }));
                    }
                }
            }
        }
        for Filler { cell, top, area } in bridges {
            add_floor(field, cell, top, area)?;
        }
    }
    Ok(())
}

/// The cells between a floor and a landing that is near enough to step to. There are none if there is no such gap.
fn gap_beside(
    field: &Heightfield,
    from: [u16; 2],
    floor: u16,
    direction: [i16; 2],
    clearances: Clearances,
) -> Vec<[u16; 2]> {
    let mut cells = Vec::new();
    let [mut x, mut z] = from;
    while cells.len() <= usize::from(clearances.gap) {
        x = x.wrapping_add_signed(direction[0]);
        z = z.wrapping_add_signed(direction[1]);
        if x >= field.width || z >= field.height {
            break;
        }
        match look_ahead(field, [x, z], floor, clearances) {
            Ahead::Landing => return cells,
            Ahead::Gap => cells.push([x, z]),
            Ahead::Higher => break,
        }
    }
    Vec::new()
}

fn look_ahead(field: &Heightfield, [x, z]: [u16; 2], floor: u16, clearances: Clearances) -> Ahead {
    let head = floor.saturating_add(clearances.headroom);
    match spans(field, x, z).take_while(|span| span.min < head).last() {
        Some(span) if span.max > floor => Ahead::Higher,
        Some(span) if span.area.is_walkable() && floor - span.max <= clearances.step => Ahead::Landing,
        _ => Ahead::Gap,
    }
}

/// `rerecast` adds a span only for a triangle, so this draws a small one inside the voxel.
fn add_floor(field: &mut Heightfield, [x, z]: [u16; 2], top: u16, area: AreaType) -> Result<(), TileError> {
    let voxel = Vec3A::new(field.cell_size, field.cell_height, field.cell_size);
    let corner = Vec3A::new(x.into(), f32::from(top) - 0.5, z.into());
    let triangle = [[0.25, 0.25], [0.25, 0.75], [0.75, 0.25]].map(|[x, z]| (corner + Vec3A::new(x, 0.0, z)) * voxel);
    field.rasterize_triangle(triangle, area, 0).map_err(TileError::recast)
}
