//! Tasks that move and turn the body.

use super::weapons::{focus_of, referent};
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::hash::hash;
use crate::base::id::{ActorId, Name};
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::behavior::{Condition, Context, Key, Number, Params, Referent, Status, Task};
use crate::host::Value;
use crate::movement::{ARMS_LENGTH, Destination, Gait, MoveDef, contact_distance};

pub(super) const GAITS: [(&str, Gait); 4] =
    [("walk", Gait::Walk), ("run", Gait::Run), ("sprint", Gait::Sprint), ("crouch", Gait::Crouch)];

/// A chaser closes to this share of its range, which leaves some for a target that is moving, but to no less than this
/// many metres between their bodies.
const SURE_REACH: f32 = 0.7;
const LEAST_GAP: f32 = 0.05;

/// Reports a node that needs legs in an agent that has none.
pub(super) fn check_moves(params: &mut Params<'_>) {
    if !params.scope.moves && !params.scope.detached {
        params.error("this agent cannot move: give it a `move` section");
    }
}

/// The parameters that all moves have.
pub(super) struct Manner {
    /// The one that is written, and the default.
    gait: (Option<Gait>, Gait),
    within: Option<Number>,
    is_partial: bool,
    intercepts: bool,
    /// The hash of the name of a set of places, and the metres that each is worth.
    pickups: Option<(u64, Number)>,
}

impl Manner {
    pub(super) fn load(params: &mut Params<'_>, distance: &str, gait: Gait) -> Self {
        check_moves(params);
        params.fields.note("gait", || fireteam_kdl::Fact::Default(format!("{gait:?}").to_lowercase()));
        Self {
            gait: (params.choice("gait", &GAITS), gait),
            within: params.optional_number(distance, NOT_NEGATIVE),
            is_partial: params.switch("partial"),
            intercepts: false,
            pickups: None,
        }
    }

    /// The same for a move to one goal, which may head that off or pass pickups on the way.
    fn load_for_goal(params: &mut Params<'_>, distance: &str) -> Self {
        let manner = Self::load(params, distance, Gait::Run);
        let intercepts = params.switch("intercept");
        let places: Option<Name> = params.optional("via");
        let worth = params.number("worth", Some(5.0), 0.0..=1e4);
        if params.scope.flies && (intercepts || places.is_some()) {
            params.error("`intercept` and `via` are for those on foot, and this agent flies");
        }
        Self { intercepts, pickups: places.map(|name| (hash(&name.as_str()), worth)), ..manner }
    }

    pub(super) fn go(&self, order: MoveDef, cx: &mut Context<'_>) {
        let gait = self.gait.0.or(cx.agent.mover.usual_gait).unwrap_or(self.gait.1);
        let order = self.within.map_or(order, |within| order.within(cx.number(within))).gait(gait);
        let mut order = if self.within.is_none() { within_reach(order, cx) } else { order };
        order.intercepts = self.intercepts;
        order.pickups = self.pickups.map(|(places, worth)| (places, cx.number(worth)));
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

/// Has a move to an actor end nearer than arm's length, if the agent's abilities would not reach from there.
fn within_reach(order: MoveDef, cx: &Context<'_>) -> MoveDef {
    let (Destination::Actor(other) | Destination::Player(other)) = order.to else { return order };
    let Some(range) = cx.agent.loadout(cx.def, cx.arsenal).longest_range() else { return order };
    let gap = (SURE_REACH * range - cx.view.me.shape.radius).clamp(LEAST_GAP, ARMS_LENGTH);
    order.within(contact_distance(other, &cx.view) + gap)
}

pub(super) struct MoveTo(Referent, Manner);

impl Task for MoveTo {
    type State = bool;

    fn load(params: &mut Params<'_>) -> Self {
        Self(referent(params), Manner::load_for_goal(params, "within"))
    }

    fn update(&self, has_begun: &mut bool, cx: &mut Context<'_>) -> Status {
        let order = match self.0.value(cx.agent, &cx.view) {
            Value::Actor(actor) if self.0 == Referent::Player => {
                actor.map(|actor| MoveDef::new(Destination::Player(actor)))
            }
            Value::Actor(actor) => actor.map(MoveDef::toward),
            Value::Position(point) => point.map(MoveDef::to),
            _ => None,
        };
        self.1.pursue(order, has_begun, cx)
    }
}

pub(super) struct MoveToward(Key<Option<ActorId>>, Manner);

impl Task for MoveToward {
    /// The last actor that the key held. When that is forgotten the key is cleared, and the move says that it is gone.
    type State = (bool, Option<ActorId>);

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("key"), Manner::load_for_goal(params, "offset"))
    }

    fn update(&self, (has_begun, actor): &mut Self::State, cx: &mut Context<'_>) -> Status {
        *actor = cx.get(self.0).or(*actor);
        self.1.pursue(actor.map(MoveDef::toward), has_begun, cx)
    }
}

pub(super) struct FinishRotation {
    toward: Referent,
    within: Number,
}

impl Task for FinishRotation {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        check_moves(params);
        Self { toward: referent(params), within: params.number("within", Some(11.0), 0.1..=180.0) }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some((focus, place)) = focus_of(self.toward, cx) else {
            return Status::Failure("the key holds no contact or position");
        };
        let (facing, wanted) = (Vec3::from(cx.facing()).flat(), (place - Vec3::from(cx.position())).flat());
        if math::atan2(facing.perp_dot(wanted), facing.dot(wanted)).abs() <= cx.number(self.within).to_radians() {
            return Status::Success;
        }
        cx.aim_at(focus);
        Status::Sleeping(cx.now().plus(1))
    }
}

pub(super) struct WaitForLanding;

impl Task for WaitForLanding {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        check_moves(params);
        Self
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.is_airborne() { Status::Sleeping(Tick::NEVER) } else { Status::Success }
    }
}

pub(super) struct Patrol {
    manner: Manner,
    pause: Number,
}

impl Task for Patrol {
    /// Which patrol it is on and the next point; how many legs in a row have led nowhere, and whether any failed; when
    /// the leg begins or began; and whether it has.
    type State = ((u32, u32), (u32, bool), Tick, bool);

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            manner: Manner::load(params, "within", Gait::Walk),
            pause: params.number("pause", Some(0.0), NOT_NEGATIVE),
        }
    }

    fn update(
        &self,
        ((version, next), (futile, has_failed), begins, has_begun): &mut Self::State,
        cx: &mut Context<'_>,
    ) -> Status {
        let (patrol, feet) = (&cx.agent.mover.patrol, cx.view.me.position);
        let Some(points) = patrol.points.as_deref() else { return Status::Failure("it has no patrol points") };
        if cx.def.flies() {
            if std::mem::replace(version, patrol.version) != patrol.version {
                cx.let_go();
                *has_begun = false;
            }
            return self.manner.pursue(Some(MoveDef::new(Destination::Patrol).without_braking()), has_begun, cx);
        }
        let (count, pause) = (points.len() as u32, cx.number(self.pause));
        if std::mem::replace(version, patrol.version) != patrol.version || *next >= count {
            let nearest = || (0..count).min_by_key(|at| points[*at as usize].distance_squared(feet).to_bits());
            *next = patrol.next.filter(|next| *next < count).or_else(nearest).unwrap_or(0);
            (*futile, *has_failed, *begins, *has_begun) = (0, false, cx.now(), false);
        } else if *has_begun {
            let has_arrived = match cx.movement() {
                Status::Success => true,
                Status::Failure(_) => false,
                running => return running,
            };
            let has_walked = has_arrived && cx.now().since(*begins) > 2;
            (*futile, *has_failed) =
                if has_walked { (0, false) } else { (futile.saturating_add(1), *has_failed || !has_arrived) };
            if *futile >= count && *has_failed {
                return Status::Failure("there is no way on to any other point of its patrol");
            }
            // With all of its points in one place, it is a post: it looks now and then whether it is still there.
            let wait = if *futile >= count { math::max(pause, 1.0) } else { pause * f32::from(has_arrived) };
            (*next, *begins, *has_begun) = ((*next + 1) % count, cx.after(wait), false);
        }
        let order = MoveDef::to(points[*next as usize]);
        cx.agent.mover.patrol.next = Some(*next);
        if cx.now() < *begins {
            return Status::Sleeping(*begins);
        }
        (*begins, *has_begun) = (cx.now(), true);
        self.manner.go(if pause == 0.0 && count > 1 { order.without_braking().within(0.3) } else { order }, cx);
        cx.movement()
    }
}

pub(super) struct HasPatrol;

impl Condition for HasPatrol {
    const POLLED: bool = false;

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.agent.mover.patrol.points.is_some()
    }
}
