//! Position queries: make some candidates, throw out those that will not do, and pick among the rest.

mod allies;
mod casts;
mod context;
mod def;
pub(crate) mod describe;
mod doorways;
mod generate;
mod job;
mod measure;
mod pass;
pub(crate) mod read;
mod request;
#[cfg(test)]
mod tests;
mod viewpoints;

pub use def::Probe;
use def::{Curve, Generator, GeneratorKind, Measure, Score, Test};
pub(crate) use def::{QueryDef, UserMeasure};

pub(crate) use job::ROUNDS;
pub(crate) use pass::{Buffers, Shared, Surroundings, continue_queries, finish_queries, start_queries};
use request::Answer;
pub(crate) use request::Weighed;
pub use request::{Candidate, Purpose, Question};
pub(crate) use request::{QueryState, Request, Subject};
pub(crate) use viewpoints::note_viewpoints;

use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::rng::Rng;
use crate::combat::Loadout;
use crate::host::{Value, View};
use crate::movement::Mobile;
use crate::perception::Observer;
use crate::schedule::Update;
use crate::squad::Teammate;

/// The parts of an agent that position queries may touch, besides those of the features that they measure by.
pub(crate) trait Querier: Observer + Mobile + Teammate {
    fn queries(symbols: &Self::Symbols) -> &[QueryDef];

    /// Whose navmesh it judges places and ways by. For a brain with no body, that is the first agent on foot that it spawns.
    fn surveyor(&self, def: &Self::Def, body: &crate::host::Body) -> crate::nav::Walker;
    fn query_state(&self) -> &QueryState;

    fn query_state_mut(&mut self) -> &mut QueryState;

    fn rng(&mut self) -> &mut Rng;

    fn loadout<'a>(&'a self, def: &'a Self::Def, symbols: &'a Self::Symbols) -> Loadout<'a>;

    /// The value at a point of one of the expressions of the query that it is asking.
    fn measure(
        update: &Update<'_, Self>,
        surroundings: &Surroundings<'_>,
        expression: usize,
        point: Vec3,
    ) -> Option<f32>;

    /// The nearest player.
    fn player(&self, view: &View<'_>) -> Option<ActorId>;

    /// One of the agent's tuning numbers, by name.
    fn tuning(&self, def: &Self::Def, name: &str) -> Option<f32>;

    /// One of the agent's keys, by name.
    fn key(&self, def: &Self::Def, name: &str) -> Option<Value>;
}
