//! Plays a recording again, and checks it on every tick.

use fireteam_kdl::{Format, LoadError};

use super::{Recording, unit_hashes};
use crate::BEHAVIOUR_VERSION;
use crate::api::{Ai, AiDef, Command};
use crate::base::id::ActorId;
use crate::collision::Mesh;
use crate::host::{Event, Hit, Report};
use crate::library::LibraryBuilder;
use crate::nav::Navigation;
use crate::persist;
use crate::tactics::{Battle, BattleDef, Map, Step};
use crate::trace::{Trace, TraceFull};

/// Why a recording cannot be played again, or no further. Its [`events`](Recording::events) can still be read.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// It was made with this other [`BEHAVIOUR_VERSION`].
    #[error("it was made with behaviour version {0}, and this is {BEHAVIOUR_VERSION}")]
    OtherBehaviour(u32),
    /// Its definitions do not compile, as when they use Rust nodes that the builder lacks.
    #[error("its definitions need something that is not here:\n{0}")]
    Definitions(LoadError),
    /// It was made between two releases, by a build with this behaviour version but another layout of the state.
    #[error("it was made by another build of fireteam")]
    OtherBuild,
    /// Its commands cannot be read, or are refused.
    #[error("{}", Format::DAMAGED)]
    Damaged,
    /// The fight did not go as it was recorded.
    #[error("it first differs from what was recorded on tick {tick}")]
    #[non_exhaustive]
    Diverged {
        /// The first on which it differs.
        tick: u64,
        /// The first who differs, unless it is something shared.
        actor: Option<ActorId>,
    },
}

/// A recording that is being played again.
#[derive(Debug)]
pub struct Replay<'a> {
    recording: &'a Recording,
    nodes: LibraryBuilder,
    rest: &'a [u8],
    /// In a battle, it has nobody in it.
    ai: Ai,
    battle: Option<Battle>,
    /// How many steps the battle has played, and the last.
    battle_steps: u64,
    last_step: Option<Step>,
    /// What is left of each actor's health, and the whole, as the game has recorded them.
    healths: std::collections::BTreeMap<ActorId, (f32, f32)>,
}

impl Recording {
    /// Sets up the fight as it was at the start. `nodes` gives the game's Rust nodes, and `battle` its rules, if it has any.
    pub fn replay(&self, nodes: LibraryBuilder, battle: BattleDef) -> Result<Replay<'_>, ReplayError> {
        if self.0.behaviour != BEHAVIOUR_VERSION {
            return Err(ReplayError::OtherBehaviour(self.0.behaviour));
        }
        let mut replay = self.empty_replay(nodes, battle)?;
        loop {
            let command = replay.next_command()?.ok_or(ReplayError::Damaged)?;
            let is_start = matches!(command, Command::Restore(_));
            replay.apply(command)?;
            if is_start {
                return Ok(replay);
            }
        }
    }

    /// The fight as it was at the start, whatever version recorded it. It has no ticks to play, but its AI or its battle can be
    /// looked at, or saved and played on. As for a save, with another behaviour version every brain restarts.
    pub fn start(&self, nodes: LibraryBuilder, battle: BattleDef) -> Result<Replay<'_>, ReplayError> {
        match self.replay(nodes.clone(), battle.clone()) {
            Err(ReplayError::OtherBehaviour(_) | ReplayError::OtherBuild) => {}
            result => return result.map(|replay| Replay { rest: &[], ..replay }),
        }
        let mut replay = self.empty_replay(nodes, battle)?;
        let mut command = replay.next_command()?;
        if let Some(Command::SetNavigation(whole)) = command {
            // The save has the changes to it, in a form that any release can read.
            let (navigation, _) = Navigation::bake_from_recording(whole).ok_or(ReplayError::Damaged)?;
            replay.ai.set_navigation(navigation).map_err(|_| ReplayError::Damaged)?;
            command = replay.next_command()?;
        }
        let Some(Command::Restore(save)) = command else { return Err(ReplayError::Damaged) };
        replay.load(save).ok_or(ReplayError::Damaged)?;
        Ok(Replay { rest: &[], ..replay })
    }

    fn empty_replay(&self, nodes: LibraryBuilder, battle: BattleDef) -> Result<Replay<'_>, ReplayError> {
        let contents = &self.0;
        let library = nodes.rebuild(&contents.sources).map_err(ReplayError::Definitions)?;
        let map =
            contents.map.as_ref().map(|rows| Map::parse(rows.lines())).transpose().map_err(|_| ReplayError::Damaged)?;
        let battle = map.map(|map| Battle::new(library.clone(), map, battle));
        let ai = Ai::new(library, AiDef::default().space(contents.space).tick_rate(contents.tick_rate));
        Ok(Replay {
            recording: self,
            nodes,
            rest: &contents.tape.commands,
            ai,
            battle,
            battle_steps: 0,
            last_step: None,
            healths: Default::default(),
        })
    }
}

impl<'a> Replay<'a> {
    /// Plays one tick, and says whether there was one.
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        while let Some(command) = self.next_command()? {
            if self.apply(command)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The AI as it is now. In a battle, it has nobody in it.
    pub fn ai(&self) -> &Ai {
        &self.ai
    }

    /// The battle, if it is one.
    pub fn battle(&self) -> Option<&Battle> {
        self.battle.as_ref()
    }

    /// The AI's tick, or how many steps the battle has played.
    pub fn tick(&self) -> u64 {
        self.ai.tick() + self.battle_steps
    }

    /// The hash of the AI's state, or of the battle's.
    pub fn state_hash(&self) -> u64 {
        self.battle.as_ref().map_or_else(|| self.ai.state_hash(), Battle::state_hash)
    }

    /// What happened in the last tick.
    pub fn reports(&self) -> impl Iterator<Item = Report> + '_ {
        let step = self.battle.as_ref().zip(self.last_step.as_ref()).and_then(|(battle, step)| battle.report(step));
        step.into_iter().chain(self.ai.events().iter().map(Event::report)).chain(self.game_reports())
    }

    /// The events that the game recorded after the last step, and before it began the next.
    fn game_reports(&self) -> impl Iterator<Item = Report> + '_ {
        let mut rest = if self.battle.is_none() { self.rest } else { &[] };
        let commands = std::iter::from_fn(move || {
            let (command, after) = postcard::take_from_bytes::<Command<'_>>(rest).ok()?;
            rest = after;
            Some(command)
        });
        commands.take_while(|command| !matches!(command, Command::BeginStep)).filter_map(|command| match command {
            Command::RecordReport(report) => Some(report.into_owned()),
            _ => None,
        })
    }

    /// A trace with the recording's names and level, and no tick yet.
    pub fn trace(&self, title: &str) -> Trace {
        let contents = &self.recording.0;
        let mut trace = Trace::new(title, contents.space, contents.tick_rate);
        contents.names.iter().for_each(|(actor, name)| trace.set_name(*actor, name));
        contents.teams.iter().for_each(|(team, name)| trace.set_team_name(*team, name));
        let level = Mesh::from_triangles(contents.level.clone()).filter(|level| level.triangles().len() > 0);
        if let Some(level) = level.or_else(|| self.ai.navigation().map(Navigation::triangles)) {
            trace.set_level(&level);
        }
        trace
    }

    /// Adds this tick to a trace. It has the candidates of those agents that were keeping them when they were recorded.
    pub fn capture(&self, trace: &mut Trace) -> Result<(), TraceFull> {
        match &self.battle {
            Some(battle) => trace.capture_battle(battle, self.last_step.as_ref()),
            None => {
                trace.capture_as_it_is(&self.ai)?;
                self.game_reports().for_each(|report| trace.add_report(&report));
                for (actor, (health, full)) in self.healths.iter().filter(|(actor, _)| self.ai.team(**actor).is_ok()) {
                    trace.add_health(*actor, *health, *full);
                }
                if let Some(navigation) = self.ai.navigation() {
                    trace.follow_level(navigation);
                }
                Ok(())
            }
        }
    }

    fn next_command(&mut self) -> Result<Option<Command<'a>>, ReplayError> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (command, rest) = postcard::take_from_bytes(self.rest).map_err(|_| ReplayError::Damaged)?;
        self.rest = rest;
        Ok(Some(command))
    }

    /// Returns whether that ended a tick.
    fn apply(&mut self, command: Command<'_>) -> Result<bool, ReplayError> {
        if let Command::RecordHealth(actor, health, full) = command {
            self.healths.insert(actor, (health, full));
        }
        let ai = &mut self.ai;
        // A call that was refused when it was recorded is refused again.
        let Err(command) = command.call(ai) else { return Ok(false) };
        let done = match command {
            Command::BeginStep => ai.begin_step().ok().map(drop),
            Command::Hits(bits) => {
                // Casts that differ are not answered as they were, but the step is finished so that the hashes can say who.
                let hit = |at: usize| (bits.get(at / 8)? >> (at % 8) & 1 != 0).then(|| Hit::new(0.0, [0.0; 3]));
                _ = ai.continue_step(&Vec::from_iter((0..ai.casts().len()).map(hit)));
                Some(())
            }
            Command::StepDone(hash, actors) => return self.finish(hash, &actors).map(|()| true),
            Command::SetNavigation(whole) => {
                _ = ai.set_navigation(read_navigation(whole)?);
                Some(())
            }
            Command::ChangeNavigation(change) => {
                let change = postcard::from_bytes(change).ok();
                let changed = ai.navigation().zip(change).and_then(|(own, change)| own.with_change(change));
                changed.map(|navigation| ai.swap_navigation(Some(navigation)))
            }
            Command::SwapNavigation(whole) => {
                let navigation = whole.map(read_navigation);
                ai.swap_navigation(navigation.transpose()?);
                Some(())
            }
            Command::Restore(save) if persist::is_from_another_build(save) => return Err(ReplayError::OtherBuild),
            Command::Restore(save) if self.battle.is_none() => ai.restore_saved(save),
            Command::Load(save, changed) if self.battle.is_none() => {
                let changed = std::collections::BTreeMap::from_iter(changed);
                ai.load_mapped("", save, |old| changed.get(&old).copied().unwrap_or(Some(old))).ok().map(drop)
            }
            Command::Restore(save) | Command::Load(save, _) => self.load(save),
            Command::Reload(sources) => {
                ai.reload(self.nodes.rebuild(&sources).map_err(ReplayError::Definitions)?).ok().map(drop)
            }
            _ => unreachable!("a row of the table has been called"),
        };
        done.map(|()| false).ok_or(ReplayError::Damaged)
    }

    fn load(&mut self, save: &[u8]) -> Option<()> {
        match &mut self.battle {
            Some(battle) => battle.load("", save).ok(),
            None => self.ai.load("", save).ok().map(drop),
        }
    }

    fn finish(&mut self, hash: u64, actors: &[u16]) -> Result<(), ReplayError> {
        match &mut self.battle {
            Some(battle) => {
                self.battle_steps += 1;
                self.last_step = Some(battle.step());
            }
            None if self.ai.casts().is_empty() => {}
            None => self.ai.step(&mut |_: &_| None),
        }
        if self.state_hash() == hash {
            return Ok(());
        }
        let own = self.battle.iter().flat_map(unit_hashes).chain(self.ai.actor_hashes());
        let actor = own.zip(actors).find(|((_, own), recorded)| own != *recorded).map(|((actor, _), _)| actor);
        Err(ReplayError::Diverged { tick: self.tick(), actor })
    }
}

/// Any build can read the bake in a recording, but only one with the same layout can read the image after it.
fn read_navigation(bytes: &[u8]) -> Result<Navigation, ReplayError> {
    let (bake, image) = Navigation::bake_from_recording(bytes).ok_or(ReplayError::Damaged)?;
    postcard::from_bytes(image).ok().and_then(|image| bake.with_image(image)).ok_or(ReplayError::OtherBuild)
}
