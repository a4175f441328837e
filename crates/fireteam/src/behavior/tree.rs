//! A compiled tree, which all agents of one definition share.

use std::ops::Range;

use super::broadcast::Raise;
use super::expression::Expression;
use super::roles::Role;
use super::task::AnyDecorator;
use super::utility::Utility;
use super::{AnyCondition, AnyTask, EventFilter, KeyDef, Number};
use crate::base::attribute::Operand;
use crate::base::id::Name;

use std::sync::Arc;

/// How many nodes one brain can have, with its subtrees written out.
pub(crate) const MAX_NODES: usize = 16_384;

pub(crate) struct Test {
    pub(crate) condition: Box<dyn AnyCondition>,
    pub(crate) wanted: bool,
    pub(crate) polled: bool,
    /// The key that it reads, if any, so that a change of branch can give the value.
    pub(crate) key: Option<u16>,
    /// Which of the tree's sightlines it reads, if any.
    pub(crate) sightline: Option<u8>,
    /// Which of the tree's expressions it reads, if any, so that a change of branch can give the values.
    pub(crate) expression: Option<u32>,
}

pub(crate) struct Jump {
    /// The machine or script.
    pub(crate) owner: u16,
    /// Which of its states or labels, or else whether it ends in success.
    pub(crate) to: Result<u16, bool>,
    pub(crate) reason: Name,
}

/// What a script's step can keep hold of while the script goes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    View,
    Weapon,
    Posture,
}

#[derive(Default)]
pub(crate) struct Step {
    pub(crate) timeout: Option<Number>,
    /// The label to go to if it fails.
    pub(crate) otherwise: Option<u16>,
    /// It ends whichever step has this, and if it `lasts`, runs until the next one does.
    pub(crate) channel: Option<Channel>,
    pub(crate) lasts: bool,
}

/// What a node does. Those that wrap a body have exactly one child.
pub(crate) enum Op {
    Sequence,
    Selector,
    /// The first child is the main one. If it waits for the rest, its state is whether that one succeeded.
    Parallel {
        waits: bool,
    },
    /// A weight for each child.
    Random(Vec<Number>),
    Utility(Box<Utility>),
    /// A role for each child.
    Roles(Vec<Role>),
    /// A `when` or an `unless` with a body. Its state is the last result of its test.
    Guard {
        test: Test,
        aborts_self: bool,
        preempts: bool,
    },
    /// Its state is whether it was ready when last watched, and when it is ready.
    Cooldown {
        seconds: Number,
        preempts: bool,
    },
    /// Its state is the deadline.
    Timeout(Number),
    /// Its state is the count so far.
    Repeat(Option<Number>),
    Invert,
    Try,
    State(Name),
    /// The keys that are its locals.
    Subtree(Range<usize>),
    /// The children are the task and the body. Its state is when the task next starts.
    Service(Option<Number>),
    /// The children are the decorator's own task, and the body.
    Decorator(Arc<dyn AnyDecorator>),
    Check(Test),
    Until(Test),
    Task(Box<dyn AnyTask>),
    /// The node of each state, and of each label.
    Machine(Vec<u16>),
    Script(Vec<u16>),
    /// A machine's state.
    MachineState(Name),
    Handler(EventFilter),
    /// Its state is the deadline.
    Step(Step),
    /// It just succeeds.
    Label,
    Goto(Jump),
    Raise(Box<Raise>),
    /// Its state is whether the event has come.
    WaitFor(EventFilter),
}

impl Op {
    fn words(&self) -> usize {
        match self {
            Self::Guard { .. } | Self::Timeout(_) | Self::Repeat(_) | Self::Service(_) => 1,
            Self::Parallel { waits } => usize::from(*waits),
            Self::Machine(_) | Self::Step(_) | Self::Raise(_) | Self::WaitFor(_) => 1,
            Self::Cooldown { .. } | Self::Script(_) | Self::MachineState(_) => 2,
            Self::Utility(utility) => utility.words(),
            Self::Task(task) => task.words(),
            _ => 0,
        }
    }

    /// Whether its words matter while it is not running.
    fn remembers(&self) -> bool {
        matches!(self, Self::Guard { .. } | Self::Cooldown { .. } | Self::Service(_) | Self::Utility(_))
    }

    pub(crate) fn preempts(&self) -> bool {
        matches!(self, Self::Guard { preempts: true, .. } | Self::Cooldown { preempts: true, .. })
    }
}

pub(crate) struct Node {
    pub(crate) op: Op,
    /// The index after its last descendant, which is its next sibling's.
    pub(crate) end: u32,
    /// Where its state starts among the agent's words.
    pub(crate) word: u32,
    /// Whether it, or a node that entering it would try first, can abort branches of lower priority.
    pub(crate) watches: bool,
}

/// What explanations say of a node.
pub(crate) struct Note {
    /// Its line of KDL, or nothing for the sequence that is implied by a body of several nodes.
    pub(crate) text: String,
    pub(crate) place: String,
    pub(crate) depth: usize,
}

/// Nodes in depth-first order, so that a node's first child follows it.
///
/// An agent's words start with a bit for each node that says whether it is running, and then hold the nodes' state.
#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) nodes: Vec<Node>,
    pub(crate) notes: Vec<Note>,
    pub(crate) words: usize,
    /// How many times a second polled nodes get a turn.
    pub(crate) rate: f32,
    /// The agent's, and then its subtrees' locals.
    pub(crate) keys: Vec<KeyDef>,
    /// The machines' states and the nodes that wait for an event, in order.
    pub(crate) listeners: Vec<u16>,
    /// The state that death leads to.
    pub(crate) dead: Option<u16>,
    /// Whether it is a script, which does not start over.
    pub(crate) is_once: bool,
    /// What it wants a line of sight to, and the scripts that it can play.
    pub(crate) sightlines: Vec<Operand>,
    pub(crate) scripts: Vec<u16>,
    pub(crate) expressions: Vec<Expression>,
    /// The definitions that it asks the game to spawn, by their indices in `Symbols::agents`.
    pub(crate) spawns: Vec<u16>,
    /// Whether it asks a query that needs to know what its squad has been looking at.
    pub(crate) notes_views: bool,
}

impl Tree {
    /// Whether it handles any event.
    pub(crate) fn listens(&self) -> bool {
        !self.listeners.is_empty()
    }

    /// The labels of its states, in trees and in machines.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &Name> {
        self.nodes.iter().filter_map(|node| match &node.op {
            Op::State(label) | Op::MachineState(label) => Some(label),
            _ => None,
        })
    }

    /// How many words an agent needs for it, and where each node's start.
    pub(crate) fn layout(&self) -> (u32, Vec<u32>) {
        (self.words as u32, self.nodes.iter().map(|node| node.word).collect())
    }

    /// Gives each node its words. Branches that never run at the same time share theirs.
    pub(crate) fn lay_out(&mut self) {
        self.words = self.nodes.len().div_ceil(32);
        for node in self.nodes.iter_mut().filter(|node| node.op.remembers()) {
            node.word = self.words as u32;
            self.words += node.op.words();
        }
        if !self.nodes.is_empty() {
            self.words = self.share_words(0, self.words);
        }
    }

    /// Lays out a branch from word `first` on, and returns the word after its last.
    fn share_words(&mut self, at: usize, mut first: usize) -> usize {
        let node = &mut self.nodes[at];
        if !node.op.remembers() {
            node.word = first as u32;
            first += node.op.words();
        }
        let together = matches!(
            node.op,
            Op::Parallel { .. } | Op::Service(_) | Op::Decorator(_) | Op::MachineState(_) | Op::Script(_)
        );
        let children: Vec<usize> = self.children(at).collect();
        children
            .into_iter()
            .fold(first, |end, child| end.max(self.share_words(child, if together { end } else { first })))
    }

    /// `first` and its later siblings under `parent`.
    pub(crate) fn siblings(&self, parent: usize, first: usize) -> impl Iterator<Item = usize> {
        let mut next = first;
        let end = self.nodes[parent].end as usize;
        std::iter::from_fn(move || {
            let child = (next < end).then_some(next)?;
            next = self.nodes[child].end as usize;
            Some(child)
        })
    }

    pub(crate) fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.siblings(parent, parent + 1)
    }

    /// The children whose guards decide whether this node can be entered.
    pub(crate) fn entrances(&self, node: usize) -> impl Iterator<Item = usize> {
        let (skip, take) = match self.nodes[node].op {
            Op::Selector => (0, usize::MAX),
            Op::Service(_) => (1, 1),
            Op::Random(_) | Op::Utility(_) | Op::Roles(_) | Op::Decorator(_) | Op::Machine(_) | Op::Script(_) => (0, 0),
            _ => (0, 1),
        };
        self.children(node).skip(skip).take(take)
    }
}
