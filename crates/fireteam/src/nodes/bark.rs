//! The node that speaks.

use super::{ANY, NOT_NEGATIVE};
use crate::Name;
use crate::node::{Bark, Context, Number, Params, Setting, Status, Task};

pub(crate) struct Say {
    line: Name,
    answer: Option<Name>,
    priority: Number,
    length: Number,
    wait: Number,
    gap: Number,
}

impl Task for Say {
    const HELP: &'static str = "says a line when its friends are quiet, as a cue of kind `bark`; it succeeds at once";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let usual = Bark::new(Name::default());
        Self {
            line: params.required(Setting::new("line", "the name of the cue")),
            answer: params.optional(Setting::new("answer", "what the nearest squadmate then says")),
            priority: params.number(
                Setting::new("priority", "of those that are waiting, the highest is said first"),
                Some(usual.priority),
                ANY,
            ),
            length: params.number(
                Setting::seconds("length", "how long it takes to say"),
                Some(usual.length),
                NOT_NEGATIVE,
            ),
            wait: params.number(
                Setting::seconds("wait", "how long it waits for its turn before it is dropped"),
                Some(usual.wait),
                NOT_NEGATIVE,
            ),
            gap: params.number(
                Setting::seconds("gap", "how long before anyone near says it again"),
                Some(usual.gap),
                NOT_NEGATIVE,
            ),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let mut bark = Bark::new(self.line.clone());
        bark.answer.clone_from(&self.answer);
        bark.priority = cx.number(self.priority);
        bark.length = cx.number(self.length);
        bark.wait = cx.number(self.wait);
        bark.gap = cx.number(self.gap);
        cx.bark(bark);
        Status::Success
    }
}
