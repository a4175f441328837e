//! The passes for position queries: rounds of casts, and then the answers and grants, one at a time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::context::Asker;
use super::job::{Pathfinders, QueryBatch};
use super::viewpoints::Viewpoints;
use super::{Purpose, Querier, QueryDef, Request, Subject, Weighed};
use crate::base::cache::prefetch;
use crate::base::id::Owner;
use crate::base::time::Tick;
use crate::host::EventKind;
use crate::nav::NavQueries;
use crate::schedule::{Band, PAGE_SIZE, Prefetch, Step, Update, Work, selection};
use crate::squad::{self, ReservationTable, Spot};

/// When the budget is short, no band gets more than this many times its share. That spreads the work over the threads and keeps
/// the batches small, and less would leave budget unspent.
const MOST_SHARES: u32 = 2;

/// Scatters the slot that a band's share starts from, from tick to tick.
const START_STEP: u32 = 37;

/// What position queries keep for all agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shared {
    /// The slot that is first in line when the budget is short.
    next_query: u32,
    pub(super) viewpoints: Viewpoints,
}

/// What a brain or a query can ask of the world, besides what its agent senses.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) maps: NavQueries<'a>,
    pub(crate) pathfinders: &'a Pathfinders,
    pub(crate) squad: &'a squad::Shared,
}

/// All that the queries of one step read.
#[derive(Clone, Copy)]
struct Setting<'a> {
    surroundings: Surroundings<'a>,
    table: ReservationTable<'a>,
    viewpoints: &'a Viewpoints,
}

impl<'a> Setting<'a> {
    fn new(surroundings: Surroundings<'a>, shared: &'a Shared, squad_buffers: &'a squad::Buffers) -> Self {
        Self { surroundings, table: surroundings.squad.table(squad_buffers), viewpoints: &shared.viewpoints }
    }
}

impl Buffers {
    pub(crate) fn surroundings<'a>(&'a self, maps: NavQueries<'a>, squad: &'a squad::Shared) -> Surroundings<'a> {
        Surroundings { maps, pathfinders: &self.pathfinders, squad }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    batches: Vec<Band<QueryBatch>>,
    pathfinders: Pathfinders,
    /// The agents whose queries run in this step, each as its rank and its slot.
    askers: Vec<(u32, u32)>,
    /// The slots that have been granted a spot in this step.
    granted: Vec<u32>,
}

struct Asking;

impl<A: Querier> Prefetch<A> for Asking {
    fn fields(agent: &A) {
        prefetch(agent.memory());
        prefetch(agent.reservations());
        prefetch(agent.query_state());
        prefetch(&agent.mover().moves);
    }

    fn heap(agent: &A) {
        agent.memory().prefetch_record(agent.target());
    }
}

/// Chooses whose queries run, within the budget, and makes the first round's batch of casts.
pub(crate) fn start_queries<A: Querier>(
    step: &mut Step<'_, A>,
    shared: &mut Shared,
    buffers: &mut Buffers,
    maps: NavQueries<'_>,
    squad: &squad::Shared,
    squad_buffers: &mut squad::Buffers,
) {
    buffers.askers.clear();
    let due = step.choose(Work::Query);
    if due == 0 {
        return;
    }
    keep_within_budget(step, shared);
    step.buffers.stats.queries = step.chosen_count();
    step.buffers.stats.queries_deferred = due - step.buffers.stats.queries;
    buffers.askers.extend(selection::slots(&step.buffers.chosen).map(|slot| (0, slot as u32)));

    squad.index_spots(step.world.bodies, squad_buffers);
    let setting = Setting::new(Surroundings { maps, pathfinders: &buffers.pathfinders, squad }, shared, squad_buffers);
    step.fit_bands(&mut buffers.batches);
    for Band(batch) in &mut buffers.batches {
        batch.clear();
    }
    step.update_chosen_with::<Asking, _>(&mut buffers.batches, |update, batch| {
        with_asker(update, setting, |query, request, asker| {
            buffers.pathfinders.lend(|pathfinder| batch.open(update.slot(), query, request, asker, pathfinder));
        });
    });
    gather_casts(step, buffers);
}

fn keep_within_budget<A: Querier>(step: &mut Step<'_, A>, shared: &mut Shared) {
    let band_size = step.band_size();
    let budget = step.budget.candidates;
    let chosen = &mut step.buffers.chosen;
    let cost = |slot: usize| match step.pages.agent(slot).query_state().request {
        Some(request) if request.purpose != Purpose::Recheck => {
            A::queries(step.symbols)[usize::from(request.query)].size()
        }
        _ => 1,
    };
    if selection::slots(chosen).map(cost).try_fold(budget, u32::checked_sub).is_none() {
        let busy_bands = chosen.chunks(band_size / PAGE_SIZE).filter(|masks| selection::count(masks) > 0).count();
        let share = budget.saturating_mul(MOST_SHARES) / busy_bands as u32;
        for (masks, first) in chosen.chunks_mut(band_size / PAGE_SIZE).zip((0..).step_by(band_size)) {
            let start = step.world.tick.0.wrapping_mul(START_STEP) % (masks.len() * PAGE_SIZE) as u32;
            selection::keep_within_budget(masks, start, share, |slot| cost(first + slot));
        }
    }
    let dropped = selection::keep_within_budget(chosen, shared.next_query, budget, cost);
    shared.next_query = dropped.unwrap_or(shared.next_query);
}

fn gather_casts<A: Querier>(step: &mut Step<'_, A>, buffers: &mut Buffers) {
    for Band(batch) in &mut buffers.batches {
        batch.stopped.resize(batch.casts.len(), false);
        step.buffers.casts.asked.append(&mut batch.casts);
    }
}

/// Takes in a round's answers, and makes the batch for round `next`, if there is one.
pub(crate) fn continue_queries<A: Querier>(
    step: &mut Step<'_, A>,
    shared: &Shared,
    buffers: &mut Buffers,
    maps: NavQueries<'_>,
    squad: &squad::Shared,
    squad_buffers: &squad::Buffers,
    next: usize,
) {
    if buffers.askers.is_empty() {
        return;
    }
    let answers = buffers.batches.iter_mut().flat_map(|Band(batch)| &mut batch.stopped);
    for (answer, is_stopped) in answers.zip(&step.buffers.casts.stopped) {
        *answer = *is_stopped;
    }
    let setting = Setting::new(Surroundings { maps, pathfinders: &buffers.pathfinders, squad }, shared, squad_buffers);
    step.choose_slots(buffers.batches.iter().flat_map(|Band(batch)| batch.unfinished(next)));
    step.update_chosen_with::<Asking, _>(&mut buffers.batches, |update, batch| {
        with_asker(update, setting, |query, request, asker| {
            buffers.pathfinders.lend(|pathfinder| batch.go_on(update.slot(), next, query, request, asker, pathfinder));
        });
    });
    gather_casts(step, buffers);
}

/// Gives the answers. Whoever has the best spot in view goes first, so that one who is standing on it keeps it.
pub(crate) fn finish_queries<A: Querier>(
    step: &mut Step<'_, A>,
    shared: &Shared,
    buffers: &mut Buffers,
    maps: NavQueries<'_>,
    squad: &mut squad::Shared,
    squad_buffers: &mut squad::Buffers,
) {
    let Buffers { batches, askers, granted, pathfinders } = buffers;
    let band_size = step.band_size();
    for (rank, slot) in askers.iter_mut() {
        let Band(batch) = &batches[*slot as usize / band_size];
        *rank = !batch.best_score(*slot as usize).to_bits();
    }
    askers.sort_unstable();
    granted.clear();
    for slot in askers.drain(..).map(|(_, slot)| slot as usize) {
        let Band(batch) = &mut batches[slot / band_size];
        let setting = Setting::new(Surroundings { maps, pathfinders, squad }, shared, squad_buffers);
        if step.update(slot, |update| answer(update, batch, setting, granted)) {
            squad.note_grant(slot, *step.agent(slot).reservations(), squad_buffers);
            granted.push(slot as u32);
        }
    }
}

/// Returns whether the agent was granted a spot. If others have taken all of its options, it asks again in the next step.
fn answer<A: Querier>(
    update: &mut Update<'_, A>,
    batch: &mut QueryBatch,
    setting: Setting<'_>,
    granted: &[u32],
) -> bool {
    let slot = update.slot();
    let mut rng = update.agent.rng().clone();
    let mut kept = Vec::new();
    let closed = with_asker(update, setting, |query, request, asker| {
        let closed = batch.close(slot, query, request, asker, granted, || rng.unit())?;
        kept = batch.take_kept(slot, query, asker.view);
        Some(closed)
    });
    let Some((answer, spot)) = closed.flatten() else {
        if update.agent.query_state().request.is_none() {
            update.schedule(Work::Query, Tick::NEVER);
        }
        return false;
    };
    update.schedule(Work::Query, Tick::NEVER);
    let Update { agent, symbols, view, .. } = update;
    *agent.rng() = rng;
    view.pending.wakes_brain = true;

    let state = agent.query_state_mut();
    let owner = state.owner;
    let was_recheck = state.request.take().is_some_and(|request| request.purpose == Purpose::Recheck);
    state.answer = Some(answer);
    state.notes_views |= A::queries(symbols)[usize::from(answer.query)].needs_views();
    state.is_unread = owner != Owner::Game;
    if state.kept.is_some() && !was_recheck {
        let query = A::queries(symbols)[usize::from(answer.query)].name.clone();
        state.kept = Some(Arc::new(Weighed { query, tick: view.world.tick, candidates: kept }));
    }
    if owner == Owner::Game {
        let query = A::queries(symbols)[usize::from(answer.query)].name.clone();
        let spot = answer.spot.map(|(spot, _)| view.world.space.point_out(spot));
        let score = answer.spot.map_or(0.0, |(_, score)| score);
        view.emit(EventKind::Answered { query, spot, score });
    }
    if let Some(spot) = spot {
        agent.reservations_mut().take_spot(Spot { owner, ..spot }, view);
    }
    spot.is_some()
}

/// Lends `work` what the agent's query needs, if it still has one.
fn with_asker<A: Querier, T>(
    update: &Update<'_, A>,
    setting: Setting<'_>,
    work: impl FnOnce(&QueryDef, &Request, &Asker<'_>) -> T,
) -> Option<T> {
    let Update { agent, def, symbols, view, .. } = update;
    let Setting { surroundings, table, viewpoints } = setting;
    let maps = surroundings.maps;
    let request = agent.query_state().request.as_ref()?;
    let loadout = agent.loadout(def, symbols);
    let flies = A::mover_def(def).is_some_and(|def| def.flies);
    let feet = view.me.above_feet(0.0);
    let origin = if flies { view.me.position } else { feet };
    let aim = &loadout.def.aim;
    let numbers = &loadout.attributes.numbers;
    let muzzle =
        (numbers[aim.pivot[1]] + numbers[aim.muzzle[1]]) * view.me.scale(aim.body_height) - (origin.y - feet.y);
    Some(maps.with_ground(agent.surveyor(def, view.me), |ground| {
        let asker = Asker {
            view,
            memory: agent.memory(),
            loadout,
            ground,
            air: maps.air(view.me.shape.radius).filter(|_| flies),
            origin,
            table,
            places: view.world.places,
            muzzle,
            standing_height: view.me.standing_height,
            layers: A::sense_def(def).layers(),
            number: &|name| agent.tuning(def, name).unwrap_or(0.0),
            key: &|name| {
                agent
                    .key(def, name)
                    .map_or_else(|| agent.player(view).map(Subject::Player), |value| Subject::of(value, view))
            },
            expression: &|index, point| A::measure(update, &surroundings, index, point),
            viewpoints,
            reserved_spot: agent.reservations().spot.map(|spot| spot.position),
            keeps_candidates: agent.query_state().kept.is_some(),
        };
        work(&A::queries(symbols)[usize::from(request.query)], request, &asker)
    }))
}
