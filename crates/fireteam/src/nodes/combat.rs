//! Nodes that aim, fire and apply effects.

use super::{ANY, UNTIL_WOKEN};
use crate::node::{Ability, Condition, Context, Effect, Number, Params, Place, Setting, Status, Tag, Task, Who};
use crate::{Focus, Value};

/// The highest level of an effect.
const MAX_LEVEL: f32 = 1000.0;

const ABILITY: Setting<'_> = Setting::new("ability", "the tag of the abilities");
const EFFECT: Setting<'_> = Setting::new("effect", "the effect's name");

fn level(params: &mut Params<'_>) -> Number {
    params.number(Setting::new("level", "how many times over the effect's changes apply"), Some(1.0), 0.0..=MAX_LEVEL)
}

/// Aims at a place, and returns how to wait. `is_blind` is whether a hidden contact's last known place may be fired at.
fn aim(place: Place, is_blind: bool, cx: &mut Context<'_>) -> Status {
    let focus = if is_blind { cx.blind_focus_on(place) } else { cx.focus_on(place) };
    let Some(focus) = focus else { return Status::Failure("the key holds no contact or position") };
    cx.aim_at(focus);
    // The moves of an actor who is not in view wake no brain.
    let follows_actor = matches!((focus, cx.resolve(place)), (Focus::Point(_), Value::Actor(_)));
    if follows_actor || place.is_player() { Status::Running } else { UNTIL_WOKEN }
}

pub(crate) struct AimAt {
    place: Place,
    is_blind: bool,
}

impl Task for AimAt {
    const HELP: &'static str = "aims at a contact or a position until it is aborted";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            place: params.required(Setting::new("key", "what to aim at")),
            is_blind: params
                .switch(Setting::new("blind", "whether it may fire at where a hidden contact was last known to be")),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        aim(self.place, self.is_blind, cx)
    }
}

pub(crate) struct Rest;

impl Task for Rest {
    const HELP: &'static str = "turns the aim back to the mount's facing";
    type State = ();

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.is_at_rest() {
            return Status::Success;
        }
        cx.aim_at(Focus::Rest);
        UNTIL_WOKEN
    }
}

pub(crate) struct Fire {
    ability: Ability,
    at: Option<Place>,
}

impl Fire {
    /// Keeps the aim on any place of its own, and says how the ability stands.
    fn follow(&self, cx: &mut Context<'_>) -> Status {
        match (cx.activation(), self.at) {
            (Status::Sleeping(_), Some(at)) => aim(at, true, cx),
            (status, _) => status,
        }
    }
}

impl Task for Fire {
    const HELP: &'static str = "runs an ability to its end, once one is ready";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let at = Setting::new("at", "what it aims at; for a hidden contact, that is where it was last known to be");
        Self { ability: params.required(ABILITY), at: params.place_key(at) }
    }

    fn start(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.activate(self.ability.tag());
        self.follow(cx)
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        self.follow(cx)
    }
}

/// Its tags are in the order that they are tried.
pub(crate) struct KeepFiring(Vec<Ability>);

impl Task for KeepFiring {
    const HELP: &'static str = "fires whenever the aim is on its focus, until it is aborted";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        if !params.switch(Setting::new("if-armed", "whether an agent with no ability may have this node")) {
            params.require_weapon();
        }
        let first = params
            .optional(Setting::new("ability", "the tag of the abilities; the default is the wielded one, or else any"));
        let more = params.rest(Setting::new("tags", "other tags, of which it takes the first that can fire"));
        Self(first.into_iter().chain(more).collect())
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.abilities().next().is_none() {
            return UNTIL_WOKEN;
        }
        if !cx.is_aligned() || matches!(cx.activation(), Status::Sleeping(_)) {
            return Status::Running;
        }
        let ready = match cx.wielded() {
            _ if !self.0.is_empty() => self.0.iter().map(|ability| ability.tag()).find(|tag| cx.can_activate(*tag)),
            Some(tag) => cx.can_activate(tag).then_some(tag),
            None => cx.abilities().find(|tag| cx.can_activate(*tag)),
        };
        if let Some(tag) = ready {
            cx.activate(tag);
        }
        Status::Running
    }
}

pub(crate) struct Reload(Ability);

impl Task for Reload {
    const HELP: &'static str = "fills magazines, and waits for that";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(ABILITY))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.reload(self.0.tag()) { UNTIL_WOKEN } else { Status::Success }
    }
}

pub(crate) struct ChangeWeapon(Ability);

impl Task for ChangeWeapon {
    const HELP: &'static str = "has the agent fight with the abilities that have a tag";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(ABILITY))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.wield(self.0.tag());
        Status::Success
    }
}

pub(crate) struct ApplyEffect {
    effect: Effect,
    level: Number,
    seconds: Option<Number>,
}

impl Task for ApplyEffect {
    const HELP: &'static str = "starts an effect on the agent";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let seconds = Setting::seconds("seconds", "how long it lasts; the default is the effect's own time");
        Self { effect: params.required(EFFECT), level: level(params), seconds: params.optional_number(seconds, ANY) }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.apply_effect(self.effect, cx.number(self.level), self.seconds.map(|seconds| cx.number(seconds)));
        Status::Success
    }
}

pub(crate) struct HoldEffect {
    effect: Effect,
    level: Number,
}

impl Task for HoldEffect {
    const HELP: &'static str = "keeps an effect on the agent until it is aborted";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self { effect: params.required(EFFECT), level: level(params) }
    }

    fn start(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.hold_effect(self.effect, cx.number(self.level));
        UNTIL_WOKEN
    }

    fn update(&self, (): &mut (), _: &mut Context<'_>) -> Status {
        UNTIL_WOKEN
    }
}

pub(crate) struct RemoveEffect(Effect);

impl Task for RemoveEffect {
    const HELP: &'static str = "ends an effect that was applied";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(EFFECT))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.remove_effect(self.0);
        Status::Success
    }
}

pub(crate) struct HasTag(Tag);

impl Condition for HasTag {
    const HELP: &'static str = "passes if the agent has a tag, or one under it";
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("tag", "the tag to look for")))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.has_tag(self.0)
    }
}

pub(crate) struct Aligned;

impl Condition for Aligned {
    const HELP: &'static str = "passes if the aim is on its focus, and that is in view";
    const POLLED: bool = false;

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.is_aligned()
    }
}

/// It is polled, because range depends on the agent's own moves.
pub(crate) struct CanFire(Ability);

impl Condition for CanFire {
    const HELP: &'static str = "passes if an ability could start now";

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(ABILITY))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.can_activate(self.0.tag())
    }
}

/// It is polled, because range depends on the agent's own moves.
pub(crate) struct CanHit(Who);

impl Condition for CanHit {
    const HELP: &'static str = "passes if an ability could hit a contact where that is";

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("key", "the key that holds the contact")))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.actor(self.0).is_some_and(|actor| cx.can_hit(actor))
    }
}
