//! One body's mesh as a whole, and the searches over it.
//!
//! Seen from above, a place is a pair of numbers: X and Z in voxels. The mesh's corners are whole numbers, so in
//! double precision the side of a line that one lies on is exact. "Left" is as it would be with X right and Z up.

mod buckets;
mod bypass;
mod components;
mod flood;
mod jumps;
mod locate;
mod navmesh;
mod position_queries;
mod props;
mod ranges;
mod reachability;
mod search;
mod stitch;
mod update;
mod validate;
mod visibility;
mod walk;

pub(crate) use bypass::Disc;
pub(crate) use flood::{Flood, FloodLink};
pub(super) use jumps::JumpFinder;
pub(super) use locate::MeshPoint;
pub(super) use navmesh::NavMesh;
pub(super) use reachability::Reachability;
pub(crate) use search::Corner;
pub(super) use search::Search;
pub(super) use update::Numbering;
pub(super) use visibility::VisibilityGraph;
pub(crate) use walk::{NavLocation, Trace};

use glam::DVec2;

use super::links::LinkAttachments;
use super::traveller::QueryFilter;
use super::{BodyDef, LinkId, LinkKind, Moves, Navigation};
use crate::base::math::Vec3;

/// How far a traveller who is off the mesh looks for it, in metres. More walks it further with no path to follow.
const RECOVERY_RANGE: f32 = 8.0;
/// How far a body may stray from a link on a level with no mesh, in radii. Less leaves two bodies no space to pass.
const FREE_LINK_CLEARANCE: f32 = 2.5;
/// Stands for a missing index.
const NONE: u32 = u32::MAX;

/// Positive if `point` is to the left of the line from `from` through `to`.
fn side(from: DVec2, to: DVec2, point: DVec2) -> f64 {
    (to - from).perp_dot(point - from)
}

/// The navigation as one traveller finds it.
pub(crate) struct Ground<'a> {
    pub(super) navigation: &'a Navigation,
    filter: &'a QueryFilter,
    pub(super) body: &'a BodyDef,
    navmesh: &'a NavMesh,
    attachments: &'a LinkAttachments,
    visibility: &'a VisibilityGraph,
    reach: f32,
}

/// Where a path can start or end: on a polygon, or else at a waypoint.
#[derive(Clone, Copy, Debug)]
pub(super) struct Endpoint {
    pub(super) position: Vec3,
    at: DVec2,
    polygon: u32,
    waypoint: u32,
}

impl Endpoint {
    /// In metres, seen from above. No path between the two is shorter.
    pub(super) fn distance(&self, other: &Self) -> f32 {
        (self.position - other.position).with_y(0.0).length()
    }
}

impl<'a> Ground<'a> {
    pub(super) fn new(navigation: &'a Navigation, filter: &'a QueryFilter, reach: f32) -> Self {
        let body_mesh = &navigation.meshes[filter.body];
        Self {
            navigation,
            filter,
            body: &navigation.def.bodies[filter.body],
            navmesh: &body_mesh.navmesh,
            attachments: &body_mesh.attachments,
            visibility: &body_mesh.visibility,
            reach,
        }
    }

    /// How a link is crossed. A door is walked through, once it is open.
    pub(crate) fn link_kind(&self, link: LinkId) -> LinkKind {
        let kind = self.navigation.link_kind(link);
        if kind == LinkKind::Door && self.passage(link).is_some() { LinkKind::Walk } else { kind }
    }

    pub(crate) fn has_links(&self) -> bool {
        !self.navigation.network.links.is_empty() || self.body.jumps.is_some()
    }

    pub(crate) fn has_devices(&self) -> bool {
        !self.navigation.devices().is_empty()
    }

    pub(crate) fn passage(&self, link: LinkId) -> Option<super::Passage> {
        self.navigation.passage(link)
    }

    /// How far a body may stray from a link's line. A link that gives no radius has none to spare where it leaves a mesh.
    pub(crate) fn link_clearance(&self, link: LinkId, radius: f32) -> f32 {
        let link = self.navigation.network.links.get(link.0 as usize);
        let largest_radius = link.filter(|link| link.kind == LinkKind::Walk).map(|link| link.fits.0);
        match largest_radius {
            Some(f32::MAX) if self.navmesh.live_tiles().next().is_none() => FREE_LINK_CLEARANCE * radius,
            Some(f32::MAX) | None => 0.0,
            Some(fits) => crate::base::math::max(fits - radius, 0.0),
        }
    }

    /// For a traveller who is off the mesh altogether, the nearest place to get back on.
    pub(crate) fn recovery_point(&self, feet: Vec3) -> Option<Vec3> {
        if self.end(feet).is_some() {
            return None;
        }
        let in_view = Self { reach: RECOVERY_RANGE, ..*self }.end(feet);
        self.hop_down(feet).or(in_view).map(|end| end.position)
    }

    /// Whether a point is in water, and the traveller cannot swim.
    pub(crate) fn is_in_closed_water(&self, point: Vec3) -> bool {
        let is_water = |mesh_point: MeshPoint| {
            self.filter.needs(self.navmesh.polygons[mesh_point.polygon as usize].area).contains(Moves::SWIM)
        };
        !self.filter.moves.contains(Moves::SWIM)
            && self.navigation.def.areas.iter().any(|area| area.is_water)
            && self
                .navmesh
                .locate(point, self.reach, self.body, self.navigation.level(), |_| true)
                .is_some_and(is_water)
    }

    fn is_open(&self, polygon: u32) -> bool {
        self.filter.allows(self.navmesh.polygons[polygon as usize].area)
    }

    /// Whether the traveller has the moves for a generated link, and for the floor that it lands on.
    fn can_take(&self, jump: u32) -> bool {
        let jump = &self.navmesh.jumps[jump as usize];
        self.filter.moves.contains(jump.needs) && self.is_open(jump.to.polygon)
    }

    fn on_mesh(&self, mesh_point: MeshPoint) -> Endpoint {
        Endpoint {
            position: self.navmesh.point(mesh_point.at, mesh_point.height),
            at: mesh_point.at,
            polygon: mesh_point.polygon,
            waypoint: NONE,
        }
    }

    fn at_waypoint(&self, waypoint: u32) -> Endpoint {
        let position = self.navigation.network.waypoints[waypoint as usize];
        Endpoint { position, at: self.navmesh.flat(position), polygon: NONE, waypoint }
    }

    /// The place on the mesh that a point stands for, or failing that, the nearest waypoint within reach.
    pub(super) fn end(&self, point: Vec3) -> Option<Endpoint> {
        let level = self.navigation.level();
        if let Some(mesh_point) =
            self.navmesh.locate(point, self.reach, self.body, level, |polygon| self.is_open(polygon))
        {
            return Some(self.on_mesh(mesh_point));
        }
        let waypoints = self.navigation.network.waypoints.iter().zip(0..);
        let within = waypoints.filter(|(place, _)| place.distance(point) <= self.reach + self.body.radius);
        let visible = within.filter(|(place, _)| locate::is_in_view(point, **place, self.body, level));
        let (_, waypoint) = visible.min_by_key(|(place, _)| place.distance(point).to_bits())?;
        Some(self.at_waypoint(waypoint))
    }
}
