//! How much work a step may do, and how much it did.

use serde::{Deserialize, Serialize};

/// The most work that one step may do. Work that does not fit waits its turn, and at least one agent is always
/// served, so none starves. A lower limit evens out the step's time and makes agents slower to react.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Budget {
    pub(crate) looks: u32,
    pub(crate) casts: u32,
    pub(crate) thinks: u32,
    pub(crate) candidates: u32,
    pub(crate) path_nodes: u32,
    pub(crate) tiles: u32,
    pub(crate) searchers: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            looks: u32::MAX,
            casts: u32::MAX,
            thinks: u32::MAX,
            candidates: 1200,
            path_nodes: 4000,
            tiles: 1,
            searchers: 4,
        }
    }
}

impl Budget {
    /// How many agents may look.
    pub fn looks(self, looks: u32) -> Self {
        Self { looks, ..self }
    }

    /// How many casts the looks may need, if every point that they check is hidden.
    pub fn casts(self, casts: u32) -> Self {
        Self { casts, ..self }
    }

    /// How many agents may think.
    pub fn thinks(self, thinks: u32) -> Self {
        Self { thinks, ..self }
    }

    /// How many candidates position queries may make. The default is 1,200, which is half a millisecond or so.
    pub fn candidates(self, candidates: u32) -> Self {
        Self { candidates, ..self }
    }

    /// After how many search nodes no more paths are started. The default is 4,000, which is half a millisecond or so.
    pub fn path_nodes(self, path_nodes: u32) -> Self {
        Self { path_nodes, ..self }
    }

    /// How many tiles, and as many blocks of air, are rebuilt after a change. A tile takes about 0.2 ms, or 1 ms with generated links, or a few
    /// if it must be baked. The default is 1. With 0, that is left to the game.
    pub fn tiles(self, tiles: u32) -> Self {
        Self { tiles, ..self }
    }

    /// How many searchers may look over their squad's picture, with up to 96 casts each. The default is 4, which is five looks a
    /// second for 48 searchers at 60 ticks a second.
    pub fn searchers(self, searchers: u32) -> Self {
        Self { searchers, ..self }
    }
}

/// The work of the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Agents that looked.
    pub looks: u32,
    /// Agents that were due to look, and that the budget put off.
    pub looks_deferred: u32,
    /// Casts that were sent to the host.
    pub casts: u32,
    /// Agents that thought.
    pub thinks: u32,
    /// Agents that were due to think, and that the budget put off.
    pub thinks_deferred: u32,
    /// Position queries that were run.
    pub queries: u32,
    /// Agents that had a query, and that the budget put off.
    pub queries_deferred: u32,
    /// Paths that were searched for.
    pub paths: u32,
    /// Agents that wanted a path, and that the budget put off.
    pub paths_deferred: u32,
    /// Tiles that are still to be rebuilt.
    pub tiles_deferred: u32,
    /// Agents that worked out a velocity.
    pub moves: u32,
    /// Agents that turned their aim or worked their weapon.
    pub acts: u32,
    /// Times that a full memory dropped a contact or turned one away. `memory contacts=` sets its size.
    pub contacts_crowded_out: u32,
}
