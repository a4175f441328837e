//! Compiles state machines, and the nodes for events and jumps.

use fireteam_kdl::{Fields, Node as Written};

use super::tree::{Builder, Place};
use crate::behavior::{Catch, Jump, Op, Params};
use crate::host::Audience;
use crate::nodes::event;

pub(super) const NODES: [&str; 6] = ["machine", "script", "goto", "leave", "raise", "wait-for"];
const PARTS: [&str; 4] = ["enter", "exit", "on", "ignore"];
const AUDIENCES: [(&str, Audience); 3] =
    [("self", Audience::Itself), ("squad", Audience::Squad), ("everyone", Audience::Everyone)];

/// How many states one can extend, one through another.
const MAX_ANCESTORS: usize = 32;

/// A machine or a script that is being compiled.
pub(super) struct Owner {
    pub(super) node: usize,
    /// Its states or labels. A label with no name is the end of a condition.
    pub(super) names: Vec<String>,
}

fn catch(params: &mut Params<'_>) -> Catch {
    Catch {
        event: event(params),
        kind: params.optional("kind"),
        who: params.optional("who"),
        place: params.optional("where"),
        amount: params.optional("amount"),
        momentum: params.optional("momentum"),
    }
}

/// What one of [`NODES`] does, unless it is at fault. The states and labels are filled in later.
pub(super) fn op(params: &mut Params<'_>, owners: &[Owner], place: Place<'_>) -> Option<Op> {
    let node = params.fields.node;
    let reason = |params: &mut Params<'_>| params.optional("reason").unwrap_or(place.handling.unwrap_or("goto").into());
    let lost = "this is in no machine or script that it could leave, or is in an `exit`";
    match node.name.as_str() {
        "raise" => Some(Op::Raise {
            event: event(params),
            audience: params.choice_or("to", &AUDIENCES, Audience::Itself),
            is_queued: place.is_exiting,
        }),
        "wait-for" => Some(Op::WaitFor(catch(params))),
        "machine" | "script" => {
            params.fields.any_children();
            Some(if node.name == "machine" { Op::Machine(Vec::new()) } else { Op::Script(Vec::new()) })
        }
        _ if owners.is_empty() => {
            if !params.scope.detached || place.is_exiting {
                params.error(lost);
            }
            params.fields.excuse();
            None
        }
        "leave" => {
            let to = Err(!params.switch("fail"));
            Some(Op::Goto(Jump { owner: owners.last()?.node as u16, to, reason: reason(params) }))
        }
        _ => {
            let (reason, (entry, _)) = (reason(params), params.needed("to")?);
            let name = entry.text(params.scope.report)?;
            let found = owners
                .iter()
                .rev()
                .find_map(|owner| Some((owner.node, owner.names.iter().position(|known| known == name)?)));
            if found.is_none() {
                let known =
                    owners.iter().flat_map(|owner| &owner.names).map(String::as_str).filter(|name| !name.is_empty());
                params.scope.report.unknown(&entry.place, "state or label", name, known);
            }
            found.map(|(owner, to)| Op::Goto(Jump { owner: owner as u16, to: Ok(to as u16), reason }))
        }
    }
}

impl Builder<'_, '_, '_> {
    /// Adds the states of the machine that was added last. The handlers beside them belong to each.
    pub(super) fn states(&mut self, machine: &Written, place: Place<'_>) {
        let (at, report) = (self.tree.nodes.len() - 1, self.scope.report);
        let mut fields = Fields::new(machine, report);
        let (states, shared): (Vec<_>, Vec<_>) =
            fields.children(&[], &["state", "on", "ignore"]).into_iter().partition(|node| node.name == "state");
        fields.excuse();
        if states.is_empty() {
            report.error(&machine.place, "`machine` needs at least one `state` in braces");
        }
        let names = self.distinct(states.iter().copied());
        let is_outermost = self.owners.is_empty();
        self.owners.push(Owner { node: at, names });
        let mut modes = Vec::new();
        for state in &states {
            if !self.has_room(state, place.depth) {
                break;
            }
            let (mode, label) = (self.tree.nodes.len() as u16, state.title().unwrap_or(""));
            modes.push(mode);
            self.tree.listeners.push(mode);
            self.tree.dead = self.tree.dead.or((is_outermost && label == "dead").then_some(mode));
            let lineage = self.lineage(state, &states);
            self.add(Op::Mode(label.into()), state, state.to_string(), place, |this, place| {
                this.state(&lineage, &shared, place)
            });
        }
        self.owners.pop();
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
        let (report, mut lineage) = (self.scope.report, vec![state]);
        let mut fields = Fields::new(state, report);
        (_, _, _) = (fields.text_arg("a name"), fields.prop("extends"), fields.any_children());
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
    fn state(&mut self, lineage: &[&Written], shared: &[&Written], place: Place<'_>) {
        let parts = lineage.iter().flat_map(|state| &state.children).chain(shared.iter().copied());
        for part in parts.filter(|part| part.name == "on" || part.name == "ignore") {
            self.handler(part, place);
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
            let outer = if name == "exit" { std::mem::take(&mut self.owners) } else { Vec::new() };
            match nodes[..] {
                [] => self.add(Op::Label, lineage[0], String::new(), place, |_, _| {}),
                _ => self.body(lineage[0], &nodes, Place { is_exiting: place.is_exiting || name == "exit", ..place }),
            }
            self.owners.splice(..0, outer);
        }
    }

    fn handler(&mut self, node: &Written, place: Place<'_>) {
        let report = self.scope.report;
        let mut params = Params {
            fields: Fields::new(node, report),
            scope: self.scope,
            frame: place.frame,
            key: None,
            sightline: None,
        };
        let count = if node.name == "on" { 1 } else { node.args.len().max(1) };
        let catches: Vec<Catch> = (0..count).map(|_| catch(&mut params)).collect();
        if node.name == "on" {
            params.fields.any_children();
        }
        let body = Vec::from_iter(&node.children);
        drop(params);
        for catch in catches {
            if self.has_room(node, place.depth) {
                self.add(Op::Handler(catch), node, node.to_string(), place, |this, place| match node.name.as_str() {
                    "on" => this.body(node, &body, Place { handling: node.title(), ..place }),
                    _ => this.add(Op::Label, node, String::new(), place, |_, _| {}),
                });
            }
        }
    }
}
