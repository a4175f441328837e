//! Nodes that move and turn the body.

use glam::{Vec3, Vec3Swizzles};

use super::basic::request;
use super::{NOT_NEGATIVE, UNTIL_WOKEN};
use crate::node::{Condition, Context, Number, Params, Place, Plain, Setting, Status, Task, Tick, Who};
use crate::{ActorId, Gait, MoveDef, Name, Request};

pub(super) const GAITS: [(&str, Gait); 4] =
    [("walk", Gait::Walk), ("run", Gait::Run), ("sprint", Gait::Sprint), ("crouch", Gait::Crouch)];

/// The seconds that the game has to begin a jump. One that has no jumping need not say so, and more would hold it up longer.
const TAKE_OFF_TIME: f32 = 0.25;

/// How near a point of a patrol is passed when there is no pause, in metres. Nearer makes a hook at each corner.
const PASS_WITHIN: f32 = 0.3;

/// A leg of a patrol that is over within this many ticks led nowhere.
const FUTILE_TICKS: u32 = 2;

/// The least seconds between two checks that one whose points are all in one place is still there.
const POST_CHECK_TIME: f32 = 1.0;

/// The parameters that all moves have.
struct Manner {
    gait: Option<Gait>,
    default_gait: Gait,
    within: Option<Number>,
    is_partial: bool,
    intercepts: bool,
    /// The name of a set of places to pass, and the metres that each is worth.
    via: Option<(Name, Number)>,
}

impl Manner {
    /// `distance` names the setting for how near it goes.
    fn load(params: &mut Params<'_>, distance: &str, default_gait: Gait) -> Self {
        params.require_legs();
        let gait = match default_gait {
            Gait::Walk => "how it goes; the default is that of `keep-gait`, or else `walk`",
            _ => "how it goes; the default is that of `keep-gait`, or else `run`",
        };
        Self {
            gait: params.choice(Setting::new("gait", gait), &GAITS),
            default_gait,
            within: params
                .optional_number(Setting::metres(distance, "how much of the way is left when it stops; the default is 0.1 from a place, or arm's length from an actor"), NOT_NEGATIVE),
            is_partial: params
                .switch(Setting::new("partial", "whether it goes as near as it can where there is no way")),
            intercepts: false,
            via: None,
        }
    }

    /// Loads a move to one goal, which may head that goal off or pass pickups on the way.
    fn load_for_goal(params: &mut Params<'_>, distance: &str) -> Self {
        let manner = Self::load(params, distance, Gait::Run);
        let intercepts = params.switch(Setting::new("intercept", "whether it heads a moving actor off"));
        let places: Option<Name> = params.optional(Setting::new("via", "a set of places to pass on the way"));
        let worth = params.number(
            Setting::metres("worth", "how much longer each of those may make the way"),
            Some(5.0),
            0.0..=1e4,
        );
        if params.flies() && (intercepts || places.is_some()) {
            params.error("`intercept` and `via` are for those on foot, and this agent flies");
        }
        Self { intercepts, via: places.map(|name| (name, worth)), ..manner }
    }

    fn go(&self, order: MoveDef, cx: &mut Context<'_>) {
        let mut order = order.gait(self.gait.or(cx.usual_gait()).unwrap_or(self.default_gait));
        order = match self.within {
            Some(within) => order.within(cx.number(within)),
            None => cx.within_reach(order),
        };
        if self.intercepts {
            order = order.intercept();
        }
        if let Some((places, worth)) = &self.via {
            order = order.via(places, cx.number(*worth));
        }
        cx.move_to(if self.is_partial { order.or_partial() } else { order });
    }

    /// Starts a move, or redirects one that is not over.
    fn pursue(&self, order: Option<MoveDef>, has_begun: &mut bool, cx: &mut Context<'_>) -> Status {
        if std::mem::replace(has_begun, true) && !matches!(cx.movement(), Status::Sleeping(_)) {
            return cx.movement();
        }
        let Some(order) = order else { return Status::Failure("the key holds nowhere to go") };
        self.go(order, cx);
        cx.movement()
    }
}

pub(crate) struct MoveTo {
    place: Place,
    manner: Manner,
}

impl Task for MoveTo {
    const HELP: &'static str = "goes to a place";
    type State = bool;

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            place: params.required(Setting::new("key", "where to go")),
            manner: Manner::load_for_goal(params, "within"),
        }
    }

    fn update(&self, has_begun: &mut bool, cx: &mut Context<'_>) -> Status {
        self.manner.pursue(cx.order_to(self.place), has_begun, cx)
    }
}

pub(crate) struct MoveToward {
    who: Who,
    manner: Manner,
}

impl Task for MoveToward {
    const HELP: &'static str = "goes up to an actor, wherever that goes";
    /// Whether it has begun, and the last actor that the key held. When that actor is forgotten the key is cleared, and the move
    /// says that it is gone.
    type State = (bool, Option<ActorId>);

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            who: params.required(Setting::new("key", "the key that holds a contact or a friend")),
            manner: Manner::load_for_goal(params, "offset"),
        }
    }

    fn update(&self, state: &mut (bool, Option<ActorId>), cx: &mut Context<'_>) -> Status {
        let (has_begun, actor) = state;
        *actor = cx.actor(self.who).or(*actor);
        self.manner.pursue(cx.order_to(self.who.into()).or(actor.map(MoveDef::toward)), has_begun, cx)
    }
}

pub(crate) struct Patrol {
    manner: Manner,
    pause: Number,
}

/// How far a patrol has got.
#[derive(Default)]
pub(crate) struct Round {
    /// The version of the points, and the index of the next.
    version: u32,
    next: u32,
    /// How many legs in a row have led nowhere, and whether any of those failed.
    futile_legs: u32,
    has_failed: bool,
    /// When the leg begins or began, and whether it has.
    begins: Tick,
    has_begun: bool,
}

impl Plain for Round {
    const WORDS: usize = 6;

    fn read(words: &[u32]) -> Self {
        Self {
            version: words[0],
            next: words[1],
            futile_legs: words[2],
            has_failed: words[3] != 0,
            begins: Tick::read(&words[4..5]),
            has_begun: words[5] != 0,
        }
    }

    fn write(&self, words: &mut [u32]) {
        words[..4].copy_from_slice(&[self.version, self.next, self.futile_legs, self.has_failed.into()]);
        self.begins.write(&mut words[4..5]);
        words[5] = self.has_begun.into();
    }
}

impl Patrol {
    /// Goes on from a leg that is over. Returns false if no leg can be walked.
    fn finish_leg(&self, round: &mut Round, has_arrived: bool, count: u32, cx: &Context<'_>) -> bool {
        if has_arrived && cx.now().since(round.begins) > FUTILE_TICKS {
            round.futile_legs = 0;
            round.has_failed = false;
        } else {
            round.futile_legs = round.futile_legs.saturating_add(1);
            round.has_failed |= !has_arrived;
        }
        let is_futile = round.futile_legs >= count;
        let pause = cx.number(self.pause);
        let wait = if is_futile && pause < POST_CHECK_TIME {
            POST_CHECK_TIME
        } else if is_futile || has_arrived {
            pause
        } else {
            0.0
        };
        round.next = (round.next + 1) % count;
        round.begins = cx.after(wait);
        round.has_begun = false;
        !(is_futile && round.has_failed)
    }
}

impl Task for Patrol {
    const HELP: &'static str = "goes round the points that the game has given it";
    type State = Round;

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            manner: Manner::load(params, "within", Gait::Walk),
            pause: params.number(Setting::seconds("pause", "how long it stops at each point"), Some(0.0), NOT_NEGATIVE),
        }
    }

    fn update(&self, round: &mut Round, cx: &mut Context<'_>) -> Status {
        let Some(patrol) = cx.patrol() else { return Status::Failure("it has no patrol points") };
        let has_new_points = std::mem::replace(&mut round.version, patrol.version) != patrol.version;
        if cx.flies() {
            let order = patrol.circuit().without_braking();
            if has_new_points {
                cx.release();
                round.has_begun = false;
            }
            return self.manner.pursue(Some(order), &mut round.has_begun, cx);
        }

        let count = patrol.points().len() as u32;
        if has_new_points || round.next >= count {
            let distance = |at: &u32| Vec3::from(patrol.point(*at)).distance_squared(cx.position().into()).to_bits();
            let next =
                patrol.next.filter(|next| *next < count).or_else(|| (0..count).min_by_key(distance)).unwrap_or(0);
            *round = Round { version: patrol.version, next, begins: cx.now(), ..Round::default() };
        } else if round.has_begun {
            let has_arrived = match cx.movement() {
                Status::Success => true,
                Status::Failure(_) => false,
                running => return running,
            };
            if !self.finish_leg(round, has_arrived, count, cx) {
                return Status::Failure("there is no way on to any other point of its patrol");
            }
        }

        let order = MoveDef::to(patrol.point(round.next));
        cx.set_next_patrol_point(round.next);
        if cx.now() < round.begins {
            return Status::Sleeping(round.begins);
        }
        round.begins = cx.now();
        round.has_begun = true;
        let passes_through = cx.number(self.pause) == 0.0 && count > 1;
        self.manner.go(if passes_through { order.without_braking().within(PASS_WITHIN) } else { order }, cx);
        cx.movement()
    }
}

pub(crate) struct HasPatrol;

impl Condition for HasPatrol {
    const HELP: &'static str = "passes if the game has given the agent a patrol";
    const POLLED: bool = false;

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.patrol().is_some()
    }
}

pub(crate) struct FinishRotation {
    toward: Place,
    within: Number,
}

impl Task for FinishRotation {
    const HELP: &'static str = "turns the body to face a place";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        params.require_legs();
        Self {
            toward: params.required(Setting::new("key", "what to face")),
            within: params.number(Setting::degrees("within", "how near its facing must come"), Some(11.0), 0.1..=180.0),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some((focus, place)) = cx.focus_on(self.toward).zip(cx.position_of(self.toward)) else {
            return Status::Failure("the key holds no contact or position");
        };
        let facing = Vec3::from(cx.facing()).xz();
        let wanted = (Vec3::from(place) - Vec3::from(cx.position())).xz();
        if libm::atan2f(facing.perp_dot(wanted), facing.dot(wanted)).abs() <= cx.number(self.within).to_radians() {
            return Status::Success;
        }
        cx.aim_at(focus);
        Status::Sleeping(cx.now().plus(1))
    }
}

pub(crate) struct Crouch;

impl Task for Crouch {
    const HELP: &'static str = "crouches until it is aborted";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        params.require_legs();
        Self
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.hold_crouch();
        UNTIL_WOKEN
    }
}

pub(crate) struct KeepGait(Gait);

impl Task for KeepGait {
    const HELP: &'static str = "sets the gait of the moves that name none, until it is aborted";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        params.require_legs();
        Self(params.required_choice(Setting::new("gait", "how they go"), &GAITS).unwrap_or_default())
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.hold_gait(self.0);
        UNTIL_WOKEN
    }
}

pub(crate) struct Jump;

impl Task for Jump {
    const HELP: &'static str = "asks the game for a jump, and waits to land";
    /// When it stops waiting to leave the ground.
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        params.require_legs();
        Self
    }

    fn start(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.request(Request::Jump);
        *until = cx.after(TAKE_OFF_TIME).plus(1);
        Status::Sleeping(*until)
    }

    fn update(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        if cx.is_airborne() { UNTIL_WOKEN } else { cx.sleep_until(*until) }
    }
}

pub(crate) struct WaitForLanding;

impl Task for WaitForLanding {
    const HELP: &'static str = "waits until the feet are on the ground";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        params.require_legs();
        Self
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.is_airborne() { UNTIL_WOKEN } else { Status::Success }
    }
}

pub(crate) struct Teleport(Place);

impl Task for Teleport {
    const HELP: &'static str = "asks the game to put the agent somewhere";
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("key", "where to")))
    }

    fn start(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        let Some(place) = cx.position_of(self.0) else { return Status::Failure("the key holds nowhere to go") };
        request(Request::Teleport(place), done, cx)
    }

    fn update(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.sleep_until(*done)
    }
}
