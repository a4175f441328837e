//! A game's own action: its start and abort go out as events, and its result comes in as an input.

use std::sync::Arc;

use crate::base::id::Name;
use crate::base::time::Tick;
use crate::behavior::{AnyTask, Context, Operand, Params, Status};
use crate::host::{Action, ActionCall, ActionId, EventKind, MAX_ACTION_ARGS, Value};

#[derive(Debug)]
pub(crate) enum ActionParam {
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
pub(crate) struct ActionDef {
    pub(crate) name: Name,
    pub(crate) params: Vec<(Name, ActionParam)>,
}

/// Its one word is the serial number of the run.
pub(crate) enum GameAction {
    Declared {
        call: Arc<ActionCall>,
        operands: Vec<Operand>,
    },
    /// The kind and name of one that is waited for.
    Cue(Name, Name),
}

impl GameAction {
    pub(crate) fn load(def: &ActionDef, params: &mut Params<'_>) -> Self {
        let mut call = ActionCall { name: def.name.clone(), value_names: Vec::new(), texts: Vec::new() };
        let mut operands = Vec::new();
        for (name, param) in &def.params {
            match param {
                ActionParam::Text { default: None } => call.texts.push((name.clone(), params.required(name))),
                ActionParam::Text { default: Some(default) } => {
                    call.texts.push((name.clone(), params.optional(name).unwrap_or_else(|| default.clone())));
                }
                ActionParam::Value { default, required } => {
                    let bound = if *required { params.needed(name) } else { params.named(name) };
                    let operand = bound.and_then(|bound| params.read_operand(bound, *default));
                    operands.push(operand.unwrap_or(Operand::Literal(*default)));
                    call.value_names.push(name.clone());
                }
            }
        }
        Self::Declared { call: Arc::new(call), operands }
    }

    fn start(&self, word: usize, cx: &mut Context<'_>) {
        let brain = &mut cx.agent.brain;
        let serial = brain.actions_started.wrapping_add(1);
        brain.actions_started = serial;
        brain.actions.push((serial, None));
        brain.write(word, &serial);
        let id = ActionId { actor: cx.me(), serial };
        let (call, operands) = match self {
            Self::Declared { call, operands } => (call.clone(), operands),
            Self::Cue(kind, name) => {
                return cx.view.emit(EventKind::Cue { kind: kind.clone(), name: name.clone(), awaited: Some(id) });
            }
        };
        let mut values = [Value::Bool(false); MAX_ACTION_ARGS];
        for (value, operand) in values.iter_mut().zip(operands) {
            *value = cx.operand(*operand).given_out(cx.view.world.space);
        }
        cx.view.emit(EventKind::ActionStarted(Action { id, call, values }));
    }
}

impl AnyTask for GameAction {
    fn words(&self) -> usize {
        1
    }

    fn run(&self, fresh: bool, word: usize, cx: &mut Context<'_>) -> Status {
        if fresh {
            self.start(word, cx);
        }
        let (serial, actions): (u32, _) = (cx.agent.brain.read(word), &mut cx.agent.brain.actions);
        match actions.iter().position(|run| run.0 == serial && run.1.is_some()).and_then(|at| actions.remove(at).1) {
            Some(true) => Status::Success,
            Some(false) => Status::Failure("the game said that it failed"),
            None => Status::Sleeping(Tick::NEVER),
        }
    }

    fn stop(&self, word: usize, cx: &mut Context<'_>) {
        let (serial, actions): (u32, _) = (cx.agent.brain.read(word), &mut cx.agent.brain.actions);
        // One that the game has finished since the last think has had its end already.
        if let Some((_, None)) = actions.iter().position(|run| run.0 == serial).map(|at| actions.remove(at)) {
            cx.view.emit(EventKind::ActionAborted(ActionId { actor: cx.me(), serial }));
        }
    }
}
