//! Orders to move, what an agent wants of its body, and what it moves on.

use fireteam::nav::{DeviceId, Moves};
use fireteam::{ActorId, Gait};

use super::Ai;
use super::navigation::Navigation;
use crate::boundary::{List, Outcome, Point};

/// What an agent wants its body to do.
pub struct Intent {
    /// One who crouches should be made shorter.
    pub gait: Gait,
    /// What its `target` key holds.
    pub target: Option<ActorId>,
    /// The velocity to move at until the next step. It is level for one on foot: slopes and steps are the game's part.
    pub velocity: Point,
    /// The way that its body should face, which need not be the way that it is going.
    pub facing: Point,
    /// The barrel's direction.
    pub aim: Point,
    /// Where shots leave from.
    pub muzzle: Point,
    /// The barrel's angle to the right of its mount.
    pub yaw: f32,
    /// The barrel's angle up from its mount.
    pub pitch: f32,
    /// The barrel is on its target.
    pub aligned: bool,
    /// For animation: how far to the right of its facing it is going. 90 is a strafe.
    pub travel_angle: f32,
    /// Where it is going.
    pub destination: Option<Point>,
    /// Where it is trying to hit, lead included.
    pub aim_point: Option<Point>,
}

/// An order to go somewhere.
pub struct MoveDef {
    /// The point to go to, unless there is an actor.
    pub to: Point,
    /// A contact or a friend to go up to, wherever that goes.
    pub toward: Option<ActorId>,
    /// It stops with this much of the path left. The default is 0.1 m from a point, and arm's length from an actor.
    pub within: Option<f32>,
    /// It goes no faster than this. By default only its gait limits that.
    pub at_most: Option<f32>,
    /// It arrives at full speed, ready for the next order.
    pub without_braking: bool,
    /// Where there is no way, it goes as near as it can.
    pub or_partial: bool,
    /// It heads a moving actor off, in place of following it.
    pub intercept: bool,
    /// How much longer the way may be made by passing one of the places that `via` names.
    pub via_worth: f32,
}

/// How an agent wants to move, and where it is aiming.
pub fn agent_intent(ai: &Ai, agent: ActorId) -> Outcome<Intent> {
    let fireteam::Intent {
        gait,
        velocity,
        facing,
        aim,
        muzzle,
        yaw,
        pitch,
        aligned,
        travel_angle,
        destination,
        aim_point,
        ..
    } = ai.intent(agent)?;
    let target = ai.target(agent)?;
    Ok(Intent {
        gait,
        target,
        velocity,
        facing,
        aim,
        muzzle,
        yaw,
        pitch,
        aligned,
        travel_angle,
        destination,
        aim_point,
    })
}

/// Just the velocity of an agent's intent. It is much quicker, for bodies that nobody is drawing.
pub fn agent_velocity(ai: &Ai, agent: ActorId) -> Outcome<Point> {
    Ok(ai.velocity(agent)?)
}

/// Sends an agent to a point, in place of any other move. FT_EVENT_KIND_MOVE_ENDED follows.
pub fn agent_move_to(ai: &mut Ai, agent: ActorId, goal: Point, gait: Gait) -> Outcome {
    Ok(ai.move_to(agent, fireteam::MoveDef::to(goal).gait(gait)).map(drop)?)
}

/// Gives an agent any order to move. `via` names a set of places to pass. Gives false if the agent is stunned or dead.
pub fn agent_move(ai: &mut Ai, agent: ActorId, gait: Gait, def: MoveDef, via: Option<&str>) -> Outcome<bool> {
    let mut order = def.toward.map_or(fireteam::MoveDef::to(def.to), fireteam::MoveDef::toward).gait(gait);
    order = def.within.into_iter().fold(order, fireteam::MoveDef::within);
    order = def.at_most.into_iter().fold(order, fireteam::MoveDef::at_most);
    if def.without_braking {
        order = order.without_braking();
    }
    if def.or_partial {
        order = order.or_partial();
    }
    if def.intercept {
        order = order.intercept();
    }
    if let Some(places) = via {
        order = order.via(places, def.via_worth);
    }
    Ok(ai.move_to(agent, order)?)
}

/// Calls off an agent's move.
pub fn agent_stop(ai: &mut Ai, agent: ActorId) -> Outcome {
    Ok(ai.stop(agent)?)
}

/// Gives an agent the loop that it patrols.
pub fn agent_set_patrol(ai: &mut Ai, agent: ActorId, points: &[Point]) -> Outcome {
    Ok(ai.set_patrol(agent, points.iter().copied())?)
}

/// The line of an agent's patrol, for drawing.
pub fn agent_patrol(ai: &Ai, agent: ActorId, points: List<Point>) -> Outcome {
    points.fill(ai.patrol(agent)?)
}

/// The corners that an agent has yet to pass, next first.
pub fn agent_path(ai: &Ai, agent: ActorId, points: List<Point>) -> Outcome {
    points.fill(ai.path(agent)?)
}

/// Answers FT_EVENT_KIND_PATH_REQUESTED with the path's corners, or with none if there is no way.
pub fn agent_set_path(ai: &mut Ai, agent: ActorId, request: u32, points: &[Point]) -> Outcome {
    Ok(ai.set_path(agent, request, points.iter().copied()).map(drop)?)
}

/// Whether an agent flies. Its position is then its middle.
#[doc(alias = "Flies")]
pub fn agent_flies(ai: &Ai, agent: ActorId) -> Outcome<bool> {
    Ok(ai.flies(agent)?)
}

/// Changes what an agent can do besides walk, as when it finds a key.
pub fn agent_set_moves(ai: &mut Ai, agent: ActorId, moves: Moves) -> Outcome {
    Ok(ai.set_moves(agent, Some(moves))?)
}

/// Goes back to its definition's moves.
pub fn agent_reset_moves(ai: &mut Ai, agent: ActorId) -> Outcome {
    Ok(ai.set_moves(agent, None)?)
}

/// Says that an agent is across its link, or could not be taken across.
pub fn agent_finish_link(ai: &mut Ai, agent: ActorId, success: bool) -> Outcome {
    Ok(ai.finish_link(agent, success).map(drop)?)
}

/// Where an agent's link ends, while it is waiting for ft_agent_finish_link(), as it may be after a load.
pub fn agent_link_end(ai: &Ai, agent: ActorId) -> Outcome<Option<Point>> {
    Ok(ai.link_end(agent)?)
}

/// Says whether an agent's feet have left the ground.
pub fn agent_set_airborne(ai: &mut Ai, agent: ActorId, airborne: bool) -> Outcome {
    Ok(ai.set_airborne(agent, airborne)?)
}

/// Lends an agent's body to the game, as for an animation that moves it, or takes it back. Its move waits meanwhile.
pub fn agent_hold_movement(ai: &mut Ai, agent: ActorId, held: bool) -> Outcome {
    Ok(ai.hold_movement(agent, held)?)
}

/// Says that an agent has run into something that the navigation does not know of. Say so on each tick that it touches.
pub fn agent_report_wall(ai: &mut Ai, agent: ActorId, normal: Point) -> Outcome {
    Ok(ai.report_wall(agent, normal)?)
}

/// Says whether a door is open far enough to walk through. Until then it is taken to be shut.
pub fn ai_set_door(ai: &mut Ai, door: DeviceId, open: bool) -> Outcome {
    Ok(ai.set_door(door, open)?)
}

/// Says where the middle of the top of a lift's platform is: at the start, and on each tick that it moves.
pub fn ai_set_lift(ai: &mut Ai, lift: DeviceId, platform: Point) -> Outcome {
    Ok(ai.set_lift(lift, platform)?)
}

/// Adds a floor that can move and turn, with a copy of a navigation that was baked round its own origin.
pub fn ai_add_deck(ai: &mut Ai, name: &str, navigation: &Navigation) -> Outcome {
    Ok(ai.add_deck(name, navigation)?)
}

/// Says where a deck's origin is, and which ways its forward and its up point, on each tick that it moves.
pub fn ai_set_deck(ai: &mut Ai, name: &str, position: Point, facing: Point, up: Point) -> Outcome {
    Ok(ai.set_deck(name, position, facing, up)?)
}

/// Removes a deck. Those who were aboard are on the level again.
pub fn ai_remove_deck(ai: &mut Ai, name: &str) -> Outcome {
    Ok(ai.remove_deck(name)?)
}

/// Says which deck an agent stands on, or with none, that it is on the level. Its velocity is then over that deck.
pub fn agent_set_aboard(ai: &mut Ai, agent: ActorId, deck: Option<&str>) -> Outcome {
    Ok(ai.set_aboard(agent, deck)?)
}

/// The deck that an agent stands on.
pub fn agent_aboard(ai: &Ai, agent: ActorId) -> Outcome<Option<&str>> {
    Ok(ai.aboard(agent)?)
}
