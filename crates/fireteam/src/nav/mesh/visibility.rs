//! The upper level of the search: for each corner, all that a shortest path can go straight on to from there.
//!
//! With this a long path goes from corner to corner, and meets polygons only near its two ends. A visible set holds nothing
//! of any traveller or query. After a change of mesh, each is worked out again when it is first needed.

use std::cmp::Ordering;
use std::sync::OnceLock;

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{DVec2, Vec2};

use super::navmesh::Vertex;
use super::search::Key;
use super::{Endpoint, NavMesh};
use crate::base::cache::prefetch;
use crate::base::math::{self, bits};

/// A corner, a point on another area's edge, or a waypoint, as it is seen from a corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct VisibilityEdge {
    pub(super) at: DVec2,
    /// As for a root of the search.
    pub(super) key: Key,
    pub(super) polygon: u32,
    pub(super) behind: u32,
    pub(super) turn: Option<bool>,
}

const LANES: usize = 8;

/// The sight of a corner, but for its place.
#[derive(Clone, Copy, Debug)]
struct PackedEdge {
    /// The corner, above two bits for the turn.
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

/// The X and the Z of some corners. A long search reads many of these, and few of their glimpses.
#[derive(Debug)]
#[repr(align(64))]
struct Positions([[f32; LANES]; 2]);

/// Which of a visible set's corners a search wants next.
pub(super) struct Window {
    pub(super) here: Vec2,
    pub(super) goal: Vec2,
    /// A corner must be to the left of this direction, unless it is zero.
    pub(super) bend: Vec2,
    /// What a voxel to the corner counts as, and one from there to the goal.
    pub(super) rates: [f32; 2],
    /// Its estimate must be above the first, and no more than the second.
    pub(super) span: [f32; 2],
}

#[derive(Debug)]
pub(super) struct VisibleSet {
    /// First those that only a turn to the left leads to, and last those that only a turn to the right does.
    corners: Box<[PackedEdge]>,
    positions: Box<[Positions]>,
    /// Where the first of those end, and the last start.
    sides: [u16; 2],
    /// The sights that are not of corners.
    pub(super) others: Box<[VisibilityEdge]>,
    /// All that are partly in view.
    polygons: Box<[u32]>,
    /// The box round those.
    bounds: (Vec2, Vec2),
}

impl VisibleSet {
    pub(super) fn new(
        corner: &Vertex,
        found_edges: &mut Vec<VisibilityEdge>,
        polygons: &mut Vec<u32>,
        navmesh: &NavMesh,
    ) -> Option<Self> {
        // A path that leaves a corner in any other direction need not have come to it.
        let side = |at: DVec2| match [true, false].map(|left| corner.is_tangent(at - corner.at.as_dvec2(), left)) {
            [false, false] => None,
            [left, right] => Some(right.cmp(&left)),
        };
        found_edges.retain(|edge| side(edge.at).is_some() || matches!(edge.key, Key::Waypoint(_)));
        found_edges.sort_by_key(|edge| side(edge.at));
        polygons.sort_unstable();
        polygons.dedup();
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
            polygons: polygons[..].into(),
            bounds: bounds.map_or_else(Default::default, |(min, max)| (min.as_vec2() - 1.0, max.as_vec2() + 1.0)),
        })
    }

    /// Lists the corners that a turn can lead to and that are in a window. Returns the least estimate that is above that.
    #[inline(always)]
    pub(super) fn select<S: Simd>(&self, simd: S, turn: Option<bool>, window: &Window, chosen: &mut Vec<u16>) -> f32 {
        let Window { here, goal, bend, rates, span } = *window;
        let ([left, right], count) = (self.sides.map(usize::from), self.corners.len());
        let (first, end) = turn.map_or((0, count), |to_left| if to_left { (0, right) } else { (left, count) });
        prefetch(&self.positions[first / LANES..end.div_ceil(LANES)]);
        prefetch(&self.corners[first..end]);
        let (never, lanes) = (f32x8::splat(simd, f32::INFINITY), f32x8::from_fn(simd, |lane| lane as f32));
        let mut least = never;
        for at in first / LANES..end.div_ceil(LANES) {
            let Positions([x, z]) = &self.positions[at];
            let (x, z, index) =
                (f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, z), lanes + (at * LANES) as f32);
            let (out, on) = ((x - here.x, z - here.y), (x - goal.x, z - goal.y));
            let estimate =
                (out.0 * out.0 + out.1 * out.1).sqrt() * rates[0] + (on.0 * on.0 + on.1 * on.1).sqrt() * rates[1];
            let is_new = estimate.simd_gt(span[0])
                & (out.1 * bend.x - out.0 * bend.y).simd_gt(-1.0)
                & index.simd_ge(first as f32)
                & index.simd_lt(end as f32);
            least = least.min((is_new & estimate.simd_gt(span[1])).select(estimate, never));
            for lane in bits((is_new & estimate.simd_le(span[1])).to_bitmask()) {
                chosen.push((at * LANES + lane) as u16);
            }
        }
        least.to_array().into_iter().fold(f32::INFINITY, math::min)
    }

    pub(super) fn edge(&self, at: usize) -> VisibilityEdge {
        let (PackedEdge { packed, polygon, behind }, Positions(place)) =
            (self.corners[at], &self.positions[at / LANES]);
        let (key, turn) = (Key::Corner(packed >> 2), (packed & 2 != 0).then_some(packed & 1 != 0));
        VisibilityEdge {
            at: DVec2::new(place[0][at % LANES].into(), place[1][at % LANES].into()),
            key,
            polygon,
            behind,
            turn,
        }
    }

    pub(super) fn sees_polygon_of(&self, end: &Endpoint) -> bool {
        // Reading them all is quicker than a binary search, whose reads wait on each other.
        end.at.as_vec2().cmpge(self.bounds.0).all()
            && end.at.as_vec2().cmple(self.bounds.1).all()
            && self.polygons.iter().fold(false, |found, polygon| found | (*polygon == end.polygon))
    }
}

/// By corner. `None` is for one that sees too much to keep.
#[derive(Debug, Default)]
pub(in crate::nav) struct VisibilityGraph(OnceLock<Box<[OnceLock<Option<VisibleSet>>]>>);

impl VisibilityGraph {
    pub(super) fn prefetch(&self, corner: u32) {
        self.0.get().into_iter().for_each(|all| prefetch(&all[corner as usize]));
    }

    pub(super) fn get(
        &self,
        corner: u32,
        corners: usize,
        build_visible_set: impl FnOnce() -> Option<VisibleSet>,
    ) -> Option<&VisibleSet> {
        let all = self.0.get_or_init(|| std::iter::repeat_with(OnceLock::new).take(corners).collect());
        all[corner as usize].get_or_init(build_visible_set).as_ref()
    }
}
