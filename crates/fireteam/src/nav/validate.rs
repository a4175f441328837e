//! Checks that a whole navigation agrees with itself.

use super::Navigation;
use crate::base::error::Error;
use crate::base::validate::{Checked, require};

impl Navigation {
    /// Checks that the meshes, the links, the flight graph and the level's search tree agree with themselves and with
    /// each other.
    ///
    /// This is for tests, and reads every polygon, room and triangle. An [`Error::Inconsistent`] means a fault in
    /// fireteam, or a bake file that fireteam did not write.
    pub fn validate(&self) -> Result<(), Error> {
        self.level().validate()?;
        self.validate_parts().map_err(Error::Inconsistent)
    }

    fn validate_parts(&self) -> Checked {
        require(self.meshes.len() == self.def.bodies.len(), "the meshes and the bodies differ in number")?;
        self.network.validate()?;
        for (body, mesh) in self.meshes.iter().enumerate() {
            let polygons: usize = mesh.tiles.values().map(|tile| tile.polygons.len()).sum();
            require(polygons == mesh.navmesh.live_polygons().count(), "a navmesh is out of step with its tiles")?;
            require(mesh.hash == mesh.sum(mesh.tiles.keys()), "a mesh's hash is out of step with its tiles")?;
            mesh.navmesh.validate()?;
            mesh.attachments
                .validate(self.network.waypoints.iter().map(|point| self.attachment(body, *point)).collect())?;
            mesh.visibility.validate(&mesh.navmesh)?;
        }
        let obstacles = &self.obstacles;
        let is_queued_once = obstacles.queue.len() == obstacles.dirty.len()
            && obstacles.queue.iter().all(|job| obstacles.dirty.contains(job));
        require(is_queued_once, "the queue of tiles to rebuild differs from the set of dirty tiles")?;
        self.air.validate()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::nav::test_map::{TestMap, at};

    #[test]
    fn a_navmesh_or_attachments_that_were_not_rebuilt_are_noticed() {
        let mut navigation = TestMap::new(&["..m...", ".#....", "......"]).navigation();
        navigation.add_waypoint(at(0.5, 0.5)).unwrap();
        assert_eq!(navigation.validate(), Ok(()));

        let mut stale = navigation.clone();
        stale.meshes[0].tiles.insert([1, 0], Arc::default());
        assert!(stale.validate().is_err());
        let mut stale = navigation.clone();
        stale.replace_tiles(0, [([1, 0], Some(Arc::default()))].into());
        assert_eq!(stale.validate(), Ok(()));

        navigation.meshes[0].attachments = Default::default();
        assert!(navigation.validate().is_err());
    }
}
