//! Reads each `unit` and `doctrine`.

use std::sync::Arc;

use fireteam_kdl::{Fields, Report, Setting};

use super::UnitKind;
use super::doctrine::{Doctrine, Playbook, Weights};
use crate::base::attribute::{ANY, NOT_NEGATIVE};
use crate::base::math::LARGEST;
use crate::base::tag::TagTable;
use crate::defs::{Catalog, Sources, definition, section, tags_of};
use crate::squad::TicketKind;

pub(crate) fn playbook(
    catalog: &Catalog,
    tags: &TagTable,
    tickets: &[TicketKind],
    sources: Arc<Sources>,
    report: &Report,
) -> Playbook {
    let units = catalog.all("unit").map(|(name, node)| (name.into(), Arc::new(unit(definition(node, report), tags))));
    let doctrines = catalog.all("doctrine").map(|(name, node)| doctrine(name, definition(node, report), tickets));
    Playbook { units: units.collect(), doctrines: doctrines.collect(), tickets: tickets.to_vec(), sources }
}

fn unit(mut fields: Fields<'_>, tags: &TagTable) -> UnitKind {
    let nodes = fields.children(&["tuning"], &["tags"]);
    let absent = fields.node.bare();
    let report = fields.report;
    let tuning = section(&nodes, "tuning", &absent, report).props().to_vec();
    fields.help("a kind of unit in a turn-based battle");
    let mut number = |setting, default: f32, range| fields.number_or(setting, range, default);
    let tiles = |name, help| Setting::new(name, help).in_unit("tiles");
    UnitKind {
        health: number(Setting::new("health", "what it starts with"), 10.0, 0.001..=LARGEST),
        stride: number(tiles("stride", "how far one move takes it"), 4.0, 0.0..=64.0),
        sight: number(tiles("sight", "how far it sees, for reacting"), 12.0, 0.0..=1e4),
        range: number(tiles("range", "how far it shoots"), 9.0, 0.0..=1e4),
        damage: number(Setting::new("damage", "what a hit takes off"), 3.0, NOT_NEGATIVE),
        accuracy: number(Setting::new("accuracy", "its chance to hit, before anything lowers that"), 0.85, 0.0..=1.0),
        falloff: number(Setting::new("falloff", "what each tile of distance takes off that chance"), 0.04, 0.0..=1.0),
        reaction: number(
            Setting::new("reaction", "the share of that chance which is left in a reaction"),
            0.4,
            0.0..=1.0,
        ),
        cover: number(Setting::new("cover", "the share of the hits on it that cover stops"), 0.5, 0.0..=1.0),
        hide: number(Setting::new("hide", "the share that hiding stops"), 0.4, 0.0..=1.0),
        dodge: number(Setting::new("dodge", "the share that a dodge stops"), 0.4, 0.0..=1.0),
        heal: number(Setting::new("heal", "the health that it gives back to itself or a neighbour"), 0.0, NOT_NEGATIVE),
        initiative: number(Setting::new("initiative", "the higher acts and reacts first"), 0.0, NOT_NEGATIVE),
        tags: tags_of(&nodes, "tags", tags, report),
        tuning: tuning
            .iter()
            .filter_map(|entry| Some((entry.name.as_str().into(), entry.number(report, ANY)?)))
            .collect(),
    }
}

fn doctrine(name: &str, mut fields: Fields<'_>, kinds: &[TicketKind]) -> Doctrine {
    let nodes = fields.children(&["tickets"], &[]);
    let absent = fields.node.bare();
    let report = fields.report;
    let kinds = kinds.iter().map(|kind| kind.name.as_str());
    let listed = section(&nodes, "tickets", &absent, report).rest().to_vec();
    let mut tickets =
        Vec::from_iter(listed.iter().filter_map(|entry| Some(entry.position(report, "ticket", kinds.clone())? as u16)));
    tickets.sort_unstable();
    tickets.dedup();
    fields.help("how a team weighs the tiles that its units could go to");
    let mut weight = |name, help, default: f32| fields.number_or(Setting::new(name, help), -1e3..=1e3, default);
    let weights = Weights {
        damage: weight("damage", "the worth of all of an enemy's health", 3.0),
        kill: weight("kill", "the worth of an enemy's death", 1.5),
        deny: weight("deny", "the extra share for a target on an objective", 0.3),
        ticket: weight("ticket", "the extra share for the subject of its ticket", 1.0),
        heal: weight("heal", "the worth of healing", 2.5),
        next: weight("next", "the share of its worth that a second action keeps", 0.9),
        response: weight("response", "the worth of all of the unit's own health", 1.2),
        approach: weight("approach", "the chance given to an enemy who must move before it shoots", 0.3),
        hold: weight("hold", "the worth of holding, for each enemy that is near", 0.01),
        cover: weight("cover", "the worth of cover", 0.15),
        walls: weight("walls", "the worth of a tile that nearby enemies cannot see", 0.05),
        objective: weight("objective", "the worth of being near its objective", 1.0),
        friends: weight("friends", "the worth of being near friends", 0.05),
        enemies: weight("enemies", "the worth of being near enemies", -0.05),
        press: weight("press", "the extra share that a pressing unit gives to attack", 0.3),
        protect: weight("protect", "the extra share that a wary unit gives to safety", 1.0),
        wary: weight("wary", "the share of its health below which a unit protects itself", 0.35),
    };
    Doctrine { name: name.into(), weights, tickets }
}
