//! One agent as a file, to be taken into another AI.

use fireteam_kdl::Format;

use super::record;
use crate::base::id::ActorId;
use crate::base::rng::Rng;
use crate::base::save;
use crate::base::validate::require;
use crate::behavior;
use crate::host::{ActorDef, Form, Lod, Shape};
use crate::nav::{Carry, Pose};
use crate::portable::{self, Export};
use crate::world::Engine;

const FORMAT: Format = Format { magic: b"FTAGNT\r\n", version: 1, noun: "an exported agent" };

pub(crate) fn export(engine: &Engine, slot: usize) -> Vec<u8> {
    let Engine { state, library, .. } = engine;
    let body = &state.bodies[slot];
    let agent = state.pages.agent(slot);
    let symbols = &library.0.symbols;
    let mut actor = agent.to_record(body, &library.0.agents[usize::from(agent.def)], symbols, state.tick);
    actor.orders.extend(state.features.behavior.waiting_orders(body.id, symbols));
    let deck = agent.mover.deck.map(|deck| &state.features.movement.decks.0[usize::from(deck)]);
    actor.mover.deck = deck.map(|deck| deck.name.clone());
    let deck_pose = deck.map(|deck| deck.pose().parts().map(Into::into));
    actor.leave_world();
    let mut entities = Vec::new();
    actor.map_actors(|other| {
        entities.extend(engine.body(other).ok().and_then(|body| body.entity).map(|entity| (other, entity)));
        Some(other)
    });
    entities.sort_unstable();
    entities.dedup();
    let squad = body.squad.map(|squad| state.squads[usize::from(squad)].name.clone());
    save::seal(&FORMAT, &Export { tick_rate: engine.rate.0 as u32, actor, squad, entities, deck_pose })
}

/// Adds an exported agent, as it was or else at a new `start`. It changes nothing if it is refused.
pub(crate) fn import(engine: &mut Engine, bytes: &[u8], start: Option<&ActorDef>) -> Result<ActorId, String> {
    let Export { tick_rate, mut actor, squad, entities, deck_pose } = save::open(&FORMAT, bytes)?;
    record::check_tick_rate(engine, tick_rate)?;
    if !actor.definition.is_empty() {
        engine.library.agent_index(&actor.definition).map_err(|error| error.to_string())?;
    }
    let id = engine.state.next_id();
    let own = std::mem::replace(&mut actor.id, id);
    actor.leave_world();
    actor.map_actors(|other| {
        let entity = entities.iter().find(|(known, _)| *known == other).map(|(_, entity)| entity);
        if other == own { Some(id) } else { engine.state.entities.get(entity?).copied() }
    });
    if let Some(start) = start {
        restart(&mut actor, start, engine)?;
    }
    engine.state.check_entity(actor.entity, id).map_err(|error| error.to_string())?;
    record::drop_impossible_moves(&mut actor, engine);
    let decks = &engine.state.features.movement.decks;
    let deck = actor.mover.deck.as_ref().map(|name| decks.find(name)).transpose().map_err(|error| error.to_string())?;
    let deck = deck.map(|deck| (decks.0[deck].mesh().clone(), decks.0[deck].pose()));
    let saved_pose = deck_pose.map(Pose::from_record).transpose().map_err(save::inconsistent)?;

    let library = engine.library.clone();
    let state = &engine.state;
    let checked = || {
        require(!actor.is_removed, "its actor is removed")?;
        let body = record::body(&actor, &library.0, state.tick)?;
        let agent = record::agent(&actor, &body, &state.bodies, state.tick, engine)?;
        agent.validate(state.bodies.len().max(id.slot() + 1), state.tick)?;
        behavior::Shared::default().read_orders(id, &actor.orders, &library.0.symbols)?;
        Ok((body, agent))
    };
    let (body, agent) = checked().map_err(save::inconsistent)?;
    let state = &mut engine.state;
    let squad = squad.map(|name| state.squad_named(&name)).transpose().map_err(|error| error.to_string())?;
    state.take_id(id);
    record::insert(state, &actor, &body, agent, &library.0).expect("its orders have been checked");
    state.pages.timers(id.slot()).set_distant(false);
    state.set_squad(id.slot(), squad);
    state.take_squad_keys(id.slot(), &library.0);
    // Its deck has gone on without it.
    if let Some(((mesh, to), from)) = deck.zip(saved_pose) {
        let carry = Carry { mesh: &mesh, from, to };
        carry.point(&mut state.bodies[id.slot()].position);
        state.carry(id.slot(), &carry);
    }
    engine.scratch.grid_is_current = false;
    Ok(id)
}

/// Has an actor start as a def says, with nothing in mind of where it was.
fn restart(actor: &mut portable::Actor, start: &ActorDef, engine: &Engine) -> Result<(), String> {
    let pose = &mut actor.pose;
    let shape = Shape { radius: pose.radius, height: pose.standing_height };
    let body = start.body(actor.id, shape, &engine.space, engine.state.tick).map_err(|error| error.to_string())?;
    pose.position = body.position.into();
    pose.up = body.up.into();
    pose.facing = body.facing.into();
    pose.has_own_size |= (body.shape.radius, body.shape.height) != (shape.radius, shape.height);
    pose.radius = body.shape.radius;
    pose.height = body.shape.height;
    pose.standing_height = body.shape.height;
    pose.is_centred |= body.form == Form::Centred;
    actor.entity = body.entity;
    actor.team = body.team;
    actor.is_player |= body.is_player;
    actor.is_paused = false;
    // One file may be imported many times over.
    actor.random_state = Rng::new(engine.state.seed, actor.id).state();
    actor.lod = Lod::Full;
    actor.forget_places();
    Ok(())
}
