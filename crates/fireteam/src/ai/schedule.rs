//! When each agent next has work, and who gets a turn when there is too much.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::math::bits;
use crate::base::time::Tick;

/// How many slots a page has: one for each bit of a mask.
pub(super) const LANES: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Work {
    /// Effects, stuns and memories that run out.
    Upkeep,
    Look,
    Think,
    Query,
    Path,
    Move,
    Act,
}

impl Work {
    pub(super) const ALL: [Self; 7] =
        [Self::Upkeep, Self::Look, Self::Think, Self::Query, Self::Path, Self::Move, Self::Act];
}

/// One page's timers, on the step's clock. They sit apart from the agents, so one that sleeps is never touched.
#[derive(Clone, Debug)]
pub(super) struct Timers {
    due: [[Tick; LANES]; Work::ALL.len()],
    /// No timer of each kind is earlier than this.
    earliest: [Tick; Work::ALL.len()],
    paused: u64,
    /// The lanes that have turns only on the page's beat.
    distant: u64,
    /// The lanes that have been woken to think, and are not just due.
    wakes_brain: u64,
}

impl Default for Timers {
    fn default() -> Self {
        Self { due: [[Tick::NEVER; LANES]; _], earliest: [Tick::NEVER; _], paused: 0, distant: 0, wakes_brain: 0 }
    }
}

impl Serialize for Timers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.due.as_flattened(), self.paused, self.wakes_brain, self.distant).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Timers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (due, paused, wakes_brain, distant): (Vec<Tick>, u64, u64, u64) = Deserialize::deserialize(deserializer)?;
        let due = due.as_chunks().0.try_into().map_err(D::Error::custom)?;
        Ok(Self { due, earliest: [Tick::default(); _], paused, distant, wakes_brain })
    }
}

impl Timers {
    pub(super) fn set(&mut self, work: Work, lane: usize, tick: Tick) {
        self.due[work as usize][lane] = tick;
        self.earliest[work as usize] = self.earliest[work as usize].min(tick);
    }

    /// Makes the work due at the next chance.
    pub(super) fn wake(&mut self, work: Work, lane: usize) {
        self.set(work, lane, Tick::default());
        self.wakes_brain |= u64::from(matches!(work, Work::Think)) << lane;
    }

    pub(super) fn take_news(&mut self, lane: usize) -> bool {
        let had_news = self.wakes_brain >> lane & 1 != 0;
        self.wakes_brain &= !(1 << lane);
        had_news
    }

    pub(super) fn pause(&mut self, lane: usize) {
        self.paused |= 1 << lane;
    }

    pub(super) fn resume(&mut self, lane: usize, after_ticks: u32) {
        self.paused &= !(1 << lane);
        self.due.iter_mut().for_each(|due| due[lane] = due[lane].plus(after_ticks));
    }

    pub(super) fn set_distant(&mut self, lane: usize, is_distant: bool) {
        self.distant = self.distant & !(1 << lane) | u64::from(is_distant) << lane;
    }

    /// The lanes whose work is due. `is_staggered_tick` is whether the distant ones have a turn.
    pub(super) fn due(&mut self, work: Work, now: Tick, is_staggered_tick: bool) -> u64 {
        let is_regular = matches!(work, Work::Look | Work::Think | Work::Move | Work::Act);
        let open = !(self.paused | if is_regular && !is_staggered_tick { self.distant } else { 0 });
        let (due, earliest) = (&self.due[work as usize], &mut self.earliest[work as usize]);
        if *earliest > now || open == 0 {
            return 0;
        }
        // A byte for each lane, then eight bytes to eight bits by one multiplication: both vectorise well.
        let flags: [u8; LANES] = std::array::from_fn(|lane| u8::from(due[lane] <= now));
        let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mask = flags.as_chunks::<8>().0.iter().rfold(0, |mask, eight| mask << 8 | packed(eight));
        if mask == 0 {
            *earliest = due.iter().copied().min().unwrap_or(Tick::NEVER);
        }
        mask & open
    }
}

pub(super) fn count(masks: &[u64]) -> u32 {
    masks.iter().map(|mask| mask.count_ones()).sum()
}

pub(super) fn slots(masks: &[u64]) -> impl Iterator<Item = usize> {
    masks.iter().enumerate().flat_map(|(page, mask)| bits(*mask).map(move |lane| page * LANES + lane))
}

/// The chosen slots, going round from `start`.
pub(super) fn round(masks: &[u64], start: u32) -> impl Iterator<Item = usize> {
    slots(masks)
        .skip_while(move |slot| *slot < start as usize)
        .chain(slots(masks).take_while(move |slot| *slot < start as usize))
}

/// Keeps the chosen slots, going round from `start`, until their costs pass the limit. The first is always kept.
/// Returns the first that was dropped, where the next round should start.
pub(super) fn ration(masks: &mut [u64], start: u32, limit: u32, cost: impl Fn(usize) -> u32) -> Option<u32> {
    if limit == u32::MAX || masks.is_empty() {
        return None;
    }
    let (first_page, from_start) = (start as usize / LANES, u64::MAX << (start as usize % LANES));
    let (mut spent, mut dropped) = (None::<u32>, None);
    for turn in 0..=masks.len() {
        let page = (first_page + turn) % masks.len();
        let part = if turn == 0 {
            from_start
        } else if turn == masks.len() {
            !from_start
        } else {
            u64::MAX
        };
        for lane in bits(masks[page] & part) {
            let slot = page * LANES + lane;
            if dropped.is_none() {
                let total = spent.unwrap_or(0).saturating_add(cost(slot));
                if spent.replace(total).is_none() || total <= limit {
                    continue;
                }
                dropped = Some(slot as u32);
            }
            masks[page] &= !(part & u64::MAX << lane);
            break;
        }
    }
    dropped
}
