//! What to bake.

use serde::{Deserialize, Serialize};

use super::tile::Area;
use super::traveller::MAX_COST;
use crate::base::error::Error;
use crate::base::math::{self, Vec3};
use crate::host::Space;

/// How many bodies one bake can have, and how many sizes of flyer. Each takes a mesh or a graph of its own.
const MAX_BODIES: usize = 16;
/// How many airspaces one bake can have. Joining them takes time with the square of their number.
const MAX_AIRSPACES: usize = 256;
/// A body's default crouched height and step, as fractions of its height. A person has 1.2 m and 0.4 m.
const CROUCHED: (f32, f32) = (2.0, 3.0);
const STEP: (f32, f32) = (2.0, 9.0);
/// The default steepest floor, in degrees.
const SLOPE: f32 = 45.0;
/// The default width of a voxel, in radii. More bakes quicker, and closes narrow doors.
const CELL: f32 = 0.3;
/// The default clearance of flight paths, in metres. More closes narrow windows, and less leaves no margin for steering.
const FLIGHT_RADIUS: f32 = 0.4;
/// The longest, highest and deepest jump, in metres.
const MAX_JUMP: f32 = 100.0;
/// The longest jump, in radii. A landing is looked for at every radius of the way.
const MAX_JUMP_RADII: f32 = 200.0;
/// The default speed that a jump's time is weighed against, in metres a second. It is a person's run.
const RUN_SPEED: f32 = 3.5;
/// The default side of a tile, in voxels. More makes searches quicker, and rebuilding round an obstacle slower.
const TILE_CELLS: u16 = 144;

/// The widest gap in a floor that is always walked over, as a share of the body's radius: 0.21 m for a person. More
/// would let a foot through.
const FOOT_SHARE: f32 = 0.7;
/// How far the cosine of a floor's slope may fall below the limit, so that a ramp built at exactly the limit is floor.
const SLOPE_TOLERANCE: f32 = 1e-4;
/// How many voxels a tile's border has beyond the radius and the widest gap. Recast needs three.
const BORDER_PADDING: u16 = 3;

/// The size of those who walk on one mesh, in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct BodyDef {
    pub(super) name: String,
    pub(super) radius: f32,
    pub(super) height: f32,
    pub(super) crouched: f32,
    pub(super) step: f32,
    pub(super) slope: f32,
    /// The width of a voxel.
    pub(super) cell: f32,
    /// It is left out when there is none, so that the hash of a bake is what it was before there were generated links.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) jumps: Option<JumpDef>,
}

impl BodyDef {
    /// A body of this size. It crouches to two thirds of its height, steps up two ninths of it, and climbs 45°.
    pub fn new(name: &str, radius: f32, height: f32) -> Self {
        let crouched = height * CROUCHED.0 / CROUCHED.1;
        let step = height * STEP.0 / STEP.1;
        Self { name: name.to_owned(), radius, height, crouched, step, slope: SLOPE, cell: radius * CELL, jumps: None }
    }

    /// The height that it fits under with [`Moves::CROUCH`](super::Moves::CROUCH).
    pub fn crouched(self, height: f32) -> Self {
        Self { crouched: height, ..self }
    }

    /// The highest ledge that it always walks up or down. One that is half a voxel's width higher stops it.
    pub fn step(self, height: f32) -> Self {
        Self { step: height, ..self }
    }

    /// The steepest floor that it walks on, in degrees.
    pub fn slope(self, degrees: f32) -> Self {
        Self { slope: degrees, ..self }
    }

    /// The width of a voxel. The default is 0.3 of the radius, which keeps open a door of three radii. Doubling it
    /// makes baking four times as quick.
    pub fn cell(self, width: f32) -> Self {
        Self { cell: width, ..self }
    }

    /// Generates links wherever the body can jump, drop or vault. Only travellers with those [`Moves`](super::Moves) take them.
    pub fn jumps(self, jumps: JumpDef) -> Self {
        Self { jumps: Some(jumps), ..self }
    }

    /// Tells whether a triangle is one that the body can stand on.
    pub(super) fn floor_test(&self) -> impl Fn(&[Vec3; 3]) -> bool + use<> {
        let least = math::cos(self.slope.to_radians()) - SLOPE_TOLERANCE;
        move |&[a, b, c]| (b - a).cross(c - a).try_normalize().is_some_and(|normal| normal.y >= least)
    }

    /// In voxels: the body's radius, the widest gap that it walks over, and the border that a tile is baked with.
    pub(super) fn widths(&self) -> [u16; 3] {
        // A wall fills any voxel that it touches, which keeps the mesh half of one away already.
        let radius = math::max((self.radius / self.cell - 0.5).ceil(), 1.0) as u16;
        let gap = (FOOT_SHARE * self.radius / self.cell) as u16;
        [radius, gap, radius + gap + BORDER_PADDING]
    }

    /// How far outside a tile a triangle can bear on it, in metres, with a voxel to spare.
    pub(super) fn border(&self) -> f32 {
        f32::from(self.widths()[2] + 1) * self.cell
    }

    fn check(&self) -> Result<(), Error> {
        self.jumps.iter().try_for_each(|jumps| jumps.check(self.radius))?;
        Error::check("radius", self.radius, 0.02..=50.0)?;
        Error::check("height", self.height, 0.05..=100.0)?;
        Error::check("crouched", self.crouched, self.height / 10.0..=self.height)?;
        Error::check("step", self.step, 0.0..=self.crouched)?;
        Error::check("slope", self.slope, 0.0..=85.0)?;
        Error::check("cell", self.cell, self.radius / 16.0..=self.radius * 4.0).map(drop)
    }
}

impl Default for BodyDef {
    /// A person named `human`: 0.3 m in radius and 1.8 m high.
    fn default() -> Self {
        Self::new("human", 0.3, 1.8)
    }
}

/// How far a body can jump, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct JumpDef {
    pub(super) across: f32,
    pub(super) up: f32,
    pub(super) down: f32,
    pub(super) speed: f32,
}

impl JumpDef {
    /// The widest gap that it clears, the highest ledge or wall that it gets on to or over, and the deepest drop that it takes.
    pub fn new(across: f32, up: f32, down: f32) -> Self {
        Self { across, up, down, speed: RUN_SPEED }
    }

    /// How fast the body runs, in metres a second. A link costs as much as the run that would take as long. The default is 3.5.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    fn check(&self, radius: f32) -> Result<(), Error> {
        if Error::check("across", self.across, 0.0..=MAX_JUMP)? > MAX_JUMP_RADII * radius {
            return Err(Error::invalid(
                "across",
                format!("it is over the limit of {MAX_JUMP_RADII} times the body's radius"),
            ));
        }
        Error::check("up", self.up, 0.0..=MAX_JUMP)?;
        Error::check("down", self.down, 0.0..=MAX_JUMP)?;
        Error::check("speed", self.speed, 0.1..=100.0).map(drop)
    }
}

/// An upright box, in the game's space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Volume {
    pub(super) corners: [[f32; 3]; 2],
    pub(super) turn: f32,
}

impl Volume {
    /// The box between two opposite corners.
    pub fn new(corner: impl Into<[f32; 3]>, opposite: impl Into<[f32; 3]>) -> Self {
        Self { corners: [corner.into(), opposite.into()], turn: 0.0 }
    }

    /// The same box, turned to the right about its middle.
    pub fn turned(self, degrees: f32) -> Self {
        Self { turn: degrees, ..self }
    }

    pub(super) fn to_block(self, space: &Space) -> Result<Block, Error> {
        let a = space.point_in("volume", self.corners[0])?;
        let b = space.point_in("volume", self.corners[1])?;
        let (sin, cos) = math::sin_cos(Error::check("turn", self.turn, -1e6..=1e6)?.to_radians());
        Ok(Block { centre: a.midpoint(b), half: (a - b).abs() / 2.0, sin, cos })
    }
}

/// An oriented box: a [`Volume`] in the library's own space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Block {
    pub(super) centre: Vec3,
    pub(super) half: Vec3,
    pub(super) sin: f32,
    pub(super) cos: f32,
}

impl Block {
    /// Whether a block from a file is safe to use.
    pub(super) fn is_sound(&self) -> bool {
        math::is_sane(self.centre)
            && math::is_sane(self.half)
            && self.half.min_element() >= 0.0
            && self.sin.abs() + self.cos.abs() <= 2.0
    }

    /// A point, measured from the block's middle and along the block's own axes.
    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        let at = point - self.centre;
        Vec3::new(at.x * self.cos + at.z * self.sin, at.y, at.z * self.cos - at.x * self.sin)
    }

    pub(super) fn world(&self, at: Vec3) -> Vec3 {
        self.centre + Vec3::new(at.x * self.cos - at.z * self.sin, at.y, at.z * self.cos + at.x * self.sin)
    }

    pub(super) fn bounds(&self) -> (Vec3, Vec3) {
        let sin = self.sin.abs();
        let cos = self.cos.abs();
        let half = self.half;
        let reach = Vec3::new(half.x * cos + half.z * sin, half.y, half.x * sin + half.z * cos);
        (self.centre - reach, self.centre + reach)
    }
}

/// Ground that costs more to cross, or that must be swum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct AreaDef {
    pub(super) name: String,
    pub(super) cost: f32,
    pub(super) is_water: bool,
    pub(super) volumes: Vec<Volume>,
}

impl AreaDef {
    /// An area in which each metre counts as `cost` metres, from 1 to 1000.
    pub fn new(name: &str, cost: f32) -> Self {
        Self { name: name.to_owned(), cost, is_water: false, volumes: Vec::new() }
    }

    /// Closes it to those without [`Moves::SWIM`](super::Moves::SWIM). Paths follow its bed.
    pub fn water(self) -> Self {
        Self { is_water: true, ..self }
    }

    /// Adds the floor that is inside this volume.
    pub fn volume(mut self, volume: Volume) -> Self {
        self.volumes.push(volume);
        self
    }
}

/// A box to fly in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct AirspaceDef {
    pub(super) volume: Volume,
    pub(super) spacing: f32,
    /// The pitch and the roll. They are left out when there are none, so that an upright airspace hashes as in every release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) tilt: Option<[f32; 2]>,
}

impl AirspaceDef {
    /// An airspace with samples this many metres apart. It finds every gap that is a spacing wider than the body, and at
    /// least two spacings wide. Halving the spacing makes baking about four times as slow.
    pub fn new(volume: Volume, spacing: f32) -> Self {
        Self { volume, spacing, tilt: None }
    }

    /// Tilts the box about its middle, as an aircraft tilts: its front up by `pitch` degrees, and then its right side down by
    /// `roll`. With [`Volume::turned`], which comes first, it can lie any way.
    pub fn tilted(self, pitch: f32, roll: f32) -> Self {
        Self { tilt: Some([pitch, roll]).filter(|tilt| *tilt != [0.0; 2]), ..self }
    }
}

/// How to bake a level. The default has one body, [`BodyDef::default`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct BakeDef {
    pub(super) space: Space,
    pub(super) bodies: Vec<BodyDef>,
    pub(super) areas: Vec<AreaDef>,
    pub(super) airspaces: Vec<AirspaceDef>,
    pub(super) flight_radius: f32,
    /// In order. They are left out when there are none, as [`AirspaceDef::tilt`] is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    larger_flight_radii: Vec<f32>,
    pub(super) tile_cells: u16,
    pub(super) layers: u32,
    pub(super) is_navmesh: bool,
}

impl Default for BakeDef {
    fn default() -> Self {
        Self::new([BodyDef::default()])
    }
}

impl BakeDef {
    /// Bakes a mesh for each of these bodies. The first is the one that a [`Traveller`](super::Traveller) has unless
    /// it says otherwise.
    pub fn new(bodies: impl IntoIterator<Item = BodyDef>) -> Self {
        Self {
            space: Space::Y_UP,
            bodies: bodies.into_iter().collect(),
            areas: Vec::new(),
            airspaces: Vec::new(),
            flight_radius: FLIGHT_RADIUS,
            larger_flight_radii: Vec::new(),
            tile_cells: TILE_CELLS,
            layers: u32::MAX,
            is_navmesh: false,
        }
    }

    /// The axes, units and winding of the level, and the axes and units of every later call.
    pub fn space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// Adds an area. Where two overlap, the later one wins.
    pub fn area(mut self, area: AreaDef) -> Self {
        self.areas.push(area);
        self
    }

    /// Adds an airspace. Those that touch or overlap are joined. For flight alone, start from `BakeDef::new([])`.
    pub fn airspace(mut self, airspace: AirspaceDef) -> Self {
        self.airspaces.push(airspace);
        self
    }

    /// How far flight paths keep from everything, in metres. The default is 0.4. Agents fly best if it is a third more
    /// than their own radius.
    pub fn flight_radius(self, flight_radius: f32) -> Self {
        self.flight_radii([flight_radius])
    }

    /// Bakes the airspaces for each of up to 16 [radii](Self::flight_radius). A flyer takes the one that suits it best.
    pub fn flight_radii(self, radii: impl IntoIterator<Item = f32>) -> Self {
        let mut radii = Vec::from_iter(radii);
        radii.sort_by(f32::total_cmp);
        radii.dedup();
        let flight_radius = if radii.is_empty() { FLIGHT_RADIUS } else { radii.remove(0) };
        Self { flight_radius, larger_flight_radii: radii, ..self }
    }

    /// Each flight radius, from the smallest.
    pub(super) fn flight_sizes(&self) -> impl Iterator<Item = f32> {
        [self.flight_radius].into_iter().chain(self.larger_flight_radii.iter().copied())
    }

    /// A tile's side, in voxels, from 16 to 1024. The default is 144. Larger tiles make searches quicker, and the
    /// rebuilding round an obstacle slower.
    pub fn tile_cells(self, cells: u16) -> Self {
        Self { tile_cells: cells, ..self }
    }

    /// Takes the level for the game's own navigation mesh, whose polygons already keep a body clear of walls. They may be wound
    /// either way, and need not share corners. Their edges move by up to a voxel or two.
    pub fn navmesh(self) -> Self {
        Self { is_navmesh: true, ..self }
    }

    /// Bakes only the triangles that are on these layers.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check_count("bodies", self.bodies.len(), usize::from(self.airspaces.is_empty())..=MAX_BODIES)?;
        check_count("airspaces", self.airspaces.len(), 0..=MAX_AIRSPACES)?;
        check_count("areas", self.areas.len(), 0..=Area::MAX_NAMED)?;
        check_count("tile_cells", self.tile_cells.into(), 16..=1024)?;
        check_unique("bodies", self.bodies.iter().map(|body| &body.name))?;
        check_unique("areas", self.areas.iter().map(|area| &area.name))?;
        self.space.check()?;
        check_count("flight_radii", self.flight_sizes().count(), 1..=MAX_BODIES)?;
        self.flight_sizes().try_for_each(|radius| Error::check("radius", radius, 0.01..=1000.0).map(drop))?;
        self.airspaces.iter().try_for_each(|airspace| super::flight::Lattice::new(airspace, &self.space).map(drop))?;
        self.bodies.iter().try_for_each(BodyDef::check)?;
        self.areas.iter().try_for_each(|area| {
            Error::check("cost", area.cost, 1.0..=MAX_COST)?;
            area.volumes.iter().try_for_each(|volume| volume.to_block(&self.space).map(drop))
        })
    }
}

fn check_count(field: &'static str, count: usize, range: std::ops::RangeInclusive<usize>) -> Result<(), Error> {
    if range.contains(&count) {
        return Ok(());
    }
    Err(Error::invalid(field, format!("there must be from {} to {}", range.start(), range.end())))
}

fn check_unique<'a>(field: &'static str, mut names: impl Iterator<Item = &'a String>) -> Result<(), Error> {
    let mut seen = std::collections::BTreeSet::new();
    names
        .find(|name| !seen.insert(*name))
        .map_or(Ok(()), |name| Err(Error::invalid(field, format!("two are named `{name}`"))))
}
