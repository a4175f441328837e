//! Runs a query in rounds of casts.
//!
//! Each candidate's score starts as the best that it could be, and falls as tests are taken. The first round tries the
//! few that look best. Later ones try more of those that could still win. So most are never cast for.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::def::Stage;
use super::generate::Site;
use super::measure::{Ally, Setting};
use super::{Answer, Candidate, Pattern, Places, Purpose, QueryDef, Request, Subject, Test};
use crate::base::attribute::Operand;
use crate::base::id::Owner;
use crate::base::math::{self, Vec3};
use crate::combat::Loadout;
use crate::host::{Cast, Relation, View};
use crate::nav::{Air, Ground, Pathfinder};
use crate::perception::Memory;
use crate::squad::{ReservationTable, Spot};

/// How many candidates each round casts for.
pub(crate) const ROUNDS: [usize; 3] = [4, 12, usize::MAX];
/// What is added to the score of a candidate that wins whenever it passes. No tolerance reaches across it.
const WIN: f32 = 4.0;
/// In the place of the test that rejected a candidate.
const NO_FLOOR: u8 = u8::MAX;
pub(super) const CLAIMED: u8 = u8::MAX - 1;

/// What a query needs of the agent that asks, and of the world.
pub(crate) struct Asker<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) memory: &'a Memory,
    pub(crate) loadout: Loadout<'a>,
    pub(crate) ground: Option<&'a Ground<'a>>,
    pub(crate) air: Option<Air<'a>>,
    /// Its feet, or its middle if it flies.
    pub(crate) origin: Vec3,
    pub(crate) table: ReservationTable<'a>,
    pub(crate) places: &'a Places,
    /// The heights of its muzzle and its head when it stands, and the layers that stop its sight.
    pub(crate) muzzle: f32,
    pub(crate) standing: f32,
    pub(crate) layers: u32,
    /// Its tuning and its keys, by name.
    pub(crate) number: &'a dyn Fn(&str) -> f32,
    pub(crate) key: &'a dyn Fn(&str) -> Option<Subject>,
    pub(crate) held: Option<Vec3>,
    pub(crate) keeps_candidates: bool,
}

/// Search buffers for any thread to borrow. Which one a search gets makes no difference to it.
#[derive(Debug, Default)]
#[allow(clippy::vec_box)] // they are large, and go in and out often
pub(crate) struct Pathfinders(Mutex<Vec<Box<Pathfinder>>>);

impl Pathfinders {
    pub(crate) fn lend<T>(&self, work: impl FnOnce(&mut Pathfinder) -> T) -> T {
        let shelf = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut pathfinder = shelf().pop().unwrap_or_default();
        let result = work(&mut pathfinder);
        shelf().push(pathfinder);
        result
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Untried,
    /// Where its rays start among the desk's.
    Cast(u32),
    Passed,
    /// It could not have won, and was left unfinished.
    Outdone,
    /// By which test.
    Rejected(u8),
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    site: Site,
    number: u16,
    score: f32,
    progress: Progress,
    /// Whether it is only being tried so that it can be shown.
    is_extra: bool,
}

impl Entry {
    fn shown_score(&self) -> f32 {
        (if self.score > WIN / 2.0 { self.score - WIN } else { self.score }).clamp(0.0, 1.0)
    }
}

#[derive(Debug)]
struct Job {
    slot: usize,
    entries: Range<usize>,
    allies: Range<usize>,
    /// For each candidate as it was made, the tests so far, if they are to be kept.
    kept: Vec<Vec<(crate::base::id::Name, f32, Option<f32>)>>,
}

/// The queries of one band of agents, during one step.
#[derive(Debug, Default)]
pub(crate) struct QueryBatch {
    jobs: Vec<Job>,
    entries: Vec<Entry>,
    allies: Vec<Ally>,
    near: Vec<Vec3>,
    /// The round's rays that are to go out, and for the last round's, whether each was stopped.
    pub(crate) casts: Vec<Cast>,
    pub(crate) stopped: Vec<bool>,
}

/// One job, during one call.
struct Work<'a> {
    setting: Setting<'a>,
    allies: &'a [Ally],
    kept: &'a mut [Vec<(crate::base::id::Name, f32, Option<f32>)>],
    pathfinder: &'a mut Pathfinder,
    /// One over the sum of the weights.
    scale: f32,
}

impl<'a> Work<'a> {
    fn new(setting: Setting<'a>, allies: &'a [Ally], job: &'a mut Job, pathfinder: &'a mut Pathfinder) -> Self {
        let total: f32 = setting.query.tests.iter().map(|test| setting.weight(test)).sum();
        Self { setting, allies, kept: &mut job.kept, pathfinder, scale: if total > 0.0 { 1.0 / total } else { 0.0 } }
    }

    /// Takes the tests of one stage, and says whether the candidate is still in the running.
    fn take(&mut self, stage: Stage, entry: &mut Entry, mut stopped: &[bool]) -> bool {
        let setting = &self.setting;
        for (at, test) in setting.query.tests.iter().enumerate().filter(|(_, test)| test.measure.stage() == stage) {
            let value = match stage {
                Stage::Cast => setting.read_casts(test, entry.site.0, &mut stopped),
                _ => setting.measure(test, entry.site, self.allies, self.pathfinder),
            };
            let Some(value) = value else { continue };
            let score = test.score.as_ref().map(|score| setting.score(score, value));
            entry.score -= score
                .map_or(0.0, |score| (setting.hope(test, entry.site.0) - score) * setting.weight(test) * self.scale);
            if let Some(kept) = self.kept.get_mut(usize::from(entry.number)) {
                kept.push((test.text.clone(), value, score));
            }
            if !setting.passes(test, value) {
                entry.progress = Progress::Rejected(at as u8);
                return false;
            }
        }
        true
    }

    /// Takes the tests that come before the casts, and asks for those if it passes.
    fn send(&mut self, entry: &mut Entry, casts: &mut Vec<Cast>) -> bool {
        if self.setting.is_taken(entry.site.0, self.allies) {
            entry.progress = Progress::Rejected(CLAIMED);
            return false;
        }
        let passes = self.take(Stage::Look, entry, &[]);
        if passes {
            entry.progress = Progress::Cast(casts.len() as u32);
            for test in &self.setting.query.tests {
                self.setting.add_casts(test, entry.site.0, casts);
            }
        }
        passes
    }

    /// Finishes those that were cast for, and returns the least score that could still be picked.
    fn receive(&mut self, entries: &mut [Entry], stopped: &[bool]) -> f32 {
        let passed = entries.iter().filter(|entry| entry.progress == Progress::Passed && !entry.is_extra);
        let mut best = passed.fold(f32::NEG_INFINITY, |best, entry| math::max(best, entry.score));
        let mut options = 0;
        for entry in entries {
            let Progress::Cast(first) = entry.progress else { continue };
            if !self.take(Stage::Cast, entry, &stopped[first as usize..]) {
                continue;
            }
            // A few more than the best are wanted, in case it is taken.
            entry.is_extra |= options >= ROUNDS[0] && !self.could_win(entry.score, best);
            if entry.is_extra && self.kept.is_empty() {
                entry.progress = Progress::Outdone;
            } else if self.take(Stage::Search, entry, &[]) {
                entry.progress = Progress::Passed;
                if !entry.is_extra {
                    (best, options) = (math::max(best, entry.score), options + 1);
                }
            }
        }
        best
    }

    fn could_win(&self, score: f32, best: f32) -> bool {
        let tolerance = self.setting.query.tolerance;
        score > best || tolerance > 0.0 && score >= best - tolerance
    }
}

impl QueryBatch {
    pub(crate) fn clear(&mut self) {
        self.jobs.clear();
        self.entries.clear();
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
        let (setting, first, first_ally) = (Setting::new(query, request, asker), self.entries.len(), self.allies.len());
        let mut add = |site: Site, wins: bool| {
            let progress = if (asker.ground.is_some() || asker.air.is_some()) && site.1.is_none() {
                Progress::Rejected(NO_FLOOR)
            } else {
                Progress::Untried
            };
            self.entries.push(Entry {
                site,
                number: (self.entries.len() - first) as u16,
                score: if wins { 1.0 + WIN } else { 1.0 },
                progress,
                is_extra: false,
            });
        };
        match request.purpose {
            // A query about someone who is not known has no answer.
            _ if query.needs_target && setting.place(Operand::TARGET).is_none() => {}
            Purpose::Recheck => asker.held.into_iter().for_each(|spot| add(setting.site(spot), false)),
            _ => query.generators.iter().for_each(|generator| {
                let wins = matches!(generator.pattern, Pattern::Here { wins: true });
                setting.generate(generator, &mut self.near, |site| add(site, wins));
            }),
        }
        let entries = &mut self.entries[first..];
        setting.gather_allies(
            entries.iter().filter(|entry| entry.progress == Progress::Untried).map(|entry| entry.site.0),
            &mut self.allies,
        );
        let kept = vec![Vec::new(); if asker.keeps_candidates { entries.len() } else { 0 }];
        let mut job = Job { slot, entries: first..first + entries.len(), allies: first_ally..self.allies.len(), kept };

        let mut work = Work::new(setting, &self.allies[first_ally..], &mut job, pathfinder);
        for entry in entries.iter_mut().filter(|entry| entry.progress == Progress::Untried) {
            let loss =
                |test: &Test| (1.0 - work.setting.hope(test, entry.site.0)) * work.setting.weight(test) * work.scale;
            entry.score -= query.tests.iter().map(loss).sum::<f32>();
            work.take(Stage::Sort, entry, &[]);
        }
        sort(entries);
        let untried = entries.iter_mut().filter(|entry| entry.progress == Progress::Untried);
        untried.map(|entry| work.send(entry, &mut self.casts)).filter(|is_sent| *is_sent).nth(ROUNDS[0] - 1);
        drop(work);
        self.jobs.push(job);
    }

    /// The slots whose jobs have anything to do before the `next` round.
    pub(crate) fn unfinished(&self, next: usize) -> impl Iterator<Item = usize> {
        let is_open = move |job: &Job, entry: &Entry| match entry.progress {
            Progress::Cast(_) => true,
            Progress::Untried => next < ROUNDS.len() && (!entry.is_extra || !job.kept.is_empty()),
            _ => false,
        };
        let jobs = self
            .jobs
            .iter()
            .filter(move |job| self.entries[job.entries.clone()].iter().any(|entry| is_open(job, entry)));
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
        let (entries, allies) = (&mut self.entries[job.entries.clone()], &self.allies[job.allies.clone()]);
        let mut work = Work::new(Setting::new(query, request, asker), allies, job, pathfinder);
        let best = work.receive(entries, &self.stopped);
        let mut room = ROUNDS.get(next).copied().unwrap_or(0);
        for entry in entries.iter_mut().filter(|entry| entry.progress == Progress::Untried) {
            entry.is_extra |= !work.could_win(entry.score, best);
            let is_wanted = !entry.is_extra || !work.kept.is_empty() && next + 1 == ROUNDS.len();
            room -= usize::from(room > 0 && is_wanted && work.send(entry, &mut self.casts));
        }
    }

    pub(crate) fn best_score(&self, slot: usize) -> f32 {
        let entries =
            self.jobs.iter().filter(|job| job.slot == slot).flat_map(|job| &self.entries[job.entries.clone()]);
        entries
            .filter(|entry| entry.progress == Progress::Passed && !entry.is_extra)
            .fold(0.0, |best, entry| math::max(best, entry.score))
    }

    /// The job's result. `draw` gives a random number, and `granted` are the slots that have been given a spot since
    /// the candidates were weighed. Returns `None` if those have taken all of its options.
    pub(crate) fn close(
        &mut self,
        slot: usize,
        query: &QueryDef,
        request: &Request,
        asker: &Asker<'_>,
        granted: &[u32],
        draw: impl FnOnce() -> f32,
    ) -> Option<(Answer, Option<Spot>)> {
        let job = self.jobs.iter().find(|job| job.slot == slot)?;
        let entries = &mut self.entries[job.entries.clone()];
        sort(entries);
        let mut options: SmallVec<[&Entry; 16]> =
            entries.iter().filter(|entry| entry.progress == Progress::Passed && !entry.is_extra).collect();
        let (view, mut spot) = (asker.view, None);
        if let (Purpose::Claim(leave), Some(_)) = (request.purpose, options.first()) {
            let (setting, first) = (Setting::new(query, request, asker), self.allies.len());
            let friends = granted
                .iter()
                .map(|slot| *slot as usize)
                .filter(|slot| view.relation_to(&view.world.bodies[*slot]) == Relation::Friend);
            self.allies.extend(friends.filter_map(|slot| {
                Some(Ally::on(asker.table.by_slot[slot].spot.as_ref()?, &view.world.bodies[slot], view.world))
            }));
            options.retain(|entry| setting.suits(entry.site, &self.allies[first..]));
            self.allies.truncate(first);
            spot = Some(Spot {
                position: options.first()?.site.0,
                firing: setting.firing(),
                leave,
                is_reached: false,
                owner: Owner::Game,
            });
        }
        let near_best = options.iter().take_while(|entry| entry.score >= options[0].score - query.tolerance).count();
        let pick =
            options.get(if query.tolerance > 0.0 && near_best > 1 { (draw() * near_best as f32) as usize } else { 0 });
        let answer = Answer {
            query: request.query,
            spot: pick.map(|entry| (entry.site.0, entry.shown_score())),
            time: view.now,
            tally: tally(entries),
            is_recheck: request.purpose == Purpose::Recheck,
        };
        Some((answer, spot.zip(pick).map(|(spot, entry)| Spot { position: entry.site.0, ..spot })))
    }

    /// The job's candidates, best first, if they were to be kept.
    pub(crate) fn take_kept(&mut self, slot: usize, query: &QueryDef, view: &View<'_>) -> Vec<Candidate> {
        let Some(job) = self.jobs.iter_mut().find(|job| job.slot == slot && !job.kept.is_empty()) else {
            return Vec::new();
        };
        let candidate = |entry: &Entry| Candidate {
            position: view.world.space.point_out(entry.site.0),
            score: entry.shown_score(),
            tests: std::mem::take(&mut job.kept[usize::from(entry.number)]),
            rejection: match entry.progress {
                Progress::Rejected(test) => Some(query.rejection(test).into()),
                _ => None,
            },
        };
        let mut candidates: Vec<Candidate> = self.entries[job.entries.clone()].iter().map(candidate).collect();
        candidates.sort_by_key(|candidate| candidate.rejection.is_some());
        candidates
    }
}

/// Best first, and of equals, the first that was made.
fn sort(entries: &mut [Entry]) {
    entries.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.number.cmp(&b.number)));
}

fn tally(entries: &[Entry]) -> (u16, Option<(u8, u16)>) {
    if entries.iter().any(|entry| entry.progress == Progress::Passed) {
        return (entries.len() as u16, None);
    }
    let mut counts = [0u16; 256];
    entries.iter().for_each(|entry| {
        if let Progress::Rejected(test) = entry.progress {
            counts[usize::from(test)] += 1
        }
    });
    (entries.len() as u16, (0..=255).zip(counts).max_by_key(|(_, count)| *count))
}
