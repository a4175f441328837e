//! Adding and removing actors, and telling the AI what is where.

use super::brains::{bound_script, change_controller};
use super::{Ai, Command};
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::host::{ActorDef, Relation, Shape, Space, Team};
use crate::schedule::Work;
use crate::world::Engine;

fn shape_in(space: &Space, radius: f32, height: f32) -> Result<Shape, Error> {
    Ok(Shape { radius: space.length_in("radius", radius)?, height: space.length_in("height", height)? })
}

/// Lets `start` start an agent of the definition with this index, and plays it any script that is bound to its tags.
fn with_first_script(
    engine: &mut Engine,
    index: usize,
    start: impl FnOnce(&mut Engine) -> Result<ActorId, Error>,
) -> Result<ActorId, Error> {
    let script = bound_script(engine, index as u16, &engine.library.0.agents[index].tags, |_| false)?;
    let agent = start(engine)?;
    if script.is_some() {
        change_controller(engine, agent, |controller| controller.play(script))?;
    }
    Ok(agent)
}

impl Ai {
    /// Adds something that can be sensed, and that the game drives: the player, say.
    pub fn add_actor(&mut self, def: ActorDef) -> Result<ActorId, Error> {
        self.command(Command::AddActor(def.clone()))?.add(0, &def)
    }

    /// Adds an actor that senses, thinks and acts as the library's `agent` of this name says.
    pub fn add_agent(&mut self, definition: &str, def: ActorDef) -> Result<ActorId, Error> {
        let engine = self.command(Command::AddAgent(definition, def.clone()))?;
        let index = engine.library.agent_index(definition)?;
        with_first_script(engine, index, |engine| engine.add(index, &def))
    }

    /// Makes an actor or an agent as it would be if it had just been added with `def`, as when it comes out of a pool. It keeps
    /// its handle and its definition.
    ///
    /// In the next step, all that it had begun ends with the usual events, and everyone forgets it.
    pub fn reset(&mut self, actor: ActorId, def: ActorDef) -> Result<(), Error> {
        let engine = self.command(Command::Reset(actor, def.clone()))?;
        let index = usize::from(engine.actor(actor)?.0.def);
        with_first_script(engine, index, |engine| engine.reset(actor.slot(), &def).map(|()| actor)).map(drop)
    }

    /// Removes an actor or an agent. Its handle is stale at once. In the next step its running actions are aborted,
    /// and everyone forgets it.
    pub fn remove(&mut self, actor: ActorId) -> Result<(), Error> {
        let engine = self.command(Command::Remove(actor))?;
        engine.remove(engine.slot(actor)?);
        Ok(())
    }

    /// Says where an actor is. Its velocity, which others lead their shots by, is worked out from this.
    #[inline]
    pub fn set_position(&mut self, actor: ActorId, position: impl Into<[f32; 3]>) -> Result<(), Error> {
        let position = position.into();
        // Games call this for every actor on every tick, so the command is built only when it is needed.
        if self.is_recording() {
            self.command(Command::SetPosition(actor, position))?;
        }
        let engine = self.engine_for_bulk_change();
        engine.check_between_steps()?;
        let slot = engine.slot(actor)?;
        let position = engine.space.point_in("position", position)?;
        let Engine { state, scratch, rate, .. } = engine;
        if state.bodies[slot].position != position {
            scratch.grid_is_current = false;
            state.pages.hasten(Work::Act, slot);
        }
        state.bodies[slot].move_to(position, &mut state.histories[slot], state.tick.plus(1), *rate);
        Ok(())
    }

    /// Says that an actor has been put somewhere, and has not moved there. That implies no velocity, however short the way, so
    /// nobody leads a shot by it. An agent stands, and finds a new path for any move.
    pub fn teleport(&mut self, actor: ActorId, position: impl Into<[f32; 3]>) -> Result<(), Error> {
        let position = position.into();
        let engine = self.command(Command::Teleport(actor, position))?;
        let flies = engine.actor(actor)?.1.flies();
        let position = engine.space.point_in("position", position)?;
        let slot = actor.slot();
        let state = &mut engine.state;
        let body = &mut state.bodies[slot];
        body.teleport(position, &mut state.histories[slot], state.tick.plus(1));
        let mover = &mut state.pages.agent_mut(slot).mover;
        mover.stand_still();
        mover.restart_from(if flies { position } else { body.above_feet(0.0) });
        state.pages.hasten(Work::Act, slot);
        state.pages.wake(Work::Move, slot);
        engine.scratch.grid_is_current = false;
        Ok(())
    }

    /// Gives an actor's velocity for the next step, in place of the one that its positions imply.
    pub fn set_velocity(&mut self, actor: ActorId, velocity: impl Into<[f32; 3]>) -> Result<(), Error> {
        let velocity = velocity.into();
        let engine = self.command(Command::SetVelocity(actor, velocity))?;
        let slot = engine.slot(actor)?;
        let velocity = engine.space.point_in("velocity", velocity)?;
        let state = &mut engine.state;
        state.bodies[slot].set_velocity(velocity, &mut state.histories[slot], state.tick.plus(1));
        Ok(())
    }

    /// Says which way an actor, or its mount, faces. The aim is carried round with it.
    ///
    /// An agent that moves is taken to turn as its intent asks, unless this says otherwise.
    pub fn set_facing(&mut self, actor: ActorId, direction: impl Into<[f32; 3]>) -> Result<(), Error> {
        let direction = direction.into();
        let engine = self.command(Command::SetFacing(actor, direction))?;
        let slot = engine.slot(actor)?;
        let facing = engine.space.direction_in("facing", direction)?;
        if std::mem::replace(&mut engine.state.bodies[slot].facing, facing) != facing {
            engine.state.pages.hasten(Work::Act, slot);
        }
        Ok(())
    }

    /// Says which way is up for an actor, or for its mount. See [`ActorDef::up`].
    pub fn set_up(&mut self, actor: ActorId, direction: impl Into<[f32; 3]>) -> Result<(), Error> {
        let direction = direction.into();
        let engine = self.command(Command::SetUp(actor, direction))?;
        let slot = engine.slot(actor)?;
        let up = engine.space.direction_in("up", direction)?;
        if std::mem::replace(&mut engine.state.bodies[slot].up, up) != up {
            engine.state.pages.hasten(Work::Act, slot);
        }
        Ok(())
    }

    /// Says whether an actor is a player. See [`ActorDef::player`].
    pub fn set_player(&mut self, actor: ActorId, player: bool) -> Result<(), Error> {
        let engine = self.command(Command::SetPlayer(actor, player))?;
        let slot = engine.slot(actor)?;
        let state = &mut engine.state;
        state.bodies[slot].is_player = player;
        state.players.retain(|other| *other != actor);
        state.players.extend(player.then_some(actor));
        state.publish_attributes(slot, &engine.library.0);
        Ok(())
    }

    /// Changes an actor's size for a while, as when it crouches. Below its standing height, its eye and muzzle come down too.
    pub fn set_size(&mut self, actor: ActorId, radius: f32, height: f32) -> Result<(), Error> {
        let engine = self.command(Command::SetSize(actor, radius, height))?;
        let slot = engine.slot(actor)?;
        let shape = shape_in(&engine.space, radius, height)?;
        let old = std::mem::replace(&mut engine.state.bodies[slot].shape, shape);
        if old.height != shape.height {
            engine.state.pages.hasten(Work::Act, slot);
        }
        if old.radius != shape.radius {
            // It may now belong on the mesh of another body.
            let agent = engine.state.pages.agent_mut(slot);
            agent.has_own_size = true;
            agent.mover.invalidate_path();
        }
        engine.scratch.grid_is_current = false;
        Ok(())
    }

    /// Changes the size that an actor has when it stands, as when it grows. Its eye and muzzle are scaled with its height, and
    /// it walks on the mesh of the smallest baked body that it now fits in.
    pub fn resize(&mut self, actor: ActorId, radius: f32, height: f32) -> Result<(), Error> {
        let engine = self.command(Command::Resize(actor, radius, height))?;
        let slot = engine.slot(actor)?;
        let shape = shape_in(&engine.space, radius, height)?;
        let state = &mut engine.state;
        state.bodies[slot].shape = shape;
        state.bodies[slot].standing_height = shape.height;
        let agent = state.pages.agent_mut(slot);
        agent.has_own_size = true;
        agent.mover.invalidate_path();
        state.pages.wake(Work::Act, slot);
        engine.scratch.grid_is_current = false;
        Ok(())
    }

    /// Moves an actor to another team. Those who can see it react in the next step.
    pub fn set_team(&mut self, actor: ActorId, team: Team) -> Result<(), Error> {
        let engine = self.command(Command::SetTeam(actor, team))?;
        let slot = engine.slot(actor)?;
        if std::mem::replace(&mut engine.state.bodies[slot].team, team) != team {
            engine.state.change_sides(slot);
            engine.scratch.grid_is_current = false;
        }
        Ok(())
    }

    /// Sets how two teams regard each other. A team that is its own enemy fights a free-for-all.
    pub fn set_relation(&mut self, a: Team, b: Team, relation: Relation) -> Result<(), Error> {
        let state = &mut self.command(Command::SetRelation(a, b, relation))?.state;
        state.changes.relations |= state.relations.get(a, b) != relation;
        state.relations.set(a, b, relation);
        Ok(())
    }

    /// Kills or revives an actor. A dead one is forgotten by all, and if it is an agent it stops and forgets too.
    /// Death ends a pause.
    pub fn set_alive(&mut self, actor: ActorId, alive: bool) -> Result<(), Error> {
        let engine = self.command(Command::SetAlive(actor, alive))?;
        engine.set_alive(engine.slot(actor)?, alive);
        Ok(())
    }

    /// Puts an actor in a squad, or with `None` in none. Members with a `share` section tell each other of their targets
    /// at any distance. A squad lasts for as long as it has a member or a goal.
    pub fn set_squad(&mut self, actor: ActorId, squad: Option<&str>) -> Result<(), Error> {
        let engine = self.command(Command::SetSquad(actor, squad))?;
        let slot = engine.slot(actor)?;
        let squad = squad.map(|name| engine.state.squad_named(name)).transpose()?;
        engine.state.set_squad(slot, squad);
        engine.state.take_squad_keys(slot, &engine.library.0);
        Ok(())
    }

    /// Gives a squad the place that its members read with `locate-goal`.
    pub fn set_squad_goal(&mut self, squad: &str, goal: Option<[f32; 3]>) -> Result<(), Error> {
        let Engine { state, space, .. } = self.command(Command::SetSquadGoal(squad, goal))?;
        let goal = goal.map(|goal| space.point_in("goal", goal)).transpose()?;
        let index = state.squad_named(squad)?;
        state.squads[index].goal = goal;
        for member in &state.squads[index].members {
            state.pages.wake(Work::Think, member.slot());
        }
        state.free_squad_if_unused(index);
        Ok(())
    }

    /// Whom a squad is after: the first that a member reported, until that dies or nobody has seen it for a while.
    pub fn squad_enemy(&self, squad: &str) -> Option<ActorId> {
        let state = &self.engine().state;
        let (enemy, _) = state.squads[*state.squads_by_name.get(squad)?].enemy?;
        self.engine().body(enemy).ok().filter(|body| body.alive).map(|body| body.id)
    }
}
