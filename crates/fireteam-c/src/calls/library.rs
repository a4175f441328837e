//! Definitions.

use fireteam::LibraryBuilder;

use crate::boundary::{List, Outcome};

/// Files of definitions that have yet to be compiled.
pub type Sources = LibraryBuilder;

/// Compiled definitions. Any number of AIs and battles can share one.
pub type Library = fireteam::Library;

/// One of a definition's `tuning` numbers.
pub struct Tuning<'a> {
    pub value: f32,
    pub name: &'a str,
}

/// Starts to gather definitions, with or without the built-in ones, such as `turret` and `guard`.
pub fn sources_create(presets: bool) -> Outcome<Sources> {
    Ok(if presets { Library::builder().presets() } else { Library::builder() })
}

/// Adds the bytes of a KDL file. `name` is what errors call it.
pub fn sources_add(sources: &mut Sources, name: &str, kdl: &[u8]) -> Outcome {
    *sources = sources.clone().source(name, kdl);
    Ok(())
}

/// Compiles them. If that is refused, the error has each fault with its file and line.
pub fn library_create(sources: &Sources) -> Outcome<Library> {
    Ok(sources.clone().build()?)
}

/// The names of its agents.
pub fn library_agents<'a>(library: &'a Library, agents: List<&'a str>) -> Outcome {
    agents.fill(library.agents())
}

/// The `tuning` numbers of one kind of agent.
pub fn library_tuning<'a>(library: &'a Library, definition: &str, numbers: List<Tuning<'a>>) -> Outcome {
    numbers.fill(library.tuning(definition)?.map(|(name, value)| Tuning { value, name }))
}

/// The states that one kind of agent can enter. It is slow, so it is for loading.
pub fn library_state_labels(library: &Library, definition: &str, labels: List<String>) -> Outcome {
    labels.fill(library.state_labels(definition)?)
}

/// The agents that one kind of agent can ask the game to spawn. It is slow, so it is for loading.
pub fn library_spawned_by(library: &Library, definition: &str, definitions: List<String>) -> Outcome {
    definitions.fill(library.spawned_by(definition)?)
}
