//! Every top-level definition by kind and name, with what it extends merged in.

use std::collections::{BTreeMap, BTreeSet};

use fireteam_kdl::{Node, Report};

use super::merge::merge;

/// How many definitions of one kind there can be.
const MAX_DEFINITIONS: usize = 4096;
/// How many definitions one can extend, one through another.
const MAX_ANCESTORS: usize = 32;
/// How many bytes all definitions can come to, with what they inherit written out.
const MAX_EXPANDED_BYTES: usize = 256 << 20;

/// The nodes that a file of definitions can have at its top level.
pub(crate) const KEYWORDS: &[&str] = &[
    "agent",
    "tree",
    "query",
    "action",
    "effect",
    "upgrade",
    "projectile",
    "tags",
    "events",
    "script",
    "ticket",
    "tokens",
    "stimulus",
    "unit",
    "doctrine",
];

type Definitions = BTreeMap<String, Node>;

pub(crate) struct Catalog {
    kinds: BTreeMap<String, Definitions>,
    /// The top-level `tags` and `events` nodes.
    pub(crate) tags: Vec<Node>,
}

impl Catalog {
    /// `sections` names the sections of an agent, which `extends` merges.
    pub(crate) fn new(
        presets: impl Iterator<Item = Node>,
        own: impl Iterator<Item = Node>,
        sections: &[&str],
        report: &Report,
    ) -> Self {
        let mut catalog = Self::gather(presets, report);
        let own = Self::gather(own, report);
        catalog.tags.extend(own.tags);
        for (kind, definitions) in own.kinds {
            catalog.kinds.entry(kind).or_default().extend(definitions);
        }
        let mut room = MAX_EXPANDED_BYTES;
        for written in catalog.kinds.values_mut() {
            let expanded =
                written.iter().map(|(name, node)| (name.clone(), expand(node, written, sections, &mut room, report)));
            *written = expanded.collect();
        }
        catalog
    }

    fn gather(nodes: impl Iterator<Item = Node>, report: &Report) -> Self {
        let mut catalog = Self { kinds: BTreeMap::new(), tags: Vec::new() };
        for node in nodes {
            let kind = node.name.as_str();
            if kind == "tags" || kind == "events" {
                catalog.tags.push(node);
                continue;
            }
            if !KEYWORDS.contains(&kind) {
                report.unknown(&node.place, "node", kind, KEYWORDS.iter().copied());
                continue;
            }
            let definitions = catalog.kinds.entry(kind.to_owned()).or_default();
            match node.title().filter(|name| !name.is_empty()) {
                None => report.error(&node.place, format!("`{kind}` needs a name")),
                Some(name) if definitions.contains_key(name) => {
                    report.error(
                        &node.place,
                        format!("the {kind} `{name}` is already defined at {}", definitions[name].place),
                    );
                }
                Some(_) if definitions.len() == MAX_DEFINITIONS => {
                    report.error(&node.place, format!("there are more than the limit of {MAX_DEFINITIONS} of these"));
                }
                Some(name) => _ = definitions.insert(name.to_owned(), node),
            }
        }
        catalog
    }

    /// The definitions of one kind, in order of name.
    pub(crate) fn all(&self, kind: &str) -> impl Iterator<Item = (&str, &Node)> + Clone {
        self.kinds.get(kind).into_iter().flatten().map(|(name, node)| (name.as_str(), node))
    }

    pub(crate) fn names(&self, kind: &str) -> impl Iterator<Item = &str> + Clone {
        self.all(kind).map(|(name, _)| name)
    }

    pub(crate) fn get(&self, kind: &str, name: &str) -> Option<&Node> {
        self.kinds.get(kind)?.get(name)
    }

    /// Visits every node at any depth.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        self.kinds.values().flat_map(Definitions::values).chain(&self.tags).for_each(|node| node.walk(visit));
    }

    /// A hash of all that the state of a running brain depends on: its definition, the trees that those name, and how they compile.
    pub(crate) fn brain_hash(&self, definition: &Node, layout: Option<(u32, Vec<u32>)>) -> u64 {
        let mut text = String::new();
        let mut pending = vec![definition];
        let mut seen = BTreeSet::new();
        while let Some(definition) = pending.pop() {
            definition.walk(&mut |node| {
                text += &format!("{node} {}\n", node.children.len());
                let names = node.args.iter().chain(&node.props).filter_map(|entry| entry.as_text());
                pending.extend(names.filter(|name| seen.insert(*name)).filter_map(|name| self.get("tree", name)));
            });
        }
        crate::base::hash::hash(&(text, layout))
    }

    /// The definitions with no trace of their files, comments or spelling.
    pub(crate) fn canonical_text(&self) -> String {
        let mut text = String::new();
        self.walk(&mut |node| text += &format!("{node} {}\n", node.children.len()));
        text
    }
}

/// A definition with its ancestors merged in. One whose ancestry is at fault is reported, and left empty so that
/// what it would have inherited is not reported missing as well.
fn expand(node: &Node, written: &Definitions, sections: &[&str], room: &mut usize, report: &Report) -> Node {
    let empty = || node.emptied();
    let mut lineage = vec![node];
    while let Some(entry) = lineage[lineage.len() - 1].prop("extends") {
        let Some(name) = entry.text(report) else { return empty() };
        let Some(parent) = written.get(name) else {
            report.unknown(&entry.place, &node.name, name, written.keys().map(String::as_str));
            return empty();
        };
        if let Some(at) = lineage.iter().position(|known| std::ptr::eq(*known, parent)) {
            let between = Vec::from_iter(lineage[at + 1..].iter().filter_map(|node| node.title()));
            let rest = match between.is_empty() {
                true => ": give the new definition a name of its own".to_owned(),
                false => format!(", by way of `{}`", between.join("`, `")),
            };
            report.error(&entry.place, format!("`{name}` extends itself{rest}"));
            return empty();
        }
        if lineage.len() > MAX_ANCESTORS {
            report.error(&node.place, format!("this extends more than the limit of {MAX_ANCESTORS} definitions"));
            return empty();
        }
        lineage.push(parent);
    }
    if *room > 0 {
        *room = room.saturating_sub(lineage.iter().map(|ancestor| ancestor.bytes()).sum());
    }
    if *room == 0 {
        let limit = MAX_EXPANDED_BYTES >> 20;
        report.error(&node.place, format!("with what they inherit, the definitions pass the limit of {limit} MiB"));
        return empty();
    }
    let mut root = lineage.pop().unwrap_or(node).clone();
    if root.name == "agent" {
        for removal in root.children.extract_if(.., |child| child.name == "remove") {
            report.error(&removal.place, "`remove` takes away what an agent inherits, and this one has no `extends=`");
        }
    }
    let mut merged = lineage.into_iter().rev().fold(root, |parent, child| merge(parent, child, sections, report));
    merged.props.retain(|prop| prop.name != "extends");
    merged
}
