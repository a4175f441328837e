//! What the game says and asks about moving.

use std::borrow::Cow;
use std::sync::Arc;

use super::Ai;
use super::errands::Errand;
use super::input::Input;
use super::schedule::Work;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::math::{Flat, Vec3};
use crate::movement::{Destination, MoveDef, Mover, spline};
use crate::nav::{Moves, Navigation};

/// How many points a patrol or a path can have.
const MAX_PATROL: usize = 100_000;

impl Ai {
    /// Gives agents somewhere to walk. Each uses the smallest of its bodies that it fits in.
    ///
    /// It must have been baked in this AI's [`Space`](crate::Space). Moves that are under way find new paths.
    pub fn set_navigation(&mut self, navigation: impl Into<Arc<Navigation>>) -> Result<(), Error> {
        self.check_between_steps()?;
        let navigation = navigation.into();
        if self.is_recording() {
            self.note(Input::Navigation(&navigation.to_whole()));
        }
        if navigation.space() != self.space {
            return Err(Error::invalid("navigation", "it was baked with other axes or units: see `BakeDef::space`"));
        }
        let devices = |navigation: &Navigation| {
            crate::base::hash::hash(&Vec::from_iter(navigation.devices().iter().map(|device| &device.stops)))
        };
        if self.navigation().is_some_and(|old| devices(old) != devices(&navigation)) {
            self.state.device_states.clear();
            self.state.has_new_devices = true;
        }
        self.state.given_ways = navigation.layout();
        (self.state.navigation.0, self.scratch.travel.filters) = (Some(navigation), None);
        Ok(())
    }

    /// The navigation, for the game's own queries.
    pub fn navigation(&self) -> Option<&Navigation> {
        self.state.navigation.0.as_deref()
    }

    /// The navigation, to change its obstacles, links or tiles. The step rebuilds tiles by itself, under the
    /// [`Budget`](crate::Budget), and then agents reroute.
    pub fn navigation_mut(&mut self) -> Result<&mut Navigation, Error> {
        self.check_between_steps()?;
        self.scratch.travel.filters = None;
        self.expect_navigation_edits();
        let navigation = self.state.navigation.0.as_mut().map(Arc::make_mut);
        navigation.ok_or_else(|| Error::invalid("navigation", "there is none: call `set_navigation` first"))
    }

    fn mover(&mut self, agent: ActorId) -> Result<&mut Mover, Error> {
        let slot = self.writable_agent(agent)?;
        let def = self.agent(agent)?.1;
        if def.mover.is_none() {
            return Err(Error::invalid("agent", format!("`{}` cannot move: it has no `move` section", def.name)));
        }
        Ok(&mut self.state.agent_mut(slot).mover)
    }

    /// Sends an agent somewhere in the next step, in place of any other move, as its own tree's `move-to` would.
    /// One [`MoveEnded`](crate::EventKind::MoveEnded) follows. Returns false, and does nothing, if it is stunned or dead.
    pub fn move_to(&mut self, agent: ActorId, order: MoveDef) -> Result<bool, Error> {
        self.note(Input::MoveTo(agent, order));
        self.mover(agent)?;
        if let Destination::Actor(other) = order.to {
            self.body(other)?;
        }
        Ok(self.send_on(agent, Errand::Move(order.taken_in(&self.space)?)))
    }

    /// Calls off an agent's move in the next step.
    pub fn stop(&mut self, agent: ActorId) -> Result<(), Error> {
        self.note(Input::Stop(agent));
        self.mover(agent)?;
        self.send_on(agent, Errand::Stop);
        Ok(())
    }

    pub(super) fn take_in_points(&self, points: &[[f32; 3]], most: usize) -> Result<Arc<[Vec3]>, Error> {
        let points = points.iter().map(|point| self.space.point_in("points", *point));
        let points: Arc<[_]> = points.collect::<Result<_, _>>()?;
        if points.len() > most {
            return Err(Error::invalid("points", format!("there are more than the limit of {most}")));
        }
        Ok(points)
    }

    /// Gives an agent the loop of points that its `patrol` node follows. With none, it has no patrol.
    pub fn set_patrol<P: Into<[f32; 3]>>(
        &mut self,
        agent: ActorId,
        points: impl IntoIterator<Item = P>,
    ) -> Result<(), Error> {
        let points = Vec::from_iter(points.into_iter().take(MAX_PATROL + 1).map(Into::into));
        self.note(Input::SetPatrol(agent, Cow::Borrowed(&points)));
        let points = self.take_in_points(&points, MAX_PATROL)?;
        let patrol = &mut self.mover(agent)?.patrol;
        (patrol.points, patrol.version) =
            (Some(points).filter(|points| !points.is_empty()), patrol.version.wrapping_add(1));
        patrol.next = None;
        self.state.wake(Work::Think, agent.slot());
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
        let points = Vec::from_iter(points.into_iter().take(MAX_PATROL + 1).map(Into::into));
        self.note(Input::SetPath(agent, request, Cow::Borrowed(&points)));
        let (points, feet) = (self.take_in_points(&points, MAX_PATROL)?, self.body(agent)?.above_feet(0.0));
        Ok(self.mover(agent)?.take_path(request, &points, feet))
    }

    /// The line of an agent's patrol, for drawing or checking: its points, or for a flyer, many along its spline.
    pub fn patrol(&self, agent: ActorId) -> Result<impl Iterator<Item = [f32; 3]> + '_, Error> {
        let (agent, def) = self.agent(agent)?;
        let (points, flies) = (agent.mover.patrol.points.as_deref().unwrap_or_default(), def.flies());
        let count = if flies { spline::samples(points) } else { points.len() as u32 };
        Ok((0..count)
            .map(move |at| self.space.point_out(if flies { spline::at(points, at) } else { points[at as usize] })))
    }

    /// Whether an agent flies. Its position is then its middle.
    pub fn flies(&self, agent: ActorId) -> Result<bool, Error> {
        Ok(self.actor(agent)?.1.flies())
    }

    /// Changes what an agent can do besides walk, as when it finds a key. `None` goes back to its definition's.
    pub fn set_moves(&mut self, agent: ActorId, moves: Option<Moves>) -> Result<(), Error> {
        self.note(Input::SetMoves(agent, moves));
        let mover = self.mover(agent)?;
        if std::mem::replace(&mut mover.moves, moves) != moves {
            mover.invalidate_path();
        }
        Ok(())
    }

    /// Says that an agent is across the link that a [`LinkReached`](crate::EventKind::LinkReached) named, or that it
    /// could not be taken across. Returns whether it was waiting for that, as it is even if its move has been aborted.
    pub fn finish_link(&mut self, agent: ActorId, success: bool) -> Result<bool, Error> {
        self.note(Input::FinishLink(agent, success));
        let crossing = self.mover(agent)?.crossing.as_mut().filter(|crossing| crossing.result.is_none());
        Ok(crossing.map(|crossing| crossing.result = Some(success)).is_some())
    }

    /// Says whether an agent's feet have left the ground. It asks for no velocity until they are back, and its move's
    /// deadline waits too.
    pub fn set_airborne(&mut self, agent: ActorId, airborne: bool) -> Result<(), Error> {
        self.note(Input::SetAirborne(agent, airborne));
        let mover = self.mover(agent)?;
        if mover.is_airborne != airborne {
            mover.set_airborne(airborne);
            self.state.wake(Work::Move, agent.slot());
            self.state.wake(Work::Think, agent.slot());
        }
        Ok(())
    }

    /// Says that an agent's body has run into something that the navigation does not know of. It then feels its way
    /// round, unless its definition has `adjust-from-walls=#false`. Say so on each tick that it touches.
    pub fn report_wall(&mut self, agent: ActorId, normal: impl Into<[f32; 3]>) -> Result<(), Error> {
        let normal = normal.into();
        self.note(Input::ReportWall(agent, normal));
        let normal = self.space.direction_in("normal", normal)?.flat().try_normalize();
        let now = self.agent(agent)?.0.clock(self.state.tick);
        let mover = self.mover(agent)?;
        normal.into_iter().for_each(|normal| mover.touch_wall(normal, now));
        Ok(())
    }

    /// The corners that an agent has yet to pass, next first.
    pub fn path(&self, agent: ActorId) -> Result<impl Iterator<Item = [f32; 3]> + '_, Error> {
        Ok(self.agent(agent)?.0.mover.path().map(|corner| self.space.point_out(corner.position)))
    }
}
