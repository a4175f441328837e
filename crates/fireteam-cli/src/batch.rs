//! `fireteam batch`.

use std::collections::BTreeMap;

use fireteam_kdl::printable;
use fireteam_sim::{Character, Scene, World};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::account::MAX_NAME_WIDTH;
use crate::args::BatchArgs;
use crate::{Outcome, load_scene};

/// A 95% interval reaches this many standard errors each way.
const Z: f64 = 1.96;

/// Runs are added up in order of seed, this many at a time, so that the sums do not depend on the threads.
const CHUNK: u64 = 1024;

type Figure = fn(&Character) -> f32;

const FIGURES: [(&str, Figure); 5] = [
    ("kills", |character| character.kills as f32),
    ("deaths", |character| character.deaths as f32),
    ("score", |character| character.score),
    ("dealt", |character| character.damage_dealt),
    ("taken", |character| character.damage_taken),
];

struct Run {
    winner: Option<String>,
    figures: Vec<[f32; FIGURES.len()]>,
    unmet: Option<String>,
}

fn play(scene: &Scene, seed: u64) -> Run {
    let mut world = World::new(scene, seed);
    // Those who are spawned in play differ from run to run.
    let own = world.characters().len();
    while !world.is_over() {
        world.step();
    }
    Run {
        winner: world.leader().map(str::to_owned),
        figures: world.characters()[..own]
            .iter()
            .map(|character| FIGURES.map(|(_, figure)| figure(character)))
            .collect(),
        unmet: world.disappointments().first().map(|first| format!("seed {seed}: {first}")),
    }
}

/// One figure, added up over the runs.
#[derive(Clone, Copy, Default)]
struct Sums {
    sum: f64,
    squares: f64,
}

#[derive(Default)]
struct Totals {
    runs: u64,
    wins: BTreeMap<String, u64>,
    /// The sums for each character and each figure.
    sums: Vec<[Sums; FIGURES.len()]>,
    failed_runs: u64,
    first_unmet: Option<String>,
}

impl Totals {
    fn add(&mut self, run: Run) {
        self.runs += 1;
        if let Some(team) = run.winner {
            *self.wins.entry(team).or_default() += 1;
        }
        self.sums.resize(run.figures.len(), Default::default());
        for (sums, figure) in
            self.sums.iter_mut().flatten().zip(run.figures.iter().flatten().map(|figure| f64::from(*figure)))
        {
            sums.sum += figure;
            sums.squares += figure * figure;
        }
        self.failed_runs += u64::from(run.unmet.is_some());
        self.first_unmet = self.first_unmet.take().or(run.unmet);
    }

    fn draws(&self) -> u64 {
        self.runs - self.wins.values().sum::<u64>()
    }

    /// Wilson's interval, which holds near none and near all.
    fn interval(&self, wins: u64) -> [f64; 2] {
        let runs = self.runs as f64;
        let wins = wins as f64;
        let reach = Z * (wins * (runs - wins) / runs + Z * Z / 4.0).sqrt();
        [-reach, reach].map(|reach| ((wins + Z * Z / 2.0 + reach) / (runs + Z * Z)).clamp(0.0, 1.0))
    }

    /// A mean, and how far its interval reaches.
    fn mean(&self, Sums { sum, squares }: Sums) -> (f64, f64) {
        let runs = self.runs as f64;
        let variance = (squares - sum * sum / runs).abs() / (self.runs.max(2) - 1) as f64;
        (sum / runs, Z * (variance / runs).sqrt())
    }

    fn json(&self, characters: &[Character]) -> Value {
        let figures = |sums: &[Sums]| {
            let means = FIGURES.iter().zip(sums).map(|((name, _), sums)| (name, self.mean(*sums)));
            Value::from_iter(means.map(|(name, (mean, margin))| (*name, json!({ "mean": mean, "margin": margin }))))
        };
        json!({
            "runs": self.runs,
            "wins": self.wins,
            "draws": self.draws(),
            "intervals": Value::from_iter(self.wins.iter().map(|(team, wins)| (team, json!(self.interval(*wins))))),
            "agents": Value::from_iter(characters.iter().zip(&self.sums).map(|(character, sums)| (&character.name, figures(sums)))),
            "disappointed": self.failed_runs,
        })
    }

    fn table(&self, characters: &[Character]) -> String {
        let width = characters
            .iter()
            .flat_map(|character| [&character.name, &character.team])
            .map(|name| name.chars().count())
            .max()
            .unwrap_or(0)
            .min(MAX_NAME_WIDTH);
        let mut text = format!("{} runs, {} drawn. Intervals are for 95%.\n\n", self.runs, self.draws());
        for (team, wins) in &self.wins {
            let [low, high] = self.interval(*wins).map(|share| share * 100.0);
            text += &format!("  {:width$}  wins {wins} ({low:.0}% to {high:.0}%)\n", printable(team));
        }
        text += &format!("\n  {:width$}{}\n", "", FIGURES.map(|(name, _)| format!("{name:>16}")).concat());
        for (character, sums) in characters.iter().zip(&self.sums) {
            let cells = sums
                .map(|sums| self.mean(sums))
                .map(|(mean, margin)| format!("{:>16}", format!("{mean:.1} ± {margin:.1}")));
            text += &format!("  {:width$}{}\n", printable(&character.name), cells.concat());
        }
        text
    }
}

pub(crate) fn batch(args: &BatchArgs) -> Outcome {
    let scene = load_scene(&args.scene)?;
    let (first, last) = args.seeds;
    let start = World::new(&scene, first);
    let teams = start.characters().iter().filter(|character| character.health.is_some());
    let mut totals = Totals { wins: teams.map(|character| (character.team.clone(), 0)).collect(), ..Totals::default() };
    let style = ProgressStyle::with_template("Running {wide_bar} {pos}/{len} seeds, {eta} left")?;
    let bar = ProgressBar::new(last - first + 1).with_style(style);
    let pool = args.threads.pool()?;
    for chunk in (first..=last).step_by(CHUNK as usize) {
        let seeds = (chunk..=last.min(chunk.saturating_add(CHUNK - 1))).into_par_iter();
        let runs: Vec<Run> = pool.install(|| seeds.map(|seed| play(&scene, seed)).inspect(|_| bar.inc(1)).collect());
        runs.into_iter().for_each(|run| totals.add(run));
    }
    bar.finish_and_clear();
    let text =
        if args.json { format!("{}\n", totals.json(start.characters())) } else { totals.table(start.characters()) };
    let complaint =
        totals.first_unmet.map(|first| format!("{} runs did not go as expected, such as {first}", totals.failed_runs));
    crate::judged(text, complaint.as_slice())
}
