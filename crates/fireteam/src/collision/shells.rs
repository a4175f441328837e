//! Finds a level's closed surfaces, so that no floor is baked inside a solid.
//!
//! A shell is a set of triangles that are joined by their edges, and that have no opening or are open only at the
//! bottom, as a rock or a house that stands on the ground often is. One that faces outwards is a solid. One that faces
//! inwards is a hollow, such as a sealed room. A surface with any other opening may have a door, and is neither.

use crate::base::math::{self, Vec3};
use crate::base::sets::Sets;

/// How far above a shell's lowest point an opening may reach, in metres. More takes in shells with ragged bottoms, and
/// risks taking a low doorway for one.
const RIM_HEIGHT: f32 = 0.1;
/// A closed surface that encloses less than this share of its bounds has a face on each side of every triangle.
const DOUBLE_SIDED_SHARE: f64 = 1e-4;
/// How many skyboxes there may be, one inside another. Each takes a pass over the triangles.
const MAX_ENCLOSURES: usize = 4;

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Shell {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
    /// The height of the top of the shell's highest opening.
    pub(super) rim: Option<f32>,
    /// Six times the volume that the shell encloses, and negative if it faces inwards.
    volume: f64,
}

impl Shell {
    const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN, rim: None, volume: 0.0 };

    pub(crate) fn faces_outwards(&self) -> bool {
        self.volume > 0.0
    }

    pub(crate) fn is_closed_hollow(&self) -> bool {
        self.rim.is_none() && self.volume < 0.0
    }

    fn is_double_sided(&self) -> bool {
        self.rim.is_none() && self.volume.abs() / 6.0 <= DOUBLE_SIDED_SHARE * f64::from(self.bounds_volume())
    }

    pub(crate) fn bounds_volume(&self) -> f32 {
        (self.max - self.min).element_product()
    }

    pub(crate) fn bounds_contain(&self, point: Vec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }
}

/// A set of joined triangles.
#[derive(Debug)]
enum Surface {
    Shell(Shell),
    /// The surface has no inside, and its winding says nothing.
    DoubleSided,
    /// A skybox, or a room whose faces look outwards.
    Enclosure,
    Open,
}

impl Surface {
    fn new(shell: Shell) -> Self {
        if shell.is_double_sided() {
            Self::DoubleSided
        } else if shell.bounds_volume() > 0.0 && shell.rim.is_none_or(|rim| rim <= shell.min.y + RIM_HEIGHT) {
            Self::Shell(shell)
        } else {
            Self::Open
        }
    }

    fn shell(&self) -> Option<&Shell> {
        if let Self::Shell(shell) = self { Some(shell) } else { None }
    }
}

#[derive(Debug)]
pub(crate) struct Shells {
    /// For each triangle, the place in `surfaces` of the surface that it is part of.
    pub(super) surface_of: Vec<u32>,
    surfaces: Vec<Surface>,
}

impl Shells {
    pub(super) fn new(triangles: &[[Vec3; 3]]) -> Self {
        let edges = sorted_edges(triangles);
        let surface_of = number_surfaces(&edges, triangles.len());
        let count = surface_of.iter().max().map_or(0, |last| *last as usize + 1);

        let mut surfaces = vec![Shell::EMPTY; count];
        for (corners, surface) in triangles.iter().zip(&surface_of) {
            let surface = &mut surfaces[*surface as usize];
            for corner in corners {
                surface.min = surface.min.min(*corner);
                surface.max = surface.max.max(*corner);
            }
        }
        for (corners, surface) in triangles.iter().zip(&surface_of) {
            // Volume is measured from the height of the surface's bottom, so an opening there makes no difference.
            let surface = &mut surfaces[*surface as usize];
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - surface.min.as_dvec3());
            surface.volume += a.dot(b.cross(c));
        }
        // A surface is closed along an edge that as many of its triangles follow in one direction as in the other.
        for shared in edges.chunk_by(|a, b| a.vertices == b.vertices) {
            if 2 * shared.iter().filter(|edge| edge.is_reversed).count() != shared.len() {
                let rim = &mut surfaces[surface_of[shared[0].triangle as usize] as usize].rim;
                *rim = Some(math::max(rim.unwrap_or(f32::MIN), shared[0].top));
            }
        }

        let mut shells = Self { surface_of, surfaces: surfaces.into_iter().map(Surface::new).collect() };
        for _ in 0..MAX_ENCLOSURES {
            let Some(number) = shells.enclosure(triangles) else { break };
            shells.surfaces[number] = Surface::Enclosure;
        }
        shells
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Shell> {
        self.surfaces.iter().filter_map(Surface::shell)
    }

    /// The shell that a triangle is part of.
    pub(crate) fn of(&self, triangle: u32) -> Option<&Shell> {
        self.numbered(self.surface_of[triangle as usize])
    }

    pub(super) fn numbered(&self, surface: u32) -> Option<&Shell> {
        self.surfaces[surface as usize].shell()
    }

    pub(crate) fn is_double_sided(&self, triangle: u32) -> bool {
        matches!(self.surfaces[self.surface_of[triangle as usize] as usize], Surface::DoubleSided)
    }

    /// The largest solid, if most of the level's other triangles are wholly inside it.
    fn enclosure(&self, triangles: &[[Vec3; 3]]) -> Option<usize> {
        let shells = self.surfaces.iter().enumerate().filter_map(|(number, surface)| Some((number, surface.shell()?)));
        let solids = shells.filter(|(_, shell)| shell.faces_outwards());
        let (largest, shell) = solids.max_by_key(|(_, shell)| shell.bounds_volume().to_bits())?;
        let is_other = |number: usize| number != largest && !matches!(self.surfaces[number], Surface::Enclosure);
        let others = triangles.iter().zip(&self.surface_of).filter(|(_, number)| is_other(**number as usize));
        let inside = others.clone().filter(|(corners, _)| corners.iter().all(|corner| shell.bounds_contain(*corner)));
        (2 * inside.count() > others.count()).then_some(largest)
    }
}

/// One side of one triangle.
struct Edge {
    /// The numbers of its two vertices, with the lower in the high half.
    vertices: u64,
    /// Whether the triangle goes from the second vertex to the first.
    is_reversed: bool,
    triangle: u32,
    /// The height of the higher end.
    top: f32,
}

/// Every edge that has a length, with those between the same two points side by side. Their order among themselves makes no difference.
fn sorted_edges(triangles: &[[Vec3; 3]]) -> Vec<Edge> {
    let corners = triangles.as_flattened();
    // One number sorts much quicker than four. The corner's index is in its lowest bits.
    let key = |(corner, index): (&Vec3, u32)| {
        corner.to_array().iter().fold(0, |key: u128, at| key << 32 | u128::from(at.to_bits())) << 32 | u128::from(index)
    };
    let mut by_place = Vec::from_iter(corners.iter().zip(0..).map(key));
    by_place.sort_unstable();
    let mut vertex_of = vec![0; corners.len()];
    for (same_place, vertex) in by_place.chunk_by(|a, b| a >> 32 == b >> 32).zip(0..) {
        for key in same_place {
            vertex_of[*key as u32 as usize] = vertex;
        }
    }

    let mut edges = Vec::with_capacity(corners.len());
    for ((corners, vertices), triangle) in triangles.iter().zip(vertex_of.as_chunks::<3>().0).zip(0..) {
        for [from, to] in [[0, 1], [1, 2], [2, 0]] {
            let top = math::max(corners[from].y, corners[to].y);
            let [from, to]: [u32; 2] = [vertices[from], vertices[to]];
            if from != to {
                let vertices = u64::from(from.min(to)) << 32 | u64::from(from.max(to));
                edges.push(Edge { vertices, is_reversed: from > to, triangle, top });
            }
        }
    }
    edges.sort_unstable_by_key(|edge| edge.vertices);
    edges
}

/// Numbers the sets of triangles that are joined by edges, from zero.
fn number_surfaces(edges: &[Edge], triangles: usize) -> Vec<u32> {
    let mut sets = Sets::new(triangles);
    for pair in edges.windows(2).filter(|pair| pair[0].vertices == pair[1].vertices) {
        sets.join([pair[0].triangle as usize, pair[1].triangle as usize]);
    }

    let mut numbers = Vec::with_capacity(triangles);
    let mut count = 0;
    for triangle in 0..triangles {
        let first = sets.find(triangle);
        if first == triangle {
            numbers.push(count);
            count += 1;
        } else {
            numbers.push(numbers[first]);
        }
    }
    numbers
}
