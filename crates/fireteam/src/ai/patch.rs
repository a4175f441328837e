//! Moves the state from one library to another, by names. Loading a save and reloading both come this way.

use std::sync::Arc;

use super::Ai;
use super::errands::Errand;
use super::input::Input;
use super::pass::Turn;
use super::schedule::Work;
use super::stimuli::Stimulus;
use crate::base::error::Error;
use crate::base::id::{ActorId, Name, Owner};
use crate::base::remap::Remap;
use crate::behavior::{Agent, Controller, Program, Tree};
use crate::combat::Progress;
use crate::host::{ActionId, EventKind, ScriptResult};
use crate::library::{Compiled, Kind, Library, Manifest};
use crate::movement::MoveEnd;

/// Who was disturbed by a change of definitions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patched {
    /// Agents whose brains start from the top, with their memories and the keys that still have their names and types.
    pub restarted: Vec<ActorId>,
    /// Agents whose definitions are gone, and who are now plain actors.
    pub orphaned: Vec<ActorId>,
}

/// The same seat under a library, and whether what it runs is as it was.
pub(super) fn relinked(controller: &Controller, def: u16, library: &Compiled) -> (Controller, bool) {
    let relink = |program: &Option<Arc<Program>>, kind| {
        let program = program.as_ref().filter(|_| def != 0)?;
        match &program.steps {
            Some(steps) => library.improvise(def, &program.name, steps.as_bytes()).ok(),
            None => library.program(def, kind, &program.name)?.ok(),
        }
    };
    let new = Controller {
        brain: relink(&controller.brain, "tree"),
        script: relink(&controller.script, "script"),
        ..controller.clone()
    };
    let running =
        |controller: &Controller| controller.script.as_ref().or(controller.brain.as_ref()).map(|program| program.hash);
    let is_same = running(controller) == running(&new);
    (new, is_same)
}

/// Whether an agent can go on under a library as it is.
pub(super) fn is_unchanged(agent: &Agent, old: &Kind, def: u16, library: &Compiled) -> bool {
    let ((controller, is_same), new) = (relinked(&agent.controller, def, library), &library.agents[usize::from(def)]);
    is_same
        && old.hash == library.manifest.agents[usize::from(def)].hash
        && agent.brain.fits(controller.tree(new), &new.keys[..new.shared_keys])
        && agent.weapon.fits(&new.weapon)
}

/// What has to be ended for an agent that restarts.
struct LooseEnds {
    ability: Option<Name>,
    script: Option<Name>,
}

/// Gives an agent another definition, keeping what has the same name in both.
fn rebind(agent: &mut Agent, old: &Kind, library: &Compiled) {
    let def = &library.agents[usize::from(agent.def)];
    let kept = |key: &crate::behavior::KeyDef| {
        let mut values = old.keys.iter().zip(&agent.brain.board);
        values
            .find(|(name, value)| **name == key.name && value.same_type(&key.initial))
            .map_or(key.initial, |(_, value)| *value)
    };
    agent.brain.board = def.keys[..def.shared_keys].iter().map(kept).collect();
    let tree = agent.controller.tree(def);
    agent.brain.rebind(tree, def.shared_keys);
    (agent.listens, agent.runs_own_tree) =
        (tree.is_some_and(|tree| !tree.listeners.is_empty()), agent.controller.is_plain());
    agent.weapon = agent.weapon.rebound(&old.abilities, &def.weapon);
    agent.inbox.clear();
}

/// Returns what is left to end, if it has to restart.
fn patch_agent(agent: &mut Agent, old: &Kind, remap: &Remap, library: &Compiled) -> Option<LooseEnds> {
    let def = remap.agents.get(agent.def).unwrap_or(0);
    let (restarts, new) = (!is_unchanged(agent, old, def, library), &library.agents[usize::from(def)]);
    let script = agent.controller.script.as_ref().map(|script| script.name.clone());
    (agent.def, agent.controller) = (def, relinked(&agent.controller, def, library).0);
    agent.next_controller = agent.next_controller.as_ref().map(|controller| relinked(controller, def, library).0);
    let ends = restarts.then(|| LooseEnds {
        ability: match agent.weapon.progress {
            Progress::Active(active) => old.abilities.get(usize::from(active.ability)).cloned(),
            _ => None,
        },
        script: script.filter(|_| agent.controller.script.is_none()),
    });
    if restarts {
        rebind(agent, old, library);
    }

    let active = agent.weapon.remap(remap).map_or(&[][..], |at| &new.weapon.abilities[usize::from(at)].grants);
    agent.attributes.remap(remap, active, &library.arsenal, &new.numbers);
    agent.attributes.numbers.share(&new.plain_numbers);
    if restarts {
        let had = Vec::from_iter(old.tags.iter().filter_map(|tag| library.arsenal.tags.find(tag)));
        had.iter().filter(|tag| !new.tags.contains(tag)).for_each(|tag| _ = agent.attributes.remove_tag(*tag));
        new.tags.iter().filter(|tag| !had.contains(tag)).for_each(|tag| agent.attributes.add_tag(*tag));
    }
    agent.wielded = agent.wielded.and_then(|tag| remap.tag(tag));
    agent.inbox.retain_mut(|brain_event| brain_event.remap(remap));
    agent.muted.retain_mut(|event| remap.events.apply(event));
    agent.query_state.request.take_if(|request| !remap.queries.apply(&mut request.query));
    agent.query_state.answer.take_if(|answer| !remap.queries.apply(&mut answer.query));
    if let Some(job) = &mut agent.reservations.job {
        job.kinds = remap.tickets.bits(job.kinds);
        job.held.take_if(|(ticket, ..)| !remap.tickets.apply(&mut ticket.kind));
    }
    ends
}

/// Lets go of all that the old brain's nodes held, without running them. `has_new_legs` is for one that moves in another way.
fn tie_off(turn: &mut Turn<'_>, ends: LooseEnds, has_new_legs: bool) {
    let (cx, is_node) = (&mut turn.cx, |owner: Owner| matches!(owner, Owner::Node(_)));
    let (agent, view) = (&mut *cx.agent, &mut cx.view);
    for (serial, _) in agent.brain.actions.drain(..).filter(|(_, result)| result.is_none()) {
        view.emit(EventKind::ActionAborted(ActionId { actor: view.me.id, serial }));
    }
    ends.ability.into_iter().for_each(|ability| view.emit(EventKind::AbilityEnded { ability, cancelled: true }));
    ends.script.into_iter().for_each(|script| {
        view.emit(EventKind::ScriptEnded {
            script,
            result: ScriptResult::Aborted,
            reason: "its definition is gone, or no longer fits",
        })
    });
    agent.reservations.release(is_node, view);
    if is_node(agent.query_state.owner) {
        (agent.query_state.request, agent.query_state.is_unread, agent.query_state.owner) = (None, false, Owner::Game);
    }
    if is_node(agent.mover.owner) || has_new_legs {
        agent.mover.end(MoveEnd::Aborted, view);
    }
    if has_new_legs {
        agent.mover.end_ride(view);
        agent.mover.patrol = std::mem::take(&mut agent.mover).patrol;
    }
    (agent.mover.owner, agent.mover.crouches, agent.mover.usual_gait) = (Owner::Game, 0, None);
    agent.mover.invalidate_path();
    let (aim, _, mut shooter) = agent.arms(cx.def, cx.arsenal);
    let ordered = (aim.owner == Owner::Game).then_some(aim.focus);
    aim.release(&mut shooter, view);
    aim.focus = ordered.unwrap_or_default();
    shooter.attributes.remove(|held| is_node(held.owner), shooter.arsenal, shooter.number_defs);
    for work in [Work::Upkeep, Work::Look, Work::Think, Work::Move, Work::Act] {
        turn.timers.wake(work, turn.lane);
    }
}

impl Ai {
    /// Changes to other definitions, between steps. An agent whose own, or whose subtrees or script, are not as they were has its
    /// brain aborted, and restarts. The rest go on undisturbed. [`events`](Self::events) then has those aborts.
    ///
    /// It is refused if an agent's definition is gone. Snapshots from before it no longer fit.
    pub fn reload(&mut self, library: Library) -> Result<Patched, Error> {
        self.check_between_steps()?;
        let (old, mut changed) = (self.library.clone(), Vec::new());
        let remap = old.0.manifest.remap(&library.0);
        for slot in self.actors().map(ActorId::slot) {
            let agent = self.state.agent(slot);
            let kind = &old.0.manifest.agents[usize::from(agent.def)];
            let def =
                remap.agents.get(agent.def).ok_or_else(|| Error::unknown("agent", &kind.name, library.agents()))?;
            changed.extend((!is_unchanged(agent, kind, def, &library.0)).then_some(slot));
        }
        // A removed agent's brain runs until the next step, so it is aborted here too. Its definition may be gone.
        for slot in self.state.changes.removed.iter().map(|slot| *slot as usize) {
            let agent = self.state.agent(slot);
            let kind = &old.0.manifest.agents[usize::from(agent.def)];
            if remap.agents.get(agent.def).is_none_or(|def| !is_unchanged(agent, kind, def, &library.0)) {
                changed.push(slot);
            }
        }
        self.note(Input::Reload(library.0.texts.as_ref().clone()));
        self.open_outboxes();
        changed.into_iter().for_each(|slot| self.visit(slot, |turn| _ = turn.cx.with_tree(Tree::halt)));
        self.publish();
        self.library = library;
        Ok(self.patch(&old.0.manifest))
    }

    /// Makes ready for events to be sent outside a step.
    pub(super) fn open_outboxes(&mut self) {
        self.scratch.reset();
        self.make_outboxes();
        self.scratch.grid.index(&self.state.bodies);
    }

    /// Takes the state from the library that `old` describes to this one's. With the same definitions, it changes nothing.
    pub(super) fn patch(&mut self, old: &Manifest) -> Patched {
        let (library, mut patched) = (self.library.clone(), Patched::default());
        let (remap, state, mut restarts) = (old.remap(&library.0), &mut self.state, Vec::new());
        for slot in 0..state.bodies.len() {
            let agent = state.agent_mut(slot);
            let kind = &old.agents[usize::from(agent.def)];
            restarts.extend(patch_agent(agent, kind, &remap, &library.0).map(|ends| (slot, kind, ends)));
            state.stakes[slot].job = state.agent(slot).reservations.job;
            state.bodies[slot].removed_tags = remap.tag_mask.bits(state.bodies[slot].removed_tags);
            state.publish(slot, &library.0);
            if old.fingerprint != library.0.fingerprint {
                [Work::Upkeep, Work::Think].into_iter().for_each(|work| state.wake(work, slot));
            }
        }
        state.tickets.retain_mut(|ticket| remap.tickets.apply(&mut ticket.kind));
        state.stimuli.retain_mut(|stimulus| {
            if let Stimulus::Raised(brain_event, _) = stimulus { brain_event.remap(&remap) } else { true }
        });
        state.errands.retain_mut(|(_, errand)| {
            if let Errand::Ask(request) = errand { remap.queries.apply(&mut request.query) } else { true }
        });

        for (slot, kind, ends) in restarts {
            let (body, def) = (&self.state.bodies[slot], &library.0.agents[usize::from(self.state.agent(slot).def)]);
            let list = if def.name.is_empty() { &mut patched.orphaned } else { &mut patched.restarted };
            list.extend(body.present.then_some(body.id));
            self.visit(slot, |turn| tie_off(turn, ends, def.mover.is_none() || def.flies() != kind.flies));
        }
        self.publish();
        self.note_events();
        patched
    }
}
