//! What a call can be refused for.

use std::fmt;

use crate::id::ActorId;

/// Why a call was refused. A refused call has changed nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The actor has been removed, or never was.
    StaleActor(ActorId),
    /// The call needs an agent, and this actor has no definition.
    NotAnAgent(ActorId),
    /// The library has nothing of that name.
    #[non_exhaustive]
    Unknown {
        /// What was looked for, such as "agent" or "tag".
        kind: &'static str,
        /// The name that was given.
        name: String,
        /// The end of the message, which names the nearest that is known.
        hint: String,
    },
    /// A value is of no use.
    #[non_exhaustive]
    Invalid {
        /// The argument or field, such as "position".
        field: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A step is waiting for its hits, and must be finished first.
    MidStep,
    /// Hits were handed back when no step was waiting for any.
    NoStep,
    /// The snapshot was taken with other definitions, axes or tick rate.
    ForeignSnapshot,
}

impl Error {
    pub(crate) fn unknown<'a>(kind: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Unknown { kind, name: name.to_owned(), hint: fireteam_kdl::hint(name, known) }
    }

    /// Where a name is among those of its kind.
    pub(crate) fn find<'a>(
        kind: &'static str,
        name: &str,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize, Self> {
        names
            .clone()
            .position(|known| known == name && !known.is_empty())
            .ok_or_else(|| Self::unknown(kind, name, names))
    }

    pub(crate) fn invalid(field: &'static str, problem: impl Into<String>) -> Self {
        Self::Invalid { field, problem: problem.into() }
    }

    /// Passes a number that is in the range. NaN is in none.
    pub(crate) fn check(field: &'static str, value: f32, range: std::ops::RangeInclusive<f32>) -> Result<f32, Self> {
        if range.contains(&value) {
            return Ok(value);
        }
        Err(Self::invalid(field, format!("{value} is not a number from {} to {}", range.start(), range.end())))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StaleActor(actor) => write!(f, "{actor} does not exist, or has been removed"),
            Self::NotAnAgent(actor) => write!(f, "{actor} is not an agent: it was added with `add_actor`"),
            Self::Unknown { kind, name, hint } => write!(f, "unknown {kind} `{name}`{hint}"),
            Self::Invalid { field, problem } => write!(f, "invalid {field}: {problem}"),
            Self::MidStep => write!(f, "a step is waiting for its hits: finish it with `continue_step`"),
            Self::NoStep => write!(f, "no step is waiting for hits: start one with `begin_step`"),
            Self::ForeignSnapshot => write!(f, "the snapshot was taken with other definitions, axes or tick rate"),
        }
    }
}

impl std::error::Error for Error {}
