//! A flood: the way from one place to everywhere near it, in one search.
//!
//! It is Dijkstra's algorithm over polygons. Each polygon is entered once, and keeps the funnel of the corridor that led there, so
//! a way is straight between corners. It can be a little longer than the shortest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::{Ground, NONE, NavLocation};
use crate::base::math::{self, Flat, Vec3};
use crate::nav::{DeviceId, LinkKind, WorldGround};

/// The most polygons that one flood enters. More reaches further on a fine mesh, and makes the step longer.
const MAX_POLYGONS: usize = 4096;

/// A point that a way may turn at.
#[derive(Clone, Copy, Debug)]
struct Turn {
    position: Vec3,
    /// Whether it is a wall's corner or a link's end, and not just where polygons meet.
    is_corner: bool,
}

#[derive(Clone, Copy, Debug)]
struct Bend {
    turn: Turn,
    /// The length of the way to it.
    distance: f32,
    /// The index of the bend before it, or `NONE`.
    previous: u32,
}

/// How a polygon is entered.
#[derive(Clone, Copy, Debug)]
struct Entry {
    polygon: u32,
    /// The index of the reached polygon that the way comes from, or `NONE`.
    parent: u32,
    /// The index of the last bend, which is the funnel's apex.
    apex: u32,
    /// The funnel's right and left sides. There are none if the apex is on this polygon.
    sides: Option<[Turn; 2]>,
    /// The right and left ends of the edge that it is entered by. A way may go round one of those after a side.
    portal: Option<[Turn; 2]>,
}

/// The way to one point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Way {
    pub(crate) length: f32,
    apex: u32,
    /// What it goes round after the apex, in order.
    turns: [Option<Turn>; 2],
}

/// A placed link, as a flood is asked about it.
#[derive(Clone, Copy)]
pub(crate) struct FloodLink {
    pub(crate) kind: LinkKind,
    pub(crate) device: Option<DeviceId>,
    /// Whether the ground's traveller can use it.
    pub(crate) is_usable: bool,
}

/// A polygon that a flood has reached.
#[derive(Clone, Copy)]
pub(crate) struct Patch<'a> {
    flood: &'a Flood,
    entry: &'a Entry,
}

/// The last flood's results. It is for the level's own mesh, not a deck's.
#[derive(Debug, Default)]
pub(crate) struct Flood {
    bends: Vec<Bend>,
    /// In the order that they were offered, which settles ties.
    offers: Vec<Entry>,
    open: BinaryHeap<Reverse<(u32, u32)>>,
    /// Nearest first.
    reached: Vec<Entry>,
    /// By polygon, an index into `reached`. It counts only if that entry is for this polygon.
    index: Vec<u32>,
}

/// Positive if `point` is to the left of the line from `from` through `to`.
fn side(from: Vec3, to: Vec3, point: Vec3) -> f32 {
    (to - from).flat().perp_dot((point - from).flat())
}

impl Flood {
    /// Floods for `range` metres. `link_cost` gives the extra metres for a link, or `None` if it is shut.
    pub(crate) fn run(
        &mut self,
        world: &WorldGround<'_>,
        from: NavLocation,
        range: f32,
        link_cost: impl Fn(FloodLink) -> Option<f32>,
    ) {
        let ground = &world.local;
        self.bends.clear();
        self.offers.clear();
        self.open.clear();
        self.reached.clear();
        self.index.resize(ground.navmesh.polygons.len(), NONE);

        let apex = self.bend(Turn { position: ground.feet(from), is_corner: false }, 0.0, NONE);
        self.offer(Entry { polygon: from.polygon, parent: NONE, apex, sides: None, portal: None }, 0.0, range);
        while let Some(Reverse((_, offer))) = self.open.pop().filter(|_| self.reached.len() < MAX_POLYGONS) {
            let entry = self.offers[offer as usize];
            if self.find(entry.polygon).is_some() {
                continue;
            }
            self.index[entry.polygon as usize] = self.reached.len() as u32;
            self.reached.push(entry);
            self.cross_edges(ground, &entry, range);
            self.cross_links(ground, &entry, range, &link_cost);
        }
    }

    fn find(&self, polygon: u32) -> Option<&Entry> {
        self.reached.get(*self.index.get(polygon as usize)? as usize).filter(|entry| entry.polygon == polygon)
    }

    fn bend(&mut self, turn: Turn, distance: f32, previous: u32) -> u32 {
        self.bends.push(Bend { turn, distance, previous });
        self.bends.len() as u32 - 1
    }

    /// Makes a bend of a turn that comes straight after another bend.
    fn bend_after(&mut self, previous: u32, turn: Turn) -> u32 {
        let before = self.bends[previous as usize];
        if before.turn.position == turn.position {
            return previous;
        }
        self.bend(turn, before.distance + before.turn.position.distance(turn.position), previous)
    }

    /// Makes bends of a way's last turns, after the bend `previous`. Returns the last.
    fn bend_along(&mut self, previous: u32, way: Way) -> u32 {
        way.turns.into_iter().flatten().fold(previous, |previous, turn| self.bend_after(previous, turn))
    }

    fn offer(&mut self, entry: Entry, distance: f32, range: f32) {
        if distance <= range {
            self.open.push(Reverse((distance.to_bits(), self.offers.len() as u32)));
            self.offers.push(entry);
        }
    }

    fn cross_edges(&mut self, ground: &Ground<'_>, entry: &Entry, range: f32) {
        let navmesh = ground.navmesh;
        let parent = self.reached.len() as u32 - 1;
        let edges = navmesh.edges_of(entry.polygon);
        for (edge, next) in edges.iter().zip(edges.iter().cycle().skip(1)) {
            if edge.neighbour == NONE || self.find(edge.neighbour).is_some() || !ground.is_open(edge.neighbour) {
                continue;
            }
            let [right, left] = [edge, next].map(|edge| Turn {
                position: navmesh.point(edge.from.into(), edge.height),
                is_corner: edge.corner != NONE,
            });
            let (apex, sides) = self.narrow(entry, [right, left]);
            let onward =
                Entry { polygon: edge.neighbour, parent, apex, sides: Some(sides), portal: Some([right, left]) };

            let span = left.position - right.position;
            let share = (self.bends[apex as usize].turn.position - right.position).dot(span)
                / math::max(span.length_squared(), f32::EPSILON);
            self.offer(onward, self.way(&onward, right.position + span * share.clamp(0.0, 1.0)).length, range);
        }
    }

    /// The apex and the sides of a funnel, once it has passed through a portal.
    fn narrow(&mut self, entry: &Entry, portal @ [right, left]: [Turn; 2]) -> (u32, [Turn; 2]) {
        let Some([old_right, old_left]) = entry.sides else { return (entry.apex, portal) };
        let apex = self.bends[entry.apex as usize].turn.position;
        if side(apex, old_right.position, left.position) <= 0.0 {
            let bend = self.bend_after(entry.apex, old_right);
            return (self.bend_along(bend, self.way(entry, left.position)), portal);
        }
        if side(apex, old_left.position, right.position) >= 0.0 {
            let bend = self.bend_after(entry.apex, old_left);
            return (self.bend_along(bend, self.way(entry, right.position)), portal);
        }
        let right = if side(apex, old_right.position, right.position) >= 0.0 { right } else { old_right };
        let left = if side(apex, old_left.position, left.position) <= 0.0 { left } else { old_left };
        (entry.apex, [right, left])
    }

    fn cross_links(
        &mut self,
        ground: &Ground<'_>,
        entry: &Entry,
        range: f32,
        link_cost: impl Fn(FloodLink) -> Option<f32>,
    ) {
        let network = &ground.navigation.network;
        let parent = self.reached.len() as u32 - 1;
        for (waypoint, near) in ground.attachments.on(entry.polygon) {
            for (link, to) in network.links_from(waypoint) {
                let device = link.passage.map(|passage| passage.device);
                let extra =
                    link_cost(FloodLink { kind: link.kind, device, is_usable: ground.filter.allows_link(link) });
                let Some((far, extra)) = ground.attachments.mesh_points[to as usize].zip(extra) else { continue };

                let [start, end] =
                    [near, far].map(|end| Turn { position: ground.navmesh.point(end.at, end.height), is_corner: true });
                let way = self.way(entry, start.position);
                let before = self.bend_along(way.apex, way);
                let takeoff = self.bend(start, way.length, before);
                let distance = way.length + start.position.distance(end.position) + extra;
                let apex = self.bend(end, distance, takeoff);
                self.offer(Entry { polygon: far.polygon, parent, apex, sides: None, portal: None }, distance, range);
            }
        }
    }

    fn way(&self, entry: &Entry, to: Vec3) -> Way {
        let Bend { turn: Turn { position: apex, .. }, distance, .. } = self.bends[entry.apex as usize];
        // The turn on one hand that is in the way from a point, if there is one. The right hand is 0.
        let blocking = |from: Vec3, pair: Option<[Turn; 2]>, hand: usize| {
            let turn = pair?[hand];
            let offset = side(from, turn.position, to);
            (if hand == 0 { offset < 0.0 } else { offset > 0.0 }).then_some(turn)
        };
        let round = |hand: usize| {
            let first = blocking(apex, entry.sides, hand)?;
            Some([Some(first), blocking(first.position, entry.portal, hand)])
        };
        let turns = round(0).or_else(|| round(1)).unwrap_or_default();
        let mut length = distance;
        let mut from = apex;
        for next in turns.iter().flatten().map(|turn| turn.position).chain([to]) {
            length += from.distance(next);
            from = next;
        }
        Way { length, apex: entry.apex, turns }
    }

    /// The way to a location, if the flood reached its polygon.
    pub(crate) fn way_to(&self, ground: &WorldGround<'_>, to: NavLocation) -> Option<Way> {
        Some(self.way(self.find(to.polygon)?, ground.feet(to)))
    }

    /// The corners that a way goes round, from its end back to its start.
    pub(crate) fn corners(&self, way: Way) -> impl Iterator<Item = Vec3> {
        let bends =
            std::iter::successors(self.bends.get(way.apex as usize), |bend| self.bends.get(bend.previous as usize));
        way.turns
            .into_iter()
            .rev()
            .flatten()
            .chain(bends.map(|bend| bend.turn))
            .filter(|turn| turn.is_corner)
            .map(|turn| turn.position)
    }

    /// The polygons that were reached, nearest first.
    pub(crate) fn patches(&self) -> impl Iterator<Item = Patch<'_>> {
        self.reached.iter().map(|entry| Patch { flood: self, entry })
    }
}

impl Patch<'_> {
    /// The index of the patch that it was reached from.
    pub(crate) fn parent(&self) -> Option<usize> {
        (self.entry.parent != NONE).then_some(self.entry.parent as usize)
    }

    /// The length of the way to a point on it.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        self.flood.way(self.entry, point).length
    }

    pub(crate) fn centre(&self, ground: &WorldGround<'_>) -> Vec3 {
        ground.local.navmesh.centre(self.entry.polygon)
    }

    /// Gives `visit` each point on it of a square lattice, as far as `range` metres along each axis from the flood's start.
    pub(crate) fn lattice(&self, ground: &WorldGround<'_>, spacing: f32, range: f32, mut visit: impl FnMut(Vec3)) {
        /// Keeps the lattice off the mesh's edges, so that no point is on two polygons. It is in voxels.
        const SHIFT: DVec2 = DVec2::new(0.37, 0.21);

        let navmesh = ground.local.navmesh;
        let polygon = self.entry.polygon;
        let step = f64::from(spacing) / navmesh.cell;
        let start = navmesh.flat(self.flood.bends[0].turn.position);
        let reach = f64::from(range) / navmesh.cell;
        let (min, max) = navmesh.bounds(polygon);
        let first = ((min.max(start - reach) - SHIFT) / step).ceil();
        let last = ((max.min(start + reach) - SHIFT) / step).floor();
        for z in first.y as i64..=last.y as i64 {
            for x in first.x as i64..=last.x as i64 {
                let at = DVec2::new(x as f64, z as f64) * step + SHIFT;
                if navmesh.contains(polygon, at) {
                    visit(navmesh.point(at, navmesh.height(polygon, at)));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::nav::test_map::{TestMap, at, with_ground};
    use crate::nav::{Moves, Pathfinder};

    #[test]
    fn a_flood_reaches_what_a_path_does_by_a_way_of_much_the_same_length() {
        let mut rng = Rng::for_test();
        let map = TestMap::new(&[
            "............",
            ".####.#####.",
            ".#..#.#...#.",
            ".#....#.#.#.",
            ".######.###.",
            "........#...",
            "#########.#.",
            "....#.......",
        ]);
        with_ground(&map.navigation(), Moves::NONE, |ground| {
            let ground = WorldGround { local: Ground { ..*ground }, pose: None };
            let mut flood = Flood::default();
            let mut ratios = Vec::new();
            for _ in 0..300 {
                let [from, to] = [(); 2].map(|()| ground.location(map.random_point(&mut rng)).unwrap());
                flood.run(&ground, from, 100.0, |_| None);
                let shortest = Pathfinder::new().length(&ground, from, to);
                let found = flood.way_to(&ground, to).map(|way| way.length);
                assert_eq!(found.is_some(), shortest.is_some());
                ratios.extend(found.zip(shortest).map(|(found, shortest)| (found + 1.0) / (shortest + 1.0)));
            }
            assert!(ratios.iter().all(|ratio| (0.85..1.3).contains(ratio)), "{ratios:?}");
            assert!((ratios.iter().sum::<f32>() / ratios.len() as f32 - 1.0).abs() < 0.03);
        });
    }

    #[test]
    fn a_way_lists_the_corners_that_it_goes_round() {
        with_ground(&TestMap::new(&["......", "####..", "......"]).navigation(), Moves::NONE, |ground| {
            let ground = WorldGround { local: Ground { ..*ground }, pose: None };
            let [from, to] = [at(0.5, 0.5), at(0.5, 2.5)].map(|point| ground.location(point).unwrap());
            let mut flood = Flood::default();
            flood.run(&ground, from, 20.0, |_| None);
            assert_eq!(Vec::from_iter(flood.corners(flood.way_to(&ground, to).unwrap())), [at(4.0, 2.0), at(4.0, 1.0)]);
            flood.run(&ground, from, 3.0, |_| None);
            assert!(flood.way_to(&ground, to).is_none());
        });
    }
}
