//! Replaces tiles of a navmesh, in time that does not grow with the rest of it.
//!
//! Only the replaced tiles and their *rim* change. The rim is the polygons of other tiles that touch them. Every polygon that stays
//! keeps its index. Building a navmesh is replacing all of its tiles at once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec2;

use super::buckets::Buckets;
use super::navmesh::{Edge, MeshTile, Polygon, Vertex, key_around};
use super::ranges::Ranges;
use super::stitch::BakedEdges;
use super::{NONE, NavMesh};
use crate::nav::BodyDef;
use crate::nav::tile::{Tile, TileKey, Tiles};

/// How many unused indices a save may leave among its polygons. It bounds the memory that a damaged one can ask for.
const MAX_UNUSED: usize = 1 << 22;

/// The index of each tile's first polygon. Movers hold polygons' indices, so these are part of an exact image.
pub(in crate::nav) type Numbering = BTreeMap<TileKey, u32>;

/// The keys that share a side with a key: along each axis, the lower and the higher.
fn beside([x, z]: TileKey) -> [[TileKey; 2]; 2] {
    [[[x - 1, z], [x + 1, z]], [[x, z - 1], [x, z + 1]]]
}

impl NavMesh {
    /// Numbers the polygons in the order of their tiles.
    pub(in crate::nav) fn new(tiles: &Tiles, body: &BodyDef, tile_cells: u16) -> Self {
        let mut navmesh = Self::empty(body, tile_cells);
        navmesh.replace(&tiles.keys().copied().collect(), tiles);
        navmesh
    }

    /// Numbers the polygons as another navmesh of the same tiles did. It is `None` if the numbering does not fit the tiles.
    pub(in crate::nav) fn numbered(
        tiles: &Tiles,
        numbering: &Numbering,
        body: &BodyDef,
        tile_cells: u16,
    ) -> Option<Self> {
        let mut navmesh = Self::empty(body, tile_cells);
        let limit = MAX_UNUSED + tiles.values().map(|tile| tile.polygons.len()).sum::<usize>();
        let mut used = Vec::new();
        for (key, tile) in tiles.iter().filter(|(_, tile)| !tile.polygons.is_empty()) {
            let first = *numbering.get(key).filter(|first| (**first as usize) < limit)?;
            used.push(first..first + tile.polygons.len() as u32);
        }
        navmesh.polygon_ranges = Ranges::with(used)?;
        for (key, tile) in tiles.iter().filter(|(_, tile)| !tile.polygons.is_empty()) {
            navmesh.add_tile(*key, tile, numbering[key]);
        }
        navmesh.join(&tiles.keys().copied().collect(), Vec::new());
        Some(navmesh)
    }

    fn empty(body: &BodyDef, tile_cells: u16) -> Self {
        Self { cell: body.cell.into(), tile_cells: tile_cells.into(), climb: body.step + body.cell, ..Self::default() }
    }

    pub(in crate::nav) fn numbering(&self) -> Numbering {
        self.live_tiles().map(|tile| (tile.key, tile.polygons.start)).collect()
    }

    pub(in crate::nav) fn first_polygon(&self, key: TileKey) -> Option<u32> {
        self.tile(key).map(|tile| tile.polygons.start)
    }

    /// Makes the tiles with these keys what `tiles` has for them, which may be nothing.
    pub(in crate::nav) fn replace(&mut self, keys: &BTreeSet<TileKey>, tiles: &Tiles) {
        let old = Vec::from_iter(self.polygons_in(keys));
        let neighbours = old.iter().flat_map(|polygon| self.portals(*polygon)).map(|edge| edge.neighbour);
        let parted = Vec::from_iter(neighbours.filter(|polygon| !keys.contains(&self.key_of(*polygon))));

        let mut corners = BTreeSet::new();
        for polygon in self.rim(keys).into_iter().chain(old) {
            for edge in self.polygons[polygon as usize].edges.clone().map(|edge| edge as usize) {
                if self.edges[edge].corner != NONE && self.is_on(keys, self.edges[edge].from) {
                    corners.insert(std::mem::replace(&mut self.edges[edge].corner, NONE));
                }
            }
        }
        for corner in corners {
            self.corners.remove(corner..corner + 1);
        }

        for key in keys {
            self.remove_tile(*key);
        }
        for key in keys {
            if let Some(tile) = tiles.get(key).filter(|tile| !tile.polygons.is_empty()) {
                let first = self.polygon_ranges.take(tile.polygons.len()).start;
                self.add_tile(*key, tile, first);
            }
        }
        self.join(keys, parted);
    }

    fn polygons_in(&self, keys: &BTreeSet<TileKey>) -> impl Iterator<Item = u32> {
        keys.iter().filter_map(|key| self.tile(*key)).flat_map(|tile| tile.polygons.clone())
    }

    /// Whether a vertex is in one of these tiles or on its border.
    fn is_on(&self, keys: &BTreeSet<TileKey>, vertex: Vec2) -> bool {
        let [first, last] = [-0.5, 0.5].map(|offset| self.key_at(vertex.as_dvec2() + offset));
        (first[0]..=last[0]).any(|x| (first[1]..=last[1]).any(|z| keys.contains(&[x, z])))
    }

    /// The polygons of other tiles whose boxes touch these tiles.
    fn rim(&self, keys: &BTreeSet<TileKey>) -> Vec<u32> {
        let around = keys.iter().flat_map(|key| (0..9).map(|bit| key_around(*key, bit)));
        let mut rim = Vec::new();
        for tile in BTreeSet::from_iter(around).difference(keys).filter_map(|key| self.tile(*key)) {
            let replaced =
                (0..9).filter(|bit| keys.contains(&key_around(tile.key, *bit))).fold(0, |mask, bit| mask | 1 << bit);
            rim.extend(
                tile.polygons.clone().filter(|polygon| self.polygons[*polygon as usize].touches & replaced != 0),
            );
        }
        rim
    }

    fn remove_tile(&mut self, key: TileKey) {
        let Some(index) = self.index.get(key) else { return };
        self.index.remove(key);
        let tile = &mut self.tiles[index];
        tile.tile = Arc::default();
        self.polygon_ranges.give_back(tile.polygons.clone());
        for index in tile.polygons.clone() {
            let polygon = std::mem::take(&mut self.polygons[index as usize]);
            self.edges.remove(polygon.edges);
            self.jumps.remove(polygon.jumps);
            self.components.remove(index);
        }
    }

    /// Adds a tile whose polygons have no edges yet.
    fn add_tile(&mut self, key: TileKey, tile: &Arc<Tile>, first: u32) {
        let index = self.index.insert(key);
        self.polygons.resize(self.polygons.len().max(self.polygon_ranges.end()), Polygon::default());
        for (polygon, source) in tile.polygons.iter().zip(0..) {
            let mut heights = polygon.detail.as_flattened().iter().map(|point| point.y);
            let height = heights.next().filter(|first| heights.all(|other| other == *first));
            let is_at = |axis: usize, line: u16| {
                polygon.corners.iter().any(|corner| tile.vertices[usize::from(*corner)].0[axis] == line)
            };
            let [x, z] = [0, 1].map(|axis| [is_at(axis, 0), true, is_at(axis, self.tile_cells as u16)]);
            let touches = (0..9).filter(|bit| x[bit / 3] && z[bit % 3]).fold(0, |mask, bit| mask | 1 << bit);
            self.polygons[(first + source) as usize] =
                Polygon { touches, height, area: polygon.area, source: (index as u32, source), ..Polygon::default() };
        }
        let polygons = first..first + tile.polygons.len() as u32;
        let added = MeshTile { key, tile: tile.clone(), polygons, buckets: Buckets::default() };
        match self.tiles.get_mut(index) {
            Some(unused) => *unused = added,
            None => self.tiles.push(added),
        }
    }

    /// Joins the tiles with these keys to each other and to their rim. `parted` are the polygons that have lost a neighbour.
    fn join(&mut self, keys: &BTreeSet<TileKey>, parted: Vec<u32>) {
        self.index.refit();
        let added = Vec::from_iter(self.polygons_in(keys));
        let mut changed = [&added[..], &self.rim(keys)].concat();
        changed.sort_unstable();

        let mut baked = BTreeMap::new();
        for polygons in changed.chunk_by(|a, b| self.key_of(*a) == self.key_of(*b)).collect::<Vec<_>>() {
            // A tile that meets the replaced ones only at a corner keeps its edges.
            let key = self.key_of(polygons[0]);
            if !keys.contains(&key) && !beside(key).as_flattened().iter().any(|key| keys.contains(key)) {
                continue;
            }
            let edges = self.stitch(key, &mut baked);
            for edges in edges.chunk_by(|a, b| a.0 == b.0).filter(|edges| polygons.binary_search(&edges[0].0).is_ok()) {
                self.set_edges(edges[0].0, edges.iter().map(|(_, edge)| *edge).collect(), keys);
            }
        }
        for &polygon in &changed {
            self.find_twins(polygon);
        }
        for &polygon in &changed {
            for edge in self.polygons[polygon as usize].edges.clone() {
                if self.edges[edge as usize].corner == NONE && self.is_on(keys, self.edges[edge as usize].from) {
                    self.mark_corner(polygon, edge);
                }
            }
        }
        for key in keys {
            if let Some(tile) = self.index.get(*key) {
                self.tiles[tile].buckets = Buckets::new(self, *key, self.tiles[tile].polygons.clone());
            }
        }

        let mut components = std::mem::take(&mut self.components);
        components.update(self, &added, &parted, &changed);
        self.components = components;
    }

    /// A tile's edges as they meet its neighbours'. `baked` keeps what has been worked out for each tile.
    fn stitch(&self, key: TileKey, baked: &mut BTreeMap<TileKey, BakedEdges>) -> Vec<(u32, Edge)> {
        let neighbours = beside(key);
        for tile in neighbours.as_flattened().iter().chain([&key]).filter_map(|key| self.tile(*key)) {
            baked.entry(tile.key).or_insert_with(|| BakedEdges::new(self, tile));
        }
        baked[&key].stitch(neighbours.map(|sides| sides.map(|side| baked.get(&side))), self.climb)
    }

    /// A polygon of the rim keeps the corners that are not on the replaced tiles.
    fn set_edges(&mut self, polygon: u32, mut edges: Vec<Edge>, keys: &BTreeSet<TileKey>) {
        let kept = self.edges_of(polygon).iter().filter(|edge| !self.is_on(keys, edge.from));
        for (old, new) in kept.zip(edges.iter_mut().filter(|edge| !self.is_on(keys, edge.from))) {
            debug_assert_eq!(old.from, new.from, "only a replaced tile's border gains or loses vertices");
            new.corner = old.corner;
        }
        let polygon = &mut self.polygons[polygon as usize];
        self.edges.remove(polygon.edges.clone());
        polygon.edges = self.edges.add(&edges);
        polygon.is_dead_end = edges.iter().filter(|edge| edge.neighbour != NONE).count() < 2;
    }

    /// Pairs each of a polygon's portals with the neighbour's edge that runs the other way.
    fn find_twins(&mut self, polygon: u32) {
        for index in self.polygons[polygon as usize].edges.clone() {
            let edge = self.edges[index as usize];
            let Some(neighbour) = self.polygons.get(edge.neighbour as usize) else { continue };
            let is_twin = |other: &u32| {
                let other = &self.edges[*other as usize];
                other.neighbour == polygon && other.from == edge.to && other.to == edge.from
            };
            let twin = neighbour.edges.clone().find(is_twin);
            debug_assert!(twin.is_some(), "both sides of a portal are cut alike");
            match twin {
                Some(twin) => {
                    self.edges[index as usize].twin = twin;
                    self.edges[twin as usize].twin = index;
                }
                None => self.edges[index as usize].neighbour = NONE,
            }
        }
    }

    /// Makes the vertex at the start of an edge a corner, if it juts into the floor or is between two areas. A shortest path turns
    /// nowhere else. Of the edges that leave a vertex over one area, only the first does so.
    fn mark_corner(&mut self, polygon: u32, first: u32) {
        let area = self.polygons[polygon as usize].area;
        let goes_on = |edge: &Edge| self.polygons.get(edge.neighbour as usize).filter(|next| next.area == area);
        let start = self.edges[first as usize];
        if goes_on(&start).is_some() {
            return;
        }
        // Goes round the vertex, away from this edge, for as long as the area stays the same. Only a damaged tile could lead back.
        let mut fan = vec![first];
        let mut around = &self.polygons[polygon as usize];
        let end = loop {
            let at = fan[fan.len() - 1];
            let before = self.edges[if at == around.edges.start { around.edges.end - 1 } else { at - 1 } as usize];
            let Some(next) = goes_on(&before).filter(|_| !fan.contains(&before.twin)) else { break before };
            fan.push(before.twin);
            around = next;
        };

        let is_walled = start.neighbour == NONE && end.neighbour == NONE;
        let walls = if is_walled { [start.to - start.from, end.from - start.from] } else { [Vec2::ZERO; 2] };
        let is_slit = walls[0].perp_dot(walls[1]) == 0.0 && walls[0].dot(walls[1]) > 0.0;
        if !is_walled || is_slit || walls[0].perp_dot(walls[1]) < 0.0 {
            let corner = self.corners.add(&[Vertex { at: start.from, polygon, walls }]).start;
            for edge in fan {
                self.edges[edge as usize].corner = corner;
            }
        }
    }
}
