//! One search tree of a level, and which of its triangles have been taken away.

use std::sync::Arc;

use super::Mesh;
use super::bvh::{Bvh, LEAF, WIDTH};
use crate::base::math::Vec3;

/// The least and greatest corners of a box that lies along the axes.
pub(crate) type Bounds = [Vec3; 2];

pub(crate) fn bounds_of([a, b, c]: [Vec3; 3]) -> Bounds {
    [a.min(b).min(c), a.max(b).max(c)]
}

pub(crate) fn touch([min, max]: Bounds, [low, high]: Bounds) -> bool {
    min.cmple(high).all() && max.cmpge(low).all()
}

pub(crate) fn union([min, max]: Bounds, [low, high]: Bounds) -> Bounds {
    [min.min(low), max.max(high)]
}

pub(super) fn contains([min, max]: Bounds, triangle: [Vec3; 3]) -> bool {
    triangle.iter().all(|corner| corner.cmpge(min).all() && corner.cmple(max).all())
}

/// Triangles and their hierarchy. It never changes, so copies of a level share it.
#[derive(Debug)]
pub(super) struct Tree {
    pub(super) mesh: Mesh,
    pub(super) bvh: Bvh,
    /// It is inside out if there are no triangles.
    pub(super) bounds: Bounds,
    #[cfg(feature = "bake")]
    pub(super) shells: std::sync::OnceLock<super::shells::Shells>,
}

/// The triangles that replacements have taken out of a tree.
#[derive(Debug, Default)]
pub(super) struct Removed {
    /// The box round those that each replacement took.
    pub(super) regions: Vec<Bounds>,
    /// In order.
    pub(super) triangles: Vec<u32>,
    /// The solids that they were part of.
    #[cfg(feature = "bake")]
    pub(super) surfaces: std::sync::OnceLock<std::collections::BTreeSet<u32>>,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    /// The chunk that it comes and goes with.
    pub(super) chunk: Option<Arc<str>>,
    /// Whether it holds the triangles that replacements have put in.
    pub(super) is_added: bool,
    pub(super) tree: Arc<Tree>,
    pub(super) removed: Arc<Removed>,
}

impl Part {
    pub(super) fn new(mesh: Mesh) -> Self {
        let bounds = mesh.bounds().map_or([Vec3::MAX, Vec3::MIN], |(min, max)| [min.into(), max.into()]);
        let tree = Tree {
            bvh: super::build::build(&mesh),
            mesh,
            bounds,
            #[cfg(feature = "bake")]
            shells: std::sync::OnceLock::new(),
        };
        Self { chunk: None, is_added: false, tree: Arc::new(tree), removed: Arc::default() }
    }

    pub(super) fn triangle(&self, index: u32) -> [Vec3; 3] {
        self.tree.mesh.triangles[index as usize]
    }

    /// The triangles that are left whose boxes touch a box, in no order. Those with no area are left out.
    pub(super) fn touching(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let bvh = &self.tree.bvh;
        let mut pending = if touch(self.tree.bounds, bounds) { vec![0] } else { Vec::new() };
        let leaves = std::iter::from_fn(move || {
            loop {
                let child = pending.pop()?;
                if child & LEAF != 0 {
                    return Some(&bvh.leaves[(child ^ LEAF) as usize].triangles);
                }
                let node = &bvh.nodes[child as usize];
                let of_lane = |lane: usize| [0, 1].map(|side| Vec3::from(node.planes.map(|planes| planes[side][lane])));
                pending.extend((0..WIDTH).filter(|lane| touch(of_lane(*lane), bounds)).map(|lane| node.children[lane]));
            }
        });
        let triangles = leaves.flat_map(|lanes| lanes[..1].iter().chain(lanes.iter().filter(|at| **at != lanes[0])));
        triangles.copied().filter(move |index| {
            touch(bounds_of(self.triangle(*index)), bounds) && self.removed.triangles.binary_search(index).is_err()
        })
    }

    /// Takes away the triangles that are wholly inside a region, and returns the box round them.
    pub(super) fn clear(&mut self, region: Bounds) -> Option<Bounds> {
        let mut triangles = Vec::from_iter(self.touching(region).filter(|at| contains(region, self.triangle(*at))));
        let lost = triangles.iter().map(|at| bounds_of(self.triangle(*at))).reduce(union)?;
        if self.is_added {
            self.tree = Self::new(self.tree.mesh.filtered(|_, triangle| !contains(region, triangle))).tree;
            return Some(lost);
        }
        triangles.extend(&self.removed.triangles);
        triangles.sort_unstable();
        self.removed = Arc::new(Removed {
            // A region may be far larger than what was in it.
            regions: [&self.removed.regions[..], &[lost]].concat(),
            triangles,
            #[cfg(feature = "bake")]
            surfaces: std::sync::OnceLock::new(),
        });
        Some(lost)
    }
}

/// One triangle of a level.
#[derive(Clone, Copy)]
pub(crate) struct Face<'a> {
    pub(super) part: &'a Part,
    pub(super) index: u32,
}

impl Face<'_> {
    pub(crate) fn corners(&self) -> [Vec3; 3] {
        self.part.triangle(self.index)
    }
}
