//! Reads a scene's orders: those that set it up, and those on its timeline.

use fireteam::{Ai, AiDef, Error, Library, Relation};
use fireteam_kdl::{Fields, Node, Report, Value as Written};

use super::navigation::NavSetup;
use super::routes::{self, Act};
use super::spawns::{Roster, Spawn};
use super::{MAX_COORDINATE, MAX_SECONDS, Reader};
use crate::Character;
use crate::order::{Change, NavObjects, Order, Scheduled};

pub(super) const ORDERS: &[&str] = &[
    "spawn",
    "use",
    "crouch",
    "stand",
    "face",
    "shoot",
    "post",
    "hurt",
    "script",
    "squad",
    "brain",
    "detach",
    "attach",
    "raise",
    "enable",
    "disable",
    "squad-goal",
    "upgrade",
    "stun",
    "team",
    "tag",
    "untag",
    "effect",
    "set",
    "noise",
    "throw",
    "difficulty",
    "teleport",
    "push",
    "tune",
    "resize",
    "hold",
    "release",
    "relation",
    "open",
    "close",
    "replace",
];
const RELATIONS: [(&str, Relation); 3] =
    [("enemy", Relation::Enemy), ("neutral", Relation::Neutral), ("friend", Relation::Friend)];

pub(super) fn read<'a>(reader: &Reader<'a>, roster: &mut Roster<'a>, nav_setup: &NavSetup<'_>) -> Vec<Scheduled> {
    let report = reader.report;
    let mut timeline = Vec::new();
    let mut add = |time: f32, node: &Node, order: Option<Order>| {
        timeline.extend(order.map(|order| Scheduled {
            time,
            order,
            text: node.to_string(),
            place: node.place.clone(),
            route_of: None,
        }));
    };
    for (at, node) in &roster.initial_orders {
        for change in initial_changes(Fields::new(node, report), roster) {
            add(0.0, node, Some(Order::Change(*at, change)));
        }
    }
    let mut places = std::collections::BTreeMap::new();
    for mut fields in reader.all(&["place"]) {
        let name = fields.text_arg("the name of a set of places").unwrap_or("");
        let point = fields.point(MAX_COORDINATE);
        places.entry(name).or_insert((fields.node, Vec::new())).1.extend(point);
    }
    let generators = reader
        .nodes
        .iter()
        .filter(|node| node.name == "query")
        .flat_map(|node| &node.children)
        .filter(|node| node.name == "places");
    for (node, name) in generators.filter_map(|node| Some((node, node.title()?))) {
        // A query may be for other scenes too, so only a near miss is a typo.
        if !places.contains_key(name) && fireteam_kdl::nearest(name, places.keys().copied()).is_some() {
            report.unknown(&node.place, "set of places", name, places.keys().copied());
        }
    }
    for (name, (node, points)) in places {
        add(0.0, node, Some(Order::Places(name.to_owned(), points)));
    }
    for (switchable, node) in &nav_setup.closed {
        add(0.0, node, Some(Order::SetOpen(*switchable, false)));
    }
    for mut fields in reader.all(&["relation", "squad-goal", "difficulty"]) {
        add(0.0, fields.node, order(&mut fields, roster, nav_setup));
    }
    for moment in reader.all(&["timeline"]).iter_mut().flat_map(|fields| fields.children(&[], &["at"])) {
        let mut moment = Fields::new(moment, report);
        let time = moment.number_arg("a time in seconds", 0.0..=MAX_SECONDS).unwrap_or(0.0);
        for node in moment.children(&[], ORDERS) {
            let mut fields = Fields::new(node, report);
            add(time, node, order(&mut fields, roster, nav_setup));
        }
    }
    for Act { puppet, time, node, change } in &roster.acts {
        let order = change.clone().map(|change| Order::Change(*puppet, change));
        let Some(order) = order.or_else(|| routes::act(&mut Fields::new(node, report), *puppet, roster)) else {
            continue;
        };
        timeline.push(Scheduled {
            time: *time,
            order,
            text: node.to_string(),
            place: node.place.clone(),
            route_of: Some(*puppet),
        });
    }
    timeline.sort_by(|a, b| a.time.total_cmp(&b.time));
    timeline
}

/// What a node in a character's braces gives it to start with.
fn initial_changes(mut fields: Fields<'_>, roster: &Roster<'_>) -> Vec<Change> {
    let report = fields.report;
    let node = fields.node;
    let mut names = |change: fn(String) -> Change| {
        fields.rest().iter().filter_map(|entry| Some(change(entry.text(report)?.into()))).collect()
    };
    match node.name.as_str() {
        "tags" => names(Change::Tag),
        "upgrade" => names(Change::Upgrade),
        "script" => Vec::from_iter(fields.text_arg("a script's name").map(|name| Change::Script(name.into()))),
        "squad" => Vec::from_iter(fields.text_arg("a squad's name").map(|name| Change::Squad(name.into()))),
        "leader" => {
            let leader = fields.arg("a character's name").and_then(|entry| roster.character(entry, report));
            Vec::from_iter(leader.map(|leader| Change::SetActor("leader".into(), leader)))
        }
        "set" => Vec::from_iter(set(&mut fields, 1, roster)),
        "goal" => Vec::from_iter(fields.point(MAX_COORDINATE).map(|point| Change::Set("goal".into(), point.into()))),
        _ => {
            let points = fields.children(&[], &["point"]).into_iter();
            vec![Change::Patrol(points.filter_map(|node| Fields::new(node, report).point(MAX_COORDINATE)).collect())]
        }
    }
}

fn order<'a>(fields: &mut Fields<'a>, roster: &mut Roster<'a>, nav_setup: &NavSetup<'_>) -> Option<Order> {
    let report = fields.report;
    match fields.node.name.as_str() {
        name @ ("open" | "close") => {
            return Some(Order::SetOpen(
                nav_setup.switchable(fields.arg("a link's or an obstacle's name")?, report)?,
                name == "open",
            ));
        }
        name @ ("enable" | "disable") => {
            let names = nav_setup.devices.iter().map(|device| device.name.unwrap_or(""));
            return Some(Order::Device(
                fields.arg("a door's or a lift's name")?.position(report, "door or lift", names)?,
                name == "enable",
            ));
        }
        "spawn" => {
            let definition = fields.text_arg("an agent's name")?.into();
            let at = fields.point(MAX_COORDINATE)?.into();
            let team = fields
                .required(fireteam_kdl::Setting::new("team", "the team that it joins"))
                .and_then(|entry| entry.text(report));
            return Some(Order::Spawn { definition, at, team: team?.into() });
        }
        "replace" => return super::geometry::replacement(fields),
        "post" => {
            let by = fields.prop("by").and_then(|entry| roster.character(entry, report));
            return Some(Order::Post(fields.text_arg("a kind of stimulus")?.into(), fields.point(MAX_COORDINATE)?, by));
        }
        "difficulty" => return Some(Order::Difficulty(fields.text_arg("an effect's name, such as `easy`")?.into())),
        "raise" => return Some(Order::Raise(fields.text_arg("an event")?.into())),
        "squad-goal" => {
            return Some(Order::SquadGoal(fields.text_arg("a squad's name")?.into(), fields.point(MAX_COORDINATE)?));
        }
        _ => {}
    }
    if fields.node.name == "relation" {
        let [a, b, relation] = [(); 3].map(|()| fields.arg("two teams, and then enemy, neutral or friend"));
        let [a, b] = [a, b].map(|team| roster.team(team?, report));
        return Some(Order::Relation { teams: [a?, b?], relation: relation?.choice(report, &RELATIONS)? });
    }
    let who = fields.arg("a character's name").and_then(|entry| roster.character(entry, report));
    if fields.node.name == "hurt" {
        let amount = fields.number_arg("an amount of damage", 0.0..=1e9);
        let by = fields.prop("by");
        return Some(Order::Hurt {
            victim: who?,
            by: by.map_or(who, |entry| roster.character(entry, report))?,
            amount: amount?,
        });
    }
    if routes::is_act(fields.node) {
        if who.is_none() {
            fields.excuse();
        }
        return routes::act(fields, who?, roster);
    }
    let change = change(fields, roster);
    if change.is_none() {
        fields.excuse();
    }
    Some(Order::Change(who?, change?))
}

fn change<'a>(fields: &mut Fields<'a>, roster: &mut Roster<'a>) -> Option<Change> {
    Some(match fields.node.name.as_str() {
        "upgrade" => Change::Upgrade(fields.text_arg("an upgrade's name")?.into()),
        "stun" => Change::Stun(fields.number_arg("a length of time", 0.0..=MAX_SECONDS)?),
        "team" => fields
            .text_arg("a team")
            .map(|name| Change::Team(roster.add_team(name, &fields.node.place, fields.report), name.into()))?,
        "script" => Change::Script(fields.text_arg("a script's name")?.into()),
        "squad" => Change::Squad(fields.text_arg("a squad's name")?.into()),
        "brain" => Change::Brain(fields.optional_arg().and_then(|tree| tree.text(fields.report)).map(Into::into)),
        name @ ("detach" | "attach") => Change::Detach(name == "detach"),
        "tag" => Change::Tag(fields.text_arg("a tag")?.into()),
        "untag" => Change::Untag(fields.text_arg("a tag")?.into()),
        "effect" => Change::Effect(
            fields.text_arg("an effect's name")?.into(),
            fields.number("level", 0.0..=1000.0).unwrap_or(1.0),
        ),
        "teleport" => Change::Teleport(fields.point(MAX_COORDINATE)?),
        "push" => Change::Push(fields.point(100.0)?.into()),
        "tune" => Change::Tune(fields.text_arg("a number's name")?.into(), fields.number_arg("a value", -1e9..=1e9)?),
        "resize" => Change::Resize {
            radius: fields.number_arg("a radius", 0.01..=100.0)?,
            height: fields.number_arg("a height", 0.01..=100.0)?,
        },
        name @ ("hold" | "release") => Change::Hold(name == "hold"),
        _ => set(fields, 2, roster)?,
    })
}

/// Reads a key and its value, which is the argument with the index `first` and any after that.
fn set(fields: &mut Fields<'_>, first: usize, roster: &Roster<'_>) -> Option<Change> {
    let key = fields.text_arg("a key")?.into();
    if fields.node.args.len() == first + 3 {
        return Some(Change::Set(key, fields.point(MAX_COORDINATE)?.into()));
    }
    let entry = fields.arg("a value")?;
    match entry.value {
        Written::Null => Some(Change::Clear(key)),
        Written::Bool(flag) => Some(Change::Set(key, flag.into())),
        Written::Number(_) => Some(Change::Set(key, entry.number(fields.report, -1e9..=1e9)?.into())),
        Written::Text(_) => Some(Change::SetActor(key, roster.character(entry, fields.report)?)),
    }
}

/// Gives every order to an AI that is then thrown away, so that a name that it would refuse is a load error.
/// Returns that AI, and its characters.
pub(super) fn dry_run(
    timeline: &[Scheduled],
    spawns: &[Spawn],
    library: &Library,
    report: &Report,
) -> (Ai, Vec<Character>) {
    let mut ai = Ai::new(library.clone(), AiDef::default());
    let add = |(at, spawn): (usize, &Spawn)| {
        spawn.add_to(at, &mut ai).map_err(|error| report.error(&spawn.place, error.to_string()))
    };
    let Ok(mut characters) = spawns.iter().enumerate().map(add).collect::<Result<Vec<_>, ()>>() else {
        return (ai, Vec::new());
    };
    for line in timeline {
        match (line.order.carry_out(&mut ai, &mut characters, &mut NavObjects::default()), &line.order) {
            (Ok(()), _) => {}
            // Whether an upgrade is on offer later on depends on how the fight goes.
            (Err(Error::Invalid { field: "upgrade", .. }), _) if line.time > 0.0 => {}
            (Err(Error::NotAnAgent(_)), Order::Change(at, _)) => {
                report.error(&line.place, format!("this needs an agent, and `{}` is not one", characters[*at].name));
            }
            (Err(error), _) => report.error(&line.place, error.to_string()),
        }
    }
    (ai, characters)
}
