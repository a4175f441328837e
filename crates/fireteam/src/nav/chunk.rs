//! A piece of a level that was baked apart from the rest, and its file.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use fireteam_kdl::{Format, LoadError, file_error};
use serde::{Deserialize, Serialize};

use super::BakeDef;
use super::file::{DAMAGED, open, seal};
use super::tile::{Tile, TileKey};
use crate::base::hash::hash;
use crate::base::math::{Vec3, is_sane};
use crate::collision::{Bounds, Level, Mesh};

const CHUNK: &Format = &Format { magic: b"FTCHUNK\n", version: 1, noun: "a baked chunk" };

/// Tiles by their place, and by a hash of all that each was baked from.
pub(super) type TileCache = BTreeMap<(TileKey, u64), Arc<Tile>>;

/// A piece of a level with its baked tiles, which a [`Navigation`](super::Navigation) can take in and let go of in play. A clone
/// shares them, and two chunks are equal if their files are.
#[derive(Clone)]
pub struct Chunk(pub(super) Arc<Contents>);

pub(super) struct Contents {
    pub(super) header: Header,
    /// In the library's own space.
    pub(super) level: Level,
    pub(super) tiles: TileCache,
    pub(super) hash: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) name: String,
    /// The space that is the chunk's own. Its triangles may reach out of it.
    pub(super) bounds: Bounds,
    pub(super) def: BakeDef,
}

impl Chunk {
    pub(super) fn new(header: Header, level: Level, tiles: TileCache) -> Self {
        // This is slow, and here it may be on another thread.
        #[cfg(feature = "bake")]
        level.shells();
        let tile_hashes = Vec::from_iter(tiles.iter().map(|(key, tile)| (key, tile.hash)));
        let hash = hash(&(&header, &level.mesh().triangles, tile_hashes));
        Self(Arc::new(Contents { header, level, tiles, hash }))
    }

    /// The name that it was baked under.
    pub fn name(&self) -> &str {
        &self.0.header.name
    }

    /// The bytes of a chunk file: the settings, the triangles and the tiles.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Contents { header, level, tiles, .. } = &*self.0;
        seal(CHUNK, &(crate::base::save::encode(header), &level.mesh().triangles, tiles))
    }

    /// Loads a chunk file, with no baking. `name` is what errors call it.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        Self::open(bytes).map_err(|message| file_error(name, None, message))
    }

    pub(super) fn open(bytes: &[u8]) -> Result<Self, String> {
        let (header, triangles, tiles): (Vec<u8>, Vec<[Vec3; 3]>, TileCache) = open(CHUNK, bytes)?;
        let header: Header = ciborium::from_reader(&header[..]).map_err(|_| DAMAGED)?;
        let is_sound = header.def.check().is_ok()
            && header.bounds.iter().all(|corner| is_sane(*corner))
            && tiles.iter().all(|((key, _), tile)| tile.is_sound(*key, header.def.tile_cells));
        let mesh = Mesh::from_triangles(triangles).filter(|_| is_sound).ok_or(DAMAGED)?;
        Ok(Self::new(header, Level::from_mesh(mesh), tiles))
    }
}

impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        self.0.hash == other.0.hash
    }
}

impl fmt::Debug for Chunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunk").field("name", &self.name()).finish_non_exhaustive()
    }
}
