//! Perception's part of the portable record.

use super::sharing::SharedSighting;
use super::sources::{KnownStimulus, Source, Sources};
use super::{Memory, MemoryRecord, SenseDef, Shared, Sight, Stimulus};
use crate::base::math::is_sane;
use crate::base::time::Tick;
use crate::host::{Body, Sense, Squad, StimulusId};
use crate::portable;

impl Memory {
    pub(crate) fn to_record(&self) -> portable::Memory {
        let Self {
            records,
            noise,
            hit_at,
            shot_at,
            lost_enemy_at,
            stimuli,
            short_ids: _,
            cursor: _,
            masked_until: _,
            next_share: _,
        } = self;
        portable::Memory {
            contacts: records.iter().map(MemoryRecord::to_record).collect(),
            noise: noise.map(|(position, heard)| (position.into(), heard.0)),
            hit_at: hit_at.map(|tick| tick.0),
            shot_at: shot_at.map(|tick| tick.0),
            lost_enemy_at: lost_enemy_at.map(|tick| tick.0),
            stimuli: stimuli
                .iter()
                .cloned()
                .map(|KnownStimulus { id, kind, position, danger }| portable::KnownStimulus {
                    id: id.0,
                    kind,
                    position: position.into(),
                    danger,
                })
                .collect(),
        }
    }

    /// `bodies` are all of the save's.
    pub(crate) fn from_record(saved: &portable::Memory, def: &SenseDef, bodies: &[Body]) -> Self {
        let mut memory = Self::new(def);
        for contact in &saved.contacts {
            memory.push(MemoryRecord::from_record(contact, bodies));
        }
        memory.noise = saved.noise.map(|(position, heard)| (position.into(), Tick(heard)));
        memory.hit_at = saved.hit_at.map(Tick);
        memory.shot_at = saved.shot_at.map(Tick);
        memory.lost_enemy_at = saved.lost_enemy_at.map(Tick);
        let known = |portable::KnownStimulus { id, kind, position, danger }| KnownStimulus {
            id: StimulusId(id),
            kind,
            position: position.into(),
            danger,
        };
        memory.stimuli = saved.stimuli.iter().cloned().map(known).collect();
        memory
    }
}

impl MemoryRecord {
    fn to_record(&self) -> portable::Contact {
        let Self {
            actor,
            relation,
            is_noticed,
            is_tracked,
            sense,
            position,
            aim_point,
            velocity,
            awareness,
            reacts_at,
            appeared_at,
            seen_at,
            sensed_at,
            // These two are read through methods.
            sight: _,
            senses: _,
            // The next look works these out again, or the brain does.
            checked_at: _,
            last_gain: _,
            points_shown: _,
            fresh_until: _,
            life: _,
            dominant_until: _,
            radius: _,
            attacker_until: _,
            obstructed_until: _,
            is_handled: _,
        } = *self;
        portable::Contact {
            actor,
            relation,
            is_noticed,
            is_visible: self.is_visible(),
            is_tracked,
            senses: Sense::all().filter(|sense| self.has_sensed(*sense)).collect(),
            sense,
            position: position.into(),
            aim_point: aim_point.into(),
            velocity: velocity.into(),
            awareness,
            reacts_at: reacts_at.0,
            appeared_at: appeared_at.0,
            seen_at: seen_at.0,
            sensed_at: sensed_at.0,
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
            last_gain: 0.0,
            points_shown: 0,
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
    pub(crate) fn write_record(&self, saved: &mut portable::Record, squads: &[Squad]) {
        let Self { stimuli, sightings, sources, clarity, next_look: _ } = self;
        clarity.write_record(saved);
        let source = |Source { id, kind, position, cause, team, expires, known_to, is_fresh }| portable::Source {
            id: id.0,
            kind,
            position: position.into(),
            cause,
            team,
            expires: expires.0,
            known_to,
            is_fresh,
        };
        saved.sources =
            portable::Sources { posted: sources.posted, all: sources.all.iter().cloned().map(source).collect() };
        let stimulus = |stimulus: &Stimulus| match *stimulus {
            Stimulus::Noise { position, loudness, source } => {
                portable::Stimulus::Noise { position: position.into(), loudness, source }
            }
            Stimulus::Reveal { agent, other, sense } => portable::Stimulus::Reveal { agent, other, sense },
        };
        saved.stimuli = stimuli.iter().map(stimulus).collect();
        saved.sightings = sightings.iter().map(|sighting| sighting.to_record(squads)).collect();
    }

    pub(crate) fn from_record(saved: &portable::Record, squads: &[Squad]) -> Self {
        let stimulus = |stimulus: &portable::Stimulus| match *stimulus {
            portable::Stimulus::Noise { position, loudness, source } => {
                Stimulus::Noise { position: position.into(), loudness, source }
            }
            portable::Stimulus::Reveal { agent, other, sense } => Stimulus::Reveal { agent, other, sense },
        };
        let source = |portable::Source { id, kind, position, cause, team, expires, known_to, is_fresh }| Source {
            id: StimulusId(id),
            kind,
            position: position.into(),
            cause,
            team,
            expires: Tick(expires),
            known_to,
            is_fresh,
        };
        let all =
            saved.sources.all.iter().filter(|saved| is_sane(saved.position.into())).cloned().map(source).collect();
        Self {
            sources: Sources { posted: saved.sources.posted, all },
            stimuli: saved.stimuli.iter().map(stimulus).collect(),
            sightings: saved.sightings.iter().map(|sighting| SharedSighting::from_record(sighting, squads)).collect(),
            clarity: super::Clarity::from_record(saved),
            next_look: 0,
        }
    }
}

impl SharedSighting {
    fn to_record(self, squads: &[Squad]) -> portable::Sighting {
        let Self { sent, due, team, squad, from, radius, other, position } = self;
        portable::Sighting {
            sent_at: sent.0,
            due_at: due.0,
            team,
            squad: squad.map(|squad| squads[usize::from(squad)].name.clone()),
            from: from.into(),
            radius,
            other,
            position: position.into(),
        }
    }

    fn from_record(saved: &portable::Sighting, squads: &[Squad]) -> Self {
        Self {
            sent: Tick(saved.sent_at),
            due: Tick(saved.due_at),
            team: saved.team,
            squad: saved.squad.as_ref().and_then(|name| Squad::find(squads, name)),
            from: saved.from.into(),
            radius: saved.radius,
            other: saved.other,
            position: saved.position.into(),
        }
    }
}
