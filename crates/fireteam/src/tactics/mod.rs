//! Turn-based team tactics on a map of tiles. Start at [`Battle`].

mod action;
mod battle;
mod doctrine;
mod driver;
mod field;
mod flood;
mod heat;
mod map;
mod read;
mod report;
mod resolve;
mod rules;
mod saves;
#[cfg(test)]
mod testing;
mod tickets;
mod validate;

pub use action::{Action, Choice, Outcome, Plan, Prompt, Reaction, Scored, Step};
pub use battle::{Battle, BattleDef};
pub(crate) use doctrine::Playbook;
use doctrine::{Doctrine, Weights};
pub use field::{Field, Posture, Unit, UnitId, UnitKind};
pub use heat::{Heat, HeatMap, Stance};
pub use map::{Ground, Map, MapError, Tile};
pub(crate) use read::playbook;
pub use rules::{Attack, Rules, StandardRules};
pub use tickets::{Subject, TicketRow};
