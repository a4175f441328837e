//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

/// Try, check and debug combat AI with no engine.
#[derive(Parser)]
#[command(name = "fireteam", version, after_help = "Exit status: 0 done, 1 bad input, 2 bad usage.")]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the built-in scenes, and say what happened
    Demo,
    /// Run a scene as fast as possible, and say what happened
    #[command(
        after_help = "Examples:\n  fireteam run yard.kdl --log yard.jsonl\n  fireteam run demo:turret --explain floor-gun@10"
    )]
    Run(RunArgs),
    /// Report every error in a scene or a file of definitions, without running it
    Check {
        /// A KDL file
        file: PathBuf,
    },
    /// Count a level's triangles and measure its bounds
    #[command(after_help = "Example:\n  fireteam inspect castle.glb --scale 0.01 --up z")]
    Inspect(InspectArgs),
}

#[derive(Parser)]
pub(crate) struct RunArgs {
    /// A KDL file, or demo:NAME for a built-in scene
    pub(crate) scene: PathBuf,
    /// Where all random choices come from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
    /// How many threads to use; the result is the same for any [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub(crate) threads: Option<u16>,
    /// Write every tick and event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub(crate) log: Option<PathBuf>,
    /// Say what this agent is doing at this time, and why; may be given more than once
    #[arg(long, value_name = "NAME@SECONDS", value_parser = question)]
    pub(crate) explain: Vec<(String, f64)>,
}

fn question(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.rsplit_once('@').and_then(|(name, seconds)| Some((name.to_owned(), seconds.parse().ok()?)));
    parts.filter(|(_, seconds)| *seconds >= 0.0).ok_or("write an agent's name and a time, such as gun@4.5")
}

#[derive(Parser)]
pub(crate) struct InspectArgs {
    /// An OBJ, glTF or GLB file
    pub(crate) level: PathBuf,
    /// Multiply every coordinate: 0.01 turns centimetres into metres
    #[arg(long, value_name = "K", default_value_t = 1.0)]
    pub(crate) scale: f32,
    /// Which of the file's axes points up
    #[arg(long, value_name = "AXIS", default_value = "y", ignore_case = true)]
    pub(crate) up: Up,
    /// Print one line of JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Up {
    Y,
    Z,
}
