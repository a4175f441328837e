//! Reads each `query`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fireteam_kdl::{Fact, Fields, Node, Report, Setting};

use super::def::MAX_CANDIDATES;
use super::{Curve, Generator, GeneratorKind, Measure, QueryDef, Score, Test, UserMeasure};
use crate::base::attribute::{ANY, NOT_NEGATIVE, Operand, Slot};
use crate::base::id::Name;
use crate::base::math::LARGEST;
use crate::defs::{Catalog, definition, is_preset, syntax};

/// Each generator's name and help.
pub(crate) const GENERATORS: [(&str, &str); 9] = [
    ("here", "offers where the asker stands"),
    ("vacated", "offers the spots that friends have just left"),
    ("ring", "offers points on circles"),
    ("cone", "offers points on arcs"),
    ("grid", "offers points on a square"),
    ("contacts", "offers where the asker's contacts are"),
    ("places", "offers the game's hand-placed points of the set that it names"),
    ("cover", "offers points along walls"),
    ("doorways", "offers the doorways of the level, or points on both sides of them"),
];

/// Each built-in measure's name and help.
pub(crate) const MEASURES: [(&str, &str); 16] = [
    ("in-players-sight", "tests that any player could see someone who stood at a candidate"),
    ("value", "measures the expression that follows, in which `point` is the candidate"),
    ("since-seen", "measures the time since the asker or its squad last saw a candidate"),
    ("exposure", "measures how much of the asker's way to a candidate is in an enemy's sight"),
    ("danger", "measures how deep a candidate is in the danger of any stimulus that the asker knows of, from 0 to 1"),
    ("doorway-distance", "measures how far a candidate is from the nearest doorway"),
    ("same-room", "tests that the way from a place to a candidate goes through no doorway"),
    ("distance", "measures the straight line from a candidate"),
    ("angle", "measures the angle between a candidate and a second place, as seen from a third"),
    ("path-length", "measures the cost of the asker's path to a candidate, which on plain ground is its length"),
    ("spacing", "measures how far a candidate is from the nearest ally or ally's spot"),
    ("reachable", "tests that the asker has a way there"),
    ("lanes", "tests that a candidate is in no ally's line of fire"),
    ("sees", "tests that there is a line of sight from a candidate"),
    ("can-hit", "tests that one of the asker's abilities has a clear shot from there"),
    ("covered", "tests that something near a candidate hides it"),
];

const CURVES: [(&str, Curve); 5] = [
    ("linear", Curve::Linear),
    ("square", Curve::Square),
    ("root", Curve::Root),
    ("smooth", Curve::Smooth),
    ("peak", Curve::Peak),
];

const MAX_TESTS: usize = 64;

/// How much of a test's line of KDL is kept for explanations, in bytes.
const MAX_LINE: usize = 120;

const LENGTH: RangeInclusive<f32> = 0.0..=1e4;

/// Reads every `query`, in order of name. `own` has the game's measures.
pub(crate) fn queries(catalog: &Catalog, own: &BTreeMap<String, UserMeasure>, report: &Report) -> Vec<QueryDef> {
    catalog.all("query").map(|(name, node)| query(name, definition(node, report), own)).collect()
}

fn query(name: &str, mut fields: Fields<'_>, own: &BTreeMap<String, UserMeasure>) -> QueryDef {
    fields.help("makes candidate places, and filters and scores them");
    let report = fields.report;
    let random = Setting::new("random", "it picks at random among those whose scores are within this of the best");
    let climb = Setting::metres("climb", "how far above or below its generator's middle a candidate's floor can be");
    let mut query = QueryDef {
        name: name.into(),
        generators: Vec::new(),
        tests: Vec::new(),
        tolerance: fields.number_or(random, 0.0..=1.0, 0.0),
        climb: fields.number_or(climb, LENGTH, 5.0),
        needs_target: false,
        tuning: Vec::new(),
        keys: Vec::new(),
        expressions: Vec::new(),
    };

    let built_in = GENERATORS.into_iter().chain(MEASURES);
    let names = Vec::from_iter(built_in.clone().map(|(name, _)| name).chain(own.keys().map(String::as_str)));
    for node in fields.children(&[], &names) {
        let mut reader = Reader { query: &mut query, fields: Fields::new(node, report) };
        if let Some((_, help)) = built_in.clone().find(|(name, _)| *name == node.name) {
            reader.fields.help(help);
        }
        let user = own.get(&node.name).filter(|_| !is_preset(node));
        if user.is_none() && GENERATORS.iter().any(|(name, _)| *name == node.name) {
            let generator = reader.generator();
            query.generators.push(generator);
        } else {
            let test = reader.test(user);
            query.tests.push(test);
        }
    }

    let place = &fields.node.place;
    let size: u64 = query.generators.iter().map(|generator| u64::from(generator.count)).sum();
    if size == 0 {
        report
            .error(place, format!("a query needs a generator: one of {}", GENERATORS.map(|(name, _)| name).join(", ")));
    } else if size > MAX_CANDIDATES.into() {
        report.error(place, format!("this makes {size} candidates, and the limit is {MAX_CANDIDATES}"));
    } else if query.tests.len() > MAX_TESTS {
        report.error(place, format!("this has more than the limit of {MAX_TESTS} tests"));
    }
    query.sort_tests();
    query
}

/// Reads one generator or test, and notes in its query the names that it uses.
struct Reader<'q, 'a> {
    query: &'q mut QueryDef,
    fields: Fields<'a>,
}

impl Reader<'_, '_> {
    /// A number or a `$tuning` name.
    fn amount(&mut self, setting: Setting<'_>, range: RangeInclusive<f32>) -> Option<Operand> {
        self.fields.declare(setting, || Fact::Number(range.clone()));
        self.fields.declare(setting, || Fact::Tunable);
        let entry = self.fields.prop(setting)?;
        let Some(tuning) = entry.as_text().and_then(|text| text.strip_prefix('$')) else {
            // After an error, this is neither above nor below any other limit.
            return Some(Operand::number(
                entry.quantity(self.fields.report, range, setting.unit()).unwrap_or(f32::NAN),
            ));
        };
        Some(Operand::Tuning(Slot(position_or_push(&mut self.query.tuning, (tuning.into(), range)))))
    }

    fn amount_or(&mut self, setting: Setting<'_>, range: RangeInclusive<f32>, default: f32) -> Operand {
        self.fields.declare(setting, || Fact::default(default));
        self.amount(setting, range).unwrap_or(Operand::number(default))
    }

    /// `self`, `target` or a key, for a setting that has a meaning even when the query has no target.
    fn optional_place(&mut self, name: &str, help: &str, default: Operand) -> Operand {
        let setting = Setting::new(name, help);
        self.fields.declare(setting, || Fact::Takes("`self`, `target`, `player` or a key".into()));
        self.fields.declare(setting, || Fact::default(if default == Operand::Myself { "self" } else { "target" }));
        match self.fields.text(setting) {
            None => default,
            Some("self") => Operand::Myself,
            Some("target") => Operand::TARGET,
            Some(key) => Operand::Key(position_or_push(&mut self.query.keys, key.into()).saturating_add(1)),
        }
    }

    /// `self`, `target` or a key.
    fn place(&mut self, name: &str, help: &str, default: Operand) -> Operand {
        let place = self.optional_place(name, help, default);
        self.query.needs_target |= place == Operand::TARGET;
        place
    }

    fn count(&mut self, name: &str, help: &str, default: u32) -> u32 {
        self.fields.count_or(Setting::new(name, help), 1..=MAX_CANDIDATES, default)
    }

    fn generator(&mut self) -> Generator {
        const MOST: &str = "the most that it offers";
        let kind = self.fields.node.name.as_str();
        if kind == "here" {
            let wins = self.fields.flag_or(Setting::new("wins", "whether it is picked whenever it passes"), false);
            let zero = Operand::number(0.0);
            return Generator {
                kind: GeneratorKind::Here { wins },
                around: Operand::Myself,
                radius: zero,
                lift: zero,
                count: 1,
            };
        }
        let around = self.place("around", "its middle", if kind == "ring" { Operand::TARGET } else { Operand::Myself });
        let usual_radius = if matches!(kind, "contacts" | "places") { LARGEST } else { 10.0 };
        let radius =
            self.amount_or(Setting::metres("radius", "how far from its middle it reaches"), LENGTH, usual_radius);
        let (count, layout) = match kind {
            "ring" | "cone" => self.fan(kind == "ring"),
            "grid" => {
                let side = self.fields.count_or(
                    Setting::new("side", "how many points are along each side"),
                    1..=MAX_CANDIDATES.isqrt(),
                    7,
                );
                (side * side, GeneratorKind::Grid { side })
            }
            "vacated" => (self.count("count", MOST, 4), GeneratorKind::Vacated),
            "doorways" => {
                let inset = Setting::metres(
                    "inset",
                    "how far to each side of a doorway the points are; with 0, there is one in its middle",
                );
                (
                    self.count("count", MOST, 16),
                    GeneratorKind::Doorways { inset: self.fields.number_or(inset, LENGTH, 0.0) },
                )
            }
            "contacts" => (self.count("count", MOST, 8), GeneratorKind::Contacts),
            "places" => {
                let name = self.fields.text_arg("the name of a set of places").unwrap_or("");
                (self.count("count", MOST, 32), GeneratorKind::Places(name.into()))
            }
            _ => {
                let count = self.count("count", MOST, 32);
                let spacing =
                    self.fields.number_or(Setting::metres("spacing", "how far apart the points are"), 0.1..=1e4, 1.0);
                let from = self.optional_place(
                    "from",
                    "the threat that the points should have their backs to",
                    Operand::TARGET,
                );
                (count, GeneratorKind::Cover { spacing, from })
            }
        };
        let lift = self.amount_or(Setting::metres("lift", "how far above its middle the points lie"), -1e4..=1e4, 0.0);
        Generator { kind: layout, around, radius, lift, count }
    }

    /// A ring or a cone, and how many points it has.
    fn fan(&mut self, is_ring: bool) -> (u32, GeneratorKind) {
        let rings = self.count("rings", "how many distances it has points at", if is_ring { 1 } else { 3 });
        let points = self.count("points", "how many points are at each distance", if is_ring { 16 } else { 5 });
        let mut spread = Operand::number(180.0);
        let mut toward = Operand::Myself;
        if !is_ring {
            spread = self.amount_or(Setting::degrees("half-angle", "how far it opens to each side"), 0.0..=180.0, 45.0);
            toward = self.optional_place("toward", "what it opens towards", Operand::TARGET);
        }
        let inner = self.amount(Setting::metres("inner", "the nearest of its distances"), LENGTH);
        (rings * points, GeneratorKind::Fan { inner, rings, points, spread, toward })
    }

    fn measure(&mut self) -> Measure {
        let height = |help| Setting::metres("height", help);
        let width = Setting::metres("width", "how far to each side it must hold too");
        match self.fields.node.name.as_str() {
            "distance" => Measure::Distance(self.place("to", "the other end of the line", Operand::Myself)),
            "angle" => {
                let at = self.place("at", "where the angle is seen from", Operand::TARGET);
                Measure::Angle(at, self.place("from", "the place at an angle of 0", Operand::Myself))
            }
            "path-length" => Measure::PathLength,
            "spacing" => Measure::Spacing,
            "danger" => Measure::Danger,
            "in-players-sight" => Measure::InPlayersSight,
            "value" => self.expression(),
            "doorway-distance" => Measure::DoorwayDistance,
            "same-room" => Measure::SameRoom(self.place("as", "the place whose room it must be in", Operand::TARGET)),
            "since-seen" => Measure::SinceSeen {
                height: self
                    .fields
                    .number(height("how far above the candidate it is tested; the default is the waist's"), LENGTH),
            },
            "exposure" => Measure::Exposure {
                to: self.place("to", "whose sight counts", Operand::TARGET),
                height: self
                    .fields
                    .number(height("how far above the way it is tested; the default is the chest's"), LENGTH),
            },
            "reachable" => Measure::Reachable,
            "lanes" => Measure::Lanes {
                width: self.fields.number_or(
                    Setting::metres("width", "how far from a line of fire a body must be"),
                    LENGTH,
                    0.7,
                ),
                own: self.fields.flag_or(Setting::new("own", "whether its own line must be clear of allies too"), true),
            },
            "sees" => Measure::Sees {
                of: self.place("of", "what must be in sight", Operand::TARGET),
                height: self
                    .fields
                    .number(height("how far above the candidate it is tested; the default is the muzzle's"), LENGTH),
                width: self.fields.number_or(width, LENGTH, 0.0),
            },
            "can-hit" => {
                self.query.needs_target = true;
                Measure::CanHit { width: self.fields.number_or(width, LENGTH, 0.0) }
            }
            _ => Measure::Covered {
                from: self.place("from", "what it must be hidden from", Operand::TARGET),
                height: self
                    .fields
                    .number(height("how far above the candidate it is tested; the default is the waist's"), LENGTH),
                width: self.fields.number_or(width, LENGTH, 0.0),
                within: self.fields.number_or(
                    Setting::metres("within", "how near the thing that hides it must be"),
                    LENGTH,
                    2.0,
                ),
                is_whole: self.fields.flag_or(
                    Setting::new("whole", "whether both sides of `width` must be hidden, and not just one"),
                    false,
                ),
            },
        }
    }

    /// Its names are checked for each kind of agent that asks the query, and its syntax here.
    fn expression(&mut self) -> Measure {
        let report = self.fields.report;
        let entry = self.fields.arg("an expression in quotes");
        if let Some((entry, text)) = entry.and_then(|entry| Some((entry, entry.text(report)?))) {
            if let Err(fault) = syntax::parse(text) {
                report.error(&entry.place.within(text, fault.at), fault.message);
            }
            self.query.expressions.push(entry.clone());
        }
        Measure::Expression(self.query.expressions.len().saturating_sub(1))
    }

    fn test(&mut self, user: Option<&UserMeasure>) -> Test {
        let measure = user.map_or_else(|| self.measure(), |user| Measure::User(user.clone()));
        let unit = match measure {
            Measure::Distance(_)
            | Measure::PathLength
            | Measure::Spacing
            | Measure::Lanes { .. }
            | Measure::Exposure { .. }
            | Measure::DoorwayDistance => "metres",
            Measure::SinceSeen { .. } => "seconds",
            Measure::Angle(..) => "degrees",
            _ => "",
        };
        let is_boolean = matches!(
            measure,
            Measure::Reachable
                | Measure::SameRoom(_)
                | Measure::InPlayersSight
                | Measure::Lanes { .. }
                | Measure::Sees { .. }
                | Measure::CanHit { .. }
                | Measure::Covered { .. }
        );
        let weight = self.amount(Setting::new("weight", "how much its score counts beside the others; the default is 1, but a yes-or-no test without one is a filter"), NOT_NEGATIVE);
        let has_slack = !is_boolean || matches!(measure, Measure::Lanes { .. });
        let slack =
            Setting::new("slack", "how much further inside its limits a new spot must be than one that is held")
                .in_unit(unit);
        let slack = if has_slack { self.fields.number_or(slack, LENGTH, 0.0) } else { 0.0 };

        // An expression with no limits and no scores is a test.
        let is_bare = ["min", "max", "best", "worst"].iter().all(|name| self.fields.node.prop(name).is_none());
        let is_test = matches!(measure, Measure::Expression(_)) && is_bare;
        let test = Test { measure, min: None, max: None, slack, score: None, text: line(self.fields.node) };
        if is_test {
            let [least, one, zero] = [f32::MIN_POSITIVE, 1.0, 0.0].map(Operand::number);
            let score = weight.map(|weight| Score { weight, worst: zero, best: one, curve: Curve::Linear });
            return Test { min: score.is_none().then_some(least), score, ..test };
        }
        if is_boolean { self.finish_boolean_test(test, weight) } else { self.limits_and_score(test, weight, unit) }
    }

    /// Finishes a test that says yes or no. With a weight it scores, and otherwise it filters.
    fn finish_boolean_test(&mut self, test: Test, weight: Option<Operand>) -> Test {
        let wanted = f32::from(!self.fields.flag_or(Setting::new("not", "whether the opposite is wanted"), false));
        let best = Operand::number(wanted);
        let worst = Operand::number(1.0 - wanted);
        let limit = weight.is_none().then_some(best);
        Test {
            min: limit,
            max: limit,
            score: weight.map(|weight| Score { weight, worst, best, curve: Curve::Linear }),
            ..test
        }
    }

    /// Finishes a test that measures a number.
    fn limits_and_score(&mut self, test: Test, weight: Option<Operand>, unit: &str) -> Test {
        let mut amount = |name, help| self.amount(Setting::new(name, help).in_unit(unit), ANY);
        let min = amount("min", "a candidate with less is rejected");
        let max = amount("max", "a candidate with more is rejected");
        let best = amount("best", "what scores 1");
        let worst = amount("worst", "what scores 0");
        self.fields.declare("curve", || Fact::default(CURVES[0].0));
        let curve = self.fields.choice(Setting::new("curve", "how the score runs from worst to best"), &CURVES);
        let score = best.zip(worst).map(|(best, worst)| Score {
            weight: weight.unwrap_or(Operand::number(1.0)),
            worst,
            best,
            curve: curve.unwrap_or_default(),
        });

        let literal = |limit: Option<Operand>| limit?.constant(|_| f32::NAN);
        let problem = if score.is_none() && (weight.or(best).or(worst).is_some() || curve.is_some()) {
            Some("needs both `best=` and `worst=` to give a score")
        } else if score.is_none() && min.or(max).is_none() {
            Some("needs `min=` or `max=` to filter, or `best=` and `worst=` to score")
        } else {
            literal(min).zip(literal(max)).filter(|(min, max)| min > max).map(|_| "has a `min` above its `max`")
        };
        if let Some(problem) = problem {
            let node = self.fields.node;
            self.fields.report.error(&node.place, format!("`{}` {problem}", node.name));
        }
        Test { min, max, score, ..test }
    }
}

fn line(node: &Node) -> Name {
    let text = node.to_string();
    text[..text.floor_char_boundary(MAX_LINE)].into()
}

/// The index of an item, which is added if it is new. A query within its limits has far fewer names than fit in the
/// result.
fn position_or_push<T: PartialEq>(all: &mut Vec<T>, wanted: T) -> u16 {
    let at = all.iter().position(|known| *known == wanted).unwrap_or(all.len());
    if at == all.len() {
        all.push(wanted);
    }
    at as u16
}
