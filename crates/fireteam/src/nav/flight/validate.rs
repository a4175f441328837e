//! Checks that a flight graph agrees with itself.

use glam::IVec3;

use super::FlightGraph;
use super::graph::BRIDGE;
use crate::base::validate::{Checked, require};

impl FlightGraph {
    pub(in crate::nav) fn validate(&self) -> Checked {
        require(self.buckets.len() == self.lattices.len(), "an airspace has no buckets")?;
        let is_complete = self.components.len() == self.rooms.len() && self.edges.len() == self.rooms.len();
        require(is_complete, "a room has no component or no list of edges")?;
        for index in self.live_rooms() {
            let (room, airspace) = self.rooms[index as usize];
            let lattice = self.lattices.get(usize::from(airspace));
            require(lattice.is_some_and(|lattice| lattice.holds(&room)), "a room is outside its airspace")?;
            let mut overlapping = self.rooms_in(airspace.into(), room.ends()).peekable();
            require(overlapping.peek().is_some(), "a room is missing from its buckets")?;
            require(overlapping.all(|other| other == index), "two rooms overlap")?;
            self.edges(index).iter().try_for_each(|edge| self.validate_edge(index, *edge))?;
            let is_in_order = self.edges(index).is_sorted_by_key(|edge| self.edge_key(*edge));
            require(is_in_order, "a room's edges are out of order")?;
        }
        let mut flooded = self.clone();
        flooded.find_components();
        require(flooded.volumes().len() == self.volumes().len(), "a component is in pieces")
    }

    fn validate_edge(&self, from: u32, edge: u32) -> Checked {
        let is_bridge = edge & BRIDGE != 0;
        require(!is_bridge || ((edge ^ BRIDGE) as usize) < self.bridges.len(), "an edge's bridge does not exist")?;
        let to = self.behind(edge);
        let (other, other_airspace) = self.rooms.get(to as usize).ok_or("an edge leads to no room")?;
        let (room, airspace) = &self.rooms[from as usize];
        require(is_bridge == (airspace != other_airspace), "only a bridge may join two airspaces, and each must")?;
        // A bridge and its way back are added together.
        let back = if is_bridge { edge ^ 1 } else { from };
        require(self.edges(to).contains(&back), "an edge between rooms has no way back")?;
        require(
            self.components[from as usize] == self.components[to as usize],
            "joined rooms are in different components",
        )?;
        let gap = room.ends().0.max(other.ends().0) - room.ends().1.min(other.ends().1);
        require(is_bridge || gap.max(IVec3::ZERO).element_sum() == 1, "an edge joins rooms that share no face")
    }
}
