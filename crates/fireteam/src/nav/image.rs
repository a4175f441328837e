//! What has become of a bake in play, for saves and recordings.

mod change;
mod record;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::def::Block;
use super::links::Network;
use super::navigation::Obstacles;
use super::tile::{Tile, TileKey, Tiles};
use super::{LinkDef, LinkKind, Navigation};
use crate::base::hash::hash;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Image {
    origin: u64,
    hash: u64,
    network: Network,
    obstacles: Obstacles,
    ready: BTreeMap<(u8, TileKey), Arc<Tile>>,
    /// The obstacles that the airspaces were last rebuilt round.
    #[serde(rename = "sky")]
    flight_obstacles: Vec<Block>,
    /// By body, those that are loaded. One that is as it was baked is left out.
    tiles: Vec<Vec<(TileKey, Option<Arc<Tile>>)>>,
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
            ready: self.obstacles.ready.clone(),
            flight_obstacles: self.flight_graph.blocks().to_vec(),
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

    /// This, with the obstacles of another bake's image, and with each link and device that both have switched as it has that.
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
        new.obstacles.blocks = image.obstacles.blocks;
        new.obstacles.added = image.obstacles.added;
        new.obstacles.blocks.retain(|_, block| block.is_sound());
        for block in Vec::from_iter(self.obstacles.blocks.values().chain(new.obstacles.blocks.values()).copied()) {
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
            && image.obstacles.blocks.values().chain(&image.flight_obstacles).all(Block::is_sound)
            && image
                .ready
                .iter()
                .all(|((body, key), tile)| usize::from(*body) < self.meshes.len() && is_sound(*key, tile))
            && image
                .tiles
                .iter()
                .flatten()
                .all(|(key, tile)| is_sound(*key, tile.as_deref().unwrap_or(&Tile::default())));
        new.network = image.network.restored().filter(|_| fits)?;
        if image.flight_obstacles != self.flight_graph.blocks() {
            new.obstacles.blocks = (0..).zip(image.flight_obstacles).collect();
            new.rebuild_flight_graph();
        }
        new.obstacles = Obstacles { ready: image.ready, ..image.obstacles };
        for (body, tiles) in image.tiles.into_iter().enumerate() {
            let tiles: Tiles = tiles
                .into_iter()
                .filter_map(|(key, tile)| Some((key, tile.or_else(|| self.plain_tile(body, key))?)))
                .collect();
            if tiles != self.meshes[body].tiles || new.network.waypoints != self.network.waypoints {
                new.meshes[body].tiles = tiles;
                new.rebuild_navmesh(body);
            }
        }
        Some(new)
    }

    /// A tile with no obstacles. Without `bake`, one that is not loaded cannot be had.
    fn plain_tile(&self, body: usize, key: TileKey) -> Option<Arc<Tile>> {
        let own = self.meshes[body].tiles.get(&key).filter(|tile| !tile.is_carved).cloned();
        #[cfg(feature = "bake")]
        let own = own.or_else(|| Some(self.bake_plain(body, key)));
        own
    }
}
