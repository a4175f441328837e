//! Tasks that aim, fire and apply effects.

use fireteam_kdl::Fact;

use crate::base::attribute::ANY;
use crate::base::math::Vec3;
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::behavior::{Context, Key, Number, Params, Referent, Status, Task, find_tag};
use crate::combat::{Effect, Focus, MAX_LEVEL};
use crate::host::Value;

const UNTIL_NEWS: Status = Status::Sleeping(Tick::NEVER);

/// A key that holds an actor or a position, or `player`, or three numbers.
pub(super) fn referent(params: &mut Params<'_>) -> Referent {
    params.fields.note("key", || Fact::Takes("an actor or position key, `player`, or `X Y Z`".into()));
    let Some(bound @ (entry, frame)) = params.needed("key") else { return Referent::Key(0) };
    if let fireteam_kdl::Value::Number(_) = entry.value {
        let rest = [(); 2].map(|()| {
            params.fields.arg("three numbers: x y z").and_then(|entry| params.bind(entry)).map(|(entry, _)| entry)
        });
        return Referent::Point(
            [Some(entry), rest[0], rest[1]]
                .map(|entry| entry.and_then(|entry| entry.number(params.scope.report, ANY)).unwrap_or(0.0)),
        );
    }
    if entry.as_text() == Some("player") && params.visible_keys(frame).all(|(name, _)| name != "player") {
        return Referent::Player;
    }
    Referent::Key(params.read_key(bound, "actor or position", is_place).unwrap_or(0))
}

pub(super) fn optional_place_key(params: &mut Params<'_>, name: &str) -> Option<Key<Value>> {
    params.fields.note(name, || Fact::Takes("an actor or position key".into()));
    params.named(name).and_then(|bound| params.read_key(bound, "actor or position", is_place)).map(Key::new)
}

fn is_place(value: Value) -> bool {
    matches!(value, Value::Actor(_) | Value::Position(_))
}

/// What that stands for, as something to aim at, and where that is.
pub(super) fn focus_of(referent: Referent, cx: &Context<'_>) -> Option<(Focus, Vec3)> {
    match referent.value(cx.agent, &cx.view) {
        Value::Actor(Some(actor)) if referent == Referent::Player => {
            let body = cx.view.world.living(actor)?;
            let is_seen = cx.contact(actor).is_some_and(|contact| contact.visible);
            Some((
                if is_seen {
                    Focus::Actor(actor)
                } else {
                    Focus::Point(body.above_feet(0.7 * body.shape.height).into())
                },
                body.position,
            ))
        }
        Value::Actor(Some(actor)) => Some((Focus::Actor(actor), cx.contact(actor)?.position.into())),
        Value::Position(Some(point)) => Some((Focus::Point(point), point.into())),
        _ => None,
    }
}

/// A tag that one of the agent's abilities has.
pub(super) fn ability_tag(params: &mut Params<'_>) -> Tag {
    let scope = params.scope;
    let Some((entry, _)) = params.needed("ability") else { return Tag::default() };
    let Some(tag) = find_tag(entry, scope.arsenal, scope.report) else { return Tag::default() };
    if !scope.detached && !scope.abilities.iter().any(|ability| ability.tag.is_a(tag)) {
        let (name, known) =
            (scope.arsenal.tags.name(tag), scope.abilities.iter().map(|ability| scope.arsenal.tags.name(ability.tag)));
        scope.report.error(
            &entry.place,
            format!("no ability of this agent has the tag `{name}`{}", fireteam_kdl::hint(name, known)),
        );
    }
    tag
}

pub(super) struct AimAt(Referent);

impl Task for AimAt {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(referent(params))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some((focus, _)) = focus_of(self.0, cx) else {
            return Status::Failure("the key holds no contact or position");
        };
        cx.aim_at(focus);
        if self.0 == Referent::Player { Status::Running } else { UNTIL_NEWS }
    }
}

pub(super) struct Rest;

impl Task for Rest {
    type State = ();

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.is_at_rest() {
            return Status::Success;
        }
        cx.aim_at(Focus::Rest);
        UNTIL_NEWS
    }
}

pub(super) struct Fire(Tag);

impl Task for Fire {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(ability_tag(params))
    }

    fn start(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.activate(self.0);
        cx.activation()
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.activation()
    }
}

pub(super) struct Reload(Tag);

impl Task for Reload {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(ability_tag(params))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.reload(self.0) { UNTIL_NEWS } else { Status::Success }
    }
}

pub(super) struct ApplyEffect {
    effect: Effect,
    level: Number,
    seconds: Option<Number>,
}

impl Task for ApplyEffect {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let HoldEffect { effect, level } = HoldEffect::load(params);
        Self { effect, level, seconds: params.optional_number("seconds", ANY) }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.apply_effect(self.effect, cx.number(self.level), self.seconds.map(|seconds| cx.number(seconds)));
        Status::Success
    }
}

pub(super) struct HoldEffect {
    effect: Effect,
    level: Number,
}

impl Task for HoldEffect {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self { effect: params.required("effect"), level: params.number("level", Some(1.0), 0.0..=MAX_LEVEL) }
    }

    fn start(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.hold_effect(self.effect, cx.number(self.level));
        UNTIL_NEWS
    }

    fn update(&self, (): &mut (), _: &mut Context<'_>) -> Status {
        UNTIL_NEWS
    }
}

pub(super) struct RemoveEffect(Effect);

impl Task for RemoveEffect {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("effect"))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.remove_effect(self.0);
        Status::Success
    }
}
