//! The command line.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::{Parser, Subcommand, ValueEnum};
use fireteam::nav::{BakeDef, BodyDef, JumpDef};
use fireteam::{ImportDef, LoadError, Mesh, UpAxis};

/// Try, check and debug combat AI with no engine.
#[derive(Parser)]
#[command(
    name = "fireteam",
    version,
    after_help = "Examples:\n  fireteam play\n  fireteam demo\n  fireteam new arena\n  fireteam run arena/scene.kdl --html arena.html\n\n\
        Exit status: 0 done, 1 bad input or a failed expectation, 2 bad usage."
)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the built-in scenes, say what happened, and write one replay page of them all
    #[command(after_help = "Example:\n  fireteam demo --html fights.html")]
    Demo {
        /// Where to write the page
        #[arg(long, value_name = "FILE", default_value = "fireteam-demo.html")]
        html: PathBuf,
    },
    /// Fight the enemies of a scene in your browser, and tune them as you do
    #[command(after_help = "Examples:\n  fireteam play\n  fireteam play arena/scene.kdl")]
    Play(PlayArgs),
    /// Be a language server for an editor, on standard input and output
    Lsp {
        /// Some editors pass this, and it changes nothing
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Start a folder with a scene and an enemy to edit
    #[command(after_help = "Examples:\n  fireteam new arena\n  fireteam new siege --level castle.glb --scale 0.01")]
    New(NewArgs),
    /// Run a scene as fast as possible, and say what happened
    #[command(
        after_help = "Examples:\n  fireteam run yard.kdl --html yard.html\n  fireteam run demo:turret --explain floor-gun@10"
    )]
    Run(RunArgs),
    /// Play a recording again with no game, and check it on every tick
    #[command(
        after_help = "Examples:\n  fireteam replay bug.ftrecord --html bug.html\n  fireteam replay bug.ftrecord --explain guard@12.5"
    )]
    Replay(ReplayArgs),
    /// Run a scene in real time for clients, over UDP, from when the first one joins
    #[command(after_help = "Example:\n  fireteam serve demo:turret --listen 127.0.0.1:7000")]
    Serve(ServeArgs),
    /// Follow a server's scene until it ends
    #[command(after_help = "Example:\n  fireteam join 127.0.0.1:7000 --log seen.jsonl")]
    Join(JoinArgs),
    /// Turn a trace that a game captured into the replay page
    #[command(after_help = "Example:\n  fireteam view bug.fttrace --from 40 --to 70 --only guard")]
    View(ViewArgs),
    /// Run a scene with many seeds on all cores, and report who wins
    #[command(after_help = "Example:\n  fireteam batch demo:bots --seeds 1..200")]
    Batch(BatchArgs),
    /// Report every error in a scene or a file of definitions, and hold the scene against its level
    #[command(after_help = "Example:\n  fireteam check arena/scene.kdl --strict")]
    Check {
        /// A KDL file
        file: PathBuf,
        /// Fail on a warning too, such as for a patrol point that cannot be reached
        #[arg(long)]
        strict: bool,
    },
    /// Count a level's triangles and measure its bounds
    #[command(after_help = "Example:\n  fireteam inspect castle.glb --scale 0.01 --up z")]
    Inspect(InspectArgs),
    /// Work out where characters can walk on a level, and write that to a file
    ///
    /// Given a scene in place of a level, it bakes that with its areas and links, for the bodies that it spawns.
    #[command(after_help = "Example:\n  fireteam bake castle.glb --also ogre:0.8:3 --out castle.ftbake")]
    Bake(BakeArgs),
    /// Find paths on a level, and print a line of JSON for each
    #[command(after_help = "Example:\n  fireteam path castle.glb --walk --queries trips.txt")]
    Path(PathArgs),
}

#[derive(Parser)]
pub(crate) struct RunArgs {
    /// A KDL file, or demo:NAME for a built-in scene
    pub(crate) scene: PathBuf,
    /// Where all random choices come from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) threads: Threads,
    /// Write every tick and event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub(crate) log: Option<PathBuf>,
    /// Say what this agent is doing at this time, and why; may be given more than once
    #[arg(long, value_name = "NAME@SECONDS", value_parser = question)]
    pub(crate) explain: Vec<(String, f64)>,
    /// Write the replay page to this file
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) cut: Cut,
    /// Save to this file in mid-run, and go on
    #[arg(long, value_name = "FILE", requires = "save_at")]
    pub(crate) save: Option<PathBuf>,
    /// When to save
    #[arg(long, value_name = "SECONDS", requires = "save", value_parser = seconds, allow_negative_numbers = true)]
    pub(crate) save_at: Option<f64>,
    /// Go on from this save of the scene, with the seed that it has
    #[arg(long, value_name = "FILE")]
    pub(crate) resume: Option<PathBuf>,
    /// Write a recording to this file, for `fireteam replay`
    #[arg(long, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    /// Say how long each pass of the AI's step took
    #[arg(long)]
    pub(crate) profile: bool,
    /// Run again whenever one of the scene's files changes, until Ctrl-C
    #[arg(long)]
    pub(crate) watch: bool,
}

#[derive(Parser)]
pub(crate) struct PlayArgs {
    /// A KDL file, or demo:NAME [default: choose among the built-in scenes]
    pub(crate) scene: Option<PathBuf>,
    /// The port to serve the page on, at 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub(crate) port: u16,
}

#[derive(Parser)]
pub(crate) struct ReplayArgs {
    /// A file from `run --record`, or of the bytes from `Recording::to_bytes`
    pub(crate) recording: PathBuf,
    /// Say what this agent is doing at this time, and why; may be given more than once
    #[arg(long, value_name = "NAME@SECONDS", value_parser = question)]
    pub(crate) explain: Vec<(String, f64)>,
    /// Write every tick and event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub(crate) log: Option<PathBuf>,
    /// Write the replay page to this file
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) cut: Cut,
}

#[derive(Parser)]
pub(crate) struct NetArgs {
    /// A file of 64 random hexadecimal digits, which the server and each client must share
    #[arg(long, value_name = "FILE")]
    pub(crate) key: Option<PathBuf>,
    /// Write every tick and event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub(crate) log: Option<PathBuf>,
}

#[derive(Parser)]
pub(crate) struct ServeArgs {
    /// A KDL file, or demo:NAME for a built-in scene
    pub(crate) scene: PathBuf,
    /// Where to listen. Any but a loopback address needs --key
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7000")]
    pub(crate) listen: SocketAddr,
    /// Where all random choices come from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) net: NetArgs,
}

#[derive(Parser)]
pub(crate) struct JoinArgs {
    /// The server's address and port
    #[arg(value_name = "ADDR")]
    pub(crate) server: SocketAddr,
    #[command(flatten)]
    pub(crate) net: NetArgs,
}

/// The part of a fight that a page has.
#[derive(Parser)]
pub(crate) struct Cut {
    /// Start the page at this time
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, hide_default_value = true, value_parser = seconds, allow_negative_numbers = true)]
    pub(crate) from: f64,
    /// End the page at this time
    #[arg(long, value_name = "SECONDS", default_value_t = f64::INFINITY, hide_default_value = true, value_parser = seconds, allow_negative_numbers = true)]
    pub(crate) to: f64,
    /// Keep this agent whole in the page, and only the bodies of the rest; may be given more than once
    #[arg(long, value_name = "NAME")]
    pub(crate) only: Vec<String>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| *seconds >= 0.0).ok_or("write a time in seconds, such as 4.5")
}

#[derive(Parser)]
pub(crate) struct ViewArgs {
    /// A file of the bytes from `Trace::to_bytes`, or of those from each `Trace::take_piece`
    pub(crate) trace: PathBuf,
    /// Serve the page, and show a file of pieces as it grows, until Ctrl-C
    #[arg(long, conflicts_with_all = ["html", "from", "to", "only"])]
    pub(crate) follow: bool,
    /// Where to write the page [default: beside the trace, ending in .html]
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) cut: Cut,
}

#[derive(Parser)]
pub(crate) struct Threads {
    /// How many threads to use; the result is the same for any [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

impl Threads {
    pub(crate) fn pool(&self) -> Result<rayon::ThreadPool, rayon::ThreadPoolBuildError> {
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build()
    }
}

#[derive(Parser)]
pub(crate) struct BatchArgs {
    /// A KDL file, or demo:NAME for a built-in scene
    pub(crate) scene: PathBuf,
    /// The first and the last seed
    #[arg(long, value_name = "FIRST..LAST", default_value = "1..100", value_parser = seeds)]
    pub(crate) seeds: (u64, u64),
    #[command(flatten)]
    pub(crate) threads: Threads,
    /// Print one line of JSON
    #[arg(long)]
    pub(crate) json: bool,
}

fn seeds(text: &str) -> Result<(u64, u64), &'static str> {
    let ends = text.split_once("..").and_then(|(first, last)| Some((first.parse().ok()?, last.parse::<u64>().ok()?)));
    ends.filter(|(first, last)| last.checked_sub(*first).is_some_and(|more| more < 1_000_000_000))
        .ok_or("write a first and a last seed, such as 1..200, for at most a billion runs")
}

fn question(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.rsplit_once('@').and_then(|(name, seconds)| Some((name.to_owned(), seconds.parse().ok()?)));
    parts.filter(|(_, seconds)| *seconds >= 0.0).ok_or("write an agent's name and a time, such as gun@4.5")
}

#[derive(Parser)]
pub(crate) struct LevelArgs {
    /// An OBJ, glTF or GLB file. With --fly, it may be a .3dmap
    pub(crate) level: PathBuf,
    #[command(flatten)]
    pub(crate) import: ImportArgs,
}

#[derive(Parser)]
#[command(mut_arg("scale", |arg| arg.requires("level")), mut_arg("up", |arg| arg.requires("level")))]
pub(crate) struct NewArgs {
    /// Where to put scene.kdl and enemy.kdl
    pub(crate) folder: PathBuf,
    /// Set the scene on this OBJ, glTF or GLB file [default: a yard of boxes]
    #[arg(long, value_name = "FILE")]
    pub(crate) level: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) import: ImportArgs,
}

#[derive(Parser)]
pub(crate) struct ImportArgs {
    /// Multiply every coordinate: 0.01 turns centimetres into metres
    #[arg(long, value_name = "K", default_value_t = 1.0)]
    scale: f32,
    /// Which of the file's axes points up
    #[arg(long, value_name = "AXIS", default_value = "y", ignore_case = true)]
    up: Up,
}

#[derive(Clone, Copy, ValueEnum)]
enum Up {
    Y,
    Z,
}

impl LevelArgs {
    pub(crate) fn is_voxels(&self) -> bool {
        self.level.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("3dmap"))
    }

    pub(crate) fn load(&self) -> Result<Mesh, LoadError> {
        self.import.load(&self.level)
    }
}

impl ImportArgs {
    /// As a scene's `level` has them, each after a space. There are none for a level that is taken as it is.
    pub(crate) fn properties(&self) -> String {
        let scale = if self.scale == 1.0 { String::new() } else { format!(" scale={}", self.scale) };
        scale + if matches!(self.up, Up::Z) { " up=z" } else { "" }
    }

    pub(crate) fn load(&self, level: &Path) -> Result<Mesh, LoadError> {
        let up = match self.up {
            Up::Y => UpAxis::Y,
            Up::Z => UpAxis::Z,
        };
        Mesh::load(level, ImportDef::default().scale(self.scale).up(up))
    }
}

#[derive(Parser)]
pub(crate) struct InspectArgs {
    #[command(flatten)]
    pub(crate) level: LevelArgs,
    /// Print one line of JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Parser)]
pub(crate) struct BodyArgs {
    /// The body's radius, in metres
    #[arg(long, value_name = "R", default_value_t = 0.3)]
    pub(crate) radius: f32,
    /// Its height
    #[arg(long, value_name = "H", default_value_t = 1.8)]
    height: f32,
    /// The highest ledge that it steps up [default: 2/9 of its height]
    #[arg(long, value_name = "H")]
    step: Option<f32>,
    /// The steepest floor that it walks on
    #[arg(long, value_name = "DEGREES", default_value_t = 45.0)]
    slope: f32,
    /// The width of a voxel; twice as wide bakes four times as fast [default: 0.3 of the radius]
    #[arg(long, value_name = "W")]
    cell: Option<f32>,
    /// Generate links for jumps across this gap, up this ledge and down this drop, as in 2.5,1.2,4
    #[arg(long, value_name = "ACROSS,UP,DOWN", value_parser = jumps, conflicts_with = "fly")]
    pub(crate) jumps: Option<JumpDef>,
    /// Bake for flight instead, with the level's bounding box as the airspace
    #[arg(long)]
    pub(crate) fly: bool,
    /// The distance between that airspace's samples, which sets the finest gap that it finds
    #[arg(long, value_name = "S", default_value_t = 1.0, requires = "fly")]
    pub(crate) spacing: f32,
}

fn jumps(text: &str) -> Result<JumpDef, String> {
    match text.split(',').map(|number| number.trim().parse()).collect::<Vec<_>>()[..] {
        [Ok(across), Ok(up), Ok(down)] => Ok(JumpDef::new(across, up, down)),
        _ => Err("give three numbers of metres, as in 2.5,1.2,4".to_owned()),
    }
}

impl BodyArgs {
    pub(crate) fn def(&self, others: &[BodyDef]) -> BakeDef {
        let body = BodyDef::new("human", self.radius, self.height).slope(self.slope);
        let body = self.step.into_iter().fold(body, BodyDef::step);
        let body = self.jumps.into_iter().fold(body, BodyDef::jumps);
        BakeDef::new([&[self.cell.into_iter().fold(body, BodyDef::cell)], others].concat())
    }
}

#[derive(Parser)]
pub(crate) struct BakeArgs {
    #[command(flatten)]
    pub(crate) level: LevelArgs,
    #[command(flatten)]
    pub(crate) body: BodyArgs,
    /// Bake for another size of body too; may be given more than once
    #[arg(long, value_name = "NAME:RADIUS:HEIGHT", value_parser = body)]
    pub(crate) also: Vec<BodyDef>,
    /// Where to write it [default: beside the level, ending in .ftbake]
    #[arg(long, short, value_name = "FILE")]
    pub(crate) out: Option<PathBuf>,
}

fn body(text: &str) -> Result<BodyDef, &'static str> {
    let parse = || match text.split(':').collect::<Vec<_>>()[..] {
        [name, radius, height] => Some(BodyDef::new(name, radius.parse().ok()?, height.parse().ok()?)),
        _ => None,
    };
    parse().ok_or("write a name, a radius and a height, such as ogre:0.8:3")
}

#[derive(Parser)]
pub(crate) struct PathArgs {
    #[command(flatten)]
    pub(crate) level: LevelArgs,
    /// Find paths on foot
    #[arg(long, required_unless_present = "fly", conflicts_with = "fly")]
    walk: bool,
    /// A file with `sx sy sz gx gy gz` on each line, in metres after scaling
    #[arg(long, value_name = "FILE")]
    pub(crate) queries: PathBuf,
    /// Use this file from `fireteam bake`, and its first body, instead of baking
    #[arg(long, value_name = "FILE", conflicts_with_all = ["radius", "height", "step", "slope", "cell", "spacing"])]
    pub(crate) bake: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) body: BodyArgs,
}
