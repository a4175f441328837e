//! Gathers the step's sight checks into batches of casts.
//!
//! The first batch tries the best point on each body. A second tries the other points of those that were hidden.

use std::ops::Range;

use super::Ai;
use super::pass::Turn;
use super::schedule::{self, LANES, Work};
use crate::brain::Context;
use crate::host::{Cast, Hit};
use crate::math::bits;
use crate::sense::{Check, Sight};
use crate::time::Tick;

#[derive(Clone, Debug, Default)]
struct Look {
    def: u16,
    checks: Range<usize>,
    cursor: u32,
    /// The most casts that it can need.
    cost: u32,
}

#[derive(Debug)]
pub(super) struct PageLooks {
    looks: [Look; LANES],
    checks: Vec<Check>,
}

impl Default for PageLooks {
    fn default() -> Self {
        Self { looks: std::array::from_fn(|_| Look::default()), checks: Vec::new() }
    }
}

#[derive(Debug, Default)]
pub(super) struct Looks {
    /// For each cast: its page, its check there, and its point.
    asked: Vec<(u32, u32, u8)>,
}

impl Ai {
    /// Chooses who looks, within the budget, and makes the first batch.
    pub(super) fn start_looks(&mut self) {
        let due = self.choose(Work::Look);
        if due == 0 {
            return;
        }
        let (start, budget) = (self.state.next_look, self.state.budget);
        let by_looks = schedule::ration(&mut self.scratch.chosen, start, budget.looks, |_| 1);
        self.scratch.outboxes.iter_mut().for_each(|outbox| outbox.looks.checks.clear());
        self.pass(gather);
        let cost = |slot: usize| self.scratch.outboxes[slot / LANES].looks.looks[slot % LANES].cost;
        let by_casts = schedule::ration(&mut self.scratch.chosen, start, budget.casts, cost);
        self.state.next_look = by_casts.or(by_looks).unwrap_or(start);
        let looks = schedule::count(&self.scratch.chosen);
        (self.scratch.stats.looks, self.scratch.stats.looks_deferred) = (looks, due - looks);
        self.make_batch(false);
    }

    pub(super) fn make_batch(&mut self, is_second: bool) {
        let Self { library, space, state, scratch, .. } = self;
        let batch = &mut scratch.looks;
        batch.asked.clear();
        for (page, (outbox, chosen)) in scratch.outboxes.iter().zip(&scratch.chosen).enumerate() {
            for lane in bits(*chosen) {
                let (look, me) = (&outbox.looks.looks[lane], &state.bodies[page * LANES + lane]);
                let senses = &library.0.agents[usize::from(look.def)].senses;
                let Some(sight) = &senses.sight else { continue };
                let eye = me.eye(senses.eye);
                for at in look.checks.clone().filter(|at| outbox.looks.checks[*at].sight == Sight::Blocked) {
                    let other = &state.bodies[outbox.looks.checks[at].other.slot()];
                    for point in if is_second { 1..sight.points.len() } else { 0..1 } {
                        let ray = Cast::ray(space.point_out(eye), space.point_out(sight.points[point].on(other, eye)));
                        scratch.casts.push(Cast {
                            layers: sight.layers,
                            any_hit: true,
                            ignore: [me.entity, other.entity],
                            ..ray
                        });
                        batch.asked.push((page as u32, at as u32, point as u8));
                    }
                }
            }
        }
        scratch.stats.casts += scratch.casts.len() as u32;
    }

    /// Takes a batch's hits.
    pub(super) fn answer_looks(&mut self, hits: &[Option<Hit>]) {
        for ((page, at, point), hit) in self.scratch.looks.asked.drain(..).zip(hits) {
            let check = &mut self.scratch.outboxes[page as usize].looks.checks[at as usize];
            if hit.is_none() && check.sight == Sight::Blocked {
                (check.sight, check.point) = (Sight::Visible, point);
            }
        }
    }

    pub(super) fn finish_looks(&mut self) {
        self.pass(see);
    }
}

fn gather(turn: &mut Turn<'_>) {
    let Context { agent, def, view, .. } = &turn.cx;
    let PageLooks { looks, checks } = turn.looks;
    let first = checks.len();
    looks[turn.lane] = Look { def: agent.def, checks: first..first, cursor: 0, cost: 0 };
    let Some(sight) = def.senses.sight.as_ref().filter(|_| !agent.halted) else { return };
    let facing = if sight.follows_aim { agent.aim.barrel(view.me).forward } else { view.me.facing };
    let cursor = agent.memory.look(sight, facing, turn.crowd.grid, &agent.senses(def), view, checks);
    let open = checks[first..].iter().filter(|check| check.sight == Sight::Blocked).count();
    looks[turn.lane] =
        Look { def: agent.def, checks: first..checks.len(), cursor, cost: (open * sight.points.len()) as u32 };
}

fn see(turn: &mut Turn<'_>) {
    let Context { agent, def, view, .. } = &mut turn.cx;
    let Some(sight) = def.senses.sight.as_ref().filter(|_| !agent.halted) else {
        return turn.schedule(Work::Look, Tick::NEVER);
    };
    let (look, next) = (&turn.looks.looks[turn.lane], view.next_beat(sight.rate));
    let checks = &turn.looks.checks[look.checks.clone()];
    if !checks.is_empty() {
        agent.sense(def, view, |memory, senses, view| memory.see(sight, checks, look.cursor, senses, view));
        turn.schedule_upkeep();
        super::tips::share(turn);
    }
    turn.schedule(Work::Look, next);
}
