//! Grants permits to attack, in order of waiting. While anyone waits, a holder whose time is up goes to the back.

use super::reservations::Permit;
use super::{Buffers, Shared, Teammate};
use crate::base::id::ActorId;
use crate::base::time::Tick;
use crate::host::{Body, Team};
use crate::schedule::Step;

/// A place in the queue for one team's permits on one target. Holders sort first, and then those who have been there longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Waiter {
    team: Team,
    target: ActorId,
    is_waiting: bool,
    since: Tick,
    slot: u32,
    most: u32,
    hold_ticks: u32,
    /// One who is paused keeps its place, and holds nobody up.
    is_paused: bool,
    /// A holder who is in mid-attack keeps its permit until that is over.
    is_attacking: bool,
}

pub(crate) fn assign_permits<A: Teammate>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    if !shared.is_in_use {
        return;
    }
    let permits =
        shared.table.iter().zip(step.world.bodies).filter_map(|(copy, body)| Some((copy.permit.as_ref()?, body)));
    let waiter = |(permit, body): (&Permit, &Body)| Waiter {
        team: body.team,
        target: permit.target,
        is_waiting: !permit.is_held,
        since: permit.since,
        slot: body.id.index,
        most: permit.most,
        hold_ticks: permit.hold_ticks,
        is_paused: !permit.is_held && step.agent(body.id.slot()).clock().is_stopped(),
        is_attacking: permit.is_held
            && step.agent(body.id.slot()).is_attacking()
            && !step.agent(body.id.slot()).clock().is_stopped(),
    };
    let queue = &mut buffers.permit_queue;
    queue.clear();
    // Holders matter only to those who have a cap.
    let mut is_capped = false;
    for (permit, body) in permits.clone() {
        is_capped |= permit.most != u32::MAX;
        if !permit.is_held {
            queue.push(waiter((permit, body)));
        }
    }
    if is_capped {
        queue.extend(permits.filter(|(permit, _)| permit.is_held).map(waiter));
    }
    queue.sort_unstable();

    let now = step.world.tick;
    for rivals in queue.chunk_by(|a, b| a.team == b.team && a.target == b.target) {
        rotate(rivals, now, |slot, is_held| {
            step.update(slot as usize, |update| {
                update.agent.reservations_mut().set_permit_held(is_held, &mut update.view);
                if !is_held {
                    update.agent.hold_fire(&update.view);
                }
            });
        });
    }
}

/// Moves one sorted queue on, and tells `set_held` of each slot that gains or loses its permit.
fn rotate(queue: &[Waiter], now: Tick, mut set_held: impl FnMut(u32, bool)) {
    let (holders, waiters) = queue.split_at(queue.partition_point(|waiter| !waiter.is_waiting));
    let mut held = holders.len() as u32;
    let mut holders = holders.iter().filter(|holder| !holder.is_attacking).peekable();
    // The cap may have been lowered.
    while let Some(holder) = holders.next_if(|holder| held > holder.most) {
        set_held(holder.slot, false);
        held -= 1;
    }
    for waiter in waiters {
        while let Some(holder) =
            holders.next_if(|holder| held >= waiter.most && now.since(holder.since) >= holder.hold_ticks)
        {
            set_held(holder.slot, false);
            held -= 1;
        }
        if held < waiter.most && !waiter.is_paused {
            set_held(waiter.slot, true);
            held += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waiter(slot: u32, most: u32) -> Waiter {
        let target = ActorId::from_bits(1);
        Waiter {
            team: Team(0),
            target,
            is_waiting: true,
            since: Tick(0),
            slot,
            most,
            hold_ticks: 10,
            is_paused: false,
            is_attacking: false,
        }
    }

    /// Who holds a permit after each of these ticks.
    fn holders(mut all: Vec<Waiter>, ticks: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
        let after = |tick| {
            let mut queue = all.clone();
            queue.sort_unstable();
            rotate(&queue, Tick(tick), |slot, is_held| {
                all[slot as usize].is_waiting = !is_held;
                all[slot as usize].since = Tick(tick);
            });
            all.iter().filter(|waiter| !waiter.is_waiting).map(|waiter| waiter.slot).collect()
        };
        ticks.map(after).collect()
    }

    #[test]
    fn permits_go_round_within_the_cap_and_only_when_a_holders_time_is_up() {
        let all = (0..5).map(|slot| waiter(slot, 2)).collect();
        assert_eq!(holders(all, [1, 10, 11, 21].into_iter()), [[0, 1], [0, 1], [2, 3], [0, 4]]);
    }

    #[test]
    fn a_paused_waiter_is_passed_over_and_a_lowered_cap_takes_a_permit_back() {
        assert_eq!(holders(vec![Waiter { is_paused: true, ..waiter(0, 1) }, waiter(1, 1)], 1..2), [[1]]);
        let over_the_cap = (0..2).map(|slot| Waiter { is_waiting: false, ..waiter(slot, 1) }).collect();
        assert_eq!(holders(over_the_cap, 1..2), [[1]]);
    }
}
