//! The passes for upkeep and thinking.

use std::sync::Arc;

use super::{Agent, Context, Program, Shared, Tree};
use crate::base::cache::prefetch;
use crate::base::id::Release;
use crate::base::time::Tick;
use crate::combat::Combatant;
use crate::host::ScriptResult;
use crate::perception::{Looking, Memory, Observer};
use crate::query::Surroundings;
use crate::schedule::{Prefetch, Step, Update, Work, selection};

/// Ends the effects, stuns and memories that have run out, and stops those who have been stunned or have died.
pub(crate) fn upkeep(step: &mut Step<'_, Agent>, surroundings: &Surroundings<'_>) {
    step.choose(Work::Upkeep);
    step.update_chosen::<Looking>(|update| {
        if Context::lend(update, Some(surroundings), update_vitals) {
            for work in [Work::Look, Work::Think, Work::Move, Work::Act] {
                update.timers.wake(work);
            }
        }
        Agent::schedule_upkeep(update);
    });
}

/// Expires effects and contacts, and halts an agent that is stunned or dead. Returns whether the agent has recovered, and so starts again.
fn update_vitals(cx: &mut Context<'_>) -> bool {
    cx.agent.attributes.expire(&cx.symbols.combat, &cx.def.numbers, &mut cx.view);
    let me = cx.view.me;
    let has_died = std::mem::take(&mut cx.agent.has_died);
    let was_halted = cx.agent.halted;
    let is_halted = !me.alive || cx.view.now < cx.agent.stunned_until;
    if let Some(controller) = cx.agent.next_controller.take() {
        cx.change_controller(*controller, ScriptResult::Aborted, "the game stopped or replaced it");
    }

    let is_corpse = !me.alive && me.present;
    let stays_in_death_state = was_halted && is_corpse && !has_died && cx.agent.controller.script.is_none();
    if was_halted && !is_halted {
        cx.with_tree(Tree::halt);
    }
    if (is_halted || has_died) && !stays_in_death_state {
        halt(cx, has_died && is_corpse);
    }
    if has_died {
        cx.agent.weapon.silence();
        cx.agent.sense(cx.def, &mut cx.view, |memory, _, view| memory.clear(view));
    }
    cx.agent.sense(cx.def, &mut cx.view, Memory::upkeep);
    cx.agent.halted = is_halted;
    (was_halted || has_died) && !is_halted
}

/// Stops all that the agent is doing.
fn halt(cx: &mut Context<'_>, enters_death_state: bool) {
    cx.end_script(ScriptResult::Aborted, "the agent was stunned, or died");
    cx.with_tree(Tree::halt);
    if enters_death_state {
        cx.with_tree(Tree::enter_death_state);
    }
    cx.agent.inbox.clear();
    cx.agent.brain.forget_sightlines();
    cx.agent.release(Release::Everyone, cx.def, cx.symbols, &mut cx.view);
    cx.agent.memory.blind(&mut cx.view);
}

struct Thinking;

impl Prefetch<Agent> for Thinking {
    #[inline]
    fn fields(agent: &Agent) {
        agent.brain.prefetch();
    }

    #[inline]
    fn heap(agent: &Agent) {
        agent.brain.prefetch_spilled();
        if agent.brain.has_held {
            agent.prefetch_arms();
            prefetch(&agent.reservations);
            prefetch(&agent.query_state);
            prefetch(&agent.mover.moves);
            prefetch(&agent.mover.trip);
            agent.memory.prefetch_record(agent.target());
        }
    }
}

/// Runs the brains that are due, within the budget. `script` compiles a script, given its index and that of a definition.
pub(crate) fn think(
    step: &mut Step<'_, Agent>,
    shared: &mut Shared,
    surroundings: &Surroundings<'_>,
    script: impl Fn(u16, u16) -> Option<Arc<Program>> + Sync,
) {
    let due = step.choose(Work::Think);
    let dropped = selection::keep_within_budget(&mut step.buffers.chosen, shared.next_think, step.budget.thinks, |_| 1);
    shared.next_think = dropped.unwrap_or(shared.next_think);
    step.buffers.stats.thinks = step.chosen_count();
    step.buffers.stats.thinks_deferred = due - step.buffers.stats.thinks;
    step.update_chosen::<Thinking>(|update| think_once(update, surroundings, &script));
}

#[inline]
fn think_once(
    update: &mut Update<'_, Agent>,
    surroundings: &Surroundings<'_>,
    script: &impl Fn(u16, u16) -> Option<Arc<Program>>,
) {
    let was_woken = update.timers.take_woken();
    let mut needs_look = false;
    let next = Context::lend(update, Some(surroundings), |cx| {
        if cx.agent.halted {
            return None;
        }
        let next = cx.with_tree(|tree, cx| {
            let next = tree.think(cx, was_woken);
            needs_look = !tree.sightlines.is_empty() && cx.agent.ask_for_sightlines(&tree.sightlines, &cx.view);
            next
        });

        if cx.outcome.is_some() || cx.next_script.is_some() {
            hand_over(cx, script);
        }
        next
    });
    if needs_look {
        update.timers.wake(Work::Look);
    }
    update.schedule(Work::Think, next.unwrap_or(Tick::NEVER));
}

/// Goes on from a script that is over, or to one that a node has asked for.
#[cold]
fn hand_over(cx: &mut Context<'_>, script: &dyn Fn(u16, u16) -> Option<Arc<Program>>) {
    // Loading has made sure that it compiles.
    if let Some(script) = cx.next_script.and_then(|index| script(index, cx.agent.def)) {
        let mut controller = cx.agent.controller.clone();
        controller.play(Some(script));
        cx.change_controller(controller, ScriptResult::Changed, "it changed to another");
    } else if cx.outcome == Some(true) {
        cx.end_script(ScriptResult::Finished, "it finished");
    } else {
        let failure = cx.agent.brain.failure.filter(|failure| failure.tick == cx.now());
        cx.end_script(ScriptResult::Failed, failure.map_or("it left in failure", |failure| failure.reason));
    }
}
