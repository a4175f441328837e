//! Groups of polygons, and which groups touch.

use std::collections::VecDeque;

use super::surface::Edge;
use super::{End, Ground, NONE, Surface};
use crate::math::Vec3;
use crate::nav::tile::Area;

/// How far a small cluster spreads from its first polygon, in voxels along the floor: 12 m for a person.
pub(super) const SPREAD: f32 = 120.0;

#[derive(Debug, Default)]
pub(super) struct Clusters {
    /// By polygon.
    members: Vec<u32>,
    /// By cluster: its area, and the middle of its first polygon.
    pub(super) seeds: Vec<(Area, Vec3)>,
    /// Each pair that touches, both ways round and in order, with the length of a way between their seeds.
    borders: Vec<(u32, u32, f32)>,
    /// Where each cluster's borders start.
    starts: Vec<u32>,
}

impl Clusters {
    pub(super) fn islands(surface: &Surface) -> Self {
        Self::grow(surface, false, f32::INFINITY)
    }

    pub(super) fn zones(surface: &Surface) -> Self {
        Self::grow(surface, true, f32::INFINITY)
    }

    pub(super) fn small(surface: &Surface) -> Self {
        Self::grow(surface, true, SPREAD * surface.cell as f32)
    }

    /// Floods out from each polygon that no earlier flood has reached.
    fn grow(surface: &Surface, keeps_to_area: bool, spread: f32) -> Self {
        let count = surface.polygons.len();
        let mut clusters = Self { members: vec![NONE; count], ..Self::default() };
        // For each polygon, the place where the flood came in, and how far that is from the seed.
        let (mut entries, mut queue) = (vec![(Vec3::ZERO, 0.0); count], VecDeque::new());
        let middle = |edge: &Edge| surface.point(edge.from.midpoint(edge.to).into(), 0.0);
        for seed in 0..count {
            if clusters.members[seed] != NONE {
                continue;
            }
            let (cluster, area, centre) =
                (clusters.seeds.len() as u32, surface.polygons[seed].area, surface.centre(seed as u32));
            clusters.seeds.push((area, centre));
            (clusters.members[seed], entries[seed]) = (cluster, (centre.with_y(0.0), 0.0));
            queue.push_back(seed as u32);
            while let Some(polygon) = queue.pop_front() {
                let (entry, so_far) = entries[polygon as usize];
                for edge in surface.portals(polygon) {
                    let (next, length) = (edge.neighbour as usize, so_far + entry.distance(middle(edge)));
                    let other = clusters.members[next];
                    if other == NONE && length <= spread && (!keeps_to_area || surface.polygons[next].area == area) {
                        (clusters.members[next], entries[next]) = (cluster, (middle(edge), length));
                        queue.push_back(edge.neighbour);
                    } else if other < cluster {
                        let length = length + entries[next].0.distance(middle(edge)) + entries[next].1;
                        clusters.borders.extend([(cluster, other, length), (other, cluster, length)]);
                    }
                }
            }
        }
        clusters.borders.sort_unstable_by_key(|(from, to, length)| (*from, *to, length.to_bits()));
        clusters.borders.dedup_by_key(|(from, to, _)| (*from, *to));
        let start = |cluster| clusters.borders.partition_point(|(from, ..)| *from < cluster) as u32;
        clusters.starts = (0..=clusters.seeds.len() as u32).map(start).collect();
        clusters
    }

    pub(super) fn count(&self) -> usize {
        self.seeds.len()
    }

    pub(super) fn of(&self, polygon: u32) -> u32 {
        self.members[polygon as usize]
    }

    pub(super) fn neighbours(&self, cluster: u32) -> impl Iterator<Item = (u32, f32)> {
        let [from, to] = [cluster, cluster + 1].map(|at| self.starts[at as usize] as usize);
        self.borders[from..to].iter().map(|(_, other, length)| (*other, *length))
    }
}

impl Ground<'_> {
    /// A node of the graph of these clusters. The waypoints are nodes too, after the clusters.
    pub(super) fn node(&self, clusters: &Clusters, end: End) -> u32 {
        if end.polygon == NONE { clusters.count() as u32 + end.waypoint } else { clusters.of(end.polygon) }
    }

    /// Gives `visit` each node that this traveller can go to from `node`, with about what that costs.
    pub(super) fn steps(&self, clusters: &Clusters, node: u32, mut visit: impl FnMut(u32, f32)) {
        let (first_waypoint, area) = (clusters.count() as u32, |cluster: u32| clusters.seeds[cluster as usize].0);
        let to_seed = |cluster: u32, waypoint: u32| {
            let distance =
                clusters.seeds[cluster as usize].1.distance(self.navigation.network.waypoints[waypoint as usize]);
            distance * self.rules.cost(area(cluster))
        };
        if let Some(waypoint) = node.checked_sub(first_waypoint) {
            self.navigation
                .network
                .exits(waypoint, self.rules)
                .for_each(|(_, to, cost)| visit(first_waypoint + to, cost));
            if let Some(spot) = self.moorings.spots[waypoint as usize].filter(|spot| self.is_open(spot.polygon)) {
                visit(clusters.of(spot.polygon), to_seed(clusters.of(spot.polygon), waypoint));
            }
            return;
        }
        for (other, length) in clusters.neighbours(node).filter(|(other, _)| self.rules.allows(area(*other))) {
            visit(other, length * (self.rules.cost(area(node)) + self.rules.cost(area(other))) / 2.0);
        }
        for (_, waypoint) in self.moorings.all().iter().filter(|(polygon, _)| clusters.of(*polygon) == node) {
            visit(first_waypoint + waypoint, to_seed(node, *waypoint));
        }
    }
}
