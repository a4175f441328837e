//! Compiles an agent's `move`.

use fireteam_kdl::Fields;

use super::settings::Settings;
use crate::movement::MoverDef;
use crate::nav::Moves;

pub(super) fn compile(mut fields: Fields<'_>, settings: &mut Settings) -> MoverDef {
    let (report, nodes) = (fields.report, fields.children(&[], &["can", "cost"]));
    let mut read = |name, default, range| settings.read(&mut fields, "move", name, default, range);
    let speeds = [("walk", 1.5), ("run", 3.5), ("sprint", 6.0), ("crouch", 1.2), ("swim", 1.5)];
    let mut def = MoverDef {
        speeds: speeds.map(|(name, default)| read(name, default, 0.0..=100.0)),
        acceleration: read("acceleration", 20.0, 0.1..=1e4),
        turn_rate: read("turn-rate", 540.0, 0.0..=1e5),
        patience: fields.number_or("patience", 0.1..=1e4, 2.0),
        adjusts_from_walls: fields.flag_or("adjust-from-walls", true),
        avoids: fields.flag_or("avoid", true),
        flies: fields.flag_or("flies", false),
        moves: Moves::NONE,
        costs: Vec::new(),
    };
    for mut fields in nodes.into_iter().map(|node| Fields::new(node, report)) {
        if fields.node.name == "can" {
            def.moves = fields
                .rest()
                .iter()
                .filter_map(|entry| entry.choice(report, Moves::NAMES))
                .fold(def.moves, |all, one| all | one);
        } else {
            let area = fields.text_arg("an area's name");
            def.costs.extend(area.map(Into::into).zip(fields.number_arg("a cost", 1.0..=1000.0)));
        }
    }
    def
}
