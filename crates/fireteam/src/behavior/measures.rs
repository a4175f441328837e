//! A position query's expressions, compiled for each kind of agent that asks it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::{AgentDef, Expression, KeyDef, Symbols};

/// A query's expressions, or what is wrong with them for one kind of agent.
type Compiled = Result<Arc<[Expression]>, String>;

/// Those that have been needed so far, by the index of their query.
#[derive(Default)]
pub(crate) struct Measures(Mutex<BTreeMap<u16, Compiled>>);

impl AgentDef {
    pub(super) fn measures(&self, query: u16, symbols: &Symbols) -> Compiled {
        let entries = &symbols.queries[usize::from(query)].expressions;
        let compile = || entries.iter().map(|entry| Expression::measure(entry, self, symbols)).collect();
        self.measures.0.lock().unwrap_or_else(PoisonError::into_inner).entry(query).or_insert_with(compile).clone()
    }

    /// Says why an agent of this kind cannot ask a query, if it cannot.
    pub(crate) fn check_query(&self, index: u16, symbols: &Symbols) -> Result<(), String> {
        let query = &symbols.queries[usize::from(index)];
        query.lack(&self.numbers, self.blackboard().iter().map(KeyDef::parts)).map_or(Ok(()), Err)?;
        let fault = |fault| format!("this agent cannot ask the query `{}`: {fault}", query.name);
        self.measures(index, symbols).map(drop).map_err(fault)
    }
}
