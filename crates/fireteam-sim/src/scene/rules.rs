//! How a scene is won, and what it expects.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use fireteam::{Ai, Library};
use fireteam_kdl::{Entry, Fields, Report};

use super::lines::LINES;
use super::spawns::Roster;
use super::{MAX_COORDINATE, MAX_SECONDS, Reader};
use crate::Character;
use crate::bodies::{Bodies, MAX_LATENCY};
use crate::expectation::{self, Condition, Count, Expectation, Quantifier};
use crate::victory::Victory;

/// The limit of `bodies` if it gives none, in metres a second each second. It is an agent's own default.
const DEFAULT_ACCELERATION: f32 = 20.0;

/// What a person has, who plays a scene.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlayerDef {
    pub(crate) health: f32,
    /// Of a run, in metres a second.
    pub(crate) speed: f32,
    pub(crate) damage: f32,
    /// The least seconds between shots.
    pub(crate) every: f32,
    pub(crate) loudness: f32,
}

/// Reads a scene's `player` node.
pub(crate) fn player(fields: &mut Fields<'_>) -> PlayerDef {
    PlayerDef {
        health: fields.number_or("health", 0.001..=1e9, 150.0),
        speed: fields.number_or("speed", 0.001..=30.0, 4.5),
        damage: fields.number_or("damage", 0.0..=1e9, 20.0),
        every: fields.number_or("every", 0.0..=MAX_SECONDS, 0.2),
        loudness: fields.number_or("loudness", 0.0..=1e6, 1.5),
    }
}

/// The states of each kind of agent, worked out once however many expectations name it.
struct Labels<'a> {
    library: Option<&'a Library>,
    known: BTreeMap<&'a str, Option<Vec<String>>>,
}

impl<'a> Labels<'a> {
    fn of(&mut self, definition: &'a str) -> Option<&[String]> {
        self.known.entry(definition).or_insert_with(|| self.library?.state_labels(definition).ok()).as_deref()
    }
}

pub(super) fn bodies(fields: &mut Fields<'_>) -> Bodies {
    Bodies {
        acceleration: fields.number("acceleration", 0.1..=1e4).unwrap_or(DEFAULT_ACCELERATION),
        latency: fields.prop("latency").and_then(|entry| entry.count(fields.report, 0..=MAX_LATENCY)).unwrap_or(0),
        is_solid: fields.flag("solid").unwrap_or(true),
    }
}

pub(super) fn victory(fields: &mut Fields<'_>) -> Option<Victory> {
    let rules = ["last-standing", "kills", "score"];
    match fields.arg("a rule: last-standing, kills N or score N")?.position(fields.report, "rule", rules.into_iter()) {
        Some(0) => Some(Victory::LastStanding),
        Some(rule) => {
            fields.number_arg("how many", 1.0..=1e9).map(if rule == 1 { Victory::Kills } else { Victory::Score })
        }
        None => {
            fields.excuse();
            None
        }
    }
}

/// `start` has the scene's characters in an AI, unless the definitions are at fault.
pub(super) fn expectations(
    reader: &Reader<'_>,
    roster: &Roster<'_>,
    start: Option<&(Ai, Vec<Character>)>,
) -> Vec<Expectation> {
    let library = start.map(|(ai, _)| ai.library());
    let mut labels = Labels { library, known: BTreeMap::new() };
    let read = |mut fields: Fields<'_>| {
        let condition = condition(&mut fields, roster, &mut labels);
        if condition.is_none() {
            fields.excuse();
        }
        if let Some((Condition::Holds { who, expression, .. }, (ai, characters))) = condition.as_ref().zip(start)
            && *who < characters.len()
            && let Err(error) = expectation::evaluate(ai, characters, *who, expression, 0.0)
        {
            reader.report.error(&fields.node.args[2].place, error.to_string());
        }
        Some(Expectation {
            condition: condition?,
            text: format!("{}: {}", fields.node.place, fields.node),
            key: fields.node.to_string(),
        })
    };
    reader.all(&["expect"]).into_iter().filter_map(read).collect()
}

fn condition<'a>(fields: &mut Fields<'_>, roster: &'a Roster<'_>, labels: &mut Labels<'a>) -> Option<Condition> {
    let report = fields.report;
    let subject = fields.arg("a name, and then what is expected of it")?;
    let verbs = [
        "reaches",
        "unharmed",
        "survives",
        "keeps-moving",
        "fires",
        "enters",
        "wins",
        "always",
        "never",
        "ever",
        "logs",
    ];
    let verb = verbs
        [fields.arg("what is expected, such as `survives`")?.position(report, "expectation", verbs.into_iter())?];
    if verb == "wins" {
        return roster.team(subject, report).and(subject.as_text()).map(|team| Condition::Wins(team.to_owned()));
    }
    if verb == "logs" {
        return count(fields, subject, roster, labels).map(Condition::Logs);
    }
    let who = roster.character(subject, report)?;
    Some(match verb {
        "always" | "never" | "ever" => Condition::Holds {
            who,
            expression: fields.text_arg("an expression in quotes")?.to_owned(),
            quantifier: match verb {
                "always" => Quantifier::Always,
                "never" => Quantifier::Never,
                _ => Quantifier::Ever,
            },
            during: during(fields),
        },
        "unharmed" => Condition::Unharmed(who),
        "fires" | "enters" if !roster.spawns[who].is_agent => {
            return subject.mismatch(report, &format!("a real-time agent for `{verb}`"));
        }
        "fires" => Condition::Fires(who),
        "enters" => {
            let entry = fields.arg("a state's label")?;
            let labels = labels.of(roster.spawns[who].definition.as_deref()?)?;
            let label = labels[entry.position(report, "state", labels.iter().map(String::as_str))?].clone();
            Condition::Enters(who, label, during(fields))
        }
        "survives" => Condition::Survives(who),
        "keeps-moving" => Condition::KeepsMoving(who, fields.number("every", 0.0..=MAX_SECONDS).unwrap_or(5.0)),
        _ => Condition::Reaches {
            who,
            place: fields.point(MAX_COORDINATE)?.into(),
            within: fields.number("within", 0.0..=MAX_COORDINATE).unwrap_or(1.0),
            by: fields.number("by", 0.0..=MAX_SECONDS).unwrap_or(f32::INFINITY),
        },
    })
}

/// The seconds for which an expectation is watched.
fn during(fields: &mut Fields<'_>) -> RangeInclusive<f32> {
    let after = fields.number("after", 0.0..=MAX_SECONDS).unwrap_or(0.0);
    let before = fields.number("before", 0.0..=MAX_SECONDS);
    // The lines that have a field `by` give it a name.
    let by = fields
        .node
        .prop("by")
        .filter(|entry| entry.as_text().is_none() || fields.node.args[1].as_text() != Some("logs"));
    let end = by.and_then(|_| fields.number("by", 0.0..=MAX_SECONDS)).or(before).unwrap_or(f32::INFINITY);
    if end < after {
        fields.report.error(&fields.node.place, "this ends before its `after`");
    }
    after..=end
}

/// Refuses a name that no line could have, since a count of none would then pass whatever happened.
fn check_name<'a>(entry: &Entry, roster: &'a Roster<'_>, labels: &mut Labels<'a>, report: &Report) {
    let Some(name) = entry.as_text() else { return };
    // Those who are spawned in play have a `#` in their names, and may have states of their own.
    if ["target", "other", "by", "who", "source", "permit"].contains(&entry.name.as_str()) && !name.contains('#') {
        roster.character(entry, report);
    } else if entry.name == "state" {
        let mut known = BTreeSet::new();
        for definition in roster.spawns.iter().filter_map(|spawn| spawn.definition.as_deref()) {
            known.extend(labels.of(definition).unwrap_or_default().iter().cloned());
        }
        if !known.contains(name) && fireteam_kdl::nearest(name, known.iter().map(String::as_str)).is_some() {
            report.unknown(&entry.place, "state", name, known.iter().map(String::as_str));
        }
    }
}

fn count<'a>(
    fields: &mut Fields<'_>,
    subject: &Entry,
    roster: &'a Roster<'_>,
    labels: &mut Labels<'a>,
) -> Option<Count> {
    let report = fields.report;
    let of = match subject.as_text().filter(|name| roster.is_team_alone(name)) {
        Some(team) => Err(team.to_owned()),
        None => Ok(roster.character(subject, report)?),
    };
    let kind = fields.arg("a type of line in the log, such as `fired`")?;
    let (kind, known) = LINES[kind.position(report, "type of line", LINES.iter().map(|(kind, _)| *kind))?];
    let during = during(fields);
    let [least, most] = ["at-least", "at-most"].map(|name| fields.count(name, 0..=1_000_000_000));
    let wanted = least.unwrap_or(u32::from(most.is_none()))..=most.unwrap_or(u32::MAX);
    let given = known.iter().filter_map(|name| fields.prop(*name));
    let given = given.filter(|entry| entry.name != "by" || entry.as_text().is_some());
    let given = given.inspect(|entry| check_name(entry, roster, labels, report));
    let fields = given.map(|entry| (entry.name.clone(), entry.value.clone())).collect();
    Some(Count { of, kind: kind.to_owned(), fields, wanted, during })
}
