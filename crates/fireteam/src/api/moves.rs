//! What the game says and asks about moving, navigation, doors and lifts.

use std::borrow::Cow;
use std::sync::Arc;

use super::brains::defer;
use super::combat::find_tag;
use super::recorder::Recorder;
use super::{Ai, Command};
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::math::{Flat, Vec3};
use crate::behavior::{AgentDef, Order};
use crate::host::{DeviceId, Space};
use crate::movement::{Destination, MoveDef, Mover, spline};
use crate::nav::{Goal, Moves, Navigation, Traveller};
use crate::schedule::Work;
use crate::world::Engine;

/// How many points a patrol, a path or a set of places can have.
const MAX_POINTS: usize = 100_000;

/// The game's points, cut off just past the limit, so that an endless iterator is refused too.
pub(super) fn gather_points<P: Into<[f32; 3]>>(points: impl IntoIterator<Item = P>) -> Vec<[f32; 3]> {
    points.into_iter().take(MAX_POINTS + 1).map(Into::into).collect()
}

pub(super) fn take_in_points(points: &[[f32; 3]], space: &Space) -> Result<Arc<[Vec3]>, Error> {
    if points.len() > MAX_POINTS {
        return Err(Error::invalid("points", format!("there are more than the limit of {MAX_POINTS}")));
    }
    points.iter().map(|point| space.point_in("points", *point)).collect()
}

pub(super) fn check_mover(def: &AgentDef) -> Result<(), Error> {
    match def.mover {
        Some(_) => Ok(()),
        None => Err(Error::invalid("agent", format!("`{}` cannot move: it has no `move` section", def.name))),
    }
}

fn mover(engine: &mut Engine, agent: ActorId) -> Result<&mut Mover, Error> {
    check_mover(engine.agent(agent)?.1)?;
    Ok(&mut engine.state.pages.agent_mut(agent.slot()).mover)
}

impl Ai {
    /// Gives agents somewhere to walk. Each uses the smallest of its bodies that it fits in.
    ///
    /// It must have been baked in this AI's [`Space`](crate::Space). Moves that are under way find new paths.
    pub fn set_navigation(&mut self, navigation: impl Into<Arc<Navigation>>) -> Result<(), Error> {
        let navigation = navigation.into();
        let whole = if self.is_recording() { navigation.to_recording() } else { Vec::new() };
        let Engine { state, scratch, space, .. } = self.command(Command::SetNavigation(&whole))?;
        if navigation.space() != *space {
            return Err(Error::invalid("navigation", "it was baked with other axes or units: see `BakeDef::space`"));
        }
        state.features.movement.set_navigation(navigation, &mut scratch.features.movement);
        Ok(())
    }

    /// The navigation, for the game's own queries.
    pub fn navigation(&self) -> Option<&Navigation> {
        self.engine().state.features.movement.navigation().map(Arc::as_ref)
    }

    /// The navigation, to change its obstacles, links or tiles. The step rebuilds tiles by itself, under the
    /// [`Budget`](crate::Budget), and then agents reroute.
    pub fn navigation_mut(&mut self) -> Result<&mut Navigation, Error> {
        self.engine().check_between_steps()?;
        self.with_recorder(Recorder::expect_edits);
        let Engine { state, scratch, .. } = self.engine_for_bulk_change();
        let navigation = state.features.movement.navigation_mut(&mut scratch.features.movement);
        navigation.ok_or_else(|| Error::invalid("navigation", "there is none: call `set_navigation` first"))
    }

    /// Says whether a door is open far enough to walk through. Until then it is taken to be shut.
    pub fn set_door(&mut self, door: DeviceId, open: bool) -> Result<(), Error> {
        self.command(Command::SetDoor(door, open))?.state.features.movement.set_door(door, open)
    }

    /// Says where the middle of the top of a lift's platform is: at the start, and on each tick that it moves. It is at a stop
    /// when it stands still within 0.1 m of that.
    pub fn set_lift(&mut self, lift: DeviceId, platform: impl Into<[f32; 3]>) -> Result<(), Error> {
        let platform = platform.into();
        let engine = self.command(Command::SetLift(lift, platform))?;
        engine.state.features.movement.set_lift(lift, engine.space.point_in("platform", platform)?)
    }

    /// Sends an agent somewhere in the next step, in place of any other move, as its own tree's `move-to` would.
    /// One [`MoveEnded`](crate::EventKind::MoveEnded) follows. Returns false, and does nothing, if it is stunned or dead.
    pub fn move_to(&mut self, agent: ActorId, order: MoveDef) -> Result<bool, Error> {
        let engine = self.command(Command::MoveTo(agent, order))?;
        mover(engine, agent)?;
        if let Destination::Actor(other) = order.to {
            engine.body(other)?;
        }
        let order = order.taken_in(&engine.space)?;
        Ok(defer(engine, agent, Order::Move(order)))
    }

    /// Calls off an agent's move in the next step.
    pub fn stop(&mut self, agent: ActorId) -> Result<(), Error> {
        let engine = self.command(Command::Stop(agent))?;
        mover(engine, agent)?;
        defer(engine, agent, Order::Stop);
        Ok(())
    }

    /// Gives an agent the loop of points that its `patrol` node follows. With none, it has no patrol.
    pub fn set_patrol<P: Into<[f32; 3]>>(
        &mut self,
        agent: ActorId,
        points: impl IntoIterator<Item = P>,
    ) -> Result<(), Error> {
        let points = gather_points(points);
        let engine = self.command(Command::SetPatrol(agent, Cow::Borrowed(&points)))?;
        let points = take_in_points(&points, &engine.space)?;
        let patrol = mover(engine, agent)?.patrol.get_or_insert_default();
        patrol.points = points;
        patrol.version = patrol.version.wrapping_add(1);
        patrol.next = None;
        engine.state.pages.wake(Work::Think, agent.slot());
        Ok(())
    }

    /// Answers a [`PathRequested`](crate::EventKind::PathRequested) with the corners from start to goal, or with none if there is no
    /// way. Returns false, and does nothing, if the agent no longer wants it.
    pub fn set_path<P: Into<[f32; 3]>>(
        &mut self,
        agent: ActorId,
        request: u32,
        points: impl IntoIterator<Item = P>,
    ) -> Result<bool, Error> {
        let points = gather_points(points);
        let engine = self.command(Command::SetPath(agent, request, Cow::Borrowed(&points)))?;
        let points = take_in_points(&points, &engine.space)?;
        let feet = engine.body(agent)?.above_feet(0.0);
        Ok(mover(engine, agent)?.take_path(request, &points, feet))
    }

    /// Changes what an agent can do besides walk, as when it finds a key. `None` goes back to its definition's.
    pub fn set_moves(&mut self, agent: ActorId, moves: Option<Moves>) -> Result<(), Error> {
        let mover = mover(self.command(Command::SetMoves(agent, moves))?, agent)?;
        if std::mem::replace(&mut mover.moves, moves) != moves {
            mover.invalidate_path();
        }
        Ok(())
    }

    /// Says that an agent is across the link that a [`LinkReached`](crate::EventKind::LinkReached) named, or that it
    /// could not be taken across. Returns whether it was waiting for that, as it is even if its move has been aborted.
    pub fn finish_link(&mut self, agent: ActorId, success: bool) -> Result<bool, Error> {
        let mover = mover(self.command(Command::FinishLink(agent, success))?, agent)?;
        let Some(crossing) = mover.crossing.as_mut().filter(|crossing| crossing.result.is_none()) else {
            return Ok(false);
        };
        crossing.result = Some(success);
        Ok(true)
    }

    /// Where an agent's link ends, while it is waiting for [`finish_link`](Self::finish_link), as it may be after a load. If its
    /// move has been aborted meanwhile, this is where its feet are.
    pub fn link_end(&self, agent: ActorId) -> Result<Option<[f32; 3]>, Error> {
        let (engine, feet) = (self.engine(), self.engine().body(agent)?.above_feet(0.0));
        Ok(engine.agent(agent)?.0.mover.link_end(feet).map(|end| engine.space.point_out(end)))
    }

    /// Says whether an agent's feet have left the ground. Until they are back it only brakes, and its move's deadline
    /// waits.
    pub fn set_airborne(&mut self, agent: ActorId, airborne: bool) -> Result<(), Error> {
        let engine = self.command(Command::SetAirborne(agent, airborne))?;
        let mover = mover(engine, agent)?;
        if mover.is_airborne != airborne {
            mover.set_airborne(airborne);
            engine.state.pages.wake(Work::Move, agent.slot());
            engine.state.pages.wake(Work::Think, agent.slot());
        }
        Ok(())
    }

    /// Lends an agent's body to the game, as for an animation that moves it, or takes it back.
    ///
    /// Meanwhile it asks for no velocity and no turn, its move waits without failing, and others go round it. It still senses,
    /// thinks and shoots. Afterwards it goes on from wherever it is, at the velocity that it has, up to its gait's speed.
    pub fn hold_movement(&mut self, agent: ActorId, held: bool) -> Result<(), Error> {
        let engine = self.command(Command::HoldMovement(agent, held))?;
        let state = &engine.state;
        let body = engine.body(agent)?;
        let (own, def) = engine.agent(agent)?;
        let position = if def.flies() { body.position } else { body.above_feet(0.0) };
        let mut velocity = body.velocity(state.tick);
        if let Some(deck) = own.mover.deck {
            velocity -= state.features.movement.decks.0[usize::from(deck)]
                .pose_at(state.tick, engine.rate)
                .velocity_at(position);
        }
        if !def.flies() {
            velocity.y = 0.0;
        }
        let top_speed =
            def.mover.as_ref().map_or(0.0, |mover| own.attributes.numbers[mover.speeds[own.mover.gait as usize]]);
        mover(engine, agent)?.set_held(held, position, velocity.clamp_length_max(top_speed));
        engine.state.pages.wake(Work::Move, agent.slot());
        Ok(())
    }

    /// Says that an agent's body has run into something that the navigation does not know of. It then feels its way
    /// round, unless its definition has `adjust-from-walls=#false`. Say so on each tick that it touches.
    pub fn report_wall(&mut self, agent: ActorId, normal: impl Into<[f32; 3]>) -> Result<(), Error> {
        let normal = normal.into();
        let engine = self.command(Command::ReportWall(agent, normal))?;
        let normal = engine.space.direction_in("normal", normal)?;
        let (held, def) = engine.agent(agent)?;
        let (now, flies) = (held.clock.now(engine.state.tick), def.flies());
        let mover = mover(engine, agent)?;
        if flies {
            mover.touch_wall_in_flight(normal, now);
        } else if let Some(normal) = normal.flat().try_normalize() {
            mover.touch_wall(normal, now);
        }
        Ok(())
    }

    /// The line of an agent's patrol, for drawing or checking: its points, or for a flyer, many along its spline.
    pub fn patrol(&self, agent: ActorId) -> Result<impl Iterator<Item = [f32; 3]> + '_, Error> {
        let (agent, def) = self.engine().agent(agent)?;
        let points = agent.mover.patrol.as_ref().map_or(&[][..], |patrol| &patrol.points);
        let flies = def.flies();
        let count = if flies { spline::samples(points) } else { points.len() as u32 };
        Ok((0..count).map(move |at| {
            self.engine().space.point_out(if flies { spline::at(points, at) } else { points[at as usize] })
        }))
    }

    /// Whether an agent flies. Its position is then its middle.
    pub fn flies(&self, agent: ActorId) -> Result<bool, Error> {
        Ok(self.engine().actor(agent)?.1.flies())
    }

    /// The corners that an agent has yet to pass, next first.
    pub fn path(&self, agent: ActorId) -> Result<impl Iterator<Item = [f32; 3]> + '_, Error> {
        Ok(self.engine().agent(agent)?.0.mover.path().map(|corner| self.engine().space.point_out(corner.position)))
    }

    /// Where an actor's feet are.
    pub fn feet(&self, actor: ActorId) -> Result<[f32; 3], Error> {
        Ok(self.engine().space.point_out(self.engine().body(actor)?.above_feet(0.0)))
    }

    /// The body, moves and costs with which an agent walks, for asking the navigation what it could reach.
    pub fn traveller(&self, agent: ActorId) -> Result<Traveller, Error> {
        let (held, def) = self.engine().agent(agent)?;
        let mover = def.mover.as_ref().filter(|mover| !mover.flies);
        let mover = mover.ok_or_else(|| Error::invalid("agent", format!("`{}` does not walk", def.name)))?;
        let moves = held.mover.moves.unwrap_or(mover.moves);
        let shape = held.own_shape(self.engine().body(agent)?).unwrap_or(def.shape);
        let traveller = self.navigation().and_then(|navigation| navigation.traveller(shape, moves, &mover.costs));
        traveller.ok_or_else(|| Error::invalid("navigation", "none was baked for a body on foot as large as this one"))
    }

    /// A goal at an actor.
    pub fn goal_at(&self, actor: ActorId) -> Result<Goal, Error> {
        self.feet(actor).map(Goal::point)
    }

    /// A goal at the nearest living actor with a tag, and those actors in the order that
    /// [`Path::goal`](crate::nav::Path::goal) counts them.
    pub fn goal_at_tag(&self, tag: &str) -> Result<(Goal, Vec<ActorId>), Error> {
        let tag = find_tag(self.engine(), tag)?;
        let bodies = self
            .engine()
            .state
            .bodies
            .iter()
            .filter(|body| body.alive && self.engine().state.pages.agent(body.id.slot()).attributes.has(tag));
        let (points, actors): (Vec<_>, _) =
            bodies.map(|body| (self.engine().space.point_out(body.above_feet(0.0)), body.id)).unzip();
        Ok((Goal::nearest(points), actors))
    }

    /// A goal where someone who goes at `speed` can meet an actor that keeps its present velocity.
    pub fn goal_ahead_of(&self, actor: ActorId, speed: f32) -> Result<Goal, Error> {
        let velocity = self.engine().body(actor)?.velocity(self.engine().state.tick);
        Ok(Goal::intercept(self.feet(actor)?, self.engine().space.point_out(velocity), speed))
    }
}
