//! Reads one line of a tree: which node it is, and with what parameters.

use fireteam_kdl::{Fields, Node as Written, Report, Value};

use super::is_preset;
use super::tree::{Forest, Place};
use crate::base::attribute::NOT_NEGATIVE;
use crate::behavior::{AnyCondition, AnyTask, Bound, Condition, Frame, Op, Params, Task, Test};
use crate::nodes::{AttackPermit, ClaimSpot, GameAction, KeyTest, Switch, Vocabulary};

pub(super) const STRUCTURE: [&str; 17] = [
    "claim",
    "permit",
    "sequence",
    "selector",
    "parallel",
    "random",
    "when",
    "unless",
    "wait-until",
    "cooldown",
    "timeout",
    "repeat",
    "invert",
    "try",
    "state",
    "service",
    "run",
];
/// Whether each mode aborts the guard's own branch, and whether it aborts those of lower priority.
const ABORTS: [(&str, (bool, bool)); 4] =
    [("none", (false, false)), ("self", (true, false)), ("lower-priority", (false, true)), ("both", (true, true))];

/// The task that a service or a gate runs, with its name.
pub(super) type ServiceTask = (String, Box<dyn AnyTask>);

/// A subtree's parameters with their defaults. `#null` marks one that must be given.
pub(super) fn defaults<'f>(tree: &'f Written, report: &Report) -> Vec<(&'f str, Bound<'f>)> {
    let params = tree.children.iter().filter(|node| node.name == "params");
    let props = params.inspect(|node| _ = Fields::new(node, report).props()).flat_map(|node| &node.props);
    props.map(|prop| (prop.name.as_str(), (prop, None))).collect()
}

impl<'a> Forest<'a> {
    pub(super) fn task(&self, name: &str, params: &mut Params<'_>) -> Option<Box<dyn AnyTask>> {
        match self.actions.get(name).filter(|_| !is_preset(params.fields.node)) {
            Some(action) => Some(Box::new(GameAction::load(action, params))),
            None => self.vocabulary_at(params.fields.node).tasks.get(name).map(|load| load(params)),
        }
    }

    /// A preset means the built-in nodes, even where the user has given their names to others.
    fn vocabulary_at(&self, node: &Written) -> &Vocabulary {
        if is_preset(node) { &self.built_in } else { self.vocabulary }
    }

    fn task_names(&self) -> impl Iterator<Item = &str> {
        self.actions.keys().copied().chain(self.vocabulary.tasks.keys().map(String::as_str))
    }

    /// The subtree that a `run` names, and its arguments.
    pub(super) fn call<'f>(
        &self,
        node: &'f Written,
        params: &mut Params<'_>,
        place: Place<'f>,
    ) -> Option<(&'a str, &'a Written, Frame<'f>)>
    where
        'a: 'f,
    {
        let (catalog, report) = (self.catalog, params.scope.report);
        let at = params.needed("tree").and_then(|(entry, _)| entry.position(report, "tree", catalog.names("tree")));
        let Some((name, tree)) = at.and_then(|at| catalog.all("tree").nth(at)) else {
            params.fields.excuse();
            return None;
        };
        let mut frame = Frame::default();
        for (param, (default, _)) in defaults(tree, report) {
            params.fields.prop(param);
            let arg = node.prop(param).map_or((default, None), |arg| Frame::resolve(place.frame, arg));
            if node.prop(param).unwrap_or(default).value == Value::Null {
                report.error(&node.place, format!("the tree `{name}` needs `{param}=`"));
            }
            frame.args.push((param, arg));
        }
        Some((name, tree, frame))
    }

    /// What a node that is no task does, and for a service, its task too.
    pub(super) fn structure(&self, params: &mut Params<'_>, place: Place<'_>) -> (Option<Op>, Option<ServiceTask>) {
        let (node, report) = (params.fields.node, params.scope.report);
        let name = node.name.as_str();
        let mut service = None;
        let op = match name {
            "sequence" => Some(Op::Sequence),
            "selector" => Some(Op::Selector),
            "parallel" => {
                Some(Op::Parallel { waits: params.choice_or("finish", &[("abort", false), ("wait", true)], false) })
            }
            "random" => Some(Op::Random(Vec::new())),
            "when" | "unless" if node.children.is_empty() => self.test(params, name == "when").map(Op::Check),
            "when" | "unless" => self.test(params, name == "when").map(|test| {
                let (aborts_self, preempts) = abort_mode(params, &ABORTS, (true, true), place);
                Op::Guard { test, aborts_self, preempts }
            }),
            "wait-until" => {
                let wanted = !params.switch("not");
                self.test(params, wanted).map(Op::Until)
            }
            "cooldown" => Some(Op::Cooldown {
                seconds: params.number("seconds", None, NOT_NEGATIVE),
                preempts: abort_mode(params, &[ABORTS[0], ABORTS[2]], (false, false), place).1,
            }),
            "timeout" => Some(Op::Timeout(params.number("seconds", None, NOT_NEGATIVE))),
            "repeat" => {
                let count = params.named("times").or_else(|| params.positional());
                Some(Op::Repeat(count.and_then(|count| params.read_number(count, NOT_NEGATIVE))))
            }
            "invert" => Some(Op::Invert),
            "try" => Some(Op::Try),
            "state" => Some(Op::State(params.required("label"))),
            "claim" | "permit" => {
                let task: Box<dyn AnyTask> = if name == "claim" {
                    Box::new(ClaimSpot::load(params))
                } else {
                    Box::new(AttackPermit::load(params))
                };
                service = Some((String::new(), task));
                Some(Op::Gate)
            }
            "service" => params.needed("task").and_then(|(entry, _)| {
                let name = entry.text(report)?;
                service = self.task(name, params).map(|task| (name.to_owned(), task));
                if service.is_none() {
                    report.unknown(&entry.place, "task", name, self.task_names());
                }
                let every = params.optional_number("every", NOT_NEGATIVE);
                service.is_some().then_some(Op::Service(every))
            }),
            _ => {
                match self.catalog.get("tree", name) {
                    Some(_) => report.error(&node.place, format!("`{name}` is a tree: write `run {name}`")),
                    None => report.unknown(
                        &node.place,
                        "node",
                        name,
                        self.task_names().chain(STRUCTURE).chain(super::controller::NODES),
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
        let condition: Box<dyn AnyCondition> = if name.starts_with('$') {
            Box::new(Switch::load(params))
        } else if params.visible_keys(frame).any(|(key, _)| key == name) {
            Box::new(KeyTest::load(params))
        } else if let Some(load) = self.vocabulary_at(params.fields.node).conditions.get(name) {
            params.fields.optional_arg();
            load(params)
        } else {
            let known = params
                .visible_keys(frame)
                .map(|(key, _)| key)
                .chain(self.vocabulary.conditions.keys().map(String::as_str));
            if !params.scope.detached {
                params.scope.report.unknown(&entry.place, "condition or key", name, known);
            }
            return None;
        };
        Some(Test { polled: condition.is_polled(), condition, wanted, key: params.key, sightline: params.sightline })
    }
}

fn abort_mode(
    params: &mut Params<'_>,
    modes: &[(&str, (bool, bool))],
    default: (bool, bool),
    place: Place<'_>,
) -> (bool, bool) {
    let mode = params.choice_or("abort", modes, default);
    if mode == (false, true) && !place.outranks {
        params.error(
            "there is no lower priority to abort: put this at the start of a selector's branch, with others after it",
        );
    }
    mode
}
