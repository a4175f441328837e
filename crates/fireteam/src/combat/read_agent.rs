//! Reads an agent's `aim`, its abilities and its `upgrades`.

use std::ops::RangeInclusive;

use fireteam_kdl::{Fact, Fields, Node, Report, Setting};

use super::def::LungeDef;
use super::read_shared::{find_effect, find_projectile, requirement};
use super::{AbilityDef, AimDef, CombatDefs, CueDef, CueTime, WeaponDef};
use crate::base::attribute::{ANY, AttributeDef, NOT_NEGATIVE, Slot};
use crate::defs::{AttributeReader, BodySection, find_tag, section, tags_of};

/// The sections that an agent has at most one of, and that this reads.
pub(crate) const SECTIONS: &[&str] = &["aim"];

/// How many abilities an agent can have, and how many cues an ability can.
const MAX_LISTED: usize = 255;

/// `absent` stands for a section that was left out.
pub(crate) fn read_weapon(
    sections: &[&Node],
    absent: &Node,
    body: &BodySection,
    attributes: &mut AttributeReader,
    defs: &CombatDefs,
    report: &Report,
) -> WeaponDef {
    let aim = aim(section(sections, "aim", absent, report), body, attributes, defs);
    let mut abilities: Vec<AbilityDef> = Vec::new();
    for node in listed(sections, "ability", report) {
        let ability = ability(Fields::new(node, report), attributes, defs);
        if abilities.iter().any(|earlier| earlier.name == ability.name) {
            report.error(&node.place, format!("this agent already has an ability named `{}`", ability.name));
        }
        abilities.push(ability);
    }
    WeaponDef { aim, abilities }
}

fn listed<'a>(nodes: &[&'a Node], name: &str, report: &Report) -> Vec<&'a Node> {
    let mut found: Vec<&Node> = nodes.iter().copied().filter(|node| node.name == name).collect();
    if let Some(extra) = found.get(MAX_LISTED) {
        report.error(&extra.place, format!("there are more than the limit of {MAX_LISTED} of these"));
    }
    found.truncate(MAX_LISTED);
    found
}

fn aim(mut fields: Fields<'_>, body: &BodySection, attributes: &mut AttributeReader, defs: &CombatDefs) -> AimDef {
    fields.help("how the agent turns its barrel on to a target");
    let nodes = fields.children(&["pivot", "muzzle", "offset"], &[]);
    let absent = fields.node.bare();
    let mut vector =
        |name, help, up| read_vector(section(&nodes, name, &absent, fields.report), name, help, up, attributes);
    let pivot = vector("pivot", "where the barrel turns, from the feet; the default is at the eye", body.eye);
    let muzzle = vector("muzzle", "where shots leave, from the pivot along the barrel's axes", 0.0);
    let offset = vector("offset", "where it aims, from the point that it sees on the target", 0.0);

    let human = Setting::new(
        "human",
        "whether it reacts, settles and lags as a person does; it does by default if it has a `skill`",
    );
    let is_human = fields.flag(human).unwrap_or(fields.node.prop("skill").is_some());
    let mut read = |setting, default, range| attributes.read(&mut fields, "aim", setting, default, range);
    let rate = |name, help| Setting::new(name, help).in_unit("degrees a second");
    let def = AimDef {
        body_height: body.shape.height,
        yaw_rate: read(rate("yaw-rate", "how fast it turns sideways"), 360.0, NOT_NEGATIVE),
        pitch_rate: read(rate("pitch-rate", "how fast it turns up and down"), 360.0, NOT_NEGATIVE),
        yaw_limits: [
            read(Setting::degrees("yaw-min", "how far left of its mount's facing it can turn"), -180.0, -180.0..=180.0),
            read(Setting::degrees("yaw-max", "how far right it can turn"), 180.0, -180.0..=180.0),
        ],
        pitch_limits: [
            read(Setting::degrees("pitch-min", "how far down it can turn"), -90.0, -90.0..=90.0),
            read(Setting::degrees("pitch-max", "how far up it can turn"), 90.0, -90.0..=90.0),
        ],
        tolerance: read(Setting::degrees("tolerance", "how near its target counts as aligned"), 3.0, 0.01..=180.0),
        error: read(Setting::degrees("error", "how far a shot may stray from the barrel's line"), 0.0, 0.0..=180.0),
        lead: read(Setting::new("lead", "the share of a target's movement that it allows for"), 1.0, 0.0..=2.0),
        skill: Some(read(Setting::new("skill", "how well a human aims, from 0 to 1"), 0.5, 0.0..=1.0))
            .filter(|_| is_human),
        pivot,
        muzzle,
        offset,
        effect: fields
            .prop(Setting::new("effect", "an effect that it has while it is aligned"))
            .and_then(|entry| find_effect(entry, defs, fields.report)),
    };
    for [low, high] in [def.yaw_limits, def.pitch_limits] {
        attributes.check_order(low, high, &fields);
    }
    def
}

fn read_vector(mut fields: Fields<'_>, name: &str, help: &str, up: f32, attributes: &mut AttributeReader) -> [Slot; 3] {
    fields.help(help);
    let prefix = format!("aim.{name}");
    let mut read =
        |axis, help, default| attributes.read(&mut fields, &prefix, Setting::metres(axis, help), default, -1e4..=1e4);
    [read("right", "how far to the right", 0.0), read("up", "how far up", up), read("forward", "how far forward", 0.0)]
}

fn ability(mut fields: Fields<'_>, attributes: &mut AttributeReader, defs: &CombatDefs) -> AbilityDef {
    fields.help("one way to attack");
    let report = fields.report;
    let name = fields.text_arg("a name").unwrap_or("");
    let nodes = fields.children(&[], &["needs", "blocked-by", "grants", "cue"]);
    let tag = fields.prop(Setting::new("tag", "what a brain fires it by; the default is its name"));
    fields.declare("tag", || Fact::Takes("a tag".into()));
    let tag = tag.or(fields.node.args.first()).and_then(|entry| find_tag(entry, &defs.tags, report));
    let projectile = fields.prop(Setting::new("projectile", "what it fires; the default arrives at once"));
    let projectile = projectile.and_then(|entry| find_projectile(entry, defs, report));

    let deciders = [("timer", false), ("game", true)];
    let game_releases =
        fields.choice_or_first(Setting::new("release", "what decides when each shot leaves"), &deciders);
    let game_ends = fields.choice_or_first(Setting::new("end", "what decides when it is over"), &deciders);
    let clearance =
        fields.number_or(Setting::metres("clearance", "how far from friends a shot must pass"), 0.0..=1e4, 0.1);
    let mut avoids = |name, help| fields.flag_or(Setting::new(name, help), true);
    let avoids_walls = avoids("avoid-walls", "whether it holds fire when the level is in the way");
    let avoids_friends = avoids("avoid-friends", "whether it holds fire when it would harm a friend");
    let avoids_self = avoids("avoid-self", "whether it holds fire when it would harm the shooter");
    let timeout = fields.number_or(Setting::seconds("timeout", "how long the game is waited for"), NOT_NEGATIVE, 5.0);

    // These take up a number only in the abilities that have them.
    let mut optional = |setting: Setting<'_>, default, range: RangeInclusive<f32>, needs: &str| {
        let is_given = fields.node.prop(needs).is_some();
        if !is_given {
            fields.declare(setting, || Fact::Number(range.clone()));
            fields.declare(setting, || Fact::Tunable);
            fields.declare(setting, || Fact::default(default));
            if let Some(entry) = fields.prop(setting) {
                report.error(&entry.place, format!("`{}` needs `{needs}=`", setting.name()));
            }
        }
        is_given.then(|| attributes.read(&mut fields, name, setting, default, range))
    };
    let min_range =
        optional(Setting::metres("min-range", "the nearest that it starts at"), 0.0, 0.0..=1e6, "min-range");
    let tell = optional(
        Setting::seconds("tell", "the warning before it commits, while it still follows its target"),
        0.0,
        NOT_NEGATIVE,
        "tell",
    );
    let distance =
        optional(Setting::metres("lunge", "how far the body dashes once it has committed"), 0.0, 0.0..=1e4, "lunge");
    let speed =
        optional(Setting::new("lunge-speed", "how fast it dashes").in_unit("metres a second"), 8.0, 0.1..=1e3, "lunge");
    let lunge = distance.zip(speed).map(|(distance, speed)| LungeDef { distance, speed });
    let commit =
        Setting::new("commit", "whether it has a commit point, as it does by default with a `tell` or a `lunge`");
    let commits = fields.flag(commit).unwrap_or(tell.is_some() || lunge.is_some());
    if lunge.is_some() && !commits {
        report.error(&fields.node.place, "a `lunge` starts at the commit point, so it cannot have `commit=#false`");
    }
    let mut read =
        |setting, default, range: RangeInclusive<f32>| attributes.read(&mut fields, name, setting, default, range);
    AbilityDef {
        name: name.into(),
        tag: tag.unwrap_or_default(),
        requirement: requirement(&nodes, &defs.tags, report),
        grants: tags_of(&nodes, "grants", &defs.tags, report),
        projectile: projectile.unwrap_or(0),
        damage: read(Setting::new("damage", "what each shot tells the game to deal"), 10.0, ANY),
        range: read(Setting::metres("range", "the furthest that it fires at"), 20.0, 0.0..=1e6),
        loudness: read(
            Setting::new("loudness", "how many times a listener's hearing radius a shot carries"),
            1.0,
            NOT_NEGATIVE,
        ),
        rate: read(Setting::new("rate", "what each of its times is divided by"), 1.0, 0.001..=1000.0),
        wind_up: read(Setting::seconds("wind-up", "the time before the first shot"), 0.0, NOT_NEGATIVE),
        burst: read(Setting::new("burst", "how many shots it fires at a go"), 1.0, 1.0..=1000.0),
        interval: read(Setting::seconds("interval", "the time between two shots of a burst"), 0.1, NOT_NEGATIVE),
        recovery: read(Setting::seconds("recovery", "how long it stays active after the last shot"), 0.0, NOT_NEGATIVE),
        cooldown: read(Setting::seconds("cooldown", "the time before it can start again"), 0.5, NOT_NEGATIVE),
        magazine: read(
            Setting::new("magazine", "how many shots come between reloads, or 0 for no limit"),
            0.0,
            0.0..=1e6,
        ),
        reload: read(Setting::seconds("reload", "how long a reload takes"), 2.0, NOT_NEGATIVE),
        min_range,
        tell,
        lunge,
        commits,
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
    fields.help("sends the game a cue of this kind and name");
    let times = [
        ("start", CueTime::Start),
        ("shot", CueTime::Shot),
        ("end", CueTime::End),
        ("reload", CueTime::Reload),
        ("commit", CueTime::Commit),
    ];
    let mut word = || fields.text_arg("a kind and a name, as in `cue sound bang`").unwrap_or("").into();
    let kind = word();
    let name = word();
    let on = fields.choice_or_first(Setting::new("on", "the moment that it is timed from"), &times);
    let delay = fields.number_or(Setting::seconds("delay", "how long after that moment it is sent"), NOT_NEGATIVE, 0.0);
    CueDef { kind, name, on, delay }
}

/// The indices of the upgrades that an agent offers.
pub(crate) fn read_upgrades(
    sections: &[&Node],
    numbers: &[AttributeDef],
    defs: &CombatDefs,
    report: &Report,
) -> Vec<u16> {
    let mut offered = Vec::new();
    let names = defs.upgrades.iter().map(|upgrade| defs.effect(upgrade.effect).name.as_str());
    for entry in
        sections.iter().filter(|node| node.name == "upgrades").flat_map(|node| Fields::new(node, report).rest())
    {
        let Some(at) = entry.position(report, "upgrade", names.clone()) else { continue };
        let effect = defs.effect(defs.upgrades[at].effect);
        for modifier in
            effect.modifiers.iter().filter(|modifier| numbers.iter().all(|own| own.name != modifier.attribute))
        {
            let hint = fireteam_kdl::hint(&modifier.attribute, numbers.iter().map(|own| own.name.as_str()));
            report.error(
                &entry.place,
                format!("`{}` changes `{}`, which this agent lacks{hint}", effect.name, modifier.attribute),
            );
        }
        if !offered.contains(&(at as u16)) {
            offered.push(at as u16);
        }
    }
    offered
}
