//! Navmeshes for unit tests, made of one-metre squares with no baking, and exact answers about them.

use std::sync::Arc;

use glam::DVec2;

use super::geometry::Geometry;
use super::links::Network;
use super::mesh::Ground;
use super::obstacle::Obstacles;
use super::tile::{Area, Tile, TilePolygon, Tiles};
use super::traveller::{QueryFilter, REACH};
use super::{AreaDef, BakeDef, BodyDef, Moves, Navigation};
use crate::base::math::Vec3;
use crate::base::rng::Rng;
use crate::collision::Mesh;

/// Voxels to a square's side.
pub(super) const SQUARE: u16 = 10;
/// Voxels to a tile's side.
pub(super) const TILE: u16 = 40;
/// The cost of a metre of mud.
pub(super) const MUD_COST: f32 = 5.0;

/// Rows along Z, of squares along X. `.` is floor, `m` is mud, `~` is water and `#` is wall.
pub(crate) struct TestMap(Vec<Vec<u8>>);

impl TestMap {
    pub(crate) fn new(rows: &[&str]) -> Self {
        Self(rows.iter().map(|row| row.as_bytes().to_vec()).collect())
    }

    /// A square map with random rectangles of wall. No two squares of floor touch only at a corner.
    pub(crate) fn random(rng: &mut Rng, side: usize, walls: usize) -> Self {
        let mut rows = vec![vec![b'.'; side]; side];
        for _ in 0..walls {
            let [x, z, width, depth] = [side, side, 4, 4].map(|count| (rng.unit() * count as f32) as usize);
            for row in rows.iter_mut().skip(z).take(depth + 1) {
                row[x..side.min(x + width + 1)].fill(b'#');
            }
        }
        let is_pinch = |rows: &[Vec<u8>], x: usize, z: usize| {
            rows[z][x] == rows[z + 1][x + 1] && rows[z][x + 1] == rows[z + 1][x] && rows[z][x] != rows[z][x + 1]
        };
        let places = (0..side - 1).flat_map(|z| (0..side - 1).map(move |x| (x, z)));
        while let Some((x, z)) = places.clone().find(|(x, z)| is_pinch(&rows, *x, *z)) {
            rows[z][x..x + 2].fill(b'#');
        }
        Self(rows)
    }

    fn square(&self, x: i32, z: i32) -> u8 {
        self.0.get(z as usize).and_then(|row| row.get(x as usize)).copied().unwrap_or(b'#')
    }

    /// The X and Z of every square that is not wall.
    pub(super) fn floors(&self) -> Vec<[i32; 2]> {
        let all = (0..self.0.len() as i32).flat_map(|z| (0..self.0[0].len() as i32).map(move |x| [x, z]));
        all.filter(|[x, z]| self.square(*x, *z) != b'#').collect()
    }

    /// A point that is well inside a random square of floor.
    pub(crate) fn random_point(&self, rng: &mut Rng) -> Vec3 {
        let floors = self.floors();
        let [x, z] = floors[(rng.unit() * floors.len() as f32) as usize];
        at(x as f32 + 0.05 + 0.9 * rng.unit(), z as f32 + 0.05 + 0.9 * rng.unit())
    }

    pub(crate) fn navigation(&self) -> Navigation {
        let mut tiles = std::collections::BTreeMap::<_, Tile>::new();
        let per_tile = i32::from(TILE / SQUARE);
        for [x, z] in self.floors() {
            let area = match self.square(x, z) {
                b'm' => Area(1),
                b'~' => Area(2),
                _ => Area(0),
            };
            let min = [x, z].map(|at| (at % per_tile) as u16 * SQUARE);
            let tile = tiles.entry([x / per_tile, z / per_tile]).or_default();
            add_rectangle(tile, min, min.map(|at| at + SQUARE), 0.0, area);
        }
        navigation(tiles)
    }

    /// Whether a point is on the floor or on its edge.
    pub(crate) fn is_floor(&self, point: DVec2) -> bool {
        let nudges = [-1e-4, 1e-4].map(|x| [-1e-4, 1e-4].map(|z| (point + DVec2::new(x, z)).floor()));
        nudges.as_flattened().iter().any(|square| self.square(square.x as i32, square.y as i32) != b'#')
    }

    /// Whether a segment stays on the floor. It is cut where it crosses the grid, and each piece is tested.
    pub(crate) fn is_clear(&self, from: DVec2, to: DVec2) -> bool {
        let mut cuts = vec![0.0, 1.0];
        for axis in (0..2).filter(|axis| from[*axis] != to[*axis]) {
            let lines = from.min(to)[axis].ceil() as i32..=from.max(to)[axis].floor() as i32;
            cuts.extend(lines.map(|line| (f64::from(line) - from[axis]) / (to[axis] - from[axis])));
        }
        cuts.sort_by(f64::total_cmp);
        cuts.windows(2).all(|piece| self.is_floor(from + (to - from) * piece[0].midpoint(piece[1])))
    }

    /// The corners of wall that jut into the floor.
    pub(super) fn corners(&self) -> Vec<DVec2> {
        let walls_round = |[x, z]: [i32; 2]| {
            [[x - 1, z - 1], [x - 1, z], [x, z - 1], [x, z]].iter().filter(|[x, z]| self.square(*x, *z) == b'#').count()
        };
        let all = (0..self.0.len() as i32).flat_map(|z| (0..self.0[0].len() as i32).map(move |x| [x, z]));
        all.filter(|vertex| walls_round(*vertex) == 1).map(|vertex| vertex.map(f64::from).into()).collect()
    }

    /// The length of the shortest path, by Dijkstra's algorithm over the corners. Areas are ignored.
    pub(crate) fn shortest(&self, from: Vec3, to: Vec3) -> Option<f64> {
        let goal = flat(to);
        let mut open: Vec<_> = self.corners().into_iter().chain([goal]).map(|point| (point, f64::INFINITY)).collect();
        let mut here = flat(from);
        let mut cost = 0.0;
        while here != goal {
            for (point, best) in &mut open {
                if cost + here.distance(*point) < *best && self.is_clear(here, *point) {
                    *best = cost + here.distance(*point);
                }
            }
            let nearest = (0..open.len()).min_by(|a, b| open[*a].1.total_cmp(&open[*b].1))?;
            let (point, best) = open.swap_remove(nearest);
            here = point;
            cost = Some(best).filter(|best| best.is_finite())?;
        }
        Some(cost)
    }
}

pub(crate) fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// A point's X and Z, in metres.
pub(crate) fn flat(point: Vec3) -> DVec2 {
    DVec2::new(point.x.into(), point.z.into())
}

/// Adds a level polygon to a tile. The corners are in voxels from the tile's corner.
pub(super) fn add_rectangle(tile: &mut Tile, min: [u16; 2], max: [u16; 2], height: f32, area: Area) {
    let places = [min, [max[0], min[1]], max, [min[0], max[1]]];
    let mut corners = Vec::new();
    for place in places {
        if !tile.vertices.contains(&(place, height)) {
            tile.vertices.push((place, height));
        }
        corners.push(tile.vertices.iter().position(|vertex| *vertex == (place, height)).unwrap() as u16);
    }
    let [a, b, c, d] = places.map(|[x, z]| Vec3::new(x.into(), height, z.into()));
    tile.polygons.push(TilePolygon { corners, area, detail: vec![[a, b, c], [a, c, d]] });
}

/// A navigation of these tiles, on a level that has no triangles.
pub(super) fn navigation(tiles: impl IntoIterator<Item = ([i32; 2], Tile)>) -> Navigation {
    let def = BakeDef::new([BodyDef::default().cell(1.0 / f32::from(SQUARE))])
        .tile_cells(TILE)
        .area(AreaDef::new("mud", MUD_COST))
        .area(AreaDef::new("water", 1.0).water());
    let tiles: Tiles = tiles.into_iter().map(|(key, tile)| (key, Arc::new(tile))).collect();
    let geometry = Geometry::from_parts(Mesh::new(), None);
    let edits = super::edits::Edits::none(&geometry);
    let navigation = Navigation::assemble(
        def,
        (geometry, edits),
        (vec![tiles], Vec::new()),
        Network::default(),
        Obstacles::default(),
    );
    navigation.validate().unwrap();
    navigation
}

/// Calls `test` with the ground of a traveller who has these moves.
pub(crate) fn with_ground<T>(navigation: &Navigation, moves: Moves, test: impl FnOnce(&Ground<'_>) -> T) -> T {
    let filter = QueryFilter { moves, ..QueryFilter::any(0, &navigation.def) };
    test(&Ground::new(navigation, &filter, REACH))
}

/// The same, as agents use it.
pub(crate) fn with_world_ground<T>(
    navigation: &Navigation,
    moves: Moves,
    test: impl FnOnce(&super::WorldGround<'_>) -> T,
) -> T {
    let filter = QueryFilter { moves, ..QueryFilter::any(0, &navigation.def) };
    test(&super::WorldGround { local: Ground::new(navigation, &filter, REACH), pose: None })
}
