//! Assigns a squad's roles, the first role first, each to the members who score best for it.
//!
//! A holder keeps its role while its score is above zero. Only a newcomer to the bidding can take it, so roles do not change
//! hands as scores drift. A vacancy goes to the best of those who have no earlier role.

use super::{Buffers, Shared, Teammate};
use crate::base::id::Name;
use crate::schedule::Step;

/// How many times a second roles are gone over. More fills a vacancy sooner, and costs more.
const REVIEW_RATE: f32 = 5.0;

/// One agent's bid for one role.
#[derive(Clone, Debug)]
pub(super) struct Bid {
    /// The squad's index, or for one who is in none, its slot.
    squad: Result<u16, u32>,
    /// The earliest place that the role has in any list of the squad's.
    rank: usize,
    name: Name,
    /// Whether the agent holds the role or is a newcomer, and so comes before the rest.
    has_claim: bool,
    score: f32,
    count: u32,
    slot: u32,
    /// The index among the agent's bids.
    index: usize,
}

#[derive(Debug, Default)]
pub(super) struct Casting {
    bids: Vec<Bid>,
    /// The slots that have been given a role, each with the index of its bid, in order.
    assigned: Vec<(u32, usize)>,
}

pub(crate) fn assign_roles<A: Teammate>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let bidders = || {
        shared.holders.iter().filter_map(|slot| Some((*slot, step.agent(*slot as usize).holdings().roles.as_deref()?)))
    };
    let is_due = step.world.tick.0.is_multiple_of(step.world.rate.period(REVIEW_RATE));
    if !is_due && !bidders().any(|(_, roles)| roles.is_new) {
        return;
    }
    let casting = &mut buffers.casting;
    casting.bids.clear();
    for (slot, roles) in bidders() {
        let squad = step.world.bodies[slot as usize].squad.ok_or(slot);
        casting.bids.extend(roles.bids.iter().enumerate().map(|(index, bid)| Bid {
            squad,
            rank: index,
            name: bid.name.clone(),
            has_claim: roles.is_new || roles.held == Some(index),
            score: bid.score,
            count: bid.count,
            slot,
            index,
        }));
    }
    casting.cast();
    for slot in shared.holders.iter().copied() {
        let held = casting.find(slot).ok().map(|at| casting.assigned[at].1);
        if step.agent(slot as usize).holdings().roles.as_ref().is_none_or(|roles| roles.held == held && !roles.is_new) {
            continue;
        }
        step.update(slot as usize, |update| {
            if let Some(roles) = &mut update.agent.holdings_mut().roles {
                roles.held = held;
                roles.is_new = false;
            }
            update.view.pending.wakes_brain = true;
        });
    }
}

impl Casting {
    fn find(&self, slot: u32) -> Result<usize, usize> {
        self.assigned.binary_search_by_key(&slot, |(slot, _)| *slot)
    }

    fn cast(&mut self) {
        let is_same_role = |a: &Bid, b: &Bid| a.squad == b.squad && a.name == b.name;
        let mut bids = std::mem::take(&mut self.bids);
        bids.sort_unstable_by(|a, b| (a.squad, &a.name, a.rank).cmp(&(b.squad, &b.name, b.rank)));
        for rivals in bids.chunk_by_mut(is_same_role) {
            let rank = rivals[0].rank;
            rivals.iter_mut().for_each(|bid| bid.rank = rank);
        }
        bids.sort_unstable_by(|a, b| {
            let by_role = (a.squad, a.rank, &a.name, !a.has_claim).cmp(&(b.squad, b.rank, &b.name, !b.has_claim));
            by_role.then(b.score.total_cmp(&a.score)).then(a.slot.cmp(&b.slot))
        });
        self.assigned.clear();
        for rivals in bids.chunk_by(is_same_role) {
            let mut taken = 0;
            for bid in rivals.iter().filter(|bid| bid.score > 0.0) {
                if let Err(at) = self.find(bid.slot)
                    && taken < bid.count
                {
                    self.assigned.insert(at, (bid.slot, bid.index));
                    taken += 1;
                }
            }
        }
        self.bids = bids;
    }
}
