//! How much work a step may do, and how much it did.

use serde::{Deserialize, Serialize};

/// The defaults for each [`CROWD`] of actors. They take half a millisecond or so each.
const CANDIDATES: u32 = 1200;
const PATH_NODES: u32 = 4000;
const CROWD: usize = 1024;
/// Stands for a limit that is left at its default, which grows with the number of actors.
const GROWING: u32 = u32::MAX - 1;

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
            candidates: GROWING,
            path_nodes: GROWING,
            tiles: 1,
            searchers: 4,
        }
    }
}

impl Budget {
    /// The limits for a world that has had this many actors at once.
    pub(crate) fn for_actors(self, actors: usize) -> Self {
        let grown = |limit, each: u32| match limit {
            GROWING => (u64::from(each) * actors.max(CROWD) as u64 / CROWD as u64) as u32,
            _ => limit,
        };
        Self { candidates: grown(self.candidates, CANDIDATES), path_nodes: grown(self.path_nodes, PATH_NODES), ..self }
    }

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

    /// How many candidates position queries may make. The default is 1,200, which is half a millisecond or so. Beyond a thousand
    /// actors, it grows in step with them.
    pub fn candidates(self, candidates: u32) -> Self {
        Self { candidates, ..self }
    }

    /// After how many search nodes no more paths are started. The default is 4,000, which is half a millisecond or so.
    /// Beyond a thousand actors, it grows in step with them.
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

#[test]
fn only_a_default_limit_grows_with_the_actors() {
    let limits = |budget: Budget, actors| (budget.for_actors(actors).candidates, budget.for_actors(actors).path_nodes);
    assert_eq!(limits(Budget::default(), 5), (1200, 4000));
    assert_eq!(limits(Budget::default(), 10_240), (12_000, 40_000));
    assert_eq!(limits(Budget::default().candidates(1200), 10_240), (1200, 40_000));
}
