//! What `extends` means: a definition's own properties and nodes laid over its parent's.

use std::collections::{BTreeMap, BTreeSet};

use fireteam_kdl::{Entry, Fields, Node, Report};

use super::syntax::dollar_names;

/// Nodes inside a section that are merged with the parent's, property by property, as the sections of an agent are. Any
/// other node replaces the parent's.
const MERGED: [&str; 6] = ["tuning", "pivot", "muzzle", "offset", "ability", "params"];

/// Nodes that are told apart by their first argument as well as their name.
const TITLED: [&str; 12] = [
    "replace",
    "threshold",
    "ability",
    "cost",
    "set",
    "add",
    "multiply",
    "bool",
    "number",
    "actor",
    "position",
    "text",
];

fn identity(node: &Node) -> (&str, Option<&str>) {
    (&node.name, node.title().filter(|_| TITLED.contains(&node.name.as_str())))
}

/// Whether a node of a brain replaces a labelled state. An action of the same name has no braces.
pub(crate) fn is_replacement(node: &Node) -> bool {
    node.name == "replace" && !node.children.is_empty()
}

/// Takes out of a parent each section or ability that the child's `remove` nodes name, and returns the child without those.
fn remove(parent: &mut Node, child: &Node, report: &Report) -> Node {
    for node in child.children.iter().filter(|node| node.name == "remove") {
        let mut fields = Fields::new(node, report);
        let Some(section) = fields.text_arg("a section, or `ability` and its name") else { continue };
        let title = if section == "ability" { fields.text_arg("an ability's name") } else { None };
        let is_named = |node: &Node| identity(node) == (section, title);
        if parent.children.iter().any(is_named) {
            parent.children.retain(|node| !is_named(node));
        } else if let Some(title) = title {
            let abilities = parent.children.iter().filter(|node| node.name == "ability").filter_map(Node::title);
            report.unknown(&node.place, "inherited ability", title, abilities);
        } else if section != "ability" {
            report.unknown(
                &node.place,
                "inherited section",
                section,
                parent.children.iter().map(|node| node.name.as_str()),
            );
        }
    }
    let mut rest = child.clone();
    rest.children.retain(|node| node.name != "remove");
    rest
}

/// `sections` names the sections of an agent.
pub(super) fn merge(mut parent: Node, child: &Node, sections: &[&str], report: &Report) -> Node {
    let rest = (child.name == "agent").then(|| remove(&mut parent, child, report));
    let child = rest.as_ref().unwrap_or(child);
    if child.name == "agent" {
        check_tuning(&parent, child, report);
        check_abilities(&parent, child, report);
    }
    let mut merged = child.emptied();
    parent.props.retain(|prop| child.prop(&prop.name).is_none());
    merged.props = parent.props.into_iter().chain(child.props.iter().cloned()).collect();

    // A tree's or a query's body is one whole: it is inherited or replaced, never mixed.
    let is_body = |node: &Node| {
        ["brain", "query", "script"].contains(&child.name.as_str())
            || child.name == "tree" && !["params", "locals"].contains(&node.name.as_str())
    };
    if child.children.iter().any(|node| is_body(node) && !(child.name == "brain" && is_replacement(node))) {
        parent.children.retain(|node| !is_body(node));
    }

    // Taken one by one, so that a section that the child gives twice stays twice, and is reported.
    let mut own: BTreeMap<_, usize> =
        child.children.iter().enumerate().rev().map(|(at, node)| (identity(node), at)).collect();
    let mut inherited = Vec::new();
    let mut used = BTreeSet::new();
    for node in &parent.children {
        match own.get(&identity(node)).copied() {
            None => inherited.push(node.clone()),
            Some(at) if MERGED.iter().chain(sections).any(|name| *name == node.name) => {
                inherited.push(merge(node.clone(), &child.children[at], sections, report));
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
        mentioned.extend(node.args.iter().chain(&node.props).filter_map(Entry::as_text).flat_map(dollar_names))
    });
    for prop in own.props.iter().filter(|prop| inherited.prop(&prop.name).is_none() && !mentioned.contains(&*prop.name))
    {
        let has_setting = |node: &&Node| node.name != "tuning" && node.prop(&prop.name).is_some();
        let advice = match fireteam_kdl::nearest(&prop.name, inherited.props.iter().map(|known| known.name.as_str())) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => match parent.children.iter().find(has_setting) {
                Some(section) => format!("write `{} {}={}`", section.emptied(), prop.name, prop.value),
                None => continue,
            },
        };
        report.error(&prop.place, format!("nothing uses the tuning number `{}`; {advice}", prop.name));
    }
}

/// A misspelt ability would pass as a new one, under a tag that the inherited brain never fires.
fn check_abilities(parent: &Node, child: &Node, report: &Report) {
    let inherited = parent.children.iter().filter(|node| node.name == "ability").filter_map(Node::title);
    let untagged = child.children.iter().filter(|node| node.name == "ability" && node.prop("tag").is_none());
    for (node, name) in untagged.filter_map(|node| Some((node, node.title()?))) {
        if inherited.clone().next().is_some() && !name.contains('.') && inherited.clone().all(|known| known != name) {
            let hint = fireteam_kdl::hint(name, inherited.clone());
            report.error(
                &node.place,
                format!("`{name}` is a new ability, so it needs a `tag=` that the brain fires{hint}"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(node: &Node) -> String {
        let children = Vec::from_iter(node.children.iter().map(outline)).join("; ");
        if children.is_empty() { node.to_string() } else { format!("{node} {{ {children} }}") }
    }

    /// The second node's children, after it has been laid over the first.
    fn merged(kdl: &str) -> String {
        let report = Report::default();
        let nodes = fireteam_kdl::parse(&fireteam_kdl::Source::new("a", kdl.as_bytes()).unwrap(), &report);
        let merged = merge(nodes[0].clone(), &nodes[1], &["sight", "move", "brain"], &report);
        Vec::from_iter(merged.children.iter().map(outline)).join("; ")
    }

    #[test]
    fn a_section_keeps_the_properties_and_the_nodes_that_the_child_leaves_alone() {
        let kdl = "agent a { sight radius=9 rate=2; move { cost mud 2; cost ice 3 } }
            agent b { move { cost ice 5 }; sight rate=4 }";
        assert_eq!(merged(kdl), "sight radius=9 rate=4; move { cost mud 2; cost ice 5 }");
    }

    #[test]
    fn a_brain_is_replaced_whole() {
        assert_eq!(merged("agent a { brain { wait 1; hold } }; agent b { brain { fail } }"), "brain { fail }");
    }

    #[test]
    fn a_new_ability_comes_before_the_inherited_ones() {
        let kdl = "agent a { ability gun burst=2 }; agent b { ability gun range=5; ability gun.heavy }";
        assert_eq!(merged(kdl), "ability gun.heavy; ability gun burst=2 range=5");
    }
}
