//! What the game reports for agents to sense, and what they know.

use super::{Ai, Command, Notice};
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::host::{Sense, StimulusId};
use crate::perception::{Contact, Haze, Stimulus};
use crate::world::Engine;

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

    /// Posts a stimulus of a kind that the library declares, such as a body or a live grenade. Each agent that can sense it
    /// notices it once. `cause` is whoever it is owed to.
    pub fn post_stimulus(
        &mut self,
        kind: &str,
        position: impl Into<[f32; 3]>,
        cause: Option<ActorId>,
    ) -> Result<StimulusId, Error> {
        let position = position.into();
        let Engine { library, state, space, rate, .. } = self.command(Command::PostStimulus(kind, position, cause))?;
        let kinds = &library.0.symbols.stimuli;
        let kind = &kinds[Error::find("stimulus", kind, kinds.iter().map(|kind| kind.name.as_str()))?];
        let position = space.point_in("position", position)?;
        let cause = cause.and_then(|cause| state.bodies.get(cause.slot()).filter(|body| body.id == cause));
        Ok(state.features.perception.sources.post(kind, position, cause, kind.expiry(state.tick, *rate)))
    }

    /// Moves a stimulus, as when a grenade rolls. Those who can sense it there learn of that. Returns whether it was still there.
    pub fn move_stimulus(&mut self, stimulus: StimulusId, position: impl Into<[f32; 3]>) -> Result<bool, Error> {
        let position = position.into();
        let Engine { state, space, .. } = self.command(Command::MoveStimulus(stimulus, position))?;
        Ok(state.features.perception.sources.move_to(stimulus, space.point_in("position", position)?))
    }

    /// Ends a stimulus before its life is over. Everyone forgets it in the next step. Returns whether it was still there.
    pub fn end_stimulus(&mut self, stimulus: StimulusId) -> Result<bool, Error> {
        Ok(self.command(Command::EndStimulus(stimulus))?.state.features.perception.sources.end(stimulus))
    }

    /// Says that `attacker` has hurt `victim`, whose damage sense then learns where the attacker is.
    ///
    /// The victim may be any actor. The attacker may have been removed while its shot was in flight. To give
    /// a `took-hit` handler the amount and the rest, use [`notify`](Self::notify) instead.
    pub fn report_damage(&mut self, victim: ActorId, attacker: ActorId) -> Result<(), Error> {
        self.notify(victim, Notice::new("took-hit").by(attacker))
    }

    /// Says that a shot which was no agent's has gone along a line, up to whatever stopped it. Those whom it came near get a
    /// `near-miss`, and their aim is spoilt. The AI does this itself for its agents' shots.
    pub fn report_shot(
        &mut self,
        from: impl Into<[f32; 3]>,
        to: impl Into<[f32; 3]>,
        shooter: Option<ActorId>,
    ) -> Result<(), Error> {
        let [from, to] = [from.into(), to.into()];
        let engine = self.command(Command::ReportShot(from, to, shooter))?;
        if let Some(shooter) = shooter {
            engine.body(shooter)?;
        }
        let line = [engine.space.point_in("from", from)?, engine.space.point_in("to", to)?];
        for slot in 0..engine.state.bodies.len() {
            engine.state.feel_shot(slot, line, shooter, engine.rate);
        }
        Ok(())
    }

    /// How hard pressed a player is, from 0 to 1. It rises with hits, near misses and enemies who die close by, and drains in quiet.
    pub fn stress(&self, player: ActorId) -> Result<f32, Error> {
        let engine = self.engine();
        Ok(engine.state.published[engine.slot(player)?].stress.level(engine.state.tick, engine.rate))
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

    /// How near an agent is to noticing another actor, from 0 to 1, as for a stealth game's meter. It moves on every tick, not just at each look.
    pub fn awareness(&self, agent: ActorId, other: ActorId) -> Result<f32, Error> {
        let engine = self.engine();
        let (agent, def) = engine.agent(agent)?;
        let period = def.senses.sight.as_ref().map_or(1, |sight| engine.rate.period(sight.rate));
        let record = agent.memory.records().iter().find(|record| record.actor == other);
        Ok(record.map_or(0.0, |record| record.smooth_awareness(agent.clock.now(engine.state.tick), period)))
    }

    /// Says how well an actor shows, for the light that it is in or its camouflage. Full light is 1, which is the default.
    /// It can be from 0 to 10.
    pub fn set_visibility(&mut self, actor: ActorId, visibility: f32) -> Result<(), Error> {
        let engine = self.command(Command::SetVisibility(actor, visibility))?;
        engine.body(actor)?;
        engine.state.features.perception.clarity.set_visibility(actor, visibility)
    }

    /// What [`set_visibility`](Self::set_visibility) last gave an actor.
    pub fn visibility(&self, actor: ActorId) -> Result<f32, Error> {
        self.engine().body(actor).map(|_| self.engine().state.features.perception.clarity.visibility(actor))
    }

    /// Adds smoke or foliage under a name, changes the haze of that name, or with `None` removes it.
    pub fn set_haze(&mut self, name: &str, haze: Option<Haze>) -> Result<(), Error> {
        let Engine { state, space, .. } = self.command(Command::SetHaze(name, haze))?;
        state.features.perception.clarity.set_haze(name, haze, space)
    }
}
