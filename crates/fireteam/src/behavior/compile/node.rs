//! Reads one line of a tree: which node it is, and with what parameters.

use std::sync::Arc;

use fireteam_kdl::{Fields, Node as Written, Report, Setting, Value};

use super::{Bound, Frame, Position, TreeCompiler};
use crate::base::attribute::NOT_NEGATIVE;
use crate::behavior::action::GameAction;
use crate::behavior::expression::ExpressionTest;
use crate::behavior::key_test::{KeyTest, Switch};
use crate::behavior::registry::NodeLoader;
use crate::behavior::task::AnyDecorator;
use crate::behavior::utility::Utility;
use crate::behavior::{AnyCondition, AnyTask, Condition, Op, Params, Registry, Test};
use crate::defs::is_preset;

/// The name and the help of each node that gives a tree its shape.
pub(super) const STRUCTURE: [(&str, &str); 17] = [
    ("sequence", "runs its children in order, until one fails"),
    ("selector", "tries its children in order, until one does not fail"),
    ("parallel", "runs its first child, with the rest looping beside it"),
    ("random", "runs one child, drawn by each one's `weight=`, which may be a number key"),
    ("utility", "runs the child with the highest `score=`"),
    ("roles", "runs the child that is the agent's role in its squad"),
    ("when", "runs its body while a test passes, or with no body, just tests"),
    ("unless", "runs its body while a test fails, or with no body, just tests"),
    ("wait-until", "waits for a test to pass"),
    ("cooldown", "keeps its body from starting again for a while after it ends"),
    ("timeout", "aborts its body and fails, if that takes too long"),
    ("repeat", "runs its body again until that fails"),
    ("invert", "swaps its body's success and failure"),
    ("try", "succeeds however its body ends"),
    ("state", "labels its body, for the game and for explanations"),
    ("service", "runs a task before its body, and again while that runs"),
    ("run", "runs a subtree, with its parameters as properties"),
];

/// Which branches a change in a guard aborts.
#[derive(Clone, Copy, PartialEq)]
enum Abort {
    None,
    Own,
    LowerPriority,
    Both,
}

const ABORTS: [(&str, Abort); 4] =
    [("none", Abort::None), ("self", Abort::Own), ("lower-priority", Abort::LowerPriority), ("both", Abort::Both)];

/// The task that a service or a decorator runs, with the line that explanations give it.
pub(super) type NamedTask = (String, Box<dyn AnyTask>);

/// A node that is written in Rust, or one of the game's actions.
pub(super) enum Loaded {
    Task(Box<dyn AnyTask>),
    Decorator(Arc<dyn AnyDecorator>),
}

/// A subtree's parameters with their defaults. `#null` marks one that must be given.
pub(super) fn defaults<'f>(tree: &'f Written, report: &Report) -> Vec<(&'f str, Bound<'f>)> {
    let params = tree.children.iter().filter(|node| node.name == "params");
    let props = params.inspect(|node| _ = Fields::new(node, report).props()).flat_map(|node| &node.props);
    props.map(|prop| (prop.name.as_str(), (prop, None))).collect()
}

impl<'a> TreeCompiler<'a> {
    /// Reads a node that is written in Rust, or an action, if there is one of this name.
    pub(super) fn load(&self, name: &str, params: &mut Params<'_>) -> Option<Loaded> {
        if let Some(action) = self.actions.get(name).filter(|_| !is_preset(params.fields.node)) {
            return Some(Loaded::Task(Box::new(GameAction::load(action, params))));
        }
        Some(match self.registry_at(params.fields.node).nodes.get(name)? {
            NodeLoader::Task(load) => Loaded::Task(load(params)),
            NodeLoader::Decorator(load) => Loaded::Decorator(load(params)),
        })
    }

    /// A preset means the built-in nodes, even where the user has given their names to others.
    fn registry_at(&self, node: &Written) -> &Registry {
        if is_preset(node) { self.built_in } else { self.registry }
    }

    fn task_names(&self) -> impl Iterator<Item = &str> {
        self.actions.keys().copied().chain(self.registry.task_names())
    }

    /// The subtree that a `run` names, and its arguments.
    pub(super) fn call<'f>(
        &self,
        node: &'f Written,
        params: &mut Params<'_>,
        position: Position<'f>,
    ) -> Option<(&'a str, &'a Written, Frame<'f>)>
    where
        'a: 'f,
    {
        let catalog = self.catalog;
        let report = params.scope.report;
        let at = params
            .needed(Setting::new("tree", "the subtree's name"))
            .and_then(|(entry, _)| entry.position(report, "tree", catalog.names("tree")));
        let Some((name, tree)) = at.and_then(|at| catalog.all("tree").nth(at)) else {
            params.fields.excuse();
            return None;
        };
        let mut frame = Frame::default();
        for (param, (default, _)) in defaults(tree, report) {
            params.fields.prop(param);
            let arg = node.prop(param).map_or((default, None), |arg| Frame::resolve(position.frame, arg));
            if node.prop(param).unwrap_or(default).value == Value::Null {
                report.error(&node.place, format!("the tree `{name}` needs `{param}=`"));
            }
            frame.args.push((param, arg));
        }
        Some((name, tree, frame))
    }

    /// What a node that is no task does, and for a service, its task too.
    pub(super) fn structure(&self, params: &mut Params<'_>, position: Position<'_>) -> (Option<Op>, Option<NamedTask>) {
        let node = params.fields.node;
        let report = params.scope.report;
        let name = node.name.as_str();
        let mut service = None;
        let op = match name {
            "sequence" => Some(Op::Sequence),
            "selector" => Some(Op::Selector),
            "parallel" => {
                let finish = Setting::new("finish", "what becomes of the rest when the first child ends");
                Some(Op::Parallel { waits: params.choice_or(finish, &[("abort", false), ("wait", true)], false) })
            }
            "random" => Some(Op::Random(Vec::new())),
            "utility" => {
                let inertia = Setting::new("inertia", "by how much another child must beat the running one");
                let least_time = Setting::seconds("at-least", "how long a child runs before another can take over");
                Some(Op::Utility(Box::new(Utility {
                    scores: Vec::new(),
                    inertia: params.number(inertia, Some(0.1), NOT_NEGATIVE),
                    least_time: params.number(least_time, Some(0.5), NOT_NEGATIVE),
                    is_polled: params.is_polled,
                })))
            }
            "roles" => Some(Op::Roles(Vec::new())),
            "role" | "replace" => {
                let message = match name {
                    "role" => "`role` belongs in the braces of `roles`",
                    _ => {
                        "`replace` belongs in the braces of `brain`, and needs the state's new nodes in braces of its own"
                    }
                };
                report.error(&node.place, message);
                params.fields.excuse();
                return (None, None);
            }
            "on" | "ignore" | "enter" | "exit" => {
                let advice = if name == "on" { ": put it in one, or wait for the event with `wait-for`" } else { "" };
                report.error(&node.place, format!("`{name}` belongs in a `machine` or one of its states{advice}"));
                params.fields.excuse();
                return (None, None);
            }
            "when" | "unless" if node.children.is_empty() => self.test(params, name == "when").map(Op::Check),
            "when" | "unless" => self.test(params, name == "when").map(|test| {
                let mode = abort_mode(params, &ABORTS, Abort::Both, position);
                let aborts_self = matches!(mode, Abort::Own | Abort::Both);
                let preempts = matches!(mode, Abort::LowerPriority | Abort::Both);
                Op::Guard { test, aborts_self, preempts }
            }),
            "wait-until" => {
                let wanted = !params.switch(Setting::new("not", "whether it waits for the test to fail instead"));
                self.test(params, wanted).map(Op::Until)
            }
            "cooldown" => Some(Op::Cooldown {
                seconds: params.number(
                    Setting::seconds("seconds", "how long its body is kept from starting"),
                    None,
                    NOT_NEGATIVE,
                ),
                preempts: abort_mode(params, &[ABORTS[0], ABORTS[2]], Abort::None, position) != Abort::None,
            }),
            "timeout" => Some(Op::Timeout(params.number(
                Setting::seconds("seconds", "how long its body may take"),
                None,
                NOT_NEGATIVE,
            ))),
            "repeat" => {
                let times = Setting::new("times", "after how many successes it succeeds; it may be an argument");
                params.declare_number(times, &NOT_NEGATIVE);
                let count = params.named(times).or_else(|| params.positional());
                Some(Op::Repeat(count.and_then(|count| params.read_number(count, NOT_NEGATIVE, ""))))
            }
            "invert" => Some(Op::Invert),
            "try" => Some(Op::Try),
            "state" => Some(Op::State(params.required(Setting::new("label", "the state's name")))),
            "service" => params.needed(Setting::new("task", "the task to run, whose own settings follow")).and_then(
                |(entry, _)| {
                    let name = entry.text(report)?;
                    match self.load(name, params) {
                        Some(Loaded::Task(task)) => service = Some((name.to_owned(), task)),
                        _ => report.unknown(&entry.place, "task", name, self.task_names()),
                    }
                    let every = params.optional_number(
                        Setting::seconds("every", "how often; the default is on each change"),
                        NOT_NEGATIVE,
                    );
                    service.is_some().then_some(Op::Service(every))
                },
            ),
            _ => {
                match self.catalog.get("tree", name) {
                    Some(_) => report.error(&node.place, format!("`{name}` is a tree: write `run {name}`")),
                    None => report.unknown(
                        &node.place,
                        "node",
                        name,
                        self.task_names()
                            .chain(self.registry.decorator_names())
                            .chain(super::keywords().map(|(name, _)| name)),
                    ),
                }
                None
            }
        };
        if name != "wait-until" {
            params.fields.any_children();
        }
        if op.is_none() {
            params.fields.excuse();
        }
        (op, service)
    }

    /// A condition by name, or a key in its place.
    fn test(&self, params: &mut Params<'_>, wanted: bool) -> Option<Test> {
        let first = params.fields.node.args.first();
        let (entry, frame) =
            first.or_else(|| params.fields.arg("a condition or a key")).and_then(|entry| params.bind(entry))?;
        let name = entry.text(params.scope.report)?;
        let registered = self.registry_at(params.fields.node).conditions.get(name);
        let condition: Box<dyn AnyCondition> =
            if registered.is_none() && (params.is_expression((entry, frame)) || params.is_no_key((entry, frame))) {
                Box::new(ExpressionTest::load(params))
            } else if name.starts_with('$') {
                Box::new(Switch::load(params))
            } else if params.scope.visible_keys(frame).any(|(key, _)| key == name) {
                Box::new(KeyTest::load(params))
            } else if let Some(load) = registered {
                params.fields.optional_arg();
                load(params)
            } else {
                let known = params.scope.visible_keys(frame).map(|(key, _)| key).chain(self.registry.condition_names());
                if !params.scope.is_detached {
                    params.scope.report.unknown(&entry.place, "condition or key", name, known);
                }
                return None;
            };
        let Params { key, sightline, expression, is_polled, .. } = *params;
        Some(Test { polled: condition.is_polled() || is_polled, condition, wanted, key, sightline, expression })
    }
}

fn abort_mode(params: &mut Params<'_>, modes: &[(&str, Abort)], default: Abort, position: Position<'_>) -> Abort {
    let mode = params.choice_or(Setting::new("abort", "which branches a change aborts"), modes, default);
    if mode == Abort::LowerPriority && !position.outranks {
        params.error(
            "there is no lower priority to abort: put this at the start of a selector's branch, with others after it",
        );
    }
    mode
}
