//! The schema of definitions: the readers are given one of each node, and what they declare is gathered.

use fireteam_kdl::{Fact, NodeHelp, Report, SettingHelp};

use super::builder::built_in_nodes;
use super::{Library, agent};
use crate::behavior::{READINGS, compile};
use crate::{perception, query};

/// A place for any node of a brain.
const BRAIN: &str =
    "agent a { move; sight; ability gun; blackboard { number n }; brain { machine { state s { % } } } }";

/// The nodes that declare no settings, each with the parents that it can have and what it does.
const PLAIN: [(&str, &str, &str); 31] = [
    ("top", "agent", "defines a kind of agent, perhaps as one that `extends=` another"),
    ("top", "tree", "defines a subtree"),
    ("top", "script", "defines a script"),
    ("top", "action", "declares an action of the game's, with its parameters"),
    ("top", "events", "declares events"),
    ("top agent", "tags", "declares tags, or gives them to an agent"),
    ("agent", "upgrades", "lists the upgrades that it offers"),
    ("agent", "remove", "takes out an inherited section, or `ability NAME`"),
    ("blackboard locals action", "bool", "declares a key that is true or false"),
    ("blackboard locals action", "number", "declares a key that holds a number"),
    ("blackboard locals action", "actor", "declares a key that holds an actor"),
    ("blackboard locals action", "position", "declares a key that holds a position"),
    ("action", "text", "declares a parameter that holds text"),
    ("move", "can", "lists the moves that it can make, such as `jump`"),
    ("ability upgrade sight hearing damage", "needs", "lists the tags that there must be"),
    ("ability upgrade", "blocked-by", "lists the tags that forbid it"),
    ("sight hearing damage", "ignores", "lists the tags of those whom it does not sense"),
    ("sight hearing damage", "friends-have", "lists the tags that a friend counts as having"),
    ("ability effect upgrade", "grants", "lists the tags that it gives while it lasts"),
    ("effect upgrade", "set", "gives a number another value"),
    ("effect upgrade", "add", "adds to a number"),
    ("effect upgrade", "multiply", "multiplies a number"),
    ("effect upgrade", "projectile", "swaps the projectile of some abilities"),
    ("branch", "params", "declares a subtree's parameters, with their defaults"),
    ("branch", "locals", "declares a subtree's own keys"),
    ("branch", "replace", "gives each inherited state with a label this body"),
    ("branch", "enter", "runs before a state's body"),
    ("branch", "exit", "runs however a state ends"),
    ("branch", "ignore", "swallows events in a state"),
    ("branch", "label", "names a step of a script"),
    ("expression", "curve", "is written `curve(X, X1, Y1, X2, Y2, …)`"),
];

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

/// What is declared of one node, whose KDL stands in the place of the `%` in `context`.
fn describe(within: &'static str, context: &str, Sample { title, kdl }: &Sample) -> NodeHelp {
    let text = context.replace('%', &format!("\n{kdl}\n"));
    let mut schema = Report::schema(|report| drop(Library::builder().source("a", text).compile(&[], report)));
    schema.retain(|(place, ..)| place.to_string() == "a:2");

    // A line such as `when near` has the help of both nodes.
    let mut helps = schema.iter().filter_map(|(_, setting, fact)| match fact {
        Fact::Help(help) if setting.is_empty() && !help.is_empty() => Some(help.as_str()),
        _ => None,
    });
    let is_first = title.split(' ').next().is_some_and(|name| kdl.starts_with(name));
    let mut node = NodeHelp::new(within, title, if is_first { helps.next() } else { helps.next_back() }.unwrap_or(""));
    for (_, name, _) in &schema {
        if !name.is_empty() && node.settings.iter().all(|known| known.name != *name) {
            let facts = schema.iter().filter(|(_, other, _)| other == name).map(|(.., fact)| fact);
            node.settings.push(SettingHelp::new(name, facts));
        }
    }
    node
}

impl Library {
    /// Each built-in node of a definition, with its settings, for an editor. It is what the manual's reference is made from.
    pub fn schema() -> Vec<NodeHelp> {
        let plain = PLAIN
            .iter()
            .flat_map(|(parents, name, help)| parents.split(' ').map(|parent| NodeHelp::new(parent, name, help)));
        let readings =
            READINGS.iter().map(|(name, _, usage)| NodeHelp::new("expression", name, &format!("is written `{usage}`")));
        parts().into_iter().flat_map(|(_, nodes)| nodes).chain(plain).chain(readings).collect()
    }
}

/// The nodes, under the headings that the reference has.
pub(super) fn parts() -> Vec<(&'static str, Vec<NodeHelp>)> {
    let mut parts = Vec::new();
    let mut part = |within: &'static str, heading: &'static str, context: &str, samples: Vec<Sample>| {
        parts.push((heading, samples.iter().map(|sample| describe(within, context, sample)).collect()));
    };

    let sections = [("aim", "aim {\npivot; muzzle; offset }"), ("ability", "ability gun")];
    part("agent", "Sections of an [agent](agents.md)", "agent a { % }", with(each(agent::sections(), "%"), &sections));
    part(
        "sight",
        "In `sight`",
        "agent a { sight { % } }",
        each(["point"].into_iter().chain(perception::read::curve_names()), "%"),
    );
    part("memory", "In `memory`", "agent a { memory { % } }", each(["threshold"], "%"));
    part("aim", "In [`aim`](weapons.md#aim)", "agent a { aim { % } }", each(["pivot", "muzzle", "offset"], "%"));
    part("ability", "In an [`ability`](weapons.md#abilities)", "agent a { ability gun { % } }", each(["cue"], "% a b"));
    let mut weapons = each(["effect", "upgrade"], "% a");
    for kind in ["instant", "melee", "straight", "ballistic", "homing", "splash"] {
        weapons.push(Sample { title: format!("projectile kind={kind}"), kdl: format!("projectile a kind={kind}") });
    }
    part("top", "[Weapons](weapons.md)", "%", weapons);

    let nodes = built_in_nodes();
    let branches = each(compile::keywords().map(|(name, _)| name).chain(nodes.decorator_names()).chain(["on"]), "%");
    let special = [
        ("when", "when has-target {\nhold }"),
        ("unless", "unless has-target {\nhold }"),
        ("service", "service succeed"),
        ("wait-until", "wait-until has-target"),
    ];
    part(
        "branch",
        "Branches of [trees](trees.md), [machines](machines.md) and [scripts](scripts.md)",
        BRAIN,
        with(branches, &special),
    );
    part("test", "[Tests](trees.md#tests)", BRAIN, with(each(nodes.condition_names(), "when %"), &[("KEY", "when n")]));
    part("task", "[Tasks](trees.md#tasks)", BRAIN, each(nodes.task_names(), "%"));

    part("roles", "In [`roles`](teamwork.md#roles)", &BRAIN.replace('%', "roles { % }"), each(["role"], "%"));
    part("top", "[Tokens](teamwork.md#tokens) and [stimuli](stimuli.md)", "%", each(["tokens", "stimulus"], "% a"));
    part("top", "[Position queries](squads.md#position-queries)", "%", each(["query"], "% a"));
    part("generator", "Their generators", "query a { % }", each(query::read::GENERATORS.map(|(name, _)| name), "%"));
    part("measure", "Their tests", "query a { % }", each(query::read::MEASURES.map(|(name, _)| name), "%"));
    let tickets = [("ticket for=ally", "ticket a for=ally"), ("ticket for=objective", "ticket a")];
    part("top", "[Tactics](tactics.md)", "%", with(each(["unit", "doctrine"], "% a"), &tickets));
    parts
}
