//! The names that a tree can use while it is being compiled.

use std::cell::RefCell;

use fireteam_kdl::{Entry, Report};

use crate::base::attribute::Operand;
use crate::behavior::expression::Expression;
use crate::behavior::{AgentDef, KeyDef, Symbols};
use crate::host::Value;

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

    /// The keys that a name in this frame can mean. A local hides one of the agent's.
    pub(crate) fn visible_keys(&self, frame: Option<&'a Frame<'a>>) -> impl Iterator<Item = (&'a str, u16)> + use<'a> {
        let own = self.agent.blackboard().iter().map(|key| key.name.as_str()).zip(0..);
        frame.into_iter().flat_map(|frame| frame.locals.iter().copied()).chain(own)
    }

    /// What a name stands for, with a value of its type, if it is a key, `self`, `player`, or another's key such as `leader.health`.
    pub(crate) fn find(&self, name: &str, frame: Option<&'a Frame<'a>>) -> Option<Result<(Operand, Value), String>> {
        let simple = |name: &str| match self.visible_keys(frame).find(|(known, _)| *known == name) {
            Some((_, slot)) => Some((Operand::Key(slot), self.keys[usize::from(slot)].initial)),
            None if name == "self" => Some((Operand::Myself, Value::Actor(None))),
            None => (name == "player").then_some((Operand::Player, Value::Actor(None))),
        };
        if let Some(found) = simple(name) {
            return Some(Ok(found));
        }
        let (owner, key) = name.split_once('.')?;
        let owner = match simple(owner)? {
            (Operand::Key(slot), Value::Actor(_)) => Some(slot),
            (Operand::Player, _) => None,
            (Operand::Myself, _) => return Some(Err(format!("the agent's own key is written `{key}`"))),
            _ => return Some(Err(format!("`{owner}` holds no actor, so it has no key `{key}`"))),
        };
        let published = &self.symbols.published;
        let Some(at) = published.iter().position(|known| known.name == key) else {
            let nearest = fireteam_kdl::nearest(key, published.iter().map(|known| known.name.as_str()));
            let advice = nearest
                .map_or(": declare it with `published=#true`".to_owned(), |meant| format!("; did you mean `{meant}`?"));
            return Some(Err(format!("no agent publishes a key `{key}`{advice}")));
        };
        let like = published[at].initial;
        Some(Ok((Operand::Published { owner, key: at as u16, holds: like.value_type() }, like)))
    }
}

/// The error for a name that is none of those that are known.
pub(crate) fn unknown_name<'n>(kind: &str, name: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    let known = Vec::from_iter(known);
    let is_subtraction =
        |(first, rest): (&str, &str)| known.contains(&first) && (known.contains(&rest) || rest.parse::<f32>().is_ok());
    let advice = match name.split_once('-').is_some_and(is_subtraction) {
        true => "; to subtract, put a space on each side of the `-`".to_owned(),
        false => fireteam_kdl::hint(name, known),
    };
    format!("unknown {kind} `{name}`{advice}")
}

/// What nodes tell their tree of as they are loaded.
#[derive(Default)]
pub(crate) struct Mentions {
    pub(crate) sightlines: Vec<Operand>,
    pub(crate) scripts: Vec<u16>,
    pub(crate) expressions: Vec<Expression>,
    pub(crate) spawns: Vec<u16>,
    pub(crate) notes_views: bool,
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
