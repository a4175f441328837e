//! Groups of polygons that are joined, and which groups touch.

use super::{Endpoint, Ground, NONE, NavMesh};
use crate::nav::tile::Area;

#[derive(Debug, Default)]
pub(super) struct Components {
    /// By polygon.
    members: Vec<u32>,
    /// By component: the area of its first polygon.
    areas: Vec<Area>,
    /// Each pair that touches, both ways round and in order.
    borders: Vec<(u32, u32)>,
}

impl Components {
    pub(super) fn islands(navmesh: &NavMesh) -> Self {
        Self::grow(navmesh, false)
    }

    pub(super) fn by_area(navmesh: &NavMesh) -> Self {
        Self::grow(navmesh, true)
    }

    /// Floods out from each polygon that no earlier flood has reached.
    fn grow(navmesh: &NavMesh, keeps_to_area: bool) -> Self {
        let (mut components, mut pending) =
            (Self { members: vec![NONE; navmesh.polygons.len()], ..Self::default() }, Vec::new());
        for (seed, polygon) in navmesh.polygons.iter().enumerate() {
            if components.members[seed] != NONE {
                continue;
            }
            let component = components.areas.len() as u32;
            components.areas.push(polygon.area);
            components.members[seed] = component;
            pending.push(seed as u32);
            while let Some(from) = pending.pop() {
                for next in navmesh.portals(from).map(|edge| edge.neighbour as usize) {
                    let other = components.members[next];
                    if other == NONE && (!keeps_to_area || navmesh.polygons[next].area == polygon.area) {
                        components.members[next] = component;
                        pending.push(next as u32);
                    } else if other < component {
                        components.borders.extend([(component, other), (other, component)]);
                    }
                }
            }
        }
        components.borders.sort_unstable();
        components.borders.dedup();
        components
    }

    pub(super) fn count(&self) -> usize {
        self.areas.len()
    }

    pub(super) fn of(&self, polygon: u32) -> u32 {
        self.members[polygon as usize]
    }
}

impl Ground<'_> {
    /// A node of the graph of components. The waypoints are nodes too, after the components.
    pub(super) fn node(&self, end: Endpoint) -> u32 {
        let components = &self.navmesh.components;
        if end.polygon == NONE { components.count() as u32 + end.waypoint } else { components.of(end.polygon) }
    }

    /// Gives `visit` each node that this traveller can go to from `node`.
    pub(super) fn visit_neighbours(&self, node: u32, mut visit: impl FnMut(u32)) {
        let (components, first_waypoint) = (&self.navmesh.components, self.navmesh.components.count() as u32);
        if let Some(waypoint) = node.checked_sub(first_waypoint) {
            self.navigation.network.exits(waypoint, self.filter).for_each(|(_, to, _)| visit(first_waypoint + to));
            let mesh_point =
                self.attachments.mesh_points[waypoint as usize].filter(|mesh_point| self.is_open(mesh_point.polygon));
            return mesh_point.into_iter().for_each(|mesh_point| visit(components.of(mesh_point.polygon)));
        }
        let borders = components.borders[components.borders.partition_point(|(from, _)| *from < node)..].iter();
        let others = borders.take_while(|(from, _)| *from == node).map(|(_, other)| *other);
        others.filter(|other| self.filter.allows(components.areas[*other as usize])).for_each(&mut visit);
        let attached = self.attachments.all().iter().filter(|(polygon, _)| components.of(*polygon) == node);
        attached.for_each(|(_, waypoint)| visit(first_waypoint + waypoint));
    }
}
