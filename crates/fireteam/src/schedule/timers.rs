//! When each agent next has work.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::time::Tick;

/// How many slots a page has: one for each bit of a mask.
pub(crate) const PAGE_SIZE: usize = 64;

/// The kinds of work that an agent has a timer for.
#[derive(Clone, Copy)]
pub(crate) enum Work {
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
    pub(crate) const ALL: [Self; 7] =
        [Self::Upkeep, Self::Look, Self::Think, Self::Query, Self::Path, Self::Move, Self::Act];
}

/// One page's timers, on the step's clock. They sit apart from the agents, so one that sleeps is never touched.
#[derive(Clone, Debug)]
pub(crate) struct Timers {
    due: [[Tick; PAGE_SIZE]; Work::ALL.len()],
    /// No timer of each kind is earlier than this.
    earliest: [Tick; Work::ALL.len()],
    /// A bit for each agent whose clock has stopped.
    paused: u64,
    /// A bit for each agent that is updated only on the page's ticks for distant agents.
    distant: u64,
    /// A bit for each agent that has been woken to think, and is not just due.
    woken: u64,
}

impl Default for Timers {
    fn default() -> Self {
        Self { due: [[Tick::NEVER; PAGE_SIZE]; _], earliest: [Tick::NEVER; _], paused: 0, distant: 0, woken: 0 }
    }
}

impl Serialize for Timers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.due.as_flattened(), self.paused, self.woken, self.distant).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Timers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (due, paused, woken, distant): (Vec<Tick>, u64, u64, u64) = Deserialize::deserialize(deserializer)?;
        let due = due.as_chunks().0.try_into().map_err(D::Error::custom)?;
        Ok(Self { due, earliest: [Tick::default(); _], paused, distant, woken })
    }
}

impl Timers {
    pub(crate) fn set(&mut self, work: Work, index: usize, tick: Tick) {
        self.due[work as usize][index] = tick;
        self.earliest[work as usize] = self.earliest[work as usize].min(tick);
    }

    pub(crate) fn is_set(&self, work: Work, index: usize) -> bool {
        self.due[work as usize][index] != Tick::NEVER
    }

    /// Makes the work due at the next chance.
    pub(crate) fn wake(&mut self, work: Work, index: usize) {
        self.set(work, index, Tick::default());
        self.woken |= u64::from(matches!(work, Work::Think)) << index;
    }

    pub(crate) fn take_woken(&mut self, index: usize) -> bool {
        let was_woken = self.woken >> index & 1 != 0;
        self.woken &= !(1 << index);
        was_woken
    }

    pub(crate) fn pause(&mut self, index: usize) {
        self.paused |= 1 << index;
    }

    pub(crate) fn resume(&mut self, index: usize, after_ticks: u32) {
        self.paused &= !(1 << index);
        self.due.iter_mut().for_each(|due| due[index] = due[index].plus(after_ticks));
    }

    pub(crate) fn set_distant(&mut self, index: usize, is_distant: bool) {
        self.distant = self.distant & !(1 << index) | u64::from(is_distant) << index;
    }

    /// A bit for each agent whose work is due.
    pub(crate) fn due(&mut self, work: Work, now: Tick, is_staggered_tick: bool) -> u64 {
        let is_regular = matches!(work, Work::Look | Work::Think | Work::Move | Work::Act);
        let open = !(self.paused | if is_regular && !is_staggered_tick { self.distant } else { 0 });
        let due = &self.due[work as usize];
        let earliest = &mut self.earliest[work as usize];
        if *earliest > now || open == 0 {
            return 0;
        }
        // A byte for each agent, then eight bytes to eight bits by one multiplication: both vectorise well.
        let flags: [u8; PAGE_SIZE] = std::array::from_fn(|index| u8::from(due[index] <= now));
        let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mask = flags.as_chunks::<8>().0.iter().rfold(0, |mask, eight| mask << 8 | packed(eight));
        if mask == 0 {
            *earliest = due.iter().copied().min().unwrap_or(Tick::NEVER);
        }
        mask & open
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_due_from_its_tick_on_and_a_pause_puts_it_off() {
        let mut timers = Timers::default();
        timers.set(Work::Look, 3, Tick(10));
        timers.set(Work::Look, 63, Tick(12));
        assert_eq!([9, 10, 12].map(|now| timers.due(Work::Look, Tick(now), true)), [0, 1 << 3, 1 << 3 | 1 << 63]);
        assert_eq!(timers.due(Work::Think, Tick(12), true), 0);

        timers.pause(3);
        assert_eq!(timers.due(Work::Look, Tick(11), true), 0);
        timers.resume(3, 5);
        timers.set(Work::Look, 63, Tick::NEVER);
        assert_eq!([14, 15].map(|now| timers.due(Work::Look, Tick(now), true)), [0, 1 << 3]);
    }

    #[test]
    fn a_distant_agent_waits_for_its_page_except_for_upkeep() {
        let mut timers = Timers::default();
        timers.set_distant(5, true);
        timers.wake(Work::Think, 5);
        timers.wake(Work::Upkeep, 5);
        assert_eq!([false, true].map(|includes| timers.due(Work::Think, Tick(1), includes)), [0, 1 << 5]);
        assert_eq!(timers.due(Work::Upkeep, Tick(1), false), 1 << 5);
        assert!(timers.take_woken(5) && !timers.take_woken(5));
    }
}
