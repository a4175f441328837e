//! Agents sit in pages of 64, with their timers beside them, so that a sleeping agent's memory is never read.

use serde::{Deserialize, Serialize};

use super::timers::Timers;
use super::{PAGE_SIZE, Work};
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Page<A> {
    pub(super) agents: Vec<A>,
    pub(super) timers: Timers,
}

/// Every agent, by slot.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pages<A>(pub(super) Vec<Page<A>>);

impl<A> Default for Pages<A> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<A> Pages<A> {
    /// How many actors there is room for.
    pub(crate) fn slots(&self) -> usize {
        self.0.len() * PAGE_SIZE
    }

    #[inline]
    pub(crate) fn agent(&self, slot: usize) -> &A {
        &self.0[slot / PAGE_SIZE].agents[slot % PAGE_SIZE]
    }

    #[inline]
    pub(crate) fn agent_mut(&mut self, slot: usize) -> &mut A {
        &mut self.0[slot / PAGE_SIZE].agents[slot % PAGE_SIZE]
    }

    #[inline]
    pub(crate) fn agent_and_timers(&mut self, slot: usize) -> (&mut A, AgentTimers<'_>) {
        let Page { agents, timers } = &mut self.0[slot / PAGE_SIZE];
        let index = slot % PAGE_SIZE;
        (&mut agents[index], AgentTimers { page: timers, index })
    }

    #[inline]
    pub(crate) fn timers(&mut self, slot: usize) -> AgentTimers<'_> {
        AgentTimers { page: &mut self.0[slot / PAGE_SIZE].timers, index: slot % PAGE_SIZE }
    }

    /// Makes an agent's work due at the next chance.
    pub(crate) fn wake(&mut self, work: Work, slot: usize) {
        self.timers(slot).wake(work);
    }

    /// The same, if the agent has such work to come at all.
    #[inline]
    pub(crate) fn hasten(&mut self, work: Work, slot: usize) {
        let mut timers = self.timers(slot);
        if timers.page.is_set(work, timers.index) {
            timers.wake(work);
        }
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut A> {
        self.0.iter_mut().flat_map(|page| &mut page.agents)
    }

    /// Puts an agent in a slot that is in use, or in the one after the last.
    pub(crate) fn insert(&mut self, slot: usize, agent: A) {
        if slot / PAGE_SIZE == self.0.len() {
            self.0.push(Page { agents: Vec::new(), timers: Timers::default() });
        }
        let agents = &mut self.0[slot / PAGE_SIZE].agents;
        debug_assert!(slot % PAGE_SIZE <= agents.len());
        if let Some(old) = agents.get_mut(slot % PAGE_SIZE) {
            *old = agent;
        } else {
            agents.reserve_exact(PAGE_SIZE - agents.len());
            agents.push(agent);
        }
    }

    /// Checks that it has this many slots, and no timer beyond them.
    pub(crate) fn validate(&self, slots: usize) -> Checked {
        require(self.0.len() == slots.div_ceil(PAGE_SIZE), "its tables differ in length")?;
        for (index, page) in self.0.iter().enumerate() {
            require(page.agents.len() == PAGE_SIZE.min(slots - index * PAGE_SIZE), "its tables differ in length")?;
            let mut timers = page.timers.clone();
            for work in Work::ALL {
                let ever_due = timers.due(work, Tick(Tick::NEVER.0 - 1), true);
                let in_use = (u64::BITS - ever_due.leading_zeros()) as usize;
                require(in_use <= page.agents.len(), "a timer is set for an actor that is not there")?;
            }
        }
        Ok(())
    }
}

/// One agent's timers, on the step's clock.
pub(crate) struct AgentTimers<'a> {
    pub(super) page: &'a mut Timers,
    pub(super) index: usize,
}

impl AgentTimers<'_> {
    #[inline]
    pub(crate) fn set(&mut self, work: Work, tick: Tick) {
        self.page.set(work, self.index, tick);
    }

    /// Makes the work due at the next chance.
    #[inline]
    pub(crate) fn wake(&mut self, work: Work) {
        self.page.wake(work, self.index);
    }

    /// Whether the brain has been woken since this was last asked, as against only being due.
    #[inline]
    pub(crate) fn take_woken(&mut self) -> bool {
        self.page.take_woken(self.index)
    }

    #[inline]
    pub(crate) fn set_distant(&mut self, is_distant: bool) {
        self.page.set_distant(self.index, is_distant);
    }
}
