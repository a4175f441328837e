//! Grants tokens: by priority, and then in order of waiting. None is taken from an agent that is in mid-attack.

use serde::{Deserialize, Serialize};

use super::holdings::Stage;
use super::{Buffers, Shared, Teammate, Terms};
use crate::base::hash::hash;
use crate::base::id::{ActorId, Name};
use crate::base::time::Tick;
use crate::host::{Team, View};
use crate::schedule::Step;

/// The seconds for which a token is safe from a higher priority. With less, two whose priorities keep crossing both dither.
const LEAST_HOLD: f32 = 1.0;

/// Who shares one pool of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PoolScope {
    /// Those of a team who would attack one actor.
    Target,
    Squad,
    Team,
}

/// A number, or the name of a tuning number of whoever asks.
#[derive(Debug)]
pub(crate) enum Amount {
    Number(f32),
    Tuning(Name),
}

#[derive(Debug)]
pub(crate) struct PoolDef {
    pub(crate) name: Name,
    pub(crate) scope: PoolScope,
    pub(crate) size: Amount,
    /// In seconds.
    pub(crate) cooldown: Amount,
}

/// One pool of tokens.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PoolKey {
    pub(super) subject: u64,
    pub(super) team: Team,
    pub(super) pool: Name,
}

impl PoolDef {
    /// The pool that an agent draws on. One who is in no squad has a squad's pool to itself.
    pub(crate) fn key(&self, about: Option<ActorId>, view: &View<'_>) -> Option<PoolKey> {
        let subject = match (self.scope, view.me.squad) {
            (PoolScope::Target, _) => view.world.living(about?)?.id.to_bits(),
            (PoolScope::Squad, Some(squad)) => hash(&view.world.squads[usize::from(squad)].name),
            (PoolScope::Squad, None) => view.me.id.to_bits(),
            (PoolScope::Team, _) => 0,
        };
        Some(PoolKey { subject, team: view.me.team, pool: self.name.clone() })
    }
}

/// A place in the queue for one pool.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    key: PoolKey,
    terms: Terms,
    since: Tick,
    slot: u32,
    /// The index among the agent's requests.
    request: usize,
    was_held: bool,
    is_held: bool,
    is_attacking: bool,
    is_paused: bool,
}

impl Shared {
    /// How many of a pool's tokens were held or cooling at the end of the last step.
    pub(crate) fn tokens_in_use(&self, key: &PoolKey) -> u32 {
        self.tokens_held.iter().chain(self.cooling.iter().map(|(key, _)| key)).filter(|own| *own == key).count() as u32
    }
}

pub(crate) fn assign_tokens<A: Teammate>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let now = step.world.tick;
    let queue = &mut buffers.token_queue;
    queue.clear();
    shared.holders.retain(|slot| step.agent(*slot as usize).has_holdings());
    for slot in shared.holders.iter().copied() {
        collect_returns(step, slot as usize, &mut shared.cooling);
        let agent = step.agent(slot as usize);
        queue.extend(agent.holdings().tokens.iter().enumerate().map(|(index, request)| Entry {
            key: request.key.clone(),
            terms: request.terms,
            since: request.since,
            slot,
            request: index,
            was_held: request.is_held(),
            is_held: request.is_held(),
            is_attacking: agent.is_attacking(),
            is_paused: agent.clock().is_stopped(),
        }));
    }
    shared.cooling.retain(|(_, until)| now < *until);
    queue.sort_unstable_by(|a, b| {
        let rank = |entry: &Entry| (entry.since, entry.slot, entry.request);
        a.key.cmp(&b.key).then(b.terms.priority.total_cmp(&a.terms.priority)).then(rank(a).cmp(&rank(b)))
    });
    for rivals in queue.chunk_by_mut(|a, b| a.key == b.key) {
        share_out(rivals, &mut shared.cooling, now, step.world.rate.ticks(LEAST_HOLD));
    }
    shared.tokens_held.clear();
    shared.tokens_held.extend(queue.iter().filter(|entry| entry.is_held).map(|entry| entry.key.clone()));
    for entry in queue.iter().filter(|entry| entry.is_held != entry.was_held) {
        step.update(entry.slot as usize, |update| {
            let stage = if entry.is_held { Stage::Held } else { Stage::Waiting };
            update.agent.holdings_mut().tokens[entry.request].set_stage(stage, &mut update.view);
            if !entry.is_held {
                update.agent.hold_fire(&update.view);
            }
        });
    }
}

/// Starts the cooldowns of the tokens that an agent has finished with.
fn collect_returns<A: Teammate>(step: &mut Step<'_, A>, slot: usize, cooling: &mut Vec<(PoolKey, Tick)>) {
    let agent = step.agent(slot);
    let is_attacking = agent.is_attacking();
    let is_over = |stage: Stage| stage == Stage::Returned || stage == Stage::Finishing && !is_attacking;
    if !agent.holdings().tokens.iter().any(|request| is_over(request.stage)) {
        return;
    }
    step.update(slot, |update| {
        update.agent.holdings_mut().tokens.retain_mut(|request| {
            if !is_over(request.stage) {
                return true;
            }
            request.set_stage(Stage::Returned, &mut update.view);
            cooling.push((request.key.clone(), update.view.world.tick.plus(request.terms.cooldown)));
            false
        });
    });
}

/// Settles who holds one pool's tokens. The entries are in order of their claims, best first.
fn share_out(rivals: &mut [Entry], cooling: &mut Vec<(PoolKey, Tick)>, now: Tick, least_hold: u32) {
    let mut held = rivals.iter().filter(|entry| entry.is_held).count() as u32;
    // The pool may have shrunk.
    for holder in rivals.iter_mut().rev().filter(|entry| entry.is_held && !entry.is_attacking) {
        if held > holder.terms.size {
            holder.is_held = false;
            held -= 1;
        }
    }
    let mut resting = cooling.iter().filter(|(key, _)| *key == rivals[0].key).count() as u32;
    let mut spoken_for = 0;
    for at in 0..rivals.len() {
        let Entry { terms, was_held, is_paused, .. } = rivals[at];
        if was_held || is_paused {
            continue;
        }
        if held + resting >= terms.size && spoken_for >= resting {
            let gives_way = |holder: &&mut Entry| {
                let time = now.since(holder.since);
                let is_outranked = holder.terms.priority < terms.priority && time >= least_hold;
                let has_had_turn = holder.terms.priority <= terms.priority && time >= holder.terms.turn;
                holder.was_held
                    && holder.is_held
                    && !holder.is_attacking
                    && (is_outranked || has_had_turn || holder.is_paused)
            };
            let holder = rivals.iter_mut().rev().find(gives_way).filter(|_| held + resting == terms.size);
            let Some(holder) = holder else { return };
            holder.is_held = false;
            held -= 1;
            if holder.terms.cooldown > 0 {
                cooling.push((holder.key.clone(), now.plus(holder.terms.cooldown)));
                resting += 1;
            }
        }
        if held + resting < terms.size {
            rivals[at].is_held = true;
            held += 1;
        } else {
            spoken_for += 1;
        }
    }
}
