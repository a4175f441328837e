//! Helpers that the features' KDL readers share.

use fireteam_kdl::{Entry, Fields, Node, Report};

use crate::base::tag::{Tag, TagTable};

/// Starts to read a definition, after its name.
pub(crate) fn definition<'a>(node: &'a Node, report: &'a Report) -> Fields<'a> {
    let mut fields = Fields::new(node, report);
    fields.optional_arg();
    fields
}

/// Starts to read the section with this name. `absent` stands for one that was left out, so that it gets its defaults.
pub(crate) fn section<'a>(nodes: &[&'a Node], name: &str, absent: &'a Node, report: &'a Report) -> Fields<'a> {
    Fields::new(nodes.iter().find(|node| node.name == name).unwrap_or(&absent), report)
}

/// The tag that an entry names.
pub(crate) fn find_tag(entry: &Entry, table: &TagTable, report: &Report) -> Option<Tag> {
    let name = entry.text(report)?;
    let tag = table.find(name);
    if tag.is_none() {
        let advice = match fireteam_kdl::nearest(name, table.names()) {
            Some(meant) => format!("; did you mean `{meant}`?"),
            None => ": nothing grants it, and no `tags` node declares it".to_owned(),
        };
        report.error(&entry.place, format!("unknown tag `{name}`{advice}"));
    }
    tag
}

/// The tags that a node such as `needs` lists.
pub(crate) fn tags(node: &Node, table: &TagTable, report: &Report) -> Vec<Tag> {
    Fields::new(node, report).rest().iter().filter_map(|entry| find_tag(entry, table, report)).collect()
}

/// The tags of all the nodes with this name.
pub(crate) fn tags_of(nodes: &[&Node], name: &str, table: &TagTable, report: &Report) -> Vec<Tag> {
    nodes.iter().filter(|node| node.name == name).flat_map(|node| tags(node, table, report)).collect()
}
