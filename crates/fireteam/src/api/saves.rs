//! Snapshots, saves and hot reload.

use std::fmt;

use fireteam_kdl::{LoadError, file_error};

use super::recorder::Recorder;
use super::{Ai, Command};
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::library::Library;
use crate::persist::{self, Patched, WithNavigation};
use crate::world::State;

/// A copy, in memory, of all that affects an [`Ai`]'s future, for rollback.
#[derive(Clone)]
pub struct Snapshot {
    state: State,
    context_hash: u64,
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
        hash(&self.engine().state)
    }

    /// Copies the state, with whatever the game has said since the last step.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.engine().check_between_steps()?;
        Ok(Snapshot { state: self.engine().state.clone(), context_hash: self.context_hash() })
    }

    /// Goes back, or forward, to a snapshot of this AI or of one that was made the same way.
    ///
    /// Handles are as they were then. The last step's events are dropped, as is a step that is waiting for hits.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.context_hash != self.context_hash() {
            return Err(Error::ForeignSnapshot);
        }
        self.with_recorder(Recorder::record_edits);
        let engine = self.engine_for_bulk_change();
        let navigation = engine.state.features.movement.navigation().cloned();
        engine.state.clone_from(&snapshot.state);
        engine.reset_scratch();
        self.with_recorder(|recorder, engine| {
            recorder.record_navigation_since(navigation.as_deref(), engine);
            recorder.record_state(engine);
        });
        Ok(())
    }

    /// A hash of the definitions, the space and the tick rate, which a state depends on but does not hold.
    fn context_hash(&self) -> u64 {
        hash(&(self.library().0.fingerprint, self.space(), self.tick_rate()))
    }

    /// All that affects the future, as the bytes of a file that later versions, of fireteam or of the game, can load. It has
    /// the changes to the navigation, but not the bake or the definitions.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.engine().check_between_steps()?;
        Ok(persist::save(self.engine(), WithNavigation::Yes))
    }

    /// Takes a save's state in place of its own. Give it its navigation first. `name` is what errors call the file.
    ///
    /// With the same definitions, bake and [`BEHAVIOUR_VERSION`](crate::BEHAVIOUR_VERSION), it goes on bit for bit. With other
    /// definitions it is patched as by [`reload`](Self::reload), and with another behaviour version every brain restarts.
    /// [`events`](Self::events) then has the aborts. Handles are always as they were. With another bake, links or devices, those
    /// are kept, under the save's obstacles. A save that is damaged or inconsistent is refused, and that changes nothing.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<Patched, LoadError> {
        let opened = persist::open(self.engine(), bytes).map_err(|cause| file_error(name, None, cause))?;
        // Like a rollback, this drops a step that is waiting for hits.
        self.record(&Command::Load(bytes));
        let patched = opened.install(self.engine_for_bulk_change());
        self.with_recorder(Recorder::record_events);
        Ok(patched)
    }

    /// Changes to other definitions, between steps. An agent whose own, or whose subtrees or script, are not as they were has its
    /// brain aborted, and restarts. The rest go on undisturbed. [`events`](Self::events) then has those aborts.
    ///
    /// It is refused if an agent's definition is gone. Snapshots from before it no longer fit.
    pub fn reload(&mut self, library: Library) -> Result<Patched, Error> {
        self.engine().check_between_steps()?;
        persist::check_reload(self.engine(), &library)?;
        let engine = self.command(Command::Reload(library.0.sources.as_ref().clone()))?;
        let patched = persist::reload(engine, library);
        self.with_recorder(Recorder::record_events);
        Ok(patched)
    }
}
