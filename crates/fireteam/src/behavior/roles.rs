//! The `roles` node: bids for each of its children, and runs the one that the squad's pass gives it.

use super::interpreter::{Flow, Interpreter};
use super::{Cause, Number};
use crate::base::id::Name;
use crate::squad::RoleBid;

pub(crate) struct Role {
    pub(super) name: Name,
    pub(super) count: Number,
    pub(super) score: Number,
}

impl Interpreter<'_, '_> {
    pub(super) fn roles(&mut self, node: usize, roles: &[Role]) -> Flow {
        self.cx.node = node as u16;
        let owner = self.cx.owner();
        if !self.cx.agent.holdings.may_bid_for_roles(owner) {
            return Flow::Failure;
        }
        for (index, role) in roles.iter().enumerate() {
            let count = (self.cx.number(role.count) + 0.5) as u32;
            let bid = RoleBid { name: role.name.clone(), count, score: self.cx.number(role.score) };
            self.cx.agent.holdings.bid_for_role(index, bid, owner, &mut self.cx.view);
        }
        // Its scores have to be fresh whenever a role falls vacant.
        self.poll();
        let assigned = self.cx.agent.holdings.role().and_then(|(index, _)| self.tree.children(node).nth(index));
        if let Some(running) = self.running_child(node).filter(|running| Some(*running) != assigned) {
            if self.has_ended_task() {
                self.run(running);
            }
            self.interrupt(running, node, Cause::Reassigned);
        }
        if let Some(child) = assigned {
            self.run_looping(child);
        }
        Flow::Running
    }
}
