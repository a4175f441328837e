//! Uses a bake in a game whose axes and units are not those that it was baked in.
//!
//! A bake is held in the library's own space, so a change of space alters only its settings. Engines also differ in
//! which way a level file's forward points once it is imported, so a bake may have to be turned by quarters as well.

use std::sync::Arc;

use super::def::Block;
use super::fingerprint::Fingerprint;
use super::flight::Lattice;
use super::geometry::Geometry;
use super::links::Network;
use super::obstacle::{Obstacle, Obstacles};
use super::tile::{Tile, TileKey, TilePolygon, Tiles};
use super::{BakeDef, Navigation, Volume};
use crate::base::error::Error;
use crate::base::math::Vec3;
use crate::collision::Mesh;
use crate::host::Space;

impl Navigation {
    /// The same navigation, for a game with other axes or units. Right, up and forward stay right, up and forward.
    ///
    /// [`from_bytes`](Self::from_bytes) does this by itself when it is given an engine's own triangles.
    pub fn into_space(mut self, space: Space) -> Result<Self, Error> {
        self.def = Placement { space, quarter_turns: 0 }.def(&self.def)?;
        self.move_airspaces();
        Ok(self)
    }
}

/// How a game has a bake's level: in which space, and turned how many quarters to the right about the origin.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) space: Space,
    pub(super) quarter_turns: u8,
}

impl Placement {
    /// Finds how the game's triangles are those of a bake, and gives them in the library's own space.
    ///
    /// `hash` and `fingerprint` are of the triangles that were baked.
    pub(super) fn find(
        given: &Mesh,
        def: &BakeDef,
        hash: u64,
        fingerprint: Option<&Fingerprint>,
    ) -> Option<(Self, Mesh)> {
        let engines = [Space::Y_UP, Space::UNITY, Space::UNREAL].into_iter().filter(|space| *space != def.space);
        let spaces = [def.space].into_iter().chain(engines);
        let spaces = spaces.flat_map(|space| [space, space.clockwise(!space.is_clockwise())]);
        // A symmetrical level matches in several ways, of which the unturned is the likeliest.
        let mut placements =
            (0..4).flat_map(|quarter_turns| spaces.clone().map(move |space| Self { space, quarter_turns }));
        placements.find_map(|placement| {
            let mesh = Geometry::convert(given, &def.clone().space(placement.space)).ok()?;
            let is_exact = placement.quarter_turns == 0 && Geometry::hash_of(&mesh, None) == hash;
            let turn_back = Self { quarter_turns: (4 - placement.quarter_turns) % 4, ..placement };
            let as_baked = mesh.triangles.iter().map(|corners| corners.map(|corner| turn_back.point(corner)));
            let is_match = is_exact || fingerprint.is_some_and(|baked| baked.matches(as_baked));
            is_match.then_some((placement, mesh))
        })
    }

    fn point(self, point: Vec3) -> Vec3 {
        (0..self.quarter_turns).fold(point, |point, _| Vec3::new(-point.z, point.y, point.x) + 0.0)
    }

    fn block(self, block: Block) -> Block {
        let heading = self.point(Vec3::new(block.cos, 0.0, block.sin));
        Block { centre: self.point(block.centre), half: block.half, sin: heading.z, cos: heading.x }
    }

    fn volume(self, volume: Volume, baked_in: &Space) -> Result<Volume, Error> {
        let block = self.block(volume.to_block(baked_in)?);
        let corners = [block.centre - block.half, block.centre + block.half].map(|corner| self.space.point_out(corner));
        Ok(Volume { corners, turn: volume.turn % 360.0 + 90.0 * f32::from(self.quarter_turns) })
    }

    fn key(self, key: TileKey) -> TileKey {
        (0..self.quarter_turns).fold(key, |[x, z], _| [z.wrapping_neg().wrapping_sub(1), x])
    }

    /// The bake's settings, as the game would have given them.
    pub(super) fn def(self, baked: &BakeDef) -> Result<BakeDef, Error> {
        let mut def = baked.clone().space(self.space);
        if self.space == baked.space && self.quarter_turns == 0 {
            return Ok(def);
        }
        for volume in def.areas.iter_mut().flat_map(|area| &mut area.volumes) {
            *volume = self.volume(*volume, &baked.space)?;
        }
        for airspace in &mut def.airspaces {
            let samples = Lattice::new(airspace, &baked.space)?.size;
            airspace.volume = self.volume(airspace.volume, &baked.space)?;
            if Lattice::new(airspace, &self.space)?.size != samples {
                return Err(Error::invalid("space", "rounding would resize an airspace: bake it in this space"));
            }
        }
        Ok(def)
    }

    /// Turns all that a bake holds in the library's own space. An airspace's rooms turn with its volume.
    pub(super) fn turn(self, tiles: &mut [Tiles], tile_cells: u16, network: &mut Network, obstacles: &mut Obstacles) {
        for _ in 0..self.quarter_turns {
            let quarter = Self { quarter_turns: 1, ..self };
            for tiles in tiles.iter_mut() {
                let turned = tiles.iter().map(|(key, tile)| (quarter.key(*key), Arc::new(turned(tile, tile_cells))));
                *tiles = turned.collect();
            }
        }

        for waypoint in &mut network.waypoints {
            *waypoint = self.point(*waypoint);
        }
        for stop in network.devices.iter_mut().flat_map(|device| &mut device.stops) {
            stop.platform = self.point(stop.platform);
            stop.landing = self.point(stop.landing);
            stop.button = stop.button.map(|button| self.point(button));
        }

        for obstacle in obstacles.by_id.values_mut() {
            *obstacle = Obstacle::new(self.block(obstacle.block()), std::mem::take(&mut obstacle.outline));
        }
        let turn_job = |&(body, key): &(u8, TileKey)| (body, self.key(key));
        let turn_blocks = |blocks: &Vec<Block>| blocks.iter().map(|block| self.block(*block)).collect();
        obstacles.near_jumps =
            obstacles.near_jumps.iter().map(|(job, blocks)| (turn_job(job), turn_blocks(blocks))).collect();
        obstacles.queue = obstacles.queue.iter().map(turn_job).collect();
        obstacles.dirty = obstacles.dirty.iter().map(turn_job).collect();
    }
}

/// A tile, turned a quarter to the right about its middle.
fn turned(tile: &Tile, cells: u16) -> Tile {
    let turn = |point: Vec3| Vec3::new(f32::from(cells) - point.z, point.y, point.x);
    let turn_polygon = |polygon: &TilePolygon| TilePolygon {
        corners: polygon.corners.clone(),
        area: polygon.area,
        detail: polygon.detail.iter().map(|triangle| triangle.map(turn)).collect(),
    };
    let vertices: Vec<_> = tile.vertices.iter().map(|&([x, z], height)| ([cells - z, x], height)).collect();
    let polygons: Vec<_> = tile.polygons.iter().map(turn_polygon).collect();
    Tile { vertices, polygons, hash: 0, is_carved: tile.is_carved, failure: tile.failure.clone() }.hashed()
}
