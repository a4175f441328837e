//! Compiles each `agent` from its sections.

use fireteam_kdl::{Fields, Node, Report};

use super::arsenal::{definition, tags_of};
use super::settings::{Settings, section};
use super::tree::Forest;
use super::{keys, motion, senses, weapons};
use crate::base::attribute::NumberDef;
use crate::behavior::{AgentDef, KeyDef, Scope};
use crate::combat::Arsenal;
use crate::defs::Catalog;
use crate::host::{Shape, Value};
use crate::nodes::Vocabulary;
use crate::query::QueryDef;

pub(super) const SECTIONS: [&str; 11] =
    ["share", "tuning", "body", "move", "sight", "hearing", "damage", "memory", "aim", "blackboard", "brain"];

pub(super) fn compile_all(
    catalog: &Catalog,
    arsenal: &mut Arsenal,
    vocabulary: &Vocabulary,
    queries: &[QueryDef],
    report: &Report,
) -> Vec<AgentDef> {
    let mut forest = Forest::new(catalog, vocabulary, queries, report);
    let blank = Node::nowhere("agent");
    let nodes = std::iter::once(("", &blank)).chain(catalog.all("agent"));
    let agents = nodes.map(|(name, node)| compile(name, definition(node, report), arsenal, &mut forest)).collect();
    arsenal.character = arsenal.tags.find("Character").and_then(|tag| arsenal.tags.bit(tag)).unwrap_or(0);
    forest.check_unused(arsenal, report);
    agents
}

pub(super) fn target_key() -> KeyDef {
    KeyDef { name: "target".into(), initial: Value::Actor(None) }
}

fn compile<'a>(name: &str, mut fields: Fields<'a>, arsenal: &mut Arsenal, forest: &mut Forest<'a>) -> AgentDef {
    let report = fields.report;
    let (sections, absent) = (fields.children(&SECTIONS, &["ability", "tags", "upgrades"]), fields.node.bare());
    let section = |name: &str| section(&sections, name, &absent, report);

    let mut settings = Settings::from_tuning(section("tuning"));
    let body = body(section("body"));
    let senses = senses::compile(&sections, section("memory"), &body, &mut settings, arsenal);
    let weapon = weapons::compile(&sections, section("aim"), &body, &mut settings, arsenal);
    let mover =
        sections.iter().any(|node| node.name == "move").then(|| motion::compile(section("move"), &mut settings));
    let numbers = settings.numbers;

    let declared = keys::keys(section("blackboard"), &["target"]).into_iter().map(|(_, key)| key);
    let keys: Vec<KeyDef> = std::iter::once(target_key()).chain(declared).collect();
    let shared_keys = keys.len();
    let mut scope = Scope {
        report,
        arsenal,
        numbers: &numbers,
        abilities: &weapon.abilities,
        queries: forest.queries,
        keys,
        shared_keys,
        moves: mover.is_some(),
        flies: mover.as_ref().is_some_and(|mover| mover.flies),
        sees: senses.sight.is_some(),
        detached: false,
        mentions: Default::default(),
    };
    let tree = sections.iter().find(|node| node.name == "brain").map(|node| forest.compile_brain(node, &mut scope));

    AgentDef {
        name: name.into(),
        shape: body.shape,
        is_player: body.is_player,
        tags: tags_of(&sections, "tags", arsenal, report),
        keys: scope.keys,
        shared_keys,
        upgrades: upgrades(&sections, &numbers, arsenal, report),
        plain_numbers: crate::base::attribute::Numbers::new(&numbers),
        numbers,
        senses,
        weapon,
        mover,
        tree,
    }
}

/// An agent's `body` section.
pub(super) struct BodyFields {
    pub(super) shape: Shape,
    /// Above the feet.
    pub(super) eye: f32,
    is_player: bool,
}

fn body(mut fields: Fields<'_>) -> BodyFields {
    let usual = Shape::default();
    let mut length = |name, default| fields.number_or(name, 0.0..=1e4, default);
    let shape = Shape { radius: length("radius", usual.radius), height: length("height", usual.height) };
    let eye = length("eye", 1.6 * (shape.height / usual.height));
    BodyFields { shape, eye, is_player: fields.flag_or("player", false) }
}

fn upgrades(sections: &[&Node], numbers: &[NumberDef], arsenal: &Arsenal, report: &Report) -> Vec<u16> {
    let mut offered = Vec::new();
    let names = arsenal.upgrades.iter().map(|upgrade| arsenal.effect(upgrade.effect).name.as_str());
    for entry in
        sections.iter().filter(|node| node.name == "upgrades").flat_map(|node| Fields::new(node, report).rest())
    {
        let Some(at) = entry.position(report, "upgrade", names.clone()) else { continue };
        let effect = arsenal.effect(arsenal.upgrades[at].effect);
        for modifier in effect.modifiers.iter().filter(|modifier| numbers.iter().all(|own| own.name != modifier.number))
        {
            let hint = fireteam_kdl::hint(&modifier.number, numbers.iter().map(|own| own.name.as_str()));
            report.error(
                &entry.place,
                format!("`{}` changes `{}`, which this agent lacks{hint}", effect.name, modifier.number),
            );
        }
        if !offered.contains(&(at as u16)) {
            offered.push(at as u16);
        }
    }
    offered
}
