//! Noises, hits and reveals, which wait for the next step.

use serde::{Deserialize, Serialize};

use super::{Buffers, Observer, Shared, stimulate};
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::host::Sense;
use crate::schedule::Step;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Stimulus {
    Noise {
        position: Vec3,
        loudness: f32,
        source: Option<ActorId>,
    },
    /// `agent` learns by this sense where `other` is on the tick that this is delivered.
    Reveal {
        agent: ActorId,
        other: ActorId,
        sense: Sense,
    },
}

/// Delivers the stimuli that need no casts. For the rest, casts the straight line to each listener.
pub(crate) fn deliver_stimuli<A: Observer>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    buffers.hearing.clear();
    for stimulus in shared.stimuli.drain(..) {
        match stimulus {
            Stimulus::Noise { position, loudness, source } => {
                buffers.hearing.spread_noise(step, position, loudness, source)
            }
            Stimulus::Reveal { agent, other, sense } => {
                if sense == Sense::Damage {
                    buffers.hearing.spread_hit(step, agent, other);
                }
                reveal(step, agent, other, sense);
            }
        }
    }
    for (index, source, kind) in shared.sources.sounding(A::stimulus_kinds(step.symbols), step.world.tick) {
        buffers.hearing.spread_stimulus(step, index, source, kind);
    }
    buffers.hearing.cast(step, false);
}

fn reveal<A: Observer>(step: &mut Step<'_, A>, agent: ActorId, other: ActorId, sense: Sense) {
    if step.world.living(agent).is_none() {
        return;
    }
    stimulate(step, agent.slot(), |memory, senses, view| {
        if let Some(other) = view.world.living(other) {
            memory.learn(other, other.position, sense, 1.0, senses, view);
        }
    });
}
