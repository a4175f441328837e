//! Checks a whole navmesh, and a location that has come from a save.

use std::collections::BTreeSet;

use super::buckets::Buckets;
use super::ranges::Ranges;
use super::{Ground, NONE, NavLocation, NavMesh, side};
use crate::base::validate::{Checked, require};
use crate::nav::tile::MAX_CELLS;

impl Ground<'_> {
    /// Whether a location could be on this mesh.
    pub(crate) fn has(&self, location: NavLocation) -> bool {
        // The last tile may start at the limit.
        let is_in_range = location.at.abs().max_element() <= 2.0 * f64::from(MAX_CELLS);
        is_in_range && self.navmesh.has(location.polygon)
    }
}

impl NavMesh {
    /// Whether there is a polygon with this index.
    pub(in crate::nav) fn has(&self, polygon: u32) -> bool {
        self.polygons.get(polygon as usize).is_some_and(|polygon| !polygon.edges.is_empty())
    }

    pub(in crate::nav) fn validate(&self) -> Checked {
        let used = Ranges::with(self.live_tiles().map(|tile| tile.polygons.clone()).collect());
        require(used.as_ref() == Some(&self.polygon_ranges), "the polygons in use are not the tiles'")?;
        let polygons = || self.live_polygons().map(|polygon| &self.polygons[polygon as usize]);
        require(self.edges.holds(polygons().map(|polygon| polygon.edges.clone())), "the edges in use are wrong")?;
        require(self.jumps.holds(polygons().map(|polygon| polygon.jumps.clone())), "the jumps in use are wrong")?;

        let mut corners = BTreeSet::new();
        for polygon in self.live_polygons() {
            require(self.edges_of(polygon).len() >= 3, "a polygon has fewer than three edges")?;
            self.validate_shape(polygon)?;
            self.validate_neighbours(polygon)?;
            corners.extend(self.edges_of(polygon).iter().map(|edge| edge.corner).filter(|corner| *corner != NONE));
            for jump in self.jumps_of(polygon) {
                let lands = self.has(jump.to.polygon) && self.contains(jump.to.polygon, jump.to.at);
                require(jump.from.polygon == polygon && lands, "a jump is not on its polygons")?;
            }
        }
        require(self.corners.holds(corners.iter().map(|corner| *corner..corner + 1)), "the corners in use are wrong")?;
        for index in corners {
            let polygon = self.corners[index as usize].polygon;
            let is_on_polygon = self.has(polygon) && self.edges_of(polygon).iter().any(|edge| edge.corner == index);
            require(is_on_polygon, "a corner is not on its polygon")?;
        }
        for tile in self.live_tiles() {
            require(self.tile(tile.key).is_some_and(|found| found.key == tile.key), "a tile is not found by its key")?;
            require(tile.buckets == Buckets::new(self, tile.key, tile.polygons.clone()), "a tile's buckets are wrong")?;
        }
        self.components.validate(self)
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
