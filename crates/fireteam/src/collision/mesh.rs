//! Triangles, before they are built into a level.

use crate::base::error::Error;
use crate::base::math::{LARGEST, Vec3, is_sane};

/// How many triangles a mesh can have. The hierarchy's greatest depth is sized for this many.
pub(crate) const MAX_TRIANGLES: usize = 16_000_000;

/// Each side of a box as four of its corners, anticlockwise from outside. A corner's bits choose the high x, y and z.
const BOX_SIDES: [[u32; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// What says which side of a triangle is its front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Winding {
    /// The game gave the triangle's corners, so the game's [`Space`](crate::Space) says.
    Game,
    /// The triangle is from a box or a file, and `(b - a) × (c - a)` points out of its front in any space.
    CrossProduct,
}

/// Triangles, each on some layers. All are finite, and there are at most 16 million.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub(crate) triangles: Vec<[Vec3; 3]>,
    pub(crate) layers: Vec<u32>,
    pub(crate) windings: Vec<Winding>,
}

impl Mesh {
    /// The layer that imported triangles are on unless the import says otherwise.
    pub const DEFAULT_LAYER: u32 = 1;

    /// A mesh with no triangles.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds triangles that are given as indices into `vertices`. A cast meets them if it shares a bit with `layers`.
    ///
    /// For a bake, their corners go round in the order that the game's [`Space`](crate::Space) has.
    pub fn add_triangles(&mut self, vertices: &[[f32; 3]], triangles: &[[u32; 3]], layers: u32) -> Result<(), Error> {
        self.check_capacity(triangles.len())?;
        for &index in triangles.as_flattened() {
            let vertex = vertices.get(index as usize).ok_or_else(|| {
                Error::invalid("triangles", format!("index {index} is beyond the {} vertices", vertices.len()))
            })?;
            if !is_sane(Vec3::from(*vertex)) {
                return Err(Error::invalid("vertices", format!("{vertex:?} is not finite and within {LARGEST}")));
            }
        }
        self.triangles.extend(triangles.iter().map(|corners| corners.map(|at| Vec3::from(vertices[at as usize]))));
        self.layers.resize(self.triangles.len(), layers);
        self.windings.resize(self.triangles.len(), Winding::Game);
        Ok(())
    }

    /// Adds a convex polygon, as a fan of triangles.
    pub fn add_polygon(&mut self, corners: &[[f32; 3]], layers: u32) -> Result<(), Error> {
        if corners.len() < 3 {
            return Err(Error::invalid("corners", "a polygon needs three or more"));
        }
        self.add_triangles(corners, &Vec::from_iter((2..corners.len() as u32).map(|at| [0, at - 1, at])), layers)
    }

    /// Adds the twelve triangles of a box that lies along the axes. They face outwards in any space.
    pub fn add_box(&mut self, min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>, layers: u32) -> Result<(), Error> {
        let ends = [min.into(), max.into()];
        if (0..3).any(|axis| ends[0][axis] > ends[1][axis]) {
            return Err(Error::invalid("box", format!("min {:?} is beyond max {:?}", ends[0], ends[1])));
        }
        let corners: [[f32; 3]; 8] = std::array::from_fn(|bits| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]));
        let first = self.triangles.len();
        self.add_triangles(&corners, BOX_SIDES.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).as_flattened(), layers)?;
        self.windings[first..].fill(Winding::CrossProduct);
        Ok(())
    }

    /// Adds another mesh's triangles.
    pub fn append(&mut self, other: &Self) -> Result<(), Error> {
        self.check_capacity(other.triangles.len())?;
        self.triangles.extend(&other.triangles);
        self.layers.extend(&other.layers);
        self.windings.extend(&other.windings);
        Ok(())
    }

    /// A copy with each corner put somewhere else. Say if that `mirrors` it, so that floors still face up.
    pub fn transformed(&self, place: impl Fn([f32; 3]) -> [f32; 3], mirrors: bool) -> Result<Self, Error> {
        let placed = self
            .triangles()
            .map(|[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] }.map(|corner| place(corner).into()));
        let mesh = Self::from_triangles(placed.collect())
            .ok_or_else(|| Error::invalid("vertices", format!("one is not finite and within {LARGEST}")))?;
        Ok(Self { layers: self.layers.clone(), windings: self.windings.clone(), ..mesh })
    }

    /// The corners of each triangle, in the order that they were added.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [[f32; 3]; 3]> + '_ {
        self.triangles.iter().map(|corners| corners.map(Into::into))
    }

    /// The lowest and highest corners of the box round the triangles, if there are any.
    pub fn bounds(&self) -> Option<([f32; 3], [f32; 3])> {
        let corners = self.triangles.as_flattened().iter().map(|corner| (*corner, *corner));
        corners.reduce(|(min, max), (a, b)| (min.min(a), max.max(b))).map(|(min, max)| (min.into(), max.into()))
    }

    /// A mesh of triangles from a file, or `None` if they are too many or not finite.
    pub(crate) fn from_triangles(triangles: Vec<[Vec3; 3]>) -> Option<Self> {
        let is_sound =
            triangles.len() <= MAX_TRIANGLES && triangles.as_flattened().iter().all(|corner| is_sane(*corner));
        let layers = vec![Self::DEFAULT_LAYER; triangles.len()];
        let windings = vec![Winding::CrossProduct; triangles.len()];
        is_sound.then_some(Self { triangles, layers, windings })
    }

    /// A copy with only some of the triangles. `keeps` is given each with its index.
    pub(super) fn filtered(&self, keeps: impl Fn(usize, [Vec3; 3]) -> bool) -> Self {
        let kept = Vec::from_iter((0..self.triangles.len()).filter(|at| keeps(*at, self.triangles[*at])));
        Self {
            triangles: kept.iter().map(|&at| self.triangles[at]).collect(),
            layers: kept.iter().map(|&at| self.layers[at]).collect(),
            windings: kept.iter().map(|&at| self.windings[at]).collect(),
        }
    }

    /// Adds a triangle that is known to be finite, and for which there is room. Its cross product is its normal.
    pub(crate) fn push(&mut self, corners: [Vec3; 3], layers: u32) {
        self.triangles.push(corners);
        self.layers.push(layers);
        self.windings.push(Winding::CrossProduct);
    }

    pub(crate) fn check_capacity(&self, more: usize) -> Result<(), Error> {
        if more > MAX_TRIANGLES - self.triangles.len() {
            return Err(Error::invalid("triangles", format!("there are more than the limit of {MAX_TRIANGLES}")));
        }
        Ok(())
    }
}
