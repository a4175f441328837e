//! Gathers the names that exist by being mentioned: tags and events.

use std::collections::BTreeSet;

use fireteam_kdl::{Entry, Fields, Report};

use super::{Catalog, tags};
use crate::base::id::Name;
use crate::base::tag::{MAX_TAGS, TagTable};

const MAX_TAG_BYTES: usize = 200;
const MAX_EVENTS: usize = 60_000;

/// A tag exists once something can have it. One that is only ever tested for is then a slip that can be reported.
pub(crate) fn declare_tags(catalog: &Catalog, report: &Report) -> TagTable {
    let mut entries: Vec<&Entry> = Vec::new();
    catalog.walk(&mut |node| match node.name.as_str() {
        "tags" | "grants" => entries.extend(&node.args),
        "ability" => entries.extend(node.prop("tag").or(node.args.first())),
        _ => {}
    });
    let mut names = BTreeSet::new();
    for (entry, name) in entries.iter().filter_map(|entry| Some((entry, entry.as_text()?))) {
        if name.len() > MAX_TAG_BYTES || name.split('.').any(str::is_empty) {
            entry.mismatch::<()>(report, &format!("a tag like Weapon.Rocket, of at most {MAX_TAG_BYTES} bytes"));
        }
        if name.len() <= MAX_TAG_BYTES {
            names.insert(name);
        }
    }
    let table = TagTable::new(names).unwrap_or_else(|| {
        // The last entry of the longest file, which is not a preset.
        let last = entries.iter().max_by_key(|entry| entry.place.offset()).unwrap_or(&entries[0]);
        report.fatal(&last.place, format!("there are more than the limit of {MAX_TAGS} tags"));
        TagTable::default()
    });
    // Reading the top-level nodes reports whatever in them is no tag.
    for node in catalog.tags.iter().filter(|node| node.name == "tags") {
        tags(node, &table, report);
    }
    table
}

/// An event exists once something raises it, a stimulus or a threshold has its name, or an `events` node declares it. The built-in ones come first.
pub(crate) fn declare_events(catalog: &Catalog, built_in: &[&'static str], report: &Report) -> Vec<Name> {
    let mut names = BTreeSet::new();
    let mut entries = Vec::from_iter(catalog.all("stimulus").filter_map(|(_, node)| node.args.first()));
    catalog.walk(&mut |node| match node.name.as_str() {
        "events" => entries.extend(Fields::new(node, report).rest()),
        "memory" => entries.extend(node.children.iter().filter_map(|threshold| threshold.args.first())),
        "raise" => entries.extend(node.prop("event").or(node.args.first())),
        _ => {}
    });
    for (entry, name) in entries.iter().filter_map(|entry| Some((entry, entry.text(report)?))) {
        if !built_in.contains(&name) && !name.starts_with('$') && names.insert(name) && names.len() > MAX_EVENTS {
            report.error(&entry.place, format!("there are more than the limit of {MAX_EVENTS} events"));
        }
    }
    built_in.iter().copied().chain(names).map(Into::into).collect()
}
