//! Compiles what agents share: tags, projectiles, effects and upgrades.

use std::collections::BTreeSet;

use fireteam_kdl::{Entry, Fields, Node, Report};

use super::is_preset;
use crate::base::attribute::{ANY, NOT_NEGATIVE};
use crate::base::id::Name;
use crate::base::tag::{MAX_TAGS, Tag, TagTable};
use crate::behavior::{AgentDef, BuiltIn, find_tag};
use crate::combat::{Arsenal, Change, Effect, EffectDef, MAX_LEVEL, Modifier, ProjectileDef, Requirement, UpgradeDef};
use crate::defs::Catalog;
use crate::host::{Projectile, ProjectileKind as Kind};
use crate::squad::MAX_TICKET_KINDS;

const MAX_TAG_BYTES: usize = 200;
const MAX_EVENTS: usize = 60_000;
const EFFECT_NODES: [&str; 5] = ["grants", "projectile", "set", "add", "multiply"];
const KINDS: [(&str, Kind); 6] = [
    ("instant", Kind::Instant),
    ("melee", Kind::Melee),
    ("straight", Kind::Straight),
    ("ballistic", Kind::Ballistic),
    ("homing", Kind::Homing),
    ("splash", Kind::Splash),
];

pub(super) fn compile(catalog: &Catalog, report: &Report) -> Arsenal {
    let mut arsenal = Arsenal { tags: declare_tags(catalog, report), ..Arsenal::default() };
    catalog.tags.iter().filter(|node| node.name == "tags").for_each(|node| _ = tags(node, &arsenal, report));
    (arsenal.events, arsenal.scripts) =
        (declare_events(catalog, report), catalog.names("script").map(Into::into).collect());
    for (name, node) in catalog.all("ticket") {
        if arsenal.tickets.len() == MAX_TICKET_KINDS {
            report.error(&node.place, format!("there are more than the limit of {MAX_TICKET_KINDS} kinds of ticket"));
        }
        arsenal.tickets.push(crate::squad::read::ticket(name, definition(node, report), &arsenal.tags));
    }
    arsenal.projectiles.push(ProjectileDef::default());
    arsenal
        .projectiles
        .extend(catalog.all("projectile").map(|(name, node)| projectile(name, definition(node, report))));
    for (name, node) in catalog.all("effect") {
        let mut fields = definition(node, report);
        let seconds = fields.number("seconds", NOT_NEGATIVE);
        let effect = effect(name, &fields.children(&[], &EFFECT_NODES), &arsenal, report);
        arsenal.effects.push(EffectDef { seconds, ..effect });
    }
    arsenal.named_effects = arsenal.effects.len();
    for (name, node) in catalog.all("upgrade") {
        let mut fields = definition(node, report);
        let nodes = fields.children(&[], &[&EFFECT_NODES[..], &["needs", "blocked-by"]].concat());
        arsenal.upgrades.push(UpgradeDef {
            effect: Effect(arsenal.effects.len() as u16),
            title: fields.text("title").unwrap_or(name).into(),
            description: fields.text("description").unwrap_or("").into(),
            cost: fields.number_or("cost", NOT_NEGATIVE, 0.0),
            levels: fields.count_or("levels", 1..=MAX_LEVEL as u32, 1),
            requirement: requirement(&nodes, &arsenal, report),
        });
        arsenal.effects.push(effect(name, &nodes, &arsenal, report));
    }
    arsenal
}

/// Starts to read a definition, after its name.
pub(super) fn definition<'a>(node: &'a Node, report: &'a Report) -> Fields<'a> {
    let mut fields = Fields::new(node, report);
    fields.optional_arg();
    fields
}

/// A tag exists once something can have it. One that is only ever tested for is then a slip that can be reported.
fn declare_tags(catalog: &Catalog, report: &Report) -> TagTable {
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
    TagTable::new(names).unwrap_or_else(|| {
        report.error(&entries[0].place, format!("there are more than the limit of {MAX_TAGS} tags"));
        TagTable::default()
    })
}

/// Likewise, an event exists once something raises it or an `events` node declares it.
fn declare_events(catalog: &Catalog, report: &Report) -> Vec<Name> {
    let mut names = BTreeSet::new();
    catalog.walk(&mut |node| {
        let entries = match node.name.as_str() {
            "events" => Fields::new(node, report).rest(),
            "raise" => &node.args[..node.args.len().min(1)],
            _ => &[],
        };
        for (entry, name) in entries.iter().filter_map(|entry| Some((entry, entry.text(report)?))) {
            if !BuiltIn::NAMES.contains(&name)
                && !name.starts_with('$')
                && names.insert(name)
                && names.len() > MAX_EVENTS
            {
                report.error(&entry.place, format!("there are more than the limit of {MAX_EVENTS} events"));
            }
        }
    });
    BuiltIn::NAMES.into_iter().chain(names).map(Into::into).collect()
}

/// The tags that a node such as `needs` lists.
pub(super) fn tags(node: &Node, arsenal: &Arsenal, report: &Report) -> Vec<Tag> {
    Fields::new(node, report).rest().iter().filter_map(|entry| find_tag(entry, arsenal, report)).collect()
}

/// The tags of all the nodes with this name.
pub(super) fn tags_of(nodes: &[&Node], name: &str, arsenal: &Arsenal, report: &Report) -> Vec<Tag> {
    nodes.iter().filter(|node| node.name == name).flat_map(|node| tags(node, arsenal, report)).collect()
}

pub(super) fn requirement(nodes: &[&Node], arsenal: &Arsenal, report: &Report) -> Requirement {
    Requirement {
        needs: tags_of(nodes, "needs", arsenal, report),
        blocked_by: tags_of(nodes, "blocked-by", arsenal, report),
    }
}

pub(super) fn find_projectile(entry: &Entry, arsenal: &Arsenal, report: &Report) -> Option<u16> {
    entry.position(report, "projectile", arsenal.projectile_names()).map(|at| at as u16)
}

fn projectile(name: &str, mut fields: Fields<'_>) -> ProjectileDef {
    let kind = fields.choice_or_first("kind", &KINDS);
    let flies = !matches!(kind, Kind::Instant | Kind::Melee);
    let mut setting = |name: &str, applies: bool, default: f32, least: f32| {
        if applies {
            return fields.number_or(name, least..=1e5, default);
        }
        if let Some(entry) = fields.node.prop(name).and_then(|_| fields.prop(name)) {
            fields.report.error(&entry.place, format!("`{name}` means nothing to this `kind` of projectile"));
        }
        0.0
    };
    let flight = Projectile {
        name: name.into(),
        kind,
        speed: setting("speed", flies, 30.0, 0.01),
        gravity: setting("gravity", kind == Kind::Ballistic, 9.81, 0.01),
        turn_rate: setting("turn-rate", kind == Kind::Homing, 90.0, 0.0),
        radius: setting("radius", true, if kind == Kind::Melee { 0.3 } else { 0.0 }, 0.0),
        splash: setting("splash", true, if kind == Kind::Splash { 3.0 } else { 0.0 }, 0.0),
        lifetime: setting("lifetime", flies, 10.0, 0.0),
    };
    ProjectileDef { flight, lob: kind == Kind::Ballistic && fields.flag_or("lob", false) }
}

fn effect(name: &str, nodes: &[&Node], arsenal: &Arsenal, report: &Report) -> EffectDef {
    let grants = tags_of(nodes, "grants", arsenal, report);
    let mut effect = EffectDef { name: name.into(), seconds: None, grants, modifiers: Vec::new(), swaps: Vec::new() };
    for node in nodes.iter().filter(|node| EFFECT_NODES[1..].contains(&node.name.as_str())) {
        let mut fields = Fields::new(node, report);
        if node.name == "projectile" {
            let only = fields.prop("for").and_then(|entry| find_tag(entry, arsenal, report));
            let projectile =
                fields.arg("a projectile's name").and_then(|entry| find_projectile(entry, arsenal, report));
            effect.swaps.extend(projectile.map(|projectile| (only, projectile)));
            continue;
        }
        let number = fields.text_arg("the name of a number").unwrap_or("").into();
        let change = match node.name.as_str() {
            "set" => fields.number_arg("a value", ANY).map(Change::Set),
            "add" => fields.number_arg("an amount", ANY).map(Change::Add),
            _ => fields.number_arg("a factor", NOT_NEGATIVE).map(Change::Multiply),
        };
        effect.modifiers.extend(change.map(|change| Modifier { number, change }));
    }
    effect
}

/// An effect can fall on any actor, and passes over the numbers that this one lacks. But some agent must have each.
pub(super) fn check_modifiers(catalog: &Catalog, agents: &[AgentDef], report: &Report) {
    let known: BTreeSet<&str> =
        agents.iter().flat_map(|agent| &agent.numbers).map(|number| number.name.as_str()).collect();
    let nodes = catalog.all("effect").chain(catalog.all("upgrade")).flat_map(|(_, node)| &node.children);
    // A preset's are sound, even where the agent that they were for has been replaced.
    let own = nodes.filter(|node| !is_preset(node));
    for node in own.filter(|node| EFFECT_NODES[2..].contains(&node.name.as_str())) {
        if let Some(name) = node.title().filter(|name| !known.contains(name)) {
            report.unknown(&node.args[0].place, "number", name, known.iter().copied());
        }
    }
}
