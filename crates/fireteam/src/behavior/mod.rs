//! Trees, machines and scripts: their compiled form, the interpreter, and the traits that nodes are written against.

mod agent;
mod board;
mod context;
mod controller;
mod event;
mod interpreter;
mod machine;
mod params;
mod plain;
mod script;
mod sightlines;
mod task;
mod tree;
mod validate;

pub(crate) use agent::{Agent, AgentDef, Cause};
pub use board::{Key, KeyType, Number};
pub(crate) use board::{KeyDef, Operand, Referent};
pub use context::Context;
pub(crate) use controller::{Controller, Program};
pub(crate) use event::{BrainEvent, BuiltIn, Catch};
pub(crate) use params::{Bound, Frame, Mentions, Scope, find_effect, find_tag, find_tuning};
pub use params::{Param, Params};
pub use plain::Plain;
pub(crate) use task::{AnyCondition, AnyTask};
pub use task::{Condition, Finding, Status, Task};
pub(crate) use tree::{Channel, Jump, MAX_NODES, Node, Note, Op, Step, Test, Tree};
