//! Saves, snapshots and reloading.

use std::collections::BTreeMap;

use fireteam::ActorId;

use super::Ai;
use super::actors::ActorDef;
use super::library::Library;
use crate::boundary::{List, Outcome};
use crate::workers::on_workers;

/// A copy, in memory, of all that affects an AI's future, for rollback.
pub type Snapshot = fireteam::Snapshot;

/// An entity id in a save, and the one that it has now.
pub struct EntityChange {
    pub saved: u64,
    /// With 0, the actor is left with no id.
    pub now: Option<u64>,
}

/// A hash of all that affects the future, which is the same on any machine and from any language.
#[doc(alias = "StateHash")]
pub fn ai_state_hash(ai: &Ai) -> Outcome<u64> {
    Ok(ai.state_hash())
}

/// Copies its state in memory, for rollback.
pub fn ai_snapshot(ai: &Ai) -> Outcome<Snapshot> {
    Ok(ai.snapshot()?)
}

/// Goes back, or forward, to a snapshot.
#[doc(hidden)]
pub fn ai_restore(ai: &mut Ai, snapshot: &Snapshot) -> Outcome {
    Ok(ai.restore(snapshot)?)
}

/// The bytes of a save. It has the changes to the navigation, but not the bake or the definitions.
pub fn ai_save(ai: &Ai, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&ai.save()?)
}

/// Takes a save's state in place of its own. Give it its navigation first, and read its events afterwards.
#[doc(hidden)]
pub fn ai_load(ai: &mut Ai, bytes: &[u8]) -> Outcome {
    ai.patched = on_workers(|| ai.load("the save", bytes))?;
    Ok(())
}

/// Loads a save for a game whose entity ids have changed. Those that are not listed stay as they were.
#[doc(hidden)]
pub fn ai_load_mapped(ai: &mut Ai, bytes: &[u8], changes: Vec<EntityChange>) -> Outcome {
    let changes = BTreeMap::from_iter(changes.iter().map(|change| (change.saved, change.now)));
    let now = |saved| changes.get(&saved).copied().unwrap_or(Some(saved));
    ai.patched = on_workers(|| ai.load_mapped("the save", bytes, now))?;
    Ok(())
}

/// Changes to other definitions. Read its events afterwards.
#[doc(hidden)]
pub fn ai_reload(ai: &mut Ai, library: &Library) -> Outcome {
    ai.patched = ai.reload(library.clone())?;
    Ok(())
}

/// The agents whose brains the last load or reload has restarted.
pub fn ai_restarted(ai: &Ai, agents: List<ActorId>) -> Outcome {
    agents.fill(ai.patched.restarted.iter().copied())
}

/// The agents whose definitions the last load did not find, and who are now plain actors.
pub fn ai_orphaned(ai: &Ai, actors: List<ActorId>) -> Outcome {
    actors.fill(ai.patched.orphaned.iter().copied())
}

/// One agent or actor as the bytes of a file. It stays here too, until it is removed.
#[doc(alias = "ExportAgent")]
pub fn agent_export(ai: &Ai, agent: ActorId, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&ai.export_agent(agent)?)
}

/// Adds an exported agent as it was. Its brain starts from the top.
#[doc(alias = "ImportAgent")]
pub fn agent_import(ai: &mut Ai, bytes: &[u8]) -> Outcome<ActorId> {
    Ok(ai.import_agent("the agent", bytes)?)
}

/// Adds an exported agent to another level, with the team, the entity id and the pose of `start`. It forgets all places.
#[doc(alias = "ImportAgent")]
pub fn agent_import_at(ai: &mut Ai, bytes: &[u8], start: ActorDef) -> Outcome<ActorId> {
    Ok(ai.import_agent_at("the agent", bytes, start.checked()?)?)
}
