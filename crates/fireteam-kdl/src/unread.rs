//! What syntax errors have kept from being read, so that one slip gives one error.

use std::collections::BTreeSet;

use crate::{Node, Place};

#[derive(Debug, Default)]
pub(crate) struct Unread {
    /// The words of the nodes that were left out. Any of them may be a name that was being defined.
    words: BTreeSet<String>,
    /// Where the nodes are that have lost a child.
    parents: Vec<Place>,
}

impl Unread {
    pub(crate) fn add_text(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        self.words.extend(words.map(str::to_owned));
    }

    pub(crate) fn add_node(&mut self, node: &Node) {
        node.walk(&mut |node| {
            self.add_text(&node.name);
            for entry in node.args.iter().chain(&node.props) {
                self.add_text(&entry.name);
                self.add_text(entry.as_text().unwrap_or_default());
            }
        });
    }

    pub(crate) fn add_parent(&mut self, place: Option<&Place>) {
        self.parents.extend(place.cloned());
    }

    /// Whether something of this kind and name may have been defined there. No file defines a node or a property.
    pub(crate) fn may_define(&self, kind: &str, name: &str) -> bool {
        !["node", "property"].contains(&kind) && self.words.contains(name)
    }

    /// Whether a message says that such a name is unknown.
    pub(crate) fn explains(&self, message: &str) -> bool {
        let unknown = message.strip_prefix("unknown ").and_then(|rest| rest.split_once(" `"));
        unknown.is_some_and(|(kind, rest)| self.may_define(kind, rest.split('`').next().unwrap_or(rest)))
    }

    /// Whether a message says that a node which has lost a child needs one.
    pub(crate) fn explains_lack(&self, place: &Place, message: &str) -> bool {
        let is_here = |parent: &Place| parent.offset() == place.offset() && parent.file() == place.file();
        self.parents.iter().any(is_here) && message.contains(" needs ")
    }
}
