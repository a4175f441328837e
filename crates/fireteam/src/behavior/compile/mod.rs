//! Compiles a brain: reads each node, writes its subtrees out in place, and lays out its state.

mod keys;
mod machine;
mod node;
mod replace;
mod roles;
mod scope;
mod script;

use std::collections::{BTreeMap, BTreeSet};

use fireteam_kdl::{Fields, Node as Written, Report, Setting};
use keys::{MAX_KEYS, keys};
pub(crate) use keys::{blackboard, published_keys};
use machine::JumpScope;
use node::{Loaded, NamedTask, defaults};
use replace::Replacements;
use scope::Mentions;
pub(crate) use scope::Scope;
pub(super) use scope::{Bound, Frame, unknown_name};

use super::action::ActionDef;
use super::task::DecoratorTask;
use super::{MAX_NODES, Node, Note, Number, Op, Params, Registry, Tree};
use crate::base::attribute::NOT_NEGATIVE;
use crate::defs::{Catalog, definition, is_replacement};

/// The sections of an agent that this reads.
pub(crate) const SECTIONS: &[&str] = &["blackboard", "brain"];

/// How much of a node's line of KDL is kept for explanations, in bytes.
const MAX_LINE: usize = 120;

/// A node's line of KDL, as explanations give it.
fn line(node: &Written) -> String {
    let mut text = node.to_string();
    text.truncate(text.floor_char_boundary(MAX_LINE));
    text
}

/// The name and the help of each node that is part of the language, and has no Rust type.
pub(crate) fn keywords() -> impl Iterator<Item = (&'static str, &'static str)> {
    node::STRUCTURE.into_iter().chain(machine::NODES)
}

/// How many times a second a brain polls, unless it says. More reacts sooner to what wakes no brain, and costs more.
pub(crate) const RATE: f32 = 10.0;

/// How deep a brain can nest with its subtrees written out. The interpreter recurses this far.
const MAX_DEPTH: usize = 128;
/// How many nodes all the brains of a library can have together.
const MAX_LIBRARY_NODES: usize = 1_000_000;

/// What all the brains of a library draw on.
pub(crate) struct TreeCompiler<'a> {
    catalog: &'a Catalog,
    /// The game's nodes over the built-in ones, and the built-in ones alone.
    registry: &'a Registry,
    built_in: &'a Registry,
    actions: BTreeMap<&'a str, ActionDef>,
    /// The subtrees that have been compiled into some brain.
    used: BTreeSet<&'a str>,
    nodes: usize,
}

impl<'a> TreeCompiler<'a> {
    pub(crate) fn new(catalog: &'a Catalog, registry: &'a Registry, built_in: &'a Registry, report: &Report) -> Self {
        let actions = catalog.all("action").map(|(name, node)| (name, keys::action(name, node, report))).collect();
        Self { catalog, registry, built_in, actions, used: BTreeSet::new(), nodes: 0 }
    }

    /// A `script`, or a `tree` as a whole brain.
    pub(crate) fn compile_program(&mut self, mut fields: Fields<'_>, rate: f32, scope: &mut Scope<'_>) -> Tree {
        let node = fields.node;
        let catalog = self.catalog;
        let name = node.title().unwrap_or("");
        fields.any_children();
        let mut builder = TreeBuilder::new(self, scope, rate);
        if let Some((name, tree)) = catalog.all("tree").find(|(known, _)| node.name == "tree" && *known == name) {
            let frame = Frame { args: defaults(tree, fields.report), locals: Vec::new() };
            if let Some((param, _)) =
                frame.args.iter().find(|(_, (default, _))| default.value == fireteam_kdl::Value::Null)
            {
                fields.report.error(&tree.place, format!("a brain has no arguments, so `{param}` needs a default"));
            }
            builder.call(tree, tree.to_string(), (name, tree, frame), Position::default());
        } else {
            let timeout = script::timeout(&mut fields);
            // The library binds a script to its tag.
            fields.prop("for");
            builder.tree.is_once = true;
            builder.add(Op::State(name.into()), node, String::new(), Position::default(), |this, _| {
                this.add(Op::Script(Vec::new()), node, node.to_string(), Position::default(), |this, position| {
                    this.steps(node, timeout, position)
                });
            });
        }
        builder.finish()
    }

    pub(crate) fn compile_brain(&mut self, node: &Written, scope: &mut Scope<'_>) -> Tree {
        let mut fields = Fields::new(node, scope.report);
        fields.help("the agent's tree");
        let rate =
            Setting::new("rate", "how often it tests what wakes no brain, such as `near`").in_unit("times a second");
        let rate = fields.number_or(rate, 0.01..=1000.0, RATE);
        let (replacements, body): (Vec<_>, Vec<_>) =
            fields.any_children().iter().partition(|node| is_replacement(node));
        let mut builder = TreeBuilder::new(self, scope, rate);
        builder.replacements = Replacements::read(&replacements, builder.scope.report);
        builder.body(node, &body, Position::default());
        builder.replacements.check_used(builder.tree.labels(), node, builder.scope.report);
        builder.finish()
    }

    /// Finds what can be found in the subtrees that no agent uses. `scope` makes a scope with no agent.
    pub(crate) fn check_unused<'s>(&mut self, scope: impl Fn() -> Scope<'s>) {
        for (name, node) in self.catalog.all("tree") {
            if !self.used.contains(name) {
                let mut scope = scope();
                let frame = Frame { args: defaults(node, scope.report), locals: Vec::new() };
                TreeBuilder::new(self, &mut scope, RATE).subtree(name, node, frame, Position::default());
            }
        }
    }
}

const WEIGHT: Setting<'_> = Setting::new("weight", "how likely it is to be drawn");
const SCORE: Setting<'_> = Setting::new("score", "how good a choice it is, where 0 rules it out");

/// A child's weight or score.
struct Rank {
    number: Number,
    /// Whether it can change without waking the brain.
    is_polled: bool,
}

/// Where in a tree a node is being compiled.
#[derive(Clone, Copy, Default)]
struct Position<'f> {
    frame: Option<&'f Frame<'f>>,
    depth: usize,
    /// The event of the handler that it is in, and whether it is in a state's `exit`.
    handling: Option<&'f str>,
    is_exiting: bool,
    /// Whether it is on the way into a selector's branch that has others after it.
    outranks: bool,
}

struct TreeBuilder<'b, 'a, 's> {
    compiler: &'b mut TreeCompiler<'a>,
    scope: &'b mut Scope<'s>,
    tree: Tree,
    /// What a `goto` here can leave, outermost first.
    jump_scopes: Vec<JumpScope>,
    /// The subtrees that are being written out, outermost first.
    calls: Vec<&'a str>,
    /// What the decorators round this node hold, each with the decorator's place.
    held: Vec<(&'static str, String)>,
    replacements: Replacements,
    overflowed: bool,
}

impl<'b, 'a, 's> TreeBuilder<'b, 'a, 's> {
    fn new(compiler: &'b mut TreeCompiler<'a>, scope: &'b mut Scope<'s>, rate: f32) -> Self {
        Self {
            compiler,
            scope,
            tree: Tree { rate, ..Tree::default() },
            jump_scopes: Vec::new(),
            calls: Vec::new(),
            held: Vec::new(),
            replacements: Replacements::default(),
            overflowed: false,
        }
    }

    fn finish(mut self) -> Tree {
        self.tree.lay_out();
        let Mentions { sightlines, scripts, expressions, spawns, notes_views } = self.scope.mentions.take();
        Tree { keys: self.scope.keys.clone(), sightlines, scripts, expressions, spawns, notes_views, ..self.tree }
    }

    /// Adds a node, then its children through `children`.
    fn add(
        &mut self,
        op: Op,
        written: &Written,
        text: String,
        position: Position<'_>,
        children: impl FnOnce(&mut Self, Position<'_>),
    ) {
        let at = self.tree.nodes.len();
        self.tree.nodes.push(Node { op, end: 0, word: 0, watches: false });
        self.tree.notes.push(Note { text, place: written.place.to_string(), depth: position.depth });
        children(self, Position { depth: position.depth + 1, ..position });
        self.tree.nodes[at].end = self.tree.nodes.len() as u32;
        let watches = self.tree.entrances(at).any(|child| self.tree.nodes[child].watches);
        self.tree.nodes[at].watches = watches || self.tree.nodes[at].op.preempts();
    }

    /// Adds one node that stands for all of these: a sequence, unless there is just one.
    fn body(&mut self, parent: &Written, nodes: &[&Written], position: Position<'_>) {
        match nodes {
            [] => {
                self.scope.report.error(&parent.place, format!("`{}` needs at least one node in braces", parent.name))
            }
            [only] => _ = self.node(only, position, None),
            _ => self.add(Op::Sequence, parent, String::new(), position, |this, position| {
                for (at, node) in nodes.iter().enumerate() {
                    this.node(node, Position { outranks: position.outranks && at == 0, ..position }, None);
                }
            }),
        }
    }

    fn has_room(&mut self, node: &Written, depth: usize) -> bool {
        if self.overflowed {
            return false;
        }
        let problem = if depth >= MAX_DEPTH {
            format!("nests deeper than the limit of {MAX_DEPTH}")
        } else if self.tree.nodes.len() >= MAX_NODES {
            format!("has more than the limit of {MAX_NODES} nodes")
        } else if self.scope.keys.len() > MAX_KEYS + 1 {
            format!("has more than the limit of {MAX_KEYS} keys")
        } else if self.compiler.nodes >= MAX_LIBRARY_NODES {
            format!("passes the library's limit of {MAX_LIBRARY_NODES} nodes")
        } else {
            return true;
        };
        self.scope.report.error(&node.place, format!("with its subtrees written out, this brain {problem}"));
        self.overflowed = true;
        false
    }

    /// Adds a written node, and returns its weight or its score if its parent goes by one.
    fn node(&mut self, node: &Written, position: Position<'_>, rank: Option<Setting<'_>>) -> Rank {
        let node = &*self.replacements.apply(node);
        let mut weight = Rank { number: Number::literal(1.0), is_polled: false };
        self.compiler.nodes += 1;
        if !self.has_room(node, position.depth) {
            return weight;
        }
        let mut params = Params::new(node, self.scope, position.frame);
        if let Some(setting) = rank {
            if setting.name() == SCORE.name() && node.prop(SCORE.name()).is_none() {
                params.error("each child of `utility` needs a `score=`");
            }
            weight.number = params.number(setting, Some(1.0), NOT_NEGATIVE);
            weight.is_polled = std::mem::take(&mut params.is_polled);
            params.key = None;
            params.expression = None;
        }
        let text = line(node);

        let loaded = self.compiler.load(&node.name, &mut params);
        if let Some((_, help)) = keywords().find(|(name, _)| *name == node.name && loaded.is_none()) {
            params.fields.help(help);
        }
        match loaded {
            Some(Loaded::Task(task)) => {
                drop(params);
                self.add(Op::Task(task), node, text, position, |_, _| {});
            }
            Some(Loaded::Decorator(decorator)) => {
                params.fields.any_children();
                drop(params);
                let outer = self.held.len();
                if let Some(held) = decorator.held() {
                    self.hold(held, node);
                }
                let task = (String::new(), Box::new(DecoratorTask(decorator.clone())) as _);
                self.add(Op::Decorator(decorator), node, text, position, |this, position| {
                    this.children(node, Some(task), position)
                });
                self.held.truncate(outer);
            }
            None if machine::NODES.iter().any(|(name, _)| *name == node.name) => {
                let timeout = (node.name == "script").then(|| script::timeout(&mut params.fields)).flatten();
                let op = machine::op(&mut params, &self.jump_scopes, position);
                drop(params);
                self.machine_node(node, op, text, timeout, position);
            }
            None if node.name == "run" => {
                let call = self.compiler.call(node, &mut params, position);
                drop(params);
                if let Some(call) = call {
                    self.call(node, text, call, position);
                }
            }
            None => {
                let (op, service) = self.compiler.structure(&mut params, position);
                drop(params);
                // A faulty node stands as a sequence, so that its children are still checked.
                if let Some(op) = op.or((!node.children.is_empty()).then_some(Op::Sequence)) {
                    self.add(op, node, text, position, |this, position| this.children(node, service, position));
                }
            }
        }
        weight
    }

    /// Adds one of the nodes for machines, scripts, events and jumps. `timeout` is a script's.
    fn machine_node(
        &mut self,
        node: &Written,
        op: Option<Op>,
        mut text: String,
        timeout: Option<f32>,
        position: Position<'_>,
    ) {
        match (&op, position.handling) {
            (Some(Op::Goto(_)), Some(event)) => text += &format!(", on {event}"),
            (Some(Op::WaitFor(_)), _) => self.tree.listeners.push(self.tree.nodes.len() as u16),
            _ => {}
        }
        let children = |this: &mut Self, position: Position<'_>| match node.name.as_str() {
            "machine" => this.states(node, position),
            "script" => this.steps(node, timeout, position),
            _ => {}
        };
        self.add(op.unwrap_or(Op::Label), node, text, Position { outranks: false, ..position }, children);
    }

    /// Notes what a decorator holds. An agent holds one permit or one spot, so a second inside the first could never run.
    fn hold(&mut self, held: &'static str, node: &Written) {
        if let Some((_, outer)) = self.held.iter().rfind(|(outer, _)| *outer == held) {
            self.scope
                .report
                .error(&node.place, format!("this is inside the {outer}, and an agent holds one {held} at a time"));
        }
        self.held.push((held, format!("`{}` at {}", node.name, node.place)));
    }

    /// Adds the children of the node that was added last.
    fn children(&mut self, node: &Written, service: Option<NamedTask>, position: Position<'_>) {
        let at = self.tree.nodes.len() - 1;
        let children: Vec<&Written> = node.children.iter().collect();
        if let Some((name, task)) = service {
            self.add(Op::Task(task), node, name, position, |_, _| {});
        }
        let (is_selector, rank) = match self.tree.nodes[at].op {
            Op::Check(_) | Op::Until(_) => return,
            _ if children.is_empty() => return self.body(node, &children, position),
            Op::Roles(_) => return self.roles(&children, position),
            Op::Sequence | Op::Parallel { .. } => (false, None),
            Op::Selector => (true, None),
            Op::Random(_) => (false, Some(WEIGHT)),
            Op::Utility(_) => (false, Some(SCORE)),
            _ => return self.body(node, &children, position),
        };
        for (index, child) in children.iter().enumerate() {
            let outranks = match is_selector {
                true => position.outranks || index + 1 < children.len(),
                false => position.outranks && index == 0 && rank.is_none(),
            };
            let Rank { number, is_polled } = self.node(child, Position { outranks, ..position }, rank);
            match &mut self.tree.nodes[at].op {
                Op::Random(weights) => weights.push(number),
                Op::Utility(utility) => {
                    utility.scores.push(number);
                    utility.is_polled |= is_polled;
                }
                _ => {}
            }
        }
    }

    fn call(
        &mut self,
        node: &Written,
        text: String,
        (name, tree, frame): (&'a str, &'a Written, Frame<'_>),
        position: Position<'_>,
    ) {
        if self.calls.contains(&name) {
            let trail = self.calls.join(" > ");
            return self.scope.report.error(&node.place, format!("the tree `{name}` runs itself: {trail} > {name}"));
        }
        let at = self.tree.nodes.len();
        self.add(Op::Subtree(0..0), node, text, position, |this, position| {
            this.tree.nodes[at].op = Op::Subtree(this.subtree(name, tree, frame, position));
        });
    }

    /// Adds a subtree's body, and returns the slots of its locals.
    fn subtree(
        &mut self,
        name: &'a str,
        tree: &'a Written,
        frame: Frame<'_>,
        position: Position<'_>,
    ) -> std::ops::Range<usize> {
        let mut fields = definition(tree, self.scope.report);
        let first = self.scope.keys.len();
        let mut body = Vec::new();
        let mut locals = Vec::new();
        for node in fields.any_children() {
            match node.name.as_str() {
                "params" => {}
                "locals" => locals.extend(keys(Fields::new(node, self.scope.report))),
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
        self.compiler.used.insert(name);
        self.calls.push(name);
        self.body(
            tree,
            &body,
            Position { frame: Some(&frame), outranks: position.outranks || self.scope.is_detached, ..position },
        );
        self.calls.pop();
        slots
    }
}
