//! A query, as compiled.
//!
//! A query serves any kind of agent, so its operands count within the query: `Tuning` in its own `tuning` names, and `Key` in
//! its target and then its own `keys`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::base::attribute::AttributeDef;
use crate::base::attribute::Operand;
use crate::base::id::{ActorId, Name};
use crate::host::Value;

/// How many candidates one query can make.
pub(crate) const MAX_CANDIDATES: u32 = 4096;

/// How a generator lays out its candidates.
#[derive(Debug)]
pub(crate) enum GeneratorKind {
    /// Where the asker stands.
    Here {
        /// Whether the candidate is picked whenever it passes.
        wins: bool,
    },
    /// A ring or a cone. `spread` is the angle each way, in degrees.
    Fan {
        inner: Option<Operand>,
        rings: u32,
        points: u32,
        spread: Operand,
        toward: Operand,
    },
    Grid {
        side: u32,
    },
    Contacts,
    Vacated,
    Places(Name),
    Cover {
        spacing: f32,
        from: Operand,
    },
    /// The middle of each, or with an `inset`, a point that far to each side.
    Doorways {
        inset: f32,
    },
}

#[derive(Debug)]
pub(crate) struct Generator {
    pub(crate) kind: GeneratorKind,
    pub(crate) around: Operand,
    pub(crate) radius: Operand,
    /// How far above the generator's middle its candidates lie.
    pub(crate) lift: Operand,
    /// The most candidates that the generator makes.
    pub(crate) count: u32,
}

/// What a measure of the user's is asked about. As in nodes, it is in metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// The candidate.
    pub point: [f32; 3],
    /// Who asks.
    pub asker: ActorId,
    /// Where the asker's feet are.
    pub origin: [f32; 3],
    /// Where the query's target is, if it has one.
    pub target: Option<[f32; 3]>,
}

pub(crate) type UserMeasure = Arc<dyn Fn(&Probe) -> f32 + Send + Sync>;

/// What a test measures, in order of cost. Measures that say yes or no give 1 or 0.
pub(crate) enum Measure {
    Distance(Operand),
    /// The angle at the first anchor, between the second anchor and the candidate.
    Angle(Operand, Operand),
    Danger,
    /// The index among the query's expressions.
    Expression(usize),
    Reachable,
    Spacing,
    DoorwayDistance,
    /// Whether a candidate is out of allies' fire lanes. With `own`, its own fire lane has to be clear of allies too.
    Lanes {
        width: f32,
        own: bool,
    },
    User(UserMeasure),
    Sees {
        of: Operand,
        height: Option<f32>,
        width: f32,
    },
    /// Whether one of the asker's abilities has a clear trajectory to the target.
    CanHit {
        width: f32,
    },
    Covered {
        from: Operand,
        height: Option<f32>,
        width: f32,
        within: f32,
        is_whole: bool,
    },
    SinceSeen {
        height: Option<f32>,
    },
    /// Whether any player has a line to the waist or the head of someone who stands there.
    InPlayersSight,
    /// How many metres of the way to a candidate are in an anchor's sight.
    Exposure {
        to: Operand,
        height: Option<f32>,
    },
    PathLength,
    SameRoom(Operand),
}

/// When a measure is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// These measures are taken of every candidate, to put them in order. Later stages are for as few as will settle
    /// the query.
    Sort,
    Look,
    Cast,
    Search,
}

impl Measure {
    /// Whether the measure is from where the asker is, which changes as the asker goes to the spot.
    pub(super) fn is_from_asker(&self) -> bool {
        match self {
            Self::Distance(anchor)
            | Self::SameRoom(anchor)
            | Self::Sees { of: anchor, .. }
            | Self::Covered { from: anchor, .. } => *anchor == Operand::Myself,
            Self::Angle(at, from) => *at == Operand::Myself || *from == Operand::Myself,
            // One who stands on a spot has seen it.
            Self::PathLength | Self::Exposure { .. } | Self::SinceSeen { .. } => true,
            Self::Danger
            | Self::Expression(_)
            | Self::DoorwayDistance
            | Self::Reachable
            | Self::Spacing
            | Self::Lanes { .. }
            | Self::User(_)
            | Self::InPlayersSight
            | Self::CanHit { .. } => false,
        }
    }

    pub(super) fn stage(&self) -> Stage {
        match self {
            Self::Distance(_) | Self::Angle(..) | Self::Danger => Stage::Sort,
            Self::Expression(_)
            | Self::DoorwayDistance
            | Self::Reachable
            | Self::Spacing
            | Self::Lanes { .. }
            | Self::User(_) => Stage::Look,
            Self::Sees { .. }
            | Self::CanHit { .. }
            | Self::Covered { .. }
            | Self::SinceSeen { .. }
            | Self::InPlayersSight
            | Self::Exposure { .. } => Stage::Cast,
            Self::PathLength | Self::SameRoom(_) => Stage::Search,
        }
    }
}

/// How a score runs from a test's worst value to its best.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Curve {
    #[default]
    Linear,
    Square,
    Root,
    Smooth,
    Peak,
}

impl Curve {
    pub(super) fn at(self, share: f32) -> f32 {
        match self {
            Self::Linear => share,
            Self::Square => share * share,
            Self::Root => share.sqrt(),
            Self::Smooth => share * share * (3.0 - 2.0 * share),
            Self::Peak => 1.0 - (2.0 * share - 1.0).abs(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Score {
    pub(crate) weight: Operand,
    pub(crate) worst: Operand,
    pub(crate) best: Operand,
    pub(crate) curve: Curve,
}

pub(crate) struct Test {
    pub(crate) measure: Measure,
    pub(crate) min: Option<Operand>,
    pub(crate) max: Option<Operand>,
    /// How much further inside the test's limits a new spot must be than one that is already reserved.
    pub(crate) slack: f32,
    pub(crate) score: Option<Score>,
    /// The test's line of KDL.
    pub(crate) text: Name,
}

pub(crate) struct QueryDef {
    pub(crate) name: Name,
    pub(crate) generators: Vec<Generator>,
    /// Cheapest first.
    pub(crate) tests: Vec<Test>,
    /// The query picks at random among the candidates whose scores are within this of the best.
    pub(crate) tolerance: f32,
    /// How far above or below its generator's middle a candidate's floor can be.
    pub(crate) climb: f32,
    /// Whether the query has no answer without a target.
    pub(crate) needs_target: bool,
    /// The tuning numbers that the asker must have, each with the range that it is clamped to.
    pub(crate) tuning: Vec<(Name, RangeInclusive<f32>)>,
    /// The keys that the asker must have.
    pub(crate) keys: Vec<Name>,
    /// The text of each `value` test, which is compiled for each kind of agent that asks.
    pub(crate) expressions: Vec<fireteam_kdl::Entry>,
}

impl QueryDef {
    pub(crate) fn rejection(&self, test: u8) -> &str {
        self.tests
            .get(usize::from(test))
            .map_or(if test == super::job::CLAIMED { "claimed" } else { "no floor" }, |test| &test.text)
    }

    /// Whether it needs to know where the asker's squad has looked.
    pub(crate) fn needs_views(&self) -> bool {
        self.tests.iter().any(|test| matches!(test.measure, Measure::SinceSeen { .. }))
    }

    /// How many candidates a budget counts the query as.
    pub(crate) fn size(&self) -> u32 {
        self.generators.iter().map(|generator| generator.count).sum()
    }

    /// Says what the query needs that an agent with these numbers and keys lacks.
    pub(crate) fn lack<'a>(
        &self,
        numbers: &[AttributeDef],
        keys: impl Iterator<Item = (&'a str, Value)> + Clone,
    ) -> Option<String> {
        let tuning = numbers.iter().map(|number| number.name.as_str());
        let places =
            keys.filter(|(_, value)| matches!(value, Value::Actor(_) | Value::Position(_))).map(|(name, _)| name);
        let number = self.tuning.iter().map(|(name, _)| name).find(|name| tuning.clone().all(|known| **name != known));
        let key = || self.keys.iter().find(|name| **name != "player" && places.clone().all(|known| **name != known));
        let lacks = |kind: &str, name: &Name, hint: String| {
            format!("the query `{}` needs the {kind} `{name}`, which this agent lacks{hint}", self.name)
        };
        if let Some(name) = number {
            return Some(lacks("tuning number", name, fireteam_kdl::hint(name, tuning)));
        }
        let name = key()?;
        Some(lacks("actor or position key", name, fireteam_kdl::hint(name, places)))
    }

    pub(crate) fn sort_tests(&mut self) {
        self.tests.sort_by_key(|test| test.measure.stage());
    }
}
