//! Tasks that only pass time or signal.

use super::GameAction;
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::id::Name;
use crate::base::time::Tick;
use crate::behavior::{AnyTask, Context, Number, Params, Status, Task};

pub(super) struct Wait {
    seconds: Number,
    spread: Number,
}

impl Task for Wait {
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            seconds: params.number("seconds", None, NOT_NEGATIVE),
            spread: params.number("spread", Some(0.0), NOT_NEGATIVE),
        }
    }

    fn start(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        let spread = cx.number(self.spread);
        let extra = if spread > 0.0 { spread * (2.0 * cx.random() - 1.0) } else { 0.0 };
        *until = cx.after(cx.number(self.seconds) + extra);
        self.update(until, cx)
    }

    fn update(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.sleep_until(*until)
    }
}

macro_rules! constant_tasks {
    ($($name:ident => $status:expr;)*) => {$(
        pub(super) struct $name;

        impl Task for $name {
            type State = ();

            fn load(_: &mut Params<'_>) -> Self {
                Self
            }

            fn update(&self, (): &mut (), _: &mut Context<'_>) -> Status {
                $status
            }
        }
    )*};
}

constant_tasks! {
    Hold => Status::Sleeping(Tick::NEVER);
    Succeed => Status::Success;
    Fail => Status::Failure("it always does");
}

pub(super) fn cue(params: &mut Params<'_>) -> Box<dyn AnyTask> {
    let cue = Cue::load(params);
    if params.switch("wait") { Box::new(GameAction::Cue(cue.kind, cue.name)) } else { Box::new(cue) }
}

struct Cue {
    kind: Name,
    name: Name,
}

impl Task for Cue {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self { kind: params.required("kind"), name: params.required("name") }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.cue(&self.kind, &self.name);
        Status::Success
    }
}
