//! Serves the agents' requests to spawn others.

use fireteam::{Error, Request};

use crate::scene::Spawn;
use crate::{Happening, Tally, World};

/// How many agents can be spawned in one run. It stops a brain that spawns its own kind without end.
pub(crate) const MAX_SUMMONED: usize = 2000;

impl World<'_> {
    /// Adds an agent to the team and the squad of the character who has asked, and tells it of that one's target.
    pub(crate) fn summon(&mut self, by: usize, request: &Request) -> Result<(), Error> {
        let Request::Spawn { definition, position, facing, target, .. } = request else { return Ok(()) };
        let who = self.characters.len();
        let number = who - self.scene.spawns.len() + 1;
        if number > MAX_SUMMONED {
            let refusal = format!("more than the limit of {MAX_SUMMONED} have been spawned");
            self.happenings.push(Happening::SpawnRefused { by, refusal });
            return Ok(());
        }
        let summoner = &self.characters[by];
        let mut name = format!("{definition}#{number}");
        while self.characters.iter().any(|other| other.name == name) {
            name.push('#');
        }
        let squad = self.ai.squad(summoner.actor)?.map(str::to_owned);
        let team = (self.ai.team(summoner.actor)?, summoner.team.as_str());
        let spawn = Spawn::summoned(name, definition, team, (*position).into(), (*facing).into());
        let newcomer = spawn.add_to(who, &mut self.ai)?;
        self.ai.set_squad(newcomer.actor, squad.as_deref())?;
        if let Some(target) = *target {
            self.ai.reveal(newcomer.actor, target)?;
        }
        self.characters.push(newcomer);
        self.tallies.by_character.push(Tally::default());
        self.happenings.push(Happening::Spawned { who, by });
        Ok(())
    }
}
