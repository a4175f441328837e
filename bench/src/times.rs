//! The times of a fight's ticks.

use std::time::Instant;

use cpu_time::ThreadTime;

use crate::Error;

/// The nanoseconds of each tick of one round: that with the least mean. Every percentile is of ticks that came one after another.
pub(crate) struct Times(Vec<f64>);

impl Times {
    pub(crate) fn new(ticks: usize) -> Self {
        Self(vec![f64::INFINITY; ticks])
    }

    /// Plays a round, by this thread's processor time.
    pub(crate) fn take(&mut self, tick: impl FnMut(usize) -> Result<(), Error>) -> Result<(), Error> {
        let start = ThreadTime::now();
        self.take_by(|| start.elapsed().as_nanos(), tick)
    }

    /// Plays a round in which other threads work too.
    pub(crate) fn take_by_wall(&mut self, tick: impl FnMut(usize) -> Result<(), Error>) -> Result<(), Error> {
        let start = Instant::now();
        self.take_by(|| start.elapsed().as_nanos(), tick)
    }

    fn take_by(
        &mut self,
        clock: impl Fn() -> u128,
        mut tick: impl FnMut(usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut round = Self::new(self.0.len());
        for (number, time) in round.0.iter_mut().enumerate() {
            let start = clock();
            tick(number)?;
            *time = (clock() - start) as f64;
        }
        if round.mean() < self.mean() {
            *self = round;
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
