//! What the guard and the trooper cost on a real level, against the rifleman there.

use std::path::Path;
use std::sync::Arc;

use fireteam::nav::{BakeDef, Navigation, Traveller};
use fireteam::{ActorDef, ActorId, Ai, AiDef, ImportDef, Level, Library, Mesh, Team, Value};
use glam::Vec3;

use crate::Error;
use crate::crowd::TICK;
use crate::race::Outcome;
use crate::times::Times;

const AGENTS: usize = 200;
const SQUAD: usize = 4;
/// The first ticks, in which everyone begins at once, are not timed.
const WARM_UP: usize = 120;
const TICKS: usize = 1800;
const ROUNDS: usize = 5;
const TICKS_PER_NOISE: usize = 6;
const SEARCHING_SQUADS: usize = 5;
/// A place on the main floor of the level.
const START: [f32; 3] = [0.0, 10.0, -25.0];

struct Dungeon {
    mesh: Mesh,
    navigation: Arc<Navigation>,
}

struct Run {
    ai: Ai,
    level: Level,
    bodies: Vec<(ActorId, Vec3)>,
}

impl Dungeon {
    fn load(data: &Path) -> Result<Self, Error> {
        let mesh = Mesh::load(data.join("levels/dungeon.obj"), ImportDef::default())?;
        let navigation = Arc::new(Navigation::bake(&mesh, &BakeDef::default())?);
        Ok(Self { mesh, navigation })
    }

    fn place(&self, near: [f32; 3], radius: f32, seed: usize) -> Result<[f32; 3], Error> {
        Ok(self
            .navigation
            .random_point(&Traveller::default(), near, radius, seed as u64)?
            .ok_or("the level has no floor there")?)
    }

    /// Squads of a preset all over the level, in one team or in two.
    fn fill(&self, preset: &str, teams: usize) -> Result<Run, Error> {
        let mut ai = Ai::new(Library::builder().presets().build()?, AiDef::default());
        ai.set_navigation(self.navigation.clone())?;
        let mut bodies = Vec::new();
        for number in 0..AGENTS {
            let squad = number / SQUAD;
            let place = self.place(self.place(START, 1000.0, squad)?, 4.0, number)?;
            let def = ActorDef::new(Team((squad % teams) as u16))
                .at(place)
                .facing(Vec3::from(START).with_y(place[1]) - Vec3::from(place));
            let agent = ai.add_agent(preset, def)?;
            ai.set_squad(agent, Some(&squad.to_string()))?;
            bodies.push((agent, place.into()));
        }
        Ok(Run { ai, level: Level::new(&self.mesh), bodies })
    }

    /// Times the steps of a preset's run. `game` is what the game does before each.
    fn time(
        &self,
        preset: &str,
        teams: usize,
        times: &mut Times,
        mut game: impl FnMut(&mut Run, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut run = self.fill(preset, teams)?;
        let mut step = |tick: usize| {
            game(&mut run, tick)?;
            run.ai.step(&mut run.level);
            for (agent, position) in &mut run.bodies {
                *position += Vec3::from(run.ai.velocity(*agent)?) * TICK;
                run.ai.set_position(*agent, *position)?;
            }
            Ok::<(), Error>(())
        };
        (0..WARM_UP).try_for_each(&mut step)?;
        times.take(|tick| step(WARM_UP + tick))
    }

    /// A preset against fighting riflemen, turn and turn about.
    fn race(
        &self,
        preset: &str,
        teams: usize,
        mut game: impl FnMut(&mut Run, usize) -> Result<(), Error>,
    ) -> Result<Outcome, Error> {
        let [mut ours, mut theirs] = [(); 2].map(|()| Times::new(TICKS));
        for _ in 0..ROUNDS {
            self.time("rifleman", 2, &mut theirs, |_, _| Ok(()))?;
            self.time(preset, teams, &mut ours, &mut game)?;
        }
        let worst = ours.percentile(100) / ours.mean();
        let notes =
            vec![format!("{preset}: {ours}, which is {worst:.1} times the mean"), format!("rifleman: {theirs}")];
        Ok(Outcome {
            peer: "as many fighting riflemen",
            speedup: theirs.mean() / ours.mean(),
            peer_time: theirs.mean(),
            notes,
        })
    }
}

/// Guards who hear ten noises a second, while five of their squads search.
pub(crate) fn stealth(data: &Path) -> Result<Outcome, Error> {
    let dungeon = Dungeon::load(data)?;
    let noises = (0..(WARM_UP + TICKS) / TICKS_PER_NOISE).map(|number| dungeon.place(START, 1000.0, AGENTS + number));
    let noises = noises.collect::<Result<Vec<_>, _>>()?;
    dungeon.race("guard", 1, |run, tick| {
        if tick % TICKS_PER_NOISE == 0 {
            run.ai.report_noise(noises[tick / TICKS_PER_NOISE], 1.0, None)?;
        }
        // Each searcher is given a lead again whenever it has given up.
        let searcher = tick % (SEARCHING_SQUADS * SQUAD);
        let (guard, _) = run.bodies[searcher];
        if run.ai.key(guard, "lead")? == Value::Position(None) {
            run.ai.set_key(guard, "lead", run.bodies[searcher / SQUAD * SQUAD].1.to_array())?;
        }
        Ok(())
    })
}

pub(crate) fn trooper(data: &Path) -> Result<Outcome, Error> {
    Dungeon::load(data)?.race("trooper", 2, |_, _| Ok(()))
}
