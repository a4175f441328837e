//! The flight graph: all the airspaces' rooms, less the obstacles, and which rooms meet.

use glam::IVec3;

use super::lattice::corners;
use super::{Air, Lattice, Room};
use crate::base::math::{self, Vec3};
use crate::base::validate::{Checked, require};
use crate::nav::Navigation;
use crate::nav::def::Block;
use crate::nav::obstacle::Obstacle;

/// The side of a bucket, in samples. Less makes shorter lists of rooms, and lists a large room more often.
const BUCKET: i32 = 16;
/// The longest bridge between two airspaces, in spacings. More joins airspaces across a gap that was meant to part them.
const BRIDGE_REACH: f32 = 1.75;
/// The longest bridge that stays inside the airspaces, in spacings. A wall between two takes a plane of samples from each.
const COVERED_BRIDGE_REACH: f32 = 3.5;
/// In how many steps a long bridge is checked for staying inside the airspaces. With fewer, a gap may be missed.
const COVER_STEPS: u32 = 8;
/// How far outside an airspace a point still counts as inside, in metres. This absorbs rounding.
const COVER_TOLERANCE: f32 = 1e-3;
/// How many times a bridge's end is projected to and fro between its two rooms. More only helps turned airspaces.
const PROJECTIONS: u32 = 3;
/// How far paths keep from an obstacle along the lattice's axes, in radii. The obstacle's sides are grown by one radius
/// along its own axes, which reaches up to √2 radii along the lattice's.
const OBSTACLE_CLEARANCE: f32 = 1.5;
/// Added to an obstacle's clearance, in spacings, so that rounding keeps no sample that just touches.
const OBSTACLE_TOLERANCE: f32 = 1e-3;
/// Set in an edge that is a bridge's index, and not a room's.
pub(super) const BRIDGE: u32 = 1 << 31;

/// Many lists of indices, end to end in one array.
#[derive(Debug, Default)]
pub(super) struct IndexLists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl IndexLists {
    fn new(count: usize, mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.sort_unstable();
        pairs.dedup();
        let mut starts = vec![0; count + 1];
        for (list, _) in &pairs {
            starts[*list as usize + 1] += 1;
        }
        for list in 0..count {
            starts[list + 1] += starts[list];
        }
        Self { starts, items: pairs.iter().map(|(_, item)| *item).collect() }
    }

    pub(super) fn get(&self, list: u32) -> &[u32] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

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

#[derive(Debug, Default)]
pub(in crate::nav) struct FlightGraph {
    pub(super) lattices: Vec<Lattice>,
    pub(super) blocks: Vec<Block>,
    /// Every room, with the index of its airspace.
    pub(super) rooms: Vec<(Room, u16)>,
    /// By airspace: the rooms in each bucket.
    buckets: Vec<IndexLists>,
    /// By room: the rooms that it shares a face with, and then its bridges.
    pub(super) edges: IndexLists,
    pub(super) bridges: Vec<Bridge>,
    /// By room: its connected component, named by the component's first room.
    pub(super) components: Vec<u32>,
}

fn buckets(size: IVec3, (min, max): (IVec3, IVec3)) -> impl Iterator<Item = u32> {
    let counts = (size + (BUCKET - 1)) / BUCKET;
    let low = min.max(IVec3::ZERO) / BUCKET;
    let high = max.min(size - 1) / BUCKET;
    let rows = (low.z..high.z + 1).flat_map(move |z| (low.y..high.y + 1).map(move |y| (z * counts.y + y) * counts.x));
    rows.flat_map(move |row| (low.x..high.x + 1).map(move |x| (row + x) as u32))
}

impl Navigation {
    /// The boxes that a flyer's middle can be in, for drawing. Bits 0, 1 and 2 of a corner's place choose its side along each
    /// of the box's axes.
    pub fn rooms(&self) -> impl ExactSizeIterator<Item = [[f32; 3]; 8]> + '_ {
        self.flight_graph.rooms.iter().map(|(room, airspace)| {
            let lattice = &self.flight_graph.lattices[usize::from(*airspace)];
            let (min, max) = room.bounds();
            corners(min - 0.5, max + 0.5).map(|corner| self.def.space.point_out(lattice.world(corner)))
        })
    }
}

impl FlightGraph {
    pub(in crate::nav) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub(in crate::nav) fn new(navigation: &Navigation) -> Self {
        let blocks =
            navigation.obstacles.by_id.values().map(Obstacle::block).filter(|_| !navigation.def.airspaces.is_empty());
        Self::with_obstacles(navigation, blocks.collect())
    }

    /// The graph with only these obstacles.
    pub(super) fn with_obstacles(navigation: &Navigation, blocks: Vec<Block>) -> Self {
        let def = &navigation.def;
        let mut graph = Self { blocks, ..Self::default() };
        graph.lattices = def.airspaces.iter().filter_map(|airspace| Lattice::new(airspace, &def.space).ok()).collect();
        for ((lattice, baked), airspace) in graph.lattices.iter().zip(navigation.rooms.iter()).zip(0..) {
            let mut rooms = baked.clone();
            for block in &graph.blocks {
                let around = corners(-block.half, block.half).map(|corner| block.world(corner));
                let clearance = lattice.clearance(OBSTACLE_CLEARANCE * def.flight_radius) + OBSTACLE_TOLERANCE;
                if let Some(samples) = lattice.samples(around, clearance) {
                    for room in std::mem::take(&mut rooms) {
                        room.subtract(samples, &mut rooms);
                    }
                }
            }
            let numbered = rooms.iter().zip(graph.rooms.len() as u32..);
            let pairs =
                numbered.flat_map(|(room, at)| buckets(lattice.size, room.ends()).map(move |bucket| (bucket, at)));
            let count = ((lattice.size + (BUCKET - 1)) / BUCKET).element_product() as usize;
            graph.buckets.push(IndexLists::new(count, pairs.collect()));
            graph.rooms.extend(rooms.into_iter().map(|room| (room, airspace)));
        }
        graph.join(navigation);
        graph.find_components();
        graph
    }

    /// The rooms of an airspace that have any of these samples, perhaps more than once.
    pub(super) fn rooms_in(&self, airspace: usize, (low, high): (IVec3, IVec3)) -> impl Iterator<Item = u32> {
        let near = buckets(self.lattices[airspace].size, (low, high))
            .flat_map(move |bucket| self.buckets[airspace].get(bucket))
            .copied();
        near.filter(move |room| {
            let (min, max) = self.rooms[*room as usize].0.ends();
            min.cmple(high).all() && max.cmpge(low).all()
        })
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

    fn join(&mut self, navigation: &Navigation) {
        let mut edges = Vec::new();
        let mut bridges = Vec::new();
        let mut near = Vec::new();
        for (&(room, airspace), at) in self.rooms.iter().zip(0..) {
            let (min, max) = room.ends();
            let lattice = &self.lattices[usize::from(airspace)];
            for axis in (0..3).filter(|axis| max[*axis] + 1 < lattice.size[*axis]) {
                let mut low = min;
                let mut high = max;
                low[axis] = max[axis] + 1;
                high[axis] = max[axis] + 1;
                edges.extend(self.rooms_in(airspace.into(), (low, high)).flat_map(|other| [(at, other), (other, at)]));
            }
            let around = corners(min.as_vec3(), max.as_vec3()).map(|corner| lattice.world(corner));
            for (other_airspace, other) in self.lattices.iter().enumerate().skip(usize::from(airspace) + 1) {
                let spacing = math::max(lattice.spacing, other.spacing);
                if let Some(samples) = other.samples(around, COVERED_BRIDGE_REACH * spacing / other.spacing) {
                    near.extend(self.rooms_in(other_airspace, samples));
                }
                near.sort_unstable();
                near.dedup();
                for other in near.drain(..) {
                    let Some((from, to)) = self.bridge([at, other], &around, spacing, Air { navigation, graph: self })
                    else {
                        continue;
                    };
                    edges.extend([(at, BRIDGE | bridges.len() as u32), (other, BRIDGE | (bridges.len() as u32 + 1))]);
                    bridges.extend([Bridge { room: other, from, to }, Bridge { room: at, from: to, to: from }]);
                }
            }
        }
        self.edges = IndexLists::new(self.rooms.len(), edges);
        self.bridges = bridges;
    }

    /// A clear line between two rooms. The middle of where they are near is tried first, and then the corners.
    fn bridge(&self, [one, other]: [u32; 2], around: &[Vec3; 8], spacing: f32, air: Air<'_>) -> Option<(Vec3, Vec3)> {
        let settle =
            |point: Vec3| (0..PROJECTIONS).fold(point, |point, _| self.nearest(one, self.nearest(other, point)));
        let tries = around.map(settle);
        let middle = settle(tries.iter().sum::<Vec3>() / 8.0);
        let mut lines = [middle].into_iter().chain(tries).map(|from| (from, self.nearest(other, from)));
        let is_covered = |point: Vec3| {
            self.lattices
                .iter()
                .any(|lattice| lattice.block.local(point).abs().cmple(lattice.block.half + COVER_TOLERANCE).all())
        };
        let is_near = |from: Vec3, to: Vec3| {
            from.distance(to) <= BRIDGE_REACH * spacing
                || from.distance(to) <= COVERED_BRIDGE_REACH * spacing
                    && (1..COVER_STEPS).all(|step| is_covered(from + (to - from) * (step as f32 / COVER_STEPS as f32)))
        };
        lines.find(|(from, to)| is_near(*from, *to) && air.is_clear(*from, *to, air.radius()))
    }

    fn find_components(&mut self) {
        self.components = vec![u32::MAX; self.rooms.len()];
        let mut pending = Vec::new();
        for seed in 0..self.rooms.len() as u32 {
            pending.push(seed);
            while let Some(room) = pending.pop() {
                if self.components[room as usize] == u32::MAX {
                    self.components[room as usize] = seed;
                    pending.extend(self.edges.get(room).iter().map(|edge| self.behind(*edge)));
                }
            }
        }
    }

    /// The volume of each component, and a point in it.
    pub(in crate::nav) fn volumes(&self) -> Vec<(f32, Vec3)> {
        let mut found = std::collections::BTreeMap::new();
        for ((room, airspace), component) in self.rooms.iter().zip(&self.components) {
            let lattice = &self.lattices[usize::from(*airspace)];
            let (min, max) = room.bounds();
            let (volume, _) = found.entry(component).or_insert((0.0, lattice.world(min.midpoint(max))));
            *volume += ((max - min + 1.0) * lattice.spacing).element_product();
        }
        found.into_values().collect()
    }

    pub(in crate::nav) fn validate(&self) -> Checked {
        require(self.buckets.len() == self.lattices.len(), "an airspace has no buckets")?;
        let is_complete = self.components.len() == self.rooms.len() && self.edges.starts.len() == self.rooms.len() + 1;
        require(is_complete, "a room has no component or no list of edges")?;
        for (&(room, airspace), index) in self.rooms.iter().zip(0..) {
            let lattice = self.lattices.get(usize::from(airspace));
            require(lattice.is_some_and(|lattice| lattice.holds(&room)), "a room is outside its airspace")?;
            let mut overlapping = self.rooms_in(airspace.into(), room.ends()).peekable();
            require(overlapping.peek().is_some(), "a room is missing from its buckets")?;
            require(overlapping.all(|other| other == index), "two rooms overlap")?;
            require(self.edges.get(index).is_sorted(), "a room's bridges are not after its other edges")?;
            for &edge in self.edges.get(index) {
                self.validate_edge(index, edge)?;
            }
        }
        Ok(())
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
        require(self.edges.get(to).binary_search(&back).is_ok(), "an edge between rooms has no way back")?;
        require(
            self.components[from as usize] == self.components[to as usize],
            "joined rooms are in different components",
        )?;
        let gap = room.ends().0.max(other.ends().0) - room.ends().1.min(other.ends().1);
        require(is_bridge || gap.max(IVec3::ZERO).element_sum() == 1, "an edge joins rooms that share no face")
    }

    pub(in crate::nav) fn blocks_hash(&self) -> u64 {
        crate::base::hash::hash(&self.blocks)
    }

    pub(in crate::nav) fn room_count(&self) -> usize {
        self.rooms.len()
    }
}
