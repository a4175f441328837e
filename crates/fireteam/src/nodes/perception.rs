//! Nodes that choose among contacts, and test what the agent knows.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{LARGEST, NOT_NEGATIVE};
use crate::node::{
    Condition, Context, Finding, Key, Number, Params, Place, Setting, Sightline, Status, Task, Tick, Who,
};
use crate::{ActorId, Contact, Focus, Relation};

/// A hidden target is waited for only if it was in view for this many times `patience`. With less, a runner behind a fence
/// would hold the aim for good.
const SEEN_ENOUGH: f32 = 2.0;

const CONTACT: Setting<'_> = Setting::new("key", "the key that holds the contact");

pub(crate) struct PickTarget {
    into: Key<Option<ActorId>>,
    within: Number,
    patience: Number,
    is_loyal: bool,
    takes_anyone: bool,
}

/// How good a target is, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Prospect {
    Shootable,
    /// It cannot be hit from here, or is out of view, and it has just hurt the agent.
    Attacker,
    Visible,
    Remembered,
}

impl PickTarget {
    fn distance(contact: &Contact, cx: &Context<'_>) -> f32 {
        Vec3::from(cx.position()).distance(contact.position.into())
    }

    fn judge(&self, contact: &Contact, cx: &Context<'_>) -> Prospect {
        if contact.visible && Self::distance(contact, cx) <= cx.number(self.within) && cx.can_hit(contact.actor) {
            Prospect::Shootable
        } else if cx.is_attacker(contact.actor) {
            Prospect::Attacker
        } else if contact.visible {
            Prospect::Visible
        } else {
            Prospect::Remembered
        }
    }

    /// Judges the present target, which counts as shootable while there is reason to stay with it.
    fn judge_held(&self, target: &Contact, cx: &Context<'_>) -> Prospect {
        // One that has only just slipped behind something may be about to come out again.
        let patience = cx.number(self.patience);
        let is_awaited = !target.visible && target.age < patience && target.seen_for >= SEEN_ENOUGH * patience;
        let is_hurt_by_another =
            || cx.contacts().any(|other| other.actor != target.actor && cx.is_attacker(other.actor));
        if is_awaited || self.is_loyal && target.visible && !is_hurt_by_another() {
            return Prospect::Shootable;
        }
        self.judge(target, cx)
    }

    fn choose(&self, cx: &Context<'_>) -> Option<ActorId> {
        let is_enemy = |contact: &Contact| self.takes_anyone || contact.relation == Relation::Enemy;
        let held = cx.get(self.into).and_then(|actor| cx.contact(actor)).filter(is_enemy);
        let held = held.map(|contact| (self.judge_held(&contact, cx), contact.actor));
        if let Some((Prospect::Shootable, actor)) = held {
            return Some(actor);
        }
        let rank = |contact: Contact| (self.judge(&contact, cx), Self::distance(&contact, cx).to_bits(), contact.actor);
        let (best, _, actor) = cx.contacts().filter(is_enemy).map(rank).min()?;
        Some(held.filter(|(prospect, _)| *prospect <= best).map_or(actor, |(_, held)| held))
    }
}

impl Task for PickTarget {
    const HELP: &'static str = "keeps its target, or picks a better one among its contacts";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let within = Setting::metres("within", "the furthest that it counts anyone as shootable");
        let patience = Setting::seconds("patience", "how long it keeps a target that has gone out of view");
        Self {
            into: params.actor_key(Setting::new("into", "the key that holds the target")),
            within: params.number(within, Some(LARGEST), NOT_NEGATIVE),
            patience: params.number(patience, Some(0.5), NOT_NEGATIVE),
            is_loyal: params.switch(Setting::new("loyal", "whether being in view is enough for a target to be kept")),
            takes_anyone: params.switch(Setting::new("anyone", "whether a contact who is no enemy will do")),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let target = self.choose(cx);
        cx.set(self.into, target);
        if target.is_some() { Status::Success } else { Status::Failure("it knows of no enemy") }
    }
}

pub(crate) struct Locate {
    who: Who,
    into: Key<Option<[f32; 3]>>,
    up: Number,
}

impl Task for Locate {
    const HELP: &'static str = "copies a contact's last known position";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            who: params.required(Setting::new("who", "the key that holds the contact")),
            into: params.required(Setting::new("into", "the key that is given the position")),
            up: params.number(Setting::metres("up", "how far the position is raised"), Some(0.0), -1e4..=1e4),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(position) = cx.position_of(self.who.into()) else {
            return Status::Failure("that is not a contact");
        };
        cx.set(self.into, Some((Vec3::from(position) + Vec3::Y * cx.number(self.up)).into()));
        Status::Success
    }
}

pub(crate) struct LocateNoise(Key<Option<[f32; 3]>>);

impl Task for LocateNoise {
    const HELP: &'static str = "copies the position of the last noise";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("into", "the key that is given the position")))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(position) = cx.last_noise() else { return Status::Failure("it has heard nothing") };
        cx.set(self.0, Some(position));
        Status::Success
    }
}

pub(crate) struct LocateSuspect(Key<Option<[f32; 3]>>);

impl Task for LocateSuspect {
    const HELP: &'static str = "copies the position of the enemy whom it is nearest to noticing";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("into", "the key that is given the position")))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(position) = cx.suspect() else { return Status::Failure("it suspects nobody") };
        cx.set(self.0, Some(position));
        Status::Success
    }
}

pub(crate) struct LocateSelf {
    into: Key<Option<[f32; 3]>>,
    ahead: Number,
}

impl Task for LocateSelf {
    const HELP: &'static str = "copies the agent's own position";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            into: params.required(Setting::new("into", "the key that is given the position")),
            ahead: params.number(
                Setting::metres("ahead", "how far along its facing the position is"),
                Some(0.0),
                -1e4..=1e4,
            ),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let place = Vec3::from(cx.position()) + Vec3::from(cx.facing()) * cx.number(self.ahead);
        cx.set(self.into, Some(place.into()));
        Status::Success
    }
}

pub(crate) struct Forget(Who);

impl Task for Forget {
    const HELP: &'static str = "forgets a contact";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("who", "the key that holds the contact")))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if let Some(actor) = cx.actor(self.0) {
            cx.forget(actor);
        }
        Status::Success
    }
}

pub(crate) struct Scan {
    half_angle: Number,
    speed: Number,
    distance: Number,
}

impl Task for Scan {
    const HELP: &'static str = "sweeps the aim left and right until it is aborted";
    /// When it began, and the way that it faced then.
    type State = (Tick, [f32; 2]);

    fn load(params: &mut Params<'_>) -> Self {
        let speed = Setting::new("speed", "how fast it sweeps").in_unit("degrees a second");
        Self {
            half_angle: params.number(
                Setting::degrees("half-angle", "how far it sweeps to each side"),
                Some(70.0),
                1.0..=180.0,
            ),
            speed: params.number(speed, Some(90.0), 0.0..=1e4),
            distance: params.number(Setting::metres("distance", "how far off it aims"), Some(10.0), 0.1..=1e4),
        }
    }

    fn start(&self, state: &mut (Tick, [f32; 2]), cx: &mut Context<'_>) -> Status {
        *state = (cx.now(), Vec3::from(cx.facing()).xz().normalize_or(Vec2::X).into());
        self.update(state, cx)
    }

    fn update(&self, state: &mut (Tick, [f32; 2]), cx: &mut Context<'_>) -> Status {
        let (began, ahead) = *state;
        let ahead = Vec2::from(ahead);
        let half = cx.number(self.half_angle);
        // Out to the right, across to the left, and back.
        let phase = (cx.seconds_since(began) * cx.number(self.speed) + 3.0 * half) % (4.0 * half);
        let (sin, cos) = libm::sincosf(((phase - 2.0 * half).abs() - half).to_radians());
        let offset = (ahead * cos + ahead.perp() * sin) * cx.number(self.distance);
        cx.aim_at(Focus::Point((Vec3::from(cx.eye()) + Vec3::new(offset.x, 0.0, offset.y)).into()));
        Status::Sleeping(cx.now().plus(1))
    }
}

pub(crate) struct HasTarget;

impl Condition for HasTarget {
    const HELP: &'static str = "passes if the `target` key is set";
    const POLLED: bool = false;

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.get(Key::TARGET).is_some()
    }

    fn finding(&self, cx: &Context<'_>) -> Option<Finding> {
        Some(Finding::Key(cx.get(Key::TARGET).into()))
    }
}

pub(crate) struct Sees(Who);

impl Condition for Sees {
    const HELP: &'static str = "passes if a contact is in view";
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(CONTACT))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.actor(self.0).and_then(|actor| cx.contact(actor)).is_some_and(|contact| contact.visible)
    }

    fn finding(&self, cx: &Context<'_>) -> Option<Finding> {
        cx.describe_sight(cx.actor(self.0)?).map(Finding::Remark)
    }
}

/// It is polled, because time passes.
pub(crate) struct Lost {
    who: Who,
    seconds: Number,
}

impl Condition for Lost {
    const HELP: &'static str = "passes if a contact has been out of view for a while, or is forgotten";

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            who: params.required(CONTACT),
            seconds: params.number(
                Setting::seconds("for", "how long it must have gone unsensed"),
                Some(0.0),
                NOT_NEGATIVE,
            ),
        }
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        let contact = cx.actor(self.who).and_then(|actor| cx.contact(actor));
        contact.is_none_or(|contact| !contact.visible && contact.age >= cx.number(self.seconds))
    }

    fn finding(&self, cx: &Context<'_>) -> Option<Finding> {
        cx.describe_sight(cx.actor(self.who)?).map(Finding::Remark)
    }
}

/// It is polled, because the agent's own moves do not wake it.
pub(crate) struct Near {
    place: Place,
    of: Option<Place>,
    within: Number,
}

impl Near {
    fn distance(&self, cx: &Context<'_>) -> Option<f32> {
        let origin = self.of.map_or(Some(cx.position()), |of| cx.position_of(of))?;
        Some(Vec3::from(cx.position_of(self.place)?).distance(origin.into()))
    }
}

impl Condition for Near {
    const HELP: &'static str = "passes if a place is within a distance";

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            place: params.required(Setting::new("key", "the place to measure to")),
            of: params.place_key(Setting::new("of", "the place to measure from; the default is the agent")),
            within: params.number(Setting::metres("within", "the furthest that passes"), None, NOT_NEGATIVE),
        }
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        self.distance(cx).is_some_and(|distance| distance <= cx.number(self.within))
    }

    fn finding(&self, cx: &Context<'_>) -> Option<Finding> {
        self.distance(cx).map(Finding::Distance)
    }
}

pub(crate) struct LineOfSight(Sightline);

impl Condition for LineOfSight {
    const HELP: &'static str = "passes if nothing is between the eye and a place";
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("key", "the place to look at")))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.has_line_of_sight(self.0)
    }
}

pub(crate) struct CanSee(Sightline);

impl Condition for CanSee {
    const HELP: &'static str =
        "passes if there is a line of sight to a place in the sight cone and its radius, or to a contact in view";
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("key", "the place to look at")))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.can_see(self.0)
    }
}

pub(crate) struct HeardNoise;

impl Condition for HeardNoise {
    const HELP: &'static str = "passes while it remembers a noise";
    const POLLED: bool = false;

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.last_noise().is_some()
    }
}
