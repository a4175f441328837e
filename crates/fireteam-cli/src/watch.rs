//! `fireteam run --watch`.
//!
//! It polls each file by its path. Notices from the system are tied to a folder that exists, and so miss a folder that is made
//! or replaced, a link that is pointed elsewhere, and most changes on a network drive.

use std::fs::Metadata;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::args::RunArgs;
use crate::run::{self, RunOutputs};
use crate::terminal::{self, shown};
use crate::{Outcome, demo_name};

/// The time between looks at the files. An editor may save in several steps, so a run also waits for this much quiet.
const POLL: Duration = Duration::from_millis(100);

/// What is known of a file without reading it. This changes when its contents may have.
#[derive(PartialEq)]
struct Stamp {
    /// Where its links lead.
    target: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
    identity: Identity,
}

/// Tells a file from a copy that has been given its length and time: the inode, and when that was last changed.
#[cfg(unix)]
#[derive(PartialEq)]
struct Identity {
    inode: u64,
    changed_seconds: i64,
    changed_nanoseconds: i64,
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    Identity { inode: metadata.ino(), changed_seconds: metadata.ctime(), changed_nanoseconds: metadata.ctime_nsec() }
}

/// Tells a file from a copy that has been given its length and time: when it was made.
#[cfg(not(unix))]
type Identity = Option<SystemTime>;

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> Identity {
    metadata.created().ok()
}

/// Each file's stamp, or `None` for one that is missing.
fn stamps(files: &[PathBuf]) -> Vec<Option<Stamp>> {
    let stamp = |file: &PathBuf| {
        let target = file.canonicalize().ok()?;
        let metadata = target.metadata().ok()?;
        Some(Stamp {
            target,
            length: metadata.len(),
            modified: metadata.modified().ok(),
            identity: identity(&metadata),
        })
    };
    files.iter().map(stamp).collect()
}

/// Some files as they were at one time.
pub(crate) struct Watched {
    files: Vec<PathBuf>,
    stamps: Vec<Option<Stamp>>,
}

impl Watched {
    /// The files that `inputs` lists, once they have stopped changing. Take this before reading them, so that no change is missed.
    pub(crate) fn settled(inputs: impl Fn() -> Vec<PathBuf>) -> Self {
        loop {
            let files = inputs();
            let before = stamps(&files);
            std::thread::sleep(POLL);
            if inputs() == files && stamps(&files) == before {
                return Self { files, stamps: before };
            }
        }
    }

    pub(crate) fn wait_for_change(&self) {
        while stamps(&self.files) == self.stamps {
            std::thread::sleep(POLL);
        }
    }
}

pub(crate) fn watch(args: &RunArgs) -> Outcome {
    if demo_name(&args.scene).is_some() || args.scene.exists() && !args.scene.is_file() {
        return Err(format!("{}: --watch needs a scene that is a file", shown(&args.scene)).into());
    }
    RunOutputs::check(args)?;
    loop {
        let watched = Watched::settled(|| run::inputs(args));
        match run::run(args) {
            Ok(account) => terminal::print(&account)?,
            Err(error) => terminal::tell(error),
        }
        terminal::tell("Watching for changes. Ctrl-C stops.");
        watched.wait_for_change();
    }
}
