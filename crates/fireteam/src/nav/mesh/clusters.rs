//! Groups of polygons that are joined, and which groups touch.

use super::{End, Ground, NONE, Surface};
use crate::nav::tile::Area;

#[derive(Debug, Default)]
pub(super) struct Clusters {
    /// By polygon.
    members: Vec<u32>,
    /// By cluster: the area of its first polygon.
    areas: Vec<Area>,
    /// Each pair that touches, both ways round and in order.
    borders: Vec<(u32, u32)>,
}

impl Clusters {
    pub(super) fn islands(surface: &Surface) -> Self {
        Self::grow(surface, false)
    }

    pub(super) fn zones(surface: &Surface) -> Self {
        Self::grow(surface, true)
    }

    /// Floods out from each polygon that no earlier flood has reached.
    fn grow(surface: &Surface, keeps_to_area: bool) -> Self {
        let (mut clusters, mut pending) =
            (Self { members: vec![NONE; surface.polygons.len()], ..Self::default() }, Vec::new());
        for (seed, polygon) in surface.polygons.iter().enumerate() {
            if clusters.members[seed] != NONE {
                continue;
            }
            let cluster = clusters.areas.len() as u32;
            clusters.areas.push(polygon.area);
            clusters.members[seed] = cluster;
            pending.push(seed as u32);
            while let Some(from) = pending.pop() {
                for next in surface.portals(from).map(|edge| edge.neighbour as usize) {
                    let other = clusters.members[next];
                    if other == NONE && (!keeps_to_area || surface.polygons[next].area == polygon.area) {
                        clusters.members[next] = cluster;
                        pending.push(next as u32);
                    } else if other < cluster {
                        clusters.borders.extend([(cluster, other), (other, cluster)]);
                    }
                }
            }
        }
        clusters.borders.sort_unstable();
        clusters.borders.dedup();
        clusters
    }

    pub(super) fn count(&self) -> usize {
        self.areas.len()
    }

    pub(super) fn of(&self, polygon: u32) -> u32 {
        self.members[polygon as usize]
    }
}

impl Ground<'_> {
    /// A node of the graph of zones. The waypoints are nodes too, after the zones.
    pub(super) fn node(&self, end: End) -> u32 {
        let zones = &self.surface.zones;
        if end.polygon == NONE { zones.count() as u32 + end.waypoint } else { zones.of(end.polygon) }
    }

    /// Gives `visit` each node that this traveller can go to from `node`.
    pub(super) fn steps(&self, node: u32, mut visit: impl FnMut(u32)) {
        let (zones, first_waypoint) = (&self.surface.zones, self.surface.zones.count() as u32);
        if let Some(waypoint) = node.checked_sub(first_waypoint) {
            self.navigation.network.exits(waypoint, self.rules).for_each(|(_, to, _)| visit(first_waypoint + to));
            let spot = self.moorings.spots[waypoint as usize].filter(|spot| self.is_open(spot.polygon));
            return spot.into_iter().for_each(|spot| visit(zones.of(spot.polygon)));
        }
        let borders = zones.borders[zones.borders.partition_point(|(from, _)| *from < node)..].iter();
        let others = borders.take_while(|(from, _)| *from == node).map(|(_, other)| *other);
        others.filter(|other| self.rules.allows(zones.areas[*other as usize])).for_each(&mut visit);
        let moored = self.moorings.all().iter().filter(|(polygon, _)| zones.of(*polygon) == node);
        moored.for_each(|(_, waypoint)| visit(first_waypoint + waypoint));
    }
}
