//! The connected components of a navmesh, and which of them touch.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::OnceLock;

use super::{Endpoint, Ground, NONE, NavMesh};
use crate::base::validate::{Checked, require};
use crate::nav::Moves;
use crate::nav::tile::Area;

/// A way from one component into another: over the border between two areas, or by a generated link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    from: u32,
    to: u32,
    /// The area that it leads into.
    area: u8,
    /// The bits of the moves that it needs besides.
    moves: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Components {
    /// Each polygon's component, or `NONE` if it has been removed.
    members: Vec<u32>,
    /// How many polygons each component has.
    sizes: Vec<u32>,
    /// The components that have no polygons.
    unused: Vec<u32>,
    /// The polygons that border another area, or that a generated link takes off from.
    gates: BTreeSet<u32>,
    /// In order. They are listed from the gates when first needed.
    exits: OnceLock<Vec<Exit>>,
}

/// One of the flood fills that set out from round a change.
struct Flood {
    seed: u32,
    /// The flood that has run into this one, and taken it over.
    joined: Option<usize>,
    /// The polygons whose neighbours are yet to be looked at.
    front: VecDeque<u32>,
    /// The components of its own seed and of those that it has taken over.
    components: BTreeSet<u32>,
}

/// The polygons of a polygon's own area that it has a portal to.
fn joined_to(navmesh: &NavMesh, polygon: u32) -> impl Iterator<Item = u32> {
    let area = navmesh.polygons[polygon as usize].area;
    navmesh
        .portals(polygon)
        .map(|edge| edge.neighbour)
        .filter(move |next| navmesh.polygons[*next as usize].area == area)
}

/// Finds the pieces that a change has cut off from their components, and returns a polygon of each. Every piece has a seed.
///
/// The seeds are flooded out from in turn, until each component has at most one flood that is unfinished. So the smaller
/// pieces are visited whole, and the largest never is.
fn cut_off(navmesh: &NavMesh, members: &[u32], seeds: BTreeSet<u32>) -> Vec<u32> {
    let mut owners = BTreeMap::from_iter(seeds.iter().copied().zip(0usize..));
    let start =
        |seed: u32| Flood { seed, joined: None, front: [seed].into(), components: [members[seed as usize]].into() };
    let mut floods = Vec::from_iter(seeds.into_iter().map(start));
    let mut running = Vec::from_iter(0..floods.len());
    while !running.is_empty() {
        for &at in &running {
            let Some(polygon) = floods[at].front.pop_front() else { continue };
            for next in joined_to(navmesh, polygon) {
                let Some(&owner) = owners.get(&next) else {
                    owners.insert(next, at);
                    floods[at].front.push_back(next);
                    continue;
                };
                let other = std::iter::successors(Some(owner), |other| floods[*other].joined).last().unwrap_or(owner);
                if other != at {
                    floods[other].joined = Some(at);
                    let front = std::mem::take(&mut floods[other].front);
                    let components = std::mem::take(&mut floods[other].components);
                    floods[at].front.extend(front);
                    floods[at].components.extend(components);
                }
            }
        }

        let unfinished = || floods.iter().enumerate().filter(|(_, flood)| !flood.front.is_empty());
        let mut counts = BTreeMap::<u32, u32>::new();
        for component in unfinished().flat_map(|(_, flood)| &flood.components) {
            *counts.entry(*component).or_default() += 1;
        }
        let is_in_doubt = |flood: &Flood| flood.components.iter().any(|component| counts[component] > 1);
        running = unfinished().filter(|(_, flood)| is_in_doubt(flood)).map(|(at, _)| at).collect();
    }
    floods.iter().filter(|flood| flood.joined.is_none() && flood.front.is_empty()).map(|flood| flood.seed).collect()
}

impl Components {
    /// One more than the highest index that a component has had.
    pub(super) fn count(&self) -> usize {
        self.sizes.len()
    }

    pub(super) fn of(&self, polygon: u32) -> u32 {
        self.members[polygon as usize]
    }

    pub(super) fn remove(&mut self, polygon: u32) {
        self.assign(polygon, NONE);
        self.gates.remove(&polygon);
    }

    fn assign(&mut self, polygon: u32, component: u32) {
        let old = std::mem::replace(&mut self.members[polygon as usize], component);
        if let Some(size) = self.sizes.get_mut(component as usize) {
            *size += 1;
        }
        if let Some(size) = self.sizes.get_mut(old as usize) {
            *size -= 1;
            if *size == 0 {
                self.unused.push(old);
            }
        }
    }

    fn unused_component(&mut self) -> u32 {
        self.unused.pop().unwrap_or_else(|| {
            self.sizes.push(0);
            self.sizes.len() as u32 - 1
        })
    }

    /// Follows a change of tiles. `added` are the new polygons, `parted` are those that have lost a neighbour, and `changed` are all
    /// whose edges are new.
    pub(super) fn update(&mut self, navmesh: &NavMesh, added: &[u32], parted: &[u32], changed: &[u32]) {
        self.members.resize(navmesh.polygons.len(), NONE);
        // Each patch of new polygons starts as a component of its own.
        for &polygon in added {
            if self.of(polygon) == NONE {
                let component = self.unused_component();
                self.fill(navmesh, polygon, component, |old| old == NONE);
            }
        }

        for polygon in cut_off(navmesh, &self.members, parted.iter().copied().collect()) {
            let component = self.unused_component();
            self.fill(navmesh, polygon, component, |old| old != component);
        }
        // Where two components now meet, the smaller becomes part of the larger.
        for &polygon in added {
            for next in joined_to(navmesh, polygon) {
                let mut pair = [polygon, next];
                pair.sort_by_key(|polygon| self.sizes[self.of(*polygon) as usize]);
                let [smaller, larger] = pair.map(|polygon| self.of(polygon));
                if smaller != larger {
                    self.fill(navmesh, pair[0], larger, |old| old == smaller);
                }
            }
        }
        for &polygon in changed {
            self.update_gate(navmesh, polygon);
        }
        self.exits.take();
    }

    /// Puts a polygon in a component, and all that it is joined to, as far as `replaces` accepts their components.
    fn fill(&mut self, navmesh: &NavMesh, seed: u32, component: u32, replaces: impl Fn(u32) -> bool) {
        let mut pending = vec![seed];
        while let Some(polygon) = pending.pop() {
            if replaces(self.of(polygon)) {
                self.assign(polygon, component);
                pending.extend(joined_to(navmesh, polygon));
            }
        }
    }

    /// Follows a change to a polygon's edges or jumps.
    pub(super) fn update_gate(&mut self, navmesh: &NavMesh, polygon: u32) {
        if is_gate(navmesh, polygon) {
            self.gates.insert(polygon);
        } else {
            self.gates.remove(&polygon);
        }
        self.exits.take();
    }

    fn exits(&self, navmesh: &NavMesh, from: u32) -> &[Exit] {
        let exits = self.exits.get_or_init(|| {
            let mut exits = Vec::new();
            for &gate in &self.gates {
                let walks = navmesh.portals(gate).map(|edge| (edge.neighbour, Moves::NONE));
                let jumps = navmesh.jumps_of(gate).iter().map(|jump| (jump.to.polygon, jump.needs));
                for (next, moves) in walks.chain(jumps).filter(|(next, _)| self.of(*next) != self.of(gate)) {
                    let area = navmesh.polygons[next as usize].area.0;
                    exits.push(Exit { from: self.of(gate), to: self.of(next), area, moves: moves.to_bits() });
                }
            }
            exits.sort_unstable();
            exits.dedup();
            exits
        });
        &exits[exits.partition_point(|exit| exit.from < from)..exits.partition_point(|exit| exit.from <= from)]
    }

    /// Checks the components of a navmesh whose edges are sound.
    pub(super) fn validate(&self, navmesh: &NavMesh) -> Checked {
        require(self.members.len() == navmesh.polygons.len(), "a polygon has no component")?;
        let mut is_visited = vec![false; self.members.len()];
        let mut sizes = vec![0; self.sizes.len()];
        for seed in navmesh.live_polygons() {
            require(self.gates.contains(&seed) == is_gate(navmesh, seed), "the list of gates is wrong")?;
            let size = sizes.get_mut(self.of(seed) as usize).ok_or("a polygon has no component")?;
            require(is_visited[seed as usize] || *size == 0, "a component is in two pieces")?;
            let mut pending = vec![seed];
            while let Some(polygon) = pending.pop() {
                require(self.of(polygon) == self.of(seed), "joined polygons of one area are in different components")?;
                if !std::mem::replace(&mut is_visited[polygon as usize], true) {
                    *size += 1;
                    pending.extend(joined_to(navmesh, polygon));
                }
            }
        }
        require(sizes == self.sizes, "a component's size is wrong")
    }
}

fn is_gate(navmesh: &NavMesh, polygon: u32) -> bool {
    !navmesh.jumps_of(polygon).is_empty() || joined_to(navmesh, polygon).count() < navmesh.portals(polygon).count()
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
        for exit in components.exits(self.navmesh, node) {
            if self.filter.allows(Area(exit.area)) && self.filter.moves.contains(Moves::from_bits(exit.moves)) {
                visit(exit.to);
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
    use crate::nav::{LinkDef, LinkKind};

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
        let exits = |from| Vec::from_iter(navmesh.components.exits(navmesh, from).iter().map(|exit| exit.to));
        assert_eq!([0, 1, 2, 3].map(exits), [&[1][..], &[0, 2], &[1], &[]]);
        assert_eq!(navmesh.islands().len(), 2);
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
