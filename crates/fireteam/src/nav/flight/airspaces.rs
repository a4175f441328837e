//! A navigation's flight graphs, one for each size of flyer, and keeping them in step with its obstacles and its level.

use std::sync::Arc;

use super::cuts::{Cuts, PATCH, Patches, patch_samples};
use super::graph::Baked;
use super::lattice::corners;
use super::{FlightGraph, Lattice, Room};
use crate::base::validate::Checked;
use crate::collision::Bounds;
use crate::nav::def::Block;
use crate::nav::edits::Edits;
use crate::nav::geometry::Geometry;
use crate::nav::obstacle::Obstacle;
use crate::nav::{BakeDef, Navigation};

#[derive(Clone)]
pub(in crate::nav) struct Airspaces {
    /// From the smallest flyer's up. There is always one, and all have the same cuts.
    pub(super) graphs: Vec<Arc<FlightGraph>>,
}

impl Airspaces {
    /// `rooms` is by size and then by airspace.
    pub(in crate::nav) fn new(
        def: &BakeDef,
        rooms: &[Vec<Room>],
        geometry: &Arc<Geometry>,
        edits: &Arc<Edits>,
    ) -> Self {
        let rooms =
            Arc::new(Vec::from_iter(rooms.iter().map(|rooms| rooms.iter().flat_map(Room::in_blocks).collect())));
        let cuts = Cuts::new(Vec::new(), Arc::default(), edits.clone());
        let graph = |(size, radius): (usize, f32)| {
            let baked = Baked { geometry: geometry.clone(), rooms: rooms.clone(), size, buckets: Default::default() };
            Arc::new(FlightGraph::new(radius, Lattice::all(def), baked, cuts.clone()))
        };
        Self { graphs: def.flight_sizes().enumerate().map(graph).collect() }
    }

    pub(in crate::nav) fn smallest(&self) -> &FlightGraph {
        &self.graphs[0]
    }

    pub(in crate::nav) fn baked_rooms(&self) -> &[Vec<Room>] {
        &self.smallest().baked.rooms
    }

    /// The obstacles that have been cut out.
    pub(in crate::nav) fn blocks(&self) -> &[Block] {
        &self.smallest().cuts.blocks
    }

    pub(in crate::nav) fn patches(&self) -> &Arc<Patches> {
        &self.smallest().cuts.patches
    }

    pub(in crate::nav) fn hash(&self) -> u64 {
        self.smallest().cuts.hash
    }

    /// Whether patches from a file are safe to use.
    pub(in crate::nav) fn can_take(&self, patches: &Patches) -> bool {
        patches.iter().all(|(&(airspace, place), patch)| {
            let Some(lattice) = self.smallest().lattices.get(usize::from(airspace)) else { return false };
            let (first, last) = patch_samples(lattice, place);
            let is_inside = |room: &Room| {
                lattice.holds(room) && room.ends().0.cmpge(first).all() && room.ends().1.cmple(last).all()
            };
            first.cmple(last).all()
                && patch.rooms.len() == self.graphs.len()
                && patch.rooms.iter().flatten().all(is_inside)
        })
    }

    pub(in crate::nav) fn validate(&self) -> Checked {
        self.graphs.iter().try_for_each(|graph| graph.validate())
    }
}

impl Navigation {
    /// The boxes that the smallest flyer's middle can be in, for drawing. Bits 0, 1 and 2 of a corner's place choose its side along
    /// each of the box's axes.
    pub fn rooms(&self) -> impl ExactSizeIterator<Item = [[f32; 3]; 8]> + '_ {
        let graph = self.air.smallest();
        graph.sorted_rooms().into_iter().map(|room| {
            let (min, max) = graph.rooms[room as usize].0.bounds();
            corners(min - 0.5, max + 0.5).map(|corner| self.def.space.point_out(graph.lattice_of(room).world(corner)))
        })
    }

    /// Gives the air these obstacles and patches, and the level as it is now.
    pub(in crate::nav) fn cut_air(&mut self, blocks: Vec<Block>, patches: Arc<Patches>) {
        if self.def.airspaces.is_empty() {
            return;
        }
        let cuts = Cuts::new(blocks, patches, self.edits.clone());
        let graph = self.air.smallest();
        let changed = Vec::from_iter(graph.cuts.differences(&cuts).bounds(&graph.lattices));
        self.note_change().add_air(changed);
        self.air.graphs.iter_mut().for_each(|graph| Arc::make_mut(graph).follow(&cuts));
    }

    pub(in crate::nav) fn cut_obstacles_from_air(&mut self) {
        self.obstacles.is_flight_graph_dirty = false;
        self.cut_air(self.obstacles.by_id.values().map(Obstacle::block).collect(), self.air.patches().clone());
    }

    /// Joins the airspaces up afresh, as the settings have them now.
    pub(in crate::nav) fn move_airspaces(&mut self) {
        let new = Airspaces::new(&self.def, self.air.baked_rooms(), &self.geometry, &self.edits);
        let old = std::mem::replace(&mut self.air, new);
        self.cut_air(old.blocks().to_vec(), old.patches().clone());
    }

    /// Has the air follow a change to the triangles in these boxes: its casts now, and its rooms as the queue gets to them.
    pub(in crate::nav) fn mark_air_dirty(&mut self, changed: &[Bounds]) {
        let radius = self.air.graphs[self.air.graphs.len() - 1].radius;
        for (lattice, airspace) in self.air.smallest().lattices.iter().zip(0..) {
            let near = changed
                .iter()
                .filter_map(|[min, max]| lattice.samples(corners(*min, *max), lattice.clearance(radius) + 0.5));
            for [first, last] in
                near.map(|(min, max)| [min, max].map(|end| (end / PATCH).to_array().map(|at| at as u16)))
            {
                let rows = (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |y| (x, y)));
                let places = rows.flat_map(|(x, y)| (first[2]..=last[2]).map(move |z| [x, y, z]));
                self.obstacles.dirty_air.extend(places.map(|place| (airspace, place)));
            }
        }
        self.cut_air(self.air.blocks().to_vec(), self.air.patches().clone());
    }

    /// Cuts out the obstacles as they are now, and voxelises up to this many of the blocks whose triangles have changed.
    #[cfg(feature = "bake")]
    pub(in crate::nav) fn rebuild_air(&mut self, count: usize) {
        if self.obstacles.is_flight_graph_dirty && count > 0 {
            self.cut_obstacles_from_air();
        }
        let keys = Vec::from_iter(std::iter::from_fn(|| self.obstacles.dirty_air.pop_first()).take(count));
        if keys.is_empty() {
            return;
        }
        let mut patches = Patches::clone(self.air.patches());
        for (key, patch) in keys.iter().zip(crate::nav::navigation::map_jobs(&keys, |key| self.patch(*key))) {
            match patch {
                Some(patch) => patches.insert(*key, Arc::new(patch)),
                None => patches.remove(key),
            };
        }
        self.cut_air(self.air.blocks().to_vec(), Arc::new(patches));
    }

    /// A block's rooms, unless its triangles are as they were baked.
    #[cfg(feature = "bake")]
    fn patch(&self, (airspace, place): super::PatchKey) -> Option<super::Patch> {
        let lattice = self.air.smallest().lattices.get(usize::from(airspace))?;
        let samples @ (first, last) = patch_samples(lattice, place);
        let margin = lattice.clearance(self.air.graphs.last()?.radius) + 0.5;
        (first.cmple(last).all() && self.level().is_edited(lattice.bounds(samples, margin))).then(|| {
            let voxelise =
                |radius| super::voxelise(lattice, samples, radius, self.level(), self.geometry.voxels.as_ref());
            let rooms = Vec::from_iter(self.def.flight_sizes().map(voxelise));
            super::Patch { hash: crate::base::hash::hash(&rooms), rooms }
        })
    }
}
