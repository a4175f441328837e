//! Makes `docs/reference.md`, by giving the loader one of each node and noting what it asks for.

use std::fmt::Write;

use fireteam_kdl::{Fact, Report};

use super::{Library, agent, controller, node, query};
use crate::base::math::LARGEST;
use crate::nodes::Vocabulary;

/// The loader knows no units. A number is looked up here as `node.setting`, and then as `setting`.
const UNITS: [(&str, &str); 8] = [
    (
        "metres",
        "radius lose-radius height eye range right up forward clearance splash within offset distance leave climb inner lift spacing width slack ahead worth",
    ),
    (
        "seconds",
        "seconds spread build-up duration reaction delay wind-up interval recovery cooldown reload timeout lifetime patience pause retry recheck turn every for",
    ),
    (
        "degrees",
        "half-angle yaw-min yaw-max pitch-min pitch-max tolerance error finish-rotation.within angle.min angle.max angle.best angle.worst angle.slack",
    ),
    ("metres a second", "walk run sprint crouch swim speed"),
    ("metres a second squared", "acceleration gravity"),
    ("degrees a second", "turn-rate yaw-rate pitch-rate scan.speed"),
    ("times a second", "sight.rate brain.rate"),
    ("tiles", "stride unit.sight unit.range"),
];
/// These have no unit, or that of what they measure.
const PLAIN: &str = "point.height side layers contacts lead damage loudness rate burst magazine cost levels level times share max random rings points count \
    weight min best worst priority cap team-cap below retire health accuracy falloff unit.reaction cover hide dodge heal initiative";

fn unit(node: &str, setting: &str) -> &'static str {
    let tables = || UNITS.into_iter().chain([("", PLAIN)]);
    let find =
        |name: &str| tables().find(|(_, names)| names.split(' ').any(|known| known == name)).map(|(unit, _)| unit);
    let is_limit = ["min", "max", "best", "worst", "slack"].contains(&setting);
    let setting = if is_limit && ["distance", "path-length", "spacing"].contains(&node) { "distance" } else { setting };
    let found = find(&format!("{node}.{setting}")).or((node == "doctrine").then_some("")).or_else(|| find(setting));
    found.unwrap_or_else(|| panic!("give `{node}.{setting}` a unit"))
}

fn values(node: &str, setting: &str, facts: &[&Fact]) -> String {
    let described = facts.iter().find_map(|fact| match fact {
        Fact::Takes(words) => Some(words.clone()),
        Fact::Number(range) => {
            let limits = match (*range.start(), *range.end()) {
                (least, _) if least <= -LARGEST => "any number".to_owned(),
                (least, most) if most >= LARGEST => format!("{least} or more"),
                (least, most) => format!("{least} to {most}"),
            };
            Some(limits)
        }
        _ => None,
    });
    let named = || match setting {
        "ability" | "needs" | "tag" => "a tag",
        "to" if node == "set" => "a value or a key",
        "to" => "a state or a label",
        "times" => "0 or more",
        "gait" => "`walk`, `run`, `sprint`, `crouch`",
        "is" | "below" | "above" | "at-least" | "at-most" => "a value or a key",
        _ => "a name",
    };
    described.unwrap_or_else(|| named().into()) + if facts.contains(&&Fact::Tunable) { " †" } else { "" }
}

/// The rows for one node. `kdl` stands in the place of the `%` in its `context`.
fn rows(context: &str, title: &str, kdl: &str, page: &mut String) {
    let text = context.replace('%', &format!("\n{kdl}\n"));
    let survey = Report::survey(|report| drop(Library::builder().source("a", text).compile(report)));
    let own = Vec::from_iter(survey.iter().filter(|(place, ..)| place.to_string() == "a:2"));
    let mut settings: Vec<&str> = Vec::new();
    own.iter().for_each(|(_, name, _)| settings.extend((!settings.contains(&&**name)).then_some(&**name)));
    let node = title.split(' ').next().unwrap();
    for (at, setting) in settings.iter().enumerate() {
        let facts = Vec::from_iter(own.iter().filter(|(_, name, _)| name == setting).map(|(.., fact)| fact));
        let default = facts.iter().find_map(|fact| match fact {
            Fact::Required => Some("required".to_owned()),
            Fact::Default(value) if ["inf", "1000000000"].contains(&&**value) => Some("no limit".to_owned()),
            Fact::Default(value) => Some(format!("`{value}`")),
            _ => None,
        });
        let title = if at == 0 { format!("`{title}`") } else { String::new() };
        let unit = if facts.iter().any(|fact| matches!(fact, Fact::Number(_))) { unit(node, setting) } else { "" };
        let (values, default) = (values(node, setting, &facts), default.unwrap_or_default());
        writeln!(page, "| {title} | `{setting}` | {values} | {unit} | {default} |").unwrap();
    }
    if settings.is_empty() {
        writeln!(page, "| `{title}` | | | | |").unwrap();
    }
}

fn page() -> String {
    let mut page = "# Reference\n\nEvery node of a definition, with its settings, as the loader reads them. The linked pages say what they mean, and\n\
        [Scenes](scenes.md) has the nodes of a scene. A switch is `#true` or `#false`. A required setting may be given as an argument, in\n\
        this order. † takes a `$tuning` number too, and in a brain, a number key. Where the default is blank, there is\n\
        none, or it depends on other things and the linked page gives it.\n\n\
        This page is generated: `FIRETEAM_WRITE=1 cargo test --lib reference` writes it.\n"
        .to_owned();
    let mut part = |heading: &str, context: &str, nodes: Vec<(&str, String)>| {
        write!(page, "\n## {heading}\n\n| Node | Setting | Takes | Unit | Default |\n|---|---|---|---|---|\n").unwrap();
        nodes.iter().for_each(|(title, kdl)| rows(context, title, kdl, &mut page));
    };
    let each = |names: &[&'static str], pattern: &str| {
        let mut nodes = Vec::from_iter(names.iter().map(|name| (*name, pattern.replace('%', name))));
        nodes.sort();
        nodes
    };
    let with = |mut nodes: Vec<(&'static str, String)>, special: &[(&'static str, &str)]| {
        nodes.retain(|(name, _)| special.iter().all(|(other, _)| other != name));
        nodes.extend(special.iter().map(|(name, kdl)| (*name, (*kdl).to_owned())));
        nodes.sort();
        nodes
    };
    let sections = [("aim", "aim {\npivot; muzzle; offset }"), ("ability", "ability gun")];
    part("Sections of an [agent](agents.md)", "agent a { % }", with(each(&agent::SECTIONS, "%"), &sections));
    part("In `sight`", "agent a { sight { % } }", each(&["point"], "%"));
    part("In [`aim`](weapons.md#aim)", "agent a { aim { % } }", each(&["pivot", "muzzle", "offset"], "%"));
    part("In an [`ability`](weapons.md#abilities)", "agent a { ability gun { % } }", each(&["cue"], "% a b"));
    let kinds =
        ["instant", "melee", "straight", "ballistic", "homing", "splash"].map(|kind| format!("projectile kind={kind}"));
    let kinds = kinds.iter().map(|title| (title.as_str(), title.replace(' ', " a ")));
    part("[Weapons](weapons.md)", "%", each(&["effect", "upgrade"], "% a").into_iter().chain(kinds).collect());

    let (brain, vocabulary) = (
        "agent a { move; sight; ability gun; blackboard { number n }; brain { machine { state s { % } } } }",
        Vocabulary::default(),
    );
    let branches = [
        ("when", "when has-target {\nhold }"),
        ("unless", "unless has-target {\nhold }"),
        ("service", "service succeed"),
        ("wait-until", "wait-until has-target"),
    ];
    let structure = each(&[&node::STRUCTURE[..], &controller::NODES, &["on"]].concat(), "%");
    part(
        "Branches of [trees](trees.md), [machines](machines.md) and [scripts](scripts.md)",
        brain,
        with(structure, &branches),
    );
    let tests = vocabulary.conditions.keys().map(|name| (name.as_str(), format!("when {name}")));
    part("[Tests](trees.md#tests)", brain, std::iter::once(("KEY", "when n".to_owned())).chain(tests).collect());
    part("[Tasks](trees.md#tasks)", brain, vocabulary.tasks.keys().map(|name| (name.as_str(), name.clone())).collect());
    part("[Position queries](squads.md#position-queries)", "%", each(&["query"], "% a"));
    part("Their generators", "query a { % }", each(&query::GENERATORS, "%"));
    part("Their tests", "query a { % }", each(&query::MEASURES, "%"));
    part(
        "[Tactics](tactics.md)",
        "%",
        with(
            each(&["unit", "doctrine"], "% a"),
            &[("ticket for=ally", "ticket a for=ally"), ("ticket for=objective", "ticket a")],
        ),
    );
    page
}

#[test]
fn the_reference_is_current() {
    let (path, page) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference.md"), page());
    if std::env::var_os("FIRETEAM_WRITE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().replace('\r', "") == page, "run this with FIRETEAM_WRITE=1");
}
