//! What has become of a bake in play, for saves and recordings.

mod change;
mod record;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::body_mesh::BodyMesh;
use super::changes::Changes;
use super::def::Block;
use super::flight::Patches;
use super::links::Network;
use super::mesh::{NavMesh, Numbering};
use super::obstacle::{Obstacle, Obstacles};
use super::tile::{Tile, TileKey, Tiles};
use super::{LinkDef, LinkKind, Navigation};
use crate::base::hash::hash;
use crate::portable;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Image {
    origin: u64,
    hash: u64,
    network: Network,
    obstacles: Obstacles,
    changes: Option<Changes>,
    /// The chunks are only named. Their files are large, and whatever holds an image has those elsewhere.
    level: portable::LevelEdits,
    /// The obstacles that the airspaces were last rebuilt round.
    flight_obstacles: Vec<Block>,
    patches: Arc<Patches>,
    /// By body, those that are loaded. One that is as it was baked is left out.
    tiles: Vec<Vec<(TileKey, Option<Arc<Tile>>)>>,
    /// By body. With none, a mesh that differs is numbered afresh.
    numberings: Vec<Numbering>,
}

impl Image {
    pub(crate) fn has_chunks(&self) -> bool {
        !self.level.chunks.is_empty()
    }

    /// Takes the chunks' files from the record of the same save.
    pub(crate) fn take_chunks(&mut self, record: portable::Navigation) {
        self.level.chunks = record.level.chunks;
    }
}

impl Network {
    /// Whether a link is a lift's just if its device, if it has one, is a lift.
    fn suits_its_device(&self, link: &LinkDef) -> bool {
        let device = link.passage.and_then(|passage| self.devices.get(passage.device.0 as usize));
        device.is_none_or(|device| device.is_lift == (link.kind == LinkKind::Lift))
    }
}

impl Navigation {
    pub(crate) fn image(&self) -> Image {
        let carved =
            |tiles: &Tiles| tiles.iter().map(|(key, tile)| (*key, tile.is_carved.then(|| tile.clone()))).collect();
        Image {
            origin: self.origin,
            hash: self.state_hash(),
            network: self.network.clone(),
            obstacles: self.obstacles.clone(),
            changes: self.changes.clone(),
            numberings: self.meshes.iter().map(|mesh| mesh.navmesh.numbering()).collect(),
            level: self.edits.stored(|_| false),
            flight_obstacles: self.air.blocks().to_vec(),
            patches: self.air.patches().clone(),
            tiles: self.meshes.iter().map(|body_mesh| carved(&body_mesh.tiles)).collect(),
        }
    }

    pub(crate) fn is(&self, image: &Image) -> bool {
        image.hash == self.state_hash()
    }

    pub(crate) fn has_devices_of(&self, image: &Image) -> bool {
        let [own, other] = [&self.network, &image.network]
            .map(|network| hash(&Vec::from_iter(network.devices.iter().map(|device| (device.is_lift, &device.stops)))));
        own == other
    }

    /// This, with the obstacles and the changed triangles of another bake's image, and with each link and device that both have switched as it has that.
    pub(crate) fn with_changes_of(&self, image: Image) -> Self {
        let mut new = self.clone();
        let old = &image.network;
        let ends =
            |network: &Network, link: &LinkDef| link.ends.map(|end| network.waypoints.get(end.0 as usize).copied());
        for link in &mut new.network.links {
            let same =
                old.links.iter().find(|other| other.kind == link.kind && ends(old, other) == ends(&self.network, link));
            link.enabled = same.map_or(link.enabled, |same| same.enabled);
        }
        for device in &mut new.network.devices {
            let same = old.devices.iter().find(|other| hash(&other.stops) == hash(&device.stops));
            device.is_enabled = same.map_or(device.is_enabled, |same| same.is_enabled);
        }
        if let Some(edits) = self.edits.restored(&image.level, &self.geometry, &self.def) {
            new.set_edits(edits);
        }
        new.stop_obstacles();
        new.obstacles.by_id = image.obstacles.by_id;
        new.obstacles.added = image.obstacles.added;
        new.obstacles.by_id.retain(|_, obstacle| obstacle.is_sound());
        let old_and_new = self.obstacles.by_id.values().chain(new.obstacles.by_id.values());
        for block in Vec::from_iter(old_and_new.map(Obstacle::block)) {
            new.mark_dirty_under(&block);
        }
        new
    }

    /// This bake as an image has it, unless that is of another.
    pub(crate) fn with_image(&self, image: Image) -> Option<Self> {
        let mut new = self.clone();
        if self.is(&image) {
            return Some(new);
        }
        let is_sound = |key: TileKey, tile: &Tile| tile.is_sound(key, self.def.tile_cells);
        let fits = image.origin == self.origin
            && image.tiles.len() == self.meshes.len()
            && image.network.links.iter().all(|link| image.network.suits_its_device(link))
            && image.obstacles.is_sound()
            && self.air.can_take(&image.patches)
            && image.flight_obstacles.iter().all(Block::is_sound)
            && image
                .tiles
                .iter()
                .flatten()
                .all(|(key, tile)| is_sound(*key, tile.as_deref().unwrap_or(&Tile::default())));
        new.network = image.network.restored().filter(|_| fits)?;
        new.edits = Arc::new(self.edits.restored(&image.level, &self.geometry, &self.def)?);
        new.cut_air(image.flight_obstacles, image.patches);
        new.obstacles = image.obstacles;
        new.changes = image.changes;
        for (body, tiles) in image.tiles.into_iter().enumerate() {
            let tiles: Tiles = tiles
                .into_iter()
                .filter_map(|(key, tile)| Some((key, tile.or_else(|| self.plain_tile(body, key))?)))
                .collect();
            let old = &self.meshes[body];
            let numbering = image.numberings.get(body);
            let is_same = tiles == old.tiles
                && numbering.is_none_or(|numbering| *numbering == old.navmesh.numbering())
                && new.edits.hash == self.edits.hash
                && new.network.waypoints == self.network.waypoints
                && new.obstacles.near_jumps == self.obstacles.near_jumps;
            if is_same {
                continue;
            }
            let navmesh = match numbering {
                Some(numbering) => NavMesh::numbered(&tiles, numbering, &self.def.bodies[body], self.def.tile_cells)?,
                None => NavMesh::new(&tiles, &self.def.bodies[body], self.def.tile_cells),
            };
            new.meshes[body] = BodyMesh::new(navmesh, tiles);
            new.meshes[body].remember_plain(old);
            new.link_up(body);
        }
        Some(new)
    }

    /// A tile as it was baked. Without `bake`, one that is not loaded cannot be had.
    fn plain_tile(&self, body: usize, key: TileKey) -> Option<Arc<Tile>> {
        let own = self.meshes[body].plain(key);
        #[cfg(feature = "bake")]
        let own = own.or_else(|| Some(self.bake_plain(body, key)));
        own
    }
}
