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
    let mut outcome = Outcome::against("Recast");
    for (name, mesh) in [("the city", city::mesh(city::LOTS)?), ("zdm2.glb", real)] {
        let (mut best, mut areas) = ([std::time::Duration::MAX; 2], [0.0; 2]);
        for _ in 0..ROUNDS {
            let start = ThreadTime::now();
            let ours = Navigation::bake(&mesh, &BakeDef::default())?;
            best[0] = best[0].min(start.elapsed());
            let start = ThreadTime::now();
            let theirs = Detour::bake(&mesh);
            best[1] = best[1].min(start.elapsed());
            areas = [ours.report().bodies[0].islands.iter().map(|island| island.area).sum(), theirs.area()];
        }
        let quality = format!("{:.0} m² of floor, against {:.0} m²", areas[0], areas[1]);
        outcome.add(name, best.map(|time| time.as_nanos() as f64), &quality);
    }
    Ok(outcome)
}
