//! Reads each `projectile`, `effect` and `upgrade`.

use std::collections::BTreeSet;

use fireteam_kdl::{Entry, Fields, Node, Report, Setting};

use super::{
    Change, CombatDefs, Effect, EffectDef, MAX_LEVEL, Modifier, ProjectileDef, ProjectileSwap, Requirement, UpgradeDef,
};
use crate::base::attribute::{ANY, NOT_NEGATIVE};
use crate::base::tag::TagTable;
use crate::defs::{Catalog, definition, find_tag, is_preset, tags_of};
use crate::host::{Projectile, ProjectileKind as Kind};

const EFFECT_NODES: [&str; 5] = ["grants", "projectile", "set", "add", "multiply"];

const KINDS: [(&str, Kind); 6] = [
    ("instant", Kind::Instant),
    ("melee", Kind::Melee),
    ("straight", Kind::Straight),
    ("ballistic", Kind::Ballistic),
    ("homing", Kind::Homing),
    ("splash", Kind::Splash),
];

impl CombatDefs {
    pub(crate) fn read(catalog: &Catalog, tags: TagTable, report: &Report) -> Self {
        let mut defs = Self { tags, projectiles: vec![ProjectileDef::default()], ..Self::default() };
        defs.projectiles
            .extend(catalog.all("projectile").map(|(name, node)| projectile(name, definition(node, report))));
        for (name, node) in catalog.all("effect") {
            let mut fields = definition(node, report);
            fields.help("changes an actor's tags and numbers for a while");
            let seconds = fields.number(
                Setting::seconds("seconds", "how long it lasts; the default is until it is removed"),
                NOT_NEGATIVE,
            );
            let effect = effect(name, &fields.children(&[], &EFFECT_NODES), &defs, report);
            defs.effects.push(EffectDef { seconds, ..effect });
        }
        defs.named_effects = defs.effects.len();
        for (name, node) in catalog.all("upgrade") {
            defs.read_upgrade(name, definition(node, report));
        }
        defs
    }

    fn read_upgrade(&mut self, name: &str, mut fields: Fields<'_>) {
        fields.help("a lasting effect that the game offers in a menu");
        let nodes = fields.children(&[], &[&EFFECT_NODES[..], &["needs", "blocked-by"]].concat());
        self.upgrades.push(UpgradeDef {
            effect: Effect(self.effects.len() as u16),
            title: fields
                .text(Setting::new("title", "what the menu calls it; the default is its name"))
                .unwrap_or(name)
                .into(),
            description: fields.text(Setting::new("description", "what the menu says of it")).unwrap_or("").into(),
            cost: fields.number_or(Setting::new("cost", "its price, in whatever the game counts"), NOT_NEGATIVE, 0.0),
            levels: fields.count_or(
                Setting::new("levels", "how many times it can be applied"),
                1..=MAX_LEVEL as u32,
                1,
            ),
            requirement: requirement(&nodes, &self.tags, fields.report),
        });
        self.effects.push(effect(name, &nodes, self, fields.report));
    }
}

pub(super) fn requirement(nodes: &[&Node], tags: &TagTable, report: &Report) -> Requirement {
    Requirement { needs: tags_of(nodes, "needs", tags, report), blocked_by: tags_of(nodes, "blocked-by", tags, report) }
}

pub(super) fn find_projectile(entry: &Entry, defs: &CombatDefs, report: &Report) -> Option<u16> {
    entry.position(report, "projectile", defs.projectile_names()).map(|at| at as u16)
}

pub(crate) fn find_effect(entry: &Entry, defs: &CombatDefs, report: &Report) -> Option<Effect> {
    entry.position(report, "effect", defs.effect_names()).map(|at| Effect(at as u16))
}

fn projectile(name: &str, mut fields: Fields<'_>) -> ProjectileDef {
    fields.help("what an ability fires");
    let kind = fields.choice_or_first(Setting::new("kind", "how it gets there"), &KINDS);
    let flies = !matches!(kind, Kind::Instant | Kind::Melee);
    let mut read = |setting: Setting<'_>, applies: bool, default: f32, least: f32| {
        if applies {
            return fields.number_or(setting, least..=1e5, default);
        }
        let name = setting.name();
        if let Some(entry) = fields.node.prop(name).and_then(|_| fields.prop(name)) {
            fields.report.error(&entry.place, format!("`{name}` means nothing to this `kind` of projectile"));
        }
        0.0
    };
    let speed = Setting::new("speed", "its speed at the muzzle").in_unit("metres a second");
    let gravity = Setting::new("gravity", "its downward acceleration").in_unit("metres a second squared");
    let turn_rate = Setting::new("turn-rate", "how fast it can steer").in_unit("degrees a second");
    let radius = Setting::metres("radius", "half of its thickness");
    let splash = Setting::metres("splash", "how far from where it bursts it does harm");
    let projectile = Projectile {
        name: name.into(),
        kind,
        speed: read(speed, flies, 30.0, 0.01),
        gravity: read(gravity, kind == Kind::Ballistic, 9.81, 0.01),
        turn_rate: read(turn_rate, kind == Kind::Homing, 90.0, 0.0),
        radius: read(radius, true, if kind == Kind::Melee { 0.3 } else { 0.0 }, 0.0),
        splash: read(splash, true, if kind == Kind::Splash { 3.0 } else { 0.0 }, 0.0),
        lifetime: read(Setting::seconds("lifetime", "how long it flies before it is gone"), flies, 10.0, 0.0),
    };
    let lob = Setting::new("lob", "whether it takes the higher of its two arcs");
    ProjectileDef { projectile, lob: kind == Kind::Ballistic && fields.flag_or(lob, false) }
}

fn effect(name: &str, nodes: &[&Node], defs: &CombatDefs, report: &Report) -> EffectDef {
    let grants = tags_of(nodes, "grants", &defs.tags, report);
    let mut effect = EffectDef { name: name.into(), seconds: None, grants, modifiers: Vec::new(), swaps: Vec::new() };
    for node in nodes.iter().filter(|node| EFFECT_NODES[1..].contains(&node.name.as_str())) {
        let mut fields = Fields::new(node, report);
        if node.name == "projectile" {
            let only = fields.prop("for").and_then(|entry| find_tag(entry, &defs.tags, report));
            let projectile = fields.arg("a projectile's name").and_then(|entry| find_projectile(entry, defs, report));
            effect.swaps.extend(projectile.map(|projectile| ProjectileSwap { only, projectile }));
            continue;
        }
        let attribute = fields.text_arg("the name of a number").unwrap_or("").into();
        let change = match node.name.as_str() {
            "set" => fields.number_arg("a value", ANY).map(Change::Set),
            "add" => fields.number_arg("an amount", ANY).map(Change::Add),
            _ => fields.number_arg("a factor", NOT_NEGATIVE).map(Change::Multiply),
        };
        effect.modifiers.extend(change.map(|change| Modifier { attribute, change }));
    }
    effect
}

/// Checks that each attribute that an effect changes is among `known`, which has every agent's. An effect can fall on
/// any actor, and passes over the attributes that the actor lacks.
pub(crate) fn check_modifiers(catalog: &Catalog, known: &BTreeSet<&str>, report: &Report) {
    let nodes = catalog.all("effect").chain(catalog.all("upgrade")).flat_map(|(_, node)| &node.children);
    // A preset's modifiers are sound, even where the agent that they were for has been replaced.
    let own = nodes.filter(|node| !is_preset(node));
    for node in own.filter(|node| EFFECT_NODES[2..].contains(&node.name.as_str())) {
        if let Some(name) = node.title().filter(|name| !known.contains(name)) {
            report.unknown(&node.args[0].place, "number", name, known.iter().copied());
        }
    }
}
