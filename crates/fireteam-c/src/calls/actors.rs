//! What the game says of its actors' bodies and teams, and reads back.

use fireteam::{ActorId, Lod, Relation, Team};

use super::Ai;
use crate::boundary::{List, Outcome, Point, invalid};

/// How an actor starts.
pub struct ActorDef {
    /// From 0 to 65535. Different teams start as enemies.
    pub team: Team,
    /// The game's own id for it, or 0. Events and casts carry it.
    pub entity: Option<u64>,
    /// Its feet, or a flyer's middle.
    pub position: Point,
    /// The default is the space's forward.
    pub facing: Point,
    /// The default is the space's up.
    pub up: Point,
    /// Give this and the height, or neither for its definition's size.
    pub radius: Option<f32>,
    pub height: Option<f32>,
    /// It is a player.
    pub player: bool,
    /// Its position is its middle, as with many engines' capsules.
    pub centred: bool,
}

/// The size of an actor's capsule.
pub struct BodySize {
    pub radius: f32,
    pub height: f32,
}

impl ActorDef {
    pub(crate) fn checked(&self) -> Outcome<fireteam::ActorDef> {
        let mut def = fireteam::ActorDef::new(self.team).at(self.position);
        if let Some(entity) = self.entity {
            def = def.entity(entity);
        }
        if self.facing != [0.0; 3] {
            def = def.facing(self.facing);
        }
        if self.up != [0.0; 3] {
            def = def.up(self.up);
        }
        if self.player {
            def = def.player();
        }
        if self.centred {
            def = def.centred();
        }
        match (self.radius, self.height) {
            (Some(radius), Some(height)) => Ok(def.size(radius, height)),
            (None, None) => Ok(def),
            _ => Err(invalid("def", "give both a radius and a height, or neither")),
        }
    }
}

/// Adds an agent of this definition, or with none, an actor that the game drives.
#[doc(hidden)]
pub fn actor_add(ai: &mut Ai, definition: Option<&str>, def: ActorDef) -> Outcome<ActorId> {
    Ok(match definition {
        Some(definition) => ai.add_agent(definition, def.checked()?)?,
        None => ai.add_actor(def.checked()?)?,
    })
}

/// Makes an actor as it would be if it had just been added, as when it comes out of a pool. It keeps its id and its definition.
pub fn actor_reset(ai: &mut Ai, actor: ActorId, def: ActorDef) -> Outcome {
    Ok(ai.reset(actor, def.checked()?)?)
}

/// Removes an actor. Its id is stale at once.
pub fn actor_remove(ai: &mut Ai, actor: ActorId) -> Outcome {
    Ok(ai.remove(actor)?)
}

/// Every actor and agent, the dead too.
pub fn ai_actors(ai: &Ai, actors: List<ActorId>) -> Outcome {
    actors.fill(ai.actors())
}

/// Whether an actor's id is good.
pub fn ai_contains(ai: &Ai, actor: ActorId) -> Outcome<bool> {
    Ok(ai.contains(actor))
}

/// The actor that has this entity id of the game's, if any has.
#[doc(alias = "ActorOf")]
pub fn actor_of(ai: &Ai, entity: u64) -> Outcome<Option<ActorId>> {
    Ok(ai.actor_of(entity))
}

/// The game's id for an actor, or 0.
pub fn actor_entity(ai: &Ai, actor: ActorId) -> Outcome<Option<u64>> {
    Ok(ai.entity(actor)?)
}

/// The name of an agent's definition. Other actors have none.
pub fn actor_definition(ai: &Ai, actor: ActorId) -> Outcome<Option<&str>> {
    Ok(ai.definition(actor)?)
}

/// Says where an actor is. Its velocity, which others lead their shots by, is worked out from this.
pub fn actor_set_position(ai: &mut Ai, actor: ActorId, position: Point) -> Outcome {
    Ok(ai.set_position(actor, position)?)
}

/// Says that an actor has been put somewhere, and has not moved there.
pub fn actor_teleport(ai: &mut Ai, actor: ActorId, position: Point) -> Outcome {
    Ok(ai.teleport(actor, position)?)
}

/// Where the game last said that an actor is.
pub fn actor_position(ai: &Ai, actor: ActorId) -> Outcome<Point> {
    Ok(ai.position(actor)?)
}

/// Where an actor's feet are.
pub fn actor_feet(ai: &Ai, actor: ActorId) -> Outcome<Point> {
    Ok(ai.feet(actor)?)
}

/// Gives an actor's velocity for the next step, in place of the one that its positions imply.
pub fn actor_set_velocity(ai: &mut Ai, actor: ActorId, velocity: Point) -> Outcome {
    Ok(ai.set_velocity(actor, velocity)?)
}

/// Says which way an actor faces. An agent is taken to turn as its intent asks, unless this says otherwise.
pub fn actor_set_facing(ai: &mut Ai, actor: ActorId, direction: Point) -> Outcome {
    Ok(ai.set_facing(actor, direction)?)
}

/// Says which way is up for an actor, or for its mount.
pub fn actor_set_up(ai: &mut Ai, actor: ActorId, direction: Point) -> Outcome {
    Ok(ai.set_up(actor, direction)?)
}

/// Changes an actor's size for a while, as when it crouches.
pub fn actor_set_size(ai: &mut Ai, actor: ActorId, radius: f32, height: f32) -> Outcome {
    Ok(ai.set_size(actor, radius, height)?)
}

/// Changes the size that an actor has when it stands, as when it grows.
pub fn actor_resize(ai: &mut Ai, actor: ActorId, radius: f32, height: f32) -> Outcome {
    Ok(ai.resize(actor, radius, height)?)
}

/// An actor's size now.
pub fn actor_size(ai: &Ai, actor: ActorId) -> Outcome<BodySize> {
    let (radius, height) = ai.size(actor)?;
    Ok(BodySize { radius, height })
}

/// Says whether an actor is a player.
pub fn actor_set_player(ai: &mut Ai, actor: ActorId, player: bool) -> Outcome {
    Ok(ai.set_player(actor, player)?)
}

/// Whether an actor is a player.
pub fn actor_is_player(ai: &Ai, actor: ActorId) -> Outcome<bool> {
    Ok(ai.is_player(actor)?)
}

/// Kills or revives an actor. A dead one is forgotten by all.
pub fn actor_set_alive(ai: &mut Ai, actor: ActorId, alive: bool) -> Outcome {
    Ok(ai.set_alive(actor, alive)?)
}

/// Whether an actor is alive.
pub fn actor_is_alive(ai: &Ai, actor: ActorId) -> Outcome<bool> {
    Ok(ai.is_alive(actor)?)
}

/// Moves an actor to another team.
pub fn actor_set_team(ai: &mut Ai, actor: ActorId, team: Team) -> Outcome {
    Ok(ai.set_team(actor, team)?)
}

/// An actor's team.
pub fn actor_team(ai: &Ai, actor: ActorId) -> Outcome<Team> {
    Ok(ai.team(actor)?)
}

/// Sets how two teams regard each other.
pub fn ai_set_relation(ai: &mut Ai, one: Team, other: Team, relation: Relation) -> Outcome {
    Ok(ai.set_relation(one, other, relation)?)
}

/// How two teams regard each other.
pub fn ai_relation(ai: &Ai, one: Team, other: Team) -> Outcome<Relation> {
    Ok(ai.relation(one, other))
}

/// Stuns an agent for this long, in place of any earlier stun. 0 ends one.
pub fn agent_stun(ai: &mut Ai, agent: ActorId, seconds: f32) -> Outcome {
    Ok(ai.stun(agent, seconds)?)
}

/// Stops or restarts an actor's clock.
pub fn actor_set_paused(ai: &mut Ai, actor: ActorId, paused: bool) -> Outcome {
    Ok(ai.set_paused(actor, paused)?)
}

/// Sets an agent's level of detail.
pub fn agent_set_lod(ai: &mut Ai, agent: ActorId, lod: Lod) -> Outcome {
    Ok(ai.set_lod(agent, lod)?)
}

/// An agent's level of detail.
pub fn agent_lod(ai: &Ai, agent: ActorId) -> Outcome<Lod> {
    Ok(ai.lod(agent)?)
}
