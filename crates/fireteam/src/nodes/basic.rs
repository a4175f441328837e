//! Nodes that pass time, write keys, and signal.

use super::{ANY, NOT_NEGATIVE, UNTIL_WOKEN};
use crate::node::{Argument, Context, EventId, Key, Number, Params, ScriptId, Setting, Status, Task, Tick};
use crate::{Name, Request, Value};

pub(crate) struct Wait {
    seconds: Number,
    spread: Number,
}

impl Task for Wait {
    const HELP: &'static str = "waits";
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            seconds: params.number(Setting::seconds("seconds", "how long it waits"), None, NOT_NEGATIVE),
            spread: params.number(
                Setting::seconds("spread", "the most that is added or taken off, at random"),
                Some(0.0),
                NOT_NEGATIVE,
            ),
        }
    }

    fn start(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        let spread = cx.number(self.spread);
        let extra = if spread > 0.0 { spread * (2.0 * cx.random() - 1.0) } else { 0.0 };
        *until = cx.after(cx.number(self.seconds) + extra);
        cx.sleep_until(*until)
    }

    fn update(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.sleep_until(*until)
    }
}

pub(crate) struct Hold;

impl Task for Hold {
    const HELP: &'static str = "runs until it is aborted";
    type State = ();

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn update(&self, (): &mut (), _: &mut Context<'_>) -> Status {
        UNTIL_WOKEN
    }
}

pub(crate) struct Succeed;

impl Task for Succeed {
    const HELP: &'static str = "succeeds";
    type State = ();

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn update(&self, (): &mut (), _: &mut Context<'_>) -> Status {
        Status::Success
    }
}

pub(crate) struct Fail;

impl Task for Fail {
    const HELP: &'static str = "fails";
    type State = ();

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn update(&self, (): &mut (), _: &mut Context<'_>) -> Status {
        Status::Failure("it always does")
    }
}

pub(crate) struct Chance(Number);

impl Task for Chance {
    const HELP: &'static str = "succeeds or fails at random";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.number(Setting::new("share", "how often it succeeds"), None, 0.0..=1.0))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if cx.random() < cx.number(self.0) { Status::Success } else { Status::Failure("the dice said no") }
    }
}

pub(crate) struct Cue {
    kind: Name,
    name: Name,
    waits: bool,
}

impl Task for Cue {
    const HELP: &'static str = "sends the game a cue";
    type State = u32;

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            kind: params.required(Setting::new("kind", "what sort it is, such as `sound` or `animation`")),
            name: params.required(Setting::new("name", "which one it is")),
            waits: params.switch(Setting::new("wait", "whether it waits for the game to say that the cue is over")),
        }
    }

    fn start(&self, handle: &mut u32, cx: &mut Context<'_>) -> Status {
        if !self.waits {
            cx.cue(&self.kind, &self.name);
            return Status::Success;
        }
        *handle = cx.awaited_cue(&self.kind, &self.name);
        UNTIL_WOKEN
    }

    fn update(&self, handle: &mut u32, cx: &mut Context<'_>) -> Status {
        cx.action_status(*handle)
    }

    fn abort(&self, handle: &mut u32, cx: &mut Context<'_>) {
        cx.abort_action(*handle);
    }
}

pub(crate) struct Set {
    key: Key<Value>,
    value: Argument,
}

impl Task for Set {
    const HELP: &'static str = "writes a key";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let key = params.required(Setting::new("key", "the key to write"));
        Self { key, value: params.value_for(Setting::new("to", "its new value"), key) }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.set(self.key, cx.value(self.value));
        Status::Success
    }
}

pub(crate) struct Clear(Key<Value>);

impl Task for Clear {
    const HELP: &'static str = "makes a key false, zero or unset";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("key", "the key to clear")))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.clear(self.0);
        Status::Success
    }
}

pub(crate) struct Add {
    key: Key<f32>,
    amount: Number,
    times: Number,
}

impl Task for Add {
    const HELP: &'static str = "adds to a key";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            key: params.required(Setting::new("key", "the key to add to")),
            amount: params.number(Setting::new("amount", "what is added"), None, ANY),
            times: params.number(Setting::new("times", "what the amount is multiplied by"), Some(1.0), ANY),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.add(self.key, cx.number(self.amount) * cx.number(self.times));
        Status::Success
    }
}

pub(crate) struct Mute<const IS_MUTED: bool>(EventId);

impl<const IS_MUTED: bool> Task for Mute<IS_MUTED> {
    const HELP: &'static str =
        if IS_MUTED { "switches an event off for the agent" } else { "switches an event on again" };
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("event", "the event's name")))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.set_muted(self.0, IS_MUTED);
        Status::Success
    }
}

pub(crate) struct PlayScript(ScriptId);

impl Task for PlayScript {
    const HELP: &'static str = "hands the agent over to a script";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("script", "the script's name")))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.play_script(self.0);
        UNTIL_WOKEN
    }
}

/// Asks the game for something, and lets a tick pass for it to be done.
pub(super) fn request(request: Request, done: &mut Tick, cx: &mut Context<'_>) -> Status {
    cx.request(request);
    *done = cx.now().plus(1);
    Status::Sleeping(*done)
}

pub(crate) struct ChangeTeam(Name);

impl Task for ChangeTeam {
    const HELP: &'static str = "asks the game to move the agent to another team";
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(Setting::new("team", "the game's name for the team")))
    }

    fn start(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        request(Request::Team(self.0.clone()), done, cx)
    }

    fn update(&self, done: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.sleep_until(*done)
    }
}
