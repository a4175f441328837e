//! Stepping, and what the last step did.

use std::time::Duration;

use super::recorder::Recorder;
use super::{Ai, Command};
use crate::base::error::Error;
use crate::host::{Cast, Event, Hit, Host};
use crate::schedule::{Budget, Stats};

/// How far a step has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum StepStatus {
    /// Answer [`Ai::casts`], and hand the hits to [`Ai::continue_step`].
    NeedsHits,
    /// The step is over, and its events are ready.
    Done,
}

impl Ai {
    /// Runs one tick, asking `host` for its casts. If a step is already waiting for hits, this finishes that one.
    pub fn step(&mut self, host: &mut (impl Host + ?Sized)) {
        let mut status = self.begin_step().unwrap_or(StepStatus::NeedsHits);
        let mut hits = std::mem::take(&mut self.hits);
        while status == StepStatus::NeedsHits {
            hits.clear();
            hits.resize(self.casts().len(), None);
            host.cast_batch(self.casts(), &mut hits);
            status = self.take_hits(&hits);
        }
        self.hits = hits;
    }

    /// Runs a tick up to its first batch of casts, for a game that cannot be called back.
    ///
    /// Until the step is [done](StepStatus::Done), calls that change the AI are refused.
    ///
    /// ```
    /// # use fireteam::{Ai, AiDef, Level, Library, StepStatus};
    /// # let (mut ai, physics) = (Ai::new(Library::builder().build()?, AiDef::default()), Level::default());
    /// let mut status = ai.begin_step()?;
    /// while status == StepStatus::NeedsHits {
    ///     let hits: Vec<_> = ai.casts().iter().map(|cast| physics.cast(cast)).collect();
    ///     status = ai.continue_step(&hits)?;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn begin_step(&mut self) -> Result<StepStatus, Error> {
        self.command(Command::BeginStep)?.begin_step();
        Ok(self.status())
    }

    /// The batch that the step is waiting on. It is empty between steps.
    pub fn casts(&self) -> &[Cast] {
        &self.engine().scratch.schedule.casts.asked
    }

    /// Hands back a hit or `None` for each of [`casts`](Self::casts), in order, and runs on to the next batch.
    pub fn continue_step(&mut self, hits: &[Option<Hit>]) -> Result<StepStatus, Error> {
        match self.casts().len() {
            0 => Err(Error::NoStep),
            casts if casts != hits.len() => Err(Error::invalid("hits", format!("{} answer {casts} casts", hits.len()))),
            _ => Ok(self.take_hits(hits)),
        }
    }

    fn take_hits(&mut self, hits: &[Option<Hit>]) -> StepStatus {
        self.with_recorder(|recorder, engine| recorder.record_hits(hits, engine));
        self.engine_for_bulk_change().continue_step(hits);
        self.status()
    }

    fn status(&mut self) -> StepStatus {
        if self.engine().is_mid_step() {
            return StepStatus::NeedsHits;
        }
        self.with_recorder(Recorder::record_end_of_step);
        StepStatus::Done
    }

    /// How many steps it has begun.
    pub fn tick(&self) -> u64 {
        self.engine().state.tick.0.into()
    }

    /// What happened in the last step.
    pub fn events(&self) -> &[Event] {
        &self.engine().scratch.events
    }

    /// How much work the last step did.
    pub fn stats(&self) -> Stats {
        self.engine().scratch.schedule.stats
    }

    /// Changes the budget from the next step on.
    pub fn set_budget(&mut self, budget: Budget) -> Result<(), Error> {
        self.command(Command::SetBudget(budget))?.state.budget = budget;
        Ok(())
    }

    /// Times each step's passes with the game's clock, for [`profile`](Self::profile). The clock gives the time since any fixed
    /// moment. It changes no result.
    ///
    /// ```
    /// # let mut ai = fireteam::Ai::new(fireteam::Library::builder().build()?, fireteam::AiDef::default());
    /// let start = std::time::Instant::now();
    /// ai.start_profiling(move || start.elapsed());
    /// ai.step(&mut fireteam::Level::default());
    /// for (pass, time) in ai.profile() {
    ///     println!("{pass}: {time:?}");
    /// }
    /// # Ok::<(), fireteam::LoadError>(())
    /// ```
    pub fn start_profiling(&mut self, clock: impl Fn() -> Duration + Send + Sync + 'static) {
        self.set_clock(Some(Box::new(clock)));
    }

    /// Stops reading the game's clock.
    pub fn stop_profiling(&mut self) {
        self.set_clock(None);
    }

    /// Where the last step's time went: each pass in order, and then `casts`, which is the time that it waited for the game's
    /// physics. It is empty unless it is [profiling](Self::start_profiling). The names may change.
    pub fn profile(&self) -> impl Iterator<Item = (&'static str, Duration)> + '_ {
        self.engine().profile()
    }
}
