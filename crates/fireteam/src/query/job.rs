//! Runs a query in rounds of casts.
//!
//! Each candidate's score starts as the best that it could be, and falls as tests are taken. The first round tries the
//! few candidates that look best. Later rounds try more of those that could still win. So most candidates are never
//! cast for.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::allies::Ally;
use super::context::{Asker, QueryContext};
use super::def::Stage;
use super::generate::Site;
use super::request::{Rejections, Tally};
use super::{Answer, Candidate, GeneratorKind, Purpose, QueryDef, Request, Test};
use crate::base::attribute::Operand;
use crate::base::id::{ActorId, Owner};
use crate::base::math::{self, Vec3};
use crate::host::{Cast, Relation, View};
use crate::nav::Pathfinder;
use crate::squad::Spot;

/// How many candidates each round casts for. Larger early rounds waste casts, and smaller ones leave more to the last
/// round.
pub(crate) const ROUNDS: [usize; 3] = [4, 12, usize::MAX];
/// What is added to the score of a candidate that wins whenever it passes. No tolerance reaches across it.
const WIN_BONUS: f32 = 4.0;
/// Stands for the test that rejected a candidate, where the candidate is off the navigation.
const NO_FLOOR: u8 = u8::MAX;
/// Stands for the test that rejected a candidate, where a friend has reserved the spot.
pub(super) const CLAIMED: u8 = u8::MAX - 1;

/// Search buffers for any thread to borrow. Which one a search gets makes no difference to it.
#[derive(Debug, Default)]
#[allow(clippy::vec_box)] // they are large, and go in and out often
pub(crate) struct Pathfinders(Mutex<Vec<Box<Pathfinder>>>);

impl Pathfinders {
    pub(crate) fn lend<T>(&self, work: impl FnOnce(&mut Pathfinder) -> T) -> T {
        let pool = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut pathfinder = pool().pop().unwrap_or_default();
        let result = work(&mut pathfinder);
        pool().push(pathfinder);
        result
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Untried,
    /// The candidate's rays are out, and start at this index among the batch's.
    Cast(u32),
    Passed,
    /// The candidate could not have won, and was left unfinished.
    Skipped,
    /// The test at this index rejected the candidate.
    Rejected(u8),
}

/// A candidate, while its query runs.
#[derive(Clone, Copy, Debug)]
struct Item {
    site: Site,
    /// The order in which the candidate was made.
    number: u16,
    score: f32,
    progress: Progress,
    /// Whether the candidate can no longer win, and is tried only so that it can be shown.
    is_outscored: bool,
}

impl Item {
    fn shown_score(&self) -> f32 {
        (if self.score > WIN_BONUS / 2.0 { self.score - WIN_BONUS } else { self.score }).clamp(0.0, 1.0)
    }
}

/// The tests that one candidate has had, as [`Candidate::tests`] shows them.
type TestLog = Vec<(crate::base::id::Name, f32, Option<f32>)>;

/// One agent's query, during one step.
#[derive(Debug)]
struct Job {
    slot: usize,
    items: Range<usize>,
    allies: Range<usize>,
    /// For each candidate as it was made, the tests so far, if they are to be kept.
    kept: Vec<TestLog>,
    /// If they are, the number of the candidate that was picked, and of each that a friend had claimed.
    pick: Option<u16>,
    rivals: Vec<(u16, ActorId)>,
}

/// The queries of one band of agents, during one step.
#[derive(Debug, Default)]
pub(crate) struct QueryBatch {
    jobs: Vec<Job>,
    items: Vec<Item>,
    allies: Vec<Ally>,
    near: Vec<Vec3>,
    /// This round's rays, which are yet to go out.
    pub(crate) casts: Vec<Cast>,
    /// Whether each of the last round's rays was stopped.
    pub(crate) stopped: Vec<bool>,
}

/// One job, during one call.
struct Work<'a> {
    context: QueryContext<'a>,
    allies: &'a [Ally],
    kept: &'a mut [TestLog],
    pathfinder: &'a mut Pathfinder,
    /// One over the sum of the weights.
    scale: f32,
}

impl<'a> Work<'a> {
    fn new(context: QueryContext<'a>, allies: &'a [Ally], job: &'a mut Job, pathfinder: &'a mut Pathfinder) -> Self {
        let total: f32 = context.query.tests.iter().map(|test| context.weight(test)).sum();
        Self { context, allies, kept: &mut job.kept, pathfinder, scale: if total > 0.0 { 1.0 / total } else { 0.0 } }
    }

    /// Takes the tests of one stage, and says whether the candidate is still in the running.
    fn run_tests(&mut self, stage: Stage, item: &mut Item, mut stopped: &[bool]) -> bool {
        let context = &self.context;
        for (at, test) in context.query.tests.iter().enumerate().filter(|(_, test)| test.measure.stage() == stage) {
            let value = match stage {
                Stage::Cast => context.read_casts(test, item.site.point, self.pathfinder, &mut stopped),
                _ => context.measure(test, item.site, self.allies, self.pathfinder),
            };
            let Some(value) = value else { continue };
            let score = test.score.as_ref().map(|score| context.score(score, value));
            if let Some(score) = score {
                item.score -=
                    (context.best_possible_score(test, item.site.point) - score) * context.weight(test) * self.scale;
            }
            if let Some(kept) = self.kept.get_mut(usize::from(item.number)) {
                kept.push((test.text.clone(), value, score));
            }
            if !context.passes(test, value) {
                item.progress = Progress::Rejected(at as u8);
                return false;
            }
        }
        true
    }

    /// Takes the tests that come before the casts, and asks for the casts if the candidate passes.
    fn send(&mut self, item: &mut Item, casts: &mut Vec<Cast>) -> bool {
        debug_assert_eq!(item.progress, Progress::Untried, "a candidate is cast for once");
        if self.context.is_taken(item.site.point, self.allies) {
            item.progress = Progress::Rejected(CLAIMED);
            return false;
        }
        let passes = self.run_tests(Stage::Look, item, &[]);
        if passes {
            item.progress = Progress::Cast(casts.len() as u32);
            for test in &self.context.query.tests {
                self.context.add_casts(test, item.site.point, self.pathfinder, casts);
            }
        }
        passes
    }

    /// Finishes the candidates that were cast for, and returns the best score so far.
    fn receive(&mut self, items: &mut [Item], stopped: &[bool]) -> f32 {
        let passed = items.iter().filter(|item| item.progress == Progress::Passed && !item.is_outscored);
        let mut best = passed.fold(f32::NEG_INFINITY, |best, item| math::max(best, item.score));
        let mut options = 0;
        for item in items {
            let Progress::Cast(first) = item.progress else { continue };
            if !self.run_tests(Stage::Cast, item, &stopped[first as usize..]) {
                continue;
            }
            // A few more candidates than the best are wanted, in case a friend reserves the best first.
            item.is_outscored |= options >= ROUNDS[0] && !self.could_win(item.score, best);
            if item.is_outscored && self.kept.is_empty() {
                item.progress = Progress::Skipped;
            } else if self.run_tests(Stage::Search, item, &[]) {
                item.progress = Progress::Passed;
                if !item.is_outscored {
                    best = math::max(best, item.score);
                    options += 1;
                }
            }
        }
        best
    }

    fn could_win(&self, score: f32, best: f32) -> bool {
        let tolerance = self.context.query.tolerance;
        score > best || tolerance > 0.0 && score >= best - tolerance
    }
}

impl QueryBatch {
    pub(crate) fn clear(&mut self) {
        self.jobs.clear();
        self.items.clear();
        self.allies.clear();
        self.casts.clear();
    }

    /// Makes the candidates, and the first round's casts.
    pub(crate) fn open(
        &mut self,
        slot: usize,
        query: &QueryDef,
        request: &Request,
        asker: &Asker<'_>,
        pathfinder: &mut Pathfinder,
    ) {
        let context = QueryContext::new(query, request, asker);
        let first = self.items.len();
        let first_ally = self.allies.len();
        let mut add = |site: Site, wins: bool| {
            let progress = if (asker.ground.is_some() || asker.air.is_some()) && site.location.is_none() {
                Progress::Rejected(NO_FLOOR)
            } else {
                Progress::Untried
            };
            self.items.push(Item {
                site,
                number: (self.items.len() - first) as u16,
                score: if wins { 1.0 + WIN_BONUS } else { 1.0 },
                progress,
                is_outscored: false,
            });
        };
        match request.purpose {
            // A query about someone who is not known has no answer.
            _ if query.needs_target && context.anchor(Operand::TARGET).is_none() => {}
            Purpose::Recheck => {
                if let Some(spot) = asker.reserved_spot {
                    add(context.site(spot), false);
                }
            }
            _ => {
                for generator in &query.generators {
                    let wins = matches!(generator.kind, GeneratorKind::Here { wins: true });
                    context.generate(generator, &mut self.near, |site| add(site, wins));
                }
            }
        }
        let items = &mut self.items[first..];
        debug_assert!(items.len() <= query.size() as usize, "a query makes no more candidates than its budget counts");
        context.gather_allies(
            items.iter().filter(|item| item.progress == Progress::Untried).map(|item| item.site.point),
            &mut self.allies,
        );
        let kept = vec![Vec::new(); if asker.keeps_candidates { items.len() } else { 0 }];
        let mut job = Job {
            slot,
            items: first..first + items.len(),
            allies: first_ally..self.allies.len(),
            kept,
            pick: None,
            rivals: Vec::new(),
        };

        let mut work = Work::new(context, &self.allies[first_ally..], &mut job, pathfinder);
        for item in items.iter_mut().filter(|item| item.progress == Progress::Untried) {
            let loss = |test: &Test| {
                (1.0 - work.context.best_possible_score(test, item.site.point)) * work.context.weight(test) * work.scale
            };
            item.score -= query.tests.iter().map(loss).sum::<f32>();
            work.run_tests(Stage::Sort, item, &[]);
        }
        sort(items);
        let mut room = ROUNDS[0];
        for item in items.iter_mut().filter(|item| item.progress == Progress::Untried) {
            room -= usize::from(work.send(item, &mut self.casts));
            if room == 0 {
                break;
            }
        }
        drop(work);
        self.jobs.push(job);
    }

    /// The slots whose jobs have anything to do before the `next` round.
    pub(crate) fn unfinished(&self, next: usize) -> impl Iterator<Item = usize> {
        let is_open = move |job: &Job, item: &Item| match item.progress {
            Progress::Cast(_) => true,
            Progress::Untried => next < ROUNDS.len() && (!item.is_outscored || !job.kept.is_empty()),
            _ => false,
        };
        let jobs =
            self.jobs.iter().filter(move |job| self.items[job.items.clone()].iter().any(|item| is_open(job, item)));
        jobs.map(|job| job.slot)
    }

    /// Takes in a round's answers, and makes the casts of the `next`, if there is one.
    pub(crate) fn go_on(
        &mut self,
        slot: usize,
        next: usize,
        query: &QueryDef,
        request: &Request,
        asker: &Asker<'_>,
        pathfinder: &mut Pathfinder,
    ) {
        let Some(job) = self.jobs.iter_mut().find(|job| job.slot == slot) else { return };
        let items = &mut self.items[job.items.clone()];
        let allies = &self.allies[job.allies.clone()];
        let mut work = Work::new(QueryContext::new(query, request, asker), allies, job, pathfinder);
        let best = work.receive(items, &self.stopped);
        let mut room = ROUNDS.get(next).copied().unwrap_or(0);
        for item in items.iter_mut().filter(|item| item.progress == Progress::Untried) {
            item.is_outscored |= !work.could_win(item.score, best);
            let is_wanted = !item.is_outscored || !work.kept.is_empty() && next + 1 == ROUNDS.len();
            if room > 0 && is_wanted && work.send(item, &mut self.casts) {
                room -= 1;
            }
        }
    }

    pub(crate) fn best_score(&self, slot: usize) -> f32 {
        let items = self.jobs.iter().filter(|job| job.slot == slot).flat_map(|job| &self.items[job.items.clone()]);
        items
            .filter(|item| item.progress == Progress::Passed && !item.is_outscored)
            .fold(0.0, |best, item| math::max(best, item.score))
    }

    /// The job's result. `draw` gives a random number, and `granted` are the slots that have been given a spot since
    /// the candidates were weighed. Returns `None` if those agents have taken all of the job's options.
    pub(crate) fn close(
        &mut self,
        slot: usize,
        query: &QueryDef,
        request: &Request,
        asker: &Asker<'_>,
        granted: &[u32],
        draw: impl FnOnce() -> f32,
    ) -> Option<(Answer, Option<Spot>)> {
        let job = self.jobs.iter_mut().find(|job| job.slot == slot)?;
        let items = &mut self.items[job.items.clone()];
        sort(items);
        if !job.kept.is_empty() {
            let context = QueryContext::new(query, request, asker);
            let claimed = items.iter().filter(|item| item.progress == Progress::Rejected(CLAIMED));
            job.rivals.extend(
                claimed.filter_map(|item| {
                    Some((item.number, context.rival(item.site, &self.allies[job.allies.clone()])?))
                }),
            );
        }
        let mut options: SmallVec<[&Item; 16]> =
            items.iter().filter(|item| item.progress == Progress::Passed && !item.is_outscored).collect();
        let view = asker.view;
        let mut spot = None;
        if let Purpose::Claim(leave) = request.purpose
            && !options.is_empty()
        {
            let context = QueryContext::new(query, request, asker);
            let first = self.allies.len();
            let friends = granted
                .iter()
                .map(|slot| *slot as usize)
                .filter(|slot| view.relation_to(&view.world.bodies[*slot]) == Relation::Friend);
            self.allies.extend(
                friends.filter_map(|slot| {
                    Some(Ally::on(asker.table.by_slot[slot].spot.as_ref()?, &view.world.bodies[slot]))
                }),
            );
            let passed = items.iter().filter(|item| !job.kept.is_empty() && item.progress == Progress::Passed);
            job.rivals.extend(
                passed.filter_map(|item| Some((item.number, context.rival(item.site, &self.allies[first..])?))),
            );
            options.retain(|item| context.suits(item.site, &self.allies[first..]));
            self.allies.truncate(first);
            spot = Some(Spot {
                position: options.first()?.site.point,
                firing: context.firing(),
                leave,
                is_reached: false,
                owner: Owner::Game,
            });
        }
        debug_assert!(options.is_sorted_by(|a, b| a.score.total_cmp(&b.score).is_ge()), "options are best first");
        let near_best = options.iter().take_while(|item| item.score >= options[0].score - query.tolerance).count();
        let pick =
            options.get(if query.tolerance > 0.0 && near_best > 1 { (draw() * near_best as f32) as usize } else { 0 });
        job.pick = pick.map(|item| item.number);
        let answer = Answer {
            query: request.query,
            spot: pick.map(|item| (item.site.point, item.shown_score())),
            time: view.now,
            tally: tally(items),
            is_recheck: request.purpose == Purpose::Recheck,
        };
        Some((answer, spot.zip(pick).map(|(spot, item)| Spot { position: item.site.point, ..spot })))
    }

    /// The job's candidates, best first, if they were to be kept.
    pub(crate) fn take_kept(&mut self, slot: usize, query: &QueryDef, view: &View<'_>) -> Vec<Candidate> {
        let Some(job) = self.jobs.iter_mut().find(|job| job.slot == slot && !job.kept.is_empty()) else {
            return Vec::new();
        };
        let candidate = |item: &Item| {
            let claimed_by = job.rivals.iter().find(|(number, _)| *number == item.number).map(|(_, rival)| *rival);
            Candidate {
                position: view.world.space.point_out(item.site.point),
                score: item.shown_score(),
                tests: std::mem::take(&mut job.kept[usize::from(item.number)]),
                rejection: match item.progress {
                    Progress::Rejected(test) => Some(query.rejection(test).into()),
                    _ => claimed_by.map(|_| query.rejection(CLAIMED).into()),
                },
                claimed_by,
                is_picked: job.pick == Some(item.number),
            }
        };
        let mut candidates: Vec<Candidate> = self.items[job.items.clone()].iter().map(candidate).collect();
        candidates.sort_by_key(|candidate| candidate.rejection.is_some());
        candidates
    }
}

/// Sorts candidates best first. Of equals, the first that was made comes first.
fn sort(items: &mut [Item]) {
    items.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.number.cmp(&b.number)));
}

fn tally(items: &[Item]) -> Tally {
    let candidates = items.len() as u16;
    if items.iter().any(|item| item.progress == Progress::Passed) {
        return Tally { candidates, commonest_rejection: None };
    }
    let mut counts = [0u16; 256];
    for item in items {
        if let Progress::Rejected(test) = item.progress {
            counts[usize::from(test)] += 1;
        }
    }
    let by_test = (0..=u8::MAX).zip(counts).map(|(test, count)| Rejections { test, count });
    Tally { candidates, commonest_rejection: by_test.max_by_key(|rejections| rejections.count) }
}
