//! All that affects the future.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Budget;
use super::errands::Errand;
use super::schedule::{LANES, Timers, Work};
use super::stimuli::Stimulus;
use super::tips::Tip;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::{Rate, Tick};
use crate::behavior::Agent;
use crate::host::{Body, Grid, PositionHistory, Relations, Space, Squad, Team, World};
use crate::library::Compiled;
use crate::movement::{AvoidanceState, DeviceState};
use crate::nav::Navigation;
use crate::query::Places;
use crate::squad::Reservations;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Page {
    pub(super) agents: Vec<Agent>,
    pub(super) timers: Timers,
}

/// Changes since the last step that others must notice at once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Changes {
    /// Slots whose team or marks have changed.
    pub(super) sides: Vec<u32>,
    pub(super) relations: bool,
    pub(super) deaths: bool,
    /// Slots that become free once their agents have wound down.
    pub(super) removed: Vec<u32>,
}

/// Snapshots share the navigation until it changes.
#[derive(Clone, Debug, Default)]
pub(super) struct Shared(pub(super) Option<Arc<Navigation>>);

impl Serialize for Shared {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_deref().map(Navigation::state_hash).serialize(serializer)
    }
}

/// A save holds the navigation apart from the state.
fn apart<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Shared, D::Error> {
    Option::<u64>::deserialize(deserializer).map(|_| Shared::default())
}

/// A save has this, and all that is in it, by the names of the fields. A field that is added needs `#[serde(default)]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) tick: Tick,
    pub(super) seed: u64,
    pub(super) budget: Budget,
    /// By slot, as are the pages' agents.
    pub(super) bodies: Vec<Body>,
    pub(super) histories: Vec<PositionHistory>,
    pub(super) pages: Vec<Page>,
    pub(super) free: Vec<u32>,
    pub(super) entities: BTreeMap<u64, ActorId>,
    pub(super) relations: Relations,
    pub(super) changes: Changes,
    pub(super) stimuli: Vec<Stimulus>,
    /// The slots that are first in line when the budget is short.
    pub(super) next_look: u32,
    pub(super) next_think: u32,
    pub(super) next_path: u32,
    #[serde(deserialize_with = "apart")]
    pub(super) navigation: Shared,
    /// Its hash when movers last heard of a change.
    pub(super) ways: u64,
    /// By slot.
    pub(super) avoidance_states: Vec<AvoidanceState>,
    pub(super) errands: Vec<(ActorId, Errand)>,
    /// By slot: copies of the agents' own, and whether any may have something in it.
    pub(super) stakes: Vec<Reservations>,
    pub(super) has_stakes: bool,
    /// Whether a permit's target may have died or gone.
    pub(super) has_lapses: bool,
    /// No fire lane was longer when it was granted, or at the last survey of them.
    pub(super) longest_lane: f32,
    pub(super) vacated: Vec<(Vec3, Team, Tick)>,
    /// Those that are raised, in order.
    pub(super) tickets: Vec<crate::squad::Ticket>,
    pub(super) next_query: u32,
    pub(super) places: Arc<Places>,
    pub(super) tips: Vec<Tip>,
    pub(super) players: Vec<ActorId>,
    pub(super) squads: Vec<Squad>,
    /// By device.
    pub(super) device_states: Vec<DeviceState>,
    /// The slots of those who are in line for any, in the order that they joined.
    pub(super) riders: Vec<u32>,
    /// Whether those are no longer the ones that they joined for.
    pub(super) has_new_devices: bool,
    /// Whether the game finds the paths on foot.
    pub(super) has_game_paths: bool,
    /// A hash of the bake, links and devices that the game gave, which tells a patch from what has changed in play.
    pub(super) given_ways: u64,
}

impl State {
    pub(super) fn world<'a>(&'a self, space: &'a Space, rate: Rate, grid: Option<&'a Grid>) -> World<'a> {
        World {
            bodies: &self.bodies,
            grid,
            relations: &self.relations,
            players: &self.players,
            squads: &self.squads,
            space,
            rate,
            tick: self.tick,
        }
    }

    #[inline]
    pub(super) fn agent(&self, slot: usize) -> &Agent {
        &self.pages[slot / LANES].agents[slot % LANES]
    }

    #[inline]
    pub(super) fn agent_mut(&mut self, slot: usize) -> &mut Agent {
        &mut self.pages[slot / LANES].agents[slot % LANES]
    }

    pub(super) fn timers(&mut self, slot: usize) -> (&mut Timers, usize) {
        (&mut self.pages[slot / LANES].timers, slot % LANES)
    }

    pub(super) fn wake(&mut self, work: Work, slot: usize) {
        self.pages[slot / LANES].timers.wake(work, slot % LANES);
    }

    /// Notes that others may now regard this actor differently.
    pub(super) fn change_sides(&mut self, slot: usize) {
        let coming = self.tick.plus(1);
        if std::mem::replace(&mut self.bodies[slot].changed, coming) != coming {
            self.changes.sides.push(slot as u32);
        }
    }

    /// Copies to an actor's body what others may read of its tags and numbers.
    pub(super) fn publish(&mut self, slot: usize, library: &Compiled) {
        let agent = self.agent(slot);
        let def = &library.agents[usize::from(agent.def)];
        let tag_mask = agent.tag_mask(def, &self.bodies[slot], &library.arsenal);
        let radius = def.senses.hearing.as_ref().map(|hearing| agent.attributes.numbers[hearing.radius]);
        self.bodies[slot].hearing = radius.unwrap_or(0.0);
        if std::mem::replace(&mut self.bodies[slot].tag_mask, tag_mask) != tag_mask {
            self.change_sides(slot);
        }
    }
}
