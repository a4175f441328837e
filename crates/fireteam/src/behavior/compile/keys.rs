//! Compiles typed declarations: a blackboard's keys, a subtree's locals and an action's parameters.

use std::collections::{BTreeMap, BTreeSet};

use fireteam_kdl::{Fields, Node, Report, Value as Written};

use crate::base::attribute::ANY;
use crate::base::math::LARGEST;
use crate::behavior::KeyDef;
use crate::behavior::action::{ActionDef, ActionParam};
use crate::defs::{Catalog, definition};
use crate::host::{MAX_ACTION_ARGS, Value};

/// How many keys an agent can have, its subtrees' locals included.
pub(super) const MAX_KEYS: usize = 4096;
const TYPES: [&str; 4] = ["bool", "number", "actor", "position"];

/// Each declaration's name, and the rest of it to read. A name that comes twice is an error.
fn declarations<'a>(mut fields: Fields<'a>, types: &[&str]) -> Vec<(&'a str, Fields<'a>)> {
    let mut names = BTreeSet::new();
    let mut found = Vec::new();
    for node in fields.children(&[], types) {
        let mut declaration = Fields::new(node, fields.report);
        let Some(name) = declaration.text_arg("a name") else { continue };
        if !names.insert(name) {
            fields.report.error(&node.place, format!("`{name}` is already declared"));
        }
        if found.len() == MAX_KEYS {
            fields.report.error(&node.place, format!("there are more than the limit of {MAX_KEYS} keys"));
            break;
        }
        found.push((name, declaration));
    }
    found
}

/// The value that follows a declaration's name, or else its type's false, zero or unset.
fn initial(fields: &mut Fields<'_>) -> Value {
    let report = fields.report;
    let is_unset = fields.node.args.get(1).is_none_or(|arg| arg.value == Written::Null);
    if is_unset {
        fields.optional_arg();
    }
    match fields.node.name.as_str() {
        "bool" => Value::Bool(fields.optional_arg().and_then(|arg| arg.flag(report)).unwrap_or(false)),
        "number" => Value::Number(fields.optional_arg().and_then(|arg| arg.number(report, ANY)).unwrap_or(0.0)),
        "actor" => Value::Actor(None),
        _ => Value::Position(if is_unset { None } else { fields.point(LARGEST) }),
    }
}

/// The keys that any agent publishes, in order of name.
pub(crate) fn published_keys(catalog: &Catalog, report: &Report) -> Vec<KeyDef> {
    let blackboards =
        catalog.all("agent").flat_map(|(_, agent)| &agent.children).filter(|node| node.name == "blackboard");
    let is_published = |node: &&Node| node.prop("published").is_some_and(|entry| entry.value == Written::Bool(true));
    let mut first = BTreeMap::new();
    for node in blackboards.flat_map(|node| &node.children).filter(is_published) {
        let Some(name) = node.title() else { continue };
        let other: &Node = first.entry(name).or_insert(node);
        if other.name != node.name {
            report.error(&node.place, format!("`{name}` is published with type {} at {}", other.name, other.place));
        } else if first.len() > MAX_KEYS {
            report.error(&node.place, format!("there are more than the limit of {MAX_KEYS} published keys"));
            return Vec::new();
        }
    }
    let key = |(name, node): (&str, &Node)| KeyDef::new(name, initial(&mut Fields::new(&node.bare(), report)));
    first.into_iter().map(key).zip(0..).map(|(key, index)| KeyDef { published: Some(index), ..key }).collect()
}

/// `target`, and then the keys of an agent's `blackboard`.
pub(crate) fn blackboard(fields: Fields<'_>, published: &[KeyDef]) -> Vec<KeyDef> {
    fields.help("declares the agent's keys, as `bool`, `number`, `actor` or `position` nodes");
    let mut keys = vec![KeyDef::target()];
    for (name, mut fields) in declarations(fields, &TYPES) {
        let mut key = KeyDef::new(name, initial(&mut fields));
        let is_published = fields.flag_or("published", false);
        key.published =
            published.iter().find(|known| is_published && known.name == name).and_then(|known| known.published);
        key.is_squads = fields.flag_or("shared", false);
        if name != "target" {
            keys.push(key);
        } else if is_published && !key.is_squads && fields.node.name == "actor" {
            keys[0] = key;
        } else {
            fields.report.error(&fields.node.place, "`target` is already declared, and can only be published");
        }
    }
    keys
}

/// A subtree's locals.
pub(super) fn keys(fields: Fields<'_>) -> Vec<(&str, KeyDef)> {
    let key = |(name, mut fields)| (name, KeyDef::new(name, initial(&mut fields)));
    declarations(fields, &TYPES).into_iter().map(key).collect()
}

pub(super) fn action(name: &str, node: &Node, report: &Report) -> ActionDef {
    let param = |(name, mut fields): (&str, Fields<'_>)| {
        let param = match fields.node.name.as_str() {
            "text" => {
                ActionParam::Text { default: fields.optional_arg().and_then(|arg| arg.text(report)).map(Into::into) }
            }
            _ => ActionParam::Value { required: fields.node.args.len() < 2, default: initial(&mut fields) },
        };
        (name.into(), param)
    };
    let types = [&TYPES[..], &["text"]].concat();
    let params: Vec<_> = declarations(definition(node, report), &types).into_iter().map(param).collect();
    if params.iter().filter(|(_, param)| matches!(param, ActionParam::Value { .. })).count() > MAX_ACTION_ARGS {
        report.error(&node.place, format!("an action can have at most {MAX_ACTION_ARGS} parameters besides its text"));
    }
    ActionDef { name: name.into(), params }
}
