//! Joins the holes in a region to its outline, which `rerecast` needs and does not do.
//!
//! Each hole gets a slit to the outline, so that the two make one loop that touches itself.

use glam::{IVec2, U16Vec3};
use rerecast::Contour;

type Vertex = (U16Vec3, u32);

fn flat((at, _): &Vertex) -> IVec2 {
    IVec2::new(at.x.into(), at.z.into())
}

/// Positive if a point is on the floor's side of an outline's edge.
fn side(from: IVec2, to: IVec2, point: IVec2) -> i32 {
    (point - from).perp_dot(to - from)
}

fn edges(ring: &[Vertex]) -> impl Iterator<Item = (IVec2, IVec2)> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| (flat(from), flat(to)))
}

fn is_hole(contour: &Contour) -> bool {
    edges(&contour.vertices).map(|(from, to)| i64::from(side(from, to, IVec2::ZERO))).sum::<i64>() < 0
}

/// Whether a line from one of a ring's vertices sets out over floor.
fn leads_in(ring: &[Vertex], at: usize, towards: IVec2) -> bool {
    let [before, here, after] = [ring.len() - 1, 0, 1].map(|step| flat(&ring[(at + step) % ring.len()]));
    let of_last = side(before, here, towards) > 0;
    let of_next = side(here, after, towards) > 0;
    if side(before, here, after) > 0 { of_last && of_next } else { of_last || of_next }
}

/// Whether a slit meets an edge anywhere but at its own ends.
fn meets([a, b]: [IVec2; 2], (from, to): (IVec2, IVec2)) -> bool {
    let straddles = |one: i32, other: i32| one.signum() * other.signum() < 0;
    let passes_through = side(a, b, from) == 0 && (from - a).dot(from - b) < 0;
    passes_through || straddles(side(a, b, from), side(a, b, to)) && straddles(side(from, to, a), side(from, to, b))
}

/// Returns whether every hole could be joined.
pub(super) fn join(contours: &mut Vec<Contour>) -> bool {
    let mut holes: Vec<Contour> = contours.extract_if(.., |contour| is_hole(contour)).collect();
    // Holes are taken from the highest X down, so that no hole that is left can hide the outline from the one in hand.
    holes.sort_by_key(|hole| hole.vertices.iter().map(|(at, _)| at.x).max());
    while let Some(hole) = holes.pop() {
        // Smoothing can turn the outline of a sliver of floor inside out. Such a false hole has no outline to join.
        let Some(outline) = contours.iter_mut().find(|outline| outline.region == hole.region) else { continue };
        let outer = &outline.vertices;
        let inner = &hole.vertices;
        let ends = |(from, to): (usize, usize)| [flat(&outer[from]), flat(&inner[to])];
        let mut slits: Vec<_> = (0..outer.len()).flat_map(|from| (0..inner.len()).map(move |to| (from, to))).collect();
        slits.sort_by_key(|slit| ends(*slit)[0].distance_squared(ends(*slit)[1]));
        let is_clear = |&(from, to): &(usize, usize)| {
            let [a, b] = ends((from, to));
            let others = holes.iter().filter(|other| other.region == hole.region).map(|other| &other.vertices);
            leads_in(outer, from, b)
                && leads_in(inner, to, a)
                && !others.chain([outer, inner]).flat_map(|ring| edges(ring)).any(|edge| meets([a, b], edge))
        };
        let Some((from, to)) = slits.into_iter().find(is_clear) else { return false };
        outline.vertices = [&outer[..=from], &inner[to..], &inner[..=to], &outer[from..]].concat();
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A square outline, or a square hole.
    fn square([x, z]: [u16; 2], side: u16, is_hole: bool) -> Contour {
        let mut corners = [[x, z], [x, z + side], [x + side, z + side], [x + side, z]];
        if is_hole {
            corners.reverse();
        }
        Contour { vertices: corners.map(|[x, z]| (U16Vec3::new(x, 0, z), 0)).into(), ..Contour::default() }
    }

    #[test]
    fn holes_and_their_outline_become_one_loop_that_never_crosses_itself() {
        // The outer holes of the grid hide the middle one from the outline's corners.
        let holes = (0..9).map(|at| square([10 + at % 3 * 30, 10 + at / 3 * 30], 20, true));
        let mut contours = Vec::from_iter(holes.chain([square([0, 0], 100, false)]));
        assert!(join(&mut contours));
        let [contour] = &contours[..] else { panic!("{} loops are left", contours.len()) };

        let ring = &contour.vertices;
        assert_eq!(ring.len(), 4 + 9 * 6);
        let twice_area: i32 = edges(ring).map(|(from, to)| side(from, to, IVec2::ZERO)).sum();
        assert_eq!(twice_area, 2 * (100 * 100 - 9 * 20 * 20));
        let parts =
            |(a, b): (IVec2, IVec2), (c, d): (IVec2, IVec2)| side(a, b, c).signum() * side(a, b, d).signum() < 0;
        assert!(edges(ring).all(|one| edges(ring).all(|other| !(parts(one, other) && parts(other, one)))));
    }

    #[test]
    fn a_hole_with_no_outline_is_dropped_and_one_outside_its_outline_fails() {
        let mut alone = vec![square([0, 0], 5, true)];
        assert!(join(&mut alone) && alone.is_empty());
        assert!(!join(&mut vec![square([0, 0], 10, false), square([20, 20], 5, true)]));
    }
}
