//! Compiles scripts, and trees that stand in for a brain, for one kind of agent, when they are first wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use fireteam_kdl::{Entry, LoadError, Node, Report, Source, Value};

use super::Compiled;
use crate::base::tag::Tag;
use crate::behavior::compile::{RATE, Scope, TreeCompiler};
use crate::behavior::{Controller, Program, Registry, Symbols};
use crate::defs::{Catalog, definition, find_tag};
use crate::portable;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ProgramKey {
    agent: u16,
    kind: &'static str,
    name: String,
}

/// What a library keeps of its sources, and the programs that it has compiled from them.
pub(super) struct Programs {
    catalog: Catalog,
    registry: Registry,
    built_in: Registry,
    /// The scripts that are bound to a tag.
    bound: Vec<(Tag, u16)>,
    /// They follow from the sources alone, so it cannot matter who compiles one or when.
    cache: Mutex<BTreeMap<ProgramKey, Arc<Program>>>,
}

impl Programs {
    pub(super) fn new(
        catalog: Catalog,
        registry: Registry,
        built_in: Registry,
        symbols: &Symbols,
        report: &Report,
    ) -> Self {
        let binding =
            |((_, node), index): ((_, &Node), u16)| Some((find_tag(node.prop("for")?, symbols.tags(), report)?, index));
        let bound = catalog.all("script").zip(0..).filter_map(binding).collect();
        Self { catalog, registry, built_in, bound, cache: Mutex::default() }
    }
}

impl Compiled {
    /// Reports what is wrong with any script by itself, or for an agent that is known to be going to play it.
    pub(super) fn check_scripts(&self, report: &Report) {
        for (_, node) in self.programs.catalog.all("script") {
            self.compile(0, node, report);
        }
        for (def, agent) in self.agents.iter().zip(0..) {
            let bound = self.programs.bound.iter().filter(|(tag, _)| def.tags.iter().any(|own| own.is_a(*tag)));
            let played = def.tree.iter().flat_map(|tree| &tree.scripts);
            self.check_reachable_scripts(
                agent,
                bound.map(|(_, script)| *script).chain(played.copied()).collect(),
                report,
            );
        }
    }

    /// Compiles these scripts for an agent, and all that they can lead to.
    fn check_reachable_scripts(&self, agent: u16, mut pending: Vec<u16>, report: &Report) {
        let mut seen = BTreeSet::new();
        while let Some(script) = pending.pop() {
            if seen.insert(script)
                && let Some(node) = self.programs.catalog.get("script", &self.symbols.scripts[usize::from(script)])
            {
                pending.extend(self.compile(agent, node, report).tree.scripts);
            }
        }
    }

    /// The names of the definitions of one kind.
    pub(crate) fn names(&self, kind: &str) -> impl Iterator<Item = &str> + Clone {
        self.programs.catalog.names(kind)
    }

    /// The name of the first script that is bound to one of these tags, unless `had` says that the agent had that tag already.
    pub(crate) fn bound_script(&self, tags: &[Tag], had: impl Fn(Tag) -> bool) -> Option<&str> {
        let mut bound = self.programs.bound.iter();
        let (_, script) = bound.find(|(wanted, _)| !had(*wanted) && tags.iter().any(|tag| tag.is_a(*wanted)))?;
        Some(&self.symbols.scripts[usize::from(*script)])
    }

    /// A `script` or a `tree` of the library. It is `None` if there is no such thing.
    pub(crate) fn program(
        &self,
        agent: u16,
        kind: &'static str,
        name: &str,
    ) -> Option<Result<Arc<Program>, LoadError>> {
        let node = self.programs.catalog.get(kind, name)?;
        let key = ProgramKey { agent, kind, name: name.to_owned() };
        let mut cache = self.programs.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(program) = cache.get(&key) {
            return Some(Ok(program.clone()));
        }
        let program = self.checked(agent, node, Report::default()).map(Arc::new);
        Some(program.inspect(|program| _ = cache.insert(key, program.clone())))
    }

    /// A script from the text of its steps.
    pub(crate) fn script_from_steps(&self, agent: u16, name: &str, steps: &[u8]) -> Result<Arc<Program>, LoadError> {
        let report = Report::default();
        let source = Source::new(name, steps)?;
        let mut node = Node::nowhere("script");
        node.args.push(Entry {
            name: node.name.clone(),
            value: Value::Text(name.to_owned()),
            place: node.place.clone(),
        });
        node.children = fireteam_kdl::parse(&source, &report);
        let program = self.checked(agent, &node, report)?;
        Ok(Arc::new(Program { steps: Some(source.text().to_owned()), ..program }))
    }

    /// Finds a controller's tree and script by name. One that is gone, or that the agent can no longer run, is left out.
    pub(crate) fn link(&self, saved: &portable::Controller, agent: u16) -> Controller {
        let script = |script: &portable::Script| match &script.steps {
            Some(steps) => self.script_from_steps(agent, &script.name, steps.as_bytes()).ok(),
            None => self.program(agent, "script", &script.name)?.ok(),
        };
        let is_agent = agent != 0;
        Controller {
            brain: saved.tree.as_ref().filter(|_| is_agent).and_then(|name| self.program(agent, "tree", name)?.ok()),
            is_detached: saved.is_detached,
            script: saved.script.as_ref().filter(|_| is_agent).and_then(script),
            plays: saved.scripts_played,
        }
    }

    fn checked(&self, agent: u16, node: &Node, report: Report) -> Result<Program, LoadError> {
        let program = self.compile(agent, node, &report);
        self.check_reachable_scripts(agent, program.tree.scripts.clone(), &report);
        report.finish().map(|()| program)
    }

    /// For agent 0, which is none, it finds only the errors that do not depend on an agent.
    fn compile(&self, agent: u16, node: &Node, report: &Report) -> Program {
        let Programs { catalog, registry, built_in, .. } = &self.programs;
        let def = &self.agents[usize::from(agent)];
        let rate = def.tree.as_ref().map_or(RATE, |tree| tree.rate);
        let mut scope = Scope::new(def, &self.symbols, report);
        let tree = TreeCompiler::new(catalog, registry, built_in, report).compile_program(
            definition(node, report),
            rate,
            &mut scope,
        );
        Program {
            name: node.title().unwrap_or("").into(),
            hash: catalog.brain_hash(node, Some(tree.layout())),
            tree,
            steps: None,
        }
    }
}
