//! Keys, actions, scripts, and changes of brain.

use std::sync::Arc;

use fireteam_kdl::LoadError;

use super::{Ai, Command};
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::tag::Tag;
use crate::behavior::{Controller, KeyChange, Order, Program};
use crate::host::{ActionId, Value};
use crate::schedule::Work;
use crate::world::Engine;

fn refusal(field: &'static str) -> impl Fn(LoadError) -> Error {
    move |error| {
        let faults = Vec::from_iter(
            error
                .diagnostics()
                .iter()
                .map(|fault| format!("{}:{}: {}", fault.file(), fault.line().unwrap_or(1), fault.message())),
        );
        Error::invalid(field, format!("this agent cannot run it: {}", faults.join("; ")))
    }
}

fn program(engine: &Engine, def: u16, kind: &'static str, name: &str) -> Result<Arc<Program>, Error> {
    let library = &engine.library.0;
    library
        .program(def, kind, name)
        .ok_or_else(|| Error::unknown(kind, name, library.names(kind)))?
        .map_err(refusal(kind))
}

/// The first script that is bound to one of these tags, unless `had` says that the agent had that tag already.
pub(super) fn bound_script(
    engine: &Engine,
    def: u16,
    tags: &[Tag],
    had: impl Fn(Tag) -> bool,
) -> Result<Option<Arc<Program>>, Error> {
    let name = engine.library.0.bound_script(tags, had).filter(|_| def != 0);
    name.map(|name| program(engine, def, "script", name)).transpose()
}

/// Changes who is in charge of an agent, from the next step on.
pub(super) fn change_controller(
    engine: &mut Engine,
    agent: ActorId,
    change: impl FnOnce(&mut Controller),
) -> Result<(), Error> {
    change(engine.agent_mut(agent)?.next_controller_mut());
    engine.state.pages.wake(Work::Upkeep, agent.slot());
    Ok(())
}

/// Keeps an order for the next step, unless the agent will be stunned or dead. Returns whether it did.
pub(super) fn defer(engine: &mut Engine, agent: ActorId, order: Order) -> bool {
    let state = &mut engine.state;
    let own = state.pages.agent(agent.slot());
    let is_able = state.bodies[agent.slot()].alive && own.clock.now(state.tick.plus(1)) >= own.stunned_until;
    if is_able {
        state.features.behavior.defer(agent, order);
    }
    is_able
}

/// An actor that is no agent has the keys that any agent of the library publishes.
fn find_key(engine: &Engine, actor: ActorId, name: &str) -> Result<usize, Error> {
    let (agent, def) = engine.actor(actor)?;
    if agent.def == 0 {
        return def.find_key(name).filter(|at| def.keys[*at].published.is_some()).ok_or(Error::NotAnAgent(actor));
    }
    Error::find("key", name, def.blackboard().iter().map(|key| key.name.as_str()))
}

impl Ai {
    /// Writes one of an agent's blackboard keys. If that changes it, the agent thinks in the next step.
    ///
    /// A key that the agent shares changes for its whole squad. An actor that is no agent has each key that any agent publishes.
    pub fn set_key(&mut self, agent: ActorId, key: &str, value: impl Into<Value>) -> Result<(), Error> {
        let value = value.into();
        let engine = self.command(Command::SetKey(agent, key, value))?;
        let at = find_key(engine, agent, key)?;
        let value = value.taken_in(&engine.space)?;
        if let Value::Actor(Some(other)) = value {
            engine.body(other)?;
        }
        let Engine { state, library, .. } = engine;
        let slot = agent.slot();
        let def = &library.0.agents[usize::from(state.pages.agent(slot).def)];
        let held = &mut state.pages.agent_mut(slot).brain.board[at];
        if !value.same_type(held) {
            return Err(Error::invalid(
                "value",
                format!("the key `{key}` has type {}, not {}", held.type_name(), value.type_name()),
            ));
        }
        if std::mem::replace(held, value) == value {
            return Ok(());
        }
        state.pages.wake(Work::Think, slot);
        if def.keys[at].is_squads {
            state.change_squad_key(slot, at as u16, KeyChange::Set(value), &library.0);
        }
        if def.keys[at].published.is_some() {
            state.publish_attributes(slot, &library.0);
        }
        Ok(())
    }

    /// What one of an agent's blackboard keys holds.
    pub fn key(&self, agent: ActorId, key: &str) -> Result<Value, Error> {
        let at = find_key(self.engine(), agent, key)?;
        Ok(self.engine().actor(agent)?.0.brain.board[at].given_out(&self.engine().space))
    }

    /// The labels of the `state` branches that an agent is in, outermost first: `combat`, then `aiming`, say.
    pub fn states(&self, agent: ActorId) -> Result<impl Iterator<Item = &str>, Error> {
        self.engine().agent(agent).map(|(agent, def)| agent.states(def))
    }

    /// What an agent's `target` key holds.
    pub fn target(&self, agent: ActorId) -> Result<Option<ActorId>, Error> {
        Ok(self.engine().agent(agent)?.0.target())
    }

    /// Whether an action is still waiting for its result.
    pub fn is_running(&self, action: ActionId) -> bool {
        self.engine().actor(action.actor).is_ok_and(|(agent, _)| agent.brain.actions.contains(&(action.serial, None)))
    }

    /// Gives the result of an action that an [`ActionStarted`](crate::EventKind::ActionStarted) asked for.
    ///
    /// Returns false, and does nothing, if the action is already over: a result may cross with an abort.
    pub fn finish_action(&mut self, action: ActionId, success: bool) -> Result<bool, Error> {
        let engine = self.command(Command::FinishAction(action, success))?;
        let Ok(slot) = engine.slot(action.actor) else { return Ok(false) };
        let mut running = engine.state.pages.agent_mut(slot).brain.actions.iter_mut();
        let Some((_, result)) = running.find(|run| **run == (action.serial, None)) else { return Ok(false) };
        *result = Some(success);
        engine.state.pages.wake(Work::Think, slot);
        Ok(true)
    }

    /// Has one of the library's scripts take over from an agent's brain in the next step, in place of any other script.
    /// A [`ScriptEnded`](crate::EventKind::ScriptEnded) follows.
    pub fn play_script(&mut self, agent: ActorId, script: &str) -> Result<(), Error> {
        let engine = self.command(Command::PlayScript(agent, script))?;
        let script = program(engine, engine.agent(agent)?.0.def, "script", script)?;
        change_controller(engine, agent, |controller| controller.play(Some(script)))
    }

    /// Plays a script that is made in play, as [`play_script`](Self::play_script) does.
    /// `steps` is the KDL that would be between its braces, so its points are in
    /// metres with Y up. `name` is what events and errors call it.
    pub fn play_steps(&mut self, agent: ActorId, name: &str, steps: impl AsRef<[u8]>) -> Result<(), Error> {
        let steps = steps.as_ref();
        let engine = self.command(Command::PlaySteps(agent, name, steps))?;
        let script =
            engine.library.0.script_from_steps(engine.agent(agent)?.0.def, name, steps).map_err(refusal("script"))?;
        change_controller(engine, agent, |controller| controller.play(Some(script)))
    }

    /// Aborts an agent's script in the next step, and hands back to its brain.
    pub fn stop_script(&mut self, agent: ActorId) -> Result<(), Error> {
        change_controller(self.command(Command::StopScript(agent))?, agent, |controller| controller.play(None))
    }

    /// The name of the script that an agent is playing.
    pub fn script(&self, agent: ActorId) -> Result<Option<&str>, Error> {
        Ok(self.engine().agent(agent)?.0.controller.script.as_ref().map(|script| script.name.as_str()))
    }

    /// Makes one of the library's `tree`s an agent's brain from the next step on. `None` goes back to its definition's. It
    /// keeps its keys and its memory.
    pub fn set_brain(&mut self, agent: ActorId, tree: Option<&str>) -> Result<(), Error> {
        let engine = self.command(Command::SetBrain(agent, tree))?;
        let def = engine.agent(agent)?.0.def;
        let brain = tree.map(|tree| program(engine, def, "tree", tree)).transpose()?;
        change_controller(engine, agent, |controller| controller.brain = brain)
    }

    /// Detaches an agent's brain, as while a player drives it, or attaches it again, when it starts from the top. Meanwhile
    /// it senses, plays scripts, and takes the game's orders.
    pub fn set_detached(&mut self, agent: ActorId, detached: bool) -> Result<(), Error> {
        let engine = self.command(Command::SetDetached(agent, detached))?;
        change_controller(engine, agent, |controller| controller.is_detached = detached)
    }
}
