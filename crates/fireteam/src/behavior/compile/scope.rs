//! The names that a tree can use while it is being compiled.

use std::cell::RefCell;

use fireteam_kdl::{Entry, Report};

use crate::base::attribute::Operand;
use crate::behavior::expression::Expression;
use crate::behavior::{AgentDef, KeyDef, Symbols};

/// The names that one agent's tree can use.
pub(crate) struct Scope<'a> {
    pub(crate) report: &'a Report,
    pub(crate) symbols: &'a Symbols,
    pub(crate) agent: &'a AgentDef,
    /// The agent's keys, and the locals of the subtrees so far.
    pub(crate) keys: Vec<KeyDef>,
    pub(crate) mentions: RefCell<Mentions>,
    /// Set for a subtree or a script that is checked with no agent, whose keys and tuning therefore cannot be known.
    pub(crate) is_detached: bool,
}

impl<'a> Scope<'a> {
    /// The agent with no name stands for none.
    pub(crate) fn new(agent: &'a AgentDef, symbols: &'a Symbols, report: &'a Report) -> Self {
        let keys = agent.blackboard().to_vec();
        Self { report, symbols, agent, keys, mentions: RefCell::default(), is_detached: agent.name.is_empty() }
    }
}

/// What nodes tell their tree of as they are loaded.
#[derive(Default)]
pub(crate) struct Mentions {
    pub(crate) sightlines: Vec<Operand>,
    pub(crate) scripts: Vec<u16>,
    pub(crate) expressions: Vec<Expression>,
}

/// The names that one use of a subtree adds.
#[derive(Default)]
pub(crate) struct Frame<'a> {
    pub(crate) args: Vec<(&'a str, Bound<'a>)>,
    pub(crate) locals: Vec<(&'a str, u16)>,
}

impl<'a> Frame<'a> {
    /// Puts a subtree's argument in the place of its `$name`.
    pub(crate) fn resolve(frame: Option<&'a Self>, entry: &'a Entry) -> Bound<'a> {
        let name = entry.as_text().and_then(|text| text.strip_prefix('$'));
        let arg = frame.and_then(|frame| frame.args.iter().find(|(known, _)| Some(*known) == name));
        arg.map_or((entry, frame), |(_, bound)| *bound)
    }
}

/// An entry, and the frame that it was written in, which is where its names belong. `None` is the agent's own.
pub(crate) type Bound<'a> = (&'a Entry, Option<&'a Frame<'a>>);
