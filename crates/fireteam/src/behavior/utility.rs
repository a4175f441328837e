//! The utility selector: runs the child with the highest score.
//!
//! Its words hold when the running child started, when the children were last scored, and then three things for each child:
//! its score, when it may be tried again after a failure, and for how many seconds it was last left out.

use super::interpreter::{Flow, Interpreter};
use super::{Brain, Cause, Number};
use crate::base::time::Tick;

/// A child that fails is left out for the first of these seconds, and for twice as long each time that it fails again, up to
/// the second. With less, it keeps interrupting the next best. With more, a passing failure is held against it for long.
const RETRY_SECONDS: [f32; 2] = [1.0, 2.0];

pub(crate) struct Utility {
    /// By child.
    pub(super) scores: Vec<Number>,
    /// By how much another child must beat the running one.
    pub(super) inertia: Number,
    /// The seconds for which a child runs before another can take over.
    pub(super) least_time: Number,
    /// Whether a score can change without waking the brain.
    pub(super) is_polled: bool,
}

/// Where a utility selector's words are, from its first.
#[derive(Clone, Copy)]
pub(super) struct Words(pub(super) usize);

impl Words {
    fn started(self) -> usize {
        self.0
    }

    fn scored(self) -> usize {
        self.0 + 1
    }

    fn score(self, child: usize) -> usize {
        self.0 + 2 + 3 * child
    }

    fn retry_at(self, child: usize) -> usize {
        self.score(child) + 1
    }

    fn retry_seconds(self, child: usize) -> usize {
        self.score(child) + 2
    }

    /// Whether a child was being left out for a failure, when the children were last scored.
    pub(super) fn has_failed(self, child: usize, brain: &Brain) -> bool {
        brain.read::<Tick>(self.retry_at(child)) > brain.read(self.scored())
    }

    fn forgive(self, child: usize, brain: &mut Brain) {
        brain.write(self.retry_at(child), &Tick::default());
        brain.write(self.retry_seconds(child), &0f32);
    }

    /// When the children were last scored, if they ever were.
    pub(super) fn scored_at(self, brain: &Brain) -> Option<Tick> {
        Some(brain.read(self.scored())).filter(|tick| *tick != Tick::default())
    }

    pub(super) fn last_score(self, child: usize, brain: &Brain) -> f32 {
        brain.read(self.score(child))
    }
}

impl Utility {
    pub(super) fn words(&self) -> usize {
        Words(0).score(self.scores.len())
    }
}

/// A child of a utility selector.
#[derive(Clone, Copy)]
struct Choice {
    node: usize,
    /// Its place among the children.
    index: usize,
    score: f32,
}

impl Interpreter<'_, '_> {
    pub(super) fn utility(&mut self, node: usize, utility: &Utility) -> Flow {
        let words = Words(self.word(node));
        let inertia = self.cx.number(utility.inertia);
        let now = self.cx.now();
        for (index, score) in utility.scores.iter().enumerate() {
            let score = self.cx.number(*score);
            self.cx.agent.brain.write(words.score(index), &score);
            // A failure is forgiven when the selector starts again, or the child has been out of the running.
            if !self.is_running(node) || score <= 0.0 {
                words.forgive(index, &mut self.cx.agent.brain);
            }
        }
        self.cx.agent.brain.write(words.scored(), &now);

        let mut running = self.choices(node, words).find(|choice| self.is_running(choice.node));
        if let Some(held) = running.filter(|_| !self.has_ended_task()) {
            let is_settled = now >= self.settled_at(utility, words);
            if is_settled {
                words.forgive(held.index, &mut self.cx.agent.brain);
            }
            let is_beaten = |best: Choice| is_settled && best.score > held.score + inertia;
            if held.score <= 0.0 || self.best(node, words, held.node).is_some_and(is_beaten) {
                self.interrupt(held.node, node, Cause::Outscored);
                running = None;
            }
        }

        while let Some(choice) = running.take().or_else(|| self.best(node, words, node)) {
            if !self.is_running(choice.node) {
                self.cx.agent.brain.write(words.started(), &now);
            }
            match self.run(choice.node) {
                Flow::Failure => self.leave_out(choice, words),
                Flow::Success => return Flow::Success,
                Flow::Running => {
                    self.watch_scores(node, utility, words);
                    return Flow::Running;
                }
            }
        }
        Flow::Failure
    }

    /// Keeps a child that has failed from being tried for a while. One whose guard has shut is kept out by that.
    fn leave_out(&mut self, choice: Choice, words: Words) {
        let [least, most] = RETRY_SECONDS;
        let last: f32 = self.cx.agent.brain.read(words.retry_seconds(choice.index));
        let seconds = if self.would_enter(choice.node) { (2.0 * last).clamp(least, most) } else { 0.0 };
        let retry_at = self.cx.now().plus(self.cx.view.world.rate.ticks(seconds).max(1));
        self.cx.agent.brain.write(words.retry_seconds(choice.index), &seconds);
        self.cx.agent.brain.write(words.retry_at(choice.index), &retry_at);
    }

    /// When the running child has had its least time.
    fn settled_at(&self, utility: &Utility, words: Words) -> Tick {
        let started: Tick = self.cx.agent.brain.read(words.started());
        started.plus(self.cx.view.world.rate.ticks(self.cx.number(utility.least_time)))
    }

    /// Asks for a turn whenever another child might take over with nothing to wake the brain.
    fn watch_scores(&mut self, node: usize, utility: &Utility, words: Words) {
        let settled_at = self.settled_at(utility, words);
        if settled_at > self.cx.now() {
            self.wake_at(settled_at);
        }
        let is_kept_out = |choice: Choice| choice.score > 0.0 && !self.may_start(choice, words);
        if utility.is_polled || self.choices(node, words).any(is_kept_out) {
            self.poll();
        }
    }

    fn choices(&self, node: usize, words: Words) -> impl Iterator<Item = Choice> {
        let brain = &self.cx.agent.brain;
        self.tree.children(node).enumerate().map(move |(index, node)| Choice {
            node,
            index,
            score: words.last_score(index, brain),
        })
    }

    fn may_start(&self, choice: Choice, words: Words) -> bool {
        !words.has_failed(choice.index, &self.cx.agent.brain) && self.would_enter(choice.node)
    }

    /// The first of the highest scores among the children that may start, leaving out one node.
    fn best(&self, node: usize, words: Words, except: usize) -> Option<Choice> {
        self.choices(node, words)
            .filter(|choice| choice.node != except && choice.score > 0.0 && self.may_start(*choice, words))
            .reduce(|best, choice| if choice.score > best.score { choice } else { best })
    }
}
