//! Compiles an agent's `sight`, `hearing`, `damage`, `share` and `memory`.

use fireteam_kdl::{Fields, Node, Report};

use super::agent::BodyFields;
use super::arsenal::tags;
use super::settings::Settings;
use crate::base::attribute::{Base, NOT_NEGATIVE};
use crate::base::tag::MAX_MASKED_TAGS;
use crate::combat::Arsenal;
use crate::host::Sense;
use crate::perception::{
    BodyPoint, DamageDef, Filter, HearingDef, MAX_CONTACTS, MAX_POINTS, SenseDef, ShareDef, SightDef,
};

const FILTER_NODES: [&str; 3] = ["needs", "ignores", "friends-have"];

pub(super) fn compile(
    sections: &[&Node],
    mut memory: Fields<'_>,
    body: &BodyFields,
    settings: &mut Settings,
    arsenal: &mut Arsenal,
) -> SenseDef {
    let report = memory.report;
    let find = |name: &str| sections.iter().find(|node| node.name == name).map(|node| Fields::new(node, report));
    let senses = [("sight", Sense::Sight), ("hearing", Sense::Hearing), ("damage", Sense::Damage)];
    SenseDef {
        eye: body.eye,
        body_height: body.shape.height,
        sight: find("sight").map(|fields| sight(fields, settings, arsenal)),
        hearing: find("hearing").map(|mut fields| HearingDef {
            radius: settings.read(&mut fields, "hearing", "radius", 15.0, NOT_NEGATIVE),
            passes_walls: fields.flag_or("through-walls", false),
            filter: filter(&fields.children(&[], &FILTER_NODES), &mut fields, arsenal),
        }),
        damage: find("damage").map(|mut fields| DamageDef {
            witnesses: fields.flag_or("witness", true),
            filter: filter(&fields.children(&[], &FILTER_NODES), &mut fields, arsenal),
        }),
        share: find("share").map(|mut fields| ShareDef {
            radius: settings.read(&mut fields, "share", "radius", 25.0, NOT_NEGATIVE),
            delay: settings.read(&mut fields, "share", "delay", 0.5, 0.0..=60.0),
        }),
        duration: settings.read(&mut memory, "memory", "duration", 5.0, NOT_NEGATIVE),
        reaction: settings.read(&mut memory, "memory", "reaction", 0.0, NOT_NEGATIVE),
        dominant: memory.choice_or_first("dominant", &senses),
        capacity: memory.count_or("contacts", 1..=MAX_CONTACTS, 8) as usize,
    }
}

fn sight(mut fields: Fields<'_>, settings: &mut Settings, arsenal: &mut Arsenal) -> SightDef {
    let nodes = fields.children(&[], &[&FILTER_NODES[..], &["point"]].concat());
    let radius = settings.read(&mut fields, "sight", "radius", 20.0, NOT_NEGATIVE);
    let lose_radius = settings.read_or(&mut fields, "sight", "lose-radius", Base::Follows(radius), NOT_NEGATIVE);
    settings.check_order(radius, lose_radius, &fields);
    let points: Vec<_> =
        nodes.iter().filter(|node| node.name == "point").map(|node| point(node, fields.report)).collect();
    if points.len() > MAX_POINTS {
        fields.report.error(&fields.node.place, format!("`sight` has more than the limit of {MAX_POINTS} points"));
    }
    SightDef {
        radius,
        lose_radius,
        half_angle: settings.read(&mut fields, "sight", "half-angle", 90.0, 0.0..=180.0),
        build_up: settings.read(&mut fields, "sight", "build-up", 0.0, NOT_NEGATIVE),
        rate: fields.number_or("rate", 0.01..=1000.0, 10.0),
        follows_aim: fields.choice_or_first("follows", &[("body", false), ("aim", true)]),
        layers: fields.count_or("layers", 0..=u32::MAX, u32::MAX),
        points: if points.is_empty() { BodyPoint::USUAL.to_vec() } else { points },
        filter: filter(&nodes, &mut fields, arsenal),
    }
}

fn point(node: &Node, report: &Report) -> BodyPoint {
    let mut fields = Fields::new(node, report);
    BodyPoint {
        height: fields.number_or("height", 0.0..=1.0, BodyPoint::CHEST.height),
        side: fields.number_or("side", -1.0..=1.0, 0.0),
    }
}

fn filter(nodes: &[&Node], fields: &mut Fields<'_>, arsenal: &mut Arsenal) -> Filter {
    let [needs, ignores, presumes] = FILTER_NODES.map(|name| {
        let mut tag_mask = 0;
        for node in nodes.iter().filter(|node| node.name == name) {
            for tag in tags(node, arsenal, fields.report) {
                tag_mask |= arsenal.tags.mark(tag).unwrap_or_else(|| {
                    fields
                        .report
                        .error(&node.place, format!("senses filter by more than the limit of {MAX_MASKED_TAGS} tags"));
                    0
                });
            }
        }
        tag_mask
    });
    let relations = [("enemies", true), ("neutrals", false), ("friends", false)];
    Filter { relations: relations.map(|(name, default)| fields.flag_or(name, default)), needs, ignores, presumes }
}
