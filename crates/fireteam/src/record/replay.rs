//! Plays a recording again, and checks it on every tick.

use std::fmt;

use fireteam_kdl::{Format, LoadError};

use super::{Recording, unit_hashes};
use crate::ai::input::Input;
use crate::nav::Navigation;
use crate::tactics::{Battle, BattleDef, Map, Step};
use crate::trace::{Trace, TraceFull};
use crate::{ActorId, Ai, AiDef, BEHAVIOUR_VERSION, Event, Hit, LibraryBuilder, Mesh, Report};

/// Why a recording cannot be played again, or no further. Its [`events`](Recording::events) can still be read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ReplayError {
    /// It was made with this other [`BEHAVIOUR_VERSION`].
    OtherBehaviour(u32),
    /// Its definitions do not compile, as when they use Rust nodes that the builder lacks.
    Definitions(LoadError),
    /// It makes no sense.
    Damaged,
    /// The fight did not go as it was recorded.
    #[non_exhaustive]
    Diverged {
        /// The first on which it differs.
        tick: u64,
        /// The first who differs, unless it is something shared.
        actor: Option<ActorId>,
    },
}

impl fmt::Display for ReplayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherBehaviour(version) => {
                write!(f, "it was made with behaviour version {version}, and this is {BEHAVIOUR_VERSION}")
            }
            Self::Definitions(error) => write!(f, "its definitions need something that is not here:\n{error}"),
            Self::Damaged => f.write_str(Format::DAMAGED),
            Self::Diverged { tick, .. } => write!(f, "it first differs from what was recorded on tick {tick}"),
        }
    }
}

impl std::error::Error for ReplayError {}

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
    steps: (u64, Option<Step>),
}

impl Recording {
    /// Sets up the fight as it was at the start. `nodes` gives the game's Rust nodes, and `battle` its rules, if it has any.
    pub fn replay(&self, nodes: LibraryBuilder, battle: BattleDef) -> Result<Replay<'_>, ReplayError> {
        let contents = &self.0;
        if contents.behaviour != BEHAVIOUR_VERSION {
            return Err(ReplayError::OtherBehaviour(contents.behaviour));
        }
        let library = nodes.rebuild(&contents.texts).map_err(ReplayError::Definitions)?;
        let map =
            contents.map.as_ref().map(|rows| Map::parse(rows.lines())).transpose().map_err(|_| ReplayError::Damaged)?;
        let battle = map.map(|map| Battle::new(library.clone(), map, battle));
        let ai = Ai::new(library, AiDef::default().space(contents.space).tick_rate(contents.tick_rate));
        let mut replay = Replay { recording: self, nodes, rest: &contents.tape.inputs, ai, battle, steps: (0, None) };
        loop {
            let input = replay.next_input()?.ok_or(ReplayError::Damaged)?;
            let is_start = matches!(input, Input::Load(_) | Input::Restore(_));
            replay.apply(input)?;
            if is_start {
                return Ok(replay);
            }
        }
    }
}

impl<'a> Replay<'a> {
    /// Plays one tick, and says whether there was one.
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        while let Some(input) = self.next_input()? {
            if self.apply(input)? {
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
        self.ai.tick() + self.steps.0
    }

    /// The hash of the AI's state, or of the battle's.
    pub fn state_hash(&self) -> u64 {
        self.battle.as_ref().map_or_else(|| self.ai.state_hash(), Battle::state_hash)
    }

    /// What happened in the last tick.
    pub fn reports(&self) -> impl Iterator<Item = Report> + '_ {
        let step = self.battle.as_ref().zip(self.steps.1.as_ref()).and_then(|(battle, step)| battle.report(step));
        step.into_iter().chain(self.ai.events().iter().map(Event::report))
    }

    /// A trace with the recording's names and level, and no tick yet.
    pub fn trace(&self, title: &str) -> Trace {
        let contents = &self.recording.0;
        let mut trace = Trace::new(title, contents.space, contents.tick_rate);
        contents.names.iter().for_each(|(actor, name)| trace.set_name(*actor, name));
        contents.teams.iter().for_each(|(team, name)| trace.set_team_name(*team, name));
        let level = Mesh::from_triangles(contents.level.clone()).filter(|level| level.triangles().len() > 0);
        level.or_else(|| self.ai.navigation().map(Navigation::level)).iter().for_each(|level| trace.set_level(level));
        trace
    }

    /// Adds this tick to a trace. It has the candidates of those agents that were keeping them when they were recorded.
    pub fn capture(&self, trace: &mut Trace) -> Result<(), TraceFull> {
        match &self.battle {
            Some(battle) => trace.capture_battle(battle, self.steps.1.as_ref()),
            None => trace.capture_as_it_is(&self.ai),
        }
    }

    fn next_input(&mut self) -> Result<Option<Input<'a>>, ReplayError> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (input, rest) = postcard::take_from_bytes(self.rest).map_err(|_| ReplayError::Damaged)?;
        self.rest = rest;
        Ok(Some(input))
    }

    /// Returns whether that ended a tick.
    fn apply(&mut self, input: Input<'_>) -> Result<bool, ReplayError> {
        let ai = &mut self.ai;
        let done = match input.call(ai) {
            Some(Input::Begin) => ai.begin_step().ok().map(drop),
            // Casts that differ are not answered as they were, but the step is finished so that the hashes can say who.
            Some(Input::Hits(bits)) => {
                let hit = |at: usize| (bits.get(at / 8)? >> (at % 8) & 1 != 0).then(|| Hit::new(0.0, [0.0; 3]));
                _ = ai.continue_step(&Vec::from_iter((0..ai.casts().len()).map(hit)));
                Some(())
            }
            Some(Input::Done(hash, actors)) => return self.finish(hash, &actors).map(|()| true),
            Some(Input::Navigation(whole)) => {
                Navigation::from_whole(whole).map(|navigation| _ = ai.set_navigation(navigation))
            }
            Some(Input::NavigationChange(change)) => {
                let change = postcard::from_bytes(change).ok();
                let changed = ai.navigation().zip(change).and_then(|(own, change)| own.with_change(change));
                changed.map(|navigation| ai.swap_navigation(Some(navigation)))
            }
            Some(Input::NavigationSwap(whole)) => {
                let navigation = whole.map(|whole| Navigation::from_whole(whole).ok_or(ReplayError::Damaged));
                ai.swap_navigation(navigation.transpose()?);
                Some(())
            }
            Some(Input::Restore(save)) => ai.restore_saved(save).ok(),
            Some(Input::Load(save)) => match &mut self.battle {
                Some(battle) => battle.load("", save).ok(),
                None => ai.load("", save).ok().map(drop),
            },
            Some(Input::Reload(texts)) => {
                ai.reload(self.nodes.rebuild(&texts).map_err(ReplayError::Definitions)?).ok().map(drop)
            }
            _ => Some(()),
        };
        done.map(|()| false).ok_or(ReplayError::Damaged)
    }

    fn finish(&mut self, hash: u64, actors: &[u16]) -> Result<(), ReplayError> {
        match &mut self.battle {
            Some(battle) => self.steps = (self.steps.0 + 1, Some(battle.step())),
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

#[test]
fn a_recording_of_another_behaviour_still_has_its_events() {
    let mut ai = Ai::new(crate::Library::builder().presets().build().unwrap(), AiDef::default());
    ai.add_agent("turret", crate::ActorDef::new(crate::Team(0))).unwrap();
    ai.start_recording().unwrap();
    ai.step(&mut crate::Level::default());
    let mut recording = ai.stop_recording().unwrap();
    (recording.0.behaviour, recording.0.tape.inputs) = (0, vec![255; 9]);
    let recording = Recording::from_bytes("", &recording.to_bytes()).unwrap();
    assert!(matches!(
        recording.replay(crate::Library::builder(), BattleDef::default()),
        Err(ReplayError::OtherBehaviour(0))
    ));
    assert!(recording.events().any(|(tick, report)| tick == 1 && report.kind == "state-entered"));
}
