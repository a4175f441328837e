//! `fireteam run --watch`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};

use crate::args::RunArgs;
use crate::{Outcome, load_scene, run};

/// An editor may save in several steps, so a run waits for this much quiet.
const QUIET: Duration = Duration::from_millis(100);

/// A file's path as its folder's watcher gives it. The file itself need not exist.
fn resolved(file: &Path) -> Option<PathBuf> {
    let file = file.canonicalize().or_else(|_| std::path::absolute(file)).ok()?;
    Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
}

pub(crate) fn watch(args: &RunArgs) -> Outcome {
    if !args.scene.is_file() {
        return Err(format!("{}: --watch needs a scene that is a file", args.scene.display()).into());
    }
    let (sender, changes) = channel();
    let (mut watcher, mut files) = (notify::recommended_watcher(sender)?, BTreeSet::new());
    // Editors replace files, so it is their folders that are watched.
    let mut follow =
        |files: &mut BTreeSet<PathBuf>, file: &Path| match resolved(file).filter(|file| files.insert(file.clone())) {
            Some(file) => watcher.watch(file.parent().unwrap_or(&file), RecursiveMode::NonRecursive),
            None => Ok(()),
        };
    follow(&mut files, &args.scene)?;
    loop {
        let scene = load_scene(&args.scene);
        match &scene {
            Ok(scene) => scene.files().try_for_each(|file| follow(&mut files, file))?,
            Err(error) => {
                error.diagnostics().iter().try_for_each(|fault| follow(&mut files, Path::new(fault.file())))?
            }
        }
        match scene.map_err(Into::into).and_then(|scene| run::run(args, &scene)) {
            Ok(account) => std::io::stdout().write_all(account.as_bytes())?,
            Err(error) => eprintln!("{error}"),
        }
        eprintln!("Watching for changes. Ctrl-C stops.");
        let is_change = |event: Event| !event.kind.is_access() && event.paths.iter().any(|path| files.contains(path));
        while !is_change(changes.recv()??) {}
        std::thread::sleep(QUIET);
        changes.try_iter().for_each(drop);
    }
}
