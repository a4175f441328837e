//! What it costs to copy a fight of a thousand riflemen, and to save it.

use fireteam::{ActorDef, Ai, AiDef, Level, Library, Team};

use crate::crowd::{self, AGENTS};
use crate::race::{Outcome, best_times};
use crate::{Error, city};

pub(crate) fn race() -> Result<Outcome, Error> {
    city::with(|city| {
        let (mut ai, mut level) =
            (Ai::new(Library::builder().presets().build()?, AiDef::default()), Level::new(&city.mesh));
        ai.set_navigation(city.navigation.clone())?;
        for ([from, _], number) in crowd::trips(city, crowd::AGENTS).into_iter().zip(0..) {
            ai.add_agent("rifleman", ActorDef::new(Team(number % 2)).at(from))?;
        }
        (0..120).for_each(|_| ai.step(&mut level));
        let (snapshot, save) = (ai.snapshot()?, ai.save()?);
        let [copying, saving] = best_times([&mut || _ = ai.snapshot(), &mut || _ = ai.save()]);
        let ([restoring], [loading]) =
            (best_times([&mut || _ = ai.restore(&snapshot)]), best_times([&mut || _ = ai.load("", &save)]));
        let [copying, restoring, saving, loading] =
            [copying, restoring, saving, loading].map(|time| time / AGENTS as f64 / 1e3);
        let notes = vec![
            format!("a snapshot takes {copying:.2} µs an agent, and {restoring:.2} µs to restore"),
            format!(
                "a save takes {} bytes and {saving:.1} µs an agent, and {loading:.1} µs to load",
                save.len() / AGENTS
            ),
        ];
        Ok(Outcome { peer: "a save", speedup: saving / copying, peer_time: saving * 1e3, notes })
    })
}
