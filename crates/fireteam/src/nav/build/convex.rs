//! Splits a ring of vertices into convex polygons: into triangles by clipping ears, which are then merged again.
//!
//! Places are whole numbers, so every test is exact. Each vertex is kept, even one on a straight side, since a neighbour has it too.

use glam::DVec2;

use super::grid::MAX_CORNERS;
use crate::nav::obstacle::sides;

/// Gives a vertex's place.
type Places<'a> = &'a dyn Fn(u16) -> DVec2;

/// Positive if `point` is to the left of the line from `from` through `to`.
pub(super) fn side(from: DVec2, to: DVec2, point: DVec2) -> f64 {
    (to - from).perp_dot(point - from)
}

/// The parts of a ring that has its inside to the left. It is `None` if the ring touches itself, or is inside out.
pub(super) fn parts(ring: Vec<u16>, place: Places<'_>) -> Option<Vec<Vec<u16>>> {
    let edges = Vec::from_iter(sides(&ring).map(|(from, to)| [place(from), place(to)]));
    let is_apart = |one: usize, other: usize| {
        other == one + 1 || other + 1 == edges.len() + one || !meet(edges[one], edges[other])
    };
    let is_simple = (0..edges.len()).all(|one| (one + 1..edges.len()).all(|other| is_apart(one, other)));
    is_simple.then(|| triangles(ring, place)).flatten().map(|triangles| merged(triangles, place))
}

/// The parts of a convex ring that has a convex hole. It is `None` if the two touch.
pub(super) fn round_hole(outer: &[u16], hole: &[u16], place: Places<'_>) -> Option<Vec<Vec<u16>>> {
    if !sides(outer).all(|(from, to)| hole.iter().all(|vertex| side(place(from), place(to), place(*vertex)) > 0.0)) {
        return None;
    }
    // A slit to a side of the hole that faces the first vertex makes the two one ring.
    let facing = sides(hole).position(|(from, to)| side(place(from), place(to), place(outer[0])) < 0.0)?;
    let backwards = (0..=hole.len()).map(|step| hole[(facing + hole.len() - step) % hole.len()]);
    let ring = [outer[0]].into_iter().chain(backwards).chain(outer.iter().copied()).collect();
    triangles(ring, place).map(|triangles| merged(triangles, place))
}

/// Whether two segments cross or touch.
fn meet([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let boxes_touch = a.min(b).cmple(c.max(d)).all() && c.min(d).cmple(a.max(b)).all();
    boxes_touch && side(a, b, c) * side(a, b, d) <= 0.0 && side(c, d, a) * side(c, d, b) <= 0.0
}

/// The ear with the shortest cut goes first, which leaves few slivers.
fn triangles(mut ring: Vec<u16>, place: Places<'_>) -> Option<Vec<Vec<u16>>> {
    let mut triangles = Vec::new();
    while ring.len() >= 3 {
        let ear = |at: usize| [ring.len() - 1, 0, 1].map(|step| ring[(at + step) % ring.len()]);
        let is_ear = |at: &usize| {
            let [a, b, c] = ear(*at).map(place);
            let is_inside =
                |point: DVec2| side(a, b, point) >= 0.0 && side(b, c, point) >= 0.0 && side(c, a, point) >= 0.0;
            side(a, b, c) > 0.0 && !ring.iter().any(|other| !ear(*at).contains(other) && is_inside(place(*other)))
        };
        let cut_length = |at: &usize| place(ear(*at)[0]).distance_squared(place(ear(*at)[2])).to_bits();
        let at = (0..ring.len()).filter(is_ear).min_by_key(cut_length)?;
        triangles.push(ear(at).to_vec());
        ring.remove(at);
    }
    Some(triangles)
}

/// Takes away each inner edge that leaves a convex polygon, longest first (Hertel and Mehlhorn, 1983).
fn merged(mut polygons: Vec<Vec<u16>>, place: Places<'_>) -> Vec<Vec<u16>> {
    let mut edges = Vec::from_iter(polygons.iter().flat_map(|polygon| sides(polygon)).filter(|(from, to)| from < to));
    edges.sort_by_key(|(from, to)| std::cmp::Reverse(place(*from).distance_squared(place(*to)).to_bits()));
    for (from, to) in edges {
        // The polygon that has an edge, and its corners from the edge's end round to the one before its start.
        let beside = |edge: (u16, u16)| {
            polygons.iter().enumerate().find_map(|(index, polygon)| {
                let at = sides(polygon).position(|other| other == edge)?;
                Some((index, polygon.iter().copied().cycle().skip(at + 1).take(polygon.len() - 1)))
            })
        };
        let Some(((one, first), (other, second))) = beside((from, to)).zip(beside((to, from))) else { continue };
        let joined = Vec::from_iter(first.chain(second));
        let corner = |at: usize| place(joined[at % joined.len()]);
        let is_convex = (0..joined.len()).all(|at| side(corner(at), corner(at + 1), corner(at + 2)) >= 0.0);
        if is_convex && joined.len() <= MAX_CORNERS.into() {
            polygons[one] = joined;
            polygons.remove(other);
        }
    }
    polygons
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACES: [[u8; 2]; 9] = [[0, 0], [4, 0], [8, 0], [8, 8], [0, 8], [3, 3], [5, 3], [5, 5], [3, 5]];

    fn place(vertex: u16) -> DVec2 {
        PLACES[usize::from(vertex)].map(f64::from).into()
    }

    fn area(parts: &[Vec<u16>]) -> f64 {
        parts.iter().flat_map(|part| sides(part)).map(|(from, to)| place(from).perp_dot(place(to)) / 2.0).sum()
    }

    #[test]
    fn a_convex_ring_stays_whole_and_keeps_a_vertex_on_a_straight_side() {
        let parts = parts(vec![0, 1, 2, 3, 4], &place).unwrap();
        assert_eq!((parts.len(), parts[0].len(), area(&parts)), (1, 5, 64.0));
    }

    #[test]
    fn the_parts_round_a_hole_cover_all_but_the_hole() {
        let parts = round_hole(&[0, 1, 2, 3, 4], &[5, 6, 7, 8], &place).unwrap();
        assert_eq!(area(&parts), 60.0);
        assert!(parts.len() <= 6);
    }

    #[test]
    fn a_ring_that_crosses_itself_or_is_inside_out_is_refused() {
        assert_eq!(parts(vec![0, 2, 4, 3], &place), None);
        assert_eq!(parts(vec![4, 3, 2, 0], &place), None);
        assert_eq!(round_hole(&[0, 2, 3, 4], &[1, 7, 8], &place), None);
    }
}
