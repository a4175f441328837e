//! Bakes chunks, adds and removes them, and replaces the triangles in a region.

use super::tile_builder::TileBuilder;
use super::{INSIDE_OUT, map_jobs, winding};
use crate::base::error::Error;
use crate::base::math::Vec3;
use crate::collision::{Bounds, Level, Mesh, touch};
use crate::nav::chunk::{Header, TileCache};
use crate::nav::edits::Edits;
use crate::nav::geometry::Geometry;
use crate::nav::{BakeDef, Chunk, Navigation};

/// How far two chunks' boxes may reach into each other, in metres. This absorbs the rounding of a game's units.
const OVERLAP_TOLERANCE: f32 = 0.01;

impl Navigation {
    /// Bakes a piece of the level, for [`add_chunk`](Self::add_chunk). It changes nothing, so a clone can do it on another thread.
    ///
    /// The box between the two corners is the chunk's own, and its triangles may reach out of that. The tiles on its borders are
    /// baked twice: alone, and joined to the chunks that are here now.
    pub fn bake_chunk(
        &self,
        name: &str,
        corner: impl Into<[f32; 3]>,
        opposite: impl Into<[f32; 3]>,
        mesh: &Mesh,
    ) -> Result<Chunk, Error> {
        let bounds = self.region(corner.into(), opposite.into())?;
        let mesh = Geometry::convert(mesh, &self.def)?;
        self.def.check_extent(mesh.bounds())?;
        let extent = mesh.bounds().map(|(min, max)| [min, max].map(Vec3::from));
        if extent.is_some_and(|extent| !touch(extent, bounds)) {
            return Err(Error::invalid(
                "chunk",
                "its triangles are all outside its box: give both where they are in the world",
            ));
        }
        let own = Level::from_mesh(mesh);
        let [alone, joined] = [&self.geometry.level, self.level()].map(|level| {
            let mut level = level.clone();
            level.add_chunk(name, &own);
            level
        });
        if winding::is_inside_out(&own, &joined, &self.def) {
            return Err(Error::invalid("chunk", INSIDE_OUT));
        }

        let mut tiles = TileCache::new();
        for (level, body) in
            [&alone, &joined].into_iter().flat_map(|level| (0..self.meshes.len()).map(move |body| (level, body)))
        {
            let builder = TileBuilder { def: &self.def, level, obstacles: &[] };
            let mut keys =
                Vec::from_iter(extent.and_then(|extent| self.def.keys_over(body, extent)).into_iter().flatten());
            keys.retain(|key| {
                own.touching(self.def.tile_bounds(body, *key)).next().is_some() && self.def.has_floor(level, body, *key)
            });
            let baked = map_jobs(&keys, |&key| {
                let id = (key, builder.input_hash(body, key));
                let known = tiles.get(&id).cloned().or_else(|| self.cached_tile(id));
                (id, known.unwrap_or_else(|| builder.bake_edited(body, key)))
            });
            tiles.extend(baked);
        }
        Ok(Chunk::new(Header { name: name.to_owned(), bounds, def: self.def.clone() }, own, tiles))
    }

    /// Adds a chunk, in place of any of its name. Paths heed it once [`update`](Self::update) has put in its tiles.
    ///
    /// It is an error if the chunk was baked with other settings, or if its box overlaps another chunk's.
    pub fn add_chunk(&mut self, chunk: &Chunk) -> Result<(), Error> {
        let Header { name, bounds: [min, max], def } = &chunk.0.header;
        let refuse =
            |problem: &str| Err(Error::invalid("chunk", format!("`{}` {problem}", fireteam_kdl::printable(name))));
        if let Some(setting) = self.def.difference_for_tiles(def) {
            return refuse(&format!("was baked {setting}: bake it again"));
        }
        let overlaps = |other: &&Chunk| {
            let [low, high] = other.0.header.bounds;
            let reach_in = (max - low).min(high - min).cmpgt(Vec3::splat(OVERLAP_TOLERANCE));
            let are_one_plane = (max.max(high) - min.min(low)).cmple(Vec3::splat(OVERLAP_TOLERANCE));
            other.name() != name && (reach_in | are_one_plane).all()
        };
        if let Some(other) = self.chunks().find(overlaps) {
            return refuse(&format!("overlaps `{}`", fireteam_kdl::printable(other.name())));
        }
        self.def.check_extent(chunk.0.level.mesh().bounds())?;

        let Edits { mut level, mut chunks, .. } = Edits::clone(&self.edits);
        // Whether an equal chunk is the very same one must make no difference, since after a load it is not.
        let chunk = chunks.get(name).filter(|old| *old == chunk).unwrap_or(chunk).clone();
        level.add_chunk(name, &chunk.0.level);
        chunks.insert(name.clone(), chunk);
        self.set_edits(Edits::new(level, chunks));
        Ok(())
    }

    /// Removes a chunk, with any triangles that have been replaced in it. Its floor goes as [`update`](Self::update) gets to it.
    pub fn remove_chunk(&mut self, name: &str) -> Result<(), Error> {
        let Edits { mut level, mut chunks, .. } = Edits::clone(&self.edits);
        if chunks.remove(name).is_none() {
            return Err(Error::invalid("chunk", format!("there is none named `{}`", fireteam_kdl::printable(name))));
        }
        level.remove_chunk(name);
        self.set_edits(Edits::new(level, chunks));
        Ok(())
    }

    /// Takes away the triangles that lie wholly inside the box between two corners, and adds these, as when a wall is blown up.
    /// Paths heed that once [`update`](Self::update) has baked the tiles there again.
    ///
    /// Sight follows the game's own physics, or a [`Level`] that is given [the same call](Level::replace_triangles).
    pub fn replace_triangles(
        &mut self,
        corner: impl Into<[f32; 3]>,
        opposite: impl Into<[f32; 3]>,
        mesh: &Mesh,
    ) -> Result<(), Error> {
        let [min, max] = self.region(corner.into(), opposite.into())?;
        let mesh = Geometry::convert(mesh, &self.def)?;
        self.def.check_extent(mesh.bounds())?;
        let Edits { mut level, chunks, .. } = Edits::clone(&self.edits);
        level.replace_triangles(min, max, &mesh)?;
        self.set_edits(Edits::new(level, chunks));
        Ok(())
    }

    fn region(&self, corner: [f32; 3], opposite: [f32; 3]) -> Result<Bounds, Error> {
        let a = self.def.space.point_in("corner", corner)?;
        let b = self.def.space.point_in("opposite", opposite)?;
        Ok([a.min(b), a.max(b)])
    }
}

impl BakeDef {
    /// Of the settings that tiles depend on, how another bake's first differ from these.
    fn difference_for_tiles(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.space != other.space, "in another space"),
            (self.bodies != other.bodies, "for other bodies"),
            (self.areas != other.areas, "with other areas"),
            (self.tile_cells != other.tile_cells, "with tiles of another size"),
            (self.layers != other.layers, "from other layers"),
            (self.is_navmesh != other.is_navmesh, "with `navmesh` set otherwise"),
        ];
        differences.into_iter().find_map(|(differs, setting)| differs.then_some(setting))
    }
}
