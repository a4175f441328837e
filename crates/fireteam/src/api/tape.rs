//! The commands and the events of a recording, as bytes, up to a limit.

use serde::{Deserialize, Serialize};

use super::Command;
use crate::base::hash::encode;
use crate::host::Report;

/// A recording takes no more steps once it has this many bytes. The rest of a file's 1 GiB is for the step that is under
/// way, the level and the definitions.
const MAX_BYTES: usize = 768 << 20;

/// The last event of a recording that has reached its limit.
fn full_report() -> Report {
    Report::new(None, "recording-full")
}

/// Both lists are runs of postcard.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tape {
    /// Each is a tick and a `Report`. This layout is kept in every version.
    pub(crate) events: Vec<u8>,
    pub(crate) commands: Vec<u8>,
    /// How many bytes it may have.
    #[serde(skip)]
    limit: usize,
    #[serde(skip)]
    is_full: bool,
}

impl Default for Tape {
    fn default() -> Self {
        Self { events: Vec::new(), commands: Vec::new(), limit: MAX_BYTES, is_full: false }
    }
}

impl Tape {
    /// Whether it has reached its limit, and takes no more.
    pub(crate) fn is_full(&self) -> bool {
        self.is_full
    }

    /// Works out whether a tape from a file had reached its limit. In behaviour version 1, only its length says so.
    pub(crate) fn reopen(&mut self) {
        self.limit = MAX_BYTES;
        self.is_full = self.events.ends_with(&encode(&full_report())) || self.bytes() > MAX_BYTES;
    }

    fn bytes(&self) -> usize {
        self.events.len() + self.commands.len()
    }

    /// Closes the tape after `tick` if `more` bytes would take it past its limit.
    pub(crate) fn close_unless_room(&mut self, more: usize, tick: u32) {
        if self.bytes() + more > self.limit {
            self.push_event(tick, &full_report());
            self.is_full = true;
        }
    }

    /// Adds a command if there is room. A step that has begun always has room, so that a tape ends between steps.
    pub(crate) fn push(&mut self, tick: u32, command: &Command<'_>) {
        let bytes = encode(command);
        if !matches!(command, Command::Hits(..) | Command::StepDone(..)) {
            self.close_unless_room(bytes.len(), tick);
        }
        if !self.is_full {
            self.commands.extend(bytes);
        }
    }

    pub(crate) fn push_event(&mut self, tick: u32, report: &Report) {
        if !self.is_full {
            self.events.extend(encode(&(tick, report)));
        }
    }
}

#[cfg(test)]
impl Tape {
    pub(crate) fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
    }
}

#[cfg(test)]
impl super::Ai {
    pub(crate) fn tape_mut(&mut self) -> &mut Tape {
        &mut self.recorder.as_mut().unwrap().tape
    }
}
