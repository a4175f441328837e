//! The names behind a library's indices, which a save's image keeps so that it can be loaded under another.

use serde::{Deserialize, Serialize};

use super::Compiled;
use crate::base::hash::hash;
use crate::base::id::Name;
use crate::base::remap::{Remap, Table};
use crate::behavior::{AgentDef, Symbols, Tree};
use crate::defs::Catalog;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Kind {
    pub(crate) name: Name,
    /// An agent goes on undisturbed only if this is the same.
    pub(crate) hash: u64,
    pub(crate) keys: Vec<Name>,
    pub(crate) abilities: Vec<Name>,
    pub(crate) tags: Vec<Name>,
    pub(crate) flies: bool,
    pub(crate) is_ally: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) fingerprint: u64,
    pub(crate) agents: Vec<Kind>,
    tags: Vec<Name>,
    tag_mask: Vec<Name>,
    /// Each effect's name, and whether that effect is an upgrade's.
    effects: Vec<(Name, bool)>,
    events: Vec<Name>,
    projectiles: Vec<Name>,
    tickets: Vec<Name>,
    queries: Vec<Name>,
}

impl Manifest {
    pub(super) fn new(fingerprint: u64, catalog: &Catalog, agents: &[AgentDef], symbols: &Symbols) -> Self {
        // The state has no index of those that are passed over, or works it out again.
        let Symbols {
            combat,
            events,
            tickets,
            queries,
            character: _,
            scripts: _,
            agents: _,
            published: _,
            pools: _,
            stimuli: _,
        } = symbols;
        let kind = |def: &AgentDef| Kind {
            name: def.name.clone(),
            hash: catalog.get("agent", &def.name).map_or_else(
                || hash(&Vec::from_iter(def.keys.iter().map(|key| &key.name))),
                |node| catalog.brain_hash(node, def.tree.as_ref().map(Tree::layout)),
            ),
            keys: def.blackboard().iter().map(|key| key.name.clone()).collect(),
            abilities: def.weapon.abilities.iter().map(|ability| ability.name.clone()).collect(),
            tags: def.tags.iter().map(|tag| combat.tags.shared_name(*tag)).collect(),
            flies: def.flies(),
            is_ally: def.is_ally,
        };
        let effects =
            combat.effects.iter().enumerate().map(|(at, effect)| (effect.name.clone(), at >= combat.named_effects));
        Self {
            fingerprint,
            agents: agents.iter().map(kind).collect(),
            tags: combat.tags.names().map(Name::from).collect(),
            tag_mask: combat.tags.masked().iter().map(|tag| combat.tags.shared_name(*tag)).collect(),
            effects: effects.collect(),
            events: events.clone(),
            projectiles: combat.projectile_names().map(Name::from).collect(),
            tickets: tickets.iter().map(|kind| kind.name.clone()).collect(),
            queries: queries.iter().map(|query| query.name.clone()).collect(),
        }
    }

    pub(crate) fn remap(&self, library: &Compiled) -> Remap {
        let new = &library.manifest;
        let [old_agents, new_agents] =
            [self, new].map(|manifest| Vec::from_iter(manifest.agents.iter().map(|kind| &kind.name)));
        Remap {
            tags: self.tags.iter().map(|name| library.symbols.tags().find(name)).collect(),
            tag_mask: Table::new(&self.tag_mask, &new.tag_mask),
            effects: Table::new(&self.effects, &new.effects),
            events: Table::new(&self.events, &new.events),
            projectiles: Table::new(&self.projectiles, &new.projectiles),
            tickets: Table::new(&self.tickets, &new.tickets),
            queries: Table::new(&self.queries, &new.queries),
            agents: Table::new(&old_agents, &new_agents),
        }
    }
}
