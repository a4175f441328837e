//! The difference between two states of one bake, which is what a recording keeps of a game's edits.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::hash::hash;
use crate::base::math::Vec3;
use crate::nav::body_mesh::BodyMesh;
use crate::nav::changes::Changes;
use crate::nav::def::Block;
use crate::nav::flight::{Patch, PatchKey};
use crate::nav::obstacle::{Obstacle, Obstacles};
use crate::nav::tile::{Tile, TileKey};
use crate::nav::{Device, LinkDef, Navigation};
use crate::portable;

/// The entries of a map that were added or changed, and with `None` those that were removed.
#[derive(Serialize, Deserialize)]
struct MapChange<K, V>(Vec<(K, Option<V>)>);

impl<K: Ord + Copy, V: Clone> MapChange<K, V> {
    fn between(before: &BTreeMap<K, V>, after: &BTreeMap<K, V>, is_same: impl Fn(&V, &V) -> bool) -> Self {
        let removed = before.keys().filter(|key| !after.contains_key(key)).map(|key| (*key, None));
        let changed = after.iter().filter(|(key, new)| !before.get(key).is_some_and(|old| is_same(old, new)));
        Self(removed.chain(changed.map(|(key, new)| (*key, Some(new.clone())))).collect())
    }

    fn apply(self, map: &mut BTreeMap<K, V>) {
        for (key, value) in self.0 {
            match value {
                Some(value) => map.insert(key, value),
                None => map.remove(&key),
            };
        }
    }
}

/// A list's new length, and the items that were added or changed, each with its index.
#[derive(Serialize, Deserialize)]
struct ListChange<T> {
    length: usize,
    items: Vec<(usize, T)>,
}

impl<T: Clone> ListChange<T> {
    fn between(before: &[T], after: &[T], is_same: impl Fn(&T, &T) -> bool) -> Self {
        let changed =
            after.iter().enumerate().filter(|(at, new)| !before.get(*at).is_some_and(|old| is_same(old, new)));
        Self { length: after.len(), items: changed.map(|(at, new)| (at, new.clone())).collect() }
    }

    fn apply(self, list: &mut Vec<T>) {
        list.truncate(self.length);
        for (at, item) in self.items {
            match list.get_mut(at) {
                Some(old) => *old = item,
                None => list.push(item),
            }
        }
    }
}

/// What turns one state of a bake into another. Its size is that of the edits, whatever the size of the level.
#[derive(Serialize, Deserialize)]
pub(crate) struct Change {
    /// The hash of the state that the change leads to.
    hash: u64,
    waypoints: ListChange<Vec3>,
    links: ListChange<LinkDef>,
    devices: ListChange<Device>,
    by_id: MapChange<u32, Obstacle>,
    near_jumps: MapChange<(u8, TileKey), Vec<Block>>,
    /// The obstacles' counters and queue, without the two maps above.
    obstacles: Obstacles,
    changes: Option<Changes>,
    /// The level's edits, if they have changed, with the files of the new chunks.
    level: Option<portable::LevelEdits>,
    flight_obstacles: ListChange<Block>,
    patches: MapChange<PatchKey, Arc<Patch>>,
    /// The changes to each body's tiles.
    tiles: Vec<MapChange<TileKey, Arc<Tile>>>,
    numberings: Vec<MapChange<TileKey, u32>>,
}

impl Navigation {
    /// What has been done to `before` to make this. It is `None` if the two are not copies of one bake.
    pub(crate) fn change_since(&self, before: &Self) -> Option<Change> {
        if !Arc::ptr_eq(&self.geometry, &before.geometry) {
            return None;
        }
        let layers = before.meshes.iter().zip(&self.meshes);
        let renumbered = |(old, new): (&BodyMesh, &BodyMesh)| {
            MapChange::between(&old.navmesh.numbering(), &new.navmesh.numbering(), u32::eq)
        };
        Some(Change {
            hash: self.state_hash(),
            waypoints: ListChange::between(&before.network.waypoints, &self.network.waypoints, Vec3::eq),
            links: ListChange::between(&before.network.links, &self.network.links, LinkDef::eq),
            devices: ListChange::between(&before.network.devices, &self.network.devices, |a, b| hash(a) == hash(b)),
            // Comparing the numbers would take 0.0 and -0.0 for the same, and the state's hash does not.
            by_id: MapChange::between(&before.obstacles.by_id, &self.obstacles.by_id, |a, b| hash(a) == hash(b)),
            near_jumps: MapChange::between(&before.obstacles.near_jumps, &self.obstacles.near_jumps, |a, b| {
                hash(a) == hash(b)
            }),
            obstacles: Obstacles { by_id: BTreeMap::new(), near_jumps: BTreeMap::new(), ..self.obstacles.clone() },
            changes: self.changes.clone(),
            numberings: layers.clone().map(renumbered).collect(),
            level: (self.edits.hash != before.edits.hash)
                .then(|| self.edits.stored(|chunk| before.edits.chunks.get(chunk.name()) != Some(chunk))),
            patches: MapChange::between(before.air.patches(), self.air.patches(), Arc::ptr_eq),
            flight_obstacles: ListChange::between(before.air.blocks(), self.air.blocks(), |a, b| hash(a) == hash(b)),
            tiles: layers.map(|(old, new)| MapChange::between(&old.tiles, &new.tiles, Arc::ptr_eq)).collect(),
        })
    }

    /// This with a change made to it. It is `None` if the change is damaged.
    pub(crate) fn with_change(&self, change: Change) -> Option<Self> {
        let mut image = self.image();
        image.hash = change.hash;
        change.waypoints.apply(&mut image.network.waypoints);
        change.links.apply(&mut image.network.links);
        change.devices.apply(&mut image.network.devices);
        let Obstacles { mut by_id, mut near_jumps, .. } = image.obstacles;
        change.by_id.apply(&mut by_id);
        change.near_jumps.apply(&mut near_jumps);
        image.obstacles = Obstacles { by_id, near_jumps, ..change.obstacles };
        image.changes = change.changes;
        for (change, numbering) in change.numberings.into_iter().zip(&mut image.numberings) {
            change.apply(numbering);
        }
        change.flight_obstacles.apply(&mut image.flight_obstacles);
        change.patches.apply(Arc::make_mut(&mut image.patches));
        image.level = change.level.unwrap_or(image.level);

        image.tiles.clear();
        for (body_mesh, change) in self.meshes.iter().zip(change.tiles) {
            let mut tiles = body_mesh.tiles.clone();
            change.apply(&mut tiles);
            image.tiles.push(tiles.into_iter().map(|(key, tile)| (key, Some(tile))).collect());
        }
        self.with_image(image)
    }
}
