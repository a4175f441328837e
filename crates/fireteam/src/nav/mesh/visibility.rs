//! The visibility graph: for each corner, everything that a shortest path can go straight on to from there.
//!
//! With the graph a long path goes from corner to corner, and meets polygons only near its two ends. The graph holds
//! nothing of any traveller or query. When a tile changes, the corners that see it lose their edges, which are built again when
//! first needed.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{DVec2, Vec2};

use super::navmesh::{Vertex, key_around};
use super::search::Key;
use super::{Endpoint, NavMesh};
use crate::base::cache::prefetch;
use crate::base::math::{self, bits};
use crate::base::validate::{Checked, require};
use crate::nav::tile::TileKey;

/// An edge of the graph. It leads from a corner to another corner, a point on another area's border, a waypoint or a take-off.
///
/// The fields are those of the search root that the edge's far end becomes.
#[derive(Clone, Copy, Debug)]
pub(super) struct VisibilityEdge {
    pub(super) at: DVec2,
    pub(super) key: Key,
    pub(super) polygon: u32,
    pub(super) behind: u32,
    pub(super) turn: Option<bool>,
}

/// How many corners one vector instruction tests.
const LANES: usize = 8;
/// How far to the wrong side of a turn a corner may seem and still be selected, in voxels. The exact test comes later,
/// so more only wastes time, and less would let single-precision rounding lose a corner.
const BEND_TOLERANCE: f32 = 1.0;
/// How far a visible set's box is grown, in voxels, so that rounding leaves no point of its polygons outside.
const BOUNDS_MARGIN: f32 = 1.0;

/// An edge to a corner, without the corner's position.
#[derive(Clone, Copy, Debug)]
struct PackedEdge {
    /// The corner's index, above two bits for the direction of the turn.
    packed: u32,
    polygon: u32,
    behind: u32,
}

impl PackedEdge {
    fn of(edge: &VisibilityEdge) -> Option<(Vec2, Self)> {
        let Key::Corner(corner) = edge.key else { return None };
        let packed = corner << 2 | edge.turn.map_or(0, |to_left| 2 | u32::from(to_left));
        Some((edge.at.as_vec2(), Self { packed, polygon: edge.polygon, behind: edge.behind }))
    }
}

/// The X and the Z of some corners. They are apart from the edges, since a search reads many positions and few edges.
#[derive(Debug)]
#[repr(align(64))]
struct Positions([[f32; LANES]; 2]);

/// Which of a visible set's corners a search wants next.
pub(super) struct Window {
    pub(super) here: Vec2,
    pub(super) goal: Vec2,
    /// A corner must be to the left of this direction, unless the direction is zero.
    pub(super) bend: Vec2,
    /// The cost of each voxel from `here` to a corner.
    pub(super) rate: f32,
    /// The cost of each voxel from a corner to the goal.
    pub(super) weight: f32,
    /// A corner's estimate must be above `above`, and no more than `up_to`.
    pub(super) above: f32,
    pub(super) up_to: f32,
}

/// The edges that leave one corner.
#[derive(Clone, Debug)]
pub(super) struct VisibleSet {
    /// The edges to corners, in three runs: those reached only by a left turn, by either turn, and only by a right turn.
    corners: Arc<[PackedEdge]>,
    positions: Arc<[Positions]>,
    /// Where the second and third runs of `corners` start.
    sides: [u16; 2],
    /// The edges that lead to anything but a corner.
    pub(super) others: Arc<[VisibilityEdge]>,
    /// Every polygon that is partly in view.
    polygons: Arc<[u32]>,
    /// The box round `polygons`.
    bounds: (Vec2, Vec2),
}

impl VisibleSet {
    pub(super) fn new(
        corner: &Vertex,
        found_edges: &mut Vec<VisibilityEdge>,
        polygons: &[u32],
        navmesh: &NavMesh,
    ) -> Option<Self> {
        // A path that leaves a corner in any other direction need not have come to it.
        let side = |at: DVec2| match [true, false].map(|left| corner.is_tangent(at - corner.at.as_dvec2(), left)) {
            [false, false] => None,
            [left, right] => Some(right.cmp(&left)),
        };
        found_edges.retain(|edge| side(edge.at).is_some() || matches!(edge.key, Key::Waypoint(_)));
        found_edges.sort_by_cached_key(|edge| side(edge.at));
        let (positions, corners): (Vec<_>, Vec<_>) = found_edges.iter().filter_map(PackedEdge::of).unzip();
        let start = |from| u16::try_from(positions.partition_point(|at| side((*at).into()) < Some(from))).ok();
        let pack = |some: &[Vec2]| {
            Positions([0, 1].map(|axis| std::array::from_fn(|lane| some.get(lane).map_or(0.0, |at| at[axis]))))
        };
        let bounds =
            polygons.iter().map(|polygon| navmesh.bounds(*polygon)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Some(Self {
            sides: [start(Ordering::Equal)?, start(Ordering::Greater)?],
            corners: corners.into(),
            positions: positions.chunks(LANES).map(pack).collect(),
            others: found_edges.iter().filter(|edge| PackedEdge::of(edge).is_none()).copied().collect(),
            polygons: polygons.into(),
            bounds: bounds.map_or_else(Default::default, |(min, max)| {
                (min.as_vec2() - BOUNDS_MARGIN, max.as_vec2() + BOUNDS_MARGIN)
            }),
        })
    }

    /// Lists the corners that a turn can lead to and that are in a window. Returns the least estimate above the window.
    #[inline(always)]
    pub(super) fn select<S: Simd>(&self, simd: S, turn: Option<bool>, window: &Window, chosen: &mut Vec<u16>) -> f32 {
        let Window { here, goal, bend, rate, weight, above, up_to } = *window;
        let [left, right] = self.sides.map(usize::from);
        let count = self.corners.len();
        let (first, end) = turn.map_or((0, count), |to_left| if to_left { (0, right) } else { (left, count) });
        debug_assert!(left <= right && right <= count, "the three runs of corners are in order");
        prefetch(&self.positions[first / LANES..end.div_ceil(LANES)]);
        prefetch(&self.corners[first..end]);
        let never = f32x8::splat(simd, f32::INFINITY);
        let lanes = f32x8::from_fn(simd, |lane| lane as f32);
        let mut least = never;
        for at in first / LANES..end.div_ceil(LANES) {
            let Positions([x, z]) = &self.positions[at];
            let x = f32x8::load_array_ref(simd, x);
            let z = f32x8::load_array_ref(simd, z);
            let index = lanes + (at * LANES) as f32;
            let out_x = x - here.x;
            let out_z = z - here.y;
            let on_x = x - goal.x;
            let on_z = z - goal.y;
            let estimate = (out_x * out_x + out_z * out_z).sqrt() * rate + (on_x * on_x + on_z * on_z).sqrt() * weight;
            let is_new = estimate.simd_gt(above)
                & (out_z * bend.x - out_x * bend.y).simd_gt(-BEND_TOLERANCE)
                & index.simd_ge(first as f32)
                & index.simd_lt(end as f32);
            least = least.min((is_new & estimate.simd_gt(up_to)).select(estimate, never));
            for lane in bits((is_new & estimate.simd_le(up_to)).to_bitmask()) {
                chosen.push((at * LANES + lane) as u16);
            }
        }
        least.to_array().into_iter().fold(f32::INFINITY, math::min)
    }

    pub(super) fn edge(&self, at: usize) -> VisibilityEdge {
        let PackedEdge { packed, polygon, behind } = self.corners[at];
        let Positions(place) = &self.positions[at / LANES];
        let key = Key::Corner(packed >> 2);
        let turn = (packed & 2 != 0).then_some(packed & 1 != 0);
        VisibilityEdge {
            at: DVec2::new(place[0][at % LANES].into(), place[1][at % LANES].into()),
            key,
            polygon,
            behind,
            turn,
        }
    }

    pub(super) fn sees_polygon_of(&self, end: &Endpoint) -> bool {
        // Reading every polygon is quicker than a binary search, whose reads wait on each other.
        end.at.as_vec2().cmpge(self.bounds.0).all()
            && end.at.as_vec2().cmple(self.bounds.1).all()
            && self.polygons.iter().fold(false, |found, polygon| found | (*polygon == end.polygon))
    }
}

/// Each corner's visible set, built when first needed.
#[derive(Debug, Default)]
pub(in crate::nav) struct VisibilityGraph {
    /// By corner. One that sees too much to keep has `None`.
    sets: Vec<OnceLock<Option<VisibleSet>>>,
    /// For each [`packed`] key, the corners that have seen a polygon which is in that tile or touches it.
    watchers: Mutex<BTreeMap<u64, Vec<u32>>>,
}

/// A tile's key as one number, which is quicker to compare.
fn packed([x, z]: TileKey) -> u64 {
    u64::from(x as u32) << 32 | u64::from(z as u32)
}

impl Clone for VisibilityGraph {
    fn clone(&self) -> Self {
        // Another thread may be building a set. It adds the watchers first, so they are copied last.
        let sets = self.sets.clone();
        Self { sets, watchers: Mutex::new(self.watchers().clone()) }
    }
}

impl VisibilityGraph {
    pub(in crate::nav) fn new(navmesh: &NavMesh) -> Self {
        Self { sets: vec![OnceLock::new(); navmesh.corners.len()], ..Self::default() }
    }

    fn watchers(&self) -> MutexGuard<'_, BTreeMap<u64, Vec<u32>>> {
        self.watchers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that a corner's set is built from these polygons.
    pub(super) fn watch(&self, corner: u32, polygons: impl Iterator<Item = u32>, navmesh: &NavMesh) {
        let mut tiles = Vec::<(u32, u16)>::new();
        for polygon in polygons.map(|polygon| &navmesh.polygons[polygon as usize]) {
            match tiles.last_mut() {
                Some((tile, touches)) if *tile == polygon.source.0 => *touches |= polygon.touches,
                _ => tiles.push((polygon.source.0, polygon.touches)),
            }
        }
        let around = |(tile, touches): (u32, u16)| {
            bits(touches.into()).map(move |bit| packed(key_around(navmesh.tiles[tile as usize].key, bit)))
        };
        let mut keys = Vec::from_iter(tiles.into_iter().flat_map(around));
        keys.sort_unstable();
        keys.dedup();

        let mut watchers = self.watchers();
        for key in keys {
            let corners = watchers.entry(key).or_default();
            // A corner is listed again each time that its set is built, so the repeats go before the list grows.
            if corners.len() == corners.capacity() {
                corners.sort();
                corners.dedup();
                corners.reserve(corners.len());
            }
            corners.push(corner);
        }
    }

    /// Drops the sets that a change to these tiles may have made wrong. `navmesh` is as it is after the change.
    pub(in crate::nav) fn invalidate(&mut self, keys: impl IntoIterator<Item = TileKey>, navmesh: &NavMesh) {
        self.sets.resize(navmesh.corners.len(), OnceLock::new());
        for key in keys {
            let corners = self.watchers().remove(&packed(key));
            for corner in corners.into_iter().flatten() {
                self.sets[corner as usize].take();
            }
        }
    }

    /// Checks the visible sets that have been built so far.
    pub(in crate::nav) fn validate(&self, navmesh: &NavMesh) -> Checked {
        require(self.sets.len() == navmesh.corners.len(), "the visibility graph is of another navmesh")?;
        for visible in self.sets.iter().filter_map(|visible| visible.get()?.as_ref()) {
            for edge in (0..visible.corners.len()).map(|at| visible.edge(at)) {
                let is_at_corner = matches!(edge.key, Key::Corner(corner)
                    if navmesh.corners.get(corner as usize).is_some_and(|corner| corner.at.as_dvec2() == edge.at));
                require(is_at_corner, "a visibility edge does not end at its corner")?;
                require(navmesh.has(edge.polygon), "a visibility edge ends on no polygon")?;
            }
        }
        Ok(())
    }

    pub(super) fn prefetch(&self, corner: u32) {
        prefetch(&self.sets[corner as usize]);
    }

    pub(super) fn get(&self, corner: u32, build: impl FnOnce() -> Option<VisibleSet>) -> Option<&VisibleSet> {
        self.sets[corner as usize].get_or_init(build).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::nav::test_map::{SQUARE, TestMap};

    #[test]
    fn edges_join_the_corners_that_a_taut_line_can() {
        let map = TestMap::random(&mut Rng::for_test(), 16, 14);
        let navigation = map.navigation();
        let mesh = &navigation.meshes[0];
        let corners = &mesh.navmesh.corners;
        let squares = |corner: &Vertex| corner.at.as_dvec2() / f64::from(SQUARE);
        for (from, index) in corners.iter().zip(0..) {
            let visible = mesh.visibility.get(index, || None).unwrap();
            let targets = Vec::from_iter((0..visible.corners.len()).map(|at| visible.edge(at).at.as_vec2()));
            for to in corners.iter().filter(|to| to.at != from.at) {
                let is_clear = map.is_clear(squares(from), squares(to));
                let span = squares(to) - squares(from);
                let is_taut = [from, to].iter().all(|end| end.is_tangent(span, true) || end.is_tangent(span, false));
                // A line through a third vertex may be split there into two edges.
                let meets_vertex = (2..16).any(|parts| (span / f64::from(parts)).fract() == DVec2::ZERO);
                if targets.contains(&to.at) {
                    assert!(is_clear, "{} sees {} through a wall", from.at, to.at);
                } else {
                    assert!(!is_clear || !is_taut || meets_vertex, "{} does not see {}", from.at, to.at);
                }
            }
        }
    }

    #[test]
    fn successive_windows_select_each_corner_once() {
        let navigation = TestMap::random(&mut Rng::for_test(), 16, 14).navigation();
        let mesh = &navigation.meshes[0];
        let goal = Vec2::new(33.3, 171.7);
        for (corner, index) in mesh.navmesh.corners.iter().zip(0..) {
            let visible = mesh.visibility.get(index, || None).unwrap();
            let mut window =
                Window { here: corner.at, goal, bend: Vec2::ZERO, rate: 2.0, weight: 1.0, above: -1.0, up_to: 0.0 };
            let mut all = Vec::new();
            while window.up_to.is_finite() {
                let first = all.len();
                let next = fearless_simd::dispatch!(math::Widest::default().0, simd => visible.select(simd, None, &window, &mut all));
                for at in &all[first..] {
                    let place = visible.edge(usize::from(*at)).at.as_vec2();
                    let estimate = 2.0 * place.distance(corner.at) + place.distance(goal);
                    assert!((window.above - 0.01..window.up_to + 0.01).contains(&estimate));
                }
                assert!(next > window.up_to);
                window.above = window.up_to;
                window.up_to = next + 20.0;
            }
            all.sort_unstable();
            assert_eq!(all, Vec::from_iter(0..visible.corners.len() as u16));
        }
    }
}
