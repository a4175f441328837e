//! What stops or slows an agent: stuns, pauses and levels of detail.

use super::{Ai, Command};
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::host::Lod;
use crate::schedule::Work;

impl Ai {
    /// Stuns an agent for this long, in place of any earlier stun: 0 ends one, and infinity lasts until then.
    ///
    /// It aborts what it is doing and neither sees nor hears, while its memories and effects run down. Afterwards
    /// its brain starts from the top.
    pub fn stun(&mut self, agent: ActorId, seconds: f32) -> Result<(), Error> {
        let engine = self.command(Command::Stun(agent, seconds))?;
        let slot = engine.agent_slot(agent)?;
        let ticks = engine.rate.ticks(Error::check("seconds", seconds, 0.0..=f32::INFINITY)?);
        let (agent, mut timers) = engine.state.pages.agent_and_timers(slot);
        agent.stunned_until = agent.clock.now(engine.state.tick).plus(1).plus(ticks);
        timers.wake(Work::Upkeep);
        Ok(())
    }

    /// Stops or restarts an actor's clock. Nothing is aborted and no timer runs, so it goes on exactly where it left
    /// off. Others still sense it. To pause the whole game, do not step.
    pub fn set_paused(&mut self, actor: ActorId, paused: bool) -> Result<(), Error> {
        let engine = self.command(Command::SetPaused(actor, paused))?;
        engine.set_paused(engine.slot(actor)?, paused);
        Ok(())
    }

    /// Sets an agent's level of detail. Saying the same again costs next to nothing, so a game can do so on every tick.
    /// Death wakes one that is asleep.
    pub fn set_lod(&mut self, agent: ActorId, lod: Lod) -> Result<(), Error> {
        let engine = self.engine();
        let (own, _) = engine.agent(agent)?;
        engine.check_between_steps()?;
        // One that has died must be updated, to wind down.
        let is_dead = own.has_died || !engine.state.bodies[agent.slot()].alive;
        if own.clock.lod != lod && !(lod == Lod::Asleep && is_dead) {
            self.command(Command::SetLod(agent, lod))?.set_lod(agent.slot(), lod);
        }
        Ok(())
    }

    /// An agent's level of detail.
    pub fn lod(&self, agent: ActorId) -> Result<Lod, Error> {
        Ok(self.engine().agent(agent)?.0.clock.lod)
    }
}
