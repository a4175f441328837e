//! What `extends` means: a definition's own properties and nodes laid over its parent's.

use std::collections::{BTreeMap, BTreeSet};

use fireteam_kdl::{Node, Report};

/// Nodes that are merged with the parent's, property by property. Any other replaces the parent's.
const SECTIONS: [&str; 14] = [
    "tuning",
    "body",
    "sight",
    "hearing",
    "damage",
    "memory",
    "aim",
    "pivot",
    "muzzle",
    "offset",
    "ability",
    "blackboard",
    "brain",
    "params",
];
/// Nodes that are told apart by their first argument as well as their name.
const TITLED: [&str; 8] = ["ability", "add", "multiply", "bool", "number", "actor", "position", "text"];

fn identity(node: &Node) -> (&str, Option<&str>) {
    (&node.name, node.title().filter(|_| TITLED.contains(&node.name.as_str())))
}

pub(super) fn merge(mut parent: Node, child: &Node, report: &Report) -> Node {
    if child.name == "agent" {
        check_tuning(&parent, child, report);
    }
    let mut merged = child.emptied();
    parent.props.retain(|prop| child.prop(&prop.name).is_none());
    merged.props = parent.props.into_iter().chain(child.props.iter().cloned()).collect();

    // A tree's body is one whole: it is inherited or replaced, never mixed.
    let is_body = |node: &Node| {
        child.name == "brain" || child.name == "tree" && !["params", "locals"].contains(&node.name.as_str())
    };
    if child.children.iter().any(is_body) {
        parent.children.retain(|node| !is_body(node));
    }

    // Taken one by one, so that a section that the child gives twice stays twice, and is reported.
    let mut own: BTreeMap<_, usize> =
        child.children.iter().enumerate().rev().map(|(at, node)| (identity(node), at)).collect();
    let (mut inherited, mut used) = (Vec::new(), BTreeSet::new());
    for node in &parent.children {
        match own.get(&identity(node)).copied() {
            None => inherited.push(node.clone()),
            Some(at) if SECTIONS.contains(&node.name.as_str()) => {
                inherited.push(merge(node.clone(), &child.children[at], report));
                own.remove(&identity(node));
                used.insert(at);
            }
            Some(_) => {}
        }
    }
    // A new ability is tried before the inherited ones, which may need no tag and so would always win.
    let new = child.children.iter().enumerate().filter(|(at, _)| !used.contains(at)).map(|(_, node)| node.clone());
    let (first, last): (Vec<Node>, Vec<Node>) = new.partition(|node| node.name == "ability");
    merged.children = first.into_iter().chain(inherited).chain(last).collect();
    merged
}

/// A misspelt override would otherwise pass as a new number, and change nothing.
fn check_tuning(parent: &Node, child: &Node, report: &Report) {
    let [inherited, own] = [parent, child].map(|agent| agent.children.iter().find(|node| node.name == "tuning"));
    let (Some(inherited), Some(own)) = (inherited, own) else { return };
    let mut mentioned = BTreeSet::new();
    child.walk(&mut |node| {
        mentioned.extend(node.args.iter().chain(&node.props).filter_map(|e| e.as_text()?.strip_prefix('$')))
    });
    for prop in own.props.iter().filter(|prop| inherited.prop(&prop.name).is_none() && !mentioned.contains(&*prop.name))
    {
        if let Some(meant) = fireteam_kdl::nearest(&prop.name, inherited.props.iter().map(|known| known.name.as_str()))
        {
            report
                .error(&prop.place, format!("nothing uses the tuning number `{}`; did you mean `{meant}`?", prop.name));
        }
    }
}
