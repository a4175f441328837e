//! Runs the passes, stops at each batch of casts, and times them if the game has given a clock.

use std::time::Duration;

use super::Engine;
use super::passes::PASSES;
use crate::base::time::Tick;
use crate::host::Hit;
use crate::schedule::Stats;

/// The game's clock, which gives the time since any fixed moment.
pub(crate) type Clock = Box<dyn Fn() -> Duration + Send + Sync>;

/// How far a step has got, and where its time has gone.
#[derive(Default)]
pub(super) struct Progress {
    next_pass: usize,
    clock: Option<Clock>,
    /// By pass. It is empty while there is no clock.
    times: Vec<Duration>,
    /// The time that the step has spent waiting for casts, and when it last began to.
    cast_time: Duration,
    stopped_at: Duration,
}

impl Engine {
    /// Runs a tick up to its first batch of casts, or to its end.
    pub(crate) fn begin_step(&mut self) {
        debug_assert!(!self.is_mid_step());
        self.state.tick = self.state.tick.plus(1).min(Tick(Tick::NEVER.0 - 1));
        self.scratch.events.clear();
        self.scratch.schedule.stats = Stats::default();
        self.scratch.schedule.fit(&self.state.pages);
        let progress = &mut self.scratch.progress;
        progress.next_pass = 0;
        progress.times.fill(Duration::ZERO);
        progress.cast_time = Duration::ZERO;
        self.run_passes();
    }

    /// Takes the answers to a batch, and runs on to the next.
    pub(crate) fn continue_step(&mut self, hits: &[Option<Hit>]) {
        let progress = &mut self.scratch.progress;
        if let Some(clock) = &progress.clock {
            progress.cast_time += clock().saturating_sub(progress.stopped_at);
        }
        self.scratch.schedule.casts.answer(hits);
        self.run_passes();
    }

    fn run_passes(&mut self) {
        let read_clock = |progress: &Progress| progress.clock.as_ref().map(|clock| clock());
        let mut before = read_clock(&self.scratch.progress);
        while let Some(pass) = PASSES.get(self.scratch.progress.next_pass)
            && !self.is_mid_step()
        {
            (pass.run)(self);
            let schedule = &mut self.scratch.schedule;
            schedule.casts.stopped.clear();
            schedule.stats.casts += schedule.casts.asked.len() as u32;

            let progress = &mut self.scratch.progress;
            if let Some((after, before)) = read_clock(progress).zip(before.as_mut()) {
                progress.times[progress.next_pass] = after.saturating_sub(*before);
                progress.stopped_at = after;
                *before = after;
            }
            progress.next_pass += 1;
        }
    }

    pub(crate) fn set_clock(&mut self, clock: Option<Clock>) {
        let progress = &mut self.scratch.progress;
        progress.times = vec![Duration::ZERO; if clock.is_some() { PASSES.len() } else { 0 }];
        progress.cast_time = Duration::ZERO;
        progress.stopped_at = clock.as_ref().map_or(Duration::ZERO, |clock| clock());
        progress.clock = clock;
    }

    /// The last step's time under each name, in order, and then the time that it waited for casts.
    pub(crate) fn profile(&self) -> impl Iterator<Item = (&'static str, Duration)> + '_ {
        let progress = &self.scratch.progress;
        let mut times = progress.times.iter();
        let groups = PASSES[..progress.times.len()].chunk_by(|a, b| a.name == b.name);
        let sums = groups.map(move |passes| (passes[0].name, times.by_ref().take(passes.len()).sum()));
        sums.chain(progress.clock.as_ref().map(|_| ("casts", progress.cast_time)))
    }
}
