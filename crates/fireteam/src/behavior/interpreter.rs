//! Runs a tree for one agent.
//!
//! A think walks the running path from the root. Nothing runs between thinks: each node says when it next needs a
//! turn, and the agent sleeps until the earliest of those or until something that it can read changes. When the
//! turn is for one task alone, the walk is skipped for as long as that task keeps running.
//!
//! Every node that starts ends exactly once, in `exit`. No node starts more than twice for each ancestor that loops,
//! and jumps are counted, so a think always ends.

use smallvec::SmallVec;

use super::brain::{Change, Failure};
use super::machine::MAX_JUMPS;
use super::task::AnyDecorator;
use super::{Cause, Context, Finding, Node, Number, Op, Status, Test, Tree};
use crate::base::time::Tick;
use crate::host::EventKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Success,
    Failure,
    Running,
}

impl From<bool> for Flow {
    fn from(success: bool) -> Self {
        if success { Self::Success } else { Self::Failure }
    }
}

pub(super) struct Interpreter<'a, 'c> {
    pub(super) tree: &'a Tree,
    pub(super) cx: &'a mut Context<'c>,
    /// When the nodes that are not tasks next need a turn, and when the tasks do.
    wake: Tick,
    tasks_wake: Tick,
    /// How many tasks are left running, and the last of them.
    running_tasks: u32,
    last_task: u16,
    /// The result of a task that has had its turn already. Until the walk reaches it, no guard has anything new to say.
    ended: Option<Status>,
    /// The jumps of this think.
    pub(super) trail: SmallVec<[u16; MAX_JUMPS]>,
}

impl Tree {
    /// Thinks once, and returns when to think next.
    #[inline]
    pub(crate) fn think(&self, cx: &mut Context<'_>, was_woken: bool) -> Tick {
        let mut ended = None;
        let mut wake = Tick::NEVER;
        if let Some((node, until)) = cx.agent.brain.alone.filter(|(_, until)| !was_woken && cx.now() < *until)
            && let Node { op: Op::Task(task), word, .. } = &self.nodes[usize::from(node)]
        {
            cx.node = node;
            match task.run(false, *word as usize, cx) {
                Status::Running => return until.min(cx.view.next_staggered(self.rate)),
                Status::Sleeping(tick) => return until.min(tick),
                status => {
                    ended = Some(status);
                    wake = until;
                }
            }
        }
        let mut interpreter = Interpreter::new(self, cx);
        interpreter.ended = ended;
        interpreter.wake = wake;
        if was_woken && !self.listeners.is_empty() {
            interpreter.take_events();
        }
        interpreter.walk();
        if !self.listeners.is_empty() {
            interpreter.repeat_events();
        }
        let Interpreter { wake, tasks_wake, running_tasks, last_task, cx, .. } = interpreter;
        let is_alone = running_tasks == 1 && cx.agent.brain.is_running(last_task.into());
        cx.agent.brain.alone = is_alone.then_some((last_task, wake));
        wake.min(tasks_wake)
    }

    /// Aborts whatever is running.
    pub(crate) fn halt(&self, cx: &mut Context<'_>) {
        cx.agent.brain.alone = None;
        let mut interpreter = Interpreter::new(self, cx);
        interpreter.interrupt(0, 0, Cause::Halted);
        if let Some(dead) = self.dead {
            interpreter.abort(dead.into());
        }
    }

    /// Gives the state named `dead` its one turn, if there is one. It lasts until the next halt.
    pub(crate) fn enter_death_state(&self, cx: &mut Context<'_>) {
        if let Some(dead) = self.dead {
            Interpreter::new(self, cx).run(dead.into());
        }
    }
}

impl<'a, 'c> Interpreter<'a, 'c> {
    fn new(tree: &'a Tree, cx: &'a mut Context<'c>) -> Self {
        Self {
            tree,
            cx,
            wake: Tick::NEVER,
            tasks_wake: Tick::NEVER,
            running_tasks: 0,
            last_task: 0,
            ended: None,
            trail: SmallVec::new(),
        }
    }

    /// Gives the root a turn.
    pub(super) fn walk(&mut self) {
        if !self.tree.is_once {
            self.run_looping(0);
        } else if self.cx.outcome.is_none() {
            self.cx.outcome = Some(self.run(0)).filter(|flow| *flow != Flow::Running).map(|flow| flow == Flow::Success);
        }
    }

    /// Notes that the node which is running needs the whole walk on each think, so that no task under it is run alone.
    pub(super) fn require_walk(&mut self) {
        self.running_tasks += 2;
    }

    /// Whether the walk is on its way to a task that has ended, so that no branch may be left.
    pub(super) fn has_ended_task(&self) -> bool {
        self.ended.is_some()
    }

    /// Asks for a turn at the brain's rate.
    pub(super) fn poll(&mut self) {
        self.wake_at(self.cx.view.next_staggered(self.tree.rate));
    }

    pub(super) fn is_running(&self, node: usize) -> bool {
        self.cx.agent.brain.is_running(node)
    }

    pub(super) fn running_child(&self, node: usize) -> Option<usize> {
        self.tree.children(node).find(|child| self.is_running(*child))
    }

    pub(super) fn word(&self, node: usize) -> usize {
        self.tree.nodes[node].word as usize
    }

    pub(super) fn wake_at(&mut self, tick: Tick) {
        self.wake = self.wake.min(tick);
    }

    /// Gives a turn to a node that starts over whenever it ends. One that ends as it starts waits for the brain's next poll.
    pub(super) fn run_looping(&mut self, node: usize) {
        let resumed = self.is_running(node);
        if self.run(node) != Flow::Running && (!resumed || self.run(node) != Flow::Running) {
            self.poll();
        }
    }

    /// Starts a node, or gives it another turn.
    pub(super) fn run(&mut self, node: usize) -> Flow {
        let fresh = !self.is_running(node);
        let body = node + 1;
        let flow = match &self.tree.nodes[node].op {
            Op::Sequence => self.sequence(node, fresh),
            Op::Selector => self.selector(node, fresh),
            Op::Parallel { waits } => self.parallel(node, fresh, *waits),
            Op::Random(weights) => {
                let child = if fresh { self.draw(node, weights) } else { self.running_child(node) };
                child.map_or(Flow::Failure, |child| self.run(child))
            }
            Op::Utility(utility) => self.utility(node, utility),
            Op::Roles(roles) => self.roles(node, roles),
            Op::Guard { test, aborts_self, .. } => self.guard(node, test, *aborts_self),
            Op::Cooldown { .. } if fresh && !self.is_open(node) => return Flow::Failure,
            Op::Cooldown { .. } => match (fresh && !self.would_enter(body), self.run(body)) {
                // A body whose guards refuse has used nothing up.
                (true, Flow::Failure) => return Flow::Failure,
                (_, flow) => flow,
            },
            Op::Timeout(seconds) => self.timeout(node, fresh, *seconds),
            Op::Repeat(count) => self.repeat(node, fresh, *count),
            Op::Invert => match self.run(body) {
                Flow::Running => Flow::Running,
                flow => Flow::from(flow == Flow::Failure),
            },
            Op::Try => match self.run(body) {
                Flow::Failure => Flow::Success,
                flow => flow,
            },
            Op::State(label) => {
                if fresh {
                    self.cx.view.emit(EventKind::StateEntered { state: label.clone() });
                }
                self.run(body)
            }
            Op::Subtree(locals) => {
                for slot in locals.clone().filter(|_| fresh) {
                    self.cx.agent.brain.board[slot] = self.tree.keys[slot].initial;
                }
                self.run(body)
            }
            Op::Service(every) => self.service(node, fresh, *every),
            Op::Decorator(decorator) => self.decorator(node, &**decorator),
            Op::Machine(states) => self.machine(node, fresh, states),
            Op::MachineState(label) => self.state(node, fresh, label),
            Op::Handler(_) => self.run(body),
            Op::Script(labels) => self.script(node, fresh, labels),
            Op::Step(step) => self.step(node, fresh, step),
            Op::Label => Flow::Success,
            Op::Goto(jump) => self.goto(node, jump),
            Op::Raise(raise) => self.raise(node, raise),
            Op::WaitFor(_) if !fresh && self.cx.agent.brain.read(self.word(node)) => Flow::Success,
            Op::WaitFor(_) => {
                self.cx.agent.brain.write(self.word(node), &false);
                Flow::Running
            }
            Op::Check(test) => self.passes(test).map_or(Flow::Running, Flow::from),
            Op::Until(test) if self.keeps_passing(test) == Some(true) => Flow::Success,
            Op::Until(_) => Flow::Running,
            Op::Task(task) => {
                self.cx.node = node as u16;
                let status = self.ended.take().unwrap_or_else(|| task.run(fresh, self.word(node), self.cx));
                self.task_flow(node, status)
            }
        };
        if flow == Flow::Running {
            self.cx.agent.brain.set_running(node, true);
        } else {
            self.exit(node, false);
        }
        flow
    }

    fn task_flow(&mut self, node: usize, status: Status) -> Flow {
        match status {
            Status::Success => return Flow::Success,
            Status::Failure(reason) => {
                self.cx.agent.brain.failure = Some(Failure { node: node as u16, tick: self.cx.now(), reason });
                return Flow::Failure;
            }
            Status::Running => self.tasks_wake = self.tasks_wake.min(self.cx.view.next_staggered(self.tree.rate)),
            Status::Sleeping(until) => self.tasks_wake = self.tasks_wake.min(until),
        }
        self.running_tasks += 1;
        self.last_task = node as u16;
        Flow::Running
    }

    /// Ends a node whose children have all ended.
    pub(super) fn exit(&mut self, node: usize, aborted: bool) {
        debug_assert!(self.tree.children(node).all(|child| !self.is_running(child)), "a child outlives its parent");
        self.cx.agent.brain.set_running(node, false);
        match &self.tree.nodes[node].op {
            Op::Task(task) => {
                self.cx.node = node as u16;
                if aborted {
                    task.stop(self.word(node), self.cx);
                }
                self.cx.release();
            }
            op @ (Op::State(label) | Op::MachineState(label)) => {
                if matches!(op, Op::MachineState(_)) {
                    self.leave_state(node);
                }
                self.cx.view.emit(EventKind::StateExited { state: label.clone(), aborted });
            }
            Op::Roles(_) => {
                self.cx.node = node as u16;
                self.cx.release();
            }
            Op::Cooldown { seconds, .. } => {
                let word = self.word(node);
                let ready = self.cx.after(self.cx.number(*seconds));
                self.cx.agent.brain.write(word + 1, &ready);
            }
            _ => {}
        }
    }

    /// Ends a node if it is running: children before parents, and later children first.
    pub(super) fn abort(&mut self, node: usize) {
        if self.is_running(node) {
            for inner in (node..self.tree.nodes[node].end as usize).rev() {
                if self.is_running(inner) {
                    self.exit(inner, true);
                }
            }
        }
    }

    /// Aborts `node`, and notes that `by` is why.
    pub(super) fn interrupt(&mut self, node: usize, by: usize, cause: Cause) {
        if self.is_running(node) {
            self.cx.agent.brain.change = Some(Change { by: by as u16, tick: self.cx.now(), cause });
            if let Op::Guard { test: Test { expression: Some(expression), .. }, .. } = self.tree.nodes[by].op {
                self.note_terms(expression);
            }
            self.abort(node);
        }
    }

    /// Keeps the values that an expression has just read, for explanations.
    #[cold]
    fn note_terms(&mut self, expression: u32) {
        let mut terms = std::mem::take(&mut self.cx.agent.brain.terms);
        terms.clear();
        terms.extend(self.tree.expressions[expression as usize].term_values(&self.cx.knowledge()));
        self.cx.agent.brain.terms = terms;
    }

    fn sequence(&mut self, node: usize, fresh: bool) -> Flow {
        let first = if fresh { None } else { self.running_child(node) };
        let mut flows = self.tree.siblings(node, first.unwrap_or(node + 1)).map(|child| self.run(child));
        flows.find(|flow| *flow != Flow::Success).unwrap_or(Flow::Success)
    }

    fn selector(&mut self, node: usize, fresh: bool) -> Flow {
        let mut first = node + 1;
        if !fresh {
            while !self.is_running(first) {
                if self.ended.is_none()
                    && let Some(guard) = self.watch(first)
                {
                    let running = self.running_child(node).unwrap_or(first);
                    self.interrupt(running, guard, Cause::Passed(self.finding(guard)));
                    break;
                }
                first = self.tree.nodes[first].end as usize;
            }
        }
        for child in self.tree.siblings(node, first) {
            match self.run(child) {
                // Its guards are noted as they stand, so that only a change in them can bring it back.
                Flow::Failure => _ = self.watch(child),
                flow => return flow,
            }
        }
        Flow::Failure
    }

    /// Looks at the guards on the way into a branch that is not running. Returns one that has begun to pass and that
    /// aborts lower priorities, if the branch would now be let in.
    fn watch(&mut self, node: usize) -> Option<usize> {
        let tree = self.tree;
        let word = self.word(node);
        if !tree.nodes[node].watches {
            return None;
        }
        let (open, preempts) = match &tree.nodes[node].op {
            Op::Guard { test, preempts, .. } => (self.keeps_passing(test)?, *preempts),
            Op::Cooldown { preempts, .. } => {
                let open = self.is_open(node);
                if *preempts && !open {
                    self.wake_at(self.cx.agent.brain.read(word + 1));
                }
                (open, *preempts)
            }
            _ => return tree.entrances(node).fold(None, |first, child| first.or(self.watch(child))),
        };
        let was_open: bool = self.cx.agent.brain.read(word);
        self.cx.agent.brain.write(word, &open);
        let inner = self.watch(node + 1).filter(|_| open);
        if preempts && open && !was_open && self.would_enter(node + 1) { Some(node) } else { inner }
    }

    /// Whether the guards on the way into a node would let it start.
    pub(super) fn would_enter(&self, node: usize) -> bool {
        let mut entrances = self.tree.entrances(node).peekable();
        match &self.tree.nodes[node].op {
            Op::Invert | Op::Try => true,
            _ => self.is_open(node) && (entrances.peek().is_none() || entrances.any(|child| self.would_enter(child))),
        }
    }

    fn is_open(&self, node: usize) -> bool {
        match &self.tree.nodes[node].op {
            Op::Guard { test, .. } | Op::Check(test) => self.passes(test) != Some(false),
            Op::Decorator(decorator) => decorator.may_start(self.cx),
            Op::Cooldown { .. } => self.cx.now() >= self.cx.agent.brain.read(self.word(node) + 1),
            _ => true,
        }
    }

    /// `None` while the answer waits for a look, which then wakes the brain.
    pub(super) fn passes(&self, test: &Test) -> Option<bool> {
        let has_answer = test.sightline.is_none_or(|index| {
            let to = self.tree.sightlines[usize::from(index)];
            self.cx.def.senses.sight.is_none() || self.cx.agent.has_sightline(index.into(), to, &self.cx.view)
        });
        has_answer.then(|| test.condition.test(self.cx) == test.wanted)
    }

    /// Tests a condition whose next change must not be missed.
    fn keeps_passing(&mut self, test: &Test) -> Option<bool> {
        if test.polled {
            self.poll();
        }
        self.passes(test)
    }

    fn finding(&self, node: usize) -> Option<Finding> {
        let Op::Guard { test, .. } = &self.tree.nodes[node].op else { return None };
        test.condition.found(self.cx).or_else(|| Some(Finding::Key(self.cx.agent.brain.board[usize::from(test.key?)])))
    }

    fn guard(&mut self, node: usize, test: &Test, aborts_self: bool) -> Flow {
        let fresh = !self.is_running(node + 1);
        let open = if aborts_self && self.ended.is_none() {
            self.keeps_passing(test)
        } else if fresh {
            self.passes(test)
        } else {
            Some(true)
        };
        match open {
            None if fresh => return Flow::Running,
            None | Some(true) => return self.run(node + 1),
            Some(false) => {}
        }
        if !fresh {
            self.interrupt(node + 1, node, Cause::Lapsed(self.finding(node)));
        }
        Flow::Failure
    }

    fn parallel(&mut self, node: usize, fresh: bool, waits: bool) -> Flow {
        let main = node + 1;
        let word = self.word(node);
        // A branch beside a task may have something to do first.
        self.require_walk();
        let mut flow = Flow::Running;
        if fresh || self.is_running(main) {
            flow = self.run(main);
        }
        let background = self.tree.children(node).skip(1);
        if self.is_running(main) {
            background.for_each(|child| self.run_looping(child));
        } else if waits {
            if flow != Flow::Running {
                self.cx.agent.brain.write(word, &(flow == Flow::Success));
            }
            for child in background {
                if self.is_running(child) {
                    self.run(child);
                }
            }
            flow = self.running_child(node).map_or(self.cx.agent.brain.read::<bool>(word).into(), |_| Flow::Running);
        } else {
            background.for_each(|child| self.abort(child));
        }
        flow
    }

    fn draw(&mut self, node: usize, weights: &[Number]) -> Option<usize> {
        let total: f32 = weights.iter().map(|weight| self.cx.number(*weight)).sum();
        let mut left = self.cx.random() * total;
        let mut drawn = None;
        for (child, weight) in self.tree.children(node).zip(weights.iter().map(|weight| self.cx.number(*weight))) {
            if weight > 0.0 && left >= 0.0 {
                drawn = Some(child);
                left -= weight;
            }
        }
        drawn
    }

    pub(super) fn timeout(&mut self, node: usize, fresh: bool, seconds: Number) -> Flow {
        let word = self.word(node);
        let deadline = match fresh {
            true => self.cx.now().plus(self.cx.view.limit(self.cx.number(seconds))),
            false => self.cx.agent.brain.read(word),
        };
        if !fresh && self.cx.now() >= deadline {
            self.interrupt(node + 1, node, Cause::TimedOut);
            return Flow::Failure;
        }
        self.cx.agent.brain.write(word, &deadline);
        let flow = self.run(node + 1);
        if flow == Flow::Running {
            self.wake_at(deadline);
        }
        flow
    }

    fn repeat(&mut self, node: usize, fresh: bool, count: Option<Number>) -> Flow {
        let body = node + 1;
        let word = self.word(node);
        let goal = count.map(|count| (self.cx.number(count) + 0.5) as u32);
        let mut done: u32 = if fresh { 0 } else { self.cx.agent.brain.read(word) };
        let mut may_start = true;
        let flow = loop {
            let resumed = self.is_running(body);
            if !resumed && goal.is_some_and(|goal| done >= goal) {
                break Flow::Success;
            }
            if !resumed && !std::mem::take(&mut may_start) {
                match goal {
                    Some(_) => self.wake_at(self.cx.now().plus(1)),
                    None => self.poll(),
                }
                break Flow::Running;
            }
            match self.run(body) {
                Flow::Success => done += u32::from(goal.is_some()),
                flow => break flow,
            }
        };
        self.cx.agent.brain.write(word, &done);
        flow
    }

    fn decorator(&mut self, node: usize, decorator: &dyn AnyDecorator) -> Flow {
        let task = node + 1;
        let body = self.tree.nodes[task].end as usize;
        self.require_walk();
        let flow = self.run(task);
        if flow != Flow::Running || !decorator.admits(self.word(task), self.cx) {
            self.interrupt(body, node, Cause::Closed);
            return flow;
        }
        let body_flow = self.run(body);
        if body_flow == Flow::Running {
            return Flow::Running;
        }
        self.cx.node = task as u16;
        let flow = match decorator.after_body(body_flow == Flow::Success, self.word(task), self.cx) {
            // The body's own reason says more.
            Status::Failure(_) if body_flow == Flow::Failure => Flow::Failure,
            status => self.task_flow(task, status),
        };
        if flow != Flow::Running {
            self.abort(task);
        }
        flow
    }

    fn service(&mut self, node: usize, fresh: bool, every: Option<Number>) -> Flow {
        let task = node + 1;
        let word = self.word(node);
        let mut next: Tick = self.cx.agent.brain.read(word);
        let starts = self.ended.is_none() && (fresh || self.cx.now() >= next);
        if self.is_running(task) || starts {
            self.run(task);
        }
        if let Some(every) = every {
            if starts {
                next = self.cx.after(self.cx.number(every)).max(self.cx.now().plus(1));
                self.cx.agent.brain.write(word, &next);
            }
            self.wake_at(next);
        }
        let flow = self.run(self.tree.nodes[task].end as usize);
        if flow != Flow::Running {
            self.abort(task);
        }
        flow
    }
}
