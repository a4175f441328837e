//! What position queries ask of the mesh.

use super::locate::MeshPoint;
use super::{Endpoint, Ground, NONE, NavLocation, Reachability};
use crate::base::math::Vec3;

impl Ground<'_> {
    pub(crate) fn feet(&self, location: NavLocation) -> Vec3 {
        self.navmesh.point(location.at, self.height(location))
    }

    pub(in crate::nav) fn end_at(&self, location: NavLocation) -> Endpoint {
        self.on_mesh(MeshPoint { polygon: location.polygon, at: location.at, height: self.height(location) })
    }

    /// The floor that is straight above or below a point, within `climb`. One that joins `home` is best, and then the
    /// nearest. One that is over a step above the point counts only if there is a way to it from `home`.
    pub(crate) fn floor_near(&self, point: Vec3, climb: f32, home: Option<NavLocation>) -> Option<(Vec3, NavLocation)> {
        let (navmesh, at, mut best) = (self.navmesh, self.navmesh.flat(point), None::<((bool, f32), f32, u32)>);
        let component = home.map(|home| navmesh.components.of(home.polygon));
        navmesh.under(at).for_each(|polygon| {
            if navmesh.contains(polygon, at) && self.is_open(polygon) {
                let height = navmesh.height(polygon, at);
                let rank = (Some(navmesh.components.of(polygon)) != component, (height - point.y).abs());
                let is_best = rank.1 <= climb && best.is_none_or(|(least, ..)| rank < least);
                let is_above = height - point.y > self.body.step;
                if is_best && (!is_above || home.is_none_or(|home| self.is_reachable_from(home, polygon))) {
                    best = Some((rank, height, polygon));
                }
            }
        });
        best.map(|(_, height, polygon)| (point.with_y(height), NavLocation::new(polygon, at)))
    }

    /// Whether there is a way to a polygon. One with no way off its component is refused without a search.
    fn is_reachable_from(&self, from: NavLocation, polygon: u32) -> bool {
        let component = self.navmesh.components.of(polygon);
        if component == self.navmesh.components.of(from.polygon) {
            return true;
        }
        let mut has_exit = false;
        self.visit_neighbours(component, |_| has_exit = true);
        has_exit && Reachability::from(self, self.end_at(from)).includes_polygon(self, polygon)
    }

    /// Gives `visit` the ends of each wall that may be within `radius`, perhaps more than once. The floor is on the side
    /// of its direction's `perp`.
    pub(crate) fn walls_near(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(Vec3, Vec3)) {
        let navmesh = self.navmesh;
        navmesh.near(navmesh.flat(centre), f64::from(radius) / navmesh.cell, |polygon| {
            let edges = navmesh.edges_of(polygon);
            for (edge, next) in
                edges.iter().zip(edges.iter().cycle().skip(1)).filter(|(edge, _)| edge.neighbour == NONE)
            {
                visit(navmesh.point(edge.from.into(), edge.height), navmesh.point(edge.to.into(), next.height));
            }
        });
    }
}
