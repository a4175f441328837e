//! Compiles a brain: reads each node, writes its subtrees out in place, and lays out its state.

use std::collections::{BTreeMap, BTreeSet};

use fireteam_kdl::{Fields, Node as Written, Report};

use super::agent::target_key;
use super::controller::{self, Owner};
use super::keys::{self, MAX_KEYS, keys};
use super::node::{ServiceTask, defaults};
use crate::base::attribute::NOT_NEGATIVE;
use crate::behavior::{Frame, MAX_NODES, Mentions, Node, Note, Number, Op, Params, Scope, Tree};
use crate::combat::Arsenal;
use crate::defs::Catalog;
use crate::nodes::{ActionDef, Vocabulary};

/// How many times a second a brain polls, unless it says.
pub(super) const RATE: f32 = 10.0;

/// How deep a brain can nest with its subtrees written out. The interpreter recurses this far.
const MAX_DEPTH: usize = 128;
/// How many nodes all the brains of a library can have together.
const MAX_LIBRARY_NODES: usize = 1_000_000;

/// What all the brains of a library draw on.
pub(super) struct Forest<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) queries: &'a [crate::query::QueryDef],
    pub(super) built_in: Vocabulary,
    pub(super) actions: BTreeMap<&'a str, ActionDef>,
    /// The subtrees that have been compiled into some brain.
    pub(super) used: BTreeSet<&'a str>,
    pub(super) nodes: usize,
}

impl<'a> Forest<'a> {
    pub(super) fn new(
        catalog: &'a Catalog,
        vocabulary: &'a Vocabulary,
        queries: &'a [crate::query::QueryDef],
        report: &Report,
    ) -> Self {
        let actions = catalog.all("action").map(|(name, node)| (name, keys::action(name, node, report))).collect();
        Self { catalog, vocabulary, queries, built_in: Vocabulary::default(), actions, used: BTreeSet::new(), nodes: 0 }
    }

    /// A `script`, or a `tree` as a whole brain.
    pub(super) fn compile_program(&mut self, mut fields: Fields<'_>, rate: f32, scope: &mut Scope<'_>) -> Tree {
        let (node, catalog) = (fields.node, self.catalog);
        let name = node.title().unwrap_or("");
        fields.any_children();
        let mut builder = Builder::new(self, scope, rate);
        if let Some((name, tree)) = catalog.all("tree").find(|(known, _)| node.name == "tree" && *known == name) {
            let frame = Frame { args: defaults(tree, fields.report), locals: Vec::new() };
            if let Some((param, _)) =
                frame.args.iter().find(|(_, (default, _))| default.value == fireteam_kdl::Value::Null)
            {
                fields.report.error(&tree.place, format!("a brain has no arguments, so `{param}` needs a default"));
            }
            builder.call(tree, tree.to_string(), (name, tree, frame), Place::default());
        } else {
            let (timeout, _) = (super::script::timeout(&mut fields), fields.prop("for"));
            builder.tree.is_once = true;
            builder.add(Op::State(name.into()), node, String::new(), Place::default(), |this, _| {
                this.add(Op::Script(Vec::new()), node, node.to_string(), Place::default(), |this, place| {
                    this.steps(node, timeout, place)
                });
            });
        }
        builder.finish()
    }

    pub(super) fn compile_brain(&mut self, node: &Written, scope: &mut Scope<'_>) -> Tree {
        let mut fields = Fields::new(node, scope.report);
        let rate = fields.number_or("rate", 0.01..=1000.0, RATE);
        let body: Vec<&Written> = fields.any_children().iter().collect();
        let mut builder = Builder::new(self, scope, rate);
        builder.body(node, &body, Place::default());
        builder.finish()
    }

    /// Finds what can be found in the subtrees that no agent uses.
    pub(super) fn check_unused(&mut self, arsenal: &Arsenal, report: &Report) {
        for (name, node) in self.catalog.all("tree") {
            if !self.used.contains(name) {
                let keys = vec![target_key()];
                let mut scope = Scope {
                    report,
                    arsenal,
                    numbers: &[],
                    abilities: &[],
                    queries: self.queries,
                    keys,
                    shared_keys: 1,
                    moves: false,
                    flies: false,
                    sees: false,
                    detached: true,
                    mentions: Default::default(),
                };
                let frame = Frame { args: defaults(node, report), locals: Vec::new() };
                Builder::new(self, &mut scope, 1.0).subtree(name, node, frame, Place::default());
            }
        }
    }
}

/// Where in a tree a node is being compiled.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'f> {
    pub(super) frame: Option<&'f Frame<'f>>,
    pub(super) depth: usize,
    /// The event of the handler that it is in, and whether it is in a state's `exit`.
    pub(super) handling: Option<&'f str>,
    pub(super) is_exiting: bool,
    /// Whether it is on the way into a selector's branch that has others after it.
    pub(super) outranks: bool,
    /// The `permit` and the `claim` that it is inside.
    pub(super) permit: Option<&'f fireteam_kdl::Place>,
    pub(super) claim: Option<&'f fireteam_kdl::Place>,
}

pub(super) struct Builder<'b, 'a, 's> {
    pub(super) forest: &'b mut Forest<'a>,
    pub(super) scope: &'b mut Scope<'s>,
    pub(super) tree: Tree,
    /// What a `goto` here can leave, outermost first.
    pub(super) owners: Vec<Owner>,
    /// The subtrees that are being written out, outermost first.
    calls: Vec<&'a str>,
    overflowed: bool,
}

impl<'b, 'a, 's> Builder<'b, 'a, 's> {
    fn new(forest: &'b mut Forest<'a>, scope: &'b mut Scope<'s>, rate: f32) -> Self {
        Self {
            forest,
            scope,
            tree: Tree { rate, ..Tree::default() },
            owners: Vec::new(),
            calls: Vec::new(),
            overflowed: false,
        }
    }

    fn finish(mut self) -> Tree {
        self.tree.lay_out();
        let Mentions { sightlines, scripts } = self.scope.mentions.take();
        Tree { keys: self.scope.keys.clone(), sightlines, scripts, ..self.tree }
    }

    /// Adds a node, then its children through `children`.
    pub(super) fn add(
        &mut self,
        op: Op,
        written: &Written,
        text: String,
        place: Place<'_>,
        children: impl FnOnce(&mut Self, Place<'_>),
    ) {
        let at = self.tree.nodes.len();
        self.tree.nodes.push(Node { op, end: 0, word: 0, watches: false });
        self.tree.notes.push(Note { text, place: written.place.to_string(), depth: place.depth });
        children(self, Place { depth: place.depth + 1, ..place });
        self.tree.nodes[at].end = self.tree.nodes.len() as u32;
        let watches = self.tree.entrances(at).any(|child| self.tree.nodes[child].watches);
        self.tree.nodes[at].watches = watches || self.tree.nodes[at].op.preempts();
    }

    /// Adds one node that stands for all of these: a sequence, unless there is just one.
    pub(super) fn body(&mut self, parent: &Written, nodes: &[&Written], place: Place<'_>) {
        match nodes {
            [] => {
                self.scope.report.error(&parent.place, format!("`{}` needs at least one node in braces", parent.name))
            }
            [only] => _ = self.node(only, place, false),
            _ => self.add(Op::Sequence, parent, String::new(), place, |this, place| {
                for (at, node) in nodes.iter().enumerate() {
                    this.node(node, Place { outranks: place.outranks && at == 0, ..place }, false);
                }
            }),
        }
    }

    pub(super) fn has_room(&mut self, node: &Written, depth: usize) -> bool {
        let problem = match () {
            () if self.overflowed => return false,
            () if depth >= MAX_DEPTH => format!("nests deeper than the limit of {MAX_DEPTH}"),
            () if self.tree.nodes.len() >= MAX_NODES => format!("has more than the limit of {MAX_NODES} nodes"),
            () if self.scope.keys.len() > MAX_KEYS + 1 => format!("has more than the limit of {MAX_KEYS} keys"),
            () if self.forest.nodes >= MAX_LIBRARY_NODES => {
                format!("passes the library's limit of {MAX_LIBRARY_NODES} nodes")
            }
            () => return true,
        };
        self.scope.report.error(&node.place, format!("with its subtrees written out, this brain {problem}"));
        self.overflowed = true;
        false
    }

    /// Adds a written node, and returns its weight if it is `weighted`, as the children of `random` are.
    pub(super) fn node(&mut self, node: &Written, place: Place<'_>, weighted: bool) -> Number {
        let mut weight = Number::literal(1.0);
        self.forest.nodes += 1;
        if !self.has_room(node, place.depth) {
            return weight;
        }
        let (forest, scope) = (&*self.forest, &*self.scope);
        let mut params =
            Params { fields: Fields::new(node, scope.report), scope, frame: place.frame, key: None, sightline: None };
        if weighted {
            weight = params.number("weight", Some(1.0), NOT_NEGATIVE);
            params.key = None;
        }
        let mut text = node.to_string();
        text.truncate(text.floor_char_boundary(120));

        if let Some(task) = forest.task(&node.name, &mut params) {
            drop(params);
            self.add(Op::Task(task), node, text, place, |_, _| {});
        } else if controller::NODES.contains(&node.name.as_str()) {
            let timeout = (node.name == "script").then(|| super::script::timeout(&mut params.fields)).flatten();
            let op = controller::op(&mut params, &self.owners, place);
            drop(params);
            text.extend(
                place.handling.filter(|_| matches!(op, Some(Op::Goto(_)))).map(|event| format!(", on {event}")),
            );
            if let Some(Op::WaitFor(_)) = op {
                self.tree.listeners.push(self.tree.nodes.len() as u16);
            }
            self.add(op.unwrap_or(Op::Label), node, text, Place { outranks: false, ..place }, |this, place| match node
                .name
                .as_str()
            {
                "machine" => this.states(node, place),
                "script" => this.steps(node, timeout, place),
                _ => {}
            });
        } else if node.name == "run" {
            let call = forest.call(node, &mut params, place);
            drop(params);
            if let Some(call) = call {
                self.call(node, text, call, place);
            }
        } else {
            let (op, service) = forest.structure(&mut params, place);
            drop(params);
            let place = self.enter_gate(node, place);
            // A faulty node stands as a sequence, so that its children are still checked.
            if let Some(op) = op.or((!node.children.is_empty()).then_some(Op::Sequence)) {
                self.add(op, node, text, place, |this, place| this.children(node, service, place));
            }
        }
        weight
    }

    /// The place inside a node. An agent holds one permit and one spot, so a second inside the first could never run.
    fn enter_gate<'f>(&self, node: &'f Written, mut place: Place<'f>) -> Place<'f> {
        let (outer, held) = match node.name.as_str() {
            "permit" => (place.permit.replace(&node.place), "permit"),
            "claim" => (place.claim.replace(&node.place), "spot"),
            _ => return place,
        };
        if let Some(outer) = outer {
            let name = &node.name;
            let cause = format!("this is inside the `{name}` at {outer}, and an agent holds one {held} at a time");
            self.scope.report.error(&node.place, cause);
        }
        place
    }

    /// Adds the children of the node that was added last.
    fn children(&mut self, node: &Written, service: Option<ServiceTask>, place: Place<'_>) {
        let at = self.tree.nodes.len() - 1;
        let children: Vec<&Written> = node.children.iter().collect();
        if let Some((name, task)) = service {
            self.add(Op::Task(task), node, name, place, |_, _| {});
        }
        let (is_selector, is_random) = match self.tree.nodes[at].op {
            Op::Check(_) | Op::Until(_) => return,
            _ if children.is_empty() => return self.body(node, &children, place),
            Op::Sequence | Op::Parallel { .. } => (false, false),
            Op::Selector => (true, false),
            Op::Random(_) => (false, true),
            _ => return self.body(node, &children, place),
        };
        for (index, child) in children.iter().enumerate() {
            let outranks = match is_selector {
                true => place.outranks || index + 1 < children.len(),
                false => place.outranks && index == 0 && !is_random,
            };
            let weight = self.node(child, Place { outranks, ..place }, is_random);
            if let Op::Random(weights) = &mut self.tree.nodes[at].op {
                weights.push(weight);
            }
        }
    }

    fn call(
        &mut self,
        node: &Written,
        text: String,
        (name, tree, frame): (&'a str, &'a Written, Frame<'_>),
        place: Place<'_>,
    ) {
        if self.calls.contains(&name) {
            let trail = self.calls.join(" > ");
            return self.scope.report.error(&node.place, format!("the tree `{name}` runs itself: {trail} > {name}"));
        }
        let at = self.tree.nodes.len();
        self.add(Op::Subtree(0..0), node, text, place, |this, place| {
            this.tree.nodes[at].op = Op::Subtree(this.subtree(name, tree, frame, place));
        });
    }

    /// Adds a subtree's body, and returns the slots of its locals.
    fn subtree(
        &mut self,
        name: &'a str,
        tree: &'a Written,
        frame: Frame<'_>,
        place: Place<'_>,
    ) -> std::ops::Range<usize> {
        let mut fields = super::arsenal::definition(tree, self.scope.report);
        let first = self.scope.keys.len();
        let mut body = Vec::new();
        let mut locals = Vec::new();
        for node in fields.any_children() {
            match node.name.as_str() {
                "params" => {}
                "locals" => locals.extend(keys(Fields::new(node, self.scope.report), &[])),
                _ => body.push(node),
            }
        }
        locals.truncate(MAX_KEYS);
        let mut frame = Frame { args: frame.args, locals: Vec::new() };
        for (local, key) in locals {
            frame.locals.push((local, self.scope.keys.len() as u16));
            self.scope.keys.push(key);
        }
        let slots = first..self.scope.keys.len();
        self.forest.used.insert(name);
        self.calls.push(name);
        self.body(tree, &body, Place { frame: Some(&frame), outranks: place.outranks || self.scope.detached, ..place });
        self.calls.pop();
        slots
    }
}
