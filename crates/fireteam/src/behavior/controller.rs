//! Who is in charge of a body: its own brain, another, a script, or nobody.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Agent, AgentDef, Context, Tree};
use crate::base::id::Name;
use crate::host::{EventKind, ScriptResult};

/// A script or a tree, compiled for one kind of agent.
#[derive(Serialize, Deserialize)]
pub(crate) struct Program {
    pub(crate) name: Name,
    /// Loading a save compiles it again.
    #[serde(skip)]
    pub(crate) tree: Tree,
    /// Of all that its running nodes depend on.
    pub(crate) hash: u64,
    /// The text of one that was made in play.
    pub(crate) steps: Option<String>,
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Controller {
    /// In place of its definition's.
    pub(crate) brain: Option<Arc<Program>>,
    pub(crate) is_detached: bool,
    /// This outranks both.
    pub(crate) script: Option<Arc<Program>>,
    /// Counts the scripts that it has been given, so that the same one again starts over.
    pub(crate) plays: u32,
}

impl Controller {
    pub(crate) fn tree<'a>(&'a self, def: &'a AgentDef) -> Option<&'a Tree> {
        let brain = self.brain.as_ref().map(|brain| &brain.tree).or(def.tree.as_ref()).filter(|_| !self.is_detached);
        self.script.as_ref().map(|script| &script.tree).or(brain)
    }

    /// Whether the definition's own tree is in charge.
    pub(crate) fn is_plain(&self) -> bool {
        self.script.is_none() && self.brain.is_none() && !self.is_detached
    }

    /// Whether this controller goes on with what `earlier` is running.
    fn continues(&self, earlier: &Self, def: &AgentDef) -> bool {
        match (&earlier.script, &self.script) {
            // A load or a reload compiles a script that was made in play once for each controller, so addresses cannot tell.
            (Some(_), Some(_)) => earlier.plays == self.plays,
            (None, None) => earlier.tree(def).map(std::ptr::from_ref) == self.tree(def).map(std::ptr::from_ref),
            _ => false,
        }
    }

    pub(crate) fn play(&mut self, script: Option<Arc<Program>>) {
        self.script = script;
        self.plays = self.plays.wrapping_add(1);
    }
}

impl Agent {
    /// The tree that is running now.
    pub(crate) fn tree<'a>(&'a self, def: &'a AgentDef) -> Option<&'a Tree> {
        if self.runs_own_tree { def.tree.as_ref() } else { self.controller.tree(def) }
    }

    /// The controller as it will be after the next step, to change.
    pub(crate) fn next_controller_mut(&mut self) -> &mut Controller {
        self.next_controller.get_or_insert_with(|| Box::new(self.controller.clone()))
    }
}

impl Context<'_> {
    /// Lends `work` the running tree, if there is one.
    #[inline]
    pub(crate) fn with_tree<T>(&mut self, work: impl FnOnce(&Tree, &mut Self) -> T) -> Option<T> {
        let def = self.def;
        if self.agent.runs_own_tree {
            return Some(work(def.tree.as_ref()?, self));
        }
        Some(work(self.agent.controller.clone().tree(def)?, self))
    }

    /// Ends the script, if there is one, and hands back to the brain.
    pub(crate) fn end_script(&mut self, result: ScriptResult, reason: &'static str) {
        if self.agent.controller.script.is_some() {
            let mut controller = self.agent.controller.clone();
            controller.play(None);
            self.change_controller(controller, result, reason);
        }
    }

    /// A change behind a script that goes on disturbs nothing. Otherwise what was running is aborted, with the `result`
    /// for a script, and the new one starts from the top with the same keys and memory.
    pub(crate) fn change_controller(&mut self, controller: Controller, result: ScriptResult, reason: &'static str) {
        if controller.continues(&self.agent.controller, self.def) {
            self.agent.controller = controller;
            self.agent.runs_own_tree = false;
            return;
        }
        self.with_tree(Tree::halt);
        if let Some(script) = &self.agent.controller.script {
            self.view.emit(EventKind::ScriptEnded { script: script.name.clone(), result, reason });
        }
        if let Some(script) = &controller.script {
            self.view.emit(EventKind::ScriptStarted { script: script.name.clone() });
        }
        let tree = controller.tree(self.def);
        self.agent.brain.rebind(tree, self.def.shared_keys);
        self.agent.listens = tree.is_some_and(Tree::listens);
        self.agent.runs_own_tree = controller.is_plain();
        self.agent.controller = controller;
        self.view.pending.wakes_brain = true;
        self.view.pending.wakes_mover |= self.def.mover.is_some();
    }
}
