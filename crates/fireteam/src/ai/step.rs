//! The step, as a list of passes.

use super::claims::Place;
use super::hearing::Hearing;
use super::input::Input;
use super::looks::Looks;
use super::pass::Outbox;
use super::schedule::{self, LANES, Work};
use super::stimuli::Stimulus;
use super::travel::Travel;
use super::turns::{think, upkeep};
use super::{Ai, Stats, warm};
use crate::base::error::Error;
use crate::behavior::BrainEvent;
use crate::host::{Audience, Cast, Event, EventKind, Grid, Hit, Host};
use crate::query::{Pathfinders, ROUNDS};

use crate::base::time::Tick;

/// With more changes of side than this in a step, everyone looks, which is quicker than finding who is near each.
const MANY_CHANGES: usize = 32;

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

/// Which batch of casts a step has got to.
#[derive(Clone, Copy, Debug, Default)]
enum Phase {
    #[default]
    StraightSounds,
    BentSounds,
    FirstLook,
    SecondLook,
    /// Of the position queries.
    Round(usize),
    Shots,
}

/// Buffers that are kept only to save allocating them. Dropping them between steps changes no later result.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub(super) grid: Grid,
    pub(super) grid_is_current: bool,
    /// For each page, the lanes that are in the present pass.
    pub(super) chosen: Vec<u64>,
    /// The same for those whose position queries run in this step.
    pub(super) askers: Vec<u64>,
    pub(super) outboxes: Vec<Outbox>,
    phase: Phase,
    pub(super) casts: Vec<Cast>,
    pub(super) hearing: Hearing,
    pub(super) looks: Looks,
    pub(super) spots: Grid,
    pub(super) spots_are_current: bool,
    pub(super) pathfinders: Pathfinders,
    /// Queries to answer, each as its rank and its slot, and the slots that have been granted a spot.
    pub(super) bids: (Vec<(u32, u32)>, Vec<u32>),
    pub(super) line: Vec<Place>,
    pub(super) dealing: super::tickets::Dealing,
    pub(super) travel: Travel,
    pub(super) listeners: Vec<u32>,
    hits: Vec<Option<Hit>>,
    pub(super) events: Vec<Event>,
    pub(super) stats: Stats,
}

impl Scratch {
    /// Forgets all that it holds, but keeps the buffers.
    pub(super) fn reset(&mut self) {
        (self.grid_is_current, self.spots_are_current) = (false, false);
        self.travel.filters = None;
        self.casts.clear();
        self.outboxes.iter_mut().for_each(Outbox::clear);
        self.events.clear();
        self.stats = Stats::default();
    }
}

impl Ai {
    /// Runs one tick, asking `host` for its casts. If a step is already waiting for hits, this finishes that one.
    pub fn step(&mut self, host: &mut (impl Host + ?Sized)) {
        let mut status = self.begin_step().unwrap_or(StepStatus::NeedsHits);
        let mut hits = std::mem::take(&mut self.scratch.hits);
        while status == StepStatus::NeedsHits {
            hits.clear();
            hits.resize(self.casts().len(), None);
            host.cast_batch(self.casts(), &mut hits);
            status = self.take_hits(&hits);
        }
        self.scratch.hits = hits;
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
        self.check_between_steps()?;
        self.note(Input::Begin);
        self.state.tick = self.state.tick.plus(1).min(Tick(Tick::NEVER.0 - 1));
        self.scratch.events.clear();
        self.scratch.stats = Stats::default();
        self.make_outboxes();

        if !std::mem::replace(&mut self.scratch.grid_is_current, true) {
            self.scratch.grid.index(&self.state.bodies);
        }
        self.update_navigation();
        self.deliver_errands();
        self.spread_changes();
        self.choose(Work::Upkeep);
        self.pass::<warm::Looking>(upkeep);
        self.copy_stakes();
        self.review_claims();
        self.free_removed();
        self.deliver_tips();
        self.deliver_stimuli();
        self.cast_sounds(false);
        self.scratch.phase = Phase::StraightSounds;
        Ok(self.go_on())
    }

    /// The batch that the step is waiting on. It is empty between steps.
    pub fn casts(&self) -> &[Cast] {
        &self.scratch.casts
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
        self.note_hits(hits);
        match self.scratch.phase {
            Phase::StraightSounds | Phase::BentSounds => self.answer_sounds(hits),
            Phase::FirstLook | Phase::SecondLook => self.answer_looks(hits),
            Phase::Round(_) => self.answer_queries(hits),
            Phase::Shots => self.answer_shots(hits),
        }
        self.scratch.casts.clear();
        self.go_on()
    }

    /// Runs up to the next batch that has anything in it.
    fn go_on(&mut self) -> StepStatus {
        while self.scratch.casts.is_empty() {
            self.scratch.phase = match self.scratch.phase {
                Phase::StraightSounds => {
                    self.cast_sounds(true);
                    Phase::BentSounds
                }
                Phase::BentSounds => {
                    self.finish_sounds();
                    self.start_looks();
                    Phase::FirstLook
                }
                Phase::FirstLook => {
                    self.make_batch(true);
                    Phase::SecondLook
                }
                Phase::SecondLook => {
                    self.finish_looks();
                    self.choose_thinkers();
                    self.pass::<warm::Thinking>(think);
                    self.copy_stakes();
                    self.start_queries();
                    Phase::Round(0)
                }
                Phase::Round(round) if round < ROUNDS.len() => {
                    self.continue_queries(round + 1);
                    Phase::Round(round + 1)
                }
                Phase::Round(_) => {
                    self.finish_queries();
                    self.deal_permits();
                    self.deal_tickets();
                    self.work_devices();
                    self.serve_paths();
                    self.move_agents();
                    self.start_shots();
                    Phase::Shots
                }
                Phase::Shots => {
                    self.finish_shots();
                    self.publish();
                    self.note_done();
                    return StepStatus::Done;
                }
            };
        }
        StepStatus::NeedsHits
    }

    /// Wakes those who may be affected by a death, or by a change of team, tag or relation.
    fn spread_changes(&mut self) {
        let (state, library) = (&mut self.state, &self.library.0);
        let changes = &mut state.changes;
        state.has_lapses |= changes.deaths;
        self.scratch.spots_are_current &= changes.sides.is_empty();
        let everyone = std::mem::take(&mut changes.relations) || changes.sides.len() > MANY_CHANGES;
        if !(std::mem::take(&mut changes.deaths) || everyone || !changes.sides.is_empty()) {
            return;
        }
        for (page, bodies) in state.pages.iter_mut().zip(state.bodies.chunks(LANES)) {
            for (lane, (agent, body)) in page.agents.iter().zip(bodies).enumerate() {
                if !agent.memory.records().is_empty() || agent.target().is_some() {
                    page.timers.wake(Work::Upkeep, lane);
                }
                let Some(sight) = &library.agents[usize::from(agent.def)].senses.sight else { continue };
                let within = |slot: &u32| {
                    let distance = state.bodies[*slot as usize].position.distance(body.position);
                    [sight.radius, sight.lose_radius].iter().any(|radius| distance <= agent.attributes.numbers[*radius])
                };
                if everyone || changes.sides.iter().any(within) {
                    page.timers.wake(Work::Look, lane);
                }
            }
        }
        changes.sides.clear();
    }

    fn free_removed(&mut self) {
        while let Some(slot) = self.state.changes.removed.pop() {
            let (timers, lane) = self.state.timers(slot as usize);
            for work in Work::ALL {
                timers.set(work, lane, Tick::NEVER);
            }
            self.state.avoidance_states[slot as usize] = Default::default();
            // A slot that has run out of generations is never used again.
            if self.state.bodies[slot as usize].id.generation < u32::MAX {
                self.state.free.push(slot);
            }
        }
    }

    fn choose_thinkers(&mut self) {
        let due = self.choose(Work::Think);
        let dropped =
            schedule::ration(&mut self.scratch.chosen, self.state.next_think, self.state.budget.thinks, |_| 1);
        self.state.next_think = dropped.unwrap_or(self.state.next_think);
        let thinks = schedule::count(&self.scratch.chosen);
        (self.scratch.stats.thinks, self.scratch.stats.thinks_deferred) = (thinks, due - thinks);
    }

    /// Gathers the outboxes, in order.
    pub(super) fn publish(&mut self) {
        self.copy_stakes();
        for outbox in &mut self.scratch.outboxes {
            outbox.changed.drain(..).for_each(|slot| self.state.publish(slot as usize, &self.library.0));
            for event in &outbox.events {
                if let EventKind::Fired(shot) = &event.kind {
                    let position = self.state.bodies[event.actor.slot()].position;
                    self.state.stimuli.push(Stimulus::Noise {
                        position,
                        loudness: shot.loudness,
                        source: Some(event.actor),
                    });
                } else if let EventKind::Raised { event: name, audience } = &event.kind {
                    let (body, events) = (&self.state.bodies[event.actor.slot()], &self.library.0.arsenal.events);
                    let squad = match audience {
                        Audience::Everyone => None,
                        Audience::Squad if body.squad.is_some() => body.squad,
                        _ => continue,
                    };
                    let event = events.iter().position(|known| known == name).unwrap_or(0) as u16;
                    self.state.stimuli.push(Stimulus::Raised(
                        BrainEvent { event, who: Some(body.id), place: Some(body.position), ..BrainEvent::default() },
                        squad,
                    ));
                }
            }
            self.state.tips.append(&mut outbox.tips);
            self.scratch.events.append(&mut outbox.events);
            self.scratch.stats.contacts_crowded_out += std::mem::take(&mut outbox.crowded_out);
        }
    }
}
