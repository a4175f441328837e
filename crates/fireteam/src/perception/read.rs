//! Reads an agent's `sight`, `hearing`, `damage`, `share` and `memory`, and each `stimulus`.

use fireteam_kdl::{Fields, Node, Report, Setting};

use super::awareness::{Factor, Threshold};
use super::def::{BodyPoint, DamageDef, Filter, HearingDef, MAX_CONTACTS, MAX_POINTS, SenseDef, ShareDef, SightDef};
use super::sources::{Medium, StimulusKind};
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::math::LARGEST;
use crate::base::tag::{MAX_MASKED_TAGS, TagMask, TagTable};
use crate::defs::{AttributeReader, BodySection, Catalog, definition, find_tag, section, tags};
use crate::host::{Relation, Sense};

/// The sections of an agent that this reads.
pub(crate) const SECTIONS: &[&str] = &["sight", "hearing", "damage", "share", "memory"];

/// The most points on a curve.
const MAX_CURVE_POINTS: usize = 32;
/// The most that a curve or being alert can multiply a rate by.
const MAX_FACTOR: f32 = 1000.0;

const FILTER_NODES: [&str; 3] = ["needs", "ignores", "friends-have"];

/// `absent` stands for a section that was left out.
pub(crate) fn senses(
    sections: &[&Node],
    absent: &Node,
    body: &BodySection,
    attributes: &mut AttributeReader,
    tags: &mut TagTable,
    report: &Report,
) -> SenseDef {
    let find = |name: &str| sections.iter().find(|node| node.name == name).map(|node| Fields::new(node, report));
    let sight = find("sight").map(|fields| sight(fields, attributes, tags));
    let hearing = find("hearing").map(|fields| hearing(fields, attributes, tags));
    let damage = find("damage").map(|fields| damage(fields, tags));
    let share = find("share").map(|fields| share(fields, attributes));

    let mut memory = section(sections, "memory", absent, report);
    memory.help("how the agent remembers those that it has sensed");
    let duration = Setting::seconds("duration", "how long a contact is remembered after it was last sensed");
    let reaction = Setting::seconds("reaction", "the delay between sensing someone and noticing them");
    let dominant = Setting::new("dominant", "the sense whose position wins when two disagree");
    let senses = [("sight", Sense::Sight), ("hearing", Sense::Hearing), ("damage", Sense::Damage)];
    let fade_delay = Setting::seconds("fade-delay", "how long a suspicion lasts before it begins to fade");
    let fade =
        Setting::seconds("fade", "how long a full suspicion takes to fade; the default is the sight's `build-up`");
    let thresholds =
        memory.children(&[], &["threshold"]).into_iter().filter_map(|node| threshold(node, report)).collect();
    SenseDef {
        fade_delay: memory.number_or(fade_delay, NOT_NEGATIVE, 0.0),
        fade: memory.number(fade, NOT_NEGATIVE),
        thresholds,
        eye: body.eye,
        body_height: body.shape.height,
        sight,
        hearing,
        damage,
        share,
        duration: attributes.read(&mut memory, "memory", duration, 5.0, NOT_NEGATIVE),
        reaction: attributes.read(&mut memory, "memory", reaction, 0.0, NOT_NEGATIVE),
        dominant: memory.choice_or_first(dominant, &senses),
        capacity: memory.count_or(Setting::new("contacts", "how many it can keep at once"), 1..=MAX_CONTACTS, 8)
            as usize,
    }
}

fn sight(mut fields: Fields<'_>, attributes: &mut AttributeReader, tags: &mut TagTable) -> SightDef {
    fields.help("lets the agent see");
    let nodes = fields.children(&curve_names(), &[&FILTER_NODES[..], &["point"]].concat());
    let radius = Setting::metres("radius", "how far off it notices someone");
    let radius = attributes.read(&mut fields, "sight", radius, 20.0, NOT_NEGATIVE);
    let lose_radius = Setting::metres("lose-radius", "how far off it loses someone that it is tracking");
    let lose_radius = attributes.read_or_follow(&mut fields, "sight", lose_radius, radius, NOT_NEGATIVE);
    attributes.check_order(radius, lose_radius, &fields);

    let points: Vec<_> =
        nodes.iter().filter(|node| node.name == "point").map(|node| point(node, fields.report)).collect();
    if points.len() > MAX_POINTS {
        fields.report.error(&fields.node.place, format!("`sight` has more than the limit of {MAX_POINTS} points"));
    }
    let half_angle = Setting::degrees("half-angle", "how far to each side of its gaze it sees");
    let build_up = Setting::seconds("build-up", "how long it takes to notice someone at the edge of the radius");
    let rate = Setting::new("rate", "how often it looks").in_unit("times a second");
    let follows = Setting::new("follows", "what the sight cone turns with");
    let layers = Setting::new("layers", "the bits of the layers that stop its sight, its hearing and its shots");
    let alerted = Setting::new("alerted", "how many times as fast it notices someone while it is alert");
    let alert_time = Setting::seconds("alert-time", "how long it stays alert once it has forgotten its last enemy");
    let faintest = Setting::new("faintest", "the least visibility, after any haze, at which it sees someone at all");
    let curves = Vec::from_iter(nodes.iter().filter_map(|node| curve(node, fields.report)));
    if !curves.is_empty() && fields.node.prop("build-up").is_none() {
        fields
            .report
            .error(&fields.node.place, "these curves scale how fast awareness builds, so `sight` needs a `build-up`");
    }
    SightDef {
        curves,
        radius,
        lose_radius,
        half_angle: attributes.read(&mut fields, "sight", half_angle, 90.0, 0.0..=180.0),
        build_up: attributes.read(&mut fields, "sight", build_up, 0.0, NOT_NEGATIVE),
        alerted: attributes.read(&mut fields, "sight", alerted, 1.0, 0.0..=MAX_FACTOR),
        alert_time: fields.number_or(alert_time, NOT_NEGATIVE, 30.0),
        faintest: fields.number_or(faintest, 0.0..=1.0, 0.05),
        rate: fields.number_or(rate, 0.01..=1000.0, 10.0),
        follows_aim: fields.choice_or_first(follows, &[("body", false), ("aim", true)]),
        layers: fields.count_or(layers, 0..=u32::MAX, u32::MAX),
        points: if points.is_empty() { BodyPoint::USUAL.to_vec() } else { points },
        filter: filter(&nodes, &mut fields, tags),
    }
}

pub(crate) fn curve_names() -> [&'static str; 6] {
    Factor::ALL.map(|(_, name, _)| name)
}

/// Reads a node such as `by-distance`, if this is one.
fn curve(node: &Node, report: &Report) -> Option<(Factor, Vec<[f32; 2]>)> {
    let (factor, name, measure) = Factor::ALL.into_iter().find(|(_, name, _)| *name == node.name)?;
    let mut fields = Fields::new(node, report);
    fields.help(&format!("scales how fast awareness builds, by pairs of numbers: {measure}, and the factor there"));
    let entries = fields.rest();
    let read = |(entry, limit): (&fireteam_kdl::Entry, f32)| entry.number(report, 0.0..=limit);
    let numbers: Vec<f32> =
        entries.iter().zip([LARGEST, MAX_FACTOR].into_iter().cycle()).map(read).collect::<Option<_>>()?;
    let (points, odd) = numbers.as_chunks::<2>();
    let fault = if points.is_empty() || !odd.is_empty() {
        format!("`{name}` needs pairs of numbers: {measure}, and the factor there")
    } else if points.len() > MAX_CURVE_POINTS {
        format!("`{name}` has more than the limit of {MAX_CURVE_POINTS} pairs")
    } else if !points.is_sorted_by(|a, b| a[0] < b[0]) {
        format!("in `{name}`, the first number of each pair must be more than that of the pair before")
    } else {
        return Some((factor, points.to_vec()));
    };
    report.error(&node.place, fault);
    None
}

fn threshold(node: &Node, report: &Report) -> Option<Threshold> {
    let mut fields = Fields::new(node, report);
    fields.help("names an event, and the awareness from 0 to 1 at which a suspicion raises it");
    let event = fields.text_arg("an event's name");
    let level = fields.number_arg("a level of awareness", 0.001..=0.999);
    Some(Threshold { event: event?.into(), level: level? })
}

fn point(node: &Node, report: &Report) -> BodyPoint {
    let mut fields = Fields::new(node, report);
    fields.help("a point on another's body to look for; the first that shows is aimed at");
    let height = Setting::new("height", "its share of the body's height");
    let side = Setting::new("side", "its share of the body's radius, to the observer's right");
    BodyPoint {
        height: fields.number_or(height, 0.0..=1.0, BodyPoint::CHEST.height),
        side: fields.number_or(side, -1.0..=1.0, 0.0),
    }
}

fn hearing(mut fields: Fields<'_>, attributes: &mut AttributeReader, tags: &mut TagTable) -> HearingDef {
    fields.help("lets the agent hear");
    let radius = Setting::metres("radius", "how far off it hears a noise of loudness 1");
    let gain = Setting::new(
        "gain",
        "the awareness of its maker that a noise of loudness 1 gives; by default any noise gives all",
    );
    let blur = Setting::metres("blur", "how far it may misplace the faintest sound, where there is navigation");
    let has_gain = fields.node.prop("gain").is_some();
    HearingDef {
        radius: attributes.read(&mut fields, "hearing", radius, 15.0, NOT_NEGATIVE),
        gain: Some(attributes.read(&mut fields, "hearing", gain, 1.0, NOT_NEGATIVE)).filter(|_| has_gain),
        blur: attributes.read(&mut fields, "hearing", blur, 2.0, 0.0..=100.0),
        passes_walls: fields.flag_or(Setting::new("through-walls", "whether solids make no difference"), false),
        filter: filter(&fields.children(&[], &FILTER_NODES), &mut fields, tags),
    }
}

fn damage(mut fields: Fields<'_>, tags: &mut TagTable) -> DamageDef {
    fields.help("lets the agent tell where a hit came from");
    DamageDef {
        witnesses: fields.flag_or(Setting::new("witness", "whether it notices friends being hit too"), true),
        filter: filter(&fields.children(&[], &FILTER_NODES), &mut fields, tags),
    }
}

fn share(mut fields: Fields<'_>, attributes: &mut AttributeReader) -> ShareDef {
    fields.help("has the agent tell friends where its target is, and heed them");
    let radius = Setting::metres("radius", "how far off friends outside its squad hear of it");
    let delay = Setting::seconds("delay", "how long the word takes to arrive");
    ShareDef {
        radius: attributes.read(&mut fields, "share", radius, 25.0, NOT_NEGATIVE),
        delay: attributes.read(&mut fields, "share", delay, 0.5, 0.0..=60.0),
    }
}

fn filter(nodes: &[&Node], fields: &mut Fields<'_>, tags: &mut TagTable) -> Filter {
    let [needs, ignores, presumes] = FILTER_NODES.map(|name| tag_mask(nodes, name, tags, fields.report));
    let relations = [
        fields.flag_or(Setting::new("enemies", "whether it picks up enemies"), true),
        fields.flag_or(Setting::new("neutrals", "whether it picks up neutrals"), false),
        fields.flag_or(Setting::new("friends", "whether it picks up friends"), false),
    ];
    Filter { relations, needs, ignores, presumes }
}

/// The mask of the tags that the nodes with this name list.
fn tag_mask(nodes: &[&Node], name: &str, table: &mut TagTable, report: &Report) -> TagMask {
    let mut mask = 0;
    for node in nodes.iter().filter(|node| node.name == name) {
        for tag in tags(node, table, report) {
            match table.assign_bit(tag) {
                Some(bit) => mask |= bit,
                None => {
                    report.error(&node.place, format!("senses filter by more than the limit of {MAX_MASKED_TAGS} tags"))
                }
            }
        }
    }
    mask
}

/// Reads every `stimulus`, in order of name. Each is also an event, so it cannot have the name of a `built_in` one.
pub(crate) fn stimuli(catalog: &Catalog, built_in: &[&str], tags: &TagTable, report: &Report) -> Vec<StimulusKind> {
    let read = |(name, node): (&str, &Node)| {
        if built_in.contains(&name) {
            report.error(&node.place, format!("`{name}` is a built-in event: give the stimulus another name"));
        }
        stimulus(name, definition(node, report), tags)
    };
    catalog.all("stimulus").map(read).collect()
}

fn stimulus(name: &str, mut fields: Fields<'_>, tags: &TagTable) -> StimulusKind {
    fields.help("a kind of thing to be noticed, and the event that noticing one raises");
    let media = [("sight", Medium::Sight), ("hearing", Medium::Hearing), ("touch", Medium::Touch)];
    let relations = [("anyone", None), ("enemies", Some(Relation::Enemy)), ("friends", Some(Relation::Friend))];
    let strength = Setting::new(
        "strength",
        "how many times an agent's radius of sight or hearing it carries, or for touch, how many metres",
    );
    let only = fields.prop(Setting::new("only", "a tag that an agent must have to notice it"));
    StimulusKind {
        name: name.into(),
        only: only.and_then(|entry| find_tag(entry, tags, fields.report)),
        is_left_at_death: fields
            .flag_or(Setting::new("at-death", "whether each who dies leaves one, until revived or removed"), false),
        medium: fields.choice_or_first(Setting::new("sense", "how it is noticed"), &media),
        strength: fields.number_or(strength, 0.0..=1e4, 1.0),
        life: fields.number_or(Setting::seconds("life", "how long it is there"), NOT_NEGATIVE, LARGEST),
        danger: fields.number_or(Setting::metres("danger", "how far from it there is danger"), 0.0..=1e4, 0.0),
        relation: fields.choice_or_first(Setting::new("for", "who notices it, as they stand to its cause"), &relations),
    }
}
