//! A set of agents, as a mask of 64 bits for each page, and how it is cut down to a budget.

use super::PAGE_SIZE;
use crate::base::math::bits;

pub(crate) fn contains(masks: &[u64], slot: usize) -> bool {
    masks[slot / PAGE_SIZE] >> (slot % PAGE_SIZE) & 1 != 0
}

pub(crate) fn count(masks: &[u64]) -> u32 {
    masks.iter().map(|mask| mask.count_ones()).sum()
}

pub(crate) fn slots(masks: &[u64]) -> impl Iterator<Item = usize> {
    masks.iter().enumerate().flat_map(|(page, mask)| bits(*mask).map(move |index| page * PAGE_SIZE + index))
}

/// The chosen slots, going round from `start`.
pub(crate) fn round_robin(masks: &[u64], start: u32) -> impl Iterator<Item = usize> {
    slots(masks)
        .skip_while(move |slot| *slot < start as usize)
        .chain(slots(masks).take_while(move |slot| *slot < start as usize))
}

/// Keeps the chosen slots, going round from `start`, until their costs pass the limit. The first is always kept.
/// Returns the first that was dropped, where the next round should start.
pub(crate) fn keep_within_budget(
    masks: &mut [u64],
    start: u32,
    limit: u32,
    cost: impl Fn(usize) -> u32,
) -> Option<u32> {
    if limit == u32::MAX || masks.is_empty() {
        return None;
    }
    let first_page = start as usize / PAGE_SIZE;
    let from_start = u64::MAX << (start as usize % PAGE_SIZE);
    let mut spent = None::<u32>;
    let mut dropped = None;
    // The first page comes twice: from `start` on, and at the end, up to `start`.
    for lap in 0..=masks.len() {
        let page = (first_page + lap) % masks.len();
        let part = if lap == 0 {
            from_start
        } else if lap == masks.len() {
            !from_start
        } else {
            u64::MAX
        };
        for index in bits(masks[page] & part) {
            let slot = page * PAGE_SIZE + index;
            if dropped.is_none() {
                let total = spent.unwrap_or(0).saturating_add(cost(slot));
                if spent.replace(total).is_none() || total <= limit {
                    continue;
                }
                dropped = Some(slot as u32);
            }
            masks[page] &= !(part & u64::MAX << index);
            break;
        }
    }
    dropped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    #[test]
    fn a_budget_keeps_the_longest_run_from_the_start_that_it_can_pay_for() {
        let mut rng = Rng::for_test();
        let mut below = |limit: u32| (rng.unit() * limit as f32) as u32;
        for _ in 0..300 {
            let mut masks = [(); 3].map(|()| (0..20).fold(0u64, |mask, _| mask | 1 << below(64)));
            let start = below(192);
            let limit = below(150);
            let cost = |slot: usize| 1 + slot as u32 % 5;

            let line = Vec::from_iter(round_robin(&masks, start));
            let is_affordable = |count: &usize| line[..*count].iter().map(|slot| cost(*slot)).sum::<u32>() <= limit;
            let kept = (1..=line.len()).rfind(is_affordable).unwrap_or(1);

            let dropped = keep_within_budget(&mut masks, start, limit, cost);
            assert_eq!(Vec::from_iter(round_robin(&masks, start)), line[..kept]);
            assert_eq!(dropped, line.get(kept).map(|slot| *slot as u32));
        }
    }

    #[test]
    fn nobody_starves_under_a_budget_of_nothing() {
        let due = [0b1010, 1 << 63];
        let mut start = 0;
        let mut served = Vec::new();
        for _ in 0..6 {
            let mut masks = due;
            start = keep_within_budget(&mut masks, start, 0, |_| 1).unwrap();
            served.extend(slots(&masks));
        }
        assert_eq!(served, [1, 3, 127, 1, 3, 127]);
    }
}
