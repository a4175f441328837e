//! What stops or slows an agent: stuns, pauses and levels of detail.

use super::Ai;
use super::input::Input;
use super::schedule::{LANES, Work};
use super::state::Page;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::host::Lod;

impl Ai {
    /// Stuns an agent for this long, in place of any earlier stun: 0 ends one, and infinity lasts until then.
    ///
    /// It aborts what it is doing and neither sees nor hears, while its memories and effects run down. Afterwards
    /// its brain starts from the top.
    pub fn stun(&mut self, agent: ActorId, seconds: f32) -> Result<(), Error> {
        self.note(Input::Stun(agent, seconds));
        let (slot, tick) = (self.writable_agent(agent)?, self.state.tick);
        let ticks = self.rate.ticks(Error::check("seconds", seconds, 0.0..=f32::INFINITY)?);
        let agent = self.state.agent_mut(slot);
        agent.stunned_until = agent.clock(tick).plus(1).plus(ticks);
        self.state.wake(Work::Upkeep, slot);
        Ok(())
    }

    /// Stops or restarts an actor's clock. Nothing is aborted and no timer runs, so it goes on exactly where it left
    /// off. Others still sense it. To pause the whole game, do not step.
    pub fn set_paused(&mut self, actor: ActorId, paused: bool) -> Result<(), Error> {
        self.note(Input::SetPaused(actor, paused));
        let slot = self.writable(actor)?;
        let was_paused = std::mem::replace(&mut self.state.agent_mut(slot).is_paused, paused);
        self.set_clock(slot);
        if was_paused && !paused && self.state.agent(slot).lod == Lod::Distant {
            // Its velocity would otherwise have to last until whenever its page next has a turn.
            self.change_lod(slot, Lod::Distant);
        }
        Ok(())
    }

    /// Sets an agent's level of detail. Saying the same again costs next to nothing, so a game can do so on every tick.
    /// Death wakes one that is asleep.
    pub fn set_lod(&mut self, agent: ActorId, lod: Lod) -> Result<(), Error> {
        let slot = self.writable_agent(agent)?;
        let own = self.state.agent(slot);
        // One that has died must have its turn to wind down.
        if own.lod == lod || lod == Lod::Asleep && (own.has_died || !self.state.bodies[slot].alive) {
            return Ok(());
        }
        self.note(Input::SetLod(agent, lod));
        self.change_lod(slot, lod);
        Ok(())
    }

    /// An agent's level of detail.
    pub fn lod(&self, agent: ActorId) -> Result<Lod, Error> {
        Ok(self.agent(agent)?.0.lod)
    }

    fn change_lod(&mut self, slot: usize, lod: Lod) {
        let was_distant = std::mem::replace(&mut self.state.agent_mut(slot).lod, lod) == Lod::Distant;
        if lod == Lod::Distant {
            // Its first turn comes at once, and is counted as a whole one.
            self.state.agent_mut(slot).mover.extend_deadline(self.rate.seconds(lod.span(self.rate)));
        }
        self.set_clock(slot);
        let (timers, lane) = self.state.timers(slot);
        timers.set_distant(lane, false);
        timers.wake(Work::Move, lane);
        if was_distant {
            timers.wake(Work::Look, lane);
        }
    }

    /// Ends a pause and a sleep, for one who has to wind down.
    pub(super) fn rouse(&mut self, slot: usize) {
        self.state.agent_mut(slot).is_paused = false;
        match self.state.agent(slot).lod {
            Lod::Asleep => self.change_lod(slot, Lod::Full),
            _ => self.set_clock(slot),
        }
    }

    fn set_clock(&mut self, slot: usize) {
        let (tick, Page { agents, timers }) = (self.state.tick, &mut self.state.pages[slot / LANES]);
        let agent = &mut agents[slot % LANES];
        if agent.is_paused || agent.lod == Lod::Asleep {
            agent.paused_at.get_or_insert(tick);
            agent.mover.clear_avoidance(&mut self.state.avoidance_states[slot]);
            timers.pause(slot % LANES);
        } else if let Some(since) = agent.paused_at.take() {
            agent.lag += tick.since(since);
            timers.resume(slot % LANES, tick.since(since));
        }
    }
}
