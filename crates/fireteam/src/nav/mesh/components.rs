//! The connected components of a navmesh, and which of them touch.

use super::{Endpoint, Ground, NONE, NavMesh};
use crate::base::validate::{Checked, require};
use crate::nav::tile::Area;

#[derive(Debug, Default)]
pub(super) struct Components {
    /// Each polygon's component.
    members: Vec<u32>,
    /// The area of each component's first polygon.
    areas: Vec<Area>,
    /// Each pair of components that touch, both ways round and in order.
    borders: Vec<(u32, u32)>,
}

impl Components {
    /// Groups the polygons that are joined, whatever their areas.
    pub(super) fn islands(navmesh: &NavMesh) -> Self {
        Self::grow(navmesh, false)
    }

    /// Groups the polygons that are joined and of one area.
    pub(super) fn by_area(navmesh: &NavMesh) -> Self {
        Self::grow(navmesh, true)
    }

    /// Floods out from each polygon that no earlier flood has reached.
    fn grow(navmesh: &NavMesh, keeps_to_area: bool) -> Self {
        let mut components = Self { members: vec![NONE; navmesh.polygons.len()], ..Self::default() };
        let mut pending = Vec::new();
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
        debug_assert!(!components.members.contains(&NONE), "every polygon is in a component");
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

    /// Checks the components that [`by_area`](Self::by_area) made for a navmesh whose edges are sound.
    pub(super) fn validate(&self, navmesh: &NavMesh) -> Checked {
        require(self.members.len() == navmesh.polygons.len(), "a polygon has no component")?;
        require(self.borders.is_sorted(), "the borders between components are out of order")?;
        for (polygon, index) in navmesh.polygons.iter().zip(0..) {
            let own = self.of(index);
            require(self.areas.get(own as usize) == Some(&polygon.area), "a polygon's area is not its component's")?;
            for edge in navmesh.portals(index) {
                let other = self.of(edge.neighbour);
                if navmesh.polygons[edge.neighbour as usize].area == polygon.area {
                    require(own == other, "two joined polygons of one area are in different components")?;
                } else {
                    require(
                        self.borders.binary_search(&(own, other)).is_ok(),
                        "a border between components is missing",
                    )?;
                }
            }
        }
        Ok(())
    }
}

impl Ground<'_> {
    /// An endpoint's node in the graph of components. The waypoints are nodes too, numbered after the components.
    pub(super) fn node(&self, end: Endpoint) -> u32 {
        let components = &self.navmesh.components;
        if end.polygon == NONE { components.count() as u32 + end.waypoint } else { components.of(end.polygon) }
    }

    /// Gives `visit` each node that this traveller can go to from `node`.
    pub(super) fn visit_neighbours(&self, node: u32, mut visit: impl FnMut(u32)) {
        let components = &self.navmesh.components;
        let first_waypoint = self.navmesh.components.count() as u32;
        if let Some(waypoint) = node.checked_sub(first_waypoint) {
            for exit in self.navigation.network.exits(waypoint, self.filter) {
                visit(first_waypoint + exit.to);
            }
            if let Some(attachment) = self.attachments.mesh_points[waypoint as usize]
                && self.is_open(attachment.polygon)
            {
                visit(components.of(attachment.polygon));
            }
            return;
        }
        let first = components.borders.partition_point(|(from, _)| *from < node);
        for &(_, other) in components.borders[first..].iter().take_while(|(from, _)| *from == node) {
            if self.filter.allows(components.areas[other as usize]) {
                visit(other);
            }
        }
        for &(polygon, waypoint) in self.attachments.all() {
            if components.of(polygon) == node {
                visit(first_waypoint + waypoint);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::nav::mesh::Reachability;
    use crate::nav::test_map::{TestMap, at, with_ground};
    use crate::nav::{LinkDef, LinkKind, Moves};

    #[test]
    fn two_places_share_a_component_just_if_a_path_joins_them() {
        let mut rng = Rng::for_test();
        let map = TestMap::random(&mut rng, 16, 28);
        with_ground(&map.navigation(), Moves::NONE, |ground| {
            for _ in 0..100 {
                let [from, to] = [(); 2].map(|()| map.random_point(&mut rng));
                let [one, other] = [from, to].map(|point| ground.node(ground.end(point).unwrap()));
                assert_eq!(one == other, map.shortest(from, to).is_some(), "{from} to {to}");
            }
        });
    }

    #[test]
    fn an_area_parts_components_but_not_islands() {
        let navigation = TestMap::new(&["..mm.#."]).navigation();
        let navmesh = &navigation.meshes[0].navmesh;
        assert_eq!(navmesh.components.members, [0, 0, 1, 1, 2, 3]);
        assert_eq!(navmesh.components.borders, [(0, 1), (1, 0), (1, 2), (2, 1)]);
        assert_eq!(Components::islands(navmesh).members, [0, 0, 0, 0, 0, 1]);
    }

    #[test]
    fn reachability_heeds_moves_and_one_way_links() {
        let mut navigation = TestMap::new(&[".~.#."]).navigation();
        let [top, bottom] = [2.5, 4.5].map(|x| navigation.add_waypoint(at(x, 0.5)).unwrap());
        navigation.add_link(LinkDef::new(LinkKind::Drop, top, bottom)).unwrap();
        let reaches = |moves: Moves, xs: [f32; 2]| {
            with_ground(&navigation, moves, |ground| {
                let [from, to] = xs.map(|x| ground.end(at(x, 0.5)).unwrap());
                Reachability::from(ground, from).includes(ground, to)
            })
        };
        assert!(reaches(Moves::SWIM | Moves::DROP, [0.5, 4.5]));
        assert!(!reaches(Moves::SWIM | Moves::DROP, [4.5, 0.5]));
        assert!(!reaches(Moves::SWIM, [0.5, 4.5]));
        assert!(!reaches(Moves::DROP, [0.5, 4.5]));
    }
}
