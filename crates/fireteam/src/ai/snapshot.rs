//! Copying, restoring and hashing the state.

use std::fmt;

use super::Ai;
use super::state::State;
use crate::base::error::Error;
use crate::base::hash::hash;

/// A copy, in memory, of all that affects an [`Ai`]'s future, for rollback.
#[derive(Clone)]
pub struct Snapshot {
    state: State,
    setting: u64,
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.state.tick.0).finish_non_exhaustive()
    }
}

impl Ai {
    /// A hash of all that affects the future. Two AIs that were given the same definitions, calls and hits have the
    /// same hash, on any machine and any number of threads.
    pub fn state_hash(&self) -> u64 {
        hash(&self.state)
    }

    /// Copies the state, with whatever the game has said since the last step.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.check_between_steps()?;
        Ok(Snapshot { state: self.state.clone(), setting: self.setting() })
    }

    /// Goes back, or forward, to a snapshot of this AI or of one that was made the same way.
    ///
    /// Handles are as they were then. The last step's events are dropped, as is a step that is waiting for hits.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.setting != self.setting() {
            return Err(Error::ForeignSnapshot);
        }
        self.note_navigation_edits();
        let navigation = self.state.navigation.0.take();
        self.state.clone_from(&snapshot.state);
        self.scratch.reset();
        self.note_state(navigation.as_deref());
        Ok(())
    }

    /// A hash of what the state takes for granted.
    fn setting(&self) -> u64 {
        hash(&(self.library.0.fingerprint, self.space, self.rate.0))
    }
}
