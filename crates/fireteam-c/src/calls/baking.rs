//! Bake settings, baking, and bake files.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use fireteam::nav::{self, JumpDef, Terrain};

use super::ai::Space;
use super::levels::{Mesh, Voxels};
use super::navigation::Navigation;
use crate::boundary::{List, Outcome, Point};
use crate::workers::on_bakers;

/// Bake settings with several bodies, areas or airspaces. Another thread can watch or cancel a bake that is using them.
pub type BakeSettings = kept::BakeSettings;

/// A piece of a level with its baked tiles, which a navigation can take in and let go of in play.
pub type Chunk = nav::Chunk;

mod kept {
    use super::{AtomicBool, AtomicU32, BakeDef, nav};

    pub struct BakeSettings {
        pub(super) def: BakeDef,
        pub(super) bodies: Vec<nav::BodyDef>,
        pub(super) areas: Vec<nav::AreaDef>,
        pub(super) airspaces: Vec<nav::AirspaceDef>,
        pub(super) flight_radii: Vec<f32>,
        /// The bits of the share that is done.
        pub(super) progress: AtomicU32,
        pub(super) is_cancelled: AtomicBool,
    }
}

/// How to bake.
pub struct BakeDef {
    /// It has to be the AI's.
    pub space: Space,
    /// The body's, in metres. The default is 0.3.
    pub radius: Option<f32>,
    /// The body's, in metres. The default is 1.8.
    pub height: Option<f32>,
    /// The triangles are the game's own navigation mesh, which already keeps a body clear of walls.
    pub navmesh: bool,
    /// Unless this is 0, there is an airspace with samples this many metres apart.
    pub air_spacing: Option<f32>,
    /// A corner of that airspace, in the game's space.
    pub air_min: Point,
    /// The opposite corner.
    pub air_max: Point,
    /// The triangles go clockwise from the front although the space's usually do not, as in Godot.
    pub clockwise: bool,
    /// Only triangles on these layers are baked. The default is all.
    pub layers: Option<u32>,
    /// A tile's side, in voxels, from 16 to 1024.
    pub tile_cells: Option<u32>,
    /// There is no mesh to walk on, only air.
    pub flight_only: bool,
}

/// The size of those who walk on one mesh, and what they can climb. All lengths are in metres.
pub struct BodyDef {
    /// The default is 0.3.
    pub radius: Option<f32>,
    /// The default is 1.8.
    pub height: Option<f32>,
    /// The height that it fits under when it crouches. The default is two thirds of its own.
    pub crouched: Option<f32>,
    /// The highest ledge that it walks up or down. The default is two ninths of its height.
    pub step: Option<f32>,
    /// The steepest floor that it walks on. The default is 45.
    pub slope: Option<f32>,
    /// The width of a voxel. The default is 0.3 of the radius.
    pub cell: Option<f32>,
    /// The widest gap that it jumps. With this or either of the next two, links are generated.
    pub jump_across: f32,
    /// The highest ledge or wall that it gets on to or over.
    pub jump_up: f32,
    /// The deepest drop that it takes.
    pub jump_down: f32,
    /// How fast it runs, in metres a second, which sets what a jump costs. The default is 3.5.
    pub jump_speed: Option<f32>,
}

/// An upright box.
#[doc(alias = "BoxVolume")]
#[derive(Clone, Copy)]
pub struct Volume {
    pub min: Point,
    pub max: Point,
    /// How far it is turned to the right about its middle.
    pub turn: f32,
}

impl From<Volume> for nav::Volume {
    fn from(volume: Volume) -> Self {
        Self::new(volume.min, volume.max).turned(volume.turn)
    }
}

fn body(name: &str, radius: Option<f32>, height: Option<f32>) -> nav::BodyDef {
    nav::BodyDef::new(name, radius.unwrap_or(0.3), height.unwrap_or(1.8))
}

impl BakeSettings {
    fn checked(&self) -> Outcome<nav::BakeDef> {
        let given = &self.def;
        let only = (self.bodies.is_empty() && !given.flight_only).then(|| body("human", given.radius, given.height));
        let space = given.space.checked()?;
        let mut def = nav::BakeDef::new(self.bodies.iter().cloned().chain(only));
        def = def.space(if given.clockwise { space.clockwise(true) } else { space });
        let air = given
            .air_spacing
            .map(|spacing| nav::AirspaceDef::new(nav::Volume::new(given.air_min, given.air_max), spacing));
        def = air.iter().chain(&self.airspaces).copied().fold(def, nav::BakeDef::airspace);
        def = self.areas.iter().cloned().fold(def, nav::BakeDef::area);
        def = given.layers.into_iter().fold(def, nav::BakeDef::layers);
        if let Some(cells) = given.tile_cells {
            def = def.tile_cells(cells.try_into().unwrap_or(u16::MAX));
        }
        if !self.flight_radii.is_empty() {
            def = def.flight_radii(self.flight_radii.iter().copied());
        }
        Ok(if given.navmesh { def.navmesh() } else { def })
    }

    fn bake(&self, terrain: Terrain<'_>) -> Outcome<Navigation> {
        let def = self.checked()?;
        let progress = |done: usize, all: usize| {
            self.progress.store((done as f32 / all.max(1) as f32).to_bits(), Ordering::Relaxed)
        };
        progress(0, 1);
        let navigation = on_bakers(|| Navigation::bake_unless_cancelled(terrain, &def, progress, &self.is_cancelled))?;
        progress(1, 1);
        Ok(navigation)
    }
}

/// Starts from these settings. Bodies that are added take the place of the one that they have.
pub fn bake_settings_create(def: BakeDef) -> Outcome<BakeSettings> {
    def.space.checked()?;
    Ok(BakeSettings {
        def,
        bodies: Vec::new(),
        areas: Vec::new(),
        airspaces: Vec::new(),
        flight_radii: Vec::new(),
        progress: AtomicU32::new(0),
        is_cancelled: AtomicBool::new(false),
    })
}

/// Adds a body, which gets a mesh of its own. Each agent walks on that of the smallest body that it fits in.
pub fn bake_settings_add_body(settings: &mut BakeSettings, name: &str, def: BodyDef) -> Outcome {
    let mut body = body(name, def.radius, def.height);
    body = def.crouched.into_iter().fold(body, nav::BodyDef::crouched);
    body = def.step.into_iter().fold(body, nav::BodyDef::step);
    body = def.slope.into_iter().fold(body, nav::BodyDef::slope);
    body = def.cell.into_iter().fold(body, nav::BodyDef::cell);
    if [def.jump_across, def.jump_up, def.jump_down] != [0.0; 3] {
        let jumps = JumpDef::new(def.jump_across, def.jump_up, def.jump_down);
        body = body.jumps(def.jump_speed.into_iter().fold(jumps, JumpDef::speed));
    }
    settings.bodies.push(body);
    Ok(())
}

/// Adds the ground in some boxes as an area, in which each metre counts as `cost`. Only those who can swim cross `water`.
pub fn bake_settings_add_area(
    settings: &mut BakeSettings,
    name: &str,
    cost: f32,
    water: bool,
    volumes: Vec<Volume>,
) -> Outcome {
    let area = volumes.into_iter().map(Into::into).fold(nav::AreaDef::new(name, cost), nav::AreaDef::volume);
    settings.areas.push(if water { area.water() } else { area });
    Ok(())
}

/// Adds a box to fly in, with samples `spacing` metres apart. Its front is tilted up by `pitch`, and its right down by `roll`.
pub fn bake_settings_add_airspace(
    settings: &mut BakeSettings,
    volume: Volume,
    spacing: f32,
    pitch: f32,
    roll: f32,
) -> Outcome {
    settings.airspaces.push(nav::AirspaceDef::new(volume.into(), spacing).tilted(pitch, roll));
    Ok(())
}

/// Sets how many metres flight paths keep from everything, for each size of flyer. The default is 0.4 alone.
pub fn bake_settings_set_flight_radii(settings: &mut BakeSettings, radii: &[f32]) -> Outcome {
    radii.clone_into(&mut settings.flight_radii);
    Ok(())
}

/// How much of the bake that is using them is done, from 0 to 1.
pub fn bake_settings_progress(settings: &BakeSettings) -> Outcome<f32> {
    Ok(f32::from_bits(settings.progress.load(Ordering::Relaxed)))
}

/// Cancels the bake that is using them, and any later one.
#[doc(alias = "Cancel")]
pub fn bake_settings_cancel(settings: &BakeSettings) -> Outcome {
    settings.is_cancelled.store(true, Ordering::Relaxed);
    Ok(())
}

/// Works out where a body can walk, and fly.
pub fn navigation_bake(mesh: &Mesh, def: BakeDef) -> Outcome<Navigation> {
    bake_settings_create(def)?.bake(mesh.into())
}

/// Works out where each of the settings' bodies can walk, and fly.
#[doc(alias = "Bake")]
pub fn navigation_bake_with(mesh: &Mesh, settings: &BakeSettings) -> Outcome<Navigation> {
    settings.bake(mesh.into())
}

/// Works out where there is room to fly among voxels.
#[doc(alias = "Bake")]
pub fn navigation_bake_voxels(voxels: &Voxels, settings: &BakeSettings) -> Outcome<Navigation> {
    settings.bake(voxels.into())
}

/// Navigation with no mesh, for a level that has only waypoints, or that is all in chunks.
pub fn navigation_without_mesh(settings: &BakeSettings) -> Outcome<Navigation> {
    Ok(Navigation::without_mesh(&settings.checked()?)?)
}

/// What came of the bake, with any warnings, for people to read.
#[doc(alias = "Report")]
pub fn navigation_report(navigation: &Navigation) -> Outcome<String> {
    Ok(navigation.report().to_string())
}

/// The bytes of a bake file.
pub fn navigation_save(navigation: &Navigation, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&navigation.to_bytes())
}

/// Loads a bake file, given the mesh that it was baked from. That may be the level as an engine has imported it.
pub fn navigation_load(mesh: &Mesh, bytes: &[u8]) -> Outcome<Navigation> {
    Ok(on_bakers(|| Navigation::from_bytes("the bake", bytes, mesh))?)
}

/// Loads a bake file, given the voxels that it was baked from.
#[doc(alias = "Load")]
pub fn navigation_load_voxels(voxels: &Voxels, bytes: &[u8]) -> Outcome<Navigation> {
    Ok(on_bakers(|| Navigation::from_bytes("the bake", bytes, voxels))?)
}

/// A copy, for a game with other axes or units.
#[doc(alias = "InSpace")]
pub fn navigation_in_space(navigation: &Navigation, space: Space) -> Outcome<Navigation> {
    Ok(Navigation::into_space(navigation.clone(), space.checked()?)?)
}

/// Bakes the piece of the level that is in a box, for ft_navigation_add_chunk(). It changes nothing, so a copy of the navigation
/// can do it on another thread.
pub fn navigation_bake_chunk(
    navigation: &Navigation,
    name: &str,
    min: Point,
    max: Point,
    mesh: &Mesh,
) -> Outcome<Chunk> {
    Ok(on_bakers(|| navigation.bake_chunk(name, min, max, mesh))?)
}

/// The name that it was baked under.
pub fn chunk_name(chunk: &Chunk) -> Outcome<&str> {
    Ok(chunk.name())
}

/// The bytes of a chunk file.
pub fn chunk_save(chunk: &Chunk, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&chunk.to_bytes())
}

/// Loads a chunk file.
pub fn chunk_load(bytes: &[u8]) -> Outcome<Chunk> {
    Ok(Chunk::from_bytes("the chunk", bytes)?)
}
