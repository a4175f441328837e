//! Position queries and claims, for a game that has its own logic.

use std::borrow::Cow;
use std::sync::Arc;

use super::Ai;
use super::errands::Errand;
use super::input::Input;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::behavior::KeyDef;
use crate::query::{Candidate, Purpose, Question, Request, Subject};

/// How many places one set can have.
const MAX_PLACES: usize = 100_000;

impl Ai {
    /// Runs a position query for an agent. An [`Answered`](crate::EventKind::Answered) follows: in the next step, unless
    /// the budget is short. A later question takes the place of one that is still waiting, and a stun or death drops it.
    ///
    /// Returns false, and does nothing, if the agent is stunned or dead.
    pub fn ask(&mut self, agent: ActorId, question: Question<'_>) -> Result<bool, Error> {
        self.note(Input::Ask(agent, question));
        self.writable_agent(agent)?;
        let ((held, def), queries) = (self.agent(agent)?, &self.library.0.queries);
        let query = Error::find("query", question.query, queries.iter().map(|query| query.name.as_str()))?;
        if let Some(lack) = queries[query].lack(&def.numbers, def.keys[..def.shared_keys].iter().map(KeyDef::parts)) {
            return Err(Error::invalid("query", lack));
        }
        let subject = match question.subject {
            Some(Subject::Point(point)) => Some(Subject::Point(self.space.point_in("about", point.into())?)),
            Some(Subject::Actor(actor)) => Some(Subject::Actor(self.body(actor)?.id)),
            None => held.target().map(Subject::Actor),
        };
        let purpose = question
            .leave
            .map_or(Ok(Purpose::Find), |leave| self.space.length_in("leave", leave).map(Purpose::Claim))?;
        Ok(self.send_on(agent, Errand::Ask(Request { query: query as u16, subject, purpose })))
    }

    /// Makes an agent's queries weigh and keep every candidate, for [`candidates`](Self::candidates). That costs more
    /// casts, and changes no answer.
    pub fn keep_candidates(&mut self, agent: ActorId, keep: bool) -> Result<(), Error> {
        self.note(Input::KeepCandidates(agent, keep));
        let slot = self.writable_agent(agent)?;
        let kept = &mut self.state.agent_mut(slot).query_state.kept;
        *kept = keep.then(|| kept.take().unwrap_or_default());
        Ok(())
    }

    /// Those of an agent's last query, best first and the rejected last.
    pub fn candidates(&self, agent: ActorId) -> Result<&[Candidate], Error> {
        Ok(self.agent(agent)?.0.query_state.kept.as_deref().unwrap_or_default())
    }

    /// Gives the hand-placed points that the generator `places NAME` offers, in place of any before.
    pub fn set_places<P: Into<[f32; 3]>>(
        &mut self,
        name: &str,
        points: impl IntoIterator<Item = P>,
    ) -> Result<(), Error> {
        let points = Vec::from_iter(points.into_iter().take(MAX_PLACES + 1).map(Into::into));
        self.note(Input::SetPlaces(name, Cow::Borrowed(&points)));
        self.check_between_steps()?;
        let points = self.take_in_points(&points, MAX_PLACES)?;
        if self.state.places.get(name) != Some(&points) {
            Arc::make_mut(&mut self.state.places).insert(name.to_owned(), points);
            let agents = self.state.pages.iter_mut().flat_map(|page| &mut page.agents);
            agents.for_each(|agent| agent.mover.invalidate_pickups(name));
        }
        Ok(())
    }

    /// The spot that an agent has claimed.
    pub fn spot(&self, agent: ActorId) -> Result<Option<[f32; 3]>, Error> {
        Ok(self.agent(agent)?.0.reservations.spot.map(|spot| self.space.point_out(spot.position)))
    }

    /// Gives up an agent's spot in the next step, and any that it has asked to claim.
    pub fn release_spot(&mut self, agent: ActorId) -> Result<(), Error> {
        self.note(Input::ReleaseSpot(agent));
        self.writable_agent(agent).map(|_| _ = self.send_on(agent, Errand::ReleaseSpot))
    }

    /// Puts an agent in line to attack a target. At most `most` of its team hold a permit at once, or any number if that is 0, and each gives way
    /// after `turn` seconds if another is waiting. It stays in the line until the permit is released or the target dies.
    ///
    /// Returns false, and does nothing, if the agent is stunned or dead.
    pub fn request_permit(&mut self, agent: ActorId, target: ActorId, most: u32, turn: f32) -> Result<bool, Error> {
        self.note(Input::RequestPermit(agent, target, most, turn));
        self.writable_agent(agent)?;
        let ticks = self.rate.ticks(Error::check("turn", turn, 0.0..=f32::INFINITY)?);
        Ok(self.send_on(
            agent,
            Errand::WantPermit(self.body(target)?.id, if most == 0 { u32::MAX } else { most }, ticks.max(1)),
        ))
    }

    /// Whom an agent holds a permit to attack.
    pub fn permit(&self, agent: ActorId) -> Result<Option<ActorId>, Error> {
        Ok(self.agent(agent)?.0.reservations.permit.filter(|permit| permit.is_held).map(|permit| permit.target))
    }

    /// Gives up an agent's permit, and its place in the line, in the next step.
    pub fn release_permit(&mut self, agent: ActorId) -> Result<(), Error> {
        self.note(Input::ReleasePermit(agent));
        self.writable_agent(agent).map(|_| _ = self.send_on(agent, Errand::ReleasePermit))
    }
}
