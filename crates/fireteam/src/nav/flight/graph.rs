//! All the airspaces' rooms, less the obstacles, and which of them meet.

use glam::IVec3;

use super::lattice::corners;
use super::{Air, Lattice, Room};
use crate::base::math::{self, Vec3};
use crate::nav::Navigation;
use crate::nav::def::Block;

/// The side of a bucket, in samples.
const BUCKET: i32 = 16;
/// How many spacings a sample reaches into another airspace, and how many where the two leave no gap. A wall between them
/// takes a layer of samples from each.
const REACH: (f32, f32) = (1.75, 3.5);
/// Set in a door that is a bridge's index, and not a room's.
pub(super) const BRIDGE: u32 = 1 << 31;

/// A list for each of some things.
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
        pairs.iter().for_each(|(list, _)| starts[*list as usize + 1] += 1);
        (0..count).for_each(|list| starts[list + 1] += starts[list]);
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
    /// Each with its airspace.
    pub(super) rooms: Vec<(Room, u16)>,
    /// By airspace: the rooms in each bucket.
    buckets: Vec<IndexLists>,
    /// By room: the rooms that it shares a face with, and its bridges.
    pub(super) edges: IndexLists,
    pub(super) bridges: Vec<Bridge>,
    /// By room: which connected part it is in.
    pub(super) components: Vec<u32>,
}

fn buckets(size: IVec3, (min, max): (IVec3, IVec3)) -> impl Iterator<Item = u32> {
    let (counts, low, high) =
        ((size + (BUCKET - 1)) / BUCKET, min.max(IVec3::ZERO) / BUCKET, max.min(size - 1) / BUCKET);
    let rows = (low.z..high.z + 1).flat_map(move |z| (low.y..high.y + 1).map(move |y| (z * counts.y + y) * counts.x));
    rows.flat_map(move |row| (low.x..high.x + 1).map(move |x| (row + x) as u32))
}

impl Navigation {
    /// The boxes that a flyer's middle can be in, for drawing. Bits 0, 1 and 2 of a corner's place choose its side along each
    /// of the box's axes.
    pub fn rooms(&self) -> impl ExactSizeIterator<Item = [[f32; 3]; 8]> + '_ {
        self.flight_graph.rooms.iter().map(|(room, airspace)| {
            let (lattice, (min, max)) = (&self.flight_graph.lattices[usize::from(*airspace)], room.bounds());
            corners(min - 0.5, max + 0.5).map(|corner| self.def.space.point_out(lattice.world(corner)))
        })
    }
}

impl FlightGraph {
    pub(in crate::nav) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub(in crate::nav) fn new(navigation: &Navigation) -> Self {
        let blocks = navigation.obstacles.blocks.values().copied().filter(|_| !navigation.def.airspaces.is_empty());
        Self::with_obstacles(navigation, blocks.collect())
    }

    /// The same with only these obstacles.
    pub(super) fn with_obstacles(navigation: &Navigation, blocks: Vec<Block>) -> Self {
        let (def, mut graph) = (&navigation.def, Self { blocks, ..Self::default() });
        graph.lattices = def.airspaces.iter().filter_map(|airspace| Lattice::new(airspace, &def.space).ok()).collect();
        for ((lattice, baked), airspace) in graph.lattices.iter().zip(navigation.rooms.iter()).zip(0..) {
            let mut rooms = baked.clone();
            for block in &graph.blocks {
                let around = corners(-block.half, block.half).map(|corner| block.world(corner));
                // Its sides are grown by the radius along its own axes, which reaches further along the lattice's.
                if let Some(samples) = lattice.samples(around, lattice.clearance(1.5 * def.flight_radius) + 1e-3) {
                    std::mem::take(&mut rooms).iter().for_each(|room| room.subtract(samples, &mut rooms));
                }
            }
            let pairs = rooms
                .iter()
                .zip(graph.rooms.len() as u32..)
                .flat_map(|(room, at)| buckets(lattice.size, room.ends()).map(move |bucket| (bucket, at)));
            graph.buckets.push(IndexLists::new(
                ((lattice.size + (BUCKET - 1)) / BUCKET).element_product() as usize,
                pairs.collect(),
            ));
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

    /// The room that a door leads to.
    #[inline]
    pub(super) fn behind(&self, edge: u32) -> u32 {
        if edge & BRIDGE == 0 { edge } else { self.bridges[(edge ^ BRIDGE) as usize].room }
    }

    /// The point of a room that is nearest to another.
    pub(super) fn nearest(&self, room: u32, point: Vec3) -> Vec3 {
        let (room, airspace) = &self.rooms[room as usize];
        let lattice = &self.lattices[usize::from(*airspace)];
        lattice.world(room.nearest(lattice.local(point)))
    }

    fn join(&mut self, navigation: &Navigation) {
        let (mut edges, mut bridges, mut near) = (Vec::new(), Vec::new(), Vec::new());
        for (&(room, airspace), at) in self.rooms.iter().zip(0..) {
            let ((min, max), lattice) = (room.ends(), &self.lattices[usize::from(airspace)]);
            for axis in (0..3).filter(|axis| max[*axis] + 1 < lattice.size[*axis]) {
                let (mut low, mut high) = (min, max);
                (low[axis], high[axis]) = (max[axis] + 1, max[axis] + 1);
                edges.extend(self.rooms_in(airspace.into(), (low, high)).flat_map(|other| [(at, other), (other, at)]));
            }
            let around = corners(min.as_vec3(), max.as_vec3()).map(|corner| lattice.world(corner));
            for (other_airspace, other) in self.lattices.iter().enumerate().skip(usize::from(airspace) + 1) {
                let spacing = math::max(lattice.spacing, other.spacing);
                near.extend(
                    other
                        .samples(around, REACH.1 * spacing / other.spacing)
                        .into_iter()
                        .flat_map(|samples| self.rooms_in(other_airspace, samples)),
                );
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
        (self.edges, self.bridges) = (IndexLists::new(self.rooms.len(), edges), bridges);
    }

    /// Tries the middle of where two rooms are near, and then its corners.
    fn bridge(&self, [one, other]: [u32; 2], around: &[Vec3; 8], spacing: f32, air: Air<'_>) -> Option<(Vec3, Vec3)> {
        let settle = |point: Vec3| (0..3).fold(point, |point, _| self.nearest(one, self.nearest(other, point)));
        let tries = around.map(settle);
        let middle = settle(tries.iter().sum::<Vec3>() / 8.0);
        let mut lines = [middle].into_iter().chain(tries).map(|from| (from, self.nearest(other, from)));
        let is_covered = |point: Vec3| {
            self.lattices.iter().any(|lattice| lattice.block.local(point).abs().cmple(lattice.block.half + 1e-3).all())
        };
        let is_near = |from: Vec3, to: Vec3| {
            from.distance(to) <= REACH.0 * spacing
                || from.distance(to) <= REACH.1 * spacing
                    && (1..8).all(|step| is_covered(from + (to - from) * (step as f32 / 8.0)))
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

    /// The volume of each connected part, and a point in it.
    pub(in crate::nav) fn volumes(&self) -> Vec<(f32, Vec3)> {
        let mut found = std::collections::BTreeMap::new();
        for ((room, airspace), component) in self.rooms.iter().zip(&self.components) {
            let (lattice, (min, max)) = (&self.lattices[usize::from(*airspace)], room.bounds());
            found.entry(component).or_insert((0.0, lattice.world(min.midpoint(max)))).0 +=
                ((max - min + 1.0) * lattice.spacing).element_product();
        }
        found.into_values().collect()
    }

    pub(in crate::nav) fn blocks_hash(&self) -> u64 {
        crate::base::hash::hash(&self.blocks)
    }

    pub(in crate::nav) fn room_count(&self) -> usize {
        self.rooms.len()
    }
}
