//! Builds the hierarchy from the top down, splitting by the surface area heuristic.

use super::Mesh;
use super::bvh::{Bvh, LEAF, Leaf, MAX_DEPTH, Node, WIDTH};
use crate::base::math::Vec3;

/// How many bins each axis has when a split is chosen. More finds slightly better splits, and builds more slowly.
const BINS: usize = 32;
/// From this depth on, groups are halved by count. Eight more levels then hold any mesh.
const BALANCED_FROM: usize = MAX_DEPTH - 9;
/// How far each box is grown, as a share of its distance from the origin. This is a few roundings, and more makes casts
/// visit more boxes.
const RELATIVE_PADDING: f32 = 4e-7;
/// How far each box is grown besides, in the level's units, for boxes that are at the origin.
const PADDING: f32 = 1e-6;

#[derive(Clone, Copy)]
struct Bounds {
    min: Vec3,
    max: Vec3,
}

impl Bounds {
    const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    fn at(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn area(&self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The box grown by a few roundings, so that a ray along one of its faces is inside it.
    fn padded(&self) -> Self {
        let pad = self.min.abs().max(self.max.abs()) * RELATIVE_PADDING + PADDING;
        Self { min: self.min - pad, max: self.max + pad }
    }
}

#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    triangle: u32,
}

struct Group<'a> {
    items: &'a mut [Item],
    bounds: Bounds,
}

impl<'a> Group<'a> {
    fn new(items: &'a mut [Item]) -> Self {
        let bounds = items.iter().fold(Bounds::EMPTY, |bounds, item| bounds.join(item.bounds));
        Self { items, bounds }
    }
}

pub(super) fn build(mesh: &Mesh) -> Bvh {
    let item = |(&[a, b, c], triangle): (&[Vec3; 3], u32)| {
        let bounds = Bounds { min: a.min(b).min(c), max: a.max(b).max(c) };
        ((b - a).cross(c - a) != Vec3::ZERO).then_some(Item { bounds, triangle })
    };
    let mut items: Vec<Item> = mesh.triangles.iter().zip(0..).filter_map(item).collect();
    let mut bvh = Bvh { nodes: Vec::new(), leaves: Vec::new() };
    add_node(&mut bvh, mesh, Group::new(&mut items), 0);
    bvh
}

fn add_node(bvh: &mut Bvh, mesh: &Mesh, group: Group<'_>, depth: usize) -> u32 {
    debug_assert!(depth < MAX_DEPTH, "a cast's stack holds the deepest node's children");
    let index = bvh.nodes.len();
    bvh.nodes.push(Node { planes: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3], children: [0; WIDTH] });
    // The last lane is visited first, and the largest child is the likeliest to stop a cast.
    for (lane, group) in divide(group, depth >= BALANCED_FROM).into_iter().rev().enumerate() {
        let bounds = group.bounds.padded();
        let child = match group.items.len() {
            0 => continue,
            1..=WIDTH => add_leaf(bvh, mesh, group.items),
            _ => add_node(bvh, mesh, group, depth + 1),
        };
        let node = &mut bvh.nodes[index];
        node.children[lane] = child;
        for (axis, [low, high]) in node.planes.iter_mut().enumerate() {
            low[lane] = bounds.min[axis];
            high[lane] = bounds.max[axis];
        }
    }
    index as u32
}

fn add_leaf(bvh: &mut Bvh, mesh: &Mesh, items: &[Item]) -> u32 {
    let triangles: [u32; WIDTH] = std::array::from_fn(|lane| items.get(lane).unwrap_or(&items[0]).triangle);
    let corner = |axis: usize, corner: usize| triangles.map(|triangle| mesh.triangles[triangle as usize][corner][axis]);
    bvh.leaves.push(Leaf {
        corners: [0, 1, 2].map(|axis| [0, 1, 2].map(|which| corner(axis, which))),
        layers: std::array::from_fn(|lane| items.get(lane).map_or(0, |item| mesh.layers[item.triangle as usize])),
        triangles,
    });
    (bvh.leaves.len() - 1) as u32 | LEAF
}

/// Splits a group into a node's children, the largest first.
fn divide(group: Group<'_>, balanced: bool) -> Vec<Group<'_>> {
    let weight = |group: &Group<'_>| if balanced { group.items.len() as f32 } else { group.bounds.area() };
    let mut groups = vec![group];
    while groups.len() < WIDTH {
        let Some(at) = groups.iter().position(|group| group.items.len() > WIDTH) else { break };
        let items = groups.remove(at).items;
        let middle = if balanced { None } else { partition(items) }.unwrap_or(items.len() / 2);
        let (left, right) = items.split_at_mut(middle);
        groups.extend([Group::new(left), Group::new(right)]);
        groups.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    }
    groups
}

/// A plane between two bins, and what a split there costs.
#[derive(Clone, Copy)]
struct Split {
    cost: f32,
    axis: usize,
    /// The last bin that is below the plane.
    last: usize,
}

/// Moves the items on one side of the best plane to the front and counts them, unless no plane separates any.
fn partition(items: &mut [Item]) -> Option<usize> {
    let centres = items.iter().fold(Bounds::EMPTY, |bounds, item| bounds.join(Bounds::at(item.bounds.centre())));
    // The tiny floor keeps the scale finite along an axis where every centre is the same.
    let scale = BINS as f32 / (centres.max - centres.min).max(Vec3::splat(1e-20));
    let bin = |item: &Item| {
        ((item.bounds.centre() - centres.min) * scale).to_array().map(|at| usize::from(at as u8).min(BINS - 1))
    };
    let mut bins = [[(Bounds::EMPTY, 0_usize); BINS]; 3];
    for item in &*items {
        for (bins, at) in bins.iter_mut().zip(bin(item)) {
            bins[at] = (bins[at].0.join(item.bounds), bins[at].1 + 1);
        }
    }

    // A leaf costs the same however few of its lanes are in use.
    let cost = |(bounds, count): (Bounds, usize)| bounds.area() * count.div_ceil(WIDTH) as f32;
    let join = |a: (Bounds, usize), b: (Bounds, usize)| (a.0.join(b.0), a.1 + b.1);
    let mut best: Option<Split> = None;
    for (axis, bins) in bins.iter().enumerate() {
        let mut above = *bins;
        for at in (0..BINS - 1).rev() {
            above[at] = if bins[at].1 == 0 { above[at + 1] } else { join(above[at], above[at + 1]) };
        }
        let mut below = (Bounds::EMPTY, 0);
        for at in (0..BINS - 1).filter(|at| bins[*at].1 > 0 && above[at + 1].1 > 0) {
            below = join(below, bins[at]);
            let total = cost(below) + cost(above[at + 1]);
            if best.is_none_or(|best| total < best.cost) {
                best = Some(Split { cost: total, axis, last: at });
            }
        }
    }

    let Split { axis, last, .. } = best?;
    let mut middle = 0;
    for at in 0..items.len() {
        if bin(&items[at])[axis] <= last {
            items.swap(at, middle);
            middle += 1;
        }
    }
    debug_assert!(0 < middle && middle < items.len(), "a split leaves items on both sides");
    Some(middle)
}
