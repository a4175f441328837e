//! Says what a brain is running, and why it last changed its mind.

use super::brain::{Change, Failure};
use super::utility::Words;
use super::{Agent, AgentDef, Brain, Cause, Finding, Note, Op, Test, Tree};
use crate::base::math::LARGEST;
use crate::host::item::{Item, Topic};
use crate::host::{Describer, Past, Value};

/// For how many seconds a failure counts as having decided what runs.
const FRESH_FAILURE: f32 = 1.0;

/// The running nodes from the root down, indented, each with its file and line.
pub(crate) fn running(brain: &Brain, tree: &Tree) -> Vec<String> {
    let shown = tree.notes.iter().enumerate().filter(|(at, note)| brain.is_running(*at) && !note.text.is_empty());
    let lines: Vec<_> =
        shown.map(|(_, note)| (format!("{:1$}{2}", "", 2 * note.depth, note.text), &note.place)).collect();
    let width = lines.iter().map(|(text, _)| text.chars().count()).max().unwrap_or(0);
    lines.iter().map(|(text, place)| format!("{text:width$}  {place}")).collect()
}

/// The lines of the tasks that are running.
pub(crate) fn running_tasks<'a>(brain: &Brain, tree: &'a Tree) -> Vec<&'a str> {
    let is_shown_task = |at: &usize| {
        brain.is_running(*at) && tree.nodes[*at].end as usize == at + 1 && !tree.notes[*at].text.is_empty()
    };
    (0..tree.nodes.len()).filter(is_shown_task).map(|at| tree.notes[at].text.as_str()).collect()
}

/// The node that has another's line. A decorator's task has no line of its own, nor has the step round a script's node.
fn shown_node(tree: &Tree, node: u16) -> usize {
    let at = usize::from(node);
    match tree.nodes[at].op {
        Op::Step(_) => at + 1,
        _ if tree.notes[at].text.is_empty() => at.saturating_sub(1),
        _ => at,
    }
}

/// A node's line and where that is.
fn quote(tree: &Tree, node: u16) -> String {
    let Note { text, place, .. } = &tree.notes[shown_node(tree, node)];
    format!("`{text}` ({place})")
}

/// The last time that a branch was aborted.
pub(crate) fn last_change(brain: &Brain, tree: &Tree, say: &Describer<'_>) -> Option<Past> {
    let change = brain.change?;
    let node = if matches!(change.cause, Cause::Halted) { String::new() } else { quote(tree, change.by) + " " };
    Some(Past { tick: change.tick, text: node + &change_text(change, brain, tree, say) })
}

/// What the node that made a change did, with the values that it read.
fn change_text(Change { by, cause, .. }: Change, brain: &Brain, tree: &Tree, say: &Describer<'_>) -> String {
    let terms = match tree.nodes[usize::from(by)].op {
        Op::Guard { test: Test { expression: Some(expression), .. }, .. } => {
            &tree.expressions[expression as usize].terms[..]
        }
        _ => &[],
    };
    let found = |finding| match finding {
        _ if !terms.is_empty() => {
            let mut values = Vec::new();
            for (term, value) in terms.iter().zip(&brain.terms) {
                let shown = format!(
                    "{} was {}",
                    term.text,
                    if term.is_test { (*value != 0.0).to_string() } else { number(*value) }
                );
                values.extend((!values.contains(&shown)).then_some(shown));
            }
            format!(": {}", values.join(", "))
        }
        Some(Finding::Key(value)) => format!(": its key was {}", say.value(value)),
        Some(Finding::Distance(metres)) => format!(": the distance was {metres:.1} m"),
        Some(Finding::Remark(words)) => format!(": {words}"),
        None => String::new(),
    };
    let holds_something =
        matches!(&tree.nodes[usize::from(by)].op, Op::Decorator(decorator) if decorator.held().is_some());
    match cause {
        Cause::Passed(finding) => format!("began to pass and took over{}", found(finding)),
        Cause::Lapsed(finding) => format!("stopped passing{}", found(finding)),
        Cause::Outscored => "left a child that no longer scored best".to_owned(),
        Cause::Reassigned => "changed its role".to_owned(),
        Cause::TimedOut => "ran out".to_owned(),
        Cause::Closed if holds_something => "lost what it held".to_owned(),
        Cause::Closed => "stopped its body".to_owned(),
        Cause::Jumped => "changed its state".to_owned(),
        Cause::Handled => "interrupted its state".to_owned(),
        Cause::Halted => "a stun or death aborted everything".to_owned(),
    }
}

/// What has decided the running branch, by node: the last change, a fresh failure, and the scores of utility selectors' children.
pub(crate) fn verdicts(brain: &Brain, tree: &Tree, say: &Describer<'_>) -> Vec<(usize, String)> {
    let change = brain.change.map(|change| (shown_node(tree, change.by), change_text(change, brain, tree, say)));
    let failure = brain.failure.filter(|failure| say.view.seconds_since(failure.tick) <= FRESH_FAILURE);
    let failure = failure.map(|failure| (shown_node(tree, failure.node), format!("failed: {}", failure.reason)));
    let mut verdicts = Vec::from_iter(change.into_iter().chain(failure));
    for (at, node) in tree.nodes.iter().enumerate() {
        let words = Words(node.word as usize);
        if matches!(node.op, Op::Utility(_)) && words.scored_at(brain).is_some() {
            let score = |(index, child)| (child, format!("scored {}", number(words.last_score(index, brain))));
            verdicts.extend(tree.children(at).enumerate().map(score));
        }
    }
    verdicts
}

/// A value of an expression, to two places at most.
fn number(value: f32) -> String {
    if value >= LARGEST { "unknown or endless".to_owned() } else { ((value * 100.0).round() / 100.0 + 0.0).to_string() }
}

/// Each utility selector's last scores, with a `>` before the child that is running.
pub(crate) fn scores(brain: &Brain, tree: &Tree) -> Vec<Past> {
    let scores_of = |at: usize| {
        let Op::Utility(_) = tree.nodes[at].op else { return None };
        let words = Words(tree.nodes[at].word as usize);
        let child = |(index, child): (usize, usize)| {
            let mark = if brain.is_running(child) { ">" } else { "" };
            let remark = if words.has_failed(index, brain) { " (has failed)" } else { "" };
            format!("{mark}{} {}{remark}", child_name(tree, child), number(words.last_score(index, brain)))
        };
        let children = Vec::from_iter(tree.children(at).enumerate().map(child));
        Some(Past {
            tick: words.scored_at(brain)?,
            text: format!("{} scored {}", quote(tree, at as u16), children.join(", ")),
        })
    };
    (0..tree.nodes.len()).filter_map(scores_of).collect()
}

/// A short name for a utility selector's child: its label, or else its line as far as its properties.
fn child_name(tree: &Tree, child: usize) -> String {
    match &tree.nodes[child].op {
        Op::State(label) => label.to_string(),
        _ => Vec::from_iter(tree.notes[child].text.split(' ').take_while(|word| !word.contains('='))).join(" "),
    }
}

/// The last time that a task failed.
pub(crate) fn last_failure(brain: &Brain, tree: &Tree) -> Option<Past> {
    let Failure { node, tick, reason } = brain.failure?;
    Some(Past { tick, text: format!("{} failed: {reason}", quote(tree, node)) })
}

/// The branches whose guards pass, though a later one is running.
pub(crate) fn passed_over(brain: &Brain, tree: &Tree) -> Vec<String> {
    let selectors =
        (0..tree.nodes.len()).filter(|at| matches!(tree.nodes[*at].op, Op::Selector) && brain.is_running(*at));
    let earlier = selectors.flat_map(|at| tree.children(at).take_while(|child| !brain.is_running(*child)));
    let failed = earlier
        .filter(|at| matches!(tree.nodes[*at].op, Op::Guard { preempts: true, .. }) && lets_in(brain, tree, *at));
    failed
        .map(|at| {
            format!("{} passes, but its branch failed, and waits for the running one to end", quote(tree, at as u16))
        })
        .collect()
}

/// Whether the guards on the way into a branch passed when they were last looked at.
fn lets_in(brain: &Brain, tree: &Tree, at: usize) -> bool {
    match tree.nodes[at].op {
        _ if !tree.nodes[at].watches => true,
        Op::Guard { .. } | Op::Cooldown { .. } => {
            brain.read::<bool>(tree.nodes[at].word as usize) && lets_in(brain, tree, at + 1)
        }
        _ => tree.entrances(at).any(|child| lets_in(brain, tree, child)),
    }
}

/// A line for each key.
pub(crate) fn key_lines(agent: &Agent, def: &AgentDef, say: &Describer<'_>) -> Vec<String> {
    let keys = agent.tree(def).map_or(&def.keys, |tree| &tree.keys);
    keys.iter().zip(&agent.brain.board).map(|(key, value)| format!("{} = {}", key.name, say.value(*value))).collect()
}

pub(crate) fn key_items(agent: &Agent, def: &AgentDef, say: &Describer<'_>, items: &mut Vec<Item>) {
    let keys = def.blackboard().iter().filter(|_| agent.def != 0);
    let locals = agent.tree(def).into_iter().flat_map(|tree| &tree.keys[def.shared_keys..]);
    for (at, (key, value)) in keys.chain(locals).zip(&agent.brain.board).enumerate() {
        let name = if at < def.shared_keys { key.name.to_string() } else { format!("{} (local {at})", key.name) };
        items.push(match value {
            Value::Position(Some(point)) => Item::new(Topic::Keys, name, "").at((*point).into(), say.space()),
            value => Item::new(Topic::Keys, name, say.value(*value)),
        });
    }
}
