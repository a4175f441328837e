//! Puts the features' debug text together, as an explanation for people and as items to draw.

mod evaluate;
mod explain;
mod inspect;

pub(crate) use evaluate::evaluate;
pub use explain::Explanation;
pub(crate) use explain::explain;
pub(crate) use inspect::{inspect, inspect_body, verdicts};

use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::behavior::{self, Agent, AgentDef, Symbols, Tree};
use crate::combat::describe::Weapons;
use crate::host::{Describer, Pending, View};
use crate::query::Querier;
use crate::world::{Engine, Features};
use crate::{movement, squad};

/// One actor that is being described.
struct Subject<'a> {
    agent: &'a Agent,
    def: &'a AgentDef,
    symbols: &'a Symbols,
    /// The tree that it is running.
    tree: Option<&'a Tree>,
    movement: &'a movement::Shared,
    features: &'a Features,
    say: &'a Describer<'a>,
}

impl Subject<'_> {
    /// Lends `work` what it takes to describe an actor. `names` gives the game's name for any actor.
    fn with<T>(
        engine: &Engine,
        actor: ActorId,
        names: &dyn Fn(ActorId) -> String,
        work: impl FnOnce(&Subject<'_>) -> T,
    ) -> Result<T, Error> {
        let (agent, def) = engine.actor(actor)?;
        let view = View {
            world: &engine.world(),
            me: engine.body(actor)?,
            now: agent.clock.now(engine.state.tick),
            span: agent.clock.lod.span(engine.rate),
            events: &mut Vec::new(),
            pending: Pending::default(),
        };
        let symbols = &engine.library.0.symbols;
        let movement = &engine.state.features.movement;
        Ok(work(&Subject {
            agent,
            def,
            symbols,
            tree: agent.tree(def),
            movement,
            features: &engine.state.features,
            say: &Describer { view, names },
        }))
    }

    /// What keeps the agent from firing whatever its abilities could do, if anything does.
    fn restraint(&self) -> Option<String> {
        let Self { agent, say, .. } = *self;
        if !say.view.me.alive || agent.halted {
            return Some(if say.view.me.alive { "it is stunned" } else { "it is dead" }.to_owned());
        }
        squad::describe::awaited_permit(&agent.reservations, say).map(|wait| format!("it {wait}"))
    }

    /// Why nothing has told the agent to fire, if that is for want of an enemy.
    fn idleness(&self) -> Option<String> {
        let Self { agent, def, .. } = *self;
        if self.tree.is_none() || agent.weapon.is_ordered() || agent.memory.sees_an_enemy() {
            return None;
        }
        let states = Vec::from_iter(agent.states(def)).join(" > ");
        Some(match agent.search_request {
            Some(_) => "it is searching, with no enemy in view".to_owned(),
            None if states.is_empty() => "it has no enemy in view".to_owned(),
            None => format!("it is in state {states}, with no enemy in view"),
        })
    }

    fn weapons(&self) -> Weapons<'_> {
        let running_tasks = self.tree.map(|tree| behavior::describe::running_tasks(&self.agent.brain, tree));
        Weapons {
            aim: &self.agent.aim,
            loadout: self.agent.loadout(self.def, self.symbols),
            running_tasks: running_tasks.unwrap_or_default(),
            restraint: self.restraint(),
            idleness: self.idleness(),
            say: self.say,
        }
    }
}
