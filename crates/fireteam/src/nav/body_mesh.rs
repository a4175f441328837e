//! One body's tiles, and keeping all that is worked out from them in step with them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Navigation;
use super::links::LinkAttachments;
use super::mesh::{JumpFinder, NavMesh, VisibilityGraph};
use super::navigation::map_jobs;
use super::obstacle::Obstacle;
use super::tile::{Tile, TileKey, Tiles, between};
use super::traveller::{QueryFilter, REACH};
use crate::base::hash::hash;
use crate::base::math::Vec3;
use crate::collision::Bounds;

#[derive(Clone)]
pub(super) struct BodyMesh {
    pub(super) tiles: Tiles,
    /// The tiles that have changed in play, as they were baked. One that came changed from a file is not known.
    plain: Tiles,
    /// The tiles whose triangles have changed, with no obstacles, each with the hash of what it was baked from.
    #[cfg(feature = "bake")]
    pub(super) edited: BTreeMap<TileKey, (u64, Arc<Tile>)>,
    pub(super) navmesh: Arc<NavMesh>,
    pub(super) attachments: LinkAttachments,
    /// The visibility graph depends on both the navmesh and the attachments.
    pub(super) visibility: Arc<VisibilityGraph>,
    /// The sum of [`tile_hash`](Self::tile_hash) over the tiles.
    pub(super) hash: u64,
}

impl BodyMesh {
    /// [`Navigation::link_up`] must follow.
    pub(super) fn new(navmesh: NavMesh, tiles: Tiles) -> Self {
        let visibility = Arc::new(VisibilityGraph::new(&navmesh));
        let attachments = LinkAttachments::default();
        let mesh = Self {
            tiles,
            plain: Tiles::new(),
            #[cfg(feature = "bake")]
            edited: BTreeMap::new(),
            navmesh: Arc::new(navmesh),
            attachments,
            visibility,
            hash: 0,
        };
        Self { hash: mesh.sum(mesh.tiles.keys()), ..mesh }
    }

    /// A hash of a tile and of its polygons' indices, or 0 if there is no such tile.
    fn tile_hash(&self, key: TileKey) -> u64 {
        self.tiles.get(&key).map_or(0, |tile| hash(&(key, tile.hash, self.navmesh.first_polygon(key))))
    }

    pub(super) fn sum<'a>(&self, keys: impl IntoIterator<Item = &'a TileKey>) -> u64 {
        keys.into_iter().map(|key| self.tile_hash(*key)).fold(0, u64::wrapping_add)
    }

    /// A tile as it was baked, if that is known.
    pub(super) fn plain(&self, key: TileKey) -> Option<Arc<Tile>> {
        self.tiles.get(&key).filter(|tile| !tile.is_carved).or(self.plain.get(&key)).cloned()
    }

    /// Keeps what another state of this mesh knows of the tiles that have changed in this one.
    pub(super) fn remember_plain(&mut self, other: &Self) {
        let has_changed = |key: &&TileKey| self.tiles.get(*key).is_some_and(|tile| tile.is_carved);
        let changed = other.tiles.keys().filter(has_changed).chain(other.plain.keys());
        self.plain = changed.filter_map(|key| Some((*key, other.plain(*key)?))).collect();
    }

    #[cfg(feature = "bake")]
    pub(super) fn set_plain(&mut self, key: TileKey, plain: Option<Arc<Tile>>) {
        match plain {
            Some(plain) => self.plain.insert(key, plain),
            None => self.plain.remove(&key),
        };
    }

    /// Drops what corners have seen of these tiles.
    pub(super) fn invalidate(&mut self, keys: impl IntoIterator<Item = TileKey>) {
        Arc::make_mut(&mut self.visibility).invalidate(keys, &self.navmesh);
    }
}

impl Navigation {
    /// Attaches the waypoints to a new mesh, and generates its links.
    pub(super) fn link_up(&mut self, body: usize) {
        let points = self.network.waypoints.iter().map(|waypoint| self.attachment(body, *waypoint));
        self.meshes[body].attachments = LinkAttachments::new(points.collect());
        self.generate_links(body, self.meshes[body].tiles.keys().copied().collect());
    }

    /// Puts in these tiles, and takes out those that are `None`. The obstacles near one may have changed even if it has not.
    pub(super) fn replace_tiles(&mut self, body: usize, tiles: BTreeMap<TileKey, Option<Arc<Tile>>>) {
        let given = BTreeSet::from_iter(tiles.keys().copied());
        let is_different = |key: &TileKey| self.meshes[body].tiles.get(key) != tiles[key].as_ref();
        let different = BTreeSet::from_iter(given.iter().copied().filter(is_different));
        if !different.is_empty() {
            self.note_change().tiles.extend(different.iter().map(|key| (body as u8, *key)));
            let waypoints = self.waypoints_near(body, &different);

            let mesh = &mut self.meshes[body];
            mesh.hash = mesh.hash.wrapping_sub(mesh.sum(&different));
            for (key, tile) in tiles {
                match tile {
                    Some(tile) => mesh.tiles.insert(key, tile),
                    None => mesh.tiles.remove(&key),
                };
            }
            Arc::make_mut(&mut mesh.navmesh).replace(&different, &mesh.tiles);
            mesh.hash = mesh.hash.wrapping_add(mesh.sum(&different));
            mesh.invalidate(different.iter().copied());
            self.attach_again(body, waypoints);
        }
        self.update_links(body, given, &different);
    }

    /// Brings up to date all that was found by casts near these boxes, whose triangles have changed.
    pub(super) fn follow_level(&mut self, body: usize, changed: &[Bounds]) {
        let def = &self.def.bodies[body];
        let margin = def.jumps.map_or(REACH, |jumps| jumps.reach(def) + REACH);
        let near = |&[min, max]: &Bounds| between(&self.meshes[body].tiles, self.keys_near(body, (min, max), margin));
        let keys = BTreeSet::from_iter(changed.iter().flat_map(near).map(|(key, _)| key));
        self.attach_again(body, self.waypoints_near(body, &keys));
        self.update_links(body, keys, &BTreeSet::new());
    }

    /// Generates the links of some tiles again, and those of every tile within reach of one that is `different`.
    fn update_links(&mut self, body: usize, mut keys: BTreeSet<TileKey>, different: &BTreeSet<TileKey>) {
        let def = &self.def.bodies[body];
        let Some(jumps) = def.jumps.filter(|_| !keys.is_empty()) else { return };
        let reach = (jumps.reach(def) / self.def.tile_side(body)).ceil() as i32;
        for key in different {
            let around = [-reach, reach].map(|offset| key.map(|at| at.saturating_add(offset)));
            keys.extend(between(&self.meshes[body].tiles, around).map(|(key, _)| key));
        }

        self.note_change();
        // A tile that is still queued must know its obstacles too, or it would get links through what its neighbour has cut out.
        for &key in &keys {
            let near = Vec::from_iter(self.obstacles_on(body, key).map(Obstacle::block));
            if near.is_empty() || !self.meshes[body].tiles.contains_key(&key) {
                self.obstacles.near_jumps.remove(&(body as u8, key));
            } else {
                self.obstacles.near_jumps.insert((body as u8, key), near);
            }
        }
        let relinked = self.generate_links(body, keys.into_iter().collect());
        self.note_change().tiles.extend(relinked.into_iter().map(|key| (body as u8, key)));
    }

    /// The waypoints that could be attached to these tiles, each with the tile that it is attached to now.
    fn waypoints_near(&self, body: usize, keys: &BTreeSet<TileKey>) -> Vec<(usize, Option<TileKey>)> {
        let mesh = &self.meshes[body];
        let is_near = |waypoint: Vec3| {
            let [first, last] =
                self.keys_near(body, (waypoint, waypoint), 2.0 * (REACH + self.def.bodies[body].radius));
            keys.range(first..=last).any(|key| (first[1]..=last[1]).contains(&key[1]))
        };
        let near = (0..self.network.waypoints.len()).filter(|waypoint| is_near(self.network.waypoints[*waypoint]));
        let tile = |waypoint: usize| Some(mesh.navmesh.key_of(mesh.attachments.mesh_points[waypoint]?.polygon));
        near.map(|waypoint| (waypoint, tile(waypoint))).collect()
    }

    fn attach_again(&mut self, body: usize, waypoints: Vec<(usize, Option<TileKey>)>) {
        for (waypoint, old_tile) in waypoints {
            let point = self.attachment(body, self.network.waypoints[waypoint]);
            let mesh = &mut self.meshes[body];
            if mesh.attachments.mesh_points[waypoint] != point {
                mesh.attachments.set(waypoint, point);
                let new_tile = point.map(|point| mesh.navmesh.key_of(point.polygon));
                mesh.invalidate(old_tile.into_iter().chain(new_tile));
            }
        }
    }

    /// Generates the links that take off from these tiles. Returns the tiles whose links are other ones now.
    fn generate_links(&mut self, body: usize, keys: Vec<TileKey>) -> Vec<TileKey> {
        let body_def = &self.def.bodies[body];
        let Some(def) = body_def.jumps.as_ref().filter(|_| !keys.is_empty()) else { return Vec::new() };
        let filter = QueryFilter::any(body, &self.def);
        let found = map_jobs(&keys, |key| {
            let obstacles = self.obstacles.near_jumps.get(&(body as u8, *key)).map_or(&[][..], Vec::as_slice);
            let navmesh = &self.meshes[body].navmesh;
            JumpFinder { navmesh, level: self.level(), obstacles, body: body_def, def, filter: &filter }.find(*key)
        });

        let mesh = &mut self.meshes[body];
        let navmesh = Arc::make_mut(&mut mesh.navmesh);
        let changed = keys.into_iter().zip(found).filter(|(key, jumps)| navmesh.set_jumps(*key, jumps));
        let changed = Vec::from_iter(changed.map(|(key, _)| key));
        mesh.invalidate(changed.iter().copied());
        changed
    }
}
