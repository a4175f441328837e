//! The navigation's part of the portable record.

use super::super::def::Block;
use super::super::devices::Stop;
use super::super::links::Network;
use super::super::obstacle::{Obstacle, Obstacles};
use super::super::{Device, DeviceId, LinkDef, Moves, Navigation, Passage, WaypointId};
use super::Image;
use crate::portable;

impl Navigation {
    /// Its waypoints, links and devices, and a hash of those with its bake.
    pub(crate) fn network_record(&self) -> (portable::Network, u64) {
        let network = portable::Network {
            waypoints: self.network.waypoints.iter().map(|point| point.to_array()).collect(),
            links: self.network.links.iter().map(write_link).collect(),
            devices: self.network.devices.iter().map(write_device).collect(),
        };
        let hash = network.hash_with(self.origin);
        (network, hash)
    }

    /// `given_hash` is what [`network_record`](Self::network_record) said when the game gave it.
    pub(crate) fn to_record(&self, given_hash: u64) -> portable::Navigation {
        let obstacle = |(id, obstacle): (&u32, &Obstacle)| {
            let Block { centre, half, sin, cos } = obstacle.block();
            let outline = obstacle.outline.iter().map(|corner| corner.to_array()).collect();
            portable::Obstacle { id: *id, centre: centre.into(), half_size: half.into(), sin, cos, outline }
        };
        portable::Navigation {
            bake_hash: self.origin,
            given_hash,
            network: self.network_record().0,
            obstacles: self.obstacles.by_id.iter().map(obstacle).collect(),
            obstacles_added: self.obstacles.added,
            loaded_tiles: (0..self.meshes.len()).map(|body| self.loaded_tiles(body).collect()).collect(),
            level: self.edits.stored(|_| true),
        }
    }

    /// The tiles that a mesh has, or is waiting for.
    fn loaded_tiles(&self, body: usize) -> impl Iterator<Item = [i32; 2]> {
        let arriving = self.obstacles.arriving.iter().filter(move |(own, _)| usize::from(*own) == body);
        self.meshes[body].tiles.keys().copied().chain(arriving.map(|(_, key)| *key))
    }

    /// Whether a record's chunks and replaced triangles can be read.
    pub(crate) fn can_take(&self, saved: &portable::Navigation) -> bool {
        self.edits.restored(&saved.level, &self.geometry, &self.def).is_some()
    }

    /// This with a record's changes, and whether it has the record's doors and lifts. `given` is its network as the game gave
    /// it. With `rebuilds`, the tiles that have changed are rebuilt now.
    pub(crate) fn with_record(
        &self,
        saved: &portable::Navigation,
        given: &portable::Network,
        rebuilds: bool,
    ) -> (Self, bool) {
        // Another release may bake the same level differently, so the links are compared as if the bake were the saved one.
        let has_same_links = saved.given_hash == given.hash_with(saved.bake_hash);
        let mut network = Network::default();
        network.waypoints = saved.network.waypoints.iter().map(|point| (*point).into()).collect();
        network.links = saved.network.links.iter().map(read_link).collect();
        network.devices = saved.network.devices.iter().map(read_device).collect();
        // The record's edits are made to the level as it was baked, which has floor that this one's own may have taken away.
        let levels = [self.level(), &self.geometry.level];
        let edited = levels[0].differences(levels[1]);
        let as_baked = |body: usize| self.loaded_tiles(body).chain(self.missing_tiles(body, levels, &edited)).collect();
        let own_tiles = Vec::from_iter((0..self.meshes.len()).map(as_baked));
        let tiles = if saved.bake_hash == self.origin { &saved.loaded_tiles } else { &own_tiles };

        let mut image = Image {
            origin: self.origin,
            hash: 0,
            network,
            obstacles: Obstacles::default(),
            changes: None,
            numberings: Vec::new(),
            level: Default::default(),
            flight_obstacles: Vec::new(),
            patches: Default::default(),
            tiles: tiles.iter().map(|keys| keys.iter().map(|key| (*key, None)).collect()).collect(),
        };
        let linked = has_same_links.then(|| self.with_image(image.clone())).flatten();
        let linked = linked.as_ref().unwrap_or(self);
        let has_same_devices = linked.has_devices_of(&image);

        image.obstacles.by_id = saved.obstacles.iter().map(|obstacle| (obstacle.id, read_obstacle(obstacle))).collect();
        image.level.clone_from(&saved.level);
        image.obstacles.added = saved.obstacles_added;
        let navigation = linked.with_changes_of(image);
        (if rebuilds { navigation.rebuilt() } else { navigation }, has_same_devices)
    }

    #[cfg(feature = "bake")]
    fn rebuilt(mut self) -> Self {
        self.update(usize::MAX);
        self
    }

    #[cfg(not(feature = "bake"))]
    fn rebuilt(self) -> Self {
        self
    }
}

fn read_obstacle(saved: &portable::Obstacle) -> Obstacle {
    let block = Block { centre: saved.centre.into(), half: saved.half_size.into(), sin: saved.sin, cos: saved.cos };
    Obstacle::new(block, saved.outline.iter().map(|corner| (*corner).into()).collect())
}

fn write_link(link: &LinkDef) -> portable::Link {
    let LinkDef { kind, ends, two_way, passage, needs, fits: (max_radius, max_height), cost, enabled } = *link;
    portable::Link {
        kind,
        waypoints: ends.map(|end| end.0),
        is_two_way: two_way,
        passage: passage.map(|passage| (passage.device.0, [passage.from, passage.to])),
        needs: needs.to_bits(),
        max_radius,
        max_height,
        cost,
        is_enabled: enabled,
    }
}

fn read_link(saved: &portable::Link) -> LinkDef {
    LinkDef {
        kind: saved.kind,
        ends: saved.waypoints.map(WaypointId),
        two_way: saved.is_two_way,
        passage: saved.passage.map(|(device, [from, to])| Passage { device: DeviceId(device), from, to }),
        needs: Moves::from_bits(saved.needs),
        fits: (saved.max_radius, saved.max_height),
        cost: saved.cost,
        enabled: saved.is_enabled,
    }
}

fn write_device(device: &Device) -> portable::Device {
    let Device { is_lift, is_enabled, radius, capacity, ref stops } = *device;
    let stop = |stop: &Stop| portable::Stop {
        platform: stop.platform.into(),
        landing: stop.landing.into(),
        button: stop.button.map(Into::into),
    };
    portable::Device { is_lift, is_enabled, radius, capacity, stops: stops.iter().map(stop).collect() }
}

fn read_device(saved: &portable::Device) -> Device {
    let portable::Device { is_lift, is_enabled, radius, capacity, ref stops } = *saved;
    let stop = |stop: &portable::Stop| Stop {
        platform: stop.platform.into(),
        landing: stop.landing.into(),
        button: stop.button.map(Into::into),
    };
    Device { is_lift, is_enabled, radius, capacity, stops: stops.iter().map(stop).collect() }
}
