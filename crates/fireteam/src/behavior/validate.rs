//! Checks that a brain from a save is in a state that its tree could have got into.

use super::{Agent, Brain, Op, Tree};
use crate::base::validate::{Checked, require};

impl Agent {
    /// The brain must already be known to [fit](Brain::fits) the tree.
    pub(crate) fn validate_brain(&self, tree: &Tree) -> Checked {
        let brain = &self.brain;
        if let Some((task, _)) = brain.alone {
            let task = usize::from(task);
            require(task < tree.nodes.len() && brain.is_running(task), "a brain waits on a task that is not running")?;
        }
        for node in 0..tree.nodes.len() {
            if brain.is_running(node) {
                brain.validate_running(tree, node)?;
                continue;
            }
            // Death enters the state `dead` with nothing running round it.
            let is_dead_state = |child: usize| self.halted && tree.dead == Some(child as u16);
            let is_idle = tree.children(node).all(|child| !brain.is_running(child) || is_dead_state(child));
            require(is_idle, "a node is running and its parent is not")?;
        }
        Ok(())
    }
}

impl Brain {
    fn validate_running(&self, tree: &Tree, node: usize) -> Checked {
        let running = tree.children(node).filter(|child| self.is_running(*child)).count();
        let word = tree.nodes[node].word as usize;
        let index_at = |word: usize| self.read::<u32>(word) as usize;
        let is_child = |index: usize| tree.children(node).any(|child| child == index);

        let op = &tree.nodes[node].op;
        if matches!(op, Op::Machine(_) | Op::Script(_)) {
            let goto = index_at(word);
            let pending = tree.nodes.get(goto).map(|goto| &goto.op);
            let is_own = matches!(pending, Some(Op::Goto(jump)) if usize::from(jump.owner) == node);
            require(goto == 0 || is_own, "a brain is about to make a jump that it does not have")?;
        }
        match op {
            Op::Parallel { .. } | Op::Service(_) | Op::Decorator(_) => Ok(()),
            Op::MachineState(_) => {
                let handler = index_at(word + 1);
                let is_handler = is_child(handler) && matches!(tree.nodes[handler].op, Op::Handler(_));
                require(handler == 0 || is_handler, "a state is in a handler that it does not have")
            }
            Op::Script(_) => {
                let step = index_at(word + 1);
                require(
                    is_child(step) || step == tree.nodes[node].end as usize,
                    "a script is at a step that it does not have",
                )
            }
            Op::Selector => require(running == 1, "a selector is running, but not just one of its branches"),
            // Their children share words.
            _ => require(running <= 1, "two branches that exclude each other are both running"),
        }
    }
}
