//! Riflemen in two mixed teams in the city, where nobody dies.

use std::time::Instant;

use fireteam::{ActorDef, ActorId, Ai, AiDef, Budget, EventKind, Level, Library, Team};
use glam::Vec3;

use crate::Error;
use crate::city::{City, Trip};
use crate::crowd::{AGENTS, TICK};

/// They begin all at once, and settle within these ticks. Those are timed too.
pub(crate) const TICKS: usize = 600;

pub(crate) struct Fight {
    pub(crate) ai: Ai,
    level: Level,
    pub(crate) bodies: Vec<(ActorId, Vec3)>,
    pub(crate) shots: usize,
    /// For queries and for paths: how many were served, and how many steps were waited in all.
    queues: [[u32; 2]; 2],
}

/// The default for each thousand agents, so that none waits longer in a larger fight.
pub(crate) fn budget(agents: usize) -> Budget {
    let share = |for_a_thousand: usize| (for_a_thousand * agents.max(AGENTS) / AGENTS) as u32;
    Budget::default().candidates(share(1200)).path_nodes(share(4000))
}

impl Fight {
    pub(crate) fn new(city: &City, trips: &[Trip]) -> Result<Self, Error> {
        let mut ai = Ai::new(Library::builder().presets().build()?, AiDef::default().budget(budget(trips.len())));
        ai.set_navigation(city.navigation.clone())?;
        let mut fight = Self { ai, level: Level::new(&city.mesh), bodies: Vec::new(), shots: 0, queues: [[0; 2]; 2] };
        fight.add(trips)?;
        Ok(fight)
    }

    pub(crate) fn add(&mut self, trips: &[Trip]) -> Result<(), Error> {
        for ([from, to], number) in trips.iter().map(|trip| trip.map(Vec3::from)).zip(0..) {
            let def = ActorDef::new(Team(number % 2)).at(from).facing(to - from);
            self.bodies.push((self.ai.add_agent("rifleman", def)?, from));
        }
        Ok(())
    }

    /// What the budget has cost in delay.
    pub(crate) fn waits(&self) -> String {
        let [query, path] = self.queues.map(|[served, waited]| waited as f32 * TICK * 1e3 / served.max(1) as f32);
        format!("on average a query waits {query:.0} ms for its turn, and a path {path:.0} ms")
    }

    /// The whole step with its casts, and the game's calls.
    pub(crate) fn step(&mut self) -> Result<(), Error> {
        self.ai.step(&mut self.level);
        self.shots += self.ai.events().iter().filter(|event| matches!(event.kind, EventKind::Fired(_))).count();
        let stats = self.ai.stats();
        for (sum, count) in self.queues.as_flattened_mut().iter_mut().zip([
            stats.queries,
            stats.queries_deferred,
            stats.paths,
            stats.paths_deferred,
        ]) {
            *sum += count;
        }
        for (agent, position) in &mut self.bodies {
            *position += Vec3::from(self.ai.velocity(*agent)?) * TICK;
            self.ai.set_position(*agent, *position)?;
        }
        Ok(())
    }
}

/// Each tick's least time over several rounds of one fight, in nanoseconds by the wall's clock.
pub(crate) struct Times(Vec<f64>);

impl Times {
    pub(crate) fn new(ticks: usize) -> Self {
        Self(vec![f64::INFINITY; ticks])
    }

    pub(crate) fn take(&mut self, mut tick: impl FnMut(usize) -> Result<(), Error>) -> Result<(), Error> {
        for (number, least) in self.0.iter_mut().enumerate() {
            let start = Instant::now();
            tick(number)?;
            *least = (start.elapsed().as_nanos() as f64).clamp(0.0, *least);
        }
        Ok(())
    }

    pub(crate) fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() * percent / 100).min(sorted.len() - 1)]
    }
}

impl std::fmt::Display for Times {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [mean, p99, worst] = [self.mean(), self.percentile(99), self.percentile(100)].map(|time| time / 1e6);
        write!(
            f,
            "a step takes {mean:.2} ms on average, {p99:.2} ms at p99 ({:.1}x) and {worst:.2} ms at worst",
            p99 / mean
        )
    }
}
