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

    /// The floor that is straight above or below a point, within `climb`. A floor in the component of `home` is best,
    /// and then the nearest. A floor over a step above the point counts only if there is a path to it from `home`.
    pub(crate) fn floor_near(&self, point: Vec3, climb: f32, home: Option<NavLocation>) -> Option<(Vec3, NavLocation)> {
        struct Floor {
            /// Whether the floor is outside the home component, and then its distance. The least is best.
            rank: (bool, f32),
            height: f32,
            polygon: u32,
        }
        let navmesh = self.navmesh;
        let at = navmesh.flat(point);
        let component = home.map(|home| navmesh.components.of(home.polygon));
        let mut best = None::<Floor>;
        navmesh.under(at).for_each(|polygon| {
            if navmesh.contains(polygon, at) && self.is_open(polygon) {
                let height = navmesh.height(polygon, at);
                let distance = (height - point.y).abs();
                let rank = (Some(navmesh.components.of(polygon)) != component, distance);
                let is_best = distance <= climb && best.as_ref().is_none_or(|best| rank < best.rank);
                let is_above = height - point.y > self.body.step;
                if is_best && (!is_above || home.is_none_or(|home| self.is_reachable_from(home, polygon))) {
                    best = Some(Floor { rank, height, polygon });
                }
            }
        });
        best.map(|floor| (point.with_y(floor.height), NavLocation::new(floor.polygon, at)))
    }

    /// Whether there is a path to a polygon. A polygon whose component has no exit is refused without a flood fill.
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
    /// that the `perp` of the wall's direction points to.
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
