//! Compiles scripts, and trees that stand in for a brain, for one kind of agent, when they are first wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use fireteam_kdl::{LoadError, Node, Report, Source};

use super::Compiled;
use super::arsenal::definition;
use super::tree::Forest;
use crate::base::tag::Tag;
use crate::behavior::{Program, Scope, find_tag};
use crate::defs::Catalog;
use crate::nodes::Vocabulary;

/// The agent, the kind and the name.
type Recipe = (u16, &'static str, String);

/// What a library keeps of its sources.
pub(crate) struct Workshop {
    pub(super) catalog: Catalog,
    pub(super) vocabulary: Vocabulary,
    /// The scripts that are bound to a tag.
    pub(crate) bound: Vec<(Tag, u16)>,
    /// They follow from the sources alone, so it cannot matter who compiles one or when.
    pub(super) made: Mutex<BTreeMap<Recipe, Arc<Program>>>,
}

impl Compiled {
    /// Reports what is wrong with any script by itself, or for an agent that is known to be going to play it.
    pub(super) fn check_scripts(&mut self, report: &Report) {
        for ((_, node), script) in self.workshop.catalog.all("script").zip(0..) {
            self.compile(None, node, report);
            self.workshop
                .bound
                .extend(node.prop("for").and_then(|tag| find_tag(tag, &self.arsenal, report)).map(|tag| (tag, script)));
        }
        for (def, agent) in self.agents.iter().zip(0..) {
            let bound = self.workshop.bound.iter().filter(|(tag, _)| def.tags.iter().any(|own| own.is_a(*tag)));
            let played = def.tree.iter().flat_map(|tree| &tree.scripts);
            self.check_sequels(agent, bound.map(|(_, script)| *script).chain(played.copied()).collect(), report);
        }
    }

    fn check_sequels(&self, agent: u16, mut pending: Vec<u16>, report: &Report) {
        let mut seen = BTreeSet::new();
        while let Some(script) = pending.pop() {
            let node = self.workshop.catalog.get("script", &self.arsenal.scripts[usize::from(script)]);
            pending.extend(
                node.filter(|_| seen.insert(script))
                    .into_iter()
                    .flat_map(|node| self.compile(Some(agent), node, report).tree.scripts),
            );
        }
    }

    /// The names of the definitions of one kind.
    pub(crate) fn names(&self, kind: &str) -> impl Iterator<Item = &str> + Clone {
        self.workshop.catalog.names(kind)
    }

    /// A `script` or a `tree` of the library. It is `None` if there is no such thing.
    pub(crate) fn program(
        &self,
        agent: u16,
        kind: &'static str,
        name: &str,
    ) -> Option<Result<Arc<Program>, LoadError>> {
        let node = self.workshop.catalog.get(kind, name)?;
        let (mut made, key) =
            (self.workshop.made.lock().unwrap_or_else(PoisonError::into_inner), (agent, kind, name.to_owned()));
        let program =
            made.get(&key).cloned().map_or_else(|| self.checked(agent, node, Report::default()).map(Arc::new), Ok);
        Some(program.inspect(|program| _ = made.insert(key, program.clone())))
    }

    /// A script from the text of its steps.
    pub(crate) fn improvise(&self, agent: u16, name: &str, steps: &[u8]) -> Result<Arc<Program>, LoadError> {
        let (report, mut node) = (Report::default(), Node::nowhere("script"));
        let value = fireteam_kdl::Value::Text(name.to_owned());
        node.args.push(fireteam_kdl::Entry { name: node.name.clone(), value, place: node.place.clone() });
        let source = Source::new(name, steps)?;
        node.children = fireteam_kdl::parse(&source, &report);
        self.checked(agent, &node, report)
            .map(|program| Arc::new(Program { steps: Some(source.text().to_owned()), ..program }))
    }

    fn checked(&self, agent: u16, node: &Node, report: Report) -> Result<Program, LoadError> {
        let program = self.compile(Some(agent), node, &report);
        self.check_sequels(agent, program.tree.scripts.clone(), &report);
        report.finish().map(|()| program)
    }

    /// With no agent, it finds only the errors that do not depend on one.
    fn compile(&self, agent: Option<u16>, node: &Node, report: &Report) -> Program {
        let Workshop { catalog, vocabulary, .. } = &self.workshop;
        let def = &self.agents[usize::from(agent.unwrap_or(0))];
        let mut scope = Scope {
            report,
            arsenal: &self.arsenal,
            numbers: &def.numbers,
            abilities: &def.weapon.abilities,
            queries: &self.queries,
            keys: def.keys[..def.shared_keys].to_vec(),
            shared_keys: def.shared_keys,
            moves: def.mover.is_some(),
            flies: def.flies(),
            sees: def.senses.sight.is_some(),
            detached: agent.is_none(),
            mentions: Default::default(),
        };
        let rate = def.tree.as_ref().map_or(super::tree::RATE, |tree| tree.rate);
        let tree = Forest::new(catalog, vocabulary, &self.queries, report).compile_program(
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
