//! Writes the portable record from an engine, and builds a state from one.

use std::sync::Arc;

use super::Patched;
use super::reload::LOST_SCRIPT;
use crate::base::id::Name;
use crate::base::math::Vec3;
use crate::base::save;
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::behavior::Agent;
use crate::host::{ActorDef, Body, Form, Shape, Space, Squad, Stress};
use crate::library::Compiled;
use crate::portable::{self, Order, Record};
use crate::schedule::{Budget, Work};
use crate::world::{Engine, Features, State, end_unfinished};
use crate::{movement, perception};

pub(super) fn write(engine: &Engine) -> Record {
    let State { tick, seed, budget, bodies, pages, relations, squads, places, features, .. } = &engine.state;
    let Features { behavior, perception, movement, squad: reservations, search, formation: _, query: _ } = features;
    let Budget { looks, casts, thinks, candidates, path_nodes, tiles, searchers } = *budget;
    let library = &engine.library.0;
    let actor = |body: &Body| {
        let agent = pages.agent(body.id.slot());
        agent.to_record(body, &library.agents[usize::from(agent.def)], &library.symbols, *tick)
    };
    let squad = |Squad { name, members, goal, enemy, keys }: &Squad| portable::Squad {
        keys: keys.clone(),
        name: name.clone(),
        members: members.clone(),
        goal: goal.map(Into::into),
        enemy: enemy.map(|(enemy, reported)| (enemy, reported.0)),
    };
    let mut record = Record {
        tick_rate: engine.rate.0 as u32,
        tick: tick.0,
        seed: *seed,
        budget: portable::Budget { looks, casts, thinks, candidates, path_nodes, tiles, searchers: Some(searchers) },
        has_game_paths: false,
        actors: bodies.iter().map(actor).collect(),
        relations: relations.unusual().collect(),
        squads: squads.iter().map(squad).collect(),
        places: places
            .iter()
            .map(|(name, points)| (name.clone(), points.iter().map(Vec3::to_array).collect()))
            .collect(),
        stimuli: Vec::new(),
        sightings: Vec::new(),
        broadcasts: Vec::new(),
        navigation: None,
        device_states: Vec::new(),
        decks: movement.decks.to_record(),
        cooling_tokens: Vec::new(),
        sources: portable::Sources::default(),
        visibilities: Vec::new(),
        hazes: Vec::new(),
        searches: search.to_record(),
        stresses: bodies
            .iter()
            .zip(&engine.state.published)
            .filter(|(_, shown)| shown.stress.peak > 0.0)
            .map(|(body, shown)| (body.id, shown.stress.peak, shown.stress.risen_at.0))
            .collect(),
        difficulty: engine.state.difficulty.clone(),
    };
    for deck in &movement.decks.0 {
        for slot in &deck.riders {
            record.actors[*slot as usize].mover.deck = Some(deck.name.clone());
        }
    }
    for reset in &engine.state.changes.resets {
        record.actors[reset.slot as usize].unfinished.absorb(reset.unfinished.clone());
    }
    perception.write_record(&mut record, squads);
    behavior.write_record(&mut record, squads, &library.symbols);
    movement.write_record(&mut record);
    reservations.write_record(&mut record);
    record
}

/// A record, and the state that has been built from it and checked.
pub(super) struct Opened {
    actors: Vec<portable::Actor>,
    pub(super) state: State,
}

/// Whether the engine has no navigation, though one of these definitions moves.
pub(super) fn lacks_navigation<'a>(engine: &Engine, mut definitions: impl Iterator<Item = &'a Name>) -> bool {
    let moves = |name: &Name| {
        engine.library.agent_index(name).is_ok_and(|index| engine.library.0.agents[index].mover.is_some())
    };
    engine.state.features.movement.navigation().is_none() && definitions.any(moves)
}

pub(super) fn check_tick_rate(engine: &Engine, saved: u32) -> Result<(), String> {
    let own = engine.rate.0 as u32;
    if saved == own { Ok(()) } else { Err(format!("it was saved at {saved} ticks a second, and this AI has {own}")) }
}

/// Builds a state for this engine, or says why the record is refused.
pub(super) fn open(engine: &Engine, mut record: Record) -> Result<Opened, String> {
    check_tick_rate(engine, record.tick_rate)?;
    if record.navigation.is_some() && lacks_navigation(engine, record.actors.iter().map(|actor| &actor.definition)) {
        return Err("it was saved with navigation, and this AI has been given none".into());
    }
    let navigations = engine.state.features.movement.navigation().zip(record.navigation.as_ref());
    if navigations.is_some_and(|(own, saved)| !own.can_take(saved)) {
        return Err(crate::base::save::inconsistent("its chunks or its replaced triangles cannot be read"));
    }
    for actor in &mut record.actors {
        drop_impossible_moves(actor, engine);
    }
    let state = build(engine, &record).map_err(save::inconsistent)?;
    Ok(Opened { actors: record.actors, state })
}

/// The index of a saved actor's definition, or 0 if that is gone.
fn definition(saved: &portable::Actor, engine: &Engine) -> u16 {
    engine.library.agent_index(&saved.definition).unwrap_or(0) as u16
}

/// Ends the move and the ride of an actor whose definition no longer allows them.
pub(super) fn drop_impossible_moves(saved: &mut portable::Actor, engine: &Engine) {
    let def = &engine.library.0.agents[usize::from(definition(saved, engine))];
    if def.mover.is_none() {
        saved.unfinished.has_move |= saved.orders.iter().any(|order| matches!(order, Order::Move(_)));
        saved.orders.retain(|order| !matches!(order, Order::Move(_)));
    }
    if let Some(ride) = saved.mover.ride.take_if(|_| def.mover.is_none() || def.flies()) {
        saved.unfinished.device = Some(ride.device);
    }
}

fn build(engine: &Engine, record: &Record) -> Result<State, &'static str> {
    let library = &engine.library.0;
    let portable::Budget { looks, casts, thinks, candidates, path_nodes, tiles, searchers } = record.budget;
    let searchers = searchers.unwrap_or(Budget::default().searchers);
    let mut state = State::default();
    state.tick = Tick(record.tick);
    state.seed = record.seed;
    state.budget = Budget { looks, casts, thinks, candidates, path_nodes, tiles, searchers };
    state.features.movement = movement::Shared::from_record(record, &engine.state.features.movement);
    state.features.movement.decks = movement::Decks::from_record(&record.decks)?;
    for (a, b, relation) in &record.relations {
        state.relations.set(*a, *b, *relation);
    }
    let places =
        record.places.iter().map(|(name, points)| (name.clone(), points.iter().copied().map(Vec3::from).collect()));
    state.places = Arc::new(places.collect());

    let bodies = record.actors.iter().map(|saved| body(saved, library, state.tick)).collect::<Result<Vec<_>, _>>()?;
    for (saved, body) in record.actors.iter().zip(&bodies) {
        require(saved.id.slot() == state.bodies.len(), "an actor is in another's slot")?;
        let agent = agent(saved, body, &bodies, state.tick, engine)?;
        insert(&mut state, saved, body, agent, library)?;
    }
    for saved in &record.squads {
        add_squad(&mut state, saved)?;
    }
    for slot in 0..state.bodies.len() {
        state.take_squad_keys(slot, library);
    }
    state.features.perception = perception::Shared::from_record(record, &state.squads);
    state.difficulty.clone_from(&record.difficulty);
    for &(actor, peak, risen_at) in record.stresses.iter().filter(|(_, peak, _)| (0.0..=1.0).contains(peak)) {
        state.published.get_mut(actor.slot()).ok_or("an actor that is not there has stress")?.stress =
            Stress { peak, risen_at: Tick(risen_at) };
    }
    state.features.squad.read_record(record);
    state.features.search = crate::search::Shared::from_record(&record.searches, state.tick);
    state.features.behavior.read_broadcasts(&record.broadcasts, &state.squads, &library.symbols);
    // A record does not say who died on its last tick.
    state.changes.deaths.extend(0..state.bodies.len() as u32);

    state.validate(library.agents.len())?;
    state.validate_against(library, |_| None)?;
    Ok(state)
}

pub(super) fn body(saved: &portable::Actor, library: &Compiled, tick: Tick) -> Result<Body, &'static str> {
    let portable::Pose { position, up, facing, radius, height, standing_height, is_centred, has_own_size: _ } =
        saved.pose;
    let body = ActorDef::new(saved.team).body(saved.id, Shape { radius, height }, &Space::Y_UP, tick.plus(1));
    let mut body = body.expect("an actor at the origin is valid");
    body.entity = saved.entity;
    body.present = !saved.is_removed;
    body.alive = saved.is_alive;
    body.is_player = saved.is_player;
    body.position = position.into();
    body.up = up.into();
    body.facing = facing.into();
    body.standing_height = standing_height;
    body.form = if is_centred { Form::Centred } else { Form::Standing };
    let tags = library.symbols.tags();
    body.removed_tags =
        saved.tags.removed.iter().filter_map(|name| tags.bit(tags.find(name)?)).fold(0, |mask, bit| mask | bit);
    body.validate().map(|()| body)
}

/// A saved actor's agent. `bodies` are all of those in its world.
pub(super) fn agent(
    saved: &portable::Actor,
    body: &Body,
    bodies: &[Body],
    tick: Tick,
    engine: &Engine,
) -> Result<Agent, &'static str> {
    let library = &engine.library.0;
    let index = definition(saved, engine);
    let def = &library.agents[usize::from(index)];
    let mut agent = Agent::new(index, def, body, 0);
    agent.controller = library.link(&saved.brain.controller, index);
    agent.next_controller = saved.brain.next_controller.as_ref().map(|next| Box::new(library.link(next, index)));
    agent.read_record(saved, def, &library.symbols, bodies, tick).map(|()| agent)
}

/// Puts a saved actor in a state, on its deck if the state has that, and ready to start its brain.
pub(super) fn insert(
    state: &mut State,
    saved: &portable::Actor,
    body: &Body,
    agent: Agent,
    library: &Compiled,
) -> Checked {
    let slot = saved.id.slot();
    state.insert(body.clone(), agent, library);
    let deck = saved.mover.deck.as_ref().and_then(|name| state.features.movement.decks.find(name).ok());
    state.board(slot, deck);
    for work in [Work::Upkeep, Work::Look, Work::Think, Work::Move, Work::Act] {
        state.pages.wake(work, slot);
    }
    state.sync_clock(slot);
    if saved.is_removed {
        state.changes.removed.push(slot as u32);
    }
    state.features.behavior.read_orders(saved.id, &saved.orders, &library.symbols)
}

fn add_squad(state: &mut State, saved: &portable::Squad) -> Result<(), &'static str> {
    let index = u16::try_from(state.squads.len()).map_err(|_| "it has too many squads")?;
    for member in &saved.members {
        state.bodies.get_mut(member.slot()).ok_or("its actors and its squads disagree")?.squad = Some(index);
    }
    state.squads_by_name.insert(saved.name.clone(), state.squads.len());
    state.squads.push(Squad {
        name: saved.name.clone(),
        members: saved.members.clone(),
        keys: saved.keys.iter().filter(|(_, value)| value.taken_in(&Space::Y_UP).is_ok()).cloned().collect(),
        goal: saved.goal.map(Into::into),
        enemy: saved.enemy.map(|(enemy, reported)| (enemy, Tick(reported))),
    });
    Ok(())
}

impl Opened {
    pub(super) fn install(self, engine: &mut Engine) -> Patched {
        engine.state = self.state;
        engine.prepare_for_updates();
        let mut patched = Patched::default();
        let (mut step, ..) = engine.split();
        for saved in &self.actors {
            step.update(saved.id.slot(), |update| {
                let lost_script =
                    saved.brain.controller.script.as_ref().filter(|_| update.agent.controller.script.is_none());
                end_unfinished(
                    &saved.unfinished,
                    lost_script.map(|script| (&script.name, LOST_SCRIPT)),
                    &mut update.view,
                );
                update.view.pending.reservations_changed = saved.spot.is_some() || saved.permit.is_some();
                if !saved.definition.is_empty() {
                    patched.note(update.view.me, update.def);
                }
            });
        }
        engine.publish();
        patched
    }
}
