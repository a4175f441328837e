//! Bake files, and the tiles that are taken out of play and put back.
//! The body of each is postcard. Within a bake's, all but the tiles and the rooms is CBOR, so that it can gain fields.

use fireteam_kdl::{Format, LoadError, file_error};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::air::{Lattice, Room};
use super::links::Network;
use super::navigation::{Geometry, Obstacles};
use super::tile::Tiles;
use super::{BakeDef, Navigation, Terrain, Volume};
use crate::error::Error;
use crate::level::{Mesh, Voxels};
use crate::math::Vec3;

const BAKE: &Format = &Format { magic: b"FTBAKE\r\n", version: 1, noun: "baked navigation" };
const TILES: &Format = &Format { magic: b"FTTILE\r\n", ..*BAKE };
const DAMAGED: &str = "it is damaged or cut short: bake it again";

#[derive(Serialize, Deserialize)]
struct Bake {
    def: BakeDef,
    level: u64,
    origin: u64,
    network: Network,
    obstacles: Obstacles,
    warnings: Vec<String>,
}

fn seal(format: &Format, value: &impl Serialize) -> Vec<u8> {
    format.seal(&crate::hash::encode(value))
}

fn open<T: DeserializeOwned>(format: &Format, bytes: &[u8]) -> Result<T, String> {
    let body = format.open(bytes).map_err(|cause| if cause == Format::DAMAGED { DAMAGED.into() } else { cause })?;
    postcard::from_bytes(body).map_err(|_| DAMAGED.into())
}

fn are_sound(tiles: &[Tiles], def: &BakeDef) -> bool {
    tiles.len() == def.bodies.len() && tiles.iter().flatten().all(|(key, tile)| tile.is_sound(*key, def.tile_cells))
}

impl Navigation {
    /// The bytes of a bake file: the settings, the loaded tiles, the airspaces, the waypoints, the links and the obstacles.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut copy = self.clone();
        self.obstacles.ready.keys().for_each(|(body, key)| copy.spoil((*body).into(), *key));
        let Self { def, geometry, origin, layers, rooms, network, obstacles, warnings, .. } = copy;
        let bake = Bake { def, level: geometry.hash, origin, network, obstacles, warnings };
        seal(BAKE, &(crate::save::encode(&bake), Vec::from_iter(layers.iter().map(|layer| &layer.tiles)), &*rooms))
    }

    /// Loads a bake file, with no baking. `name` is what errors call it.
    ///
    /// `terrain` is the level that it was baked from. A file for any other is refused.
    pub fn from_bytes<'a>(name: &str, bytes: &[u8], terrain: impl Into<Terrain<'a>>) -> Result<Self, LoadError> {
        let terrain = terrain.into();
        Self::open(bytes, |def| Geometry::new(terrain, def).ok()).map_err(|message| file_error(name, None, message))
    }

    /// The bake, its level and its image, for a recording.
    pub(crate) fn to_whole(&self) -> Vec<u8> {
        crate::hash::encode(&(self.to_bytes(), &self.geometry.mesh.triangles, &self.geometry.voxels, self.image()))
    }

    pub(crate) fn from_whole(bytes: &[u8]) -> Option<Self> {
        let (bake, triangles, voxels, image): (&[u8], _, Option<Voxels>, _) = postcard::from_bytes(bytes).ok()?;
        let mesh = Mesh::from_triangles(triangles).filter(|_| voxels.iter().all(Voxels::is_sound))?;
        Self::open(bake, |_| Some(Geometry::around(mesh, voxels))).ok()?.with_image(image)
    }

    /// The triangles that it was baked from, in the game's space.
    pub(crate) fn level(&self) -> Mesh {
        let out = |corners: &[Vec3; 3]| corners.map(|corner| self.def.space.point_out(corner).into());
        Mesh::from_triangles(self.geometry.mesh.triangles.iter().map(out).collect()).unwrap_or_default()
    }

    fn open(bytes: &[u8], geometry: impl FnOnce(&BakeDef) -> Option<Geometry>) -> Result<Self, String> {
        let (bake, tiles, rooms): (Vec<u8>, Vec<Tiles>, Vec<Vec<Room>>) = open(BAKE, bytes)?;
        let Bake { def, level, origin, network, obstacles, warnings } =
            ciborium::from_reader(&bake[..]).map_err(|_| DAMAGED)?;
        let blocks_are_sound = obstacles.blocks.values().all(super::def::Block::is_sound);
        let fits = |(airspace, rooms): (_, &Vec<Room>)| {
            Lattice::new(airspace, &def.space).is_ok_and(|lattice| rooms.iter().all(|room| lattice.holds(room)))
        };
        let rooms_are_sound = rooms.len() == def.airspaces.len() && def.airspaces.iter().zip(&rooms).all(fits);
        let is_sound = def.check().is_ok() && rooms_are_sound && are_sound(&tiles, &def) && blocks_are_sound;
        let network = network.revived().filter(|_| is_sound).ok_or(DAMAGED)?;
        let geometry = geometry(&def).filter(|geometry| geometry.hash == level);
        let geometry = geometry.ok_or("its level has changed, or is at another scale: bake it again")?;
        Ok(Self { origin, warnings, ..Self::assemble(def, geometry, (tiles, rooms), network, obstacles) })
    }

    /// Takes out every tile that a volume touches, seen from above, and returns them for
    /// [`load_tiles`](Self::load_tiles). Until then there is no floor there.
    pub fn unload_tiles(&mut self, volume: Volume) -> Result<Vec<u8>, Error> {
        let block = volume.taken_in(&self.def.space)?;
        let mut taken = Vec::new();
        for body in 0..self.layers.len() {
            let keys = self.tiles_near(body, &block, 0.0);
            taken.push(keys.iter().filter_map(|key| self.layers[body].tiles.remove_entry(key)).collect::<Tiles>());
            self.join_tiles(body);
        }
        Ok(seal(TILES, &(self.origin, taken)))
    }

    /// Puts back tiles that were taken out of this bake. Any whose obstacles may have changed are queued for rebuilding.
    pub fn load_tiles(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (origin, tiles): (u64, Vec<Tiles>) =
            open(TILES, bytes).map_err(|message| Error::invalid("tiles", message))?;
        if origin != self.origin || !are_sound(&tiles, &self.def) {
            return Err(Error::invalid("tiles", "they are from another bake"));
        }
        for (body, tiles) in tiles.into_iter().enumerate() {
            self.layers[body].tiles.extend(tiles.clone());
            let carved = tiles.iter().filter(|(_, tile)| tile.is_carved).map(|(key, _)| *key);
            let covered = self.obstacles.blocks.values().flat_map(|block| self.tiles_under(body, block));
            for key in carved.chain(covered.filter(|key| tiles.contains_key(key))).collect::<Vec<_>>() {
                self.spoil(body, key);
            }
            self.join_tiles(body);
        }
        Ok(())
    }
}
