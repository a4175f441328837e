//! What the game reports for agents to sense, and what they know.

use super::{Ai, Command, Notice};
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::host::Sense;
use crate::perception::{Contact, Stimulus};

impl Ai {
    /// Makes a noise. An agent hears it within its hearing radius times `loudness`, unless solids are in the way, and takes `source` to be there.
    pub fn report_noise(
        &mut self,
        position: impl Into<[f32; 3]>,
        loudness: f32,
        source: Option<ActorId>,
    ) -> Result<(), Error> {
        let position = position.into();
        let engine = self.command(Command::ReportNoise(position, loudness, source))?;
        if let Some(source) = source {
            engine.body(source)?;
        }
        let position = engine.space.point_in("position", position)?;
        let loudness = Error::check("loudness", loudness, NOT_NEGATIVE)?;
        engine.state.features.perception.post(Stimulus::Noise { position, loudness, source });
        Ok(())
    }

    /// Says that `attacker` has hurt `victim`, whose damage sense then learns where the attacker is.
    ///
    /// The victim may be any actor. The attacker may have been removed while its shot was in flight. To give
    /// a `took-hit` handler the amount and the rest, use [`notify`](Self::notify) instead.
    pub fn report_damage(&mut self, victim: ActorId, attacker: ActorId) -> Result<(), Error> {
        self.notify(victim, Notice::new("took-hit").by(attacker))
    }

    /// Tells an agent where another actor is, whatever its senses and filters. It is then remembered like any contact.
    pub fn reveal(&mut self, agent: ActorId, other: ActorId) -> Result<(), Error> {
        let engine = self.command(Command::Reveal(agent, other))?;
        engine.agent(agent)?;
        if engine.body(other)?.id == agent {
            return Err(Error::invalid("other", "an agent cannot be its own contact"));
        }
        engine.state.features.perception.post(Stimulus::Reveal { agent, other, sense: Sense::Told });
        Ok(())
    }

    /// Everyone that an agent has noticed and not forgotten, oldest first.
    pub fn contacts(&self, agent: ActorId) -> Result<impl Iterator<Item = Contact> + '_, Error> {
        let engine = self.engine();
        let (agent, _) = engine.agent(agent)?;
        Ok(agent
            .memory
            .contacts()
            .map(|record| record.contact(agent.clock.now(engine.state.tick), engine.rate, &engine.space)))
    }

    /// How near an agent is to noticing another actor, from 0 to 1, as for a stealth game's meter.
    pub fn awareness(&self, agent: ActorId, other: ActorId) -> Result<f32, Error> {
        let mut records = self.engine().agent(agent)?.0.memory.records().iter();
        Ok(records.find(|record| record.actor == other).map_or(0.0, |record| record.awareness))
    }
}
