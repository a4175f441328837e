//! Tasks that choose among contacts.

use crate::base::attribute::NOT_NEGATIVE;
use crate::base::id::ActorId;
use crate::base::math::{LARGEST, Vec3};
use crate::behavior::{Context, Key, Number, Params, Status, Task};
use crate::host::Relation;
use crate::perception::Contact;

pub(super) struct PickTarget {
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
    fn judge(&self, contact: &Contact, cx: &Context<'_>) -> (Prospect, f32) {
        let distance = Vec3::from(cx.position()).distance(contact.position.into());
        let is_attacker = cx.agent.memory.contact(contact.actor).is_some_and(|record| cx.now() < record.attacker_until);
        let prospect = match contact.visible {
            true if distance <= cx.number(self.within) && cx.can_hit(contact.actor) => Prospect::Shootable,
            _ if is_attacker => Prospect::Attacker,
            true => Prospect::Visible,
            false => Prospect::Remembered,
        };
        (prospect, distance)
    }

    /// Whether `loyal` keeps a target that cannot be hit. It does not while someone else is hurting the agent.
    fn is_loyal_to(&self, target: &Contact, cx: &Context<'_>) -> bool {
        let mut others = cx.agent.memory.contacts().filter(|record| record.actor != target.actor);
        self.is_loyal && target.visible && !others.any(|record| cx.now() < record.attacker_until)
    }

    fn choose(&self, cx: &Context<'_>) -> Option<ActorId> {
        let is_enemy = |contact: &Contact| self.takes_anyone || contact.relation == Relation::Enemy;
        let held = cx.get(self.into).and_then(|actor| cx.contact(actor)).filter(is_enemy).map(|contact| {
            // One that has only just slipped behind something may be about to come out again. One that was only
            // glimpsed earns no wait, or a runner behind a fence would hold the aim for good.
            let patience = cx.number(self.patience);
            let excused = !contact.visible && contact.age < patience && contact.seen_for >= 2.0 * patience;
            (
                if excused || self.is_loyal_to(&contact, cx) {
                    Prospect::Shootable
                } else {
                    self.judge(&contact, cx).0
                },
                contact.actor,
            )
        });
        if let Some((Prospect::Shootable, actor)) = held {
            return Some(actor);
        }
        let judged = cx.contacts().filter(is_enemy).map(|contact| (self.judge(&contact, cx), contact.actor));
        let ((best, _), actor) =
            judged.min_by_key(|((prospect, distance), actor)| (*prospect, distance.to_bits(), *actor))?;
        Some(held.filter(|(prospect, _)| *prospect <= best).map_or(actor, |(_, held)| held))
    }
}

impl Task for PickTarget {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            into: params.actor_key("into"),
            within: params.number("within", Some(LARGEST), NOT_NEGATIVE),
            patience: params.number("patience", Some(0.5), NOT_NEGATIVE),
            is_loyal: params.switch("loyal"),
            takes_anyone: params.switch("anyone"),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let target = self.choose(cx);
        cx.set(self.into, target);
        if target.is_some() { Status::Success } else { Status::Failure("it knows of no enemy") }
    }
}

pub(super) struct Locate {
    who: Key<Option<ActorId>>,
    into: Key<Option<[f32; 3]>>,
    up: Number,
}

impl Task for Locate {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            who: params.required("who"),
            into: params.required("into"),
            up: params.number("up", Some(0.0), -1e4..=1e4),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(contact) = cx.get(self.who).and_then(|actor| cx.contact(actor)) else {
            return Status::Failure("that is not a contact");
        };
        cx.set(self.into, Some((Vec3::from(contact.position) + Vec3::Y * cx.number(self.up)).into()));
        Status::Success
    }
}

pub(super) struct LocateNoise(Key<Option<[f32; 3]>>);

impl Task for LocateNoise {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("into"))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(position) = cx.last_noise() else { return Status::Failure("it has heard nothing") };
        cx.set(self.0, Some(position));
        Status::Success
    }
}

pub(super) struct LocateSelf {
    into: Key<Option<[f32; 3]>>,
    ahead: Number,
}

impl Task for LocateSelf {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self { into: params.required("into"), ahead: params.number("ahead", Some(0.0), -1e4..=1e4) }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let place = Vec3::from(cx.position()) + Vec3::from(cx.facing()) * cx.number(self.ahead);
        cx.set(self.into, Some(place.into()));
        Status::Success
    }
}

pub(super) struct Forget(Key<Option<ActorId>>);

impl Task for Forget {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("who"))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.get(self.0).into_iter().for_each(|actor| cx.forget(actor));
        Status::Success
    }
}
