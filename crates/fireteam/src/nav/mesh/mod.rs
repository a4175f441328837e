//! One body's mesh as a whole, and the searches over it.
//!
//! Seen from above, a place is a pair of numbers: X and Z in voxels. The mesh's corners are whole numbers, so in
//! double precision the side of a line that one lies on is exact. "Left" is as it would be with X right and Z up.

mod buckets;
mod bypass;
mod clusters;
mod furniture;
mod locate;
mod reach;
mod search;
mod sites;
mod stitch;
mod surface;
mod validate;
mod vista;
mod walk;

pub(crate) use bypass::Disc;
pub(super) use locate::Spot;
pub(super) use reach::Reach;
pub(crate) use search::Corner;
pub(super) use search::Search;
pub(super) use surface::Surface;
pub(super) use vista::Vistas;
pub(crate) use walk::NavLocation;

use glam::DVec2;

use super::links::Moorings;
use super::traveller::Rules;
use super::{BodyDef, LinkId, LinkKind, Moves, Navigation};
use crate::base::math::Vec3;

/// How far one who is off the mesh looks for it, in metres.
const REFUGE: f32 = 8.0;
/// In the place of an index.
const NONE: u32 = u32::MAX;

/// Positive if `point` is to the left of the line from `from` through `to`.
fn side(from: DVec2, to: DVec2, point: DVec2) -> f64 {
    (to - from).perp_dot(point - from)
}

/// The navigation as one traveller finds it.
pub(crate) struct Ground<'a> {
    pub(super) navigation: &'a Navigation,
    rules: &'a Rules,
    body: &'a BodyDef,
    surface: &'a Surface,
    moorings: &'a Moorings,
    vistas: &'a Vistas,
    reach: f32,
}

/// Where a path can start or end: on a polygon, or else at a waypoint.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub(super) position: Vec3,
    at: DVec2,
    polygon: u32,
    waypoint: u32,
}

impl End {
    /// In metres, seen from above. No path between the two is shorter.
    pub(super) fn distance(&self, other: &Self) -> f32 {
        (self.position - other.position).with_y(0.0).length()
    }
}

impl<'a> Ground<'a> {
    pub(super) fn new(navigation: &'a Navigation, rules: &'a Rules, reach: f32) -> Self {
        let layer = &navigation.layers[rules.body];
        Self {
            navigation,
            rules,
            body: &navigation.def.bodies[rules.body],
            surface: &layer.surface,
            moorings: &layer.moorings,
            vistas: &layer.vistas,
            reach,
        }
    }

    /// A door is walked through, once it is open.
    pub(crate) fn link_kind(&self, link: LinkId) -> LinkKind {
        let link = self.navigation.network.links.get(link.0 as usize);
        link.filter(|link| link.kind != LinkKind::Door || link.passage.is_none())
            .map_or(LinkKind::Walk, |link| link.kind)
    }

    pub(crate) fn has_links(&self) -> bool {
        !self.navigation.network.links.is_empty()
    }

    pub(crate) fn has_devices(&self) -> bool {
        !self.navigation.devices().is_empty()
    }

    pub(crate) fn passage(&self, link: LinkId) -> Option<super::Passage> {
        self.navigation.passage(link)
    }

    /// How far a body may stray from a link's line. A link that gives no radius has none to spare where it leaves a mesh.
    pub(crate) fn room_on(&self, link: LinkId, radius: f32) -> f32 {
        match self
            .navigation
            .network
            .links
            .get(link.0 as usize)
            .filter(|link| link.kind == LinkKind::Walk)
            .map(|link| link.fits.0)
        {
            Some(f32::MAX) if self.surface.polygons.is_empty() => 2.5 * radius,
            Some(f32::MAX) | None => 0.0,
            Some(fits) => crate::base::math::max(fits - radius, 0.0),
        }
    }

    /// For one who is off the mesh altogether, the nearest way back.
    pub(crate) fn refuge(&self, feet: Vec3) -> Option<Vec3> {
        if self.end(feet).is_some() {
            return None;
        }
        let in_view = Self { reach: REFUGE, ..*self }.end(feet);
        self.hop_down(feet).or(in_view).map(|end| end.position)
    }

    /// Whether a point is in water, and the traveller cannot swim.
    pub(crate) fn is_in_closed_water(&self, point: Vec3) -> bool {
        let is_water =
            |spot: Spot| self.rules.needs(self.surface.polygons[spot.polygon as usize].area).contains(Moves::SWIM);
        !self.rules.moves.contains(Moves::SWIM)
            && self.navigation.def.areas.iter().any(|area| area.is_water)
            && self
                .surface
                .locate(point, self.reach, self.body, &self.navigation.geometry.level, |_| true)
                .is_some_and(is_water)
    }

    fn is_open(&self, polygon: u32) -> bool {
        self.rules.allows(self.surface.polygons[polygon as usize].area)
    }

    fn on_mesh(&self, spot: Spot) -> End {
        End { position: self.surface.point(spot.at, spot.height), at: spot.at, polygon: spot.polygon, waypoint: NONE }
    }

    fn at_waypoint(&self, waypoint: u32) -> End {
        let position = self.navigation.network.waypoints[waypoint as usize];
        End { position, at: self.surface.flat(position), polygon: NONE, waypoint }
    }

    /// The place on the mesh that a point stands for, or failing that, the nearest waypoint within reach.
    pub(super) fn end(&self, point: Vec3) -> Option<End> {
        let level = &self.navigation.geometry.level;
        if let Some(spot) = self.surface.locate(point, self.reach, self.body, level, |polygon| self.is_open(polygon)) {
            return Some(self.on_mesh(spot));
        }
        let waypoints = self.navigation.network.waypoints.iter().zip(0..);
        let within = waypoints.filter(|(place, _)| place.distance(point) <= self.reach + self.body.radius);
        let visible = within.filter(|(place, _)| locate::is_in_view(point, **place, self.body, level));
        let (_, waypoint) = visible.min_by_key(|(place, _)| place.distance(point).to_bits())?;
        Some(self.at_waypoint(waypoint))
    }
}
