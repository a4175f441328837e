//! Makes `docs/reference.md` from the schema: it gives the readers one of each node, and lists what they declare.

use std::fmt::Write;

use fireteam_kdl::{Fact, Report};

use super::builder::built_in_nodes;
use super::{Library, agent};
use crate::base::math::LARGEST;
use crate::behavior::compile;
use crate::query;

const INTRODUCTION: &str = "# Reference

The nodes of a definition, with their settings, as the loader declares them. The linked pages say more. They also have a script's own steps, and
the nodes that only list or declare things, such as `tags`, `needs`, `can`, `action` and an effect's `add`. [Scenes](scenes.md) has the nodes of a scene.

A switch is `#true` or `#false`. A required setting may be given as an argument, in this order. † takes a `$tuning` number too, and in a
brain, a number key. Where the default is blank, there is none, or the meaning gives it.

This page is generated: `FIRETEAM_WRITE=1 cargo test --lib reference` writes it.
";

/// A place for any node of a brain.
const BRAIN: &str =
    "agent a { move; sight; ability gun; blackboard { number n }; brain { machine { state s { % } } } }";

/// A node to list: its title, and a use of it.
struct Sample {
    title: String,
    kdl: String,
}

/// A sample for each name, in alphabetical order. The name stands in the place of the `%` in `pattern`.
fn each<'a>(names: impl IntoIterator<Item = &'a str>, pattern: &str) -> Vec<Sample> {
    let mut samples =
        Vec::from_iter(names.into_iter().map(|name| Sample { title: name.into(), kdl: pattern.replace('%', name) }));
    samples.sort_by(|a, b| a.title.cmp(&b.title));
    samples
}

/// Adds samples that need particular KDL, in place of any with the same titles.
fn with(mut samples: Vec<Sample>, special: &[(&str, &str)]) -> Vec<Sample> {
    samples.retain(|sample| special.iter().all(|(title, _)| *title != sample.title));
    samples.extend(special.iter().map(|(title, kdl)| Sample { title: (*title).into(), kdl: (*kdl).into() }));
    samples.sort_by(|a, b| a.title.cmp(&b.title));
    samples
}

fn takes(facts: &[&Fact]) -> String {
    let words = facts.iter().find_map(|fact| match fact {
        Fact::Takes(words) => Some(words.clone()),
        Fact::Number(range) if *range.start() <= -LARGEST => Some("any number".to_owned()),
        Fact::Number(range) if *range.end() >= LARGEST => Some(format!("{} or more", range.start())),
        Fact::Number(range) => Some(format!("{} to {}", range.start(), range.end())),
        _ => None,
    });
    words.unwrap_or("a name".into()) + if facts.contains(&&Fact::Tunable) { " †" } else { "" }
}

fn default(facts: &[&Fact]) -> String {
    let words = facts.iter().find_map(|fact| match fact {
        Fact::Required => Some("required".to_owned()),
        Fact::Default(value) if value.parse().is_ok_and(|value: f32| value >= LARGEST && value < u32::MAX as f32) => {
            Some("no limit".to_owned())
        }
        Fact::Default(value) => Some(format!("`{value}`")),
        _ => None,
    });
    words.unwrap_or_default()
}

fn helps<'a>(facts: &[&'a Fact]) -> impl DoubleEndedIterator<Item = &'a str> {
    facts.iter().filter_map(|fact| match fact {
        Fact::Help(help) if !help.is_empty() => Some(help.as_str()),
        _ => None,
    })
}

/// The rows for one node, whose KDL stands in the place of the `%` in `context`.
fn rows(context: &str, Sample { title, kdl }: &Sample) -> String {
    let text = context.replace('%', &format!("\n{kdl}\n"));
    let mut schema = Report::schema(|report| drop(Library::builder().source("a", text).compile(&[], report)));
    schema.retain(|(place, ..)| place.to_string() == "a:2");
    let facts_of =
        |setting: &str| Vec::from_iter(schema.iter().filter(|(_, name, _)| name == setting).map(|(.., fact)| fact));

    // A line such as `when near` has the help of both nodes.
    let own = facts_of("");
    let help =
        if kdl.starts_with(title.split(' ').next().unwrap()) { helps(&own).next() } else { helps(&own).next_back() };
    let mut rows =
        format!("| **`{title}`** | {} | | | |\n", help.unwrap_or_else(|| panic!("give `{title}` a line of help")));

    let mut listed = vec![""];
    for (_, setting, _) in &schema {
        if listed.contains(&setting.as_str()) {
            continue;
        }
        listed.push(setting);
        let facts = facts_of(setting);
        let help = helps(&facts).next().unwrap_or_else(|| panic!("give `{title} {setting}` a line of help"));
        let unit = facts.iter().find_map(|fact| match fact {
            Fact::Unit(unit) if !unit.is_empty() => Some(unit.as_str()),
            _ => None,
        });
        writeln!(rows, "| `{setting}` | {help} | {} | {} | {} |", takes(&facts), unit.unwrap_or(""), default(&facts))
            .unwrap();
    }
    rows
}

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    let mut part = |heading: &str, context: &str, samples: Vec<Sample>| {
        write!(
            page,
            "\n## {heading}\n\n| Node or setting | Meaning | Takes | Unit | Default |\n|---|---|---|---|---|\n"
        )
        .unwrap();
        page.extend(samples.iter().map(|sample| rows(context, sample)));
    };

    let sections = [("aim", "aim {\npivot; muzzle; offset }"), ("ability", "ability gun")];
    part("Sections of an [agent](agents.md)", "agent a { % }", with(each(agent::sections(), "%"), &sections));
    part("In `sight`", "agent a { sight { % } }", each(["point"], "%"));
    part("In [`aim`](weapons.md#aim)", "agent a { aim { % } }", each(["pivot", "muzzle", "offset"], "%"));
    part("In an [`ability`](weapons.md#abilities)", "agent a { ability gun { % } }", each(["cue"], "% a b"));
    let mut weapons = each(["effect", "upgrade"], "% a");
    for kind in ["instant", "melee", "straight", "ballistic", "homing", "splash"] {
        weapons.push(Sample { title: format!("projectile kind={kind}"), kdl: format!("projectile a kind={kind}") });
    }
    part("[Weapons](weapons.md)", "%", weapons);

    let nodes = built_in_nodes();
    let branches = each(compile::keywords().map(|(name, _)| name).chain(nodes.decorator_names()).chain(["on"]), "%");
    let special = [
        ("when", "when has-target {\nhold }"),
        ("unless", "unless has-target {\nhold }"),
        ("service", "service succeed"),
        ("wait-until", "wait-until has-target"),
    ];
    part(
        "Branches of [trees](trees.md), [machines](machines.md) and [scripts](scripts.md)",
        BRAIN,
        with(branches, &special),
    );
    part("[Tests](trees.md#tests)", BRAIN, with(each(nodes.condition_names(), "when %"), &[("KEY", "when n")]));
    part("[Tasks](trees.md#tasks)", BRAIN, each(nodes.task_names(), "%"));

    part("In [`roles`](teamwork.md#roles)", &BRAIN.replace('%', "roles { % }"), each(["role"], "%"));
    part("[Tokens](teamwork.md#tokens) and [stimuli](stimuli.md)", "%", each(["tokens", "stimulus"], "% a"));
    part("[Position queries](squads.md#position-queries)", "%", each(["query"], "% a"));
    part("Their generators", "query a { % }", each(query::read::GENERATORS.map(|(name, _)| name), "%"));
    part("Their tests", "query a { % }", each(query::read::MEASURES.map(|(name, _)| name), "%"));
    let tickets = [("ticket for=ally", "ticket a for=ally"), ("ticket for=objective", "ticket a")];
    part("[Tactics](tactics.md)", "%", with(each(["unit", "doctrine"], "% a"), &tickets));
    page
}

#[test]
fn the_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference.md");
    let page = page();
    if std::env::var_os("FIRETEAM_WRITE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().replace('\r', "") == page, "run this with FIRETEAM_WRITE=1");
}
