//! Times fireteam beside its peers: one thread, the same work, turn and turn about. docs/performance.md says which answers are compared.

mod agent;
mod bake;
mod city;
mod crowd;
mod detour;
mod embree;
mod fight;
mod flight;
mod grid;
mod loading;
mod obstacle;
mod path;
mod plot;
mod presets;
mod race;
mod ray;
mod replication;
mod scale;
mod snapshot;
mod spikes;
mod tactics;
mod times;
mod tree;
mod worlds;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use race::Outcome;

type Error = Box<dyn std::error::Error + Send + Sync>;
type Case = fn(&Args) -> Result<Outcome, Error>;

const CASES: [(&str, Case); 24] = [
    ("tree", |_| tree::race(false)),
    ("tree-polled", |_| tree::race(true)),
    ("ray", |args| ray::race(&args.data()?)),
    ("path-near", |args| path::near(&args.data()?)),
    ("path-far", |_| path::far()),
    ("obstacle", |_| obstacle::race()),
    ("bake", |args| bake::race(&args.data()?)),
    ("worlds", |_| worlds::race()),
    ("crowd", |_| crowd::race(crowd::SPARSE)),
    ("crowd-dense", |_| crowd::race(crowd::DENSE)),
    ("flight", |args| flight::race(&args.data()?)),
    ("agent", |args| agent::race(&args.data()?)),
    ("stealth", |args| presets::stealth(&args.data()?)),
    ("trooper", |args| presets::trooper(&args.data()?)),
    ("growth", |args| scale::growth(args.plot.as_deref())),
    ("heap", |_| scale::heap()),
    ("spikes", |_| spikes::race()),
    ("threads", |_| scale::threads()),
    ("memory", |_| scale::memory()),
    ("detail", |_| scale::detail()),
    ("loading", |_| loading::race()),
    ("tactics", |_| tactics::race()),
    ("snapshot", |_| snapshot::race()),
    ("replication", |_| replication::race()),
];

#[derive(Parser)]
#[command(name = "bench/run")]
struct Args {
    /// The cases to run [default: all]
    #[arg(value_parser = CASES.map(|(name, _)| name))]
    cases: Vec<String>,
    /// Print a line of JSON for each case
    #[arg(long)]
    json: bool,
    /// The folder that holds levels/dungeon.obj and voxels/ [default: $FIRETEAM_DATA]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Draw the times of `growth` to this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

impl Args {
    fn data(&self) -> Result<PathBuf, Error> {
        let folder = self.data.clone().or_else(|| std::env::var_os("FIRETEAM_DATA").map(PathBuf::from));
        Ok(folder.ok_or("this case needs real levels: give their folder with --data")?)
    }
}

fn main() -> Result<ExitCode, Error> {
    let args = Args::parse();
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut status = ExitCode::SUCCESS;
    for (name, case) in
        CASES.iter().filter(|(name, _)| args.cases.is_empty() || args.cases.iter().any(|case| case == name))
    {
        match case(&args) {
            Ok(Outcome { peer, speedup, notes, .. }) if args.json => {
                println!("{}", serde_json::json!({ "case": name, "peer": peer, "speedup": speedup, "notes": notes }));
            }
            Ok(Outcome { peer, speedup, notes, .. }) => {
                println!("{name}: {speedup:.2}x {peer}\n    {}", notes.join("\n    "))
            }
            Err(error) => {
                eprintln!("{name}: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}
