//! Nodes that find and claim places, wait for a permit to attack, take tickets, and read the squad.

use glam::Vec3;
use smallvec::SmallVec;

use super::{NOT_NEGATIVE, UNTIL_WOKEN};
use crate::node::{
    AgentId, Condition, Context, Decorator, Key, Number, Params, Place, Plain, Purpose, QueryId, Setting, Status, Task,
    Tick, TicketId, Who,
};
use crate::{ActorId, Relation, Value};

const NOTHING_PASSED: Status = Status::Failure("no candidate passed the query");

/// A spot is given up after this many failed checks in a row. One failure may be a target that is passing behind something.
const MOST_FAILURES: u32 = 2;

/// The parameters of a node that asks a query.
struct Asking {
    query: QueryId,
    about: Place,
    into: Option<Key<Option<[f32; 3]>>>,
}

impl Asking {
    fn load(params: &mut Params<'_>) -> Self {
        let about = Setting::new("about", "the query's target; the default is the agent's own");
        Self {
            query: params.required(Setting::new("query", "the query's name")),
            about: params.place_key(about).unwrap_or(Place::TARGET),
            into: params.optional(Setting::new("into", "the key that is given the spot")),
        }
    }

    fn ask(&self, purpose: Purpose, cx: &mut Context<'_>) -> Result<Option<[f32; 3]>, Status> {
        cx.ask(self.query, self.about, purpose)
    }

    fn write(&self, spot: [f32; 3], cx: &mut Context<'_>) {
        if let Some(into) = self.into {
            cx.set(into, Some(spot));
        }
    }
}

pub(crate) struct FindSpot {
    asking: Asking,
    retry: Option<Number>,
}

impl Task for FindSpot {
    const HELP: &'static str = "asks a position query, and fails if nothing passes";
    /// When it next asks.
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        let retry = Setting::seconds("retry", "if it is given, it asks again after so long in place of failing");
        Self { asking: Asking::load(params), retry: params.optional_number(retry, NOT_NEGATIVE) }
    }

    fn update(&self, next: &mut Tick, cx: &mut Context<'_>) -> Status {
        if cx.now() < *next {
            return Status::Sleeping(*next);
        }
        match (self.asking.ask(Purpose::Find, cx), self.retry) {
            (Err(waiting), _) => waiting,
            (Ok(Some(spot)), _) => {
                self.asking.write(spot, cx);
                Status::Success
            }
            (Ok(None), None) => NOTHING_PASSED,
            (Ok(None), Some(retry)) => {
                *next = cx.next_check(cx.number(retry));
                Status::Sleeping(*next)
            }
        }
    }
}

pub(crate) struct Claim {
    asking: Asking,
    recheck: Number,
    leave: Number,
}

/// How a claim stands.
#[derive(Default)]
pub(crate) struct Holding {
    has_spot: bool,
    next_check: Tick,
    /// How many checks in a row the spot has failed.
    failures: u32,
    /// Whom the query was about.
    about: Option<ActorId>,
}

impl Plain for Holding {
    const WORDS: usize = <(bool, Tick, u32, Option<ActorId>)>::WORDS;

    fn read(words: &[u32]) -> Self {
        let (has_spot, next_check, failures, about) = Plain::read(words);
        Self { has_spot, next_check, failures, about }
    }

    fn write(&self, words: &mut [u32]) {
        (self.has_spot, self.next_check, self.failures, self.about).write(words);
    }
}

impl Claim {
    /// Checks the spot when that is due. Returns how to wait, unless the spot must be given up.
    fn recheck(&self, holding: &mut Holding, cx: &mut Context<'_>) -> Option<Status> {
        if cx.now() < holding.next_check {
            return Some(Status::Sleeping(holding.next_check));
        }
        holding.failures = match self.asking.ask(Purpose::Recheck, cx) {
            Err(waiting) => return Some(waiting),
            Ok(Some(_)) => 0,
            Ok(None) => holding.failures.saturating_add(1),
        };
        (holding.failures < MOST_FAILURES).then(|| self.sleep(holding, cx))
    }

    fn sleep(&self, holding: &mut Holding, cx: &Context<'_>) -> Status {
        holding.next_check = cx.next_check(cx.number(self.recheck));
        Status::Sleeping(holding.next_check)
    }
}

impl Task for Claim {
    const HELP: &'static str = "claims a spot, and runs its body while that spot will do";
    type State = Holding;

    fn load(params: &mut Params<'_>) -> Self {
        let recheck = Setting::seconds("recheck", "how often the spot is tested again");
        let leave = Setting::metres("leave", "how far the agent may stray from the spot once it is there");
        Self {
            asking: Asking::load(params),
            recheck: params.number(recheck, Some(0.4), 0.01..=1e6),
            leave: params.number(leave, Some(1.0), 0.2..=1e6),
        }
    }

    fn update(&self, holding: &mut Holding, cx: &mut Context<'_>) -> Status {
        let about = if let Value::Actor(actor) = cx.resolve(self.asking.about) { actor } else { None };
        let has_switched = std::mem::replace(&mut holding.about, about) != about;
        if holding.has_spot
            && cx.holds_spot()
            && !has_switched
            && let Some(waiting) = self.recheck(holding, cx)
        {
            return waiting;
        }
        if std::mem::take(&mut holding.has_spot) || has_switched {
            cx.release();
        }
        match self.asking.ask(Purpose::Claim(cx.number(self.leave)), cx) {
            Err(waiting) => waiting,
            Ok(None) => NOTHING_PASSED,
            Ok(Some(spot)) => {
                self.asking.write(spot, cx);
                holding.has_spot = true;
                holding.failures = 0;
                self.sleep(holding, cx)
            }
        }
    }
}

impl Decorator for Claim {
    const HOLDS: Option<&'static str> = Some("spot");

    fn is_open(&self, holding: &Holding) -> bool {
        holding.has_spot
    }
}

pub(crate) struct Permit {
    target: Who,
    most: Number,
    turn: Number,
}

impl Task for Permit {
    const HELP: &'static str = "waits for a permit to attack, and runs its body while it holds that";
    type State = bool;

    fn load(params: &mut Params<'_>) -> Self {
        let turn = Setting::seconds("turn", "how long it may hold the permit while another waits");
        Self {
            target: params.who(Setting::new("about", "whom it would attack")),
            most: params.number(
                Setting::new("max", "how many of its team may hold one, or 0 for any number"),
                None,
                NOT_NEGATIVE,
            ),
            turn: params.number(turn, Some(3.0), 0.1..=1e6),
        }
    }

    fn update(&self, is_open: &mut bool, cx: &mut Context<'_>) -> Status {
        let Some(target) = cx.actor(self.target).filter(|target| cx.is_alive(*target)) else {
            return Status::Failure("the key holds nobody to attack");
        };
        let most = (cx.number(self.most) + 0.5) as u32;
        if most == 0 {
            cx.release();
            *is_open = true;
            return UNTIL_WOKEN;
        }
        let is_held = cx.request_permit(target, most, cx.number(self.turn));
        *is_open = is_held == Some(true);
        // Nothing wakes it when a branch beside this one gives up the agent's one place in line.
        if is_held.is_some() { UNTIL_WOKEN } else { Status::Running }
    }
}

impl Decorator for Permit {
    const HOLDS: Option<&'static str> = Some("permit");

    fn is_open(&self, is_open: &bool) -> bool {
        *is_open
    }
}

pub(crate) struct TakeTickets {
    kinds: Vec<TicketId>,
    who: Option<Key<Option<ActorId>>>,
    at: Option<Key<Option<[f32; 3]>>>,
}

impl Task for TakeTickets {
    const HELP: &'static str = "bids for tickets until it is aborted";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let mut kinds = vec![params.required(Setting::new("ticket", "a kind that it would take"))];
        kinds.extend(params.rest::<TicketId>(Setting::new("more", "other kinds that it would take")));
        Self {
            kinds,
            who: params
                .optional(Setting::new("who", "the key that is given the ally or the enemy that its ticket is for")),
            at: params.optional(Setting::new("at", "the key that is given where its ticket's subject is")),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if !cx.request_tickets(&self.kinds) {
            return Status::Failure("another node is taking tickets");
        }
        let ticket = cx.ticket();
        if let Some(key) = self.who {
            cx.set(key, ticket.and_then(|ticket| ticket.who));
        }
        if let Some(key) = self.at {
            cx.set(key, ticket.map(|ticket| ticket.position));
        }
        UNTIL_WOKEN
    }
}

pub(crate) struct HasTicket(Vec<TicketId>);

impl Condition for HasTicket {
    const HELP: &'static str = "passes if the agent holds a ticket";
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.rest(Setting::new("kinds", "the kinds that count; the default is any")))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.ticket().is_some_and(|ticket| self.0.is_empty() || self.0.contains(&ticket.kind))
    }
}

pub(crate) struct LocateGoal(Key<Option<[f32; 3]>>);

impl Task for LocateGoal {
    const HELP: &'static str = "copies the goal of the agent's squad";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("into", "the key that is given the position")))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(goal) = cx.squad_goal() else { return Status::Failure("it has no squad with a goal") };
        cx.set(self.0, Some(goal));
        Status::Success
    }
}

pub(crate) struct JoinAttack;

impl Task for JoinAttack {
    const HELP: &'static str = "takes the squad's enemy as its target";
    type State = ();

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let enemy =
            cx.squad_enemy().and_then(|enemy| cx.contact(enemy)).filter(|contact| contact.relation == Relation::Enemy);
        let Some(enemy) = enemy else { return Status::Failure("it knows of no enemy of its squad's") };
        cx.set(Key::TARGET, Some(enemy.actor));
        Status::Success
    }
}

pub(crate) struct Count {
    is_of_squad: bool,
    into: Key<f32>,
    within: Number,
}

impl Task for Count {
    const HELP: &'static str = "counts the enemies in view, or the rest of its squad";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let whom =
            params.required_choice(Setting::new("whom", "who is counted"), &[("enemies", false), ("squad", true)]);
        Self {
            is_of_squad: whom == Some(true),
            into: params.required(Setting::new("into", "the key that is given the count")),
            within: params.number(
                Setting::metres("within", "the furthest that anyone counts"),
                Some(20.0),
                NOT_NEGATIVE,
            ),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let is_near =
            |position: [f32; 3]| Vec3::from(position).distance(cx.position().into()) <= cx.number(self.within);
        let count = if self.is_of_squad {
            cx.squadmates().filter(|(_, position)| is_near(*position)).count()
        } else {
            cx.contacts()
                .filter(|contact| contact.relation == Relation::Enemy && contact.visible && is_near(contact.position))
                .count()
        };
        cx.set(self.into, count as f32);
        Status::Success
    }
}

pub(crate) struct Spawn {
    agent: AgentId,
    at: Place,
}

impl Task for Spawn {
    const HELP: &'static str = "asks the game to add an agent to its team and its squad";
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            agent: params.required(Setting::new("agent", "the name of the newcomer's definition")),
            at: params.required(Setting::new("at", "where")),
        }
    }

    fn start(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        let Some(position) = cx.position_of(self.at) else { return Status::Failure("the key holds no place") };
        cx.request_spawn(self.agent, position);
        *done = cx.now().plus(1);
        Status::Sleeping(*done)
    }

    fn update(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.sleep_until(*done)
    }
}

/// Whom `pick` chooses among.
#[derive(Clone, Copy)]
enum Group {
    Squad,
    Players,
    Contacts(Relation),
}

pub(crate) struct Pick {
    into: Key<Option<ActorId>>,
    among: Group,
    score: Number,
    inertia: Number,
}

impl Task for Pick {
    const HELP: &'static str = "puts in a key whoever scores best, and fails if nobody scores above 0";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let groups = [
            ("squad", Group::Squad),
            ("players", Group::Players),
            ("enemies", Group::Contacts(Relation::Enemy)),
            ("friends", Group::Contacts(Relation::Friend)),
            ("neutrals", Group::Contacts(Relation::Neutral)),
        ];
        Self {
            into: params
                .required(Setting::new("into", "the key, which holds each in turn while the score is worked out")),
            among: params
                .required_choice(
                    Setting::new("among", "the rest of its squad, the players, or some of its contacts"),
                    &groups,
                )
                .unwrap_or(Group::Squad),
            score: params.number(Setting::new("score", "how good a choice that one is"), None, NOT_NEGATIVE),
            inertia: params.number(
                Setting::new("inertia", "by how much another must beat the one that the key holds"),
                Some(0.0),
                NOT_NEGATIVE,
            ),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let all: SmallVec<[ActorId; 16]> = match self.among {
            Group::Players => cx.players().collect(),
            Group::Contacts(relation) => {
                cx.contacts().filter(|contact| contact.relation == relation).map(|contact| contact.actor).collect()
            }
            Group::Squad => cx.squadmates().map(|(actor, _)| actor).collect(),
        };
        let held = cx.get(self.into);
        let mut best = (0.0, None);
        for actor in all.into_iter().map(Some) {
            let mut score = cx.number_if(self.into, actor, self.score);
            if score > 0.0 && actor == held {
                score += cx.number(self.inertia);
            }
            if score > best.0 {
                best = (score, actor);
            }
        }
        cx.set(self.into, best.1);
        if best.1.is_some() { Status::Success } else { Status::Failure("nobody scored above 0") }
    }
}
