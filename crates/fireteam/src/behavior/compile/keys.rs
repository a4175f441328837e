//! Compiles typed declarations: a blackboard's keys, a subtree's locals and an action's parameters.

use std::collections::BTreeSet;

use fireteam_kdl::{Fields, Node, Report, Value as Written};

use crate::base::attribute::ANY;
use crate::base::math::LARGEST;
use crate::behavior::KeyDef;
use crate::behavior::action::{ActionDef, ActionParam};
use crate::defs::definition;
use crate::host::{MAX_ACTION_ARGS, Value};

/// How many keys an agent can have, its subtrees' locals included.
pub(super) const MAX_KEYS: usize = 4096;
const TYPES: [&str; 4] = ["bool", "number", "actor", "position"];

/// Each declaration's name, and the rest of it to read. A name that is `taken`, or comes twice, is an error.
fn declarations<'a>(mut fields: Fields<'a>, types: &[&str], taken: &[&'a str]) -> Vec<(&'a str, Fields<'a>)> {
    let mut names: BTreeSet<&str> = taken.iter().copied().collect();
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

/// `target`, and then the keys of an agent's `blackboard`.
pub(crate) fn blackboard(fields: Fields<'_>) -> Vec<KeyDef> {
    fields.help("declares the agent's keys, as `bool`, `number`, `actor` or `position` nodes");
    let declared = keys(fields, &["target"]).into_iter().map(|(_, key)| key);
    std::iter::once(KeyDef::target()).chain(declared).collect()
}

pub(super) fn keys<'a>(fields: Fields<'a>, taken: &[&'a str]) -> Vec<(&'a str, KeyDef)> {
    let key =
        |(name, mut fields): (&'a str, Fields<'_>)| (name, KeyDef { name: name.into(), initial: initial(&mut fields) });
    declarations(fields, &TYPES, taken).into_iter().map(key).collect()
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
    let params: Vec<_> = declarations(definition(node, report), &types, &[]).into_iter().map(param).collect();
    if params.iter().filter(|(_, param)| matches!(param, ActionParam::Value { .. })).count() > MAX_ACTION_ARGS {
        report.error(&node.place, format!("an action can have at most {MAX_ACTION_ARGS} parameters besides its text"));
    }
    ActionDef { name: name.into(), params }
}
