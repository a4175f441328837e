//! Nodes that find and claim places, and that wait for a permit to attack.

use crate::base::attribute::NOT_NEGATIVE;
use crate::base::id::ActorId;
use crate::base::id::Owner;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::behavior::{Context, Key, KeyDef, Number, Params, Status, Task};
use crate::host::Value;
use crate::query::{Purpose, Request, Subject};

const NOTHING: Status = Status::Failure("no candidate passed the query");

/// The parameters of a node that asks a query.
struct Asking {
    query: u16,
    about: Key<Value>,
    into: Option<Key<Option<[f32; 3]>>>,
}

impl Asking {
    fn load(params: &mut Params<'_>) -> Self {
        let scope = params.scope;
        let names = scope.queries.iter().map(|query| query.name.as_str());
        let query = params.needed("query").and_then(|(entry, _)| entry.position(scope.report, "query", names));
        let lack = query.filter(|_| !scope.detached).and_then(|at| {
            scope.queries[at].lack(scope.numbers, scope.keys[..scope.shared_keys].iter().map(KeyDef::parts))
        });
        lack.into_iter().for_each(|lack| params.error(&lack));
        params.fields.note("about", || fireteam_kdl::Fact::Default("target".into()));
        Self {
            query: query.unwrap_or(0) as u16,
            about: super::weapons::optional_place_key(params, "about").unwrap_or(Key::new(Key::TARGET.slot)),
            into: params.optional("into"),
        }
    }

    fn subject(&self, cx: &Context<'_>) -> Option<Subject> {
        match cx.get(self.about) {
            Value::Actor(actor) => actor.map(Subject::Actor),
            Value::Position(point) => point.map(|point| Subject::Point(point.into())),
            _ => None,
        }
    }

    /// Asks, once the agent's one question is free, and later gives the answer. Until then it says how to wait.
    fn poll(&self, purpose: Purpose, cx: &mut Context<'_>) -> Result<Option<Vec3>, Status> {
        let (subject, owner) = (self.subject(cx), cx.taker());
        let query_state = &mut cx.agent.query_state;
        if query_state.owner == owner && std::mem::take(&mut query_state.is_unread) {
            return Ok(query_state.answer.and_then(|answer| answer.spot).map(|(spot, _)| spot));
        }
        if query_state.request.is_none() && !query_state.is_unread {
            (query_state.request, query_state.owner, cx.has_asked) =
                (Some(Request { query: self.query, subject, purpose }), owner, true);
        }
        Err(Status::Sleeping(if query_state.owner == owner { Tick::NEVER } else { cx.now().plus(1) }))
    }

    fn write(&self, spot: Vec3, cx: &mut Context<'_>) {
        self.into.into_iter().for_each(|into| cx.set(into, Some(spot.into())));
    }
}

pub(super) struct FindSpot {
    asking: Asking,
    retry: Option<Number>,
}

impl Task for FindSpot {
    /// When it next asks.
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self { asking: Asking::load(params), retry: params.optional_number("retry", NOT_NEGATIVE) }
    }

    fn update(&self, next: &mut Tick, cx: &mut Context<'_>) -> Status {
        if cx.now() < *next {
            return Status::Sleeping(*next);
        }
        match (self.asking.poll(Purpose::Find, cx), self.retry) {
            (Err(waiting), _) => waiting,
            (Ok(Some(spot)), _) => {
                self.asking.write(spot, cx);
                Status::Success
            }
            (Ok(None), None) => NOTHING,
            (Ok(None), Some(retry)) => {
                *next = cx.after(cx.number(retry));
                Status::Sleeping(*next)
            }
        }
    }
}

/// The task of a gate, whose state starts with whether the gate is open.
pub(crate) struct ClaimSpot {
    asking: Asking,
    recheck: Number,
    leave: Number,
}

impl Task for ClaimSpot {
    /// Whether it holds a spot, when that is next checked, how many checks in a row it has failed, and whom it is about.
    type State = (bool, Tick, u32, Option<ActorId>);

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            asking: Asking::load(params),
            recheck: params.number("recheck", Some(0.4), 0.01..=1e6),
            leave: params.number("leave", Some(1.0), 0.2..=1e6),
        }
    }

    fn update(&self, (is_open, next, failures, about): &mut Self::State, cx: &mut Context<'_>) -> Status {
        let (owner, subject) = (
            Owner::Node(cx.node),
            if let Some(Subject::Actor(actor)) = self.asking.subject(cx) { Some(actor) } else { None },
        );
        let is_held = cx.agent.reservations.spot.is_some_and(|spot| spot.owner == owner);
        let has_switched = std::mem::replace(about, subject) != subject;
        if *is_open && is_held && !has_switched {
            if cx.now() < *next {
                return Status::Sleeping(*next);
            }
            match self.asking.poll(Purpose::Recheck, cx) {
                Err(waiting) => return waiting,
                Ok(Some(_)) => *failures = 0,
                Ok(None) => *failures = failures.saturating_add(1),
            }
            // One failure may be a target that is passing behind something.
            if *failures < 2 {
                *next = cx.after(cx.view.slowed(cx.number(self.recheck)));
                return Status::Sleeping(*next);
            }
        }
        if std::mem::take(is_open) || has_switched {
            cx.let_go();
        }
        match self.asking.poll(Purpose::Claim(cx.number(self.leave)), cx) {
            Err(waiting) => waiting,
            Ok(None) => NOTHING,
            Ok(Some(spot)) => {
                self.asking.write(spot, cx);
                (*is_open, *next, *failures) = (true, cx.after(cx.view.slowed(cx.number(self.recheck))), 0);
                Status::Sleeping(*next)
            }
        }
    }
}

/// Likewise.
pub(crate) struct AttackPermit {
    target: Key<Option<ActorId>>,
    most: Number,
    turn: Number,
}

impl Task for AttackPermit {
    type State = bool;

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            target: params.actor_key("about"),
            most: params.number("max", None, NOT_NEGATIVE),
            turn: params.number("turn", Some(3.0), 0.1..=1e6),
        }
    }

    fn update(&self, is_open: &mut bool, cx: &mut Context<'_>) -> Status {
        let (most, turn) = ((cx.number(self.most) + 0.5) as u32, cx.view.world.rate.ticks(cx.number(self.turn)));
        let Some(target) = cx.get(self.target).filter(|target| cx.view.world.living(*target).is_some()) else {
            return Status::Failure("the key holds nobody to attack");
        };
        let is_another_nodes = |owner: Owner| owner != Owner::Game && owner != Owner::Node(cx.node);
        if most == 0 {
            cx.let_go();
        } else if cx.agent.reservations.permit.is_some_and(|permit| is_another_nodes(permit.owner)) {
            // A branch beside this one has the agent's one permit, or is in line for it.
            *is_open = false;
            return Status::Running;
        } else {
            let owner = cx.taker();
            cx.agent.reservations.want_permit(target, most, turn.max(1), owner, &mut cx.view);
        }
        *is_open = most == 0 || cx.agent.reservations.permit.is_some_and(|permit| permit.is_held);
        Status::Sleeping(Tick::NEVER)
    }
}
