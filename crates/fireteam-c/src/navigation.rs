//! Triangles, the built-in level, and navigation.

use fireteam::nav::{
    AirspaceDef, BakeDef, BodyDef, Goal, LinkDef, LinkKind, Moves, Navigation, ObstacleId, Pathfinder, Traveller,
    Volume,
};
use fireteam::{Ai, Level, Mesh};

use crate::actors::{FtActor, tell};
use crate::ai::FtSpace;
use crate::boundary::{Fault, FtResult, FtVec3, Growing, give, guard, invalid, needed, slice, take};
use crate::handles::{FtHandle, copy, create, with};
use crate::kinds::Numbered;

/// How to bake. Sizes are in metres.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtBakeDef {
    pub size: u32,
    pub space: FtSpace,
    /// The body's. The defaults are 0.3 and 1.8.
    pub radius: f32,
    pub height: f32,
    /// A flag: the triangles are the game's own navigation mesh.
    pub navmesh: u32,
    /// Unless this is 0, the box between these corners is an airspace with samples this far apart.
    pub air_spacing: f32,
    pub air_min: FtVec3,
    pub air_max: FtVec3,
    /// A flag: the triangles go clockwise from the front although the space's usually do not, as in Godot.
    pub clockwise: u32,
}

unsafe impl Growing for FtBakeDef {}

/// Makes a mesh with no triangles.
#[unsafe(no_mangle)]
pub extern "C" fn ft_mesh_create(mesh: Option<&mut FtHandle>) -> FtResult {
    guard(|| create(mesh, || Ok(Mesh::new())))
}

/// Adds triangles, each as three indices. A cast meets them if it shares a bit with `layers`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_mesh_add_triangles(
    mesh: FtHandle,
    vertices: *const FtVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    layers: u32,
) -> FtResult {
    guard(|| {
        with(mesh, |mesh: &mut Mesh| {
            let (vertices, indices) =
                unsafe { (slice("vertices", vertices, vertex_count)?, slice("indices", indices, index_count)?) };
            let (triangles, []) = indices.as_chunks() else {
                return Err(invalid("index_count", "it is not a multiple of 3"));
            };
            Ok(mesh.add_triangles(
                &Vec::from_iter(vertices.iter().map(|vertex| (*vertex).into())),
                triangles,
                layers,
            )?)
        })
    })
}

/// Adds a box along the axes.
#[unsafe(no_mangle)]
pub extern "C" fn ft_mesh_add_box(mesh: FtHandle, min: FtVec3, max: FtVec3, layers: u32) -> FtResult {
    guard(|| with(mesh, |mesh: &mut Mesh| Ok(mesh.add_box(min, max, layers)?)))
}

/// Makes a level for ft_ai_step(), for a game with no physics to ask.
#[unsafe(no_mangle)]
pub extern "C" fn ft_level_create(mesh: FtHandle, level: Option<&mut FtHandle>) -> FtResult {
    guard(|| create(level, || with(mesh, |mesh: &mut Mesh| Ok(Level::new(mesh)))))
}

/// Works out where a body can walk, and fly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_navigation_bake(
    mesh: FtHandle,
    def: *const FtBakeDef,
    navigation: Option<&mut FtHandle>,
) -> FtResult {
    guard(|| {
        create(navigation, || {
            let given = unsafe { take("def", def) }?;
            let or = |size: f32, usual: f32| if size == 0.0 { usual } else { size };
            let mut def = BakeDef::new([BodyDef::new("human", or(given.radius, 0.3), or(given.height, 1.8))])
                .space(given.space.space()?);
            if given.clockwise != 0 {
                def = def.space(given.space.space()?.clockwise(true));
            }
            if given.navmesh != 0 {
                def = def.navmesh();
            }
            if given.air_spacing != 0.0 {
                def = def.airspace(AirspaceDef::new(Volume::new(given.air_min, given.air_max), given.air_spacing));
            }
            with(mesh, |mesh: &mut Mesh| Ok(Navigation::bake(&*mesh, &def)?))
        })
    })
}

/// The bytes of a bake file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_navigation_save(
    navigation: FtHandle,
    bytes: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(navigation, |navigation: &mut Navigation| unsafe { give(&navigation.to_bytes(), bytes, capacity, length) })
    })
}

/// Loads a bake file, given the mesh that it was baked from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_navigation_load(
    mesh: FtHandle,
    bytes: *const u8,
    length: usize,
    navigation: Option<&mut FtHandle>,
) -> FtResult {
    guard(|| {
        create(navigation, || {
            with(mesh, |mesh: &mut Mesh| {
                Ok(Navigation::from_bytes("the bake", unsafe { slice("bytes", bytes, length) }?, &*mesh)?)
            })
        })
    })
}

/// Adds a link of an FtLinkKind. All but a drop go both ways.
#[unsafe(no_mangle)]
pub extern "C" fn ft_navigation_add_link(navigation: FtHandle, kind: u32, from: FtVec3, to: FtVec3) -> FtResult {
    guard(|| {
        with(navigation, |navigation: &mut Navigation| {
            let kind = LinkKind::numbered("kind", kind)?;
            let mut changed = navigation.clone();
            let link = LinkDef::new(kind, changed.add_waypoint(from)?, changed.add_waypoint(to)?);
            changed.add_link(link)?;
            *navigation = changed;
            Ok(())
        })
    })
}

/// The corners of a path on foot by any link, or with the flag, by air. There are none if there is no way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_navigation_find_path(
    navigation: FtHandle,
    from: FtVec3,
    to: FtVec3,
    fly: u32,
    points: *mut FtVec3,
    capacity: usize,
    count: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(navigation, |navigation: &mut Navigation| {
            let mut pathfinder = Pathfinder::new();
            let traveller = Traveller::default()
                .moves(Moves::JUMP | Moves::DROP | Moves::LADDER | Moves::SWIM | Moves::CROUCH | Moves::SPECIAL);
            let path = if fly != 0 {
                pathfinder.fly(navigation, &traveller, from, to)
            } else {
                pathfinder.find(navigation, &traveller, from, &Goal::point(to))
            }?;
            unsafe {
                give(&Vec::from_iter(path.points.iter().map(|point| point.position.into())), points, capacity, count)
            }
        })
    })
}

/// Gives an AI a copy of the navigation.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_set_navigation(ai: FtHandle, navigation: FtHandle) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| Ok(ai.set_navigation(copy::<Navigation>(navigation)?)?)))
}

/// Adds a box to the AI's navigation that is to be gone round, and gives its number, which saves keep.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_add_obstacle(ai: FtHandle, min: FtVec3, max: FtVec3, obstacle: Option<&mut u32>) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| {
            let obstacle = needed("obstacle", obstacle)?;
            *obstacle = ai.navigation_mut()?.add_obstacle(Volume::new(min, max))?.to_bits();
            Ok(())
        })
    })
}

/// Removes one.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_remove_obstacle(ai: FtHandle, obstacle: u32) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| {
            ai.navigation_mut()?
                .remove_obstacle(ObstacleId::from_bits(obstacle))
                .map_err(|error| Fault(FtResult::Stale, error.to_string()))
        })
    })
}

/// Answers a request for a path with its corners, or with none if there is no way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_set_path(
    ai: FtHandle,
    agent: FtActor,
    token: u32,
    points: *const FtVec3,
    count: usize,
) -> FtResult {
    guard(|| {
        unsafe { slice("points", points, count) }
            .and_then(|points| tell(ai, agent, |ai, agent| ai.set_path(agent, token, points.iter().copied())))
    })
}

/// Says that an agent is across its link, or could not be taken across.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_finish_link(ai: FtHandle, agent: FtActor, success: u32) -> FtResult {
    guard(|| tell(ai, agent, |ai, agent| ai.finish_link(agent, success != 0)))
}
