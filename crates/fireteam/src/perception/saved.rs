//! Perception's part of the portable record.

use super::{Memory, MemoryRecord, SenseDef, Shared, Sight, Stimulus};
use crate::base::time::Tick;
use crate::host::{Body, Sense};
use crate::portable;

impl Memory {
    pub(crate) fn to_record(&self) -> portable::Memory {
        let Self { records, noise, lookup_hint: _, cursor: _, next_share: _ } = self;
        portable::Memory {
            contacts: records.iter().map(MemoryRecord::to_record).collect(),
            noise: noise.map(|(position, heard)| (position.into(), heard.0)),
        }
    }

    /// `bodies` are all of the save's.
    pub(crate) fn from_record(saved: &portable::Memory, def: &SenseDef, bodies: &[Body]) -> Self {
        let mut memory = Self::new(def);
        memory.records.extend(saved.contacts.iter().map(|contact| MemoryRecord::from_record(contact, bodies)));
        memory.noise = saved.noise.map(|(position, heard)| (position.into(), Tick(heard)));
        memory
    }
}

impl MemoryRecord {
    fn to_record(&self) -> portable::Contact {
        portable::Contact {
            actor: self.actor,
            relation: self.relation,
            is_noticed: self.is_noticed,
            is_visible: self.is_visible(),
            is_tracked: self.is_tracked,
            senses: Sense::all().filter(|sense| self.has_sensed(*sense)).collect(),
            sense: self.sense,
            position: self.position.into(),
            aim_point: self.aim_point.into(),
            velocity: self.velocity.into(),
            awareness: self.awareness,
            reacts_at: self.reacts_at.0,
            appeared_at: self.appeared_at.0,
            seen_at: self.seen_at.0,
            sensed_at: self.sensed_at.0,
        }
    }

    fn from_record(saved: &portable::Contact, bodies: &[Body]) -> Self {
        let body = bodies.get(saved.actor.slot());
        Self {
            actor: saved.actor,
            relation: saved.relation,
            sight: if saved.is_visible { Sight::Visible } else { Sight::Unchecked },
            is_noticed: saved.is_noticed,
            is_tracked: saved.is_tracked,
            senses: saved.senses.iter().fold(0, |bits, sense| bits | 1 << *sense as u8),
            sense: saved.sense,
            position: saved.position.into(),
            aim_point: saved.aim_point.into(),
            velocity: saved.velocity.into(),
            awareness: saved.awareness,
            reacts_at: Tick(saved.reacts_at),
            appeared_at: Tick(saved.appeared_at),
            seen_at: Tick(saved.seen_at),
            checked_at: Tick::NEVER,
            // It looks again before it fires.
            fresh_until: Tick(saved.seen_at),
            life: body.map_or(0, |body| body.life),
            sensed_at: Tick(saved.sensed_at),
            dominant_until: Tick::default(),
            radius: body.map_or(0.0, |body| body.shape.radius),
            attacker_until: Tick::default(),
            obstructed_until: Tick::default(),
            is_handled: false,
        }
    }
}

impl Shared {
    /// Sightings on their way are left out: whoever still sees the target reports it again.
    pub(crate) fn to_record(&self) -> Vec<portable::Stimulus> {
        let Self { stimuli, sightings: _, next_look: _ } = self;
        let convert = |stimulus: &Stimulus| match *stimulus {
            Stimulus::Noise { position, loudness, source } => {
                portable::Stimulus::Noise { position: position.into(), loudness, source }
            }
            Stimulus::Reveal { agent, other, sense } => portable::Stimulus::Reveal { agent, other, sense },
        };
        stimuli.iter().map(convert).collect()
    }

    pub(crate) fn from_record(stimuli: &[portable::Stimulus]) -> Self {
        let convert = |stimulus: &portable::Stimulus| match *stimulus {
            portable::Stimulus::Noise { position, loudness, source } => {
                Stimulus::Noise { position: position.into(), loudness, source }
            }
            portable::Stimulus::Reveal { agent, other, sense } => Stimulus::Reveal { agent, other, sense },
        };
        Self { stimuli: stimuli.iter().map(convert).collect(), ..Self::default() }
    }
}
