//! All that affects the future.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::id::{ActorId, Name, Owner};
use crate::base::remap::Remap;
use crate::base::time::Tick;
use crate::behavior::Agent;
use crate::host::{Body, Form, Places, PositionHistory, Published, Relations, Squad};
use crate::library::Compiled;
use crate::portable::Unfinished;
use crate::schedule::{Budget, Pages, Work};
use crate::{behavior, formation, movement, perception, query, search, squad};

/// A snapshot clones this, and the hash and a save's image serialise it, so a new field is covered by all three. No later
/// release has to understand its layout.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) tick: Tick,
    pub(crate) seed: u64,
    pub(crate) budget: Budget,
    /// By slot, as are the next three.
    pub(crate) bodies: Vec<Body>,
    pub(crate) published: Vec<Published>,
    pub(crate) histories: Vec<PositionHistory>,
    pub(crate) pages: Pages<Agent>,
    pub(super) free_slots: Vec<u32>,
    pub(crate) entities: BTreeMap<u64, ActorId>,
    pub(crate) relations: Relations,
    pub(crate) players: Vec<ActorId>,
    pub(crate) squads: Vec<Squad>,
    pub(crate) squads_by_name: BTreeMap<String, usize>,
    pub(crate) places: Arc<Places>,
    /// The name of an effect that every agent has.
    pub(crate) difficulty: Option<Name>,
    pub(crate) changes: Changes,
    pub(crate) features: Features,
}

/// What each feature keeps for all agents. Only that feature can see inside its part.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Features {
    pub(crate) behavior: behavior::Shared,
    pub(crate) perception: perception::Shared,
    pub(crate) squad: squad::Shared,
    pub(crate) movement: movement::Shared,
    pub(crate) formation: formation::Shared,
    pub(crate) search: search::Shared,
    pub(crate) query: query::Shared,
}

impl Features {
    /// Changes their indices to those of another library.
    pub(crate) fn remap(&mut self, remap: &Remap) {
        let Self { behavior, squad, perception: _, movement: _, formation: _, search: _, query: _ } = self;
        behavior.remap(remap);
        squad.remap(remap);
    }
}

/// Changes since the last step that others must notice at once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Changes {
    /// The slots whose team or tag mask has changed.
    pub(super) sides: Vec<u32>,
    pub(crate) relations: bool,
    /// The slots of those who have died or been reset.
    pub(crate) deaths: Vec<u32>,
    /// The slots that become free once their agents have wound down.
    pub(crate) removed: Vec<u32>,
    pub(crate) resets: Vec<Reset>,
    /// The slots whose reserved spots have moved with a deck.
    pub(super) carried_spots: Vec<u32>,
}

/// What an agent had begun when it was reset. The next step tells the game of the end of each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reset {
    pub(crate) slot: u32,
    pub(crate) unfinished: Unfinished,
    pub(crate) script: Option<Name>,
}

impl State {
    /// Notes that others may now regard this actor differently.
    pub(crate) fn change_sides(&mut self, slot: usize) {
        let coming = self.tick.plus(1);
        if std::mem::replace(&mut self.bodies[slot].changed, coming) != coming {
            self.changes.sides.push(slot as u32);
        }
    }

    /// Takes away an actor's body or gives it one, as its definition says.
    pub(crate) fn fit_form(&mut self, slot: usize, library: &Compiled) {
        let def = &library.agents[usize::from(self.pages.agent(slot).def)];
        let body = &mut self.bodies[slot];
        if def.is_bodiless != (body.form == Form::Bodiless) {
            body.form = match def.is_bodiless {
                true => Form::Bodiless,
                false if def.flies() => Form::Centred,
                false => Form::Standing,
            };
            body.shape = def.shape;
            body.standing_height = def.shape.height;
        }
    }

    /// Gives an agent the effect for the difficulty, in place of an earlier one's.
    pub(crate) fn fit_difficulty(&mut self, slot: usize, earlier: Option<&Name>, library: &Compiled) {
        let combat = &library.symbols.combat;
        let [old, new] = [earlier, self.difficulty.as_ref()].map(|name| name.and_then(|name| combat.find_effect(name)));
        let def = self.pages.agent(slot).def;
        let new = new.filter(|_| !library.agents[usize::from(def)].is_ally);
        if old.is_none() && new.is_none() || def == 0 {
            return;
        }
        let agent = self.pages.agent_mut(slot);
        let numbers = &library.agents[usize::from(agent.def)].numbers;
        agent.attributes.remove(|held| Some(held.effect) == old && held.owner == Owner::Game, combat, numbers);
        if let Some(new) = new {
            agent.attributes.apply(new, Owner::Game, 1.0, Tick::NEVER, combat, numbers);
        }
        self.pages.wake(Work::Upkeep, slot);
        self.publish_attributes(slot, library);
    }

    /// Copies what others may read of an actor's tags, attributes and keys.
    pub(crate) fn publish_attributes(&mut self, slot: usize, library: &Compiled) {
        let agent = self.pages.agent(slot);
        let def = &library.agents[usize::from(agent.def)];
        agent.publish(def, &mut self.published[slot]);
        let body = &mut self.bodies[slot];
        let tag_mask = agent.tag_mask(def, body, &library.symbols);
        body.hearing = def.senses.hearing.as_ref().map_or(0.0, |hearing| agent.attributes.numbers[hearing.radius]);
        if std::mem::replace(&mut body.tag_mask, tag_mask) != tag_mask {
            self.change_sides(slot);
        }
    }
}
