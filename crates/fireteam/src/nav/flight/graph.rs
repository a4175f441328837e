//! The flight graph: the rooms for one size of flyer, and which of them meet.
//!
//! A room's index depends on the order in which changes came. So nothing that a search finds may depend on it, and wherever rooms
//! are put in order, that is by [`FlightGraph::key`].

use std::sync::Arc;

use smallvec::SmallVec;

use super::buckets::Buckets;
use super::cuts::Cuts;
use super::lattice::{Samples, overlap};
use super::{Lattice, Room};
use crate::base::math::Vec3;
use crate::nav::geometry::Geometry;

/// Set in an edge that is a bridge's index, and not a room's.
pub(super) const BRIDGE: u32 = 1 << 31;
/// The component of an index that has no room.
pub(super) const UNUSED: u32 = u32::MAX;
/// The component of a room that has just been added.
pub(super) const NEW: u32 = u32::MAX - 1;

/// A clear line from a room of one airspace into a room of another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bridge {
    pub(super) room: u32,
    pub(super) from: Vec3,
    pub(super) to: Vec3,
}

impl Bridge {
    pub(super) fn length_from(&self, point: Vec3) -> f32 {
        point.distance(self.from) + self.from.distance(self.to)
    }
}

/// What a graph starts from.
#[derive(Debug)]
pub(super) struct Baked {
    pub(super) geometry: Arc<Geometry>,
    /// By size and then by airspace.
    pub(super) rooms: Arc<Vec<Vec<Room>>>,
    pub(super) size: usize,
    /// By airspace: where its baked rooms are. They are worked out at the first change.
    pub(super) buckets: std::sync::OnceLock<Vec<Buckets>>,
}

#[derive(Clone, Debug)]
pub(in crate::nav) struct FlightGraph {
    pub(super) radius: f32,
    pub(super) lattices: Vec<Lattice>,
    pub(super) baked: Arc<Baked>,
    pub(super) cuts: Arc<Cuts>,
    /// Every room, with the index of its airspace.
    pub(super) rooms: Vec<(Room, u16)>,
    /// By airspace.
    pub(super) buckets: Vec<Buckets>,
    /// By room: the rooms that it shares a face with, and then its bridges.
    pub(super) edges: Vec<SmallVec<[u32; 10]>>,
    /// A bridge and its way back are side by side.
    pub(super) bridges: Vec<Bridge>,
    /// By room: a number that only its connected component has.
    pub(super) components: Vec<u32>,
    pub(super) next_component: u32,
    pub(super) unused_rooms: Vec<u32>,
    pub(super) unused_bridges: Vec<u32>,
}

impl FlightGraph {
    /// The graph of the rooms as they were baked. `cuts` must have no obstacles and no patches.
    pub(super) fn new(radius: f32, lattices: Vec<Lattice>, baked: Baked, cuts: Arc<Cuts>) -> Self {
        let mut graph = Self {
            radius,
            buckets: lattices.iter().map(|lattice| Buckets::new(lattice.size)).collect(),
            lattices,
            baked: Arc::new(baked),
            cuts,
            rooms: Vec::new(),
            edges: Vec::new(),
            bridges: Vec::new(),
            components: Vec::new(),
            next_component: 0,
            unused_rooms: Vec::new(),
            unused_bridges: Vec::new(),
        };
        let of_airspace =
            |airspace: usize| graph.baked_rooms(airspace).iter().map(move |room| (*room, airspace as u16));
        let rooms = Vec::from_iter((0..graph.lattices.len()).flat_map(of_airspace));
        graph.add_rooms(rooms);
        graph.find_components();
        graph
    }

    pub(super) fn baked_rooms(&self, airspace: usize) -> &[Room] {
        &self.baked.rooms[self.baked.size * self.lattices.len() + airspace]
    }

    pub(super) fn live_rooms(&self) -> impl Iterator<Item = u32> {
        (0..self.rooms.len() as u32).filter(|room| self.components[*room as usize] != UNUSED)
    }

    /// What rooms are put in order by.
    pub(super) fn key(&self, room: u32) -> (u16, Room) {
        let (room, airspace) = self.rooms[room as usize];
        (airspace, room)
    }

    #[inline]
    pub(super) fn edges(&self, room: u32) -> &[u32] {
        &self.edges[room as usize]
    }

    /// The rooms of an airspace that have any of these samples, perhaps more than once.
    pub(super) fn rooms_in(&self, airspace: usize, samples: Samples) -> impl Iterator<Item = u32> {
        self.buckets[airspace].near(samples).filter(move |room| overlap(self.rooms[*room as usize].0.ends(), samples))
    }

    pub(super) fn lattice_of(&self, room: u32) -> &Lattice {
        &self.lattices[usize::from(self.rooms[room as usize].1)]
    }

    /// The room that an edge leads to.
    #[inline]
    pub(super) fn behind(&self, edge: u32) -> u32 {
        if edge & BRIDGE == 0 { edge } else { self.bridges[(edge ^ BRIDGE) as usize].room }
    }

    /// The point of a room that is nearest to a point.
    pub(super) fn nearest(&self, room: u32, point: Vec3) -> Vec3 {
        let (room, airspace) = &self.rooms[room as usize];
        let lattice = &self.lattices[usize::from(*airspace)];
        lattice.world(room.nearest(lattice.local(point)))
    }

    /// Every room, in order.
    pub(super) fn sorted_rooms(&self) -> Vec<u32> {
        let mut rooms = Vec::from_iter(self.live_rooms());
        rooms.sort_unstable_by_key(|room| self.key(*room));
        rooms
    }

    /// Each connected component's volume, and a point in it.
    pub(in crate::nav) fn volumes(&self) -> Vec<(f32, Vec3)> {
        let mut places = std::collections::BTreeMap::new();
        let mut volumes = Vec::new();
        for room in self.sorted_rooms() {
            let lattice = self.lattice_of(room);
            let (min, max) = self.rooms[room as usize].0.bounds();
            let place = *places.entry(self.components[room as usize]).or_insert_with(|| {
                volumes.push((0.0, lattice.world(min.midpoint(max))));
                volumes.len() - 1
            });
            volumes[place].0 += ((max - min + 1.0) * lattice.spacing).element_product();
        }
        volumes
    }

    pub(in crate::nav) fn room_count(&self) -> usize {
        self.rooms.len() - self.unused_rooms.len()
    }
}
