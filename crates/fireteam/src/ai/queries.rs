//! The step's passes for position queries: rounds of casts, and then the answers and grants, one at a time.

use super::pass::{Turn, band};
use super::schedule::{self, LANES, Work};
use super::step::Scratch;
use super::{Ai, warm};
use crate::base::attribute::Slot;
use crate::base::id::Owner;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::behavior::{Agent, Context};
use crate::host::{EventKind, Hit, Value};
use crate::query::{Asker, Purpose, QueryBatch, QueryDef, Request, Subject};
use crate::squad::Spot;

impl Ai {
    /// Chooses whose queries run, within the budget, and makes the first round's batch.
    pub(super) fn start_queries(&mut self) {
        let due = self.choose(Work::Query);
        if due == 0 {
            return;
        }
        let (state, queries) = (&self.state, &self.library.0.queries);
        let cost = |slot: usize| match state.agent(slot).query_state.request {
            Some(request) if request.purpose != Purpose::Recheck => queries[usize::from(request.query)].size(),
            _ => 1,
        };
        let (budget, band) = (state.budget.candidates, band(state.pages.len()));
        if schedule::slots(&self.scratch.chosen).map(cost).try_fold(budget, u32::checked_sub).is_none() {
            // No band gets more than twice its share, which spreads the work over the threads and keeps the desks small.
            let bands = self.scratch.chosen.chunks(band).filter(|masks| schedule::count(masks) > 0).count();
            for (masks, first) in self.scratch.chosen.chunks_mut(band).zip((0..).step_by(band * LANES)) {
                let start = state.tick.0.wrapping_mul(37) % (masks.len() * LANES) as u32;
                schedule::ration(masks, start, budget.saturating_mul(2) / bands as u32, |slot| cost(first + slot));
            }
        }
        let dropped = schedule::ration(&mut self.scratch.chosen, state.next_query, budget, cost);
        self.state.next_query = dropped.unwrap_or(self.state.next_query);
        let queries = schedule::count(&self.scratch.chosen);
        (self.scratch.stats.queries, self.scratch.stats.queries_deferred) = (queries, due - queries);

        self.scratch.askers.clone_from(&self.scratch.chosen);
        self.index_spots();
        self.scratch.outboxes.iter_mut().for_each(|outbox| outbox.batch.clear());
        self.pass::<warm::Asking>(|turn| {
            let (slot, pathfinders) = (turn.cx.view.me.id.slot(), turn.pathfinders);
            with_asker(turn, |batch, query, request, asker| {
                pathfinders.lend(|pathfinder| batch.open(slot, query, request, asker, pathfinder))
            });
        });
        self.gather_query_casts();
    }

    fn gather_query_casts(&mut self) {
        for outbox in &mut self.scratch.outboxes {
            outbox.batch.stopped.resize(outbox.batch.casts.len(), false);
            self.scratch.casts.append(&mut outbox.batch.casts);
        }
        self.scratch.stats.casts += self.scratch.casts.len() as u32;
    }

    pub(super) fn answer_queries(&mut self, hits: &[Option<Hit>]) {
        let answers = self.scratch.outboxes.iter_mut().flat_map(|outbox| &mut outbox.batch.stopped);
        answers.zip(hits).for_each(|(stopped, hit)| *stopped = hit.is_some());
    }

    /// Takes in a round, and makes the next one's batch if there is one.
    pub(super) fn continue_queries(&mut self, next: usize) {
        let Scratch { chosen, outboxes, stats, .. } = &mut self.scratch;
        if stats.queries == 0 {
            return;
        }
        chosen.fill(0);
        outboxes
            .iter()
            .flat_map(|outbox| outbox.batch.unfinished(next))
            .for_each(|slot| chosen[slot / LANES] |= 1 << (slot % LANES));
        self.pass::<warm::Asking>(|turn| {
            let (slot, pathfinders) = (turn.cx.view.me.id.slot(), turn.pathfinders);
            with_asker(turn, |batch, query, request, asker| {
                pathfinders.lend(|pathfinder| batch.go_on(slot, next, query, request, asker, pathfinder))
            });
        });
        self.gather_query_casts();
    }

    /// Gives the answers. Whoever has the best spot in view goes first, so that one who is standing on it keeps it.
    pub(super) fn finish_queries(&mut self) {
        if self.scratch.stats.queries == 0 {
            return;
        }
        let (mut bids, mut granted) = std::mem::take(&mut self.scratch.bids);
        let band = band(self.state.pages.len());
        let score = |slot: usize| self.scratch.outboxes[slot / LANES / band].batch.best_score(slot);
        bids.extend(schedule::slots(&self.scratch.askers).map(|slot| (!score(slot).to_bits(), slot as u32)));
        bids.sort_unstable();
        for slot in bids.drain(..).map(|(_, slot)| slot as usize) {
            let mut has_spot = false;
            self.visit(slot, |turn| has_spot = close(turn, &granted));
            if has_spot {
                self.state.stakes[slot] = self.state.agent(slot).reservations;
                self.scratch.spots_are_current = false;
                granted.push(slot as u32);
            }
        }
        granted.clear();
        self.scratch.bids = (bids, granted);
    }
}

/// Returns whether it was granted a spot. If others have taken all of its options, it asks again in the next step.
fn close(turn: &mut Turn<'_>, granted: &[u32]) -> bool {
    let (slot, mut rng) = (turn.cx.view.me.id.slot(), turn.cx.agent.rng.clone());
    let outcome = with_asker(turn, |batch, query, request, asker| {
        let closed = batch.close(slot, query, request, asker, granted, || rng.unit())?;
        Some((closed, request.purpose, query.name.clone(), batch.take_kept(slot, query, asker.view)))
    });
    let Context { agent, view, .. } = &mut turn.cx;
    let mut has_spot = false;
    if let Some(((answer, spot), purpose, query, kept)) = outcome.flatten() {
        let query_state = &mut agent.query_state;
        (agent.rng, query_state.request, query_state.answer, query_state.is_unread) =
            (rng, None, Some(answer), query_state.owner != Owner::Game);
        if query_state.kept.is_some() && purpose != Purpose::Recheck {
            query_state.kept = Some(kept.into());
        }
        if query_state.owner == Owner::Game {
            let (spot, score) = answer.spot.map(|(spot, score)| (view.world.space.point_out(spot), score)).unzip();
            view.emit(EventKind::Answered { query, spot, score: score.unwrap_or(0.0) });
        }
        if let Some(spot) = spot {
            agent.reservations.take_spot(Spot { owner: query_state.owner, ..spot }, view);
        }
        (view.wakes_brain, has_spot) = (true, spot.is_some());
    }
    if agent.query_state.request.is_none() {
        turn.schedule(Work::Query, Tick::NEVER);
    }
    has_spot
}

/// Lends `work` what the agent's query needs, if it still has one.
fn with_asker<T>(
    turn: &mut Turn<'_>,
    work: impl FnOnce(&mut QueryBatch, &QueryDef, &Request, &Asker<'_>) -> T,
) -> Option<T> {
    let Context { agent, def, arsenal, view, .. } = &turn.cx;
    let Agent { query_state, attributes, brain, memory, reservations, .. } = &**agent;
    let request = query_state.request.as_ref()?;
    let number = |name: &str| {
        def.numbers.iter().position(|number| number.name == name).map_or(0.0, |at| attributes.numbers[Slot(at as u16)])
    };
    let key = |name: &str| match brain.board[def.keys[..def.shared_keys].iter().position(|key| key.name == name)?] {
        Value::Actor(actor) => actor.map(Subject::Actor),
        Value::Position(point) => point.map(|point| Subject::Point(Vec3::from(point))),
        _ => None,
    };
    let (aim, origin) = (&def.weapon.aim, if def.flies() { view.me.position } else { view.me.above_feet(0.0) });
    Some(turn.maps.with_ground(agent.walker(view), |ground| {
        let asker = Asker {
            view,
            memory,
            loadout: agent.loadout(def, arsenal),
            ground,
            air: turn.maps.air().filter(|_| def.flies()),
            origin,
            table: turn.table,
            places: turn.places,
            muzzle: (attributes.numbers[aim.pivot[1]] + attributes.numbers[aim.muzzle[1]])
                * view.me.scale(aim.body_height)
                - (origin.y - view.me.above_feet(0.0).y),
            standing: view.me.standing_height,
            layers: def.senses.layers(),
            number: &number,
            key: &key,
            held: reservations.spot.map(|spot| spot.position),
            keeps_candidates: query_state.kept.is_some(),
        };
        work(turn.batch, &turn.library.queries[usize::from(request.query)], request, &asker)
    }))
}
