//! Compiles KDL into the definitions that agents share, by handing each part to its feature's reader.

mod agent;
mod builder;
mod manifest;
mod program;
#[cfg(test)]
mod reference;
mod schema;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

pub use builder::LibraryBuilder;
pub(crate) use manifest::{Kind, Manifest};

use crate::base::attribute::Slot;
use crate::base::error::Error;
use crate::base::id::Name;
use crate::behavior::{AgentDef, Symbols, Tree};
use crate::defs::Sources;
use crate::tactics::{Battle, BattleDef, Map, Playbook};

/// Compiled definitions. They never change, and a clone shares them.
#[derive(Clone)]
pub struct Library(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub(crate) symbols: Symbols,
    /// In order of name. The first has none, and is for actors that are not agents.
    pub(crate) agents: Vec<AgentDef>,
    playbook: Arc<Playbook>,
    /// The same for any two libraries that mean the same, however their files are named or laid out.
    pub(crate) fingerprint: u64,
    programs: program::Programs,
    pub(crate) manifest: Manifest,
    pub(crate) sources: Arc<Sources>,
}

impl Library {
    /// The nodes that a file of definitions can have at its top level.
    pub const KEYWORDS: &[&str] = crate::defs::KEYWORDS;

    /// The name and the text of each file that [`presets`](LibraryBuilder::presets) adds.
    pub const PRESETS: &[(&str, &str)] = &crate::defs::PRESETS;

    /// Starts a library with nothing in it.
    pub fn builder() -> LibraryBuilder {
        LibraryBuilder::new()
    }

    /// The names that [`Ai::add_agent`](crate::Ai::add_agent) takes.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.0.agents.iter().skip(1).map(|agent| agent.name.as_str())
    }

    /// The `tuning` numbers of one kind of agent, with their values.
    pub fn tuning(&self, definition: &str) -> Result<impl Iterator<Item = (&str, f32)> + use<'_>, Error> {
        let def = &self.0.agents[self.agent_index(definition)?];
        let numbers = def.numbers.iter().zip(0..).take_while(|(number, _)| !number.name.contains('.'));
        Ok(numbers.map(|(number, slot)| (number.name.as_str(), def.plain_numbers[Slot(slot)])))
    }

    /// The states that one kind of agent can enter, in alphabetical order: those of its brain, and of each script and
    /// tree here that it can be given. It compiles those, so it is for tools and loading, not for every frame.
    pub fn state_labels(&self, definition: &str) -> Result<Vec<String>, Error> {
        self.gather(definition, |tree, names| names.extend(tree.labels().map(Name::to_string)))
    }

    /// The agents that one kind of agent can ask the game to spawn, in alphabetical order, so that the game can load what
    /// they need. Like [`state_labels`](Self::state_labels), it is for loading.
    pub fn spawned_by(&self, definition: &str) -> Result<Vec<String>, Error> {
        let name = |index: &u16| self.0.symbols.agents[usize::from(*index)].to_string();
        self.gather(definition, |tree, names| names.extend(tree.spawns.iter().map(name)))
    }

    /// The names that `add` finds in all the trees that one kind of agent can run.
    fn gather(&self, definition: &str, add: impl Fn(&Tree, &mut BTreeSet<String>)) -> Result<Vec<String>, Error> {
        let agent = self.agent_index(definition)?;
        let recipes = ["script", "tree"].into_iter().flat_map(|kind| self.0.names(kind).map(move |name| (kind, name)));
        let programs =
            Vec::from_iter(recipes.filter_map(|(kind, name)| self.0.program(agent as u16, kind, name)?.ok()));
        let mut names = BTreeSet::new();
        for tree in self.0.agents[agent].tree.iter().chain(programs.iter().map(|program| &program.tree)) {
            add(tree, &mut names);
        }
        Ok(names.into_iter().collect())
    }

    pub(crate) fn agent_index(&self, definition: &str) -> Result<usize, Error> {
        match self.0.agents.binary_search_by(|agent| agent.name.as_str().cmp(definition)) {
            Ok(index) if index > 0 => Ok(index),
            _ => Err(Error::unknown("agent", definition, self.agents())),
        }
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").field("agents", &self.agents().collect::<Vec<_>>()).finish_non_exhaustive()
    }
}

impl Battle {
    /// A battle with nobody in it.
    pub fn new(library: Library, map: Map, def: BattleDef) -> Self {
        Self::with_playbook(library.0.playbook.clone(), map, def)
    }
}
