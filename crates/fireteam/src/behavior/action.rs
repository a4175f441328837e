//! A game's own action: its start and abort go out as events, and its result comes in as a command.

use std::sync::Arc;

use super::{AnyTask, Argument, Context, Params, Status};
use crate::base::attribute::Operand;
use crate::base::id::Name;
use crate::host::{Action, ActionCall, EventKind, MAX_ACTION_ARGS, Value};

#[derive(Debug)]
pub(super) enum ActionParam {
    Text {
        default: Option<Name>,
    },
    /// The default gives the type even where it may not be used.
    Value {
        default: Value,
        required: bool,
    },
}

#[derive(Debug)]
pub(super) struct ActionDef {
    pub(super) name: Name,
    pub(super) params: Vec<(Name, ActionParam)>,
}

/// One use of an `action`. Its one word is the serial number of the run.
pub(super) struct GameAction {
    call: Arc<ActionCall>,
    arguments: Vec<Argument>,
}

impl GameAction {
    pub(super) fn load(def: &ActionDef, params: &mut Params<'_>) -> Self {
        let mut call = ActionCall { name: def.name.clone(), value_names: Vec::new(), texts: Vec::new() };
        let mut arguments = Vec::new();
        for (name, param) in &def.params {
            match param {
                ActionParam::Text { default: None } => call.texts.push((name.clone(), params.required(name))),
                ActionParam::Text { default: Some(default) } => {
                    call.texts.push((name.clone(), params.optional(name).unwrap_or_else(|| default.clone())));
                }
                ActionParam::Value { default, required } => {
                    let bound = if *required { params.needed(name.into()) } else { params.named(name.into()) };
                    let argument = bound.and_then(|bound| params.read_argument(bound, *default));
                    arguments.push(
                        argument
                            .unwrap_or(Argument { source: Operand::Literal(*default), holds: default.value_type() }),
                    );
                    call.value_names.push(name.clone());
                }
            }
        }
        Self { call: Arc::new(call), arguments }
    }

    fn start(&self, cx: &mut Context<'_>) -> u32 {
        let id = cx.start_action();
        let mut values = [Value::Bool(false); MAX_ACTION_ARGS];
        for (value, argument) in values.iter_mut().zip(&self.arguments) {
            *value = cx.value(*argument).given_out(cx.view.world.space);
        }
        cx.view.emit(EventKind::ActionStarted(Action { id, call: self.call.clone(), values }));
        id.serial
    }
}

impl AnyTask for GameAction {
    fn words(&self) -> usize {
        1
    }

    fn run(&self, fresh: bool, word: usize, cx: &mut Context<'_>) -> Status {
        if fresh {
            let serial = self.start(cx);
            cx.agent.brain.write(word, &serial);
        }
        cx.action_status(cx.agent.brain.read(word))
    }

    fn stop(&self, word: usize, cx: &mut Context<'_>) {
        cx.abort_action(cx.agent.brain.read(word));
    }
}
