//! The steps of a packet whose rays want the nearest hit.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

use super::{DONE, Packet, RAYS};
use crate::base::math::bits;
use crate::collision::bvh::{Bvh, LEAF, Probe, SLACK, STACK, WIDTH};
use crate::host::{Cast, Hit};

/// What a packet keeps besides, for rays that want the nearest hit.
pub(super) struct Nearest {
    /// Where each ray enters each child on its stack.
    entries: [[f32; 1 + STACK + WIDTH]; RAYS],
    /// Each ray's best hit so far: its fraction and its triangle, and that one's leaf and lane.
    best: [(f32, u32); RAYS],
    places: [(u32, u8); RAYS],
}

impl Nearest {
    pub(super) fn new() -> Self {
        Self { entries: [[0.0; 1 + STACK + WIDTH]; RAYS], best: [(1.0, u32::MAX); RAYS], places: [(0, 0); RAYS] }
    }

    /// Runs the packet's active rays to their ends.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        packet: &mut Packet<S>,
        mut active: usize,
        casts: &[Cast],
    ) {
        self.best = [(1.0, u32::MAX); RAYS];
        // Each starts at the root, which is just above the bottom of its stack.
        self.entries.iter_mut().for_each(|entries| entries[1] = 0.0);
        while active > 0 {
            let (at_nodes, at_leaves);
            (at_nodes, at_leaves, active) = self.pop(packet, active);
            self.visit_nodes(simd, bvh, packet, at_nodes);
            self.visit_leaves(simd, bvh, packet, at_leaves, casts);
        }
    }

    /// As [`Packet::pop`], but passes over a child that lies beyond the best hit. Also returns how many rays are still active.
    #[inline(always)]
    fn pop<S: Simd>(&self, packet: &mut Packet<S>, active: usize) -> (usize, usize, usize) {
        let (mut nodes, mut leaves, mut kept) = (0, 0, 0);
        for place in 0..active {
            let ray = packet.active[place % RAYS];
            let at = usize::from(ray) % RAYS;
            packet.heights[at] -= 1;
            let child = packet.stacks[at][usize::from(packet.heights[at])];
            let is_near = self.entries[at][usize::from(packet.heights[at])] <= self.best[at].0 * SLACK;
            packet.at_nodes[nodes % RAYS] = (ray, child);
            packet.at_leaves[leaves % RAYS] = (ray, child & !LEAF);
            packet.active[kept % RAYS] = ray;
            nodes += usize::from(is_near & (child < LEAF));
            leaves += usize::from(is_near & (LEAF..DONE).contains(&child));
            kept += usize::from(child != DONE);
        }
        (nodes, leaves, kept)
    }

    /// Pushes the children that each ray at a node enters, with the nearest on top.
    #[inline(always)]
    fn visit_nodes<S: Simd>(&mut self, simd: S, bvh: &Bvh, packet: &mut Packet<S>, count: usize) {
        let mut found = [(0_u8, 0_u8); RAYS];
        let mut all_entries = [[0.0; WIDTH]; RAYS];
        for ((&(ray, node), found), stored) in packet.at_nodes[..count].iter().zip(&mut found).zip(&mut all_entries) {
            let at = usize::from(ray) % RAYS;
            let (entered, entries) = packet.slabs[at].enter(&bvh.nodes[node as usize].planes, self.best[at].0);
            let inside = mask32x8::from_bitmask(simd, entered).select(entries, f32x8::splat(simd, f32::INFINITY));
            *found = (entered as u8, inside.simd_eq(inside.reduce_min()).to_bitmask().trailing_zeros() as u8);
            *stored = entries.to_array();
        }
        for ((&(ray, node), (entered, nearest)), entries) in
            packet.at_nodes[..count].iter().zip(found).zip(&all_entries)
        {
            let (at, nearest) = (usize::from(ray) % RAYS, usize::from(nearest) % WIDTH);
            let (height, children) = (usize::from(packet.heights[at]), &bvh.nodes[node as usize].children);
            let others = entered & !(1 << nearest);
            let mask = mask32x8::from_bitmask(simd, others.into());
            let (stack, stacked) =
                (&mut packet.stacks[at][height..][..WIDTH], &mut self.entries[at][height..][..WIDTH]);
            u32x8::load_array_ref(simd, children).compress(mask).store_slice(stack);
            f32x8::load_array_ref(simd, entries).compress(mask).store_slice(stacked);
            let top = others.count_ones() as usize % WIDTH;
            (stack[top], stacked[top]) = (children[nearest], entries[nearest]);
            packet.heights[at] += entered.count_ones() as u8;
        }
    }

    #[inline(always)]
    fn visit_leaves<S: Simd>(&mut self, simd: S, bvh: &Bvh, packet: &Packet<S>, count: usize, casts: &[Cast]) {
        let (mut meeting, mut all_met) = (0_u64, [(0, [0.0; WIDTH]); RAYS]);
        for (place, (&(ray, leaf), stored)) in packet.at_leaves[..count].iter().zip(&mut all_met).enumerate() {
            let at = usize::from(ray) % RAYS;
            let (met, fractions) = packet.rays[at].meet(&bvh.leaves[leaf as usize]);
            *stored = (met & f32x8::load_array_ref(simd, &fractions).simd_le(self.best[at].0).to_bitmask(), fractions);
            meeting |= u64::from(stored.0 != 0) << place;
        }
        for place in bits(meeting) {
            let ((ray, index), (met, fractions)) = (packet.at_leaves[place % RAYS], &all_met[place % RAYS]);
            let (at, leaf) = (usize::from(ray) % RAYS, &bvh.leaves[index as usize]);
            for lane in bits(*met) {
                let found = (fractions[lane], leaf.triangles[lane]);
                if found < self.best[at] && leaf.layers[lane] & casts[at].layers != 0 {
                    (self.best[at], self.places[at]) = (found, (index, lane as u8));
                }
            }
        }
    }

    pub(super) fn hit<S: Simd>(&self, bvh: &Bvh, packet: &Packet<S>, ray: usize) -> Option<Hit> {
        let ((fraction, triangle), (leaf, lane)) = (self.best[ray], self.places[ray]);
        (triangle != u32::MAX).then(|| {
            let normal = packet.rays[ray].normal(bvh.leaves[leaf as usize].triangle(lane.into()), fraction);
            Hit { fraction, normal: normal.into(), triangle: Some(triangle) }
        })
    }
}
