//! Position queries: make some candidates, throw out those that will not do, and pick among the rest.

mod casts;
mod def;
mod generate;
mod job;
mod measure;
mod request;

pub use def::Probe;
pub(crate) use def::{
    Amount, Anchor, Curve, Generator, MAX_CANDIDATES, Measure, Pattern, QueryDef, Score, Test, UserMeasure,
};
pub(crate) use generate::Places;
pub(crate) use job::{Asker, Pathfinders, QueryBatch, ROUNDS};
pub(crate) use request::{Answer, Purpose, QueryState, Request, Subject};
pub use request::{Candidate, Question};
