//! Says where a navigation has changed, so that only the movers there need look again.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::tile::TileKey;
use super::{NavLocation, Navigation};
use crate::base::hash::hash;
use crate::base::math::Vec3;
use crate::collision::{Bounds, crosses, union};

/// Beyond this many boxes of changed air, they become one. More takes longer to compare with each flyer's path.
const MAX_AIR_BOXES: usize = 64;

/// What has changed since movers were last told.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Changes {
    /// What [`Navigation::changing_hash`] was.
    before: u64,
    /// The tiles whose polygons or generated links are new, each with its body.
    pub(super) tiles: BTreeSet<(u8, TileKey)>,
    air: Vec<Bounds>,
}

impl Changes {
    pub(super) fn add_air(&mut self, boxes: Vec<Bounds>) {
        self.air.extend(boxes);
        if self.air.len() > MAX_AIR_BOXES {
            let whole = self.air.drain(..).reduce(union);
            self.air.extend(whole);
        }
    }
}

/// Where a navigation differs from an earlier state of it.
#[derive(Default)]
pub(crate) struct Changed {
    /// Each tile's key, and the corners of the space over it with a body's width to spare.
    tiles: Vec<(TileKey, [Vec3; 2])>,
    tile_cells: u16,
    /// Where the air has changed, with the largest flyer's width to spare.
    air: Vec<Bounds>,
}

impl Changed {
    /// Whether any mesh has changed.
    pub(crate) fn ground(&self) -> bool {
        !self.tiles.is_empty()
    }

    pub(crate) fn air(&self) -> bool {
        !self.air.is_empty()
    }

    /// Whether a straight line passes through changed air.
    pub(crate) fn is_flown_through(&self, from: Vec3, to: Vec3) -> bool {
        self.air.iter().any(|[min, max]| crosses(from, to, *min, *max))
    }

    /// Whether a location's polygon may be gone.
    pub(crate) fn is_under(&self, location: NavLocation) -> bool {
        self.tiles.iter().any(|(key, _)| location.is_on(*key, self.tile_cells))
    }

    /// Whether a straight line passes over a changed tile.
    pub(crate) fn is_crossed(&self, from: Vec3, to: Vec3) -> bool {
        self.tiles.iter().any(|(_, [min, max])| crosses(from.with_y(0.0), to.with_y(0.0), *min, *max))
    }
}

impl Navigation {
    /// A hash of the parts that change in one place at a time.
    fn changing_hash(&self) -> u64 {
        let parts = hash(&(&self.obstacles.near_jumps, self.edits.hash, self.air.hash()));
        self.meshes.iter().fold(parts, |sum, mesh| hash(&(sum, mesh.hash)))
    }

    fn topology_with(&self, changing_hash: u64) -> u64 {
        hash(&(&self.def, self.geometry.hash, &self.network, changing_hash))
    }

    /// A hash of all that a path depends on.
    pub(crate) fn topology_hash(&self) -> u64 {
        self.topology_with(self.changing_hash())
    }

    /// A hash of all that a path depends on, now or after the pending rebuilds.
    pub(crate) fn state_hash(&self) -> u64 {
        hash(&(self.topology_hash(), &self.obstacles, &self.changes))
    }

    /// Call this before changing the level, a mesh, its generated links or the air.
    pub(super) fn note_change(&mut self) -> &mut Changes {
        let changes = self.changes.take();
        let first = || Changes { before: self.changing_hash(), tiles: BTreeSet::new(), air: Vec::new() };
        let changes = changes.unwrap_or_else(first);
        self.changes.insert(changes)
    }

    /// Where this differs from when it had a [`topology_hash`](Self::topology_hash). `None` means that it may differ anywhere.
    pub(crate) fn changed_since(&self, topology: u64) -> Option<Changed> {
        let Some(Changes { before, tiles, air }) = &self.changes else {
            return (self.topology_hash() == topology).then(Changed::default);
        };
        if self.topology_with(*before) != topology {
            return None;
        }
        let area = |&(body, key): &(u8, TileKey)| {
            let margin = 2.0 * self.def.bodies.get(usize::from(body))?.radius;
            let side = self.def.tile_side(body.into());
            let corner = Vec3::new(key[0] as f32, 0.0, key[1] as f32) * side;
            Some((key, [corner - margin, corner + side + margin]))
        };
        let margin = 2.0 * self.def.flight_sizes().last()?;
        let air = air.iter().map(|[min, max]| [*min - margin, *max + margin]).collect();
        Some(Changed { tiles: tiles.iter().filter_map(area).collect(), tile_cells: self.def.tile_cells, air })
    }

    pub(crate) fn has_changes(&self) -> bool {
        self.changes.is_some()
    }

    /// Notes that movers have been told of the changes so far.
    pub(crate) fn forget_changes(&mut self) {
        self.changes = None;
    }
}
