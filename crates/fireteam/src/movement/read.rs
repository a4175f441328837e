//! Reads an agent's `move`.

use fireteam_kdl::{Fields, Node, Report, Setting};

use super::MoverDef;
use crate::defs::AttributeReader;
use crate::nav::Moves;

/// The sections of an agent that this reads.
pub(crate) const SECTIONS: &[&str] = &["move"];

pub(crate) fn mover(sections: &[&Node], attributes: &mut AttributeReader, report: &Report) -> Option<MoverDef> {
    let mut fields = Fields::new(sections.iter().find(|node| node.name == "move")?, report);
    fields.help("lets the agent move");
    let nodes = fields.children(&[], &["can", "cost"]);
    let mut read = |setting, default, range| attributes.read(&mut fields, "move", setting, default, range);
    let mut speed =
        |name, help, default| read(Setting::new(name, help).in_unit("metres a second"), default, 0.0..=100.0);
    let speeds = [
        speed("walk", "its speed at a walk", 1.5),
        speed("run", "its speed at a run", 3.5),
        speed("sprint", "its speed at a sprint", 6.0),
        speed("crouch", "its speed when it crouches", 1.2),
        speed("swim", "its speed in water", 1.5),
    ];
    let reverse = speed("reverse", "the fastest that it goes backwards, whatever its gait", 100.0);
    let turn_radius = Setting::new("turn-radius", "its tightest turn, which above 0 makes it go only along its facing")
        .in_unit("metres");
    let acceleration = Setting::new("acceleration", "how fast its velocity changes").in_unit("metres a second squared");
    let turn_rate = Setting::new("turn-rate", "how fast its body turns").in_unit("degrees a second");
    let patience = Setting::seconds("patience", "how long it gets nowhere before it calls itself stuck");
    let adjusts = Setting::new(
        "adjust-from-walls",
        "whether it feels its way round a wall that the game reports, or that a flyer's casts find",
    );
    let layers = Setting::new("layers", "the bits of the layers that a flyer looks out for");
    let mut def = MoverDef {
        speeds,
        acceleration: read(acceleration, 20.0, 0.1..=1e4),
        turn_rate: read(turn_rate, 540.0, 0.0..=1e5),
        turn_radius: read(turn_radius, 0.0, 0.0..=1000.0),
        reverse,
        patience: fields.number_or(patience, 0.1..=1e4, 2.0),
        adjusts_from_walls: fields.flag_or(adjusts, true),
        layers: fields.count_or(layers, 0..=u32::MAX, u32::MAX),
        avoids: fields.flag_or(Setting::new("avoid", "whether it keeps out of the way of others"), true),
        flies: fields.flag_or(Setting::new("flies", "whether it moves through airspaces, and not on foot"), false),
        moves: Moves::NONE,
        costs: Vec::new(),
    };
    for mut fields in nodes.into_iter().map(|node| Fields::new(node, report)) {
        if fields.node.name == "can" {
            let moves = fields.rest().iter().filter_map(|entry| entry.choice(report, Moves::NAMES));
            def.moves = moves.fold(def.moves, |all, one| all | one);
        } else {
            let area = fields.text_arg("an area's name");
            def.costs.extend(area.map(Into::into).zip(fields.number_arg("a cost", 1.0..=1000.0)));
        }
    }
    Some(def)
}
