//! The traits for nodes that are written in Rust.

use super::{Context, Params, Plain};
use crate::base::time::Tick;
use crate::host::Value;
use std::sync::Arc;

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
/// use fireteam::node::{Context, Number, Params, Setting, Status, Task, Tick};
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
///         let every = Setting::seconds("every", "the time between two beeps");
///         Self { every: params.number(every, Some(1.0), 0.0..=60.0), cue: ["sound".into(), "beep".into()] }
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
    /// What the node does, as a phrase that starts in lower case.
    const HELP: &'static str = "";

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

    /// Ends a run that has neither succeeded nor failed. Whatever the node holds is released after it.
    fn abort(&self, state: &mut Self::State, cx: &mut Context<'_>) {
        let _ = (state, cx);
    }
}

/// A node that has a body in braces, and decides when that may run and what comes of it. Register one with
/// [`LibraryBuilder::decorator`](crate::LibraryBuilder::decorator).
///
/// It is a [`Task`] that gets each turn before its body does. If the task ends, the body is aborted and the node ends as the task
/// did. If the node ends in any other way, the task gets its [`abort`](Task::abort). Guards inside the body do not abort
/// branches of lower priority outside it.
///
/// ```
/// use fireteam::node::{Context, Decorator, Number, Params, Setting, Status, Task};
///
/// /// `retry 3 { ... }` runs its body until that succeeds, up to three times.
/// struct Retry(Number);
///
/// impl Task for Retry {
///     /// The failures so far.
///     type State = u32;
///
///     fn load(params: &mut Params) -> Self {
///         Self(params.number(Setting::new("times", "how many times the body is tried"), None, 1.0..=100.0))
///     }
///
///     fn update(&self, _: &mut u32, _: &mut Context) -> Status {
///         Status::Sleeping(fireteam::node::Tick::NEVER)
///     }
/// }
///
/// impl Decorator for Retry {
///     fn body_ended(&self, failures: &mut u32, succeeded: bool, cx: &mut Context) -> Status {
///         if succeeded {
///             return Status::Success;
///         }
///         *failures += 1;
///         if (*failures as f32) < cx.number(self.0) { Status::Running } else { Status::Failure("it gave up") }
///     }
/// }
///
/// let library = fireteam::Library::builder()
///     .decorator::<Retry>("retry")
///     .source("thief.kdl", "agent thief { brain { retry 3 { chance 0.5 } } }")
///     .build()?;
/// # Ok::<(), fireteam::LoadError>(())
/// ```
pub trait Decorator: Task {
    /// What it holds, such as "permit", if an agent can hold only one. It is then an error to put it inside another that holds the same.
    const HOLDS: Option<&'static str> = None;

    /// Whether it is worth starting now. If not, a `utility` or a guard interrupts nothing for it.
    fn is_ready(&self, cx: &Context<'_>) -> bool {
        let _ = cx;
        true
    }

    /// Whether the body may run, after the task's turn. If not, a body that is running is aborted, and starts afresh later.
    fn is_open(&self, state: &Self::State) -> bool {
        let _ = state;
        true
    }

    /// How the node stands now that its body has ended. If it goes on, the body starts again on its next turn that it is open.
    fn body_ended(&self, state: &mut Self::State, succeeded: bool, cx: &mut Context<'_>) -> Status {
        let _ = (state, cx);
        if succeeded { Status::Success } else { Status::Failure("its body failed") }
    }
}

/// A test for `when`, `unless` and `wait-until`. Register one with
/// [`LibraryBuilder::condition`](crate::LibraryBuilder::condition).
pub trait Condition: Send + Sync + Sized + 'static {
    /// What it tests, as a phrase that starts in lower case.
    const HELP: &'static str = "";

    /// Whether it must be tested at the brain's rate. Say no if it reads only keys, tags, numbers and contacts,
    /// since a change in those makes the agent think anyway.
    const POLLED: bool = true;

    /// Reads the condition's parameters, when the library is built.
    fn load(params: &mut Params<'_>) -> Self;

    /// Whether the condition is true now.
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

/// A [`Decorator`] whose state is in the agent's words, from `word` on.
pub(crate) trait AnyDecorator: AnyTask {
    fn held(&self) -> Option<&'static str>;
    fn may_start(&self, cx: &Context<'_>) -> bool;
    fn admits(&self, word: usize, cx: &Context<'_>) -> bool;
    fn after_body(&self, succeeded: bool, word: usize, cx: &mut Context<'_>) -> Status;
}

impl<T: Decorator> AnyDecorator for T {
    fn held(&self) -> Option<&'static str> {
        T::HOLDS
    }

    fn may_start(&self, cx: &Context<'_>) -> bool {
        self.is_ready(cx)
    }

    fn admits(&self, word: usize, cx: &Context<'_>) -> bool {
        self.is_open(&cx.agent.brain.read(word))
    }

    fn after_body(&self, succeeded: bool, word: usize, cx: &mut Context<'_>) -> Status {
        let mut state = cx.agent.brain.read(word);
        let status = self.body_ended(&mut state, succeeded, cx);
        cx.agent.brain.write(word, &state);
        status
    }
}

/// Lets a tree hold a decorator twice: as its node, and as the task under that.
pub(super) struct DecoratorTask(pub(super) Arc<dyn AnyDecorator>);

impl AnyTask for DecoratorTask {
    fn words(&self) -> usize {
        self.0.words()
    }

    fn run(&self, fresh: bool, word: usize, cx: &mut Context<'_>) -> Status {
        self.0.run(fresh, word, cx)
    }

    fn stop(&self, word: usize, cx: &mut Context<'_>) {
        self.0.stop(word, cx);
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
