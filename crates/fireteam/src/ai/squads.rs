//! Named groups with a shared enemy and goal.

use super::Ai;
use super::input::Input;
use super::schedule::Work;
use crate::error::Error;
use crate::host::Squad;
use crate::id::ActorId;

const MAX_SQUADS: usize = 60_000;

impl Ai {
    /// A squad exists from when it is first named.
    fn squad_named(&mut self, name: &str) -> Result<usize, Error> {
        let squads = &mut self.state.squads;
        match squads.iter().position(|squad| squad.name == name) {
            Some(at) => Ok(at),
            None if squads.len() == MAX_SQUADS => {
                Err(Error::invalid("squad", format!("there are more than the limit of {MAX_SQUADS}")))
            }
            None => {
                squads.push(Squad { name: name.to_owned(), ..Squad::default() });
                Ok(squads.len() - 1)
            }
        }
    }

    /// Puts an actor in a squad, or with `None` in none. Members with a `share` section tell each other of their targets
    /// at any distance.
    pub fn set_squad(&mut self, actor: ActorId, squad: Option<&str>) -> Result<(), Error> {
        self.note(Input::SetSquad(actor, squad));
        let (slot, new) = (self.writable(actor)?, squad.map(|name| self.squad_named(name)).transpose()?);
        if let Some(old) = std::mem::replace(&mut self.state.bodies[slot].squad, new.map(|at| at as u16)) {
            self.state.squads[usize::from(old)].members.retain(|member| *member != actor);
        }
        new.into_iter().for_each(|at| self.state.squads[at].members.push(actor));
        Ok(())
    }

    /// Gives a squad the place that its members read with `locate-goal`.
    pub fn set_squad_goal(&mut self, squad: &str, goal: Option<[f32; 3]>) -> Result<(), Error> {
        self.note(Input::SetSquadGoal(squad, goal));
        self.check_between_steps()?;
        let (goal, at) = (goal.map(|goal| self.space.point_in("goal", goal)).transpose()?, self.squad_named(squad)?);
        self.state.squads[at].goal = goal;
        for member in 0..self.state.squads[at].members.len() {
            self.state.wake(Work::Think, self.state.squads[at].members[member].slot());
        }
        Ok(())
    }

    /// Whom a squad is after: the first that a member reported, until that dies or nobody has seen it for a while.
    pub fn squad_enemy(&self, squad: &str) -> Option<ActorId> {
        let (enemy, _) = self.state.squads.iter().find(|known| known.name == squad)?.enemy?;
        self.body(enemy).ok().filter(|body| body.alive).map(|body| body.id)
    }
}
