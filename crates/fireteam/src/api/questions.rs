//! Position queries and claims, for a game that has its own logic.

use std::borrow::Cow;
use std::sync::Arc;

use super::brains::defer;
use super::moves::{gather_points, take_in_points};
use super::{Ai, Command};
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::behavior::Order;
use crate::query::{Candidate, Purpose, Question, Request, Subject};
use crate::world::Engine;

impl Ai {
    /// Runs a position query for an agent. An [`Answered`](crate::EventKind::Answered) follows: in the next step, unless
    /// the budget is short. A later question takes the place of one that is still waiting, and a stun or death drops it.
    ///
    /// Returns false, and does nothing, if the agent is stunned or dead.
    pub fn ask(&mut self, agent: ActorId, question: Question<'_>) -> Result<bool, Error> {
        let engine = self.command(Command::Ask(agent, question))?;
        let (own, def) = engine.agent(agent)?;
        let queries = &engine.library.0.symbols.queries;
        let query = Error::find("query", question.query, queries.iter().map(|query| query.name.as_str()))?;
        def.check_query(query as u16, &engine.library.0.symbols).map_err(|lack| Error::invalid("query", lack))?;
        let subject = match question.subject {
            Some(Subject::Point(point)) => Some(Subject::Point(engine.space.point_in("about", point.into())?)),
            Some(Subject::Actor(actor) | Subject::Player(actor)) => Some(Subject::Actor(engine.body(actor)?.id)),
            None => own.target().map(Subject::Actor),
        };
        let purpose = match question.leave {
            Some(leave) => Purpose::Claim(engine.space.length_in("leave", leave)?),
            None => Purpose::Find,
        };
        Ok(defer(engine, agent, Order::Ask(Request { query: query as u16, subject, purpose })))
    }

    /// Makes an agent's queries weigh and keep every candidate, for [`candidates`](Self::candidates). That costs more
    /// casts, and changes no answer.
    pub fn keep_candidates(&mut self, agent: ActorId, keep: bool) -> Result<(), Error> {
        let kept = &mut self.command(Command::KeepCandidates(agent, keep))?.agent_mut(agent)?.query_state.kept;
        *kept = keep.then(|| kept.take().unwrap_or_default());
        Ok(())
    }

    /// The candidates of an agent's last query, best first and the rejected last.
    pub fn candidates(&self, agent: ActorId) -> Result<&[Candidate], Error> {
        Ok(self.engine().agent(agent)?.0.query_state.kept.as_ref().map_or(&[], |weighed| &weighed.candidates))
    }

    /// Gives the hand-placed points that the generator `places NAME` offers, in place of any before.
    pub fn set_places<P: Into<[f32; 3]>>(
        &mut self,
        name: &str,
        points: impl IntoIterator<Item = P>,
    ) -> Result<(), Error> {
        let points = gather_points(points);
        let Engine { state, space, .. } = self.command(Command::SetPlaces(name, Cow::Borrowed(&points)))?;
        let points = take_in_points(&points, space)?;
        if state.places.get(name) != Some(&points) {
            Arc::make_mut(&mut state.places).insert(name.to_owned(), points);
            for agent in state.pages.iter_mut() {
                agent.mover.invalidate_pickups(name);
            }
        }
        Ok(())
    }

    /// The spot that an agent has claimed.
    pub fn spot(&self, agent: ActorId) -> Result<Option<[f32; 3]>, Error> {
        Ok(self.engine().agent(agent)?.0.reservations.spot.map(|spot| self.engine().space.point_out(spot.position)))
    }

    /// Gives up an agent's spot in the next step, and any that it has asked to claim.
    pub fn release_spot(&mut self, agent: ActorId) -> Result<(), Error> {
        let engine = self.command(Command::ReleaseSpot(agent))?;
        engine.agent(agent)?;
        defer(engine, agent, Order::ReleaseSpot);
        Ok(())
    }

    /// Puts an agent in line to attack a target. At most `most` of its team hold a permit at once, or any number if that is 0, and each gives way
    /// after `turn` seconds if another is waiting. It stays in the line until the permit is released or the target dies.
    ///
    /// Returns false, and does nothing, if the agent is stunned or dead.
    pub fn request_permit(&mut self, agent: ActorId, target: ActorId, most: u32, turn: f32) -> Result<bool, Error> {
        let engine = self.command(Command::RequestPermit(agent, target, most, turn))?;
        engine.agent(agent)?;
        let hold_ticks = engine.rate.ticks(Error::check("turn", turn, 0.0..=f32::INFINITY)?).max(1);
        engine.body(target)?;
        let most = if most == 0 { u32::MAX } else { most };
        Ok(defer(engine, agent, Order::RequestPermit { target, most, hold_ticks }))
    }

    /// Whom an agent holds a permit to attack.
    pub fn permit(&self, agent: ActorId) -> Result<Option<ActorId>, Error> {
        Ok(self
            .engine()
            .agent(agent)?
            .0
            .reservations
            .permit
            .filter(|permit| permit.is_held)
            .map(|permit| permit.target))
    }

    /// Gives up an agent's permit, and its place in the line, in the next step.
    pub fn release_permit(&mut self, agent: ActorId) -> Result<(), Error> {
        let engine = self.command(Command::ReleasePermit(agent))?;
        engine.agent(agent)?;
        defer(engine, agent, Order::ReleasePermit);
        Ok(())
    }

    /// The pool of each token that an agent holds.
    pub fn tokens(&self, agent: ActorId) -> Result<impl Iterator<Item = &str>, Error> {
        Ok(self.engine().agent(agent)?.0.holdings.tokens_held().map(|pool| pool.as_str()))
    }

    /// The role that an agent has in its squad.
    pub fn role(&self, agent: ActorId) -> Result<Option<&str>, Error> {
        Ok(self.engine().agent(agent)?.0.holdings.role().map(|(_, name)| name.as_str()))
    }

    /// The kind of the ticket that an agent holds.
    pub fn ticket(&self, agent: ActorId) -> Result<Option<&str>, Error> {
        let held = self.engine().agent(agent)?.0.holdings.assignment();
        Ok(held.map(|held| self.library().0.symbols.tickets[usize::from(held.ticket.kind)].name.as_str()))
    }
}
