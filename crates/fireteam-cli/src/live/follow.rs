//! `fireteam view --follow`: shows a file of pieces as a game adds to it.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use fireteam::trace::Trace;
use fireteam_kdl::Format;

use super::messages::Status;
use super::server::Server;
use crate::terminal::shown;
use crate::{Failure, Outcome};

/// The time between looks at the file.
const POLL: Duration = Duration::from_millis(15);
/// How many of the last bytes that were read are read again, to tell a file that has grown from one that was begun afresh.
const OVERLAP: usize = 256;

/// How far a file has been read.
#[derive(Default)]
struct Tail {
    length: u64,
    last_bytes: Vec<u8>,
}

impl Tail {
    /// Gives the server any pieces that are new.
    fn read(&mut self, path: &Path, server: &Server) -> Result<(), Failure> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Err("waiting for the game to make it".into()),
            opened => opened?,
        };
        if file.metadata()?.len() > Format::MAX_BYTES {
            return Err(format!("it is larger than the limit of {} GiB", Format::MAX_BYTES >> 30).into());
        }
        file.seek(SeekFrom::Start(self.length - self.last_bytes.len() as u64))?;
        let mut bytes = Vec::new();
        file.take(Format::MAX_BYTES).read_to_end(&mut bytes)?;
        let Some(new) = bytes.strip_prefix(&self.last_bytes[..]) else {
            *self = Self::default();
            server.start_over();
            return Ok(());
        };
        let whole = Trace::whole_pieces("", new).map_err(|error| error.diagnostics()[0].message().to_owned())?;
        if whole > 0 {
            server.add(&new[..whole]);
            self.length += whole as u64;
            self.last_bytes = new[whole.saturating_sub(OVERLAP)..whole].to_vec();
        }
        Ok(())
    }
}

pub(crate) fn follow(path: &Path) -> Outcome {
    if path.exists() && !path.is_file() {
        return Err(format!("{}: --follow needs a trace that is a file", shown(path)).into());
    }
    let server = Server::start(0, |_, _| {})?;
    let mut tail = Tail::default();
    loop {
        let error = tail.read(path, &server).err().map(|error| format!("{}: {error}", shown(path)));
        std::thread::sleep(if error.is_some() { 20 * POLL } else { POLL });
        server.set_status(Status { error, ..Status::default() });
    }
}
