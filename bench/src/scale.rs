//! The riflemen's fight against itself: at other sizes, in a heap, on two threads, and at other levels of detail.

use std::path::Path;

use fastrand::Rng;
use fireteam::{Ai, Lod};
use rayon::ThreadPoolBuilder;

use crate::city::{self, City, Trip};
use crate::crowd::{self, AGENTS};
use crate::fight::{Fight, TICKS};
use crate::race::Outcome;
use crate::times::Times;
use crate::{Error, plot};

const ROUNDS: usize = 2;
const MANY: usize = 10_000;
const COUNTS: [usize; 5] = [500, AGENTS, 2500, 5000, MANY];

/// The times of several fights, which take turns, and how each came out.
fn play<const N: usize>(
    ticks: usize,
    mut begin: impl FnMut(usize) -> Result<Fight, Error>,
) -> Result<[(Times, usize); N], Error> {
    let mut results = std::array::from_fn(|_| (Times::new(ticks), 0));
    for _ in 0..ROUNDS {
        for (which, (times, shots)) in results.iter_mut().enumerate() {
            let mut fight = begin(which)?;
            times.take(|_| fight.step())?;
            *shots = fight.shots;
        }
    }
    Ok(results)
}

/// How many agents have a mean step of this many milliseconds, going by the two fights that are nearest to that.
fn fit(fights: &[(usize, &Times)], limit: f64) -> String {
    let above = fights.partition_point(|(_, times)| times.mean() < limit * 1e6).clamp(1, fights.len() - 1);
    let [(few, short), (many, long)] = [above - 1, above].map(|at| (fights[at].0 as f64, fights[at].1.mean() / 1e6));
    format!("about {:.0} fit in {limit} ms", few + (many - few) * (limit - short) / (long - short))
}

/// The cost of an agent among a thousand, over that among ten thousand.
pub(crate) fn growth(picture: Option<&Path>) -> Result<Outcome, Error> {
    city::with(|city| {
        let trips = COUNTS.map(|count| crowd::trips(city, count));
        let results: [_; COUNTS.len()] = play(TICKS, |which| Fight::new(city, &trips[which]))?;
        let each = |which: usize| results[which].0.mean() / COUNTS[which] as f64;
        let line = |(which, (times, shots)): (usize, &(Times, usize))| {
            format!("{} agents: {:.2} µs each; {times}; {shots} shots", COUNTS[which], each(which) / 1e3)
        };
        let fights = Vec::from_iter(COUNTS.into_iter().zip(results.iter().map(|(times, _)| times)));
        picture.map_or(Ok(()), |file| plot::draw(file, &fights))?;
        let notes = results.iter().enumerate().map(line).chain(plot::LIMITS.map(|limit| fit(&fights, limit))).collect();
        Ok(Outcome { peer: "itself at a tenth of the size", speedup: each(1) / each(4), peer_time: each(1), notes })
    })
}

/// The same with everyone within two metres of one place, for the two seconds in which they are closest.
pub(crate) fn heap() -> Result<Outcome, Error> {
    city::with(|city| {
        let (mut rng, counts) = (Rng::with_seed(5), [AGENTS, MANY]);
        let middle = city.place(20.0, &mut rng);
        let trips = Vec::from_iter(
            (0..MANY).map(|_| [city.goal(middle, 0.0..2.0, &mut rng), city.goal(middle, 5.0..9.0, &mut rng)]),
        );
        let results: [_; 2] = play(120, |which| Fight::new(city, &trips[..counts[which]]))?;
        let each = |which: usize| results[which].0.mean() / counts[which] as f64;
        let notes = (0..2)
            .map(|which| format!("{} agents: {:.2} µs each; {}", counts[which], each(which) / 1e3, results[which].0));
        Ok(Outcome {
            peer: "itself at a tenth of the size",
            speedup: each(0) / each(1),
            peer_time: each(0),
            notes: notes.collect(),
        })
    })
}

pub(crate) fn threads() -> Result<Outcome, Error> {
    city::with(|city| {
        let (trips, mut times, mut hashes) = (crowd::trips(city, MANY), [(); 2].map(|()| Times::new(TICKS)), [0; 2]);
        for threads in [1, 2].repeat(ROUNDS) {
            let mut fight = Fight::new(city, &trips)?;
            ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?
                .install(|| times[threads - 1].take_by_wall(|_| fight.step()))?;
            hashes[threads - 1] = fight.ai.state_hash();
        }
        if hashes[0] != hashes[1] {
            return Err("two threads gave another result".into());
        }
        let notes = vec![format!("one thread: {}", times[0]), format!("two threads: {}", times[1])];
        Ok(Outcome {
            peer: "itself on one thread",
            speedup: times[0].mean() / times[1].mean(),
            peer_time: times[0].mean(),
            notes,
        })
    })
}

pub(crate) fn detail() -> Result<Outcome, Error> {
    city::with(|city| {
        let (trips, levels) = (crowd::trips(city, 2500), [Lod::Full, Lod::Distant, Lod::Asleep]);
        let results: [_; 3] = play(TICKS, |which| {
            let mut fight = Fight::new(city, &trips)?;
            fight.bodies.iter().try_for_each(|body| fight.ai.set_lod(body.agent, levels[which]))?;
            Ok(fight)
        })?;
        let each = |which: usize| results[which].0.mean() / trips.len() as f64;
        let line = |which: usize| {
            let (level, shots) = (levels[which], results[which].1);
            format!("{level:?}: {:.0} ns an agent a tick ({:.1}x); {shots} shots", each(which), each(0) / each(which))
        };
        Ok(Outcome {
            peer: "itself in full detail",
            speedup: each(0) / each(1),
            peer_time: each(0),
            notes: (0..3).map(line).collect(),
        })
    })
}

/// The bytes of a snapshot, for each actor.
fn state_bytes(ai: &Ai) -> f64 {
    let mut snapshot = None;
    let bytes = allocation_counter::measure(|| snapshot = Some(ai.snapshot())).bytes_current;
    bytes as f64 / ai.actors().count() as f64
}

/// The bytes of each agent's state after the fight, those with all else that the AI holds, and the allocations of a second more.
fn weigh(city: &City, trips: &[Trip]) -> Result<(f64, f64, u64), Error> {
    let (mut fight, mut outcome) = (Fight::new(city, &[])?, Ok(()));

    fight.bodies.reserve(trips.len());
    let held = allocation_counter::measure(|| {
        outcome = fight.add(trips).and_then(|()| (0..TICKS).try_for_each(|_| fight.step()));
    });
    outcome?;
    let mut outcome = Ok(());
    let steady = allocation_counter::measure(|| outcome = (0..60).try_for_each(|_| fight.step()));
    outcome.map(|()| (state_bytes(&fight.ai), held.bytes_current as f64 / trips.len() as f64, steady.count_total))
}

/// Two and a half kilobytes, over what an agent takes.
pub(crate) fn memory() -> Result<Outcome, Error> {
    let (bytes, in_all, allocations) = city::with(|city| weigh(city, &crowd::trips(city, MANY)))?;
    let mut walkers = city::with(|city| crowd::Walkers::new(city, &crowd::trips(city, AGENTS)))?;
    (0..60).try_for_each(|_| walkers.step())?;
    let notes = vec![
        format!(
            "in a snapshot, a rifleman's state is {bytes:.0} bytes, and a walker's {:.0}",
            state_bytes(&walkers.ai)
        ),
        format!("live, with spare room and the step's buffers, {in_all:.0} bytes for each of {MANY} riflemen"),
        format!("{allocations} allocations in the next 60 steps"),
    ];
    Ok(Outcome { peer: "2.5 KB, for the state alone", speedup: 2500.0 / bytes, peer_time: 0.0, notes })
}
