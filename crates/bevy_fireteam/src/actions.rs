//! The game's own actions, as systems.

use std::collections::BTreeMap;

use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemId;
use fireteam::{Action, EventKind};

use crate::{AiError, AiEvent, Fireteam};

/// Which turn of a run a system is being given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ActionPhase {
    /// The first.
    Start,
    /// A later one.
    Update,
    /// The last of one that was cut short. Its status is ignored, and its entity may be gone.
    Abort,
}

/// What an action's system takes as its input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActionCall {
    /// The agent.
    pub entity: Entity,
    /// Its arguments.
    pub action: Action,
    /// Which turn this is.
    pub phase: ActionPhase,
    /// How many turns there have been before it.
    pub ticks: u32,
}

/// What an action's system returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ActionStatus {
    Running,
    Success,
    Failure,
}

#[derive(Resource, Default)]
pub(crate) struct Actions {
    pub(crate) systems: BTreeMap<String, SystemId<In<ActionCall>, ActionStatus>>,
}

/// An action that has no system is left to whoever reads the messages.
pub(crate) fn run(world: &mut World, mut cursor: Local<MessageCursor<AiEvent>>, mut running: Local<Vec<ActionCall>>) {
    for event in cursor.read(world.resource::<Messages<AiEvent>>()) {
        if let EventKind::ActionStarted(action) = &event.kind {
            running.push(ActionCall {
                entity: event.entity,
                action: action.clone(),
                phase: ActionPhase::Start,
                ticks: 0,
            });
        }
    }
    // This finds those that a load or a rollback has ended too.
    let ai = world.resource::<Fireteam>();
    running.iter_mut().filter(|call| !ai.is_running(call.action.id())).for_each(|call| call.phase = ActionPhase::Abort);
    // One that was aborted in the step that started it has nothing to undo.
    running.retain(|call| call.phase != ActionPhase::Abort || call.ticks > 0);
    running.retain_mut(|call| {
        let Some(system) = world.resource::<Actions>().systems.get(call.action.name()).copied() else { return false };
        let status = world.run_system_with(system, call.clone()).unwrap_or_else(|error| {
            world.write_message(AiError::logged(Some(call.entity), error));
            ActionStatus::Failure
        });
        if status != ActionStatus::Running {
            _ = world.resource_mut::<Fireteam>().finish_action(call.action.id(), status == ActionStatus::Success);
        }
        call.ticks += 1;
        std::mem::replace(&mut call.phase, ActionPhase::Update) != ActionPhase::Abort && status == ActionStatus::Running
    });
}
