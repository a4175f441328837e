//! Checks a whole navmesh, and a location that has come from a save.

use super::{Ground, NONE, NavLocation, NavMesh, side};
use crate::base::validate::{Checked, require};
use crate::nav::tile::MAX_CELLS;

impl Ground<'_> {
    /// Whether a location could be on this mesh.
    pub(crate) fn has(&self, location: NavLocation) -> bool {
        // The last tile may start at the limit.
        let is_in_range = location.at.abs().max_element() <= 2.0 * f64::from(MAX_CELLS);
        is_in_range && (location.polygon as usize) < self.navmesh.polygons.len()
    }
}

impl NavMesh {
    pub(in crate::nav) fn validate(&self) -> Checked {
        let mut next_edge = 0;
        for polygon in &self.polygons {
            require(polygon.edges.start == next_edge, "a polygon's edges do not follow the last polygon's")?;
            require(polygon.edges.len() >= 3, "a polygon has fewer than three edges")?;
            next_edge = polygon.edges.end;
        }
        require(next_edge as usize == self.edges.len(), "an edge belongs to no polygon")?;
        for polygon in 0..self.polygons.len() as u32 {
            self.validate_shape(polygon)?;
            self.validate_neighbours(polygon)?;
        }
        for (corner, index) in self.corners.iter().zip(0..) {
            let is_on_polygon = (corner.polygon as usize) < self.polygons.len()
                && self.edges_of(corner.polygon).iter().any(|edge| edge.corner == index);
            require(is_on_polygon, "a corner is not on its polygon")?;
        }
        self.components.validate(self)?;
        self.buckets.validate(self)
    }

    fn validate_shape(&self, polygon: u32) -> Checked {
        let edges = self.edges_of(polygon);
        for (edge, next) in edges.iter().zip(edges.iter().cycle().skip(1)) {
            require(edge.to == next.from, "a polygon's edges do not make a loop")?;
            let (from, to) = edge.ends();
            require(side(from, to, next.to.into()) >= 0.0, "a polygon is not convex")?;
            let corner = self.corners.get(edge.corner as usize);
            let is_at_corner = edge.corner == NONE || corner.is_some_and(|corner| corner.at == edge.from);
            require(is_at_corner, "an edge does not start at its corner")?;
        }
        Ok(())
    }

    fn validate_neighbours(&self, polygon: u32) -> Checked {
        let own = &self.polygons[polygon as usize];
        require(own.is_dead_end == (self.portals(polygon).count() < 2), "a polygon is wrongly marked as a dead end")?;
        for (edge, index) in self.edges_of(polygon).iter().zip(own.edges.clone()) {
            if edge.neighbour == NONE {
                require(edge.twin == NONE, "a wall has a twin")?;
                continue;
            }
            let neighbour = self.polygons.get(edge.neighbour as usize).ok_or("an edge's neighbour does not exist")?;
            require(neighbour.edges.contains(&edge.twin), "an edge's twin is not its neighbour's")?;
            let twin = &self.edges[edge.twin as usize];
            require(twin.twin == index && twin.neighbour == polygon, "an edge's twin does not lead back")?;
            require(twin.from == edge.to && twin.to == edge.from, "an edge's twin lies elsewhere")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::test_map::TestMap;

    #[test]
    fn each_kind_of_damage_is_noticed() {
        let navigation = TestMap::new(&["..m...", ".#....", "......"]).navigation();
        let build = || NavMesh::new(&navigation.meshes[0].tiles, &navigation.def.bodies[0], navigation.def.tile_cells);
        assert_eq!(build().validate(), Ok(()));
        let damages: [fn(&mut NavMesh); 6] = [
            |navmesh| navmesh.edges[1].twin += 1,
            |navmesh| navmesh.edges[1].neighbour = NONE,
            |navmesh| navmesh.edges[0].to.x += 1.0,
            |navmesh| navmesh.corners[0].at.x += 1.0,
            |navmesh| navmesh.polygons[0].is_dead_end = true,
            |navmesh| navmesh.polygons[0].area.0 = 1,
        ];
        for (index, damage) in damages.iter().enumerate() {
            let mut navmesh = build();
            damage(&mut navmesh);
            assert!(navmesh.validate().is_err(), "damage {index}");
        }
    }
}
