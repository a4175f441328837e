//! A thousand riflemen in a fight, against what the specialists would cost for the same rates of work.

use std::path::Path;

use cpu_time::ThreadTime;
use fireteam::{ActorDef, Ai, AiDef, EventKind, Level, Library, Team};
use glam::Vec3;

use crate::city::{self, City};
use crate::crowd::{AGENTS, TICK};
use crate::race::Outcome;
use crate::{Error, crowd, path, ray, tree};

/// They begin all at once, and settle within these ticks. Those are timed too.
const TICKS: usize = 600;
const ROUNDS: usize = 3;

pub(crate) fn race(data: &Path) -> Result<Outcome, Error> {
    let (tree, ray, near) =
        (tree::race(false)?.peer_time, ray::race(data)?.peer_time, path::race(2000, 40.0)?.peer_time);
    let (mut times, mut shots, mut walk) = ([f64::INFINITY; TICKS], 0, f64::INFINITY);
    for _ in 0..ROUNDS {
        walk = crowd::race()?.peer_time.clamp(0.0, walk);
        shots = city::with(|city| fight(city, &mut times))?;
    }
    // Each second: a tree tick and four rays at 10 Hz, a crowd update at 60 Hz, and a near path.
    let theirs = (10.0 * (tree + 4.0 * ray) + 60.0 * walk + near) / 60.0;
    let mean = times.iter().sum::<f64>() / TICKS as f64;
    times.sort_by(f64::total_cmp);
    let (ours, p99) = (mean / AGENTS as f64, times[TICKS * 99 / 100]);
    let notes = vec![
        format!("{:.2} µs an agent a tick, against {:.2} µs", ours / 1e3, theirs / 1e3),
        format!("a step takes {:.2} ms on average, and {:.2} ms at p99", mean / 1e6, p99 / 1e6),
        format!("{:.0} shots a second", shots as f32 / (TICKS as f32 * TICK)),
    ];
    Ok(Outcome { peer: "the sum of its peers", speedup: theirs / ours, peer_time: theirs, notes })
}

/// Lowers each tick's time, in nanoseconds, to this round's, and returns the shots. Every round is the same fight.
fn fight(city: &City, times: &mut [f64]) -> Result<usize, Error> {
    let (mut ai, mut level) =
        (Ai::new(Library::builder().presets().build()?, AiDef::default()), Level::new(&city.mesh));
    ai.set_navigation(city.navigation.clone())?;
    let (mut bodies, mut shots) = (Vec::new(), 0);
    for ([from, to], number) in crowd::trips(city).into_iter().zip(0..) {
        let def = ActorDef::new(Team(number % 2)).at(from).facing(Vec3::from(to) - Vec3::from(from));
        bodies.push((ai.add_agent("rifleman", def)?, Vec3::from(from)));
    }
    for least in times {
        let start = ThreadTime::now();
        ai.step(&mut level);
        shots += ai.events().iter().filter(|event| matches!(event.kind, EventKind::Fired(_))).count();
        for (agent, position) in &mut bodies {
            *position += Vec3::from(ai.intent(*agent)?.velocity) * TICK;
            ai.set_position(*agent, *position)?;
        }
        *least = (start.elapsed().as_nanos() as f64).clamp(0.0, *least);
    }
    Ok(shots)
}
