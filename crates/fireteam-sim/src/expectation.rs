//! Whether a run went as its scene expects.

use std::ops::RangeInclusive;

use fireteam::{Ai, Detail, Error, EventKind, Report, Value};
use fireteam_kdl::Value as Written;
use glam::Vec3;

use crate::{Character, World};

/// A character who stays within this many metres of one position is not moving. Less would let shuffling on the spot pass.
const STATIONARY_RADIUS: f32 = 1.0;

/// What an `expect` line asks for. Characters are given by their indices.
#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Reaches {
        who: usize,
        place: Vec3,
        within: f32,
        by: f32,
    },
    Unharmed(usize),
    Survives(usize),
    /// While alive, the character never stays within [`STATIONARY_RADIUS`] of one place for this many seconds.
    KeepsMoving(usize, f32),
    Fires(usize),
    /// The character enters the state with this label, within these seconds.
    Enters(usize, String, RangeInclusive<f32>),
    Wins(String),
    /// An expression of a character's is true, or is not, on every tick of some seconds, or on any.
    Holds {
        who: usize,
        expression: String,
        quantifier: Quantifier,
        during: RangeInclusive<f32>,
    },
    Logs(Count),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantifier {
    Always,
    Never,
    Ever,
}

/// How many of the log's lines of one type there should be.
#[derive(Clone, Debug)]
pub(crate) struct Count {
    /// The index of a character, or else the name of a team.
    pub(crate) of: Result<usize, String>,
    pub(crate) kind: String,
    /// The fields that a line must have to count.
    pub(crate) fields: Vec<(String, Written)>,
    pub(crate) wanted: RangeInclusive<u32>,
    pub(crate) during: RangeInclusive<f32>,
}

impl Count {
    fn includes(&self, report: &Report, world: &World<'_>) -> bool {
        let Some(actor) =
            report.actor.filter(|_| report.kind == self.kind.as_str()).and_then(|actor| world.index_of(actor))
        else {
            return false;
        };
        let has = |(name, wanted): &(String, Written)| {
            report.details.iter().any(|(own, detail)| {
                *own == name.as_str()
                    && match (detail, wanted) {
                        (Detail::Text(text), Written::Text(wanted)) => *text == wanted.as_str(),
                        (Detail::Value(Value::Actor(Some(actor))), Written::Text(wanted)) => {
                            world.name_of(*actor) == wanted
                        }
                        (Detail::Value(Value::Actor(None) | Value::Position(None)), Written::Null) => true,
                        (Detail::Value(Value::Number(number)), Written::Number(wanted)) => *number == *wanted as f32,
                        (Detail::Value(Value::Bool(flag)), Written::Bool(wanted)) => flag == wanted,
                        _ => false,
                    }
            })
        };
        self.of.as_ref().map_or_else(|team| world.characters[actor].team == *team, |who| *who == actor)
            && self.fields.iter().all(has)
    }
}

/// Whether an expression of a character's is true. It can name any character, their keys and `health`, and the `time`.
pub(crate) fn evaluate(
    ai: &Ai,
    characters: &[Character],
    who: usize,
    expression: &str,
    time: f64,
) -> Result<bool, Error> {
    let find = |name: &str| characters.iter().find(|character| character.name == name);
    let own = |character: &Character, name: &str| match name {
        "health" => character.health.map(Value::Number),
        _ => ai.key(character.actor, name).ok(),
    };
    let names = |name: &str| {
        let others = || name.split_once('.').and_then(|(owner, key)| own(find(owner)?, key));
        let time = (name == "time").then_some(Value::Number(time as f32));
        find(name)
            .map(|character| character.actor.into())
            .or_else(others)
            .or_else(|| own(&characters[who], name))
            .or(time)
    };
    Ok(ai.evaluate(characters[who].actor, expression, names)? != 0.0)
}

#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub(crate) condition: Condition,
    /// Its file and line, and then that line.
    pub(crate) text: String,
    /// The line alone, by which a save knows it.
    pub(crate) key: String,
}

/// How one expectation has fared so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Monitor {
    /// When the condition's event first happened, be that good or bad.
    pub(crate) happened_at: Option<f64>,
    /// Only `keeps-moving` uses this.
    pub(crate) stationary: Option<Stationary>,
    /// Only `logs` uses this.
    pub(crate) count: u32,
}

/// A position that a character has stayed near, and since when.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stationary {
    pub(crate) position: Vec3,
    pub(crate) since: f64,
}

impl Monitor {
    /// `reports` are the lines of the last tick's log.
    fn update(&mut self, condition: &Condition, world: &World<'_>, reports: &[Report]) {
        let characters = world.characters();
        let events = world.ai().events();
        let time = world.time();
        if self.happened_at.is_some() {
            return;
        }
        let of = |who: usize| {
            events.iter().filter(move |event| event.actor == characters[who].actor).map(|event| &event.kind)
        };
        let has_happened = match *condition {
            Condition::Reaches { who, place, within, .. } => place.distance(characters[who].position.into()) <= within,
            Condition::Unharmed(who) => characters[who].damage_taken > 0.0,
            Condition::Survives(who) => characters[who].deaths > 0,
            Condition::KeepsMoving(who, seconds) => {
                let here = Vec3::from(characters[who].position);
                self.stationary
                    .take_if(|last| last.position.distance(here) > STATIONARY_RADIUS || !characters[who].is_alive());
                let stationary = self.stationary.get_or_insert(Stationary { position: here, since: time });
                time - stationary.since >= f64::from(seconds)
            }
            Condition::Fires(who) => of(who).any(|kind| matches!(kind, EventKind::Fired(_))),
            Condition::Enters(who, ref label, ref during) => {
                let is_entry = |kind: &EventKind| matches!(kind, EventKind::StateEntered { state, .. } if *state == label.as_str());
                during.contains(&(time as f32)) && of(who).any(is_entry)
            }
            Condition::Wins(_) => false,
            Condition::Holds { who, ref expression, quantifier, ref during } => {
                let is_true = || evaluate(world.ai(), characters, who, expression, time) == Ok(true);
                during.contains(&(time as f32)) && is_true() != (quantifier == Quantifier::Always)
            }
            Condition::Logs(ref count) => {
                if count.during.contains(&(time as f32)) {
                    let lines = reports.iter().filter(|report| count.includes(report, world)).count();
                    self.count = self.count.saturating_add(lines as u32);
                }
                false
            }
        };
        self.happened_at = has_happened.then_some(time);
    }
}

impl World<'_> {
    /// Takes the last tick into each monitor.
    pub(crate) fn watch_expectations(&mut self) {
        let expectations = &self.scene.expectations;
        let mut reports = Vec::new();
        if expectations.iter().any(|expectation| matches!(expectation.condition, Condition::Logs(_))) {
            reports.extend(self.all_reports());
        }
        let mut monitors = std::mem::take(&mut self.monitors);
        for (monitor, expectation) in monitors.iter_mut().zip(expectations) {
            monitor.update(&expectation.condition, self, &reports);
        }
        self.monitors = monitors;
    }

    /// How many expectations the scene has.
    pub fn expectations(&self) -> usize {
        self.scene.expectations.len()
    }

    /// The scene's expectations that have not been met, each with its line and what happened.
    pub fn disappointments(&self) -> Vec<String> {
        let judge = |(Expectation { condition, text, .. }, monitor): (&Expectation, &Monitor)| {
            let what = match (condition, monitor.happened_at) {
                (Condition::Reaches { who, .. }, None) => {
                    let [x, y, z] = self.characters()[*who].position;
                    format!("it never got there, and is at [{x:.1}, {y:.1}, {z:.1}]")
                }
                (Condition::Reaches { by, .. }, Some(time)) if time > f64::from(*by) => {
                    format!("it got there at {time:.2} s")
                }
                (Condition::Enters(.., during), None) if *during != (0.0..=f32::INFINITY) => {
                    "it did not in that time".into()
                }
                (Condition::Fires(_) | Condition::Enters(..), None) => "it never did".into(),
                (Condition::Holds { quantifier: Quantifier::Ever, .. }, None) => "it never was so".into(),
                (Condition::Holds { quantifier: Quantifier::Always, .. }, Some(time)) => {
                    format!("it was not so at {time:.2} s")
                }
                (Condition::Holds { quantifier: Quantifier::Never, .. }, Some(time)) => {
                    format!("it was so at {time:.2} s")
                }
                (Condition::Logs(count), _) if !count.wanted.contains(&monitor.count) => {
                    format!("the count was {}", monitor.count)
                }
                (Condition::Unharmed(_), Some(time)) => format!("it was hurt at {time:.2} s"),
                (Condition::Survives(_), Some(time)) => format!("it died at {time:.2} s"),
                (Condition::KeepsMoving(..), Some(time)) => format!("it had been standing about at {time:.2} s"),
                (Condition::Wins(team), _) if self.leader() != Some(team) => {
                    self.leader().map_or("it was a draw".into(), |team| format!("{team} won"))
                }
                _ => return None,
            };
            Some(format!("{text}: {what}"))
        };
        self.scene.expectations.iter().zip(&self.monitors).filter_map(judge).collect()
    }
}
