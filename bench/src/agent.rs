//! A thousand riflemen in a fight, against what the specialists would cost for the same rates of work.

use std::path::Path;

use crate::crowd::{AGENTS, SPARSE, TICK};
use crate::fight::{Fight, TICKS};
use crate::race::Outcome;
use crate::times::Times;
use crate::{Error, city, crowd, path, ray, tree};

const ROUNDS: usize = 3;

pub(crate) fn race(data: &Path) -> Result<Outcome, Error> {
    let [tree, ray, near] = [tree::race(false)?, ray::race(data)?, path::near_in_city()?].map(|case| case.peer_time);
    let (mut times, mut quality, mut walk) = (Times::new(TICKS), String::new(), f64::INFINITY);
    for _ in 0..ROUNDS {
        walk = crowd::race(SPARSE)?.peer_time.clamp(0.0, walk);
        let mut fight = city::with(|city| Fight::new(city, &crowd::trips(city, AGENTS)))?;
        times.take(|_| fight.step())?;
        let [shots, deaths] = [fight.shots, fight.deaths].map(|count| count as f32 / (TICKS as f32 * TICK));
        quality = format!("{shots:.0} shots and {deaths:.0} deaths a second; {}", fight.waits());
    }
    // Each second: a tree tick and four rays at 10 Hz, a crowd update at 60 Hz, and a near path.
    let theirs = (10.0 * (tree + 4.0 * ray) + 60.0 * walk + near) / 60.0;
    let mut outcome = Outcome::against("the sum of its peers");
    outcome.add("an agent a tick", [times.mean() / AGENTS as f64, theirs], &quality);
    outcome.notes.push(times.to_string());
    Ok(outcome)
}
