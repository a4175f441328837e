//! The node that searches for someone who has been lost.

use glam::Vec3;

use super::movement::GAITS;
use super::{NOT_NEGATIVE, UNTIL_WOKEN};
use crate::node::{Context, Number, Params, Place, Plain, SearchOrders, Setting, Status, Task, Tick};
use crate::{Focus, Gait, MoveDef};

/// How near to a goal a searcher goes, in metres.
const NEAR_ENOUGH: f32 = 0.8;
/// The least seconds from one pause to the next. With less, a search is all stops and starts.
const BETWEEN_PAUSES: f32 = 6.0;
/// For how many seconds a post is kept, before the watcher takes a turn at looking.
const WATCH_TIME: f32 = 6.0;

pub(crate) struct SearchFor {
    around: Place,
    radius: Number,
    speed: Number,
    gait: Option<Gait>,
    pause: Number,
}

/// How one searcher's walk stands.
#[derive(Default)]
pub(crate) struct Walk {
    /// The number of the last goal that it set out for.
    goal: u32,
    is_moving: bool,
    is_on_watch: bool,
    /// When its last stop ends.
    stops_until: Tick,
}

impl Plain for Walk {
    const WORDS: usize = 4;

    fn read(words: &[u32]) -> Self {
        Self {
            goal: words[0],
            is_moving: words[1] != 0,
            is_on_watch: words[2] != 0,
            stops_until: Tick::read(&words[3..4]),
        }
    }

    fn write(&self, words: &mut [u32]) {
        words[..3].copy_from_slice(&[self.goal, self.is_moving.into(), self.is_on_watch.into()]);
        self.stops_until.write(&mut words[3..4]);
    }
}

impl SearchFor {
    fn walk(&self, walk: &mut Walk, orders: SearchOrders, cx: &mut Context<'_>) -> Status {
        let pause = cx.number(self.pause);
        let new_goal = orders.goal.filter(|_| orders.goal_number != walk.goal);
        if walk.is_moving && !matches!(cx.movement(), Status::Sleeping(_)) {
            walk.is_on_watch = orders.is_watching && cx.movement() == Status::Success;
            walk.is_moving = false;
            walk.stops_until = if walk.is_on_watch { cx.after(WATCH_TIME) } else { walk.stops_until };
        } else if walk.is_moving
            && new_goal.is_some()
            && pause > 0.0
            && cx.seconds_since(walk.stops_until) >= BETWEEN_PAUSES
        {
            // It has just seen that a place is empty.
            cx.move_to(MoveDef::to(cx.position()).within(NEAR_ENOUGH));
            walk.is_moving = false;
            walk.stops_until = cx.after(pause);
        }

        if new_goal.is_some() && std::mem::take(&mut walk.is_on_watch) {
            walk.stops_until = cx.now();
        }
        if cx.now() < walk.stops_until {
            return Status::Sleeping(walk.stops_until);
        }
        if let Some(goal) = new_goal {
            cx.move_to(MoveDef::to(goal).within(NEAR_ENOUGH).gait(self.gait.or(cx.usual_gait()).unwrap_or(Gait::Run)));
            walk.goal = orders.goal_number;
            walk.is_moving = true;
        } else if !walk.is_moving && orders.goal.is_some() {
            cx.finish_search_goal();
        }
        UNTIL_WOKEN
    }
}

impl Task for SearchFor {
    const HELP: &'static str = "looks, with its squad, wherever a lost contact could be, until nowhere is left";
    type State = Walk;

    fn load(params: &mut Params<'_>) -> Self {
        params.require_legs();
        let speed = Setting::new("speed", "how fast the target is taken to run").in_unit("metres a second");
        Self {
            around: params.required(Setting::new("key", "the contact, or a position to search round")),
            radius: params.number(
                Setting::metres("radius", "how long a walk from the last sign it searches"),
                Some(20.0),
                1.0..=200.0,
            ),
            speed: params.number(speed, Some(5.0), 0.1..=1000.0),
            gait: params
                .choice(Setting::new("gait", "how it goes; the default is that of `keep-gait`, or else `run`"), &GAITS),
            pause: params.number(Setting::seconds("pause", "how long it stops now and then"), Some(0.6), NOT_NEGATIVE),
        }
    }

    fn start(&self, walk: &mut Walk, cx: &mut Context<'_>) -> Status {
        *walk = Walk { goal: u32::MAX, is_moving: false, is_on_watch: false, stops_until: cx.now() };
        self.update(walk, cx)
    }

    fn update(&self, walk: &mut Walk, cx: &mut Context<'_>) -> Status {
        let Some(orders) = cx.join_search(self.around, cx.number(self.radius), cx.number(self.speed)) else {
            return Status::Failure("the key holds no contact or position, or another node is searching");
        };
        if orders.is_over {
            return Status::Success;
        }
        let status = self.walk(walk, orders, cx);
        // One who keeps watch faces the last sign, from which the target would come.
        let sign = cx.position_of(self.around).filter(|_| orders.is_watching && !walk.is_moving);
        let level = sign.map(|sign| (Vec3::from(sign) + Vec3::from(cx.eye()) - Vec3::from(cx.position())).into());
        cx.aim_at(orders.look_at.or(level).map_or(Focus::Rest, Focus::Point));
        status
    }
}
