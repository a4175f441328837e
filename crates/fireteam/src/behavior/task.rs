//! The traits for nodes that are written in Rust.

use super::{Context, Params, Plain};
use crate::base::time::Tick;
use crate::host::Value;

/// How a task stands after a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It is done.
    Success,
    /// It has failed, for the reason that [`Ai::explain`](crate::Ai::explain) will give.
    Failure(&'static str),
    /// It goes on, and wants a turn at the brain's rate.
    Running,
    /// It goes on, and needs no turn before this tick. It still gets one whenever the agent thinks for some other
    /// reason, such as a change of key, tag or contact.
    Sleeping(Tick),
}

/// A leaf of a tree. Register one with [`LibraryBuilder::task`](crate::LibraryBuilder::task).
///
/// One value serves every agent, on any thread. It must depend on nothing but its arguments, or fights will not
/// replay. For anything that touches the game, declare an `action` instead.
///
/// ```
/// use fireteam::node::{Context, Number, Params, Status, Task, Tick};
///
/// /// `beep every=0.5` plays three beeps.
/// struct Beep {
///     every: Number,
///     cue: [fireteam::Name; 2],
/// }
///
/// impl Task for Beep {
///     /// The beeps so far, and when the next is due.
///     type State = (u32, Tick);
///
///     fn load(params: &mut Params) -> Self {
///         Self { every: params.number("every", Some(1.0), 0.0..=60.0), cue: ["sound".into(), "beep".into()] }
///     }
///
///     fn update(&self, (beeps, next): &mut Self::State, cx: &mut Context) -> Status {
///         if cx.now() >= *next {
///             cx.cue(&self.cue[0], &self.cue[1]);
///             (*beeps, *next) = (*beeps + 1, cx.after(cx.number(self.every)));
///         }
///         if *beeps == 3 { Status::Success } else { Status::Sleeping(*next) }
///     }
/// }
///
/// let library = fireteam::Library::builder()
///     .task::<Beep>("beep")
///     .source("alarm.kdl", "agent alarm { brain { beep every=0.5 } }")
///     .build()?;
/// # Ok::<(), fireteam::LoadError>(())
/// ```
pub trait Task: Send + Sync + Sized + 'static {
    /// What each agent keeps for one run of the node. It starts as the default.
    type State: Plain + Default;

    /// Reads the node's parameters, when the library is built.
    fn load(params: &mut Params<'_>) -> Self;

    /// The first turn of a run.
    fn start(&self, state: &mut Self::State, cx: &mut Context<'_>) -> Status {
        self.update(state, cx)
    }

    /// Each later turn.
    fn update(&self, state: &mut Self::State, cx: &mut Context<'_>) -> Status;

    /// Ends a run that has neither succeeded nor failed. The legs, the aim, the weapon and held effects are let go after it.
    fn abort(&self, state: &mut Self::State, cx: &mut Context<'_>) {
        let _ = (state, cx);
    }
}

/// A test for `when`, `unless` and `wait-until`. Register one with
/// [`LibraryBuilder::condition`](crate::LibraryBuilder::condition).
pub trait Condition: Send + Sync + Sized + 'static {
    /// Whether it must be tested at the brain's rate. Say no if it reads only keys, tags, numbers and contacts,
    /// since a change in those makes the agent think anyway.
    const POLLED: bool = true;

    /// Reads the condition's parameters, when the library is built.
    fn load(params: &mut Params<'_>) -> Self;

    /// Whether it is so.
    fn holds(&self, cx: &Context<'_>) -> bool;

    /// What an explanation says that it found, when it changes the branch. With nothing, that is the value of its `key`.
    fn finding(&self, cx: &Context<'_>) -> Option<Finding> {
        let _ = cx;
        None
    }
}

/// What a [`Condition`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finding {
    /// The value of its key.
    Key(Value),
    /// A distance, in metres.
    Distance(f32),
    /// Words that follow a colon, such as "the door was locked".
    Remark(&'static str),
}

/// A [`Task`] whose state is in the agent's words, from `word` on.
pub(crate) trait AnyTask: Send + Sync {
    fn words(&self) -> usize;
    fn run(&self, fresh: bool, word: usize, cx: &mut Context<'_>) -> Status;
    fn stop(&self, word: usize, cx: &mut Context<'_>);
}

impl<T: Task> AnyTask for T {
    fn words(&self) -> usize {
        T::State::WORDS
    }

    fn run(&self, fresh: bool, word: usize, cx: &mut Context<'_>) -> Status {
        let mut state = if fresh { T::State::default() } else { cx.agent.brain.read(word) };
        let status = if fresh { self.start(&mut state, cx) } else { self.update(&mut state, cx) };
        cx.agent.brain.write(word, &state);
        status
    }

    fn stop(&self, word: usize, cx: &mut Context<'_>) {
        self.abort(&mut cx.agent.brain.read(word), cx);
    }
}

pub(crate) trait AnyCondition: Send + Sync {
    fn is_polled(&self) -> bool;
    fn test(&self, cx: &Context<'_>) -> bool;
    fn found(&self, cx: &Context<'_>) -> Option<Finding>;
}

impl<T: Condition> AnyCondition for T {
    fn is_polled(&self) -> bool {
        T::POLLED
    }

    fn test(&self, cx: &Context<'_>) -> bool {
        self.holds(cx)
    }

    fn found(&self, cx: &Context<'_>) -> Option<Finding> {
        self.finding(cx)
    }
}
