//! A thousand riflemen in a fight, against what the specialists would cost for the same rates of work.

use std::path::Path;

use cpu_time::ThreadTime;

use crate::crowd::{AGENTS, TICK};
use crate::fight::{Fight, TICKS, Times};
use crate::race::Outcome;
use crate::{Error, city, crowd, path, ray, tree};

const ROUNDS: usize = 3;

pub(crate) fn race(data: &Path) -> Result<Outcome, Error> {
    let (tree, ray, near) =
        (tree::race(false)?.peer_time, ray::race(data)?.peer_time, path::race(2000, 40.0)?.peer_time);
    let (mut times, mut shots, [mut walk, mut best]) = (Times::new(TICKS), (0, String::new()), [f64::INFINITY; 2]);
    for _ in 0..ROUNDS {
        walk = crowd::race()?.peer_time.clamp(0.0, walk);
        let mut fight = city::with(|city| Fight::new(city, &crowd::trips(city, AGENTS)))?;
        let start = ThreadTime::now();
        times.take(|_| fight.step())?;
        best = (start.elapsed().as_nanos() as f64).clamp(0.0, best);
        shots = (fight.shots, fight.waits());
    }
    // Each second: a tree tick and four rays at 10 Hz, a crowd update at 60 Hz, and a near path.
    let (ours, theirs) = (best / (AGENTS * TICKS) as f64, (10.0 * (tree + 4.0 * ray) + 60.0 * walk + near) / 60.0);
    let notes = vec![
        format!("{:.2} µs an agent a tick, against {:.2} µs", ours / 1e3, theirs / 1e3),
        times.to_string(),
        format!("{:.0} shots a second; {}", shots.0 as f32 / (TICKS as f32 * TICK), shots.1),
    ];
    Ok(Outcome { peer: "the sum of its peers", speedup: theirs / ours, peer_time: theirs, notes })
}
