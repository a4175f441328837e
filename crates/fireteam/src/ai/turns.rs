//! One agent's turns at upkeep and thinking.

use super::pass::Turn;
use super::schedule::Work;
use crate::base::time::Tick;
use crate::behavior::{Context, Tree};
use crate::host::ScriptResult;
use crate::perception::Memory;

pub(super) fn upkeep(turn: &mut Turn<'_>) {
    let cx = &mut turn.cx;
    cx.agent.attributes.expire(cx.arsenal, &cx.def.numbers, &mut cx.view);
    let has_died = std::mem::take(&mut cx.agent.has_died);
    let halted = !cx.view.me.alive || cx.view.now < cx.agent.stunned_until;
    if let Some(controller) = cx.agent.next_controller.take() {
        cx.change_controller(controller, ScriptResult::Aborted, "the game stopped or replaced it");
    }
    let is_mourned =
        cx.agent.halted && !cx.view.me.alive && cx.view.me.present && !has_died && cx.agent.controller.script.is_none();
    let is_revived = cx.agent.halted && !halted;
    if is_revived {
        cx.with_tree(Tree::halt);
    }
    if (halted || has_died) && !is_mourned {
        halt(cx, has_died && !cx.view.me.alive && cx.view.me.present);
    }
    if has_died {
        cx.agent.weapon.silence();
        cx.agent.sense(cx.def, &mut cx.view, |memory, _, view| memory.clear(view));
    }
    cx.agent.sense(cx.def, &mut cx.view, Memory::upkeep);
    if (std::mem::replace(&mut cx.agent.halted, halted) || has_died) && !halted {
        for work in [Work::Look, Work::Think, Work::Move, Work::Act] {
            turn.timers.wake(work, turn.lane);
        }
    }
    turn.schedule_upkeep();
}

/// Stops all that the agent is doing. One that `mourns` then enters its state `dead`.
fn halt(cx: &mut Context<'_>, mourns: bool) {
    cx.end_script(ScriptResult::Aborted, "the agent was stunned, or died");
    cx.with_tree(Tree::halt);
    if mourns {
        cx.with_tree(Tree::enter_death_state);
    }
    cx.agent.inbox.clear();
    cx.agent.brain.sightlines = (0, 0);
    cx.agent.brain.subjects.clear();
    let (aim, weapon, mut shooter) = cx.agent.arms(cx.def, cx.arsenal);
    weapon.release(&mut shooter, &mut cx.view);
    aim.release(&mut shooter, &mut cx.view);
    cx.agent.reservations.release(|_| true, &mut cx.view);
    (cx.agent.query_state.request, cx.agent.query_state.is_unread) = (None, false);
    cx.agent.mover.halt(&mut cx.view);
    cx.agent.memory.blind(&mut cx.view);
}

pub(super) fn think(turn: &mut Turn<'_>) {
    let was_woken = turn.timers.take_news(turn.lane);
    let mut needs_look = false;
    let think = |tree: &Tree, cx: &mut Context<'_>| {
        let next = tree.think(cx, was_woken);
        needs_look = !tree.sightlines.is_empty() && cx.agent.ask_for_sightlines(&tree.sightlines, &cx.view);
        next
    };
    let next = if turn.cx.agent.halted { None } else { turn.cx.with_tree(think) };
    if needs_look {
        turn.timers.wake(Work::Look, turn.lane);
    }
    turn.schedule(Work::Think, next.unwrap_or(Tick::NEVER));
    if turn.cx.ordered {
        turn.cx.agent.memory.set_lookup_hint(turn.cx.agent.aim.target());
    }
    if turn.cx.outcome.is_some() || turn.cx.next_script.is_some() {
        hand_over(turn);
    }
}

/// Goes on from a script that is over, or to one that a node has asked for.
#[cold]
fn hand_over(turn: &mut Turn<'_>) {
    let (cx, library) = (&mut turn.cx, turn.library);
    // Loading has made sure that it compiles.
    if let Some(script) = cx
        .next_script
        .and_then(|at| library.program(cx.agent.def, "script", &library.arsenal.scripts[usize::from(at)])?.ok())
    {
        let mut controller = cx.agent.controller.clone();
        controller.play(Some(script));
        cx.change_controller(controller, ScriptResult::Changed, "it changed to another");
    } else if cx.outcome == Some(true) {
        cx.end_script(ScriptResult::Finished, "it finished");
    } else {
        let failure = cx.agent.brain.failure.filter(|(_, tick, _)| *tick == cx.now());
        cx.end_script(ScriptResult::Failed, failure.map_or("it left in failure", |(.., reason)| reason));
    }
}
