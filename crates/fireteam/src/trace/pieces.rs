//! A trace in pieces, for a page that follows a fight as it is played. The page's `trace.js` reads the same.
//!
//! A piece is framed as a file is. Its body is the length of the rest in four bytes, and then a [`Growth`].

use fireteam_kdl::{Format, LoadError, file_error};

use super::Trace;
use super::tape::{Growth, Tape};
use crate::host::Space;

pub(super) const FORMAT: Format = Format { magic: b"FTPIECE\n", version: 1, noun: "a trace in pieces" };
/// Where a piece has its length, and how many of its bytes come before those that it counts.
const LENGTH_AT: usize = 20;
const HEAD: usize = LENGTH_AT + 4;

impl Trace {
    /// All that has been captured since the last call. Add each piece to the end of one file, and `fireteam view --follow`
    /// shows the fight as that grows. [`from_bytes`](Self::from_bytes) reads such a file too, as far as its last whole piece.
    ///
    /// Call it as often as you like, but not between a capture and your own additions to that tick.
    pub fn take_piece(&mut self) -> Vec<u8> {
        let growth = crate::base::hash::encode(&self.tape.take_growth());
        FORMAT.seal(&[&(growth.len() as u32).to_le_bytes(), &growth[..]].concat())
    }

    /// How many of these bytes, which begin where a piece does, are whole pieces. `name` is what errors call them.
    pub fn whole_pieces(name: &str, bytes: &[u8]) -> Result<usize, LoadError> {
        let mut rest = bytes;
        while next_piece(&mut rest).map_err(|cause| file_error(name, None, cause))?.is_some() {}
        Ok(bytes.len() - rest.len())
    }

    pub(super) fn from_pieces(mut bytes: &[u8]) -> Result<Self, String> {
        let mut tape = Tape::default();
        while let Some(piece) = next_piece(&mut bytes)? {
            let growth: Growth = postcard::from_bytes(piece).map_err(|_| Format::DAMAGED)?;
            tape.grow(growth).ok_or("a piece of it is missing, or out of order")?;
        }
        Ok(Self::around(tape.checked().ok_or(Format::DAMAGED)?, Space::Y_UP))
    }
}

/// Takes a piece from the front of some bytes, if they have a whole one, and returns its growth.
fn next_piece<'a>(bytes: &mut &'a [u8]) -> Result<Option<&'a [u8]>, String> {
    let Some(length) = bytes.get(LENGTH_AT..).and_then(<[u8]>::first_chunk) else { return Ok(None) };
    if !bytes.starts_with(FORMAT.magic) {
        return Err(format!("this is not {}", FORMAT.noun));
    }
    let Some(piece) = bytes.split_off(..HEAD.saturating_add(u32::from_le_bytes(*length) as usize)) else {
        return Ok(None);
    };
    Ok(Some(&FORMAT.open(piece)?[HEAD - LENGTH_AT..]))
}
