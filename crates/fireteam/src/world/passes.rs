//! The step, as a list of passes.
//!
//! A pass that asks for casts stops the step. The pass after it finds the answers in the queue.

use super::{Engine, end_unfinished};
use crate::host::{EventKind, ProjectileKind};
use crate::perception::{Acoustics, Stimulus};
use crate::{behavior, combat, formation, movement, perception, query, search, squad};

pub(super) struct Pass {
    /// What a profile calls it. Passes that follow each other may share a name.
    pub(super) name: &'static str,
    pub(super) run: fn(&mut Engine),
}

/// Each row has a name, and a function of the engine.
macro_rules! passes {
    ($($name:literal: $run:expr,)*) => {
        pub(super) const PASSES: &[Pass] = &[$(Pass {
            name: $name,
            run: |engine| {
                #[cfg(feature = "tracing")]
                let _span = tracing::info_span!($name).entered();
                let run: fn(&mut Engine) = $run;
                run(engine);
            },
        },)*];
    };
}

/// A pass that needs only the agents, and its own feature's state and buffers.
macro_rules! own {
    ($feature:ident::$pass:ident) => {
        |engine| {
            let (mut step, shared, buffers) = engine.split();
            $feature::$pass(&mut step, &mut shared.$feature, &mut buffers.$feature);
        }
    };
}

passes! {
    "grid": index_bodies,
    "navigation": own!(movement::update_navigation),
    "navigation": own!(movement::update_decks),
    "orders": finish_changes,
    "orders": deliver_orders,
    "upkeep": spread_changes,
    "upkeep": upkeep,
    "upkeep": own!(squad::review_reservations),
    "upkeep": |engine| engine.state.free_removed(),
    "sharing": update_squad_enemies,
    "sharing": own!(perception::deliver_sightings),
    "sharing": deliver_broadcasts,
    "hearing": own!(perception::deliver_stimuli),
    "hearing": own!(perception::cast_bent_sounds),
    "hearing": hear,
    "stimuli": own!(perception::cast_for_stimuli),
    "stimuli": own!(perception::notice_stimuli),
    "sight": own!(perception::cast_first_looks),
    "sight": own!(perception::cast_second_looks),
    "sight": own!(perception::see),
    "think": think,
    "think": own!(squad::sync_table),
    "queries": note_viewpoints,
    "queries": start_queries,
    "queries": continue_queries::<1>,
    "queries": continue_queries::<2>,
    "queries": continue_queries::<3>,
    "queries": finish_queries,
    "claims": own!(squad::assign_permits),
    "claims": own!(squad::assign_tickets),
    "claims": own!(squad::assign_tokens),
    "claims": own!(squad::assign_roles),
    "barks": own!(squad::speak),
    "formations": assign_slots,
    "search": begin_sweeps,
    "search": finish_sweeps,
    "devices": own!(movement::work_devices),
    "paths": own!(movement::find_paths),
    "feelers": own!(movement::cast_ahead),
    "feelers": own!(movement::cast_fans),
    "feelers": own!(movement::choose_detours),
    "steering": own!(movement::steer),
    "steering": turn_bodies,
    "weapons": aim,
    "weapons": fire,
    "events": Engine::publish,
}

const _: () = assert!(query::ROUNDS.len() == 3, "each round of casts needs its `continue_queries` above");

fn index_bodies(engine: &mut Engine) {
    if !std::mem::replace(&mut engine.scratch.grid_is_current, true) {
        engine.scratch.grid.index(&engine.state.bodies);
    }
}

/// Does the part of the game's resets, and of its decks' moves, that only a step can do.
fn finish_changes(engine: &mut Engine) {
    if engine.state.changes.resets.is_empty() && engine.state.changes.carried_spots.is_empty() {
        return;
    }
    let mut resets = std::mem::take(&mut engine.state.changes.resets);
    let mut carried_spots = std::mem::take(&mut engine.state.changes.carried_spots);
    let (mut step, ..) = engine.split();
    for reset in resets.drain(..) {
        step.update(reset.slot as usize, |update| {
            let script = reset.script.as_ref().map(|script| (script, "the agent was reset"));
            end_unfinished(&reset.unfinished, script, &mut update.view);
            update.view.pending.reservations_changed = true;
        });
    }
    for slot in carried_spots.drain(..) {
        step.update(slot as usize, |update| update.view.pending.reservations_changed = true);
    }
    engine.state.changes.resets = resets;
    engine.state.changes.carried_spots = carried_spots;
}

fn deliver_orders(engine: &mut Engine) {
    let (mut step, shared, _) = engine.split();
    behavior::deliver_orders(&mut step, &mut shared.behavior, shared.movement.has_game_paths);
}

/// Tells the features of deaths, and of changes of team, tag or relation.
fn spread_changes(engine: &mut Engine) {
    let changes = &mut engine.state.changes;
    let has_new_relations = std::mem::take(&mut changes.relations);
    if !has_new_relations && changes.deaths.is_empty() && changes.sides.is_empty() {
        return;
    }
    let mut deaths = std::mem::take(&mut changes.deaths);
    let mut sides = std::mem::take(&mut changes.sides);
    let (mut step, shared, buffers) = engine.split();
    if !deaths.is_empty() {
        shared.squad.note_death();
        perception::wake_for_deaths(&mut step, &mut buffers.perception, &deaths);
    }
    if has_new_relations || !sides.is_empty() {
        buffers.squad.invalidate();
        perception::wake_for_changes(&mut step, &sides, has_new_relations);
    }
    deaths.clear();
    sides.clear();
    engine.state.changes.deaths = deaths;
    engine.state.changes.sides = sides;
}

fn update_squad_enemies(Engine { state, rate, .. }: &mut Engine) {
    perception::update_squad_enemies(&state.features.perception, &mut state.squads, &state.bodies, state.tick, *rate);
}

fn deliver_broadcasts(engine: &mut Engine) {
    let (mut step, shared, _) = engine.split();
    behavior::deliver_broadcasts(&mut step, &mut shared.behavior);
}

fn hear(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    let movement = &shared.movement;
    let acoustics = Acoustics {
        navigation: movement.navigation().map(|navigation| &**navigation),
        is_door_open: &|door| movement.is_door_open(door),
    };
    perception::hear(&mut step, &mut shared.perception, &mut buffers.perception, acoustics);
}

fn think(engine: &mut Engine) {
    let library = engine.library.clone();
    let script = |script: u16, agent: u16| {
        library.0.program(agent, "script", &library.0.symbols.scripts[usize::from(script)])?.ok()
    };
    let (mut step, shared, buffers) = engine.split();
    let surroundings = buffers.query.surroundings(shared.movement.maps(&buffers.movement), &shared.squad);
    behavior::think(&mut step, &mut shared.behavior, &surroundings, script);
}

fn upkeep(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    behavior::upkeep(&mut step, &buffers.query.surroundings(shared.movement.maps(&buffers.movement), &shared.squad));
}

fn assign_slots(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    let maps = shared.movement.maps(&buffers.movement);
    formation::assign_slots(&mut step, &mut shared.formation, &mut buffers.formation, maps, shared.squad.holders());
}

fn begin_sweeps(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    let maps = shared.movement.maps(&buffers.movement);
    search::enrol(&step, &mut shared.search, &mut buffers.search, maps, shared.squad.holders());
    search::cast_sweeps(&mut step, &mut shared.search, &mut buffers.search);
}

fn finish_sweeps(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    let maps = shared.movement.maps(&buffers.movement);
    search::finish_sweeps(&mut step, &mut shared.search, &mut buffers.search, maps, &shared.perception.clarity);
}

fn note_viewpoints(engine: &mut Engine) {
    let (step, shared, _) = engine.split();
    query::note_viewpoints(&step, &mut shared.query);
}

fn start_queries(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    let maps = shared.movement.maps(&buffers.movement);
    query::start_queries(&mut step, &mut shared.query, &mut buffers.query, maps, &shared.squad, &mut buffers.squad);
}

fn continue_queries<const ROUND: usize>(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    let maps = shared.movement.maps(&buffers.movement);
    query::continue_queries(&mut step, &shared.query, &mut buffers.query, maps, &shared.squad, &buffers.squad, ROUND);
}

fn finish_queries(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    let maps = shared.movement.maps(&buffers.movement);
    query::finish_queries(&mut step, &shared.query, &mut buffers.query, maps, &mut shared.squad, &mut buffers.squad);
}

fn turn_bodies(Engine { state, scratch, .. }: &mut Engine) {
    movement::turn_bodies(&mut state.bodies, &mut state.features.movement, &mut scratch.features.movement);
}

fn aim(engine: &mut Engine) {
    let (mut step, shared, buffers) = engine.split();
    combat::aim(&mut step, &mut buffers.combat, shared.movement.maps(&buffers.movement));
}

fn fire(engine: &mut Engine) {
    let (mut step, _, buffers) = engine.split();
    combat::fire(&mut step, &mut buffers.combat);
}

impl Engine {
    /// Gathers the outboxes, in order, and passes on what others must hear of in the next step.
    pub(crate) fn publish(&mut self) {
        let (mut step, shared, buffers) = self.split();
        squad::sync_table(&mut step, &mut shared.squad, &mut buffers.squad);

        let Self { library, state, scratch, space, rate } = self;
        for outbox in &mut scratch.schedule.outboxes {
            for slot in outbox.attributes_changed.drain(..) {
                state.publish_attributes(slot as usize, &library.0);
            }
            for slot in outbox.senders.drain(..) {
                state.send_messages(slot as usize, &library.0, *rate);
            }
            for event in &outbox.events {
                if let EventKind::Fired(shot) = &event.kind {
                    let position = state.bodies[event.actor.slot()].position;
                    let noise = Stimulus::Noise { position, loudness: shot.loudness, source: Some(event.actor) };
                    state.features.perception.post(noise);
                    if shot.damage >= 0.0 && shot.projectile.kind != ProjectileKind::Melee {
                        state.spread_shot(event.actor, shot, &scratch.grid, &mut scratch.schedule.slots, space, *rate);
                    }
                }
            }
            scratch.events.append(&mut outbox.events);
            scratch.schedule.stats.contacts_crowded_out += std::mem::take(&mut outbox.crowded_out);
        }
    }

    /// Makes ready for agents to be updated outside a step. [`publish`](Self::publish) then gives their events.
    pub(crate) fn prepare_for_updates(&mut self) {
        self.reset_scratch();
        self.scratch.schedule.fit(&self.state.pages);
        index_bodies(self);
    }
}
