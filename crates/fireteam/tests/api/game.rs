//! A small game for the tests to play.

use fireteam::{ActorDef, ActorId, Ai, AiDef, Event, EventKind, Level, Library, Mesh, Shot, Team};
use glam::Vec3;
use proptest::test_runner::{Config, RngSeed};

pub(crate) const RED: Team = Team(0);
pub(crate) const BLUE: Team = Team(1);

/// The seed of the property tests: `FIRETEAM_SEED`, or else 1.
pub(crate) fn seed() -> u64 {
    std::env::var("FIRETEAM_SEED").map_or(1, |seed| seed.parse().expect("FIRETEAM_SEED is a whole number"))
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(seed()), failure_persistence: None, ..Config::default() }
}

pub(crate) fn library(kdl: &str) -> Library {
    Library::builder().presets().source("test.kdl", kdl).build().unwrap()
}

pub(crate) fn walls(boxes: &[([f32; 3], [f32; 3])]) -> Level {
    let mut mesh = Mesh::new();
    boxes.iter().for_each(|(min, max)| mesh.add_box(*min, *max, Mesh::DEFAULT_LAYER).unwrap());
    Level::new(&mesh)
}

#[cfg(feature = "import")]
pub(crate) fn data(file: &str) -> std::path::PathBuf {
    std::path::Path::new(&std::env::var_os("FIRETEAM_DATA").expect("FIRETEAM_DATA names the test data")).join(file)
}

pub(crate) fn degrees(a: impl Into<Vec3>, b: impl Into<Vec3>) -> f32 {
    let (a, b) = (a.into(), b.into());
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// One agent, `me`, at the origin and facing -Z.
pub(crate) struct Game {
    pub(crate) ai: Ai,
    pub(crate) me: ActorId,
    pub(crate) level: Level,
    /// Its events so far, with their ticks.
    pub(crate) log: Vec<(u64, EventKind)>,
}

impl Game {
    /// `kdl` defines the agent `me`.
    pub(crate) fn new(kdl: &str) -> Self {
        Self::with(library(kdl), ActorDef::new(RED))
    }

    pub(crate) fn with(library: Library, def: ActorDef) -> Self {
        let mut ai = Ai::new(library, AiDef::default());
        let me = ai.add_agent("me", def).unwrap();
        Self { ai, me, level: Level::default(), log: Vec::new() }
    }

    pub(crate) fn enemy(&mut self, at: [f32; 3]) -> ActorId {
        self.ai.add_actor(ActorDef::new(BLUE).at(at)).unwrap()
    }

    /// Steps, and returns the events of those ticks in short form.
    pub(crate) fn run(&mut self, ticks: u32) -> String {
        let first = self.log.len();
        for _ in 0..ticks {
            self.ai.step(&mut self.level);
            let own = self.ai.events().iter().filter(|event| event.actor == self.me);
            self.log.extend(own.map(|Event { kind, .. }| (self.ai.tick(), kind.clone())));
        }
        self.ai.validate().unwrap();
        self.log[first..].iter().map(|(_, kind)| brief(kind)).collect::<Vec<_>>().join(" ")
    }

    /// The ticks of the events with this short form.
    pub(crate) fn ticks(&self, what: &str) -> Vec<u64> {
        self.log.iter().filter(|(_, kind)| brief(kind) == what).map(|(tick, _)| *tick).collect()
    }

    pub(crate) fn shots(&self) -> Vec<&Shot> {
        self.log
            .iter()
            .filter_map(|(_, kind)| if let EventKind::Fired(shot) = kind { Some(shot) } else { None })
            .collect()
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<fireteam::Value>) {
        self.ai.set_key(self.me, key, value).unwrap();
    }

    pub(crate) fn number(&self, name: &str) -> f32 {
        self.ai.number(self.me, name).unwrap()
    }

    pub(crate) fn contacts(&self) -> Vec<fireteam::Contact> {
        self.ai.contacts(self.me).unwrap().collect()
    }

    pub(crate) fn intent(&self) -> fireteam::Intent {
        self.ai.intent(self.me).unwrap()
    }

    pub(crate) fn target(&self) -> Option<ActorId> {
        self.ai.target(self.me).unwrap()
    }

    pub(crate) fn explain(&self) -> String {
        self.ai.explain(self.me).unwrap().to_string()
    }
}

/// `+a` and `-a` enter and leave a state, and `!a` aborts it. A cue is its name.
pub(crate) fn brief(kind: &EventKind) -> String {
    match kind {
        EventKind::StateEntered { state, .. } => format!("+{state}"),
        EventKind::StateExited { state, aborted, .. } => format!("{}{state}", if *aborted { "!" } else { "-" }),
        EventKind::Cue { name, .. } => name.to_string(),
        EventKind::ActionStarted(action) => format!("start:{}", action.name()),
        EventKind::AbilityEnded { cancelled: true, .. } => "AbilityCancelled".into(),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    }
}
