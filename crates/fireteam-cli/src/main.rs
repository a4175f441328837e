//! The `fireteam` program.

mod account;
mod args;
mod bake;
mod batch;
mod inspect;
mod net;
mod new;
mod output;
mod page;
mod path;
mod replay;
mod run;
mod watch;

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use fireteam_sim::Scene;

use args::{Args, Command, RunArgs};

type Failure = Box<dyn std::error::Error + Send + Sync>;
/// What to print, or why the command failed.
type Outcome = Result<String, Failure>;

fn main() -> ExitCode {
    let outcome = match Args::parse().command {
        Command::Demo { html } => demo(&html),
        Command::New(args) => new::new(&args),
        Command::View(args) => page::view(&args),
        Command::Run(args) if args.watch => watch::watch(&args),
        Command::Run(args) => load_scene(&args.scene).map_err(Into::into).and_then(|scene| run::run(&args, &scene)),
        Command::Replay(args) => replay::replay(&args),
        Command::Serve(args) => net::serve(&args),
        Command::Join(args) => net::join(&args),
        Command::Batch(args) => batch::batch(&args),
        Command::Check { file, strict } => check(&file, strict),
        Command::Inspect(args) => inspect::inspect(&args),
        Command::Bake(args) => bake::bake(&args),
        Command::Path(args) => path::path(&args),
    };
    let printed = outcome.and_then(|text| match std::io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` may stop listening, and that is no failure.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot print: {error}").into()),
        _ => Ok(()),
    });
    printed.map_or_else(
        |error| {
            _ = writeln!(std::io::stderr(), "{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A run that did not go as expected fails, but its account is still wanted.
fn judged(text: String, complaints: &[String]) -> Outcome {
    if complaints.is_empty() {
        return Ok(text);
    }
    _ = std::io::stdout().write_all(text.as_bytes());
    Err(Vec::from_iter(complaints.iter().map(|complaint| fireteam_kdl::printable(complaint))).join("\n").into())
}

fn load_scene(name: &Path) -> Result<Scene, fireteam::LoadError> {
    match name.to_str().and_then(|name| name.strip_prefix("demo:")) {
        Some(demo) => Scene::demo(demo),
        None => bake::with_bar(|progress| Scene::load_with_progress(name, progress)),
    }
}

fn check(file: &Path, is_strict: bool) -> Outcome {
    let warnings = load_scene(file)?.warnings();
    warnings.iter().for_each(|warning| eprintln!("warning: {}", fireteam_kdl::printable(warning)));
    let count = match warnings.len() {
        0 => String::new(),
        1 => ", 1 warning".to_owned(),
        count => format!(", {count} warnings"),
    };
    let verdict = format!("{}: no errors{count}", file.display());
    if is_strict && !warnings.is_empty() { Err(verdict.into()) } else { Ok(verdict + "\n") }
}

fn demo(html: &Path) -> Outcome {
    let (mut text, mut traces) = (String::new(), Vec::new());
    for name in Scene::demos() {
        let args = RunArgs::parse_from(["run", &format!("demo:{name}")]);
        let played = run::play(&args, &load_scene(&args.scene)?, true)?;
        text += &(played.account + "\n");
        traces.extend(played.trace);
    }
    let html = std::path::absolute(html)?;
    text += &page::write(&html, &traces, std::iter::empty())?;
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if std::io::stdout().is_terminal() && (has_display || cfg!(any(windows, target_os = "macos"))) {
        // With no browser to be had, the path is still there to read.
        _ = open::that_detached(&html);
    }
    Ok(text + "Open that in a browser, and click an agent to see why it does what it does.\n")
}
