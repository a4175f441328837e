//! Changes to a navigation: obstacles, links, doors, lifts and chunks.

use fireteam::nav::{self, DeviceId, LinkId, LinkKind, Moves, ObstacleDef, ObstacleId, WaypointId};

use super::Ai;
use super::baking::{Chunk, Volume};
use super::levels::Mesh;
use crate::boundary::{Fault, FtResult, List, Outcome, Point, invalid};
use crate::workers::on_workers;

/// Where bodies of one or more sizes can go on a level.
pub type Navigation = nav::Navigation;

/// The shape of an obstacle: a box, or an upright cylinder.
pub struct ObstacleShape {
    /// A box's lowest corner, or the middle of a cylinder's bottom.
    pub min: Point,
    /// A box's highest corner.
    pub max: Point,
    /// How far a box is turned to the right about its middle.
    pub turn: f32,
    /// Unless this is 0, it is a cylinder.
    pub radius: Option<f32>,
    /// A cylinder's.
    pub height: f32,
}

/// An obstacle, with its middle.
pub struct ObstacleInfo {
    pub obstacle: ObstacleId,
    pub position: Point,
}

/// What a link asks of those who take it.
pub struct LinkDef {
    /// It leads only from its first waypoint to its second. A drop always does.
    pub one_way: bool,
    /// Moves that it needs as well as its kind's.
    pub needs: Moves,
    /// With the height, the largest body that fits, in metres. By default any does.
    pub radius: Option<f32>,
    pub height: Option<f32>,
    /// What each of its metres counts as, from 1 to 1000.
    pub cost: Option<f32>,
}

/// A link, with its ends.
pub struct LinkInfo {
    pub link: LinkId,
    pub kind: LinkKind,
    pub from: Point,
    pub to: Point,
    /// For a generated one, how far its arc is above the straight line at the middle.
    pub arc: f32,
}

/// A waypoint, with its place.
pub struct WaypointInfo {
    pub waypoint: WaypointId,
    pub position: Point,
}

/// A door or a lift, with its first side or landing.
pub struct DeviceInfo {
    pub device: DeviceId,
    pub position: Point,
}

/// A door. The mesh must not run through the doorway: leave it out, or put an obstacle there.
pub struct DoorDef {
    /// A place to stand on one side of it.
    pub one_side: Point,
    /// A place to stand on the other.
    pub other_side: Point,
    /// Where to stand to call it from that side. With none, it is called from in front of it.
    pub one_button: Option<Point>,
    /// The same, for the other side.
    pub other_button: Option<Point>,
}

/// A lift.
pub struct LiftDef {
    /// How far its platform reaches from its middle.
    pub radius: f32,
    /// How many ride at once. The default is 1.
    pub capacity: Option<u32>,
    /// What each metre of a ride counts as on a path. The default is 3.
    pub cost: Option<f32>,
}

/// One of a lift's stops.
pub struct LiftStop {
    /// The middle of the platform's top when it is there.
    pub platform: Point,
    /// The place to wait for it, which is clear of the shaft.
    pub landing: Point,
    /// Where to stand to call it, if that is somewhere else.
    pub button: Option<Point>,
}

impl From<ObstacleShape> for ObstacleDef {
    fn from(ObstacleShape { min, max, turn, radius, height }: ObstacleShape) -> Self {
        radius.map_or_else(
            || nav::Volume::from(Volume { min, max, turn }).into(),
            |radius| Self::cylinder(min, radius, height),
        )
    }
}

/// Gives an AI a copy of the navigation, which must have been baked in its space. To change or ask that copy, pass the AI where a
/// call takes a navigation.
#[doc(hidden)]
pub fn ai_set_navigation(ai: &mut Ai, navigation: &Navigation) -> Outcome {
    Ok(ai.set_navigation(navigation.clone())?)
}

/// Adds a box to the AI's navigation that is to be gone round.
#[doc(hidden)]
pub fn ai_add_obstacle(ai: &mut Ai, min: Point, max: Point) -> Outcome<ObstacleId> {
    Ok(ai.navigation_mut()?.add_obstacle(nav::Volume::new(min, max))?)
}

/// Removes an obstacle from the AI's navigation.
#[doc(hidden)]
pub fn ai_remove_obstacle(ai: &mut Ai, obstacle: ObstacleId) -> Outcome {
    navigation_remove_obstacle(ai.navigation_mut()?, obstacle)
}

/// A copy, which shares the tiles.
pub fn navigation_clone(navigation: &Navigation) -> Outcome<Navigation> {
    Ok(navigation.clone())
}

/// Rebuilds up to this many of the tiles that have changed, and gives how many are left. An AI's steps do this for its own.
pub fn navigation_update(navigation: &mut Navigation, tiles: usize) -> Outcome<usize> {
    Ok(on_workers(|| navigation.update(tiles)))
}

/// How many tiles are waiting to be rebuilt. Until then, paths do not heed the changes to them.
pub fn navigation_stale_tiles(navigation: &Navigation) -> Outcome<usize> {
    Ok(navigation.stale_tiles())
}

/// Adds something to be walked or flown round.
pub fn navigation_add_obstacle(navigation: &mut Navigation, shape: ObstacleShape) -> Outcome<ObstacleId> {
    Ok(navigation.add_obstacle(shape)?)
}

/// Adds an obstacle with the convex outline of these points, from the lowest up to the highest.
#[doc(alias = "AddObstacle")]
pub fn navigation_add_convex_obstacle(navigation: &mut Navigation, points: &[Point]) -> Outcome<ObstacleId> {
    Ok(navigation.add_obstacle(ObstacleDef::convex(points.iter().copied()))?)
}

/// Moves, turns or reshapes an obstacle. In an AI, one that keeps moving is steered round.
pub fn navigation_move_obstacle(navigation: &mut Navigation, obstacle: ObstacleId, shape: ObstacleShape) -> Outcome {
    navigation.move_obstacle(obstacle, shape).map_err(|error| refusal(navigation, obstacle, error))
}

/// Gives an obstacle the convex outline of these points.
#[doc(alias = "MoveObstacle")]
pub fn navigation_move_convex_obstacle(navigation: &mut Navigation, obstacle: ObstacleId, points: &[Point]) -> Outcome {
    let shape = ObstacleDef::convex(points.iter().copied());
    navigation.move_obstacle(obstacle, shape).map_err(|error| refusal(navigation, obstacle, error))
}

/// Removes an obstacle.
pub fn navigation_remove_obstacle(navigation: &mut Navigation, obstacle: ObstacleId) -> Outcome {
    navigation.remove_obstacle(obstacle).map_err(|error| refusal(navigation, obstacle, error))
}

/// The library calls an obstacle that is gone invalid, and here it is stale.
fn refusal(navigation: &Navigation, obstacle: ObstacleId, error: fireteam::Error) -> Fault {
    if navigation.obstacles().any(|(own, _)| own == obstacle) {
        return error.into();
    }
    Fault(FtResult::Stale, format!("obstacle {} does not exist, or has been removed", obstacle.to_bits()))
}

/// Every obstacle, in the order that they were added.
pub fn navigation_obstacles(navigation: &Navigation, obstacles: List<ObstacleInfo>) -> Outcome {
    obstacles.fill(navigation.obstacles().map(|(obstacle, position)| ObstacleInfo { obstacle, position }))
}

/// Adds a link between two new waypoints. All but a drop go both ways.
pub fn navigation_add_link(navigation: &mut Navigation, kind: LinkKind, from: Point, to: Point) -> Outcome {
    let mut changed = navigation.clone();
    let link = nav::LinkDef::new(kind, changed.add_waypoint(from)?, changed.add_waypoint(to)?);
    changed.add_link(link)?;
    *navigation = changed;
    Ok(())
}

/// Adds a place for links to join. If it is within a metre of where a body can stand, it joins that body's mesh.
pub fn navigation_add_waypoint(navigation: &mut Navigation, position: Point) -> Outcome<WaypointId> {
    Ok(navigation.add_waypoint(position)?)
}

/// Every waypoint, in the order that they were added.
pub fn navigation_waypoints(navigation: &Navigation, waypoints: List<WaypointInfo>) -> Outcome {
    waypoints.fill(navigation.waypoints().map(|(waypoint, position)| WaypointInfo { waypoint, position }))
}

/// Adds a link between two waypoints.
#[doc(alias = "AddLink")]
pub fn navigation_link_waypoints(
    navigation: &mut Navigation,
    kind: LinkKind,
    from: WaypointId,
    to: WaypointId,
    def: LinkDef,
) -> Outcome<LinkId> {
    let link = def.cost.into_iter().fold(nav::LinkDef::new(kind, from, to).needs(def.needs), nav::LinkDef::cost);
    let link = match (def.radius, def.height) {
        (Some(radius), Some(height)) => link.fits(radius, height),
        (None, None) => link,
        _ => return Err(invalid("def", "give both a radius and a height, or neither")),
    };
    Ok(navigation.add_link(if def.one_way { link.one_way() } else { link })?)
}

/// Every link that has been added, in that order.
pub fn navigation_links(navigation: &Navigation, links: List<LinkInfo>) -> Outcome {
    links.fill(navigation.links().map(|(link, kind, [from, to])| LinkInfo { link, kind, from, to, arc: 0.0 }))
}

/// Switches a link off, or on again.
pub fn navigation_set_link_enabled(navigation: &mut Navigation, link: LinkId, enabled: bool) -> Outcome {
    Ok(navigation.set_link_enabled(link, enabled)?)
}

/// Adds a door. Agents call it with FT_EVENT_KIND_DEVICE_CALLED, and ft_ai_set_door() says how it stands.
pub fn navigation_add_door(navigation: &mut Navigation, def: DoorDef) -> Outcome<DeviceId> {
    Ok(navigation
        .add_door(&nav::DoorDef::new(def.one_side, def.other_side).buttons(def.one_button, def.other_button))?)
}

/// Adds a lift, whose stops are numbered from 0. ft_ai_set_lift() says where it is.
pub fn navigation_add_lift(navigation: &mut Navigation, def: LiftDef, stops: Vec<LiftStop>) -> Outcome<DeviceId> {
    let mut lift = nav::LiftDef::new(def.radius);
    lift = stops.iter().fold(lift, |lift, stop| lift.stop(stop.platform, stop.landing, stop.button));
    lift = def.capacity.into_iter().fold(lift, nav::LiftDef::capacity);
    lift = def.cost.into_iter().fold(lift, nav::LiftDef::cost);
    Ok(navigation.add_lift(&lift)?)
}

/// Every door and lift, in the order that they were added.
pub fn navigation_doors_and_lifts(navigation: &Navigation, devices: List<DeviceInfo>) -> Outcome {
    devices.fill(navigation.doors_and_lifts().map(|(device, position)| DeviceInfo { device, position }))
}

/// Switches a door or a lift off, or on again. Those who were waiting for it find another way.
pub fn navigation_set_device_enabled(navigation: &mut Navigation, device: DeviceId, enabled: bool) -> Outcome {
    Ok(navigation.set_device_enabled(device, enabled)?)
}

/// Adds a chunk, in place of any of its name.
pub fn navigation_add_chunk(navigation: &mut Navigation, chunk: &Chunk) -> Outcome {
    Ok(navigation.add_chunk(chunk)?)
}

/// Removes a chunk.
pub fn navigation_remove_chunk(navigation: &mut Navigation, name: &str) -> Outcome {
    Ok(navigation.remove_chunk(name)?)
}

/// The names of the chunks that are in play.
pub fn navigation_chunks<'a>(navigation: &'a Navigation, chunks: List<&'a str>) -> Outcome {
    chunks.fill(navigation.chunks().map(Chunk::name))
}

/// Takes away the triangles that lie wholly inside a box, and adds these, as when a wall is blown up.
pub fn navigation_replace_triangles(navigation: &mut Navigation, min: Point, max: Point, mesh: &Mesh) -> Outcome {
    Ok(navigation.replace_triangles(min, max, mesh)?)
}

/// Takes out every tile that a box touches, seen from above, and gives them for ft_navigation_load_tiles().
pub fn navigation_unload_tiles(navigation: &mut Navigation, volume: Volume, bytes: List<u8>) -> Outcome {
    // They would be lost if they did not fit.
    bytes.fill_bytes(&navigation.clone().unload_tiles(volume.into())?)?;
    Ok(navigation.unload_tiles(volume.into()).map(drop)?)
}

/// Puts back tiles that were taken out of this bake.
pub fn navigation_load_tiles(navigation: &mut Navigation, bytes: &[u8]) -> Outcome {
    Ok(navigation.load_tiles(bytes)?)
}
