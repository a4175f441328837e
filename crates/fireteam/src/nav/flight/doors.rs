//! The flight graph as it is while doors stand open. A door's obstacle keeps the navmesh out of its doorway for good,
//! but keeps flyers out only while the door is shut.

use std::sync::Arc;

use super::FlightGraph;
use super::cuts::Cuts;
use crate::base::math::Vec3;
use crate::collision::crosses;
use crate::nav::Navigation;

/// A door's obstacle is the oldest that is between the door's two sides, this many metres above the floor. Less could
/// pick a sill, and more could miss a low hatch.
const KNEE: f32 = 0.5;

/// Copies of the flight graphs without the open doors' obstacles. They are kept, and follow each change.
#[derive(Debug, Default)]
pub(crate) struct OpenDoors {
    /// The devices that were open at the last update.
    doors: Vec<usize>,
    /// The cuts with every door shut, at the last update.
    shut: Option<Arc<Cuts>>,
    graphs: Vec<FlightGraph>,
    /// Whether any open door has an obstacle. If none has, the copies are out of date.
    is_in_use: bool,
}

impl OpenDoors {
    pub(super) fn graph(&self, size: usize) -> Option<&FlightGraph> {
        self.graphs.get(size).filter(|_| self.is_in_use)
    }

    /// Whether it is up to date. `open` lists the devices that are open doors, in order.
    pub(crate) fn is_for(&self, navigation: &Navigation, open: impl Iterator<Item = usize>) -> bool {
        let is_same = self.shut.as_ref().is_some_and(|shut| Arc::ptr_eq(shut, &navigation.air.smallest().cuts));
        is_same && open.eq(self.doors.iter().copied())
    }

    pub(crate) fn update(&mut self, navigation: &Navigation, open: impl Iterator<Item = usize> + Clone) {
        if self.is_for(navigation, open.clone()) {
            return;
        }
        let own = navigation.air.smallest();
        self.shut = Some(own.cuts.clone());
        self.doors.clear();
        self.doors.extend(open);

        let all = &own.cuts.blocks;
        let doors = self.doors.iter().filter_map(|door| navigation.devices().get(*door));
        let obstacles: Vec<usize> = doors
            .filter_map(|door| {
                let [from, to] = [0, 1].map(|side| door.stops[side].landing + Vec3::Y * KNEE);
                all.iter().position(|block| crosses(block.local(from), block.local(to), -block.half, block.half))
            })
            .collect();
        let rest = all.iter().enumerate().filter(|(at, _)| !obstacles.contains(at)).map(|(_, block)| *block);
        self.is_in_use = !obstacles.is_empty();
        if !self.graphs.first().is_some_and(|graph| Arc::ptr_eq(&graph.baked, &own.baked)) {
            self.graphs.clear();
        }
        if !self.is_in_use {
            return;
        }
        if self.graphs.is_empty() {
            self.graphs.extend(navigation.air.graphs.iter().map(|graph| FlightGraph::clone(graph)));
        }
        let cuts = Cuts::new(rest.collect(), own.cuts.patches.clone(), own.cuts.edits.clone());
        self.graphs.iter_mut().for_each(|graph| graph.follow(&cuts));
    }
}
