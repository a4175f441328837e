//! Tasks that scripts and machines are mostly made of, though any tree can use them.

use super::moving::{GAITS, check_moves};
use super::weapons::{ability_tag, focus_of, referent};
use crate::base::id::Name;
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::behavior::{Context, Number, Params, Referent, Status, Task};
use crate::host::{EventKind, Request};
use crate::movement::Gait;

/// The seconds that the game has to begin a jump. One that has no jumping need not say so.
const TAKE_OFF: f32 = 0.25;

/// The next argument, as one of the library's events.
pub(crate) fn event(params: &mut Params<'_>) -> u16 {
    let (scope, names) = (params.scope, params.scope.arsenal.events.iter().map(Name::as_str));
    params.needed("event").and_then(|(entry, _)| entry.position(scope.report, "event", names)).unwrap_or(0) as u16
}

pub(super) struct Mute<const IS_MUTED: bool>(u16);

impl<const IS_MUTED: bool> Task for Mute<IS_MUTED> {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(event(params))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.agent.mute(self.0, IS_MUTED);
        Status::Success
    }
}

pub(super) struct Chance(Number);

impl Task for Chance {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.number("share", None, 0.0..=1.0))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.random() < cx.number(self.0) { Status::Success } else { Status::Failure("the dice said no") }
    }
}

pub(super) struct PlayScript(u16);

impl Task for PlayScript {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let (scope, names) = (params.scope, params.scope.arsenal.scripts.iter().map(Name::as_str));
        let script = params.needed("script").and_then(|(entry, _)| entry.position(scope.report, "script", names));
        scope.mentions.borrow_mut().scripts.extend(script.map(|script| script as u16));
        Self(script.unwrap_or(0) as u16)
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.next_script = Some(self.0);
        Status::Sleeping(Tick::NEVER)
    }
}

/// Asks the game for something, and lets a tick pass for it to be done.
fn request(request: Request, done: &mut Tick, cx: &mut Context<'_>) -> Status {
    cx.view.emit(EventKind::Requested(request));
    *done = cx.now().plus(1);
    Status::Sleeping(*done)
}

pub(super) struct Teleport(Referent);

impl Task for Teleport {
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self(referent(params))
    }

    fn start(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        let Some((_, place)) = focus_of(self.0, cx) else { return Status::Failure("the key holds nowhere to go") };
        request(Request::Teleport(cx.view.world.space.point_out(place)), done, cx)
    }

    fn update(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.sleep_until(*done)
    }
}

pub(super) struct ChangeTeam(Name);

impl Task for ChangeTeam {
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("team"))
    }

    fn start(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        request(Request::Team(self.0.clone()), done, cx)
    }

    fn update(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.sleep_until(*done)
    }
}

pub(super) struct Jump;

impl Task for Jump {
    /// When it stops waiting to leave the ground.
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        check_moves(params);
        Self
    }

    fn start(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.view.emit(EventKind::Requested(Request::Jump));
        *until = cx.after(TAKE_OFF).plus(1);
        Status::Sleeping(*until)
    }

    fn update(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        if cx.is_airborne() { Status::Sleeping(Tick::NEVER) } else { cx.sleep_until(*until) }
    }
}

pub(super) struct ChangeWeapon(Tag);

impl Task for ChangeWeapon {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(ability_tag(params))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.agent.wielded.replace(self.0) != Some(self.0) {
            cx.view.emit(EventKind::WeaponChanged { tag: cx.arsenal.tags.shared_name(self.0) });
        }
        Status::Success
    }
}

/// Fires whenever the aim is on its focus.
pub(super) struct KeepFiring(Option<Tag>);

impl Task for KeepFiring {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let is_optional = params.fields.flag_or("if-armed", false);
        if params.scope.abilities.is_empty() && !params.scope.detached && !is_optional {
            params.error("this agent has nothing to shoot with: give it an `ability`");
        }
        Self(params.fields.node.prop("ability").map(|_| ability_tag(params)))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.def.weapon.abilities.is_empty() {
            return Status::Sleeping(Tick::NEVER);
        }
        let is_free = cx.is_aligned() && !matches!(cx.activation(), Status::Sleeping(_));
        let tags = cx.def.weapon.abilities.iter().map(|ability| ability.tag);
        let wanted = self.0.or(cx.agent.wielded);
        if let Some(tag) =
            wanted.into_iter().chain(tags.filter(|_| wanted.is_none())).find(|tag| is_free && cx.can_activate(*tag))
        {
            cx.activate(tag);
        }
        Status::Running
    }
}

/// Sets the gait of moves that name none.
pub(super) struct KeepGait(Gait);

impl Task for KeepGait {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        check_moves(params);
        Self(params.needed("gait").and_then(|(entry, _)| entry.choice(params.scope.report, &GAITS)).unwrap_or_default())
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.agent.mover.usual_gait = Some(self.0);
        Status::Sleeping(Tick::NEVER)
    }

    fn abort(&self, (): &mut (), cx: &mut Context<'_>) {
        cx.agent.mover.usual_gait = None;
    }
}
