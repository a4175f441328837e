//! Compiles each `query`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fireteam_kdl::{Fact, Fields, Node, Report};

use super::arsenal::definition;
use super::is_preset;
use crate::base::attribute::{ANY, NOT_NEGATIVE};
use crate::base::math::LARGEST;
use crate::defs::Catalog;
use crate::query::{
    Amount, Anchor, Curve, Generator, MAX_CANDIDATES, Measure, Pattern, QueryDef, Score, Test, UserMeasure,
};

pub(super) const GENERATORS: [&str; 8] = ["here", "vacated", "ring", "cone", "grid", "contacts", "places", "cover"];
pub(super) const MEASURES: [&str; 9] =
    ["distance", "angle", "path-length", "spacing", "reachable", "lanes", "sees", "can-hit", "covered"];
const CURVES: [(&str, Curve); 5] = [
    ("linear", Curve::Linear),
    ("square", Curve::Square),
    ("root", Curve::Root),
    ("smooth", Curve::Smooth),
    ("peak", Curve::Peak),
];
const MAX_TESTS: usize = 64;
const LENGTH: RangeInclusive<f32> = 0.0..=1e4;

/// In order of name.
pub(super) fn compile_all(catalog: &Catalog, own: &BTreeMap<String, UserMeasure>, report: &Report) -> Vec<QueryDef> {
    catalog.all("query").map(|(name, node)| compile(name, definition(node, report), own)).collect()
}

fn compile(name: &str, mut fields: Fields<'_>, own: &BTreeMap<String, UserMeasure>) -> QueryDef {
    let (report, place) = (fields.report, &fields.node.place);
    let mut reader = Reader(QueryDef {
        name: name.into(),
        generators: Vec::new(),
        tests: Vec::new(),
        tolerance: fields.number_or("random", 0.0..=1.0, 0.0),
        climb: fields.number_or("climb", LENGTH, 5.0),
        needs_target: false,
        tuning: Vec::new(),
        keys: Vec::new(),
    });
    let names: Vec<&str> = GENERATORS.into_iter().chain(MEASURES).chain(own.keys().map(String::as_str)).collect();
    for node in fields.children(&[], &names) {
        let (mut fields, user) = (Fields::new(node, report), own.get(&node.name).filter(|_| !is_preset(node)));
        if user.is_none() && GENERATORS.contains(&node.name.as_str()) {
            let generator = reader.generator(&mut fields);
            reader.0.generators.push(generator);
        } else {
            let test = reader.test(&mut fields, user);
            reader.0.tests.push(test);
        }
    }
    let mut query = reader.0;
    let size: u64 = query.generators.iter().map(|generator| u64::from(generator.count)).sum();
    match () {
        () if size == 0 => report.error(place, format!("a query needs a generator: one of {}", GENERATORS.join(", "))),
        () if size > MAX_CANDIDATES.into() => {
            report.error(place, format!("this makes {size} candidates, and the limit is {MAX_CANDIDATES}"))
        }
        () if query.tests.len() > MAX_TESTS => {
            report.error(place, format!("this has more than the limit of {MAX_TESTS} tests"))
        }
        () => {}
    }
    query.sort_tests();
    query
}

struct Reader(QueryDef);

impl Reader {
    fn amount(&mut self, fields: &mut Fields<'_>, name: &str, range: RangeInclusive<f32>) -> Option<Amount> {
        fields.note(name, || Fact::Number(range.clone()));
        fields.note(name, || Fact::Tunable);
        let entry = fields.prop(name)?;
        let Some(tuning) = entry.as_text().and_then(|text| text.strip_prefix('$')) else {
            // After an error, this is neither above nor below any other limit.
            return Some(Amount::Literal(entry.number(fields.report, range).unwrap_or(f32::NAN)));
        };
        let (all, wanted) = (&mut self.0.tuning, (tuning.into(), range));
        Some(Amount::Tuning(position_or_push(all, wanted)))
    }

    fn amount_or(&mut self, fields: &mut Fields<'_>, name: &str, range: RangeInclusive<f32>, default: f32) -> Amount {
        fields.note(name, || Fact::Default(default.to_string()));
        self.amount(fields, name, range).unwrap_or(Amount::Literal(default))
    }

    fn anchor(&mut self, fields: &mut Fields<'_>, name: &str, default: Anchor) -> Anchor {
        fields.note(name, || Fact::Takes("`self`, `target` or a key".into()));
        fields.note(name, || Fact::Default(if default == Anchor::Asker { "self" } else { "target" }.into()));
        let anchor = match fields.text(name) {
            None => default,
            Some("self") => Anchor::Asker,
            Some("target") => Anchor::Target,
            Some(key) => Anchor::Key(position_or_push(&mut self.0.keys, key.into())),
        };
        // These two have a meaning with no target.
        self.0.needs_target |=
            anchor == Anchor::Target && name != "toward" && (name, fields.node.name.as_str()) != ("from", "cover");
        anchor
    }

    fn generator(&mut self, fields: &mut Fields<'_>) -> Generator {
        let kind = fields.node.name.as_str();
        if kind == "here" {
            return Generator {
                pattern: Pattern::Here { wins: fields.flag_or("wins", false) },
                around: Anchor::Asker,
                radius: Amount::Literal(0.0),
                lift: Amount::Literal(0.0),
                count: 1,
            };
        }
        let around = self.anchor(fields, "around", if kind == "ring" { Anchor::Target } else { Anchor::Asker });
        let usual = if matches!(kind, "contacts" | "places") { LARGEST } else { 10.0 };
        let radius = self.amount_or(fields, "radius", LENGTH, usual);
        let mut count = |name, default| fields.count_or(name, 1..=MAX_CANDIDATES, default);
        let (count, pattern) = match kind {
            "ring" | "cone" => {
                let (rings, points) = (
                    count("rings", if kind == "ring" { 1 } else { 3 }),
                    count("points", if kind == "ring" { 16 } else { 5 }),
                );
                let (spread, toward) = match kind {
                    "ring" => (Amount::Literal(180.0), Anchor::Asker),
                    _ => (
                        self.amount_or(fields, "half-angle", 0.0..=180.0, 45.0),
                        self.anchor(fields, "toward", Anchor::Target),
                    ),
                };
                (
                    rings * points,
                    Pattern::Fan { inner: self.amount(fields, "inner", LENGTH), rings, points, spread, toward },
                )
            }
            "grid" => {
                let side = count("side", 7);
                (side * side, Pattern::Grid { side })
            }
            "vacated" => (count("count", 4), Pattern::Vacated),
            "contacts" => (count("count", 8), Pattern::Contacts),
            "places" => (
                count("count", 32),
                Pattern::Places(fields.text_arg("the name of a set of places").unwrap_or("").into()),
            ),
            _ => (
                count("count", 32),
                Pattern::Cover {
                    spacing: fields.number_or("spacing", 0.1..=1e4, 1.0),
                    from: self.anchor(fields, "from", Anchor::Target),
                },
            ),
        };
        Generator { pattern, around, radius, lift: self.amount_or(fields, "lift", -1e4..=1e4, 0.0), count }
    }

    fn measure(&mut self, fields: &mut Fields<'_>) -> Measure {
        match fields.node.name.as_str() {
            "distance" => Measure::Distance(self.anchor(fields, "to", Anchor::Asker)),
            "angle" => {
                Measure::Angle(self.anchor(fields, "at", Anchor::Target), self.anchor(fields, "from", Anchor::Asker))
            }
            "path-length" => Measure::PathLength,
            "spacing" => Measure::Spacing,
            "reachable" => Measure::Reachable,
            "lanes" => {
                Measure::Lanes { width: fields.number_or("width", LENGTH, 0.7), own: fields.flag_or("own", true) }
            }
            "sees" => Measure::Sees {
                of: self.anchor(fields, "of", Anchor::Target),
                height: fields.number("height", LENGTH),
                width: fields.number_or("width", LENGTH, 0.0),
            },
            "can-hit" => {
                self.0.needs_target = true;
                Measure::CanHit { width: fields.number_or("width", LENGTH, 0.0) }
            }
            _ => Measure::Covered {
                from: self.anchor(fields, "from", Anchor::Target),
                height: fields.number("height", LENGTH),
                width: fields.number_or("width", LENGTH, 0.0),
                within: fields.number_or("within", LENGTH, 2.0),
                is_whole: fields.flag_or("whole", false),
            },
        }
    }

    fn test(&mut self, fields: &mut Fields<'_>, user: Option<&UserMeasure>) -> Test {
        let measure = user.map_or_else(|| self.measure(fields), |user| Measure::User(user.clone()));
        let (weight, text) = (self.amount(fields, "weight", NOT_NEGATIVE), line(fields.node));
        let is_switch = matches!(
            measure,
            Measure::Reachable
                | Measure::Lanes { .. }
                | Measure::Sees { .. }
                | Measure::CanHit { .. }
                | Measure::Covered { .. }
        );
        let has_slack = !is_switch || matches!(measure, Measure::Lanes { .. });
        let slack = if has_slack { fields.number_or("slack", LENGTH, 0.0) } else { 0.0 };
        if is_switch {
            let wanted = f32::from(!fields.flag_or("not", false));
            let (best, worst) = (Amount::Literal(wanted), Amount::Literal(1.0 - wanted));
            let limit = weight.is_none().then_some(best);
            return Test {
                measure,
                min: limit,
                max: limit,
                slack,
                score: weight.map(|weight| Score { weight, worst, best, curve: Curve::Linear }),
                text,
            };
        }
        let [min, max, best, worst] = ["min", "max", "best", "worst"].map(|name| self.amount(fields, name, ANY));
        fields.note("curve", || Fact::Default(CURVES[0].0.into()));
        let curve = fields.choice("curve", &CURVES);
        let score = best.zip(worst).map(|(best, worst)| Score {
            weight: weight.unwrap_or(Amount::Literal(1.0)),
            worst,
            best,
            curve: curve.unwrap_or_default(),
        });
        let problem = match (min, max) {
            _ if score.is_none() && (weight.or(best).or(worst).is_some() || curve.is_some()) => {
                "needs both `best=` and `worst=` to give a score"
            }
            (None, None) if score.is_none() => "needs `min=` or `max=` to filter, or `best=` and `worst=` to score",
            (Some(Amount::Literal(min)), Some(Amount::Literal(max))) if min > max => "has a `min` above its `max`",
            _ => "",
        };
        if !problem.is_empty() {
            fields.report.error(&fields.node.place, format!("`{}` {problem}", fields.node.name));
        }
        Test { measure, min, max, slack, score, text }
    }
}

fn line(node: &Node) -> crate::base::id::Name {
    let text = node.to_string();
    text[..text.floor_char_boundary(120)].into()
}

fn position_or_push<T: PartialEq>(all: &mut Vec<T>, wanted: T) -> usize {
    all.iter().position(|known| *known == wanted).unwrap_or_else(|| {
        all.push(wanted);
        all.len() - 1
    })
}
