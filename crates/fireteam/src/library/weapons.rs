//! Compiles an agent's `aim` and its abilities.

use fireteam_kdl::{Fields, Node, Report};

use super::agent::BodyFields;
use super::arsenal::{find_projectile, requirement, tags_of};
use super::settings::{Settings, section};
use crate::base::attribute::{ANY, NOT_NEGATIVE};
use crate::behavior::{find_effect, find_tag};
use crate::combat::{AbilityDef, AimDef, Arsenal, CueDef, CueTime, WeaponDef};

/// How many abilities an agent can have, and how many cues an ability can.
const MAX_LISTED: usize = 255;

pub(super) fn compile(
    sections: &[&Node],
    aim_fields: Fields<'_>,
    body: &BodyFields,
    settings: &mut Settings,
    arsenal: &Arsenal,
) -> WeaponDef {
    let report = aim_fields.report;
    let mut weapon = WeaponDef { aim: aim(aim_fields, body, settings, arsenal), abilities: Vec::new() };
    for node in listed(sections, "ability", report) {
        let ability = ability(Fields::new(node, report), settings, arsenal);
        if weapon.abilities.iter().any(|earlier| earlier.name == ability.name) {
            report.error(&node.place, format!("this agent already has an ability named `{}`", ability.name));
        }
        weapon.abilities.push(ability);
    }
    weapon
}

fn listed<'a>(nodes: &[&'a Node], name: &str, report: &Report) -> Vec<&'a Node> {
    let mut found: Vec<&Node> = nodes.iter().copied().filter(|node| node.name == name).collect();
    if let Some(extra) = found.get(MAX_LISTED) {
        report.error(&extra.place, format!("there are more than the limit of {MAX_LISTED} of these"));
    }
    found.truncate(MAX_LISTED);
    found
}

fn aim(mut fields: Fields<'_>, body: &BodyFields, settings: &mut Settings, arsenal: &Arsenal) -> AimDef {
    let (nodes, absent) = (fields.children(&["pivot", "muzzle", "offset"], &[]), fields.node.bare());
    let [pivot, muzzle, offset] = [("pivot", body.eye), ("muzzle", 0.0), ("offset", 0.0)].map(|(name, up)| {
        let mut fields = section(&nodes, name, &absent, fields.report);
        [("right", 0.0), ("up", up), ("forward", 0.0)]
            .map(|(axis, default)| settings.read(&mut fields, &format!("aim.{name}"), axis, default, -1e4..=1e4))
    });
    let mut read = |name, default, range| settings.read(&mut fields, "aim", name, default, range);
    let def = AimDef {
        body_height: body.shape.height,
        yaw_rate: read("yaw-rate", 360.0, NOT_NEGATIVE),
        pitch_rate: read("pitch-rate", 360.0, NOT_NEGATIVE),
        yaw_limits: [read("yaw-min", -180.0, -180.0..=180.0), read("yaw-max", 180.0, -180.0..=180.0)],
        pitch_limits: [read("pitch-min", -90.0, -90.0..=90.0), read("pitch-max", 90.0, -90.0..=90.0)],
        tolerance: read("tolerance", 3.0, 0.01..=180.0),
        error: read("error", 0.0, 0.0..=180.0),
        lead: read("lead", 1.0, 0.0..=2.0),
        pivot,
        muzzle,
        offset,
        effect: fields.prop("effect").and_then(|entry| find_effect(entry, arsenal, fields.report)),
    };
    for [low, high] in [def.yaw_limits, def.pitch_limits] {
        settings.check_order(low, high, &fields);
    }
    def
}

fn ability(mut fields: Fields<'_>, settings: &mut Settings, arsenal: &Arsenal) -> AbilityDef {
    let report = fields.report;
    let name = fields.text_arg("a name").unwrap_or("");
    let nodes = fields.children(&[], &["needs", "blocked-by", "grants", "cue"]);
    let tag = fields.prop("tag").or(fields.node.args.first()).and_then(|entry| find_tag(entry, arsenal, report));
    let projectile = fields.prop("projectile").and_then(|entry| find_projectile(entry, arsenal, report));
    let [game_releases, game_ends] =
        ["release", "end"].map(|name| fields.choice_or_first(name, &[("timer", false), ("game", true)]));
    let clearance = fields.number_or("clearance", 0.0..=1e4, 0.1);
    let [avoids_walls, avoids_friends, avoids_self] =
        ["avoid-walls", "avoid-friends", "avoid-self"].map(|name| fields.flag_or(name, true));
    let timeout = fields.number_or("timeout", NOT_NEGATIVE, 5.0);
    let mut read = |setting, default, range| settings.read(&mut fields, name, setting, default, range);
    AbilityDef {
        name: name.into(),
        tag: tag.unwrap_or_default(),
        requirement: requirement(&nodes, arsenal, report),
        grants: tags_of(&nodes, "grants", arsenal, report),
        projectile: projectile.unwrap_or(0),
        damage: read("damage", 10.0, ANY),
        range: read("range", 20.0, 0.0..=1e6),
        loudness: read("loudness", 1.0, NOT_NEGATIVE),
        rate: read("rate", 1.0, 0.001..=1000.0),
        wind_up: read("wind-up", 0.0, NOT_NEGATIVE),
        burst: read("burst", 1.0, 1.0..=1000.0),
        interval: read("interval", 0.1, NOT_NEGATIVE),
        recovery: read("recovery", 0.0, NOT_NEGATIVE),
        cooldown: read("cooldown", 0.5, NOT_NEGATIVE),
        magazine: read("magazine", 0.0, 0.0..=1e6),
        reload: read("reload", 2.0, NOT_NEGATIVE),
        game_releases,
        game_ends,
        clearance,
        avoids_walls,
        avoids_friends,
        avoids_self,
        timeout,
        cues: listed(&nodes, "cue", report).into_iter().map(|node| cue(Fields::new(node, report))).collect(),
    }
}

fn cue(mut fields: Fields<'_>) -> CueDef {
    let times =
        [("start", CueTime::Start), ("shot", CueTime::Shot), ("end", CueTime::End), ("reload", CueTime::Reload)];
    let [kind, name] =
        [(); 2].map(|()| fields.text_arg("a kind and a name, as in `cue sound bang`").unwrap_or("").into());
    CueDef { kind, name, on: fields.choice_or_first("on", &times), delay: fields.number_or("delay", NOT_NEGATIVE, 0.0) }
}
