//! The interpreter's part for state machines, their events, and the jumps that they share with scripts.
//!
//! A jump or a latent handler is only noted where it happens. The walk then unwinds, as if that node were running, to the
//! machine or the state, which does the aborting. So nothing is ever aborted in the middle of its own turn.

use super::brain::Change;
use super::broadcast::Raise;
use super::interpreter::{Flow, Interpreter};
use super::{BrainEvent, BuiltIn, Cause, Jump, Op};
use crate::base::id::Name;
use crate::host::EventKind;

/// How many jumps and raised events one think can have. The rest wait for the next tick.
pub(super) const MAX_JUMPS: usize = 32;

/// How far a state has got. That is its first word, and its second is the latent handler that began last.
const ENTERING: u32 = 0;
const WORKING: u32 = 1;
const OVER: u32 = 2;

/// Whether an event has just happened, or is being raised again because it still holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Offer {
    First,
    Repeat,
}

impl Interpreter<'_, '_> {
    /// Hands the waiting events to their handlers, each to the state that the one before has led to.
    pub(super) fn take_events(&mut self) {
        if !self.is_running(0) {
            self.walk();
        }
        self.forget_handled();
        // Any that are posted meanwhile are for the next think.
        let mut taken = 0;
        for at in 0..self.cx.agent.inbox.len() {
            let brain_event = self.cx.agent.inbox[at];
            if !self.tree.sightlines.is_empty() && self.waits_for_look(&brain_event) {
                self.cx.view.pending.wakes_brain = true;
                break;
            }
            taken += 1;
            if self.dispatch(&brain_event, Offer::First) {
                self.walk();
            }
        }
        self.cx.agent.inbox.drain(..taken);
        let count = std::mem::take(&mut self.cx.agent.dropped);
        if count > 0 {
            self.cx.view.emit(EventKind::EventsDropped { count });
        }
    }

    /// Whether an event must wait for a look, since a handler of it asks for a line of sight that has no answer yet. It
    /// waits only once, so that a key which never holds still cannot hold up the inbox.
    fn waits_for_look(&mut self, brain_event: &BrainEvent) -> bool {
        if let Some(is_looking) = self.cx.agent.brain.subjects.resume_event() {
            return is_looking;
        }
        let tree = self.tree;
        let states = tree.listeners.iter().map(|node| usize::from(*node));
        for (state, handler) in states.flat_map(|state| tree.children(state).map(move |child| (state, child))) {
            let Op::Handler(filter) = &tree.nodes[handler].op else { continue };
            let mut tests =
                tree.nodes[handler..tree.nodes[handler].end as usize].iter().filter_map(|node| match &node.op {
                    Op::Guard { test, .. } | Op::Check(test) if test.sightline.is_some() => Some(test),
                    _ => None,
                });
            let is_wanted = self.is_running(state) && !self.is_running(handler) && tests.clone().next().is_some();
            if is_wanted && filter.takes(brain_event, self.cx) && tests.any(|test| self.passes(test).is_none()) {
                self.cx.agent.brain.subjects.hold_event();
                return true;
            }
        }
        false
    }

    /// Offers again each sighting and loss of sight that still holds, and that no handler has had.
    pub(super) fn repeat_events(&mut self) {
        self.forget_handled();
        // One of them may be in there, waiting for a look.
        if !self.cx.agent.inbox.is_empty() {
            return;
        }
        for at in 0..self.cx.agent.memory.records().len() {
            let Some(brain_event) = self.cx.agent.unhandled(at, &self.cx.view) else { continue };
            if self.dispatch(&brain_event, Offer::Repeat) {
                self.walk();
                // The state that this has led to may want one that was passed over.
                self.cx.view.pending.wakes_brain = true;
            }
        }
    }

    /// What another brain or script has handled is new to one that has just taken over.
    fn forget_handled(&mut self) {
        let agent = &mut *self.cx.agent;
        if std::mem::take(&mut agent.brain.is_new) {
            (0..agent.memory.records().len()).for_each(|at| agent.memory.set_handled(at, false));
        }
    }

    /// Offers an event to the running states, innermost first. Returns whether that has interrupted anything.
    fn dispatch(&mut self, brain_event: &BrainEvent, offer: Offer) -> bool {
        let tree = self.tree;
        let mut taken = usize::MAX;
        let mut interrupts = false;
        if self.cx.agent.muted.contains(&brain_event.event) {
            return false;
        }
        for node in tree.listeners.iter().rev().map(|node| usize::from(*node)) {
            match &tree.nodes[node].op {
                _ if !self.is_running(node) => {}
                Op::WaitFor(filter) if filter.takes(brain_event, self.cx) => {
                    self.cx.agent.brain.write(self.word(node), &true);
                    self.cx.agent.note_handled(brain_event, &self.cx.view);
                    interrupts = true;
                }
                Op::MachineState(_) if taken >= tree.nodes[node].end as usize => {
                    match self.handle(node, brain_event, offer) {
                        Flow::Failure => {}
                        flow => {
                            taken = node;
                            interrupts |= flow == Flow::Running;
                        }
                    }
                }
                _ => {}
            }
        }
        interrupts
    }

    /// Tries a state's handlers until one does not fail. One that is still busy with the last such event drops this one.
    fn handle(&mut self, state: usize, brain_event: &BrainEvent, offer: Offer) -> Flow {
        let tree = self.tree;
        let word = self.word(state) + 1;
        for handler in tree.children(state) {
            let Op::Handler(filter) = &tree.nodes[handler].op else { break };
            // An event that is offered on every think must not keep writing to the keys of a handler that is busy.
            if offer == Offer::Repeat && self.is_running(handler) && filter.event == brain_event.event {
                return Flow::Success;
            }
            if !filter.takes(brain_event, self.cx) {
                continue;
            }
            let is_ignored = matches!(tree.nodes[handler + 1].op, Op::Label);
            if is_ignored || self.is_running(handler) {
                return Flow::Success;
            }
            self.cx.agent.note_handled(brain_event, &self.cx.view);
            let before: u32 = self.cx.agent.brain.read(word);
            self.cx.agent.brain.write(word, &(handler as u32));
            self.cx.agent.brain.set_running(handler, true);
            let flow = self.run(handler);
            if flow != Flow::Running && self.cx.agent.brain.read::<u32>(word) == handler as u32 {
                self.cx.agent.brain.write(word, &before);
            }
            if flow != Flow::Failure {
                return flow;
            }
        }
        Flow::Failure
    }

    /// The latent handler that has the state, if there is one. All else in the state is aborted.
    fn yield_to_handler(&mut self, state: usize) -> Option<usize> {
        let handler = self.cx.agent.brain.read::<u32>(self.word(state) + 1) as usize;
        if handler == 0 || !self.is_running(handler) {
            return None;
        }
        for child in self.tree.children(state).filter(|child| *child != handler) {
            self.interrupt(child, handler, Cause::Handled);
        }
        let phase: u32 = self.cx.agent.brain.read(self.word(state));
        self.cx.agent.brain.write(self.word(state), &phase.max(WORKING));
        Some(handler)
    }

    /// A state's last three children are its exit, its entry and its body.
    fn parts(&self, state: usize) -> [usize; 3] {
        self.tree.children(state).fold([state; 3], |[_, exit, enter], child| [exit, enter, child])
    }

    /// A state of a machine. It never ends by itself.
    pub(super) fn state(&mut self, node: usize, fresh: bool, label: &Name) -> Flow {
        let word = self.word(node);
        let [_, enter, body] = self.parts(node);
        self.require_walk();
        if fresh {
            self.cx.view.emit(EventKind::StateEntered { state: label.clone() });
            self.cx.agent.brain.set_running(node, true);
            self.cx.agent.brain.write(word, &(ENTERING, 0u32));
        }
        if self.yield_to_handler(node).is_none_or(|handler| self.run(handler) != Flow::Running) {
            if self.cx.agent.brain.read::<u32>(word) == ENTERING && self.run(enter) != Flow::Running {
                self.cx.agent.brain.write(word, &WORKING);
            }
            let flow = if self.cx.agent.brain.read::<u32>(word) == WORKING { self.run(body) } else { Flow::Running };
            if flow != Flow::Running {
                self.cx.agent.brain.write(word, &OVER);
                self.handle(
                    node,
                    &if flow == Flow::Success { BuiltIn::Done } else { BuiltIn::Failed }.into(),
                    Offer::First,
                );
            }
        }
        self.yield_to_handler(node);
        Flow::Running
    }

    /// Runs a state's exit actions, which get one turn.
    pub(super) fn leave_state(&mut self, node: usize) {
        let [exit, ..] = self.parts(node);
        self.run(exit);
        self.abort(exit);
    }

    /// Its word, like a script's first, is the `goto` that is waiting to be carried out.
    pub(super) fn machine(&mut self, node: usize, fresh: bool, states: &[u16]) -> Flow {
        let mut state = if fresh { self.begin_jumps(node) } else { self.running_child(node).unwrap_or(node + 1) };
        loop {
            if self.cx.agent.brain.read::<u32>(self.word(node)) == 0 {
                self.run(state);
            }
            let Some((goto, jump)) = self.take_jump(node) else { return Flow::Running };
            self.cx.agent.brain.change = Some(Change { by: goto as u16, tick: self.cx.now(), cause: Cause::Jumped });
            self.tree.children(state).for_each(|child| self.abort(child));
            self.exit(state, false);
            let next = match jump.to {
                Ok(state) => usize::from(states[usize::from(state)]),
                Err(success) => return success.into(),
            };
            if let (Op::MachineState(from), Op::MachineState(to)) =
                (&self.tree.nodes[state].op, &self.tree.nodes[next].op)
            {
                self.cx.view.emit(EventKind::Transition {
                    from: from.clone(),
                    to: to.clone(),
                    reason: jump.reason.clone(),
                });
            }
            state = next;
        }
    }

    /// Starts a machine or a script, and returns its first child.
    pub(super) fn begin_jumps(&mut self, node: usize) -> usize {
        self.cx.agent.brain.set_running(node, true);
        self.cx.agent.brain.write(self.word(node), &0u32);
        node + 1
    }

    /// Of two in one turn, the first wins.
    pub(super) fn goto(&mut self, node: usize, jump: &Jump) -> Flow {
        let owner = usize::from(jump.owner);
        let word = self.word(jump.owner.into());
        if self.is_running(owner) && self.cx.agent.brain.read::<u32>(word) == 0 {
            self.cx.agent.brain.write(word, &(node as u32));
        }
        Flow::Running
    }

    pub(super) fn raise(&mut self, node: usize, raise: &Raise) -> Flow {
        // Its word says whether it has had its say, and is only waiting to be aborted.
        if self.is_running(node) && self.cx.agent.brain.read(self.word(node)) {
            return Flow::Success;
        }
        let may_raise = self.count_jump(node);
        self.cx.agent.brain.write(self.word(node), &may_raise);
        if !may_raise {
            return Flow::Running;
        }
        let brain_event = raise.announce(self.cx);
        if raise.others_only {
            return Flow::Success;
        }
        if raise.is_queued {
            self.cx.view.pending.wakes_brain |= self.cx.agent.post(brain_event);
        } else if self.dispatch(&brain_event, Offer::First) {
            self.cx.view.pending.wakes_brain = true;
            return Flow::Running;
        }
        Flow::Success
    }

    /// Says whether this think has room for one more. The first of a run of thinks that have not is reported.
    pub(super) fn count_jump(&mut self, node: usize) -> bool {
        if self.trail.len() < MAX_JUMPS {
            self.trail.push(node as u16);
            return true;
        }
        let now = self.cx.now();
        if self.cx.agent.brain.overflowed.replace(now).is_none_or(|last| now.since(last) > 1) {
            let notes = self.trail.iter().map(|node| &self.tree.notes[usize::from(*node)]);
            let trail: Vec<String> = notes.map(|note| format!("{} ({})", note.text, note.place)).collect();
            self.cx.view.emit(EventKind::Overflow { trail: trail.join(" > ").as_str().into() });
        }
        self.wake_at(now.plus(1));
        false
    }
}

impl<'a> Interpreter<'a, '_> {
    /// The `goto` that a machine or a script should carry out now.
    pub(super) fn take_jump(&mut self, owner: usize) -> Option<(usize, &'a Jump)> {
        let goto = self.cx.agent.brain.read::<u32>(self.word(owner)) as usize;
        let Op::Goto(jump) = &self.tree.nodes[goto].op else { return None };
        self.count_jump(goto).then(|| {
            self.cx.agent.brain.write(self.word(owner), &0u32);
            (goto, jump)
        })
    }
}
