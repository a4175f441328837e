//! Adds rooms to a flight graph and removes them, with their edges, their bridges and their components.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{BRIDGE, Bridge, NEW, UNUSED};
use super::lattice::corners;
use super::{Air, FlightGraph, Room};
use crate::base::math::{self, Vec3};

/// The longest bridge between two airspaces, in spacings. More joins airspaces across a gap that was meant to part them.
const BRIDGE_REACH: f32 = 1.75;
/// The longest bridge that stays inside the airspaces, in spacings. A wall between two takes a plane of samples from each.
pub(super) const COVERED_BRIDGE_REACH: f32 = 3.5;
/// In how many steps a long bridge is checked for staying inside the airspaces. With fewer, a gap may be missed.
const COVER_STEPS: u32 = 8;
/// How far outside an airspace a point still counts as inside, in metres. This absorbs rounding.
const COVER_TOLERANCE: f32 = 1e-3;
/// How many times a bridge's end is projected to and fro between its two rooms. More only helps turned airspaces.
const PROJECTIONS: u32 = 3;
/// How much further than a bridge can reach its far room is looked for, in spacings. This absorbs rounding.
const SEARCH_SLACK: f32 = 0.01;

impl FlightGraph {
    /// Takes out some rooms and puts in others. Its time is that of their neighbourhood, unless they part or join components.
    pub(super) fn replace_rooms(&mut self, old: &BTreeSet<u32>, new: Vec<(Room, u16)>) {
        let groups_before = self.local_groups(old.iter().copied());
        old.iter().for_each(|room| self.remove_room(*room));
        let added = self.add_rooms(new);
        let kept = groups_before.iter().filter(|(room, _)| !old.contains(room));

        // Those that were joined by the old rooms must still be, and the new rooms must join nothing that was apart.
        let keeps_together = |groups: &BTreeMap<u32, u32>| {
            let mut successors = BTreeMap::new();
            kept.clone().all(|(room, before)| {
                groups.get(room).is_some_and(|now| *successors.entry(before).or_insert(now) == now)
            })
        };
        let mut groups = self.local_groups(added.iter().copied());
        if !keeps_together(&groups) {
            groups = self.local_groups(added.iter().chain(kept.clone().map(|(room, _)| room)).copied());
        }
        let is_unparted = keeps_together(&groups);
        let mut labels = BTreeMap::new();
        let mut labelled = groups.iter().map(|(room, group)| (group, self.components[*room as usize]));
        let is_unmerged =
            labelled.all(|(group, label)| label == NEW || *labels.entry(*group).or_insert(label) == label);
        if !is_unparted || !is_unmerged || self.next_component > NEW / 2 {
            return self.find_components();
        }
        for room in added {
            self.components[room as usize] = *labels.entry(groups[&room]).or_insert_with(|| {
                self.next_component += 1;
                self.next_component
            });
        }
    }

    /// Some rooms and their neighbours, each with a name for the set that it is joined to by way of those rooms.
    fn local_groups(&self, rooms: impl Iterator<Item = u32>) -> BTreeMap<u32, u32> {
        let rooms = BTreeSet::from_iter(rooms);
        let mut groups = BTreeMap::new();
        for &seed in &rooms {
            let mut pending = vec![seed];
            while let Some(room) = pending.pop() {
                if let std::collections::btree_map::Entry::Vacant(entry) = groups.entry(room) {
                    entry.insert(seed);
                    let neighbours = self.edges(room).iter().map(|edge| self.behind(*edge));
                    pending.extend(neighbours.filter(|other| rooms.contains(&room) || rooms.contains(other)));
                }
            }
        }
        groups
    }

    fn remove_room(&mut self, room: u32) {
        for edge in std::mem::take(&mut self.edges[room as usize]) {
            let back = if edge & BRIDGE == 0 { room } else { edge ^ 1 };
            let other = self.behind(edge);
            self.edges[other as usize].retain(|edge| *edge != back);
            if edge & BRIDGE != 0 {
                self.unused_bridges.push((edge ^ BRIDGE) & !1);
            }
        }
        let (samples, airspace) = self.rooms[room as usize];
        self.buckets[usize::from(airspace)].remove(room, samples.ends());
        self.components[room as usize] = UNUSED;
        self.unused_rooms.push(room);
    }

    /// Returns their indices. Their components are left as [`NEW`].
    pub(super) fn add_rooms(&mut self, rooms: Vec<(Room, u16)>) -> Vec<u32> {
        let has_old_rooms = self.room_count() > 0;
        let added = Vec::from_iter(rooms.into_iter().map(|room| self.insert_room(room)));
        let mut touched = added.clone();
        for &room in &added {
            for other in self.rooms_to_join(room, has_old_rooms) {
                self.join([room, other]);
                touched.push(other);
            }
        }
        touched.sort_unstable();
        touched.dedup();
        for room in touched {
            let mut edges = std::mem::take(&mut self.edges[room as usize]);
            edges.sort_unstable_by_key(|edge| self.edge_key(*edge));
            self.edges[room as usize] = edges;
        }
        added
    }

    pub(super) fn edge_key(&self, edge: u32) -> (u32, (u16, Room)) {
        (edge & BRIDGE, self.key(self.behind(edge)))
    }

    fn insert_room(&mut self, room: (Room, u16)) -> u32 {
        let index = self.unused_rooms.pop().unwrap_or_else(|| {
            self.rooms.push(room);
            self.edges.push(Default::default());
            self.components.push(UNUSED);
            self.rooms.len() as u32 - 1
        });
        self.rooms[index as usize] = room;
        self.components[index as usize] = NEW;
        self.buckets[usize::from(room.1)].insert(index, room.0.ends());
        index
    }

    /// The rooms that share a face with a new one, and those of other airspaces that are near it. Of two new rooms, only one
    /// lists the other.
    fn rooms_to_join(&self, room: u32, has_old_rooms: bool) -> Vec<u32> {
        let (samples, airspace) = self.rooms[room as usize];
        let (min, max) = samples.ends();
        let is_old = |other: &u32| self.components[*other as usize] != NEW;
        let mut found = Vec::new();
        for axis in 0..3 {
            let beside = |plane: i32| {
                let (mut low, mut high) = (min, max);
                (low[axis], high[axis]) = (plane, plane);
                self.rooms_in(airspace.into(), (low, high))
            };
            found.extend(beside(max[axis] + 1));
            if has_old_rooms {
                found.extend(beside(min[axis] - 1).filter(is_old));
            }
        }
        let around = self.corners_of(room);
        for (at, other) in self.lattices.iter().enumerate().filter(|(at, _)| *at != usize::from(airspace)) {
            let reach = COVERED_BRIDGE_REACH * math::max(self.lattice_of(room).spacing, other.spacing) / other.spacing;
            let near = other.samples(around, reach + SEARCH_SLACK).into_iter().flat_map(|near| self.rooms_in(at, near));
            found.extend(near.filter(|other| at > usize::from(airspace) || is_old(other)));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn corners_of(&self, room: u32) -> [Vec3; 8] {
        let (min, max) = self.rooms[room as usize].0.bounds();
        corners(min, max).map(|corner| self.lattice_of(room).world(corner))
    }

    fn join(&mut self, mut pair: [u32; 2]) {
        pair.sort_unstable_by_key(|room| self.key(*room));
        let [one, other] = pair;
        let mut edges = [other, one];
        if self.key(one).0 != self.key(other).0 {
            let spacing = math::max(self.lattice_of(one).spacing, self.lattice_of(other).spacing);
            let Some((from, to)) = self.bridge(pair, spacing) else { return };
            let both_ways = [Bridge { room: other, from, to }, Bridge { room: one, from: to, to: from }];
            let first = self.unused_bridges.pop().unwrap_or_else(|| {
                self.bridges.extend(both_ways);
                self.bridges.len() as u32 - 2
            });
            self.bridges[first as usize..][..2].copy_from_slice(&both_ways);
            edges = [BRIDGE | first, BRIDGE | (first + 1)];
        }
        self.edges[one as usize].push(edges[0]);
        self.edges[other as usize].push(edges[1]);
    }

    /// A clear line between two rooms. The middle of where they are near is tried first, and then the corners.
    fn bridge(&self, [one, other]: [u32; 2], spacing: f32) -> Option<(Vec3, Vec3)> {
        let settle =
            |point: Vec3| (0..PROJECTIONS).fold(point, |point, _| self.nearest(one, self.nearest(other, point)));
        let tries = self.corners_of(one).map(settle);
        let middle = settle(tries.iter().sum::<Vec3>() / 8.0);
        let mut lines = [middle].into_iter().chain(tries).map(|from| (from, self.nearest(other, from)));
        let is_covered = |point: Vec3| {
            self.lattices
                .iter()
                .any(|lattice| lattice.offset(point).abs().cmple(lattice.half() + COVER_TOLERANCE).all())
        };
        let is_near = |from: Vec3, to: Vec3| {
            from.distance(to) <= BRIDGE_REACH * spacing
                || from.distance(to) <= COVERED_BRIDGE_REACH * spacing
                    && (1..COVER_STEPS).all(|step| is_covered(from + (to - from) * (step as f32 / COVER_STEPS as f32)))
        };
        lines.find(|(from, to)| is_near(*from, *to) && Air { graph: self }.is_clear(*from, *to, self.radius))
    }

    pub(super) fn find_components(&mut self) {
        self.components.iter_mut().filter(|label| **label != UNUSED).for_each(|label| *label = NEW);
        self.next_component = self.rooms.len() as u32;
        let mut pending = Vec::new();
        for seed in 0..self.rooms.len() as u32 {
            pending.push(seed);
            while let Some(room) = pending.pop() {
                if self.components[room as usize] == NEW {
                    self.components[room as usize] = seed;
                    pending.extend(self.edges(room).iter().map(|edge| self.behind(*edge)));
                }
            }
        }
    }
}
