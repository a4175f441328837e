//! The flight graph as it is while doors stand open. A door's obstacle keeps the navmesh out of its doorway for good,
//! but keeps flyers out only while the door is shut.

use std::sync::Arc;

use super::FlightGraph;
use crate::base::math::Vec3;
use crate::collision::crosses;
use crate::nav::Navigation;

/// A door's obstacle is the oldest that is between the door's two sides, this many metres above the floor. Less could
/// pick a sill, and more could miss a low hatch.
const KNEE: f32 = 0.5;

/// A cache of the flight graph without the open doors' obstacles, since building the graph again is slow.
#[derive(Debug, Default)]
pub(crate) struct OpenDoors {
    /// The devices that were open at the last update.
    doors: Vec<usize>,
    /// The graph with every door shut, at the last update.
    shut: Arc<FlightGraph>,
    /// The graph with the open doors clear, unless no open door has an obstacle.
    pub(in crate::nav) graph: Option<FlightGraph>,
}

impl OpenDoors {
    /// `open` lists the devices that are open doors, in order.
    pub(crate) fn update(&mut self, navigation: &Navigation, open: impl Iterator<Item = usize> + Clone) {
        if Arc::ptr_eq(&self.shut, &navigation.flight_graph) && open.clone().eq(self.doors.iter().copied()) {
            return;
        }
        self.shut = navigation.flight_graph.clone();
        self.doors.clear();
        self.doors.extend(open);

        let all = navigation.flight_graph.blocks();
        let doors = self.doors.iter().filter_map(|door| navigation.devices().get(*door));
        let obstacles: Vec<usize> = doors
            .filter_map(|door| {
                let [from, to] = [0, 1].map(|side| door.stops[side].landing + Vec3::Y * KNEE);
                all.iter().position(|block| crosses(block.local(from), block.local(to), -block.half, block.half))
            })
            .collect();
        let rest = all.iter().enumerate().filter(|(at, _)| !obstacles.contains(at)).map(|(_, block)| *block);
        self.graph = (!obstacles.is_empty()).then(|| FlightGraph::with_obstacles(navigation, rest.collect()));
    }
}
