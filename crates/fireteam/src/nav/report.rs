//! What came of a bake.

use std::fmt;

use super::{LinkKind, Navigation};
use crate::base::math::Vec3;

/// How many islands the printed report names.
const LISTED: usize = 8;

/// What came of a bake. It prints as text for people.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeReport {
    /// One for each body.
    pub bodies: Vec<BodyReport>,
    /// How many boxes the airspaces were merged into.
    pub rooms: usize,
    /// The parts of the airspaces that no flight joins, largest first.
    pub air: Vec<AirPart>,
    /// What looks wrong with the level, and any tiles that could not be baked.
    pub warnings: Vec<String>,
}

/// One body's mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyReport {
    /// The body's name.
    pub name: String,
    /// How many tiles have floor in them.
    pub tiles: usize,
    /// How many polygons there are.
    pub polygons: usize,
    /// How many jumps, drops and vaults were generated, if the body jumps.
    pub links: Option<[usize; 3]>,
    /// The parts that no walk joins, largest first. Links may.
    pub islands: Vec<Island>,
}

/// A connected part of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Island {
    /// The island's area, in square metres.
    pub area: f32,
    /// A point on the island.
    pub point: [f32; 3],
}

/// A connected part of the airspaces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AirPart {
    /// The part's volume, in cubic metres. Where airspaces overlap, the overlap counts twice.
    pub volume: f32,
    /// A point in the part.
    pub point: [f32; 3],
}

impl Navigation {
    /// Describes the meshes as they are now.
    pub fn report(&self) -> BakeReport {
        let mut air = Vec::from_iter(
            self.air
                .smallest()
                .volumes()
                .into_iter()
                .map(|(volume, point)| AirPart { volume, point: self.def.space.point_out(point) }),
        );
        air.sort_by(|a, b| b.volume.total_cmp(&a.volume));
        let mut report = BakeReport {
            bodies: Vec::new(),
            rooms: self.air.smallest().room_count(),
            air,
            warnings: self.warnings.clone(),
        };
        for (body, body_mesh) in self.def.bodies.iter().zip(&self.meshes) {
            let island = |(area, point): (f32, Vec3)| Island { area, point: self.def.space.point_out(point) };
            let mut islands: Vec<Island> = body_mesh.navmesh.islands().into_iter().map(island).collect();
            islands.sort_by(|a, b| b.area.total_cmp(&a.area));
            for (key, failure) in body_mesh.tiles.iter().filter_map(|(key, tile)| Some((key, tile.failure.as_ref()?))) {
                let [x, z] = key.map(|at| (at as f32 + 0.5) * body.cell * f32::from(self.def.tile_cells));
                let middle = self.def.space.point_out(Vec3::new(x, 0.0, z));
                report.warnings.push(format!("the tile round {middle:.1?} lacks floor for `{}`: {failure}", body.name));
            }
            let tiles = body_mesh.tiles.values().filter(|tile| !tile.polygons.is_empty()).count();
            let count = |kind: LinkKind| body_mesh.navmesh.links().filter(|link| link.1 == kind).count();
            report.bodies.push(BodyReport {
                name: body.name.clone(),
                tiles,
                polygons: body_mesh.navmesh.live_polygons().count(),
                links: body.jumps.map(|_| [LinkKind::Jump, LinkKind::Drop, LinkKind::Vault].map(count)),
                islands,
            });
        }
        report
    }
}

impl fmt::Display for BakeReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for BodyReport { name, tiles, polygons, links, islands } in &self.bodies {
            let area: f32 = islands.iter().map(|island| island.area).sum();
            let name = fireteam_kdl::printable(name);
            writeln!(f, "{name}: {area:.0} m² in {polygons} polygons; tiles: {tiles}; islands: {}", islands.len())?;
            if let Some([jumps, drops, vaults]) = links {
                writeln!(f, "  generated links: jumps: {jumps}; drops: {drops}; vaults: {vaults}")?;
            }
            for Island { area, point } in islands.iter().take(LISTED) {
                writeln!(f, "  {area:10.1} m² at {point:.1?}")?;
            }
            if islands.len() > LISTED {
                writeln!(f, "  and {} smaller", islands.len() - LISTED)?;
            }
        }
        if self.rooms > 0 {
            writeln!(f, "air: {} rooms; parts: {}", self.rooms, self.air.len())?;
            for AirPart { volume, point } in self.air.iter().take(LISTED) {
                writeln!(f, "  {volume:10.1} m³ at {point:.1?}")?;
            }
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {}", fireteam_kdl::printable(warning)))
    }
}
