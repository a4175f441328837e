//! Who has work on this tick, how much of it fits in the budget, and how a pass updates those agents.

mod budget;
mod clock;
mod page;
pub(crate) mod selection;
mod step;
mod timers;
mod update;

pub use budget::{Budget, Stats};
pub(crate) use clock::Clock;
pub(crate) use page::{AgentTimers, Pages};
pub(crate) use step::{Band, Buffers, Step};
pub(crate) use timers::{PAGE_SIZE, Work};
pub(crate) use update::{Prefetch, Scheduled, Update};
