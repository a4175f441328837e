//! Conditions on what the agent knows and has.

use super::weapons::{ability_tag, focus_of, optional_place_key, referent};
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::id::ActorId;
use crate::base::tag::Tag;
use crate::behavior::{Condition, Context, Finding, Key, Number, Params, Referent};
use crate::host::Value;

pub(super) struct HasTarget;

impl Condition for HasTarget {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        params.key = Some(Key::TARGET.slot);
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.get(Key::TARGET).is_some()
    }
}

pub(super) struct HasTag(Tag);

impl Condition for HasTag {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("tag"))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.has_tag(self.0)
    }
}

pub(super) struct Sees(Key<Option<ActorId>>);

impl Condition for Sees {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("key"))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.get(self.0).and_then(|actor| cx.contact(actor)).is_some_and(|contact| contact.visible)
    }

    fn finding(&self, cx: &Context<'_>) -> Option<Finding> {
        sight_of(cx.get(self.0)?, cx)
    }
}

fn sight_of(actor: ActorId, cx: &Context<'_>) -> Option<Finding> {
    Some(Finding::Remark(cx.agent.memory.contact(actor)?.sight.describe()))
}

/// One of the tree's sightlines.
pub(super) struct InLine<const IN_CONE: bool> {
    to: Referent,
    bit: u32,
}

impl<const IN_CONE: bool> Condition for InLine<IN_CONE> {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        let (to, scope) = (referent(params), params.scope);
        let lines = &mut scope.mentions.borrow_mut().sightlines;
        let at = lines.iter().position(|known| *known == to).unwrap_or_else(|| {
            lines.push(to);
            lines.len() - 1
        });
        if !scope.sees && !scope.detached {
            params.error("this agent cannot see: give it a `sight` section");
        }
        let bit = 1u32.checked_shl(at as u32).unwrap_or_else(|| {
            params.error("a brain can ask for a line of sight to at most 32 different things");
            0
        });
        params.sightline = Some(at as u8);
        Self { to, bit }
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        let (clear, in_cone) = cx.agent.brain.sightlines;
        let is_set = !matches!(self.to.value(cx.agent, &cx.view), Value::Actor(None) | Value::Position(None));
        is_set && self.bit & if IN_CONE { in_cone } else { clear } != 0
    }
}

/// Polled, because the agent's own moves are no news to it.
pub(super) struct Near {
    key: Referent,
    of: Option<Key<Value>>,
    within: Number,
}

impl Condition for Near {
    fn load(params: &mut Params<'_>) -> Self {
        Self {
            key: referent(params),
            of: optional_place_key(params, "of"),
            within: params.number("within", None, NOT_NEGATIVE),
        }
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        self.distance(cx).is_some_and(|distance| distance <= cx.number(self.within))
    }

    fn finding(&self, cx: &Context<'_>) -> Option<Finding> {
        self.distance(cx).map(Finding::Distance)
    }
}

impl Near {
    fn distance(&self, cx: &Context<'_>) -> Option<f32> {
        let origin = self.of.map_or(Some(cx.position().into()), |of| Some(focus_of(Referent::Key(of.slot), cx)?.1));
        Some(focus_of(self.key, cx)?.1.distance(origin?))
    }
}

/// Polled, because time passes.
pub(super) struct Lost(Key<Option<ActorId>>, Number);

impl Condition for Lost {
    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("key"), params.number("for", Some(0.0), NOT_NEGATIVE))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.get(self.0)
            .and_then(|actor| cx.contact(actor))
            .is_none_or(|contact| !contact.visible && contact.age >= cx.number(self.1))
    }

    fn finding(&self, cx: &Context<'_>) -> Option<Finding> {
        sight_of(cx.get(self.0)?, cx)
    }
}

pub(super) struct HeardNoise;

impl Condition for HeardNoise {
    const POLLED: bool = false;

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.last_noise().is_some()
    }
}

pub(super) struct Aligned;

impl Condition for Aligned {
    const POLLED: bool = false;

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.is_aligned()
    }
}

/// Polled, because range depends on the agent's own moves.
pub(super) struct CanFire(Tag);

impl Condition for CanFire {
    fn load(params: &mut Params<'_>) -> Self {
        Self(ability_tag(params))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.can_activate(self.0)
    }
}

/// Polled, because range depends on the agent's own moves.
pub(super) struct CanHit(Key<Option<ActorId>>);

impl Condition for CanHit {
    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("key"))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.get(self.0).is_some_and(|actor| cx.can_hit(actor))
    }
}
