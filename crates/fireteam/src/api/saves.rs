//! Snapshots, saves and hot reload.

use std::fmt;

use fireteam_kdl::{LoadError, file_error};

use super::recorder::Recorder;
use super::{Ai, Command};
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::base::id::ActorId;
use crate::host::ActorDef;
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
        self.load_mapped(name, bytes, Some)
    }

    /// A [`load`](Self::load) for a game whose entity ids have changed. `new_entity` takes each id in the save, and gives the one
    /// that it has now. With `None`, the actor is left with no id. Two actors cannot be given the same one.
    pub fn load_mapped(
        &mut self,
        name: &str,
        bytes: &[u8],
        mut new_entity: impl FnMut(u64) -> Option<u64>,
    ) -> Result<Patched, LoadError> {
        let refuse = |cause| file_error(name, None, cause);
        let mut opened = persist::open(self.engine(), bytes).map_err(refuse)?;
        let mut changed = Vec::new();
        let noting = |old| {
            let new = new_entity(old);
            changed.extend((new != Some(old)).then_some((old, new)));
            new
        };
        opened.map_entities(noting).map_err(refuse)?;
        // Like a rollback, this drops a step that is waiting for hits.
        self.record(&Command::Load(bytes, changed));
        let patched = opened.install(self.engine_for_bulk_change());
        self.with_recorder(Recorder::record_events);
        Ok(patched)
    }

    /// One agent or actor as the bytes of a file, which any later version can [`import`](Self::import_agent). It stays here too,
    /// until it is removed.
    pub fn export_agent(&self, agent: ActorId) -> Result<Vec<u8>, Error> {
        self.engine().check_between_steps()?;
        Ok(persist::export(self.engine(), self.engine().slot(agent)?))
    }

    /// Adds an exported agent as it was, with a new handle. `name` is what errors call the file.
    ///
    /// No time has passed for it, and its brain starts from the top. It remembers those actors whose entity ids are here too.
    /// It has no claims. It is refused if its definition is not here, or its entity id is taken.
    pub fn import_agent(&mut self, name: &str, bytes: &[u8]) -> Result<ActorId, LoadError> {
        self.import_bytes(bytes, None).map_err(|cause| file_error(name, None, cause))
    }

    /// Adds an exported agent to another level, with the team, the entity id and the pose of `start`.
    ///
    /// It keeps its size, tags, effects, numbers, ammunition and keys. It forgets all places: its contacts, patrol, orders and
    /// position keys.
    pub fn import_agent_at(&mut self, name: &str, bytes: &[u8], start: ActorDef) -> Result<ActorId, LoadError> {
        self.import_bytes(bytes, Some(start)).map_err(|cause| file_error(name, None, cause))
    }

    pub(super) fn import_bytes(&mut self, bytes: &[u8], start: Option<ActorDef>) -> Result<ActorId, String> {
        let engine = self.command(Command::Import(bytes, start.clone())).map_err(|error| error.to_string())?;
        persist::import(engine, bytes, start.as_ref())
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
