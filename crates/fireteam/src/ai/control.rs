//! Scripts, and changes of brain.

use std::sync::Arc;

use fireteam_kdl::LoadError;

use super::Ai;
use super::input::Input;
use super::schedule::Work;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::tag::Tag;
use crate::behavior::{Controller, Program};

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

impl Ai {
    fn program(&self, def: u16, kind: &'static str, name: &str) -> Result<Arc<Program>, Error> {
        let library = &self.library.0;
        library
            .program(def, kind, name)
            .ok_or_else(|| Error::unknown(kind, name, library.names(kind)))?
            .map_err(refusal(kind))
    }

    /// The first script that is bound to one of these tags, unless `had` says that the agent had it already.
    pub(super) fn bound_script(
        &self,
        def: u16,
        tags: &[Tag],
        had: impl Fn(Tag) -> bool,
    ) -> Result<Option<Arc<Program>>, Error> {
        let mut bound = self.library.0.workshop.bound.iter().filter(|_| def != 0);
        let script = bound.find(|(wanted, _)| !had(*wanted) && tags.iter().any(|tag| tag.is_a(*wanted)));
        script
            .map(|(_, script)| self.program(def, "script", &self.library.0.arsenal.scripts[usize::from(*script)]))
            .transpose()
    }

    pub(super) fn reseat(&mut self, agent: ActorId, change: impl FnOnce(&mut Controller)) -> Result<(), Error> {
        let slot = self.writable_agent(agent)?;
        change(self.state.agent_mut(slot).next_controller_mut());
        self.state.wake(Work::Upkeep, slot);
        Ok(())
    }

    /// Has one of the library's scripts take over from an agent's brain in the next step, in place of any other script.
    /// A [`ScriptEnded`](crate::EventKind::ScriptEnded) follows.
    pub fn play_script(&mut self, agent: ActorId, script: &str) -> Result<(), Error> {
        self.note(Input::PlayScript(agent, script));
        let script = self.program(self.agent(agent)?.0.def, "script", script)?;
        self.reseat(agent, |controller| controller.play(Some(script)))
    }

    /// The same for a script that is made in play. `steps` is the KDL that would be between its braces, so its points are in
    /// metres with Y up. `name` is what events and errors call it.
    pub fn play_steps(&mut self, agent: ActorId, name: &str, steps: impl AsRef<[u8]>) -> Result<(), Error> {
        let steps = steps.as_ref();
        self.note(Input::PlaySteps(agent, name, steps));
        let script = self.library.0.improvise(self.agent(agent)?.0.def, name, steps).map_err(refusal("script"))?;
        self.reseat(agent, |controller| controller.play(Some(script)))
    }

    /// Aborts an agent's script in the next step, and hands back to its brain.
    pub fn stop_script(&mut self, agent: ActorId) -> Result<(), Error> {
        self.note(Input::StopScript(agent));
        self.reseat(agent, |controller| controller.play(None))
    }

    /// The name of the script that an agent is playing.
    pub fn script(&self, agent: ActorId) -> Result<Option<&str>, Error> {
        Ok(self.agent(agent)?.0.controller.script.as_ref().map(|script| script.name.as_str()))
    }

    /// Makes one of the library's `tree`s an agent's brain from the next step on. `None` goes back to its definition's. It
    /// keeps its keys and its memory.
    pub fn set_brain(&mut self, agent: ActorId, tree: Option<&str>) -> Result<(), Error> {
        self.note(Input::SetBrain(agent, tree));
        let def = self.agent(agent)?.0.def;
        let brain = tree.map(|tree| self.program(def, "tree", tree)).transpose()?;
        self.reseat(agent, |controller| controller.brain = brain)
    }

    /// Detaches an agent's brain, as while a player drives it, or attaches it again, when it starts from the top. Meanwhile
    /// it senses, plays scripts, and takes the game's orders.
    pub fn set_detached(&mut self, agent: ActorId, detached: bool) -> Result<(), Error> {
        self.note(Input::SetDetached(agent, detached));
        self.reseat(agent, |controller| controller.is_detached = detached)
    }
}
