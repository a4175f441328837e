//! Adding and removing actors, and telling the AI what is where.

use super::Ai;
use super::input::Input;
use super::schedule::{LANES, Work};
use super::state::Page;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::time::Tick;
use crate::behavior::Agent;
use crate::host::{ActorDef, Relation, Shape, Team};
use crate::movement::AvoidanceState;

impl Ai {
    /// Adds something that can be sensed, and that the game drives: the player, say.
    pub fn add_actor(&mut self, def: ActorDef) -> Result<ActorId, Error> {
        self.note(Input::AddActor(def.clone()));
        self.add(0, &def)
    }

    /// Adds an actor that senses, thinks and acts as the library's `agent` of this name says.
    pub fn add_agent(&mut self, definition: &str, def: ActorDef) -> Result<ActorId, Error> {
        self.note(Input::AddAgent(definition, def.clone()));
        self.add(self.library.agent_index(definition)?, &def)
    }

    fn add(&mut self, index: usize, def: &ActorDef) -> Result<ActorId, Error> {
        self.check_between_steps()?;
        let (state, agent_def) = (&self.state, &self.library.0.agents[index]);
        let id = match state.free.last() {
            Some(&index) => ActorId { index, generation: state.bodies[index as usize].id.generation + 1 },
            None => ActorId { index: state.bodies.len() as u32, generation: 1 },
        };
        let def = if agent_def.flies() { &def.clone().centred() } else { def };
        let script = self.bound_script(index as u16, &self.library.0.agents[index].tags, |_| false)?;
        let state = &mut self.state;
        let mut body = def.body(id, agent_def.shape, &self.space, state.tick.plus(1))?;
        if let Some(entity) = body.entity {
            if let Some(other) = state.entities.get(&entity) {
                return Err(Error::invalid("entity", format!("{entity} already belongs to {other}")));
            }
            state.entities.insert(entity, id);
        }
        let (slot, agent) = (id.slot(), Agent::new(index as u16, agent_def, &body, state.seed));
        body.is_player |= agent_def.is_player;
        state.players.extend(body.is_player.then_some(id));
        body.tag_mask = agent.tag_mask(agent_def, &body, &self.library.0.arsenal);
        let first_look = agent_def
            .senses
            .sight
            .as_ref()
            .map(|sight| state.tick.next_staggered(self.rate.period(sight.rate), id.index));

        if state.free.pop().is_some() {
            state.bodies[slot] = body;
            (state.avoidance_states[slot], state.histories[slot]) = Default::default();
            *state.agent_mut(slot) = agent;
        } else {
            state.bodies.push(body);
            state.avoidance_states.push(AvoidanceState::default());
            state.histories.push(Default::default());
            state.stakes.push(Default::default());
            state.pages.resize_with(slot / LANES + 1, Page::default);
            let agents = &mut state.pages[slot / LANES].agents;
            agents.reserve_exact(LANES - agents.len());
            agents.push(agent);
        }
        state.publish(slot, &self.library.0);
        let (timers, lane) = state.timers(slot);
        timers.set_distant(lane, false);
        timers.set(Work::Look, lane, first_look.unwrap_or(Tick::NEVER));
        timers.set(Work::Move, lane, if agent_def.mover.is_some() { Tick::default() } else { Tick::NEVER });
        timers.set(Work::Think, lane, if agent_def.tree.is_some() { Tick::default() } else { Tick::NEVER });
        self.scratch.grid_is_current = false;
        if script.is_some() {
            self.reseat(id, |controller| controller.play(script))?;
        }
        Ok(id)
    }

    /// Removes an actor or an agent. Its handle is stale at once. In the next step its running actions are aborted,
    /// and everyone forgets it.
    pub fn remove(&mut self, actor: ActorId) -> Result<(), Error> {
        self.note(Input::Remove(actor));
        self.rouse(self.writable(actor)?);
        self.set_alive(actor, false)?;
        self.set_squad(actor, None)?;
        self.state.players.retain(|player| *player != actor);
        let body = &mut self.state.bodies[actor.slot()];
        body.present = false;
        if let Some(entity) = body.entity {
            self.state.entities.remove(&entity);
        }
        self.state.wake(Work::Upkeep, actor.slot());
        self.state.changes.removed.push(actor.index);
        Ok(())
    }

    /// Says where an actor is. Its velocity, which others lead their shots by, is worked out from this.
    #[inline]
    pub fn set_position(&mut self, actor: ActorId, position: impl Into<[f32; 3]>) -> Result<(), Error> {
        let position = position.into();
        if self.is_recording() {
            self.note(Input::SetPosition(actor, position));
        }
        let (slot, position) = (self.writable(actor)?, self.space.point_in("position", position)?);
        let body = &mut self.state.bodies[slot];
        self.scratch.grid_is_current &= body.position == position;
        body.move_to(position, &mut self.state.histories[slot], self.state.tick.plus(1), self.rate);
        Ok(())
    }

    /// Gives an actor's velocity for the next step, in place of the one that its positions imply.
    pub fn set_velocity(&mut self, actor: ActorId, velocity: impl Into<[f32; 3]>) -> Result<(), Error> {
        let velocity = velocity.into();
        self.note(Input::SetVelocity(actor, velocity));
        let (slot, velocity) = (self.writable(actor)?, self.space.point_in("velocity", velocity)?);
        self.state.bodies[slot].set_velocity(velocity, &mut self.state.histories[slot], self.state.tick.plus(1));
        Ok(())
    }

    /// Says which way an actor, or its mount, faces. The aim is carried round with it.
    ///
    /// An agent that moves is taken to turn as its intent asks, unless this says otherwise.
    pub fn set_facing(&mut self, actor: ActorId, direction: impl Into<[f32; 3]>) -> Result<(), Error> {
        let direction = direction.into();
        self.note(Input::SetFacing(actor, direction));
        let slot = self.writable(actor)?;
        self.state.bodies[slot].facing = self.space.direction_in("facing", direction)?;
        Ok(())
    }

    /// Says which way is up for an actor, or for its mount. See [`ActorDef::up`].
    pub fn set_up(&mut self, actor: ActorId, direction: impl Into<[f32; 3]>) -> Result<(), Error> {
        let direction = direction.into();
        self.note(Input::SetUp(actor, direction));
        let slot = self.writable(actor)?;
        self.state.bodies[slot].up = self.space.direction_in("up", direction)?;
        Ok(())
    }

    /// Says whether an actor is a player. See [`ActorDef::player`].
    pub fn set_player(&mut self, actor: ActorId, player: bool) -> Result<(), Error> {
        self.note(Input::SetPlayer(actor, player));
        let slot = self.writable(actor)?;
        self.state.bodies[slot].is_player = player;
        self.state.players.retain(|other| *other != actor);
        self.state.players.extend(player.then_some(actor));
        self.state.publish(slot, &self.library.0);
        Ok(())
    }

    /// Changes an actor's size, as when it crouches. Below the height that it began with, its eye and muzzle come down too.
    pub fn set_size(&mut self, actor: ActorId, radius: f32, height: f32) -> Result<(), Error> {
        self.note(Input::SetSize(actor, radius, height));
        let slot = self.writable(actor)?;
        let (radius, height) = (self.space.length_in("radius", radius)?, self.space.length_in("height", height)?);
        if std::mem::replace(&mut self.state.bodies[slot].shape, Shape { radius, height }).radius != radius {
            // It may now belong on the mesh of another body.
            let agent = self.state.agent_mut(slot);
            agent.has_own_size = true;
            agent.mover.invalidate_path();
        }
        self.scratch.grid_is_current = false;
        Ok(())
    }

    /// Moves an actor to another team. Those who can see it react in the next step.
    pub fn set_team(&mut self, actor: ActorId, team: Team) -> Result<(), Error> {
        self.note(Input::SetTeam(actor, team));
        let slot = self.writable(actor)?;
        if std::mem::replace(&mut self.state.bodies[slot].team, team) != team {
            self.state.change_sides(slot);
            self.scratch.grid_is_current = false;
        }
        Ok(())
    }

    /// Sets how two teams regard each other. A team that is its own enemy fights a free-for-all.
    pub fn set_relation(&mut self, a: Team, b: Team, relation: Relation) -> Result<(), Error> {
        self.note(Input::SetRelation(a, b, relation));
        self.check_between_steps()?;
        self.state.changes.relations |= self.relation(a, b) != relation;
        self.state.relations.set(a, b, relation);
        Ok(())
    }

    /// Kills or revives an actor. A dead one is forgotten by all, and if it is an agent it stops and forgets too.
    /// Death ends a pause.
    pub fn set_alive(&mut self, actor: ActorId, alive: bool) -> Result<(), Error> {
        self.note(Input::SetAlive(actor, alive));
        let slot = self.writable(actor)?;
        if std::mem::replace(&mut self.state.bodies[slot].alive, alive) != alive {
            if !alive {
                self.rouse(slot);
                let life = &mut self.state.bodies[slot].life;
                *life = life.wrapping_add(1);
                self.state.agent_mut(slot).has_died = true;
                self.state.changes.deaths = true;
            }
            self.state.wake(Work::Upkeep, slot);
            self.scratch.grid_is_current = false;
        }
        Ok(())
    }
}
