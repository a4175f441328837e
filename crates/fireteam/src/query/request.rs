//! An agent's request for a position query, and its answer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::QueryDef;
use crate::base::id::{ActorId, Name, Owner, Release};
use crate::base::math::Vec3;
use crate::base::remap::Remap;
use crate::base::time::Tick;
use crate::host::{Value, View};
use crate::nav::Carry;
use crate::portable;

/// What a query's `target` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Subject {
    /// A contact, or a friend.
    Actor(ActorId),
    Point(Vec3),
    /// An actor, wherever it really is.
    Player(ActorId),
}

impl Subject {
    pub(crate) fn value(self) -> Value {
        match self {
            Self::Actor(actor) | Self::Player(actor) => actor.into(),
            Self::Point(point) => point.to_array().into(),
        }
    }

    /// The actor or the position that a key holds.
    pub(crate) fn of(value: Value, view: &View<'_>) -> Option<Self> {
        match value {
            Value::Actor(Some(actor)) if view.world.living(actor).is_some_and(|body| view.always_knows(body)) => {
                Some(Self::Player(actor))
            }
            Value::Actor(actor) => actor.map(Self::Actor),
            Value::Position(point) => point.map(|point| Self::Point(point.into())),
            _ => None,
        }
    }
}

/// What a node wants of a position query.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Purpose {
    /// To know the best spot.
    Find,
    /// To claim the best spot. Once the agent has got there, going further than these metres from it releases the claim.
    Claim(f32),
    /// To know whether the spot that the agent holds still passes the filters.
    Recheck,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) query: u16,
    pub(crate) subject: Option<Subject>,
    pub(crate) purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub(crate) query: u16,
    /// The spot that was picked, with its score.
    pub(crate) spot: Option<(Vec3, f32)>,
    pub(crate) time: Tick,
    #[serde(skip)]
    pub(crate) tally: Tally,
    #[serde(skip)]
    pub(crate) is_recheck: bool,
}

/// What became of a query's candidates, for explanations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub(super) candidates: u16,
    /// The test that rejected most candidates, if none passed.
    pub(super) commonest_rejection: Option<Rejections>,
}

/// How many candidates one test rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rejections {
    pub(super) test: u8,
    pub(super) count: u16,
}

/// An agent's query and its last answer. An agent has one request at a time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct QueryState {
    pub(crate) request: Option<Request>,
    /// Who asked last.
    pub(crate) owner: Owner,
    pub(crate) answer: Option<Answer>,
    /// Whether the answer has yet to be read by the node that asked.
    pub(crate) is_unread: bool,
    /// Whether it asks any query that needs to know where it and its squad have looked.
    pub(crate) notes_views: bool,
    /// The last query's candidates, if the game has asked for them to be kept. They change no result.
    #[serde(skip)]
    pub(crate) kept: Option<Arc<Weighed>>,
}

impl Request {
    pub(crate) fn carry(&mut self, carry: &Carry<'_>) {
        if let Some(Subject::Point(point)) = &mut self.subject {
            carry.place(point);
        }
    }
}

impl QueryState {
    pub(crate) fn new(notes_views: bool) -> Self {
        Self { notes_views, ..Self::default() }
    }
    /// Takes its places along with the agent's deck.
    pub(crate) fn carry(&mut self, carry: &Carry<'_>) {
        if let Some(request) = &mut self.request {
            request.carry(carry);
        }
        if let Some((spot, _)) = self.answer.as_mut().and_then(|answer| answer.spot.as_mut()) {
            carry.place(spot);
        }
    }

    /// Drops the request, and any unread answer, of whoever is being released.
    pub(crate) fn release(&mut self, release: Release) {
        if release.includes(self.owner) {
            self.request = None;
            self.is_unread = false;
            self.owner = Owner::Game;
        }
    }

    pub(crate) fn remap(&mut self, remap: &Remap) {
        let Self { request, answer, owner: _, is_unread: _, notes_views: _, kept: _ } = self;
        request.take_if(|request| !remap.queries.apply(&mut request.query));
        answer.take_if(|answer| !remap.queries.apply(&mut answer.query));
    }
}

impl Request {
    pub(crate) fn to_record(self, queries: &[QueryDef]) -> portable::Question {
        let about = self.subject.map(|subject| match subject {
            Subject::Actor(actor) | Subject::Player(actor) => portable::Subject::Actor(actor),
            Subject::Point(point) => portable::Subject::Point(point.into()),
        });
        let leave = match self.purpose {
            Purpose::Claim(leave) => Some(leave),
            Purpose::Find | Purpose::Recheck => None,
        };
        portable::Question { query: queries[usize::from(self.query)].name.clone(), about, leave }
    }

    /// `None` if the query is gone.
    pub(crate) fn from_record(saved: &portable::Question, queries: &[QueryDef]) -> Option<Self> {
        let subject = saved.about.map(|subject| match subject {
            portable::Subject::Actor(actor) => Subject::Actor(actor),
            portable::Subject::Point(point) => Subject::Point(point.into()),
        });
        let query = queries.iter().position(|query| query.name == saved.query)? as u16;
        Some(Self { query, subject, purpose: saved.leave.map_or(Purpose::Find, Purpose::Claim) })
    }
}

/// A position query for [`Ai::ask`](crate::Ai::ask).
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Question<'a> {
    pub(crate) query: &'a str,
    pub(crate) subject: Option<Subject>,
    pub(crate) leave: Option<f32>,
}

impl<'a> Question<'a> {
    /// The `query` of this name. Its target is the agent's own, unless one is given.
    pub fn new(query: &'a str) -> Self {
        Self { query, subject: None, leave: None }
    }

    /// Makes a contact its target, at its last known position, or a friend.
    pub fn about_actor(self, actor: ActorId) -> Self {
        Self { subject: Some(Subject::Actor(actor)), ..self }
    }

    /// Makes a point its target.
    pub fn about_point(self, point: impl Into<[f32; 3]>) -> Self {
        Self { subject: Some(Subject::Point(point.into().into())), ..self }
    }

    /// Claims the spot that is found, in place of any other. Once the agent has got there, going further than `leave`
    /// from it releases the claim.
    pub fn claim(self, leave: f32) -> Self {
        Self { leave: Some(leave), ..self }
    }
}

/// All that a query weighed. Before any has run, its name is empty.
#[derive(Debug, Default)]
pub(crate) struct Weighed {
    pub(crate) query: Name,
    /// When it was answered, on the step's clock.
    pub(crate) tick: Tick,
    pub(crate) candidates: Vec<Candidate>,
}

/// One of the places that a query weighed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Where the candidate is.
    pub position: [f32; 3],
    /// From 0 to 1. It means little for one that was rejected.
    pub score: f32,
    /// Each test that was taken, in order: its line of KDL, what it measured, and its score if it gives one.
    pub tests: Vec<(Name, f32, Option<f32>)>,
    /// Why the candidate would not do: a test's line, `no floor` or `claimed`.
    pub rejection: Option<Name>,
    /// For one that is `claimed`, the friend whose spot is in its way.
    pub claimed_by: Option<ActorId>,
    /// Whether it was the answer. With `random=`, that need not be the best.
    pub is_picked: bool,
}
