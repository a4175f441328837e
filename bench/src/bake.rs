//! Baking the city and a real level on one thread, against Recast at the same settings.

use std::path::Path;

use cpu_time::ThreadTime;
use fireteam::nav::{BakeDef, Navigation};
use fireteam::{ImportDef, Mesh};

use crate::detour::Detour;
use crate::race::Outcome;
use crate::{Error, city};

/// A bake is too slow for the usual number of rounds.
const ROUNDS: usize = 2;

pub(crate) fn race(data: &Path) -> Result<Outcome, Error> {
    let real = Mesh::load(data.join("levels/zdm2.glb"), ImportDef::default())?;
    let mut outcome = Outcome { peer: "Recast", speedup: f64::MAX, peer_time: 0.0, notes: Vec::new() };
    for (name, mesh) in [("the city", city::mesh(city::LOTS)?), ("zdm2.glb", real)] {
        let mut best = [std::time::Duration::MAX; 2];
        for _ in 0..ROUNDS {
            let start = ThreadTime::now();
            Navigation::bake(&mesh, &BakeDef::default())?;
            best[0] = best[0].min(start.elapsed());
            let start = ThreadTime::now();
            Detour::bake(&mesh);
            best[1] = best[1].min(start.elapsed());
        }
        let [ours, theirs] = best.map(|time| time.as_secs_f64());
        outcome.speedup = std::cmp::min_by(outcome.speedup, theirs / ours, f64::total_cmp);
        outcome.notes.push(format!("{name}: {ours:.2} s against {theirs:.2} s"));
    }
    Ok(outcome)
}
