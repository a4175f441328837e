//! The public calls of an [`Ai`], by subject. Each that changes anything is a row of the table in `commands`.

mod actors;
mod ai;
mod brains;
mod clocks;
mod combat;
mod commands;
mod debugging;
mod decks;
mod moves;
mod notices;
mod questions;
mod recorder;
mod reports;
mod saves;
mod senses;
mod step;
mod tape;
mod ways;

pub use ai::{Ai, AiDef};
pub(crate) use commands::Command;
pub use notices::Notice;
pub use reports::{Intent, Upgrade};
pub use saves::Snapshot;
pub use step::StepStatus;
pub(crate) use tape::Tape;
