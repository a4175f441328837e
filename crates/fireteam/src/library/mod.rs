//! Compiles KDL into the definitions that agents share.

mod agent;
mod arsenal;
mod controller;
mod keys;
mod manifest;
mod motion;
mod node;
mod program;
mod query;
#[cfg(test)]
mod reference;
mod script;
mod senses;
mod settings;
mod tree;
mod weapons;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use fireteam_kdl::{LoadError, Report, Source};

use crate::Error;
use crate::base::id::Name;
use crate::behavior::{AgentDef, Condition, Task, Tree};
use crate::combat::Arsenal;
use crate::defs::{Catalog, PRESETS, Sources, is_preset};
use crate::nodes::Vocabulary;
use crate::query::{Probe, QueryDef};
pub(crate) use manifest::{Kind, Manifest};

/// Compiled definitions. They never change, and a clone shares them.
#[derive(Clone)]
pub struct Library(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub(crate) arsenal: Arsenal,
    /// In order of name. The first has none, and is for actors that are not agents.
    pub(crate) agents: Vec<AgentDef>,
    /// In order of name.
    pub(crate) queries: Vec<QueryDef>,
    pub(crate) playbook: Arc<crate::tactics::Playbook>,
    /// The same for any two libraries that mean the same, however their files are named or laid out.
    pub(crate) fingerprint: u64,
    pub(crate) workshop: program::Workshop,
    pub(crate) manifest: Manifest,
    pub(crate) texts: Arc<Sources>,
}

impl Library {
    /// The nodes that a file of definitions can have at its top level.
    pub const KEYWORDS: &[&str] = crate::defs::KEYWORDS;

    /// Starts a library with nothing in it.
    pub fn builder() -> LibraryBuilder {
        LibraryBuilder { presets: false, sources: Vec::new(), vocabulary: Vocabulary::default() }
    }

    /// The names that [`Ai::add_agent`](crate::Ai::add_agent) takes.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.0.agents.iter().skip(1).map(|agent| agent.name.as_str())
    }

    /// The states that one kind of agent can enter, in alphabetical order: those of its brain, and of each script and
    /// tree here that it can be given. It compiles those, so it is for tools and loading, not for every frame.
    pub fn state_labels(&self, definition: &str) -> Result<Vec<String>, Error> {
        let agent = self.agent_index(definition)?;
        let recipes = ["script", "tree"].into_iter().flat_map(|kind| self.0.names(kind).map(move |name| (kind, name)));
        let programs =
            Vec::from_iter(recipes.filter_map(|(kind, name)| self.0.program(agent as u16, kind, name)?.ok()));
        let trees = self.0.agents[agent].tree.iter().chain(programs.iter().map(|program| &program.tree));
        let labels = BTreeSet::from_iter(trees.flat_map(Tree::labels).map(Name::as_str));
        Ok(labels.into_iter().map(str::to_owned).collect())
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

/// Gathers the files and Rust nodes of a [`Library`]. Their order does not matter.
#[derive(Clone)]
#[must_use]
pub struct LibraryBuilder {
    presets: bool,
    sources: Vec<Result<Arc<Source>, LoadError>>,
    vocabulary: Vocabulary,
}

impl LibraryBuilder {
    /// Adds the built-in definitions, such as `turret`. One of your own with the same name takes its place.
    pub fn presets(self) -> Self {
        Self { presets: true, ..self }
    }

    /// Adds a KDL file's text or bytes, in UTF-8 or UTF-16. `name` is what errors call it.
    pub fn source(mut self, name: &str, kdl: impl AsRef<[u8]>) -> Self {
        self.sources.push(Source::new(name, kdl.as_ref()));
        self
    }

    /// Lets trees use this task by this name.
    pub fn task<T: Task>(mut self, name: &str) -> Self {
        self.vocabulary.task::<T>(name);
        self
    }

    /// Lets trees test this condition by this name.
    pub fn condition<T: Condition>(mut self, name: &str) -> Self {
        self.vocabulary.condition::<T>(name);
        self
    }

    /// Lets position queries filter and score by this measure, by this name. Like a node, it must depend on nothing that
    /// changes but its argument.
    pub fn measure(mut self, name: &str, measure: impl Fn(&Probe) -> f32 + Send + Sync + 'static) -> Self {
        self.vocabulary.measures.insert(name.to_owned(), Arc::new(measure));
        self
    }

    /// Compiles everything, or reports all that is wrong with it.
    pub fn build(self) -> Result<Library, LoadError> {
        let report = Report::default();
        let library = self.compile(&report);
        report.finish().map(|()| library)
    }

    /// Builds the definitions of a recording, with this builder's Rust nodes.
    pub(crate) fn rebuild(&self, sources: &Sources) -> Result<Library, LoadError> {
        let empty = Self { presets: sources.has_presets, sources: Vec::new(), vocabulary: self.vocabulary.clone() };
        sources.files.iter().fold(empty, |builder, (name, text)| builder.source(name, text)).build()
    }

    /// The library means nothing unless the report stays clean.
    fn compile(self, report: &Report) -> Library {
        let sources = self.sources.iter().flatten().map(|source| (source.name().to_owned(), source.text().to_owned()));
        let texts = Arc::new(Sources { has_presets: self.presets, files: sources.collect() });
        let parse = |source: Result<Arc<Source>, LoadError>| {
            source
                .map_err(|error| report.absorb(error))
                .map_or(Vec::new(), |source| fireteam_kdl::parse(&source, report))
        };
        let presets = PRESETS.iter().filter(|_| self.presets).map(|(name, text)| Source::new(name, text.as_bytes()));
        let catalog = Catalog::new(presets.flat_map(parse), self.sources.into_iter().flat_map(parse), report);

        let mut arsenal = arsenal::compile(&catalog, report);
        let queries = query::compile_all(&catalog, &self.vocabulary.measures, report);
        let agents = agent::compile_all(&catalog, &mut arsenal, &self.vocabulary, &queries, report);
        arsenal::check_modifiers(&catalog, &agents, report);
        let playbook =
            Arc::new(crate::tactics::playbook(&catalog, &arsenal.tags, &arsenal.tickets, texts.clone(), report));
        let rust_nodes: Vec<&String> = self
            .vocabulary
            .tasks
            .keys()
            .chain(self.vocabulary.conditions.keys())
            .chain(self.vocabulary.measures.keys())
            .collect();
        let fingerprint = crate::base::hash::hash(&(catalog.canonical_text(), rust_nodes));
        let workshop =
            program::Workshop { catalog, vocabulary: self.vocabulary, bound: Vec::new(), made: Default::default() };
        let mut compiled = Compiled {
            arsenal,
            agents,
            queries,
            playbook,
            fingerprint,
            workshop,
            manifest: Manifest::default(),
            texts,
        };
        compiled.manifest = Manifest::new(&compiled);
        compiled.check_scripts(report);
        Library(Arc::new(compiled))
    }
}

impl fmt::Debug for LibraryBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LibraryBuilder").field("presets", &self.presets).finish_non_exhaustive()
    }
}

impl crate::tactics::Battle {
    /// A battle with nobody in it.
    pub fn new(library: Library, map: crate::tactics::Map, def: crate::tactics::BattleDef) -> Self {
        Self::with_playbook(library.0.playbook.clone(), map, def)
    }
}
