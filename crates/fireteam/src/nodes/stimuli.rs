//! Nodes that post stimuli, and read those that the agent has noticed.

use crate::node::{Condition, Context, Key, Params, Place, Setting, Status, StimulusKindId, Task};

const KIND: Setting<'_> = Setting::new("stimulus", "the name of its kind");

pub(crate) struct Post {
    kind: StimulusKindId,
    at: Option<Place>,
}

impl Task for Post {
    const HELP: &'static str = "posts a stimulus";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            kind: params.required(KIND),
            at: params.place_key(Setting::new("at", "where; the default is where the agent is")),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(position) = self.at.map_or(Some(cx.position()), |at| cx.position_of(at)) else {
            return Status::Failure("the key holds no place");
        };
        cx.post_stimulus(self.kind, position);
        Status::Success
    }
}

pub(crate) struct Locate {
    kind: StimulusKindId,
    into: Key<Option<[f32; 3]>>,
}

impl Task for Locate {
    const HELP: &'static str = "copies the position of the first stimulus of a kind that it has noticed";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            kind: params.required(KIND),
            into: params.required(Setting::new("into", "the key that is given the position")),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(position) = cx.stimulus(self.kind) else { return Status::Failure("it knows of no such stimulus") };
        cx.set(self.into, Some(position));
        Status::Success
    }
}

pub(crate) struct Dismiss(StimulusKindId);

impl Task for Dismiss {
    const HELP: &'static str = "forgets the first stimulus of a kind, and tells the squad that it has been dealt with";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(KIND))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.dismiss_stimulus(self.0);
        Status::Success
    }
}

pub(crate) struct Noticed(StimulusKindId);

impl Condition for Noticed {
    const HELP: &'static str = "passes while it knows of a stimulus of a kind";
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required(KIND))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.stimulus(self.0).is_some()
    }
}
