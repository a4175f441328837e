//! Gathers the step's sight checks into batches of casts.
//!
//! The first batch tries the best point on each body. A second tries the other points of those that were hidden.

use std::ops::Range;

use super::pass::{Outbox, Turn, band};
use super::schedule::{self, LANES, Work};
use super::sightlines::Sightline;
use super::{Ai, warm};
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::behavior::Context;
use crate::host::{Cast, Hit};
use crate::perception::{Check, Sight};

const LINE: u8 = u8::MAX;

#[derive(Clone, Debug)]
struct Look {
    slot: u32,
    def: u16,
    eye: Vec3,
    entity: Option<u64>,
    checks: Range<usize>,
    lines: Range<usize>,
    cursor: u32,
    /// The most casts that it can need.
    cost: u32,
}

#[derive(Debug, Default)]
pub(super) struct BandLooks {
    /// In order of slot.
    looks: Vec<Look>,
    checks: Vec<Check>,
    lines: Vec<Sightline>,
}

impl BandLooks {
    fn of(&self, slot: usize) -> Option<&Look> {
        self.looks.binary_search_by_key(&(slot as u32), |look| look.slot).ok().map(|at| &self.looks[at])
    }
}

#[derive(Debug, Default)]
pub(super) struct Looks {
    /// For each cast: its band, its check there, and its point. For a sightline, the point is `LINE`.
    asked: Vec<(u32, u32, u8)>,
}

impl Ai {
    /// Chooses who looks, within the budget, and makes the first batch.
    pub(super) fn start_looks(&mut self) {
        for Outbox { looks, .. } in &mut self.scratch.outboxes {
            looks.looks.clear();
            looks.checks.clear();
            looks.lines.clear();
        }
        let due = self.choose(Work::Look);
        if due == 0 {
            return;
        }
        let (start, budget, band) = (self.state.next_look, self.state.budget, band(self.state.pages.len()));
        let by_looks = schedule::ration(&mut self.scratch.chosen, start, budget.looks, |_| 1);
        self.pass::<warm::Looking>(gather);
        let cost = |slot: usize| self.scratch.outboxes[slot / LANES / band].looks.of(slot).map_or(0, |look| look.cost);
        let by_casts = schedule::ration(&mut self.scratch.chosen, start, budget.casts, cost);
        self.state.next_look = by_casts.or(by_looks).unwrap_or(start);
        let looks = schedule::count(&self.scratch.chosen);
        (self.scratch.stats.looks, self.scratch.stats.looks_deferred) = (looks, due - looks);
        self.make_batch(false);
    }

    pub(super) fn make_batch(&mut self, is_second: bool) {
        let Self { library, space, scratch, .. } = self;
        let batch = &mut scratch.looks;
        batch.asked.clear();
        let is_chosen =
            |look: &&Look| scratch.chosen[look.slot as usize / LANES] >> (look.slot as usize % LANES) & 1 != 0;
        for (Outbox { looks, .. }, band) in scratch.outboxes.iter().zip(0..) {
            for look in looks.looks.iter().filter(is_chosen) {
                let Some(sight) = &library.0.agents[usize::from(look.def)].senses.sight else { continue };
                let from = space.point_out(look.eye);
                let mut cast = |to, other: Option<u64>, at: usize, point: u8| {
                    let (to, ignore) = (space.point_out(to), [look.entity, other]);
                    scratch.casts.push(Cast { from, to, radius: 0.0, layers: sight.layers, any_hit: true, ignore });
                    batch.asked.push((band, at as u32, point));
                };
                for (at, line) in look.lines.clone().map(|at| (at, &looks.lines[at])).filter(|(_, line)| !line.is_clear)
                {
                    let ends = if is_second { &line.ends[1..] } else { &line.ends[..1] };
                    ends.iter().flatten().for_each(|end| cast(*end, line.entity, at, LINE));
                }
                for at in look.checks.clone().filter(|at| looks.checks[*at].sight == Sight::Blocked) {
                    let Check { outline, entity, .. } = &looks.checks[at];
                    for point in if is_second { 1..sight.points.len() } else { 0..1 } {
                        cast(sight.points[point].on(outline, look.eye), *entity, at, point as u8);
                    }
                }
            }
        }
        scratch.stats.casts += scratch.casts.len() as u32;
    }

    /// Takes a batch's hits.
    pub(super) fn answer_looks(&mut self, hits: &[Option<Hit>]) {
        for ((band, at, point), hit) in self.scratch.looks.asked.drain(..).zip(hits) {
            let looks = &mut self.scratch.outboxes[band as usize].looks;
            if point == LINE {
                looks.lines[at as usize].is_clear |= hit.is_none();
                continue;
            }
            let check = &mut looks.checks[at as usize];
            if hit.is_none() && check.sight == Sight::Blocked {
                (check.sight, check.point) = (Sight::Visible, point);
            }
        }
    }

    pub(super) fn finish_looks(&mut self) {
        self.pass::<warm::Looking>(see);
    }
}

fn gather(turn: &mut Turn<'_>) {
    let Context { agent, def, view, .. } = &turn.cx;
    let BandLooks { looks, checks, lines } = turn.looks;
    let (first, first_line) = (checks.len(), lines.len());
    let Some(sight) = def.senses.sight.as_ref().filter(|_| !agent.halted) else { return };
    let facing = agent.gaze(sight, view.me);
    let cursor = agent.memory.look(sight, facing, turn.crowd.grid, &agent.senses(def), view, checks);
    let open = checks[first..].iter().filter(|check| check.sight == Sight::Blocked).count();
    for (to, index) in agent.tree(def).into_iter().flat_map(|tree| &tree.sightlines).zip(0..) {
        let half_angle = agent.attributes.numbers.radians(sight.half_angle);
        lines.extend(Sightline::new(
            index,
            *to,
            agent,
            def.senses.eye_of(view.me),
            |offset| math::angle_between(offset, facing) <= half_angle,
            view,
        ));
    }
    let cost = open * sight.points.len() + lines[first_line..].iter().flat_map(|line| line.ends).flatten().count();
    looks.push(Look {
        slot: view.me.id.index,
        def: agent.def,
        eye: def.senses.eye_of(view.me),
        entity: view.me.entity,
        checks: first..checks.len(),
        lines: first_line..lines.len(),
        cursor,
        cost: cost as u32,
    });
}

fn see(turn: &mut Turn<'_>) {
    let Context { agent, def, view, .. } = &mut turn.cx;
    let Some((sight, look)) = def.senses.sight.as_ref().zip(turn.looks.of(view.me.id.slot())) else {
        return turn.schedule(Work::Look, Tick::NEVER);
    };
    let next = view.next_staggered(view.look_rate(sight.rate));
    let checks = &turn.looks.checks[look.checks.clone()];
    let clear = turn.looks.lines[look.lines.clone()].iter().filter(|line| line.is_clear);
    let lines = clear
        .fold((0, 0), |(clear, seen), line| (clear | 1 << line.index, seen | u32::from(line.is_in_cone) << line.index));
    view.wakes_brain |= std::mem::replace(&mut agent.brain.sightlines, lines) != lines;
    if agent.tree(def).is_some_and(|tree| !tree.sightlines.is_empty()) {
        let controller = agent.controller.clone();
        agent.note_sightlines(controller.tree(def).map_or(&[], |tree| &tree.sightlines), view);
    }
    if !checks.is_empty() {
        agent.sense(def, view, |memory, senses, view| memory.see(sight, checks, look.cursor, senses, view));
        turn.schedule_upkeep();
        super::tips::share(turn);
    }
    turn.schedule(Work::Look, next);
}
