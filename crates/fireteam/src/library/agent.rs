//! Compiles each `agent`, by handing each section to its feature's reader.

use fireteam_kdl::{Fields, Node, Report};

use crate::base::attribute::AttributeValues;
use crate::behavior::compile::{self, Scope, TreeCompiler};
use crate::behavior::{AgentDef, Symbols};
use crate::defs::{AttributeReader, BodySection, Catalog, definition, section, tags_of};
use crate::{combat, movement, perception};

/// The sections that an agent has at most one of.
pub(super) fn sections() -> Vec<&'static str> {
    [&["tuning", "body"], movement::read::SECTIONS, perception::read::SECTIONS, combat::SECTIONS, compile::SECTIONS]
        .concat()
}

/// The first has no name, and is for actors that are not agents. The rest are in order of name.
pub(super) fn compile_all(
    catalog: &Catalog,
    symbols: &mut Symbols,
    trees: &mut TreeCompiler<'_>,
    report: &Report,
) -> Vec<AgentDef> {
    let blank = Node::nowhere("agent");
    let nodes = std::iter::once(("", &blank)).chain(catalog.all("agent"));
    let mut agents = Vec::from_iter(nodes.map(|(name, node)| compile(name, definition(node, report), symbols, trees)));
    for at in 0..agents.len() {
        let spawned = agents[at].tree.iter().filter(|_| agents[at].is_bodiless).flat_map(|tree| &tree.spawns);
        let walks = |index: &u16| agents[usize::from(*index)].mover.as_ref().is_some_and(|mover| !mover.flies);
        agents[at].surveys_for = spawned.map(|index| index + 1).find(walks);
    }
    let tags = symbols.tags();
    symbols.character = tags.find("Character").and_then(|tag| tags.bit(tag)).unwrap_or(0);
    trees.check_unused(|| Scope::new(&agents[0], symbols, report));
    agents
}

fn compile(name: &str, mut fields: Fields<'_>, symbols: &mut Symbols, trees: &mut TreeCompiler<'_>) -> AgentDef {
    let report = fields.report;
    let nodes = fields.children(&sections(), &["ability", "tags", "upgrades"]);
    let absent = fields.node.bare();
    let mut attributes = AttributeReader::from_tuning(section(&nodes, "tuning", &absent, report));
    let body = BodySection::read(section(&nodes, "body", &absent, report));
    let senses = perception::read::senses(&nodes, &absent, &body, &mut attributes, &mut symbols.combat.tags, report);
    let weapon = combat::read_weapon(&nodes, &absent, &body, &mut attributes, &symbols.combat, report);
    let mover = movement::read::mover(&nodes, &mut attributes, report);
    let mut keys = compile::blackboard(section(&nodes, "blackboard", &absent, report), &symbols.published);
    if name.is_empty() {
        // The game gives these to players and other plain actors, for agents to read.
        for key in &symbols.published {
            if key.name == "target" { keys[0] = key.clone() } else { keys.push(key.clone()) }
        }
    }
    let needs_body = |node: &&&Node| ["move", "sight", "hearing", "damage", "ability"].contains(&node.name.as_str());
    for node in nodes.iter().filter(needs_body).filter(|_| body.is_bodiless) {
        report.error(&node.place, format!("an agent with no body can have no `{}`", node.name));
    }
    if let Some(ability) = weapon.abilities.iter().find(|ability| ability.lunge.is_some())
        && mover.as_ref().is_none_or(|mover| mover.flies)
    {
        report.error(
            &fields.node.place,
            format!("`{}` has a `lunge`, which is for an agent that moves on foot", ability.name),
        );
    }
    let mut def = AgentDef {
        name: name.into(),
        shape: body.shape,
        is_player: body.is_player,
        is_bodiless: body.is_bodiless,
        is_ally: body.is_ally,
        surveys_for: None,
        publishes: keys.iter().any(|key| key.published.is_some()),
        measures: Default::default(),
        tags: tags_of(&nodes, "tags", symbols.tags(), report),
        shared_keys: keys.len(),
        keys,
        upgrades: combat::read_upgrades(&nodes, &attributes.defs, &symbols.combat, report),
        plain_numbers: AttributeValues::new(&attributes.defs),
        numbers: attributes.defs,
        senses,
        weapon,
        mover,
        tree: None,
    };
    if let Some(brain) = nodes.iter().find(|node| node.name == "brain") {
        let tree = trees.compile_brain(brain, &mut Scope::new(&def, symbols, report));
        def.keys.clone_from(&tree.keys);
        def.tree = Some(tree);
    }
    def
}
