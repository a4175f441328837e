//! The casts that a pass has asked for, and their answers for the pass after it.

use super::{Cast, Hit};

#[derive(Debug, Default)]
pub(crate) struct CastQueue {
    /// The batch that the step is waiting on.
    pub(crate) asked: Vec<Cast>,
    /// For each cast of the last pass, whether something stopped it. No pass reads more than that of a hit.
    pub(crate) stopped: Vec<bool>,
}

impl CastQueue {
    /// Takes the answers to `asked`.
    pub(crate) fn answer(&mut self, hits: &[Option<Hit>]) {
        debug_assert_eq!(hits.len(), self.asked.len());
        self.stopped.clear();
        self.stopped.extend(hits.iter().map(Option::is_some));
        self.asked.clear();
    }
}
