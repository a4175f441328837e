//! Reads each `unit` and `doctrine`.

use std::sync::Arc;

use fireteam_kdl::{Fields, Report};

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
    let (nodes, absent, report) = (fields.children(&["tuning"], &["tags"]), fields.node.bare(), fields.report);
    let tuning = section(&nodes, "tuning", &absent, report).props().to_vec();
    let mut number = |name, default: f32, range| fields.number_or(name, range, default);
    UnitKind {
        health: number("health", 10.0, 0.001..=LARGEST),
        stride: number("stride", 4.0, 0.0..=64.0),
        sight: number("sight", 12.0, 0.0..=1e4),
        range: number("range", 9.0, 0.0..=1e4),
        damage: number("damage", 3.0, NOT_NEGATIVE),
        accuracy: number("accuracy", 0.85, 0.0..=1.0),
        falloff: number("falloff", 0.04, 0.0..=1.0),
        reaction: number("reaction", 0.4, 0.0..=1.0),
        cover: number("cover", 0.5, 0.0..=1.0),
        hide: number("hide", 0.4, 0.0..=1.0),
        dodge: number("dodge", 0.4, 0.0..=1.0),
        heal: number("heal", 0.0, NOT_NEGATIVE),
        initiative: number("initiative", 0.0, NOT_NEGATIVE),
        tags: tags_of(&nodes, "tags", tags, report),
        tuning: tuning
            .iter()
            .filter_map(|entry| Some((entry.name.as_str().into(), entry.number(report, ANY)?)))
            .collect(),
    }
}

fn doctrine(name: &str, mut fields: Fields<'_>, kinds: &[TicketKind]) -> Doctrine {
    let (nodes, absent, report) = (fields.children(&["tickets"], &[]), fields.node.bare(), fields.report);
    let kinds = kinds.iter().map(|kind| kind.name.as_str());
    let listed = section(&nodes, "tickets", &absent, report).rest().to_vec();
    let mut tickets =
        Vec::from_iter(listed.iter().filter_map(|entry| Some(entry.position(report, "ticket", kinds.clone())? as u16)));
    tickets.sort_unstable();
    tickets.dedup();
    let mut weight = |name, default: f32| fields.number_or(name, -1e3..=1e3, default);
    let weights = Weights {
        damage: weight("damage", 3.0),
        kill: weight("kill", 1.5),
        deny: weight("deny", 0.3),
        ticket: weight("ticket", 1.0),
        heal: weight("heal", 2.5),
        next: weight("next", 0.9),
        response: weight("response", 1.2),
        approach: weight("approach", 0.3),
        hold: weight("hold", 0.01),
        cover: weight("cover", 0.15),
        walls: weight("walls", 0.05),
        objective: weight("objective", 1.0),
        friends: weight("friends", 0.05),
        enemies: weight("enemies", -0.05),
        press: weight("press", 0.3),
        protect: weight("protect", 1.0),
        wary: weight("wary", 0.35),
    };
    Doctrine { name: name.into(), weights, tickets }
}
