//! Compiles state machines, and the nodes for events and jumps.

use fireteam_kdl::{Fields, Node as Written, Setting};

use super::{Position, TreeBuilder};
use crate::base::attribute::{ANY, NOT_NEGATIVE};
use crate::behavior::broadcast::Raise;
use crate::behavior::{EventFilter, EventId, Jump, Op, Params};
use crate::host::Audience;

/// The name and the help of each node for machines, scripts, events and jumps.
pub(super) const NODES: [(&str, &str); 6] = [
    ("machine", "runs one of its states at a time, starting with the first"),
    ("script", "runs its steps in order"),
    ("goto", "jumps to a state or a label"),
    ("leave", "ends the machine or the script that it is in"),
    ("raise", "raises an event, which the raiser handles too unless it is `others-only`"),
    ("wait-for", "waits for an event"),
];
const PARTS: [&str; 4] = ["enter", "exit", "on", "ignore"];
const AUDIENCES: [(&str, Audience); 4] = [
    ("self", Audience::Itself),
    ("squad", Audience::Squad),
    ("friends", Audience::Friends),
    ("everyone", Audience::Everyone),
];

/// How many states one can extend, one through another.
const MAX_ANCESTORS: usize = 32;

/// A machine or a script that is being compiled.
pub(super) struct JumpScope {
    pub(super) node: usize,
    /// Its states or labels. A label with no name is the end of a condition.
    pub(super) names: Vec<String>,
}

fn event(params: &mut Params<'_>) -> u16 {
    params.required::<EventId>(Setting::new("event", "the event's name")).0
}

fn filter(params: &mut Params<'_>) -> EventFilter {
    EventFilter {
        event: event(params),
        kind: params.optional(Setting::new("kind", "a tag that the event's own must be under")),
        who: params.optional(Setting::new("who", "the key that is given who caused it")),
        place: params.optional(Setting::new("where", "the key that is given where it happened")),
        amount: params.optional(Setting::new("amount", "the key that is given how much")),
        momentum: params.optional(Setting::new("momentum", "the key that is given the push that came with it")),
    }
}

fn raise(params: &mut Params<'_>, position: Position<'_>) -> Raise {
    let event = event(params);
    let audience = params.choice_or(Setting::new("to", "who is to handle it"), &AUDIENCES, Audience::Itself);
    let within =
        params.optional_number(Setting::metres("within", "how near others must be to handle it"), NOT_NEGATIVE);
    let others_only = params.switch(Setting::new("others-only", "whether the raiser is left out"));
    if audience == Audience::Itself && (others_only || within.is_some()) {
        params.error("this is for the agent alone: add `to=squad`, `to=friends` or `to=everyone`");
    }
    Raise {
        event,
        audience,
        within,
        others_only,
        is_queued: position.is_exiting,
        who: params.optional(Setting::new("who", "the handler's `who`; the default is the raiser")),
        place: params.place_key(Setting::new("where", "the handler's `where`; the default is the raiser's position")),
        amount: params.number(Setting::new("amount", "the handler's `amount`"), Some(0.0), ANY),
        kind: params.optional(Setting::new("kind", "a tag for the handler's `kind`")),
    }
}

/// What one of [`NODES`] does, unless it is at fault. The states and labels are filled in later.
pub(super) fn op(params: &mut Params<'_>, jump_scopes: &[JumpScope], position: Position<'_>) -> Option<Op> {
    let node = params.fields.node;
    const REASON: Setting<'_> = Setting::new("reason", "what the game is told is the reason");
    let reason =
        |params: &mut Params<'_>| params.optional(REASON).unwrap_or(position.handling.unwrap_or("goto").into());
    let lost = "this is in no machine or script that it could leave, or is in an `exit`";
    match node.name.as_str() {
        "raise" => Some(Op::Raise(Box::new(raise(params, position)))),
        "wait-for" => Some(Op::WaitFor(filter(params))),
        "machine" | "script" => {
            params.fields.any_children();
            Some(if node.name == "machine" { Op::Machine(Vec::new()) } else { Op::Script(Vec::new()) })
        }
        _ if jump_scopes.is_empty() => {
            if !params.scope.is_detached || position.is_exiting {
                params.error(lost);
            }
            params.fields.excuse();
            None
        }
        "leave" => {
            let to = Err(!params.switch(Setting::new("fail", "whether that ends in failure")));
            Some(Op::Goto(Jump { owner: jump_scopes.last()?.node as u16, to, reason: reason(params) }))
        }
        _ => {
            let reason = reason(params);
            let (entry, _) = params.needed(Setting::new("to", "the state or the label"))?;
            let name = entry.text(params.scope.report)?;
            let found = jump_scopes
                .iter()
                .rev()
                .find_map(|owner| Some((owner.node, owner.names.iter().position(|known| known == name)?)));
            if found.is_none() {
                let known = jump_scopes
                    .iter()
                    .flat_map(|owner| &owner.names)
                    .map(String::as_str)
                    .filter(|name| !name.is_empty());
                params.scope.report.unknown(&entry.place, "state or label", name, known);
            }
            found.map(|(owner, to)| Op::Goto(Jump { owner: owner as u16, to: Ok(to as u16), reason }))
        }
    }
}

impl TreeBuilder<'_, '_, '_> {
    /// Adds the states of the machine that was added last. The handlers beside them belong to each.
    pub(super) fn states(&mut self, machine: &Written, position: Position<'_>) {
        let at = self.tree.nodes.len() - 1;
        let report = self.scope.report;
        let mut fields = Fields::new(machine, report);
        let (states, shared): (Vec<_>, Vec<_>) =
            fields.children(&[], &["state", "on", "ignore"]).into_iter().partition(|node| node.name == "state");
        fields.excuse();
        let replaced = Vec::from_iter(states.into_iter().map(|state| self.replacements.apply(state)));
        let states = Vec::from_iter(replaced.iter().map(|state| &**state));
        if states.is_empty() {
            report.error(&machine.place, "`machine` needs at least one `state` in braces");
        }
        let names = self.distinct(states.iter().copied());
        let is_outermost = self.jump_scopes.is_empty();
        self.jump_scopes.push(JumpScope { node: at, names });
        let mut modes = Vec::new();
        for state in &states {
            if !self.has_room(state, position.depth) {
                break;
            }
            let mode = self.tree.nodes.len() as u16;
            let label = state.title().unwrap_or("");
            modes.push(mode);
            self.tree.listeners.push(mode);
            self.tree.dead = self.tree.dead.or((is_outermost && label == "dead").then_some(mode));
            let lineage = self.lineage(state, &states);
            self.add(Op::MachineState(label.into()), state, state.to_string(), position, |this, position| {
                this.state(&lineage, &shared, position)
            });
        }
        self.jump_scopes.pop();
        self.tree.nodes[at].op = Op::Machine(modes);
    }

    /// The names of some states or labels.
    pub(super) fn distinct<'n>(&self, nodes: impl Iterator<Item = &'n Written>) -> Vec<String> {
        let mut seen = std::collections::BTreeSet::new();
        let name = |node: &'n Written| {
            let name = node.title().unwrap_or("");
            if !seen.insert(name) && !name.is_empty() {
                self.scope.report.error(&node.place, format!("there is already a {} named `{name}`", node.name));
            }
            name.to_owned()
        };
        nodes.map(name).collect()
    }

    /// A state, and then those that it extends.
    fn lineage<'n>(&self, state: &'n Written, states: &[&'n Written]) -> Vec<&'n Written> {
        let report = self.scope.report;
        let mut lineage = vec![state];
        let mut fields = Fields::new(state, report);
        fields.text_arg("a name");
        fields.prop("extends");
        fields.any_children();
        while let Some(entry) = lineage[lineage.len() - 1].prop("extends") {
            let Some(at) = entry.position(report, "state", states.iter().map(|state| state.title().unwrap_or("")))
            else {
                break;
            };
            if lineage.len() > MAX_ANCESTORS {
                report.error(
                    &state.place,
                    format!("this extends itself, or more than the limit of {MAX_ANCESTORS} states"),
                );
                return vec![state];
            }
            lineage.push(states[at]);
        }
        lineage
    }

    /// Adds a state's handlers, its own first, and then the nearest exit, entry and body in its lineage.
    fn state(&mut self, lineage: &[&Written], shared: &[&Written], position: Position<'_>) {
        let parts = lineage.iter().flat_map(|state| &state.children).chain(shared.iter().copied());
        for part in parts.filter(|part| part.name == "on" || part.name == "ignore") {
            self.handler(part, position);
        }
        for name in ["exit", "enter", ""] {
            let is_part = |node: &&Written| {
                if name.is_empty() { !PARTS.contains(&node.name.as_str()) } else { node.name == name }
            };
            let parts = lineage.iter().map(|state| Vec::from_iter(state.children.iter().filter(is_part)));
            let mut nodes = parts.into_iter().find(|nodes| !nodes.is_empty()).unwrap_or_default();
            if !name.is_empty() {
                nodes =
                    nodes.into_iter().flat_map(|part| Fields::new(part, self.scope.report).any_children()).collect();
            }
            let outer = if name == "exit" { std::mem::take(&mut self.jump_scopes) } else { Vec::new() };
            match nodes[..] {
                [] => self.add(Op::Label, lineage[0], String::new(), position, |_, _| {}),
                _ => self.body(
                    lineage[0],
                    &nodes,
                    Position { is_exiting: position.is_exiting || name == "exit", ..position },
                ),
            }
            self.jump_scopes.splice(..0, outer);
        }
    }

    fn handler(&mut self, node: &Written, position: Position<'_>) {
        let mut params = Params::new(node, self.scope, position.frame);
        params.fields.help("handles an event, in a state or in every state of a machine");
        let count = if node.name == "on" { 1 } else { node.args.len().max(1) };
        let filters: Vec<EventFilter> = (0..count).map(|_| filter(&mut params)).collect();
        if node.name == "on" {
            params.fields.any_children();
        }
        let body = Vec::from_iter(&node.children);
        drop(params);
        for filter in filters {
            if self.has_room(node, position.depth) {
                self.add(Op::Handler(filter), node, node.to_string(), position, |this, position| {
                    match node.name.as_str() {
                        "on" => this.body(node, &body, Position { handling: node.title(), ..position }),
                        _ => this.add(Op::Label, node, String::new(), position, |_, _| {}),
                    }
                });
            }
        }
    }
}
