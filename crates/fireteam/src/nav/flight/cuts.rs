//! What is cut out of the baked rooms in play, and how a graph follows that.
//!
//! An obstacle makes a hole in the rooms that it meets. So does a patch, which is a block of samples whose triangles have changed,
//! and which brings rooms of its own. What is left of a room depends only on its holes, and not on the order that they came in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::IVec3;
use serde::{Deserialize, Serialize};

use super::buckets::Buckets;
use super::join::COVERED_BRIDGE_REACH;
use super::lattice::{Samples, corners, overlap};
use super::{FlightGraph, Lattice, Room};
use crate::base::hash::hash;
use crate::base::math;
use crate::collision::Bounds;
use crate::nav::def::Block;
use crate::nav::edits::Edits;

/// The side of a patch, in samples. More takes longer to voxelise, and less cuts open air into more rooms.
pub(super) const PATCH: i32 = 32;
/// How far paths keep from an obstacle along the lattice's axes, in radii. The obstacle's sides are grown by one radius along its
/// own axes, which reaches up to √2 radii along an upright lattice's, and √3 along a tilted one's.
const OBSTACLE_CLEARANCE: [f32; 2] = [1.5, 1.75];
/// Added to an obstacle's clearance, in spacings, so that rounding keeps no sample that just touches.
const OBSTACLE_TOLERANCE: f32 = 1e-3;
/// A room with more holes than this is halved before they are cut. With more, one hole changes pieces that are further from it.
const MAX_HOLES: usize = 3;

/// An airspace, and a block's place in it.
pub(in crate::nav) type PatchKey = (u16, [u16; 3]);
pub(in crate::nav) type Patches = BTreeMap<PatchKey, Arc<Patch>>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::nav) struct Patch {
    pub(super) hash: u64,
    /// By size of flyer.
    pub(super) rooms: Vec<Vec<Room>>,
}

pub(super) fn patch_samples(lattice: &Lattice, place: [u16; 3]) -> Samples {
    let first = IVec3::from(place.map(i32::from)) * PATCH;
    (first, (first + (PATCH - 1)).min(lattice.size - 1))
}

#[derive(Debug)]
pub(super) struct Cuts {
    /// The boxes round the obstacles, oldest first.
    pub(super) blocks: Vec<Block>,
    pub(super) patches: Arc<Patches>,
    /// The level that casts are made against.
    pub(super) edits: Arc<Edits>,
    /// Of the blocks and the patches.
    pub(super) hash: u64,
}

impl Cuts {
    pub(super) fn new(blocks: Vec<Block>, patches: Arc<Patches>, edits: Arc<Edits>) -> Arc<Self> {
        let hash = hash(&(&blocks, Vec::from_iter(patches.iter().map(|(key, patch)| (key, patch.hash)))));
        Arc::new(Self { blocks, patches, edits, hash })
    }

    /// What only one of two states has, or has otherwise.
    pub(super) fn differences(&self, other: &Self) -> Differences {
        let mut differences = Differences::default();
        for (own, other) in [(self, other), (other, self)] {
            let bits = |block: &Block| {
                [block.centre.to_array(), block.half.to_array(), [block.sin, block.cos, 0.0]]
                    .map(|row| row.map(f32::to_bits))
            };
            let shared = BTreeSet::from_iter(other.blocks.iter().map(bits));
            differences.blocks.extend(own.blocks.iter().filter(|block| !shared.contains(&bits(block))));
            if !Arc::ptr_eq(&own.patches, &other.patches) {
                let changed = own
                    .patches
                    .iter()
                    .filter(|(key, patch)| other.patches.get(key).is_none_or(|twin| twin.hash != patch.hash));
                differences.patches.extend(changed.map(|(key, _)| *key));
            }
        }
        if self.edits.hash != other.edits.hash {
            differences.triangles = self.edits.level.differences(&other.edits.level);
        }
        differences
    }
}

#[derive(Default)]
pub(super) struct Differences {
    blocks: Vec<Block>,
    patches: BTreeSet<PatchKey>,
    triangles: Vec<Bounds>,
}

impl Differences {
    /// The boxes in which a straight line may have become clear or blocked.
    fn solids(&self) -> impl Iterator<Item = Bounds> {
        self.blocks.iter().map(|block| block.bounds().into()).chain(self.triangles.iter().copied())
    }

    /// The boxes in which a path may have become better or worse.
    pub(super) fn bounds(&self, lattices: &[Lattice]) -> impl Iterator<Item = Bounds> {
        self.solids().chain(self.patches.iter().map(|&(airspace, place)| {
            let lattice = &lattices[usize::from(airspace)];
            lattice.bounds(patch_samples(lattice, place), 0.5)
        }))
    }
}

impl FlightGraph {
    /// Brings the graph up to date with other cuts.
    pub(super) fn follow(&mut self, cuts: &Arc<Cuts>) {
        let old_cuts = std::mem::replace(&mut self.cuts, cuts.clone());
        let differences = old_cuts.differences(cuts);
        let mut old = BTreeSet::new();
        let mut new = Vec::new();
        for airspace in 0..self.lattices.len() {
            let [before, after] = self.pieces_near(airspace, [&old_cuts, cuts], &differences);
            old.extend(
                before
                    .difference(&after)
                    .filter_map(|room| self.rooms_in(airspace, (room.ends().0, room.ends().0)).next()),
            );
            new.extend(after.difference(&before).map(|room| (*room, airspace as u16)));
        }
        // A room is put in again for its bridges to be found again.
        for room in self.rooms_with_bridges_near(&differences) {
            if old.insert(room) {
                new.push(self.rooms[room as usize]);
            }
        }
        self.replace_rooms(&old, new);
    }

    fn rooms_with_bridges_near(&self, differences: &Differences) -> Vec<u32> {
        let widest = self.lattices.iter().map(|lattice| lattice.spacing).fold(0.0, math::max);
        let reach = 2.0 * self.radius + (COVERED_BRIDGE_REACH + 1.0) * widest;
        let mut rooms = Vec::new();
        for [min, max] in differences.solids() {
            let samples = |(at, lattice): (usize, &Lattice)| {
                Some((at, lattice.samples(corners(min, max), reach / lattice.spacing)?))
            };
            let near = Vec::from_iter(self.lattices.iter().enumerate().filter_map(samples));
            if near.len() > 1 {
                rooms.extend(near.into_iter().flat_map(|(airspace, samples)| self.rooms_in(airspace, samples)));
            }
        }
        rooms
    }

    /// An airspace's rooms under each of two cuts. Those that are far from any difference may be left out of both.
    fn pieces_near(&self, airspace: usize, cuts: [&Cuts; 2], differences: &Differences) -> [BTreeSet<Room>; 2] {
        let lattice = &self.lattices[airspace];
        let own = (airspace as u16, [0; 3])..=(airspace as u16, [u16::MAX; 3]);
        let of_patch = |(_, place): &PatchKey| patch_samples(lattice, *place);
        let of_block = |block: &Block| {
            let clearance = lattice.clearance(OBSTACLE_CLEARANCE[usize::from(lattice.is_tilted())] * self.radius);
            let around = corners(-block.half, block.half).map(|corner| block.world(corner));
            lattice.samples(around, clearance + OBSTACLE_TOLERANCE)
        };
        let changed_patches = differences.patches.range(own.clone()).map(of_patch);
        let changed = Vec::from_iter(differences.blocks.iter().filter_map(of_block).chain(changed_patches));
        let mut pieces = [Vec::new(), Vec::new()];
        if changed.is_empty() {
            return pieces.map(BTreeSet::from_iter);
        }

        let obstacles = cuts.map(|cuts| sorted(cuts.blocks.iter().filter_map(of_block)));
        let holes = [0, 1].map(|at| {
            sorted(
                cuts[at].patches.range(own.clone()).map(|(key, _)| of_patch(key)).chain(obstacles[at].iter().copied()),
            )
        });
        let baked = self.baked_rooms(airspace);
        let near = changed.iter().flat_map(|samples| self.baked_buckets()[airspace].near(*samples));
        for room in BTreeSet::from_iter(near) {
            split_both(baked[room as usize].ends(), [&holes[0], &holes[1]], &changed, &mut pieces);
        }
        for at in 0..2 {
            let patches = cuts[at].patches.range(own.clone());
            let near = patches.filter(|(key, _)| changed.iter().any(|samples| overlap(*samples, of_patch(key))));
            for room in near.flat_map(|(_, patch)| &patch.rooms[self.baked.size]) {
                split(room.ends(), &obstacles[at], &mut pieces[at]);
            }
        }
        pieces.map(BTreeSet::from_iter)
    }

    fn baked_buckets(&self) -> &[Buckets] {
        let of_airspace = |(airspace, lattice): (usize, &Lattice)| {
            let mut buckets = Buckets::new(lattice.size);
            self.baked_rooms(airspace).iter().zip(0..).for_each(|(room, at)| buckets.insert(at, room.ends()));
            buckets
        };
        self.baked.buckets.get_or_init(|| self.lattices.iter().enumerate().map(of_airspace).collect())
    }
}

fn sorted(holes: impl Iterator<Item = Samples>) -> Vec<Samples> {
    BTreeSet::from_iter(holes.map(Room::new)).iter().map(Room::ends).collect()
}

fn holes_in(room: Samples, holes: &[Samples]) -> Vec<Samples> {
    holes.iter().copied().filter(|hole| overlap(*hole, room)).collect()
}

/// A room's two halves, if it has too many holes to be cut whole. They part at the roundest number along its longest side.
fn halves((min, max): Samples, holes: &[Samples]) -> Option<[Samples; 2]> {
    let is_covered = holes.iter().any(|(low, high)| low.cmple(min).all() && high.cmpge(max).all());
    if holes.len() <= MAX_HOLES || min == max || is_covered {
        return None;
    }
    let axis = (max - min).max_position();
    let bit = (min[axis] ^ max[axis]).ilog2();
    let mut above = min;
    above[axis] = max[axis] >> bit << bit;
    let mut below = max;
    below[axis] = above[axis] - 1;
    Some([(min, below), (above, max)])
}

/// Adds what is left of a room without some holes.
fn split(room: Samples, holes: &[Samples], pieces: &mut Vec<Room>) {
    let holes = holes_in(room, holes);
    if let Some(halves) = halves(room, &holes) {
        return halves.into_iter().for_each(|half| split(half, &holes, pieces));
    }
    let mut left = vec![Room::new(room)];
    for hole in holes {
        std::mem::take(&mut left).iter().for_each(|piece| piece.subtract(hole, &mut left));
    }
    pieces.append(&mut left);
}

/// Splits a room by each of two sets of holes, and leaves out the halves that no `changed` hole is in.
fn split_both(room: Samples, holes: [&[Samples]; 2], changed: &[Samples], pieces: &mut [Vec<Room>; 2]) {
    if !changed.iter().any(|samples| overlap(*samples, room)) {
        return;
    }
    let [old, new] = holes.map(|holes| holes_in(room, holes));
    match halves(room, &old).and(halves(room, &new)) {
        Some(halves) => halves.into_iter().for_each(|half| split_both(half, [&old, &new], changed, pieces)),
        None => [old, new].iter().zip(pieces).for_each(|(holes, pieces)| split(room, holes, pieces)),
    }
}
