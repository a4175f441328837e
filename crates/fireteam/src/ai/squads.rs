//! Named groups with a shared enemy and goal.

use super::Ai;
use super::input::Input;
use super::schedule::Work;
use super::state::State;
use super::stimuli::Stimulus;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::host::Squad;

const MAX_SQUADS: usize = 60_000;

impl State {
    /// Frees a squad if it has no members and no goal. The last squad takes its number.
    pub(super) fn free_squad_if_unused(&mut self, at: usize) {
        let squad = &self.squads[at];
        if !squad.members.is_empty() || squad.goal.is_some() {
            return;
        }
        self.squads.swap_remove(at);
        let freed = Some(at as u16);
        let moved = Some(self.squads.len() as u16);

        for member in self.squads.get(at).iter().flat_map(|squad| &squad.members) {
            self.bodies[member.slot()].squad = freed;
        }
        for tip in &mut self.tips {
            if tip.squad == freed {
                tip.squad = None;
            } else if tip.squad == moved {
                tip.squad = freed;
            }
        }
        self.stimuli.retain(|stimulus| !matches!(stimulus, Stimulus::Raised(_, squad) if *squad == freed));
        for stimulus in &mut self.stimuli {
            if let Stimulus::Raised(_, squad) = stimulus
                && *squad == moved
            {
                *squad = freed;
            }
        }
    }
}

impl Ai {
    /// The number of the squad with this name, which is made if there is none.
    fn squad_named(&mut self, name: &str) -> Result<usize, Error> {
        let squads = &mut self.state.squads;
        match squads.iter().position(|squad| squad.name == name) {
            Some(at) => Ok(at),
            None if squads.len() == MAX_SQUADS => {
                Err(Error::invalid("squad", format!("more than the limit of {MAX_SQUADS} have members or a goal")))
            }
            None => {
                squads.push(Squad { name: name.to_owned(), ..Squad::default() });
                Ok(squads.len() - 1)
            }
        }
    }

    /// Puts an actor in a squad, or with `None` in none. Members with a `share` section tell each other of their targets
    /// at any distance. A squad lasts for as long as it has a member or a goal.
    pub fn set_squad(&mut self, actor: ActorId, squad: Option<&str>) -> Result<(), Error> {
        self.note(Input::SetSquad(actor, squad));
        let (slot, new) = (self.writable(actor)?, squad.map(|name| self.squad_named(name)).transpose()?);
        let old = std::mem::replace(&mut self.state.bodies[slot].squad, new.map(|at| at as u16)).map(usize::from);
        if let Some(old) = old {
            self.state.squads[old].members.retain(|member| *member != actor);
        }
        if let Some(new) = new {
            self.state.squads[new].members.push(actor);
        }
        if let Some(old) = old {
            self.state.free_squad_if_unused(old);
        }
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
        self.state.free_squad_if_unused(at);
        Ok(())
    }

    /// Whom a squad is after: the first that a member reported, until that dies or nobody has seen it for a while.
    pub fn squad_enemy(&self, squad: &str) -> Option<ActorId> {
        let (enemy, _) = self.state.squads.iter().find(|known| known.name == squad)?.enemy?;
        self.body(enemy).ok().filter(|body| body.alive).map(|body| body.id)
    }
}
