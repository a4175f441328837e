//! Flat levels to walk on, and a game that moves bodies exactly as it is asked.

use fireteam::nav::{BakeDef, Goal, Navigation, Path, Pathfinder, Traveller};
use fireteam::{ActorDef, ActorId, Ai, AiDef, EventKind, Level, Mesh, MoveDef, MoveResult};
use glam::Vec3;

use crate::game::{RED, library};

pub(crate) type Solid = ([f32; 3], [f32; 3]);

/// A wall 3 m high between two corners, seen from above.
pub(crate) fn wall(x: [f32; 2], z: [f32; 2]) -> Solid {
    ([x[0], 0.0, z[0]], [x[1], 3.0, z[1]])
}

/// A wall along Z across the whole yard, with a door of this width at the origin.
pub(crate) fn doorway(width: f32, depth: f32) -> [Solid; 2] {
    [[-12.0, -width / 2.0], [width / 2.0, 12.0]].map(|z| wall([-depth / 2.0, depth / 2.0], z))
}

/// A floor 24 m square, with these on it.
pub(crate) fn yard(solids: &[Solid]) -> Mesh {
    let mut mesh = Mesh::new();
    [([-12.0, -1.0, -12.0], [12.0, 0.0, 12.0])]
        .iter()
        .chain(solids)
        .for_each(|(min, max)| mesh.add_box(*min, *max, 1).unwrap());
    mesh
}

pub(crate) fn bake(solids: &[Solid]) -> Navigation {
    Navigation::bake(&yard(solids), &BakeDef::default()).unwrap()
}

pub(crate) fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

pub(crate) fn find(navigation: &Navigation, traveller: &Traveller, from: Vec3, goal: &Goal) -> Path {
    Pathfinder::new().find(navigation, traveller, from, goal).unwrap().clone()
}

/// From one side of the yard to the other.
pub(crate) fn across(navigation: &Navigation, traveller: &Traveller) -> Path {
    find(navigation, traveller, at(-8.0, 0.0), &Goal::point(at(8.0, 0.0)))
}

pub(crate) struct Yard {
    pub(crate) ai: Ai,
    pub(crate) level: Level,
    pub(crate) agents: Vec<ActorId>,
    pub(crate) events: Vec<(ActorId, EventKind)>,
    /// The least distance that there has been between two agents.
    pub(crate) closest: f32,
    pub(crate) tick_rate: u32,
}

impl Yard {
    /// The library also has `legs`, which has no brain.
    pub(crate) fn new(kdl: &str, navigation: Navigation) -> Self {
        Self::at_rate(kdl, navigation, 60)
    }

    pub(crate) fn at_rate(kdl: &str, navigation: Navigation, tick_rate: u32) -> Self {
        let library = library(&format!("agent legs {{ move {{ can jump crouch }} }}\n{kdl}"));
        let mut ai = Ai::new(library, AiDef::default().tick_rate(tick_rate));
        ai.set_navigation(navigation).unwrap();
        Self { ai, level: Level::default(), agents: Vec::new(), events: Vec::new(), closest: f32::INFINITY, tick_rate }
    }

    pub(crate) fn add(&mut self, definition: &str, position: Vec3) -> ActorId {
        let agent = self.ai.add_agent(definition, ActorDef::new(RED).at(position)).unwrap();
        self.agents.push(agent);
        agent
    }

    pub(crate) fn send(&mut self, from: Vec3, to: Vec3) -> ActorId {
        let agent = self.add("legs", from);
        assert!(self.ai.move_to(agent, MoveDef::to(to)).unwrap());
        agent
    }

    pub(crate) fn walker(&mut self, from: Vec3, goal: Vec3) -> ActorId {
        let agent = self.add("walker", from);
        self.ai.set_key(agent, "goal", goal.to_array()).unwrap();
        agent
    }

    pub(crate) fn position(&self, agent: ActorId) -> Vec3 {
        let rise = if self.ai.flies(agent).unwrap() { self.ai.size(agent).unwrap().1 / 2.0 } else { 0.0 };
        Vec3::from(self.ai.feet(agent).unwrap()) + Vec3::Y * rise
    }

    pub(crate) fn time(&self) -> f32 {
        self.ai.tick() as f32 / self.tick_rate as f32
    }

    /// One tick. `physics` takes where a body is and where it asks to be, and says where it ends.
    pub(crate) fn step_with(&mut self, physics: impl Fn(Vec3, Vec3) -> Vec3) {
        self.ai.step(&mut self.level);
        self.events.extend(self.ai.events().iter().map(|event| (event.actor, event.kind.clone())));
        for &agent in &self.agents {
            let (from, velocity) = (self.position(agent), Vec3::from(self.ai.intent(agent).unwrap().velocity));
            self.ai.set_position(agent, physics(from, from + velocity / self.tick_rate as f32)).unwrap();
        }
        let places: Vec<Vec3> = self.agents.iter().map(|agent| self.position(*agent)).collect();
        for (at, place) in places.iter().enumerate() {
            self.closest = places[..at].iter().fold(self.closest, |least, other| least.min(other.distance(*place)));
        }
    }

    pub(crate) fn run(&mut self, seconds: f32) {
        (0..(seconds * self.tick_rate as f32).round() as u32).for_each(|_| self.step_with(|_, to| to));
    }

    /// Runs until something is so, which must be within this many seconds, and returns how long that took.
    #[track_caller]
    pub(crate) fn until(&mut self, seconds: f32, mut done: impl FnMut(&mut Self) -> bool) -> f32 {
        let start = self.time();
        while !done(self) {
            let account = || {
                self.agents.iter().take(3).map(|agent| self.ai.explain(*agent).unwrap().to_string()).collect::<Vec<_>>()
            };
            assert!(
                self.time() - start < seconds,
                "{}\n{:?}",
                account().join("\n"),
                self.events.iter().rev().take(4).collect::<Vec<_>>()
            );
            self.step_with(|_, to| to);
        }
        self.time() - start
    }

    /// How each of an agent's moves has ended.
    pub(crate) fn results(&self, agent: ActorId) -> Vec<MoveResult> {
        let own = self.events.iter().filter(|(actor, _)| *actor == agent);
        own.filter_map(|(_, kind)| if let EventKind::MoveEnded { result, .. } = kind { Some(*result) } else { None })
            .collect()
    }

    /// Runs until an agent's move ends.
    #[track_caller]
    pub(crate) fn finish(&mut self, agent: ActorId, seconds: f32) -> MoveResult {
        let before = self.results(agent).len();
        self.until(seconds, |yard| yard.results(agent).len() > before);
        self.results(agent)[before]
    }
}

/// The real levels that can be walked, each with its name.
#[cfg(feature = "import")]
pub(crate) fn real_levels() -> impl Iterator<Item = (String, Mesh)> {
    let list = std::fs::read(crate::game::data("levels.json")).unwrap();
    let list: Vec<serde_json::Value> = serde_json::from_slice(&list).unwrap();
    list.into_iter().filter(|level| level["use"].as_array().is_some_and(|uses| uses.contains(&"walk".into()))).map(
        |level| {
            let file = level["file"].as_str().unwrap();
            let import = fireteam::ImportDef::default().scale(level["scale"].as_f64().unwrap_or(1.0) as f32);
            (file.to_owned(), Mesh::load(crate::game::data(file), import).unwrap())
        },
    )
}

/// Points on the first body's mesh, spread evenly over its area.
pub(crate) fn floor_points(navigation: &Navigation, count: usize, dice: &mut fastrand::Rng) -> Vec<Vec3> {
    let mut total = 0.0;
    let mut triangles = Vec::new();
    for corners in navigation.polygons(&Traveller::default()).unwrap() {
        for pair in corners[1..].windows(2) {
            let [a, b, c] = [corners[0], pair[0], pair[1]].map(Vec3::from);
            total += (b - a).cross(c - a).y.abs();
            triangles.push((total, [a, b, c]));
        }
    }
    let draw = |_| {
        let area = dice.f32() * total;
        let (_, [a, b, c]) = triangles[triangles.partition_point(|(sum, _)| *sum < area)];
        let out = dice.f32().sqrt();
        a + (b - a) * out + (c - b) * out * dice.f32()
    };
    (0..count).map(draw).collect()
}
