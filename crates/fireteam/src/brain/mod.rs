//! Behaviour trees: their compiled form, the interpreter, and the traits that nodes are written against.

mod agent;
mod board;
mod context;
mod interpreter;
mod params;
mod plain;
mod task;
mod tree;

pub(crate) use agent::{Agent, AgentDef, Cause};
pub use board::{Key, KeyType, Number};
pub(crate) use board::{KeyDef, Operand};
pub use context::Context;
pub(crate) use params::{Bound, Frame, Scope, find_effect, find_tag, find_tuning};
pub use params::{Param, Params};
pub use plain::Plain;
pub(crate) use task::{AnyCondition, AnyTask};
pub use task::{Condition, Status, Task};
pub(crate) use tree::{MAX_NODES, Node, Note, Op, Test, Tree};
