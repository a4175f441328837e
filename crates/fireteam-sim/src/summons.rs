//! Adds agents in play, at another's request or by an order.

use fireteam::{ActorId, Error, Request, Team};
use glam::Vec3;

use crate::scene::Spawn;
use crate::{Happening, Tally, World};

/// How many agents can be spawned in one run. It stops a brain that spawns its own kind without end.
pub(crate) const MAX_SUMMONED: usize = 2000;

impl World<'_> {
    /// Adds an agent to the team and the squad of the character who has asked, and tells it of that one's target.
    pub(crate) fn summon(&mut self, by: usize, request: &Request) -> Result<(), Error> {
        let Request::Spawn { definition, position, facing, target, .. } = request else { return Ok(()) };
        let summoner = &self.characters[by];
        let squad = self.ai.squad(summoner.actor)?.map(str::to_owned);
        let team = summoner.team.clone();
        let newcomer =
            self.add_agent(definition, &team, squad.as_deref(), [(*position).into(), (*facing).into()], Some(by))?;
        newcomer.zip(*target).map_or(Ok(()), |(newcomer, target)| self.ai.reveal(newcomer, target))
    }

    /// Adds an agent that faces the nearest player. It is in a squad with the others who are added so to its team.
    pub(crate) fn place(&mut self, definition: &str, team: &str, at: Vec3) -> Result<(), Error> {
        let players = self.characters.iter().filter(|character| character.is_player);
        let offsets = players.map(|player| (Vec3::from(player.position) - at).with_y(0.0));
        let facing =
            offsets.min_by_key(|offset| offset.length().to_bits()).and_then(Vec3::try_normalize).unwrap_or(Vec3::NEG_Z);
        self.add_agent(definition, team, Some(&format!("{team} newcomers")), [at, facing], None).map(drop)
    }

    /// The team of this name, which may be a new one.
    pub(crate) fn team_named(&mut self, name: &str) -> Team {
        let next = Team(self.teams.len() as u16);
        *self.teams.entry(name.to_owned()).or_insert(next)
    }

    /// Returns the newcomer, unless there are too many. `by` is the index of the character who has asked, if one has.
    fn add_agent(
        &mut self,
        definition: &str,
        team: &str,
        squad: Option<&str>,
        [at, facing]: [Vec3; 2],
        by: Option<usize>,
    ) -> Result<Option<ActorId>, Error> {
        let who = self.characters.len();
        let number = who - self.scene.spawns.len() + 1;
        if number > MAX_SUMMONED {
            let refusal = format!("more than the limit of {MAX_SUMMONED} have been spawned");
            self.happenings.push(Happening::SpawnRefused { by: by.unwrap_or(0), refusal });
            return Ok(None);
        }
        let mut name = format!("{definition}#{number}");
        while self.characters.iter().any(|other| other.name == name) {
            name.push('#');
        }
        let spawn = Spawn::summoned(name, definition, (self.team_named(team), team), at, facing);
        let newcomer = spawn.add_to(who, &mut self.ai)?;
        let actor = newcomer.actor;
        self.ai.set_squad(actor, squad)?;
        self.characters.push(newcomer);
        self.tallies.by_character.push(Tally::default());
        self.happenings.push(Happening::Spawned { who, by: by.unwrap_or(who) });
        Ok(Some(actor))
    }
}
