//! The `fireteam` program.
// The printing macros panic when a stream is full, and escape nothing. `terminal` has what to use.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod account;
mod args;
mod bake;
mod batch;
mod inspect;
mod live;
mod lsp;
mod net;
mod new;
mod output;
mod page;
mod path;
mod profile;
mod replay;
mod run;
mod terminal;
mod watch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use fireteam_sim::Scene;

use args::{Args, Command, RunArgs};
use output::Outputs;
use run::RunOutputs;
use terminal::shown;

type Failure = Box<dyn std::error::Error + Send + Sync>;
/// What to print, or why the command failed.
type Outcome = Result<String, Failure>;

fn main() -> ExitCode {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(usage) => {
            terminal::tell(usage.render().to_string().trim_end());
            return ExitCode::from(2);
        }
    };
    let outcome = match args.command {
        Command::Demo { html } => demo(&html),
        Command::New(args) => new::new(&args),
        Command::Play(args) => live::play(&args),
        Command::Lsp { stdio: _ } => lsp::serve(),
        Command::View(args) if args.follow => live::follow(&args.trace),
        Command::View(args) => page::view(&args),
        Command::Run(args) if args.watch => watch::watch(&args),
        Command::Run(args) => run::run(&args),
        Command::Replay(args) => replay::replay(&args),
        Command::Serve(args) => net::serve(&args),
        Command::Join(args) => net::join(&args),
        Command::Batch(args) => batch::batch(&args),
        Command::Check { file, strict } => check(&file, strict),
        Command::Inspect(args) => inspect::inspect(&args),
        Command::Bake(args) => bake::bake(&args),
        Command::Path(args) => path::path(&args),
    };
    match outcome.and_then(|text| Ok(terminal::print(&text)?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell(error);
            ExitCode::FAILURE
        }
    }
}

/// A run that did not go as expected fails, but its account is still wanted.
fn judged(text: String, complaints: &[String]) -> Outcome {
    if complaints.is_empty() {
        return Ok(text);
    }
    _ = terminal::print(&text);
    Err(Vec::from_iter(complaints.iter().map(|complaint| fireteam_kdl::printable(complaint))).join("\n").into())
}

/// The name of the built-in scene that an argument stands for, if it is one.
fn demo_name(scene: &Path) -> Option<&str> {
    scene.to_str()?.strip_prefix("demo:")
}

fn load_scene(name: &Path) -> Result<Scene, fireteam::LoadError> {
    match demo_name(name) {
        Some(demo) => Scene::demo(demo),
        None => bake::with_bar(|progress| Scene::load_with_progress(name, progress)),
    }
}

/// The files that [`load_scene`] would read.
fn scene_files(name: &Path) -> Vec<PathBuf> {
    if demo_name(name).is_some() { Vec::new() } else { Scene::source_files(name) }
}

fn check(file: &Path, is_strict: bool) -> Outcome {
    let warnings = load_scene(file)?.warnings();
    warnings.iter().for_each(|warning| terminal::warn(warning));
    let count = match warnings.len() {
        0 => String::new(),
        1 => ", 1 warning".to_owned(),
        count => format!(", {count} warnings"),
    };
    let verdict = format!("{}: no errors{count}", shown(file));
    if is_strict && !warnings.is_empty() { Err(verdict.into()) } else { Ok(verdict + "\n") }
}

fn demo(html: &Path) -> Outcome {
    let html = std::path::absolute(html)?;
    let page = Outputs::new([]).add(&html, "page")?;
    let mut text = String::new();
    let mut traces = Vec::new();
    for name in Scene::demos() {
        let args = RunArgs::parse_from(["run", &format!("demo:{name}")]);
        let played = run::play(&args, &load_scene(&args.scene)?, &RunOutputs::default(), true)?;
        text += &(played.account + "\n");
        traces.extend(played.trace);
    }
    text += &page::write(&page, &traces)?;
    page::open(html.as_os_str());
    Ok(
        text + "Open that in a browser, and click an agent to see why it does what it does. To fight them yourself: fireteam play\n"
    )
}
