//! What a call can be refused for.

use crate::base::id::ActorId;

/// Why a call was refused. A refused call has changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The actor has been removed, or never was.
    #[error("{0} does not exist, or has been removed")]
    StaleActor(ActorId),
    /// The call needs an agent, and this actor has no definition.
    #[error("{0} is not an agent: it was added with `add_actor`")]
    NotAnAgent(ActorId),
    /// The library has nothing of that name.
    #[non_exhaustive]
    #[error("unknown {kind} `{name}`{hint}")]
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
    #[error("invalid {field}: {problem}")]
    Invalid {
        /// The argument or field, such as "position".
        field: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A step is waiting for its hits, and must be finished first.
    #[error("a step is waiting for its hits: finish it with `continue_step`")]
    MidStep,
    /// Hits were handed back when no step was waiting for any.
    #[error("no step is waiting for hits: start one with `begin_step`")]
    NoStep,
    /// The snapshot was taken with other definitions, axes or tick rate.
    #[error("the snapshot was taken with other definitions, axes or tick rate")]
    ForeignSnapshot,
    /// A `validate` call found that a structure contradicts itself. That is a fault in fireteam.
    #[error("an internal check failed: {0}")]
    Inconsistent(&'static str),
    /// The game called a bake off.
    #[error("the bake was cancelled")]
    Cancelled,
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
