//! Noises, hits and tips, which wait for the next step.

use serde::{Deserialize, Serialize};

use super::Ai;
use super::input::Input;
use super::pass::Turn;
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::behavior::BrainEvent;
use crate::host::{Sense, View};
use crate::perception::{Memory, Senses};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Stimulus {
    Noise {
        position: Vec3,
        loudness: f32,
        source: Option<ActorId>,
    },
    /// `other` shows itself to `agent`, at its place on the tick that this is delivered.
    Sign {
        agent: ActorId,
        other: ActorId,
        sense: Sense,
    },
    /// An event that a brain has raised for its squad, or with none for everyone.
    Raised(BrainEvent, Option<u16>),
}

impl Ai {
    /// Makes a noise. An agent hears it within its hearing radius times `loudness`, unless solids are in the way, and takes `source` to be there.
    pub fn report_noise(
        &mut self,
        position: impl Into<[f32; 3]>,
        loudness: f32,
        source: Option<ActorId>,
    ) -> Result<(), Error> {
        let position = position.into();
        self.note(Input::ReportNoise(position, loudness, source));
        self.check_between_steps()?;
        source.map(|source| self.body(source)).transpose()?;
        let position = self.space.point_in("position", position)?;
        self.state.stimuli.push(Stimulus::Noise {
            position,
            loudness: Error::check("loudness", loudness, NOT_NEGATIVE)?,
            source,
        });
        Ok(())
    }

    /// Says that `attacker` has hurt `victim`, whose damage sense then learns where the attacker is.
    ///
    /// The victim may be any actor. The attacker may have been removed while its shot was in flight. To give
    /// a `took-hit` handler the amount and the rest, use [`notify`](Self::notify) instead.
    pub fn report_damage(&mut self, victim: ActorId, attacker: ActorId) -> Result<(), Error> {
        self.notify(victim, super::Notice::new("took-hit").by(attacker))
    }

    /// Tells an agent where another actor is, whatever its senses and filters. It is then remembered like any contact.
    pub fn reveal(&mut self, agent: ActorId, other: ActorId) -> Result<(), Error> {
        self.note(Input::Reveal(agent, other));
        self.writable_agent(agent)?;
        if self.body(other)?.id == agent {
            return Err(Error::invalid("other", "an agent cannot be its own contact"));
        }
        self.state.stimuli.push(Stimulus::Sign { agent, other, sense: Sense::Told });
        Ok(())
    }

    /// Delivers those that need no casts, and lists the listeners of the rest.
    pub(super) fn deliver_stimuli(&mut self) {
        self.scratch.hearing.clear();
        for at in 0..self.state.stimuli.len() {
            if let Stimulus::Sign { agent, other, sense: Sense::Damage } = self.state.stimuli[at] {
                self.spread_hit(agent, other);
            }
            match self.state.stimuli[at] {
                Stimulus::Noise { position, loudness, source } => self.spread_noise(position, loudness, source),
                Stimulus::Sign { agent, other, sense } if self.body(agent).is_ok_and(|body| body.alive) => {
                    self.stimulate(agent.slot(), |memory, senses, view| {
                        if let Some(other) = view.world.living(other) {
                            memory.learn(other, other.position, sense, senses, view);
                        }
                    });
                }
                Stimulus::Sign { .. } => {}
                Stimulus::Raised(brain_event, squad) => {
                    for slot in 0..self.state.bodies.len() {
                        let body = &self.state.bodies[slot];
                        if Some(body.id) != brain_event.who && squad.is_none_or(|_| body.squad == squad) {
                            self.post(slot, brain_event);
                        }
                    }
                }
            }
        }
        self.state.stimuli.clear();
    }

    pub(super) fn stimulate(&mut self, slot: usize, work: impl FnOnce(&mut Memory, &Senses<'_>, &mut View<'_>)) {
        self.visit(slot, |turn: &mut Turn<'_>| {
            turn.cx.agent.sense(turn.cx.def, &mut turn.cx.view, work);
            turn.schedule_upkeep();
        });
    }
}
