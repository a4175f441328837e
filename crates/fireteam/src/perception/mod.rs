//! The senses, and the memory of contacts that they feed.
//!
//! Each sense has a file for its passes: `looks`, `hearing` and `sharing`. `stimuli` delivers what the game reports.

mod awareness;
mod changes;
mod clarity;
mod contact;
mod def;
pub(crate) mod describe;
mod earshot;
mod hearing;
mod looks;
mod memory;
mod propagation;
pub(crate) mod read;
mod saved;
mod sharing;
mod sight;
mod sightline;
mod sources;
mod stimuli;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub(crate) use changes::{wake_for_changes, wake_for_deaths};
pub(crate) use clarity::Clarity;
pub use clarity::Haze;
pub use contact::Contact;
pub(crate) use contact::{MemoryRecord, Sight};
pub(crate) use def::SenseDef;
use def::{BodyPoint, SightDef};
pub(crate) use hearing::{cast_bent_sounds, hear};
pub(crate) use looks::{cast_first_looks, cast_second_looks, see};
pub(crate) use memory::{Memory, Senses};
pub(crate) use propagation::Acoustics;
pub(crate) use sharing::{deliver_sightings, update_squad_enemies};
pub(crate) use sightline::SightlineBits;
pub(crate) use sources::{StimulusKind, cast_for_stimuli, notice_stimuli};
pub(crate) use stimuli::{Stimulus, deliver_stimuli};

use crate::base::cache::prefetch;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::validate::{Checked, require};
use crate::host::{Body, SquadRemoval, Value, View};
use crate::schedule::{Band, Prefetch, Scheduled, Step, Update};

/// The parts of an agent that perception may touch.
pub(crate) trait Observer: Scheduled {
    fn sense_def(def: &Self::Def) -> &SenseDef;

    fn senses<'a>(&'a self, def: &'a Self::Def) -> Senses<'a>;

    fn memory(&self) -> &Memory;

    /// What its `target` key holds.
    fn target(&self) -> Option<ActorId>;

    fn prefetch_target_key(&self);

    /// Lets `work` change the memory, and then brings the agent's target into line with it.
    fn change_memory(update: &mut Update<'_, Self>, work: impl FnOnce(&mut Memory, &Senses<'_>, &mut View<'_>));

    /// Sets the agent's timer for the next thing that runs out, after a change of memory.
    fn schedule_upkeep(update: &mut Update<'_, Self>);

    fn stimulus_kinds(symbols: &Self::Symbols) -> &[StimulusKind];

    /// The direction of its barrel, which a sight cone may follow.
    fn aim_direction(&self, body: &Body) -> Vec3;

    /// Gives `visit` each actor or position that its brain wants a line of sight to.
    fn each_sightline(&self, def: &Self::Def, view: &View<'_>, visit: impl FnMut(Value));

    /// Hands its brain the answers for those.
    fn take_sightlines(update: &mut Update<'_, Self>, answers: SightlineBits);

    /// Prefetches the parts of the agent, other than its memory, that a look reads.
    fn prefetch_for_look(&self);
}

/// What perception keeps for all agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shared {
    /// What waits for the next step, in the order that it came.
    stimuli: Vec<Stimulus>,
    sightings: Vec<sharing::SharedSighting>,
    pub(crate) sources: sources::Sources,
    pub(crate) clarity: Clarity,
    /// The slot that is first in line to look when the budget is short.
    next_look: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    hearing: hearing::Hearing,
    offers: Vec<sources::Offer>,
    looks: Vec<Band<looks::BandLooks>>,
    look_casts: Vec<looks::LookCast>,
    /// By short id, whether an actor has just died.
    has_died: Vec<bool>,
}

impl Buffers {
    /// Forgets the sounds that were kept for drawing, as when the state has been replaced.
    pub(crate) fn invalidate(&mut self) {
        self.hearing.ways.clear();
    }
}

impl Shared {
    /// Queues a stimulus for the next step.
    pub(crate) fn post(&mut self, stimulus: Stimulus) {
        self.stimuli.push(stimulus);
    }

    pub(crate) fn remap_squads(&mut self, removal: SquadRemoval) {
        for sighting in &mut self.sightings {
            sighting.squad = sighting.squad.and_then(|squad| removal.apply(squad));
        }
    }

    pub(crate) fn validate(&self, slots: usize, squads: usize) -> Checked {
        let Self { stimuli: _, sightings, sources, clarity: _, next_look: _ } = self;
        let mut knowers = sources.all.iter().flat_map(|source| &source.known_to);
        require(knowers.all(|agent| agent.slot() < slots), "a stimulus is known to an actor that is not there")?;
        let mut addressed = sightings.iter().filter_map(|sighting| sighting.squad);
        require(addressed.all(|squad| usize::from(squad) < squads), "a message is for a squad that is not there")
    }
}

/// What the passes that look and that keep memories up prefetch.
pub(crate) struct Looking;

impl<A: Observer> Prefetch<A> for Looking {
    fn fields(agent: &A) {
        prefetch(agent.memory());
        agent.prefetch_for_look();
    }

    fn heap(agent: &A) {
        prefetch(agent.memory().records());
    }
}

/// Updates one agent, to tell it of something that it has sensed.
fn stimulate<A: Observer>(
    step: &mut Step<'_, A>,
    slot: usize,
    work: impl FnOnce(&mut Memory, &Senses<'_>, &mut View<'_>),
) {
    step.update(slot, |update| {
        A::change_memory(update, work);
        A::schedule_upkeep(update);
    });
}

/// The middle of an agent's sight cone.
pub(crate) fn gaze(agent: &impl Observer, sight: &SightDef, body: &Body) -> Vec3 {
    if sight.follows_aim { agent.aim_direction(body) } else { body.facing }
}
