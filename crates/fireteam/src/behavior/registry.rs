//! The Rust nodes that trees can name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::task::AnyDecorator;
use super::{AnyCondition, AnyTask, Condition, Decorator, Params, Task};

#[derive(Clone, Copy)]
pub(super) enum NodeLoader {
    Task(fn(&mut Params<'_>) -> Box<dyn AnyTask>),
    Decorator(fn(&mut Params<'_>) -> Arc<dyn AnyDecorator>),
}

type ConditionLoader = fn(&mut Params<'_>) -> Box<dyn AnyCondition>;

/// A later node replaces an earlier one of the same name. So a game's wins over a built-in one, and a later release can add
/// names without breaking anyone.
#[derive(Clone, Default)]
pub(crate) struct Registry {
    pub(super) nodes: BTreeMap<String, NodeLoader>,
    pub(super) conditions: BTreeMap<String, ConditionLoader>,
}

impl Registry {
    pub(crate) fn task<T: Task>(mut self, name: &str) -> Self {
        self.nodes.insert(name.to_owned(), NodeLoader::Task(|params| Box::new(load::<T>(params))));
        self
    }

    pub(crate) fn decorator<T: Decorator>(mut self, name: &str) -> Self {
        self.nodes.insert(name.to_owned(), NodeLoader::Decorator(|params| Arc::new(load::<T>(params))));
        self
    }

    pub(crate) fn condition<T: Condition>(mut self, name: &str) -> Self {
        self.conditions.insert(name.to_owned(), |params| {
            params.fields.help(T::HELP);
            Box::new(T::load(params))
        });
        self
    }

    pub(crate) fn task_names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter(|(_, loader)| matches!(loader, NodeLoader::Task(_))).map(|(name, _)| name.as_str())
    }

    pub(crate) fn decorator_names(&self) -> impl Iterator<Item = &str> {
        self.nodes
            .iter()
            .filter(|(_, loader)| matches!(loader, NodeLoader::Decorator(_)))
            .map(|(name, _)| name.as_str())
    }

    pub(crate) fn condition_names(&self) -> impl Iterator<Item = &str> {
        self.conditions.keys().map(String::as_str)
    }
}

fn load<T: Task>(params: &mut Params<'_>) -> T {
    params.fields.help(T::HELP);
    T::load(params)
}
