//! Brains: trees, machines and scripts, their compiler and interpreter, and the API that nodes are written against.
//!
//! A node can reach every feature, so this is also where the features' parts are put together into an [`Agent`].

mod action;
mod agent;
mod brain;
mod broadcast;
pub(crate) mod compile;
mod context;
mod controller;
pub(crate) mod describe;
mod event;
mod expression;
mod features;
mod interpreter;
mod key_test;
mod knowledge;
mod machine;
mod measures;
mod operand;
mod orders;
mod params;
mod pass;
mod plain;
mod registry;
mod roles;
mod saved;
mod script;
mod sightlines;
mod task;
mod tree;
mod utility;
mod validate;

use serde::{Deserialize, Serialize};

pub(crate) use agent::{Agent, AgentDef, Symbols};
use brain::{Brain, Cause};
pub(crate) use broadcast::{KeyChange, Message, deliver_broadcasts};
pub use context::{Context, Patrol, Ticket, TokenTerms};
pub(crate) use controller::{Controller, Program};
use event::EventFilter;
pub(crate) use event::{BrainEvent, BuiltIn};
pub(crate) use expression::Expression;
pub(crate) use expression::READINGS;
pub(crate) use knowledge::Knowledge;
pub(crate) use operand::KeyDef;
pub use operand::{
    Ability, AgentId, Argument, EventId, Key, KeyType, Number, Place, QueryId, ScriptId, Sightline, StimulusKindId,
    TicketId, TokenPool, Who,
};
pub(crate) use orders::{Order, deliver_orders};
pub use params::{Param, Params};
pub(crate) use pass::{think, upkeep};
pub use plain::Plain;
pub(crate) use registry::Registry;
use task::{AnyCondition, AnyTask};
pub use task::{Condition, Decorator, Finding, Status, Task};
pub(crate) use tree::Tree;
use tree::{Channel, Jump, MAX_NODES, Node, Note, Op, Step, Test};

use crate::base::id::ActorId;
use crate::base::remap::Remap;
use crate::base::validate::{Checked, require};
use crate::host::SquadRemoval;

/// What brains keep for all agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shared {
    /// The game's orders, and the events that brains have raised for others, which wait for the next step.
    orders: Vec<(ActorId, Order)>,
    broadcasts: Vec<broadcast::Broadcast>,
    /// The slot that is first in line to think when the budget is short.
    next_think: u32,
}

impl Shared {
    pub(crate) fn remap(&mut self, remap: &Remap) {
        let Self { orders, broadcasts, next_think: _ } = self;
        broadcasts.retain_mut(|broadcast| broadcast.event.remap(remap));
        orders.retain_mut(|(_, order)| match order {
            Order::Ask(request) => remap.queries.apply(&mut request.query),
            _ => true,
        });
    }

    pub(crate) fn remap_squads(&mut self, removal: SquadRemoval) {
        self.broadcasts.retain_mut(|broadcast| {
            let Some(squad) = broadcast.squad else { return true };
            broadcast.squad = removal.apply(squad);
            broadcast.squad.is_some()
        });
    }

    /// Checks them for a world with this many slots and squads.
    pub(crate) fn validate(&self, slots: usize, squads: usize) -> Checked {
        let Self { orders, broadcasts, next_think: _ } = self;
        for (agent, order) in orders {
            let has_target = !matches!(order, Order::RequestPermit { target, .. } if target.slot() >= slots);
            require(agent.slot() < slots && has_target, "an order names an actor that is not there")?;
        }
        let mut addressed = broadcasts.iter().filter_map(|broadcast| broadcast.squad);
        require(addressed.all(|squad| usize::from(squad) < squads), "a message is for a squad that is not there")
    }
}
