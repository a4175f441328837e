//! Asking a navigation, or an AI, where one can go.

use fireteam::ActorId;
use fireteam::nav::{self, LinkId, LinkKind, Moves, PathStatus};

use super::Ai;
use super::navigation::{LinkInfo, Navigation};
use crate::boundary::{List, Outcome, Point};

/// Who a query is for: a body, its moves and its costs.
pub type Traveller = nav::Traveller;

/// Where a path should lead.
pub type Goal = nav::Goal;

/// Finds paths, and keeps the last. It holds the buffers that searches need, so keep one for each thread.
pub type Pathfinder = kept::Pathfinder;

mod kept {
    #[derive(Default)]
    pub struct Pathfinder {
        pub(super) pathfinder: super::nav::Pathfinder,
        pub(super) points: Vec<super::nav::PathPoint>,
    }
}

/// What a traveller can do.
pub struct TravellerDef {
    /// What it can do besides walk.
    pub moves: Moves,
    /// In the air, it takes the smallest baked radius that is at least this many metres.
    pub flight_radius: Option<f32>,
    /// How far a point may be from where it can stand, in metres beyond its radius. The default is 1.
    pub reach: Option<f32>,
    /// It wants a path that gets as near as it can, where the goal cannot be reached.
    pub or_partial: bool,
    /// The most search nodes that one query may make. The default is 200,000.
    pub budget: Option<u32>,
}

/// How a search came out. ft_pathfinder_points() has the corners.
pub struct PathInfo {
    pub status: PathStatus,
    /// The sum of the distances between the corners.
    pub length: f32,
    /// The length seen from above, with each part counted at its area's or link's cost.
    pub cost: f32,
    /// How many search nodes it took.
    pub nodes: u32,
    /// Which of several goals it leads to.
    pub goal: u32,
}

/// A corner of a path.
pub struct PathPoint {
    pub position: Point,
    /// The leg to the next corner is a link, which the next three fields describe.
    pub is_link: bool,
    pub link: LinkId,
    pub link_kind: LinkKind,
    pub arc: f32,
    /// What that leg needs, such as crouching.
    pub needs: Moves,
    /// Which of the goal's pickups is here, or -1.
    pub pickup: i32,
}

/// A line of a mesh, for drawing.
pub struct MeshEdge {
    /// The edges of one polygon have the same number, and come in order.
    pub polygon: u32,
    pub from: Point,
    pub to: Point,
}

fn keep(points: &mut Vec<nav::PathPoint>, path: &nav::Path) -> PathInfo {
    points.clone_from(&path.points);
    PathInfo { status: path.status, length: path.length, cost: path.cost, nodes: path.nodes, goal: path.goal as u32 }
}

/// Asks for a traveller, or else for one that has the first body and can only walk.
fn for_traveller<T>(traveller: Option<&Traveller>, ask: impl FnOnce(&Traveller) -> Outcome<T>) -> Outcome<T> {
    match traveller {
        Some(traveller) => ask(traveller),
        None => ask(&Traveller::default()),
    }
}

/// Makes a traveller with the baked body of this name, or else the first.
pub fn traveller_create(def: TravellerDef, body: Option<&str>) -> Outcome<Traveller> {
    let mut traveller = body.into_iter().fold(Traveller::moves(Traveller::default(), def.moves), Traveller::body);
    traveller = def.flight_radius.into_iter().fold(traveller, Traveller::flight_radius);
    traveller = def.reach.into_iter().fold(traveller, Traveller::reach);
    traveller = def.budget.into_iter().fold(traveller, Traveller::budget);
    Ok(if def.or_partial { traveller.or_partial() } else { traveller })
}

/// The name of its body, unless that is left to be the first.
pub fn traveller_body(traveller: &Traveller) -> Outcome<Option<&str>> {
    Ok(traveller.body_name())
}

/// Gives it its own cost for an area, in place of the baked one.
pub fn traveller_set_cost(traveller: &mut Traveller, area: &str, cost: f32) -> Outcome {
    *traveller = Traveller::cost(traveller.clone(), area, cost);
    Ok(())
}

/// The body, moves and costs with which an agent walks.
#[doc(alias = "CreateTraveller")]
pub fn agent_traveller(ai: &Ai, agent: ActorId) -> Outcome<Traveller> {
    Ok(ai.traveller(agent)?)
}

/// Makes a goal at whichever of these points is cheapest to get to.
pub fn goal_create(points: &[Point]) -> Outcome<Goal> {
    Ok(Goal::nearest(points.iter().copied()))
}

/// Makes a goal where someone who goes at `speed` can meet a target that keeps its velocity.
pub fn goal_intercept(position: Point, velocity: Point, speed: f32) -> Outcome<Goal> {
    Ok(Goal::intercept(position, velocity, speed))
}

/// Adds something to pick up on the way, if that costs less than `worth` more length.
pub fn goal_add_pickup(goal: &mut Goal, pickup: Point, worth: f32) -> Outcome {
    *goal = goal.clone().pickup(pickup, worth);
    Ok(())
}

/// Makes a goal at an actor.
pub fn ai_goal_at(ai: &Ai, actor: ActorId) -> Outcome<Goal> {
    Ok(ai.goal_at(actor)?)
}

/// Makes a goal where someone who goes at `speed` can meet an actor that keeps its velocity.
pub fn ai_goal_ahead_of(ai: &Ai, actor: ActorId, speed: f32) -> Outcome<Goal> {
    Ok(ai.goal_ahead_of(actor, speed)?)
}

/// Makes a goal at the nearest living actor with a tag. A path's `goal` is a place in ft_ai_tagged().
pub fn ai_goal_at_tag(ai: &Ai, tag: &str) -> Outcome<Goal> {
    Ok(ai.goal_at_tag(tag)?.0)
}

/// The living actors with a tag.
pub fn ai_tagged(ai: &Ai, tag: &str, actors: List<ActorId>) -> Outcome {
    actors.fill(ai.goal_at_tag(tag)?.1)
}

/// Makes a pathfinder.
pub fn pathfinder_create() -> Outcome<Pathfinder> {
    Ok(Pathfinder::default())
}

/// Finds the path on foot between two points. With no traveller, it is for one that can only walk.
pub fn pathfinder_find(
    pathfinder: &mut Pathfinder,
    navigation: &Navigation,
    from: Point,
    to: Point,
    traveller: Option<&Traveller>,
) -> Outcome<PathInfo> {
    pathfinder_find_goal(pathfinder, navigation, from, &Goal::point(to), traveller)
}

/// Finds the path on foot to a goal. With no traveller, it is for one that can only walk.
#[doc(alias = "Find")]
pub fn pathfinder_find_goal(
    pathfinder: &mut Pathfinder,
    navigation: &Navigation,
    from: Point,
    goal: &Goal,
    traveller: Option<&Traveller>,
) -> Outcome<PathInfo> {
    let Pathfinder { pathfinder, points } = pathfinder;
    for_traveller(traveller, |traveller| Ok(keep(points, pathfinder.find(navigation, traveller, from, goal)?)))
}

/// Finds the path through the air between two points.
pub fn pathfinder_fly(
    pathfinder: &mut Pathfinder,
    navigation: &Navigation,
    from: Point,
    to: Point,
    traveller: Option<&Traveller>,
) -> Outcome<PathInfo> {
    let Pathfinder { pathfinder, points } = pathfinder;
    for_traveller(traveller, |traveller| Ok(keep(points, pathfinder.fly(navigation, traveller, from, to)?)))
}

/// The corners of the last path that it found.
pub fn pathfinder_points(pathfinder: &Pathfinder, points: List<PathPoint>) -> Outcome {
    points.fill(pathfinder.points.iter().map(|&nav::PathPoint { position, link, arc, needs, pickup, .. }| {
        let (id, link_kind) = link.unwrap_or((LinkId::from_bits(0), LinkKind::Walk));
        PathPoint {
            position,
            is_link: link.is_some(),
            link: id,
            link_kind,
            arc,
            needs,
            pickup: pickup.map_or(-1, |at| at as i32),
        }
    }))
}

/// Finds the path that an agent would take to a point: with its own size, moves and costs, round the obstacles, and through the
/// doors that it can use.
pub fn agent_find_path(ai: &Ai, agent: ActorId, to: Point, pathfinder: &mut Pathfinder) -> Outcome<PathInfo> {
    let Pathfinder { pathfinder, points } = pathfinder;
    Ok(keep(points, ai.find_path(pathfinder, agent, to)?))
}

/// Whether an agent could get to a point. On foot, this needs no search.
pub fn agent_can_reach(ai: &Ai, agent: ActorId, to: Point) -> Outcome<bool> {
    Ok(ai.can_reach(agent, to)?)
}

/// Whether an agent could go to a point without turning, as for a charge.
pub fn agent_can_go_straight(ai: &Ai, agent: ActorId, to: Point) -> Outcome<bool> {
    Ok(ai.can_go_straight(agent, to)?)
}

/// The nearest place to a point where an agent on foot could stand, if there is one within a metre of its body.
pub fn agent_nearest_floor(ai: &Ai, agent: ActorId, point: Point) -> Outcome<Option<Point>> {
    Ok(ai.nearest_floor(agent, point)?)
}

/// The corners of a path on foot by any link, or by air. There are none if there is no way. A pathfinder is quicker.
pub fn navigation_find_path(
    navigation: &Navigation,
    from: Point,
    to: Point,
    fly: bool,
    points: List<Point>,
) -> Outcome {
    let mut pathfinder = nav::Pathfinder::new();
    let traveller = Traveller::default().moves(Moves::NAMES.iter().fold(Moves::NONE, |all, (_, moves)| all | *moves));
    let path = if fly {
        pathfinder.fly(navigation, &traveller, from, to)?
    } else {
        pathfinder.find(navigation, &traveller, from, &Goal::point(to))?
    };
    points.fill(path.points.iter().map(|point| point.position))
}

/// The nearest place within reach where a traveller can stand. It is never through a wall, a floor or a ceiling.
pub fn navigation_nearest_point(
    navigation: &Navigation,
    point: Point,
    traveller: Option<&Traveller>,
) -> Outcome<Option<Point>> {
    for_traveller(traveller, |traveller| Ok(navigation.nearest_point(traveller, point)?))
}

/// Whether there is any path from one point to another. This needs no search.
pub fn navigation_is_reachable(
    navigation: &Navigation,
    from: Point,
    to: Point,
    traveller: Option<&Traveller>,
) -> Outcome<bool> {
    for_traveller(traveller, |traveller| Ok(navigation.is_reachable(traveller, from, to)?))
}

/// Whether a traveller can walk from one point to another without turning.
pub fn navigation_is_straight(
    navigation: &Navigation,
    from: Point,
    to: Point,
    traveller: Option<&Traveller>,
) -> Outcome<bool> {
    for_traveller(traveller, |traveller| Ok(navigation.is_straight(traveller, from, to)?))
}

/// A place within `radius` that a traveller can get to. The same seed gives the same place.
pub fn navigation_random_point(
    navigation: &Navigation,
    from: Point,
    radius: f32,
    seed: u64,
    traveller: Option<&Traveller>,
) -> Outcome<Option<Point>> {
    for_traveller(traveller, |traveller| Ok(navigation.random_point(traveller, from, radius, seed)?))
}

/// The edges of each polygon of a body's mesh, for drawing.
pub fn navigation_edges(navigation: &Navigation, traveller: Option<&Traveller>, edges: List<MeshEdge>) -> Outcome {
    let outline = |(corners, polygon): (Vec<Point>, u32)| {
        (0..corners.len()).map(move |at| MeshEdge { polygon, from: corners[at], to: corners[(at + 1) % corners.len()] })
    };
    for_traveller(traveller, |traveller| edges.fill(navigation.polygons(traveller)?.zip(0..).flat_map(outline)))
}

/// The eight corners of each box of air, for drawing. Bits 0, 1 and 2 of a corner's place choose its side along each axis.
pub fn navigation_rooms(navigation: &Navigation, corners: List<Point>) -> Outcome {
    corners.fill(navigation.rooms().flatten())
}

/// The jumps, drops and vaults that have been generated for a body.
pub fn navigation_generated_links(
    navigation: &Navigation,
    traveller: Option<&Traveller>,
    links: List<LinkInfo>,
) -> Outcome {
    let info = |nav::GeneratedLink { id, kind, from, to, arc, .. }| LinkInfo { link: id, kind, from, to, arc };
    for_traveller(traveller, |traveller| links.fill(navigation.generated_links(traveller)?.map(info)))
}
