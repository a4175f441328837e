//! Moves the state from one library to another, by names. Reloading, and loading a save's image, both come this way.

use crate::base::error::Error;
use crate::base::id::{ActorId, Name, Release};
use crate::base::remap::Remap;
use crate::behavior::{Agent, AgentDef, Context, Controller, Tree};
use crate::host::Body;
use crate::library::{Compiled, Kind, Library, Manifest};
use crate::portable::Unfinished;
use crate::schedule::{Update, Work};
use crate::world::{Engine, end_unfinished};

/// Why a script ends when its agent restarts under other definitions.
pub(super) const LOST_SCRIPT: &str = "its definition is gone, or no longer fits";

/// Who was disturbed by a change of definitions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patched {
    /// Agents whose brains start from the top, with their memories and the keys that still have their names and types.
    pub restarted: Vec<ActorId>,
    /// Agents whose definitions are gone, and who are now plain actors.
    pub orphaned: Vec<ActorId>,
}

impl Patched {
    /// Notes an agent that restarts in this definition.
    pub(super) fn note(&mut self, body: &Body, def: &AgentDef) {
        let list = if def.name.is_empty() { &mut self.orphaned } else { &mut self.restarted };
        list.extend(body.present.then_some(body.id));
    }
}

/// An agent's controller under a library, if the agent can go on there as it is, with the definition `def`.
pub(super) fn resumable_controller(agent: &Agent, old: &Kind, def: u16, library: &Compiled) -> Option<Controller> {
    let new = &library.agents[usize::from(def)];
    let controller = library.link(&agent.controller.to_record(), def);
    let running =
        |controller: &Controller| controller.script.as_ref().or(controller.brain.as_ref()).map(|program| program.hash);
    let is_unchanged = running(&controller) == running(&agent.controller)
        && old.hash == library.manifest.agents[usize::from(def)].hash
        && agent.brain.fits(controller.tree(new), new.blackboard())
        && agent.weapon.fits(&new.weapon);
    is_unchanged.then_some(controller)
}

/// Refuses a library that lacks the definition of an agent that is present.
pub(crate) fn check_reload(engine: &Engine, library: &Library) -> Result<(), Error> {
    let names = engine.actors().filter_map(|actor| engine.agent(actor).ok()).map(|(_, def)| &def.name);
    for name in names {
        library.agent_index(name)?;
    }
    Ok(())
}

/// Changes to a library that [`check_reload`] has passed.
pub(crate) fn reload(engine: &mut Engine, library: Library) -> Patched {
    let old = engine.library.clone();
    let remap = old.0.manifest.remap(&library.0);
    // A removed agent's brain runs until the next step, so it is aborted here too. Its definition may be gone.
    let removed = engine.state.changes.removed.iter().map(|slot| *slot as usize);
    let mut changed = Vec::from_iter(engine.actors().map(ActorId::slot).chain(removed));
    changed.retain(|slot| {
        let agent = engine.state.pages.agent(*slot);
        let kind = &old.0.manifest.agents[usize::from(agent.def)];
        remap.agents.get(agent.def).is_none_or(|def| resumable_controller(agent, kind, def, &library.0).is_none())
    });

    // The old brains are still there, so their nodes are aborted properly.
    engine.prepare_for_updates();
    let (mut step, ..) = engine.split();
    for slot in changed {
        step.update(slot, |update| Context::lend(update, None, |cx| cx.with_tree(Tree::halt)));
    }
    engine.publish();
    engine.library = library;
    patch(engine, &old.0.manifest)
}

/// What has to be ended for an agent that restarts.
struct Restart {
    slot: usize,
    ability: Option<Name>,
    lost_script: Option<Name>,
    /// Whether it flew before.
    flew: bool,
    /// A plain actor restarts too, when the library's published keys change.
    was_agent: bool,
}

/// Takes the state from the library that `old` describes to the engine's. With the same definitions, it changes nothing.
pub(super) fn patch(engine: &mut Engine, old: &Manifest) -> Patched {
    let Engine { library: Library(library), state, .. } = engine;
    let remap = old.remap(library);
    let mut restarts = Vec::new();
    for slot in 0..state.bodies.len() {
        let was_ally = old.agents[usize::from(state.pages.agent(slot).def)].is_ally;
        restarts.extend(patch_agent(slot, state.pages.agent_mut(slot), old, &remap, library));
        if was_ally != library.agents[usize::from(state.pages.agent(slot).def)].is_ally {
            state.fit_difficulty(slot, state.difficulty.clone().as_ref(), library);
        }
        state.bodies[slot].removed_tags = remap.tag_mask.bits(state.bodies[slot].removed_tags);
        state.fit_form(slot, library);
        state.publish_attributes(slot, library);
        if old.fingerprint != library.fingerprint {
            state.pages.wake(Work::Upkeep, slot);
            state.pages.wake(Work::Think, slot);
        }
    }
    for restart in &restarts {
        state.take_squad_keys(restart.slot, library);
    }
    state.features.remap(&remap);

    let mut patched = Patched::default();
    let (mut step, ..) = engine.split();
    for restart in restarts {
        step.update(restart.slot, |update| {
            if restart.was_agent {
                patched.note(update.view.me, update.def);
            }
            release_old_brain(update, restart);
        });
    }
    engine.publish();
    patched
}

fn patch_agent(slot: usize, agent: &mut Agent, old: &Manifest, remap: &Remap, library: &Compiled) -> Option<Restart> {
    let kind = &old.agents[usize::from(agent.def)];
    let index = remap.agents.get(agent.def).unwrap_or(0);
    let def = &library.agents[usize::from(index)];
    let resumable_controller = resumable_controller(agent, kind, index, library);
    let script = agent.controller.script.as_ref().map(|script| script.name.clone());
    agent.def = index;
    agent.next_controller = agent.next_controller.as_ref().map(|next| Box::new(library.link(&next.to_record(), index)));
    if let Some(controller) = resumable_controller {
        agent.controller = controller;
        agent.remap(remap, def, &library.symbols);
        return None;
    }

    agent.controller = library.link(&agent.controller.to_record(), index);
    let restart = Restart {
        slot,
        ability: agent.weapon.active().and_then(|at| kind.abilities.get(at)).cloned(),
        lost_script: script.filter(|_| agent.controller.script.is_none()),
        flew: kind.flies,
        was_agent: !kind.name.is_empty(),
    };
    agent.rebind(&kind.keys, &kind.abilities, def);
    agent.remap(remap, def, &library.symbols);
    let had = Vec::from_iter(kind.tags.iter().filter_map(|name| library.symbols.tags().find(name)));
    agent.attributes.swap_defined_tags(&had, &def.tags);
    Some(restart)
}

/// Lets go of all that the old brain's nodes held, without running them.
fn release_old_brain(update: &mut Update<'_, Agent>, restart: Restart) {
    let Update { agent, def, symbols, view, timers } = update;
    let running = agent.brain.actions.drain(..).filter(|(_, result)| result.is_none());
    let unfinished = Unfinished {
        actions: running.map(|(serial, _)| serial).collect(),
        ability: restart.ability,
        ..Unfinished::default()
    };
    end_unfinished(&unfinished, restart.lost_script.as_ref().map(|script| (script, LOST_SCRIPT)), view);

    agent.release(Release::AllNodes, def, symbols, view);
    agent.realign(def, symbols, view);
    if def.mover.is_none() || def.flies() != restart.flew {
        agent.mover.reset(view);
    }
    agent.mover.invalidate_path();
    for work in [Work::Upkeep, Work::Look, Work::Think, Work::Move, Work::Act] {
        timers.wake(work);
    }
}
