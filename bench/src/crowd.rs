//! A thousand walkers in the city's streets, against DetourCrowd.

use cpu_time::ThreadTime;
use fastrand::Rng;
use fireteam::{ActorDef, ActorId, Ai, AiDef, Level, Library, Team};
use glam::Vec3;

use crate::Error;
use crate::city::{self, City, SIDE, Trip};
use crate::race::Outcome;

pub(crate) const AGENTS: usize = 1000;
/// The square metres for each agent.
pub(crate) const SPARSE: f32 = 25.0;
pub(crate) const DENSE: f32 = 2.0;
pub(crate) const TICK: f32 = 1.0 / 60.0;
/// The ticks that are timed. Nobody has arrived by their end, so all are at work throughout.
const TIMED: usize = 330;
/// The ticks after which arrivals are counted.
const PLAYED: usize = 1500;
const ROUNDS: usize = 3;
/// Two who are nearer than this overlap by more than a tenth of their width.
const OVERLAP: f32 = 0.54;

pub(crate) fn race(square_metres_each: f32) -> Result<Outcome, Error> {
    city::with(|city| {
        let (trips, mut best, mut tallies) =
            (trips_over(city, AGENTS, square_metres_each), [f64::INFINITY; 2], [Tally::default(); 2]);
        for round in 0..ROUNDS {
            let (mut ours, mut theirs) = (Walkers::new(city, &trips)?, vec![[0.0; 3]; AGENTS]);
            city.detour().gather(&trips);
            let mut times = [0.0; 2];
            for tick in 0..if round == 0 { PLAYED } else { TIMED } {
                let start = ThreadTime::now();
                ours.step()?;
                let middle = start.elapsed();
                city.detour().step(TICK, &mut theirs);
                if tick < TIMED {
                    times = [times[0] + middle.as_secs_f64(), times[1] + (start.elapsed() - middle).as_secs_f64()];
                }
                if round == 0 {
                    tallies = [tallies[0].with(&ours.positions, &trips), tallies[1].with(&theirs, &trips)];
                }
            }
            best = [0, 1].map(|side| times[side].clamp(0.0, best[side]));
        }
        let line = |name: &str, side: usize| {
            let (micros, Tally { arrived, overlaps }) = (best[side] * 1e6 / (AGENTS * TIMED) as f64, tallies[side]);
            format!(
                "{name}: {micros:.2} µs an agent a tick; {arrived} at their goals after 25 s; at worst {overlaps} pairs overlap"
            )
        };
        let notes = vec![line("fireteam", 0), line("DetourCrowd", 1), order_across(city)?];
        Ok(Outcome {
            peer: "DetourCrowd",
            speedup: best[1] / best[0],
            peer_time: best[1] * 1e9 / (AGENTS * TIMED) as f64,
            notes,
        })
    })
}

pub(crate) fn trips(city: &City, agents: usize) -> Vec<Trip> {
    trips_over(city, agents, SPARSE)
}

/// No two end within a metre of each other. Nor do they start so, or in a dense crowd, touching.
fn trips_over(city: &City, agents: usize, square_metres_each: f32) -> Vec<Trip> {
    let gaps = [if square_metres_each < SPARSE { 0.65 } else { 1.0 }, 1.0];
    let (mut rng, mut trips) = (Rng::with_seed(3), Vec::<Trip>::new());
    while trips.len() < agents {
        let from = city.place((agents as f32 * square_metres_each).sqrt(), &mut rng);
        let trip = [from, city.goal(from, 20.0..40.0, &mut rng)];
        if trips.iter().all(|other| (0..2).all(|end| Vec3::from(other[end]).distance(trip[end].into()) > gaps[end])) {
            trips.push(trip);
        }
    }
    trips
}

/// How long 200 who are sent anywhere in the city at once wait for their paths, at the default budget.
fn order_across(city: &City) -> Result<String, Error> {
    let mut rng = Rng::with_seed(4);
    let mut walkers =
        Walkers::new(city, &Vec::from_iter((0..200).map(|_| [(); 2].map(|()| city.place(SIDE, &mut rng)))))?;
    while walkers.ai.tick() == 0 || walkers.ai.stats().paths_deferred > 0 {
        walkers.step()?;
    }
    let served =
        walkers.agents.iter().filter(|agent| walkers.ai.path(**agent).is_ok_and(|path| path.count() > 0)).count();
    Ok(format!(
        "of 200 sent across the city at once, {served} have a path after {:.2} s",
        walkers.ai.tick() as f32 * TICK
    ))
}

/// The whole of a game's work for its walkers: their trees, their paths, and passing positions and velocities.
pub(crate) struct Walkers {
    pub(crate) ai: Ai,
    level: Level,
    agents: Vec<ActorId>,
    positions: Vec<[f32; 3]>,
}

impl Walkers {
    pub(crate) fn new(city: &City, trips: &[Trip]) -> Result<Self, Error> {
        let (mut ai, mut agents) = (Ai::new(Library::builder().presets().build()?, AiDef::default()), Vec::new());
        ai.set_navigation(city.navigation.clone())?;
        for [from, to] in trips {
            let agent = ai.add_agent("walker", ActorDef::new(Team(0)).at(*from))?;
            ai.set_key(agent, "goal", *to)?;
            agents.push(agent);
        }
        Ok(Self { ai, level: Level::default(), agents, positions: trips.iter().map(|[from, _]| *from).collect() })
    }

    pub(crate) fn step(&mut self) -> Result<(), Error> {
        self.ai.step(&mut self.level);
        for (agent, position) in self.agents.iter().zip(&mut self.positions) {
            *position = (Vec3::from(*position) + Vec3::from(self.ai.velocity(*agent)?) * TICK).into();
            self.ai.set_position(*agent, *position)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    arrived: usize,

    overlaps: usize,
}

impl Tally {
    fn with(self, positions: &[[f32; 3]], trips: &[Trip]) -> Self {
        let distance = |a: &[f32; 3], b: &[f32; 3]| Vec3::from(*a).distance((*b).into());
        let mut sorted = positions.to_vec();
        sorted.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let pairs = sorted
            .iter()
            .enumerate()
            .flat_map(|(at, a)| sorted[at + 1..].iter().take_while(|b| b[0] - a[0] < OVERLAP).map(move |b| (a, b)));
        Self {
            arrived: positions.iter().zip(trips).filter(|(position, [_, goal])| distance(position, goal) < 1.0).count(),
            overlaps: self.overlaps.max(pairs.filter(|(a, b)| distance(a, b) < OVERLAP).count()),
        }
    }
}
