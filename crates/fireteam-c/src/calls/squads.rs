//! Squads, claims and position queries.

use fireteam::{ActorId, Name, Question};

use super::Ai;
use crate::boundary::{List, Outcome, Point, invalid};

/// What a position query is about. With neither an actor nor a point, that is the agent's own target.
pub struct QuestionDef {
    /// Claims the spot that is found. Once the agent is there, going further than this from it releases the claim.
    pub claim: Option<f32>,
    /// A contact, at its last known position, or a friend.
    pub about_actor: Option<ActorId>,
    pub about_point: Option<Point>,
}

/// One of the places that a query weighed.
pub struct Candidate {
    pub position: Point,
    /// From 0 to 1.
    pub score: f32,
    /// It was the answer.
    pub is_picked: bool,
    /// The friend whose spot is in its way.
    pub claimed_by: Option<ActorId>,
    /// Why it would not do, or NULL.
    pub rejection: Option<Name>,
}

/// One test that a candidate took.
pub struct CandidateTest {
    /// What it measured. A length is in metres.
    pub measure: f32,
    /// Its score, or -1 if it is a filter.
    pub score: f32,
    /// Its line of KDL.
    pub line: Name,
}

/// Puts an actor in a squad, or in none. A squad lasts for as long as it has a member or a goal.
pub fn actor_set_squad(ai: &mut Ai, actor: ActorId, squad: Option<&str>) -> Outcome {
    Ok(ai.set_squad(actor, squad)?)
}

/// The name of an actor's squad.
pub fn actor_squad(ai: &Ai, actor: ActorId) -> Outcome<Option<&str>> {
    Ok(ai.squad(actor)?)
}

/// Gives a squad the place that its members read with `locate-goal`, or takes that away.
pub fn ai_set_squad_goal(ai: &mut Ai, squad: &str, goal: Option<Point>) -> Outcome {
    Ok(ai.set_squad_goal(squad, goal)?)
}

/// Whom a squad is after, if anyone.
pub fn ai_squad_enemy(ai: &Ai, squad: &str) -> Outcome<Option<ActorId>> {
    Ok(ai.squad_enemy(squad))
}

/// The role that an agent has in its squad.
pub fn agent_role(ai: &Ai, agent: ActorId) -> Outcome<Option<&str>> {
    Ok(ai.role(agent)?)
}

/// The kind of the ticket that an agent holds.
pub fn agent_ticket(ai: &Ai, agent: ActorId) -> Outcome<Option<&str>> {
    Ok(ai.ticket(agent)?)
}

/// The pool of each token that an agent holds.
pub fn agent_tokens<'a>(ai: &'a Ai, agent: ActorId, pools: List<&'a str>) -> Outcome {
    pools.fill(ai.tokens(agent)?)
}

/// Puts an agent in line to attack a target. At most `most` of its team hold a permit at once, and each gives way after `turn`
/// seconds if another is waiting. Gives false if the agent is stunned or dead.
pub fn agent_request_permit(ai: &mut Ai, agent: ActorId, target: ActorId, most: u32, turn: f32) -> Outcome<bool> {
    Ok(ai.request_permit(agent, target, most, turn)?)
}

/// Whom an agent holds a permit to attack, if anyone.
pub fn agent_permit(ai: &Ai, agent: ActorId) -> Outcome<Option<ActorId>> {
    Ok(ai.permit(agent)?)
}

/// Gives up an agent's permit, and its place in the line.
pub fn agent_release_permit(ai: &mut Ai, agent: ActorId) -> Outcome {
    Ok(ai.release_permit(agent)?)
}

/// Gives the hand-placed points that the generator `places NAME` offers, in place of any before.
pub fn ai_set_places(ai: &mut Ai, name: &str, points: &[Point]) -> Outcome {
    Ok(ai.set_places(name, points.iter().copied())?)
}

/// Runs a position query for an agent. FT_EVENT_KIND_ANSWERED follows. Gives false if the agent is stunned or dead.
pub fn agent_ask(ai: &mut Ai, agent: ActorId, query: &str, def: QuestionDef) -> Outcome<bool> {
    let question = match (def.about_actor, def.about_point) {
        (None, None) => Question::new(query),
        (Some(actor), None) => Question::new(query).about_actor(actor),
        (None, Some(point)) => Question::new(query).about_point(point),
        _ => return Err(invalid("def", "it is about both an actor and a point")),
    };
    Ok(ai.ask(agent, def.claim.into_iter().fold(question, Question::claim))?)
}

/// The spot that an agent has claimed.
pub fn agent_spot(ai: &Ai, agent: ActorId) -> Outcome<Option<Point>> {
    Ok(ai.spot(agent)?)
}

/// Gives up an agent's spot.
pub fn agent_release_spot(ai: &mut Ai, agent: ActorId) -> Outcome {
    Ok(ai.release_spot(agent)?)
}

/// Makes an agent's queries keep every candidate, for ft_agent_candidates(). That costs more casts, and changes no answer.
pub fn agent_keep_candidates(ai: &mut Ai, agent: ActorId, keep: bool) -> Outcome {
    Ok(ai.keep_candidates(agent, keep)?)
}

/// The candidates of an agent's last query, best first and the rejected last.
pub fn agent_candidates(ai: &Ai, agent: ActorId, candidates: List<Candidate>) -> Outcome {
    candidates.fill(ai.candidates(agent)?.iter().map(|candidate| {
        let &fireteam::Candidate { position, score, is_picked, claimed_by, ref rejection, .. } = candidate;
        Candidate { position, score, is_picked, claimed_by, rejection: rejection.clone() }
    }))
}

/// The tests that the candidate at this place in that list took, in order.
pub fn agent_candidate_tests(ai: &Ai, agent: ActorId, index: usize, tests: List<CandidateTest>) -> Outcome {
    let candidate = ai.candidates(agent)?.get(index).ok_or_else(|| invalid("index", "there is no such candidate"))?;
    let taken = candidate.tests.iter().cloned();
    tests.fill(taken.map(|(line, measure, score)| CandidateTest { measure, score: score.unwrap_or(-1.0), line }))
}
