//! One agent's part in a pass.

use super::{AgentTimers, Clock, Work};
use crate::base::time::Tick;
use crate::host::View;

/// What the schedule needs of an agent.
///
/// Each feature extends this with a trait of its own, which lists the parts of an agent that the feature's passes may touch.
/// That keeps the features below `behavior::Agent`, which holds them all and is the only type that implements these.
pub(crate) trait Scheduled: Send + Sized {
    /// The definition of one kind of agent.
    type Def: Sync;
    /// The definitions that all kinds share.
    type Symbols: Sync;

    /// The index of its definition.
    fn def_index(&self) -> u16;

    fn clock(&self) -> &Clock;

    /// Whether a stun or death has stopped it.
    fn is_halted(&self) -> bool;

    /// Whether it is neither halted, paused nor asleep.
    #[inline]
    fn is_awake(&self) -> bool {
        !self.is_halted() && !self.clock().is_stopped()
    }

    /// Ends an update, whose events start at `first_event`. Returns whether the agent's tags, attributes or published keys have changed.
    fn finish_update(update: &mut Update<'_, Self>, first_event: usize) -> bool;
}

/// An agent that a pass may write, and the frozen world that it may read.
pub(crate) struct Update<'a, A: Scheduled> {
    pub(crate) agent: &'a mut A,
    pub(crate) def: &'a A::Def,
    pub(crate) symbols: &'a A::Symbols,
    pub(crate) view: View<'a>,
    pub(crate) timers: AgentTimers<'a>,
}

impl<A: Scheduled> Update<'_, A> {
    #[inline]
    pub(crate) fn slot(&self) -> usize {
        self.view.me.id.slot()
    }

    /// Sets a timer to a time on the agent's own clock.
    #[inline]
    pub(crate) fn schedule(&mut self, work: Work, tick: Tick) {
        self.timers.set(work, self.agent.clock().step_tick(tick));
    }
}

/// What a pass prefetches of the agents that it is coming to, since most of an update is waiting for memory.
pub(crate) trait Prefetch<A> {
    /// Prefetches parts of the agent itself.
    fn fields(agent: &A);

    /// Prefetches what those parts point to. It is called later than `fields`, since it reads them.
    fn heap(agent: &A);
}
