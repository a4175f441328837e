//! The interpreter's part for scripts: a flat list of steps and labels, of which one is current.

use super::brain::Failure;
use super::interpreter::{Flow, Interpreter};
use super::{Cause, Op, Step};

impl Interpreter<'_, '_> {
    /// Its second word is the step that it has got to.
    pub(super) fn script(&mut self, node: usize, fresh: bool, labels: &[u16]) -> Flow {
        let tree = self.tree;
        let word = self.word(node);
        let mut at = if fresh { self.begin_jumps(node) } else { self.cx.agent.brain.read::<u32>(word + 1) as usize };
        self.require_walk();
        for step in tree.children(node).filter(|step| *step != at) {
            if self.is_running(step) {
                self.run(step);
            }
        }
        let flow = loop {
            if self.cx.agent.brain.read::<u32>(word) != 0 {
                let Some((_, jump)) = self.take_jump(node) else { break Flow::Running };
                self.abort(at);
                match jump.to {
                    Ok(label) => at = labels[usize::from(label)].into(),
                    Err(success) => break success.into(),
                }
            }
            if at == tree.nodes[node].end as usize {
                break Flow::Success;
            }
            let Op::Step(step) = &tree.nodes[at].op else {
                at += 1;
                continue;
            };
            if step.channel.is_some() && (step.lasts || !self.is_running(at)) {
                let is_rival =
                    |other: &usize| matches!(&tree.nodes[*other].op, Op::Step(other) if other.channel == step.channel);
                tree.children(node).filter(is_rival).for_each(|other| self.abort(other));
            }
            match (self.run(at), step.otherwise.map(|label| usize::from(labels[usize::from(label)]))) {
                (Flow::Running, _) if self.cx.agent.brain.read::<u32>(word) != 0 => {}
                (Flow::Running, _) if !step.lasts => break Flow::Running,
                (Flow::Running | Flow::Success, _) => at = tree.nodes[at].end as usize,
                (Flow::Failure, None) => break Flow::Failure,
                (Flow::Failure, Some(label)) => {
                    // Going back makes a loop, like a `goto`.
                    if label < std::mem::replace(&mut at, label) && !self.count_jump(label) {
                        break Flow::Running;
                    }
                }
            }
        };
        self.cx.agent.brain.write(word + 1, &(at as u32));
        if flow != Flow::Running {
            tree.children(node).for_each(|step| self.abort(step));
        }
        flow
    }

    pub(super) fn step(&mut self, node: usize, fresh: bool, step: &Step) -> Flow {
        if step.lasts {
            self.run_looping(node + 1);
            return Flow::Running;
        }
        let now = self.cx.now();
        let before = self.cx.agent.brain.failure.take();
        let flow = match step.timeout {
            Some(seconds) => self.timeout(node, fresh, seconds),
            None => self.run(node + 1),
        };
        let brain = &mut self.cx.agent.brain;
        let is_late = brain.change.is_some_and(|change| {
            matches!(change.cause, Cause::TimedOut) && usize::from(change.by) == node && change.tick == now
        });
        let own = Failure {
            node: node as u16 + 1,
            tick: now,
            reason: if is_late { "it timed out" } else { "its test did not pass" },
        };
        let is_fault = flow == Flow::Failure && (is_late || step.otherwise.is_none());
        brain.failure = brain.failure.or(is_fault.then_some(own)).or(before);
        flow
    }
}
