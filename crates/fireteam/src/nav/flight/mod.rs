//! The space that can be flown in, and the searches through it.
//!
//! An airspace is a lattice of samples. A sample is free if the cube round it is, which reaches the radius or half a
//! spacing, whichever is more. The cubes leave no gaps, so all that lies among a block of free samples is clear too.
//! Baking merges the free samples into a few large boxes, called rooms, and only rooms are kept. The rooms are the
//! nodes of the flight graph.

mod airspaces;
mod buckets;
mod cuts;
mod doors;
mod graph;
mod join;
mod lattice;
mod locate;
mod search;
mod shorten;
#[cfg(all(test, feature = "bake"))]
mod tests;
mod validate;
#[cfg(feature = "bake")]
mod voxelise;

pub(super) use airspaces::Airspaces;
pub(super) use cuts::{Patch, PatchKey, Patches};
pub(crate) use doors::OpenDoors;
pub(super) use graph::FlightGraph;
pub(super) use lattice::{Lattice, Room};
pub(super) use search::{FlightSearch, length};
#[cfg(feature = "bake")]
pub(super) use voxelise::voxelise;

use super::Navigation;
use crate::base::math::{self, Vec3};
use crate::collision::{clip, crosses};
use crate::host::Cast;

/// The factor by which a flyer's radius may exceed the baked one. It absorbs the rounding of a game's units.
const RADIUS_TOLERANCE: f32 = 1.001;

/// How many times its own radius a flyer would like the baked one to be.
const STEERING_ROOM: f32 = 4.0 / 3.0;

/// A navigation's airspaces, for one size of flyer.
#[derive(Clone, Copy)]
pub(crate) struct Air<'a> {
    graph: &'a FlightGraph,
}

impl Navigation {
    pub(crate) fn has_air(&self) -> bool {
        !self.def.airspaces.is_empty()
    }
}

impl<'a> Air<'a> {
    /// The airspaces at the smallest radius that a flyer fits, if they were baked for any.
    pub(crate) fn new(navigation: &'a Navigation, radius: f32) -> Option<Self> {
        let graph = navigation.air.graphs.iter().find(|graph| radius <= graph.radius * RADIUS_TOLERANCE)?;
        navigation.has_air().then_some(Self { graph })
    }

    /// The airspaces for a flyer that steers: of the radii that it fits, the one that is nearest to leaving it room for that.
    pub(crate) fn for_body(navigation: &'a Navigation, radius: f32) -> Option<Self> {
        let fitting = navigation.air.graphs.iter().filter(|graph| radius <= graph.radius * RADIUS_TOLERANCE);
        let best = radius * STEERING_ROOM;
        let graph = fitting.min_by_key(|graph| math::max(graph.radius / best, best / graph.radius).to_bits())?;
        navigation.has_air().then_some(Self { graph })
    }

    /// These airspaces, with the way clear through these doors.
    pub(crate) fn through(self, doors: &'a OpenDoors) -> Self {
        Self { graph: doors.graph(self.graph.baked.size).unwrap_or(self.graph) }
    }

    /// The radius that the airspaces were baked for.
    pub(crate) fn radius(&self) -> f32 {
        self.graph.radius
    }

    /// Whether a sphere can go along a segment without touching the level or an obstacle.
    pub(crate) fn is_clear(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let mut blocks = self.graph.cuts.blocks.iter();
        self.is_in_view(from, to, radius)
            && !blocks
                .any(|block| crosses(block.local(from), block.local(to), -block.half - radius, block.half + radius))
    }

    /// Whether a sphere can go along a segment without touching the level. Obstacles do not count.
    fn is_in_view(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let level = &self.graph.cuts.edits.level;
        self.graph.baked.geometry.voxels.as_ref().is_none_or(|voxels| !voxels.blocks(from, to, radius))
            && (level.is_empty() || !level.blocks(&Cast::sphere(from, to, radius)))
    }

    /// Whether a path may take this straight line between two of its points.
    fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        (self.graph.lattices.len() == 1 || self.is_inside(from, to)) && self.is_clear(from, to, self.radius())
    }

    /// Whether a flyer may go straight along a segment without leaving the airspaces. One that is out of them may go anywhere.
    pub(crate) fn keeps_inside(&self, from: Vec3, to: Vec3) -> bool {
        self.is_inside(from, to) || !self.is_inside(from, from)
    }

    /// Whether a segment stays in the airspaces.
    pub(crate) fn is_inside(&self, from: Vec3, to: Vec3) -> bool {
        let lattices = &self.graph.lattices;
        let mut reached = 0.0;
        while reached < 1.0 {
            // Airspaces that nearly touch are joined, so each counts as a little larger than it is.
            let span = |lattice: &Lattice| {
                clip(
                    lattice.offset(from),
                    lattice.offset(to),
                    -lattice.half() - lattice.spacing,
                    lattice.half() + lattice.spacing,
                )
            };
            let Some((_, leaves)) =
                lattices.iter().map(span).find(|(enters, leaves)| *enters <= reached && reached < *leaves)
            else {
                return false;
            };
            reached = leaves;
        }
        true
    }
}
