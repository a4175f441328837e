//! Packets of rays, which go through the hierarchy together.
//!
//! Alone, a ray spends most of its time on mispredicted branches and on waiting for the next node. Here each ray of a
//! packet takes one step in order, and is then sorted without a branch into those at a node and those at a leaf, so
//! the processor always has other rays' work to get on with. Each ray gets the hit that it would alone.

mod nearest;

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};

use super::bvh::{Bvh, LEAF, Probe, STACK, Slabs, WIDTH, ends};
use super::ray::Ray;
use crate::base::math::{Vec3, bits};
use crate::host::{Cast, Hit};
use nearest::Nearest;

/// How many rays a packet has. More hides more waiting, but a packet's masks have 64 bits.
const RAYS: usize = 64;
/// With fewer casts than this, setting up a packet costs more than it saves.
pub(super) const MIN_CASTS: usize = 16;
/// The entry at the bottom of each stack. No leaf has this index.
const DONE: u32 = u32::MAX;

/// Rays that have the same thing to do next, each with the node or leaf to do it at.
type Queue = [(u8, u32); RAYS];

/// Each stage is a loop of its own, so that no loop has a long chain of steps that wait on each other.
struct Packet<S: Simd> {
    slabs: [Slabs<S>; RAYS],
    rays: [Ray<S>; RAYS],
    heights: [u8; RAYS],
    /// Each ray's stack, with space to store a whole node's children above the top.
    stacks: [[u32; 1 + STACK + WIDTH]; RAYS],
    at_nodes: Queue,
    at_leaves: Queue,
    /// The rays that have neither hit anything nor finished.
    active: [u8; RAYS],
}

impl<S: Simd> Packet<S> {
    /// Takes each ray's next child off its stack. Returns how many rays are then at nodes, and how many at leaves.
    #[inline(always)]
    fn pop(&mut self, active: usize) -> (usize, usize) {
        let mut nodes = 0;
        let mut leaves = 0;
        for &ray in &self.active[..active] {
            let at = usize::from(ray) % RAYS;
            self.heights[at] -= 1;
            let child = self.stacks[at][usize::from(self.heights[at])];
            // Written to both queues, and kept by the one that grows.
            self.at_nodes[nodes % RAYS] = (ray, child);
            self.at_leaves[leaves % RAYS] = (ray, child & !LEAF);
            nodes += usize::from(child < LEAF);
            leaves += usize::from((LEAF..DONE).contains(&child));
        }
        debug_assert!(nodes + leaves <= active, "each ray is in at most one queue");
        (nodes, leaves)
    }

    /// Pushes the children that each ray at a node enters. These rays all stay active, and come first in `active`.
    #[inline(always)]
    fn visit_nodes(&mut self, simd: S, bvh: &Bvh, count: usize) {
        let mut entered = [0; RAYS];
        for (&(ray, node), entered) in self.at_nodes[..count].iter().zip(&mut entered) {
            *entered = self.slabs[usize::from(ray) % RAYS].enter(&bvh.nodes[node as usize].planes, 1.0).0 as u8;
        }
        for ((&(ray, node), entered), active) in self.at_nodes[..count].iter().zip(entered).zip(&mut self.active) {
            let at = usize::from(ray) % RAYS;
            let children = u32x8::load_array_ref(simd, &bvh.nodes[node as usize].children);
            let top = &mut self.stacks[at][usize::from(self.heights[at])..][..WIDTH];
            children.compress(mask32x8::from_bitmask(simd, entered.into())).store_slice(top);
            self.heights[at] += entered.count_ones() as u8;
            *active = ray;
        }
    }

    /// Adds the rays that hit nothing to the `active` that there are already, and returns the new count.
    #[inline(always)]
    fn visit_leaves(
        &mut self,
        bvh: &Bvh,
        count: usize,
        mut active: usize,
        casts: &[Cast],
        hits: &mut [Option<Hit>],
    ) -> usize {
        let mut met = [0_u8; RAYS];
        let mut meeting = 0_u64;
        for (at, (&(ray, leaf), met)) in self.at_leaves[..count].iter().zip(&mut met).enumerate() {
            *met = self.rays[usize::from(ray) % RAYS].crosses(&bvh.leaves[leaf as usize]) as u8;
            meeting |= u64::from(*met != 0) << at;
        }
        for at in bits(meeting) {
            let ray = usize::from(self.at_leaves[at].0);
            let leaf = &bvh.leaves[self.at_leaves[at].1 as usize];
            hits[ray] = leaf.any_hit(self.rays[ray].meet(leaf), casts[ray].layers, &[]);
            met[at] = u8::from(hits[ray].is_some());
        }
        for (&(ray, _), met) in self.at_leaves[..count].iter().zip(met) {
            self.active[active % RAYS] = ray;
            active += usize::from(met == 0);
        }
        active
    }

    /// Puts these rays at the root, and returns how many there are.
    #[inline(always)]
    fn start(&mut self, rays: u64) -> usize {
        for (ray, active) in bits(rays).zip(&mut self.active) {
            (self.stacks[ray][1], self.heights[ray], *active) = (0, 2, ray as u8);
        }
        rays.count_ones() as usize
    }
}

impl Bvh {
    /// Answers a batch. Rays go in packets, and spheres go alone.
    #[inline(always)]
    pub(super) fn cast_packets<S: Simd>(&self, simd: S, casts: &[Cast], hits: &mut [Option<Hit>]) {
        let mut packet = Packet {
            slabs: [Slabs::new(simd, Vec3::ZERO, Vec3::X, 0.0); RAYS],
            rays: [Ray::new(simd, Vec3::ZERO, Vec3::X); RAYS],
            heights: [0; RAYS],
            stacks: [[DONE; 1 + STACK + WIDTH]; RAYS],
            at_nodes: [(0, 0); RAYS],
            at_leaves: [(0, 0); RAYS],
            active: [0; RAYS],
        };
        let mut nearest = None;
        for (casts, hits) in casts.chunks(RAYS).zip(hits.chunks_mut(RAYS)) {
            // The rays that want the nearest hit, and those for which any will do.
            let mut kinds = [0_u64; 2];
            for (ray, (cast, hit)) in casts.iter().zip(&mut *hits).enumerate() {
                *hit = None;
                let Some((from, span)) = ends(cast) else { continue };
                if cast.radius > 0.0 {
                    *hit = self.cast(simd, cast, &[]);
                } else {
                    packet.slabs[ray] = Slabs::new(simd, from, span, 0.0);
                    packet.rays[ray] = Ray::new(simd, from, span);
                    kinds[usize::from(cast.any_hit)] |= 1 << ray;
                }
            }
            let mut active = packet.start(kinds[1]);
            while active > 0 {
                let (at_nodes, at_leaves) = packet.pop(active);
                packet.visit_nodes(simd, self, at_nodes);
                active = packet.visit_leaves(self, at_leaves, at_nodes, casts, hits);
            }
            if kinds[0] != 0 {
                let nearest = nearest.get_or_insert_with(Nearest::new);
                let active = packet.start(kinds[0]);
                nearest.run(simd, self, &mut packet, active, casts);
                bits(kinds[0]).for_each(|ray| hits[ray] = nearest.hit(self, &packet, ray));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::collision::Level;
    use crate::collision::test_mesh::{random_mesh, random_point};

    #[test]
    fn a_packet_gives_each_cast_the_hit_that_it_gets_alone() {
        let mut rng = Rng::for_test();
        let level = Level::new(&random_mesh(&mut rng, 600));
        let mut casts = Vec::new();
        for at in 0..3 * RAYS as u32 + 5 {
            let radius = if at % 11 == 0 { 0.3 } else { 0.0 };
            let cast = Cast::sphere(random_point(&mut rng, 12.0), random_point(&mut rng, 12.0), radius);
            casts.push(Cast { any_hit: at % 7 > 2, ..cast.on_layers(1 + at % 3) });
        }
        casts[1].to = [f32::NAN; 3];
        let mut hits = vec![Some(Hit::new(0.5, Vec3::Y)); casts.len()];
        level.cast_each(&casts, &mut hits);
        assert_eq!(hits, Vec::from_iter(casts.iter().map(|cast| level.cast(cast))));
    }
}
