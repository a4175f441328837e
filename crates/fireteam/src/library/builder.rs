//! Gathers a library's files and Rust nodes, and compiles them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use fireteam_kdl::{LoadError, Report, Source};

use super::program::Programs;
use super::{Compiled, Library, Manifest, agent};
use crate::base::hash::hash;
use crate::behavior::compile::{TreeCompiler, published_keys};
use crate::behavior::{BuiltIn, Condition, Decorator, Registry, Symbols, Task};
use crate::combat::{self, CombatDefs};
use crate::defs::{self, Catalog, PRESETS, Sources};
use crate::query::{self, Probe, UserMeasure};
use crate::{nodes, perception, squad, tactics};

/// Gathers the files and Rust nodes of a [`Library`]. Their order does not matter.
#[derive(Clone)]
#[must_use]
pub struct LibraryBuilder {
    has_presets: bool,
    files: Vec<Result<Arc<Source>, LoadError>>,
    registry: Registry,
    measures: BTreeMap<String, UserMeasure>,
}

pub(super) fn built_in_nodes() -> Registry {
    nodes::register!(Registry::default())
}

impl LibraryBuilder {
    pub(super) fn new() -> Self {
        Self { has_presets: false, files: Vec::new(), registry: built_in_nodes(), measures: BTreeMap::new() }
    }

    /// Adds the built-in definitions, such as `turret`. One of your own with the same name takes its place.
    pub fn presets(self) -> Self {
        Self { has_presets: true, ..self }
    }

    /// Adds a KDL file's text or bytes, in UTF-8 or UTF-16. `name` is what errors call it.
    pub fn source(mut self, name: &str, kdl: impl AsRef<[u8]>) -> Self {
        self.files.push(Source::new(name, kdl.as_ref()));
        self
    }

    /// Lets trees use this task by this name.
    pub fn task<T: Task>(self, name: &str) -> Self {
        Self { registry: self.registry.task::<T>(name), ..self }
    }

    /// Lets trees use this decorator by this name.
    pub fn decorator<T: Decorator>(self, name: &str) -> Self {
        Self { registry: self.registry.decorator::<T>(name), ..self }
    }

    /// Lets trees test this condition by this name.
    pub fn condition<T: Condition>(self, name: &str) -> Self {
        Self { registry: self.registry.condition::<T>(name), ..self }
    }

    /// Lets position queries filter and score by this measure, by this name. Like a node, it must depend on nothing that
    /// changes but its argument.
    pub fn measure(mut self, name: &str, measure: impl Fn(&Probe) -> f32 + Send + Sync + 'static) -> Self {
        self.measures.insert(name.to_owned(), Arc::new(measure));
        self
    }

    /// Compiles everything, or reports all that is wrong with it.
    pub fn build(self) -> Result<Library, LoadError> {
        let mut presets = if self.has_presets { PRESETS.to_vec() } else { Vec::new() };
        let refusal = match self.try_build(&presets) {
            Ok(library) => return Ok(library),
            Err(refusal) => refusal,
        };
        // A preset that the game's own definitions have taken the ground from under is left out, if nothing needs it.
        let mut error = refusal.clone();
        while presets.extract_if(.., |(name, _)| error.diagnostics().iter().any(|found| found.file() == *name)).count()
            > 0
        {
            match self.try_build(&presets) {
                Ok(library) => return Ok(library),
                Err(next) => error = next,
            }
        }
        Err(refusal)
    }

    fn try_build(&self, presets: &[(&str, &str)]) -> Result<Library, LoadError> {
        let report = Report::default();
        let library = self.clone().compile(presets, &report);
        report.finish().map(|()| library)
    }

    /// Builds the definitions of a recording, with this builder's Rust nodes.
    pub(crate) fn rebuild(&self, sources: &Sources) -> Result<Library, LoadError> {
        let empty = Self { has_presets: sources.has_presets, files: Vec::new(), ..self.clone() };
        sources.files.iter().fold(empty, |builder, (name, text)| builder.source(name, text)).build()
    }

    /// The library means nothing unless the report stays clean.
    pub(super) fn compile(self, presets: &[(&str, &str)], report: &Report) -> Library {
        let Self { has_presets, files, registry, measures } = self;
        let texts = files.iter().flatten().map(|source| (source.name().to_owned(), source.text().to_owned()));
        let sources = Arc::new(Sources { has_presets, files: texts.collect() });
        let parse = |source: Result<Arc<Source>, LoadError>| match source {
            Ok(source) => fireteam_kdl::parse(&source, report),
            Err(error) => {
                report.absorb(error);
                Vec::new()
            }
        };
        let presets = presets.iter().map(|(name, text)| Source::new(name, text.as_bytes()));
        let catalog =
            Catalog::new(presets.flat_map(parse), files.into_iter().flat_map(parse), &agent::sections(), report);

        let tags = defs::declare_tags(&catalog, report);
        let mut symbols = Symbols {
            character: 0,
            events: defs::declare_events(&catalog, &BuiltIn::NAMES, report),
            scripts: catalog.names("script").map(Into::into).collect(),
            agents: catalog.names("agent").map(Into::into).collect(),
            published: published_keys(&catalog, report),
            pools: squad::read::pools(&catalog, report),
            stimuli: perception::read::stimuli(&catalog, &BuiltIn::NAMES, &tags, report),
            tickets: squad::read::tickets(&catalog, &tags, report),
            queries: query::read::queries(&catalog, &measures, report),
            combat: CombatDefs::read(&catalog, tags, report),
        };
        let built_in = built_in_nodes();
        let agents = agent::compile_all(
            &catalog,
            &mut symbols,
            &mut TreeCompiler::new(&catalog, &registry, &built_in, report),
            report,
        );
        let numbers =
            BTreeSet::from_iter(agents.iter().flat_map(|agent| &agent.numbers).map(|number| number.name.as_str()));
        combat::check_modifiers(&catalog, &numbers, report);
        let playbook = tactics::playbook(&catalog, symbols.tags(), &symbols.tickets, sources.clone(), report);

        let nodes = registry.task_names().chain(registry.decorator_names()).chain(registry.condition_names());
        let rust_names = Vec::from_iter(nodes.chain(measures.keys().map(String::as_str)));
        let fingerprint = hash(&(catalog.canonical_text(), rust_names));
        let manifest = Manifest::new(fingerprint, &catalog, &agents, &symbols);
        let programs = Programs::new(catalog, registry, built_in, &symbols, report);
        let compiled =
            Compiled { symbols, agents, playbook: Arc::new(playbook), fingerprint, programs, manifest, sources };
        compiled.check_scripts(report);
        Library(Arc::new(compiled))
    }
}

impl fmt::Debug for LibraryBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LibraryBuilder").field("presets", &self.has_presets).finish_non_exhaustive()
    }
}
