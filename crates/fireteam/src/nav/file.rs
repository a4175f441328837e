//! Bake files, and the tiles that are taken out of play and put back.
//! The body of each is postcard. Within a bake's, all but the tiles and the rooms is CBOR, so that it can gain fields.

use std::borrow::Cow;
use std::sync::Arc;

use fireteam_kdl::{Format, LoadError, file_error};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::edits::Edits;
use super::fingerprint::Fingerprint;
use super::flight::{Lattice, Patches, Room};
use super::geometry::Geometry;
use super::links::Network;
use super::obstacle::Obstacles;
use super::placement::Placement;
use super::tile::Tiles;
use super::{BakeDef, Navigation, Terrain, Volume};
use crate::base::error::Error;
use crate::base::math::Vec3;
use crate::collision::{Mesh, Voxels};
use crate::portable;

const BAKE: &Format = &Format { magic: b"FTBAKE\r\n", version: 2, noun: "baked navigation" };
const TILES: &Format = &Format { magic: b"FTTILE\r\n", version: 1, ..*BAKE };
pub(super) const DAMAGED: &str = "it is damaged or cut short: bake it again";

/// The body of a bake file. Postcard stores the fields in this order.
#[derive(Serialize, Deserialize)]
struct BakeFile<T, R> {
    /// A [`Bake`], as CBOR.
    bake: Vec<u8>,
    /// By body.
    tiles: Vec<T>,
    /// By size of flyer, and then by airspace.
    rooms: R,
}

/// A navigation with its level, as every release's recordings hold it, in postcard. An image follows.
#[derive(Serialize, Deserialize)]
struct Recorded<'a> {
    /// The bytes of a bake file.
    bake: &'a [u8],
    triangles: Cow<'a, [[Vec3; 3]]>,
    voxels: Option<Cow<'a, Voxels>>,
}

#[derive(Serialize, Deserialize)]
struct Bake {
    def: BakeDef,
    level: u64,
    /// Version 1 has no fingerprint, so such a file opens only with exactly the triangles that it was baked from.
    #[serde(default)]
    fingerprint: Option<Fingerprint>,
    origin: u64,
    network: Network,
    obstacles: Obstacles,
    warnings: Vec<String>,
    #[serde(default)]
    edits: portable::LevelEdits,
    #[serde(default)]
    patches: Arc<Patches>,
}

impl Bake {
    /// Accepts only the very level that was baked.
    fn exactly(&self, geometry: Geometry) -> Option<(Placement, Geometry)> {
        (geometry.hash == self.level).then_some((Placement { space: self.def.space, quarter_turns: 0 }, geometry))
    }
}

pub(super) fn seal(format: &Format, value: &impl Serialize) -> Vec<u8> {
    format.seal(&crate::base::hash::encode(value))
}

pub(super) fn open<T: DeserializeOwned>(format: &Format, bytes: &[u8]) -> Result<T, String> {
    let body = format.open(bytes).map_err(|cause| if cause == Format::DAMAGED { DAMAGED.into() } else { cause })?;
    postcard::from_bytes(body).map_err(|_| DAMAGED.into())
}

fn are_sound(tiles: &[Tiles], def: &BakeDef) -> bool {
    tiles.len() == def.bodies.len() && tiles.iter().flatten().all(|(key, tile)| tile.is_sound(*key, def.tile_cells))
}

impl Navigation {
    /// The bytes of a bake file: the settings, the loaded tiles, the airspaces, the waypoints, the links, the obstacles, and any
    /// chunks and replaced triangles.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut copy = self.clone();
        copy.stop_obstacles();
        let Self { def, geometry, edits, origin, meshes, air, network, obstacles, warnings, .. } = copy;
        let triangles = geometry.level.mesh().triangles.iter().copied();
        let fingerprint = geometry.voxels.is_none().then(|| Fingerprint::new(triangles));
        let (edits, patches) = (edits.stored(|_| true), air.patches().clone());
        let bake =
            Bake { def, level: geometry.hash, fingerprint, origin, network, obstacles, warnings, edits, patches };
        let tiles = meshes.iter().map(|body_mesh| &body_mesh.tiles).collect();
        seal(BAKE, &BakeFile { bake: crate::base::save::encode(&bake), tiles, rooms: air.baked_rooms() })
    }

    /// Loads a bake file, with no baking. `name` is what errors call it.
    ///
    /// `terrain` is the level that it was baked from, and a file for any other is refused. It may be that level as
    /// Unreal, Unity or Godot has imported it. The navigation is then in that engine's [`space`](Self::space), and lies
    /// where those triangles do.
    pub fn from_bytes<'a>(name: &str, bytes: &[u8], terrain: impl Into<Terrain<'a>>) -> Result<Self, LoadError> {
        let opened = Self::open(bytes, |bake| match terrain.into() {
            Terrain::Mesh(given) => {
                let (placement, mesh) = Placement::find(given, &bake.def, bake.level, bake.fingerprint.as_ref())?;
                Some((placement, Geometry::from_parts(mesh, None)))
            }
            Terrain::Voxels(voxels) => bake.exactly(Geometry::from_parts(Mesh::new(), Some(voxels.clone()))),
        });
        opened.map_err(|message| file_error(name, None, message))
    }

    /// The bake and its level, in a form that any release can read.
    pub(crate) fn with_level_to_bytes(&self) -> Vec<u8> {
        crate::base::hash::encode(&Recorded {
            bake: &self.to_bytes(),
            triangles: Cow::Borrowed(&self.geometry.level.mesh().triangles),
            voxels: self.geometry.voxels.as_ref().map(Cow::Borrowed),
        })
    }

    /// The bake, its level and its image, for a recording.
    pub(crate) fn to_recording(&self) -> Vec<u8> {
        [self.with_level_to_bytes(), crate::base::hash::encode(&self.image())].concat()
    }

    /// The bake in what [`to_recording`](Self::to_recording) gave, which any release can read, and the image after it, which only the same
    /// behaviour version can.
    pub(crate) fn bake_from_recording(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (Recorded { bake, triangles, voxels }, image) = postcard::take_from_bytes(bytes).ok()?;
        let voxels = voxels.map(Cow::into_owned);
        let mesh =
            Mesh::from_triangles(triangles.into_owned()).filter(|_| voxels.as_ref().is_none_or(Voxels::is_sound))?;
        Some((Self::open(bake, |bake| bake.exactly(Geometry::from_parts(mesh, voxels))).ok()?, image))
    }

    /// The level's triangles as they are now, in the game's space.
    pub(crate) fn triangles(&self) -> Mesh {
        let out = |corner: [f32; 3]| self.def.space.point_out(corner.into());
        self.level().to_mesh().and_then(|mesh| mesh.transformed(out, false)).unwrap_or_default()
    }

    /// `match_level` gives the level and its placement, or `None` if the level is not the one that was baked.
    fn open(bytes: &[u8], match_level: impl FnOnce(&Bake) -> Option<(Placement, Geometry)>) -> Result<Self, String> {
        let BakeFile::<Tiles, Vec<Vec<Room>>> { bake, mut tiles, rooms } = open(BAKE, bytes)?;
        let bake: Bake = ciborium::from_reader(&bake[..]).map_err(|_| DAMAGED)?;
        let Bake { def, obstacles, .. } = &bake;
        let fits = |(airspace, rooms): (_, &Vec<Room>)| {
            Lattice::new(airspace, &def.space).is_ok_and(|lattice| rooms.iter().all(|room| lattice.holds(room)))
        };
        let rooms_are_sound = rooms.len() == def.airspaces.len() * def.flight_sizes().count()
            && def.airspaces.iter().cycle().zip(&rooms).all(fits);
        let is_sound = def.check().is_ok() && rooms_are_sound && are_sound(&tiles, def) && obstacles.is_sound();
        let mut network = bake.network.clone().restored().filter(|_| is_sound).ok_or(DAMAGED)?;
        let matched = match_level(&bake);
        let (placement, geometry) = matched.ok_or("its level has changed, or is at another scale: bake it again")?;

        let Bake { def, mut origin, mut obstacles, warnings, edits, patches, .. } = bake;
        let def = placement.def(&def).map_err(|error| error.to_string())?;
        if placement.quarter_turns > 0 {
            if edits != portable::LevelEdits::default() {
                return Err("it has chunks or replaced triangles, so its level cannot be turned: bake it again".into());
            }
            placement.turn(&mut tiles, def.tile_cells, &mut network, &mut obstacles);
            // Tiles that were taken out of the unturned bake do not fit this one.
            origin = crate::base::hash::hash(&(origin, placement.quarter_turns));
        }
        let edits = Edits::none(&geometry).restored(&edits, &geometry, &def).ok_or(DAMAGED)?;
        let assembled = Self::assemble(def, (geometry, edits), (tiles, rooms), network, obstacles);
        let mut navigation = Self { origin, warnings, ..assembled };
        if !patches.is_empty() {
            navigation.air.can_take(&patches).then_some(()).ok_or(DAMAGED)?;
            navigation.cut_air(navigation.air.blocks().to_vec(), patches);
        }
        Ok(navigation)
    }

    /// Takes out every tile that a volume touches, seen from above, and returns them for
    /// [`load_tiles`](Self::load_tiles). Until then there is no floor there.
    pub fn unload_tiles(&mut self, volume: Volume) -> Result<Vec<u8>, Error> {
        let block = volume.to_block(&self.def.space)?;
        let mut taken = Vec::new();
        for body in 0..self.meshes.len() {
            let keys = self.tiles_near(body, &block, 0.0);
            let mesh = &self.meshes[body];
            taken.push(Tiles::from_iter(keys.iter().map(|key| (*key, mesh.tiles[key].clone()))));
            self.replace_tiles(body, keys.into_iter().map(|key| (key, None)).collect());
        }
        Ok(seal(TILES, &(self.origin, taken)))
    }

    /// Puts back tiles that were taken out of this bake. Any whose obstacles or triangles may have changed are queued for rebuilding.
    pub fn load_tiles(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (origin, tiles): (u64, Vec<Tiles>) =
            open(TILES, bytes).map_err(|message| Error::invalid("tiles", message))?;
        if origin != self.origin || !are_sound(&tiles, &self.def) {
            return Err(Error::invalid("tiles", "they are from another bake"));
        }
        for (body, tiles) in tiles.into_iter().enumerate() {
            self.replace_tiles(body, tiles.iter().map(|(key, tile)| (*key, Some(tile.clone()))).collect());
            let carved =
                tiles.iter().filter(|(key, tile)| tile.is_carved || self.is_edited(body, **key)).map(|(key, _)| *key);
            let covered = self.obstacles.by_id.values().flat_map(|obstacle| self.tiles_under(body, &obstacle.block()));
            let stale = carved.chain(covered.filter(|key| tiles.contains_key(key)));
            for key in stale.collect::<Vec<_>>() {
                self.mark_dirty(body, key);
            }
        }
        Ok(())
    }
}
