//! What position queries ask of the mesh.

use super::locate::Spot;
use super::{End, Ground, NONE, NavLocation, Reach};
use crate::base::math::Vec3;

impl Ground<'_> {
    pub(crate) fn feet(&self, location: NavLocation) -> Vec3 {
        self.surface.point(location.at, self.height(location))
    }

    pub(in crate::nav) fn end_at(&self, location: NavLocation) -> End {
        self.on_mesh(Spot { polygon: location.polygon, at: location.at, height: self.height(location) })
    }

    /// The floor that is straight above or below a point, within `climb`. One that joins `home` is best, and then the
    /// nearest. One that is over a step above the point counts only if there is a way to it from `home`.
    pub(crate) fn floor_near(&self, point: Vec3, climb: f32, home: Option<NavLocation>) -> Option<(Vec3, NavLocation)> {
        let (surface, at, mut best) = (self.surface, self.surface.flat(point), None::<((bool, f32), f32, u32)>);
        let zone = home.map(|home| surface.zones.of(home.polygon));
        surface.under(at).for_each(|polygon| {
            if surface.contains(polygon, at) && self.is_open(polygon) {
                let height = surface.height(polygon, at);
                let rank = (Some(surface.zones.of(polygon)) != zone, (height - point.y).abs());
                let is_best = rank.1 <= climb && best.is_none_or(|(least, ..)| rank < least);
                let is_above = height - point.y > self.body.step;
                if is_best && (!is_above || home.is_none_or(|home| self.leads_to(home, polygon))) {
                    best = Some((rank, height, polygon));
                }
            }
        });
        best.map(|(_, height, polygon)| (point.with_y(height), NavLocation::new(polygon, at)))
    }

    /// Whether there is a way to a polygon. One with no way off its zone is refused without a search.
    fn leads_to(&self, from: NavLocation, polygon: u32) -> bool {
        let zone = self.surface.zones.of(polygon);
        if zone == self.surface.zones.of(from.polygon) {
            return true;
        }
        let mut has_exit = false;
        self.steps(zone, |_| has_exit = true);
        has_exit && Reach::from(self, self.end_at(from)).includes_polygon(self, polygon)
    }

    /// Gives `visit` the ends of each wall that may be within `radius`, perhaps more than once. The floor is on the side
    /// of its direction's `perp`.
    pub(crate) fn walls_near(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(Vec3, Vec3)) {
        let surface = self.surface;
        surface.near(surface.flat(centre), f64::from(radius) / surface.cell, |polygon| {
            let edges = surface.edges_of(polygon);
            for (edge, next) in
                edges.iter().zip(edges.iter().cycle().skip(1)).filter(|(edge, _)| edge.neighbour == NONE)
            {
                visit(surface.point(edge.from.into(), edge.height), surface.point(edge.to.into(), next.height));
            }
        });
    }
}
