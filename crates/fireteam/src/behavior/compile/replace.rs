//! A brain's `replace` nodes, each of which gives a labelled state of the brain that it inherits another body.

use std::borrow::Cow;

use fireteam_kdl::{Fields, Node, Report};

use crate::base::id::Name;

#[derive(Default)]
pub(super) struct Replacements(Vec<Node>);

impl Replacements {
    pub(super) fn read(nodes: &[&Node], report: &Report) -> Self {
        let mut all = Vec::<Node>::new();
        for node in nodes {
            let mut fields = Fields::new(node, report);
            fields.any_children();
            let Some(label) = fields.text_arg("a state's label") else { continue };
            let mut holds_itself = false;
            node.walk(&mut |inner| holds_itself |= inner.name == "state" && inner.title() == Some(label));
            if holds_itself {
                report.error(
                    &node.place,
                    format!("this is already the inside of the state `{label}`, so leave `state {label}` out"),
                );
            } else if all.iter().any(|other| other.title() == Some(label)) {
                report.error(&node.place, format!("`{label}` is already replaced"));
            } else {
                all.push((*node).clone());
            }
        }
        Self(all)
    }

    /// A node, with its new body if it is a state that is replaced.
    pub(super) fn apply<'n>(&self, node: &'n Node) -> Cow<'n, Node> {
        let Some(replacement) = self
            .0
            .iter()
            .find(|replacement| ["state", "role"].contains(&node.name.as_str()) && replacement.title() == node.title())
        else {
            return Cow::Borrowed(node);
        };
        let mut replaced = node.clone();
        replaced.children.clone_from(&replacement.children);
        Cow::Owned(replaced)
    }

    /// Reports each of the brain's own that names none of its labels. One that it inherits may be for a state that is inside
    /// another which it replaces.
    pub(super) fn check_used<'a>(&self, labels: impl Iterator<Item = &'a Name>, brain: &Node, report: &Report) {
        let labels = Vec::from_iter(labels.map(Name::as_str));
        for (node, label) in self.0.iter().filter_map(|node| Some((node, node.title()?))) {
            if !labels.contains(&label) && brain.encloses(node) {
                report.unknown(&node.place, "state", label, labels.iter().copied());
            }
        }
    }
}
