//! `fireteam run --profile`: where the AI's time went.

use std::fmt;
use std::time::{Duration, Instant};

use fireteam::Ai;
use fireteam_sim::World;

#[derive(Default)]
struct Timing {
    name: &'static str,
    total: Duration,
    /// In one step.
    worst: Duration,
}

impl Timing {
    fn add(&mut self, time: Duration) {
        self.total += time;
        self.worst = self.worst.max(time);
    }
}

pub(crate) struct Profile {
    passes: Vec<Timing>,
    whole: Timing,
    steps: u32,
}

impl Profile {
    pub(crate) fn start(world: &mut World<'_>) -> Result<Self, String> {
        if world.battle().is_some() {
            return Err("--profile: a turn-based scene has no passes to time".into());
        }
        let start = Instant::now();
        world.start_profiling(move || start.elapsed());
        Ok(Self { passes: Vec::new(), whole: Timing { name: "step", ..Timing::default() }, steps: 0 })
    }

    /// Takes in the last step.
    pub(crate) fn add_step(&mut self, ai: &Ai) {
        if self.passes.is_empty() {
            self.passes = ai.profile().map(|(name, _)| Timing { name, ..Timing::default() }).collect();
        }
        for (pass, (_, time)) in self.passes.iter_mut().zip(ai.profile()) {
            pass.add(time);
        }
        self.whole.add(ai.profile().map(|(_, time)| time).sum());
        self.steps += 1;
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let microseconds = |time: Duration| time.as_secs_f64() * 1e6;
        let whole = self.whole.total.max(Duration::from_nanos(1));
        writeln!(f, "\n  {:12}{:>10}{:>10}{:>7}", "pass", "mean µs", "worst µs", "share")?;
        for Timing { name, total, worst } in self.passes.iter().chain([&self.whole]) {
            let mean = microseconds(*total / self.steps.max(1));
            let share = 100.0 * total.div_duration_f64(whole);
            writeln!(f, "  {name:12}{mean:10.1}{:10.1}{share:6.0}%", microseconds(*worst))?;
        }
        Ok(())
    }
}
